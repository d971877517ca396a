"""``ngraph disambiguate``"""

from typing import Any

import click

from ...utils.terminal import note
from .. import options
from ..knowledge import knowledge_options, open_knowledge, read_input
from ..output import print_rows


@click.command()
@click.argument("file")
@options.literal_option
@click.option(
    "--method",
    type=click.Choice(["fast", "exact"]),
    default="fast",
    help="exact tries every combination, and suits one short sentence.",
)
@click.option("--prior", type=float, help="How much to favour common senses; 0 for not at all.")
@knowledge_options
@options.reading_options
@options.format_option()
def disambiguate(
    file: str,
    literal: bool,
    knowledge: dict[str, Any],
    reading: dict[str, Any],
    output_format: str,
    **settings: Any,
) -> None:
    """Choose a sense for each known word of a plain text FILE.

    The number of sweeps and the objective go to standard error.

    \b
    Examples:
      ngraph disambiguate --literal "The bank charges interest on a loan."
      ngraph disambiguate examples/orchard.txt --format csv
      ngraph disambiguate --literal "Mercury and Venus" --links examples/links.csv
    """
    from ...semantics import disambiguate_text

    text = read_input(file, literal, reading["encoding"])
    result = disambiguate_text(text, open_knowledge(knowledge, reading), **settings)
    columns = ["start", "end", "text", "sense", "key", "definition"]
    rows = (
        [mention.start, mention.end, mention.text, str(sense), sense.key, sense.definition]
        for mention, sense in zip(result.mentions, result.senses, strict=True)
    )
    shown = [2, 3, 5] if output_format == "table" else range(len(columns))
    print_rows(
        [columns[i] for i in shown], ([row[i] for i in shown] for row in rows), output_format
    )
    note(
        f"{len(result.senses)} term(s), {result.sweeps} sweep(s), objective {result.objective:.4f}."
    )
