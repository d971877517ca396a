"""A sample of 20 Newsgroups (collected by Ken Lang), for the notebooks in this folder."""

import gzip
import json
import os
import random
from pathlib import Path

from sklearn.datasets import fetch_20newsgroups

GROUPS = (
    "comp.graphics",
    "comp.sys.mac.hardware",
    "misc.forsale",
    "rec.autos",
    "rec.sport.hockey",
    "sci.med",
    "sci.space",
    "talk.politics.guns",
)


def load_newsgroups(split="train", groups=GROUPS, per_group=150, max_length=2000):
    """Return the texts and the labels of ``per_group`` random posts from each group.

    ``split`` is "train" or "test", the later posts. Headers are dropped, as they give the group
    away, and a text ends after ``max_length`` characters. ``groups=None`` takes all twenty.

    The posts come from ``20news.jsonl.gz`` in the folder ``NGRAPH_DATA`` if that is set.
    Otherwise scikit-learn downloads them, once.
    """
    if split not in ("train", "test"):
        raise ValueError(f"`split` must be 'train' or 'test', got {split!r}.")
    folder = os.environ.get("NGRAPH_DATA")
    bodies = {}
    for post, group in _read(folder, split) if folder else _fetch(split):
        if body := post.partition("\n\n")[2].strip()[:max_length]:
            bodies.setdefault(group, set()).add(body)
    if unknown := sorted(set(groups or ()) - set(bodies)):
        raise ValueError(f"There is no group {unknown[0]!r}. Choose from {sorted(bodies)}.")
    shuffler, sample = random.Random(0), []
    for group in sorted(groups or bodies):
        texts = sorted(bodies[group])  # the two sources list the posts in different orders
        sample += [(text, group) for text in shuffler.sample(texts, min(per_group, len(texts)))]
    shuffler.shuffle(sample)
    return [text for text, _ in sample], [group for _, group in sample]


def _read(folder, split):
    with gzip.open(Path(folder, "20news.jsonl.gz"), "rt", encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return [(row["text"], row["label"]) for row in rows if row["split"] == split]


def _fetch(split):
    posts = fetch_20newsgroups(subset=split)
    return zip(posts.data, [posts.target_names[number] for number in posts.target], strict=True)
