"""GraphGridSearchCV, whose folds share a setting's graphs, beside its base class."""

from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import ngraph

from ._harness import REPEATS, measure, print_table
from .tuning import FOLDS, training_rows

GRID = {"graphs__lmin": [2, 3, 4], "graphs__dwin": [1, 2, 3, 4]}


def search(kind, classifier_measure, n_jobs):
    texts, labels = training_rows("r8")
    classifier = ngraph.CentroidGraphClassifier(classifier_measure)
    pipeline = Pipeline([("graphs", ngraph.NGramGraphTransformer()), ("clf", classifier)])
    estimator = kind(pipeline, GRID, cv=FOLDS, refit=False, n_jobs=n_jobs)

    def work():
        results = estimator.fit(texts, labels).cv_results_
        return [results[f"split{fold}_test_score"].tolist() for fold in range(FOLDS.n_splits)]

    return work


def compare(name, classifier_measure, n_jobs):
    repeats = REPEATS if n_jobs == 2 else 1  # three runs with one job would take too long
    plain, shared = (
        measure(search, kind, classifier_measure, n_jobs, repeats=repeats)
        for kind in (GridSearchCV, ngraph.GraphGridSearchCV)
    )
    # With two jobs, scikit-learn's memory is in other processes.
    plain_memory = f", {plain.peak_mb:.0f} MB" if n_jobs == 1 else ""
    return [
        name,
        n_jobs,
        f"{plain.seconds:.1f} s{plain_memory}",
        f"{shared.seconds:.1f} s, {shared.peak_mb:.0f} MB",
        f"{plain.seconds / shared.seconds:.2f}",
        "yes" if plain.result == shared.result else "no",
    ]


def main():
    classifiers = {"Default": "auto", "Evidence": "evidence"}
    print_table(
        "3 ranks x 4 windows x 3 folds on r8",
        ["Classifier", "Jobs", "`GridSearchCV`", "`GraphGridSearchCV`", "Speed-up", "Same scores"],
        (compare(*each, n_jobs) for each in classifiers.items() for n_jobs in (1, 2)),
    )
