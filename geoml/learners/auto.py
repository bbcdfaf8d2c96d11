"""A weighted portfolio of models, with nothing to tune."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from geoml.arrays import Floats
from geoml.learners.base import Learner, Solution
from geoml.learners.mean import mean_of
from geoml.learners.portfolio.members import FOREST, LARGE, Member, members_for
from geoml.predictors import WeightedSum
from geoml.tuning.problem import Problem

# Added to each member's own squared error, as a share of it. At 0 the weights would chase the
# noise of a small table; at infinity they would ignore how the members' errors cancel.
SHRINKAGE = 0.5
LEAST_WEIGHT = 0.01
# For classes, another member joins the forest only below this share of its error. Validation
# flatters the kernels, and one that is no better blurs the forest's sharp boundaries.
CLEAR_LEAD = 0.93


@dataclass(eq=False, repr=False, kw_only=True)
class Auto(Learner):
    """Kernel models and trees, weighted by their errors on validation rows."""

    name: ClassVar[str] = "auto"

    def solve(self, problem: Problem) -> Solution:
        if not all(len(fitted) for fitted, _ in problem.validation.folds):
            return Solution(mean_of(problem))  # a single row leaves nothing to validate on
        members = members_for(problem, self.random_state)
        errors = np.column_stack([_held_out_errors(m, problem) for m in members.values()])
        rmse = np.sqrt(np.mean(errors**2, axis=0))
        eligible = np.ones(len(members), dtype=bool)
        if self.task == "classification":
            forest = list(members).index(FOREST)
            eligible = rmse < CLEAR_LEAD * rmse[forest]
            eligible[forest] = True
        weights = np.zeros(len(members))
        weights[eligible] = stacking_weights(errors[:, eligible])
        parts = [m.fit(problem) for m, w in zip(members.values(), weights, strict=True) if w > 0]
        table = pd.DataFrame({"member": list(members), "weight": weights, "validation_rmse": rmse})
        predictor = WeightedSum(tuple(parts), tuple(weights[weights > 0].tolist()))
        return Solution(predictor, tables={"portfolio": table})


def stacking_weights(errors: Floats) -> Floats:
    """Weights of sum 1, none negative, that minimise the shrunk squared error of the blend."""
    lengths = np.linalg.norm(errors, axis=0) + 1e-12
    # The last row ties the sum. That it does so loosely changes the weights only by a factor.
    shrunk = np.vstack([errors, np.diag(SHRINKAGE**0.5 * lengths)]) / lengths.min()
    system = np.vstack([shrunk, np.ones(len(lengths))])
    weights = nnls(system, np.append(np.zeros(len(shrunk)), 1.0))[0]
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0
    return weights / weights.sum()


def _held_out_errors(member: Member, problem: Problem) -> Floats:
    folds = problem.validation.folds[: 1 if len(problem.X) > LARGE else None]
    errors = [
        member.rehearse(problem.on(fitted))(problem.X[judged]) - problem.Y[judged]
        for fitted, judged in folds
    ]
    return np.concatenate(errors).ravel()
