"""Choosing graph parameters: grids, cross-validation, and a search that shares its graphs."""

from .grids import full_param_grid, full_settings
from .scoring import score_settings
from .search import GraphGridSearchCV
from .validation import Predictions, choose_splits, predict_splits

__all__ = [
    "GraphGridSearchCV",
    "Predictions",
    "choose_splits",
    "full_param_grid",
    "full_settings",
    "predict_splits",
    "score_settings",
]
