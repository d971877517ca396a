"""The online filter beside bogofilter: each message is scored and then learned, in order."""

import random
import re
import shutil
import subprocess
import sys
import tempfile

import numpy as np
from sklearn.metrics import roc_auc_score

from ngraph import OnlineGraphClassifier
from ngraph.io.messages import filter_text
from ngraph.spam.store import CLASSES, FILTER_PARAMS

from ._harness import load_rows, print_table

TUNED_ON = 3000  # the settings were chosen on this many messages from the start
KEPT_HEADERS = re.compile(
    rb"^(?:from|subject|mime-version|content-type|content-transfer-encoding):.*\n(?:[ \t].*\n)*",
    re.IGNORECASE | re.MULTILINE,
)
DELIVERY_HEADERS = re.compile(
    rb"^(?:From |(?:received|return-path|delivered-to|delivery-date|x-authentication-warning"
    rb"|x-original-to|envelope-to|x-received):).*\n(?:[ \t].*\n)*",
    re.IGNORECASE | re.MULTILINE,
)


def load_mail():
    rows = load_rows("spamassassin")
    return [row["text"].encode("latin-1") for row in rows], [row["label"] for row in rows]


def without_delivery(raw):
    head, _, body = raw.partition(b"\n\n")
    return DELIVERY_HEADERS.sub(b"", head + b"\n") + b"\n" + body


def sender_and_subject(raw):
    head, _, body = raw.partition(b"\n\n")
    return b"".join(KEPT_HEADERS.findall(head + b"\n")) + b"\n" + body


def call_bogofilter(folder, option, raw):
    if not shutil.which("bogofilter"):
        sys.exit("This benchmark needs bogofilter; Debian has a package of that name.")
    command = ["bogofilter", "-C", "-d", folder, option]
    return subprocess.run(command, input=raw, capture_output=True, check=False).stdout


def bogofilter(messages, labels, tests=None):
    """Scores less bogofilter's spam cut-off. With ``tests``, theirs after learning all."""
    with tempfile.TemporaryDirectory() as folder:

        def score(raw):  # without a word list yet it prints nothing; 0.52 is its "no idea"
            return float(call_bogofilter(folder, "-TT", raw) or 0.52) - 0.99

        scores = []
        for raw, label in zip(messages, labels, strict=True):
            scores += [score(raw)] if tests is None else []
            call_bogofilter(folder, "-s" if label == "spam" else "-n", raw)
        return np.array(scores if tests is None else list(map(score, tests)))


def ours(make, read):
    def run(messages, labels, tests=None):
        model = make()
        scores = model.score_then_learn(map(read, messages), labels, CLASSES)
        return scores if tests is None else model.decision_function(map(read, tests))

    return run


def as_text(raw):
    return raw.decode("latin-1")


def new_filter():
    return OnlineGraphClassifier(**FILTER_PARAMS)


def slides(measure):
    return ours(lambda: OnlineGraphClassifier(dwin=3, measure=measure, n_features=2**22), as_text)


FILTERS = {
    "`ngraph spam`": ours(new_filter, filter_text),
    "`OnlineGraphClassifier(threshold=0.2)`, raw message": ours(
        lambda: OnlineGraphClassifier(threshold=0.2), as_text
    ),
    "bogofilter": bogofilter,
}


def errors(scores, labels):
    is_spam = np.array(labels) == "spam"
    area = roc_auc_score(is_spam, scores)
    return 100 * np.array([1 - area, (scores[~is_spam] > 0).mean(), (scores[is_spam] <= 0).mean()])


def show(figures):
    return [f"{figures[0]:.3f}", f"{figures[1]:.2f}", f"{figures[2]:.2f}"]


RATES = ["1 - ROC area, %", "Ham misfiled, %", "Spam misfiled, %"]


def stream(title, messages, labels, filters):
    rows = []
    for name, run in filters.items():
        scores = run(messages, labels)
        variants = {name: scores}
        if run is bogofilter:  # its default cut-off leaves much spam as "unsure"
            variants["bogofilter, cut at 0.5"] = scores + 0.49
        for shown, each in variants.items():
            later = errors(each[TUNED_ON:], labels[TUNED_ON:])
            rows.append([shown, *show(errors(each, labels)), " / ".join(show(later))])
    print_table(title, ["Filter", *RATES, f"The same after message {TUNED_ON:,}"], rows)


def learning_curve(messages, labels, n_draws=3, n_tests=300):
    """The stream opens with hundreds of spams, so draw at random from the part not tuned on."""
    later = range(TUNED_ON, len(messages))
    filters = {name: FILTERS[name] for name in ("`ngraph spam`", "bogofilter")}
    filters["Slides, `normalized_value`"] = slides("normalized_value")
    rows = []
    for size in (10, 20, 50, 100):
        figures = {name: [] for name in filters}
        for seed in range(n_draws):
            order = random.Random(seed).sample(later, len(later))
            tests, pool = order[:n_tests], order[n_tests:]
            by_class = ([row for row in pool if labels[row] == label] for label in CLASSES)
            train = [row for pair in zip(*by_class, strict=False) for row in pair][:size]
            taught = [messages[row] for row in train], [labels[row] for row in train]
            for name, run in filters.items():
                scores = run(*taught, [messages[row] for row in tests])
                figures[name].append(errors(scores, [labels[row] for row in tests]))
        rows.append([size, *(" / ".join(show(np.mean(f, axis=0))) for f in figures.values())])
    title = "Learning curve: 1 - ROC area / ham misfiled / spam misfiled, %"
    print_table(title, ["Examples", *filters], rows)


def main():
    messages, labels = load_mail()
    published = {f"Slides, `{name}`": slides(name) for name in ("value", "normalized_value")}
    stream("SpamAssassin in order", messages, labels, FILTERS | published)
    stream("Without delivery headers", list(map(without_delivery, messages)), labels, FILTERS)
    bare = list(map(sender_and_subject, messages))
    stream("With only From, Subject and the MIME headers", bare, labels, FILTERS)
    learning_curve(messages, labels)
