"""Every feature, by interface and by size, beside the peer that a user would pick.

A cell is our time over the peer's, each the median of three runs that alternate, with our seconds
in brackets. A command is a new process, and its peer a new Python script. NGRAPH_FEATURES may name
some features, with commas between; NGRAPH_CLOCK=cpu counts processor time, for a busy machine.
"""

import json
import os
import pickle
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import cache, partial
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import ngraph
from ngraph.io.messages import filter_text
from ngraph.spam.store import learn_messages

from . import _peers as peers
from ._harness import REPEATS, load_rows, one_thread, print_table
from .spam import load_mail
from .tasks.copying import simulate
from .tasks.linking import two_tables

ROOT = Path(__file__).parents[1]
GRID = {"lmin": [3, 4], "dwin": [1, 2]}
_SHORTEST_RUN = 0.05  # seconds; quicker work is repeated
_file_numbers = count()


class Row(NamedTuple):
    """``prepare(size)`` returns our work and the peer's, or None for the peer's."""

    interface: str
    peer: str
    unit: str
    sizes: tuple[int | None, int | None, int | None]  # one, a hundred, large
    prepare: Callable


def now():
    if os.environ.get("NGRAPH_CLOCK") != "cpu":
        return time.perf_counter()
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def seconds(work):
    start = now()
    for n_calls in count(1):
        work()
        if (spent := now() - start) >= _SHORTEST_RUN:
            return spent / n_calls


def cell(row, size):
    if size is None:
        return ""
    sides = list(filter(None, row.prepare(size)))
    if size == next(filter(None, row.sizes)):  # the first call imports, and fills caches
        for work in sides:
            work()
    runs = [[seconds(work) for work in sides] for _ in range(REPEATS)]
    ours, *theirs = map(statistics.median, zip(*runs, strict=True))
    spelled = f"{ours:.1f} s" if ours >= 1 else f"{float(f'{1000 * ours:.2g}'):g} ms"
    return f"{ours / theirs[0]:.2f} ({spelled})" if theirs else spelled


def write(content, suffix=""):
    path = Path(f"{next(_file_numbers)}{suffix}")
    path.write_bytes(content)
    return path


def table(rows):
    return write("".join(json.dumps(row) + "\n" for row in rows).encode(), ".jsonl")


def text_table(texts, labels=None):
    if labels is None:
        return table({"text": text} for text in texts)
    return table({"text": text, "label": label} for text, label in zip(texts, labels, strict=True))


def saved(model):
    ngraph.save_model(model, path := f"{next(_file_numbers)}.ngraph")
    return path


def process(*arguments, given=b"", codes=(0,)):
    # Without its cached bytecode, each start would compile every library again.
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": ""}

    def work():
        words = list(map(str, arguments))
        done = subprocess.run(words, input=given, env=environment, capture_output=True, check=False)
        if done.returncode not in codes:
            sys.exit(f"{arguments} failed: {done.stderr.decode()}")

    return work


command = partial(process, sys.executable, "-m", "ngraph")


def script(peer, *arguments):
    path = write(pickle.dumps(arguments))
    return process(sys.executable, "-m", "benchmarks._peers", peer.__name__, path)


def beside(ours, peer, inputs):
    """For two functions of the same arguments, which ``inputs(size)`` gives."""

    def prepare(size):
        arguments = inputs(size)
        return partial(ours, *arguments), peer and partial(peer, *arguments)

    return prepare


def beside_script(words, peer, inputs):
    """For a command line, which ``words`` makes from the peer's arguments."""

    def prepare(size):
        arguments = inputs(size)
        return command(*words(*arguments)), peer and script(peer, *arguments)

    return prepare


@cache
def shuffled(name):
    rows = load_rows(name)
    return random.Random(0).sample(rows, len(rows))


def columns(name, *fields, order=shuffled):
    return lambda size: [[row[field] for row in order(name)[:size]] for field in fields]


abstracts, news = columns("ohsumed", "text"), columns("ag_news", "text", "label")


def graphs():
    def all_pairs(texts):
        return ngraph.pairwise_similarity(ngraph.GraphSet.from_texts(texts))

    def words(texts):
        return "compare", text_table(texts), "--measure=value", "--format=csv"

    extract, cosine = ngraph.NGramGraphTransformer().fit_transform, "Cosine of character 3-grams"
    work = beside(all_pairs, peers.cosines, abstracts)
    yield Row("`pairwise_similarity`", cosine, "abstracts", (2, 100, 2000), work)
    work = beside(extract, peers.count_trigrams, abstracts)
    yield Row("`NGramGraphTransformer`", "`CountVectorizer`", "abstracts", (1, 100, 3000), work)
    work = beside_script(words, peers.print_cosines, abstracts)
    yield Row("`ngraph compare`", cosine, "abstracts", (2, 100, 700), work)


def classifying():
    def train(texts, labels):
        from sklearn.pipeline import make_pipeline

        steps = ngraph.NGramGraphTransformer(), ngraph.CentroidGraphClassifier()
        return make_pipeline(*steps).fit(texts, labels)

    def stream(texts, labels):
        return ngraph.fit_stream(zip(texts, labels, strict=True))

    def words(texts, labels):
        return "train", text_table(texts, labels), "--output", f"{next(_file_numbers)}.ngraph"

    ours, theirs = train(*news(2000)), peers.train(*news(2000))
    peer, unit, large = "Word TF-IDF, `LinearSVC`", "news items", 5000

    def unseen(size):
        return news(2000 + size)[0][2000:]

    def predict(size):
        return partial(ours.predict, unseen(size)), partial(theirs.predict, unseen(size))

    def predict_command(size):
        work = command("predict", saved(ours), text_table(unseen(size)), "--format=csv")
        return work, script(peers.predict, theirs, unseen(size))

    sizes = None, 100, large
    yield Row("`fit_stream`", peer, unit, sizes, beside(stream, peers.train, news))
    yield Row("Plain pipeline, `fit`", peer, unit, sizes, beside(train, peers.train, news))
    yield Row("Plain pipeline, `predict`", peer, unit, (1, 100, large), predict)
    yield Row("`ngraph train`", peer, unit, sizes, beside_script(words, peers.train, news))
    yield Row("`ngraph predict`", peer, unit, (1, 100, large), predict_command)


def tuning():
    def score(texts, labels, grid, refit):
        settings = [dict(zip(grid, each, strict=True)) for each in product(*grid.values())]
        return ngraph.score_settings(texts, labels, settings)

    def search(texts, labels, grid, refit):
        return ngraph.GraphGridSearchCV(param_grid=grid, cv=3).fit(texts, labels)

    def words(texts, labels, grid, refit):
        ranks, windows = (",".join(map(str, values)) for values in grid.values())
        return "tune", text_table(texts, labels), "--ranks", ranks, "--dwins", windows

    def inputs(size, refit=False):
        return *news(size), GRID, refit

    about = "`GridSearchCV`", "news items", (None, 100, 1000)
    yield Row("`score_settings`", *about, beside(score, peers.grid_search, inputs))
    work = beside(search, peers.grid_search, partial(inputs, refit=True))
    yield Row("`GraphGridSearchCV`", *about, work)
    yield Row("`ngraph tune`", *about, beside_script(words, peers.grid_search, inputs))


def search():
    [texts] = abstracts(3000)
    titles = [text.partition("\n")[0] for text in texts]
    ours, theirs = ngraph.GraphIndex().fit(texts), peers.index_words(texts)

    def ask(size):
        return partial(ours.search, titles[:size], 10), partial(peers.search, theirs, titles[:size])

    def ask_command(size):
        queries = "--queries", text_table(titles[:size]), "--top=10", "--format=csv"
        return command("search", saved(ours), *queries), script(peers.search, theirs, titles[:size])

    work = beside(ngraph.GraphIndex().fit, peers.index_words, abstracts)
    yield Row("`GraphIndex.fit`", "bm25s", "abstracts", (1, 100, 3000), work)
    yield Row("`GraphIndex.search`", "bm25s", "titles", (1, 100, 3000), ask)
    yield Row("`ngraph search`", "bm25s", "titles", (1, 100, 3000), ask_command)


def spam():
    messages, labels = load_mail()
    known, known_labels, new = messages[::6], labels[::6], messages[1::6]
    learn_messages(Path("spam.ngraph"), zip(known, known_labels, strict=True))
    ours = ngraph.load_model("spam.ngraph")
    theirs = peers.online_filter(list(map(filter_text, known)), known_labels)
    check = "spam", "check", "--model=spam.ngraph"

    def mbox(raws):
        quoted = (raw.replace(b"\nFrom ", b"\n>From ") for raw in raws)
        envelope = b"From x Thu Jan  1 00:00:00 1970\n"
        return b"".join(envelope * (not raw.startswith(b"From ")) + raw + b"\n" for raw in quoted)

    def predict(size):
        texts = list(map(filter_text, random.Random(0).sample(new, size + 1)))
        turns = count()  # the text that was scored last is cached, so two take turns
        return [lambda m=m: m.predict(texts[next(turns) % 2 :][:size]) for m in (ours, theirs)]

    def start(size):
        work = command(*check, "--pass-through", given=new[0])
        return work, process(sys.executable, "-c", "import scipy.sparse")

    bogofilter = "bogofilter", "-C", "-d", ".", "-M"

    def check_command(size):
        given = {"given": mbox(new[:size]), "codes": (0, 1, 2)}  # bogofilter's 2 is "unsure"
        work = command(*check, "--mbox", "--format=csv", **given | {"codes": (0, 1)})
        return work, shutil.which("bogofilter") and process(*bogofilter, "-T", **given)

    for label, option in (("spam", "-s"), ("ham", "-n")) if shutil.which("bogofilter") else ():
        own = [raw for raw, each in zip(known, known_labels, strict=True) if each == label]
        process(*bogofilter, option, given=mbox(own))()
    about = "messages", (1, 100, 1000)
    yield Row("`OnlineGraphClassifier.predict`", "Hashed words, `SGDClassifier`", *about, predict)
    yield Row("`ngraph spam check -p`", "`import scipy.sparse`", "", (1, None, None), start)
    yield Row("`ngraph spam check`", "bogofilter", *about, check_command)


def evaluation():
    def words(summaries, references):
        rows = zip(summaries, references, strict=True)
        return "evaluate", table({"summary": text, "references": own} for text, own in rows)

    def rated(size):
        rng = np.random.default_rng(0)
        documents = np.repeat(np.arange(size), 16)
        return [each.tolist() for each in (*rng.integers(0, 9, (2, 16 * size)), documents)]

    work = beside(ngraph.correlation.summary_level, peers.kendall_of_each, rated)
    yield Row("`summary_level`", "`kendalltau` of each", "documents", (1, 100, 2000), work)
    pairs = columns("realsumm", "summary", "references", order=cache(load_rows))
    about = "ROUGE-1 and -2, stemming", "summaries", (1, 100, 1000)
    work = beside(ngraph.SummaryEvaluator().evaluate, peers.rouge, pairs)
    yield Row("`SummaryEvaluator`", *about, work)
    yield Row("`ngraph evaluate`", *about, beside_script(words, peers.rouge, pairs))


def summarising():
    def words(texts):
        return "summarize", text_table(texts)

    about, texts = ("LexRank (sumy)", "news items", (1, 100, 300)), columns("ag_news", "text")
    work = beside(ngraph.GraphSummarizer().summarize, peers.lexrank, texts)
    yield Row("`GraphSummarizer`", *about, work)
    yield Row("`ngraph summarize`", *about, beside_script(words, peers.lexrank, texts))


def linking():
    both = two_tables(load_rows("imdb_tmdb"))[:2]

    def tables(size):
        return [records[:size] for records in both]

    def words(left, right):
        return "link", table(left), table(right)

    about = "Character TF-IDF, ten nearest", "records a table", (1, 100, 4000)
    work = beside(ngraph.RecordLinker().link, peers.nearest_records, tables)
    yield Row("`RecordLinker`", *about, work)
    yield Row("`ngraph link`", *about, beside_script(words, peers.nearest_records, tables))


def stemma():
    def versions(size):
        copies = simulate(" ".join(abstracts(3)[0]), size * 3 // 2 + 5, seed=0)[0]
        return [dict(list(copies.items())[:size])]

    def words(copies):
        return "stemma", text_table(copies.values())

    about = "", "versions", (2, 100, 200)
    yield Row("`build_stemma`", *about, beside(ngraph.build_stemma, None, versions))
    yield Row("`ngraph stemma`", *about, beside_script(words, None, versions))


def meaning():
    def text(size):
        return ["\n\n".join(news(size)[0])]

    def words(given):
        return "disambiguate", write(given.encode(), ".txt"), "--format=csv"

    work = beside(ngraph.semantics.disambiguate_text, None, text)
    yield Row("`disambiguate_text`", "", "news items", (1, 100, None), work)
    seeds, labels = columns("opinion_lexicon", "word", "label")(2500)
    work = beside(ngraph.semantics.disambiguate, None, lambda size: [seeds[:size]])
    yield Row("`disambiguate`", "", "words", (2, 100, 2000), work)
    model = ngraph.semantics.PolarityClassifier().fit(seeds[2000:], labels[2000:])
    work = beside(model.predict, None, lambda size: [seeds[:size]])
    yield Row("`PolarityClassifier.predict`", "", "words", (1, 100, 2000), work)
    work = beside_script(words, None, text)
    yield Row("`ngraph disambiguate`", "", "news items", (1, 100, None), work)


def beyond_text():
    from sklearn.neighbors import KNeighborsClassifier

    def visits(size):
        rng = np.random.default_rng(0)
        return [(rng.zipf(1.5, (size, 20)) % 200).tolist()]

    def logs(size):
        return [[list(enumerate(visit)) for visit in visits(size)[0]], 3]

    series, labels = columns("ucr_osuleaf", "values", "label")(None)
    models = ngraph.SeriesGraphClassifier(), KNeighborsClassifier(1)
    models = [model.fit(series[:200], labels[:200]) for model in models]

    def predict(size):
        return [partial(model.predict, np.array(series[200:][:size])) for model in models]

    yield Row(
        "`event_graphs`", "", "logs", (1, 100, 20_000), beside(ngraph.event_graphs, None, logs)
    )
    work = beside(ngraph.ProfileGraphDetector().fit, None, visits)
    yield Row("`ProfileGraphDetector.fit`", "", "visits", (1, 100, 20_000), work)
    peer = "Nearest neighbour, Euclidean"
    yield Row("`SeriesGraphClassifier.predict`", peer, "series", (1, 100, 240), predict)


FEATURES = (
    graphs, classifying, tuning, search, spam, evaluation, summarising, linking, stemma, meaning,
    beyond_text,
)  # fmt: skip


def lines():
    chosen = os.environ.get("NGRAPH_FEATURES")
    for feature in FEATURES:
        if not chosen or feature.__name__ in chosen.split(","):
            name = feature.__name__.replace("_", " ").capitalize()
            for row in feature():
                cells = [cell(row, size) for size in row.sizes]
                large = f"{row.sizes[2]:,} {row.unit}" if row.sizes[2] else ""
                yield [name, row.interface, row.peer, *cells, large]


@one_thread()
def main():
    os.environ["NGRAPH_DATA"] = os.path.abspath(os.environ["NGRAPH_DATA"])
    headings = ["Feature", "Interface", "Peer", "One", "A hundred", "Large", "Large is"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about inputs as small as these
        print_table("Our time over the peer's, and our time", headings, lines())
