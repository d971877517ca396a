from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ngraph.extraction import chunks
from ngraph.extraction.corpus import build_matrix
from ngraph.params import GraphParams, NestedWindows


@given(
    st.lists(st.text("ab c", max_size=40), max_size=4),
    st.sampled_from(["symmetric", "nonsymmetric"]),
    st.booleans(),
    st.sampled_from([9, 1000]),
)
def test_the_rings_add_up_to_each_window(texts, window, pad, chunk_size):
    def build(params):
        with patch.object(chunks, "MAX_SYMBOLS", chunk_size):
            matrix, vocabulary = build_matrix(texts, params, np.float32, None, warn=False)
        return matrix.toarray(), vocabulary

    rings, widest = build(NestedWindows(1, 2, 5, window, pad=pad, narrower=(1, 3)))
    for n_rings, dwin in enumerate((1, 3, 5), 1):
        expected, own = build(GraphParams(1, 2, dwin, window, pad=pad))
        summed = sum(rings[ring::3] for ring in range(n_rings))
        assert summed[:, widest.locate(own)].tolist() == expected.tolist()
        assert summed.sum() == expected.sum()
