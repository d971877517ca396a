"""``ngraph topics``"""

from typing import TYPE_CHECKING, Any

import click

from ...utils.terminal import note
from .. import options
from ..destinations import check_picture, force_option
from ..output import print_rows, progress_of_steps
from ..rows import print_beside, read_rows, shortened

if TYPE_CHECKING:
    from ... import Topics


@click.command()
@click.argument("file")
@click.option(
    "--topics",
    "n_topics",
    type=click.IntRange(1),
    metavar="N",
    help="How many to find. By default from 2 to 20, by the number of texts.",
)
@click.option(
    "--phrases",
    "n_phrases",
    type=click.IntRange(1),
    default=5,
    metavar="N",
    help="The most for each topic.",
)
@click.option(
    "--show",
    type=click.Choice(["topics", "texts"]),
    default="topics",
    help="A row for each topic, or the file's own rows with their topics.",
)
@click.option("--plot", metavar="PICTURE", help="Draw a map of the texts, as .png, .svg or .pdf.")
@force_option
@options.unlabelled_texts_options
@options.seed_option
@options.jobs_option
@options.format_option()
def topics(
    file: str,
    n_topics: int | None,
    n_phrases: int,
    show: str,
    plot: str | None,
    force: bool,
    reading: dict[str, Any],
    seed: int,
    n_jobs: int,
    output_format: str,
) -> None:
    """Cluster texts that have no labels into topics, and name each.

    FILE is a table, a file with a text a line, or a folder. Prints each topic with its size, its
    phrases and its most typical text, the largest first.

    With --show texts, each row gets its `topic`, and a `typicality` from 0 to 1 that is lowest for
    outliers. A text that is blank, or has nothing in common with the others, gets the topic -1.

    \b
    Examples:
      ngraph topics tickets.csv
      ngraph topics notes/ --topics 12 --plot map.png
      ngraph topics tickets.csv --show texts --format csv > by-topic.csv
    """
    from ...clustering.topics import find_topics

    if plot:
        check_picture(plot, [file], force)
    table = read_rows(file, reading, keeps_cells=show == "texts")
    with progress_of_steps():
        found = find_topics(
            table.texts, n_topics, n_phrases=n_phrases, random_state=seed, n_jobs=n_jobs
        )
    if n_topics and len(found) < n_topics:
        note(f"The texts fill only {len(found):,} of the {n_topics:,} topics.")
    if n_left := len(table.texts) - found.sizes.sum():
        note(f"{n_left:,} text(s) are blank or like no other, and have no topic.")
    if plot:
        from ...plot import draw_topics
        from ...plot.canvas import save_figure

        save_figure(draw_topics(found).figure, plot)
    if show == "topics":
        _print_topics(found, table.texts, output_format)
        return
    names = [*found.names, ""]  # the last is read by -1
    added = {
        "topic": found.labels.tolist(),
        "topic_name": [names[label] for label in found.labels],
        "typicality": found.typicality.round(4).tolist(),
    }
    print_beside(table.columns, table.cells, added, output_format)


def _print_topics(found: "Topics", texts: list[str], output_format: str) -> None:
    phrases = found.phrases if "json" in output_format else map(", ".join, found.phrases)
    typical = [texts[position] for position in found.typical]
    if output_format == "table":
        typical = list(map(shortened, typical))
    rows = zip(range(len(found)), found.sizes, phrases, typical, strict=True)
    print_rows(["topic", "size", "phrases", "typical_text"], rows, output_format)
