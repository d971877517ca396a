"""Turning annotated functions into machine code, on first use and once for each installation."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache, partial, wraps
from inspect import get_annotations
from itertools import product
from pathlib import Path
from pickle import UnpicklingError
from types import FunctionType
from typing import Annotated, Any, TypeVar, cast, get_args

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
_Array = TypeVar("_Array")

# A kernel's annotations are its signature. Every array is flat and contiguous.
Array = NDArray[Any]
Indices = Annotated[Array, np.uint32]  # unsigned, or Numba would test each for a negative value
Offsets = Annotated[Array, np.int64]
Keys = Annotated[Array, np.uint64]
Singles = Annotated[Array, np.float32]
Doubles = Annotated[Array, np.float64]
# These have 32 or 64 bits, as the first such array of a call has.
Floats = Annotated[Array, np.floating]
Words = Annotated[Array, np.unsignedinteger]
Writable = Annotated[_Array, "writable"]

NO_INDEX = 0xFFFFFFFF  # the same bits as the int32 -1

_OPEN_KINDS: dict[Any, tuple[type, type]] = {
    np.floating: (np.float64, np.float32),
    np.unsignedinteger: (np.uint64, np.uint32),
}
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_PREPARERS: list[Callable[[], object]] = []
_NOTICE = "ngraph is compiling its inner loops for this machine. That takes some seconds"


def inlined(function: Function) -> Function:
    """Mark a small function that kernels call."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Mark a function that Python calls, to be compiled when it is first called.

    Arrays that it only reads are converted to the annotated types. So it is compiled once,
    whatever the types and layouts that reach it.
    """
    hints = [hint for name, hint in get_annotations(function).items() if name != "return"]
    kinds = [get_args(hint)[1] if get_args(hint) else None for hint in hints]
    deciding = [kinds.index(kind) for kind in _OPEN_KINDS if kind in kinds]

    @cache
    def prepare(*are_narrow: bool) -> tuple[Callable[..., Any], list[tuple[int, np.dtype[Any]]]]:
        chosen = {
            kinds[position]: _OPEN_KINDS[kinds[position]][is_narrow]
            for position, is_narrow in zip(deciding, are_narrow, strict=True)
        }
        signature, inputs = [], []
        for position, (hint, kind) in enumerate(zip(hints, kinds, strict=True)):
            if kind is None:
                signature.append(numba.typeof(hint()))
                continue
            dtype, is_input = np.dtype(chosen.get(kind, kind)), "writable" not in get_args(hint)
            signature.append(numba.types.Array(numba.from_dtype(dtype), 1, "C", readonly=is_input))
            if is_input:
                inputs.append((position, dtype))
        variant = [each.__name__ for each in chosen.values()]
        return _compile(function, tuple(signature), variant), inputs

    _PREPARERS.extend(
        partial(prepare, *each) for each in product([True, False], repeat=len(deciding))
    )

    @wraps(function)
    def call(*arguments: Any) -> Any:
        compiled, inputs = prepare(*[arguments[position].itemsize <= 4 for position in deciding])
        converted = list(arguments)
        for position, dtype in inputs:
            converted[position] = as_input(arguments[position], dtype)
        return compiled(*converted)

    return cast(Function, call)


def compile_imported() -> None:
    """Compile every kernel whose module has been imported, for all its types."""
    for prepare in _PREPARERS:
        prepare()


def as_input(array: Array, dtype: Any) -> Array:
    """The array as a kernel reads it. SciPy's 32-bit indices need no copy."""
    if array.dtype != dtype:
        is_index = array.dtype == np.int32 and dtype == np.uint32
        array = array.view(dtype) if is_index else array.astype(dtype)
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy()


def _compile(function: Any, signature: tuple[Any, ...], variant: list[str]) -> Callable[..., Any]:
    # Numba names its cache files after the function. If two signatures shared a name, processes
    # that compile at the same time could save the code of one under the index of the other.
    # Nor does it tell code with bounds checks from code without, or notice a change in another
    # file whose code a kernel inlines.
    named = FunctionType(function.__code__, function.__globals__)
    checks = ["checked"] if numba.config.BOUNDSCHECK else []
    named.__qualname__ = ".".join([function.__qualname__, *variant, *checks, _source_digest()])
    compiled: Callable[..., Any]
    try:
        with event.install_listener("numba:compile", _Notice(", once.")):
            compiled = _compile_cached(named, signature)
    except (RuntimeError, OSError):  # no folder for the cache can be written, or it is full
        remedy = ". To do it only once, set NUMBA_CACHE_DIR to a folder that you can write to."
        with event.install_listener("numba:compile", _Notice(remedy)):
            compiled = numba.njit(signature, **_OPTIONS)(named)
    return compiled


def _compile_cached(function: FunctionType, signature: tuple[Any, ...]) -> Callable[..., Any]:
    try:
        return numba.njit(signature, cache=True, **_OPTIONS)(function)
    except (EOFError, UnpicklingError):  # a power cut has left a damaged file
        numba.njit(cache=True)(function).recompile()  # which only empties its cache
        return numba.njit(signature, cache=True, **_OPTIONS)(function)


@cache
def _source_digest() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]


class _Notice(event.Listener):
    """Numba calls this only when it compiles, and not when it loads from its cache."""

    def __init__(self, ending: str):
        self._ending = ending

    def on_start(self, event: object) -> None:
        _tell_once(_NOTICE + self._ending)

    def on_end(self, event: object) -> None:
        pass


@cache
def _tell_once(message: str) -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print(f"\r{message}", file=sys.stderr, flush=True)  # over a progress bar, if one is open
