"""What every knowledge base offers: the senses of a term, and how related senses are."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..text.documents import check_documents
from ..utils.arrays import Array, lengths_of, number_as_seen, offsets_of
from ..utils.roles import Role, frame_pairs
from ..utils.tables import cell_items, cell_text, is_frame

Form = Literal["default", "published"]

MAX_SENSES = 20_000
_PAIRS_AT_ONCE = 50
_GAPS = re.compile(r"[\s_]+")


def fold(text: str) -> str:
    """A term as it is looked up: without case or width, and with one space for any gap."""
    return _GAPS.sub(" ", unicodedata.normalize("NFKC", text).casefold()).replace("’", "'")


def term_key(term: object) -> str:
    """A term as knowledge bases spell it in their indexes."""
    if not isinstance(term, str):
        raise InputError(f"A term must be a string, got {term!r:.40} ({type(term).__name__}).")
    return fold(term).strip()


@dataclass(frozen=True)
class Sense:
    """One meaning of one term.

    Attributes
    ----------
    key : str
        Unique in its knowledge base: a WordNet sense key, an article's title, or ``term#number``.
    term : str
    definition : str
    rank : int
        Its position among the term's senses, from 1. WordNet numbers each part of speech apart.
    count : int
        How often it was met: in WordNet's tagged texts, or as the target of a link.
    pos : str
        In WordNet, ``"n"``, ``"v"``, ``"a"`` or ``"r"`` (adverb).
    synset : str
        In WordNet, what the senses of synonyms share.
    synonyms, examples : tuple of str
    """

    key: str
    term: str = field(repr=False)
    definition: str = ""
    rank: int = field(default=1, repr=False)
    count: int = field(default=0, repr=False)
    pos: str = field(default="", repr=False)
    synset: str = field(default="", repr=False)
    synonyms: tuple[str, ...] = field(default=(), repr=False)
    examples: tuple[str, ...] = field(default=(), repr=False)

    def __str__(self) -> str:
        return f"{self.term}.{self.pos}.{self.rank}" if self.pos else self.key


class KnowledgeBase(ABC):
    """Terms, their senses, and a relatedness of senses. Subclass it to bring your own."""

    prior_weight = 0.032
    """How much relatedness one unit of :meth:`log_frequency` is worth."""

    @abstractmethod
    def __iter__(self) -> Iterator[str]:
        """Every term."""

    @abstractmethod
    def senses(self, term: str) -> list[Sense]:
        """The senses of a term in any letter case; none if it is unknown.

        Parameters
        ----------
        term : str

        Returns
        -------
        list of Sense
        """

    @abstractmethod
    def sense_relatedness(self, senses: Sequence[Sense]) -> Array:
        """The relatedness of every pair of senses.

        Parameters
        ----------
        senses : sequence of Sense

        Returns
        -------
        ndarray of shape (n_senses, n_senses)
            Symmetric.
        """

    def _sense_vectors(self, senses: Sequence[Sense]) -> csr_array | None:
        """Non-negative rows whose products are :meth:`sense_relatedness`, if there are such."""
        return None

    def __contains__(self, term: object) -> bool:
        return isinstance(term, str) and bool(self.senses(term))

    @cached_property
    def sorted_terms(self) -> list[str]:
        """Every term as :func:`term_key` spells it, in order, for searches by prefix."""
        return sorted(map(term_key, self))

    def meanings(self, term: str) -> list[Sense]:
        """The senses that stand for a term when it is compared with another.

        Parameters
        ----------
        term : str

        Returns
        -------
        list of Sense
        """
        return self.senses(term)

    def log_frequency(self, senses: Sequence[Sense]) -> Array:
        """The log of how common each sense is. Among seldom counted senses, the rank decides.

        Parameters
        ----------
        senses : sequence of Sense

        Returns
        -------
        ndarray of shape (n_senses,)
        """
        return np.log([sense.count + 1 / sense.rank for sense in senses])

    @cached_property
    def everyday_senses(self) -> list[Sense]:
        """A sample of the senses met in any text, where that is known."""
        return []

    def is_used_before(self, sense: Sense, word: str) -> bool:
        """Whether the sense is known to be used right before this word.

        Parameters
        ----------
        sense : Sense
        word : str
            In lower case.

        Returns
        -------
        bool
        """
        return False

    def pairwise_relatedness(self, terms: Iterable[str], **options: Any) -> Array:
        """The relatedness of every pair of terms: the mean over all pairs of their senses.

        Parameters
        ----------
        terms : iterable of str
            One without a meaning scores 0.
        **options
            As for :meth:`sense_relatedness`.

        Returns
        -------
        ndarray of shape (n_terms, n_terms)
        """
        senses, sizes = flatten([self.meanings(term) for term in check_documents(terms)])
        check_sense_count(len(senses))
        scores = np.zeros((len(sizes), len(sizes)))
        if senses:
            known = np.flatnonzero(sizes)
            starts = offsets_of(sizes)[known]
            sums = np.add.reduceat(self.sense_relatedness(senses, **options), starts, axis=1)
            scores[np.ix_(known, known)] = np.add.reduceat(sums, starts, axis=0)
        return (scores + scores.T) / np.maximum(2 * np.outer(sizes, sizes), 1)

    def paired_relatedness(
        self, firsts: Iterable[str], seconds: Iterable[str], **options: Any
    ) -> Array:
        """The :meth:`pairwise_relatedness` of two lists of terms, row by row.

        Parameters
        ----------
        firsts, seconds : iterable of str
            Equally long.
        **options
            As for :meth:`sense_relatedness`.

        Returns
        -------
        ndarray of shape (n_pairs,)
        """
        firsts, seconds = check_documents(firsts), check_documents(seconds)
        if len(firsts) != len(seconds):
            raise InputError(f"Cannot pair {len(firsts)} terms with {len(seconds)}.")
        scores = np.zeros(len(firsts))
        for start in range(0, len(firsts), _PAIRS_AT_ONCE):
            span = slice(start, start + _PAIRS_AT_ONCE)
            terms, indices = number_as_seen(firsts[span] + seconds[span])
            scores[span] = self.pairwise_relatedness(terms, **options)[*indices.reshape(2, -1)]
        return scores

    def relatedness(self, first: str, second: str, **options: Any) -> float:
        """The :meth:`pairwise_relatedness` of two terms.

        Parameters
        ----------
        first, second : str
        **options
            As for :meth:`sense_relatedness`.

        Returns
        -------
        float
        """
        return float(self.pairwise_relatedness([first, second], **options)[0, 1])

    def __sklearn_clone__(self) -> Self:
        return self  # it never changes, so the folds of a cross-validation may share it


def require_knowledge(knowledge: object) -> KnowledgeBase:
    if not isinstance(knowledge, KnowledgeBase):
        raise InputError(f"Text needs a WordNet, Thesaurus or LinkGraph, got {knowledge!r:.40}.")
    return knowledge


def flatten(groups: Sequence[Sequence[Any]]) -> tuple[list[Any], Array]:
    """The items of all the groups, and the size of each group."""
    return list(chain.from_iterable(groups)), lengths_of(groups)


def check_sense_count(count: int, limit: int = MAX_SENSES) -> None:
    if count > limit:
        raise InputError(
            f"{count:,} senses are more than the limit of {limit:,}, as every pair is compared. "
            "Give fewer terms at a time."
        )


def group_rows(table: Any, roles: tuple[Role, Role]) -> dict[str, list[str]]:
    """Gather rows of two cells by the first. The second is a string or a list of them."""
    what = ", ".join(map(str, roles))
    if is_frame(table):
        pairs = frame_pairs(table, roles)
        table = [(cell_text(first), cell_items(second)) for first, second in pairs]
    if isinstance(table, str | bytes) or not isinstance(table, Iterable):
        raise InputError(
            f"Expected a mapping or rows of ({what}), got {table!r:.40}. "
            "For a file, pass `ngraph.io.read_table(path).rows`."
        )
    rows: Any = table.items() if isinstance(table, Mapping) else table
    grouped: dict[str, list[str]] = {}
    for position, row in enumerate(rows):
        cells = list(row) if isinstance(row, list | tuple | np.ndarray) else []
        if len(cells) == 2 and isinstance(cells[0], str) and isinstance(cells[1], Iterable):
            values = [cells[1]] if isinstance(cells[1], str) else list(cells[1])
            if all(isinstance(value, str) for value in values):
                if name := cells[0].strip():
                    grouped.setdefault(name, []).extend(filter(None, map(str.strip, values)))
                continue
        raise InputError(
            f"The row at position {position} is {row!r:.60}. Each needs two cells ({what}): a "
            "string, and a string or a list of strings."
        )
    return grouped
