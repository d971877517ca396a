"""The map of topics."""

from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from matplotlib import font_manager, pyplot
from sklearn.metrics import silhouette_score
from support import labelled_texts

from ngraph import find_topics
from ngraph.exceptions import InputError
from ngraph.plot import draw_topics


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_topics_lie_apart_and_their_names_do_not_overprint():
    found = find_topics([*labelled_texts(90)[0], ""], 6)
    with patch("ngraph.clustering.topics.MAX_POINTS", 70):
        ax, (positions, points) = draw_topics(found), found.map()
    ax.figure.canvas.draw()
    assert np.array_equal(ax.collections[0].get_offsets(), points)
    assert silhouette_score(points, found.labels[positions]) > 0.1
    assert ax.get_title() == "6 topics in 70 of 91 texts"
    expected = [f"{topic}  " + "\n".join(own[:3]) for topic, own in enumerate(found.phrases)]
    assert [text.get_text() for text in ax.texts] == expected
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("texts", [["the same"] * 2, ["the same"] * 9, ["ferry", "oven"]])
def test_the_smallest_maps(texts):
    points = draw_topics(find_topics(texts)).collections[0].get_offsets()
    assert np.isfinite(points).sum() == 2 * len(texts)


@pytest.mark.filterwarnings("error:Glyph")
def test_another_font_is_found_or_the_phrase_is_left_out():
    # Matplotlib comes with a font for the script letter, but with none for Chinese.
    own = [font for font in font_manager.fontManager.ttflist if "mpl-data" in font.fname]
    found = find_topics(["𝒜𝒜𝒜 one", "𝒜𝒜𝒜 two", "早餐, rice", "早餐, rice!"])
    with (
        patch.object(font_manager.fontManager, "ttflist", own),
        pytest.warns(UserWarning, match="No font .* '早'"),
    ):
        ax = draw_topics(found)
    ax.figure.canvas.draw()
    assert sorted(text.get_text()[3:] for text in ax.texts) == ["rice", "𝒜𝒜𝒜"]


def test_only_topics_are_drawn():
    with pytest.raises(InputError, match="find_topics"):
        draw_topics(["a text"])


def test_the_topics_of_four_texts_lie_apart():
    found = find_topics(["the ferry is late", "butter and flour", "a late ferry", "flour, butter"])
    assert silhouette_score(found.map()[1], found.labels) > 0.5
