"""``ngraph evaluate``"""

import math
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from ...exceptions import InputError
from ...utils.terminal import note, printable
from .. import options
from ..options import column, spec
from ..output import print_all, print_json, print_rows, progress_of_steps, say
from ..scheduler import scheduler_option, score_rows

if TYPE_CHECKING:
    from ...evaluation.baseline import Baseline, Record
    from ...evaluation.evaluator import Evaluator
    from ...evaluation.report import SummaryReport
    from ...io.summaries import Summaries

_OLD_LIMIT = "A limit chosen for ngraph 0.1.0 keeps its meaning with --metric autosummeng."

_column_options = options.option_group(
    "columns",
    summary=column("summary"),
    references=column("reference", "One reference or a list; repeatable.", multiple=True),
    system=column("system", "Who wrote the summary."),
    document=column("document", "The document's id; by default told by the references."),
    source=column("source", "The text that was summarised, for --model."),
    human=column("human", "Human scores, or one key as human.KEY; repeatable.", multiple=True),
)
_line_options = options.option_group(
    "lines",
    reference_paths=spec(
        "--reference", "A reference a line; repeatable.", multiple=True, metavar="FILE"
    ),
    n_per_line=spec(
        "--num-refs", "Tab-separated references a line.", default=1, type=click.IntRange(1)
    ),
    source_path=spec("--source", "A source a line, for --model.", metavar="FILE"),
)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@_line_options
@_column_options
@click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="NAME",
    help="graphf, autosummeng, memog, npower, precision, recall, f1, f2, graphf_precision, "
    "graphf_recall or hpg, or all for all but hpg; repeatable. The first is the headline, which is "
    "sorted by and checked: by default graphf, or that of --baseline. A table shows the headline "
    "with its precision and recall, and other formats all.",
)
@click.option("--model", metavar="FILE", help="A saved TrainedSummaryEvaluator, as the headline.")
@click.option("--against", metavar="SYSTEM", help="Test each system against this one, in pairs.")
@click.option("--jackknife", is_flag=True, help="Leave out each reference in turn.")
@click.option("--sequential", is_flag=True, help="Merge memog's references in order, as published.")
@click.option(
    "--human-system",
    "people",
    multiple=True,
    metavar="NAME",
    help="A system that is a person; repeatable. Correlates with and without them.",
)
@click.option(
    "--show",
    type=click.Choice(["systems", "summaries", "correlations"]),
    help="Print only this table. For csv and jsonl, systems by default.",
)
@click.option(
    "--explain-row", "explain", type=click.IntRange(1), metavar="ROW", help="Highlight one summary."
)
@click.option(
    "--fail-under",
    type=float,
    metavar="SCORE",
    help="Exit with 1 if a system is below. Needs --metric, --model or --baseline.",
)
@click.option("--baseline", metavar="FILE", help="Exit with 1 on a significant drop from this run.")
@click.option("--alpha", type=click.FloatRange(0, 1), default=0.05, help="The level of that test.")
@options.seed_option
@options.graph_options()
@options.reading_options
@options.jobs_option
@scheduler_option
@options.format_option()
def evaluate(
    files: tuple[str, ...],
    lines: dict[str, Any],
    columns: dict[str, Any],
    metrics: tuple[str, ...],
    model: str | None,
    against: str | None,
    people: tuple[str, ...],
    show: str | None,
    explain: int | None,
    fail_under: float | None,
    baseline: str | None,
    alpha: float,
    seed: int,
    graph: dict[str, Any],
    reading: dict[str, Any],
    n_jobs: int,
    scheduler: str | None,
    output_format: str,
    **settings: Any,
) -> None:
    """Score summaries against references.

    FILE is a table or JSON Lines with the columns summary and references, and if you have them
    system, doc_id and human. With --reference, each FILE is one system's output, a summary a line.

    Exits with 1 if a check does not pass, and with 2 on an error.

    \b
    Examples:
      ngraph evaluate examples/summaries.jsonl
      ngraph evaluate examples/summaries.jsonl --against lead
      ngraph evaluate examples/summaries.jsonl --explain-row 2
      ngraph evaluate new.txt --reference a.txt --reference b.txt --format json > run.json
      ngraph evaluate newer.txt --reference a.txt --reference b.txt --baseline run.json
    """
    import numpy as np

    from ...evaluation.baseline import Baseline
    from ...evaluation.confounds import note_case, note_lengths
    from ...evaluation.evaluator import Evaluator
    from ...evaluation.report import SummaryReport
    from ...io import read_text
    from ...text.words import count_words

    if not math.isfinite(alpha + (fail_under or 0)):
        raise click.UsageError("--fail-under and --alpha must be numbers.")
    has_check = baseline is not None or fail_under is not None
    if explain and (has_check or against or show or output_format != "table"):
        raise click.UsageError("--explain-row prints text alone, so it takes no check or format.")
    if against is not None and show not in (None, "systems"):
        raise click.UsageError(f"--against adds to the table of systems, not to that of {show}.")
    limit_lacks_metric = fail_under is not None and not metrics and model is None
    if limit_lacks_metric and baseline is None:
        raise click.UsageError(
            f"--fail-under needs --metric, as each has its own scale. {_OLD_LIMIT}"
        )
    earlier = None if baseline is None else Baseline.parse(read_text(baseline), baseline)
    names = _metric_names(metrics, earlier if model is None else None, output_format == "table")
    evaluator = Evaluator(names, **graph, **settings, n_jobs=n_jobs)
    evaluator.evaluate([], [])  # refuses a bad setting before any file is read
    if limit_lacks_metric and names[0] != "autosummeng":  # as when a script renews its baseline
        note(f"--fail-under is a limit on {names[0]}, the metric of {baseline}. {_OLD_LIMIT}")
    data = _read(files, lines, columns, reading)
    if explain:
        _explain(evaluator, data, explain, names[0])
        return
    if (people or show == "correlations") and not data.human:
        raise InputError("There are no human scores to correlate with. Give --human-column.")

    click.get_current_context().with_resource(progress_of_steps())
    scores, signature = _scores(evaluator, data, scheduler), evaluator.signature()
    if model is not None:
        trained, digest = _trained_scores(model, data, n_jobs, scheduler)
        scores, signature = trained | scores, f"model:{digest}|{signature}"
    lengths = np.array(list(map(count_words, data.summaries)))
    report = SummaryReport(
        scores, data.systems, data.documents, data.references, lengths, signature, seed
    )
    if ignored := evaluator._ignored_by(report.headline):
        note(
            f"The headline, {report.headline}, has graphs of its own and ignores {ignored}. "
            "Choose another with `metrics`."
        )
    note_lengths(report)
    note_case(report, data.summaries, lambda: _lower_case_scores(evaluator, names, data, scheduler))
    checks = [] if fail_under is None else report.check_minimum(fail_under)
    if earlier is not None:
        checks += report.check_baseline(earlier, alpha)
    print_all(lambda: _print(report, data.human, people, against, checks, show, output_format))
    for check in checks:
        click.echo(printable(_verdict(check, report.headline)), err=True)
    if not all(check["passed"] for check in checks):
        raise click.exceptions.Exit(1)


def _metric_names(
    chosen: tuple[str, ...], baseline: "Baseline | None", is_table: bool
) -> list[str]:
    """The metrics to print, the headline first."""
    from ...evaluation import graphf
    from ...evaluation.evaluator import DEFAULT_METRICS

    headline = chosen[0] if chosen and chosen[0] != "all" else _usual_headline(baseline)
    names = [headline]
    if is_table and headline != "hpg":
        names += graphf.METRICS[1:] if headline in graphf.METRICS else ["precision", "recall"]
    for name in chosen or ([] if is_table else ["all"]):
        names += [*DEFAULT_METRICS, *graphf.METRICS] if name == "all" else [name]
    # Recall alone would flatter a system that copies the source.
    names += [name.replace("recall", "precision") for name in names if name.endswith("recall")]
    return list(dict.fromkeys(names))


def _usual_headline(baseline: "Baseline | None") -> str:
    from ...evaluation.evaluator import SUMMARY_METRICS

    if baseline is None or baseline.metric == "graphf":
        return "graphf"
    if baseline.metric not in SUMMARY_METRICS:
        raise InputError(
            f"{baseline.name} was written for the metric {baseline.metric!r}. Give the --model "
            "that it was scored with, or make a new baseline."
        )
    note(f"The headline is {baseline.metric}, for which {baseline.name} was written.")
    return baseline.metric


def _scores(evaluator: "Evaluator", data: "Summaries", scheduler: str | None) -> dict[str, Any]:
    rows = list(zip(data.summaries, data.references, strict=True))
    return score_rows(scheduler, _evaluate_rows, evaluator, rows)


def _evaluate_rows(evaluator: "Evaluator", rows: Sequence[tuple[str, list[str]]]) -> dict[str, Any]:
    return evaluator.evaluate([text for text, _ in rows], [own for _, own in rows])


def _predict_rows(model: Any, rows: Sequence[Any]) -> dict[str, Any]:
    return {"trained": model.predict(rows)}


def _lower_case_scores(
    evaluator: "Evaluator", names: list[str], data: "Summaries", scheduler: str | None
) -> dict[str, Any]:
    """The scores in lower case, of those metrics that heed letter case."""
    names = [name for name in names if not name.startswith("graphf")]
    if evaluator.lowercase or not names:
        return {}
    settings: dict[str, Any] = vars(evaluator) | {"metrics": names, "lowercase": True}
    return _scores(type(evaluator)(**settings), data, scheduler)


def _read(
    files: tuple[str, ...], lines: dict[str, Any], columns: dict[str, Any], reading: dict[str, Any]
) -> "Summaries":
    from ...io.summaries import read_aligned_summaries, read_summaries

    if not lines["reference_paths"]:
        if len(files) > 1 or lines["source_path"] or lines["n_per_line"] > 1:
            raise click.UsageError("Give one table, or text files with --reference FILE.")
        return read_summaries(files[0], **columns, **reading)
    is_table = reading["format"] not in (None, "lines") or reading["header"]
    if is_table or reading["separator"] or reading["sheet"] or any(columns.values()):
        raise click.UsageError("With --reference, files hold a text a line and have no columns.")
    return read_aligned_summaries(files, **lines, encoding=reading["encoding"])


def _trained_scores(
    path: str, data: "Summaries", n_jobs: int, scheduler: str | None
) -> tuple[dict[str, Any], str]:
    import hashlib

    from ... import TrainedSummaryEvaluator, load_model

    model = load_model(path)
    if not isinstance(model, TrainedSummaryEvaluator) or not hasattr(model, "coef_"):
        raise InputError(f"{path} does not hold a fitted TrainedSummaryEvaluator.")
    if model.uses_sources_ and data.sources is None:
        raise InputError(f"{path} was trained with sources. Give --source-column or --source.")
    sources: list[Any] = data.sources or [None] * len(data.summaries)
    rows = list(zip(data.summaries, data.references, sources, strict=True))
    digest = hashlib.sha256(model.coef_.tobytes()).hexdigest()[:8]
    model.set_params(n_jobs=n_jobs)
    return score_rows(scheduler, _predict_rows, model, rows), digest


def _explain(evaluator: "Evaluator", data: "Summaries", row: int, headline: str) -> None:
    if row > len(data.summaries):
        raise InputError(f"--explain-row {row}: there are only {len(data.summaries)} summaries.")
    coverage = evaluator.explain(data.summaries[row - 1], data.references[row - 1])
    say(printable(f"System {data.systems[row - 1]}, document {data.documents[row - 1]}") + "\n")
    if headline == "graphf":
        note("This shows precision and recall. graphf also counts shorter matches, in any case.")
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    say(coverage.to_ansi() if in_colour else coverage.to_plain())


def _print(
    report: "SummaryReport",
    human: dict[str, list[float]],
    people: tuple[str, ...],
    against: str | None,
    checks: list["Record"],
    show: str | None,
    output_format: str,
) -> None:
    for_people = output_format == "table"
    with_intervals = [report.headline] if for_people else list(report.scores)
    tables: dict[str, Callable[[], list[Record]]] = {
        "systems": lambda: report.by_system(with_intervals, against),
        "summaries": lambda: report.by_summary,
        "correlations": lambda: report.correlations(human, people),
    }
    if output_format == "json":
        parts = {name: make() for name, make in tables.items() if show in (None, name)}
        about = {"signature": report.signature, "metric": report.headline}
        print_json({**about, **parts, "checks": checks})
    elif not for_people:
        _print_records(tables[show or "systems"](), output_format)
        click.echo(f"Signature: {report.signature}", err=True)
    else:
        correlations = tables["correlations"]() if show in (None, "correlations") else []
        if show != "correlations":
            _print_records(tables[show or "systems"](), "table")
            say()
        _print_correlations(correlations)
        say(f"Signature: {report.signature}")


def _print_records(records: list["Record"], output_format: str) -> None:
    columns = headings = list(records[0])
    if output_format == "table":
        columns = [name for name in columns if name != "references_id"]
        headings = [c.rpartition("_")[2] if c.endswith(("_low", "_high")) else c for c in columns]
        records = [
            each | {"words": round(each["words"])} if "words" in each else each for each in records
        ]
    rows = ([record[name] for name in columns] for record in records)
    print_rows(headings, rows, output_format)


def _print_correlations(records: list["Record"]) -> None:
    headings = ["metric", "sys r", "sys rho", "sys tau", "sum r", "sum rho", "sum tau"]
    headings += ["low", "high", "agree", "disagree"]
    for aspect, systems in dict.fromkeys((each["human"], each["systems"]) for each in records):
        say(
            printable(f"Agreement with {aspect!r} at system and summary level (systems: {systems})")
        )
        rows = [list(each.values()) for each in records]
        print_rows(headings, [row[2:] for row in rows if row[:2] == [aspect, systems]], "table")
        say()


def _verdict(check: "Record", metric: str) -> str:
    start = f"{'Passed' if check['passed'] else 'FAILED'}: {check['system']}: {metric}"
    if check["check"] == "minimum":
        return f"{start} is {check['score']:.6g}, and the minimum {check['minimum']:g}."
    return f"{start} moved by {check['difference']:+.4f} (p = {check['pvalue']:.3g} for a drop)."
