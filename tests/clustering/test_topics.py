"""find_topics, and the parts of the clustering engine."""

import random
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import random_array
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.preprocessing import normalize
from support import labelled_texts, load_split

from ngraph import GraphSet, find_topics
from ngraph.clustering import model, partition, similarity, topics
from ngraph.clustering.naming import name_groups
from ngraph.exceptions import InputError

TEXTS, LABELS = labelled_texts(90)
ROWS = normalize(random_array((30, 50), density=0.2, format="csr", dtype="f4", rng=0))


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_centred_cosines(share):
    centred = ROWS.toarray() - ROWS.toarray().mean(axis=0)
    with patch.multiple(similarity, _COMMON_SHARE=share, _DENSE_COLUMNS=7):
        found = similarity.centre(similarity.all_cosines(ROWS))
    assert_allclose(found, centred @ centred.T, atol=1e-5)


def test_the_only_two_like_texts_have_like_profiles():
    graphs = GraphSet.from_texts(["the ferry is late", "a late ferry", "butter", "xyzzy", ""])
    expected = np.zeros((5, 5))
    expected[:2, :2] = 1
    assert_allclose(similarity.profile_similarities(graphs.matrix), expected, atol=1e-6)


def test_held_out_scores_are_those_of_a_model_without_the_item():
    cosines, labels = similarity.centre(similarity.all_cosines(ROWS)), np.arange(30) % 3
    ridge, targets = partition._Ridge(cosines.copy(), 3), np.eye(3)[labels]
    plain = KernelRidge(partition._RIDGE, kernel="precomputed")
    for item, scores in enumerate(ridge.held_out_scores(labels)):
        rest = np.arange(30) != item
        plain.fit(cosines[rest][:, rest], targets[rest])
        assert_allclose(scores, plain.predict(cosines[[item]][:, rest])[0], atol=1e-5)
    assert_allclose(
        ridge.coefficients(labels), plain.fit(cosines, targets - 1 / 3).dual_coef_, 1e-3
    )


def test_topics_have_sizes_names_and_typical_texts():
    found = find_topics(pd.Series(TEXTS, index=range(90, 0, -1)), 3, n_phrases=2)
    assert adjusted_mutual_info_score(LABELS, found.labels) > 0.6
    assert found.sizes.tolist() == np.bincount(found.labels).tolist() == sorted(found.sizes)[::-1]
    words = {"sea": "harbour ferry island storm anchor", "food": "butter flour oven simmer garlic"}
    words["sport"] = "striker penalty league referee corner"
    for topic, (phrases, typical) in enumerate(zip(found.phrases, found.typical, strict=True)):
        assert len(phrases) == 2
        assert set(" ".join(phrases).split()) <= set(words[LABELS[typical]].split())
        assert found.typicality[typical] == found.typicality[found.labels == topic].max()
    assert find_topics(iter(TEXTS), 3).labels.tolist() == found.labels.tolist()


def test_typicality_is_the_cosine_with_the_topics_other_texts():
    texts = [text.rpartition(" ")[0] for text in TEXTS] * 2  # so that every edge counts
    found = find_topics(texts, 3)
    rows = found._sample.rows.toarray()
    others = (found.labels[:, None] == found.labels) @ rows - rows
    assert_allclose(found.typicality, (rows * normalize(others)).sum(axis=1), atol=1e-4)


def test_outliers_are_the_least_typical():
    strangers = ["a quiet ferry voyage by moonlight, with violins", "日本語", "", " \n"]
    found = find_topics(TEXTS + strangers, 3)
    assert found.labels[-3:].tolist() == [-1] * 3
    assert found.typicality[-3:].tolist() == [0] * 3
    assert 0 < found.typicality[-4] < found.typicality[:-4].min()
    assert found.sizes.sum() == 91


def test_texts_beyond_the_sample_are_assigned_alike_in_any_batches():
    texts, labels = labelled_texts(600)
    with patch.object(model, "_SAMPLE_SIZE", 150):
        whole = find_topics(texts, 3)
        with patch.object(topics, "_BATCH_CHARACTERS", 5000):
            batched = find_topics(texts, 3, n_jobs=2)
    assert len(whole._sample.positions) == 150
    assert adjusted_mutual_info_score(labels, whole.labels) > 0.6
    assert np.array_equal([whole.labels, whole.typicality], [batched.labels, batched.typicality])


def test_copies_do_not_take_up_the_topics():
    stock = [f"{text} thanks" for text in TEXTS[:12]] * 30
    found = find_topics(TEXTS + stock, 3)
    assert adjusted_mutual_info_score(LABELS, found.labels[:90]) > 0.6


@pytest.mark.parametrize(("n_texts", "n_topics"), [(4, 2), (60, 3), (150, 5)])
def test_the_default_number_grows_with_the_texts(n_texts, n_topics):
    assert len(find_topics(labelled_texts(n_texts)[0])) == n_topics


pieces = st.sampled_from(
    ["ferry", "Ferry", "a", "7", "渡轮", "น้ำ", "🎉", " ", ", ", "\n", "\ud800"]
)


@settings(max_examples=40)
@given(st.lists(st.lists(pieces, max_size=6).map("".join), max_size=6), st.integers(1, 4))
def test_any_texts_get_topics_whose_phrases_stand_in_them(texts, n_topics):
    texts += ["the ferry", "the ferry", "oven", "7 7"]
    found = find_topics(texts, n_topics)
    assert 1 <= len(found) <= n_topics
    assert found.sizes.all()
    assert 0 <= found.typicality.min() <= found.typicality.max() <= 1
    for topic, phrases in enumerate(found.phrases):
        own = [text for text, label in zip(texts, found.labels, strict=True) if label == topic]
        assert texts[found.typical[topic]] in own
        assert all(any(phrase in text for text in own) for phrase in phrases)


@pytest.mark.parametrize(
    ("planted", "filler", "space", "expected"),
    [
        (["Red Sox", "red sox", "Red Sox"], "ab cd ef gh ij kl mn op", " ", ["Red Sox"]),
        (["the shuttle", "the shuttles", "the shuttle"], "the the the ab cd", " ", ["shuttle"]),
        (["oil, prices"], "ab cd ef gh ij kl mn op", " ", ["oil", "prices"]),
        (["服务员"], "的 了 很 好 不 是 我 们", "", ["服务员"]),
        (["โรงพยาบาล"], "ที่ นี่ มา ไป กิน ดี เลย จะ", "", ["โรงพยาบาล"]),
    ],
)
def test_a_name_is_a_whole_phrase_and_is_listed_once(planted, filler, space, expected):
    rng, texts = random.Random(0), []
    for row in range(120):
        words = rng.choices(filler.split(), k=20)
        words[10:10] = [] if row % 2 else [planted[row // 2 % len(planted)]]
        texts.append(space.join(words))
    names = name_groups(texts, np.arange(120) % 2, 2, 5)[0]
    assert names[: len(expected)] == expected
    assert not [name for name in names[len(expected) :] if expected[0].lower() in name.lower()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["one text"], "single"),
        ([["one", " "]], "at least two"),
        ([["a text", None]], "position 1"),
        ([["a", "b"]], "too short"),
        ([TEXTS, 91], "`n_topics` must be an integer from 1 to 90"),
        ([TEXTS * 30, 2001], "to 2000"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        find_topics(*arguments)


def test_a_job_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setenv("NGRAPH_MEMORY_GB", "1")
    with pytest.raises(InputError, match="fewer clusters"):
        find_topics(TEXTS * 100, 2000)


@pytest.mark.slow
def test_real_news():
    texts, labels, _, _ = load_split("ag_news")
    assert adjusted_mutual_info_score(labels[::3], find_topics(texts[::3], 4).labels) > 0.45
