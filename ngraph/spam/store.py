"""A spam filter's model file, shared by any number of learners and checkers.

A mail system starts the filter for each message, so what only some runs need is imported late.
The file holds an ``OnlineGraphClassifier``, of which only the ``Learner`` is rebuilt.
"""

import glob
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from ..exceptions import InputError
from ..io.atomic import check_writable
from ..io.messages import filter_text
from ..io.models.archive import read_model, save_model, stored_class
from ..io.models.values import StoredEstimator
from ..params import GraphArguments
from ..utils.batches import batches
from .learner import Learner

CLASSES = ["ham", "spam"]
# The arguments of the OnlineGraphClassifier that a new filter is.
FILTER_PARAMS: dict[str, Any] = {
    **vars(GraphArguments(lmin=3, dwin=1, lowercase=True, pad=True)),
    "measure": "margin",
    "threshold": 0.2,  # losing good mail costs more than seeing spam
    "half_life": None,
    # No message's text is this long. The first release saved a lower limit, so this value also
    # tells that a filter has learned nothing in the older reading.
    "max_length": 4096,
    "n_features": 2**20,
    "remember": 100_000,
    "random_state": 0,
}
_STORED_AS = "OnlineGraphClassifier"


def load_filter(model_file: Path) -> Learner:
    """Open a spam filter. This needs no lock, as the file is only ever replaced whole."""
    if not model_file.exists():
        raise InputError(f"There is no model at {model_file} yet. Run 'ngraph spam learn' first.")
    model = read_model(model_file, _as_learner)
    if not isinstance(model, Learner) or list(model.classes) != CLASSES:
        raise InputError(f"{model_file} is a model, but no spam filter. Give another `model_file`.")
    return model


def _as_learner(stored: StoredEstimator) -> Learner | None:
    if stored.name != _STORED_AS or stored.state is None:
        return None
    model = Learner(stored.state["classes_"], stored.params)
    model.import_state(stored.state)
    return model


def _read(model: Learner, raw: bytes) -> str:
    """A message's text. One that was learned in an older reading is still read in that way."""
    text = filter_text(raw)
    if model.params["max_length"] == FILTER_PARAMS["max_length"]:
        return text
    from .old_filter_text import old_filter_texts

    older = sorted(old_filter_texts(raw) - {text})
    return next((old for old in older if model.learned_as([old]) != [None]), text)


def has_learned_ham(model: Learner) -> bool:
    return bool(model.model.totals[0])


def judge(model: Learner, messages: Sequence[bytes]) -> list[tuple[str, float]]:
    """Each message's label, and its score before the threshold."""
    texts = [_read(model, raw) for raw in messages]
    decisions = model.decide(texts)
    is_spam = (decisions > 0).tolist()
    if not has_learned_ham(model):  # to a filter that has seen no good mail, all mail is spam
        is_spam = [label == "spam" for label in model.learned_as(texts)]
    scores = (decisions + model.threshold).tolist()
    return [(CLASSES[flag], score) for flag, score in zip(is_spam, scores, strict=True)]


def learn_messages(
    path: Path, messages: Iterable[tuple[bytes, str]], half_life: float | None = None
) -> Counter[str]:
    """Learn (message, label) pairs, all or none. Counts the new, corrected and known ones.

    A message that is given with both labels is ``"disputed"``, and ends as ham.
    A ``half_life`` stays in the model; 0 turns forgetting off.
    """
    from filelock import FileLock

    path = check_writable(path)
    if path.exists() and stored_class(path) != _STORED_AS:
        load_filter(path)  # says what is wrong, before we put a lock file beside another file
    groups = batches(messages, lambda lesson: len(lesson[0]))
    first = list(islice(groups, 1))  # a slow pipe must not keep other learners waiting
    if not first:
        return Counter()
    outcomes: Counter[str] = Counter()
    given: dict[int, str] = {}  # by the text's hash
    # The system releases this lock when its holder dies.
    with FileLock(f"{path}.lock", mode=0o600):
        model = load_filter(path) if path.exists() else Learner(np.array(CLASSES), FILTER_PARAMS)
        if half_life is not None:
            model.set_params(half_life=half_life or None)
        for group in chain(first, groups):
            texts = [_read(model, raw) for raw, _ in group]
            labels = []
            for text, (_, label), old in zip(texts, group, model.learned_as(texts), strict=True):
                outcomes[_outcome(label, given.get(hash(text)), old)] += 1
                if given.get(hash(text)) != "ham":  # losing good mail is the worse mistake
                    given[hash(text)] = label
                labels.append(given[hash(text)])
            model.learn(texts, list(map(CLASSES.index, labels)))
        for draft in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
            draft.unlink()  # left by a learner that was killed
        if outcomes.keys() != {"known"} or half_life is not None:
            stored = StoredEstimator(_STORED_AS, model.params, model.export_state())
            # Private, as it tells much about its owner's mail.
            save_model(stored, path, private=True, compress=False)
    return outcomes


def _outcome(label: str, in_this_run: str | None, in_the_model: str | None) -> str:
    if in_this_run is not None:
        return "known" if in_this_run == label else "disputed"
    return "new" if in_the_model is None else "known" if in_the_model == label else "corrected"
