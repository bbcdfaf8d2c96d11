"""The extreme learning machine: plain (Huang et al. 2006), or with a ridge (Huang et al. 2012).

The hidden layer is H = sigmoid(X W + b), (rows, nodes), and the prediction is H beta. The plain ELM
has beta = pinv(H) Y, and the other beta = (H'H + I/C)^-1 H'Y.
"""

from dataclasses import dataclass, replace
from math import inf
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from geoml.arrays import Floats
from geoml.learners.base import Learner, Solution
from geoml.learners.elm_layer import output_weights, random_layers
from geoml.learners.elm_objective import (
    ROWS_AT_ONCE,
    FoldErrors,
    LayerErrors,
    LeftOutErrors,
    PlainErrors,
    TrainingErrors,
)
from geoml.predictors import Activation, Affine, Chain
from geoml.registry import INTERNAL
from geoml.tuning.problem import Problem, small_blocks
from geoml.tuning.space import SHRINKAGE, Objective, Range, Space

TRIAL_LAYERS = 3  # C is chosen by the mean error of so many random layers


@dataclass(eq=False, repr=False, kw_only=True)
class ELM(Learner):
    """Extreme learning machine: a random or searched sigmoid layer, then least squares."""

    name: ClassVar[str] = "elm"
    reference: ClassVar[tuple[str, ...]] = ("huang2006",)

    hidden: Annotated[int, Ge(1), Le(2000), "Hidden nodes"] = 20
    C: Annotated[float | None, Ge(1e-12), "Larger fits more closely; .inf is the plain ELM"] = None
    shrinkage: Annotated[
        float | None, Ge(0), Le(1), "Pull to the mean, 0 to 1; chosen after a search if `C` is open"
    ] = None
    weights: Annotated[Floats | None, INTERNAL] = None  # node by node: its weights, then its bias

    def solve(self, problem: Problem) -> Solution:
        layer = self._layers(problem, 1)[0]
        beta = output_weights(layer, problem.X, problem.Y, 1 / self._C())
        beta = beta * (1 - (self.shrinkage or 0))
        hidden = Affine(layer[:, :-1].T.copy(), layer[:, -1].copy())
        return Solution(Chain((hidden, Activation("sigmoid"), Affine(beta))))

    def space(self, problem: Problem) -> Space:
        # C is chosen before the weights are searched. Otherwise the search would raise it, to
        # overfit the validation rows. On few rows, random layers prefer a C so small that no search
        # could improve on them. So C starts higher there, and `shrinkage` corrects the overfit.
        any_C, large_C = Range(1e-4, 1e6, log=True, grid=21), Range(3, 3e5, log=True, grid=11)
        held = any_C if small_blocks(problem.validation) is None else large_C
        space = {
            "C": replace(any_C, before_search=held),
            "weights": Range(-1, 1, grid=0, size=self.hidden * (problem.X.shape[1] + 1)),
        }
        if self.C is None and problem.Y.shape[1] == 1:
            space["shrinkage"] = SHRINKAGE
        return space

    def objective(self, problem: Problem) -> Objective:
        errors_of = self._layer_errors(problem)

        def errors(candidates: dict[str, Floats]) -> Floats:
            if "weights" in candidates:
                layers = candidates["weights"].reshape(-1, self.hidden, problem.X.shape[1] + 1)
                return errors_of(layers, np.full(len(layers), 1 / self._C()))
            ridges = 1 / candidates["C"]
            layers = self._layers(problem, TRIAL_LAYERS)
            found = errors_of(layers.repeat(len(ridges), axis=0), np.tile(ridges, len(layers)))
            return found.reshape(len(layers), -1).mean(axis=0)

        return errors

    def _layer_errors(self, problem: Problem) -> LayerErrors:
        """The quickest way of scoring that suits the problem's validation."""
        rows, blocks, plain = len(problem.X), small_blocks(problem.validation), self._C() == inf
        # A plain ELM that can pass through every row has no closed form.
        if blocks is not None and not (plain and rows < self.hidden + blocks[-1].shape[1]):
            return LeftOutErrors(problem, self.hidden, blocks)
        if [len(side) for fold in problem.validation.folds for side in fold] != [rows, rows]:
            return FoldErrors(problem, self.hidden)
        if plain and problem.Y.shape[1] == 1 and self.hidden < rows <= ROWS_AT_ONCE:
            return PlainErrors(problem, self.hidden)
        return TrainingErrors(problem, self.hidden)

    def _C(self) -> float:
        return self.C or 10.0

    def _layers(self, problem: Problem, count: int) -> Floats:
        """The given layer, or else random ones, of which the first is the one to be fitted."""
        if self.weights is not None:
            return self.weights.reshape(1, self.hidden, -1)
        return random_layers(count, self.hidden, problem.X.shape[1], self.random_state)
