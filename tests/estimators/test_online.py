import pickle
import random

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from support import labelled_texts, load_rows

from ngraph import GraphSet, OnlineGraphClassifier, load_model, ops, pairwise_similarity, save_model

CLASSES = ["food", "sea", "sport"]
SMALL = {"n_features": 2**16}


def test_many_classes_in_rows_sorted_by_label():
    rows = sorted(random.Random(0).sample(load_rows("r8"), 1200), key=lambda row: row["label"])
    texts, labels = ([row[key] for row in rows] for key in ("text", "label"))
    assert (
        cross_val_score(OnlineGraphClassifier(n_features=2**18), texts, labels, cv=2).mean() > 0.9
    )


@pytest.mark.parametrize(
    "params", [{}, {"half_life": 1}, {"remember": 9, "half_life": 20}, {"measure": "value"}]
)
def test_batches_saving_and_pickling_change_nothing(params, tmp_path):
    texts, labels = labelled_texts(70)
    texts[30], texts[31], texts[40] = texts[27], texts[29], ""
    model = OnlineGraphClassifier(**SMALL, **params)
    expected = clone(model).score_then_learn(iter(texts), np.array(labels), CLASSES)
    model.partial_fit([], [], CLASSES)
    for row, (text, label) in enumerate(zip(texts, labels, strict=True)):
        assert model.decision_function([text])[0].tolist() == expected[row].tolist()
        model.partial_fit([text], [label])
        if row % 14 == 0:
            save_model(model, tmp_path / "model")
            model = pickle.loads(pickle.dumps(load_model(tmp_path / "model")))
    assert np.isfinite(expected).all()


@pytest.mark.parametrize("measure", ["value", "normalized_value", "containment", "precision"])
def test_the_slides_form_is_the_similarity_to_centroids(measure):
    texts, labels = labelled_texts(12, seed=1)  # no two of their edges share a column
    params = {"window": "nonsymmetric", "dwin": 2, "pad": True}  # an arc per column
    graphs = GraphSet.from_texts(texts, **params)
    centroids = ops.centroid(graphs[:9], groups=labels[:9])
    model = OnlineGraphClassifier(**params, measure=measure, n_features=2**22)
    assert model.fit(texts[:9], labels[:9]).decision_function(texts[9:]) == pytest.approx(
        pairwise_similarity(graphs[9:], centroids, measure)
    )


def test_the_first_step_and_the_threshold():
    model = OnlineGraphClassifier(**SMALL)
    assert model.score_then_learn([""], ["b"], ["a", "b"]).tolist() == [0]
    [score] = model.decision_function(["anything"])
    # Only the bias moves, in two steps that each cover 0.01 / 1.01 of their reach.
    first = 1.5 / 101
    assert score == pytest.approx(first + (1 - first) / 101)
    assert model.predict(["anything"]).tolist() == ["b"]
    model.set_params(threshold=0.5)
    assert model.decision_function(["anything"]).tolist() == [score - 0.5]
    assert model.predict(["anything"]).tolist() == ["a"]


def test_the_names_of_the_classes_change_no_decision(tmp_path):
    texts = ["lunch at noon", "win cash now"]
    expected = OnlineGraphClassifier(**SMALL).fit(texts, ["a", "b"]).decision_function(texts)
    model = OnlineGraphClassifier(**SMALL).fit(texts, ["ham", "spam"])
    save_model(model, tmp_path / "model")
    for each in (model, load_model(tmp_path / "model")):
        assert each.threshold_ == 0
        assert each.decision_function(texts).tolist() == expected.tolist()


def test_a_text_beyond_the_margin_moves_nothing():
    model = OnlineGraphClassifier(**SMALL).fit(*labelled_texts(40, 2))
    text = "harbour ferry island storm anchor"
    assert model.decision_function([text])[0] > 1
    before = model._export_state()["model"]["table"]
    assert (model.partial_fit([text], ["sea"])._export_state()["model"]["table"] != before).nnz == 0


@pytest.mark.parametrize("measure", ["margin", "normalized_value"])
@pytest.mark.parametrize("half_life", [None, 50])
def test_a_remembered_text_is_skipped_or_corrected(measure, half_life):
    texts, labels = labelled_texts(20, 2)
    right = OnlineGraphClassifier(**SMALL, measure=measure, half_life=half_life, remember=10)
    right.fit(texts, labels)
    wrong, text = pickle.loads(pickle.dumps(right)), "a storm kept the boats in port"
    wrong.partial_fit([text, text], ["food", "food"])
    assert wrong.learned_as([text, "new"]) == ["food", None]
    assert wrong.predict([text]).tolist() == ["food"]
    wrong.partial_fit([text], ["sea"])
    right.partial_fit([text], ["sea"])
    assert wrong.learned_as([text]) == wrong.predict([text]).tolist() == ["sea"]
    fading = 0.5 ** (1 / 50) if half_life else 1
    assert wrong.class_count_[0] == pytest.approx(right.class_count_[0] * fading)
    assert wrong.predict(texts).tolist() == right.predict(texts).tolist()
    wrong.partial_fit(*labelled_texts(10, 2, seed=1))
    assert wrong.learned_as([text]) == [None]


def test_the_latest_label_wins_without_a_memory_too():
    texts, labels = labelled_texts(20, 2)
    model = OnlineGraphClassifier(**SMALL).fit(texts, labels)
    assert model.partial_fit(texts[:1], ["food"]).predict(texts[:1]).tolist() == ["food"]


def test_forgetting_follows_a_change_of_mind():
    texts, labels = labelled_texts(360, 2)
    labels[300:] = [{"sea": "food", "food": "sea"}[label] for label in labels[300:]]

    def late_errors(half_life):
        model = OnlineGraphClassifier(**SMALL, half_life=half_life)
        scores = model.score_then_learn(texts, labels, ["food", "sea"])
        return ((scores > 0) != (np.array(labels) == "sea"))[320:].sum(), model.class_count_.sum()

    (with_fading, count), (without, full_count) = late_errors(10), late_errors(None)
    assert with_fading <= 5 < without
    assert (count, full_count) == (pytest.approx(1 / (2**0.1 - 1)), 360)


def test_memory_stops_growing():
    rng = random.Random(0)
    model, sizes = OnlineGraphClassifier(**SMALL, remember=100, max_length=30), []
    for _ in range(2):
        texts = ["".join(rng.choices("abcdefghij", k=60)) for _ in range(600)]
        sizes.append(len(pickle.dumps(model.partial_fit(texts, [0, 1] * 300, [0, 1]))))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.002)


def test_texts_are_cut_after_analysis():
    texts, labels = labelled_texts(20, 2)
    model = OnlineGraphClassifier(**SMALL, max_length=6).fit(texts, labels)
    assert len(set(model.decision_function(["e\u0301ferry oven", "ÉFERRY storm"]))) == 1
    model = OnlineGraphClassifier(1, **SMALL, analyzer="word", max_length=2).fit(texts, labels)
    same, also, other = model.decision_function(["the oven storm", "The, oven", "the storm"])
    assert same == also != other


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"measure": "cosine"}, "`measure` must be"),
        ({"threshold": float("nan")}, "finite"),
        ({"threshold": 1}, "two classes"),
        ({"half_life": 0}, "half_life"),
        ({"max_length": 0}, "max_length"),
        ({"remember": -1}, "remember"),
        ({"n_features": 2**30}, "limit"),
        ({"dwin": 0}, "dwin"),
    ],
)
def test_bad_options(params, message):
    with pytest.raises(ValueError, match=message):
        OnlineGraphClassifier(**params).fit(*labelled_texts(6))


def test_bad_calls():
    model = OnlineGraphClassifier(**SMALL)
    with pytest.raises(NotFittedError):
        model.predict(["text"])
    with pytest.raises(ValueError, match="`classes` must be passed"):
        model.partial_fit(["text"], ["a"])
    with pytest.raises(ValueError, match="one class"):
        model.fit(["text", "more"], ["a", "a"])
    model.fit(["text", "more"], ["a", "b"])
    for texts, labels, message in [
        ("text", ["a"], "single one"),
        (["text", None], ["a", "b"], "position 1"),
        (["text"], ["c"], "not among"),
        (["text"], ["a", "b"], "1 documents but 2 labels"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.partial_fit(texts, labels)
    assert model.class_count_.tolist() == [1, 1]
    assert model.predict([]).shape == (0,)
    with pytest.raises(ValueError, match="`lmin` changed"):
        model.set_params(lmin=2).predict(["text"])


@pytest.mark.slow
def test_spamassassin_in_order():
    rows = load_rows("spamassassin")
    labels = np.array([row["label"] for row in rows])
    texts = [row["text"] for row in rows]
    scores = OnlineGraphClassifier(threshold=0.2).score_then_learn(texts, labels, ["ham", "spam"])
    assert roc_auc_score(labels, scores) >= 0.999
    assert (scores[labels == "ham"] > 0).mean() <= 0.01
    assert (scores[labels == "spam"] <= 0).mean() <= 0.03


@pytest.mark.parametrize("order", [("ham", "spam"), ("spam", "ham")])
def test_a_folder_of_each_class_in_turn(order):
    rows = random.Random(0).sample(load_rows("spamassassin"), 800)
    model = OnlineGraphClassifier()
    for label in order:
        texts = [row["text"] for row in rows[:600] if row["label"] == label]
        model.partial_fit(texts, [label] * len(texts), order)
    assert model.score(*([row[key] for row in rows[600:]] for key in ("text", "label"))) > 0.92
