"""Learning by margin in parts: one rule that merges models, and one that adds texts to a model.

Both weigh an edge's values by its document frequency on each side, so that the side that has
seen an edge more often counts more. The models are on the same columns, without numeric ones.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from ..exceptions import InputError
from ..ops import inverse_frequency
from ..utils.arrays import Array
from ..utils.sparse import canonical, column_sums, keep_entries, with_columns, with_data, with_rows
from .edge_weights import fit_factors
from .examples import Examples
from .interface import Settings
from .margin import MarginGraphs

# A mean of models is less noisy than each. So the calibration's scale is multiplied by this power
# of the effective number of models.
_TRUST_POWER = 0.2
# An edge's change is multiplied by a power of the new texts' share of its document frequency. The
# power is higher if their classes are unlike the earlier texts', or they would overrule those.
_LEAST_POWER, _MOST_POWER, _POWER_PER_DISTANCE = 0.2, 0.7, 1.3
_FEW_CLASSES, _LEAD_OVER_ABSENT = 3, 3.0  # the lead is in the score of the model's mean text
_WIDE_MARGIN = 0.6  # the solver aims at 1
_VALUES_PER_EDGE, _ALWAYS_KEPT = 4, 1 << 24  # a sum of many models must not grow without bound


def frequencies_of(model: MarginGraphs) -> Array:
    if model.frequencies is None:
        raise InputError(
            "This model was saved by an earlier release, without the document frequencies that "
            "merging and updating need. It still predicts. Train it again to merge or update it."
        )
    if model.weights.factors.min(initial=0) < 0:
        raise InputError("A model with numeric features cannot be merged. Train once on all rows.")
    return model.frequencies


def with_classes(model: MarginGraphs, places: Array, n_classes: int) -> MarginGraphs:
    """Move class j to ``places[j]``. A new class is like the median one, or like an absent label.

    The caller gives the calibration its classes.
    """
    if np.array_equal(places, np.arange(n_classes)):
        return model
    graphs, intercepts = model.graphs, model.intercepts
    if n_classes == 2 and not model.multilabel:  # no class is new, so the two were swapped
        return replace(model, graphs=-graphs, intercepts=-intercepts)
    if len(intercepts) == 1 and not model.multilabel:
        # Two classes share a graph. Apart, each gets the edges that speak for it.
        is_for_second = graphs.data > 0
        graphs = csr_array(
            (2 * np.abs(graphs.data), is_for_second.astype(np.int32), graphs.indptr),
            (graphs.shape[0], 2),
        )
        intercepts = np.r_[-intercepts, intercepts]
    usual = -1 if model.multilabel else np.sort(intercepts)[(len(intercepts) - 1) // 2]
    moved = np.full(n_classes, usual, intercepts.dtype)
    moved[places] = intercepts
    graphs = canonical(with_columns(graphs, places, n_classes).copy())
    return replace(model, graphs=graphs, intercepts=moved)


def against_absent_classes(model: MarginGraphs, is_own: Array) -> MarginGraphs:
    """Let the edges that a model of few classes has seen speak for those, and against any other.

    This is for merging with a model that shares no class with it. Among many classes the median
    one stands for an absent class. Among few, no edge has had a reason to speak for all of them.
    """
    is_few = np.count_nonzero(is_own) <= _FEW_CLASSES
    if model.multilabel or is_own.all() or not is_few or not model.total_graph.any():
        return model
    mean_text = model.total_graph / np.float32(model.n_texts)
    values = np.sqrt(mean_text)
    values *= _LEAD_OVER_ABSENT / (values @ mean_text)
    lead = csr_array(values[:, None]) @ csr_array(is_own[None].astype(np.float32))
    return replace(model, graphs=canonical(model.graphs + lead))


def merge_graphs(first: MarginGraphs, second: MarginGraphs) -> MarginGraphs:
    """Each edge's values and signal are the mean of both sides', and its idf is computed anew."""
    n_texts = first.n_texts + second.n_texts
    frequencies = frequencies_of(first) + frequencies_of(second)
    shares = _divide(frequencies_of(second), frequencies)
    graphs = canonical(_scaled(first.graphs, 1 - shares) + _scaled(second.graphs, shares))
    signal = (1 - shares) * _signal(first) + shares * _signal(second)
    share = second.n_texts / n_texts
    calibration = first.calibration.mixed_with(second.calibration, share)
    growth = 1 / (share**2 + (1 - share) ** 2)
    merged = replace(
        first,
        intercepts=(1 - share) * first.intercepts + share * second.intercepts,
        total_graph=first.total_graph + second.total_graph,
        calibration=replace(calibration, scale=calibration.scale * growth**_TRUST_POWER),
    )
    return _bounded(_with_counts(merged, frequencies, n_texts, signal), graphs)


def add_texts(
    model: MarginGraphs,
    columns: Array,
    matrix: csr_array,
    targets: csr_array,
    weights: Array,
    class_sizes: Array,
    settings: Settings,
    *,
    shrinks: bool = True,
    is_settled: bool = False,
) -> MarginGraphs:
    """The model after a further pass over some texts, whose matrix has these of its columns.

    ``class_sizes`` are those of all the texts that the model is to stand for, also these. Unless it
    ``shrinks``, the change is made in full, as when a merge is to follow. A model that
    ``is_settled`` has learned very many texts like these. To save time it keeps its signal, and
    learns only the texts that it finds hard.
    """
    n_jobs, n_texts = settings.n_jobs, model.n_texts + float(weights.sum())
    if not len(columns):  # texts without any edge only add to the count
        return _with_counts(model, frequencies_of(model), n_texts, _signal(model))
    arrange = partial(Examples.arrange, matrix, targets, numeric=np.zeros(0, int), hold_out=False)
    distance, variety = _compare_classes(weights @ targets, class_sizes)
    frequencies, signal = frequencies_of(model).copy(), _signal(model)
    known, own_signal = frequencies.take(columns), signal.take(columns)
    if is_settled:
        added = column_sums(matrix, weights, n_jobs=n_jobs).astype(np.float32)
        own_signal[(known == 0) & (added > 0)] = np.median(signal[frequencies > 0])
    else:
        examples = arrange(weights, n_jobs=n_jobs)
        added = examples.frequencies_by_column()
        found = fit_factors(examples, n_texts, True, model.multilabel, n_jobs)[0] ** 2
        # Texts of one class cannot tell which edges set the classes apart.
        share = np.where(known > 0, _divide(variety * added, known + variety * added), added > 0)
        own_signal += share * (found - own_signal)
    frequencies[columns], signal[columns] = known + added, own_signal
    model = _with_counts(model, frequencies, n_texts, signal)

    own = model.select(columns)
    scores, margins = own.margins(matrix, targets, n_jobs)
    if is_settled:
        if not (weights := weights * (margins < _WIDE_MARGIN)).any():
            return model
        examples = arrange(weights, n_jobs=n_jobs)
    learned = own.further_pass(examples, scores, settings)
    power = min(_LEAST_POWER + _POWER_PER_DISTANCE * distance, _MOST_POWER) if shrinks else 0
    change = _scaled(learned.graphs, _divide(added, known + added) ** np.float32(power))
    total_graph = model.total_graph.copy()
    total_graph[columns] += learned.total_graph
    graphs = canonical(model.graphs + with_rows(change, columns, len(frequencies)))
    return _bounded(replace(model, total_graph=total_graph), graphs)


def as_part(model: MarginGraphs, start: MarginGraphs) -> MarginGraphs:
    """A model that has grown from ``start``, to be merged with others that have too.

    It stands only for the texts added since. Merging will shrink its change of an edge by its whole
    share in that edge, so the change is enlarged first, to leave the usual power of that share.
    """
    frequencies = np.maximum(frequencies_of(model) - frequencies_of(start), 0)
    inverse_shares = np.maximum(_divide(frequencies_of(start), frequencies), 1)
    is_own = frequencies > 0
    gains = inverse_shares ** np.float32(1 - _MOST_POWER) * is_own
    own = replace(
        model,
        graphs=canonical(_scaled(model.graphs, gains) + _scaled(start.graphs, is_own - gains)),
        total_graph=model.total_graph - start.total_graph,
    )
    return _with_counts(own, frequencies, model.n_texts - start.n_texts, _signal(model))


def _compare_classes(own: Array, of_all: Array) -> tuple[float, float]:
    """Of some texts' class sizes and all: the total variation distance, and the entropy ratio."""
    own, of_all = (sizes / (sizes.sum() or 1) for sizes in (own, of_all))
    entropy, most = (-shares @ np.log(shares + 1e-300) for shares in (own, of_all))
    return float(np.abs(own - of_all).sum() / 2), float(entropy / most if entropy < most else 1)


def _idf(model: MarginGraphs, frequencies: Array, n_texts: float) -> Array | np.float32:
    if model.weights.preweighted:
        return np.float32(1)
    return inverse_frequency(frequencies, n_texts).astype(np.float32, copy=False)


def _signal(model: MarginGraphs) -> Array:
    return np.square(model.weights.factors / _idf(model, frequencies_of(model), model.n_texts))


def _with_counts(
    model: MarginGraphs, frequencies: Array, n_texts: float, signal: Array
) -> MarginGraphs:
    factors = np.sqrt(signal, dtype=np.float32) * _idf(model, frequencies, n_texts)
    weights = replace(model.weights, factors=factors)
    return replace(model, weights=weights, frequencies=frequencies, n_texts=n_texts)


def _bounded(model: MarginGraphs, graphs: csr_array) -> MarginGraphs:
    """The model with these graphs, less the values that matter least if there are too many."""
    most = max(_VALUES_PER_EDGE * graphs.shape[0], _ALWAYS_KEPT)
    if graphs.nnz > most:
        reach = model.weights.factors * np.sqrt(frequencies_of(model))
        effects = np.abs(_scaled(graphs, reach).data)
        # Cutting well below the bound spares the next few sums this work.
        floor = np.quantile(effects[:: len(effects) // 100_003 + 1], 1 - 0.75 * most / graphs.nnz)
        graphs = keep_entries(graphs, effects >= floor)
    return replace(model, graphs=graphs)


def _scaled(graphs: csr_array, factors: Array) -> csr_array:
    values = factors.astype(np.float32, copy=False).repeat(np.diff(graphs.indptr))
    values *= graphs.data
    return with_data(graphs, values)


def _divide(parts: Array, wholes: Array) -> Array:
    return np.divide(parts, wholes, out=np.zeros_like(wholes), where=wholes > 0)
