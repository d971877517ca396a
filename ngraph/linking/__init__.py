"""The parts of :class:`~ngraph.RecordLinker`.

``tables`` reads the user's data, ``cleaning`` turns cells into words, and ``records`` collapses
exact copies. ``candidates`` proposes pairs, and ``comparison`` compares their cells through
``cells``, ``words`` and ``values``. ``one_table`` decides with ``mixture`` and ``merging``,
``two_tables`` with ``competition``, ``codes``, ``mentions`` and ``wording``, and both with
``guard``. ``verdicts`` and ``earlier`` read what the user already knows, and ``learning`` corrects
the scores by it. ``result`` holds the outcome, and ``review`` picks the pairs to look at.

A list of pairs is an array of shape (2, n_pairs), so ``first, second = pairs``. Only the result
has them the other way round. ``pairs`` has the operations on such lists.
"""
