"""``ngraph update``"""

import os
from itertools import chain
from pathlib import Path
from typing import Any

import click

from ...utils.terminal import note
from .. import options
from ..classification import count_texts, load_classifier
from ..destinations import CLASSIFIER, check_output, force_option
from ..output import progress_of_steps


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", help="Write the result here, and keep MODEL.")
@force_option
@options.labelled_texts_options
@options.jobs_option
def update(
    model_file: str,
    files: tuple[str, ...],
    output: str | None,
    force: bool,
    reading: dict[str, Any],
    n_jobs: int,
) -> None:
    """Teach a trained MODEL the texts of labelled FILEs, with any new words and classes.

    Give only the new texts: the earlier ones are not needed. MODEL is replaced whole or not at
    all. It reads the columns that the model was trained on.

    \b
    Example:
      ngraph update requests.ngraph this-week.csv
    """
    from filelock import FileLock

    from ... import save_model
    from ...io.models.archive import stored_class
    from ...io.texts import TextFile
    from ...streaming import training
    from ...streaming.pipelines import Steps

    options.check_standard_input(*files)
    if stored_class(Path(model_file)) != "Pipeline":
        # Say what is wrong with it, before a lock file is put beside it.
        Steps.of(load_classifier(model_file, n_jobs))
    is_in_place = output is None or (
        os.path.exists(output) and os.path.samefile(output, model_file)
    )
    output = output or model_file
    check_output(output, CLASSIFIER, [*files, None if is_in_place else model_file], force, True)
    # Of two updates at once, the second must start from the result of the first.
    folder, name = os.path.split(os.path.realpath(output))
    with FileLock(os.path.join(folder, f".{name[:60]}.lock")), progress_of_steps():
        model = load_classifier(model_file, n_jobs)
        sources = [TextFile(path, multilabel=True, **reading)._read_as(model) for path in files]
        updated = training.update(model, chain.from_iterable(sources), as_typed=True)
        save_model(updated, output)
    if new := [each for each in updated.classes_.tolist() if each not in model.classes_.tolist()]:
        note(f"{len(new)} new class(es): {', '.join(map(repr, new)):.200}.")
    n_texts = count_texts(updated)
    note(f"Learned {n_texts - count_texts(model)} more texts, {n_texts} in all; wrote {output}.")
