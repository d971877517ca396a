"""``verbose`` shows progress on standard error, and warnings name the user's own line."""

import re

import pytest
from sklearn.pipeline import make_pipeline
from support import labelled_texts

from ngraph import CentroidGraphClassifier, NGramGraphTransformer, fit_stream, linear_pipeline
from ngraph.exceptions import ShortTextWarning

TEXTS, LABELS = labelled_texts(60)


def default(**params):
    return make_pipeline(NGramGraphTransformer(**params), CentroidGraphClassifier(**params))


@pytest.mark.parametrize("make", [default, linear_pipeline])
def test_each_long_step_has_a_bar_that_fills(make, capsys):
    make().fit(TEXTS, LABELS).predict(TEXTS)
    assert capsys.readouterr() == ("", "")
    model = make(verbose=True).fit(TEXTS, LABELS)
    out, err = capsys.readouterr()
    assert not out
    assert set(re.findall(r"(\w[\w ]*): 100%", err)) == {"Building graphs", "Learning"}
    model.predict(TEXTS[:7])
    assert "7/7" in capsys.readouterr().err


def test_a_stream_counts_its_rows(capsys):
    fit_stream(zip(TEXTS, LABELS, strict=True), default(), verbose=True)
    assert re.search(r"Reading: 60.*Training: 100%.* 60/60", capsys.readouterr().err, re.DOTALL)


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(ShortTextWarning) as caught:
        default().fit(TEXTS, LABELS).score(["a", TEXTS[0]], LABELS[:2])
    assert [each.filename for each in caught] == [__file__]
