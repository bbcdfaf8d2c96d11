"""A weighted portfolio of models, with nothing to tune."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.learners.base import Learner, Solution
from geoml.learners.baselines import mean_of
from geoml.learners.portfolio.members import FORESTS, members_for
from geoml.predictors import WeightedSum
from geoml.tuning.problem import Folds, Problem, enough_folds

# Added to each member's own squared error, as a share of it. At 0 the weights would chase the
# noise of a small table; at infinity they would ignore how the members' errors cancel.
SHRINKAGE = 0.5
FEW_ERRORS = 100  # with more, the largest errors are less and less a matter of chance
LEAST_WEIGHT = 0.01  # a member with less is not worth fitting and saving


@dataclass(eq=False, repr=False, kw_only=True)
class Auto(Learner):
    """Kernel models, trees and networks, weighted by their errors on validation rows."""

    mixes_series: ClassVar[bool] = True
    name: ClassVar[str] = "auto"
    reference: ClassVar[tuple[str, ...]] = (
        "rasmussen2006",
        "geurts2006",
        "breiman2001",
        "friedman2001",
        "rumelhart1986",
    )
    follows_drives: ClassVar[bool] = True
    chooses_logarithm: ClassVar[bool] = True
    honours_monotone: ClassVar[bool] = True

    def solve(self, problem: Problem) -> Solution:
        if not all(len(training) for training, _ in problem.validation.folds):
            return Solution(mean_of(problem))  # a single row leaves nothing to validate on
        portfolio = Portfolio(problem, self.random_state)
        errors = np.concatenate(portfolio.errors(enough_folds(problem.validation.folds)))
        weights, rows = portfolio.weights(errors), np.arange(len(problem.X))
        fitters = zip(portfolio.fitters.values(), weights, strict=True)
        parts = tuple(fit(rows) for fit, weight in fitters if weight > 0)
        table = {
            "member": list(portfolio.fitters),
            "weight": weights,
            "validation_rmse": _rms(errors),
        }
        return Solution(
            WeightedSum(parts, tuple(weights[weights > 0].tolist())),
            tables={"portfolio": pd.DataFrame(table)},
            held_out=portfolio.held_out,
        )


class Portfolio:
    """The members for one problem, and their errors on rows that they were not fitted on."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem = problem
        self.fitters = {name: each(problem, seed) for name, each in members_for(problem).items()}
        self._known: dict[tuple[bytes, bytes], Floats] = {}

    def errors(self, folds: Folds) -> list[Floats]:
        """For each fold, predicted minus measured, as (its rows x outputs, members)."""
        return [self._fold_errors(training, held) for training, held in folds]

    def weights(self, errors: Floats) -> Floats:
        eligible = np.ones(len(self.fitters), bool)
        if self.problem.Y.shape[1] > 1:
            # A smooth member that does not beat the forests would only blur their boundaries.
            forests, rmse = np.isin(list(self.fitters), FORESTS), _rms(errors)
            eligible = forests | (rmse < rmse[forests].min())
        elif not self.problem.timed:
            # The rows that every member misses by far count for less. Otherwise the few largest
            # values of a target such as a permeability would decide the weights by chance.
            misses = _rms(errors.T)[:, None] + 1e-12
            errors = errors / (1 + misses / misses.mean()) ** min(1, FEW_ERRORS / len(errors))
        weights = np.zeros(len(eligible))
        weights[eligible] = stacking_weights(errors[:, eligible])
        return weights

    def held_out(self, folds: Folds) -> list[Floats]:
        """The blend's outputs for each fold, with weights that were learned on the other folds."""
        errors, outputs = self.errors(folds), []
        for k, (_, held) in enumerate(folds):
            # A single fold has so many rows that fitting a few weights on it does not overfit.
            weights = self.weights(np.concatenate(errors[:k] + errors[k + 1 :] or errors))
            outputs.append(self.problem.Y[held] + (errors[k] @ weights).reshape(len(held), -1))
        return outputs

    def _fold_errors(self, training: Ints, held: Ints) -> Floats:
        key = training.tobytes(), held.tobytes()
        if key not in self._known:
            X, Y = self.problem.X[held], self.problem.Y[held]
            errors = [(fit(training)(X) - Y).ravel() for fit in self.fitters.values()]
            self._known[key] = np.column_stack(errors)
        return self._known[key]


def stacking_weights(errors: Floats) -> Floats:
    """Weights of sum 1, none negative, that minimise the shrunk squared error of the blend.

    `errors` has a column for each member.
    """
    lengths = np.linalg.norm(errors, axis=0) + 1e-12
    # The last row asks for a sum of 1. It holds only roughly, so the weights are rescaled after.
    shrunk = np.vstack([errors, np.diag(SHRINKAGE**0.5 * lengths)]) / lengths.min()
    system = np.vstack([shrunk, np.ones(len(lengths))])
    from scipy.optimize import nnls

    weights = nnls(system, np.append(np.zeros(len(shrunk)), 1.0))[0]
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0
    return weights / weights.sum()


def _rms(errors: Floats) -> Floats:
    return np.sqrt(np.mean(errors**2, axis=0))
