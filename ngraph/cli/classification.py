"""What the classification commands share: building a pipeline, and loading one."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from ..exceptions import InputError
from ..utils.terminal import note
from . import options

# What is not given is the classifier's to choose.
_UNSET = dict.fromkeys(["lmin", "dwin", "window", "lowercase", "pad", "inner_ranks"])
graph_options = options.graph_options((), **_UNSET)
tuning_options = options.graph_options(without=("lmin", "lmax", "dwin"), **_UNSET)


def build_pipeline(graph: dict[str, Any], classifier: dict[str, Any], n_jobs: int) -> Any:
    """The most accurate pipeline, unless an option belongs to the centroid classifier."""
    from sklearn.pipeline import Pipeline

    from .. import (
        CentroidGraphClassifier,
        GraphNoiseRemover,
        NGramGraphTransformer,
        PositionTagger,
        linear_pipeline,
    )

    classifier = options.CLASSIFIER_DEFAULTS | classifier
    model, measure, noise = (classifier[name] for name in ("model", "measure", "noise"))
    if model == "linear" and (measure not in (None, "auto", "margin") or noise):
        raise InputError("--measure and --remove-noise belong to --classifier centroid.")
    if model is None and not (measure or noise):
        note("Using --classifier linear, the most accurate.")
        model = "linear"
    given = {name: value for name, value in graph.items() if value is not None}
    given |= {"min_df": classifier["min_df"], "n_jobs": n_jobs}
    if model == "linear":
        steps = linear_pipeline(**given).steps
    else:
        steps = [
            ("graphs", NGramGraphTransformer(**given)),
            *([("noise", GraphNoiseRemover(noise))] if noise else []),
            ("clf", CentroidGraphClassifier(measure or "auto", n_jobs=n_jobs)),
        ]
    graphs, last = steps[0][1], steps[-1][1]
    last.set_params(class_weight=classifier["class_weight"])
    for step in (graphs, last):
        step._check_params()  # before any file is read
    if classifier["positions"]:
        spelling = {n: getattr(graphs, n) for n in ("analyzer", "lowercase", "strip_accents")}
        steps.insert(0, ("positions", PositionTagger(**spelling)))
        graphs.set_params(analyzer="sequence")
    return Pipeline(steps)


def labelled_files(
    paths: Sequence[str], pipeline: Any, reading: dict[str, Any], others: dict[str, Any]
) -> list[Any]:
    """With other columns, each row's text is a tuple of cells, which :func:`on_table` takes."""
    from ..io.texts import TextFile

    is_linear = list(pipeline.named_steps) == ["graphs", "weights", "clf"]
    if any(others.values()) and not is_linear:
        raise InputError(
            "--number-column and --category-column need --classifier linear, without --positions."
        )
    files = [TextFile(path, multilabel=takes_several_labels(pipeline), **reading) for path in paths]
    return [each._keep_cells(**others) for each in files] if any(others.values()) else files


def on_table(pipeline: Any, file: Any) -> Any:
    """The same model for the cells of a file that has been read; as it is, if those are texts."""
    from .. import table_pipeline

    if not (columns := file._cell_columns()):
        return pipeline
    model = table_pipeline(**columns, **pipeline["graphs"].get_params())
    names = list(chain(*columns.values()))
    members = model["columns"].transformers
    by_position = [(name, step, list(map(names.index, own))) for name, step, own in members]
    return model.set_params(columns__transformers=by_position, clf=pipeline["clf"])


def name_columns(model: Any, file: Any) -> None:
    """Make a fitted result of :func:`on_table` as if it had been fitted on a data frame."""
    import numpy as np

    if names := list(chain(*file._cell_columns().values())):
        step = model["columns"]
        step.feature_names_in_ = np.array(names, object)
        step.transformers_ = [(n, s, [names[i] for i in own]) for n, s, own in step.transformers_]


def text_parts(rows: Sequence[Any], file: Any) -> list[str]:
    """Each row's text, without its other cells."""
    n_texts = len(file._cell_columns().get("text", ()))
    return ["\n".join(row[:n_texts]) for row in rows] if n_texts else list(rows)


def require_room_to_train(
    pipeline: Any, texts: list[str], labels: list[Any], can_stream: bool = False
) -> None:
    """Refuse now what the classifier would refuse only once the graphs are built."""
    from ..classification.memory import WORK, Learning
    from ..extraction.size import GRAPHS, require_room

    graphs, by_margin = pipeline["graphs"], hasattr(pipeline, "predict_proba")
    classes = {name for each in set(labels) for name in ([each] if isinstance(each, str) else each)}
    learning = Learning(len(texts), len(classes), by_margin, graphs.n_jobs)
    # Removing noise, or rare edges, holds a second matrix.
    is_plain = graphs.min_df == 1 and "noise" not in pipeline.named_steps
    cost = GRAPHS._replace(work=WORK, per_entry=GRAPHS.per_entry * (1 if is_plain else 2))
    cost = cost._replace(later=learning.bytes_for) if graphs.min_df == 1 else cost
    remedy = learning.stream_remedy if can_stream and is_plain and by_margin else lambda room: ""
    require_room(texts, graphs._parts(), cost, graphs.n_jobs, remedy)


def count_texts(model: Any) -> int:
    """How many a fitted pipeline has learned."""
    counts = model[-1]._counts_
    return round(counts.model.n_texts if counts.is_by_margin else counts.sizes.sum())


def takes_several_labels(pipeline: Any) -> bool:
    return pipeline[-1].measure in ("auto", "margin") and "noise" not in pipeline.named_steps


def load_classifier(path: str, n_jobs: int) -> Any:
    from .. import load_model
    from ..classification.prediction import require_text_classifier

    model = require_text_classifier(load_model(path), path)
    return model.set_params(**{key: n_jobs for key in model.get_params() if key.endswith("n_jobs")})


def model_sources(
    model: Any, paths: Sequence[str], reading: dict[str, Any], **options: Any
) -> tuple[list[Any], Callable[[list[Any]], Any]]:
    """The files as a trained model reads them, and a function from their rows to its input."""
    from ..io.texts import TextFile

    table = None
    if hasattr(model, "get_params"):  # any other model opens without scikit-learn, and reads texts
        from ..io.table_input import TableInput

        table = TableInput.of(model)
    if table is None:
        return [TextFile(path, **options, **reading)._read_as(model) for path in paths], list
    given = reading["text_column"]
    if len(given) != len(table.names) and (given or not table.has_names):
        raise InputError(
            f"This model reads the {len(table.names)} columns {table.names}. To name the file's "
            "own, give --text-column once for each, in that order."
        )
    reading = reading | {"text_column": given or table.names}
    sources = [TextFile(path, **options, **reading)._read_as(model) for path in paths]
    return [source._keep_cells() for source in sources], table
