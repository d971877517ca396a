"""Position tags, DNA through the command line, and language identification."""

import csv
import io
import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from support import ROOT, load_rows, run_cli

import ngraph
from ngraph import LikelihoodGraphClassifier, NGramGraphTransformer, PositionTagger

SITES = ROOT / "examples" / "sites.fasta"
BY_DESCRIPTION = "--label-column", "description"


@pytest.mark.parametrize(
    ("options", "document", "expected"),
    [
        ({}, [None, (1, 2)], [(0, None), (1, (1, 2))]),
        ({}, "", []),
        ({"width": 2}, "abc", [(0, "a"), (0, "b"), (1, "c")]),
        ({"analyzer": "word", "lowercase": True}, "Go, On", [(0, "go"), (1, "on")]),
        ({"strip_accents": True}, "é", [(0, "e")]),
    ],
)
def test_tags(options, document, expected):
    assert PositionTagger(**options).fit_transform(iter([document])) == [expected]


def test_a_bare_string_is_refused():
    with pytest.raises(ValueError, match="single one"):
        PositionTagger().transform("ACGT")


def test_only_positions_tell_where_a_motif_is():
    def accuracy(*options):
        result = run_cli("crossval", SITES, *BY_DESCRIPTION, "--format", "json", *options)
        return json.loads(result.stdout)["accuracy"]

    assert accuracy("--positions", "--lmin", 1) > 0.95
    assert accuracy() < 0.75


def test_train_and_predict_on_fasta(tmp_path):
    model, new = tmp_path / "sites.ngraph", tmp_path / "new.fasta"
    run_cli("train", SITES, *BY_DESCRIPTION, "--positions", "--lmin", 1, "--output", model)
    new.write_text(">one\ncccccccccccccAGG\nTAAGCCCCCCCCCC\n>two\nCCAGGTAAG" + "C" * 21 + "\n")
    rows = csv.DictReader(io.StringIO(run_cli("predict", model, new).stdout))
    assert [row["label"] for row in rows] == ["centred", "shifted"]


@pytest.mark.slow
def test_splice_junctions():
    distinct = {row["text"]: row["label"] for row in reversed(load_rows("splice"))}
    model = make_pipeline(
        PositionTagger(), NGramGraphTransformer(1, analyzer="sequence"), LogisticRegression()
    )
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(model, list(distinct), list(distinct.values()), cv=folds).mean() >= 0.955


def test_likelihoods(tmp_path):
    model = make_pipeline(NGramGraphTransformer(1, dwin=1), LikelihoodGraphClassifier(0.25))
    model.fit(["abab", "ac", "ac"], ["x", "x", "y"])
    ngraph.save_model(model, tmp_path / "model")
    # x holds ab three times and ac once; a quarter of the probability is shared by two edges.
    joint = np.array([[2 * 0.6875, 0.125], [2 * 0.3125, 0.875], [2, 1]])
    found = ngraph.load_model(tmp_path / "model").predict_proba(["ab", "ac", "zz"])
    assert found == pytest.approx(joint / joint.sum(axis=1, keepdims=True))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_likelihood_classifier_passes_the_common_checks():
    check_estimator(LikelihoodGraphClassifier())


@pytest.mark.slow
def test_languages():
    texts = {row["label"]: row["text"] for row in load_rows("udhr")}
    model = make_pipeline(
        NGramGraphTransformer(1, 4, 1, window="nonsymmetric"),
        LikelihoodGraphClassifier(),
    ).fit([text[: len(text) // 2] for text in texts.values()], list(texts))
    pieces = [
        (text[start : start + 60], label)
        for label, text in texts.items()
        for start in range(len(text) // 2, len(text) - 59, 60)
    ]
    assert model.score(*map(list, zip(*pieces, strict=True))) >= 0.96
