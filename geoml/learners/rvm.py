"""Relevance vector machine (Tipping 2001)."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal

import numpy as np
import pandas as pd
from annotated_types import Ge, Gt, Le

from geoml.arrays import Floats, Ints, Task
from geoml.kernels import Kernel, check_rows, landmark_rows, moments, usual_width
from geoml.learners.base import Learner, Solution
from geoml.learners.baselines import mean_of
from geoml.learners.sparse_bayes import Posterior, SparseBayes, reestimate
from geoml.messages import Note
from geoml.predictors import Affine, Chain, KernelExpansion, Norm
from geoml.scaling import ROUNDING
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space

MOST_ROWS = {"fast": 4000, "reestimation": 1000}
MOST_STEPS = {"fast": 10_000, "reestimation": 3000}

NO_VECTOR = Note(
    "The RVM kept no relevance vector: it found nothing in the inputs, and predicts one value "
    "for all rows."
)


@dataclass(eq=False, repr=False, kw_only=True)
class RVM(Learner):
    """Sparse Bayesian regression on a bias and a kernel at each training row."""

    name: ClassVar[str] = "rvm"
    reference: ClassVar[tuple[str, ...]] = ("tipping2001", "tipping2003")
    tasks: ClassVar[tuple[Task, ...]] = ("regression",)

    method: Annotated[
        Literal["fast", "reestimation"], "Tipping & Faul's of 2003, or Tipping's of 2001"
    ] = "fast"
    kernel: Annotated[
        Literal["gaussian", "laplacian", "polynomial", "linear"], "The kernel, as for `kelm`"
    ] = "gaussian"
    width: Annotated[Annotated[float, Gt(0)] | None, "The Gaussian is exp(-d^2 / width)"] = None
    degree: Annotated[int, Ge(1), Le(10), "The polynomial is (x.x' / width + 1)^degree"] = 3
    iterations: Annotated[
        Annotated[int, Ge(1)] | None, "Most steps; 10,000, or 3,000 rounds of re-estimation"
    ] = None
    landmarks: Annotated[
        Annotated[int, Ge(2), Le(MOST_ROWS["fast"])] | None,
        "For large tables: only this many random rows may become relevance vectors",
    ] = None

    def check(self, rows: int, inputs: tuple[str, ...], classes: tuple[str, ...]) -> None:
        candidates = min(rows, self.landmarks or rows)
        check_rows("rvm", candidates, MOST_ROWS[self.method], "Give it `landmarks: 500`.")

    def space(self, problem: Problem) -> Space:
        if self.kernel == "linear":
            return {}
        usual = self._usual_width(problem.X)
        return {"width": Range(usual / 4, usual * 16, log=True, grid=5)}

    def solve(self, problem: Problem) -> Solution:
        X, y = problem.X, problem.Y[:, 0]
        unit = y.std()
        if unit <= ROUNDING * np.abs(y).max():
            return Solution(mean_of(problem), Affine(np.zeros((X.shape[1], 1))), notes=(NO_VECTOR,))
        kernel = Kernel(self.kernel, self.width or 2 * self._usual_width(X), self.degree)
        rows = landmark_rows(len(X), self.landmarks, self.random_state)

        def design(block: Floats) -> Floats:
            return np.column_stack([kernel(block, X[rows]), np.ones(len(block))])

        gram, cross = moments(design, X, y / unit)
        learn = reestimate if self.method == "reestimation" else _add_and_delete
        steps = self.iterations or MOST_STEPS[self.method]
        return _solution(learn(gram, cross, y @ y / unit**2, len(y), steps), kernel, X, rows, unit)

    def _usual_width(self, X: Floats) -> float:
        """A usual squared distance between rows; for the Laplacian, a usual sum of differences."""
        usual = usual_width(X)
        return (X.shape[1] * usual) ** 0.5 if self.kernel == "laplacian" else usual


def _add_and_delete(
    gram: Floats, cross: Floats, squares: float, rows: int, steps: int
) -> Posterior:
    """The fast method, which works on columns of unit length. `gram` is overwritten."""
    lengths = np.sqrt(gram.diagonal())
    lengths[lengths == 0] = 1  # a linear kernel at the origin
    gram /= np.outer(lengths, lengths)
    found = SparseBayes(gram, cross / lengths, squares, rows).maximise(steps)
    kept = lengths[found.retained]
    return replace(found, mu=found.mu / kept, sigma=found.sigma / np.outer(kept, kept))


def _solution(posterior: Posterior, kernel: Kernel, X: Floats, rows: Ints, unit: float) -> Solution:
    """The predictive mean (eq. 21) and standard deviation (eq. 22), in the target's `unit`."""
    bias = posterior.retained == len(rows)
    vectors = rows[posterior.retained[~bias]]

    def expansion(weights: Floats, offset: Floats | float = 0.0) -> KernelExpansion:
        weights = weights * unit
        return KernelExpansion(kernel, X[vectors], weights[~bias], weights[bias].sum(0) + offset)

    mean = expansion(posterior.mu[:, None])
    # The variance phi' Sigma phi + 1 / beta is the squared length of (phi' Sigma^1/2, noise).
    values, axes = np.linalg.eigh(posterior.sigma)
    root = np.column_stack([axes * np.sqrt(np.maximum(values, 0)), np.zeros(len(values))])
    noise = np.append(np.zeros(len(values)), unit / np.sqrt(posterior.beta))
    deviation = Chain((expansion(root, noise), Norm()))
    order = np.argsort(vectors)
    table = pd.DataFrame({"row": vectors[order], "weight": mean.weights[order, 0]})
    notes = () if len(vectors) else (NO_VECTOR,)
    return Solution(mean, deviation, {"relevance_vectors": table}, notes)
