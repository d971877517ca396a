"""The slow, obvious version of every definition, on dicts. The fast code is held equal to it.

A graph is ``{rank: {(source, target): weight}}`` with every arc listed.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from itertools import groupby

from ngraph.text.analyzers import BOUNDARY, TEXT_BOUNDARY


def words(text):
    runs = groupby(text, key=lambda character: unicodedata.category(character)[0] in "LMN")
    return ["".join(run) for is_word, run in runs if is_word]


def graph(text, lmin=3, lmax=None, dwin=3, window="symmetric", analyzer="char", pad=False):
    if analyzer == "sequence":
        symbols, boundary, join = list(text), BOUNDARY, tuple
    else:
        text = unicodedata.normalize("NFC", text)
        symbols = list(text) if analyzer == "char" else words(text)
        boundary, join = TEXT_BOUNDARY, ("" if analyzer == "char" else " ").join
    result = {}
    for rank in range(lmin, (lmax or lmin) + 1):
        margin = [boundary] * max(1, rank - 1) if pad and symbols else []
        padded = margin + symbols + margin
        grams = [join(padded[i : i + rank]) for i in range(len(padded) - rank + 1)]
        arcs = defaultdict(float)
        for distance in range(1, (3 * dwin if window == "gauss" else dwin) + 1):
            amount = math.exp(-(distance**2) / (2 * dwin**2)) if window == "gauss" else 1.0
            for earlier, later in zip(grams, grams[distance:], strict=False):
                arcs[earlier, later] += amount
                if window in ("symmetric", "gauss"):
                    arcs[later, earlier] += amount
        if window == "leading":
            arcs = _leading_arcs(grams, dwin, analyzer, pad)
        result[rank] = dict(arcs)
    return result


def _leading_arcs(grams, dwin, analyzer, pad):
    nearest, opening = (1, 200) if analyzer == "char" else (0, 35)
    arcs = defaultdict(float)
    for distance in range(nearest, dwin + 1) if len(grams) > 1 else ():
        for position, arc in enumerate(zip(grams, grams[distance:], strict=False)):
            if distance or not pad or 0 < position < len(grams) - 1:
                arcs[arc] += 1 + (position < opening) + (position < opening // 3)
    return arcs


def _rank_similarity(a, b, measure, counters_a, counters_b):
    if not a or not b:
        return 0.0
    smaller, larger = sorted((len(a), len(b)))
    common = a.keys() & b.keys()
    if measure == "size":
        return smaller / larger
    if measure == "cosine":
        norms = math.hypot(*a.values()) * math.hypot(*b.values())
        return sum(a[arc] * b[arc] for arc in common) / norms
    if measure == "containment":
        shares = (1 / max(1, min(counters_a.get(arc, 0), counters_b.get(arc, 0))) for arc in common)
        return sum(shares) / smaller
    ratios = {arc: min(a[arc], b[arc]) / max(a[arc], b[arc]) for arc in common}
    for arc in common & (counters_a.keys() | counters_b.keys()) if counters_a or counters_b else ():
        ratios[arc] /= counters_a.get(arc, 0) + counters_b.get(arc, 0)
    return sum(ratios.values()) / {"value": larger, "precision": len(a), "recall": len(b)}[measure]


def similarity(a, b, measure="value", rank_weights=None, counters=({}, {})):
    if measure == "normalized_value":
        size = similarity(a, b, "size", rank_weights)
        return similarity(a, b, "value", rank_weights, counters) / size if size else 0.0
    weights = rank_weights or [sum(range(min(a), rank + 1)) for rank in a]
    scores = [_rank_similarity(a[rank], b[rank], measure, *counters) for rank in a]
    return sum(w * score for w, score in zip(weights, scores, strict=True)) / sum(weights)


def counters(a, *degraded_by):
    return Counter(arc for by in degraded_by for rank in a for arc in a[rank] if arc in by[rank])


def update(a, b, rate):
    def merge(old, new):
        return new | old | {arc: w + rate * (new[arc] - w) for arc, w in old.items() if arc in new}

    return {rank: merge(a[rank], b[rank]) for rank in a}


def delta(a, b):
    return {rank: {arc: w for arc, w in a[rank].items() if arc not in b[rank]} for rank in a}


def inverse_intersection(a, b):
    return {rank: delta(a, b)[rank] | delta(b, a)[rank] for rank in a}


def centroid(graphs, at_least=1):
    result = {}
    for rank in graphs[0]:
        seen = defaultdict(list)
        for each in graphs:
            for arc, weight in each[rank].items():
                seen[arc].append(weight)
        result[rank] = {arc: sum(ws) / len(ws) for arc, ws in seen.items() if len(ws) >= at_least}
    return result


def intersection(*graphs):
    return centroid(graphs, at_least=len(graphs))


def sequential_centroid(graphs):
    result = graphs[0]
    for count, each in enumerate(graphs[1:], start=2):
        result = update(result, each, 1 / count)
    return result


def edge_set(each, symmetric=True):
    return {tuple(sorted(arc)) if symmetric else arc for arcs in each.values() for arc in arcs}


def evidence(documents, labels):
    """``{edge: {class: evidence}}`` and ``{edge: signal}``, from one set of edges a document."""
    mass, totals, holders = defaultdict(Counter), Counter(), Counter()
    for edges, label in zip(documents, labels, strict=True):
        for edge in edges:
            mass[edge][label] += 1 / math.sqrt(len(edges))
            totals[label] += 1 / math.sqrt(len(edges))
            holders[edge] += 1
    table, signals = {}, {}
    for edge, by_class in mass.items():
        p = {label: amount / totals[label] for label, amount in by_class.items()}
        shares = {label: value / sum(p.values()) for label, value in p.items()}
        entropy = -sum(share * math.log(share) for share in shares.values())
        signals[edge] = 1 - entropy / math.log(len(set(labels)))
        strength = signals[edge] * math.log(1 + holders[edge])
        table[edge] = {label: share * strength for label, share in shares.items()}
    return table, signals


def edge_factors(documents, labels, weights, with_idf=True, smoothing=1.5):
    """sqrt(signal) x idf of each edge, from a set of edges, a label and a weight for each text."""
    mass, totals, frequencies = defaultdict(Counter), Counter(), Counter()
    for edges, label, weight in zip(documents, labels, weights, strict=True):
        for edge in edges:
            mass[edge][label] += weight / math.sqrt(len(edges))
            totals[label] += weight / math.sqrt(len(edges))
            frequencies[edge] += weight
    factors, n_classes = {}, max(len(totals), 2)
    for edge, frequency in frequencies.items():
        shares = [amount / totals[label] for label, amount in mass[edge].items()]
        counts = [frequency * share / sum(shares) for share in shares]
        counts += [0] * (n_classes - len(counts))
        chances = [(count + smoothing / n_classes) / (frequency + smoothing) for count in counts]
        signal = 1 + sum(p * math.log(p) for p in chances) / math.log(n_classes)
        idf = math.log((1 + sum(weights)) / (1 + frequency)) + 1
        factors[edge] = math.sqrt(max(signal, 1e-4)) * (idf if with_idf else 1)
    return factors


def weigh(counts, factors, max_count):
    """One text's weights and its length. A negative factor marks a numeric feature."""
    edges = {
        edge: factors[edge] * (math.sqrt(min(count, max_count)) if max_count else count)
        for edge, count in counts.items()
        if factors[edge] >= 0
    }
    numeric = {edge: -factors[edge] * counts[edge] for edge in counts.keys() - edges.keys()}
    length = math.hypot(*edges.values())
    scaled = {edge: weight / (length or 1) for edge, weight in edges.items()}
    return scaled | numeric, math.inf if numeric else length


def descend(texts, signs, penalties, rates, bias):
    """Dual coordinate descent for one class. Returns its graph, its intercept and the duals."""
    graph, intercept, duals = defaultdict(float), 0.0, [0.0] * len(texts)
    for rate in rates:
        for i, (text, sign, penalty) in enumerate(zip(texts, signs, penalties, strict=True)):
            score = sum(graph[edge] * weight for edge, weight in text.items()) + intercept
            curvature = sum(weight**2 for weight in text.values()) + bias**2 + penalty
            moved = duals[i] + rate * (sign - score - penalty * duals[i]) / curvature
            change = sign * max(sign * moved, 0) - duals[i]
            duals[i] += change
            intercept += bias**2 * change
            for edge, weight in text.items():
                graph[edge] += change * weight
    return graph, intercept, duals
