"""SignalToNoiseSelector: graph parameters from texts alone."""

from itertools import combinations_with_replacement
from typing import ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from ..exceptions import InputError
from ..params import Analyzer, GraphParams, Preprocessor, Setting, as_param_grid
from ..text.analyzers import Symbols, analyze
from ..text.documents import check_documents
from ..text.symbols import MAX_RANK, scan_symbols
from ..utils.arrays import Array, lengths_of
from ..utils.checks import NONE, integer
from .base import Estimator, fit_method
from .inputs import Documents

MAX_DWIN = 8
# Padding adds a few n-grams at each end, which is about 1% of a text of this length.
_SHORT_TEXT = 500


class SignalToNoiseSelector(Estimator):
    """Suggest ``lmin``, ``lmax`` and ``dwin`` without labels, by their signal to noise.

    Signal is the n-grams that are *symbols*, whose characters follow each other more often than
    by chance; noise is the rest. Treat the choice as a first guess, and confirm it by a grid
    search over :meth:`param_grid`, as :class:`~ngraph.GraphGridSearchCV` does.

    Parameters
    ----------
    analyzer, lowercase, strip_accents, preprocessor
        As in :class:`~ngraph.NGramGraphTransformer`.
    max_texts : int or None, default=2000
        Read a random sample of this many texts.
    max_length : int or None, default=20_000
        Read this many characters or words of each.
    random_state : int or None, default=0
        Draws the sample.

    Attributes
    ----------
    best_params_ : dict
        ``lmin``, ``lmax`` and ``dwin``. A ratio of sums never beats its best term, so this is
        always a single rank.
    short_list_ : list of dict
        Six settings around the best. They come again with ``lowercase=True`` if the texts have
        letters in both cases, and with ``pad=True`` if they are short, or with both at once.
    results_ : dict of ndarray
        For every range of ranks up to 6: ``lmin``, ``lmax``, ``signal``, ``noise`` and
        ``signal_to_noise`` in decibels, which is infinite where there is no noise.
    symbols_ : list
        The symbols found, shortest first.

    References
    ----------
    Giannakopoulos, G. (2010). N-gram Graphs: A generic machine learning tool in the arsenal of
    NLP, Video Analysis and Adaptive Systems (Part I).

    Examples
    --------
    >>> texts = ["the cat sat on the mat", "the dog ate the hat", "that is the thing"]
    >>> selector = SignalToNoiseSelector().fit(texts)
    >>> sorted(selector.param_grid("graphs")[0])
    ['graphs__dwin', 'graphs__lmax', 'graphs__lmin']
    """

    _saved = ("best_params_", "short_list_", "results_", "symbols_")
    _constraints: ClassVar = {"max_texts": integer(1) | NONE, "max_length": integer(1) | NONE}

    def __init__(
        self,
        *,
        analyzer: Analyzer = "char",
        lowercase: bool = False,
        strip_accents: bool = False,
        preprocessor: Preprocessor = None,
        max_texts: int | None = 2000,
        max_length: int | None = 20_000,
        random_state: int | None = 0,
    ):
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.preprocessor = preprocessor
        self.max_texts = max_texts
        self.max_length = max_length
        self.random_state = random_state

    @fit_method
    def fit(self, X: Documents, y: object = None) -> Self:
        """Find the symbols of the texts X and rate each range of ranks.

        Parameters
        ----------
        X : iterable of str
            Texts, or other documents that the analyzer reads.
        y : ignored

        Returns
        -------
        self
        """
        params = GraphParams.of(self)
        texts = check_documents(X, params.analyzer)
        rows = check_random_state(self.random_state).permutation(len(texts))[: self.max_texts]
        sample = [analyze(texts[row], params)[: self.max_length] for row in rows]
        scan = scan_symbols(sample, params)
        results = _rate_ranges(scan.n_symbols, scan.n_others)
        is_candidate = (results["lmin"] == results["lmax"]) & (results["lmin"] >= 2)
        is_candidate &= results["noise"] > 0
        if not is_candidate.any():
            raise InputError("These texts are too short or too uniform to suggest any parameters.")
        # Where no rank has a symbol all tie, and the lowest wins.
        rank = int(results["lmin"][is_candidate][results["signal_to_noise"][is_candidate].argmax()])
        self.results_, self.symbols_ = results, scan.symbols
        self.best_params_ = {"lmin": rank, "lmax": rank, "dwin": _choose_window(scan.lengths, rank)}
        self.short_list_ = _short_list(rank, self.best_params_["dwin"])
        if options := _options_to_try(sample, params):
            self.short_list_ += [setting | options for setting in self.short_list_]
        return self

    def param_grid(self, step: str | None = None) -> list[dict[str, list[int]]]:
        """The short list, as ``GridSearchCV`` takes it.

        Parameters
        ----------
        step : str, optional
            The transformer's name in a pipeline.

        Returns
        -------
        list of dict
        """
        self._require_fitted()
        return as_param_grid(self.short_list_, step)

    def signal_to_noise(self, lmin: int, lmax: int) -> float:
        """One entry of ``results_``, or NaN for a range that it lacks.

        Parameters
        ----------
        lmin, lmax : int

        Returns
        -------
        float
            In decibels.
        """
        self._require_fitted()
        is_wanted = (self.results_["lmin"] == lmin) & (self.results_["lmax"] == lmax)
        return float(next(iter(self.results_["signal_to_noise"][is_wanted]), np.nan))


def _rate_ranges(n_symbols: Array, n_others: Array) -> dict[str, Array]:
    """A symbol weighs the more, the less likely it is to arise by chance."""
    totals = np.append(1.0, n_symbols + n_others)
    weighted = n_symbols * totals[:-1] * totals[1:]
    weighted *= n_symbols.sum() / (weighted.sum() or 1)
    ranges = list(combinations_with_replacement(range(1, MAX_RANK + 1), 2))
    signal, noise = (
        np.array([counts[lmin - 1 : lmax].sum() for lmin, lmax in ranges], float)
        for counts in (weighted, n_others)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        decibels = np.where(signal > 0, 10 * np.log10(signal / noise), -np.inf)
    lmin, lmax = np.transpose(ranges)
    return {
        "lmin": lmin,
        "lmax": lmax,
        "signal": signal,
        "noise": noise,
        "signal_to_noise": decibels,
    }


def _choose_window(lengths: Array, rank: int) -> int:
    """The distance at which two n-grams are as likely to lie in one symbol as not.

    Under a binomial model each step ends a symbol with the same chance, 1 / mean length, and a
    pair at distance d spans rank + d - 1 steps.
    """
    survival = 1 - 1 / lengths.mean()
    steps = np.log(0.5) / np.log(survival) if survival else 0
    return int(np.clip(round(steps) + 1 - rank, 1, MAX_DWIN))


def _options_to_try(sample: list[Symbols], params: GraphParams) -> Setting:
    """Those of ``lowercase`` and ``pad`` that would change the graphs noticeably."""
    spelled = {symbol for symbol in set().union(*sample) if isinstance(symbol, str)}
    has_both_cases = not params.lowercase and len(set(map(str.lower, spelled))) < len(spelled)
    changes = {"lowercase": has_both_cases, "pad": np.median(lengths_of(sample)) < _SHORT_TEXT}
    return {name: True for name, is_changed in changes.items() if is_changed}


def _short_list(rank: int, dwin: int) -> list[Setting]:
    """The choice itself, then its neighbours in rank with a short and a long window."""
    settings = [
        (rank, rank, dwin),
        (rank - 1, rank - 1, 1),
        (rank - 1, rank + 1, 1),
        (rank - 1, rank + 1, 4),
        (rank + 1, rank + 1, 2),
        (rank + 1, rank + 3, 2),
    ]
    return [{"lmin": lmin, "lmax": lmax, "dwin": window} for lmin, lmax, window in settings]
