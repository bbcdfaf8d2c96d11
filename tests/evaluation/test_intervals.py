import numpy as np
import pandas as pd
import pytest

from geoml.evaluation.bands import Band, conformal_bounds, conformal_quantile, share_below
from geoml.evaluation.probabilities import ClassCalibration


def skewed(rows, rng):
    """Errors that are lopsided, and grow with the prediction."""
    predicted = rng.uniform(1, 20, rows)
    measured = predicted + 0.2 * predicted * (rng.exponential(size=rows) - 1)
    return pd.DataFrame({"point": "", "predicted": predicted, "measured": measured})


def intervals(band, rows):
    return pd.DataFrame(band.columns(rows, 0.9), rows.index)


def covered(rows, band):
    return rows.measured.between(band.lower, band.upper)


def test_the_quantile_is_the_conformal_rank():
    assert conformal_quantile(np.arange(1.0, 20), 0.9) == 18
    assert conformal_bounds(np.arange(1.0, 10), 0.9) == (-9, 9)
    assert np.isnan(conformal_quantile(np.arange(8.0), 0.9))


@pytest.mark.parametrize("rows", [15, 40, 200])
def test_bands_cover_their_level(rows):
    rng, shares = np.random.default_rng(0), []
    for _ in range(150):
        new = skewed(100, rng)
        shares.append(covered(new, intervals(Band.fit(skewed(rows, rng), False), new)).mean())
    assert 0.88 < np.mean(shares) < 0.94


@pytest.mark.parametrize("rows", [9, 19])
def test_the_fewest_errors_get_the_exact_conformal_bound(rows):
    held_out = skewed(rows, np.random.default_rng(3))
    band = intervals(Band.fit(held_out, False), held_out)
    sizes = np.sort(np.abs(held_out.measured - held_out.predicted))
    assert (band.upper - held_out.predicted).to_numpy() == pytest.approx(sizes[9 * rows // 10])


@pytest.mark.parametrize("logged", [False, True])
def test_bands_lean_and_grow_with_the_errors(logged):
    rng = np.random.default_rng(1)
    new = skewed(5000, rng)
    band = intervals(Band.fit(skewed(2000, rng), logged), new)
    assert covered(new, band)[new.predicted > 16].mean() == pytest.approx(0.9, abs=0.03)
    assert (band.upper - new.predicted > 1.5 * (new.predicted - band.lower)).all()


def test_probabilities_are_calibrated_and_a_rare_severe_class_is_kept():
    rng = np.random.default_rng(2)
    logits = rng.normal(size=(8000, 3)) + np.array([1, 0, -2.5])
    truth = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    rows = pd.DataFrame(logits / 5).add_prefix("score_")
    rows["measured"] = (rng.random((8000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    columns = intervals(ClassCalibration.fit(rows[:4000], ("a", "b", "c"), True), rows[4000:])
    assert np.abs(columns.filter(like="p_").to_numpy() - truth[4000:]).max() < 0.04
    assert (columns.upper[rows.measured == 2] == 2).mean() > 0.85
    assert (columns.upper < 2).mean() > 0.2


def test_probabilities_that_are_right_already_stay_so():
    rng = np.random.default_rng(0)
    chances = 1 / (1 + np.exp(rng.normal(1, 3, 4000)))
    rows = pd.DataFrame({"score_0": 1 - 2 * chances, "score_1": 2 * chances - 1})
    held_out = rows.assign(measured=1.0 * (rng.random(4000) < chances))
    found = intervals(ClassCalibration.fit(held_out, ("ok", "fail"), True), rows)
    assert np.allclose(found.p_fail, chances, atol=0.03)


def test_a_chance_past_every_error_fades_slowly_and_never_to_nothing():
    errors = np.linspace(-2, 2, 19)
    chances = share_below(errors, np.array([-np.inf, -1e9, -8, -2, 0, 8, 1e9]))
    assert chances == pytest.approx([0, 1e-4, 0.05 / 8, 0.05, 0.5, 1 - 0.05 / 8, 1 - 1e-4])
