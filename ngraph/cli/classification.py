"""What the classification commands share: the pipeline, and the report on its predictions."""

from collections.abc import Sequence
from typing import Any

from ..exceptions import InputError
from .options import CLASSIFIER_DEFAULTS, was_given
from .output import print_json, print_rows, say


def build_pipeline(graph: dict[str, Any], classifier: dict[str, Any], n_jobs: int) -> Any:
    from sklearn.pipeline import Pipeline

    from .. import CentroidGraphClassifier, GraphNoiseRemover, NGramGraphTransformer, PositionTagger
    from ..estimators.linear import GRAPH_DEFAULTS, linear_pipeline
    from ..params import GraphParams

    GraphParams.check(**graph)  # before any file is read
    classifier = CLASSIFIER_DEFAULTS | classifier
    is_linear = classifier["model"] == "linear"
    if is_linear and (classifier["measure"] != "evidence" or classifier["noise"]):
        raise InputError("--measure and --remove-noise belong to --classifier centroid.")
    if is_linear:
        untouched = [name for name in GRAPH_DEFAULTS if not was_given(f"graph__{name}")]
        graph = graph | {name: GRAPH_DEFAULTS[name] for name in untouched}
    steps: list[tuple[str, Any]] = []
    if classifier["positions"]:
        spelling = {name: graph[name] for name in ("analyzer", "lowercase", "strip_accents")}
        steps.append(("positions", PositionTagger(**spelling)))
        graph = graph | {"analyzer": "sequence"}
    graphs = NGramGraphTransformer(**graph, min_df=classifier["min_df"], n_jobs=n_jobs)
    steps.append(("graphs", graphs))
    if is_linear:
        return Pipeline([*steps, *linear_pipeline().steps[1:]])
    if classifier["noise"]:
        steps.append(("noise", GraphNoiseRemover(classifier["noise"])))
    return Pipeline(
        [*steps, ("clf", CentroidGraphClassifier(classifier["measure"], n_jobs=n_jobs))]
    )


def load_classifier(path: str, n_jobs: int) -> Any:
    from .. import load_model
    from ..streaming import require_text_classifier

    model = require_text_classifier(load_model(path), path)
    return model.set_params(**{key: n_jobs for key in model.get_params() if key.endswith("n_jobs")})


def print_report(
    labels: Sequence[str],
    predicted: Sequence[str],
    output_format: str,
    *,
    method: str,
    with_confusion: bool = False,
) -> None:
    """Accuracy, and precision, recall and F1 for each class, and which classes were mixed up."""
    from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support

    classes = sorted({*labels, *predicted})
    *rates, counts = precision_recall_fscore_support(
        labels, predicted, labels=classes, average=None, zero_division=0
    )
    accuracy = float(accuracy_score(labels, predicted))
    columns = ["label", "precision", "recall", "f1", "texts"]
    rows: list[Sequence[Any]] = list(zip(classes, *rates, counts.astype(int), strict=True))
    confusion = confusion_matrix(labels, predicted, labels=classes) if with_confusion else None
    if output_format == "json":
        report: dict[str, Any] = {"accuracy": accuracy, "texts": len(labels), "method": method}
        report["classes"] = [dict(zip(columns, row, strict=True)) for row in rows]
        print_json(report if confusion is None else report | {"confusion": confusion})
    elif output_format == "table":
        say(f"accuracy {accuracy:.4f} on {len(labels)} texts ({method})\n")
        print_rows(columns, rows, output_format)
        if confusion is not None:
            say()
            lines = [[label, *line] for label, line in zip(classes, confusion, strict=True)]
            print_rows(["true \\ predicted", *classes], lines, output_format)
    else:
        columns, rows = [*columns, "accuracy"], [[*row, accuracy] for row in rows]
        if confusion is not None:
            columns += [f"predicted {label}" for label in classes]
            rows = [[*row, *line] for row, line in zip(rows, confusion, strict=True)]
        print_rows(columns, rows, output_format)
