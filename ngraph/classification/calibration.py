"""Turning margins into probabilities, fitted on texts that the model had not seen."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..utils.arrays import Array
from ..utils.parallel import single_threaded_blas

# A normal prior, which stands where few texts are held out. Its scale grows with the logarithm of
# the number of classes, as the winner must outweigh all its rivals.
_SCALE_PER_LOG, _MULTILABEL_SCALE = 2.5, 4.0
# Of the scale's logarithm, the damping, an offset common to all labels, the power of the class
# frequencies, and each class's own offset.
_DEVIATIONS = 0.7, 0.3, 1.0, 0.3, 0.2
_NEW_CLASS_DEVIATION = 1.5  # a class that came late has not learned against the earlier texts
_TEXTS_FOR_AN_OFFSET = 5  # from fewer, an offset changes more decisions than it mends
# The offsets start at this part of the logs of the class frequencies; the scores hold the rest.
_FREQUENCY_POWER = 0.25
# Near even odds, the log loss is this many times the Brier score, which sets the prior's weight.
_LOG_LOSS_PER_BRIER = 2.0
# Below these quantiles of the held-out texts, too few are left to say anything.
_SHORTEST, _FLATTEST = 0.02, 0.1
_SHORT_TEXT = 300  # edges
_UNEQUAL = np.log(12)  # the difference between the logs of very unequal class weights
_MOST_LOG = 10  # a class weight of 0 must not leave the other classes alone in the fit


def to_probabilities(logits: Array, multilabel: bool) -> Array:
    """Of texts x classes. SciPy's functions would take longer to import, and to check one text."""
    if multilabel:
        return np.exp(-np.logaddexp(0, -logits))
    odds: Array = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class Earlier(NamedTuple):
    """A calibration from before the model learned more, which the next one stays close to."""

    calibration: "Calibration"
    new_share: float  # of the model's texts
    is_new_class: Array


@dataclass(frozen=True)
class Calibration:
    """logit = scale * score / spread ** damping + offset, where spread is over a text's scores.

    A text with less known weight than ``min_length`` is unlike the training texts. Its logits
    shrink in proportion, which leaves their order as it is.
    """

    scale: float
    damping: float
    offsets: Array
    min_spread: float
    min_length: float

    @classmethod
    def fit(
        cls,
        scores: Array,
        lengths: Array,
        is_member: Array,
        weights: Array,
        log_weights: Array,
        multilabel: bool,
        earlier: Earlier | None = None,
    ) -> Self:
        """Minimise the Brier score. Under the log loss, wrong labels would make all too timid.

        That score hardly tells one small probability from another, but very unequal class
        weights make them decide. The texts are then weighted as their classes will be.
        """
        from scipy.optimize import minimize  # late, as predicting does not need it

        has_edges = lengths > 0
        scores, is_member = scores[has_edges].astype(np.float64), is_member[has_edges]
        weights = _LOG_LOSS_PER_BRIER * weights[has_edges]
        # The weight of a class that no text here has, and of several labels, is only added later.
        log_weights = np.clip(log_weights - np.median(log_weights), -_MOST_LOG, _MOST_LOG)
        log_weights *= is_member.any(axis=0) & (not multilabel) & (np.ptp(log_weights) > _UNEQUAL)
        if log_weights.any():
            tilted = weights * np.exp(is_member @ log_weights)
            weights = tilted * (weights.sum() / tilted.sum())
        spreads, min_spread, min_length = scores.std(axis=1), 1.0, 0.0
        if len(scores) and not multilabel:  # each label's odds stand alone, so none is rescaled
            min_spread = max(float(np.quantile(spreads, _FLATTEST)), 1e-6)
            # A row with a numeric feature is never too short, so its length is infinite.
            finite = np.nan_to_num(lengths[has_edges], posinf=0)
            min_length = float(np.quantile(finite, _SHORTEST))
        deviations = np.repeat(_DEVIATIONS, [1, 1, 1, 1, scores.shape[1]])
        n_members = is_member.sum(axis=0)
        log_shares = _log_shares(n_members + 1) * (not multilabel)
        usual_scale = _MULTILABEL_SCALE if multilabel else _SCALE_PER_LOG * np.log(scores.shape[1])
        usual: Calibration = cls(
            usual_scale, 0, _FREQUENCY_POWER * log_shares, min_spread, min_length
        )
        if earlier is not None:
            usual = earlier.calibration
            if not usual.min_length:  # no text was held out for it
                usual = replace(usual, min_spread=min_spread, min_length=min_length)
            deviations *= np.sqrt(earlier.new_share)
            deviations[4:][earlier.is_new_class] = _NEW_CLASS_DEVIATION
        deviations[4:] *= n_members / (n_members + _TEXTS_FOR_AN_OFFSET)
        log_spreads = np.log(np.maximum(spreads / usual.min_spread, 1)) * (not multilabel)

        def unpack(steps: Array) -> tuple[float, float, Array]:
            log_scale, damping, common, power, *_ = values = steps * deviations
            offsets = usual.offsets + common + power * log_shares + values[4:]
            return float(usual.scale * np.exp(log_scale)), float(usual.damping + damping), offsets

        # With a row for each class, NumPy sums over few classes many times faster.
        by_class, wanted = np.ascontiguousarray(scores.T), np.ascontiguousarray(is_member.T, float)

        def loss(steps: Array) -> tuple[float, Array]:
            scale, damping, offsets = unpack(steps)
            rates = scale * np.exp(-damping * log_spreads)
            found = by_class * rates
            found += (offsets + log_weights)[:, None]
            found = to_probabilities(found.T, multilabel).T
            errors = found - wanted
            value = np.einsum("ct,ct->t", errors, errors) @ weights + steps @ steps / 2
            # The slopes are those of each text's loss by its logits, halved.
            pulls = errors * found if multilabel else np.einsum("ct,ct->t", errors, found)
            slopes = np.multiply(errors - pulls, found, out=errors)
            of_texts = 2 * weights * rates * np.einsum("ct,ct->t", slopes, by_class)
            of_classes = slopes @ (2 * weights)
            shared = (
                of_texts.sum(),
                -of_texts @ log_spreads,
                of_classes.sum(),
                of_classes @ log_shares,
            )
            return float(value), np.concatenate([shared, of_classes]) * deviations + steps

        # Of two classes the spread is the score itself, so full damping would level all texts.
        most_damping = 0.5 if scores.shape[1] == 2 else 1
        dampings = (np.array([0, most_damping]) - usual.damping) / deviations[1]
        bounds = [(-8, 8), dampings, *[(-8, 8)] * (len(deviations) - 2)]
        with single_threaded_blas:
            steps = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-5).x
        return cls(*unpack(steps), usual.min_spread, usual.min_length)

    def for_classes(self, places: Array, old_sizes: Array, sizes: Array, multilabel: bool) -> Self:
        """When class j has moved to ``places[j]``, among classes that now have these sizes."""
        power = 0 if multilabel else _FREQUENCY_POWER
        own = self.offsets - power * _log_shares(old_sizes + 1)
        offsets = np.full(len(sizes), np.median(own))
        offsets[places] = own
        return replace(self, offsets=offsets + power * _log_shares(sizes + 1))

    def mixed_with(self, other: Self, share: float) -> Self:
        """The weighted mean of two calibrations of the same classes; ``share`` is the other's."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*((1 - share) * mine + share * theirs for mine, theirs in pairs))

    def for_size(self, n_edges: float) -> Self:
        """Adjust the prior alone, when no text could be held out, to training texts of this size.

        A new text covers little of a long text's graph, so even a sure answer has a low score.
        """
        return replace(self, scale=self.scale * np.clip((n_edges / _SHORT_TEXT) ** 0.25, 1, 2))

    def rates(self, scores: Array, lengths: Array) -> tuple[Array, Array]:
        """For each text, what its scores and what the offsets are multiplied by."""
        spreads = np.maximum(scores.std(axis=1) / self.min_spread, 1)
        trust = (
            np.minimum(lengths / self.min_length, 1) if self.min_length else np.ones(len(scores))
        )
        return (trust * self.scale / spreads**self.damping)[:, None], trust[:, None]


def _log_shares(sizes: Array) -> Array:
    return np.log(sizes / sizes.mean())
