"""RecordLinker: link two tables, or find the duplicates in one, without labels."""

from ..linking.linker import Linker
from .base import Stateless


class RecordLinker(Linker, Stateless):
    """Find the records that describe the same thing, in two tables or in one. Needs no labels.

    A table is a data frame, a dict of columns, or a list of dicts, of tuples or of strings.
    ``None``, NaN and ``""`` are blanks. Nothing is fitted: each call learns from its own tables,
    and from your verdicts on pairs of rows if you give some.

    Parameters
    ----------
    columns : list, optional
        The columns to compare: names, or ``(left name, right name)`` pairs. By default all that
        the tables share, except row ids.
    weights : dict, optional
        From a column's (left) name to its weight; others weigh 1. By default learned from the
        data. A weight of 0 leaves a column out; if all given are 0, the rest are still learned.
    exact : list, optional
        Columns, given as in ``columns``, that must be equal but for case and spacing. A blank
        equals nothing.
    threshold : float, optional
        The lowest score of a link, 0.5 by default. A score is an estimated probability.
    relation : {"one-to-one", "many-to-one"}, default="one-to-one"
        In ``link``, whether several left rows may have the same right one.
    method : {"columns", "published"}, default="columns"
        ``"published"`` is the original form: ``value`` on whole records, and every pair that
        reaches the threshold (0.5 by default) is a link. It has no weights and no ``relation``.
    n_candidates : int, default=10
        How many likely partners each record is compared with, at most 1,000.
    lmin, lmax, dwin, window, analyzer, lowercase, strip_accents, preprocessor, pad
        As in :class:`~ngraph.NGramGraphTransformer`, with defaults for short records. The
        analyzer is ``"char"`` or ``"word"``; the preprocessor is given each cell.
    n_jobs : int, optional
        Threads; -1 for one per core. The result does not depend on it.
    verbose : bool, default=False
        Show a progress bar.

    References
    ----------
    Giannakopoulos, G. (2010). N-gram Graphs: A generic machine learning tool in the arsenal of
    NLP, Video Analysis and Adaptive Systems (Part I).

    Examples
    --------
    >>> linker = RecordLinker()
    >>> linker.link(["Acme Ltd", "Globex Corp."], ["GLOBEX CORP", "Initech"]).pairs.tolist()
    [[1, 0]]
    >>> people = {"name": ["John Smith", "Jane Smith", "Jon Smith"], "street": ["4 Mill Lane"] * 3}
    >>> linker.deduplicate(people).labels.tolist()
    [0, 1, 0]
    """
