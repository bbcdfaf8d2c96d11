from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from geoml.learners.base import class_columns
from geoml.learners.elm import ELM
from geoml.learners.kelm import KELM
from geoml.optimizers.pso import ParticleSwarm
from geoml.predictors import Affine
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.tuner import nested_shrinkage, share_to_keep, tune

ROWS = np.arange(40)
SWARM = ParticleSwarm(population=15, iterations=20)
VALIDATIONS = {
    "shuffled": Validation.leaving_out(ROWS),
    "contiguous": Validation(Validation.leaving_out(ROWS // 8).folds),
    "forward": Validation(((ROWS[:32], ROWS[32:]),)),
}


def table(seed, signal=0.0, validation="shuffled"):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 4))
    Y = signal * X[:, :1] + rng.normal(size=(40, 1))
    return Problem(X, (Y - Y.mean()) / Y.std(), VALIDATIONS[validation])


def tuned(learner, problem, optimizer=SWARM):
    return tune(learner, problem, optimizer, np.random.default_rng(0))


def test_the_share_is_the_slope_less_its_doubt():
    rng = np.random.default_rng(0)
    predicted = rng.normal(size=40)
    measured = 0.6 * predicted + 0.5 * rng.normal(size=40)
    slope = np.linalg.lstsq(predicted[:, None], measured)[0][0]
    t = stats.ttest_1samp((predicted * measured).reshape(10, 4).sum(axis=1), 0).statistic
    assert 2.1 < t < 4
    kept = share_to_keep(predicted, measured, ROWS // 4)
    assert kept == pytest.approx(slope * (1 - (2.1 / t) ** 6))
    assert share_to_keep(-predicted, measured, ROWS) == 0
    assert share_to_keep(predicted, measured - 0.5 * predicted, ROWS) == 0
    assert share_to_keep(measured / 2, measured, ROWS) == pytest.approx(1, abs=0.03)


def test_contiguous_folds_keep_a_signal_that_is_strongest_in_one_stretch():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 1)) * np.repeat([1, 1, 1, 1, 3], 40)[:, None]
    folds = Validation.leaving_out(np.arange(200) // 40).folds
    problem = Problem(X, X + rng.normal(size=(200, 1)), Validation(folds))
    assert nested_shrinkage(problem, lambda part: Affine(np.ones((1, 1)))) < 0.2


@pytest.mark.parametrize("validation", VALIDATIONS)
def test_a_nested_search_never_sees_the_rows_that_it_predicts(validation):
    problem = replace(table(0, validation=validation), X=ROWS[:, None] * 1.0)
    seen = []

    def spy(part):
        seen.append(part.X[:, 0])
        assert part.Y.mean() == pytest.approx(0)
        assert all(len(a) and len(b) and not set(a) & set(b) for a, b in part.validation.folds)
        return Affine(np.zeros((1, 1)))

    assert nested_shrinkage(problem, spy) == 1
    for rows, (training, _) in zip(seen, problem.validation.folds, strict=True):
        assert np.array_equal(rows, training)


@pytest.mark.parametrize("learner", [ELM(), KELM()], ids=["elm", "kelm"])
@pytest.mark.parametrize("validation", VALIDATIONS)
def test_on_noise_a_default_swarm_model_is_as_good_as_the_mean(learner, validation):
    new = np.random.default_rng(99).normal(size=(500, 4))
    ratios = []
    for problem in (table(seed, validation=validation) for seed in range(4)):
        predicted = tuned(learner, problem).learner.solve(problem).predictor(new)
        ratios.append(np.sqrt(1 + np.mean(predicted**2)))  # new noise has unit variance
    assert np.mean(ratios) < 1.02


@pytest.mark.parametrize("learner", [ELM(), KELM()], ids=["elm", "kelm"])
def test_shrinkage_scales_the_same_search_and_spares_a_clear_signal(learner):
    assert tuned(learner, table(0, signal=4)).settings["shrinkage"] == 0
    problem = table(1, signal=0.8)
    found, whole = tuned(learner, problem), tuned(replace(learner, shrinkage=0), problem)
    kept = 1 - found.settings["shrinkage"]
    assert 0.3 < kept < 1
    assert found.evaluations == whole.evaluations
    shrunk, unshrunk = (t.learner.solve(problem).predictor(problem.X) for t in (found, whole))
    assert shrunk == pytest.approx(kept * unshrunk)


def test_the_user_is_told_of_a_model_that_is_little_more_than_the_mean():
    (note,) = tuned(ELM(), table(1)).notes
    assert "most of the way to the mean" in str(note)


def test_published_settings_and_classes_are_not_shrunk():
    noise = table(1)
    classes = replace(noise, Y=class_columns(ROWS % 3, 3))
    for found in (
        tuned(ELM(), noise, replace(SWARM, fitness="train")),
        tuned(ELM(C=np.inf), noise),
        tuned(KELM(C=100), noise),
        tuned(KELM(), classes),
        tuned(KELM(), noise, None),
    ):
        assert found.learner.shrinkage is None
