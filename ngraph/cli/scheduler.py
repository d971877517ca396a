"""What the commands that can run on a Dask cluster share."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import click

_MIN_PARTS, _MAX_PART_ROWS = 64, 2000

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on this Dask cluster, such as tcp://host:8786."
)


def shared_paths(files: Sequence[str]) -> list[str]:
    """The paths as workers, which have another working folder, must find them."""
    if "-" in files:
        raise click.UsageError("With --scheduler, workers read the input, so it must be files.")
    return [os.path.abspath(file) for file in files]


def score_rows(
    address: str | None, work: Callable[..., dict[str, Any]], model: Any, rows: Sequence[Any]
) -> dict[str, Any]:
    """The named scores of ``work(model, rows)``. With an address, that cluster computes them."""
    if address is None:
        return work(model, rows)
    import numpy as np

    from .. import cluster

    size = min(len(rows) // _MIN_PARTS + 1, _MAX_PART_ROWS)
    parts = [rows[start : start + size] for start in range(0, len(rows), size)]
    model.n_jobs = 1  # Dask keeps the cores busy itself
    with cluster.connect(address):
        results = list(cluster.map_in_order(work, model, parts))
    return {name: np.concatenate([each[name] for each in results]) for name in results[0]}
