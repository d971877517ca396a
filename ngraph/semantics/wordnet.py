"""WordNet: the English lexical database as a thesaurus."""

import os
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain, filterfalse, pairwise
from typing import Any, Literal

import numpy as np

from ..exceptions import InputError
from ..graphs import GraphSet
from ..utils.checks import check_choice
from .english import ENDINGS, stop_words
from .knowledge import Sense, term_key
from .thesaurus import Lexicon, Thesaurus
from .wordnet_files import FILE_OF, Database, Entry, find_folder

PartOfSpeech = Literal["n", "v", "a", "r"]

_N_EVERYDAY = 300
_MAX_LEMMA_WORDS = 9
_WORD = re.compile(r"[a-z0-9]+")
_EXAMPLE = re.compile(r'"([^"]+)"')
_FIRST_EXAMPLE = re.compile(r'[;:]\s*"')


@Thesaurus.register  # it may stand wherever a thesaurus is read
class WordNet(Lexicon):
    """WordNet 3.0, read from its database folder. It knows inflected forms.

    In the default form, a sense's graph joins its lemmas, gloss and examples with those of the
    senses that it links to, antonyms apart. The vertices are base forms of words, each linked to
    itself and to its neighbours.

    Parameters
    ----------
    path : str or Path, optional
        By default ``$WNSEARCHDIR``, else ``/usr/share/wordnet`` (Debian's ``wordnet-base`` and
        ``wordnet-sense-index``), else NLTK's unpacked copy.

    Examples
    --------
    >>> wordnet = WordNet()  # doctest: +SKIP
    >>> str(wordnet.senses("geese")[0])  # doctest: +SKIP
    'goose.n.1'
    """

    def __init__(self, path: str | os.PathLike[str] | None = None):
        self.path = None if path is None else os.fspath(path)
        self._database = Database(find_folder(path))
        self._stems: dict[str, str] = {}
        self._sequences: dict[str, tuple[str, ...]] = {}

    def __iter__(self) -> Iterator[str]:
        lemmas = dict.fromkeys(line.partition("%")[0] for line in self._database.index)
        return (lemma.replace("_", " ") for lemma in lemmas)

    def __repr__(self) -> str:
        return f"WordNet({'' if self.path is None else repr(self.path)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,)

    def _saved_arguments(self) -> dict[str, Any]:
        return {"path": self.path}

    def senses(
        self, term: str, pos: PartOfSpeech | None = None, *, inflected: bool = True
    ) -> list[Sense]:
        """The senses of a word or phrase: nouns, verbs, adjectives, adverbs, each by rank.

        Parameters
        ----------
        term : str
        pos : {"n", "v", "a", "r"}, optional
            Only this part of speech.
        inflected : bool, default=True
            Add the senses of its base forms: those of "see" for "saw".

        Returns
        -------
        list of Sense
        """
        if pos is not None:
            check_choice("pos", pos, FILE_OF)
        word = term_key(term).replace(" ", "_")
        entries = self._entries_of(word, pos, inflected)
        if not entries and inflected:  # compounds are written open, hyphenated or closed
            spellings = word.replace("-", "_"), word.replace("_", "-"), word.replace("-", "")
            found = (self._entries_of(each, pos, True) for each in spellings if each != word)
            entries = next(filter(None, found), [])
        return list(map(self._sense, entries))

    def _entries_of(self, word: str, pos: str | None, inflected: bool) -> list[Entry]:
        return [
            entry
            for part in pos or FILE_OF
            for lemma in dict.fromkeys([word, *(self._bases(word, part) if inflected else ())])
            for entry in self._database.entries(lemma, part)
        ]

    def _bases(self, word: str, pos: str) -> list[str]:
        """The base forms of which a word may be an inflection."""
        if irregular := self._database.irregular[pos].get(word):
            return irregular
        if "_" in word:  # one word is inflected: "gave up", "field mice", "points of view"
            words, last = word.split("_"), word.count("_")
            at = {"v": [0], "n": [last, *range(min(last, _MAX_LEMMA_WORDS))]}.get(pos, [last])
            bases = ((index, base) for index in at for base in self._bases(words[index], pos))
            return ["_".join([*words[:index], base, *words[index + 1 :]]) for index, base in bases]
        if pos == "n" and word.endswith("sful"):  # "cupsful"
            return [f"{base}ful" for base in self._bases(word.removesuffix("ful"), pos)]
        if pos == "n" and (len(word) < 3 or word.endswith("ss")):
            return []
        for ending, replacement in ENDINGS[pos]:
            base = word.removesuffix(ending) + replacement
            # The first rule that fits wins: "hoped" is a form of "hope", not of "hop".
            if word.endswith(ending) and self._database.entries(base, pos):
                return [base]
        return []

    def _sense(self, entry: Entry) -> Sense:
        synset = self._database.synset(entry.synset)
        definition = _FIRST_EXAMPLE.split(synset.gloss)[0]
        return Sense(
            key=entry.key,
            term=entry.key.partition("%")[0].replace("_", " "),
            definition=definition.strip("; "),
            rank=entry.rank,
            count=entry.times_tagged,
            pos=entry.pos,
            synset=entry.synset,
            synonyms=synset.lemmas,
            examples=tuple(_EXAMPLE.findall(synset.gloss[len(definition) :])),
        )

    def base_form(self, word: str) -> str:
        """The base form of the commonest sense of a word in lower case, or else the word.

        Parameters
        ----------
        word : str

        Returns
        -------
        str
        """
        if word not in self._stems:
            inflects = any(self._bases(word, pos) for pos in FILE_OF)
            entries = self._entries_of(word, None, True) if inflects else []
            best = max(entries, key=lambda entry: entry.times_tagged, default=None)
            self._stems[word] = word if best is None else best.key.partition("%")[0]
        return self._stems[word]

    @cached_property
    def everyday_senses(self) -> list[Sense]:
        """An even sample of the words in WordNet's tagged texts."""
        database = self._database
        tagged = [database.entry(line) for line in database.index if not line.endswith(" 0")]
        if not tagged:
            return []
        totals = np.cumsum([entry.times_tagged for entry in tagged])
        indices = totals.searchsorted(np.linspace(1, totals[-1], _N_EVERYDAY))
        return [self._sense(tagged[index]) for index in indices]

    def is_used_before(self, sense: Sense, word: str) -> bool:
        """Whether one of the sense's examples has it, or a synonym, right before this word.

        Parameters
        ----------
        sense : Sense
        word : str
            In lower case.

        Returns
        -------
        bool
        """
        return any(
            second == word
            and (first in sense.synonyms or self.base_form(first) == self.base_form(sense.term))
            for example in sense.examples
            for first, second in pairwise(_WORD.findall(example.lower()))
        )

    def _parts(self, sense: Sense) -> list[str]:
        if not sense.synset:
            raise InputError(f"{sense!r:.60} is not from WordNet. Take senses from `senses(term)`.")
        return [sense.synset, *self._database.synset(sense.synset).links]

    def _all_parts(self) -> list[str]:
        return list(self._database.records)

    def _part_graphs(self, parts: list[str]) -> GraphSet:
        sequences = list(map(self._sequence, parts))
        return GraphSet.from_texts(sequences, analyzer="sequence", lmin=1, dwin=1)

    def _sequence(self, name: str) -> tuple[str, ...]:
        """A synset's words. They are kept, as the passages of a text share most synsets."""
        if name not in self._sequences:
            synset = self._database.synset(name)
            words = _WORD.findall(" ".join([*synset.lemmas, synset.gloss]).lower())
            stems = list(map(self.base_form, filterfalse(stop_words().__contains__, words)))
            # Repeated, a word is its own neighbour, so one shared word is a shared edge.
            self._sequences[name] = tuple(chain.from_iterable(zip(stems, stems, strict=True)))
        return self._sequences[name]


_shared_wordnet = lru_cache(maxsize=1)(WordNet)


def open_wordnet(path: str | os.PathLike[str] | None = None) -> WordNet:
    """The same WordNet as last time if the folder is the same, so that it is read only once."""
    return _shared_wordnet(find_folder(path).resolve())
