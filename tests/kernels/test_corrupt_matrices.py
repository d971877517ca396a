"""Indices that would send a kernel out of bounds are refused where a matrix enters."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from support import labelled_texts

import ngraph
from ngraph.exceptions import InputError

TEXTS, LABELS = labelled_texts(30)
TRANSFORMER = ngraph.NGramGraphTransformer().fit(TEXTS)
MODELS = [
    ngraph.CentroidGraphClassifier(),
    ngraph.CentroidGraphClassifier("evidence"),
    ngraph.LikelihoodGraphClassifier(),
    ngraph.EdgeWeighter(),
    ngraph.GraphNoiseRemover(),
    ngraph.CentroidGraphClustering(2),
]


def corrupt(kind):
    matrix = TRANSFORMER.transform(TEXTS)
    form, part, position, value = kind
    matrix = matrix if form == "ours" else csr_array(matrix).asformat(form)
    (matrix.coords[1] if form == "coo" else getattr(matrix, part))[position] = value
    return matrix


KINDS = [
    (form, *damage)
    for form in ("ours", "csr", "csc", "bsr", "coo")
    for damage in (("indices", -1, 2**30), ("indices", 0, -1), ("indptr", 1, 2**30))
]


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_estimators_refuse(kind):
    for model in MODELS:
        with pytest.raises(InputError, match="corrupt"):
            model.fit(corrupt(kind), LABELS)
        model.fit(TRANSFORMER.transform(TEXTS), LABELS)
        with pytest.raises(InputError, match="corrupt"):
            getattr(model, "predict" if hasattr(model, "predict") else "transform")(corrupt(kind))


def test_graph_sets_and_labels_refuse():
    with pytest.raises(InputError, match="corrupt"):
        ngraph.GraphSet(corrupt(KINDS[3]), TRANSFORMER.vocabulary_)
    labels = csr_array(np.eye(3)[np.arange(30) % 3])
    labels.indices[4] = 10**6
    with pytest.raises(InputError, match="corrupt"):
        ngraph.CentroidGraphClassifier().fit(TRANSFORMER.transform(TEXTS), labels)


def test_a_set_does_not_read_columns_as_rows():
    graphs = ngraph.GraphSet.from_texts(["banana", "bandana"])
    with pytest.raises(InputError, match="CSR"):
        ngraph.GraphSet(graphs.matrix.tocsc(), graphs.vocabulary)
