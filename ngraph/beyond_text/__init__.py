"""Graphs of series, timed events and grids."""
