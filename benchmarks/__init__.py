"""Accuracy, time and peak memory beside the peers. Each public module has a ``main``."""
