"""Every kind of table through every entry point: the same result, whatever the columns' order."""

import gc
import json
import subprocess
import sys
from datetime import datetime
from decimal import Decimal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from support import labelled_texts

import ngraph
from ngraph import cluster
from ngraph.exceptions import InputError
from ngraph.io import read_texts
from ngraph.io.roles import read_pairs
from ngraph.io.summaries import read_summaries
from ngraph.semantics import LinkGraph, Thesaurus
from ngraph.semantics.columns import DEFINITIONS, LINKS
from ngraph.utils.tables import cell_items, cell_text, is_blank, is_missing

TEXTS, LABELS = labelled_texts(12, 2)
SUMMARIES = ["the ferry sank today", "a storm shut the harbour", "it's all quiet"]
REFERENCES = [
    ["the ferry sank", "a boat went down"],
    ["the harbour is shut"],
    ["it's quiet", "calm"],
]
TERMS, GLOSSES = ["ferry", "boat", "oven"], ["a boat for people", "a small ship", "a hot box"]
TIMES, ACTIONS = [datetime(2024, 3, 4, 9, minute) for minute in (0, 1, 9)], ["in", "pay", "out"]

FRAMES = {
    "pandas": lambda data: pd.DataFrame(data).rename(index=lambda row: 9 - row),
    "pandas, nullable": lambda data: pd.DataFrame(data).convert_dtypes(),
    "pandas, from pyarrow": lambda data: pa.table(data).to_pandas(),  # lists become arrays
    "polars": pl.DataFrame,
    "polars, lazy": pl.LazyFrame,
    "pyarrow": pa.table,
    "dask": lambda data: dd.from_pandas(pd.DataFrame(data), npartitions=2),
    "dask, from pyarrow": lambda data: dd.from_pandas(pa.table(data).to_pandas(), npartitions=2),
}
FILES = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def small_model():
    return make_pipeline(ngraph.NGramGraphTransformer(), ngraph.CentroidGraphClassifier())


def partitions(data):
    return [data] if isinstance(data, list) else data


def evaluate(rows):
    return ngraph.SummaryEvaluator().transform(rows).tolist()


def evaluate_on_dask(rows):
    return cluster.evaluate(partitions(rows)).compute()


def fit_on_dask(rows):
    model = cluster.fit(partitions(rows), small_model())
    return model.classes_.tolist(), model.decision_function(TEXTS).round(5).tolist()


def predict_on_dask(texts):
    return cluster.predict(partitions(texts), small_model().fit(TEXTS, LABELS)).compute()


def edges(transformer, X):
    return transformer.fit_transform(X).toarray().tolist()


def summaries_in(path):
    data = read_summaries(path)
    return list(zip(data.summaries, data.references, strict=True))


def texts_in(path):
    data = read_texts(path)
    return list(zip(data.texts, data.labels, strict=True))


LISTS = {"references": REFERENCES, "prediction": SUMMARIES}
NUMBERED = {
    "Reference_2": [(each[1:] or [None])[0] for each in REFERENCES],
    "summary": SUMMARIES,
    "reference_1": [each[0] for each in REFERENCES],
}
SUMMARY_ROWS = list(zip(SUMMARIES, REFERENCES, strict=True))
REORDERED_ROWS = [(summary, references[::-1]) for summary, references in SUMMARY_ROWS]
NUMBERS = {"a": [1.0, 5.0, 2.0], "b": [2.0, None, 9.0], "c": [7.0, 3.0, 1.0], "d": [4.0, 8.0, 6.0]}
NUMBER_ROWS = np.array(list(NUMBERS.values()), float).T

# The entry point, its columns, the same as plain rows, and the reader of such a file.
ENTRY_POINTS = {
    "graphs": (lambda X: edges(ngraph.NGramGraphTransformer(), X), {"any": TEXTS}, TEXTS, None),
    "evaluate lists": (evaluate, LISTS, SUMMARY_ROWS, summaries_in),
    "evaluate numbered": (evaluate, NUMBERED, REORDERED_ROWS, summaries_in),
    "references": (
        lambda table: ngraph.SummaryEvaluator().evaluate(SUMMARIES, table)["memog"].tolist(),
        {"references": REFERENCES},
        REFERENCES,
        None,
    ),
    "cluster.evaluate lists": (evaluate_on_dask, LISTS, SUMMARY_ROWS, None),
    "cluster.evaluate numbered": (evaluate_on_dask, NUMBERED, REORDERED_ROWS, None),
    "cluster.fit": (
        fit_on_dask,
        {"label": list(map(str, LABELS)), "id": list(range(12)), "text": TEXTS},
        list(zip(TEXTS, map(str, LABELS), strict=True)),
        texts_in,
    ),
    "fit_stream": (
        lambda rows: ngraph.fit_stream(rows, small_model()).predict(TEXTS).tolist(),
        {"Class": LABELS, "Beschreibung": TEXTS},
        list(zip(TEXTS, LABELS, strict=True)),
        None,
    ),
    "cluster.predict": (predict_on_dask, {"id": list(range(12)), "text": TEXTS}, TEXTS, None),
    "link": (
        lambda table: ngraph.RecordLinker(exact="zip").deduplicate(table).labels.tolist(),
        {"name": ["Ann Roe", "Ann Roe", None, None], "zip": [24103.0, 24103.0, None, None]},
        [{"name": "Ann Roe", "zip": "24103"}, {"name": "Ann Roe", "zip": 24103}, {}, {}],
        lambda path: [
            {"name": name, "zip": code}
            for name, code in [*ngraph.io.read_table(path, expected=["zip"]).rows, *[("", "")] * 2]
        ][:4],
    ),
    "thesaurus": (
        lambda table: Thesaurus.from_table(table).pairwise_relatedness(TERMS).tolist(),
        {"gloss": GLOSSES, "word": TERMS},
        list(zip(TERMS, GLOSSES, strict=True)),
        lambda path: read_pairs(path, DEFINITIONS),
    ),
    "links": (
        lambda table: LinkGraph.from_table(table).pairwise_relatedness(TERMS).tolist(),
        {"links": [["boat", "sea"], ["sea"], ["bread"]], "title": TERMS},
        [("ferry", "boat"), ("ferry", "sea"), ("boat", "sea"), ("oven", "bread")],
        lambda path: read_pairs(path, LINKS),
    ),
    "events": (
        lambda log: edges(ngraph.EventGraphTransformer(span=120), [log]),
        {"what": ACTIONS, "at": TIMES},
        list(zip(TIMES, ACTIONS, strict=True)),
        None,
    ),
    "series": (
        lambda X: [list(each) for each in ngraph.SeriesSymbolizer().fit_transform(X)],
        NUMBERS,
        NUMBER_ROWS,
        None,
    ),
    "grids": (
        lambda X: edges(ngraph.GridGraphTransformer(shape=(2, 2)), X),
        NUMBERS,
        NUMBER_ROWS,
        None,
    ),
}


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
def test_every_container_gives_the_same_result(entry_point, tmp_path):
    run, columns, rows, read = ENTRY_POINTS[entry_point]
    results = {name: run(make(columns)) for name, make in FRAMES.items()}
    for name, save in FILES.items() if read else ():
        save(pd.DataFrame(columns), tmp_path / f"table.{name}")
        results[name] = run(read(tmp_path / f"table.{name}"))
    assert results == dict.fromkeys(results, run(rows))


@pytest.mark.parametrize(
    "series",
    [
        pd.Series,
        pl.Series,
        pa.array,
        lambda texts: pa.chunked_array([texts]),
        lambda texts: dd.from_pandas(pd.Series(texts), npartitions=2),
    ],
)
def test_every_kind_of_series(series):
    transformer = ngraph.NGramGraphTransformer()
    assert edges(transformer, series(TEXTS)) == edges(transformer, TEXTS)


@pytest.mark.parametrize("entry_point", ["evaluate lists", "cluster.fit", "thesaurus", "links"])
def test_only_columns_without_names_go_by_position(entry_point):
    run, _, rows, _ = ENTRY_POINTS[entry_point]
    assert run(pd.DataFrame(rows)) == run(rows)
    with pytest.raises(InputError, match=r"Cannot tell .* \['x', 'y'\]"):
        run(pd.DataFrame(rows, columns=["x", "y"]))


@pytest.mark.parametrize(
    "gap",
    [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s"), Decimal("nan")],
)
def test_missing_values(gap):
    assert (is_missing(gap), cell_text(gap), cell_items([gap, "a"])) == (True, "", ["a"])
    for blank in (gap, str(gap)):
        assert ngraph.RecordLinker().deduplicate([blank, blank]).pairs.tolist() == []


def test_values_that_only_look_missing():
    assert not any(map(is_blank, ["Nan", "Nat", "NA", 0, False, [], np.zeros(2)]))
    assert list(map(cell_text, [7.0, "007", 0.5, 1e22, True])) == [
        "7",
        "007",
        "0.5",
        "1e+22",
        "True",
    ]


@pytest.mark.parametrize("spell", [json.dumps, str, lambda texts: str(np.array(texts))])
def test_a_printed_list_is_a_list(spell):
    texts = ["it's", 'a "b", c', "two\nlines " * 20, "é"]
    assert cell_items(spell(texts)) == texts
    assert cell_items("['Tis] the season") == ["['Tis] the season"]


def test_a_frames_keys_are_neither_texts_nor_labels():
    texts, labels = ["where is my parcel", "refund me now"], ["ship", "bill"]
    addresses = {"email": ["a@b.org", "c@d.org"], "label": labels}
    for columns in ({"text": texts, "id": [1, 2]}, {**addresses, "feedback": texts}):
        with pytest.raises(InputError, match="Cannot tell the text from the label"):
            ngraph.fit_stream(pd.DataFrame(columns))
    model = ngraph.fit_stream(pd.DataFrame({**addresses, "message": texts}))
    assert model.predict(texts).tolist() == labels


def test_features_line_up_with_a_shuffled_frame():
    frame = pd.DataFrame({"text": TEXTS, "number": range(12)}).sample(frac=1, random_state=0)
    labels = np.take(LABELS, frame.index)
    steps = make_pipeline(ngraph.NGramGraphTransformer(), ngraph.GraphSimilarityFeatures(cv=2))
    both = ColumnTransformer([("graphs", steps, "text")], remainder="passthrough")
    expected = both.fit_transform(frame, labels), both.transform(frame)
    both.set_output(transform="pandas")
    np.testing.assert_allclose(both.fit_transform(frame, labels), expected[0])
    np.testing.assert_allclose(both.transform(frame), expected[1])


@pytest.mark.parametrize("address", ["127.0.0.1", "http://127.0.0.1:1", "tls://127.0.0.1:1"])
def test_a_mistyped_scheduler(address):
    with pytest.raises(InputError, match="tcp://host:8786"), cluster.connect(address):
        pass
    gc.collect()  # a failed client's finaliser must not stall the thread that the next one starts


def test_help_loads_no_table_library():
    code = (
        "import sys, ngraph.cli\ntry: ngraph.cli.main(['--help'])\n"
        "finally: print({'numpy', 'narwhals', 'pyarrow'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.splitlines()[-1] == "set()"
