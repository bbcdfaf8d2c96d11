"""Linear models: least squares, logistic regression and ridge regression."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Gt

from geoml.arrays import Floats, Ints, Task
from geoml.learners.base import Learner, Solution
from geoml.learners.baselines import mean_of
from geoml.learners.library import fit_quietly, from_logits, labels_of, one_class
from geoml.predictors import Affine
from geoml.registry import INTERNAL
from geoml.tuning.problem import Problem, inverted, left_out_squares, small_blocks
from geoml.tuning.space import Objective, Range, Space

# Separable classes have no finite maximum of the likelihood; this keeps their weights finite.
TOKEN_PENALTY = 1e-4


def least_squares(X: Floats, Y: Floats, signs: Ints | None = None, penalty: float = 0.0) -> Affine:
    """Fit a linear model with an intercept. `signed_weights` explains the signs and penalty."""
    centre, level = X.mean(axis=0), Y.mean(axis=0)
    weights = signed_weights(X - centre, Y - level, signs, penalty)
    return Affine(weights, level - centre @ weights)


def signed_weights(X: Floats, Y: Floats, signs: Ints | None, penalty: float) -> Floats:
    """The weights w, (inputs, outputs), that minimise |X w - Y|^2 + penalty |w|^2.

    No weight has the opposite of its input's sign (1, -1, or 0 for either). Of collinear inputs,
    the solution with the smallest weights is taken.
    """
    if penalty:
        X = np.vstack([X, np.sqrt(penalty) * np.eye(X.shape[1])])
        Y = np.vstack([Y, np.zeros((X.shape[1], Y.shape[1]))])
    if signs is None:
        return np.linalg.lstsq(X, Y, rcond=1e-10)[0].astype(float, copy=False)
    from scipy.optimize import lsq_linear

    bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    return np.column_stack([lsq_linear(X, y, bounds, "bvls").x.clip(*bounds) for y in Y.T])


@dataclass(eq=False, repr=False, kw_only=True)
class Linear(Learner):
    """Ordinary least squares; for classes, logistic regression."""

    name: ClassVar[str] = "linear"
    honours_monotone: ClassVar[bool] = True

    def solve(self, problem: Problem) -> Solution:
        if self.task == "classification":
            return Logistic(penalty=TOKEN_PENALTY).solve(problem)
        return Solution(least_squares(problem.X, problem.Y, problem.monotone))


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


NEGLIGIBLE = 1e-13  # of the largest eigenvalue: a direction in which the inputs do not vary


class RidgePath:
    """Ridge regression with a free intercept, for any penalty, from one decomposition.

    X is (rows, inputs) and Y (rows, outputs).
    """

    def __init__(self, X: Floats, Y: Floats) -> None:
        self.centre, self.level = X.mean(axis=0), Y.mean(axis=0)
        centred = X - self.centre
        values, axes = np.linalg.eigh(centred.T @ centred)
        real = values > NEGLIGIBLE * values[-1]
        self.values, self.axes = values[real], axes[:, real]
        self.moments = self.axes.T @ (centred.T @ (Y - self.level))

    def at(self, penalty: float) -> Affine:
        weights = self.axes @ (self.moments / (self.values + penalty)[:, None])
        return Affine(weights, self.level - self.centre @ weights)

    def scores(self, X: Floats) -> Floats:
        return (X - self.centre) @ self.axes

    def residuals(self, X: Floats, Y: Floats, penalties: Floats) -> Floats:
        """The errors under each penalty, as (penalties, rows, outputs)."""
        weights = self.moments / (self.values + penalties[:, None])[:, :, None]
        return Y - self.level - self.scores(X) @ weights


@dataclass(eq=False, repr=False, kw_only=True)
class Ridge(Learner):
    """Linear regression whose weights are shrunk by a penalty."""

    optional_intercept: ClassVar[bool] = True
    name: ClassVar[str] = "ridge"
    seeded: ClassVar[bool] = False
    reference: ClassVar[tuple[str, ...]] = ("hoerl1970",)
    honours_monotone: ClassVar[bool] = True

    penalty: Annotated[
        Annotated[float, Gt(0)] | None, "Weight of the squared coefficients in the loss"
    ] = None

    def solve(self, problem: Problem) -> Solution:
        penalty = self.penalty or 1.0
        if problem.monotone is not None:
            return Solution(least_squares(problem.X, problem.Y, problem.monotone, penalty))
        return Solution(RidgePath(problem.X, problem.Y).at(penalty))

    def space(self, problem: Problem) -> Space:
        return {"penalty": Range(1e-4, 1e6, log=True, grid=21)}

    def objective(self, problem: Problem) -> Objective:
        X, Y, blocks = problem.X, problem.Y, small_blocks(problem.validation)
        if blocks is not None:
            return _left_out_error(X, Y, blocks)
        folds = [(RidgePath(X[a], Y[a]), X[b], Y[b]) for a, b in problem.validation.folds]
        count = sum(held_out.size for _, _, held_out in folds)

        def fold_error(candidates: dict[str, Floats]) -> Floats:
            errors = (path.residuals(A, B, candidates["penalty"]) for path, A, B in folds)
            return np.sum([np.square(e).sum(axis=(1, 2)) for e in errors], axis=0) / count

        return fold_error


def _left_out_error(X: Floats, Y: Floats, blocks: list[Ints]) -> Objective:
    """With hat matrix P, leaving out the rows V turns their residuals e into (I - P_VV)^-1 e."""
    path = RidgePath(X, Y)
    scores = path.scores(X)

    def error(candidates: dict[str, Floats]) -> Floats:
        penalties = candidates["penalty"]
        residuals = path.residuals(X, Y, penalties)
        squares = np.zeros(len(penalties))
        for rows in blocks:
            part = scores[rows]
            hats = np.stack([(part / (path.values + p)) @ part.mT for p in penalties]) + 1 / len(X)
            squares += left_out_squares(inverted(np.eye(rows.shape[1]) - hats), residuals[:, rows])
        return squares / Y.size

    return error
