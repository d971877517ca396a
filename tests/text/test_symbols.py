import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import labelled_texts, load_rows

from ngraph import SignalToNoiseSelector, extract_symbols
from ngraph.text.symbols import MAX_SYMBOL_LENGTH

TEXTS, LABELS = labelled_texts(45)


def plain_symbols(corpus):
    lengths = range(1, MAX_SYMBOL_LENGTH + 1)
    counts = Counter(t[i : i + n] for t in corpus for n in lengths for i in range(len(t) - n + 1))
    alphabet, symbols = set("".join(corpus)), set()
    for text in filter(None, corpus):
        grown = text[0]
        for character in text[1:]:
            if counts[grown + character] > math.ceil(counts[grown] / len(alphabet)):
                grown += character
            else:
                symbols.add(grown)
                grown = character
        symbols.add(grown)
    return symbols


@given(st.lists(st.text("abc 中", max_size=50), max_size=5), st.integers(1, 3))
def test_symbols_equal_the_plain_scan(corpus, copies):
    expected = sorted(plain_symbols(corpus * copies), key=lambda symbol: (len(symbol), symbol))
    assert extract_symbols(corpus * copies) == expected


def test_the_table_follows_its_definition():
    symbols = plain_symbols(TEXTS)
    signal, noise = Counter(), Counter()
    for rank in range(1, 7):
        for text in TEXTS:
            grams = {text[i : i + rank] for i in range(len(text) - rank + 1)}
            signal[rank] += len(grams & symbols)
            noise[rank] += len(grams - symbols)
    total = signal + noise + Counter({0: 1})
    weighted = {rank: signal[rank] * total[rank - 1] * total[rank] for rank in range(1, 7)}
    scale = signal.total() / sum(weighted.values())
    selector = SignalToNoiseSelector().fit(iter(TEXTS))
    assert len(selector.results_["lmin"]) == 21
    for lmin, lmax in [(2, 2), (1, 6), (3, 5)]:
        ranks = range(lmin, lmax + 1)
        ratio = scale * sum(weighted[r] for r in ranks) / sum(noise[r] for r in ranks)
        assert selector.signal_to_noise(lmin, lmax) == pytest.approx(10 * math.log10(ratio))
    best = max(range(2, 7), key=lambda rank: weighted[rank] / noise[rank])
    assert selector.best_params_["lmin"] == selector.best_params_["lmax"] == best


@pytest.mark.parametrize(
    ("name", "rank"), [("r8", 4), ("mr", 3), ("sms_spam", 2), ("chnsenticorp", 2), ("splice", 4)]
)
def test_ranks_chosen_on_real_data(name, rank):
    texts = [row["text"] for row in load_rows(name)]
    assert SignalToNoiseSelector().fit(texts).best_params_["lmin"] == rank


@pytest.mark.parametrize("corpus", [[], [""], ["a", "b"]])
def test_too_little_text_is_an_error(corpus):
    with pytest.raises(ValueError, match="too short"):
        SignalToNoiseSelector().fit(corpus)
