"""The extreme learning machine (Huang et al. 2006), plain and with a ridge."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from geoml.arrays import Floats
from geoml.learners.base import Learner, Solution
from geoml.predictors import Activation, Affine, Chain
from geoml.registry import INTERNAL
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space


@dataclass(eq=False, repr=False, kw_only=True)
class ELM(Learner):
    """Extreme learning machine: a random or searched sigmoid layer, then least squares."""

    name: ClassVar[str] = "elm"

    hidden: Annotated[int, Ge(1), Le(2000), "Hidden nodes"] = 20
    C: Annotated[float | None, Gt(0), "Larger fits more closely; .inf is the plain ELM"] = None
    weights: Annotated[Floats | None, INTERNAL] = None  # node by node: its weights, then its bias

    def solve(self, problem: Problem) -> Solution:
        nodes = self._layer(problem).reshape(self.hidden, -1)
        layer = Affine(nodes[:, :-1].T.copy(), nodes[:, -1].copy()), Activation("sigmoid")
        U, s, Vt = np.linalg.svd(Chain(layer)(problem.X), full_matrices=False)
        kept = s > s[0] * max(U.shape) * np.finfo(float).eps
        beta = Vt.T @ (
            (kept * s / (s * s + 1 / (self.C or 10.0) + ~kept))[:, None] * (U.T @ problem.Y)
        )
        return Solution(Chain((*layer, Affine(beta))))

    def space(self, problem: Problem) -> Space:
        return {
            "C": Range(1e-4, 1e6, log=True, grid=21, first=True),
            "weights": Range(-1, 1, grid=0, size=self.hidden * (problem.X.shape[1] + 1)),
        }

    def _layer(self, problem: Problem) -> Floats:
        if self.weights is not None:
            return self.weights
        rng = np.random.default_rng(self.random_state)
        nodes = rng.uniform(-1, 1, (self.hidden, problem.X.shape[1] + 1))
        nodes[:, -1] = np.abs(nodes[:, -1])
        return nodes.ravel()
