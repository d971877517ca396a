import pickle

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from support import graph_params, labelled_texts, sizes, texts, tiny_limits

from ngraph import CentroidGraphClassifier, GraphNoiseRemover, GraphSet, NGramGraphTransformer

TEXTS, LABELS = labelled_texts()
corpora = st.lists(texts, min_size=1, max_size=5)


@given(corpora, corpora, graph_params(), st.integers(1, 2), sizes)
def test_transform_splits_each_graph_into_known_and_left_out(train, test, params, min_df, size):
    transformer = NGramGraphTransformer(**params, min_df=min_df, dtype=np.float64)
    with tiny_limits(size):
        matrices = transformer.fit_transform(train), transformer.transform(test)
    known = plain.centroid([plain.graph(text, **params) for text in train], at_least=min_df)
    for matrix, corpus in zip(matrices, (train, test), strict=True):
        graphs = GraphSet(matrix, transformer.vocabulary_)
        for graph, left_out, text in zip(graphs, matrix.attachment.left_out, corpus, strict=True):
            whole = plain.graph(text, **params)
            unseen = plain.delta(whole, known)
            for rank, (n_arcs, squares) in zip(whole, left_out, strict=True):
                assert graph.edges(rank) == pytest.approx(plain.delta(whole, unseen)[rank])
                assert n_arcs == len(unseen[rank])
                assert squares == pytest.approx(sum(w**2 for w in unseen[rank].values()))


def test_output_is_an_ordinary_lean_matrix():
    transformer = NGramGraphTransformer(lmin=2, lmax=9)
    for matrix in (transformer.fit_transform(TEXTS), transformer.transform(TEXTS)):
        assert isinstance(matrix, csr_array)
        assert (matrix.dtype, matrix.indices.dtype, matrix.indptr.dtype) == ("f4", "i4", "i4")
    assert (transformer.fit_transform(TEXTS) != matrix).nnz == 0
    assert len(set(transformer.get_feature_names_out())) == matrix.shape[1]


@pytest.mark.parametrize(
    "change",
    [
        {"lmin": 2},
        {"lmax": 4},
        {"dwin": 2},
        {"window": "gauss"},
        {"analyzer": "word"},
        {"lowercase": True},
        {"strip_accents": True},
        {"preprocessor": str.swapcase},
        {"pad": True},
        {"min_df": 2},
        {"min_df": 0.9},
        {"dtype": np.float64},
    ],
)
def test_every_parameter_changes_something(change):
    def observe(transformer):
        matrix = transformer.fit_transform(["Crème de la crème", "de la mer et de la terre"])
        return transformer.get_feature_names_out().tolist(), matrix.data.tobytes()

    assert observe(NGramGraphTransformer(**change)) != observe(NGramGraphTransformer())


def test_pruning_forgets_the_pruned_words():
    transformer = NGramGraphTransformer(lmin=1, analyzer="word", min_df=2)
    assert transformer.fit(["a b secret", "a b"]).vocabulary_.alphabet == ("a", "b")


def test_only_row_selection_and_pickling_keep_the_attachment():
    matrix = NGramGraphTransformer().fit(TEXTS[:5]).transform(TEXTS)
    left_out = matrix.attachment.left_out
    mask = np.arange(len(TEXTS)) % 2 == 0
    for rows in ([4, 40, 4], slice(3, 20, 2), mask):
        for key in (rows, (rows, slice(None)), (rows, ...)):
            assert_allclose(matrix[key].attachment.left_out, left_out[rows])
    assert_allclose(pickle.loads(pickle.dumps(matrix)).attachment.left_out, left_out)
    for other in (matrix * 2, matrix[:, ::-1], matrix[:, :5], matrix.T, matrix.copy(), matrix[0]):
        assert getattr(other, "attachment", None) is None


@pytest.mark.parametrize(
    ("params", "corpus", "message"),
    [
        ({}, [], "no texts"),
        ({"min_df": 0}, TEXTS, "at least 1"),
        ({"min_df": 2.0}, TEXTS, "from 0 to 1"),
        ({"dtype": np.int8}, TEXTS, "float32"),
    ],
)
def test_errors(params, corpus, message):
    with pytest.raises(ValueError, match=message):
        NGramGraphTransformer(**params).fit(corpus)


def test_clone_and_pickle():
    fitted = NGramGraphTransformer(2, 3, window="gauss", preprocessor=str.upper).fit(TEXTS)
    saved = pickle.dumps(fitted)
    assert (pickle.loads(saved).transform(TEXTS) != fitted.transform(TEXTS)).nnz == 0
    assert pickle.dumps(fitted) == saved
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).transform(TEXTS)


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["evidence", "normalized_value"])
def test_grid_search_with_cache_and_processes(measure, tmp_path):
    steps = [
        ("graphs", NGramGraphTransformer()),
        ("noise", GraphNoiseRemover()),
        ("clf", CentroidGraphClassifier(measure)),
    ]
    grid = {"graphs__lmin": [2, 3], "graphs__lmax": [3, 4], "graphs__dwin": [1, 3]}
    pipeline = Pipeline(steps, memory=str(tmp_path))
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2, error_score="raise").fit(TEXTS, LABELS)
    assert search.best_score_ > 0.75
    assert pickle.loads(pickle.dumps(search)).predict(["ferry to the island"]).tolist() == ["sea"]


def test_cross_validation_splits_texts_matrices_and_graph_sets_alike():
    classifier = CentroidGraphClassifier("normalized_value")
    expected = cross_val_score(make_pipeline(NGramGraphTransformer(), classifier), TEXTS, LABELS)
    for graphs in (NGramGraphTransformer().fit_transform(TEXTS), GraphSet.from_texts(TEXTS)):
        assert_allclose(cross_val_score(classifier, graphs, LABELS, error_score="raise"), expected)


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_column_transformer(column):
    frame = pd.DataFrame({"text": TEXTS, "count": 1})
    columns = ColumnTransformer(
        [("graphs", NGramGraphTransformer(), column)], remainder="passthrough"
    )
    assert (
        make_pipeline(columns, CentroidGraphClassifier()).fit(frame, LABELS).score(frame, LABELS)
        > 0.9
    )
    assert columns.get_feature_names_out()[-1] == "remainder__count"


def test_feeds_other_estimators():
    linear = make_pipeline(NGramGraphTransformer(), TfidfTransformer(), LinearSVC())
    assert cross_val_score(linear, TEXTS, LABELS, error_score="raise").mean() > 0.85
    clusters = make_pipeline(
        NGramGraphTransformer(), TfidfTransformer(), KMeans(3, n_init=10, random_state=0)
    )
    assert adjusted_rand_score(LABELS, clusters.fit_predict(TEXTS)) > 0.5
    matrix = NGramGraphTransformer().fit_transform(TEXTS)
    assert LinearSVC().fit(matrix, LABELS).score(matrix, LABELS) == 1
    assert len(set(KMeans(3, random_state=0).fit_predict(matrix))) == 3


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_process_backends_give_the_same_matrix(backend):
    transformer = NGramGraphTransformer(n_jobs=2)
    with tiny_limits(200), parallel_config(backend):
        matrices = transformer.fit_transform(TEXTS), transformer.transform(TEXTS)
    for matrix in matrices:
        assert (matrix != NGramGraphTransformer().fit_transform(TEXTS)).nnz == 0
