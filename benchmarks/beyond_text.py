"""DNA, languages, images and profiles, each beside its usual baseline."""

import numpy as np
from scipy.ndimage import zoom
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

from ngraph import (
    CentroidGraphClassifier,
    GraphKernel,
    GridGraphTransformer,
    LikelihoodGraphClassifier,
    NGramGraphTransformer,
    PositionTagger,
    ProfileGraphDetector,
)

from ._harness import load_rows, print_table

N_ACTIONS = 12


def report(title, columns, scores):
    rows = [[name, *(f"{x:.3f}" for x in np.atleast_1d(row))] for name, row in scores.items()]
    print_table(title, ["Model", *columns], rows)


def splice():
    distinct = {}
    for row in load_rows("splice"):
        distinct.setdefault(row["text"], row["label"])
    texts, labels = list(distinct), list(distinct.values())
    bases, tagged = np.array(list(map(list, texts))), PositionTagger().transform(texts)
    one_hot = OneHotEncoder(handle_unknown="ignore")
    graphs = NGramGraphTransformer(1, analyzer="sequence")
    logistic = LogisticRegression(max_iter=500)

    def tuned(first, last, **grid):
        return GridSearchCV(make_pipeline(first, last), grid, cv=3)

    models = {
        "One-hot + logistic regression": (make_pipeline(one_hot, logistic), bases),
        "The same, `C` tuned": (tuned(one_hot, logistic, logisticregression__C=[0.1, 1]), bases),
        "Tagged graphs + logistic regression": (
            tuned(graphs, logistic, ngramgraphtransformer__dwin=[1, 3]),
            tagged,
        ),
        "Tagged graphs + evidence": (
            tuned(
                NGramGraphTransformer(1, 2, analyzer="sequence"),
                CentroidGraphClassifier("evidence"),
                ngramgraphtransformer__dwin=[2, 4],
            ),
            tagged,
        ),
        "Untagged default graphs + evidence": (
            make_pipeline(NGramGraphTransformer(), CentroidGraphClassifier("evidence")),
            texts,
        ),
    }
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = {name: cross_val_score(*job, labels, cv=folds).mean() for name, job in models.items()}
    report(f"Splice junctions: {len(texts):,} distinct sequences", ["Accuracy"], scores)


def languages():
    halves, labels, pieces, answers = [], [], [], []
    for row in load_rows("udhr"):
        text, middle = row["text"], len(row["text"]) // 2
        halves.append(text[:middle])
        labels.append(row["label"])
        starts = range(middle, len(text) - 59, 60)
        pieces += [text[start : start + 60] for start in starts]
        answers += [row["label"]] * len(starts)
    directed = NGramGraphTransformer(1, 4, 1, window="nonsymmetric")
    models = {
        "Character 1-3-grams + naive Bayes": make_pipeline(
            CountVectorizer(analyzer="char", ngram_range=(1, 3)), MultinomialNB(alpha=0.01)
        ),
        "Default graphs + evidence": make_pipeline(
            NGramGraphTransformer(), CentroidGraphClassifier("evidence")
        ),
        "Directed ranks 1-4 + centroids by `containment`": make_pipeline(
            directed, CentroidGraphClassifier("containment", rank_weights=[1, 1, 1, 1])
        ),
        "Directed ranks 1-4 + `LikelihoodGraphClassifier`": make_pipeline(
            directed, LikelihoodGraphClassifier()
        ),
    }
    scores = {name: m.fit(halves, labels).score(pieces, answers) for name, m in models.items()}
    report(f"Languages: {len(labels)} labels, {len(pieces):,} pieces", ["Accuracy"], scores)


def digits():
    data = load_digits()
    svm = GraphKernel(), SVC(kernel="precomputed", C=10)
    models = {
        "Nearest neighbour on pixels": (KNeighborsClassifier(1), data.data),
        "SVM on pixels": (SVC(C=10), data.data),
        "Grid graphs + SVM, 8 x 8": (
            make_pipeline(GridGraphTransformer(1, n_segments=4), *svm),
            data.images,
        ),
        "Grid graphs + SVM, enlarged to 16 x 16": (
            make_pipeline(GridGraphTransformer(2, 3, n_segments=2), *svm),
            zoom(data.images, (1, 2, 2), order=1),
        ),
    }
    half, y = len(data.target) // 2, data.target
    scores = {
        name: model.fit(X[:half], y[:half]).score(X[half:], y[half:])
        for name, (model, X) in models.items()
    }
    report("Digits", ["Accuracy"], scores)


def simulate_user(rng, n_visits):
    """Each step follows one of the user's three permutations, or 40% of the time is random.

    A permutation maps equal rates to equal rates, so all users do every action equally often.
    """
    habits = [rng.permutation(N_ACTIONS) for _ in range(3)]
    visits = []
    for length in rng.integers(20, 61, n_visits):
        visit = [rng.integers(N_ACTIONS)]
        while len(visit) < length:
            is_habit = rng.random() < 0.6
            visit.append(
                habits[rng.integers(3)][visit[-1]] if is_habit else rng.integers(N_ACTIONS)
            )
        visits.append(np.array(visit))
    return visits


def score_by_counts(history, visits):
    rates = np.bincount(np.concatenate(history), minlength=N_ACTIONS)
    counts = np.array([np.bincount(visit, minlength=N_ACTIONS) for visit in visits])
    return counts @ rates / np.linalg.norm(counts, axis=1)


def score_by_markov_chain(history, visits):
    counts = np.ones((N_ACTIONS, N_ACTIONS))
    for visit in history:
        np.add.at(counts, (visit[:-1], visit[1:]), 1)
    chances = np.log(counts / counts.sum(axis=1, keepdims=True))
    return [chances[visit[:-1], visit[1:]].mean() for visit in visits]


def profiles():
    rng = np.random.default_rng(0)
    users = [simulate_user(rng, 60) for _ in range(20)]
    visits = [visit for user in users for visit in user[40:]]
    owners = np.repeat(np.arange(len(users)), 20)
    areas, flagged = {}, {}
    for number, user in enumerate(users):
        history, is_own = user[:40], owners == number
        scores = {
            "Cosine of action counts": score_by_counts(history, visits),
            "First-order Markov chain": score_by_markov_chain(history, visits),
        }
        for measure in ("likelihood", "normalized_value"):
            name = f"`ProfileGraphDetector`, `{measure}`"
            detector = ProfileGraphDetector(measure=measure).fit(history)
            scores[name] = detector.decision_function(visits)
            is_flagged = scores[name] < 0
            rates = is_flagged[~is_own].mean(), is_flagged[is_own].mean()
            flagged.setdefault(name, []).append(rates)
        for name, values in scores.items():
            areas.setdefault(name, []).append(roc_auc_score(is_own, values))
    report("Profiles", ["ROC area"], {name: np.mean(each) for name, each in areas.items()})
    report(
        "Profiles: visits flagged at the default threshold",
        ["Of impostors", "Of the user"],
        {name: np.mean(each, axis=0) for name, each in flagged.items()},
    )


def main():
    for section in (splice, languages, digits, profiles):
        section()
