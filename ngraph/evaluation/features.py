"""What the trained evaluator measures about a summary. Each row is measured on its own."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import regex

from ..graphs import GraphSet, build_quietly
from ..ops import reweight, unweighted
from ..overlap.all_pairs import Term
from ..overlap.grouped import Pairing, grouped_overlap, grouped_similarity
from ..params import GraphParams, MeasureName
from ..rarity import Rarity
from ..text.analyzers import WORD, analyze
from ..utils.arrays import Array, concatenated_ranges, lengths_of, number_keys, offsets_of
from ..utils.groups import add_rows
from .metrics import SummaryMetrics
from .rows import SummaryRows

STEM_LENGTH = 5
PASSAGE_LENGTH = 15
MIN_SENTENCE_LENGTH = 10
# Edges in no more documents than this are equally rare, so a training document's own
# edges look like those of a new one.
_MIN_FREQUENCY = 2

# A rough cut that needs no language and also works on tokenised, lower-case text.
_SENTENCE_END = regex.compile(r"(?<=\p{STerm})\s+|(?<=[。！？])|\n")

Features = Iterator[tuple[str, Array]]


class View(NamedTuple):
    """One way to see texts as graphs: what is made of their words, and the graph parameters."""

    prepare: Callable[[list[str]], Any]
    params: GraphParams

    def graphs(self, words: list[list[str]]) -> GraphSet:
        return build_quietly(map(self.prepare, words), self.params)


def _spaced(words: list[str]) -> str:
    return " ".join(["", *words, ""])


def _stems(words: list[str]) -> list[str]:
    """Every stem stands between two blanks, so that the edges are the stems themselves."""
    return ["", *chain.from_iterable((word[:STEM_LENGTH], "") for word in words)]


VIEWS = {
    "letters": View(_spaced, GraphParams(lmin=2, lmax=2, dwin=2)),
    "stems": View(_stems, GraphParams(lmin=1, lmax=1, dwin=1, analyzer="sequence")),
}
_PASSAGES = View(_spaced, GraphParams(lmin=PASSAGE_LENGTH, lmax=PASSAGE_LENGTH, dwin=1))


def learn_rarities(rows: SummaryRows, params: GraphParams) -> dict[str, Rarity]:
    """The idf for each view. A document here is a list of references together with its source."""
    documents = []
    for row in np.unique(rows.documents(), return_index=True)[1]:
        _, references, *source = rows.rows[row]
        text = " ".join(_normal(part, params) for part in (*references, *source))
        documents.append(WORD.findall(text))
    return {name: Rarity.learn(v.graphs(documents), _MIN_FREQUENCY) for name, v in VIEWS.items()}


def measure(
    rows: SummaryRows, params: GraphParams, rarities: dict[str, Rarity]
) -> dict[str, Array]:
    """The features by name, each with a value per row."""
    shares = SummaryMetrics(rows, params).scores(["autosummeng", "precision", "recall", "f1"])
    pieces = _Pieces(rows, params)
    found = {"passages": _form(rows, pieces, _PASSAGES.graphs(pieces.words))}
    for name, view in VIEWS.items():
        graphs = view.graphs(pieces.words)
        rarity = rarities[name].of(graphs.vocabulary)
        found[name] = chain(_form(rows, pieces, graphs), _content(rows, pieces, graphs, rarity))
    shares |= {f"{view}: {name}": values for view in found for name, values in found[view]}
    # The root spreads out the small shares, where most summaries lie.
    return {name: np.sqrt(values) for name, values in shares.items()} | {
        "length": np.log1p(lengths_of(pieces.texts)[rows.summaries]),
        "sentences": np.log(pieces.counts[rows.summaries]),
    }


def _normal(text: str, params: GraphParams) -> str:
    return str(analyze(text, replace(params, analyzer="char")))


def _sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(text)
    return [part for part in parts if len(part) > MIN_SENTENCE_LENGTH] or [text]


class _Pieces:
    """The rows' texts followed by their sentences, each as a list of words."""

    def __init__(self, rows: SummaryRows, params: GraphParams):
        self.texts = [_normal(text, params) for text in rows.texts]
        sentences = list(map(_sentences, self.texts))
        self.counts = lengths_of(sentences)
        self.words = list(map(WORD.findall, chain(self.texts, *sentences)))

    def sentences_of(self, texts: Array) -> tuple[Array, Array]:
        """The indices of these texts' sentences, and how many each text has."""
        starts = len(self.counts) + offsets_of(self.counts)[texts]
        return concatenated_ranges(starts, self.counts[texts]), self.counts[texts]


def _form(rows: SummaryRows, pieces: _Pieces, graphs: GraphSet) -> Features:
    """How much the summary repeats itself, and how closely its sentences follow the source."""
    uses = graphs.matrix.sum(axis=1)[rows.summaries]
    distinct = np.diff(graphs.matrix.indptr)[rows.summaries]
    yield "repetition", (uses - distinct) / np.maximum(uses, 1)
    if rows.sources is not None:
        sentences, counts = pieces.sentences_of(rows.summaries)
        with_source = Pairing.listed(sentences, np.repeat(rows.sources, counts))
        copied = _mean(unweighted(graphs), with_source, "precision")
        yield from _by_sentence("copying", copied, counts)


def _content(rows: SummaryRows, pieces: _Pieces, graphs: GraphSet, rarity: Array) -> Features:
    """How much of the references and of the source the summary holds; rare edges count more."""
    pairing, present = rows.references, unweighted(graphs)
    rare = reweight(graphs, rarity, presence=True)
    rooted = reweight(graphs, np.sqrt(rarity), presence=True)  # a cosine multiplies two weights
    yield "recall", _mean(graphs, pairing, "recall")
    yield "rare recall", _covered(present, rare, pairing)
    yield "cosine", _mean(rooted, pairing, "cosine")
    sentences, counts = pieces.sentences_of(rows.summaries)
    of_sentences = replace(pairing, rows=sentences, groups=np.repeat(pairing.groups, counts))
    yield from _by_sentence("cosine", _mean(rooted, of_sentences, "cosine"), counts)
    if rows.sources is None:
        return

    weighted, with_source = reweight(graphs, rarity), Pairing.listed(rows.summaries, rows.sources)
    yield "source recall", _covered(present, weighted, with_source)
    yield "source cosine", _mean(weighted, with_source, "cosine")

    # Source sentences that resemble the references serve as a further reference, by that weight.
    cases, case_of_row = number_keys(pairing.groups * len(rows.texts) + rows.sources)
    groups, sources = np.divmod(cases, len(rows.texts))
    sentences, counts = pieces.sentences_of(sources)
    owners = np.repeat(np.arange(len(cases)), counts)
    closeness = _mean(rooted, replace(pairing, rows=sentences, groups=groups[owners]), "cosine")
    matrix = rare.matrix[sentences]
    worth = closeness**2 / np.maximum(matrix.sum(axis=1), 1)
    merged = GraphSet(add_rows(matrix, owners, len(cases), worth), graphs.vocabulary)
    yield "key sentences", _covered(present, merged, Pairing.listed(rows.summaries, case_of_row))


def _mean(graphs: GraphSet, pairing: Pairing, name: MeasureName) -> Array:
    return pairing.means(grouped_similarity(graphs, graphs, pairing, name)[0])


def _covered(present: GraphSet, targets: GraphSet, pairing: Pairing) -> Array:
    """The mean share of a target's weight that lies on the row's edges."""
    found = grouped_overlap(present, targets, pairing, Term.PRODUCT)[:, 0]
    totals = targets.matrix @ targets.vocabulary.arc_counts
    return pairing.means(found / np.where(totals, totals, 1)[pairing.second])


def _by_sentence(name: str, scores: Array, counts: Array) -> Features:
    firsts = offsets_of(counts)[:-1]
    yield f"{name}, first sentence", scores[firsts]
    yield f"{name}, mean sentence", np.add.reduceat(scores, firsts) / counts
    yield f"{name}, worst sentence", np.minimum.reduceat(scores, firsts)
