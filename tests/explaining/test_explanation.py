import csv
import io
from unittest.mock import patch

import numpy as np
import plain
import pytest
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from support import ROOT, assert_same_graph, labelled_texts, run_cli

from ngraph import CentroidGraphClassifier as Classifier
from ngraph import (
    EdgeWeighter,
    GraphNoiseRemover,
    GraphSet,
    explain,
    linear_pipeline,
    load_model,
    strongest_edges,
)
from ngraph import NGramGraphTransformer as Graphs

TEXT = "with some <b>garlic</b> on the ferry, and butter and flour"


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(Graphs(), Classifier()),
        make_pipeline(Graphs(2, 4), GraphNoiseRemover(), Classifier("evidence")),
        make_pipeline(Graphs(), EdgeWeighter(), LinearSVC(fit_intercept=False)),
        make_pipeline(Graphs(2, 4), Classifier("normalized_value")),
        make_pipeline(Graphs(), Classifier("cosine")),
        linear_pipeline(),
    ],
)
def test_the_edges_add_up_to_the_margin(model, n_classes):
    model.fit(*labelled_texts(30, n_classes))
    if hasattr(model, "predict_proba"):  # the intercepts and offsets belong to no edge
        model[-1]._counts_.model.intercepts[:] = model[-1]._counts_.model.calibration.offsets[:] = 0
    why = explain(model, TEXT, top=10**6)
    scores = model.decision_function([TEXT])[0]
    margin = abs(scores) if n_classes == 2 else np.diff(np.sort(scores))[-1]
    assert why.label == model.predict([TEXT])[0]
    assert why.margin == pytest.approx(margin, rel=1e-5)
    assert sum(edge.weight for edge in why.edges) == pytest.approx(margin, rel=1e-5)
    assert why.highlighted.strengths.sum() == pytest.approx(margin, rel=1e-5)
    assert explain(model, TEXT, why.rival).margin == pytest.approx(-margin, rel=1e-5)
    assert "<b>garlic" not in why._repr_html_()


def test_spans_and_strongest_edges_are_the_telling_words():
    texts, labels = labelled_texts(90)
    for model in (make_pipeline(Graphs(), Classifier()), linear_pipeline()):
        strengths = explain(model.fit(texts, labels), TEXT, "food").highlighted.strengths
        garlic, ferry = (strengths[TEXT.index(word) :][:5].sum() for word in ("arlic", "ferry"))
        assert garlic > max(0, 3 * ferry)
        edges = strongest_edges(model, "food", top=5)
        assert [edge.weight > 0 for edge in edges] == [True] * 5
        assert sum(edge.source in " butter flour oven simmer garlic " for edge in edges) >= 4
    classifier = Classifier().fit(GraphSet.from_texts(texts), labels)
    assert classifier.explain("the ferry").label == "sea"
    assert classifier.explain("").edges == []


def test_the_legend_says_what_the_marks_mean():
    texts, labels = labelled_texts(30, 2)
    model = make_pipeline(Graphs(), Classifier())
    why = explain(model.fit(texts, [f"<{label}>" for label in labels]), "harbour ferry storm")
    assert repr(why).splitlines()[1] == "Legend: [+ for '<sea>'] {- for '<food>'}"
    assert "75m+ for '<sea>'" in why.to_ansi()
    assert '0.60)">- for &#x27;&lt;food&gt;' in why._repr_html_()
    why = explain(model.fit(texts, [{label} for label in labels]), "harbour ferry storm")
    assert "{- against 'sea'}" in repr(why)


def test_only_a_threshold_makes_explain_transform_the_text_again():
    texts, labels = labelled_texts(30, 2)
    model = linear_pipeline().fit(texts, labels)
    with patch.object(model[0], "transform", wraps=model[0].transform) as transform:
        assert explain(model, "harbour ferry storm").label == "sea"
    assert transform.call_count == 1
    strict = FixedThresholdClassifier(model, threshold=1e9, response_method="decision_function")
    assert explain(strict.fit(texts, labels), "harbour ferry storm").label == "food"
    assert explain(make_pipeline(strict), "harbour ferry storm").label == "food"


def test_the_noise_subgraph():
    texts = ["the cat the end", "the dog"]
    remover = GraphNoiseRemover("intersection").fit(GraphSet.from_texts(texts), [0, 1])
    assert_same_graph(remover.noise_graph_, plain.intersection(*map(plain.graph, texts)))


@pytest.mark.parametrize(
    ("model", "label", "message"),
    [
        (make_pipeline(Graphs(n_features=1 << 12), Classifier()), None, "cannot name its edges"),
        (make_pipeline(Graphs(), DecisionTreeClassifier()), None, "linear models"),
        (make_pipeline(Graphs(), Classifier()), "other", "not among"),
    ],
)
def test_errors(model, label, message):
    with pytest.raises(ValueError, match=message):
        explain(model.fit(*labelled_texts(9)), TEXT, label)


@pytest.mark.parametrize("kind", ["centroid", "linear"])
def test_predict_explains(kind, tmp_path):
    run_cli("train", ROOT / "examples" / "requests.csv", "-o", tmp_path / "m", "--classifier", kind)
    result = run_cli("predict", tmp_path / "m", "--explain", input="zzz parcel zzz\n\n")
    first, blank = csv.DictReader(io.StringIO(result.stdout))
    assert first["label"] == "delivery"
    assert "[" in first["explanation"]
    assert "'par" in first["edges"]
    assert first["rival"] == explain(load_model(tmp_path / "m"), "zzz parcel zzz").rival
    assert blank["explanation"] == ""
