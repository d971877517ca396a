"""Rules for arguments. An error names the argument and what is allowed.

A class declares a table of rules for :func:`check_params`. A function checks single arguments.
``when`` qualifies a rule in the message, as in ``"with 3 graphs to choose from"``.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from ..exceptions import InputError


@dataclass
class Rule:
    """The values that an argument may have. ``first | second`` allows those of either."""

    allowed: str  # completes "`name` must be ..."
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        allowed = f"{self.allowed} or {other.allowed}"
        return Rule(allowed, lambda value: self.accepts(value) or other.accepts(value))

    def check(self, name: str, value: Any, when: str = "") -> Any:
        if not self.accepts(value):
            allowed = f"{self.allowed} {when}".rstrip()
            raise InputError(f"`{name}` must be {allowed}, got {value!r}.")
        return value


Constraints = Mapping[str, Rule]  # by the parameter's name


def check_params(owner: object, constraints: Constraints) -> None:
    """Check each attribute of ``owner`` that has a rule."""
    for name, rule in constraints.items():
        if hasattr(owner, name):
            rule.check(name, getattr(owner, name))


def number(allowed: str, is_in_range: Callable[[Any], bool], kind: type = Real) -> Rule:
    """Python counts True and False as numbers, but here they are a mistake."""
    return Rule(allowed, lambda x: isinstance(x, kind) and type(x) is not bool and is_in_range(x))


def integer(low: int, high: int | None = None) -> Rule:
    if high is None:
        return number(f"an integer of at least {low}", lambda x: low <= x, Integral)
    return number(f"an integer from {low} to {high}", lambda x: low <= x <= high, Integral)


def one_of(*choices: str) -> Rule:
    listed = ", ".join(map(repr, choices))
    allowed = listed if len(choices) == 1 else f"one of {listed}"
    return Rule(allowed, lambda x: isinstance(x, str) and x in choices)


NONE = Rule("None", lambda x: x is None)
FLAG = Rule("True or False", lambda x: x in (True, False))
CALLABLE = Rule("a callable", callable)
FRACTION = number("a number from 0 to 1", lambda x: 0 <= x <= 1)
NON_NEGATIVE = number("a finite number of at least 0", lambda x: 0 <= x < math.inf)
POSITIVE = number("a finite number above 0", lambda x: 0 < x < math.inf)
VERBOSE = FLAG | integer(0)  # scikit-learn's users are used to giving levels, such as 2


def check_integer(name: str, value: Any, low: int, high: int | None = None, when: str = "") -> int:
    return int(integer(low, high).check(name, value, when))


def check_fraction(name: str, value: Any, when: str = "") -> float:
    return float(FRACTION.check(name, value, when))


def check_number(name: str, value: Any, when: str = "") -> float:
    return float(NON_NEGATIVE.check(name, value, when))


def check_choice(name: str, value: Any, choices: Collection[str], when: str = "") -> None:
    one_of(*choices).check(name, value, when)


def check_flag(name: str, value: Any) -> bool:
    return bool(FLAG.check(name, value))


def check_verbose(value: Any) -> bool:
    return bool(VERBOSE.check("verbose", value))


def is_ordered_collection(items: object) -> bool:
    """Whether this holds items in an order of the user's. A string is one item."""
    return isinstance(items, Iterable) and not isinstance(items, str | bytes | Mapping | Set)
