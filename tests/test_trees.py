import pytest
from matplotlib import pyplot

from ngraph.plot.trees import draw_tree
from ngraph.trees import format_tree, walk_tree


def test_a_forest_is_shown_whole_and_labels_stay_on_their_line():
    edges = [(0, 1), (1, 2), (1, 3), (4, 5)]
    assert format_tree(edges, {2: "a\n\x1b"}).splitlines() == [
        "0", "└── 1", "    ├── a\\n\\x1b", "    └── 3", "4", "└── 5",
    ]  # fmt: skip
    assert format_tree([], root="only") == "only"


def test_depth_is_not_limited_by_recursion():
    assert walk_tree([(node, node + 1) for node in range(5000)])[-1].depth == 5000


@pytest.mark.parametrize(
    ("edges", "root"), [([(0, 2), (1, 2)], None), ([(0, 1), (1, 0)], None), ([(0, 1)], 1)]
)
def test_other_graphs_are_refused(edges, root):
    with pytest.raises(ValueError, match="parent|not a tree"):  # noqa: RUF043
        walk_tree(edges, root)


def test_a_drawing_puts_children_right_of_their_parent_and_takes_no_formulas():
    ax = draw_tree([("top", "$x^$"), ("top", "b")], hollow=["top"])
    ax.figure.canvas.draw()
    top, first, second = (text.xy for text in ax.texts)
    assert top[0] < first[0] == second[0]
    assert (first[1], top[1], second[1]) == (0, 0.5, 1)
    pyplot.close(ax.figure)
