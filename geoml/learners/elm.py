"""The extreme learning machine (Huang et al. 2006), plain and with a ridge."""

from dataclasses import dataclass, replace
from math import inf
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from geoml.arrays import Floats
from geoml.learners.base import Learner, Solution
from geoml.learners.elm_layer import output_weights, random_layers
from geoml.learners.elm_objective import layer_errors
from geoml.predictors import Activation, Affine, Chain
from geoml.registry import INTERNAL
from geoml.tuning.left_out import small_blocks
from geoml.tuning.problem import Problem
from geoml.tuning.space import Objective, Range, Space

TRIAL_LAYERS = 3  # C is judged by the mean error of so many random layers


@dataclass(eq=False, repr=False, kw_only=True)
class ELM(Learner):
    """Extreme learning machine: a random or searched sigmoid layer, then least squares."""

    name: ClassVar[str] = "elm"

    hidden: Annotated[int, Ge(1), Le(2000), "Hidden nodes"] = 20
    C: Annotated[float | None, Ge(1e-12), "Larger fits more closely; .inf is the plain ELM"] = None
    weights: Annotated[Floats | None, INTERNAL] = None  # node by node: its weights, then its bias

    def solve(self, problem: Problem) -> Solution:
        layer = self._layers(problem, 1)[0]
        beta = output_weights(layer, problem.X, problem.Y, 1 / self._C())
        hidden = Affine(layer[:, :-1].T.copy(), layer[:, -1].copy())
        return Solution(Chain((hidden, Activation("sigmoid"), Affine(beta))))

    def space(self, problem: Problem) -> Space:
        # C is held during a search, or it would run up to let the weights fit the judged rows.
        # Random layers ask for more shrinkage than a layer needs once every row has judged it.
        any_C, large_C = Range(1e-4, 1e6, log=True, grid=21), Range(3, 3e5, log=True, grid=11)
        held = any_C if small_blocks(problem.validation) is None else large_C
        return {
            "C": replace(any_C, before_search=held),
            "weights": Range(-1, 1, grid=0, size=self.hidden * (problem.X.shape[1] + 1)),
        }

    def objective(self, problem: Problem) -> Objective:
        errors_of = layer_errors(problem, self.hidden, plain=self._C() == inf)

        def errors(candidates: dict[str, Floats]) -> Floats:
            if "weights" in candidates:
                layers = candidates["weights"].reshape(-1, self.hidden, problem.X.shape[1] + 1)
                return errors_of(layers, np.full(len(layers), 1 / self._C()))
            ridges = 1 / candidates["C"]
            layers = self._layers(problem, TRIAL_LAYERS)
            found = errors_of(layers.repeat(len(ridges), axis=0), np.tile(ridges, len(layers)))
            return found.reshape(len(layers), -1).mean(axis=0)

        return errors

    def _C(self) -> float:
        return self.C or 10.0

    def _layers(self, problem: Problem, count: int) -> Floats:
        """The given layer, or else random ones, of which the first is the one to be fitted."""
        if self.weights is not None:
            return self.weights.reshape(1, self.hidden, -1)
        return random_layers(count, self.hidden, problem.X.shape[1], self.random_state)
