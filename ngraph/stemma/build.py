"""Versions of a text -> their stemma."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count, islice
from typing import Any

import networkx as nx
import numpy as np
from scipy.stats import entropy

from .. import ops
from ..exceptions import InputError
from ..graphs import Graphs, GraphSet
from ..measures import pairwise_similarity, similarity
from ..ops import reweight
from ..params import GraphParams
from ..text.analyzers import analyze
from ..utils.arrays import Array
from ..utils.checks import check_choice, check_fraction
from .families import choose_threshold, family_labels
from .readings import collate
from .tree import Stemma
from .tree_search import latent_edges, search_tree, spanning_tree

MAX_WITNESSES = 1000
# Every passage is held against every witness, so the work is their product.
MAX_WORK = 10**10
# An edge that carries this much information seldom recurs by chance.
_EDGE_BITS = 28


def build_stemma(
    witnesses: Mapping[str, str],
    *,
    method: str = "parsimony",
    threshold: float | None = None,
    root: str | None = None,
    lmin: int | None = None,
    dwin: int = 1,
    n_jobs: int | None = None,
    **params: Any,
) -> Stemma:
    """Infer which version of a text was copied from which.

    Parameters
    ----------
    witnesses : mapping of name to text
        The surviving versions, at most 1,000. They need no alignment and may have gaps. Any run
        of white space counts as one space.
    method : {"parsimony", "threshold", "spanning"}, default="parsimony"
        ``spanning`` is the maximum spanning tree on containment. ``threshold``, the published
        form, puts the merge of the two ends on each of its links that is weaker than
        ``threshold``. ``parsimony`` allows for gaps, and adds a latent copy only where that
        explains its neighbours' shared readings better.
    threshold : float, optional
        Witnesses joined by a chain of links with at least this containment are one family. By
        default, the value at which the families stand out best.
    root : str, optional
        The witness to put at the top; by default the most central node. Texts alone do not tell
        the direction of copying, and the root changes no link.
    lmin : int, optional
        By default long enough that an edge marks one place in the text: about 6 for English,
        3 for Chinese and 14 for DNA, and 1 for words.
    dwin, n_jobs, **params
        As in :class:`~ngraph.NGramGraphTransformer`; ``analyzer`` is ``"char"`` or ``"word"``.

    Returns
    -------
    Stemma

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
    check_choice("method", method, ("parsimony", "threshold", "spanning"))
    threshold = None if threshold is None else check_fraction("threshold", threshold)
    names, texts = _check_witnesses(witnesses)
    if root is not None and root not in names:
        raise InputError(f"The root {root!r} is not among the witnesses: {str(names)[1:-1]:.200}.")
    texts, params = _prepare(texts, lmin, params | {"dwin": dwin})
    graphs = GraphSet.from_texts(texts, n_jobs=n_jobs, **params)

    similarities = pairwise_similarity(graphs, measure="containment")
    tree = spanning_tree(1 - similarities)
    threshold = choose_threshold(similarities, tree) if threshold is None else threshold
    merges: list[Graphs] = []
    if method == "threshold":
        merges = _merge_weak_links(tree, graphs, similarities < threshold)
    elif method == "parsimony" and len(names) > 2 and graphs.shape[1]:
        readings = collate(texts, graphs)
        tree, merged = search_tree(readings), ops.centroid(graphs)
        merges = [
            reweight(merged, held[readings.patterns]) for held in latent_edges(readings, tree)
        ]

    closeness = nx.closeness_centrality(tree)
    top = max(sorted(tree), key=closeness.__getitem__) if root is None else names.index(root)
    families = _group(names, family_labels(similarities, threshold))
    return _assemble(tree, top, names, [graphs, *merges], families, threshold)


def _check_witnesses(witnesses: Any) -> tuple[list[str], list[str]]:
    """Names and texts, sorted by name, so that the order they came in changes nothing."""
    if not hasattr(witnesses, "items"):
        raise InputError(
            f"Expected a mapping of names to texts, got a {type(witnesses).__name__}. "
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
        bits = entropy(list(Counter(max(texts, key=len)[:100_000] or " ").values()), base=2)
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


def _group(names: list[str], labels: Array) -> list[list[str]]:
    families: dict[int, list[str]] = {}
    for name, label in zip(names, labels.tolist(), strict=True):
        families.setdefault(label, []).append(name)
    return sorted(families.values(), key=len, reverse=True)


def _latent_names(taken: list[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"lost-{number}") not in taken)


def _assemble(
    tree: nx.Graph,
    top: int,
    names: list[str],
    parts: list[Graphs],
    families: list[list[str]],
    threshold: float,
) -> Stemma:
    links = np.array(list(nx.dfs_edges(tree, top, sort_neighbors=sorted)), int).reshape(-1, 2)
    # Latent copies are numbered as they appear from the top.
    latent = [node for node in (top, *links[:, 1].tolist()) if node >= len(names)]
    latent_names = list(islice(_latent_names(names), len(latent)))
    name_of = dict(enumerate(names)) | dict(zip(latent, latent_names, strict=True))
    graphs = GraphSet.from_graphs(parts)
    return Stemma(
        witnesses=names,
        latent=latent_names,
        root=name_of[top],
        edges=[(name_of[parent], name_of[child]) for parent, child in links.tolist()],
        similarities=[similarity(graphs[a], graphs[b], "containment") for a, b in links],
        families=families,
        threshold=threshold,
        graphs=graphs[[*range(len(names)), *latent]],
    )
