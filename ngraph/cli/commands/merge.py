"""``ngraph merge``"""

from itertools import chain

import click

from ..destinations import CLASSIFIER, check_output, force_option


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@force_option
def merge(models: tuple[str, ...], output: str, force: bool) -> None:
    """Join classifiers that were trained apart, as if one had seen all their texts.

    They must have been trained with the same options, and with --measure evidence, a classic
    measure or --n-features. As in training, labels that differ only in case or spacing become one.

    \b
    Examples:
      ngraph merge january.ngraph february.ngraph --output winter.ngraph
    """
    from ... import load_model, save_model
    from ...io.labels import unify_labels
    from ...streaming import count_models, fit_counts
    from ...utils.terminal import note

    check_output(output, CLASSIFIER, models, force)
    first = load_model(models[0])
    model, counts = count_models(chain([first], map(load_model, models[1:])))
    are_names = counts is not None and isinstance(counts.classes[0], str)
    merged = fit_counts(model, counts, unify_labels if are_names else None)
    if hasattr(first, "columns_"):
        merged.columns_ = first.columns_
    save_model(merged, output)
    n_texts = merged[-1].class_count_.sum()
    note(f"Merged {len(merged.classes_)} classes from {n_texts:.0f} texts; wrote {output}.")
