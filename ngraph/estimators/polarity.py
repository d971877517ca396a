"""PolarityClassifier: positive or negative, for a word, a sense or a sentence."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import regex
from sklearn.utils import Tags

from ..exceptions import InputError
from ..graphs import GraphSet
from ..params import MeasureName
from ..semantics.english import NEGATIONS
from ..semantics.knowledge import Sense, flatten, fold
from ..semantics.mentions import TOKEN, UNSPACED, Mention, find_mentions
from ..semantics.reading import disambiguate_documents
from ..semantics.thesaurus import Lexicon, Thesaurus, add_groups
from ..semantics.wordnet import open_wordnet
from ..text.analyzers import WORD
from ..text.documents import as_list
from ..utils.arrays import Array
from .base import Classifier, fit_method
from .centroid import CentroidGraphClassifier
from .inputs import Labels, check_labels

_CLAUSE_END = regex.compile(r"[,;:.!?]|\bbut\b")
_LATER_BUT = regex.compile(r"[^.!?]{0,200}?\bbut\b", regex.IGNORECASE)
_NEGATION_REACH = 3  # words
_LOOK_BACK = 80  # characters, enough for those words
_BATCH_ITEMS = 2_000


class Vote(NamedTuple):
    """What one word adds to a sentence's score: above 0 is for the second class."""

    text: str
    sense: Sense
    score: float


class PolarityClassifier(Classifier):
    """Learn two poles, such as positive and negative, from the senses of seed words.

    An item is a word or phrase, a :class:`Sense`, or a sentence. A word is judged by the graph of
    all its senses. A sentence is disambiguated, and its senses vote, the most polar the loudest.
    A seed word also votes for its own class. An English negation turns round the next three words
    of its clause, and words before a "but" count half.

    Parameters
    ----------
    thesaurus : Thesaurus, mapping or path, optional
        A path is a :class:`WordNet` folder. By default the installed WordNet.
    measure : str, default="evidence"
        As for :class:`~ngraph.CentroidGraphClassifier`.
    form : {"default", "published"}, default="default"
        Of the senses' graphs; see :class:`Thesaurus`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    classifier_ : CentroidGraphClassifier
    seeds_ : dict or None
        Each seed word's vote, -1 for the first class and 1 for the second. None in a model from a
        file of version 1 or 2, where only senses vote.

    References
    ----------
    Giannakopoulos, G. (2010). N-gram Graphs: A generic machine learning tool in the arsenal of
    NLP, Video Analysis and Adaptive Systems (Part I).

    Examples
    --------
    >>> words = {
    ...     "joy": "a feeling of great pleasure", "delight": "great pleasure",
    ...     "agony": "a feeling of severe pain", "ache": "a dull pain",
    ... }
    >>> model = PolarityClassifier(words).fit(["joy", "agony"], ["pos", "neg"])
    >>> model.predict(["ache", "It was a delight.", "It was no delight."]).tolist()
    ['neg', 'pos', 'neg']
    """

    _saved = ("classes_", "classifier_", "seeds_")

    def __init__(
        self,
        thesaurus: Lexicon | Mapping[str, Any] | str | os.PathLike[str] | None = None,
        *,
        measure: Literal["evidence"] | MeasureName = "evidence",
        form: Literal["default", "published"] = "default",
    ):
        self.thesaurus = thesaurus
        self.measure = measure
        self.form = form

    @fit_method
    def fit(self, X: Iterable[str | Sense], y: Labels) -> Self:
        """Learn from seed words or senses. Words that the thesaurus lacks are passed over.

        Parameters
        ----------
        X : iterable of str or Sense
        y : array-like of shape (n_items,)
            The labels.

        Returns
        -------
        self
        """
        items, thesaurus = _check_items(X), self._open()
        labels = check_labels(self, y, len(items))
        classes = np.unique(labels)
        if len(classes) != 2:
            raise InputError(f"Polarity needs two classes, got {classes.tolist()[:5]}.")
        senses = [[item] if isinstance(item, Sense) else thesaurus.senses(item) for item in items]
        is_known = np.array(list(map(bool, senses)))
        if lacking := np.setdiff1d(classes, labels[is_known]).tolist():
            raise InputError(f"The thesaurus has none of the seed words for {lacking[0]!r}.")
        graphs = self._graphs(thesaurus, list(filter(None, senses)))
        self.classifier_ = CentroidGraphClassifier(self.measure).fit(graphs, labels[is_known])
        self.seeds_: dict[str, int] | None = _seed_votes(items, labels == classes[1], is_known)
        self.classes_, self._thesaurus_ = classes, thesaurus
        return self

    def decision_function(self, X: Iterable[str | Sense]) -> Array:
        """Score each word, sense or sentence.

        Parameters
        ----------
        X : iterable of str or Sense

        Returns
        -------
        ndarray of shape (n_items,)
            From -1 for the first class to 1 for the second; 0 where nothing is known.
        """
        self._require_fitted()
        items = _check_items(X)
        scores = np.zeros(len(items))
        for start in range(0, len(items), _BATCH_ITEMS):
            scores[start : start + _BATCH_ITEMS] = self._score(items[start : start + _BATCH_ITEMS])
        return scores

    def predict(self, X: Iterable[str | Sense]) -> Array:
        """The class of each item; with a score of 0, the class of most seed words.

        Parameters
        ----------
        X : iterable of str or Sense

        Returns
        -------
        ndarray of shape (n_items,)
        """
        scores = self.decision_function(X)
        commonest = self.classifier_.class_count_.argmax()
        return self.classes_[np.where(scores == 0, commonest, scores > 0)]

    def explain(self, sentence: str) -> list[Vote]:
        """The chosen senses of a sentence with their votes, which add up to its score.

        Parameters
        ----------
        sentence : str

        Returns
        -------
        list of Vote
        """
        self._require_fitted()
        return self._votes([sentence])[0]

    def _score(self, items: list[Any]) -> Array:
        is_sentence = np.array(list(map(self._is_sentence, items)))
        sentences = [items[row] for row in np.flatnonzero(is_sentence)]
        others = [items[row] for row in np.flatnonzero(~is_sentence)]
        scores = np.zeros(len(items))
        scores[is_sentence] = [sum(v.score for v in votes) for votes in self._votes(sentences)]
        scores[~is_sentence] = self._margins(
            [
                [each] if isinstance(each, Sense) else self._thesaurus_.meanings(each)
                for each in others
            ]
        )
        return scores

    def _is_sentence(self, item: str | Sense) -> bool:
        if isinstance(item, Sense) or item in self._thesaurus_:
            return False
        return not WORD.fullmatch(item.strip()) or bool(UNSPACED.search(item))

    def _votes(self, texts: list[str]) -> list[list[Vote]]:
        documents = [find_mentions(text, self._thesaurus_) for text in texts]
        readings = disambiguate_documents(documents, self._thesaurus_)
        senses = dict.fromkeys(sense for reading in readings for sense in reading.senses)
        margins = dict(zip(senses, self._margins([[sense] for sense in senses]), strict=True))
        votes = []
        for text, reading in zip(texts, readings, strict=True):
            signs = [-1 if _is_negated(text, mention) else 1 for mention in reading.mentions]
            names = [mention.text for mention in reading.mentions]
            cubes = np.array([margins[sense] for sense in reading.senses]) ** 3
            if self.seeds_ is not None:
                cubes = (cubes + [self.seeds_.get(fold(name), 0) for name in names]) / 2
                cubes *= [0.5 if _LATER_BUT.match(text, m.end) else 1 for m in reading.mentions]
            # A mean weighted by the squares, so that the many neutral words do not drown the rest.
            shares = cubes * signs / ((np.cbrt(cubes) ** 2).sum() or 1)
            votes.append(list(map(Vote, names, reading.senses, shares.tolist())))
        return votes

    def _margins(self, groups: Sequence[Sequence[Sense]]) -> Array:
        if not any(groups):
            return np.zeros(len(groups))
        graphs = self._graphs(self._thesaurus_, groups)
        margins: Array = self.classifier_.decision_function(graphs)
        if self.measure == "evidence":  # which answers no evidence with the classes' frequencies
            counts = self.classifier_.class_count_ / self.classifier_.class_count_.sum()
            margins[margins == counts[1] - counts[0]] = 0
        return margins

    def _graphs(self, thesaurus: Lexicon, groups: Sequence[Sequence[Sense]]) -> GraphSet:
        senses, sizes = flatten(groups)
        return add_groups(thesaurus.sense_graphs(senses, self.form), sizes)

    def _open(self) -> Lexicon:
        if isinstance(self.thesaurus, Lexicon):
            return self.thesaurus
        if isinstance(self.thesaurus, Mapping):
            return Thesaurus(self.thesaurus)
        if self.thesaurus is None or isinstance(self.thesaurus, str | os.PathLike):
            return open_wordnet(self.thesaurus)
        raise InputError(
            f"`thesaurus` must be a Thesaurus, a mapping or a folder, got {self.thesaurus!r:.40}."
        )

    def _import_state(self, state: dict[str, Any]) -> None:
        super()._import_state({"seeds_": None} | state)
        self._thesaurus_ = self._open()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _check_items(items: Any) -> list[Any]:
    checked = as_list(items)
    for position, item in enumerate(checked):
        if not isinstance(item, str | Sense):
            raise InputError(
                f"The item at position {position} is {item!r:.40}, not a string or Sense. Drop it."
            )
    return checked


def _seed_votes(items: list[Any], is_second: Array, is_known: Array) -> dict[str, int]:
    """A word that is given for both classes votes with the majority, or not at all."""
    totals = Counter[str]()
    for row in np.flatnonzero(is_known):
        if isinstance(items[row], str):
            totals[fold(items[row]).strip()] += 1 if is_second[row] else -1
    return {word: 1 if total > 0 else -1 for word, total in sorted(totals.items()) if total}


def _is_negated(text: str, mention: Mention) -> bool:
    before = fold(text[max(mention.start - _LOOK_BACK, 0) : mention.start])
    words = TOKEN.findall(_CLAUSE_END.split(before)[-1])[-_NEGATION_REACH:]
    return any(word in NEGATIONS or word.endswith("n't") for word in words)
