"""The rules for arguments, and the tables in which estimators declare them."""

from types import SimpleNamespace

import numpy as np
import pytest

import ngraph
from ngraph.exceptions import InputError
from ngraph.utils.checks import FRACTION, NONE, POSITIVE, check_params, integer, one_of


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        (integer(1, 3), [1, np.int8(3)], [0, 4, 2.0, True, "2", None]),
        (FRACTION, [0, 1, np.float32(0.5)], [-0.1, 1.1, np.nan, True]),
        (POSITIVE | NONE, [1e-9, None], [0, np.inf, np.nan, "1"]),
        (one_of("a", "b"), ["a", np.str_("b")], ["c", ["a"], np.array(["a", "b"])]),
    ],
)
def test_rules(rule, good, bad):
    assert all(map(rule.accepts, good))
    assert not any(map(rule.accepts, bad))


def test_an_error_names_the_parameter_and_all_that_is_allowed():
    table = {"absent": NONE, "size": integer(1) | one_of("auto") | NONE}
    with pytest.raises(InputError) as raised:
        check_params(SimpleNamespace(size=0), table)
    assert str(raised.value) == "`size` must be an integer of at least 1 or 'auto' or None, got 0."


def test_tables_name_real_parameters():
    kinds = [getattr(ngraph, name) for name in ngraph.__all__]
    declaring = [kind for kind in kinds if getattr(kind, "_constraints", None)]
    assert len(declaring) > 10
    for kind in declaring:
        assert kind._constraints.keys() <= kind().get_params().keys()
