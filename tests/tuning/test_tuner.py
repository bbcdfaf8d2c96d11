from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pytest

from geoml import registry
from geoml.learners.base import Learner, Solution
from geoml.learners.elm import ELM
from geoml.learners.kelm import KELM
from geoml.messages import InputError
from geoml.optimizers.pso import ParticleSwarm
from geoml.predictors import Affine
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.space import Range, validation_error
from geoml.tuning.tuner import check_search, tune


@dataclass(eq=False, repr=False, kw_only=True)
class Line(Learner):
    """Predicts slope * x + level, whatever the training rows say."""

    name: ClassVar[str] = "line"

    slope: float | None = None
    level: float | None = None
    steps: int | None = 1

    def solve(self, problem):
        return Solution(Affine(np.array([[self.slope]]), self.level))

    def space(self, problem):
        return {
            "slope": Range(0.01, 100, log=True),
            "level": Range(0, 1),
            "steps": Range(1, 9, integer=True, grid=0),
        }


def line(slope, level):
    X = np.linspace(-1, 1, 10)[:, None]
    return Problem(X, slope * X + level, Validation.leaving_out(np.arange(10)))


def noisy(rows=60):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 2))
    Y = np.sin(X[:, :1]) + 0.3 * rng.normal(size=(rows, 1))
    return Problem(X, Y, Validation.leaving_out(np.arange(rows)))


def tuned(learner, problem, optimizer=None):
    return tune(learner, problem, optimizer, np.random.default_rng(0))


def test_validation_error_is_pooled_over_the_judged_rows():
    assert validation_error(Line(slope=2, level=0.5), line(2, 0)) == pytest.approx(0.25)


def test_without_an_optimizer_the_best_point_of_a_grid_is_taken():
    learner = Line(steps=None)
    found = tuned(learner, line(9, 0.3))
    assert found.settings == pytest.approx({"slope": 10, "level": 0.25})
    assert (found.evaluations, found.history, found.notes) == (25, None, ())
    assert (found.learner.level, found.learner.steps, learner.level) == (0.25, None, None)


def test_an_optimizer_searches_only_what_is_open():
    found = tuned(Line(level=0.5, steps=None), line(0.03, 0.5), ParticleSwarm(evaluations=400))
    assert set(found.settings) == {"slope", "steps"}
    assert found.learner.slope == pytest.approx(0.03, rel=0.01)
    assert isinstance(found.learner.steps, int)
    last = found.history.iloc[-1]
    assert last["evaluations"] == found.evaluations == 400
    assert last["fitness"] == pytest.approx(validation_error(found.learner, line(0.03, 0.5)))


@pytest.mark.parametrize("name", registry.names("optimizer"))
def test_a_range_far_from_zero_is_searched_as_well_as_one_at_zero(name):
    def miss(low):
        optimizer = registry.get("optimizer", name)(
            evaluations=150, bounds={"level": (low, low + 1)}
        )
        return tuned(Line(slope=1), line(1, low + 0.8), optimizer).learner.level - low - 0.8

    assert abs(miss(0)) < 0.02
    assert miss(100_000) == pytest.approx(miss(0), abs=1e-6)


@pytest.mark.parametrize("bounds, best, side", [((1, 3), 3, "upper"), ((20, 30), 20, "lower")])
def test_an_optimum_on_a_bound_is_reported(bounds, best, side):
    optimizer = ParticleSwarm(evaluations=600, bounds={"slope": bounds})
    found = tuned(Line(), line(9, 0.5), optimizer)
    assert found.learner.slope == best
    (note,) = found.notes
    assert f"slope of line sits on its {side} bound" in str(note)


def test_a_range_of_one_value_fixes_the_setting():
    found = tuned(KELM(), noisy(), ParticleSwarm(evaluations=90, bounds={"C": (5, 5)}))
    assert (found.learner.C, found.notes) == (5, ())


def test_training_fitness_scores_the_training_rows_and_overfits():
    problem = noisy()
    found = tuned(KELM(), problem, ParticleSwarm(iterations=20, fitness="train"))
    residuals = found.learner.solve(problem).predictor(problem.X) - problem.Y
    assert found.history["fitness"].iloc[-1] == pytest.approx(np.mean(residuals**2), rel=1e-4)
    validated = tuned(KELM(), problem, ParticleSwarm(iterations=20))
    assert validation_error(found.learner, problem) > 2 * validation_error(
        validated.learner, problem
    )


@pytest.mark.parametrize("learner", [ELM(), KELM(), KELM(landmarks=20), KELM(kernel="linear")])
def test_the_fitted_model_is_the_one_that_was_scored(learner):
    problem = replace(noisy(), validation=Validation(noisy().validation.folds))
    if getattr(learner, "landmarks", None):  # a refit on fewer rows would draw other landmarks
        problem = replace(problem, validation=Validation.on_training_rows(60))
    found = tuned(learner, problem, ParticleSwarm(evaluations=120))
    score = found.history["fitness"].iloc[-1]
    assert score == pytest.approx(validation_error(found.learner, problem), rel=1e-4)


@pytest.mark.parametrize("learner", [ELM(), ELM(C=np.inf), KELM(), KELM(landmarks=2)])
@pytest.mark.parametrize("name", [None, *registry.names("optimizer")])
@pytest.mark.parametrize("blocks", [range(6), [0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 0, 1]])
def test_six_rows_are_enough(learner, name, blocks):
    problem = replace(noisy(6), validation=Validation.leaving_out(np.array(blocks), folds=2))
    optimizer = name and registry.get("optimizer", name)(population=4, iterations=3)
    predictor = tuned(learner, problem, optimizer).learner.solve(problem).predictor
    assert np.isfinite(predictor(problem.X)).all()


@pytest.mark.parametrize(
    "learner, bounds, message",
    [
        (Line(slope=1, level=1), {}, "nothing to tune"),
        (Line(), {"slop": (1, 2)}, "Did you mean 'slope'"),
        (Line(slope=1), {"slope": (1, 2)}, "learner.slope fixes it"),
        (Line(), {"slope": (0, 2)}, "log scale"),
        (Line(steps=None), {"steps": (1.5, 3)}, "steps cannot be 1.5"),
        (KELM(), {"C": (1, 1e20)}, "learner.C"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(learner, bounds, message):
    with pytest.raises(InputError, match=message):
        check_search(learner, ParticleSwarm(bounds=bounds), line(1, 1))
