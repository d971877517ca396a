"""EdgeWeighter and GraphSimilarityFeatures."""

import math

import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import labelled_texts, load_split

from ngraph import EdgeWeighter, GraphSimilarityFeatures, NGramGraphTransformer, linear_pipeline

TEXTS, LABELS = labelled_texts(15)
CLASSES = sorted(set(LABELS))


@pytest.mark.parametrize("labels", [LABELS, None])
def test_weights_follow_their_definition(labels):
    documents = [plain.edge_set(plain.graph(text)) for text in TEXTS]
    signals = plain.evidence(documents, LABELS)[1]
    transformer = NGramGraphTransformer(dtype=np.float64)
    matrix = transformer.fit_transform(TEXTS)
    before, edges = matrix.copy(), transformer.vocabulary_.edges()
    idf = [math.log(16 / (1 + sum(edge in each for each in documents))) + 1 for edge in edges]
    weights = np.sqrt(np.multiply(idf, [signals[edge] for edge in edges])) if labels else idf
    expected = (matrix.toarray() > 0) * weights
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert_allclose(EdgeWeighter().fit_transform(matrix, labels).toarray(), expected)
    assert (matrix != before).nnz == 0


def test_weighter_options():
    weighter = EdgeWeighter(signal_power="auto", smoothing=1, max_count=4)
    rows = weighter.fit([[1, 1, 0, 0], [0, 0, 1, 0]], [0, 1]).transform([[9, 1, 0, 5]]).toarray()
    signal = 1 + 0.75 * math.log2(0.75) + 0.25 * math.log2(0.25)
    expected = signal ** (0.5 + 0.7 * 30 / 31) * math.sqrt(math.log(3 / 2) + 1)
    assert_allclose(weighter.weights_, [expected] * 3 + [0])
    assert_allclose(rows, [np.array([2, 1, 0, 0]) / math.sqrt(5)])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "floor"), [("r8", 0.965), ("mr", 0.775)])
def test_linear_pipeline_on_real_text(name, floor):
    train, y_train, test, y_test = load_split(name)
    assert linear_pipeline().fit(train, y_train).score(test, y_test) >= floor


def test_features_are_cross_fitted_and_kept_apart_by_rank():
    params = {"lmin": 2, "lmax": 3}
    graphs = [plain.graph(text, **params) for text in TEXTS]

    def expected(graph, rows):
        centroids = [plain.centroid([graphs[i] for i in rows if LABELS[i] == c]) for c in CLASSES]
        return {
            f"{measure}_{label}_rank{rank}": plain.similarity(
                {rank: graph[rank]}, {rank: centroid[rank]}, measure
            )
            for measure in ("containment", "value", "normalized_value")
            for label, centroid in zip(CLASSES, centroids, strict=True)
            for rank in (2, 3)
        }

    model = make_pipeline(NGramGraphTransformer(**params), GraphSimilarityFeatures())
    table = model.set_output(transform="pandas").fit_transform(TEXTS, LABELS)
    for others, held_out in StratifiedKFold(5, shuffle=True, random_state=0).split(TEXTS, LABELS):
        for row in held_out:
            assert table.iloc[row].to_dict() == pytest.approx(expected(graphs[row], others))
    new = "a ferry of unseen words"
    assert model.transform([new]).iloc[0].to_dict() == pytest.approx(
        expected(plain.graph(new, **params), range(15))
    )


def test_features_feed_a_classifier():
    model = make_pipeline(
        NGramGraphTransformer(), GraphSimilarityFeatures(), StandardScaler(), LogisticRegression()
    )
    assert cross_val_score(model, *labelled_texts(), cv=3, error_score="raise").mean() > 0.75
    with pytest.raises(ValueError, match="needs whole graphs"):
        GraphSimilarityFeatures().fit(np.eye(2), [0, 1])
