"""Logistic regression, the linear baseline for classes."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from annotated_types import Gt

from geoml.arrays import Task
from geoml.learners.base import Learner, Solution
from geoml.learners.library import fit_quietly, from_logits, labels_of, one_class
from geoml.learners.mean import mean_of
from geoml.predictors import Affine
from geoml.registry import INTERNAL
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space


@dataclass(eq=False, repr=False, kw_only=True)
class Logistic(Learner):
    """Multinomial logistic regression whose weights are shrunk by a penalty."""

    name: ClassVar[str] = "logistic"
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    task: Annotated[Task, INTERNAL] = "classification"
    penalty: Annotated[
        Annotated[float, Gt(0)] | None, "Weight of the squared coefficients in the loss"
    ] = None

    def solve(self, problem: Problem) -> Solution:
        from sklearn.linear_model import LogisticRegression

        if one_class(problem):
            return Solution(mean_of(problem))
        model = LogisticRegression(C=1 / (self.penalty or 1.0), max_iter=300)
        fit_quietly(model, problem.X, labels_of(problem))
        logits = Affine(model.coef_.T, model.intercept_)
        return Solution(from_logits(logits, model.classes_, problem))

    def space(self, problem: Problem) -> Space:
        return {"penalty": Range(1e-2, 1e2, log=True)}
