"""Sums over the arcs that graphs share, for many pairs at once."""
