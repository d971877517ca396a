"""The base classes of the estimators."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..exceptions import InputError
from ..extraction.corpus import project_in_blocks
from ..graphs import GraphSet
from ..matrix import Attachment, GraphMatrix, attach
from ..utils.arrays import Array


class SavedAttributes:
    """For estimators whose state is plain attributes. The names are part of the file format."""

    _saved: ClassVar[tuple[str, ...]] = ()

    def _export_state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._saved}

    def _import_state(self, state: dict[str, Any]) -> None:
        for name in self._saved:
            setattr(self, name, state[name])


class GraphStep(SavedAttributes, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    def __init_subclass__(cls, **kwargs: Any):
        super().__init_subclass__(auto_wrap_output_keys=None, **kwargs)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Changes nothing here, so that a pipeline can ask its later steps for data frames."""
        return self


class ProximityTransformer(GraphStep, ABC):
    """Gives the same kind of matrix as :class:`~ngraph.NGramGraphTransformer`."""

    @abstractmethod
    def _build(self, X: Any, *, fitting: bool) -> GraphSet: ...

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the edges of X."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> GraphMatrix:
        """Learn the edges of X and return its graphs, reading X once."""
        self.__dict__.pop("vocabulary_", None)  # a failed fit must not leave half a model behind
        graphs = self._build(X, fitting=True)
        if not len(graphs):
            raise InputError("Cannot fit on nothing. A generator can be read only once.")
        self.vocabulary_ = graphs.vocabulary
        attachment = Attachment.complete(graphs.vocabulary, len(graphs))
        return attach(graphs.matrix.astype(np.float32), attachment)

    def transform(self, X: Any) -> GraphMatrix:
        """Return the graphs of X, shape (n_samples, n_edges), on the fitted columns."""
        check_is_fitted(self, "vocabulary_")
        graphs = self._build(X, fitting=False)
        self.vocabulary_.params.require_same(graphs.params)
        matrix, left_out = project_in_blocks(
            graphs.matrix,
            graphs.vocabulary,
            self.vocabulary_.locate(graphs.vocabulary),
            len(self.vocabulary_),
        )
        return attach(matrix.astype(np.float32), Attachment(self.vocabulary_, left_out))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name each column by its edge."""
        check_is_fitted(self, "vocabulary_")
        return self.vocabulary_.edge_names()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags
