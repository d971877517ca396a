"""Checks of single arguments. An error names the argument and what is allowed.

``when`` qualifies the rule, as in ``"or a callable"``.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

from ..exceptions import InputError


def _refusal(name: str, allowed: str, value: Any, when: str) -> InputError:
    return InputError(f"`{name}` must be {allowed}{f' {when}' if when else ''}, got {value!r}.")


def check_integer(name: str, value: Any, low: int, high: int | None = None, when: str = "") -> int:
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_integer or value < low or (high is not None and value > high):
        bounds = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise _refusal(name, f"an integer {bounds}", value, when)
    return int(value)


def check_fraction(name: str, value: Any, when: str = "") -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not 0 <= float(value) <= 1:
        raise _refusal(name, "a number from 0 to 1", value, when)
    return float(value)


def check_number(name: str, value: Any, when: str = "") -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not 0 <= float(value) < math.inf:
        raise _refusal(name, "a finite number of at least 0", value, when)
    return float(value)


def check_choice(name: str, value: Any, choices: Collection[str], when: str = "") -> None:
    if not isinstance(value, str) or value not in choices:
        raise _refusal(name, f"one of {', '.join(map(repr, choices))}", value, when)


def check_flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise _refusal(name, "True or False", value, "")
    return bool(value)


def check_verbose(value: Any) -> bool:
    """scikit-learn's users are used to giving levels, such as 2."""
    return (
        value
        if isinstance(value, bool)
        else check_integer("verbose", value, 0, when="or a bool") > 0
    )


def is_ordered_collection(items: object) -> bool:
    """Whether this holds items in an order of the user's. A string is one item."""
    return isinstance(items, Iterable) and not isinstance(items, str | bytes | Mapping | Set)
