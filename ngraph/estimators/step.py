"""The base of the transformers whose output is graphs or symbols, and never a table."""

from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from .base import SavedAttributes


class GraphStep(SavedAttributes, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    def __init_subclass__(cls, **kwargs: Any):
        super().__init_subclass__(auto_wrap_output_keys=None, **kwargs)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Changes nothing here, so that a pipeline can ask its later steps for data frames."""
        return self
