"""Verdicts hold and teach, questions are worth asking, and earlier clusters stay."""

import pickle
import random
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tasks.linking import pair_counts, pairwise_f1
from benchmarks.tasks.lookalikes import clothes, contacts, devices
from benchmarks.tasks.people import mistype, people
from benchmarks.tasks.verdicts import OneTable, TwoTables, answer
from ngraph import RecordLinker
from ngraph.exceptions import InputError
from ngraph.linking.pairs import components

ROWS = [
    ("John Smith", "12 High Street"),
    ("Jane Smith", "12 High Street"),
    ("Jon Smith", "12 High St"),
    ("Wei Chen", "3 Mill Close"),
    ("Chen, Wei", "3 Mill Cl"),
    ("Omar Haddad", "90 Quarry Drive"),
]


def labels(records, **known):
    return RecordLinker().deduplicate(records, **known).labels.tolist()


def test_verdicts_hold_and_bring_their_duplicates_along():
    assert labels(ROWS) == [0, 1, 0, 2, 2, 3]
    assert labels(ROWS, same=[(5, 3)]) == [0, 1, 0, 2, 2, 2]
    assert labels(ROWS, different=[(2, 0)]) == [0, 1, 2, 3, 3, 4]
    assert labels(ROWS, same=[(0, 3)], different=[(2, 4)]) == [0, 1, 0, 0, 2, 3]


def test_a_verdict_outranks_copies_blanks_and_exact_columns():
    assert labels(["Acme"] * 2 + ["Globex"], different=[(0, 1)]) == [0, 1, 2]
    assert labels(["", "", "Acme"], same=[(0, 1)]) == [0, 0, 1]
    result = RecordLinker(exact=1).deduplicate(ROWS, same=[(0, 2)])
    assert (result.pairs.tolist(), result.scores.tolist()) == ([[0, 2]], [1])


def test_every_form_of_pairs_gives_the_same():
    pairs = [(5, 3), (0, 1)]
    forms = [np.array(pairs, np.uint8), set(pairs), iter(pairs), pd.DataFrame(pairs), pairs * 2]
    for form in forms:
        assert labels(ROWS, same=form, different=[]) == [0, 0, 0, 1, 1, 1]


def test_verdicts_in_two_tables():
    def links(relation="one-to-one", **verdicts):
        result = RecordLinker(relation=relation).link(ROWS[2:4] + ROWS[3:4], ROWS, **verdicts)
        return result.pairs.tolist()

    assert links() == [[0, 2], [1, 3], [2, 4]]
    assert links(same=[(2, 3)]) == [[0, 2], [1, 4], [2, 3]]
    assert links(same=[(0, 5)], different=[(1, 4)]) == [[0, 5], [1, 3]]
    assert links("many-to-one", same=[(0, 3)]) == [[0, 3], [1, 3], [2, 3]]


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({"same": (0, 1)}, "list of pairs"),
        ({"same": [(0, 1), (2,)]}, "list of pairs"),
        ({"same": [(0.5, 1)]}, "list of pairs"),
        ({"same": 3}, "list of pairs"),
        ({"different": [(0, 6)]}, r"`different` holds \(0, 6\), but there are 6 rows"),
        ({"same": [(-1, 0)]}, "numbered from 0"),
        ({"different": [(2, 2)]}, "one row"),
        ({"same": [(0, 1)], "different": [(1, 0)]}, r"holds \(0, 1\), .* by \(0, 1\)\."),
        (
            {"same": [(0, 4), (4, 1), (4, 5)], "different": [(0, 1)]},
            r"holds \(0, 1\), .* by \(0, 4\), \(1, 4\)\.",
        ),
        ({"previous": [0, 1]}, "2 ids for 6 rows"),
        ({"previous": [0, 1, 2, 3, 4, -2]}, "-2 at position 5"),
        ({"previous": [0, 1, "a", 3, 4, 5]}, "'a' at position 2"),
        ({"previous": [0.5] * 6}, "whole number"),
        ({"previous": "012345"}, "list of cluster ids"),
    ],
)
def test_bad_input(known, message):
    with pytest.raises(InputError, match=message):
        labels(ROWS, **known)


def test_a_row_has_one_partner_and_the_published_method_no_verdicts():
    with pytest.raises(InputError, match=r"one partner, but `same` holds \(0, 1\), \(2, 1\)"):
        RecordLinker().link(ROWS, ROWS, same=[(0, 1), (2, 1)])
    with pytest.raises(InputError, match="A left row"):
        RecordLinker(relation="many-to-one").link(ROWS, ROWS, same=[(0, 1), (0, 2)])
    with pytest.raises(InputError, match="published"):
        RecordLinker(method="published").deduplicate(ROWS, same=[(0, 1)])


def dated_contacts():
    """Each row has a creation date of its own, which keeps all duplicates apart."""
    rows, true = contacts()
    kept = np.flatnonzero(true < 300)
    days = random.Random(0).sample(range(10_000), len(kept))
    dates = np.array(days, "datetime64[D]").astype(str).tolist()
    return [rows[row] | {"created": date} for row, date in zip(kept, dates, strict=True)], true[
        kept
    ]


def test_a_few_verdicts_clear_one_kind_of_look_alike_and_not_the_relatives():
    task = OneTable(*dated_contacts())
    before = task.run()
    after, asked = answer(task, before, n_rounds=3)
    assert task.f1(before) == 0
    assert task.f1(after, without=asked) > 0.8
    assert pair_counts(task.true, after.labels)[1] == 0


def test_one_wrong_verdict_merges_no_other_relatives():
    rows, true = contacts()
    assert rows[1]["street"] == rows[2]["street"]
    found = np.array(labels(rows, same=[(1, 2)]))
    assert pair_counts(true, found)[1] == 1


@pytest.mark.parametrize("make", [clothes, devices])
def test_wrong_verdicts_on_look_alikes_cost_only_their_own_pairs(make):
    task, same, different = OneTable(*make(seed=11)), [], []
    result = before = task.run()
    for wrong in (0, 3, 6, 9, 2):
        for turn, pair in enumerate(result.questions[:10].tolist()):
            (same if task.is_same(pair) != (turn == wrong) else different).append(pair)
        result = task.run(same=same, different=different)
    links = [pair for pair in before.pairs.tolist() if pair not in different] + same
    obeyed = components(len(task.true), np.array(links).T)
    assert task.f1(before) > task.f1(result) >= pairwise_f1(task.true, obeyed)


@pytest.mark.parametrize(("threshold", "n_unshared"), [(0.01, 100), (0.999, 0)])
def test_a_verdict_that_confirms_a_link_changes_little_at_any_threshold(threshold, n_unshared):
    linker, distinct = RecordLinker(threshold=threshold), people(200)
    for run, tables in [
        (linker.deduplicate, [distinct + mistype(distinct[:100])]),
        (linker.link, [distinct[: 200 - n_unshared // 2], mistype(distinct[n_unshared:])]),
    ]:
        before = run(*tables)
        after = run(*tables, same=[before.pairs[before.scores.argmax()]])
        assert len(before.pairs) > 20
        assert len(after.pairs) == pytest.approx(len(before.pairs), rel=0.05)
        assert len(after.possible) <= len(before.possible) + 5


def test_a_long_list_of_known_matches_merges_few_relatives():
    rng, rows = random.Random(0), contacts()[0][:1000]
    rows += [
        row | dict.fromkeys(rng.sample(list(row), 3), "") | {"phone": f"07{rng.randrange(10**9)}"}
        for row in rows
    ]
    same = [(row, 1000 + row) for row in range(1000)]
    # Some copies lack the first name, and match a relative as well as their own original.
    assert pair_counts(np.arange(2000) % 1000, np.array(labels(rows, same=same)))[1] <= 4


def test_verdicts_teach_two_tables_that_a_word_is_added():
    names = sorted({row["name"] for row in people(120)})[::2]
    right = [f"{name} (painter)" if n % 3 == 0 else name for n, name in enumerate(names)]
    task = TwoTables(names, right, {(n, n) for n in range(len(names))})
    before = task.run()
    after, asked = answer(task, before, n_rounds=1)
    assert task.f1(before, without=asked) < 0.9
    assert task.f1(after, without=asked) == 1


def test_the_first_questions_include_a_look_alike_that_is_merged():
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7))

    rows = [[word() for _ in range(6)] for _ in range(90)]
    noisy = [[*row[: n % 6], word(), "", *row[n % 6 + 2 :]][:6] for n, row in enumerate(rows[1:])]
    brother = [word(), *rows[0][1:3], word(), *rows[0][4:]]
    result = RecordLinker().deduplicate([rows[0], brother, *rows[1:], *noisy])
    assert result.labels[1] == 0
    assert [0, 1] in result.questions[:10].tolist()


def test_questions_are_new_and_survive_pickling():
    first = RecordLinker().deduplicate(ROWS)
    same, different = first.questions[:1], first.questions[1:2]
    second = pickle.loads(
        pickle.dumps(RecordLinker().deduplicate(ROWS, same=same, different=different))
    )
    assert len(second.questions)
    assert not set(map(tuple, first.questions[:2])) & set(map(tuple, second.questions))
    assert RecordLinker(method="published").deduplicate(ROWS).questions.shape == (0, 2)
    assert RecordLinker().link([], ROWS).questions.shape == (0, 2)


def test_a_near_miss_with_a_high_score_has_its_reason():
    result = RecordLinker().link(ROWS[3:4], ROWS[3:5])
    assert (result.possible.tolist(), result.possible_reasons) == ([[0, 1]], ["partner taken"])
    assert result.possible_scores[0] > result.threshold
    result = RecordLinker().deduplicate([*ROWS[:2], ("J. Smith", "12 High Street"), *ROWS[3:]])
    assert result.possible_reasons[0] == "clusters disagree"
    assert result.possible_scores[0] > result.threshold
    assert RecordLinker().deduplicate(ROWS).possible_reasons == ["low score"]
    result = RecordLinker().deduplicate(ROWS, previous=[0, 1, 0, 2, 3, -1])
    assert (result.possible[0].tolist(), result.possible_reasons[0]) == ([3, 4], "earlier clusters")
    assert [3, 4] not in RecordLinker().deduplicate(ROWS, different=[(3, 4)]).possible.tolist()


def test_earlier_clusters_keep_their_ids_and_their_best_rows():
    rows = [("Wei Chen", ""), ("Ann Lee", "1 Elm Road"), *ROWS]
    result = RecordLinker().deduplicate(rows, previous=[70, 5, 5, 9, -1, 70, -1, -1])
    assert result.labels.tolist() == [70, 5, 5, 9, 5, 70, 70, 71]
    assert [rows.tolist() for rows in result.clusters] == [[1, 2, 4], [3], [0, 5, 6], [7]]
    assert result.labels[result.best].tolist() == [5, 9, 70, 71]
    assert not result.keep[[4, 6]].any()
    assert len(result.graphs) == 4
    assert labels(ROWS, previous=pd.Series([3, 4, None, None, None, None])) == [3, 4, 3, 5, 5, 6]


def test_copies_stay_in_their_earlier_clusters():
    assert labels(["Acme"] * 4, previous=[8, 2, -1, 8]) == [8, 2, 2, 8]


def test_a_verdict_joins_or_splits_earlier_clusters():
    previous = [7, 7, 7, 3, 4, 5]
    assert labels(ROWS, previous=previous, same=[(4, 5)]) == [7, 7, 7, 3, 4, 4]
    assert labels(ROWS, previous=previous, different=[(0, 1)]) == [7, 8, 7, 3, 4, 5]


def test_new_rows_may_be_numbered_afresh():
    table = {"rec_id": [1, 2, 1], "name": ["Ann Lee", "Bob Ray", "Ann Lee"]}
    assert labels(table, previous=[0, 1, -1]) == [0, 1, 0]
    assert RecordLinker().deduplicate(table, previous=[0, 1, -1]).row_ids == ["rec_id"]


def test_every_batch_may_be_numbered_afresh_but_a_shared_key_stays_compared():
    names = ["Ann Lee", "Bob Ray", "Ann Lee", "Wei Chen", "Bob Ray", "Ann Lee"]
    table = {"rec_id": [1, 2, 3, 1, 1, 2], "name": names}
    assert labels(table, previous=[0, 1, 0, 2, -1, -1]) == [0, 1, 0, 2, 1, 0]
    table["rec_id"] = [7, 7, 8, 8, 8, 7]
    result = RecordLinker().deduplicate(table, previous=[0, 1, 2, 3, -1, -1])
    assert (result.row_ids, result.labels.tolist()) == ([], [0, 1, 2, 3, 4, 0])


def test_adding_rows_is_about_as_good_as_starting_again():
    distinct = people(400)
    rows, true = distinct + mistype(distinct[:200]), np.arange(600) % 400
    earlier = labels(rows[:500])
    found = labels(rows, previous=earlier + [-1] * 100)
    assert found[:500] == earlier
    assert pairwise_f1(true, found) > 0.97


cells = st.sampled_from(["", "ann lee", "anne lee", "ann leee", "a lee", "bob ray", "bob rays"])
tables = st.lists(st.tuples(cells, cells), min_size=2, max_size=14)


@settings(max_examples=40, derandomize=True)
@given(tables, st.randoms(use_true_random=True))
def test_any_consistent_verdicts_hold_and_earlier_clusters_stay_without_them(rows, rng):
    true = [rng.randrange(4) for _ in rows]
    previous = [rng.choice([-1, -1, 3, 5, 11]) for _ in rows]
    found = labels(rows, previous=previous)
    assert all(new == old or old == -1 for new, old in zip(found, previous, strict=True))
    assert all(label in previous or label > max(previous) for label in found)

    judged = [pair for pair in combinations(range(len(rows)), 2) if rng.random() < 0.15]
    same = [(i, j) for i, j in judged if true[i] == true[j]]
    different = [pair for pair in judged if pair not in same]
    known = {"previous": rng.choice([None, previous])}
    result = RecordLinker().deduplicate(rows, same=same, different=different, **known)
    assert all((result.labels[i] == result.labels[j]) == (true[i] == true[j]) for i, j in judged)
    assert result.keep.sum() == len(set(result.labels))

    for pair in result.questions.tolist():  # no answers can contradict each other
        rng.choice([same, different]).append(pair)
    found = labels(rows, same=same, different=different, **known)
    assert all(found[i] == found[j] for i, j in same)
    assert all(found[i] != found[j] for i, j in different)


@settings(max_examples=15, derandomize=True)
@given(tables, tables, st.booleans(), st.randoms(use_true_random=True))
def test_any_answers_hold_in_two_tables(left, right, one_to_one, rng):
    linker = RecordLinker(relation="one-to-one" if one_to_one else "many-to-one")
    same, different = [], []
    result = linker.link(left, right)
    for _ in range(2):
        for pair in result.questions.tolist():
            rng.choice([same, different]).append(tuple(pair))
        result = linker.link(left, right, same=same, different=different)
        found = set(map(tuple, result.pairs.tolist()))
        assert found >= set(same)
        assert not found & set(different)
        assert all(len(set(side)) == len(side) for side in result.pairs.T[: 1 + one_to_one])
