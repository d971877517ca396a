"""Simulated copying of a text by scribes, and the trees that the stemma is compared with."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree


class Scribes(NamedTuple):
    """How a tradition is copied."""

    error_rate: float = 0.02  # of words, for a typical scribe
    spread: float = 0.4  # the standard deviation of the logarithm of the scribes' rates
    gaps: float = 0.25  # the share of copies that lose 10% to 40% of the text
    habits: float = 0.0  # the share of changes that other scribes make too, or undo
    contamination: float = 0.0  # the share of scribes who take a part from a second exemplar
    fragments: float = 0.0  # the share of copies of which only 10% to 40% of the text is left
    respellers: float = 0.0  # the share of scribes who spell a fifth of the words their own way


def simulate(text, n_copies, seed, scribes=Scribes()):  # noqa: B008
    """Return ``{name: text}`` for the two thirds that survive, and the whole tree's edges.

    Each copy is made from a random earlier one. Half of the gaps and fragments are there before
    the copy is itself copied, and the others are later damage.
    """
    rng = random.Random(seed)
    space = " " if text.count(" ") > len(text) / 20 else ""
    original = text.split() if space else list("".join(text.split()))
    # A copy keeps a cell for each word of the original; a lost word's cell is empty.
    copies, parents = [original], []
    inviting = {i: _miswrite(word, original, rng) for i, word in enumerate(original) if i % 10 == 0}
    spellings = {
        word: [word, _miswrite(word, original, rng), _miswrite(word, original, rng)]
        for word in (dict.fromkeys(original) if scribes.respellers else ())
    }
    for _ in range(1, n_copies):
        parents.append(rng.randrange(len(copies)))
        words = list(copies[parents[-1]])
        if rng.random() < scribes.contamination:
            span = _span(words, rng)
            words[span] = rng.choice(copies)[span]
        if scribes.respellers and rng.random() < scribes.respellers:
            words = _respell(words, original, spellings, rng)
        rate = scribes.error_rate * rng.lognormvariate(0, scribes.spread)
        for _ in range(round(rate * len(words))):
            if rng.random() < scribes.habits:
                i = rng.choice(list(inviting))
                words[i] = words[i] and (inviting[i] if words[i] == original[i] else original[i])
            else:
                _slip(words, original, space, rng)
        copies.append(_damage(words, scribes, rng))
    # Neither a name nor the order of the witnesses tells anything of their age.
    names = [f"W{number:02}" for number in rng.sample(range(n_copies), n_copies)]
    witnesses = {}
    for copy in rng.sample(range(n_copies), n_copies - n_copies // 3):
        witnesses[names[copy]] = space.join(filter(None, _damage(copies[copy], scribes, rng)))
    return witnesses, [(names[parent], names[copy]) for copy, parent in enumerate(parents, 1)]


def _span(words, rng):
    length = round(rng.uniform(0.1, 0.4) * len(words))
    start = rng.randrange(len(words) - length + 1)
    return slice(start, start + length)


def _damage(words, scribes, rng):
    if scribes.fragments and sum(map(bool, words)) <= 0.4 * len(words):
        return words  # a fragment is copied as it is
    if scribes.fragments and rng.random() < scribes.fragments / 2:
        left = [i for i, word in enumerate(words) if word]
        length = round(rng.uniform(0.1, 0.4) * len(words))
        kept = set(left[rng.randrange(len(left) - length + 1) :][:length])
        return [word if i in kept else "" for i, word in enumerate(words)]
    return _tear(words, rng) if rng.random() < scribes.gaps / 2 else words


def _respell(words, original, spellings, rng):
    """A word has three spellings, so scribes often agree by chance. Each keeps to his choice."""
    counts, chosen, n_respelled = Counter(original), {}, 0
    for word in rng.sample(list(counts), len(counts)):
        if n_respelled < len(words) / 5:
            chosen[word] = rng.randint(1, 2)
            n_respelled += counts[word]
    respelled = list(words)
    for i, word in enumerate(original):
        if word in chosen and words[i] in (forms := spellings[word]):
            respelled[i] = forms[(forms.index(words[i]) + chosen[word]) % 3]
    return respelled


def _tear(words, rng):
    span = _span(words, rng)
    return [*words[: span.start], *[""] * (span.stop - span.start), *words[span.stop :]]


def _miswrite(word, original, rng):
    place = rng.randrange(len(word))
    return word[:place] + rng.choice(rng.choice(original)) + word[place + rng.randrange(2) :]


def _slip(words, original, space, rng):
    i, kind = rng.randrange(len(words) - 1), rng.random()
    if not words[i]:
        return
    if kind < 0.4:
        words[i] = _miswrite(words[i], original, rng)
    elif kind < 0.6:
        words[i] = rng.choice(original)
    elif kind < 0.75:
        words[i] = ""
    elif kind < 0.88:
        words[i] += space + rng.choice(original)
    elif kind < 0.98:
        words[i], words[i + 1] = words[i + 1], words[i]
    else:  # the eye skips a line
        words[i : i + 8] = [""] * len(words[i : i + 8])


def spanning_tree(names, distances):
    rows, columns = minimum_spanning_tree(np.triu(distances + 1, 1)).nonzero()
    return [(names[row], names[column]) for row, column in zip(rows, columns, strict=True)]


def neighbour_joining(names, distances):
    """Saitou and Nei's method: every witness is a leaf."""
    nodes, edges, distances = list(names), [], distances.copy()
    while len(nodes) > 2:
        totals = distances.sum(axis=1)
        criterion = (len(nodes) - 2) * distances - totals - totals[:, None]
        np.fill_diagonal(criterion, np.inf)
        i, j = sorted(np.unravel_index(criterion.argmin(), criterion.shape))
        joint = ("joint", len(nodes))
        edges += [(joint, nodes[i]), (joint, nodes[j])]
        distances[i] = distances[:, i] = (distances[i] + distances[j] - distances[i, j]) / 2
        distances = np.delete(np.delete(distances, j, axis=0), j, axis=1)
        nodes[i] = joint
        del nodes[j]
    return [*edges, tuple(nodes)]
