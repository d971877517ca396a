"""Stemmata of simulated traditions, beside the spanning tree and neighbour joining."""

import random

import numpy as np

from ngraph import GraphSet, build_stemma, pairwise_similarity
from ngraph.stemma import sign_similarity

from ._harness import load_rows, print_table
from .tasks.copying import Scribes, neighbour_joining, simulate, spanning_tree

N_TRADITIONS = 40
# None of these texts or seeds was used to choose a setting.
LANGUAGES = ["deu", "fra", "ell_monotonic", "hin", "jpn", "arb", "pol", "tur"]
SCRIBES = {
    "Ordinary: 2% of words changed": Scribes(),
    "Careful: 0.5%": Scribes(error_rate=0.005, spread=0.7, habits=0.1),
    "Shared habits and contamination": Scribes(habits=0.4, contamination=0.15),
    "Careless: 8%, with both, and more gaps": Scribes(0.08, 0.6, 0.4, 0.5, 0.15),
    "Ordinary, no gaps": Scribes(gaps=0),
    "Fragments": Scribes(fragments=0.25),
    "Respelling": Scribes(respellers=0.5),
    "Fragments and respelling, with habits and contamination": Scribes(
        0.04, 0.6, 0.25, 0.3, 0.1, fragments=0.25, respellers=0.5
    ),
}


def traditions(scribes, count=N_TRADITIONS):
    declarations = {row["label"]: row["text"] for row in load_rows("udhr")}
    articles = [row["source"] for row in load_rows("summeval")[::16]]
    for seed in range(10_000, 10_000 + count):
        rng = random.Random(seed)
        text = declarations[rng.choice(LANGUAGES)][:6000] if seed % 2 else rng.choice(articles)
        yield simulate(text, rng.randint(10, 60), seed, scribes)


def trees(witnesses):
    stemma = build_stemma(witnesses)
    names = stemma.witnesses

    def distances(graphs):
        table = 1 - pairwise_similarity(graphs, measure="containment")
        np.fill_diagonal(table, 0)
        return table

    same = distances(stemma.graphs[: len(names)])
    usual = distances(GraphSet.from_texts([witnesses[name] for name in names]))
    return {
        "Default": stemma.edges,
        "Parsimony always": stemma.edges
        if stemma.method == "parsimony"
        else build_stemma(witnesses, method="parsimony").edges,
        "Published": build_stemma(witnesses, method="threshold").edges,
        "Spanning tree": spanning_tree(names, same),
        "Spanning tree, rank 3": spanning_tree(names, usual),
        "Neighbour joining": neighbour_joining(names, same),
    }


def main():
    rows = []
    for label, scribes in SCRIBES.items():
        scores = []
        for witnesses, truth in traditions(scribes):
            found = trees(witnesses)
            scores.append(
                [sign_similarity(tree, truth, list(witnesses)) for tree in found.values()]
            )
        margins = np.array(scores)[:, 0] - np.array(scores)[:, list(found).index("Spanning tree")]
        means = [f"{100 * mean:.1f}" for mean in np.mean(scores, axis=0)]
        outcomes = margins > 0, margins < 0, margins < -0.03
        rows.append([label, *means, " / ".join(str(each.sum()) for each in outcomes)])
    columns = ["Scribes", *found, "Default above / below / over 3 points below spanning tree"]
    print_table(f"Average sign similarity (%), {N_TRADITIONS} traditions a row", columns, rows)
