"""Full grids of ranks and windows, for a parameter search."""

from collections.abc import Iterable
from itertools import product

from ..exceptions import InputError
from ..params import GraphParams, Setting, as_param_grid


def full_settings(
    ranks: Iterable[int], dwin: Iterable[int], max_ranks: int | None
) -> list[Setting]:
    """The settings of :func:`full_param_grid`, as plain dicts."""
    ordered, windows = sorted(set(ranks)), sorted(set(dwin))
    settings = [
        {"lmin": lmin, "lmax": lmax, "dwin": window}
        for lmin, lmax, window in product(ordered, ordered, windows)
        if lmin <= lmax and (max_ranks is None or lmax - lmin < max_ranks)
    ]
    if not settings:
        raise InputError(
            "A grid needs at least one rank and one window, and `max_ranks` of 1 or more."
        )
    for setting in settings:
        GraphParams.check(**setting)
    return settings


def full_param_grid(
    ranks: Iterable[int] = (1, 2, 3, 4, 5),
    dwin: Iterable[int] = (1, 2, 4),
    step: str | None = None,
    *,
    max_ranks: int | None = None,
) -> list[dict[str, list[int]]]:
    """Every ``lmin <= lmax`` among ``ranks`` with every window, for ``GridSearchCV``.

    Parameters
    ----------
    ranks : iterable of int, default=(1, 2, 3, 4, 5)
    dwin : iterable of int, default=(1, 2, 4)
    step : str, optional
        The transformer's name in a pipeline.
    max_ranks : int, optional
        The most ranks in one setting.

    Returns
    -------
    list of dict

    Examples
    --------
    >>> full_param_grid([3], [1, 2], step="graphs")[1]
    {'graphs__lmin': [3], 'graphs__lmax': [3], 'graphs__dwin': [2]}
    """
    return as_param_grid(full_settings(ranks, dwin, max_ranks), step)
