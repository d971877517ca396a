"""``ngraph related``"""

from itertools import combinations
from typing import Any, Literal

import click

from ...utils.terminal import note
from .. import options
from ..knowledge import form_option, knowledge_options, open_knowledge
from ..output import print_rows


@click.command()
@click.argument("terms", nargs=-1)
@click.option(
    "--pairs-file", "pairs", metavar="FILE", help="Score each row of a table of word1, word2."
)
@form_option
@knowledge_options
@options.reading_options
@options.format_option()
def related(
    terms: tuple[str, ...],
    pairs: str | None,
    form: Literal["default", "published"],
    knowledge: dict[str, Any],
    reading: dict[str, Any],
    output_format: str,
) -> None:
    """Score how related in meaning each pair of TERMS is.

    The score is a mean over all pairs of senses, so it is small: compare scores with each other.
    A term that the thesaurus lacks takes the meanings of its substrings.

    \b
    Examples:
      ngraph related car truck banana
      ngraph related bank loan otter --thesaurus examples/thesaurus.csv
      ngraph related --pairs-file pairs.csv --format csv
    """
    if bool(terms) == bool(pairs) or len(terms) == 1:
        raise click.UsageError("Give two or more TERMS, or else --pairs-file.")
    if form == "published" and knowledge["links"]:
        raise click.UsageError("--published compares definitions, and --links has none.")
    from ...io.roles import read_pairs
    from ...semantics.columns import TERM_PAIRS

    base = open_knowledge(knowledge, reading)
    rows = list(combinations(terms, 2))
    if pairs:
        rows = read_pairs(pairs, TERM_PAIRS, symmetric=True, **reading)
    firsts, seconds = [row[0] for row in rows], [row[1] for row in rows]
    unknown = [term for term in dict.fromkeys(firsts + seconds) if term not in base]
    meaningless = set()
    for term in unknown:
        parts = list(dict.fromkeys(sense.term for sense in base.meanings(term)))
        note(f"{term!r} is unknown" + (f"; read as {' + '.join(parts)}." if parts else "."))
        if not parts:
            meaningless.add(term)
    scores = base.paired_relatedness(
        firsts, seconds, **({} if knowledge["links"] else {"form": form})
    )
    print_rows(
        ["first", "second", "relatedness"],
        (
            [*pair, None if meaningless.intersection(pair) else score]
            for pair, score in zip(rows, scores, strict=True)
        ),
        output_format,
    )
