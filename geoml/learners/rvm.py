"""Relevance vector machine (Tipping 2001)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from annotated_types import Ge, Gt, Le

from geoml.arrays import Floats, Ints, Task
from geoml.kernels import Kernel, check_rows, landmark_rows, moments, usual_width
from geoml.learners.base import Learner, Solution
from geoml.learners.mean import mean_of
from geoml.learners.sparse_bayes import SparseBayes
from geoml.predictors import Affine, Chain, KernelExpansion, Norm
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space

MOST_ROWS = 4000


@dataclass(eq=False, repr=False, kw_only=True)
class RVM(Learner):
    """Sparse Bayesian regression on a bias and a Gaussian kernel at each training row."""

    name: ClassVar[str] = "rvm"
    tasks: ClassVar[tuple[Task, ...]] = ("regression",)

    width: Annotated[Annotated[float, Gt(0)] | None, "The kernel is exp(-d^2 / width)"] = None
    iterations: Annotated[int, Ge(1), "Most steps of the marginal likelihood's ascent"] = 10_000
    landmarks: Annotated[
        Annotated[int, Ge(2), Le(MOST_ROWS)] | None,
        "For large tables: only this many random rows may become relevance vectors",
    ] = None

    def check(self, rows: int, inputs: tuple[str, ...], classes: tuple[str, ...]) -> None:
        if self.landmarks is None:
            check_rows("rvm", rows, MOST_ROWS, "Give it `landmarks: 500`.")

    def space(self, problem: Problem) -> Space:
        usual = usual_width(problem.X)
        return {"width": Range(usual / 4, usual * 16, log=True, grid=5)}

    def solve(self, problem: Problem) -> Solution:
        X, y = problem.X, problem.Y[:, 0]
        unit = y.std()
        if unit <= 1e-12 * np.abs(y).max():
            return Solution(mean_of(problem), Affine(np.zeros((X.shape[1], 1))))
        kernel = Kernel("gaussian", self.width or 2 * usual_width(X))
        rows = landmark_rows(len(X), self.landmarks, self.random_state)

        def design(block: Floats) -> Floats:
            return np.column_stack([kernel(block, X[rows]), np.ones(len(block))])

        gram, cross = moments(design, X, y / unit)
        lengths = np.sqrt(gram.diagonal())
        gram /= np.outer(lengths, lengths)
        model = SparseBayes(gram, cross / lengths, y @ y / unit**2, len(y))
        model.maximise(self.iterations)
        return _solution(model, kernel, X, rows, unit, lengths[model.retained])


def _solution(
    model: SparseBayes, kernel: Kernel, X: Floats, rows: Ints, unit: float, lengths: Floats
) -> Solution:
    bias = model.retained == len(rows)
    vectors = rows[model.retained[~bias]]

    def expansion(weights: Floats, offset: Floats | float = 0.0) -> KernelExpansion:
        weights = weights * (unit / lengths[:, None])
        return KernelExpansion(kernel, X[vectors], weights[~bias], weights[bias].sum(0) + offset)

    mean = expansion(model.mu[:, None])
    # The variance phi' Sigma phi + 1 / beta is the squared length of (phi' Sigma^1/2, noise).
    values, axes = np.linalg.eigh(model.sigma)
    root = np.column_stack([axes * np.sqrt(np.maximum(values, 0)), np.zeros(len(values))])
    noise = np.append(np.zeros(len(values)), unit / np.sqrt(model.beta))
    order = np.argsort(vectors)
    table = pd.DataFrame({"row": vectors[order], "weight": mean.weights[order, 0]})
    return Solution(mean, Chain((expansion(root, noise), Norm())), {"relevance_vectors": table})
