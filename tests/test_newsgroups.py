"""The notebooks' loader of 20 Newsgroups, which never reaches the network here."""

import gzip
import json
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from sklearn.utils import Bunch

from notebooks import newsgroups

NAMES = ["rec.autos", "sci.med", "sci.space"]
POSTS = [(f"From: someone\nLines: 1\n\nPost {i}\n\nends here.\n", NAMES[i % 3]) for i in range(30)]


@pytest.fixture
def fetcher(tmp_path, monkeypatch):
    """Both sources hold the same training posts, in opposite orders."""
    rows = [{"text": text, "label": label, "split": "train"} for text, label in POSTS]
    rows.append({"text": "From: someone\n\nLater", "label": "sci.med", "split": "test"})
    with gzip.open(tmp_path / "20news.jsonl.gz", "wt") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    monkeypatch.setenv("NGRAPH_DATA", str(tmp_path))
    texts, labels = zip(*reversed(POSTS), strict=True)
    fetched = Bunch(data=list(texts), target=np.searchsorted(NAMES, labels), target_names=NAMES)
    with patch.object(
        newsgroups, "fetch_20newsgroups", autospec=True, return_value=fetched
    ) as fake:
        yield fake


def test_both_sources_give_one_sample(fetcher, monkeypatch):
    texts, labels = newsgroups.load_newsgroups("train", NAMES[1:], per_group=4, max_length=12)
    assert Counter(labels) == {"sci.med": 4, "sci.space": 4}
    assert [NAMES[int(text.split()[1]) % 3] for text in texts] == labels
    assert {len(text) for text in texts} == {12}
    assert newsgroups.load_newsgroups("test", None) == (["Later"], ["sci.med"])
    fetcher.assert_not_called()
    monkeypatch.delenv("NGRAPH_DATA")
    assert newsgroups.load_newsgroups("train", NAMES[1:], 4, 12) == (texts, labels)
    fetcher.assert_called_once_with(subset="train")


@pytest.mark.parametrize("arguments", [["all"], ["train", ["sci.spice"]]])
def test_unknown_names_are_refused(arguments, fetcher):
    with pytest.raises(ValueError, match=r"'all'|'sci\.spice'"):
        newsgroups.load_newsgroups(*arguments)
