"""Why a model chose a class: the edges behind a prediction, and the strongest of a class."""

import html
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ..exceptions import InputError
from ..extraction.corpus import project_matrix
from ..matrix import Attachment, attach
from ..utils.arrays import Array, find_sorted
from ..utils.checks import check_integer
from ..vocab import Vocabulary
from .highlight import Highlighted, highlight


class WeightedEdge(NamedTuple):
    """Two n-grams, and how strongly their edge speaks for a class (negative: against)."""

    source: Any
    target: Any
    weight: float


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a text belongs to ``label`` and not to ``rival``. Shows itself in colour in Jupyter.

    Attributes
    ----------
    label, rival
        The class explained, and the best of the others.
    margin : float
        The label's score less the rival's.
    edges : list of WeightedEdge
        The edges that move the margin most, either way. Those of all edges add up to it, apart
        from a linear model's intercept.
    highlighted : Highlighted
        The text, with each edge's part spread over its characters.
    """

    label: Any
    rival: Any
    margin: float
    edges: list[WeightedEdge]
    highlighted: Highlighted

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.highlighted.to_plain()}\n{self._edge_lines()}"

    def to_ansi(self) -> str:
        """The explanation in colour, for a terminal.

        Returns
        -------
        str
        """
        return f"{self._title()}\n{self.highlighted.to_ansi()}\n{self._edge_lines()}"

    def _repr_html_(self) -> str:
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{html.escape(self._title())}</b>'
            f"{self.highlighted.to_html()}<pre>{html.escape(self._edge_lines())}</pre></div>"
        )

    def _title(self) -> str:
        return f"{self.label!r} against {self.rival!r}, by {self.margin:.3g}"

    def _edge_lines(self) -> str:
        return "\n".join(f"{w:+.4f}  {source!r} {target!r}" for source, target, w in self.edges)


def _steps(model: Any) -> list[Any]:
    model = getattr(model, "best_estimator_", model)
    if not isinstance(model, Pipeline):
        return [] if model is None or isinstance(model, str) else [model]
    return [step for _, part in model.steps for step in _steps(part)]


def _take_apart(model: Any) -> tuple[list[Any], Vocabulary, list[Any], Any]:
    """The steps before the graphs, their vocabulary, the steps after them, and the classifier."""
    *steps, classifier = _steps(model)
    check_is_fitted(classifier)
    if not (hasattr(classifier, "edge_contributions") or hasattr(classifier, "coef_")):
        raise InputError(
            f"Can explain centroid and linear models, not {type(classifier).__name__}."
        )
    every = [*steps, classifier]
    first = next((i for i, step in enumerate(every) if hasattr(step, "vocabulary_")), 0)
    vocabulary = getattr(every[first], "vocabulary_", None)
    if not isinstance(vocabulary, Vocabulary) or len(vocabulary) != classifier.n_features_in_:
        raise InputError(
            "This model cannot name its edges. That takes NGramGraphTransformer without "
            "`n_features`, and later steps that keep its columns."
        )
    takes_graphs = hasattr(every[first], "n_features_in_")
    return steps[:first], vocabulary, steps[first + (not takes_graphs) :], classifier


def _class_index(classifier: Any, label: Any) -> int:
    classes: list[Any] = classifier.classes_.tolist()
    if label not in classes:
        raise InputError(f"{label!r} is not among the classes {classes}.")
    return classes.index(label)


def _coefficients(classifier: Any, index: int, columns: Any) -> Array:
    """A linear model of two classes has one row, which speaks for the second."""
    coefficients = np.atleast_2d(classifier.coef_)
    if len(coefficients) == 1:
        return np.asarray(coefficients[0, columns] * (index - 0.5))
    return np.asarray(coefficients[index, columns])


def _heaviest(
    vocabulary: Vocabulary, columns: Array, weights: Array, top: int
) -> list[WeightedEdge]:
    """The edges whose weights lie furthest from 0, and none that weighs 0."""
    order = np.argsort(-np.abs(weights), kind="stable")[: min(top, int(np.count_nonzero(weights)))]
    pairs = vocabulary.edges(columns[order])
    return [WeightedEdge(*pair, w) for pair, w in zip(pairs, weights[order].tolist(), strict=True)]


def explain(
    model: BaseEstimator, text: object, label: Hashable = None, *, top: int = 10
) -> Explanation:
    """Show the edges behind a prediction, and the text with their spans highlighted.

    Parameters
    ----------
    model : fitted Pipeline or CentroidGraphClassifier
        A pipeline ends in :class:`~ngraph.CentroidGraphClassifier` or a linear classifier.
    text : str
    label : optional
        The class to explain; by default the predicted one.
    top : int, default=10
        How many edges to list.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from ngraph import CentroidGraphClassifier, GraphSet
    >>> graphs = GraphSet.from_texts(["the parcel is late", "the invoice is wrong"])
    >>> model = CentroidGraphClassifier().fit(graphs, ["delivery", "billing"])
    >>> why = explain(model, "my parcel")
    >>> why.label, why.highlighted.to_plain()
    ('delivery', 'my [parce]l')
    """
    top = check_integer("top", top, 0)
    before, vocabulary, after, classifier = _take_apart(model)
    for step in before:
        [text] = step.transform([text])
    dtype = next((s.dtype for s in _steps(model) if hasattr(s, "dtype")), np.float64)
    matrix, left_out = project_matrix([text], vocabulary, dtype, None)
    features: Any = attach(matrix, Attachment(vocabulary, left_out))
    for step in after:
        features = step.transform(features)

    scores = getattr(classifier, "class_scores", classifier.decision_function)(features)[0]
    scores = np.array([-scores, scores]) / 2 if scores.ndim == 0 else scores
    index = _class_index(classifier, classifier.predict(features)[0] if label is None else label)
    rival = int(np.where(np.arange(len(scores)) == index, -np.inf, scores).argmax())
    if hasattr(classifier, "edge_contributions"):
        columns, by_class = classifier.edge_contributions(features)
        parts = by_class[:, index] - by_class[:, rival]
    else:
        row = csr_array(features).sorted_indices()
        columns = row.indices
        ours, theirs = (_coefficients(classifier, each, columns) for each in (index, rival))
        parts = row.data * (ours - theirs)

    padded = np.append(parts, 0.0)  # an index of -1 reads the 0
    shown = highlight(text, vocabulary, lambda wanted: padded[find_sorted(columns, wanted)])
    classes, margin = classifier.classes_.tolist(), float(scores[index] - scores[rival])
    edges = _heaviest(vocabulary, columns, parts, top)
    return Explanation(classes[index], classes[rival], margin, edges, shown)


def strongest_edges(model: BaseEstimator, label: Hashable, *, top: int = 10) -> list[WeightedEdge]:
    """The edges that speak most for a class, strongest first.

    The weight is the edge's evidence, its weight in the centroid under a classic measure, or a
    linear model's coefficient times the edge's weight from :class:`~ngraph.EdgeWeighter`.

    Parameters
    ----------
    model : fitted Pipeline or CentroidGraphClassifier
        As in :func:`explain`.
    label
        One of its classes.
    top : int, default=10
        How many edges to list.

    Returns
    -------
    list of WeightedEdge
    """
    top = check_integer("top", top, 0)
    _, vocabulary, after, classifier = _take_apart(model)
    index = _class_index(classifier, label)
    if hasattr(classifier, "edge_strengths"):
        weights = classifier.edge_strengths(index)
    else:
        weights = _coefficients(classifier, index, slice(None))
        for step in after:
            weights = weights * getattr(step, "weights_", 1)
    columns = np.flatnonzero(weights > 0)
    return _heaviest(vocabulary, columns, weights[columns], top)
