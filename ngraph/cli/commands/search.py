"""``ngraph search``"""

import os
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from ...exceptions import InputError
from ...utils.terminal import note
from .. import options
from ..destinations import INDEX, check_output, force_option
from ..output import print_rows, progress_of_steps
from ..rows import print_beside, read_rows, require_text, shortened

if TYPE_CHECKING:
    from ...search.index import TextIndex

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
@click.option(
    "--duplicates",
    is_flag=True,
    help="Print the groups of near-duplicates, at a --threshold of 0.8 unless you give one.",
)
@click.option(
    "--keep-columns", is_flag=True, help="With --duplicates, print the input's own columns."
)
@click.option(
    "--add", "added", metavar="FILE", help="Add these texts to the saved index TEXTS, and save it."
)
@click.option("--output", "-o", metavar="INDEX", help="Save the index, to give as TEXTS later.")
@force_option
@click.option("--strip-accents/--no-strip-accents", default=True, help="Ignore accents.")
@options.name_column_option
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
    duplicates: bool,
    keep_columns: bool,
    added: str | None,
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

    With --duplicates, each text gets its `group`, and `keep` is true for the first of each group.
    A table shows only the texts that have duplicates; the other formats have a row for every text.

    \b
    Examples:
      ngraph search notes/ "ferry timetable" --top 5
      ngraph search tickets.csv --duplicates --keep-columns --format csv > marked.csv
      ngraph search tickets.csv --output tickets.ngraph
      ngraph search tickets.ngraph --add new.csv
      ngraph search tickets.ngraph --queries new.csv --measure cosine --threshold 0.8
    """
    from ...io.models.archive import is_model_file
    from ...io.named import read_named_rows
    from ...search.index import DUPLICATE_THRESHOLD, TextIndex, excerpt
    from ...utils.checks import check_fraction

    check_fraction("threshold", threshold)
    options.check_standard_input(source, query_file, added)
    is_saved = is_model_file(source)
    _check_options(is_saved, **click.get_current_context().params)
    if output:
        check_output(output, INDEX, [source, query_file, added], force)
    if path := next(filter(os.path.isfile, typed), None):
        note(f"Took {path!r} as a query. To search several files, name their folder as TEXTS.")

    query_names, queries = list(typed), list(typed)
    if query_file:
        query_names, queries = read_named_rows(query_file, name_column, **reading)
    click.get_current_context().with_resource(progress_of_steps())
    table = read_rows(source, reading) if keep_columns else None
    if added:
        new = read_named_rows(added, name_column, **reading)
        require_text(added, new[1])
        index = _add_and_save(source, *new, output or source, strip_accents, n_jobs)
    elif is_saved:
        index = _load(source, strip_accents)
    else:
        names, texts = (
            (None, table.texts) if table else read_named_rows(source, name_column, **reading)
        )
        require_text(source, texts)
        index = TextIndex.build(texts, names, strip_accents, n_jobs)
    if output and not added:
        _save(index, output)
    is_asked = any(map(options.was_given, ("k", "threshold", "measure")))
    if (output or added) and not (typed or query_file or duplicates or is_asked):
        return

    names = index.names or _row_names(0, len(index.excerpts))
    if duplicates:
        threshold = threshold if options.was_given("threshold") else DUPLICATE_THRESHOLD
        cells = table.cells if table else list(zip(names, index.excerpts, strict=True))
        columns = table.columns if table else ["name", "text"]
        _print_groups(index.duplicates(threshold, n_jobs).tolist(), columns, cells, output_format)
        return
    if typed or query_file:
        found = index.match(queries, k, threshold, measure, n_jobs)
        query_texts = list(map(excerpt, queries))
    else:
        found = index.match(None, k, threshold, measure, n_jobs)
        query_names, query_texts = names, index.excerpts
    cut = shortened if output_format == "table" else str
    rows = (
        [
            query_names[query],
            names[match],
            score,
            *([] if typed else [cut(query_texts[query])]),
            cut(index.excerpts[match]),
        ]
        for query, match, score in zip(found.queries, found.texts, found.scores, strict=True)
    )
    columns = ["query", "match", "score", *([] if typed else ["query_text"]), "text"]
    print_rows(columns, rows, output_format)
    if not len(found.texts):
        note("Nothing reaches --threshold." if threshold else "Nothing matches.")
    elif not options.was_given("k") and threshold and (found.counts == k).any():
        note(f"Some lists were cut at --top {k}.")


def _check_options(is_saved: bool, **given: Any) -> None:
    has_queries = given["typed"] or given["query_file"]
    if given["typed"] and given["query_file"]:
        raise click.UsageError("Give either a QUERY or --queries.")
    if given["duplicates"] and (
        has_queries or options.was_given("k") or given["measure"] == "bm25"
    ):
        raise click.UsageError("--duplicates takes no query and no --top, and goes by the cosine.")
    if given["keep_columns"] and (is_saved or given["output"] or not given["duplicates"]):
        raise click.UsageError("--keep-columns needs --duplicates, and no saved index or --output.")
    if given["added"] and not is_saved:
        raise click.UsageError("--add needs a saved index as TEXTS. Make one with --output.")


def _load(source: str, strip_accents: bool) -> "TextIndex":
    from ...io.models.archive import read_model
    from ...search.index import TextIndex

    def rebuild(stored: Any) -> TextIndex | None:
        is_index = stored.name == _STORED_AS and stored.state is not None
        return TextIndex.from_state(stored.state) if is_index else None

    index = read_model(source, rebuild)
    if not isinstance(index, TextIndex):
        raise InputError(f"{source} is a model, but no index of texts. Make one with --output.")
    if options.was_given("strip_accents") and strip_accents != index.strips_accents:
        raise InputError(f"{source} treats accents the other way. Index the texts again.")
    return index


def _save(index: "TextIndex", output: str) -> None:
    from ...io.models.archive import save_model
    from ...io.models.values import StoredEstimator

    params = {"strip_accents": index.strips_accents}
    save_model(StoredEstimator(_STORED_AS, params, index.export_state()), output)
    note(f"Saved the index of {len(index.excerpts):,} texts as {output}.")


def _add_and_save(
    source: str, names: list[str], texts: list[str], output: str, strip_accents: bool, n_jobs: int
) -> "TextIndex":
    from filelock import FileLock

    from ...io.atomic import check_writable

    # Without the lock, the texts of one of two commands that add at once would be lost.
    with FileLock(f"{check_writable(output)}.lock", mode=0o600):
        index = _load(source, strip_accents)
        n_old = len(index.excerpts)
        old_names = index.names or _row_names(0, n_old)
        if names == _row_names(0, len(names)):  # the numbers go on, as if the files were one
            names = _row_names(n_old, len(names))
        if n_known := len(set(names).intersection(old_names)):
            note(f"{n_known:,} name(s) were in the index already, and are now there twice.")
        index = index._replace(names=old_names).add(texts, names, n_jobs)
        _save(index, output)
    return index


def _row_names(n_before: int, count: int) -> list[str]:
    return [f"row {n_before + number}" for number in range(1, count + 1)]


def _print_groups(groups: list[int], columns: list[str], cells: list[Any], format: str) -> None:
    sizes, first_rows = Counter(groups), dict[int, int]()
    keep = [first_rows.setdefault(group, row) == row for row, group in enumerate(groups)]
    repeated = [row for row, group in enumerate(groups) if sizes[group] > 1]
    shown = sorted(repeated, key=groups.__getitem__) if format == "table" else range(len(groups))
    added = {"group": [groups[row] for row in shown], "keep": [keep[row] for row in shown]}
    print_beside(columns, (cells[row] for row in shown), added, format)
    n_groups = len(repeated) - keep.count(False)
    note(
        f"{len(repeated):,} text(s) are in {n_groups:,} group(s) of near-duplicates. "
        f"Keeping one of each leaves {len(sizes):,} of {len(groups):,}."
    )
