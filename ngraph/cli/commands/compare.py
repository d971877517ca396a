"""``ngraph compare``"""

from collections.abc import Iterator
from typing import Any

import click

from ...exceptions import InputError
from ...params import MEASURES
from .. import options
from ..output import print_rows, progress

MAX_TEXTS = 5000


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="FILE FILE | FOLDER | TABLE")
@options.literal_option
@click.option(
    "--measure", "measures", multiple=True, type=click.Choice(MEASURES), help="By default all."
)
@options.graph_options()
@options.text_options
@options.jobs_option
@options.format_option()
def compare(
    inputs: tuple[str, ...],
    literal: bool,
    measures: tuple[str, ...],
    graph: dict[str, Any],
    reading: dict[str, Any],
    n_jobs: int,
    output_format: str,
) -> None:
    """Measure how similar two texts are, or all in a folder.

    Each file is one text; a table or a FASTA file given alone holds one a row. Prints a row for
    each pair, with scores from 0 to 1.

    \b
    Examples:
      ngraph compare draft.txt final.txt
      ngraph compare essays/ --measure value --format csv
      ngraph compare --literal "the island ferry" "a ferry to the island"
    """
    import numpy as np

    from ... import GraphSet, pairwise_similarity
    from ...io.named import read_named_texts

    names, texts = read_named_texts(inputs, literal, **reading)
    if not 2 <= len(texts) <= MAX_TEXTS:
        hint = " For more, use ngraph search." if len(texts) > MAX_TEXTS else ""
        raise InputError(f"Can compare 2 to {MAX_TEXTS:,} texts, got {len(texts):,}.{hint}")
    graphs, tables = GraphSet.from_texts(texts, n_jobs=n_jobs, **graph), []
    with progress("Comparing", len(measures or MEASURES)) as advance:
        for measure in measures or MEASURES:
            tables.append(pairwise_similarity(graphs, measure=measure, n_jobs=n_jobs))
            advance()

    def rows() -> Iterator[list[Any]]:
        for first, name in enumerate(names):
            scores = np.column_stack([table[first, first + 1 :] for table in tables]).tolist()
            yield from (
                [name, other, *s] for other, s in zip(names[first + 1 :], scores, strict=True)
            )

    print_rows(["first", "second", *(measures or MEASURES)], rows(), output_format)
