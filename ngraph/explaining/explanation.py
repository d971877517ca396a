"""Why a model chose a class: the edges behind a prediction, and the strongest of a class."""

import html
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer

from ..exceptions import InputError
from ..extraction.corpus import project_matrix
from ..matrix import Attachment, attach
from ..text.documents import as_list
from ..utils.arrays import Array, find_sorted, lengths_of
from ..utils.checks import check_integer
from ..vocab import Vocabulary
from .anatomy import (
    Columns,
    ScorePart,
    classes_of,
    columns_of,
    has_threshold,
    parts_of,
    steps_of,
    transformed,
)
from .highlight import Highlighted, highlight

Totals = defaultdict[tuple[Any, ...], float]  # by where an edge comes from, and its two ends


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
        The class explained, and the best of the others. With several labels a text, or only
        one cluster, ``rival`` is None.
    margin : float
        The label's score less the rival's: by margin, the log of their odds.
    edges : list of WeightedEdge
        The edges that move the margin most, either way. Those of all edges add up to it, apart
        from the intercepts. A column that is no edge is named by its step and its feature.
    highlighted : Highlighted
        The text, with each edge's part spread over its characters.
    """

    label: Any
    rival: Any
    margin: float
    edges: list[WeightedEdge]
    highlighted: Highlighted

    def __repr__(self) -> str:
        return self._lines(Highlighted.to_plain)

    def to_ansi(self) -> str:
        """The explanation in colour, for a terminal.

        Returns
        -------
        str
        """
        return self._lines(Highlighted.to_ansi)

    def _repr_html_(self) -> str:
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{html.escape(self._title())}</b>'
            f"{self._legend().to_html()}<br>{self.highlighted.to_html()}"
            f"<pre>{html.escape(self._edge_lines())}</pre></div>"
        )

    def _lines(self, show: Callable[[Highlighted], str]) -> str:
        return "\n".join(
            [self._title(), show(self._legend()), show(self.highlighted), self._edge_lines()]
        )

    def _legend(self) -> Highlighted:
        """What each colour or bracket means, marked as the text is."""
        against = f"against {self.label!r}" if self.rival is None else f"for {self.rival!r}"
        parts = ["Legend: ", f"+ for {self.label!r}", " ", f"- {against}"]
        return Highlighted("".join(parts), np.repeat([0.0, 1, 0, -1], lengths_of(parts)))

    def _title(self) -> str:
        against = "" if self.rival is None else f" against {self.rival!r}"
        return f"{self.label!r}{against}, by {self.margin:.3g}"

    def _edge_lines(self) -> str:
        return "\n".join(f"{w:+.4f}  {source!r} {target!r}" for source, target, w in self.edges)


def _class_index(classifier: Any, label: Any) -> int:
    classes = classes_of(classifier)
    if label not in classes:
        raise InputError(f"{label!r} is not among the classes {classes}.")
    return classes.index(label)


def _coefficients(part: ScorePart, columns: Any) -> Array:
    """A linear model of two classes has one row, which speaks for the second."""
    rows = np.atleast_2d(part.classifier.coef_)[:, columns]
    return part.weights @ (np.vstack([-rows, rows]) / 2 if len(rows) == 1 else rows)


def _class_scores(classifier: Any, X: Any) -> Array:
    method = "decision_function" if hasattr(classifier, "decision_function") else "predict_proba"
    scores = getattr(classifier, method)(X)[0]
    return np.array([-scores, scores]) / 2 if scores.ndim == 0 else np.asarray(scores)


def _was_fitted_on_graphs(step: Any) -> bool:
    return hasattr(step, "n_features_in_") and getattr(step, "vocabulary_", None) is not None


def _features(steps: list[Any], classifier: Any, X: Any) -> Any:
    """The classifier's input. Steps that were fitted on a GraphSet get the text's graph."""
    first = [*steps, classifier][0]
    if _was_fitted_on_graphs(first):
        matrix, left_out = project_matrix(X, first.vocabulary_, np.float64, None)
        X = attach(matrix, Attachment(first.vocabulary_, left_out))
    return transformed(steps)(X)


def _contributions(part: ScorePart, features: Any) -> tuple[Array, Array]:
    """A text's columns, sorted, and what each adds to the part."""
    if hasattr(part.classifier, "edge_contributions"):
        columns, by_class = part.classifier.edge_contributions(features)
        return columns, by_class @ part.weights
    row = csr_array(features).sorted_indices()
    return row.indices, row.data * _coefficients(part, row.indices)


def _by_group(
    part: ScorePart, columns: Array, values: Array
) -> Iterator[tuple[Columns, Array, Array]]:
    for group in columns_of(part):
        span = slice(*columns.searchsorted([group.start, group.start + len(group.names)]))
        yield group, columns[span] - group.start, values[span]


def _add_edges(
    totals: Totals, group: Columns, columns: Array, values: Array, limit: int | None
) -> None:
    order = np.argsort(-np.abs(values), kind="stable")[:limit]
    if isinstance(group.names, Vocabulary):
        pairs = group.names.edges(columns[order])
    else:
        pairs = [(group.source, group.names[column]) for column in columns[order]]
    for pair, value in zip(pairs, values[order].tolist(), strict=True):
        totals[group.source, group.start > 0, *pair] += value


def _heaviest(totals: Totals, top: int) -> list[WeightedEdge]:
    """The edges whose weights lie furthest from 0, and none that weighs 0."""
    edges = [WeightedEdge(key[-2], key[-1], weight) for key, weight in totals.items() if weight]
    return sorted(edges, key=lambda edge: -abs(edge.weight))[:top]


def _as_input(text: Any, steps: list[Any]) -> Any:
    """One text, or for a ColumnTransformer one row, as a collection of one."""
    if not isinstance(steps[0], ColumnTransformer):
        return [text]
    row = text.to_frame().T if hasattr(text, "to_frame") else text
    row = np.array([row], object) if isinstance(row, list | tuple) else row
    if len(getattr(row, "shape", ())) != 2 or row.shape[0] != 1:
        raise InputError("This model reads a table. Pass one of its rows, as in frame[:1].")
    return row


def explain(
    model: BaseEstimator, text: object, label: Hashable = None, *, top: int = 10
) -> Explanation:
    """Show the edges behind a prediction, and the text with their spans highlighted.

    Parameters
    ----------
    model : fitted Pipeline, CentroidGraphClassifier or CentroidGraphClustering
        A pipeline ends in one of those two or in a linear classifier. It
        may use ``ColumnTransformer``, ``FeatureUnion``, ``OneVsRestClassifier``, or a tuned
        threshold. Of a ``CalibratedClassifierCV`` the mean score before calibration is explained.
    text : str
        For a ``ColumnTransformer``, a table of one row.
    label : optional
        The class, or the number of the cluster, to explain; by default the predicted one.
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
    *steps, last = every = steps_of(model)
    classes = classes_of(last)
    X = _as_input(text, next(parts_of(model, np.eye(len(classes))[0])).steps or every)
    features = _features(steps, last, X)
    scores, predicted = _class_scores(last, features), last.predict(features)[0]
    if np.ndim(predicted):  # several labels a text: each stands against its own absence
        index, rival = int(scores.argmax()) if label is None else _class_index(last, label), None
    else:
        if label is None:
            asks_wrapper = has_threshold(model) and not _was_fitted_on_graphs(every[0])
            label = model.predict(X)[0] if asks_wrapper else predicted
        index = _class_index(last, label)
        others = [each for each in range(len(scores)) if each != index]
        rival = max(others, key=scores.__getitem__, default=None)
    weights = (np.arange(len(scores)) == index) * 1.0 - (np.arange(len(scores)) == rival)

    parts, margin = list(parts_of(model, weights)), 0.0
    totals: Totals = defaultdict(float)
    strengths: dict[tuple[str, str], Any] = defaultdict(float)  # by column and text
    for part in parts:
        if part.classifier is not last:
            features = _features(part.steps, part.classifier, X)
        margin += float(_class_scores(part.classifier, features) @ part.weights)
        for group, columns, added in _by_group(part, *_contributions(part, features)):
            _add_edges(totals, group, columns, added, top if len(parts) == 1 else None)
            if isinstance(group.names, Vocabulary):
                [document] = as_list(group.select(X))
                shown = highlight(document, group.names, partial(_look_up, columns, added))
                strengths[group.source, shown.text] += shown.strengths
    joined = np.concatenate([np.append(each, 0) for each in strengths.values()])[:-1]
    shown = Highlighted("\n".join(text for _, text in strengths), joined)
    other = None if rival is None else classes[rival]
    return Explanation(classes[index], other, margin, _heaviest(totals, top), shown)


def _look_up(columns: Array, values: Array, wanted: Array) -> Array:
    return np.append(values, 0.0)[find_sorted(columns, wanted)]  # -1 reads the 0


def strongest_edges(model: BaseEstimator, label: Hashable, *, top: int = 10) -> list[WeightedEdge]:
    """The edges that speak most for a class, strongest first.

    The weight is what the edge adds to the class's score, before a text is scaled to length 1.
    :func:`strongest_phrases` joins such edges into words.

    Parameters
    ----------
    model : fitted Pipeline, CentroidGraphClassifier or CentroidGraphClustering
        As in :func:`explain`.
    label
        One of its classes, or the number of a cluster.
    top : int, default=10
        How many edges to list.

    Returns
    -------
    list of WeightedEdge
    """
    top = check_integer("top", top, 0)
    groups = list(class_weights(model, label))
    totals: Totals = defaultdict(float)
    for group, weights in groups:
        positive = np.flatnonzero(weights > 0)
        _add_edges(totals, group, positive, weights[positive], top * len(groups))
    return _heaviest(totals, top)


def class_weights(model: BaseEstimator, label: Hashable) -> Iterator[tuple[Columns, Array]]:
    """Each group of columns of each classifier in a model, and their weights for a class."""
    last = steps_of(model)[-1]
    for part in parts_of(model, np.eye(1, len(classes_of(last)), _class_index(last, label))[0]):
        if hasattr(part.classifier, "edge_strengths"):
            chosen = part.weights.nonzero()[0]
            weights: Any = sum(part.weights[i] * part.classifier.edge_strengths(i) for i in chosen)
        else:
            weights = _coefficients(part, slice(None))
        groups = columns_of(part)  # first, as it checks that the steps keep the columns
        for step in part.steps:
            weights = weights * getattr(step, "weights_", 1)
        for group in groups:
            yield group, weights[group.start : group.start + len(group.names)]
