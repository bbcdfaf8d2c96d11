"""The baselines that ignore their inputs."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from geoml.learners.base import Learner, Solution
from geoml.predictors import Affine, Predictor
from geoml.tuning.problem import Problem


def mean_of(problem: Problem) -> Predictor:
    """The predictor that gives the mean of the problem's target for every row."""
    return Affine(np.zeros((problem.X.shape[1], problem.Y.shape[1])), problem.Y.mean(axis=0))


@dataclass(eq=False, repr=False, kw_only=True)
class Mean(Learner):
    """The mean of the training rows, or their commonest class."""

    name: ClassVar[str] = "mean"
    naive: ClassVar[bool] = True

    def solve(self, problem: Problem) -> Solution:
        return Solution(mean_of(problem))


@dataclass(eq=False, repr=False, kw_only=True)
class LastValue(Learner):
    """The target of the last training row. Along a drive, that is the latest measurement."""

    name: ClassVar[str] = "last_value"
    naive: ClassVar[bool] = True

    def solve(self, problem: Problem) -> Solution:
        return Solution(Affine(np.zeros((problem.X.shape[1], problem.Y.shape[1])), problem.Y[-1]))
