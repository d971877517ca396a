"""``ngraph tune``"""

from typing import Any

import click

from ...exceptions import InputError
from ...params import MAX_RANK, MAX_WINDOW
from .. import options
from ..classification import build_pipeline, tuning_options
from ..destinations import check_picture, force_option
from ..output import print_json, print_rows, progress, say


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
@click.option("--plot", metavar="PICTURE", help="Draw accuracy against signal to noise.")
@force_option
@tuning_options
@click.option(
    "--classifier",
    "model",
    type=click.Choice(["centroid", "linear"]),
    default="centroid",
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
    n_jobs: int,
    output_format: str,
    **validation: Any,
) -> None:
    """Choose --lmin, --lmax and --dwin for the texts of FILE.

    The heuristic rates ranks by signal to noise and needs no labels. The search cross-validates
    a grid. Both together cross-validate the heuristic's short list, or the grid if one is given.
    Rows that a `split` column marks as test are never used.

    \b
    Examples:
      ngraph tune examples/requests.csv
      ngraph tune unlabelled.txt --method heuristic
      ngraph tune reviews.csv --ranks 2,3,4 --dwins 1,2,4 --max-ranks 3
    """
    from ...io import read_texts
    from ...tuning import full_settings, tune_parameters

    has_grid = bool(ranks or dwins or max_ranks)
    method = method or ("search" if has_grid and not plot else "both")
    if (plot and method != "both") or (has_grid and method == "heuristic"):
        raise InputError("--plot needs --method both, and a grid needs search or both.")
    if plot:
        from ...plot import canvas, draw_signal_to_noise

        check_picture(plot, [file], force, by_class=True)
    grid = None
    if has_grid or method == "search":
        grid = full_settings(ranks or [2, 3, 4, 5], dwins or [1, 2, 4], max_ranks or 1)
    pipeline = build_pipeline(graph, {"model": model, "class_weight": class_weight}, n_jobs)
    data = read_texts(file, labelled=method != "heuristic", multilabel=True, **reading)
    data = data.without_test_rows()
    if validation["scoring"] == "balanced_accuracy" and tuple in map(type, data.labels or ()):
        raise InputError("With several labels a text, use --scoring f1_macro or f1_micro.")
    with progress("Tuning"):
        best, rows = tune_parameters(
            data.texts,
            data.labels,
            pipeline,
            grid,
            heuristic=method != "search",
            n_jobs=n_jobs,
            **validation,
        )
    if plot:
        names = ["{lmin}-{lmax}, {dwin}".format(**row) for row in rows]
        columns = (
            [row[name] for row in rows] for name in ("signal_to_noise", validation["scoring"])
        )
        canvas.save_figure(draw_signal_to_noise(next(columns), next(columns), names).figure, plot)
    if output_format == "json":
        print_json({"best": best, "settings": rows})
        return
    print_rows(list(rows[0]), [list(row.values()) for row in rows], output_format)
    if output_format == "table":
        say(
            "\nbest: --lmin {lmin} --lmax {lmax} --dwin {dwin} --classifier {0}".format(
                model, **best
            )
        )
