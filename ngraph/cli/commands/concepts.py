"""``ngraph concepts``"""

from typing import Any

import click

from .. import options
from ..destinations import check_picture, force_option
from ..knowledge import form_option, knowledge_options, open_knowledge, read_input
from ..output import print_json, print_rows, say


@click.command()
@click.argument("file")
@options.literal_option
@click.option(
    "--disambiguate/--all-senses",
    default=True,
    help="Choose one sense for each term first, or let the pruning choose among all.",
)
@click.option("--max-terms", default=100, help="Take this many of the most frequent terms.")
@click.option("--alpha", default=0.05, help="The level of the t-tests.")
@form_option
@click.option("--plot", metavar="FILE", help="Also draw the tree, as .png, .svg or .pdf.")
@force_option
@knowledge_options
@options.reading_options
@options.format_option()
def concepts(
    file: str,
    literal: bool,
    plot: str | None,
    force: bool,
    knowledge: dict[str, Any],
    reading: dict[str, Any],
    output_format: str,
    **pruning: Any,
) -> None:
    """Show the core concepts of a plain text FILE as a tree.

    Each concept is named at the smallest set that holds it: the deeper, the nearer a core. Those
    on the first line are peripheral. CSV and JSON Lines give a row for each concept.

    \b
    Examples:
      ngraph concepts examples/orchard.txt
      ngraph concepts examples/orchard.txt --plot concepts.png
    """
    from ...semantics import prune_concepts
    from ...trees import walk_tree

    if plot is not None:
        check_picture(plot, [file, *knowledge.values()], force)
    text = read_input(file, literal, reading["encoding"])
    tree = prune_concepts(text, open_knowledge(knowledge, reading), **pruning)
    if plot is not None:
        from ...plot import draw_sets
        from ...plot.canvas import save_figure

        save_figure(draw_sets(tree).figure, plot)
    if output_format == "table":
        say(str(tree))
    elif output_format == "json":
        print_json(tree.to_dict())
    else:
        numbers = {node: number for number, node in enumerate(tree)}
        rows = (
            [numbers[node], numbers.get(parent), depth, node.cohesion, str(s), s.key, s.definition]
            for node, parent, depth, _ in walk_tree(tree.edges, tree)
            for s in node.loose
        )
        columns = ["set", "parent", "depth", "cohesion", "sense", "key", "definition"]
        print_rows(columns, rows, output_format)
