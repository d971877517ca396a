"""SeriesSymbolizer and SeriesGraphClassifier."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.signal import ShortTimeFFT, chirp
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from support import load_rows
from write_models import FOLDER

import ngraph
from ngraph import SeriesGraphClassifier, SeriesSymbolizer
from ngraph.beyond_text.levels import find_cuts
from ngraph.beyond_text.ridge import fit_ridge, weigh_counts
from ngraph.exceptions import InputError, ModelFileError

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


@pytest.mark.parametrize(("n_rows", "n_features"), [(30, 80), (200, 12)])
def test_it_is_ridge_while_the_rows_in_memory_span_all(n_rows, n_features):
    rng = np.random.default_rng(0)
    rows, classes = rng.normal(size=(n_rows, n_features)).astype(np.float32), np.arange(n_rows) % 3
    rows -= rows[:30].mean(axis=0)
    others = np.array_split(rows[30:], 4) if n_rows > 30 else []
    coef, intercepts = fit_ridge(rows[:30], lambda: others, classes[:, None] == [0, 1, 2])
    ridge = RidgeClassifier(0.03 * (rows[:30] ** 2).sum(axis=1).mean()).fit(rows, classes)
    assert coef == pytest.approx(ridge.coef_, abs=1e-5)
    assert intercepts == pytest.approx(ridge.intercept_, abs=1e-5)


def test_a_signal_is_the_adjusted_share_of_explained_variance():
    rng, classes = np.random.default_rng(0), np.array([0, 4, 4, 7] * 5)
    graphs = rng.normal(size=(20, 3, 96)).astype(np.float32)
    graphs += (classes == 4)[:, None, None] * np.array([0.5, 1, 2])[:, None]
    graphs -= graphs.mean(axis=0)
    within = sum(graphs[classes == k].var(axis=0) * (classes == k).sum() for k in (0, 4, 7)) / 17
    total, shares = graphs.var(axis=0, ddof=1), np.repeat([0.75, 0.25], [64, 32])
    of_views, of_counts = 1 - within @ shares / (total @ shares), (1 - within / total).clip(0)
    of_views, of_counts = of_views / of_views.mean(), of_counts / of_counts.mean()
    signal, weights = weigh_counts(graphs, classes, 0.25)
    assert signal == pytest.approx(of_views, abs=1e-4)
    assert weights == pytest.approx(
        shares * (of_views[:, None] + 0.3) * (of_counts + 0.3), abs=1e-4
    )


def test_a_score_does_not_depend_on_the_batch_and_survives_saving(fitted, tmp_path):
    series = [*waves(1)[0][:2], [], [0.5]]
    ngraph.save_model(fitted, tmp_path / "model")
    together = ngraph.load_model(tmp_path / "model").decision_function(series)
    assert together[1:2] == pytest.approx(fitted.decision_function(series[1:2]))
    assert np.isfinite(together).all()


def test_few_exemplars_come_from_every_class():
    model = SeriesGraphClassifier(max_exemplars=6, position_weight=0).fit(*waves(0, 30))
    assert model.score(*waves(1)) == 1


def test_series_beyond_the_exemplars_are_learned_but_not_held():
    def fit(n_series):
        tracemalloc.start()
        model = SeriesGraphClassifier(max_exemplars=40).fit(series[:n_series], labels[:n_series])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return model.score(series[-500:], labels[-500:]), peak

    labels = np.arange(2500) % 2
    series = np.random.default_rng(0).normal(size=(2500, 16))
    series[:, 5:8] += labels[:, None]
    (few, _), (_, peak), (many, later_peak) = map(fit, (40, 800, 2000))
    assert many > few + 0.03
    assert later_peak - peak < 1200 * 2000  # where the graphs of one series take 98,000 bytes


def test_position_weight_decides_whether_place_counts():
    rng, labels = np.random.default_rng(0), np.arange(60) % 2
    series = rng.normal(0, 0.1, (60, 16 * 8))
    series[labels == 0, 50:54] += 1
    series[labels == 1, 74:78] += 1
    assert (
        SeriesGraphClassifier().fit(series[:20], labels[:20]).score(series[20:], labels[20:]) == 1
    )
    for share, unused in (0, slice(64, 96)), (1, slice(64)):
        coef = SeriesGraphClassifier(position_weight=share).fit(series, labels).coef_
        assert coef.any()
        assert not coef.reshape(-1, 96)[:, unused].any()


def test_dwin_and_the_seed_change_the_scores_and_threads_do_not(fitted):
    expected = fitted.decision_function(waves(1)[0])
    for options in {"dwin": 1}, {"dwin": 2}, {"random_state": 1}, {"n_jobs": 2}:
        scores = SeriesGraphClassifier(**options).fit(*waves(0)).decision_function(waves(1)[0])
        assert np.array_equal(scores, expected) == ("n_jobs" in options)


def test_one_channel_is_found_among_many_of_noise_in_other_units():
    rng, labels = np.random.default_rng(0), np.arange(80) % 2
    series = rng.normal(size=(80, 60, 20))
    series[..., 7] += np.sin(np.arange(60) / (2 + 2 * labels[:, None]) + rng.uniform(0, 7, (80, 1)))
    series[..., 7] = 1e3 + 1e-6 * series[..., 7]
    series[..., 0], series[..., 1], series[::9, :, 2] = 5, NAN, NAN
    model = SeriesGraphClassifier().fit(series[:50], labels[:50])
    assert model.score(series[50:], labels[50:]) > 0.85


@pytest.mark.parametrize("wild", [1e12, -1e300])
def test_one_wild_value_does_no_harm(wild, fitted):
    series, labels = waves(0)
    series[0][20] = wild
    assert np.isfinite(fitted.decision_function(series)).all()
    assert SeriesGraphClassifier().fit(series, labels).score(*waves(1)) == 1


def test_one_example_a_class_is_enough():
    assert SeriesGraphClassifier().fit(*waves(0, 3)).score(*waves(1)) == 1


def test_equal_series_give_the_commonest_class():
    model = SeriesGraphClassifier().fit(np.full((7, 30), 0.1), [0, 1, 1, 2, 1, 0, 1])
    assert model.predict([np.full(30, 0.1), np.arange(9)]).tolist() == [1, 1]
    assert model.predict([]).tolist() == []


def test_empty_series_are_the_last_choice_of_exemplar():
    series, labels = waves(0, 6)
    model = SeriesGraphClassifier(max_exemplars=3).fit([[]] * 30 + series, labels * 6)
    assert model.predict(series).tolist() == labels


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_model_scores_as_it_did_also_when_saved_again(version, tmp_path):
    model = ngraph.load_model(FOLDER / f"version-{version}" / "series.ngraph")
    ngraph.save_model(model, tmp_path / "model")
    series = [np.sin(np.arange(30) / 2), [0.5, NAN, 0.1, 0.7]]
    for each in model, ngraph.load_model(tmp_path / "model"):
        assert each.decision_function(series) == pytest.approx([-0.0995463, -0.0201455], abs=1e-6)
    assert model.fit(*waves(0)).score(*waves(1)) == 1


@pytest.mark.parametrize(("field", "value"), [(0, 0), (1, -1), (3, -1), (4, 1), (5, -2)])
def test_a_file_whose_views_point_outside_a_series_is_refused(field, value, tmp_path):
    model = SeriesGraphClassifier().fit(*waves(0, 3))
    model.views_.layouts[-1, field] = value
    ngraph.save_model(model, tmp_path / "model")
    with pytest.raises(ModelFileError, match="views_"):
        ngraph.load_model(tmp_path / "model")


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
    [("ucr_gunpoint", 0.98), ("ucr_osuleaf", 0.95), ("ucr_italypowerdemand", 0.94)],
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


@pytest.mark.parametrize("kind", [SeriesGraphClassifier, SeriesSymbolizer])
@pytest.mark.parametrize("shape", [(3, 300), (6, 100), (20, 130), (2, 16)])
def test_a_transposed_shape_is_refused_unless_the_axis_is_named(kind, shape):
    series = np.random.default_rng(0).normal(size=(4, *shape))
    message = rf"{shape[0]} steps of {shape[1]} channels.*transpose.*time_axis=-1.*time_axis=0"
    with pytest.raises(InputError, match=message):
        kind().fit(series, [0, 1, 0, 1])
    with pytest.raises(InputError, match=f"not {shape[1]}"):
        answer(kind(time_axis=0).fit(series, [0, 1, 0, 1]), series.mT)
    expected = answer(kind().fit(series.mT, [0, 1, 0, 1]), series.mT)
    assert np.array_equal(answer(kind(time_axis=-1).fit(series, [0, 1, 0, 1]), series), expected)


def answer(model, series):
    return (getattr(model, "transform", None) or model.decision_function)(series)


@pytest.mark.parametrize("shapes", [[(8, 12)] * 2, [(30, 128)] * 2, [(3, 300), (4, 300)]])
def test_many_channels_alone_are_no_reason_to_refuse(shapes):
    series = list(map(np.random.default_rng(0).random, shapes))
    assert SeriesGraphClassifier().fit(series, [0, 1]).predict(series).tolist() == [0, 1]
