"""``ngraph merge``"""

import click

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
    from ... import load_model, save_model
    from ...streaming import training
    from ...utils.terminal import note

    check_output(output, CLASSIFIER, models, force)
    merged = training.merge(map(load_model, models), as_typed=True)
    save_model(merged, output)
    n_texts = count_texts(merged)
    note(f"Merged {len(merged.classes_)} classes from {n_texts} texts; wrote {output}.")
