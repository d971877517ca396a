"""``ngraph merge``"""

from collections.abc import Iterator
from typing import Any

import click

from ...exceptions import InputError
from ..classification import count_texts
from ..destinations import CLASSIFIER, check_output, force_option


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@force_option
def merge(models: tuple[str, ...], output: str, force: bool) -> None:
    """Join classifiers that were trained apart, as if one had seen all their texts.

    They must have been trained with the same options. As in training, labels that differ only in
    case or spacing become one.

    \b
    Examples:
      ngraph merge january.ngraph february.ngraph --output winter.ngraph
    """
    from ... import save_model
    from ...streaming import training
    from ...utils.terminal import note

    check_output(output, CLASSIFIER, models, force)
    merged = training.merge(_load(models), as_typed=True)
    save_model(merged, output)
    n_texts = count_texts(merged)
    note(f"Merged {len(merged.classes_)} classes from {n_texts} texts; wrote {output}.")


def _load(paths: tuple[str, ...]) -> Iterator[Any]:
    """One model at a time. One that cannot be merged is refused by its name."""
    from ... import load_model
    from ...streaming.training import check_fitted

    for path in paths:
        model = load_model(path)
        try:
            check_fitted(model)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        yield model
