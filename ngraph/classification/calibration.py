"""Turning margins into probabilities: one scale for all classes, and an offset for each."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from ..utils.arrays import Array

# A normal prior, which stands where no text is held out: the scale's median, and the deviations
# of its logarithm, of an offset common to all labels, and of each class's own.
_USUAL_SCALE, _LOG_SCALE_DEVIATION, _COMMON_DEVIATION, _OFFSET_DEVIATION = 4.0, 0.7, 1.0, 0.3
# Near even odds, the log loss is this many times the squared error of each probability.
_LOG_LOSS_PER_SQUARE = 2.0


def to_probabilities(logits: Array, multilabel: bool) -> Array:
    return np.asarray(expit(logits) if multilabel else softmax(logits, axis=1))


def fit_calibration(
    scores: Array, is_member: Array, weights: Array, multilabel: bool
) -> tuple[float, Array]:
    """The scale and offsets that suit held-out scores, of shape (n_texts, n_classes).

    They minimise the Brier score. Under the log loss, a few confident mistakes, such as wrong
    labels, would make every probability too timid.
    """
    scores, weights = scores.astype(np.float64), _LOG_LOSS_PER_SQUARE * weights[:, None]

    def unpack(values: Array) -> tuple[float, Array]:
        scale = float(_USUAL_SCALE * np.exp(_LOG_SCALE_DEVIATION * values[0]))
        return scale, _COMMON_DEVIATION * values[1] + _OFFSET_DEVIATION * values[2:]

    def loss(values: Array) -> tuple[float, Array]:
        scale, offsets = unpack(values)
        found = to_probabilities(scale * scores + offsets, multilabel)
        errors = found - is_member
        pulls = 2 * weights * errors * found
        slopes = pulls - found * (pulls if multilabel else pulls.sum(axis=1, keepdims=True))
        by_class = slopes.sum(axis=0)
        common = _LOG_SCALE_DEVIATION * scale * (slopes * scores).sum(), _COMMON_DEVIATION * by_class.sum()
        gradient = np.concatenate([common, _OFFSET_DEVIATION * by_class]) + values
        return float((weights * errors**2).sum() + values @ values / 2), gradient

    start = np.zeros(scores.shape[1] + 2)
    return unpack(minimize(loss, start, jac=True, bounds=[(-8, 8)] * len(start), tol=1e-6).x)
