"""The strongest phrases of a class, joined from its overlapping edges."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.base import BaseEstimator

from ..text.analyzers import WORD, boundary_of, index_symbols, join_ngrams
from ..text.documents import check_documents
from ..text.words import IDEOGRAPH, SPACED_LETTER
from ..utils.arrays import Array, find_sorted
from ..utils.checks import check_integer
from ..vocab import Vocabulary
from .attesting import Witness
from .explanation import class_weights

_STRONG_SHARE = 0.5  # what is this share of the strongest counts as strong too
_MAX_GROWTH = 20  # symbols on each side
_MIN_LETTERS = 3  # fewer do not tell which word they are part of
_EDGES_PER_PHRASE = 100  # how many edges are read for each phrase wanted
_READABLE = regex.compile(r"[\p{L}\p{N}\p{Emoji_Presentation}]")
_SPACED = regex.compile(rf"(?V1)[{SPACED_LETTER}\p{{P}} ]+")
_IDEOGRAPHS = regex.compile(f"[{IDEOGRAPH}]+")
# What a cut leaves of a syllable, as in Thai: marks at the start, or a leading vowel at the end.
_CUT_SYLLABLE = regex.compile(r"^\p{M}+|\p{Logical_Order_Exception}$")

Symbols = tuple[int, ...]  # indices into an alphabet


class Phrase(NamedTuple):
    """A phrase that speaks for a class, and the weight of the edge that it grew from."""

    text: Any
    weight: float


def strongest_phrases(
    model: BaseEstimator, label: Hashable, *, top: int = 10, texts: Iterable[Any] | None = None
) -> list[Phrase]:
    """The phrases that speak most for a class, strongest first: "shuttle" for its many edges.

    Each of the :func:`strongest_edges` is spelled out, and grows along overlapping edges that are
    at least half as strong. Characters are then rounded to whole words, where the script has
    spaces. A phrase that is half made of words already listed, in any letter case, is left out.

    A model holds edges and no texts, and edges can also spell what nobody wrote. Given ``texts``,
    every phrase stands in one of them. Without them, a phrase goes on into a second word only
    where no other is known to follow, and a rare one may still join parts of two words.

    Parameters
    ----------
    model : fitted Pipeline, CentroidGraphClassifier or CentroidGraphClustering
        As in :func:`explain`.
    label
        One of its classes, or the number of a cluster.
    top : int, default=10
        The most phrases to list.
    texts : iterable of str, optional
        Those that the model was fitted on, or others like them; for a ``ColumnTransformer``,
        a table.

    Returns
    -------
    list of Phrase
        For ``analyzer="sequence"``, each text is a tuple.

    Examples
    --------
    >>> from ngraph import CentroidGraphClassifier, GraphSet
    >>> texts = ["a shuttle flew", "my shuttle", "shuttle news", "a puck flew", "my puck", "news"]
    >>> model = CentroidGraphClassifier().fit(GraphSet.from_texts(texts), [0, 0, 0, 1, 1, 1])
    >>> strongest_phrases(model, 0, top=1)[0].text
    'shuttle'
    """
    top = check_integer("top", top, 0)
    seeds = []
    for graph in _class_graphs(model, label, texts):
        positive = np.flatnonzero(graph.weights > 0)
        order = np.argsort(-graph.weights[positive], kind="stable")[: top * _EDGES_PER_PHRASE]
        seeds += [(float(graph.weights[column]), graph, column) for column in positive[order]]
    seeds.sort(key=lambda seed: -seed[0])
    return list(islice(_distinct_phrases(seeds), top))


def _class_graphs(model: BaseEstimator, label: Hashable, texts: Any) -> Iterator["_ClassGraph"]:
    """One for each kind of graph in the model, summed over the members of an ensemble."""
    kinds, known_words = defaultdict(list), defaultdict[str, set[str]](set)
    for group, weights in class_weights(model, label):
        if isinstance(names := group.names, Vocabulary):
            kinds[group.source, names.params.describe()].append((group, names, weights))
            if names.params.analyzer == "word":
                known_words[group.source].update(str(word).casefold() for word in names.alphabet)
    texts = list(texts) if isinstance(texts, Iterator) else texts
    for (source, _), members in kinds.items():
        groups, vocabularies, parts = zip(*members, strict=True)
        union, columns = Vocabulary.merge(vocabularies)
        weights = np.bincount(np.concatenate(columns), np.concatenate(parts), len(union))
        witness = None
        if texts is not None:
            documents = check_documents(groups[0].select(texts), union.params.analyzer)
            witness = Witness(documents, union.params)
        yield _ClassGraph(union, weights, witness, known_words[source])


class _Spelled(NamedTuple):
    """A phrase as shown, and its words or items, by which a repeat is known."""

    text: Any
    words: list[str]
    is_whole: bool = True  # false for a part of a word


def _distinct_phrases(seeds: list[tuple[float, "_ClassGraph", Any]]) -> Iterator[Phrase]:
    """Leave out a phrase if half of its letters are in words that were listed before."""
    listed: set[str] = set()
    for weight, graph, column in seeds:
        if (phrase := graph.phrase(int(column))) is None:
            continue
        words = [word.casefold() for word in phrase.words]
        repeated = [word for word in words if _is_listed(word, phrase.is_whole, listed)]
        if 2 * sum(map(len, repeated)) < sum(map(len, words)):
            listed.update(words)
            yield Phrase(phrase.text, weight)


def _is_listed(word: str, is_whole: bool, listed: set[str]) -> bool:
    """A whole word must be most of a listed one: "gun" repeats "guns", but not "burgundy"."""
    return any(word in other and (not is_whole or 2 * len(word) > len(other)) for other in listed)


class _ClassGraph:
    """A vocabulary with a weight for each edge, in which phrases are grown.

    A phrase must stand in the ``witness``, or without one, be made of any ``known_words``.
    """

    def __init__(
        self, vocabulary: Vocabulary, weights: Array, witness: Witness | None, known_words: set[str]
    ):
        self.vocabulary, self.params, self.weights = vocabulary, vocabulary.params, weights
        self.witness, self.known_words = witness, known_words
        tables = dict(zip(self.params.ranks, vocabulary.tables, strict=True))
        self.grams = {rank: np.asfortranarray(table.grams) for rank, table in tables.items()}
        self.edge_keys = {
            rank: table.sources.astype(np.int64) * len(table.grams) + table.targets
            for rank, table in tables.items()
        }
        self.boundary = index_symbols(vocabulary.alphabet).get(boundary_of(self.params))
        self.spent: set[int] = set()  # the columns of the phrases grown so far

    def phrase(self, column: int) -> _Spelled | None:
        """The phrase around an edge; None if it cannot be spelled, or lies in an earlier one."""
        if column in self.spent:
            return None
        index = int(self.vocabulary.rank_indices(np.array([column]))[0])
        table, edge = self.vocabulary.tables[index], column - self.vocabulary.rank_offsets[index]
        ends = table.grams[[table.sources[edge], table.targets[edge]]].tolist()
        source, target = map(tuple, ends)
        is_adjacent = not self.params.symmetric and self.params.reach == 1 and source != target
        if len(source) == 1 and self.params.analyzer == "char" and self.params.lmax > 1:
            # Two letters are no word, and the higher ranks spell those. Two ideographs can be one.
            return self._short_word(source + target) if is_adjacent else None
        if len(source) == 1 and not (is_adjacent and min(2, self.params.lmax) in self.grams):
            return next(filter(self._is_real, self._pair(source, target)), None)
        if (seed := self._spell_edge(source, target)) is None:
            return None
        floor = _STRONG_SHARE * self.weights[column]
        for is_bold in (True, False) if self.witness else (False,):
            core = self._grow(self._grow(seed, True, floor, is_bold), False, floor, is_bold)
            spell = self._whole_words if self.params.analyzer == "char" else self._joined
            if self._is_real(phrase := spell(core)):
                self.spent.update(self._all_columns(core).tolist())
                return phrase
        return None

    def _is_real(self, phrase: _Spelled) -> bool:
        if not phrase.words or (isinstance(phrase.text, str) and not _READABLE.search(phrase.text)):
            return False  # padding or punctuation alone
        if (
            not phrase.is_whole
            and " " in self.vocabulary.alphabet
            and _SPACED.fullmatch(phrase.text)
        ):
            return False  # a part of a word, in a script that shows where words end
        if self.witness is not None:
            return self.witness.holds(phrase.text, phrase.is_whole)
        words = {word.casefold() for word in phrase.words}
        return not (phrase.is_whole and self.known_words) or words <= self.known_words

    def _short_word(self, pair: Symbols) -> _Spelled | None:
        """The ideographs among two adjacent characters, with a third that they never lack."""
        run = pair
        if 3 in self.grams:
            before, after = self._vertices(3, pair, start=1), self._vertices(3, pair)
            if min(len(before), len(after)) == 1 < max(len(before), len(after)):
                run = tuple(self.grams[3][min(before, after, key=len)[0]].tolist())
        words = _IDEOGRAPHS.findall("".join(self._items(run)))
        if len(words) != 1 or not self._is_real(word := _Spelled(words[0], words, is_whole=False)):
            return None
        return word

    def _pair(self, source: Symbols, target: Symbols) -> Iterator[_Spelled]:
        """Of two single symbols at an unknown distance: both in a known order, or the stronger."""
        means = self._mean_weights[self._walk(source + target, 1)]
        are_level = means.min() >= _STRONG_SHARE * means.max()  # unlike "the" beside "moon"
        if are_level and 2 in self.grams:
            runs = [first + last for first, last in self._orders(source, target)]
            yield from (self._joined(run) for run in runs if len(self._vertices(2, run)))
        yield self._joined((source, target)[means.argmax()])

    @cached_property
    def _mean_weights(self) -> Array:
        """For each vertex of rank 1, the mean weight of its edges."""
        table = self.vocabulary.tables[0]
        ends = np.append(table.sources, table.targets)
        totals = np.bincount(ends, np.tile(self.weights[: len(table.sources)], 2))
        return totals / np.maximum(np.bincount(ends), 1)

    def _orders(self, source: Symbols, target: Symbols) -> list[tuple[Symbols, Symbols]]:
        return [(source, target), (target, source)][: 1 + self.params.symmetric]

    def _spell_edge(self, source: Symbols, target: Symbols) -> Symbols | None:
        """The run of symbols that an edge's n-grams most likely began and ended.

        Of the ways in which they overlap or touch, that is the one with the strongest edges.
        """
        rank, strengths = len(source), {}
        for first, last in self._orders(source, target):
            for distance in range(1, min(self.params.reach, rank) + 1):
                run = first[:distance] + last
                if first[distance:] == last[: rank - distance] and self._is_possible(run):
                    strengths[run] = self.weights[self._columns_of(run, rank)].mean()
        return max(strengths, key=strengths.__getitem__, default=None)

    def _is_possible(self, run: Symbols) -> bool:
        """Whether every rank knows a run's n-grams and edges, and no text ends inside it."""
        inside = [index for index, symbol in enumerate(run) if symbol != self.boundary]
        if not inside or inside[-1] - inside[0] >= len(inside):
            return False
        found = [self._walk(run, min(len(run), self.params.lmax)), self._all_columns(run)]
        return bool(np.concatenate(found).min() >= 0)

    def _grow(
        self, run: Symbols, forwards: bool, floor: float | None = None, is_bold: bool = True
    ) -> Symbols:
        """Add the strongest symbols to one end: down to ``floor``, or else until the word ends.

        Unless it ``is_bold``, it stops at a fork that could lead into another text's words.
        """
        for _ in range(_MAX_GROWTH):
            if min(len(run), self.params.lmax) == 1:
                break  # single symbols do not overlap, so they would chain at random
            if (outermost := run[-1 if forwards else 0]) == self.boundary:
                break
            symbols, strengths = self._continuations(run, forwards)
            if not len(symbols) or (floor is not None and strengths.max() < floor):
                break
            likely = symbols[strengths > _STRONG_SHARE * strengths.max()].tolist()
            may_end = not all(map(self._is_letter, [outermost, *likely]))
            if floor is None and may_end:
                break
            if not is_bold and len(symbols) > 1 and (may_end or self._joins_words(run, forwards)):
                break
            added = (int(symbols[strengths.argmax()]),)
            run = run + added if forwards else added + run
        return run

    def _joins_words(self, run: Symbols, forwards: bool) -> bool:
        """Whether the symbols that decide the next one at an end lie in several words."""
        n_seen = self.params.lmax + self.params.reach - 1
        seen = run[-n_seen:] if forwards else run[:n_seen]
        return self.params.analyzer != "char" or not all(map(self._is_letter, seen[1:-1]))

    def _continuations(self, run: Symbols, forwards: bool) -> tuple[Array, Array]:
        """The symbols that can be added to one end with known edges only, and their strengths.

        A symbol is as strong as its longest edge, which has seen the most of the run. An edge
        counts once: read backwards, the edges of "team" would also spell "team team".
        """
        rank = min(len(run), self.params.lmax)
        in_run = self._walk(run, rank)
        if in_run.min() < 0:  # a lower rank began the run, and this one was pruned
            return in_run[:0], np.empty(0)
        if forwards:
            added = self._vertices(rank, run[len(run) - rank + 1 :])
            columns = self._columns(rank, in_run[-self.params.reach :, None], added)
        else:
            added = self._vertices(rank, run[: rank - 1], start=1)
            columns = self._columns(rank, added, in_run[: self.params.reach, None])[::-1]
        is_known = (columns >= 0).all(axis=0)
        added, longest = added[is_known], columns[0, is_known]
        is_new = ~np.isin(columns[:, is_known], self._columns_of(run, rank)).any(axis=0)
        strengths = np.where(is_new, self.weights[longest], 0)
        return self.grams[rank][added, -1 if forwards else 0], strengths

    def _vertices(self, rank: int, symbols: Symbols, start: int = 0) -> Array:
        """The n-grams that hold these symbols from position ``start`` on."""
        grams = self.grams[rank]
        found = np.flatnonzero(grams[:, start] == symbols[0])
        for position, symbol in enumerate(symbols[1:], start + 1):
            found = found[grams[found, position] == symbol]
        return found

    def _walk(self, run: Symbols, rank: int) -> Array:
        """The vertex of each n-gram of a run, or -1."""
        grams, windows = self.grams[rank], sliding_window_view(run, rank).tolist()
        if not len(grams):
            return np.full(len(windows), -1)
        rows = [bisect_left(grams, window, key=np.ndarray.tolist) for window in windows]
        found = np.minimum(rows, len(grams) - 1)
        return np.where((grams[found] == windows).all(axis=1), found, -1)

    def _columns(self, rank: int, sources: Array, targets: Array) -> Array:
        """The column of the edge between each two vertices, or -1."""
        if self.params.symmetric:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        keys = sources * len(self.grams[rank]) + targets
        edges = find_sorted(self.edge_keys[rank], keys.ravel()).reshape(keys.shape)
        offset = self.vocabulary.rank_offsets[self.vocabulary.rank_index(rank)]
        is_known = (edges >= 0) & (sources >= 0) & (targets >= 0)
        return np.where(is_known, edges + offset, -1)

    def _columns_of(self, run: Symbols, rank: int) -> Array:
        """The columns of all of a run's edges; -1 for one that the vocabulary lacks."""
        walk = self._walk(run, rank)
        earlier, later = np.triu_indices(len(walk), 1)
        is_near = later - earlier <= self.params.reach
        return self._columns(rank, walk[earlier[is_near]], walk[later[is_near]])

    def _all_columns(self, run: Symbols) -> Array:
        ranks = [rank for rank in self.params.ranks if rank <= len(run)]
        return np.concatenate([self._columns_of(run, rank) for rank in ranks])

    def _items(self, run: Symbols) -> list[Any]:
        """The symbols themselves, without padding."""
        return [self.vocabulary.alphabet[index] for index in run if index != self.boundary]

    def _joined(self, run: Symbols) -> _Spelled:
        items = self._items(run)
        return _Spelled(join_ngrams([items], self.params)[0], list(map(str, items)))

    def _is_letter(self, symbol: int) -> bool:
        return bool(WORD.match(str(self.vocabulary.alphabet[symbol])))

    def _whole_words(self, core: Symbols) -> _Spelled:
        """The words of which a run of characters holds enough; if none, the run itself."""
        ended = self._grow(core, True)
        run = self._grow(ended, False)
        start = len(run) - len(ended)
        end, words = start + len(core), []
        text = "".join(str(self.vocabulary.alphabet[index]) for index in run)
        for word in WORD.finditer(text):
            n_held = min(word.end(), end) - max(word.start(), start)
            is_inside = start < word.start() and word.end() < end
            if is_inside or n_held >= max(len(word[0]) / 2, _MIN_LETTERS):
                words.append(word)
        if words:
            shown = _tidied(text[words[0].start() : words[-1].end()])
            return _Spelled(shown, [word[0] for word in words])
        shown = _tidied("".join(self._items(core)))
        return _Spelled(shown, WORD.findall(shown) or shown.split(), is_whole=False)


def _tidied(text: str) -> str:
    return " ".join(_CUT_SYLLABLE.sub("", text).split())
