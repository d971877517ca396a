"""The loops that touch every edge of every text, compiled by Numba.

A kernel takes plain arrays and knows nothing of texts or estimators. It checks no bounds, so its
docstring says what the caller must guarantee. It allocates nothing either: NumPy does that, because
it asks for huge pages and raises a MemoryError when there is no room.

The tests hold each kernel, or the feature that calls it, equal to a slow and obvious version.
"""
