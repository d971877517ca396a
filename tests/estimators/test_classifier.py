import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.pipeline import make_pipeline
from support import labelled_texts, load_split, tiny_limits

from ngraph import CentroidGraphClassifier, GraphNoiseRemover, GraphSet, NGramGraphTransformer
from ngraph.params import MEASURES

TEXTS, LABELS = labelled_texts(30)
UNSEEN = [*labelled_texts(6, seed=1)[0], "quite new wording, ferry aside"]
CLASSES = sorted(set(LABELS))
each_model = pytest.mark.parametrize(
    "options",
    [{"measure": "evidence"}, {"measure": "value"}, {"measure": "cosine", "sequential": True}],
    ids=str,
)


@pytest.mark.parametrize("n_classes", [3, 10])
def test_evidence_equals_the_dict_version(n_classes):
    labels = [row % n_classes for row in range(len(TEXTS))]
    table, _ = plain.evidence([plain.edge_set(plain.graph(text)) for text in TEXTS], labels)
    rows = [[table.get(edge, {}) for edge in plain.edge_set(plain.graph(text))] for text in UNSEEN]
    sums = np.array([[sum(e.get(c, 0) for e in row) for c in range(n_classes)] for row in rows])
    with tiny_limits(60):
        model = make_pipeline(NGramGraphTransformer(), CentroidGraphClassifier("evidence")).fit(
            TEXTS, labels
        )
        assert_allclose(model.decision_function(UNSEEN), sums / sums.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("remove_noise", [False, True])
@pytest.mark.parametrize(("window", "sequential"), [("symmetric", False), ("gauss", True)])
def test_classic_measures_equal_those_of_whole_graphs(measure, remove_noise, window, sequential):
    params = {"lmin": 1, "lmax": 3, "dwin": 2, "window": window}
    train, test = ([plain.graph(text, **params) for text in side] for side in (TEXTS, UNSEEN))
    average = plain.sequential_centroid if sequential else plain.centroid
    centroids = [
        average([g for g, y in zip(train, LABELS, strict=True) if y == c]) for c in CLASSES
    ]
    if remove_noise:
        noise = plain.intersection(*centroids)
        centroids, test = (
            [plain.delta(each, noise) for each in side] for side in (centroids, test)
        )
    expected = [
        [plain.similarity(graph, centroid, measure) for centroid in centroids] for graph in test
    ]

    steps = [GraphNoiseRemover("intersection")] * remove_noise
    steps.append(CentroidGraphClassifier(measure, sequential=sequential))
    on_texts = make_pipeline(NGramGraphTransformer(**params, dtype=np.float64), *steps)
    assert_allclose(on_texts.fit(TEXTS, LABELS).decision_function(UNSEEN), expected, atol=1e-12)
    on_graphs = make_pipeline(*steps).fit(GraphSet.from_texts(TEXTS, **params), LABELS)
    scores = on_graphs.decision_function(GraphSet.from_texts(UNSEEN, **params))
    assert_allclose(scores, expected, atol=1e-12)


@each_model
def test_batches_equal_one_fit(options):
    unseen = GraphSet.from_texts(UNSEEN)
    matrix = NGramGraphTransformer().fit_transform(TEXTS)
    expected = CentroidGraphClassifier(**options).fit(matrix, LABELS).decision_function(unseen)
    for batch_of in (matrix.__getitem__, lambda rows: GraphSet.from_texts(TEXTS[rows])):
        model = CentroidGraphClassifier(**options)
        for rows in (slice(0, 1), slice(1, 12), slice(12, None)):
            model.partial_fit(batch_of(rows), LABELS[rows], classes=CLASSES)
            assert np.isfinite(model.decision_function(unseen)).all()
        assert_allclose(model.decision_function(unseen), expected)
        assert model.class_count_.tolist() == [10, 10, 10]


@each_model
def test_sample_weight_acts_as_repetition(options):
    graphs, unseen = GraphSet.from_texts(TEXTS), GraphSet.from_texts(UNSEEN)
    weights = np.arange(len(TEXTS)) % 4
    rows = np.repeat(np.arange(len(TEXTS)), weights)
    weighted = CentroidGraphClassifier(**options).fit(graphs, LABELS, sample_weight=weights)
    repeated = CentroidGraphClassifier(**options).fit(graphs[rows], np.array(LABELS)[rows])
    assert_allclose(weighted.decision_function(unseen), repeated.decision_function(unseen))


@each_model
def test_no_known_edge_gives_the_most_frequent_class(options):
    model = make_pipeline(NGramGraphTransformer(), CentroidGraphClassifier(**options))
    model.fit(["apple pie", "banana split", "banana bread"], ["a", "b", "b"])
    assert model.predict(["", "zzzzzz", "apple"]).tolist() == ["b", "b", "a"]
    assert model.decision_function(["apple"]).shape == (1,)
    assert model.decision_function(["apple"])[0] < 0


def test_rank_weights_and_centroids():
    graphs = GraphSet.from_texts(TEXTS, lmin=2, lmax=3)
    model = CentroidGraphClassifier("value", rank_weights=[0, 1]).fit(graphs, LABELS)
    rank_three = CentroidGraphClassifier("value").fit(GraphSet.from_texts(TEXTS), LABELS)
    assert_allclose(
        model.decision_function(graphs), rank_three.decision_function(GraphSet.from_texts(TEXTS))
    )
    assert model.centroids_[0].edges(3) == rank_three.centroids_[0].edges(3)


def test_stored_zeros_and_duplicates_are_read_right_and_left_alone():
    messy = csr_array(([1.0, 0.0, 1.0, 1.0, 1.0], [1, 0, 2, 2, 0], [0, 2, 5]), shape=(2, 3))
    before = messy.data.copy(), messy.indices.copy()
    clean = messy.toarray()
    scores = [CentroidGraphClassifier().fit(X, [0, 1]).decision_function(X) for X in (messy, clean)]
    assert_allclose(*scores)
    assert_allclose((messy.data, messy.indices), before)


def test_errors():
    matrix = NGramGraphTransformer().fit_transform(TEXTS)
    classic = CentroidGraphClassifier("value").fit(matrix, LABELS)
    new = CentroidGraphClassifier
    for call, message in [
        (lambda: new().fit(matrix, ["a"] * 30), "one class"),
        (lambda: new().fit(matrix, LABELS[:5]), "30 documents but 5"),
        (lambda: new().fit(matrix, [*LABELS[:29], np.nan]), "position 29"),
        (lambda: new().fit(matrix, LABELS, sample_weight=-np.ones(30)), "negative"),
        (lambda: new().fit(TEXTS, LABELS), "NGramGraphTransformer"),
        (lambda: new().fit(GraphSet.from_texts(["a", "b"]), [0, 1]), "pad=True"),
        (lambda: new("jaccard").fit(matrix, LABELS), "'evidence'"),
        (lambda: new(sequential=True).fit(matrix, LABELS), "published measure"),
        (lambda: new("value").fit(matrix * 1, LABELS), "needs whole graphs"),
        (lambda: new().partial_fit(matrix, LABELS), "`classes` must be passed"),
        (lambda: new().partial_fit(matrix, LABELS, ["sea", "food"]), "'sport' is not among"),
        (lambda: new().fit(matrix * 1, LABELS).predict(GraphSet.from_texts(TEXTS)), "bare matrix"),
        (lambda: classic.predict(matrix * 1), "needs whole graphs"),
        (lambda: classic.predict(NGramGraphTransformer().fit_transform(UNSEEN)), "other edges"),
        (lambda: classic.predict(GraphSet.from_texts(TEXTS, dwin=2)), "different parameters"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "floor"), [("ohsumed", 0.69), ("r8", 0.965), ("mr", 0.765)])
def test_accuracy_on_real_text(name, floor):
    train, y_train, test, y_test = load_split(name)
    transformer = NGramGraphTransformer(n_jobs=2)
    train, test = transformer.fit_transform(train), transformer.transform(test)
    accuracy = CentroidGraphClassifier().fit(train, y_train).score(test, y_test)
    denoised = make_pipeline(GraphNoiseRemover(), CentroidGraphClassifier()).fit(train, y_train)
    assert accuracy >= floor
    assert denoised.score(test, y_test) >= accuracy - 0.005


@pytest.mark.parametrize("measure", ["evidence", "value"])
def test_merging_equals_one_fit(measure):
    rows = np.argsort(LABELS, kind="stable")
    texts, labels, unseen = (
        np.array(TEXTS)[rows],
        np.array(LABELS)[rows],
        GraphSet.from_texts(UNSEEN),
    )
    whole, first, second = (
        CentroidGraphClassifier(measure).fit(GraphSet.from_texts(texts[part]), labels[part])
        for part in (slice(None), slice(15, None), slice(15))
    )
    assert_allclose(first.merge(second).class_scores(unseen), whole.class_scores(unseen))
    assert first.class_count_.tolist() == [10, 10, 10]
    with pytest.raises(ValueError, match="To merge"):
        first.merge(
            CentroidGraphClassifier("value", sequential=True).fit(unseen, [0, 1, 0, 1, 0, 1, 0])
        )
