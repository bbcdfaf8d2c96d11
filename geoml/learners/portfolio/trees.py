"""Forests and boosting for the portfolio, from scikit-learn's single trees.

On a few hundred rows scikit-learn's ensembles spend more on checking and copying than on growing
trees, and its boosting cannot both sample rows and be monotone. The trees themselves keep to
`monotonic_cst`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from geoml.arrays import Floats, Ints, Mask
from geoml.learners.library import sum_of_trees
from geoml.predictors import Chain, Predictor, Rescale
from geoml.tuning.problem import Problem


def forest(
    problem: Problem, trees: int, seed: int, bagged: bool = False, **settings: Any
) -> Predictor:
    """Extra trees, or with `bagged` a random forest. `settings` are those of the library's trees.

    For classes, splitting by the squared error of Y's columns is splitting by Gini impurity.
    """
    settings |= {"splitter": "best" if bagged else "random"}
    rng, rows, grown = np.random.RandomState(seed), len(problem.X), []
    with _grower(problem, rng, settings) as grow:
        for _ in range(trees):
            chosen = rng.randint(rows, size=rows) if bagged else np.arange(rows)
            grown.append(grow(chosen, problem.Y))
    return Chain((sum_of_trees(grown), Rescale(factor=1 / trees)))


def boosting(
    problem: Problem, trees: int, seed: int, rate: float, sample: float, **settings: Any
) -> Predictor:
    """Gradient boosting of the squared error. Each tree sees a share `sample` of the rows.

    A sum of monotone trees is monotone.
    """
    rng, level = np.random.RandomState(seed), problem.Y.mean(axis=0)
    X, rest, grown = np.ascontiguousarray(problem.X, np.float32), problem.Y - level, []
    with _grower(problem, rng, settings) as grow:
        for _ in range(trees):
            grown.append(grow(rng.permutation(len(rest)) < sample * len(rest), rest))
            rest = rest - rate * grown[-1].tree_.predict(X).reshape(rest.shape)
    summed = sum_of_trees(grown)
    return Chain((replace(summed, values=rate * summed.values), Rescale(offset=level)))


@contextmanager
def _grower(
    problem: Problem, rng: np.random.RandomState, settings: dict[str, Any]
) -> Iterator[Callable[[Ints | Mask, Floats], Any]]:
    """Gives a function that grows a tree on some rows of a target, without the library's checks."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    X = problem.X.astype(np.float32)
    settings = settings | {"random_state": rng, "monotonic_cst": problem.monotone}
    with config_context(skip_parameter_validation=True, assume_finite=True):
        yield lambda rows, Y: DecisionTreeRegressor(**settings).fit(
            X[rows], Y[rows], check_input=False
        )
