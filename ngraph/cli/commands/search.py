"""``ngraph search``"""

import os
from typing import TYPE_CHECKING, Any

import click

from ...exceptions import InputError
from ...utils.terminal import note
from .. import options
from ..destinations import INDEX, check_output, force_option
from ..output import print_rows, progress_of_steps

if TYPE_CHECKING:
    from ...search.index import TextIndex

_TABLE_EXCERPT = 60
_STORED_AS = "GraphIndex"


@click.command()
@click.argument("source", metavar="TEXTS")
@click.argument("typed", metavar="[QUERY]...", nargs=-1)
@click.option("--queries", "query_file", metavar="FILE", help="Read the queries, as TEXTS is read.")
@click.option(
    "--top", "k", type=click.IntRange(1), default=10, metavar="K", help="The most for each query."
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="S",
    help="The lowest score. A copy scores 1, and a near-duplicate about 0.8 or more by cosine.",
)
@click.option(
    "--measure",
    type=click.Choice(["bm25", "cosine"]),
    help="bm25, the default with queries: how much of the query a text holds. "
    "cosine, the default without: how alike two texts are as wholes.",
)
@click.option("--output", "-o", metavar="INDEX", help="Save the index, to give as TEXTS later.")
@force_option
@click.option("--strip-accents/--no-strip-accents", default=True, help="Ignore accents.")
@click.option(
    "--name-column", metavar="C", help="What to call the texts; by default an id or name."
)
@options.unlabelled_texts_options
@options.jobs_option
@options.format_option()
def search(
    source: str,
    typed: tuple[str, ...],
    query_file: str | None,
    k: int,
    threshold: float,
    measure: Any,
    output: str | None,
    force: bool,
    strip_accents: bool,
    name_column: str | None,
    reading: dict[str, Any],
    n_jobs: int,
    output_format: str,
) -> None:
    """Find the best TEXTS for each QUERY, or without one, each text's nearest others.

    TEXTS is a table, a file with a text a line, a folder, or a saved index. Prints a row for each
    match, the best first, with a score from 0 to 1. Put a query of several words in quotes.

    \b
    Examples:
      ngraph search notes/ "ferry timetable" --top 5
      ngraph search tickets.csv --threshold 0.8 --format csv > near-duplicates.csv
      ngraph search tickets.csv --output tickets.ngraph
      ngraph search tickets.ngraph --queries new.csv --measure cosine --threshold 0.8
    """
    from ...io.models.archive import save_model
    from ...io.models.values import StoredEstimator
    from ...io.named import read_named_rows
    from ...search.index import excerpt
    from ...utils.checks import check_fraction

    check_fraction("threshold", threshold)
    if typed and query_file:
        raise click.UsageError("Give either a QUERY or --queries.")
    options.check_standard_input(source, query_file)
    if output:
        check_output(output, INDEX, [source, query_file], force)
    if path := next(filter(os.path.isfile, typed), None):
        note(f"Took {path!r} as a query. To search several files, name their folder as TEXTS.")

    query_names, queries = list(typed), list(typed)
    if query_file:
        query_names, queries = read_named_rows(query_file, name_column, **reading)
    click.get_current_context().with_resource(progress_of_steps())
    index = _open_index(source, strip_accents, name_column, reading, n_jobs)
    if output:
        params = {"strip_accents": index.strips_accents}
        save_model(StoredEstimator(_STORED_AS, params, index.export_state()), output)
        note(f"Saved the index of {len(index.excerpts):,} texts as {output}.")
        if not (typed or query_file or any(map(options.was_given, ("k", "threshold", "measure")))):
            return

    names = index.names or [f"row {number}" for number in range(1, len(index.excerpts) + 1)]
    if typed or query_file:
        found = index.match(queries, k, threshold, measure, n_jobs)
        query_texts = list(map(excerpt, queries))
    else:
        found = index.match(None, k, threshold, measure, n_jobs)
        query_names, query_texts = names, index.excerpts
    width = _TABLE_EXCERPT if output_format == "table" else None
    rows = (
        [
            query_names[query],
            names[match],
            score,
            *([] if typed else [_cut(query_texts[query], width)]),
            _cut(index.excerpts[match], width),
        ]
        for query, match, score in zip(found.queries, found.texts, found.scores, strict=True)
    )
    columns = ["query", "match", "score", *([] if typed else ["query_text"]), "text"]
    print_rows(columns, rows, output_format)
    if not len(found.texts):
        note("Nothing reaches --threshold." if threshold else "Nothing matches.")
    elif not options.was_given("k") and threshold and (found.counts == k).any():
        note(f"Some lists were cut at --top {k}.")


def _open_index(
    source: str, strip_accents: bool, name_column: str | None, reading: dict[str, Any], n_jobs: int
) -> "TextIndex":
    from ...io.models.archive import is_model_file, read_model
    from ...io.named import read_named_rows
    from ...search.index import TextIndex

    if not is_model_file(source):
        names, texts = read_named_rows(source, name_column, **reading)
        if not any(map(str.strip, texts)):
            raise InputError(f"{source} holds no text.")
        return TextIndex.build(texts, names, strip_accents, n_jobs)

    def rebuild(stored: Any) -> TextIndex | None:
        is_index = stored.name == _STORED_AS and stored.state is not None
        return TextIndex.from_state(stored.state) if is_index else None

    index = read_model(source, rebuild)
    if not isinstance(index, TextIndex):
        raise InputError(f"{source} is a model, but no index of texts. Make one with --output.")
    if options.was_given("strip_accents") and strip_accents != index.strips_accents:
        raise InputError(f"{source} treats accents the other way. Index the texts again.")
    return index


def _cut(text: str, width: int | None) -> str:
    return text if width is None or len(text) <= width else f"{text[: width - 1]}…"
