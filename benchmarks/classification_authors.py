"""Telling the authors of newsgroup posts apart by their own words. Nothing here is timed."""

import re
from collections import Counter

from ._classifiers import CHARACTERS, DEFAULT, LINEAR, WORDS, make_model
from ._harness import load_rows, print_table

N_AUTHORS, MIN_CHARACTERS = 30, 200
SENDER = re.compile(r"^From: .*?([\w.+-]+@[\w.-]+)", re.MULTILINE)
NOT_OWN_WORDS = re.compile(r"^\W*[>|#:]|@|writes:|wrote:")


def posts():
    """Author, split and text: without headers, quotations, addresses and lines that recur."""
    rows = [row for row in load_rows("20news") if SENDER.search(row["text"])]
    bodies = [list(map(str.strip, row["text"].partition("\n\n")[2].splitlines())) for row in rows]
    n_posts = Counter(line for body in bodies for line in set(body))  # signatures recur
    for row, body in zip(rows, bodies, strict=True):
        own = " ".join(x for x in body if n_posts[x] == 1 and not NOT_OWN_WORDS.search(x))
        if len(own) >= MIN_CHARACTERS:
            yield SENDER.search(row["text"])[1].lower(), row["split"], own


def main():
    found = list(posts())
    n_trained = Counter(author for author, split, _ in found if split == "train")
    authors = dict(n_trained.most_common(N_AUTHORS))
    train, test = (
        list(
            zip(
                *((text, by) for by, of, text in found if of == split and by in authors),
                strict=True,
            )
        )
        for split in ("train", "test")
    )
    models = {name: make_model(name) for name in (WORDS, CHARACTERS, DEFAULT, LINEAR)}
    models["`linear_pipeline(lowercase=False)`"] = make_model(LINEAR).set_params(
        graphs__lowercase=False
    )
    print_table(
        f"{N_AUTHORS} authors: {len(train[0]):,} training posts and {len(test[0]):,} test posts",
        ["Model", "Accuracy %"],
        ([name, f"{100 * each.fit(*train).score(*test):.1f}"] for name, each in models.items()),
    )
