"""Whether a point's changes hold more than a plain autoregression can find."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geoml import registry
from geoml.learners.base import Learner
from geoml.modelling.scaling import fit_scaler
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.tuner import tune, validation_error

# Changes are mostly noise, so a richer model must beat the plainest by this factor in validation.
MARGIN = 1.2


@dataclass(frozen=True)
class Choice:
    learner: Learner
    problem: Problem
    tables: dict[str, pd.DataFrame]


def choose(learner: Learner, problem: Problem) -> Choice:
    """What `ridge` and `auto` become on changes; any other learner stays as it is.

    An intercept is the mean rate of the past, which would go on for ever after a point has
    settled. It is left out unless it earns its place, and so is `auto`'s kernel model.
    """
    if learner.name not in ("ridge", "auto"):
        return Choice(learner, problem, {})
    auto = learner.name == "auto"
    ridge = registry.get("learner", "ridge")() if auto else learner
    members = {"ridge, no drift": (ridge, _mirrored(problem)), "ridge": (ridge, problem)}
    if auto:
        members["kelm"] = (registry.get("learner", "kelm")(), problem)
    errors = np.array([_error(*member) for member in members.values()])
    best = int(errors.argmin()) if errors.min() * MARGIN < errors[0] else 0
    portfolio = {
        "member": list(members),
        "weight": np.eye(len(members))[best],
        "validation_rmse": np.sqrt(errors),
    }
    tables = {"portfolio": pd.DataFrame(portfolio)} if auto else {}
    return Choice(*list(members.values())[best], tables)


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
