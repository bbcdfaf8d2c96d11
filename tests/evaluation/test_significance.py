"""The verdict's promises, checked by simulation and against SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.verdict import DESIGNS, drifting, fitted, frame, kfold, outcomes
from geoml.evaluation.significance import Evidence, compare

TRIALS = 120
# Of 120 trials at a true rate of 5%, more than this many happen once in a hundred.
CHANCE = stats.binom.ppf(0.99, TRIALS, 0.05)


@pytest.mark.parametrize("name", DESIGNS)
def test_equally_good_models_are_seldom_called_different(name):
    assert sum(outcome != "cannot tell" for outcome in outcomes(name, 1, TRIALS)) <= CHANCE


@pytest.mark.parametrize("name", DESIGNS)
def test_a_clearly_better_model_is_found(name):
    found = list(outcomes(name, 5, 20))
    assert found.count("better") >= (8 if DESIGNS[name][3] else 19)
    assert "worse" not in found


def test_a_long_drifting_series_shows_the_better_model():
    rng = np.random.default_rng(1)
    pairs = [[frame(scale * drifting(rng, 300, 0.9)) for scale in (1, 3)] for _ in range(20)]
    assert sum(compare(*p, "forward", rows=1500).outcome == "better" for p in pairs) >= 18


def test_the_corrected_t_test_follows_its_formula():
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=(2, 100))
    splits = kfold(rng, 2)
    ours, theirs = fitted(x, x + y, splits), fitted(y, x + y, splits)
    rmse = [
        np.sqrt((side.error**2).groupby([side.seed, side.fold]).mean()) for side in (ours, theirs)
    ]
    differences = rmse[0] - rmse[1]
    result = compare(ours, theirs, "resampled", rows=100, comparisons=3)
    error = differences.std() * np.sqrt(1 / 10 + 20 / 80)
    assert result.difference == pytest.approx(differences.mean())
    assert result.evidence == Evidence(pytest.approx(error), "splits", 10)
    half = stats.t.ppf(1 - 0.025 / 3, 9) * error
    assert result.interval == pytest.approx(result.difference + np.array([-half, half]), rel=0.05)


@pytest.mark.parametrize("scale", [0.2, 0.7])
def test_the_interval_covers_the_true_difference(scale):
    rng = np.random.default_rng(8)
    pairs = ([frame(rng.normal(size=40) * size) for size in (scale, 1)] for _ in range(TRIALS))
    intervals = [compare(*pair, "fixed", rows=200).interval for pair in pairs]
    assert sum(not low < scale - 1 < high for low, high in intervals) <= CHANCE


def test_exact_predictions_are_better():
    errors = np.random.default_rng(9).normal(size=20)
    assert compare(frame(0 * errors), frame(errors), "forward", rows=100).outcome == "better"
    assert compare(frame(0 * errors), frame(0 * errors), "forward", rows=100).interval == (0, 0)


@pytest.mark.parametrize("design", ["fixed", "forward", "blocks"])
def test_seeds_on_the_same_rows_are_no_new_evidence(design):
    errors = np.random.default_rng(3).normal(size=(2, 60))
    folds = np.arange(60) // 12 if design == "blocks" else 0

    def interval(seeds):
        sides = (pd.concat(frame(e, seed=s, fold=folds) for s in range(seeds)) for e in errors)
        return compare(*sides, design, rows=300).interval

    assert interval(30) == pytest.approx(interval(1))


def test_seeds_that_repeat_the_same_groups_are_no_new_evidence():
    errors = np.random.default_rng(4).normal(size=(2, 60))
    sides = (
        pd.concat(frame(e, seed=s, fold=(np.arange(60) // 12 + s) % 5) for s in range(20))
        for e in errors
    )
    assert compare(*sides, "resampled", rows=60).evidence.count == 5


def test_points_that_move_together_count_once():
    errors = np.random.default_rng(5).normal(size=(2, 40))
    many = (pd.concat(frame(e).assign(point=p) for p in "abcdef") for e in errors)
    alone = compare(*map(frame, errors), "forward", rows=200)
    assert compare(*many, "forward", rows=1200).interval == pytest.approx(alone.interval)


def test_classes_need_more_than_a_few_wins():
    def outcome(wins):
        wrong = np.zeros(30)
        wrong[:: 30 // wins][:wins] = 1
        return compare(frame(np.zeros(30)), frame(wrong), "fixed", rows=200, classes=True).outcome

    assert (outcome(4), outcome(10)) == ("cannot tell", "better")


def test_equal_classifiers_are_seldom_called_different():
    rng = np.random.default_rng(6)
    pairs = [map(frame, (rng.random((2, 30)) < 0.3) * 1.0) for _ in range(TRIALS)]
    results = [compare(*pair, "fixed", rows=200, classes=True) for pair in pairs]
    assert sum(result.outcome != "cannot tell" for result in results) <= CHANCE


def test_only_common_rows_are_compared():
    errors = np.random.default_rng(7).normal(size=30)
    result = compare(frame(np.append(errors, 1e6)), frame(errors), "fixed", rows=100)
    assert (result.difference, result.partial, result.outcome) == (0, True, "cannot tell")
    assert compare(frame(errors), frame(errors, np.arange(30, 60)), "fixed", rows=100) is None


@pytest.mark.parametrize("design", ["resampled", "blocks", "fixed", "forward"])
def test_one_row_or_a_rounding_error_decides_nothing(design):
    assert compare(frame([0.0]), frame([9.0]), design, rows=10).outcome == "cannot tell"
    ones, folds = np.ones(50), np.arange(50) // 10
    pair = frame(ones, fold=folds), frame(ones + 1e-13, fold=folds)
    assert compare(*pair, design, rows=50).outcome == "cannot tell"
