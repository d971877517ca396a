"""The online filter over 140,000 messages, and its rate beside bogofilter's."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ngraph import OnlineGraphClassifier
from ngraph.io.messages import filter_text
from ngraph.spam.store import CLASSES, learn_messages

from ._harness import _peak_mb, measure, print_table
from .spam import as_text, call_bogofilter, load_mail, new_filter

N_MESSAGES = 140_000
BATCH = 500
SAMPLE = slice(None, None, 6)  # of the corpus, for the rates


def long_stream(n_messages):
    messages, labels = load_mail()
    texts, model = list(map(as_text, messages)), OnlineGraphClassifier()

    def work():
        rows, last, done = [], time.perf_counter(), 0
        for start in range(0, n_messages, BATCH):
            batch = [row % len(texts) for row in range(start, start + BATCH)]
            model.score_then_learn([texts[i] for i in batch], [labels[i] for i in batch], CLASSES)
            if (stop := start + BATCH) * 5 // n_messages > len(rows):
                now = time.perf_counter()
                each = 1000 * (now - last) / (stop - done)
                rows.append([f"{done + 1:,} to {stop:,}", f"{each:.2f}", f"{_peak_mb():.0f}"])
                last, done = now, stop
        return rows

    return work


def sample():
    messages, labels = load_mail()
    return messages[SAMPLE], labels[SAMPLE]


def in_batches(make, read):
    (messages, labels), model = sample(), make()
    return lambda: len(model.score_then_learn(map(read, messages), labels, CLASSES))


def one_by_one():
    (messages, labels), model = sample(), OnlineGraphClassifier().partial_fit([], [], CLASSES)

    def work():
        for text, label in zip(map(as_text, messages), labels, strict=True):
            model.decision_function([text])
            model.partial_fit([text], [label])
        return len(labels)

    return work


def bogofilter(scores_too):
    messages, labels = sample()

    def work():
        with tempfile.TemporaryDirectory() as folder:
            for raw, label in zip(messages, labels, strict=True):
                if scores_too:
                    call_bogofilter(folder, "-TT", raw)
                call_bogofilter(folder, "-s" if label == "spam" else "-n", raw)
        return len(labels)

    return work


def command():
    messages, labels = sample()
    folder = tempfile.TemporaryDirectory()
    model = Path(folder.name, "model")
    learn_messages(model, zip(messages, labels, strict=True))
    check = [sys.executable, "-m", "ngraph", "spam", "check", "-p", "--model", model]

    def work():
        with folder:
            return len([subprocess.check_output(check, input=raw) for raw in messages[:3]])

    return work


def main(n_messages=N_MESSAGES):
    stream = measure(long_stream, n_messages, repeats=1)
    columns = ["Messages", "Milliseconds each", "Peak MB"]
    print_table("Scoring and then learning the corpus, repeated", columns, stream.result)
    runs = {
        "bogofilter, one start a message: learning only": (bogofilter, False),
        "bogofilter, a start to score and one to learn": (bogofilter, True),
        "`score_then_learn`, raw messages": (in_batches, OnlineGraphClassifier, as_text),
        "`score_then_learn`, with MIME decoding": (in_batches, new_filter, filter_text),
        "`decision_function` and `partial_fit`, a message a call": (one_by_one,),
        "`ngraph spam check`, one start a message: scoring only": (command,),
    }
    rates = {name: (run := measure(*work)).result / run.seconds for name, work in runs.items()}
    rates[f"The stream of {n_messages:,} above"] = n_messages / stream.seconds
    peers = list(rates.values())[:2]
    rows = [
        [name, f"{rate:,.1f}", *(f"{rate / peer:.2f}" for peer in peers)]
        for name, rate in rates.items()
    ]
    columns = ["Filter", "Messages a second", "Rate / first row's", "Rate / second row's"]
    print_table("Rates on every sixth message, from an empty model", columns, rows)
