"""An application names its own roles, and the one reader finds their columns."""

import pytest

from ngraph.exceptions import InputError
from ngraph.io.known_tree import read_tree
from ngraph.io.roles import open_columns, read_pairs
from ngraph.text.columns import LABEL, NAME, TEXT
from ngraph.utils.roles import Role

CITY, RIVER = Role("city", "town|place"), Role("river", numbered=True)


@pytest.fixture
def write(tmp_path):
    def write(content):
        (tmp_path / "t.csv").write_text(content)
        return str(tmp_path / "t.csv")

    return write


@pytest.mark.parametrize(
    ("given", "cities", "rivers"),
    [({}, [2], [1, 3]), ({CITY: "town"}, [0], [1, 3]), ({RIVER: ["city", 2]}, [0], [2, 1])],
)
def test_a_given_column_wins_and_then_the_best_name(write, given, cities, rivers):
    path, roles = write("Town,river_1,CITY,River B\na,b,c,d\n"), {CITY: None, RIVER: None}
    with open_columns(path, roles | given, header=True) as (_, found):
        assert found == {CITY: cities, RIVER: rivers}


@pytest.mark.parametrize(("needs_columns", "labels"), [(True, [2]), (False, [])])
def test_a_text_is_told_by_its_cells_before_a_name_is_chosen(write, needs_columns, labels):
    path = write("id,name,label\n1,the longest cell by far,a\n2,another long one,b\n")
    roles = dict.fromkeys([TEXT, LABEL, NAME])
    with open_columns(path, roles, needs_columns=needs_columns) as (_, found):
        assert found == {TEXT: [1], LABEL: labels, NAME: [0]}


def test_only_symmetric_roles_go_by_order(write):
    path = write("x,y\na,b\n")
    assert read_pairs(path, (CITY, RIVER), symmetric=True, header=True) == [("a", "b")]
    with pytest.raises(InputError, match="two columns named 'city' and 'river'"):
        read_pairs(path, (CITY, RIVER), header=True)


@pytest.mark.parametrize("header", ["child,name,parent", "name,note,parent"])
def test_a_tree_in_a_wide_table(write, header):
    assert read_tree(write(f"{header}\nA,x,\nB,y,A\n")) == [("A", "B")]
