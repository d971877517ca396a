"""Versions of a text -> their stemma."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any, Literal, Protocol, TypedDict, Unpack, get_args
from unicodedata import normalize

import networkx as nx
import numpy as np

from .. import ops
from ..exceptions import InputError
from ..graphs import Graphs, GraphSet
from ..measures import pairwise_similarity, similarity
from ..params import GraphParams, Preprocessor, Window
from ..text.analyzers import analyze
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_fraction, check_verbose
from ..utils.progress import progress
from .families import choose_threshold, group_families
from .readings import collate
from .tree import Stemma
from .tree_search import latent_edges, search_tree, spanning_tree

MAX_WITNESSES = 1000
# Every passage is held against every witness, so the work is their product.
MAX_WORK = 10**10
# Texts with less containment than this are no versions of each other.
UNRELATED = 0.05
# An edge that carries this much information seldom recurs by chance.
_EDGE_BITS = 28
# Where neighbours differ in more of their edges, as when scribes respell freely, many changes
# coincide by chance. On simulated traditions parsimony then gains little, and often loses.
_MAX_PARSIMONY_DISTANCE = 0.13

Method = Literal["auto", "parsimony", "threshold", "spanning"]


class Witnesses(Protocol):
    """Texts by name: a mapping, or a pandas Series."""

    def items(self) -> Iterable[tuple[Hashable, str]]: ...


class _OtherOptions(TypedDict, total=False):
    lmax: int | None
    window: Window
    analyzer: Literal["char", "word"]
    lowercase: bool
    strip_accents: bool
    preprocessor: Preprocessor
    pad: bool


def build_stemma(
    witnesses: Witnesses,
    *,
    method: Method = "auto",
    threshold: float | None = None,
    root: str | None = None,
    lmin: int | None = None,
    dwin: int = 1,
    n_jobs: int | None = None,
    verbose: bool = False,
    **params: Unpack[_OtherOptions],
) -> Stemma:
    """Infer which version of a text was copied from which.

    Parameters
    ----------
    witnesses : mapping of name to text
        The surviving versions, at most 1,000. They need no alignment and may have gaps. Any run
        of white space counts as one space.
    method : {"auto", "parsimony", "threshold", "spanning"}, default="auto"
        ``spanning`` is the maximum spanning tree on containment. ``threshold``, the published
        form, puts the merge of the two ends on each of its links that is weaker than
        ``threshold``. ``parsimony`` allows for gaps, and adds a latent copy only where that
        explains its neighbours' shared readings better. ``auto`` is ``parsimony``, or
        ``spanning`` if that tree's links have a mean containment under 0.87.
    threshold : float, optional
        Witnesses joined by a chain of links with at least this containment are one family. By
        default, the value at which the families stand out best.
    root : str, optional
        The witness to put at the top; by default the most central node. Texts alone do not tell
        the direction of copying, and the root changes no link.
    lmin : int, optional
        By default long enough that an edge occurs about once in the text: about 6 for English,
        3 for Chinese and 14 for DNA, and 1 for words.
    verbose : bool, default=False
        Show a progress bar.
    dwin, n_jobs, **params
        As in :class:`~ngraph.NGramGraphTransformer`; ``analyzer`` is ``"char"`` or ``"word"``.

    Returns
    -------
    Stemma

    References
    ----------
    G. Giannakopoulos (2010). N-gram Graphs: A generic machine learning tool in the arsenal of NLP,
    Video Analysis and Adaptive Systems. Part I.

    Examples
    --------
    >>> stemma = build_stemma({
    ...     "A": "the miller kept three grey geese beside the old stone bridge",
    ...     "B": "the miller kept three grey goats beside the old stone bridge",
    ...     "C": "the tailor kept three grey goats beside the old stone bridge",
    ... }, root="A")
    >>> stemma.edges
    [('A', 'B'), ('B', 'C')]
    """
    check_choice("method", method, get_args(Method))
    threshold = None if threshold is None else check_fraction("threshold", threshold)
    names, texts = _check_witnesses(witnesses)
    if isinstance(root, str) and root not in names:  # an accent may be composed or not
        composed = {normalize("NFC", str(name)): name for name in names}
        root = composed.get(normalize("NFC", root), root)
    if root is not None and root not in names:
        raise InputError(f"`root` {root!r} is not among the witnesses: {str(names)[1:-1]:.200}.")
    with progress("Graphs, similarities, tree", 3, check_verbose(verbose)) as advance:
        texts, options = _prepare(texts, lmin, {"dwin": dwin, **params})
        graphs = GraphSet.from_texts(texts, n_jobs=n_jobs, **options)
        advance()
        similarities = pairwise_similarity(graphs, measure="containment")
        advance()
        tree = spanning_tree(1 - similarities)
        threshold = choose_threshold(similarities, tree) if threshold is None else threshold
        if method == "auto":
            method = _choose_method([similarities[link] for link in tree.edges])
        merges: list[Graphs] = []
        if method == "threshold":
            merges = _merge_weak_links(tree, graphs, similarities < threshold)
        elif method == "parsimony" and len(names) > 2 and graphs.shape[1]:
            readings = collate(texts, graphs)
            tree, merged = search_tree(readings, 1 - similarities), ops.centroid(graphs)
            held = latent_edges(readings.signs, tree)
            merges = [ops.reweight(merged, each[readings.patterns]) for each in held]
        advance()

    closeness = nx.closeness_centrality(tree)
    top = max(sorted(tree), key=closeness.__getitem__) if root is None else names.index(root)
    links = list(nx.dfs_edges(tree, top, sort_neighbors=sorted))
    # Latent copies are numbered as they appear from the top.
    latent = [node for node in (top, *(child for _, child in links)) if node >= len(names)]
    free_names = (name for number in count(1) if (name := f"lost-{number}") not in names)
    name_of = dict(enumerate(names)) | dict(zip(latent, free_names, strict=False))
    graphs = GraphSet.from_graphs([graphs, *merges])
    return Stemma(
        witnesses=names,
        latent=[name_of[node] for node in latent],
        root=name_of[top],
        edges=[(name_of[parent], name_of[child]) for parent, child in links],
        similarities=[similarity(graphs[a], graphs[b], "containment") for a, b in links],
        families=group_families(names, similarities, threshold),
        threshold=threshold,
        graphs=graphs[[*range(len(names)), *latent]],
        method=method,
    )


def _choose_method(strengths: list[float]) -> Method:
    """By the spanning tree's links. One to a stray text says nothing about the scribes."""
    distances = [1 - strength for strength in strengths if strength >= UNRELATED]
    is_close = sum(distances) <= _MAX_PARSIMONY_DISTANCE * len(distances)
    return "parsimony" if is_close else "spanning"


def _check_witnesses(witnesses: Any) -> tuple[list[str], list[str]]:
    """Names and texts, sorted by name, so that the order they came in changes nothing."""
    if not hasattr(witnesses, "items"):
        raise InputError(
            f"`witnesses` must be a mapping of names to texts, got a {type(witnesses).__name__}. "
            "Pass {name: text}."
        )
    pairs = list(witnesses.items())
    if not 1 <= len(pairs) <= MAX_WITNESSES:
        raise InputError(f"A stemma takes 1 to {MAX_WITNESSES:,} witnesses, got {len(pairs):,}.")
    for name, text in pairs:
        if not isinstance(name, str):
            raise InputError(f"A witness's name must be a string, got {name!r:.40}.")
        if not isinstance(text, str):
            raise InputError(
                f"The witness {name!r} is {text!r:.40} ({type(text).__name__}), not a string. "
                "Drop it, or give its text."
            )
    name, n_uses = Counter(name for name, _ in pairs).most_common(1)[0]
    if n_uses > 1:
        raise InputError(f"{n_uses} witnesses are named {name!r}. Give each a name of its own.")
    names, texts = map(list, zip(*sorted(pairs), strict=True))
    if (length := sum(map(len, texts))) * len(texts) > MAX_WORK:
        raise InputError(
            f"{len(texts):,} witnesses may have {MAX_WORK // len(texts):,} characters in all, and "
            f"these have {length:,}. Use the same part of each."
        )
    return names, texts


def _prepare(
    texts: list[str], lmin: int | None, params: dict[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """The texts as their graphs will see them, so that passages can be cut; and the parameters."""
    given = GraphParams.check(lmin=1 if lmin is None else lmin, **params)
    check_choice("analyzer", given.analyzer, ("char", "word"))
    symbols = [analyze(text, given) for text in texts]
    texts = [" ".join(each.split() if isinstance(each, str) else each) for each in symbols]
    if lmin is None and given.analyzer == "char":
        longest = max(texts, key=len)[:100_000] or " "
        shares = np.array(list(Counter(longest).values())) / len(longest)
        bits = -shares @ np.log2(shares)
        lmin = int(np.clip(np.ceil(_EDGE_BITS / max(bits, 1)) - 1, 2, 24))
        # A text of a few words must still have edges.
        lmin = min(
            lmin, max(int(np.median(list(map(len, texts)))) // 5, 1), params.get("lmax") or lmin
        )
    return texts, params | {"lmin": lmin or 1, "preprocessor": None}


def _merge_weak_links(tree: nx.Graph, graphs: GraphSet, is_weak: Array) -> list[Graphs]:
    """Put a new node on each weak link, and return those nodes' graphs."""
    weak = [link for link in tree.edges if is_weak[link]]
    for first, second in weak:
        tree.remove_edge(first, second)
        nx.add_path(tree, [first, len(tree), second])
    return [graphs[first] | graphs[second] for first, second in weak]
