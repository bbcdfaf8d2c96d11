"""What every learner and reducer in the registry must do."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from geoml import registry
from geoml.estimators import estimator_of
from geoml.learners import gp
from geoml.learners.base import Learner, class_columns
from geoml.learners.boosting import GradientBoosting
from geoml.learners.forests import Forest
from geoml.learners.portfolio import processes
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.tuner import tune

# Small, and what some learners cannot do without.
SMALL = {"trees": 10, "expression": "a * x0", "start": {"a": 1}, "diameter": 6}
SPECIAL = {"peck": {"depth": 20}, "lightgbm": {"leaf": 2}}


def learners():
    for name in registry.names("learner"):
        component = registry.get("learner", name)
        if issubclass(component, Learner):
            settings = {k: v for k, v in SMALL.items() if k in registry.parameters(component)}
            settings |= SPECIAL.get(name, {})
            yield from (estimator_of(component)(task=task, **settings) for task in component.tasks)


def label(component):
    return f"{component.name} {getattr(component, 'task', '')}"


REDUCERS = [estimator_of(registry.get("reducer", name))() for name in registry.names("reducer")]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [*learners(), *REDUCERS], ids=label)
def test_scikit_learns_checks(estimator, monkeypatch):
    # The checks fit some sixty times and test the contract, so each fit is cut short.
    monkeypatch.setattr(gp, "MOST_STEPS", 1)
    monkeypatch.setattr(processes, "MOST_STEPS", 1)
    monkeypatch.setattr(processes, "MOST_LEARNING_ROWS", 50)
    if estimator.name == "auto":
        for kind in (Forest, GradientBoosting):
            monkeypatch.setattr(kind, "solve", with_one_tree(kind.solve))
    check_estimator(estimator)


def with_one_tree(solve):
    return lambda learner, problem: solve(replace(learner, trees=1), problem)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", list(learners()), ids=label)
def test_awkward_rows_are_tuned_and_fitted_quietly(learner):
    """Copied rows, a constant and a collinear input, a class of one row, and an absent class."""
    X = np.tile(np.random.default_rng(0).normal(size=(8, 2)), (2, 1))
    X = np.column_stack([X, np.zeros(16), X[:, 0]])
    labels = np.where(np.arange(16) == 3, 3, 2 * (X[:, 0] > 0))
    Y = X[:, :1] if learner.task == "regression" else class_columns(labels, 4)
    problem = Problem(X, Y, Validation.leaving_out(np.arange(16) % 8, folds=2))
    tuned = tune(learner, problem, None, np.random.default_rng(0))
    outputs = tuned.learner.solve(problem).predictor(X)
    assert outputs.shape == Y.shape and np.isfinite(outputs).all()
    if learner.task == "classification" and not learner.raw:
        assert 1 not in outputs.argmax(axis=1)
