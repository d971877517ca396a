"""PolarityClassifier on words, senses and sentences."""

import pickle

import pytest
from semantics_support import wordnet
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import StratifiedKFold, cross_val_score
from support import load_rows
from write_models import FOLDER

from ngraph import load_model, save_model
from ngraph.semantics import PolarityClassifier, Thesaurus

ENTRIES = {
    "joy": "a feeling of great pleasure",
    "agony": "a feeling of severe pain",
    "ache": "a dull pain",
    "smart": ["elegant, a pleasure to look at", "to give a stinging pain"],
    "wound": "a stinging cut",
    "suit": "elegant clothes to look at",
}
SEEDS = ["joy", "agony", "ache", "unheard-of"], ["pos", "neg", "neg", "pos"]


def test_senses_and_sentences():
    words = Thesaurus(ENTRIES)
    model = PolarityClassifier(words).fit(*SEEDS)
    assert model.predict(words.senses("smart")).tolist() == ["pos", "neg"]
    sentences = ["A smart suit.", "The wound will smart.", "It isn't a joy.", "No, a joy!"]
    assert model.predict(sentences).tolist() == ["pos", "neg", "neg", "pos"]
    votes = model.explain(sentences[1])
    assert [vote.sense.key for vote in votes] == ["wound#1", "smart#2"]
    assert sum(vote.score for vote in votes) == pytest.approx(model.decision_function(sentences)[1])


def test_a_seed_word_votes_for_its_own_class_whatever_its_gloss_says():
    entries = ENTRIES | {"bliss": "great pleasure", "tonic": "what ends a dull or severe pain"}
    words, labels = [*SEEDS[0], "bliss", "Tonic"], [*SEEDS[1], "pos", "pos"]
    model = PolarityClassifier(entries).fit(words, labels)
    assert model.seeds_ == {"ache": -1, "agony": -1, "bliss": 1, "joy": 1, "tonic": 1}
    sense = model.decision_function(Thesaurus(entries).senses("tonic"))[0]
    scores = model.decision_function(["What a TONIC!", "It is no tonic."])
    assert scores == pytest.approx([((1 + sense**3) / 2) ** (1 / 3) * sign for sign in (1, -1)])


def test_a_seed_of_both_classes_has_no_vote():
    model = PolarityClassifier(ENTRIES).fit(["joy", "ache", "smart", "Smart"], [1, 0, 1, 0])
    assert model.seeds_ == {"ache": -1, "joy": 1}


def test_what_follows_but_decides():
    model = PolarityClassifier(ENTRIES).fit(["joy", "agony"], ["pos", "neg"])
    assert model.predict(["A joy, but agony.", "Agony, BUT a joy."]).tolist() == ["neg", "pos"]
    apart, plain = model.decision_function(["A joy. But agony.", "A joy and agony."])
    assert apart == pytest.approx(plain)


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_model_scores_sentences_as_it_did(version, tmp_path):
    model = load_model(FOLDER / f"version-{version}" / "polarity.ngraph")
    save_model(model, tmp_path / "model")
    for each in model, load_model(tmp_path / "model"):
        assert each.decision_function(["A joy, but an ache."]) == pytest.approx(
            [-0.0025758], abs=1e-6
        )


def test_what_is_unknown_scores_zero():
    model = PolarityClassifier(ENTRIES).fit(*SEEDS)
    scores = model.decision_function(["", "xyzzy", "Nothing known here.", "joyful"])
    assert scores[:3].tolist() == [0, 0, 0]
    assert scores[3] > 0
    assert model.predict(["xyzzy"]).tolist() == ["neg"]
    assert model.predict([]).tolist() == []


def test_each_parameter_changes_the_scores():
    model = PolarityClassifier(ENTRIES)
    scores = {
        clone(model).set_params(**params).fit(*SEEDS).decision_function(["smart"])[0]
        for params in ({}, {"measure": "normalized_value"}, {"form": "published"})
    }
    assert len(scores) == 3


def test_bad_input_is_explained():
    model = PolarityClassifier(ENTRIES)
    with pytest.raises(NotFittedError):
        model.predict(["joy"])
    for words, labels, message in [
        (["joy", "ache"], [1, 1], "two classes"),
        (["joy", "xyzzy"], ["pos", "neg"], "seed words for 'neg'"),
        (["joy", None], [0, 1], "position 1"),
        ("joy", [0], "single one"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(words, labels)


@pytest.mark.slow
@pytest.mark.parametrize(
    "thesaurus", [lambda: ENTRIES, lambda: Thesaurus(ENTRIES, lmin=2), wordnet]
)
def test_round_trip(thesaurus, tmp_path):
    model = PolarityClassifier(thesaurus()).fit(*SEEDS)
    save_model(model, tmp_path / "polarity.ngraph")
    expected = model.decision_function(list(ENTRIES))
    assert expected.any()
    for copy in (load_model(tmp_path / "polarity.ngraph"), pickle.loads(pickle.dumps(model))):
        assert copy.decision_function(list(ENTRIES)) == pytest.approx(expected)


@pytest.mark.slow
def test_accuracy_on_the_opinion_lexicon():
    rows = [row for row in load_rows("opinion_lexicon") if row["word"] in wordnet()]
    words, labels = ([row[field] for row in rows] for field in ("word", "label"))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(PolarityClassifier(), words, labels, cv=folds).mean() >= 0.90
