"""The polarity classifier is an estimator, but users import it with the other tools for meaning."""

from ..estimators.polarity import PolarityClassifier, Vote

__all__ = ["PolarityClassifier", "Vote"]
