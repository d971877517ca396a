"""The parts of :class:`~ngraph.RecordLinker`.

``tables`` reads the user's data and ``records`` cleans it and collapses exact copies.
``candidates`` proposes pairs, which ``cells``, ``codes`` and ``contradictions`` compare.
``two_tables`` and ``one_table`` decide, and ``result`` holds the outcome.

A list of pairs is an array of shape (2, n_pairs), so ``first, second = pairs``. Only the result
has them the other way round.
"""
