"""Grids of graph parameters, their scores, and the cross-validation of the command line."""

from .cross_validation import Predictions, choose_splits, predict_splits
from .param_grids import full_param_grid, full_settings
from .setting_scores import score_settings

__all__ = [
    "Predictions",
    "choose_splits",
    "full_param_grid",
    "full_settings",
    "predict_splits",
    "score_settings",
]
