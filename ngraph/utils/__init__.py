"""Helpers that know nothing of graphs: arrays, sparse rows, checks, threads and notes."""
