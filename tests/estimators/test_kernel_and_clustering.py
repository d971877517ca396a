"""GraphKernel and CentroidGraphClustering."""

import re
from unittest.mock import patch

import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_mutual_info_score, silhouette_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from support import ROOT, labelled_texts, load_split, tiny_limits

import ngraph
from ngraph import CentroidGraphClustering, GraphKernel, GraphSet, NGramGraphTransformer
from ngraph.exceptions import InputError, ModelFileError
from ngraph.params import MEASURES

TEXTS, LABELS = labelled_texts()


def on_graphs(*steps, **options):
    return make_pipeline(NGramGraphTransformer(**options), *steps)


@pytest.mark.parametrize("measure", MEASURES)
def test_the_kernel_equals_pairwise_similarity(measure):
    graphs = GraphSet.from_texts(TEXTS, lmax=4)
    expected = ngraph.pairwise_similarity(graphs, graphs[:20], measure, rank_weights=[5, 1])
    model = on_graphs(GraphKernel(measure, rank_weights=[5, 1]), lmax=4)
    assert model.fit_transform(TEXTS[:20]) == pytest.approx(expected[:20])
    assert model.transform(TEXTS) == pytest.approx(expected)


@pytest.mark.parametrize("measure", ["value", "cosine", "size"])
def test_kernels_are_positive_semi_definite(measure):
    assert np.linalg.eigvalsh(on_graphs(GraphKernel(measure)).fit_transform(TEXTS)).min() > -1e-9


def test_with_min_df_a_graph_still_equals_itself():
    model = on_graphs(GraphKernel(), min_df=3)
    square = model.fit_transform(TEXTS)
    assert square.diagonal() == pytest.approx(1)
    assert model.transform(TEXTS) == pytest.approx(square)


def test_neighbours_svm_and_clustering_take_the_matrix():
    neighbours = GraphKernel(distance=True), KNeighborsClassifier(metric="precomputed")
    for steps in (neighbours, (GraphKernel(), SVC(kernel="precomputed"))):
        assert cross_val_score(on_graphs(*steps), TEXTS, LABELS, cv=3).mean() > 0.8
    distances = on_graphs(GraphKernel(distance=True)).fit_transform([*TEXTS, ""])
    linkage = AgglomerativeClustering(4, metric="precomputed", linkage="average")
    found = linkage.fit_predict(distances)
    assert adjusted_mutual_info_score(LABELS, found[:-1]) > 0.4
    assert silhouette_score(distances, found, metric="precomputed") > 0


def test_the_kernel_refuses_what_it_cannot_do():
    matrix = NGramGraphTransformer().fit_transform(TEXTS)
    with pytest.raises(ValueError, match="whole graphs"):
        GraphKernel().fit(matrix * 2)
    with (
        patch("ngraph.measures.MAX_DENSE_CELLS", 100),
        pytest.raises(ValueError, match="nearest"),
    ):
        GraphKernel().fit_transform(matrix)


def test_clusters_are_the_topics():
    graphs = GraphSet.from_texts(TEXTS)
    model = CentroidGraphClustering(3).fit(graphs)
    assert adjusted_mutual_info_score(LABELS, model.labels_) > 0.6
    assert model.predict(graphs).tolist() == model.labels_.tolist()

    weights = graphs.matrix.toarray()
    holders = (weights > 0).sum(axis=0)
    weights = (weights > 0) * (1 + np.log(np.maximum(weights, 1)))
    weights *= (holders > 1) * np.log(61 / holders)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    means = np.array([weights[model.labels_ == label].mean(axis=0) for label in range(3)])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    assert model.centroids_.matrix.toarray() == pytest.approx(means, abs=1e-6)
    assert model.transform(graphs) == pytest.approx(weights @ means.T, abs=1e-5)

    ridge = Ridge(alpha=2).fit(weights, np.eye(3)[model.labels_])
    scores = ridge.predict(weights) - np.bincount(model.labels_) / 60
    assert model.decision_function(graphs) == pytest.approx(scores, abs=1e-4)


def test_a_sample_is_enough():
    texts = labelled_texts(600)[0]
    with patch("ngraph.clustering.model._SAMPLE_SIZE", 150), tiny_limits(400):
        model = on_graphs(CentroidGraphClustering(3))
        found = model.fit_predict([*texts, ""])
    of_all = on_graphs(CentroidGraphClustering(3)).fit_predict(texts)
    assert 0.7 < adjusted_mutual_info_score(of_all, found[:-1]) < 1
    assert model.predict([*texts, ""]).tolist() == [*found[:-1], 0]


def test_every_cluster_has_members():
    assert len(set(on_graphs(CentroidGraphClustering(20)).fit_predict(TEXTS))) == 20


def test_a_handful_of_texts_fill_their_clusters():
    texts = ["the ferry is late", "a late ferry", "butter and flour", "bake some bread"]
    labels = on_graphs(CentroidGraphClustering(3)).fit_predict(texts).tolist()
    assert labels in ([0, 0, 1, 2], [0, 0, 2, 1])
    assert sorted(on_graphs(CentroidGraphClustering(4)).fit_predict(texts)) == [0, 1, 2, 3]


def test_a_single_cluster_has_no_rival():
    assert ngraph.explain(on_graphs(CentroidGraphClustering(1)).fit(TEXTS), "a ferry").rival is None


def test_clusters_are_explained():
    model = on_graphs(CentroidGraphClustering(3)).fit(TEXTS)
    [sea], text = model.predict(["harbour ferry island"]), "a ferry, then butter and flour"
    phrases = [each.text for each in ngraph.strongest_phrases(model, sea, top=3)]
    assert all(re.search("harbour|ferry|island|storm|anchor", each) for each in phrases)
    assert all(each in "\n".join(TEXTS) for each in phrases)
    assert len(phrases) == len(ngraph.strongest_edges(model[-1], sea, top=3)) == 3

    why, (scores, offsets) = (
        ngraph.explain(model, text, top=999),
        model.decision_function([text, ""]),
    )
    assert (why.label, why.margin) == (scores.argmax(), pytest.approx(np.ptp(np.sort(scores)[1:])))
    total = sum(edge.weight for edge in why.edges) + offsets[why.label] - offsets[why.rival]
    assert total == pytest.approx(why.margin, abs=1e-5)
    with pytest.raises(InputError, match="3 is not among"):
        ngraph.strongest_phrases(model, 3)
    with pytest.raises(InputError, match="not KMeans"):
        ngraph.strongest_phrases(on_graphs(KMeans(2)).fit(TEXTS), 0)


@pytest.mark.parametrize("version", [1, 2])
def test_released_models_choose_the_nearest_centroid(version, tmp_path):
    model = ngraph.load_model(ROOT / f"tests/models/version-{version}/clustering.ngraph")
    ngraph.save_model(model, tmp_path / "again")
    for each in (model, ngraph.load_model(tmp_path / "again")):
        assert each.predict(TEXTS).tolist() == model.transform(TEXTS).argmax(axis=1).tolist()
        assert "ferry" in ngraph.explain(each, "my ferry").highlighted.text
        assert ngraph.strongest_edges(each, 0)


@pytest.mark.parametrize("name", ["cluster_graphs", "offsets"])
def test_a_model_whose_parts_disagree_is_refused(name, tmp_path):
    model = CentroidGraphClustering(3).fit(GraphSet.from_texts(TEXTS))
    state = model._export_state()
    with patch.object(type(model), "_export_state", lambda _: state | {name: state[name][1:]}):
        ngraph.save_model(model, tmp_path / "model")
    with pytest.raises(ModelFileError, match="does not fit"):
        ngraph.load_model(tmp_path / "model")


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
@pytest.mark.parametrize(
    ("texts", "n_found"),
    [(["abcde"] * 3, 1), (["abcde", "vwxyz"], 2), (["abcde", "abcde", "vwxyz", "vwxyz", ""], 2)],
)
def test_degenerate_corpora(texts, n_found):
    assert len(set(on_graphs(CentroidGraphClustering(2)).fit_predict(texts))) == n_found


def test_more_clusters_than_graphs():
    with pytest.raises(ValueError, match="`n_clusters` must be an integer from 1 to 2"):
        on_graphs(CentroidGraphClustering(3)).fit(TEXTS[:2])


@pytest.mark.parametrize("step", [GraphKernel(distance=True), CentroidGraphClustering(3)])
def test_model_files(step, tmp_path):
    model = on_graphs(step).fit(TEXTS[:40])
    ngraph.save_model(model, tmp_path / "model")
    loaded = ngraph.load_model(tmp_path / "model")
    for method in ("transform", "decision_function")[: 1 + hasattr(step, "predict")]:
        assert np.array_equal(getattr(loaded, method)(TEXTS), getattr(model, method)(TEXTS))


def test_clustering_real_news():
    texts, labels, _, _ = load_split("r8")
    found = on_graphs(CentroidGraphClustering(8), min_df=2).fit_predict(texts[::6])
    assert adjusted_mutual_info_score(labels[::6], found) > 0.4
