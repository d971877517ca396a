"""Names for groups of texts: phrases that stand in many texts of one group, and in few others."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
import regex

from ..text.words import IDEOGRAPH, SPACED_LETTER, UNSPACED
from ..utils.arrays import (
    Array,
    lengths_of,
    number_as_seen,
    number_keys,
    run_offsets,
    sort_with_order,
)

_READ = 2000  # characters of each text
# A token is a word with the space that leads to the next, or a character of a script without
# spaces. All else is a gap, which no phrase crosses. So a phrase is its tokens, joined.
_WORD_TOKEN = r"{0}++(?:['’\-]{0}++)*+(?: (?={0}))?"
_TOKEN = regex.compile(
    rf"{_WORD_TOKEN.format(SPACED_LETTER)}|[{IDEOGRAPH}{UNSPACED}\p{{Emoji_Presentation}}]\p{{M}}*+"
    r"|(?s:.)[\s\p{P}]*+",
    regex.VERSION1,
)
_ASCII_TOKEN = re.compile(_WORD_TOKEN.format("[A-Za-z0-9]") + "|[^A-Za-z0-9]+")  # far faster
_KIND = regex.compile(rf"([{IDEOGRAPH}ー])|([{UNSPACED}])|\d*[\p{{L}}\p{{Emoji_Presentation}}]")
# Sizes are in twelfths of the longest phrase: three words, six ideographs or twelve Thai letters.
# Less than a word is a fragment.
_LONGEST, _WORD, _INITIAL, _IDEOGRAPH, _THAI_LETTER = 12, 4, 3, 2, 1
_GAP = _LONGEST + 1
# "Sox" counts as a fragment of "Red Sox" if that has _MOSTLY of the occurrences of "Sox", and
# _BOUND of those of "Red". The second condition keeps "shuttle" from giving way to "the shuttle".
_MOSTLY, _BOUND = 0.6, 0.1
_FRAGMENT_WEIGHT = 0.05
_LOOSE_WEIGHT = 0.3  # the least for a phrase that starts or ends in a word as common as "the"
_STEM, _SHORTEST_STEM = 5, 3  # letters


class _Tokens(NamedTuple):
    """For each token of all the texts. The last of each text is a gap."""

    words: Array  # a number that is the same in any letter case
    sizes: Array
    texts: Array
    groups: Array
    commonness: Array  # how often its exact spelling occurs


class _Phrases(NamedTuple):
    """For each phrase and group that has it: how many of the group's texts do, and one place."""

    numbers: Array  # the same for a phrase in every group
    groups: Array
    in_group: Array
    starts: Array
    lengths: Array  # in tokens
    weights: Array


def name_groups(texts: list[str], groups: Array, n_groups: int, top: int) -> list[list[str]]:
    """Each group's best phrases, as they are written in one of its texts."""
    split = [[*_split(text), "\n"] for text in texts]
    tokens = list(chain.from_iterable(split))
    spellings, spelling_ids = number_as_seen(tokens)
    words, word_ids = number_as_seen(each.rstrip().casefold() for each in spellings)
    owners = np.arange(len(texts)).repeat(lengths_of(split))
    ids, commonness = word_ids[spelling_ids], np.bincount(spelling_ids)[spelling_ids]
    token_sizes = np.fromiter(map(_size, words), np.int64, len(words))[ids]
    by_length = _count_phrases(_Tokens(ids, token_sizes, owners, groups[owners], commonness))
    found = _Phrases(*map(np.concatenate, zip(*by_length, strict=True)))

    sizes = np.bincount(groups, minlength=n_groups)[found.groups]
    inside = (found.in_group + 0.5) / (sizes + 1)
    # A root mean square, so that a word which several groups use much, as "was", names none.
    squares = found.in_group**2 / sizes
    elsewhere = np.bincount(found.numbers, squares)[found.numbers] - squares
    n_others = len(texts) - sizes + 1
    outside = np.sqrt(np.maximum(elsewhere, 0) / n_others) + 0.5 / n_others
    scores = found.weights * inside * np.log(inside / outside)  # a term of their divergence
    scores *= (1 - outside) ** 2  # what most other texts have too is no name, however uneven
    is_candidate = (scores > 0) & (found.in_group >= np.minimum(sizes, 2))

    def ranked(group: int) -> Iterator[list[str]]:
        own = np.flatnonzero(is_candidate & (found.groups == group))
        for each in own[np.argsort(-scores[own], kind="stable")]:
            yield tokens[found.starts[each] : found.starts[each] + found.lengths[each]]

    return [list(islice(_without_repeats(ranked(group)), top)) for group in range(n_groups)]


def _split(text: str) -> list[str]:
    start = text.lstrip()[: _READ + 1]
    tokens: list[str] = (_ASCII_TOKEN if start.isascii() else _TOKEN).findall(start)
    return tokens[:-1] if len(start) > _READ else tokens  # the last may be cut


def _size(token: str) -> int:
    if (kind := _KIND.match(token)) is None:
        return _GAP
    if kind[1] or kind[2]:
        return _IDEOGRAPH if kind[1] else _THAI_LETTER
    return _INITIAL if len(token) == 1 and token.isalpha() else _WORD


def _count_phrases(tokens: _Tokens) -> Iterator[_Phrases]:
    """The phrases of one token, then those of two that recur, and so on."""
    word_counts = np.bincount(tokens.words)
    usual_counts = np.where(tokens.sizes > _THAI_LETTER, word_counts[tokens.words], 1)
    starts = np.flatnonzero(tokens.sizes < _GAP)
    phrases, sizes = tokens.words[starts], tokens.sizes[starts]
    for length in range(1, _LONGEST + 1):
        counts, phrase_at = np.bincount(phrases), np.full(len(tokens.words), -1)
        phrase_at[starts] = phrases
        weights = np.ones(len(counts))
        ends = np.maximum(usual_counts[starts], usual_counts[starts + length - 1])
        weights[phrases] = np.sqrt(counts[phrases] / (_BOUND * ends)).clip(_LOOSE_WEIGHT, 1)
        weights[phrases[sizes < _WORD]] = _FRAGMENT_WEIGHT

        sizes = sizes + tokens.sizes[starts + length]
        grows = np.flatnonzero((sizes <= _LONGEST) & (counts[phrases] > 1))
        keys = phrases[grows] * len(word_counts) + tokens.words[starts[grows] + length]
        longer = number_keys(keys)[1]
        longer_counts = np.bincount(longer)[longer]
        grows, longer, longer_counts = (
            x[longer_counts > 1] for x in (grows, longer, longer_counts)
        )
        for part, added in (0, length), (1, 0):  # without its last token, and without its first
            shorter, extra = phrase_at[starts[grows] + part], starts[grows] + added
            is_bound = longer_counts >= _BOUND * usual_counts[extra]
            is_bound |= tokens.sizes[extra] < _INITIAL
            is_mostly = longer_counts >= _MOSTLY * counts[shorter]
            weights[shorter[is_bound & is_mostly]] = _FRAGMENT_WEIGHT
        yield _by_group(tokens, phrases, starts, length, weights)
        starts, phrases, sizes = starts[grows], longer, sizes[grows]
        if not len(starts):
            return


def _by_group(
    tokens: _Tokens, phrases: Array, starts: Array, length: int, weights: Array
) -> _Phrases:
    n_groups = tokens.groups.max() + 1
    cells, order = sort_with_order(phrases * n_groups + tokens.groups[starts])
    starts, offsets = starts[order], run_offsets(cells)[:-1]
    is_new_text = np.diff(tokens.texts[starts], prepend=-1) != 0
    is_new_text[offsets] = True
    in_group = np.add.reduceat(is_new_text, offsets, dtype=np.int64)
    own, groups = np.divmod(cells[offsets], n_groups)
    # Take the place whose first token has the commonest spelling. The low bits carry it along.
    places = np.maximum.reduceat(tokens.commonness[starts] << 32 | starts, offsets) & 0xFFFFFFFF
    lengths = np.full(len(own), length)
    return _Phrases(own * _LONGEST + length, groups, in_group, places, lengths, weights[own])


def _without_repeats(phrases: Iterator[list[str]]) -> Iterator[str]:
    """Leave out a phrase if it has a word of an earlier one, also with another ending."""
    listed: set[str] = set()
    for tokens in phrases:
        words = parts = [token.rstrip().casefold() for token in tokens]
        if _size(words[0]) < _INITIAL:  # a character is part of many words
            parts = list(map("".join, pairwise(words))) or words
        if not any(_is_alike(part, other) for part in parts for other in listed):
            listed.update(words, parts)
            yield "".join(tokens).rstrip()


def _is_alike(word: str, other: str) -> bool:
    stem = max(min(len(word), len(other), _STEM), _SHORTEST_STEM)
    return word[:stem] == other[:stem]
