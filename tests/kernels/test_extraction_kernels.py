"""Each kernel of extraction beside its slow twin. ``tests/extraction`` has them all together."""

from collections import Counter, defaultdict
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngraph.kernels.compiling import NO_INDEX
from ngraph.kernels.edges import EdgeTable
from ngraph.kernels.entries import drop_unknown, sum_entries
from ngraph.kernels.neighbors import DistinctPairs, list_pairs
from ngraph.kernels.ngrams import GAP, NGramTable, blank_vertices, count_keys, renumber
from ngraph.utils.arrays import offsets_of

symbols = st.integers(0, 3) | st.sampled_from([0x10FFFF, 2**32 - 3])


def u32(values):
    return np.array(values, np.uint32)


def as_keys(pairs):
    return np.array([source << 32 | target for source, target in pairs], np.uint64)


@given(st.lists(symbols, max_size=80), st.lists(symbols, max_size=30), st.integers(1, 5))
def test_ngrams_are_numbered_as_they_come(known, other, rank):
    def ngrams(text):
        return [tuple(text[i : i + rank]) for i in range(len(text) - rank + 1)]

    expected = {ngram: i for i, ngram in enumerate(dict.fromkeys(ngrams(known)))}
    table, numbers = NGramTable(rank), u32([NO_INDEX] * len(ngrams(known)))
    with patch.multiple("ngraph.kernels.ngrams", _FIRST_ROOM=1, _HASHED_AT_ONCE=7):
        table.add(u32(known), numbers)
    assert numbers.tolist() == [expected[ngram] for ngram in ngrams(known)]
    assert list(map(tuple, table.ngrams.tolist())) == list(expected)
    table.find(u32(other), found := u32([NO_INDEX] * len(ngrams(other))))
    assert found.tolist() == [expected.get(ngram, NO_INDEX) for ngram in ngrams(other)]


@given(st.lists(st.integers(0, 9), max_size=5), st.integers(0, 3), st.integers(1, 4))
def test_only_ngrams_with_a_neighbour_need_a_vertex(lengths, head, tail):
    expected = [
        NO_INDEX if head <= i < length - tail and length - head - tail > 1 else GAP
        for length in lengths
        for i in range(length)
    ]
    assert blank_vertices(offsets_of(lengths), head, tail).tolist() == expected


def test_counting_and_renumbering():
    count_keys(u32([2, 0, 2]), counts := np.ones(4, np.int64))
    assert counts.tolist() == [2, 1, 3, 1]
    renumber(numbers := u32([1, GAP, 0]), u32([7, 5]))
    assert numbers.tolist() == [5, GAP, 7]


@given(
    st.lists(st.lists(st.integers(0, 3), max_size=9), max_size=4),
    st.integers(1, 5),
    st.integers(0, 50),
    st.booleans(),
    st.booleans(),
)
def test_pairs_are_listed(texts, reach, limit, symmetric, by_distance):
    offsets = offsets_of([len(text) + 2 for text in texts])
    expected = Counter()
    for row, text in enumerate(texts):
        for i, first in enumerate(text[: max(limit - offsets[row] - 1, 0)]):
            for between, second in enumerate(text[i + 1 : i + 1 + reach]):
                source, target = sorted([first, second]) if symmetric else (first, second)
                kind = 2 * between * by_distance + (symmetric and first == second)
                expected[source << 32 | target, row, kind] += 1
    vertices = u32([vertex for text in texts for vertex in (GAP, *text, GAP)])
    lists = [np.empty(len(vertices) * reach, each) for each in (np.uint64, np.uint32, np.uint32)]
    count = list_pairs(vertices, offsets, 0, limit, reach, -1, 0, symmetric, by_distance, *lists)
    assert Counter(zip(*(each[:count].tolist() for each in lists), strict=True)) == expected


@given(st.lists(st.lists(st.tuples(symbols, st.integers(0, 40)), max_size=60)), st.integers(0, 99))
def test_distinct_pairs_however_many_were_expected(batches, n_expected):
    distinct = DistinctPairs(n_expected)
    for batch in batches:
        distinct.add(as_keys(batch))
    assert distinct.finish().tolist() == as_keys(sorted(set().union(*batches))).tolist()


@pytest.mark.parametrize("n_edges", [0, 1, 5, 300, 4000])
def test_edges_are_found_and_others_are_not(n_edges):
    rng = np.random.default_rng(n_edges)
    edges = sorted(set(map(tuple, rng.integers(0, [9, 900], (n_edges, 2)).tolist())))
    sources, targets = u32(edges).reshape(-1, 2).T
    table = EdgeTable(sources, 9)
    table.fill(sources, targets, 0)
    asked = [*edges, *map(tuple, rng.integers(0, [12, 900], (500, 2)).tolist()), (GAP, GAP)]
    table.find(as_keys(asked), 10, found := np.empty(len(asked), np.uint32))
    numbers = {edge: 10 + number for number, edge in enumerate(edges)}
    assert found.tolist() == [numbers.get(pair, NO_INDEX) for pair in asked]


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6), st.integers(0, 2)), max_size=60),
    st.sampled_from([7, 2**27, 2**32 - 2]),
    st.sampled_from([np.float32, np.float64]),
)
def test_entries_add_up_in_keys_of_either_width(entries, n_columns, dtype):
    entries = [(row, n_columns - 1 - back, kind) for row, back, kind in entries]
    amounts, expected = np.array([1, 2, 0.25]), defaultdict(float)
    for row, column, kind in sorted(entries):
        expected[row, column] += amounts[kind]
    found = sum_entries(*u32(entries).reshape(-1, 3).T, amounts, (6, n_columns), dtype)
    cells = zip(np.arange(6).repeat(np.diff(found.indptr)), found.indices.tolist(), strict=True)
    assert list(zip(cells, found.data, strict=True)) == list(expected.items())
    assert found.data.dtype == dtype


def test_unknown_edges_become_totals():
    indptr, columns = np.array([0, 3, 3, 5]), u32([1, 4, 5, 0, 5])
    weights, totals = np.array([1.0, 2, 3, 4, 5]), np.zeros((3, 2, 2))
    size = drop_unknown(indptr, columns, weights, 4, u32([1, 0]), u32([2, 1]), totals.ravel())
    assert (indptr.tolist(), columns[:size].tolist()) == ([0, 1, 1, 2], [1, 0])
    assert weights[:size].tolist() == [1, 4]
    assert totals.tolist() == [[[1, 9], [2, 8]], [[0, 0], [0, 0]], [[1, 25], [0, 0]]]
