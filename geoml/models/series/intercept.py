"""Whether a linear model of a point's changes should have an intercept."""

from dataclasses import replace

import numpy as np

from geoml.learners.base import Learner
from geoml.scaling import fit_scaler
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.space import validation_error
from geoml.tuning.tuner import tune

# Changes are mostly noise. An intercept must make the validation rows ODDS times as likely, which
# takes a larger gain the fewer they are, and must divide their mean squared error by MARGIN.
ODDS = 100
MARGIN = 1.2
TUNED = 2  # the most settings that are tuned on those same rows; each uses one up


def without_idle_intercept(learner: Learner, problem: Problem) -> Problem:
    """The problem, in a form that holds the intercept at zero unless it earns its place.

    An intercept is the mean rate of the past, which would go on for ever after a point has settled.
    """
    mirrored = _mirrored(problem)
    validation_rows = sum(len(rows) for _, rows in problem.validation.folds)
    evidence = ODDS ** (2 / max(validation_rows - TUNED, 1))  # for normal errors
    earns_it = _error(learner, problem) * max(evidence, MARGIN) < _error(learner, mirrored)
    return problem if earns_it else mirrored


def _mirrored(problem: Problem) -> Problem:
    """Each example also upside down, which holds a linear model's intercept at zero."""
    count = len(problem.X)
    folds = tuple((np.r_[a, a + count], b) for a, b in problem.validation.folds)
    X, Y = np.r_[problem.X, -problem.X], np.r_[problem.Y, -problem.Y]
    return replace(problem, X=X, Y=Y, validation=Validation(folds))


def _error(learner: Learner, problem: Problem) -> float:
    """In units of the mean squared change."""
    size = np.sqrt(np.mean(problem.Y**2)) or 1.0
    scaled = replace(problem, X=fit_scaler(problem.X, "zscore")(problem.X), Y=problem.Y / size)
    return validation_error(tune(learner, scaled, None, np.random.default_rng(0)).learner, scaled)
