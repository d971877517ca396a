"""Learning by margin from streams and partitions, by merging, and by updates."""

import os
import random
import sqlite3
import subprocess
import sys
from unittest.mock import patch

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from support import ROOT, labelled_texts, load_split, run_cli

import ngraph
from ngraph import CentroidGraphClassifier as Classifier
from ngraph import NGramGraphTransformer as Graphs
from ngraph import cluster, fit_stream, linear_pipeline, merge_models, update_model
from ngraph.exceptions import InputError

TEXTS, LABELS = labelled_texts(240)
ROWS = sorted(zip(TEXTS, LABELS, strict=True), key=lambda row: row[1])
NEW, NEW_LABELS = labelled_texts(150, seed=1)
TAGS = [
    [label, "flour"] if "flour" in text else [label]
    for text, label in zip(TEXTS, LABELS, strict=True)
]

every_model = pytest.mark.parametrize(
    "model",
    [
        make_pipeline(Graphs(), Classifier()),
        make_pipeline(Graphs(n_features=2**14), Classifier()),
        linear_pipeline(),
        linear_pipeline(n_features=2**14),
    ],
    ids=["default", "hashed", "linear", "linear-hashed"],
)


@pytest.fixture(autouse=True)
def without_a_cluster():
    with dask.config.set(scheduler="synchronous"):
        yield


def in_buckets(n_buckets, texts=TEXTS):
    cost = 3 * sum(map(len, texts)) + 256 * len(texts)
    return patch("ngraph.streaming.shuffling.BUCKET_PAIRS", cost // n_buckets)


def fitted(model, rows):
    return clone(model).fit(*zip(*rows, strict=True))


def assert_as_good_as_one_fit(found, model, tmp_path, loss=0.04):
    assert found.score(NEW, NEW_LABELS) > fitted(model, ROWS).score(NEW, NEW_LABELS) - loss
    assert found[-1].class_count_.tolist() == pytest.approx([80, 80, 80])
    ngraph.save_model(found, tmp_path / "model")
    assert np.array_equal(
        ngraph.load_model(tmp_path / "model").predict_proba(NEW), found.predict_proba(NEW)
    )


@every_model
def test_what_fits_in_one_bucket_is_learned_as_fit_learns_it(model):
    rows = ROWS + ROWS[:9]
    expected = fitted(model, rows).predict_proba(NEW)
    assert_allclose(fit_stream(iter(rows), model).predict_proba(NEW), expected, atol=1e-5)
    assert_allclose(
        cluster.fit([rows[:100], [], rows[100:]], model).predict_proba(NEW), expected, atol=1e-5
    )
    assert not hasattr(model, "classes_")


@every_model
def test_the_order_of_a_long_stream_does_not_matter(model, tmp_path):
    with in_buckets(4):
        found = fit_stream(ROWS, model)
        mixed = fit_stream(random.Random(0).sample(ROWS, len(ROWS)), model)
    assert np.array_equal(found.predict_proba(NEW), mixed.predict_proba(NEW))
    assert_as_good_as_one_fit(found, model, tmp_path)


@every_model
def test_partitions_of_one_class_each(model, tmp_path):
    with in_buckets(4):
        found = cluster.fit([ROWS[:80], [], ROWS[80:160], ROWS[160:]], model)
    assert_as_good_as_one_fit(found, model, tmp_path)


@every_model
def test_merging_parts_that_lack_a_class(model, tmp_path):
    parts = [fitted(model, ROWS[:120]), fitted(model, ROWS[120:])]
    before = parts[0].predict_proba(NEW)
    assert_as_good_as_one_fit(merge_models(iter(parts)), model, tmp_path)
    assert np.array_equal(parts[0].predict_proba(NEW), before)
    assert_allclose(merge_models(parts[:1]).predict_proba(NEW), before, atol=1e-6)


def test_classifiers_of_graphs_merge_too():
    halves = [ngraph.GraphSet.from_texts(TEXTS[start::2]) for start in range(2)]
    first, second = (Classifier().fit(half, LABELS[i::2]) for i, half in enumerate(halves))
    as_pipelines = (
        fitted(make_pipeline(Graphs(), Classifier()), zip(TEXTS[i::2], LABELS[i::2], strict=True))
        for i in range(2)
    )
    expected = merge_models(as_pipelines).predict_proba(NEW)
    assert_allclose(
        first.merge(second).predict_proba(ngraph.GraphSet.from_texts(NEW)), expected, atol=0.03
    )


@every_model
def test_an_update_brings_a_class_and_its_words(model, tmp_path):
    old = fitted(model, ROWS[80:])
    before = old.predict_proba(NEW)
    found = update_model(old, *zip(*ROWS[:80], strict=True))
    assert_as_good_as_one_fit(found, model, tmp_path, loss=0.08)
    assert np.array_equal(old.predict_proba(NEW), before)
    assert np.array_equal(update_model(old, [], []).predict_proba(NEW), before)
    again = update_model(
        ngraph.load_model(tmp_path / "model"), ["жюри и зрители"] * 2 + [""], ["sport"] * 3
    )
    assert again.predict(["жюри и зрители"]).tolist() == ["sport"]


@every_model
def test_an_update_of_texts_without_edges_only_counts_them(model):
    old = fitted(model, ROWS)
    found = update_model(old, ["", ""], iter(["sea", "sea"]))
    assert found[-1].class_count_.tolist() == [80, 82, 80]
    assert_allclose(found.predict_proba(NEW), old.predict_proba(NEW), atol=0.02)


@pytest.mark.parametrize("repeated", [ROWS[0], ROWS[100], ("", "sea")])
def test_a_text_that_recurs_very_often_does_not_drown_the_others(repeated):
    model = linear_pipeline(n_features=2**14)
    ways = [
        lambda rows: fit_stream(rows, model),
        lambda rows: cluster.fit([rows[::2], rows[1::2]], model),
        lambda rows: update_model(fitted(model, ROWS[::2]), *zip(*rows, strict=True)),
    ]
    for learn in ways:
        with in_buckets(4):
            few, many = (learn(ROWS + [repeated] * n_copies) for n_copies in (20, 5020))
        assert np.mean(many.predict(NEW) == few.predict(NEW)) > 0.95
        added = many[-1].class_count_ - few[-1].class_count_
        assert added.tolist() == [5000 * (label == repeated[1]) for label in many.classes_]


def test_a_repeated_text_keeps_its_commonest_label():
    old = fitted(linear_pipeline(), ROWS)
    for usual, rare in [("sea", "food"), ("food", "sea")]:
        found = update_model(old, ["жюри"] * 1020, [usual] * 1000 + [rare] * 20)
        assert found.predict(["жюри"]).tolist() == [usual]


def test_an_array_of_texts_is_shuffled_as_a_list_is():
    model = linear_pipeline()
    with in_buckets(4):
        found, expected = (
            fit_stream(zip(texts, LABELS, strict=True), model) for texts in (np.array(TEXTS), TEXTS)
        )
    assert np.array_equal(found.predict_proba(NEW), expected.predict_proba(NEW))


def test_partitions_that_can_be_read_only_once():
    model, halves = linear_pipeline(), [ROWS[::2], ROWS[1::2]]
    with in_buckets(4):
        found, expected = cluster.fit(map(iter, halves), model), cluster.fit(halves, model)
        assert np.array_equal(found.predict_proba(NEW), expected.predict_proba(NEW))
        with pytest.raises(InputError, match="fewer rows"):
            cluster.fit([halves[0], dask.delayed(iter)(halves[1]).persist()], model)


def test_partitions_are_calibrated_though_the_withheld_texts_lack_most_classes():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(900)]
    labels = list(range(200)) * 8
    texts = [" ".join([rng.choice(words[4 * i :][:6]), *rng.choices(words, k=3)]) for i in labels]
    rows, model = list(zip(texts, labels, strict=True)), linear_pipeline(n_features=2**14)
    with in_buckets(3, texts[:1200]):
        found = cluster.fit([rows[start:1200:8] for start in range(8)], model)
    confidence = found.predict_proba(texts[1200:]).max(axis=1).mean()
    assert confidence == pytest.approx(found.score(texts[1200:], labels[1200:]), abs=0.1)


@pytest.mark.filterwarnings("ignore:Every label is a list in print")
@pytest.mark.parametrize("measure", ["margin", "evidence"])
def test_an_update_keeps_the_names_of_the_classes(measure, tmp_path):
    model = make_pipeline(Graphs(), "passthrough", Classifier(measure))
    found = update_model(model.fit(TEXTS[:2], ["[1]", "[2]"]), TEXTS[3:4], ["[1]"])
    assert found.classes_.tolist() == ["[1]", "[2]"]
    for old, typed, expected in [
        (["food", "sea"], ["SEA"] * 3, ["food", "sea"]),
        (["A", "a"], ["a"], ["A", "a"]),
        ([2, 10], [10, 3], [2, 3, 10]),
    ]:
        model = make_pipeline(Graphs(), Classifier(measure)).fit(TEXTS[:2], old)
        ngraph.save_model(model, tmp_path / "model")
        lines = "".join(f"{text},{label}\n" for text, label in zip(NEW, typed, strict=False))
        run_cli("update", tmp_path / "model", "-", input=f"text,label\n{lines}")
        assert ngraph.load_model(tmp_path / "model").classes_.tolist() == expected


@pytest.mark.parametrize("n_features", [None, 2**14])
@pytest.mark.parametrize("change", [{"lmin": 2}, {"n_features": 2**10}])
def test_a_pipeline_that_has_changed_since_fit_is_refused(n_features, change):
    model = fitted(make_pipeline(Graphs(n_features=n_features), Classifier()), ROWS)
    model[0].set_params(**change)
    with pytest.raises(InputError, match=r"different parameters|changed since fit"):
        update_model(model, NEW, NEW_LABELS)


def test_an_error_in_the_users_own_database_is_not_taken_for_a_full_disk(tmp_path):
    def rows():
        yield from ROWS
        sqlite3.connect(tmp_path / "missing" / "texts.db")

    with pytest.raises(sqlite3.OperationalError, match="unable to open"):
        fit_stream(rows())


def test_several_labels_and_class_weights_in_every_way():
    model, rows = linear_pipeline(n_features=2**14), list(zip(TEXTS, TAGS, strict=True))
    model[-1].set_params(class_weight={"flour": 2})
    frame = dd.from_pandas(pd.DataFrame({"text": TEXTS, "labels": TAGS}), 3)
    without = [(text, set(tags)) for text, tags in rows if len(tags) == 1]
    with_flour = [row for row in rows if len(row[1]) == 2]
    with in_buckets(4):
        found = [fit_stream(rows, model), cluster.fit(frame, model)]
    found.append(merge_models(fitted(model, rows[start::2]) for start in range(2)))
    found.append(
        update_model(
            fitted(linear_pipeline(), without[:-40]), *zip(*with_flour, *without[-40:], strict=True)
        )
    )
    for each in found:
        assert each.classes_.tolist() == ["flour", "food", "sea", "sport"]
        assert np.mean(each.predict(NEW)[:, 0] == ["flour" in text for text in NEW]) > 0.85
    plain = found[0].predict_proba(NEW)[:, 0]
    assert (found[0].set_params(clf__class_weight=None).predict_proba(NEW)[:, 0] < plain).all()


def test_an_update_reads_a_matrix_of_labels_by_the_models_classes():
    order = ["sport", "flour", "sea", "food"]
    frame = pd.DataFrame({name: [name in tags for tags in TAGS] for name in order})
    model = linear_pipeline().fit(TEXTS[:120], frame[:120])
    for labels in (frame[120:].iloc[:, ::-1], frame[120:].to_numpy(), TAGS[120:]):
        found = update_model(model, TEXTS[120:], labels)
        assert found.classes_.tolist() == order
        assert found[-1].class_count_.tolist() == frame.sum().tolist()


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda m: update_model(m, TEXTS[:2], [["sea", "food"], []]), "one label a text"),
        (lambda m: update_model(m, TEXTS[:2], [1, 2]), "numbers"),
        (lambda m: update_model(m, TEXTS[:2], ["sea"]), "2 documents but 1"),
        (lambda m: update_model(m, ["a text", None], ["sea"] * 2), "position 1"),
        (lambda m: merge_models([m, clone(m).fit(TEXTS, TAGS)]), "one label a text"),
        (lambda m: merge_models([m, linear_pipeline(lmin=2).fit(TEXTS, LABELS)]), "lmin"),
        (lambda m: fit_stream([*ROWS, ("a text", None)], m), "position 240"),
        (lambda m: fit_stream([*ROWS * 20, (None, "sea")], m), "first 4096: .* position 704"),
        (lambda m: update_model(m, TEXTS[:3], "sea"), "a label for each text"),
        (lambda m: merge_models([m, fit_stream(ROWS, Pipeline(m.steps[::2]))]), "`steps="),
        (lambda m: fit_stream(ROWS[:80], m), "one class"),
        (lambda m: fit_stream([], m), "no texts"),
        (lambda m: fit_stream([("", 1), ("", 2)], m), "no edge"),
        (lambda m: fit_stream(ROWS, ngraph.table_pipeline(text="a")), "all their rows at once"),
    ],
)
def test_what_is_refused(work, cause):
    with pytest.raises(InputError, match=cause):
        work(linear_pipeline().fit(TEXTS, LABELS))


@pytest.mark.parametrize("name", ["margin", "multilabel"])
def test_a_released_model_is_refused_with_the_remedy(name):
    model = ngraph.load_model(ROOT / "tests" / "models" / "version-2" / f"{name}.ngraph")
    for work in (lambda: merge_models([model, model]), lambda: update_model(model, ["a"], ["sea"])):
        with pytest.raises(InputError, match="Train it again"):
            work()


def test_the_update_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(ROWS, columns=["subject", "kind"]).assign(body="something else entirely")
    table[:150].to_csv("first.csv", index=False)
    table[150:].replace({"sea": "Sea "}).to_csv("later.csv", index=False)
    run_cli("train", "first.csv", "-omodel", "--text-column=subject", "--label-column=kind")
    before = (tmp_path / "model").read_bytes()
    with patch("os.fsync", side_effect=OSError(28, "No space left on device")):
        assert "No space" in run_cli("update", "model", "later.csv", code=2).stderr
    run_cli("update", "model", "later.csv", "missing.csv", code=2)
    run_cli("update", "model", "later.csv", "-ocopy")
    assert (tmp_path / "model").read_bytes() == before

    report = run_cli("update", "model", "later.csv").stderr
    assert "1 new class(es): 'sport'" in report
    assert "90 more texts, 240 in all" in report
    assert (tmp_path / "model").read_bytes() == (tmp_path / "copy").read_bytes()
    assert ngraph.load_model("model").score(NEW, NEW_LABELS) > 0.85
    assert "texts (saved model)" in run_cli("test", "model", "later.csv").stdout


def test_the_commands_name_a_file_that_is_no_model_for_them(tmp_path):
    (table := tmp_path / "texts.csv").write_text("text,label\nthe ferry,sea\n")
    ngraph.save_model(fitted(linear_pipeline(), ROWS), model := tmp_path / "model")
    swapped = run_cli("update", table, model, code=2).stderr
    assert "texts.csv" in swapped
    assert "--force" not in swapped
    assert sorted(os.listdir(tmp_path)) == ["model", "texts.csv"]
    for name, remedy in [("margin", "Train it again"), ("linear", "Train such a pipeline")]:
        old = ROOT / "tests" / "models" / "version-2" / f"{name}.ngraph"
        refusal = run_cli("merge", model, old, "-o", tmp_path / "both", code=2).stderr
        assert f"{name}.ngraph: " in refusal
        assert remedy in refusal


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and limits the size of files")
def test_the_spill_is_private_and_a_full_disk_is_a_clear_error(tmp_path):
    program = """
import glob, os, resource, ngraph
def rows(is_watched):
    yield from ((f"{i} " * 200, i % 2) for i in range(20_000))
    for link in glob.glob("/proc/self/fd/*") if is_watched else ():
        if os.path.realpath(link).startswith(os.environ["TMPDIR"]):
            print(oct(os.stat(link).st_mode & 0o777), os.listdir(os.environ["TMPDIR"]))
    raise KeyboardInterrupt
try:
    ngraph.fit_stream(rows(True))
except KeyboardInterrupt:
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
try:
    ngraph.fit_stream(rows(False))
except OSError as error:
    print(error)
"""
    options = {"env": os.environ | {"TMPDIR": str(tmp_path)}, "cwd": ROOT, "text": True}
    private, full = subprocess.check_output([sys.executable, "-c", program], **options).splitlines()
    assert private == "0o600 []"
    assert "Free some disk space, or set TMPDIR" in full


@pytest.mark.slow
def test_real_texts_lose_little_in_parts():
    train, labels, test, truth = load_split("r8")
    model, rows = make_pipeline(Graphs(), Classifier()), list(zip(train, labels, strict=True))
    whole = fitted(model, rows).score(test, truth)
    with in_buckets(8, train):
        assert fit_stream(rows, model).score(test, truth) > whole - 0.01
    halves = merge_models(fitted(model, rows[start::2]) for start in range(2))
    assert halves.score(test, truth) > whole - 0.01
    assert abs(halves.predict_proba(test).max(axis=1).mean() - halves.score(test, truth)) < 0.05


@pytest.mark.slow
def test_merging_models_of_a_few_classes_each():
    train, labels, test, truth = load_split("r8")
    model, rows = make_pipeline(Graphs(), Classifier()), list(zip(train, labels, strict=True))
    groups = [sorted(set(labels))[start::3] for start in range(3)]
    merged = merge_models(fitted(model, [row for row in rows if row[1] in own]) for own in groups)
    assert merged.score(test, truth) > 0.85


def test_a_model_is_no_file_of_texts(tmp_path):
    ngraph.save_model(linear_pipeline().fit(TEXTS, LABELS), tmp_path / "model")
    assert "a saved model" in run_cli("crossval", tmp_path / "model", code=2).stderr


@pytest.mark.parametrize("spelling", ["Sea", " sea"])
def test_another_spelling_of_a_class_does_not_become_a_class(spelling):
    model = ngraph.linear_pipeline().fit(["the ferry is late", "butter and flour"], ["sea", "food"])
    with pytest.raises(InputError, match="another spelling of the class 'sea'"):
        ngraph.update_model(model, ["a ferry"], [spelling])


def test_python_is_warned_of_rows_without_a_label(tmp_path, caplog):
    (tmp_path / "week.csv").write_text("text,label\na ferry,sea\na boat,\nflour,food\n")
    assert ngraph.io.read_texts(tmp_path / "week.csv").labels == ["sea", "food"]
    [record] = (each for each in caplog.records if "skipped 1 row" in each.message)
    assert record.levelname == "WARNING"
