"""The k best of each row, against sorting."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from ngraph.kernels.top_k import TopK


def plain_top_k(scores_by_index, k):
    best = sorted(scores_by_index.items(), key=lambda item: (-item[1], item[0]))[:k]
    return best + [(-1, -np.inf)] * (k - len(best))


def rows_of(best):
    return [list(zip(*row, strict=True)) for row in zip(*best.finish(), strict=True)]


@given(st.integers(0, 999), st.integers(0, 4), st.integers(0, 30), st.integers(1, 12))
def test_dense_blocks_in_any_order_and_sparse_rows_equal_sorting(seed, n_rows, n_columns, k):
    rng = np.random.default_rng(seed)
    scores = rng.integers(-2, 4, (n_rows, n_columns)) / 3
    dense, sparse = TopK.empty(n_rows, k), TopK.empty(n_rows, k)
    for start in rng.permutation(np.arange(0, n_columns, 7)).tolist():
        dense.offer_dense(scores[:, start : start + 7], start)
    sparse.offer_sparse(csr_array(scores))
    assert rows_of(dense) == [plain_top_k(dict(enumerate(row)), k) for row in scores]
    stored = [{i: score for i, score in enumerate(row) if score} for row in scores]
    assert rows_of(sparse) == [plain_top_k(row, k) for row in stored]
