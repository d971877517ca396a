"""SeriesSymbolizer and SeriesGraphClassifier."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import ShortTimeFFT, chirp
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer
from support import load_rows

import ngraph
from ngraph import SeriesGraphClassifier, SeriesSymbolizer
from ngraph.beyond_text.levels import find_cuts

NAN = float("nan")


def symbols(series, **options):
    return [each.tolist() for each in SeriesSymbolizer(**options).fit_transform(series)]


def waves(seed, n_series=18):
    """Sines, squares and sawteeth of unequal lengths and any phase, with gaps."""
    rng = np.random.default_rng(seed)
    shapes = [np.sin, lambda t: np.sign(np.sin(t)), lambda t: t % (2 * np.pi) / np.pi - 1]
    series = []
    for i in range(n_series):
        values = shapes[i % 3](np.arange(rng.integers(50, 90)) / 3 + rng.uniform(0, 7))
        values += rng.normal(0, 0.05, len(values))
        series.append(np.where(rng.random(len(values)) < 0.05, NAN, values))
    return series, [("sine", "square", "saw")[i % 3] for i in range(n_series)]


@pytest.mark.parametrize(
    ("series", "options", "expected"),
    [
        ([[1, 2, 3, 4]], {}, [[0, 0, 1, 1]]),
        ([[1, 2, 3, 4]], {"n_levels": 4}, [[0, 1, 2, 3]]),
        ([[1, 2, 3, 4]], {"n_segments": 2}, [[0, 0, 3, 3]]),
        ([[0, 1, 0, 1]], {"differences": 1}, [[1, 0, 1]]),
        ([[0, 0, 1, 1]], {"differences": 2}, [[1, 0]]),
        ([[0, 9, 1, 1, 7]], {"step": 2, "n_levels": 3}, [[1, 0, 2]]),
        ([[1, 2], [10, 30]], {}, [[0, 0], [1, 1]]),
        ([[1, 2], [10, 30], []], {"standardize": True}, [[0, 1], [0, 1], []]),
        ([[NAN, 1, NAN, 3, 4, NAN]], {}, [[0, 0, 1, 1]]),
        ([[NAN, 1, None, 4, NAN], [NAN]], {"gaps": "mark"}, [[0, -1, 1], []]),
        ([[[1, 90], [2, 80]]], {}, [[0, 1, 3, 2]]),
        ([[[1, 90], [2, 80]]], {"interleave": True}, [[0, 3, 1, 2]]),
        ([[[1, NAN], [2, NAN]]], {}, [[0, 1, -1, -1]]),
        ([[0.1] * 3, [7] * 2], {"standardize": True}, [[0, 0, 0], [0, 0]]),
        ([np.ma.array([1, 99, 4], mask=[0, 1, 0])], {"gaps": "mark"}, [[0, -1, 1]]),
        ([pd.Series([1, None, 4], dtype="Int64")], {"gaps": "mark"}, [[0, -1, 1]]),
    ],
)
def test_symbols(series, options, expected):
    assert symbols(series, **{"n_levels": 2} | options) == expected


def test_every_container_gives_the_same_symbols():
    table = np.array([[1, 5, 2, NAN], [4, 3, 9, 0]])
    table.flags.writeable = False
    ragged = [[1, 5, 2], [4, 3, 9, 0]]
    frames = pd.DataFrame(table), pd.DataFrame(table).convert_dtypes(), pd.DataFrame({"x": ragged})
    for each in (table, table[..., None], iter(ragged), pd.Series(ragged), *frames):
        assert symbols(each) == [[1, 5, 2], [4, 3, 6, 0]]


@pytest.mark.parametrize("background", [-1, 50.5, 1000])
def test_a_dominant_value_leaves_levels_for_the_others(background):
    values = np.append(np.arange(102.0), np.full(5000, background))
    assert len(find_cuts(values, 4)) == 3


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        ([1.0, 2.0], {}, r"pass \[series\]"),
        ("12", {}, "list or an array"),
        ([[1], None], {}, "position 1"),
        ([[1], ["high"]], {}, "position 1 must be an array of real numbers"),
        ([[1j]], {}, "real numbers"),
        ([[1, np.inf]], {}, "infinite"),
        ([np.ones((2, 30)), np.ones((2, 40))], {}, "transpose"),
        ([[], [NAN]], {}, "no value"),
        ([[1]], {"n_levels": 1}, "n_levels"),
        ([[1]], {"gaps": "drop"}, "gaps"),
    ],
)
def test_bad_series(series, options, message):
    with pytest.raises(ValueError, match=message):
        SeriesSymbolizer(**options).fit(series)


def test_the_symbolizer_is_a_pipeline_step():
    model = make_pipeline(
        SeriesSymbolizer(),
        ngraph.NGramGraphTransformer(2, analyzer="sequence", window="nonsymmetric"),
        ngraph.CentroidGraphClassifier(),
    )
    assert cross_val_score(model, *waves(0), cv=2).mean() > 0.9


@pytest.fixture(scope="module")
def fitted():
    return SeriesGraphClassifier().fit(*waves(0))


def test_unequal_lengths_with_gaps(fitted):
    assert fitted.score(*waves(1)) == 1


def test_it_is_kernel_ridge_on_the_mean_similarity(fitted):
    (train, labels), test = waves(0), waves(1)[0]
    views = list(zip(fitted.view_weights_, fitted.views_, strict=True))
    kernel, cross = (sum(w * view.transform(x) for w, view in views) for x in (train, test))
    targets = np.where(np.array(labels)[:, None] == fitted.classes_, 1, -1)
    center, mean = KernelCenterer().fit(kernel), targets.mean(axis=0)
    ridge = KernelRidge(0.03, kernel="precomputed").fit(center.transform(kernel), targets - mean)
    expected = ridge.predict(center.transform(cross)) + mean
    assert fitted.decision_function(test) == pytest.approx(expected, abs=1e-8)


def test_a_score_does_not_depend_on_the_batch_and_survives_saving(fitted, tmp_path):
    series = [*waves(1)[0][:2], [], [0.5]]
    ngraph.save_model(fitted, tmp_path / "model")
    together = ngraph.load_model(tmp_path / "model").decision_function(series)
    assert together[1:2] == pytest.approx(fitted.decision_function(series[1:2]))
    assert np.isfinite(together).all()


def test_few_exemplars_come_from_every_class():
    model = SeriesGraphClassifier(max_exemplars=6, position_weight=0).fit(*waves(0, 30))
    assert model.dual_coef_.shape == (6, 3)
    assert model.score(*waves(1)) == 1


def test_standardize_ignores_offset_and_amplitude():
    model = SeriesGraphClassifier(4, standardize=True, position_weight=0).fit(*waves(0))
    series, labels = waves(1)
    assert model.score([100 + 7 * each for each in series], labels) == 1


def test_very_short_series():
    model = SeriesGraphClassifier().fit([[1], [2, 1], [8], [9, 9]], [0, 0, 1, 1])
    assert model.predict([[1.5], [8.5]]).tolist() == [0, 1]


def test_bad_fits(fitted):
    with pytest.raises(ValueError, match="one class"):
        SeriesGraphClassifier().fit([[1, 2], [3, 4]], [0, 0])
    with pytest.raises(ValueError, match="2 channel"):
        fitted.predict([np.ones((9, 2))])


def test_audio_as_frames():
    rng, stft = np.random.default_rng(0), ShortTimeFFT(np.hanning(16), 16, 1000)

    def frames(rises):
        time = np.arange(rng.integers(400, 600)) / 1000
        low, high = rng.uniform(30, 90), rng.uniform(400, 470)
        sound = chirp(time, low, time[-1], high) + rng.normal(0, 0.2, len(time))
        return stft.spectrogram(sound if rises else sound[::-1]).T

    labels = [True, False] * 6
    clips = list(map(frames, labels))
    assert SeriesGraphClassifier().fit(clips[:6], labels[:6]).score(clips[6:], labels[6:]) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "floor"),
    [("ucr_gunpoint", 0.97), ("ucr_osuleaf", 0.82), ("ucr_italypowerdemand", 0.94)],
)
def test_accuracy_on_real_series(name, floor):
    train, y_train, test, y_test = (
        [row[field] for row in load_rows(name) if row["split"] == split]
        for split in ("train", "test")
        for field in ("values", "label")
    )
    assert SeriesGraphClassifier().fit(train, y_train).score(test, y_test) >= floor


def test_series_with_time_last_are_not_taken_for_single_steps():
    time_last = np.arange(120.0).reshape(4, 1, 30)
    with pytest.raises(ValueError, match=r"one step of 30 channels.*transpose"):
        SeriesGraphClassifier().fit(time_last, [0, 1, 0, 1])
