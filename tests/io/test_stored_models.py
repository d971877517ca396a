"""Files of every released format version keep opening, and predict what they did."""

import json
import zipfile

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from write_models import FOLDER, observe

import ngraph
from ngraph.io.models.archive import FORMAT_VERSION


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/*.ngraph")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_model_predicts_as_recorded(path):
    record = json.loads(path.with_suffix(".json").read_text())
    found = observe(ngraph.load_model(path), record["method"], record["arguments"])
    if np.asarray(record["expected"]).dtype.kind == "f":  # other processors round differently
        np.testing.assert_allclose(found, record["expected"], rtol=1e-5, atol=1e-7)
    else:
        assert found == record["expected"]


def test_every_estimator_has_a_stored_file():
    documents = b""
    for path in (FOLDER / f"version-{FORMAT_VERSION}").glob("*.ngraph"):
        with zipfile.ZipFile(path) as archive:
            documents += archive.read("model.json")
    public = [getattr(each, name) for each in (ngraph, ngraph.semantics) for name in each.__all__]
    names = [kind.__name__ for kind in public if BaseEstimator in getattr(kind, "__mro__", ())]
    assert [name for name in names if f'"class": "{name}"'.encode() not in documents] == []
