"""The values of a model file: Python objects <-> JSON, with arrays kept beside it.

Whatever JSON lacks is an object with one key that names its kind, such as ``{"tuple": [1, 2]}``.
"""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from ...exceptions import InputError
from ...graphs import Graphs, GraphSet, NGramGraph
from ...params import GraphParams
from ...text.analyzers import BOUNDARY, sort_symbols
from ...utils.arrays import Array
from ...utils.sparse import make_csr
from ...vocab import RankTable, Vocabulary, symbol_dtype
from .consistency import check_state
from .packing import pack, unpack

# JSON would read these two lone surrogates back as one character.
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")


class StoredEstimator(NamedTuple):
    """An estimator as a file holds it. Unlike the estimator, it needs no scikit-learn."""

    name: str
    params: dict[str, Any]
    state: dict[str, Any] | None  # None before ``fit``


Rebuild = Callable[[StoredEstimator], Any]


def rebuild_any(stored: StoredEstimator) -> Any:
    from .estimators import rebuild_estimator  # late, as it imports scikit-learn

    return rebuild_estimator(*stored)


class Encoder:
    """Call with a value to get its JSON; ``arrays`` and ``vocabularies`` collect the rest."""

    def __init__(self, compress: bool) -> None:
        self._compress = compress
        self.arrays: list[tuple[Array, bool]] = []  # each with whether to deflate it
        self.vocabularies: list[Any] = []
        self._seen: list[Vocabulary] = []

    def __call__(self, value: Any, where: str) -> Any:
        if isinstance(value, np.generic) and value.dtype.kind in "biufUS":
            value = value.item()
        if isinstance(value, np.timedelta64):
            value = value.astype("timedelta64[us]").item()
        match value:
            case str() if _SURROGATE_PAIR.search(value):
                return {"code_points": list(map(ord, value))}
            case float() if not math.isfinite(value):
                return {"float": repr(value)}
            case None | bool() | int() | float() | str():
                return value
            case bytes():
                return {"bytes": value.hex()}
            case timedelta():
                return {"timedelta": [value.days, value.seconds, value.microseconds]}
            case list() | range():
                return [self(item, where) for item in value]
            case StoredEstimator(name, params, state):
                fields = {"params": self._fields(params), "state": state and self._fields(state)}
                return {"estimator": {"class": name, **fields}}
            case tuple():
                return {"tuple": self(list(value), where)}
            case slice():
                return {"slice": self([value.start, value.stop, value.step], where)}
            case frozenset():
                return {"frozenset": self(list(sort_symbols(value)), where)}
            case dict():
                return {"dict": [[self(k, where), self(v, str(k))] for k, v in value.items()]}
            case np.ndarray():
                return self._array(value, where)
            case Vocabulary():
                return {"vocabulary": self._vocabulary(value)}
            case Graphs():
                parts = {n: getattr(value, n) for n in ("matrix", "vocabulary", "counters")}
                return {"graph" if isinstance(value, NGramGraph) else "graphs": self._fields(parts)}
        if value is BOUNDARY:
            return {"boundary": None}
        if issparse(value):
            matrix = csr_array(value)
            parts = {name: getattr(matrix, name) for name in ("data", "indices", "indptr")}
            return {"sparse": self._fields(parts | {"columns": matrix.shape[1]})}
        if isinstance(value, np.dtype) or any(value is t for t in (float, np.float32, np.float64)):
            return {"dtype": np.dtype(value).name}
        is_object = hasattr(value, "get_params") or hasattr(value, "_saved_arguments")
        if is_object and not isinstance(value, type):
            from .estimators import describe_estimator  # late, as it imports scikit-learn

            return self(StoredEstimator(*describe_estimator(value)), where)
        if callable(value):
            raise InputError(
                f"Cannot save the callable given as `{where}`: a model file holds no code. "
                + (
                    "Save the search's `best_estimator_`."
                    if where in ("refit", "scoring")
                    else "Apply it to the texts yourself, before the model."
                )
            )
        raise InputError(f"Cannot save {where}: a model file cannot hold a {type(value).__name__}.")

    def _fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: self(value, name) for name, value in fields.items()}

    def _array(self, array: Array, where: str) -> Any:
        if array.dtype.kind in "biuf":
            array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
            packed = pack(array) if self._compress else None
            self.arrays.append((packed[0] if packed else array, bool(packed)))
            member = {"array": len(self.arrays) - 1}
            if not packed:
                return member
            return {
                "packed": {"planes": member, "dtype": array.dtype.str, "differences": packed[1]}
            }
        items = self(array.reshape(-1).tolist(), where)
        kind = "strings" if array.dtype.kind == "U" else "objects"
        return {kind: {"shape": list(array.shape), "items": items}}

    def _vocabulary(self, vocabulary: Vocabulary) -> int:
        """The vocabulary's index in the file. Steps that share one store it once."""
        if vocabulary not in self._seen:
            self._seen.append(vocabulary)
            ranks = [
                self._fields({"ngrams": t.grams, "sources": t.sources, "targets": t.targets})
                for t in vocabulary.tables
            ]
            params = self._fields(vars(vocabulary.params))
            alphabet = self(list(vocabulary.alphabet), "a symbol")
            self.vocabularies.append({"params": params, "alphabet": alphabet, "ranks": ranks})
        return self._seen.index(vocabulary)


class Decoder:
    """Call with JSON to get its value. Checks what compiled code would otherwise trust."""

    def __init__(
        self, read_array: Callable[[int], Array], vocabularies: list[Any], rebuild: Rebuild
    ):
        self._read_array, self._rebuild = read_array, rebuild
        self._vocabularies = [self._vocabulary(**each) for each in vocabularies]

    def __call__(self, node: Any) -> Any:
        if isinstance(node, list):
            return list(map(self, node))
        if not isinstance(node, dict):
            return node
        [(kind, body)] = node.items()
        match kind:
            case "code_points":
                return "".join(map(chr, body))
            case "float":
                # Parameters such as `error_score` compare equal only if they are the same NaN.
                return np.nan if body == "nan" else float(body)
            case "bytes":
                return bytes.fromhex(body)
            case "timedelta":
                return timedelta(*body)
            case "tuple":
                return tuple(self(body))
            case "frozenset":
                return frozenset(self(body))
            case "dict":
                return dict(self(body))
            case "boundary":
                return BOUNDARY
            case "dtype":
                return np.dtype(body).type
            case "array":
                return self._read_array(body)
            case "packed":
                return unpack(**self._fields(body))
            case "slice":
                return slice(*self(body))
            case "strings" | "objects":
                items = np.fromiter(self(body["items"]), object).reshape(body["shape"])
                return items.astype(str) if kind == "strings" else items
            case "sparse":
                return _sparse(**self._fields(body))
            case "vocabulary":
                return self._vocabularies[body]
            case "graph" | "graphs":
                graphs = (NGramGraph if kind == "graph" else GraphSet)(**self._fields(body))
                if graphs.counters is not None and graphs.counters.shape != (graphs.matrix.nnz,):
                    raise InputError("the counters do not fit their graphs")
                return graphs
            case "estimator":
                state = None if body["state"] is None else self._fields(body["state"])
                check_state(state or {})
                params = self._fields(body["params"])
                return self._rebuild(StoredEstimator(body["class"], params, state))
        raise InputError(f"unknown kind of value {kind!r}; a newer ngraph may read it")

    def _fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: self(node) for name, node in fields.items()}

    def _vocabulary(self, params: Any, alphabet: Any, ranks: Any) -> Vocabulary:
        options, symbols = self._fields(params), tuple(self(alphabet))
        neighborhood = options.pop("neighborhood")
        checked = replace(GraphParams.check(**options), neighborhood=neighborhood)
        tables = [
            _rank_table(rank, len(symbols), **self._fields(fields))
            for rank, fields in zip(checked.ranks, ranks, strict=True)
        ]
        return Vocabulary(checked, symbols, tables)


def _require_below(array: Array, bound: int) -> None:
    if array.dtype.kind not in "iu" or (array.size and not 0 <= array.min() <= array.max() < bound):
        raise InputError("an index is out of range")


def _rank_table(
    rank: int, n_symbols: int, ngrams: Array, sources: Array, targets: Array
) -> RankTable:
    if ngrams.shape[1:] != (rank,) or sources.ndim != 1 or sources.shape != targets.shape:
        raise InputError("a vocabulary's arrays do not fit together")
    for array, bound in ((ngrams, n_symbols), (sources, len(ngrams)), (targets, len(ngrams))):
        _require_below(array, bound)
    ends = (array.astype(np.int32, copy=False) for array in (sources, targets))
    table = RankTable(ngrams.astype(symbol_dtype(n_symbols), copy=False), *ends)
    for columns in (table.grams.T, (table.sources, table.targets)):
        is_before = np.zeros(max(len(columns[0]) - 1, 0), bool)
        for column in reversed(columns):
            is_before = (column[:-1] < column[1:]) | (is_before & (column[:-1] == column[1:]))
        if not is_before.all():
            raise InputError("a vocabulary is out of order")
    return table


def _sparse(data: Array, indices: Array, indptr: Array, columns: int) -> csr_array:
    _require_below(indices, columns)
    _require_below(indptr, len(data) + 1)
    fits = indptr.ndim == 1 and len(indptr) and data.shape == indices.shape == (indptr[-1],)
    if not fits or indptr[0] or (indptr[1:] < indptr[:-1]).any():
        raise InputError("a sparse matrix's arrays do not fit together")
    return make_csr(data, indices, indptr, columns)
