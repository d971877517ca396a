"""Add the files that tests/models lacks for the current format version. Never rewrites one.

Run it as ``python tests/write_models.py`` after adding an estimator or raising the version.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import labelled_texts

import ngraph
from ngraph import CentroidGraphClassifier as Centroid
from ngraph import NGramGraphTransformer as Graphs
from ngraph.io.models.archive import FORMAT_VERSION
from ngraph.semantics import PolarityClassifier, Thesaurus

FOLDER = Path(__file__).parent / "models"

TEXTS = ["the ferry is late", "butter and flour", "a late ferry", "flour, then butter"]
LABELS = ["sea", "food", "sea", "food"]
NEW = ["the late ferry", "more butter", ""]
TABLE = [[text, len(text), text[0]] for text in TEXTS]
ROWS = [["A storm shut the port.", ["A storm shut it."]], ["It was a day.", ["A storm shut it."]]]
SERIES = [np.sin(np.arange(24) / period).round(2).tolist() for period in (1, 1.1, 5, 6)]
LOGS = [[[0, "login"], [5, "pay"], [900, "mail"]], [[0, "mail"], [9, "login"], [20, "mail"]]]
GRIDS = [[[0, 1, 0, 1]] * 4, [[0] * 4, [1] * 4] * 2]
VISITS = [list("abcde"), list("abc"), list("abcde"), list("abcd")]
WORDS = {
    "joy": "great pleasure",
    "delight": "much pleasure",
    "agony": "great pain",
    "ache": "a pain",
}


def observe(model, method, arguments):
    """What a call returns, as JSON values."""
    result = getattr(model, method)(*arguments)
    result = getattr(result, "text", getattr(result, "pairs", result))
    result = result.scores if isinstance(result, ngraph.Neighbors) else result
    return result.tolist() if hasattr(result, "tolist") else result


def cases():
    """Each name's model, and the method and arguments whose result is recorded."""

    def on_texts(*steps, method="decision_function"):
        return make_pipeline(*steps).fit(TEXTS, LABELS), method, [NEW]

    def on_many(*steps):
        texts, labels = labelled_texts(36)
        return (
            make_pipeline(*steps).fit(texts, labels),
            "predict_proba",
            [["the oven", "a ferry", ""]],
        )

    def on(data, *steps):
        return make_pipeline(*steps).fit(data, ["a", "b"]), "decision_function", [data]

    online = ngraph.OnlineGraphClassifier
    return {
        "evidence": on_texts(Graphs(), ngraph.GraphNoiseRemover(), Centroid("evidence")),
        "margin": on_many(Graphs(), Centroid(class_weight="balanced")),
        "multilabel": (
            ngraph.linear_pipeline().fit(TEXTS, [["sea", "late"], ["food"], ["sea"], []]),
            "predict_proba",
            [NEW],
        ),
        "calibrated": on_many(Graphs(), CalibratedClassifierCV(Centroid(), cv=2)),
        "one-against-rest": on_many(
            make_union(Graphs(), Graphs(1, analyzer="word")), OneVsRestClassifier(Centroid())
        ),
        "threshold": on_texts(
            Graphs(), TunedThresholdClassifierCV(Centroid(), cv=2), method="predict"
        ),
        "columns": (
            make_pipeline(
                make_column_transformer(
                    (Graphs(), 0), (StandardScaler(), [1]), (OneHotEncoder(), [2])
                ),
                Centroid(),
            ).fit(np.array(TABLE, object), LABELS),
            "predict_proba",
            [TABLE],
        ),
        "table": (
            ngraph.table_pipeline(text=0, numbers=1, categories=2).fit(TABLE, LABELS),
            "predict_proba",
            [TABLE],
        ),
        "classic": on_texts(Graphs(1, 2, window="gauss", pad=True), Centroid("cosine")),
        "sequential": on_texts(Graphs(1, analyzer="word"), Centroid("value", sequential=True)),
        "hashed": on_texts(Graphs(n_features=256), Centroid()),
        "linear": on_texts(ngraph.linear_pipeline()),
        "ridge": on_texts(Graphs(), RidgeClassifier()),
        "features": on_texts(Graphs(), ngraph.GraphSimilarityFeatures(cv=2), LogisticRegression()),
        "likelihood": on_texts(
            Graphs(), ngraph.LikelihoodGraphClassifier(), method="predict_proba"
        ),
        "positions": on_texts(ngraph.PositionTagger(), Graphs(1, analyzer="sequence"), Centroid()),
        "kernel": on_texts(Graphs(), ngraph.GraphKernel(), method="transform"),
        "clustering": on_texts(Graphs(), ngraph.CentroidGraphClustering(2), method="transform"),
        "online": on_texts(online(n_features=256)),
        "online-centroids": on_texts(online(measure="value", n_features=256)),
        "selector": (ngraph.SignalToNoiseSelector().fit(TEXTS), "param_grid", []),
        "grid-search": on_texts(ngraph.GraphGridSearchCV(param_grid={"dwin": [1, 2]}, cv=2)),
        "evaluator": (ngraph.SummaryEvaluator(), "transform", [ROWS]),
        "trained-evaluator": (
            ngraph.TrainedSummaryEvaluator().fit(ROWS, [5, 1]),
            "predict",
            [ROWS],
        ),
        "summarizer": (ngraph.GraphSummarizer(5), "summarize", [TEXTS]),
        "index": (ngraph.GraphIndex().fit(TEXTS), "search", [[TEXTS[0], TEXTS[1][:9], ""]]),
        "linker": (ngraph.RecordLinker(), "link", [TEXTS[:2], TEXTS[1::-1]]),
        "series": (ngraph.SeriesGraphClassifier().fit(SERIES, [0, 0, 1, 1]), "predict", [SERIES]),
        "symbolizer": on(
            SERIES[1:3], ngraph.SeriesSymbolizer(), Graphs(1, analyzer="sequence"), Centroid()
        ),
        "events": on(LOGS, ngraph.EventGraphTransformer(span=60), Centroid()),
        "grids": on(GRIDS, ngraph.GridGraphTransformer(), Centroid()),
        "profile": (ngraph.ProfileGraphDetector().fit(VISITS), "decision_function", [VISITS]),
        "polarity": (
            PolarityClassifier(Thesaurus(WORDS)).fit(["joy", "agony"], ["pos", "neg"]),
            "predict",
            [["ache", "delight"]],
        ),
    }


if __name__ == "__main__":
    folder = FOLDER / f"version-{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    for name, (model, method, arguments) in cases().items():
        if not (folder / f"{name}.ngraph").exists():
            expected = observe(model, method, arguments)
            record = {"method": method, "arguments": arguments, "expected": expected}
            (folder / f"{name}.json").write_text(json.dumps(record) + "\n")
            ngraph.save_model(model, folder / f"{name}.ngraph")
