"""Forests and boosting for the portfolio, from scikit-learn's single trees.

On a few hundred rows scikit-learn's ensembles spend more on checking and copying than on growing
trees, and its boosting cannot both sample rows and be monotone. The trees themselves keep to
`monotonic_cst`.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from geoml.arrays import Floats
from geoml.learners.library import sum_of_trees
from geoml.predictors import Chain, Predictor, Rescale
from geoml.tuning.problem import Problem


def forest(
    problem: Problem, trees: int, seed: int, bagged: bool = False, **settings: Any
) -> Predictor:
    """Extra trees, or with `bagged` a random forest. `settings` are those of the library's trees.

    For classes, splitting by the squared error of Y's columns is splitting by Gini impurity.
    """
    grower, rows = _Grower(problem, seed), len(problem.X)
    settings |= {"splitter": "best" if bagged else "random"}
    grown = []
    for _ in range(trees):
        counts = (
            np.bincount(grower.rng.randint(rows, size=rows), minlength=rows) if bagged else None
        )
        grown.append(grower.grow(problem.Y, counts, settings))
    return Chain((sum_of_trees(grown), Rescale(factor=1 / trees)))


def boosting(
    problem: Problem, trees: int, seed: int, rate: float, sample: float, **settings: Any
) -> Predictor:
    """Gradient boosting of the squared error. Each tree sees a share `sample` of the rows.

    A sum of monotone trees is monotone.
    """
    grower, level = _Grower(problem, seed), problem.Y.mean(axis=0)
    rest, grown = problem.Y - level, []
    for _ in range(trees):
        chosen = grower.rng.permutation(len(rest)) < sample * len(rest)
        grown.append(grower.grow(rest, chosen, settings))
        rest = rest - rate * grown[-1].tree_.predict(grower.X).reshape(rest.shape)
    summed = sum_of_trees(grown)
    return Chain((replace(summed, values=rate * summed.values), Rescale(offset=level)))


class _Grower:
    """Grows trees on a problem's inputs, which are converted once and not checked again."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.X = np.ascontiguousarray(problem.X, np.float32)
        self.monotone = problem.monotone
        self.rng = np.random.RandomState(seed)

    def grow(self, Y: Floats, row_weights: Any, settings: dict[str, Any]) -> Any:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        tree = DecisionTreeRegressor(random_state=self.rng, monotonic_cst=self.monotone, **settings)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            return tree.fit(self.X, Y, row_weights, check_input=False)
