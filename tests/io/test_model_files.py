import io
import json
import pickle
import subprocess
import sys
import warnings
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import (
    LogisticRegression,
    Ridge,
    RidgeClassifier,
    RidgeClassifierCV,
    SGDClassifier,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from support import labelled_texts

from ngraph import CentroidGraphClassifier as Classifier
from ngraph import GraphNoiseRemover, GraphSet, load_model, ops, save_model
from ngraph import NGramGraphTransformer as Graphs
from ngraph.io.models.estimators import rebuild_estimator

TEXTS, LABELS = labelled_texts(30)
UNSEEN = [*labelled_texts(6, seed=1)[0], ""]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "model.ngraph"
    save_model(make_pipeline(Graphs(), Classifier()).fit(TEXTS, LABELS), path)
    return path


def rewrite(path, change, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in (members | change(members)).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("labels", [LABELS, np.arange(30) % 2], ids=["strings", "numbers"])
@pytest.mark.parametrize(
    "steps",
    [
        [Graphs(), Classifier()],
        [
            Graphs(2, 12, window="gauss", pad=True, min_df=2),
            GraphNoiseRemover(),
            Classifier("cosine"),
        ],
        [
            Graphs(1, 2, analyzer="word"),
            "passthrough",
            Classifier("value", sequential=True, rank_weights=(1, 2)),
        ],
        [
            Graphs(dtype=np.float64),
            TfidfTransformer(sublinear_tf=True),
            LinearSVC(C=2, random_state=0),
        ],
        [Graphs(), RidgeClassifier(0.3, class_weight="balanced")],
        [Graphs(), RidgeClassifierCV()],
        [Graphs(), LogisticRegression()],
        [Graphs(), SGDClassifier(random_state=0)],
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)
def test_a_loaded_model_predicts_exactly_and_saves_the_same_bytes(steps, labels, tmp_path):
    model = make_pipeline(*steps).fit(TEXTS, labels)
    save_model(model, tmp_path / "first")
    loaded = load_model(tmp_path / "first")
    assert_array_equal(
        loaded.decision_function(UNSEEN), model.decision_function(UNSEEN), strict=True
    )
    assert_array_equal(loaded.predict(UNSEEN), model.predict(UNSEEN))
    assert repr(loaded) == repr(model)
    for other in (loaded, model.fit(TEXTS, labels)):
        save_model(other, tmp_path / "second")
        assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


def test_regressors_and_unfitted_models(path):
    model = make_pipeline(Graphs(), Ridge()).fit(TEXTS, np.arange(30.0))
    save_model(model, path)
    assert_array_equal(load_model(path).predict(UNSEEN), model.predict(UNSEEN))
    save_model(Classifier("value"), path)
    assert vars(load_model(path)) == vars(Classifier("value"))


@pytest.mark.parametrize("measure", ["auto", "evidence"])
def test_a_loaded_classifier_keeps_learning(measure, path):
    graphs = GraphSet.from_texts(TEXTS)
    save_model(
        expected := Classifier(measure).fit(GraphSet.from_texts(TEXTS[:9]), LABELS[:9]), path
    )
    resumed = load_model(path).partial_fit(graphs[9:], LABELS[9:])
    expected.partial_fit(graphs[9:], LABELS[9:])
    assert resumed.decision_function(graphs) == pytest.approx(expected.decision_function(graphs))


@pytest.mark.parametrize(
    ("corpus", "analyzer"),
    [
        (["a\0b\ud800\udc00c😀", ""], "char"),
        (
            [
                [
                    "\ud800\udc00",
                    "😀",
                    1,
                    "1",
                    2.5,
                    float("inf"),
                    None,
                    (1, ("a",)),
                    b"\0",
                    frozenset("ab"),
                ]
            ],
            "sequence",
        ),
    ],
)
def test_odd_symbols_survive(corpus, analyzer, path):
    graphs = GraphSet.from_texts(corpus, analyzer=analyzer, lmin=1, lmax=2, pad=True)
    for value in (graphs, ops.degrade(graphs[0], graphs[0])):
        save_model(value, path)
        assert load_model(path) == value


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Graphs(preprocessor=str.lower), "callable given as `preprocessor`"),
        (make_pipeline(Graphs(analyzer=str.split).fit(TEXTS)), "callable given as `analyzer`"),
        (make_pipeline(Graphs(), DecisionTreeClassifier()), "Cannot save a DecisionTreeClassifier"),
        (type("NGramGraphTransformer", (Graphs,), {})(), "Cannot save a"),
    ],
)
def test_what_cannot_be_saved_leaves_the_old_file(model, message, path):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        save_model(model, path)
    assert path.read_bytes() == before


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"], ids=["out of disk", "killed"])
def test_an_interrupted_save_leaves_the_old_model(handler, path):
    before = path.read_bytes()
    program = (
        "import resource, signal, sys, ngraph; model = ngraph.load_model(sys.argv[1]);"
        f"signal.signal(signal.SIGXFSZ, signal.{handler});"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000));"
        "ngraph.save_model(model, sys.argv[1])"
    )
    result = subprocess.run([sys.executable, "-B", "-c", program, path], capture_output=True)
    assert result.returncode < 0 if handler == "SIG_DFL" else b"File too large" in result.stderr
    assert path.read_bytes() == before
    assert handler == "SIG_DFL" or list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_saving_keeps_permissions_and_links(path):
    path.chmod(0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    save_model(Classifier(), link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert isinstance(load_model(path), Classifier)


def test_truncated_flipped_and_foreign_files(path):
    whole = path.read_bytes()
    middle = whole.index(b"NUMPY") + 200
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (
        b"",
        whole[: len(whole) // 2],
        whole[:-30],
        flipped,
        pickle.dumps(Classifier()),
    ):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not an ngraph model"):
            load_model(path)


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def edited(old, new):
    return lambda members: {"model.json": members["model.json"].replace(old, new)}


def wild_indices(members):
    steps = json.loads(members["model.json"])["model"]["estimator"]["params"]["steps"]
    node = steps[1][1]["estimator"]["state"]["graphs"]["sparse"]["indices"]
    name = f"{(node['packed']['planes'] if 'packed' in node else node)['array']}.npy"
    return {name: npy(np.load(io.BytesIO(members[name])) + 100)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (edited(b'"version": 3', b'"version": 99'), "version 99.*Upgrade"),
        (edited(b'"CentroidGraphClassifier"', b'"load_model"'), "unknown estimator"),
        (lambda members: {"0.npy": npy(np.array([print], object))}, "damaged"),
        (wild_indices, "out of range"),
        (lambda members: {"0.npy": bytes(70 << 20)}, "unpacks to more than"),
    ],
)
def test_altered_files_are_refused(change, message, path):
    rewrite(path, change, zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match=message):
        load_model(path)


@pytest.mark.parametrize(
    ("name", "params"),
    [("PassiveAggressiveClassifier", {"C": 0.5}), ("LogisticRegression", {"solver": "liblinear"})],
)
def test_a_model_that_scikit_learn_has_retired_still_predicts(name, params):
    state = {"classes_": np.array(list("abc")), "coef_": np.eye(3), "intercept_": np.zeros(3)}
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        model = rebuild_estimator(name, params, state | {"n_features_in_": 3})
    assert model.predict([[0, 2, 0]]).tolist() == ["b"]
    if name == "LogisticRegression":  # one against the rest: sigmoids, scaled to a sum of 1
        assert model.predict_proba([[0, np.log(3), 0]])[0] == pytest.approx([2 / 7, 3 / 7, 2 / 7])
