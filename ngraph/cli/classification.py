"""What the classification commands share: the pipeline, and the report on its predictions."""

from collections.abc import Sequence
from typing import Any

from .output import print_json, print_rows, say


def build_pipeline(graph: dict[str, Any], classifier: dict[str, Any], n_jobs: int) -> Any:
    from sklearn.pipeline import Pipeline

    from .. import CentroidGraphClassifier, GraphNoiseRemover, NGramGraphTransformer
    from ..params import GraphParams

    GraphParams.check(**graph)  # before any file is read
    steps: list[tuple[str, Any]] = [
        ("graphs", NGramGraphTransformer(**graph, min_df=classifier["min_df"], n_jobs=n_jobs))
    ]
    if classifier["noise"]:
        steps.append(("noise", GraphNoiseRemover(classifier["noise"])))
    return Pipeline([*steps, ("clf", CentroidGraphClassifier(classifier["measure"]))])


def print_report(
    labels: Sequence[str], predicted: Sequence[str], output_format: str, *, method: str
) -> None:
    """Accuracy, and precision, recall and F1 for each class."""
    from sklearn.metrics import accuracy_score, precision_recall_fscore_support

    classes = sorted({*labels, *predicted})
    *rates, counts = precision_recall_fscore_support(
        labels, predicted, labels=classes, zero_division=0
    )
    accuracy = float(accuracy_score(labels, predicted))
    columns = ["label", "precision", "recall", "f1", "texts"]
    rows: list[Sequence[Any]] = list(zip(classes, *rates, counts.astype(int), strict=True))
    if output_format == "json":
        by_class = [dict(zip(columns, row, strict=True)) for row in rows]
        print_json(
            {"accuracy": accuracy, "texts": len(labels), "method": method, "classes": by_class}
        )
    elif output_format == "table":
        say(f"accuracy {accuracy:.4f} on {len(labels)} texts ({method})\n")
        print_rows(columns, rows, output_format)
    else:
        print_rows([*columns, "accuracy"], [[*row, accuracy] for row in rows], output_format)
