"""What users build around our steps is saved and explained; damaged files are noticed."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from support import labelled_texts
from write_models import FOLDER

import ngraph
from ngraph import CentroidGraphClassifier as Classifier
from ngraph import NGramGraphTransformer as Graphs
from ngraph.exceptions import ModelFileError, ModelRebuildError
from ngraph.io.models.packing import pack, unpack


def pipeline(*steps):
    return make_pipeline(Graphs(), *steps)


def f1_of(label):
    return make_scorer(f1_score, pos_label=label)


WRAPPERS = {
    "union": make_pipeline(make_union(Graphs(), Graphs(1, analyzer="word")), Classifier()),
    "one against rest": pipeline(OneVsRestClassifier(Classifier())),
    "one against rest, outside": OneVsRestClassifier(pipeline(LinearSVC())),
    "sigmoid": pipeline(CalibratedClassifierCV(Classifier(), cv=StratifiedKFold(2))),
    "sigmoid of decisions": CalibratedClassifierCV(pipeline(Classifier("evidence")), cv=2),
    "isotonic": CalibratedClassifierCV(
        pipeline(Classifier()), method="isotonic", ensemble=False, cv=2
    ),
    "threshold": TunedThresholdClassifierCV(ngraph.linear_pipeline(), cv=2),
    "threshold of the first class": pipeline(
        TunedThresholdClassifierCV(LinearSVC(), scoring=f1_of("food"), cv=2)
    ),
}


def reloaded(model, folder):
    """Twice, as a loaded model must save again."""
    for _ in range(2):
        ngraph.save_model(model, folder / "model")
        model = ngraph.load_model(folder / "model")
    return model


def assert_alike(first, second, X):
    assert_array_equal(first.predict(X), second.predict(X))
    for method in ("predict_proba", "decision_function"):
        assert hasattr(first, method) == hasattr(second, method)
        if hasattr(first, method):
            assert_allclose(getattr(first, method)(X), getattr(second, method)(X), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "n_classes"),
    [(name, n) for name in WRAPPERS for n in (2, 3)[: 2 - ("threshold" in name)]],
)
def test_a_wrapper_is_saved_and_explained(name, n_classes, tmp_path):
    model = clone(WRAPPERS[name]).fit(*labelled_texts(60, n_classes))
    loaded = reloaded(model, tmp_path)
    assert_alike(model, loaded, [*labelled_texts(40, seed=1)[0], "the other", "some oven storm"])
    # As long as the training texts: an isotonic curve is 0 below the scores that it has seen.
    text = "simmer garlic and butter with flour oven simmer butter flour garlic"
    for each in (model, loaded):
        why = ngraph.explain(each, text, top=10**6)
        assert why.label == "food"
        assert why.highlighted.text == text
        assert why.highlighted.strengths.sum() == pytest.approx(
            sum(e.weight for e in why.edges), rel=1e-4
        )
        assert why.edges[0].weight > 0 < why.margin
        *ends, _ = ngraph.strongest_edges(each, "food")[0]
        rows = zip(*labelled_texts(60, n_classes), strict=True)
        holders = [label for text, label in rows if all(x.strip("\u0387") in text for x in ends)]
        assert holders.count("food") > 2 / 3 * len(holders)


def test_one_against_rest_with_several_labels(tmp_path):
    texts, labels = labelled_texts(60)
    indicator = np.array(
        [[label == "sea", "butter" in text] for text, label in zip(texts, labels, strict=True)]
    )
    model = pipeline(OneVsRestClassifier(LogisticRegression())).fit(texts, indicator * 1)
    assert_alike(model, reloaded(model, tmp_path), texts)
    assert ngraph.explain(model, "butter", 1).edges[0].weight > 0


@pytest.mark.parametrize("last", [Classifier(), LogisticRegression()], ids=repr)
@pytest.mark.parametrize(
    "numbers", [["size"], make_column_selector("^size")], ids=["list", "selector"]
)
def test_a_table_of_texts_and_other_columns(last, numbers, tmp_path):
    bodies, labels = labelled_texts(60)
    frame = pd.DataFrame({"title": [body[:12] for body in bodies], "body": bodies})
    frame = frame.assign(
        size=frame.body.str.len(), desk=list("ab") * 30, floor=[1, 2, 3] * 20, age=1.5, flag=1
    )
    columns = ColumnTransformer(
        [
            ("title", Graphs(2), "title"),
            ("body", make_pipeline(Graphs(), ngraph.EdgeWeighter()), "body"),
            ("size", StandardScaler(), numbers),
            ("age", MinMaxScaler(), [5]),
            ("kind", OneHotEncoder(handle_unknown="ignore"), ["desk", "floor"]),
        ],
        remainder="passthrough",
        transformer_weights={"title": 0.5},
    )
    model = make_pipeline(columns, clone(last)).fit(frame, labels)
    loaded = reloaded(model, tmp_path)
    assert_alike(model, loaded, frame.assign(desk=list("abc") * 20).iloc[::-1, ::-1])
    assert_array_equal(loaded[0].get_feature_names_out(), model[0].get_feature_names_out())
    assert_alike(model, clone(loaded).fit(frame, labels), frame)
    for each in (model, loaded):
        why = ngraph.explain(each, frame[1:2], top=10**6)
        assert (why.label, why.highlighted.text) == ("food", f"{frame.title[1]}\n{bodies[1]}")
        assert ("kind", "floor_2") in [edge[:2] for edge in why.edges]
    with pytest.raises(ValueError, match="one of its rows"):
        ngraph.explain(model, "a text")


@pytest.mark.parametrize("dtype", ["u1", "i4", "i8", "f4", "?"])
def test_packing_loses_nothing(dtype):
    steps = np.random.default_rng(0).integers(0, 2, 5000)
    for values in (steps, (steps.cumsum() - 900) % 1000 - 200):
        planes, differences = pack(array := values.astype(dtype))
        assert_array_equal(unpack(planes, array.dtype.str, differences), array, strict=True)
    assert pack(np.random.default_rng(0).random(5000)) is None


def test_a_nearly_empty_table_still_opens(tmp_path):
    model = make_pipeline(Graphs(n_features=2**23), Classifier()).fit(["abcde", "vwxyz"], [0, 1])
    assert reloaded(model, tmp_path).predict(["wxyz"]).tolist() == [1]


# These have no partner that they could disagree with.
FREE_LENGTHS = {
    "selector",
    "profile",
    "symbolizer",
    "grids",
    "series",
    "clustering",
    "calibrated",
    "columns",
}


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(FOLDER.glob("*/*.ngraph")) if path.stem not in FREE_LENGTHS],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_an_array_cut_short_is_noticed_on_loading(path, tmp_path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for name in members.keys() - {"model.json"}:
        if (array := np.load(io.BytesIO(members[name]))).size < 2:
            continue
        np.save(shorter := io.BytesIO(), array[..., :-1])
        with zipfile.ZipFile(tmp_path / "model", "w") as archive:
            for each, content in (members | {name: shorter.getvalue()}).items():
                archive.writestr(each, content)
        with pytest.raises(ModelFileError):
            ngraph.load_model(tmp_path / "model")


def test_a_bug_in_loading_is_not_called_damage(monkeypatch):
    def broken(*arguments):
        raise ValueError("resize is read-only")

    monkeypatch.setattr(Classifier, "_import_state", broken)
    with pytest.raises(ModelRebuildError, match="keep it"):
        ngraph.load_model(FOLDER / "version-1" / "evidence.ngraph")
