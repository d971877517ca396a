"""What every class model offers, so that the classifier need not know which one it has."""

from typing import Any, NamedTuple, Protocol, Self

from scipy.sparse import csr_array

from ..matrix import Attachment
from ..utils.arrays import Array
from ..vocab import Vocabulary


class Settings(Protocol):
    """The checked parameters of :class:`~ngraph.CentroidGraphClassifier`."""

    measure: Any
    C: float
    class_weight: Any
    preweighted: bool
    sequential: bool
    rank_weights: Any
    n_jobs: int | None


class Scores(NamedTuple):
    scores: Array  # texts x classes, as users see them
    decisions: Array  # the same as logits, where there are any
    ranking: Array  # the same again, such that the best class is highest and equals tie
    is_known: Array  # whether a text has an edge that the model knows


class Predictor(Protocol):
    """A class model that is laid out for prediction, which then never scans the model."""

    def score(
        self, matrix: csr_array, attachment: Attachment | None, context: "Context"
    ) -> Scores: ...

    def contributions(self, row: csr_array, attachment: Attachment | None) -> Array:
        """One text's edges x classes: each edge's part in each decision."""

    def strengths(self, class_index: int) -> Array:
        """For each edge, how much it speaks for a class."""

    def weigh(self, matrix: csr_array) -> Array:
        """What each entry counts for in the scores."""

    def coefficients(self) -> tuple[csr_array, Array]:
        """Edges x classes, and the intercepts. Raises AttributeError if the model is not linear."""


class Context(NamedTuple):
    """What prediction needs beside the model. The settings may have changed since it learned."""

    classes: Array
    class_sizes: Array
    settings: Settings


class ClassModel(Protocol):
    """What was learned of the classes. No method changes it."""

    @property
    def multilabel(self) -> bool: ...

    @property
    def shape(self) -> tuple[int, ...]:
        """Classes x edges."""

    def learn(
        self, matrix: csr_array, targets: csr_array, weights: Array, settings: Settings
    ) -> Self:
        """With more texts, on the same columns. ``targets`` is texts x classes, 0/1."""

    def widen(self, columns: Array, n_columns: int) -> Self:
        """Move edge j to ``columns[j]`` of a larger vocabulary."""

    def predictor(self, vocabulary: Vocabulary | None, settings: Settings) -> Predictor: ...

    def export_state(self) -> dict[str, Any]:
        """The names are part of the file format."""
