"""Fit models of scikit-learn, XGBoost and LightGBM, and convert them to saveable predictors."""

import warnings
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from geoml.arrays import Floats, Ints
from geoml.learners.base import Learner, Solution, class_columns
from geoml.learners.baselines import mean_of
from geoml.predictors import Activation, Affine, Chain, Predictor, Trees
from geoml.tuning.problem import Problem

LEAF = -1  # in place of the input that a tree's node tests


@dataclass(eq=False, repr=False, kw_only=True)
class ScikitLearner(Learner):
    """Any estimator with scikit-learn's `fit` and `predict`. It is scored, but cannot be saved."""

    @abstractmethod
    def estimator(self) -> Any:
        """A new estimator for `self.task`. Its `random_state` is set, if it is left at None."""

    def solve(self, problem: Problem) -> Solution:
        model = self.estimator()
        for key, value in getattr(model, "get_params", dict)().items():
            if key.endswith("random_state") and value is None:
                model.set_params(**{key: self.random_state})
        if self.task == "regression":
            fit_quietly(model, problem.X, problem.Y[:, 0])
            return Solution(cast(Predictor, partial(_values, model)))
        if one_class(problem):
            return Solution(mean_of(problem))
        # Some libraries want the classes numbered without a gap.
        present, labels = np.unique(labels_of(problem), return_inverse=True)
        fit_quietly(model, problem.X, labels)
        shares = cast(Predictor, partial(_shares, model, len(present)))
        return Solution(from_shares(shares, present, problem))


def _values(model: Any, X: Floats) -> Floats:
    return np.reshape(model.predict(X), (-1, 1))


def _shares(model: Any, classes: int, X: Floats) -> Floats:
    """A classifier's probabilities or, if it has none, 1 for the class that it predicts."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    return (class_columns(np.ravel(model.predict(X)), classes) + 1) / 2


def fit_quietly(model: Any, X: Any, y: Any) -> Any:
    """Fit without warnings: validation will show whether a fit that stopped early is any good."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return model.fit(X, y)


def labels_of(problem: Problem) -> Ints:
    return problem.Y.argmax(axis=1)


def one_class(problem: Problem) -> bool:
    """Whether all rows are of one class, which most of the library's classifiers refuse."""
    return bool(np.ptp(labels_of(problem)) == 0)


def from_shares(shares: Predictor, present: Ints, problem: Problem, total: int = 1) -> Predictor:
    """Convert votes for the classes `present`, out of `total`, to 2p - 1 for every class.

    That is the scale of the problem's columns, so that the squared error is a Brier score.
    """
    return Chain((shares, Affine(np.eye(problem.Y.shape[1])[present] * (2 / total), -1.0)))


def from_logits(logits: Predictor, present: Ints, problem: Problem) -> Predictor:
    """Convert logits of the classes `present` to 2p - 1 for every class."""
    # Of two classes the library scores only the second, against 0 for the first.
    padding = (Affine(np.array([[0.0, 1.0]])),) if len(present) == 2 else ()
    return from_shares(Chain((logits, *padding, Activation("softmax"))), present, problem)


def one_tree(
    columns: ArrayLike, thresholds: ArrayLike, left: ArrayLike, right: ArrayLike, values: ArrayLike
) -> Trees:
    """Build a tree from arrays with an entry for each node. The first node is the root."""
    children = np.column_stack([left, right]).astype(np.int32)
    return Trees(
        np.zeros(1, np.int32),
        np.asarray(columns, np.int32),
        np.asarray(thresholds, float),
        children,
        np.asarray(values, float).reshape(len(children), -1),
    )


def joined_trees(trees: Sequence[Trees]) -> Trees:
    """The sum of single trees, with their nodes numbered in one sequence."""
    roots = np.cumsum([0] + [len(tree.columns) for tree in trees[:-1]], dtype=np.int32)
    return Trees(
        roots,
        np.concatenate([tree.columns for tree in trees]),
        np.concatenate([tree.thresholds for tree in trees]),
        np.concatenate([tree.children + root for tree, root in zip(trees, roots, strict=True)]),
        np.concatenate([tree.values for tree in trees]),
    )


def sum_of_trees(estimators: Sequence[Any]) -> Trees:
    """The sum of scikit-learn's fitted trees."""
    trees = [
        one_tree(tree.feature, tree.threshold, tree.children_left, tree.children_right, tree.value)
        for tree in (estimator.tree_ for estimator in estimators)
    ]
    return joined_trees(trees)
