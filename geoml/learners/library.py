"""Fitting scikit-learn's models on a problem, and turning them into our predictor forms."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from geoml.arrays import Ints
from geoml.predictors import Activation, Affine, Chain, Predictor, Trees
from geoml.tuning.problem import Problem


def fit_quietly(model: Any, X: Any, y: Any) -> Any:
    """A fit that stops at its limit of steps is judged by validation like any other."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return model.fit(X, y)


def labels_of(problem: Problem) -> Ints:
    return problem.Y.argmax(axis=1)


def one_class(problem: Problem) -> bool:
    """Whether all rows are of one class, which most of the library's classifiers refuse."""
    return bool(np.ptp(labels_of(problem)) == 0)


def from_shares(shares: Predictor, present: Ints, problem: Problem, total: int = 1) -> Predictor:
    """Shares p of the classes present, out of `total`, as 2p - 1 for every class.

    That is the scale of the problem's columns, so that the squared error is a Brier score.
    """
    return Chain((shares, Affine(np.eye(problem.Y.shape[1])[present] * (2 / total), -1.0)))


def from_logits(logits: Predictor, present: Ints, problem: Problem) -> Predictor:
    # Of two classes the library scores only the second, against 0 for the first.
    padding = (Affine(np.array([[0.0, 1.0]])),) if len(present) == 2 else ()
    return from_shares(Chain((logits, *padding, Activation("softmax"))), present, problem)


def sum_of_trees(estimators: Sequence[Any]) -> Trees:
    trees = [estimator.tree_ for estimator in estimators]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]], dtype=np.int32)
    children = [
        np.column_stack([tree.children_left, tree.children_right]).astype(np.int32) + root
        for tree, root in zip(trees, roots, strict=True)
    ]
    return Trees(
        roots,
        np.concatenate([tree.feature for tree in trees], dtype=np.int32),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate(children),
        np.concatenate([tree.value.reshape(tree.node_count, -1) for tree in trees]),
    )
