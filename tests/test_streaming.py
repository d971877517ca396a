import weakref
from unittest.mock import patch

import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from support import labelled_texts, run_cli

from ngraph import (
    CentroidGraphClassifier,
    GraphNoiseRemover,
    NGramGraphTransformer,
    PositionTagger,
    fit_stream,
    load_model,
    merge_models,
    save_model,
)

TEXTS, LABELS = labelled_texts()
# Sorted, so that most batches hold one class; the first holds no edge.
ROWS = [("", "sea")] * 8 + sorted(zip(TEXTS, LABELS, strict=True), key=lambda row: row[1])
NEW = labelled_texts(20, seed=1)[0]


def pipeline(measure="evidence", **params):
    return make_pipeline(NGramGraphTransformer(**params), CentroidGraphClassifier(measure))


MODELS = [
    pipeline(n_features=2**12),
    pipeline(lmin=2, lmax=3),
    pipeline("normalized_value", analyzer="word", lmin=1),
    make_pipeline(PositionTagger(9), *pipeline(analyzer="sequence", n_features=999)),
]


def assert_same(model, expected):
    assert model.classes_.tolist() == expected.classes_.tolist()
    assert model[-1].class_count_.tolist() == expected[-1].class_count_.tolist()
    assert model.decision_function(NEW) == pytest.approx(expected.decision_function(NEW))


@pytest.mark.parametrize("model", MODELS)
def test_a_stream_gives_what_fit_gives(model):
    with patch("ngraph.utils.batches.BATCH_ROWS", 2):
        streamed = fit_stream(iter(ROWS), model)
    assert_same(streamed, clone(model).fit(*zip(*ROWS, strict=True)))
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize("model", MODELS)
def test_merging_gives_what_fit_gives(model):
    parts = [fit_stream(ROWS[:35], model), fit_stream(ROWS[35:], model)]
    assert_same(merge_models(iter(parts)), fit_stream(ROWS, model))
    assert_same(parts[0], fit_stream(ROWS[:35], model))


@pytest.mark.parametrize("measure", ["evidence", "margin"])
def test_only_a_batch_of_texts_is_held(measure):
    class Text(str):
        pass

    alive, most = weakref.WeakSet(), 0

    def rows():
        nonlocal most
        for number in range(200):
            alive.add(text := Text(f"text {number}"))
            most = max(most, len(alive))
            yield text, number % 2

    with patch("ngraph.utils.batches.BATCH_ROWS", 5):
        model = fit_stream(rows(), pipeline(measure, n_features=2**12))
    assert model[-1].class_count_.tolist() == [100, 100]
    assert most <= 40


@pytest.mark.parametrize(
    ("rows", "model", "message"),
    [
        ([], MODELS[0], "no texts"),
        (["ab", "cd"], MODELS[0], "rows of"),
        (ROWS[:9][-1:], MODELS[0], "one class"),
        ([("a", 1), ("b", 2)], pipeline(), "no edge"),
        ([("a", 1), ("b", 2)], MODELS[0], "no edge"),
        ([("some text", 1), (None, 2)], MODELS[0], "is None"),
        (ROWS, pipeline(min_df=2), "min_df"),
        (ROWS, pipeline("value", n_features=8), "leave out `n_features`"),
        (ROWS, make_pipeline(MODELS[1][0], GraphNoiseRemover(), MODELS[1][1]), "noise removal"),
    ],
)
def test_what_cannot_be_streamed(rows, model, message):
    with pytest.raises(ValueError, match=message):
        fit_stream(rows, model)


def test_hashed_models_of_other_graphs_are_not_merged():
    parts = [fit_stream(ROWS, pipeline(lmin=lmin, n_features=64)) for lmin in (2, 3)]
    with pytest.raises(ValueError, match="`lmin=2` against `lmin=3`"):
        merge_models(parts)


def test_train_merge_and_predict_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in {"a": ROWS[8:35], "b": ROWS[35:]}.items():
        lines = [f"{text},{label}\n" for text, label in [("text", "label"), *rows]]
        (tmp_path / f"{name}.csv").write_text("".join(lines))
        run_cli("train", f"{name}.csv", "-o", name, "--n-features", 4096, "--measure=evidence")
    assert "3 classes from 60 texts" in run_cli("merge", "a", "b", "-o", "both").stderr
    assert_same(load_model("both"), clone(MODELS[0]).fit(TEXTS, LABELS))
    run_cli("train", "a.csv", "b.csv", "-o", "linear", "--n-features", 4096)
    assert "different parameters" in run_cli("merge", "a", "linear", "-o", "both", code=2).stderr
    run_cli("update", "a", "b.csv")
    assert_same(load_model("a"), load_model("both"))
    (tmp_path / "new.txt").write_text("ferry anchor\n")
    assert run_cli("predict", "both", "new.txt", "new.txt").stdout.count("\nsea,") == 2
    result = run_cli("predict", "both", "a.csv", "new.txt", "--keep-columns", code=2)
    assert "other columns" in result.stderr


@pytest.mark.slow
def test_the_merge_command_spells_each_class_one_way(tmp_path):
    first = [("win cash now", "Spam"), ("lunch at noon", "ham")]
    second = [("win a prize", "spam"), ("free cash", "spam"), ("lunch at one", "ham")]
    for name, rows in {"a": first, "b": second}.items():
        save_model(fit_stream(rows), tmp_path / name)
    run_cli("merge", tmp_path / "a", tmp_path / "b", "-o", tmp_path / "both")
    merged = load_model(tmp_path / "both")
    assert merged.classes_.tolist() == ["ham", "spam"]
    assert merged[-1].class_count_.tolist() == [2, 3]


def test_larger_graphs_are_counted_in_smaller_batches(monkeypatch):
    from ngraph.streaming import counting

    def largest_batch(**params):
        sizes, count = [], counting._count_batch

        def counted(steps, texts, labels):
            sizes.append(len(texts))
            return count(steps, texts, labels)

        with monkeypatch.context() as patched:
            patched.setattr("ngraph.utils.batches.BATCH_CHARACTERS", 400)
            patched.setattr(counting, "_count_batch", counted)
            rows = [("ten chars.", number % 2) for number in range(400)]
            fit_stream(rows, pipeline(n_features=64, **params))
        return max(sizes)

    assert largest_batch() == 8 * largest_batch(lmax=4, dwin=12)
