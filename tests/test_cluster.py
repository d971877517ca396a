"""On a real cluster: two worker processes on the loopback interface."""

import os
import signal
from functools import partial

import dask.bag
import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from sklearn.pipeline import make_pipeline
from support import ROOT, labelled_texts, run_cli

from ngraph import CentroidGraphClassifier, NGramGraphTransformer, SummaryEvaluator, cluster
from ngraph.classification.prediction import predict_with_scores
from ngraph.io import TextFile

pytestmark = pytest.mark.slow

TEXTS, LABELS = labelled_texts(120)
ROWS = sorted(zip(TEXTS, LABELS, strict=True), key=lambda row: row[1])
NEW = labelled_texts(30, seed=1)[0]


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, processes=True, **options) as local, Client(local) as client:
        yield client


def pipeline(measure="evidence", **params):
    return make_pipeline(NGramGraphTransformer(**params), CentroidGraphClassifier(measure))


def assert_as_on_one_machine(results, model):
    labels, scores = predict_with_scores(model.fit(TEXTS, LABELS), NEW)
    assert [label for label, _ in results] == labels.tolist()
    assert [score for _, score in results] == pytest.approx(scores, rel=1e-9)


@pytest.mark.parametrize("model", [pipeline(n_features=2**14), pipeline("normalized_value")])
def test_bags(client, model):
    rows = dask.bag.concat([dask.bag.from_sequence(part, npartitions=5) for part in (ROWS, [])])
    fitted = cluster.fit(rows, model)
    texts = dask.bag.from_sequence(NEW, npartitions=3)
    assert_as_on_one_machine(cluster.predict(texts, fitted).compute(), model)


def test_partitions_that_are_data_frames(client):
    frames = [dask.delayed(pd.DataFrame)(part) for part in (ROWS[:50], ROWS[50:])]
    fitted = cluster.fit(frames, pipeline())
    texts = [pd.DataFrame(NEW[:9]), pd.Series(NEW[9:])]
    assert_as_on_one_machine(cluster.predict(texts, fitted).compute(), pipeline())


def test_workers_killed_in_training_and_in_prediction(client, tmp_path):
    def die_once(mark, victim, text):
        if text == victim and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return text

    marks = tmp_path / "training", tmp_path / "prediction"
    model = pipeline(n_features=2**14, preprocessor=partial(die_once, marks[0], ROWS[70][0]))
    fitted = cluster.fit(dask.bag.from_sequence(ROWS, npartitions=8), model)
    fitted[0].preprocessor = partial(die_once, marks[1], NEW[20])
    results = cluster.predict(dask.bag.from_sequence(NEW, npartitions=5), fitted).compute()
    assert all(mark.exists() for mark in marks)
    assert_as_on_one_machine(results, pipeline(n_features=2**14))


def test_a_killed_worker_changes_nothing_by_margin(client, tmp_path, monkeypatch):
    def die_on_third_reading(folder, row):
        if row == ROWS[70] and len(list(folder.iterdir())) < 3:
            (folder / str(count := len(list(folder.iterdir())))).touch()
            if count == 2:
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return row

    monkeypatch.setattr("ngraph.streaming.shuffling.BUCKET_PAIRS", 15_000)
    rows, model = dask.bag.from_sequence(ROWS, npartitions=4), pipeline("auto", n_features=2**14)
    disturbed = cluster.fit(rows.map(partial(die_on_third_reading, tmp_path)), model)
    assert len(list(tmp_path.iterdir())) == 3
    assert (disturbed.predict_proba(NEW) == cluster.fit(rows, model).predict_proba(NEW)).all()
    assert disturbed.score(TEXTS, LABELS) > 0.9
    client.wait_for_workers(2, timeout=120)
    assert disturbed[-1].class_count_.tolist() == [40, 40, 40]


def test_n_jobs_uses_the_active_backend(client, tmp_path, monkeypatch):
    monkeypatch.setattr("ngraph.extraction.chunks.CHUNK_PAIRS", 4000)
    for n_features in (None, 2**14):
        transformer = NGramGraphTransformer(n_features=n_features, n_jobs=2)
        expected = transformer.fit_transform(TEXTS)
        before = client.cluster.scheduler.n_tasks
        with joblib.parallel_config(backend="dask"):
            assert (transformer.fit_transform(TEXTS) != expected).nnz == 0
        assert client.cluster.scheduler.n_tasks > before


def test_summaries(client):
    rows = [(text, TEXTS[row : row + 2]) for row, text in enumerate(NEW)]
    scores = cluster.evaluate(dask.bag.from_sequence(rows, npartitions=3)).compute()
    for metric, expected in SummaryEvaluator().evaluate(*zip(*rows, strict=True)).items():
        assert [each[metric] for each in scores] == pytest.approx(expected)
    command = "evaluate", ROOT / "examples" / "summaries.jsonl", "--show", "summaries"
    before = client.cluster.scheduler.n_tasks
    result = run_cli(*command, "--scheduler", client.scheduler.address)
    assert result.stdout == run_cli(*command).stdout
    assert client.cluster.scheduler.n_tasks > before


@pytest.mark.parametrize(
    "options",
    [
        ["--n-features", 2**14],
        ["--n-features", 2**14, "--measure=evidence"],
        ["--measure", "normalized_value"],
    ],
)
def test_many_files_on_the_command_line(client, options, tmp_path, monkeypatch):
    """From one file, from several and on the cluster, the output is the same."""
    monkeypatch.chdir(tmp_path)
    rows = [
        (text, label.upper() if row % 7 == 0 else label) for row, (text, label) in enumerate(ROWS)
    ]
    parts = {"a.csv": [*rows[:30], ("no label", "")], "b.csv": rows[30:70], "c.csv": rows[70:]}
    for name, part in (parts | {"all.csv": rows}).items():
        pd.DataFrame(part, columns=["text", "label"]).to_csv(name, index=False)
    on_cluster = "--scheduler", client.scheduler.address
    run_cli("train", "all.csv", "-o", "whole", *options)
    run_cli("train", *parts, "-o", "batches", *options)
    result = run_cli("train", *parts, "-o", "cluster", *options, *on_cluster)
    assert "a.csv: skipped 1 row(s)" in result.stderr
    assert "Learned 3 classes from 120 texts" in result.stderr

    def predicted(*arguments):
        result = run_cli("predict", *arguments, "--keep-columns", "--format", "table")
        return result.stdout.splitlines()

    expected = predicted("whole", *parts)
    assert len(expected) == 122
    assert predicted("batches", *parts) == predicted("cluster", *parts, *on_cluster) == expected
    assert "files" in run_cli("predict", "whole", *on_cluster, code=2).stderr
    assert "d.csv" in run_cli("predict", "whole", "d.csv", *on_cluster, code=2).stderr
    run_cli("train", *parts, "-o", "model", "--min-df", 2, *on_cluster, code=2)


def test_bad_data(client):
    with pytest.raises(ValueError, match="TextFile"):
        cluster.fit(["a.csv"])
    with pytest.raises(FileNotFoundError):
        cluster.fit([TextFile("no-such-file.csv")])
