"""``ngraph draw``"""

from typing import Any

import click

from ...exceptions import InputError
from .. import options
from ..destinations import GRAPHML, check_output, check_picture, force_option
from .compare import MAX_TEXTS


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="FILE [FILE ...] | FOLDER")
@click.option(
    "-o", "--output", required=True, help="A .png, .svg or .pdf; for a graph, .graphml too."
)
@force_option
@click.option(
    "--kind",
    type=click.Choice(["graph", "overlap", "similarity", "recall"]),
    help="By default graph for one text, overlap for two, and similarity for more.",
)
@options.literal_option
@click.option(
    "--max-edges", type=click.IntRange(1), help="Show only the heaviest; a picture has a default."
)
@options.graph_options()
@options.labelled_options()
@options.jobs_option
def draw(
    inputs: tuple[str, ...],
    output: str,
    force: bool,
    kind: str | None,
    literal: bool,
    max_edges: int | None,
    graph: dict[str, Any],
    reading: dict[str, Any],
    n_jobs: int,
) -> None:
    """Draw a text's graph, two texts' common part, or a heat map of many.

    Each file is one text; a table or a FASTA file given alone holds one a row. With --kind recall,
    FILE is a labelled table, and the picture shows the published classifier's recall per class
    with and without noise. For signal to noise against accuracy, see `ngraph tune --plot`.

    \b
    Examples:
      ngraph draw --literal "banana bandana" -o graph.png
      ngraph draw draft.txt final.txt -o common.svg
      ngraph draw essays/ -o similarity.png
      ngraph draw examples/requests.csv --kind recall -o recall.png
    """
    from ... import GraphSet, pairwise_similarity, to_networkx, write_graphml
    from ...io.named import read_named_texts

    as_graphml = output.lower().endswith(".graphml") and kind in (None, "graph")
    if as_graphml:
        check_output(output, GRAPHML, () if literal else inputs, force)
        kind = "graph"
    else:
        check_picture(output, () if literal else inputs, force, by_class=kind == "recall")
    limit: dict[str, Any] = {"max_edges": max_edges} if max_edges else {}
    if kind == "recall":
        ax = _draw_recall(inputs, graph, reading, n_jobs)
    else:
        del reading["label_column"]  # only recall has labels
        names, texts = read_named_texts(inputs, literal, short=True, **reading)
        kind = kind or {1: "graph", 2: "overlap"}.get(len(texts), "similarity")
        low, high = {"graph": (1, 1), "overlap": (2, 2), "similarity": (2, MAX_TEXTS)}[kind]
        if not low <= len(texts) <= high:
            wanted = low if low == high else f"{low} to {high:,}"
            raise InputError(f"--kind {kind} takes {wanted} text(s), got {len(texts):,}.")
        graphs = GraphSet.from_texts(texts, n_jobs=n_jobs, **graph)
        if as_graphml:
            write_graphml(to_networkx(graphs[0], max_edges=max_edges), output)
            return
        from ... import plot

        if kind == "graph":
            ax = plot.draw_graph(graphs[0], **limit)
        elif kind == "overlap":
            ax = plot.draw_overlap(graphs[0], graphs[1], names=(names[0], names[1]), **limit)
        else:
            ax = plot.draw_similarity(pairwise_similarity(graphs), names)
    from ...plot.canvas import save_figure

    save_figure(ax.figure, output)


def _draw_recall(
    inputs: tuple[str, ...], graph: dict[str, Any], reading: dict[str, Any], n_jobs: int
) -> Any:
    from ...io import read_texts
    from ...plot import draw_recall
    from ...tuning import choose_splits, predict_splits
    from ..classification import build_pipeline

    if len(inputs) != 1:
        raise InputError("--kind recall takes one labelled file.")
    data = read_texts(inputs[0], **reading)
    assert data.labels is not None
    splits, _ = choose_splits(data.texts, data.labels, data.splits, None, 0)
    predictions = {}
    for name, noise in (("with noise", None), ("without noise", "intersection")):
        model = build_pipeline(graph, {"measure": "normalized_value", "noise": noise}, n_jobs)
        labels, predictions[name], *_ = predict_splits(model, data.texts, data.labels, splits)
    return draw_recall(labels, predictions)
