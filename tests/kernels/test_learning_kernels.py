"""The kernels of learning and scoring, beside their slow twins."""

from unittest.mock import patch

import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, hstack, vstack
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from support import tiny_limits

from ngraph.classification.edge_weights import EdgeWeights, fit_factors
from ngraph.classification.examples import Examples
from ngraph.classification.labels import one_hot
from ngraph.classification.margin_learning import TableLearner
from ngraph.classification.margin_solver import MarginSolver, WeightedExamples
from ngraph.classification.scorer import EdgeScorer
from ngraph.kernels.compiling import NO_INDEX
from ngraph.kernels.margin import BIAS_FEATURE, SUM
from ngraph.kernels.numbering import number_edges
from ngraph.kernels.pruning import estimate_medians
from ngraph.kernels.rows import weigh_rows
from ngraph.utils.sparse import column_sums

LEARNING = "ngraph.classification.margin_learning"
# One class, a part of a vector, and several groups of four vectors.
every_width = pytest.mark.parametrize("n_classes", [1, 3, 8, 20, 43])


def random_counts(n_rows=60, n_columns=300, seed=0):
    """Common, rare, single and unused columns, and an empty row."""
    rng = np.random.default_rng(seed)
    is_held = rng.random((n_rows, n_columns)) < rng.random(n_columns) ** 8
    is_held[0] = False
    return csr_array((is_held * rng.integers(1, 6, is_held.shape)).astype(np.float32))


def as_dicts(matrix):
    return [{column: row[column] for column in row.nonzero()[0]} for row in matrix.toarray()]


def arranged(matrix, n_classes, hold_out=False):
    rng = np.random.default_rng(1)
    labels, weights = rng.integers(0, n_classes, (2, matrix.shape[0]))
    targets, weights = one_hot(labels, n_classes), weights % 3 + 1.0
    return Examples.arrange(matrix, targets, weights, np.zeros(0, int), hold_out, 2)


def test_document_frequencies_on_any_number_of_threads():
    matrix, weights = random_counts(), np.random.default_rng(0).random(60)
    with tiny_limits(5):
        one, three = (column_sums(matrix, weights, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert_allclose(one, weights @ (matrix.toarray() > 0))
    assert_array_equal(one, three)


def test_edges_are_numbered_by_tier():
    numbers, shared = number_edges(np.array([1, 0, 2, 500, 20, 1, 3, 0, 900.0]), 1.5)
    assert numbers.tolist() == [5, NO_INDEX, 3, 0, 2, 6, 4, NO_INDEX, 1]
    assert shared.tolist() == [3, 8, 4, 2, 6]


def test_only_rows_with_equal_counts_and_labels_merge():
    rows = csr_array(np.array([[1, 2, 0], [1, 2, 0], [2, 1, 0], [1, 2, 0], [1, 2, 1]], np.float32))
    targets = one_hot(np.array([0, 0, 0, 1, 0]), 2)
    examples = Examples.arrange(rows, targets, np.ones(5), np.zeros(0, int), False, 1)
    assert dict(zip(examples.rows, examples.weights, strict=True)) == {0: 2, 2: 1, 3: 1, 4: 1}


@pytest.mark.parametrize("n_classes", [2, 5])
def test_factors_equal_the_dict_version(n_classes):
    matrix = random_counts(120)
    examples = arranged(matrix, n_classes, hold_out=True)
    texts, labels = as_dicts(matrix[examples.rows]), examples.targets.indices
    with patch("ngraph.classification.edge_weights.coarsen", lambda values: values):
        factors, held_out = fit_factors(examples, examples.weights.sum(), False, False, 2)
    expected = plain.edge_factors(texts, labels, examples.weights)
    assert_allclose(factors, [expected.get(j, 0) for j in range(300)], rtol=2e-3)

    with patch("ngraph.classification.edge_weights.coarsen", lambda values: values):
        held_out = fit_factors(examples, examples.weights.sum(), True, False, 1)[1]
    kept, shared = examples.kept, np.flatnonzero(examples.numbers < examples.n_shared)
    assert 0 < kept.stop < len(texts)
    expected = plain.edge_factors(texts[kept], labels[kept], examples.weights[kept], False)
    assert_allclose(held_out[shared], [expected.get(j, 0) for j in shared], rtol=2e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("max_count", [0, 3])
def test_weights_equal_the_dict_version(dtype, max_count):
    matrix, factors = random_counts(), np.random.default_rng(0).random(300).astype(dtype)
    factors[::7], factors[5::50] = 0, -0.5
    weights = factors[matrix.indices]
    lengths = weigh_rows(matrix.indptr, weights, matrix.data, max_count)
    expected = [plain.weigh(text, factors, max_count) for text in as_dicts(matrix)]
    assert_allclose(weights, [text[j] for text, _ in expected for j in sorted(text)], rtol=1e-5)
    assert_allclose(lengths, [length for _, length in expected], rtol=1e-5)


@every_width
def test_the_learned_graphs_equal_the_dict_version(n_classes):
    numeric = np.random.default_rng(2).normal(size=(60, 1)) * (np.arange(60) % 4 == 1)[:, None]
    matrix = hstack([random_counts(), csr_array(numeric.astype(np.float32))], "csr")
    examples = arranged(matrix, n_classes)
    factors = np.append(np.random.default_rng(0).random(300) + 0.1, -0.3).astype(np.float32)
    keep_all = {"_NEGLIGIBLE_DUAL": 0, "_NEGLIGIBLE_EFFECT": 0, "coarsen": np.copy}
    with tiny_limits(3), patch.multiple(LEARNING, **keep_all, _MOST_CLASSES=40, _CELLS_AT_ONCE=999):
        learner = TableLearner(examples, EdgeWeights(factors, False), factors, 2.0, 2)
        learned = learner.learn(examples.targets, np.zeros(examples.targets.shape), centred=False)
    texts = [plain.weigh(text, factors, 3)[0] for text in as_dicts(matrix[examples.rows])]
    for column, is_member in enumerate(examples.targets.toarray().T):
        steps = 2 * is_member - 1, 0.25 / examples.weights, (1, 0.5), BIAS_FEATURE
        graph, intercept, _ = plain.descend(texts, *steps)
        found = learned.graphs[:, [column]].toarray()[:, 0]
        assert_allclose(found, [graph[j] for j in range(301)], atol=1e-4)
        assert learned.intercepts[column] == pytest.approx(intercept, abs=1e-6)
    totals = examples.weights @ [[text.get(j, 0) for j in range(301)] for text in texts]
    assert_allclose(learned.total_graph, totals * (examples.numbers < examples.n_shared), atol=1e-4)


def test_the_solver_converges_to_the_svm_of_liblinear():
    matrix = random_counts()
    examples, ones, everything = arranged(matrix, 3), np.ones(300, np.float32), slice(0, 60)
    texts = WeightedExamples(examples, EdgeWeights(ones, True), ones, 2.0, is_revisited=True)
    is_member = examples.targets.toarray() > 0
    solver = MarginSolver(examples.n_shared, is_member, np.zeros(is_member.shape))
    for _ in range(1000):
        solver.learn(everything, texts.batch(everything), 1.0)
    rows = normalize(matrix[examples.rows])
    svm = LinearSVC(C=2, intercept_scaling=BIAS_FEATURE, tol=1e-8, max_iter=10**6)
    svm.fit(rows, examples.targets.indices, sample_weight=examples.weights)
    assert_allclose(rows.T @ solver.duals[:, :3], svm.coef_.T, atol=1e-3)
    assert_allclose(solver.intercepts[:3], svm.intercept_, atol=1e-3)
    assert_allclose(texts.records[:, SUM], examples.weights @ rows, atol=1e-4)  # tallied once

    shared = examples.numbers < examples.n_shared
    expected = rows[:, shared] @ svm.coef_.T[shared] + svm.intercept_
    assert_allclose(solver.score(texts.held_out_batch(everything)), expected, atol=1e-3)


@every_width
def test_ninthers(n_classes):
    table = np.random.default_rng(0).normal(size=(30, 48)).astype(np.float32)
    estimate_medians(table.ravel(), 48, n_classes, found := np.empty(30, np.float32))
    nine = table[:, np.arange(9) * n_classes // 9].reshape(30, 3, 3)
    assert_array_equal(found, np.median(np.median(nine, axis=2), axis=1))


@every_width
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-12)])
def test_scores_equal_a_sparse_product(n_classes, dtype, tolerance):
    rng = np.random.default_rng(0)
    is_filled = rng.random((300, n_classes)) < rng.random((300, 1)) ** 3
    table = csr_array((rng.random(is_filled.shape) * is_filled).astype(dtype))
    texts = vstack([random_counts(), csr_array((2, 300), dtype=np.float32)], "csr")
    for common in None, rng.random(300) < 0.5:
        with tiny_limits(40):
            scorer = EdgeScorer(table, common)
            assert_allclose(scorer(texts, 2), ((texts > 0) @ table).toarray(), rtol=tolerance)
        assert_array_equal(scorer.rows(np.array([7, 299, 0])), table[[7, 299, 0]].toarray())
