"""The parameters that define a graph."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import KW_ONLY, dataclass, fields
from inspect import get_annotations
from typing import Any, Literal, Self, TypedDict, TypeVar, dataclass_transform, get_args

from .exceptions import InputError
from .utils.checks import CALLABLE, FLAG, NONE, check_integer, integer, one_of

MAX_RANK = 64
MAX_WINDOW = 256
_OPENING_CHARACTERS, _OPENING_WORDS = 200, 35  # about a title and a first sentence

Window = Literal["symmetric", "nonsymmetric", "gauss", "leading"]
AnalyzerName = Literal["char", "word", "sequence"]
MeasureName = Literal[
    "size", "containment", "value", "normalized_value", "precision", "recall", "cosine"
]
WINDOWS, ANALYZERS, MEASURES = map(get_args, (Window, AnalyzerName, MeasureName))

Document = str | Iterable[Hashable]  # a text, or for analyzer="sequence" its items
Analyzer = AnalyzerName | Callable[[Any], Iterable[Hashable]]
Preprocessor = Callable[[Any], Any] | None
Setting = dict[str, int]
Class = TypeVar("Class", bound=type[Any])

_CONSTRAINTS = {
    "lmin": integer(1, MAX_RANK),
    "dwin": integer(1, MAX_WINDOW),
    "window": one_of(*WINDOWS),
    "analyzer": one_of(*ANALYZERS) | CALLABLE,
    "lowercase": FLAG,
    "strip_accents": FLAG,
    "preprocessor": CALLABLE | NONE,
    "pad": FLAG,
    "inner_ranks": FLAG,
}


class GraphOptions(TypedDict, total=False):
    """The graph parameters as keyword arguments: ``**params: Unpack[GraphOptions]``."""

    lmin: int
    lmax: int | None
    dwin: int
    window: Window
    analyzer: Analyzer
    lowercase: bool
    strip_accents: bool
    preprocessor: Preprocessor
    pad: bool


_NAMES = *GraphOptions.__annotations__, "inner_ranks"  # which only the transformers offer


@dataclass_transform(eq_default=False)
def with_init(cls: Class) -> Class:
    """Give a class the ``__init__`` of a dataclass, without making it one.

    Dask identifies a dataclass by its fields. It would take two differently trained models for
    one, and give the results of the first for both.
    """
    annotations = get_annotations(cls)
    defaults = {name: value for name, value in vars(cls).items() if name in annotations}
    bases = (getattr(cls, "_arguments", object),)
    fields_only = type(cls.__name__, bases, defaults | {"__annotations__": annotations})
    cls._arguments = dataclass(eq=False, repr=False)(fields_only)
    cls.__init__ = cls._arguments.__init__
    return cls


@with_init
class GraphArguments:
    """The graph parameters as constructor arguments, stored unchecked as scikit-learn asks."""

    _: KW_ONLY
    lmin: int = 3
    lmax: int | None = None
    dwin: int = 3
    window: Window = "symmetric"
    analyzer: Analyzer = "char"
    lowercase: bool = False
    strip_accents: bool = False
    preprocessor: Preprocessor = None
    pad: bool = False


@dataclass(frozen=True)
class GraphParams:
    """Checked graph parameters; :class:`~ngraph.NGramGraphTransformer` describes each."""

    lmin: int = 3
    lmax: int = 3
    dwin: int = 3
    window: Window = "symmetric"
    analyzer: Analyzer = "char"
    lowercase: bool = False
    strip_accents: bool = False
    preprocessor: Preprocessor = None
    pad: bool = False
    # Set by the builders of other neighbourhoods, so that their graphs never mix with these.
    neighborhood: str | None = None
    inner_ranks: bool = True

    @classmethod
    def check(cls, **options: Any) -> Self:
        """Return the parameters for a user's options, or say which one is wrong."""
        if unknown := sorted(options.keys() - set(_NAMES)):
            raise TypeError(f"Unknown option {unknown[0]!r}; the options are {', '.join(_NAMES)}.")
        checked: dict[str, Any] = vars(cls()) | {"lmax": None} | options
        for name, rule in _CONSTRAINTS.items():
            rule.check(name, checked[name])
        # A grid may give NumPy's scalars, which print and are saved differently.
        checked |= {name: bool(checked[name]) for name, x in _CONSTRAINTS.items() if x is FLAG}
        checked |= {name: int(checked[name]) for name in ("lmin", "dwin")}
        lmin = checked["lmin"]
        lmax = lmin if checked["lmax"] is None else checked["lmax"]
        checked["lmax"] = check_integer("lmax", lmax, lmin, MAX_RANK, f"with `lmin={lmin}`")
        return cls(**checked)

    @classmethod
    def of(cls, estimator: object) -> Self:
        """Return the graph parameters among an estimator's attributes."""
        names = [name for name in _NAMES if hasattr(estimator, name)]
        return cls.check(**{name: getattr(estimator, name) for name in names})

    @property
    def ranks(self) -> range:
        """The n-gram lengths, from ``lmin`` to ``lmax``, or only those two."""
        step = 1 if self.inner_ranks else max(self.lmax - self.lmin, 1)
        return range(self.lmin, self.lmax + 1, step)

    @property
    def symmetric(self) -> bool:
        """Whether an edge stands for both of its directions."""
        return self.window in ("symmetric", "gauss")

    @property
    def opening(self) -> int:
        """The number of n-grams at a text's start whose arcs weigh more."""
        if self.window != "leading":
            return 0
        return _OPENING_CHARACTERS if self.analyzer == "char" else _OPENING_WORDS

    @property
    def has_loops(self) -> bool:
        """Whether each n-gram is its own neighbour. A word says much alone, unlike a character."""
        return self.window == "leading" and self.analyzer != "char"

    @property
    def reach(self) -> int:
        """The greatest distance between two n-grams that makes an edge."""
        return 3 * self.dwin if self.window == "gauss" else self.dwin

    @property
    def pairs_per_symbol(self) -> int:
        """What a text's graphs cost in time and memory, for each of its symbols."""
        return (self.reach + self.has_loops) * len(self.ranks)

    def padding(self, rank: int) -> int:
        """The number of boundary symbols on each side of a text."""
        return max(1, rank - 1) if self.pad else 0

    def require_same(self, other: "GraphParams") -> None:
        """Refuse to combine graphs that were built with other parameters."""
        differences = [
            f"{name}={mine!r} against {getattr(other, name)!r}"
            for name, mine in vars(self).items()
            if mine != getattr(other, name)
        ]
        if differences:
            raise InputError(
                f"These graphs were built with different parameters ({'; '.join(differences)}). "
                "Build them with the same ones."
            )

    def describe(self) -> str:
        """The ranks, the window, and whatever else is not at its default."""
        return ", ".join(
            f"{field.name}={getattr(self, field.name)!r}"
            for field in fields(self)
            if field.name in ("lmin", "lmax", "dwin") or getattr(self, field.name) != field.default
        )


def as_param_grid(settings: Iterable[Setting], step: str | None) -> list[dict[str, list[int]]]:
    """Settings as ``GridSearchCV`` takes them, for a pipeline step of this name."""
    prefix = f"{step}__" if step else ""
    return [{prefix + name: [value] for name, value in each.items()} for each in settings]
