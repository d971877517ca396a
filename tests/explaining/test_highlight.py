"""Strengths per character, and their renderings."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ngraph import NGramGraph
from ngraph.explaining.highlight import Highlighted, highlight

pytestmark = pytest.mark.filterwarnings("ignore::ngraph.exceptions.ShortTextWarning")


def marked(text, known, **params):
    vocabulary = NGramGraph.from_text(known, **params).vocabulary
    return highlight(text, vocabulary, np.ones(len(vocabulary)), combine="mean").to_plain(1e-9)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text("abİΣé\u0301\u1100\u1161 \n", max_size=14),
    st.fixed_dictionaries(
        {
            "lmin": st.integers(1, 2),
            "lmax": st.integers(2, 4),
            "dwin": st.integers(1, 3),
            "window": st.sampled_from(["symmetric", "nonsymmetric", "gauss"]),
            "analyzer": st.sampled_from(["char", "word", "sequence"]),
            "lowercase": st.booleans(),
            "strip_accents": st.booleans(),
            "pad": st.booleans(),
        }
    ),
)
def test_the_strengths_add_up_to_the_values_of_the_edges(text, params):
    vocabulary = NGramGraph.from_text(text, **params).vocabulary
    values = np.arange(1.0, len(vocabulary) + 1)
    shown = highlight(text, vocabulary, values)
    assert len(shown.strengths) == len(shown.text)
    assert shown.text == text or params["analyzer"] == "sequence"
    if not (params["pad"] and params["lmin"] == 1):  # there an edge can be padding alone
        assert shown.strengths.sum() == pytest.approx(values.sum())


def test_literal_strengths():
    vocabulary = NGramGraph.from_text("abc", lmin=1, dwin=1).vocabulary
    assert highlight("abcx", vocabulary, np.array([2, 4])).strengths.tolist() == [1, 3, 2, 0]
    means = highlight("abcx", vocabulary, lambda columns: 2 + 2 * columns, combine="mean")
    assert means.strengths.tolist() == [2, 3, 2, 0]


def test_marks_fall_on_the_text_as_written():
    assert marked("İİ e\u0301te\u0301s!", "étés", lowercase=True) == "İİ [e\u0301te\u0301s]!"
    assert marked("-ΟΔΟΣ-", "οδός", lowercase=True, strip_accents=True) == "-[ΟΔΟΣ]-"
    assert marked("x, big  cat!", "big cat", analyzer="word", lmin=1) == "x, [big]  [cat]!"
    assert marked("<ab>cd!", "abcd", preprocessor=lambda t: t.replace(">", "")) == "<[abcd]!"
    assert marked([7, 10, 20], [10, 20], analyzer="sequence", lmin=1) == "7 [10] [20]"


def test_text_stays_text():
    shown = Highlighted("<b>\x1b\n\\1", np.array([1, 1, 1, 0, -1, -1, -1]), title="<i>")
    assert "<b>&lt;i&gt;</b>" in shown._repr_html_()
    assert '0.60)">&lt;b&gt;</span>\\x1b' in shown._repr_html_()
    assert shown.to_ansi() == (
        "<i>\n\x1b[38;5;16;48;5;75m<b>\x1b[0m\\x1b\n\x1b[38;5;16;48;5;208m\\1\x1b[0m"
    )
    assert str(Highlighted("", np.zeros(0))) == ""
