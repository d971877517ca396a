"""``ngraph summarize``"""

from typing import TYPE_CHECKING, Any

import click

from ...exceptions import InputError
from ...utils.terminal import printable
from .. import options
from ..output import print_rows, say

if TYPE_CHECKING:
    from ...io.named import Document


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="FILE|FOLDER...")
@click.option("--max-words", type=click.IntRange(1), help="100 if neither limit is given.")
@click.option("--max-chars", type=click.IntRange(1), help="A limit in characters.")
@click.option("--query", help="What the summary should be about.")
@click.option("--synonyms", metavar="FILE", help="For the query; lines like 'cost: price, fee'.")
@click.option("--seen", metavar="PATH", multiple=True, help="Skip what these texts have said.")
@click.option("--background", metavar="PATH", multiple=True, help="Texts on other subjects.")
@click.option("--sources", is_flag=True, help="Follow each sentence with where it came from.")
@click.option("--language", default="en", help="A code such as de, for its abbreviations.")
@click.option(
    "--scoring",
    type=click.Choice(["coverage", "sentence", "chunk"]),
    default="coverage",
    help="The last two are MUDOS-NG as published.",
)
@click.option(
    "--redundancy",
    type=click.Choice(["removal", "novelty", "none"]),
    default="removal",
    help="How repetition is avoided.",
)
@click.option(
    "--max-overlap",
    type=click.FloatRange(0, 1),
    help="The share of a sentence that may repeat another: 0.7, or as published 0.4.",
)
@options.graph_options(lowercase=True)
@options.labelled_options(options.column("group", "Make a summary for each value of this column."))
@options.jobs_option
@options.format_option("text", help="A sentence a line, or a row a sentence with its source.")
def summarize(
    inputs: tuple[str, ...],
    query: str | None,
    synonyms: str | None,
    seen: tuple[str, ...],
    background: tuple[str, ...],
    sources: bool,
    graph: dict[str, Any],
    reading: dict[str, Any],
    output_format: str,
    **settings: Any,
) -> None:
    """Summarise one document or many, in whole sentences.

    A text file is one document, and so is each file of a folder and each row of a table.

    \b
    Examples:
      ngraph summarize examples/harbour --max-words 50 --sources
      ngraph summarize examples/harbour --query cost --synonyms examples/synonyms.txt
      ngraph summarize reviews.csv --text-column review --group-column product
    """
    from ...io.named import read_documents
    from ...io.synonyms import read_synonyms
    from ...summarizing.summarizer import Summarizer

    if synonyms and not query:
        raise InputError("--synonyms expands a query. Give --query too.")
    expansions = read_synonyms(synonyms, reading["encoding"]) if synonyms else None
    summarizer = Summarizer(synonyms=expansions, **settings, **graph)
    group_column = reading.pop("label_column")
    documents = read_documents(inputs, label_column=group_column, **reading)
    if not any(document.text.strip() for document in documents):
        raise InputError(f"There is no text to summarise in {', '.join(inputs)}.")
    context = {
        name: [each.text for each in read_documents(paths, text_files=True, **reading)]
        for name, paths in (("seen", seen), ("background", background))
    }

    rows = []
    for group, grouped in _groups(documents).items():
        summary = summarizer.summarize([each.text for each in grouped], query, **context)
        if not summary.sentences and seen:
            click.echo(
                printable(f"Nothing new for {group}." if group else "Nothing new."), err=True
            )
        if output_format == "text" and group_column:
            say(f"{printable(group) or '(blank)'}:")
        for text, document, start, end, rank in summary.sentences:
            source = grouped[document]
            rows.append([group, text, source.file, source.row, start, end, rank])
            if output_format == "text":
                line = " ".join(text.split()) + (f" [{source.source}]" if sources else "")
                say(printable(f"  {line}" if group_column else line))
    if output_format != "text":
        columns = ["group", "sentence", "file", "row", "start", "end", "rank"]
        first = 0 if group_column else 1
        print_rows(columns[first:], (row[first:] for row in rows), output_format)


def _groups(documents: list["Document"]) -> dict[str, list["Document"]]:
    from ...io.labels import unify_labels

    groups: dict[str, list[Document]] = {}
    labels = unify_labels([document.label or "" for document in documents])
    for document, label in zip(documents, labels, strict=True):
        groups.setdefault(label, []).append(document)
    return groups
