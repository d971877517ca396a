"""Which pipelines can learn in parts, and the rows that they learn from."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from ..estimators.centroid import CentroidGraphClassifier
from ..estimators.char_word import CharWordGraphTransformer
from ..estimators.transformer import NGramGraphTransformer
from ..estimators.weighter import EdgeWeighter
from ..exceptions import InputError
from ..params import MEASURES
from ..text.columns import LABEL, TEXT
from ..text.documents import check_documents
from ..utils.batches import batches, text_size
from ..utils.roles import frame_pairs
from ..utils.tables import is_frame

DEFAULT_FEATURES = 1 << 22

Rows = Iterable[Collection[object]]


class Steps(NamedTuple):
    """The steps of a pipeline that can learn in parts."""

    before: list[Any]  # which need no fit
    graphs: Any
    weighter: EdgeWeighter | None
    classifier: CentroidGraphClassifier

    @classmethod
    def of(cls, model: Any) -> "Steps":
        steps = [step for _, step in model.steps] if isinstance(model, Pipeline) else []
        steps = [step for step in steps if step not in (None, "passthrough")]
        classifier = steps.pop() if steps else None
        weighter = steps.pop() if steps and isinstance(steps[-1], EdgeWeighter) else None
        if not (
            isinstance(classifier, CentroidGraphClassifier)
            and steps
            and isinstance(steps[-1], NGramGraphTransformer | CharWordGraphTransformer)
            and not any(get_tags(step).requires_fit for step in steps[:-1])
        ):
            raise InputError(
                "Models with other columns, noise removal or another classifier cannot learn in "
                "parts, so train them on all their rows at once. Streams, merging and updating "
                "need linear_pipeline(), or an NGramGraphTransformer and a CentroidGraphClassifier,"
                f" not {_describe(model)}. Train such a pipeline to use them."
            )
        return cls(steps[:-1], steps[-1], weighter, classifier)

    @property
    def by_margin(self) -> bool:
        """Whether it has learned by margin or, if it is not fitted, will."""
        counts = getattr(self.classifier, "_counts_", None)
        return counts.is_by_margin if counts else self.classifier.measure in ("auto", "margin")

    @property
    def pairs_per_symbol(self) -> int:
        """A word's pairs are spread over its characters, so only the first kind of graph counts."""
        return int(self.graphs._parts()[0].pairs_per_symbol)

    def check(self) -> None:
        graphs, weighter, classifier = self[1:]
        for step in filter(None, self[1:]):
            step._check_params()
        if graphs.min_df != 1 or isinstance(graphs.min_df, float) or classifier.sequential:
            raise InputError(
                "`min_df` and `sequential` need all texts at once. Train without them."
            )
        if classifier.measure in MEASURES and graphs.n_features is not None:
            raise InputError(
                f"`measure={classifier.measure!r}` needs whole graphs; leave out `n_features`."
            )
        if not self.by_margin and (weighter or isinstance(graphs, CharWordGraphTransformer)):
            raise InputError("Evidence and the published measures add up only on plain graphs.")
        if weighter and weighter.signal_power != 0:
            raise InputError("To learn in parts, an EdgeWeighter needs `signal_power=0`.")

    def settings(self) -> dict[tuple[int, str], Any]:
        """What decides the columns and the scores, by step number and name."""
        measure = "evidence" if self.classifier.measure == "auto" else self.classifier.measure
        steps = _names(filter(None, [*self.before, self.graphs, self.weighter]))
        # These two come first, as a difference in them explains any other.
        by_step: list[dict[str, Any]] = [
            {"measure": "margin" if self.by_margin else measure, "steps": steps}
        ]
        by_step += [step.get_params() for step in self.before]
        by_step.append({"max_count": self.weighter and self.weighter.max_count})
        by_step.append({"n_features": self.graphs.n_features})
        by_step += map(vars, self.graphs._parts())
        return {(i, name): value for i, step in enumerate(by_step) for name, value in step.items()}


def unfitted_copy(model: Pipeline | None) -> Pipeline:
    """Of a pipeline that can learn in parts, or else an error that says why it cannot."""
    if model is None:
        graphs = NGramGraphTransformer(n_features=DEFAULT_FEATURES)
        return Pipeline([("graphs", graphs), ("clf", CentroidGraphClassifier())])
    Steps.of(model).check()
    return clone(model)


def read_batches(
    steps: Steps, rows: Rows, n_at_once: int = 1
) -> Iterator[tuple[list[Any], list[Any]]]:
    """Checked documents for the graphs, and their labels, in ``n_at_once`` usual batches."""
    rows = frame_pairs(rows, (TEXT, LABEL)) if is_frame(rows) else rows
    # Larger graphs get fewer texts at a time, so that a batch takes about the same memory.
    cost = max(steps.pairs_per_symbol // 3, 1)
    usual = batches(map(_check_row, rows), lambda row: text_size(row[0]) * cost)
    n_read = 0
    while batch := list(chain.from_iterable(islice(usual, n_at_once))):
        texts, labels = map(list, zip(*batch, strict=True))
        try:
            for step in steps.before:
                texts = step.transform(texts)
            texts = check_documents(texts, steps.graphs.analyzer)
        except InputError as error:
            if not n_read:
                raise
            raise InputError(f"In the rows that follow the first {n_read}: {error}") from error
        n_read += len(texts)
        yield texts, labels


def _names(steps: Iterable[Any]) -> str:
    return " + ".join(type(step).__name__ for step in steps)


def _describe(model: Any) -> str:
    return _names([step for _, step in model.steps] if isinstance(model, Pipeline) else [model])


def _check_row(row: Any) -> tuple[Any, ...]:
    if isinstance(row, str | bytes | dict) or not isinstance(row, Collection) or len(row) != 2:
        raise InputError(
            f"Expected rows of (text, label), got {row!r:.40}. Try zip(texts, labels)."
        )
    return tuple(row)
