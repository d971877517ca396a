"""The loops that touch every edge of every text, compiled by Numba.

A kernel takes plain arrays and knows nothing of texts or estimators. It checks no bounds, so its
docstring says what the caller must guarantee. It allocates nothing either: NumPy does that, because
it asks for huge pages and raises a MemoryError when there is no room.

Each kernel has a slow, obvious twin in ``tests/plain.py`` or ``tests/kernels/``.
"""
