"""Fitting one pipeline on each fold, from graphs that were built once for all the texts."""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing  # public and documented, despite its name

from ..estimators.centroid import CentroidGraphClassifier
from ..estimators.char_word import CharWordGraphTransformer
from ..estimators.transformer import NGramGraphTransformer
from ..estimators.weighter import EdgeWeighter
from ..exceptions import InputError
from ..extraction.corpus import Block, build_matrix, project_in_blocks
from ..extraction.size import GRAPHS, require_room
from ..matrix import Attachment, attach
from ..params import GraphParams
from ..utils.arrays import Array
from ..utils.sparse import column_sums, join_columns, kept_column_indices
from .evidence_folds import EvidenceFolds

# Training rows and test rows -> a fitted classifier, and the test rows as it reads them.
FoldFitter = Callable[[Array, Array], tuple[Any, Any]]

_IGNORING_EMPTY_COLUMNS = CentroidGraphClassifier, EdgeWeighter
_SINGLE_PRECISION = np.float32, "float32"


def graph_makers(pipeline: Pipeline) -> list[Any]:
    first = pipeline[0]
    return first._new_parts() if isinstance(first, CharWordGraphTransformer) else [first]


def shareable_graphs(pipeline: Pipeline) -> list[GraphParams]:
    """The graphs that the first step makes, or none if it has to be fitted on each fold."""
    first = pipeline[0]
    if type(first) not in (NGramGraphTransformer, CharWordGraphTransformer):
        return []
    keeps_all_edges = first.min_df == 1 and isinstance(first.min_df, Integral)
    is_plain = keeps_all_edges and first.n_features is None and first.dtype in _SINGLE_PRECISION
    return list(map(GraphParams.of, graph_makers(pipeline))) if is_plain else []


def fold_fitter(
    pipeline: Pipeline,
    texts: Sequence[Any],
    labels: Array,
    splits: Sequence[tuple[Array, Array]],
    labels_suffice: bool,
    n_jobs: int | None,
) -> FoldFitter:
    """Do the part of a pipeline's work that its folds have in common.

    With ``labels_suffice``, the scorer will ask for nothing but predicted labels.
    """
    if not (graphs := shareable_graphs(pipeline)):
        return partial(_fit_on_texts, pipeline, texts, labels)
    require_room(list(texts), graphs, GRAPHS)
    # A setting that leaves texts without edges shows it in its score.
    parts = [build_matrix(texts, params, np.float32, n_jobs, warn=False) for params in graphs]
    if not any(matrix.nnz for matrix, _ in parts):
        raise InputError("These texts have no edge at all. Try lower ranks, or set `pad=True`.")
    rest = pipeline[1:] if len(pipeline) > 2 else pipeline[1]
    if not all(type(step) in _IGNORING_EMPTY_COLUMNS for _, step in pipeline.steps[1:]):
        return partial(_fit_on_seen_edges, rest, parts, labels)
    is_evidence = type(rest) is CentroidGraphClassifier and rest.measure == "evidence"
    if (
        is_evidence
        and labels_suffice
        and labels.ndim == 1
        and EvidenceFolds.suit(splits, len(texts))
    ):
        return EvidenceFolds(join_columns([matrix for matrix, _ in parts]), labels, splits).fit
    graphs = join_columns([attach(m, Attachment.complete(own, len(texts))) for m, own in parts])
    return partial(_fit_on_rows, rest, graphs, labels)


def _fit_on_texts(
    pipeline: Pipeline, texts: Sequence[Any], labels: Array, train: Array, test: Array
) -> tuple[Any, Any]:
    fitted = clone(pipeline).fit(_safe_indexing(texts, train), labels[train])
    return fitted, _safe_indexing(texts, test)


def _fit_on_rows(
    classifier: Any, graphs: csr_array, labels: Array, train: Array, test: Array
) -> tuple[Any, Any]:
    return clone(classifier).fit(graphs[train], labels[train]), graphs[test]


def _fit_on_seen_edges(
    classifier: Any, parts: list[Block], labels: Array, train: Array, test: Array
) -> tuple[Any, Any]:
    """On exactly the columns that a transformer would have learned from the training rows."""
    seen = []
    for matrix, vocabulary in parts:
        is_seen = column_sums(matrix, rows=train) > 0
        own, columns = vocabulary.select(np.flatnonzero(is_seen)), kept_column_indices(is_seen)
        kept, left_out = project_in_blocks(matrix, vocabulary, columns, len(own))
        seen.append(attach(kept, Attachment(own, left_out)))
    return _fit_on_rows(classifier, join_columns(seen), labels, train, test)
