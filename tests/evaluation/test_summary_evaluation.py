"""SummaryEvaluator, TrainedSummaryEvaluator and the scorer."""

import json
import pickle
import unicodedata
from collections import Counter
from statistics import fmean
from unittest.mock import patch

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from support import ROOT, graph_params, load_rows, reference_cases, texts

from ngraph import SummaryEvaluator, TrainedSummaryEvaluator, load_model, save_model
from ngraph.correlation import summary_level
from ngraph.estimators.evaluator import summary_scorer
from ngraph.evaluation.evaluator import SUMMARY_METRICS
from ngraph.exceptions import ShortTextWarning

EXAMPLES = list(map(json.loads, (ROOT / "examples/summaries.jsonl").read_text().splitlines()))
ROWS = [(row["summary"], row["references"], row["source"]) for row in EXAMPLES]
HUMAN = [row["human"] for row in EXAMPLES]
DOCUMENTS = [row["doc_id"] for row in EXAMPLES]


def small_batches():
    return patch("ngraph.evaluation.rows.BATCH_CHARACTERS", 30)


def rated(name, aspect):
    rows = load_rows(name)
    X = [(row["summary"], row["references"], row["source"]) for row in rows]
    return X, [row["human"][aspect] for row in rows], [row["doc_id"] for row in rows]


def plain_graphf(summary, references):
    def graph(text):
        marked = "".join(
            each if unicodedata.category(each)[0] in "LMN" and not is_han(each)
            else " " if unicodedata.category(each) in ("Cc", "Cf")
            else f" {each} "
            for each in unicodedata.normalize("NFKC", text).casefold()
        )  # fmt: skip
        return plain.graph(" ".join(["", *marked.split(), ""]), lmin=2, lmax=2, dwin=2)

    p, r = (
        fmean(plain.similarity(graph(summary), graph(text), measure) for text in references)
        for measure in ("precision", "recall")
    )
    return 3.25 * p * r / (2.25 * p + r) if p else 0


def is_han(character):
    return unicodedata.name(character, "").startswith("CJK UNIFIED")


def plain_scores(summary, references, params, sequential, jackknife):
    references = [text for text in references if text.strip()] or references
    if jackknife and len(references) > 1:
        own = [i for i, text in enumerate(references) if text == summary]
        sets = [references[:i] + references[i + 1 :] for i in own or range(len(references))]
        return np.mean([plain_scores(summary, s, params, sequential, False) for s in sets], axis=0)
    peer, models = plain.graph(summary, **params), [plain.graph(t, **params) for t in references]
    value, p, r = (
        fmean(plain.similarity(peer, model, measure) for model in models)
        for measure in ("value", "precision", "recall")
    )
    memog = plain.similarity(
        peer, (plain.sequential_centroid if sequential else plain.centroid)(models)
    )
    graphf = plain_graphf(summary, references)
    f_scores = [2 * p * r / (p + r), 5 * p * r / (4 * p + r)] if p else [0, 0]
    return [value, memog, (5.2905 * value + 3.0053 * memog + 0.5866) / 10, p, r, *f_scores, graphf]


@pytest.mark.parametrize("case", reference_cases("summary"))
def test_reference_values(case):
    params = {name: case[name] for name in ("lmin", "lmax", "dwin", "window", "analyzer")}
    evaluator, expected = SummaryEvaluator(sequential=True, **params), case["expected"]
    scores = evaluator.evaluate([case["peer"]], [case["references"]])
    for ours, theirs in [("autosummeng", ""), ("memog", "_sequential"), ("npower", "_sequential")]:
        assert scores[ours][0] == pytest.approx(expected[ours + theirs], abs=1e-9, rel=0)
    each = evaluator.evaluate([case["peer"]] * len(case["references"]), case["references"])
    assert each["autosummeng"] == pytest.approx(expected["value_per_reference"], abs=1e-9, rel=0)


@given(st.data(), graph_params(), st.booleans(), st.booleans())
def test_agrees_with_the_plain_version(data, params, sequential, jackknife):
    pool = st.sampled_from(data.draw(st.lists(texts, min_size=5, max_size=5)))
    rows = data.draw(st.lists(st.tuples(pool, st.lists(pool, min_size=1, max_size=4)), max_size=4))
    with small_batches():
        found = SummaryEvaluator(sequential=sequential, jackknife=jackknife, **params).transform(
            rows
        )
    expected = [plain_scores(*row, params, sequential, jackknife) for row in rows]
    assert found == pytest.approx(np.reshape(expected, (-1, 8)))


@pytest.mark.parametrize(
    "params", [{}, {"jackknife": True, "window": "gauss", "lmin": 2, "lmax": 3}]
)
def test_scores_do_not_depend_on_the_batch(params):
    evaluator = SummaryEvaluator(SUMMARY_METRICS, **params)
    together = evaluator.transform(ROWS)
    assert np.array_equal(together[::5], [evaluator.transform([row])[0] for row in ROWS[::5]])
    with small_batches():
        assert np.array_equal(together[::-1], evaluator.set_params(n_jobs=2).transform(ROWS[::-1]))


def test_each_distinct_text_is_built_once():
    seen = Counter()
    rows = [*ROWS, (ROWS[0][0], ROWS[-1][1])]
    with small_batches():
        SummaryEvaluator(None, preprocessor=lambda text: seen.update([text]) or text).transform(
            rows
        )
    assert Counter(seen.values()) == {1: 30}


def test_any_container_gives_the_same_scores():
    evaluator = SummaryEvaluator("memog")
    summaries, references, _ = zip(*ROWS, strict=True)
    expected = evaluator.evaluate(summaries, references)["memog"].tolist()
    for wrap in (iter, np.array, pd.Series, lambda values: pd.DataFrame(list(values))):
        assert evaluator.evaluate(wrap(summaries), wrap(references))["memog"].tolist() == expected
    frame = pd.DataFrame(EXAMPLES)
    for X in (frame, frame.iloc[:, 2:4].to_numpy(), iter(ROWS)):
        assert evaluator.fit_transform(X)[:, 0].tolist() == expected
    assert evaluator.set_output(transform="pandas").transform(frame)["memog"].tolist() == expected


@pytest.mark.parametrize(
    ("summaries", "references", "message"),
    [
        ("abcd", ["abcd"], "single one"),
        (["a", "b", "c"], [["a"], ["b"]], "3 summaries but 2 lists"),
        (["a", None], ["a", "b"], "summaries: .* position 1"),
        (["a", "b"], ["a", ["b", np.nan]], "references of summary 1: .* position 1"),
        (["a", "b"], ["a", None], "references of summary 1"),
        (["a", "b"], ["a", []], "Summary 1 has no reference"),
    ],
)
def test_bad_input(summaries, references, message):
    with pytest.raises(ValueError, match=message):
        SummaryEvaluator().evaluate(summaries, references)


def test_bad_rows_and_parameters():
    with pytest.raises(ValueError, match="Row 0 is 'ab'"):
        SummaryEvaluator().transform(["ab"])
    for metrics in ("rouge", [], 3):
        with pytest.raises(ValueError, match="'autosummeng'"):
            SummaryEvaluator(metrics).fit()
    with pytest.raises(ValueError, match="GroupKFold"):
        SummaryEvaluator().score(ROWS[::3], HUMAN[::3])
    with pytest.raises(ValueError, match="at most 100 references"):
        SummaryEvaluator(jackknife=True).evaluate(["abcd"], [["abcde"] * 101])


def test_short_texts_score_zero_with_one_warning():
    with pytest.warns(ShortTextWarning, match="1 of 2 .* position 1.* `pad=True`") as caught:
        scores = SummaryEvaluator(SUMMARY_METRICS).evaluate(["", "ab"], ["abcd", "ab"])
    assert len(caught) == 1
    assert scores.pop("npower") == pytest.approx(0.05866)
    for metric in ("graphf", "graphf_precision", "graphf_recall"):
        assert scores.pop(metric).tolist() == [0, 1]
    assert not np.any(list(scores.values()))


def test_signature():
    def settings(*metrics):
        evaluator = SummaryEvaluator(*metrics, lmax=4, lowercase=True, jackknife=True)
        return evaluator.signature().partition("|version:")[0]

    usual = "lmin:3|lmax:4|dwin:3|window:symmetric|analyzer:char|lowercase|jackknife"
    fixed = "graphf(lmin:2,lmax:2,dwin:2,casefold,beta:1.5)"
    assert settings("f1") == usual
    assert settings("graphf") == f"{fixed}|jackknife"
    assert settings() == f"{fixed}|{usual}"


def test_graphf_is_the_default_score_everywhere():
    rows, human = [("THE FERRY SANK", "the ferry sank"), ("the ferry", "the ferry sank")], [2, 1]
    assert SummaryEvaluator().score(rows, human) == 1  # only graphf ignores letter case
    assert SummaryEvaluator(None).score(rows, human) == -1
    assert SummaryEvaluator(["f1", "graphf"]).score(rows, human) == -1
    summaries, references, _ = zip(*ROWS, strict=True)
    expected = SummaryEvaluator("graphf").transform(ROWS).mean()
    assert summary_scorer()(Lead(999), summaries, references) == pytest.approx(expected)


def test_a_score_that_ignores_a_given_parameter_warns():
    with pytest.warns(UserWarning, match="graphf.* ignores `lmin`"):
        SummaryEvaluator(lmin=2).score(ROWS, HUMAN)
    with pytest.warns(UserWarning, match="graphf.* ignores `dwin`"):
        summary_scorer(dwin=1)


def test_explain():
    coverage = SummaryEvaluator(lowercase=True).explain("The ferry", ["<b>the FERRY", "nothing"])
    assert [span.text for span in coverage.references[0].spans(0.1)] == ["the FERRY"]
    assert not coverage.references[1].strengths.any()
    assert coverage.summary.strengths.tolist() == [1] * 9
    assert "&lt;b&gt;" in coverage._repr_html_()
    assert "\x1b[" in coverage.to_ansi()


def test_grid_search_and_pipelines():
    search = GridSearchCV(SummaryEvaluator("autosummeng"), {"lmin": [60, 3]}, cv=GroupKFold(2))
    search.fit(ROWS, HUMAN, groups=DOCUMENTS)
    assert search.best_params_ == {"lmin": 3}
    assert search.score(ROWS, HUMAN) == pytest.approx(7 / 9)
    assert make_pipeline(SummaryEvaluator(), Ridge(0.01)).fit(ROWS, HUMAN).score(ROWS, HUMAN) > 0.5


class Lead(BaseEstimator):
    def __init__(self, length=10):
        self.length = length

    def fit(self, X, y):
        return self

    def predict(self, X):
        return [text[: self.length] for text in X]


def test_the_scorer_tunes_a_summariser():
    _, references, sources = zip(*ROWS[::3], strict=True)
    references = [each[: 1 + place % 2] for place, each in enumerate(references)]
    for metric, best in [("autosummeng", 120), ("recall", 999)]:
        scoring = summary_scorer(metric, lowercase=True)
        search = GridSearchCV(Lead(), {"length": [10, 120, 999]}, scoring=scoring, cv=2)
        assert search.fit(sources, references).best_params_ == {"length": best}


@pytest.fixture(scope="module")
def trained():
    return TrainedSummaryEvaluator().fit(ROWS[:12], HUMAN[:12])


def test_predictions_do_not_depend_on_the_batch(trained):
    rows = [*ROWS, ("", ["?"], ""), ("暴风雨。港口关闭。", ["港口关闭了。"], "\ud800")]
    together = trained.predict(rows)
    assert np.isfinite(together).all()
    assert together[1::3].tolist() == [trained.predict([row])[0] for row in rows[1::3]]
    assert together[-2] == trained.predict(rows[-2:-1])[0]
    assert trained.score(ROWS[:12], HUMAN[:12]) > 0.6
    assert trained.predict([]).shape == (0,)


def test_round_trips(trained, tmp_path):
    save_model(trained, tmp_path / "trained")
    for copy in (load_model(tmp_path / "trained"), pickle.loads(pickle.dumps(trained))):
        assert np.array_equal(copy.predict(ROWS), trained.predict(ROWS))
    save_model(SummaryEvaluator(["f2"], lmin=2), tmp_path / "plain")
    assert repr(load_model(tmp_path / "plain")) == "SummaryEvaluator(lmin=2, metrics=['f2'])"


def test_sources_are_all_or_nothing(trained):
    pairs = [row[:2] for row in ROWS]
    with pytest.raises(ValueError, match="trained with sources"):
        trained.predict(pairs)
    with pytest.raises(ValueError, match=r"sources: .* position 1"):
        clone(trained).fit([ROWS[0], pairs[1]], [1, 2])
    without = clone(trained).fit(pairs, HUMAN)
    assert np.array_equal(without.predict(pairs), without.predict(ROWS))


def test_learns_from_one_summary_a_document():
    some = [0, 5, 6, 11, 12, 17]
    model = TrainedSummaryEvaluator().fit([ROWS[i] for i in some], [HUMAN[i] for i in some])
    assert model.score(ROWS, HUMAN) > 0.6


@pytest.mark.parametrize(
    ("params", "y", "message"),
    [
        ({"alpha": 0}, [1, 2], "alpha"),
        ({}, [1], "each of 2 rows"),
        ({}, [1, None], "Row 1"),
        ({}, [1, 1], "different human scores"),
    ],
)
def test_bad_training(params, y, message):
    with pytest.raises(ValueError, match=message):
        TrainedSummaryEvaluator(**params).fit(ROWS[:2], y)


@pytest.mark.parametrize(
    ("name", "aspect", "floor"),
    [("summeval", "relevance", 0.29), ("realsumm", "litepyramid_recall", 0.35)],
)
def test_recall_agrees_with_people(name, aspect, floor):
    X, y, _ = rated(name, aspect)
    assert SummaryEvaluator("recall").score(X, y) >= floor


def test_the_whole_source_does_not_win():
    X, _, documents = rated("summeval", "relevance")
    evaluator = SummaryEvaluator("autosummeng")
    scores = pd.Series(evaluator.transform(X)[:, 0]).groupby(documents)
    copies = pd.Series(evaluator.transform([(s, r) for _, r, s in X])[:, 0]).groupby(documents)
    assert (copies.max() < scores.max()).all()


@pytest.mark.slow
def test_training_agrees_with_people():
    X, y, documents = rated("newsroom", "informativeness")
    scores = cross_val_predict(TrainedSummaryEvaluator(), X, y, groups=documents, cv=GroupKFold(5))
    assert summary_level(scores, y, documents) >= 0.62


def test_a_frames_columns_are_never_taken_against_their_names():
    evaluator = SummaryEvaluator("recall")
    columns = {"summary": "abcde", "reference_1": "abcdef", "reference_2": ["abcde", None, ""]}
    assert evaluator.transform(pd.DataFrame(columns)).tolist() == [[0.75], [0.5], [0.5]]
    frame = pd.DataFrame({"prediction": ["abcde"], "reference": ["abcdef"]})
    assert evaluator.transform(frame).tolist() == [[0.5]]
    assert evaluator.transform(frame[["reference", "prediction"]]).tolist() == [[0.5]]
    with pytest.raises(ValueError, match="Name them summary and references"):
        evaluator.transform(frame.set_axis(["gold", "mine"], axis=1))


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [
        ("The ferry's late, STRASSE 5.", " the  ferry ' s\nlate , Straße ５ .", {}),
        ("渡轮停航了。", "渡 轮 停航 了 。", {}),
        ("a", "A", {"lmin": 5}),
        ("ΚΑΛΟΣ", "καλός", {"strip_accents": True}),
        ("<t>ferry", "ferry", {"preprocessor": lambda text: text.removeprefix("<t>")}),
    ],
)
def test_graphf_ignores_case_and_spacing(first, second, options):
    assert SummaryEvaluator("graphf", **options).transform([(first, second)]).tolist() == [[1]]


def test_graphf_comes_after_the_older_scores(tmp_path):
    save_model(SummaryEvaluator(), tmp_path / "model")
    evaluator = load_model(tmp_path / "model")
    assert evaluator.get_feature_names_out()[-1] == "graphf"
    assert np.array_equal(evaluator.transform(ROWS)[:, :7], SummaryEvaluator(None).transform(ROWS))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "aspect", "floor"),
    [("summeval", "relevance", 0.295), ("realsumm", "litepyramid_recall", 0.33)],
)
def test_graphf_agrees_with_people(name, aspect, floor):
    X, human, _ = rated(name, aspect)
    assert SummaryEvaluator("graphf").score(X, human) >= floor


def test_a_blank_reference_is_a_missing_one():
    references = [["the ferry is late"], ["", "the ferry is late", " "], ["", " "]]
    scores = SummaryEvaluator().evaluate(["the ferry is late"] * 3, references)
    assert scores["graphf"].tolist() == scores["autosummeng"].tolist() == [1, 1, 0]
