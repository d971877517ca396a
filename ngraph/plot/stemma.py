"""Drawing a stemma."""

from matplotlib.axes import Axes

from ..stemma import Stemma
from .trees import draw_tree


def draw_stemma(stemma: Stemma, *, ax: Axes | None = None) -> Axes:
    """Draw a stemma, with a colour for each family and rings for the latent copies.

    A witness that is a family of its own is grey.

    Parameters
    ----------
    stemma : Stemma
    ax : matplotlib Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib Axes
    """
    families = [names for names in stemma.families if len(names) > 1]
    groups = {name: number for number, names in enumerate(families) for name in names}
    return draw_tree(stemma.edges, root=stemma.root, hollow=stemma.latent, groups=groups, ax=ax)
