"""``ngraph tune``"""

import math
import shlex
import warnings
from typing import Any

import click

from ...exceptions import InputError
from ...params import MAX_RANK, MAX_WINDOW, Setting, as_param_grid
from ...utils.terminal import note
from .. import options
from ..classification import build_pipeline, labelled_files, on_table, text_parts, tuning_options
from ..destinations import check_picture, force_option
from ..output import print_json, print_rows, progress_of_steps, say


def _integers(
    context: click.Context, option: click.Parameter, value: str | None
) -> list[int] | None:
    try:
        parts = None if value is None else [int(part) for part in value.split(",")]
    except ValueError:
        raise click.BadParameter("Expected integers with commas between, such as 2,3,4.") from None
    limits = click.IntRange(1, MAX_RANK if option.name == "ranks" else MAX_WINDOW)
    return parts and [limits.convert(part, option, context) for part in parts]


@click.command()
@click.argument("file")
@click.option(
    "--method",
    type=click.Choice(["heuristic", "search", "both"]),
    help="By default both, or search if a grid is given.",
)
@click.option("--ranks", callback=_integers, metavar="N,N", help="Of the grid; by default 2,3,4,5.")
@click.option("--dwins", callback=_integers, metavar="N,N", help="Of the grid; by default 1,2,4.")
@click.option("--max-ranks", type=click.IntRange(1), help="Ranks in one setting; by default 1.")
@click.option("--folds", type=click.IntRange(2), default=3, help="Of the cross-validation.")
@options.seed_option
@click.option(
    "--plot",
    metavar="PICTURE",
    help="Draw the scores against signal to noise; with --method search, as a heat map.",
)
@force_option
@tuning_options
@click.option(
    "--classifier",
    "model",
    type=click.Choice(["centroid", "linear"]),
    default="linear",
    help="The one to tune.",
)
@options.class_weight_option
@click.option(
    "--scoring",
    type=click.Choice(["accuracy", "balanced_accuracy", "f1_macro", "f1_micro", "f1_weighted"]),
    default="accuracy",
    help="What the search maximises.",
)
@options.labelled_texts_options
@options.table_options
@options.jobs_option
@options.format_option()
def tune(
    file: str,
    method: str | None,
    ranks: list[int] | None,
    dwins: list[int] | None,
    max_ranks: int | None,
    plot: str | None,
    force: bool,
    graph: dict[str, Any],
    model: str,
    class_weight: str | None,
    reading: dict[str, Any],
    others: dict[str, Any],
    n_jobs: int,
    output_format: str,
    folds: int,
    seed: int,
    scoring: str,
) -> None:
    """Choose --lmin, --lmax and --dwin for the texts of FILE.

    The heuristic rates ranks by signal to noise and needs no labels. The search cross-validates
    a grid. Both together cross-validate the grid if one is given, or else the classifier's own
    setting and the heuristic's short list, which also tries --lowercase and --pad.
    Rows that a `split` column marks as test are never used.

    \b
    Examples:
      ngraph tune examples/requests.csv
      ngraph tune unlabelled.txt --method heuristic
      ngraph tune reviews.csv --ranks 2,3,4 --dwins 1,2,4 --max-ranks 3
    """
    import numpy as np

    from ... import GraphGridSearchCV
    from ...estimators.short_list import fit_selector, starting_settings
    from ...tuning import choose_splits, full_settings

    has_grid = bool(ranks or dwins or max_ranks)
    method = method or ("search" if has_grid and not plot else "both")
    if method == "heuristic" and (plot or has_grid):
        raise InputError("--plot and a grid need --method search or both.")
    if plot:
        check_picture(plot, [file], force, by_class=True)
    pipeline = build_pipeline(graph, {"model": model, "class_weight": class_weight}, n_jobs)
    [source] = labelled_files([file], pipeline, reading, others)
    source.labelled = method != "heuristic"
    data = source._read()
    has_test_rows = len(data.texts) > len((data := data.without_test_rows()).texts)
    texts = text_parts(data.texts, source)
    # With --lmin or --lmax, train would use the inner ranks too, unless the options say otherwise.
    fixed: dict[str, Any] = {} if pipeline["graphs"].inner_ranks else {"inner_ranks": False}
    fixed |= {name: value for name, value in graph.items() if value is not None}
    fixed |= {"classifier": model, "class_weight": class_weight} | reading
    fixed |= {"number_column": others["numbers"], "category_column": others["categories"]}
    if scoring == "balanced_accuracy" and tuple in map(type, data.labels or ()):
        raise InputError("With several labels a text, use --scoring f1_macro or f1_micro.")
    selector: Any = None if method == "search" else fit_selector(pipeline, texts, seed)
    if data.labels is None:
        table = selector.results_
        rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
        _report(selector.best_params_, rows, "signal_to_noise", fixed, output_format)
        return
    if has_grid or method == "search":
        settings = full_settings(ranks or [2, 3, 4, 5], dwins or [1, 2, 4], max_ranks or 1)
    else:
        given = [name for name, value in graph.items() if value is not None]
        settings = starting_settings(pipeline, selector, fixed=given)
    splits, _ = choose_splits(texts, data.labels, None, folds, seed)
    grid = as_param_grid(settings, None)
    search = GraphGridSearchCV(
        on_table(pipeline, source), grid, scoring=scoring, cv=splits, refit=False, n_jobs=n_jobs
    )
    results = _run(search, data.texts, data.labels)
    # Weighted by the folds' sizes, the accuracy is that of all the texts, as in crossval.
    by_fold = (len(rows) * results[f"split{k}_test_score"] for k, (_, rows) in enumerate(splits))
    scores = zip(
        settings, np.sum(list(by_fold), axis=0) / len(texts), results["std_test_score"], strict=True
    )
    rows = [{**setting, scoring: mean, "deviation": std} for setting, mean, std in scores]
    for row in rows if selector else ():
        row["signal_to_noise"] = selector.signal_to_noise(row["lmin"], row["lmax"])
    if plot:
        _draw(settings, rows, scoring, plot)
    best = max(range(len(rows)), key=lambda row: _sort_score(rows[row][scoring]))
    _report(settings[best], rows, scoring, fixed, output_format)
    if output_format == "table" and not has_test_rows:
        note(f"Give these options to train, or to crossval with --folds {folds} --seed {seed}.")


def _run(search: Any, texts: list[str], labels: list[Any]) -> Any:
    """Return ``cv_results_``. Of scikit-learn's report on failed fits, show only the cause."""
    from sklearn.exceptions import FitFailedWarning

    def cause(report: object) -> str:
        return str(report).strip().splitlines()[-1].removeprefix("ngraph.exceptions.InputError: ")

    try:
        with progress_of_steps(), warnings.catch_warnings(record=True) as caught:
            results = search.fit(texts, labels).cv_results_
    except InputError as error:
        raise InputError(cause(error)) from error
    causes = " ".join(cause(each.message) for each in caught if each.category is FitFailedWarning)
    has_failed = list(map(math.isnan, results["mean_test_score"]))
    if all(has_failed):
        raise InputError(f"No setting has a score in every fold. {causes}")
    if any(has_failed):
        message = f"{sum(has_failed)} of {len(has_failed)} settings have no score. {causes}"
        warnings.warn(message, FitFailedWarning, stacklevel=1)
    return results


def _draw(settings: list[Setting], rows: list[dict[str, Any]], scoring: str, path: str) -> None:
    from ...plot import canvas, draw_grid_search, draw_signal_to_noise

    scores = [row[scoring] for row in rows]
    if "signal_to_noise" in rows[0]:
        names = [" ".join(["{lmin}-{lmax}, {dwin}".format(**row), *_flags(row)]) for row in rows]
        ax = draw_signal_to_noise([row["signal_to_noise"] for row in rows], scores, names)
    else:
        ax = draw_grid_search({"params": settings, f"mean_test_{scoring}": scores})
    canvas.save_figure(ax.figure, path)


def _flags(setting: Setting) -> list[str]:
    return [name for name in ("lowercase", "pad") if setting.get(name)]


def _sort_score(score: float) -> float:
    """Rounded, so that the pipeline's own setting wins a tie whatever the order of the sums."""
    return -math.inf if math.isnan(score) else round(score, 12)


def _report(
    best: Setting, rows: list[dict[str, Any]], by: str, fixed: dict[str, Any], output_format: str
) -> None:
    rows, flags = sorted(rows, key=lambda row: -_sort_score(row[by])), _as_options(best | fixed)
    if output_format == "json":
        print_json({"best": best, "options": flags, "settings": rows})
        return
    print_rows(list(rows[0]), [list(row.values()) for row in rows], output_format)
    if output_format == "table":
        say(f"\nbest: {shlex.join(flags)}")


def _as_options(values: dict[str, Any]) -> list[str]:
    """As ``train`` and ``crossval`` take them."""
    flags = []
    for name, value in values.items():
        flag = "input-format" if name == "format" else name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            for each in value if isinstance(value, tuple) else [value]:
                flags += [f"--{flag}", str(each)]
    return flags
