"""Floors on real and made-up tables, all with the default settings."""

import random

import numpy as np
import pytest
from support import load_rows

from benchmarks.tasks.linking import (
    joined,
    joins,
    link_f1,
    one_table,
    pair_counts,
    pairwise_f1,
    two_tables,
)
from benchmarks.tasks.lookalikes import clothes, contacts, devices, ledger, with_siblings
from benchmarks.tasks.people import mistype, overlapping_lists, people
from benchmarks.tasks.verdicts import OneTable, answer
from ngraph import RecordLinker


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seed", "floor"),
    [
        ("dblp_acm", None, 0.985),
        ("abt_buy", None, 0.96),
        ("walmart_amazon", None, 0.73),
        ("amazon_google", None, 0.69),
        ("imdb_tmdb", None, 0.90),
        ("transactions", None, 0.85),
        ("dblp_acm", 7, 0.96),
        ("abt_buy", 7, 0.85),
    ],
)
def test_links_real_tables(name, seed, floor):
    left, right, true = two_tables(load_rows(name), seed)
    assert link_f1(RecordLinker().link(left, right).pairs, true) >= floor


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "floor"),
    [
        *(("chicago_ece", 0.91), ("cora", 0.8), ("dblp_acm", 0.93)),
        *(("fake_1000", 0.88), ("historical", 0.9), ("rldata10000", 0.94)),
    ],
)
def test_deduplicates_real_tables(name, floor):
    records, true = one_table(load_rows(name))
    assert pairwise_f1(true, RecordLinker().deduplicate(records).labels) >= floor


@pytest.mark.slow
def test_joins_on_one_column():
    linker, tasks = RecordLinker(relation="many-to-one"), joins(load_rows("autofj"))[1::6]
    assert np.mean([link_f1(linker.link(*tables).pairs, true) for *tables, true in tasks]) >= 0.65


@pytest.mark.slow
def test_fifty_verdicts_teach_one_table_what_two_shops_mean():
    task = OneTable(*one_table(load_rows("abt_buy")))
    result, asked = answer(task, task.run())
    assert task.f1(result) >= 0.85
    assert task.f1(result, without=asked) >= 0.8


@pytest.mark.slow
def test_most_siblings_in_a_noisy_table_stay_apart():
    labels = (
        RecordLinker()
        .deduplicate(with_siblings(*one_table(load_rows("historical")), 180)[0])
        .labels
    )
    assert (np.bincount(labels)[labels[-180:]] > 1).sum() <= 30


@pytest.mark.parametrize("make", [ledger, clothes, devices, contacts])
def test_duplicates_merge_and_look_alikes_do_not(make):
    records, true = make(seed=1)
    right, wrong, missed = pair_counts(true, RecordLinker().deduplicate(records).labels)
    assert wrong == 0
    assert right > 4 * missed


@pytest.mark.slow
def test_people_with_typos_merge_and_their_households_do_not():
    distinct, true = people(5000, seed=11), np.arange(7500) % 5000
    labels = RecordLinker().deduplicate(distinct + mistype(distinct[:2500])).labels
    assert pair_counts(true, labels)[1] == 0
    assert pairwise_f1(true, labels) >= 0.98


def with_names_split(rows):
    return [dict(zip("ab", row.pop("name").split(), strict=True)) | row for row in rows]


@pytest.mark.parametrize(
    ("form", "floor"), [(list, 0.97), (with_names_split, 0.97), (joined, 0.95)]
)
def test_two_lists_with_few_people_in_common(form, floor):
    left, right, true = overlapping_lists(1500, 90, seed=1)
    assert link_f1(RecordLinker().link(form(left), form(right)).pairs, true) >= floor


def test_branches_without_a_partner_get_none():
    left = [f"Acme Trading Ltd branch {n}, 1 High Street" for n in range(300)]
    right = [f"Acme Trading Ltd branch {n}, 1 High St" for n in range(200, 500)]
    assert RecordLinker().link(left, right).pairs.tolist() == [[200 + i, i] for i in range(100)]


def shuffled(rows):
    order = random.Random(0).sample(range(len(rows)), len(rows))
    return [rows[row] for row in order], np.array(order)


def test_the_order_of_the_rows_changes_no_link():
    left = people(300)
    tables = left, mistype(left[:200] * 2)
    (first, first_rows), (second, second_rows) = map(shuffled, tables)
    for relation in ("one-to-one", "many-to-one"):
        linker = RecordLinker(relation=relation)
        expected, found = linker.link(*tables), linker.link(first, second)
        assert sorted(found.scores) == sorted(expected.scores)
        assert sorted(first_rows[found.pairs[:, 0]]) == expected.pairs[:, 0].tolist()
        assert (first_rows[found.pairs[:, 0]] == second_rows[found.pairs[:, 1]] % 200).mean() > 0.95


@pytest.mark.parametrize("name", ["contacts", pytest.param("cora", marks=pytest.mark.slow)])
def test_the_order_of_the_rows_changes_no_cluster(name):
    records = (contacts() if name == "contacts" else one_table(load_rows(name)))[0]
    mixed, order = shuffled(records)
    expected, found = (RecordLinker().deduplicate(rows).labels for rows in (records, mixed))
    assert pairwise_f1(expected[order], found) == 1
