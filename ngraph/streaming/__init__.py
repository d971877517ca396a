"""Training on more texts than fit in memory, merging models trained apart, and updating one."""

from .pipelines import DEFAULT_FEATURES
from .training import fit_stream, merge_models, update_model

__all__ = ["DEFAULT_FEATURES", "fit_stream", "merge_models", "update_model"]
