"""Linear models without a penalty."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from geoml.arrays import Floats
from geoml.learners.base import Learner, Solution
from geoml.learners.logistic import Logistic
from geoml.predictors import Affine
from geoml.tuning.problem import Problem

# Separable classes have no finite maximum of the likelihood; this keeps their weights finite.
TOKEN_PENALTY = 1e-4


def least_squares(X: Floats, Y: Floats) -> Affine:
    """With an intercept. Of collinear inputs, the solution with the smallest weights is taken."""
    centre, level = X.mean(axis=0), Y.mean(axis=0)
    weights = np.linalg.lstsq(X - centre, Y - level, rcond=1e-10)[0]
    return Affine(weights, level - centre @ weights)


@dataclass(eq=False, repr=False, kw_only=True)
class Linear(Learner):
    """Ordinary least squares; for classes, logistic regression."""

    name: ClassVar[str] = "linear"

    def solve(self, problem: Problem) -> Solution:
        if self.task == "classification":
            return Logistic(penalty=TOKEN_PENALTY).solve(problem)
        return Solution(least_squares(problem.X, problem.Y))
