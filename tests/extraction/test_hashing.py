import os
import subprocess
import sys
from collections import Counter
from hashlib import blake2b

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from support import graph_params, labelled_texts, sizes, texts, tiny_limits

from ngraph import (
    CentroidGraphClassifier,
    NGramGraph,
    NGramGraphTransformer,
    load_model,
    save_model,
)


def combine(state, value):
    """The hash as docs/model-files.md specifies it."""
    x = (state * 0x9E3779B97F4A7C15 + value) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def vertex(ngram, analyzer):
    def word(text):
        digest = blake2b(b"s" + text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
        return int.from_bytes(digest, "little")

    numbers = list(map(ord, ngram) if analyzer == "char" else map(word, ngram.split(" ")))
    state = len(numbers)
    for number in numbers:
        state = combine(state, number)
    return state


def specified_row(text, n_features, params):
    edges = {}
    for arc, weight in NGramGraph.from_text(text, **params).edges().items():
        ends = [vertex(ngram, params["analyzer"]) for ngram in arc]
        edges[tuple(ends if params["window"] in ("nonsymmetric", "leading") else sorted(ends))] = (
            weight
        )
    row = Counter()
    for ends, weight in edges.items():
        row[(combine(*ends) >> 32) * n_features >> 32] += weight
    return row


@given(st.lists(texts, max_size=5), graph_params(), st.sampled_from([1, 7, 1000, 2**30]), sizes)
def test_columns_follow_the_specification(documents, params, n_features, size):
    with tiny_limits(size):
        hasher = NGramGraphTransformer(**params, n_features=n_features, dtype=np.float64)
        matrix = hasher.transform(documents)
    assert matrix.shape == (len(documents), n_features)
    assert matrix.indices.dtype == np.int32
    for row, text in enumerate(documents):
        span = slice(*matrix.indptr[row : row + 2])
        expected = specified_row(text, n_features, params)
        assert matrix.indices[span].tolist() == sorted(expected)
        assert matrix.data[span] == pytest.approx([expected[key] for key in sorted(expected)])


PINNED = [
    ({}, "abcd", [587442]),
    ({"window": "nonsymmetric", "dwin": 1}, "dcba😀", [473672, 911443]),
    ({"analyzer": "word", "lmin": 1, "pad": True, "dwin": 1}, "καλή μέρα", [2086, 174118, 1001772]),
    (
        {"analyzer": "sequence", "lmin": 1, "pad": True, "dwin": 1},
        [-7, 0.5, b"x", None, (1, "a"), frozenset("abc")],
        [26792, 52208, 93099, 329813, 499779, 840842, 960363],
    ),
]


@pytest.mark.parametrize(("params", "document", "columns"), PINNED)
def test_the_hash_never_changes(params, document, columns):
    """Saved models depend on these numbers."""
    hasher = NGramGraphTransformer(**params, n_features=2**20)
    assert hasher.transform([document]).indices.tolist() == columns


def test_another_process_gives_the_same_columns():
    params, document, columns = PINNED[-1]
    code = (
        f"import ngraph; hasher = ngraph.NGramGraphTransformer(**{params!r}, n_features=2**20);"
        f"print(hasher.transform([{document!r}]).indices.tolist())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == (
        f"{columns}\n"
    )


def test_equal_symbols_hash_alike_and_unstable_ones_are_refused():
    hasher = NGramGraphTransformer(1, analyzer="sequence", n_features=2**20)
    rows = [[1, 2, 0.5], [True, 2.0, np.float32(0.5)], [np.int8(1), np.float64(2), 0.5]]
    assert len({tuple(hasher.transform([row]).indices) for row in rows}) == 1
    with pytest.raises(ValueError, match="cannot hash the symbol"):
        hasher.transform([[object(), 1]])


def test_edges_collide_no_more_than_by_chance():
    documents, _ = labelled_texts(600)
    n_edges, n_features = NGramGraphTransformer().fit_transform(documents).shape[1], 2**14
    used = np.unique(NGramGraphTransformer(n_features=n_features).transform(documents).indices)
    assert len(used) == pytest.approx(n_features * -np.expm1(-n_edges / n_features), rel=0.02)


def test_needs_no_fit_and_joins_model_files(tmp_path):
    documents, labels = labelled_texts()
    hasher, stream = NGramGraphTransformer(n_features=2**16, n_jobs=2), iter(documents)
    assert (hasher.fit(stream).transform(stream) != hasher.fit_transform(documents)).nnz == 0
    model = make_pipeline(hasher, CentroidGraphClassifier()).fit(documents, labels)
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").predict(["ferry anchor"]).tolist() == ["sea"]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_features": 0}, "`n_features` must be"),
        ({"n_features": 2**31}, "`n_features` must be"),
        ({"n_features": 8, "min_df": 2}, "`min_df` needs a vocabulary"),
    ],
)
def test_bad_options(params, message):
    with pytest.raises(ValueError, match=message):
        NGramGraphTransformer(**params).fit(["abcd"])


def test_what_needs_a_vocabulary_says_so():
    hasher = NGramGraphTransformer(n_features=64)
    with pytest.raises(ValueError, match="no names"):
        hasher.get_feature_names_out()
    with pytest.raises(ValueError, match="needs whole graphs"):
        make_pipeline(hasher, CentroidGraphClassifier("value")).fit(*labelled_texts())
