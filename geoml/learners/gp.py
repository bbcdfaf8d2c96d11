"""Gaussian process regression (Rasmussen & Williams 2006)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Gt

from geoml.arrays import Floats
from geoml.kernels import check_rows, usual_width
from geoml.learners.base import Learner, Solution
from geoml.learners.gaussian_process import Likelihood, Posterior, Prior, Process, Term
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space

MOST_ROWS = 2000
MOST_STEPS = 30  # later steps of the likelihood's ascent change the predictions little
# How far each hyperparameter may move, as multiples of its first guess.
VARIANCE_REACH, RELEVANCE_REACH, NOISE_REACH = (1e-2, 1e3), (300**-2, 30**2), (1e-4, 1e2)
JITTER = 1e-8  # added to the kernel's diagonal, so that copied rows leave it invertible


@dataclass(eq=False, repr=False, kw_only=True)
class GP(Learner):
    """A Gaussian process with a Matern 3/2 kernel, and a length for each input."""

    name: ClassVar[str] = "gp"
    reference: ClassVar[tuple[str, ...]] = ("rasmussen2006",)

    width: Annotated[
        Annotated[float, Gt(0)] | None,
        "One squared length for all inputs; otherwise each has its most likely one",
    ] = None
    noise: Annotated[
        Annotated[float, Gt(0)] | None, "Variance of the noise; otherwise the most likely"
    ] = None

    def check(self, rows: int, inputs: tuple[str, ...], classes: tuple[str, ...]) -> None:
        check_rows("gp", rows, MOST_ROWS, "Use auto, which has no such limit.")

    def solve(self, problem: Problem) -> Solution:
        prior, level = self._prior(problem.X), problem.Y.mean(axis=0)
        process = prior.start
        if len(prior.free):
            likelihood = Likelihood(prior, problem.X, problem.Y - level)
            process = process.with_logs(likelihood.mode(tolerance=2e-9, steps=MOST_STEPS)[0])
        return Solution(Posterior(process, problem.X).mean(problem.Y, level))

    def space(self, problem: Problem) -> Space:
        usual = usual_width(problem.X)
        return {
            "width": Range(usual / 10, usual * 1000, log=True, grid=0),
            "noise": Range(1e-6, 3, log=True, grid=0),
        }

    def _prior(self, X: Floats) -> Prior:
        """A flat prior within limits. A setting that is given stays fixed."""
        inputs = X.shape[1]
        curve = Term("matern", relevance=np.full(inputs, 1 / (self.width or usual_width(X))))
        start = Process((curve,), noise=(self.noise or 0.1) + JITTER, constant=0.0)
        reach = np.log([VARIANCE_REACH, *[RELEVANCE_REACH] * inputs, NOISE_REACH])
        reach[:-1] *= self.width is None
        reach[-1] *= self.noise is None
        return Prior(start, reach, precision=np.zeros((len(reach), len(reach))))
