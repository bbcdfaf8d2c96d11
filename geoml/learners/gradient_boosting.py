"""Gradient boosting (Friedman 2001)."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from geoml.arrays import Floats
from geoml.learners.base import Learner, Solution
from geoml.learners.library import fit_quietly, from_logits, labels_of, one_class, sum_of_trees
from geoml.learners.mean import mean_of
from geoml.predictors import Chain, Predictor, Rescale
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space


@dataclass(eq=False, repr=False, kw_only=True)
class GradientBoosting(Learner):
    """A sum of shallow trees, each fitted to the errors of those before."""

    name: ClassVar[str] = "gradient_boosting"

    trees: Annotated[int, Ge(1), Le(10_000), "Number of trees"] = 100
    rate: Annotated[
        Annotated[float, Gt(0), Le(1)] | None, "Weight of each tree; 0.1 unless tuned"
    ] = None
    depth: Annotated[Annotated[int, Ge(1)] | None, "Depth of each tree; 3 unless tuned"] = None
    sample: Annotated[float, Gt(0), Le(1), "Share of the rows that each tree is fitted on"] = 1.0
    share: Annotated[float, Gt(0), Le(1), "Share of the inputs tried at a split"] = 1.0
    leaf: Annotated[int, Ge(1), "Fewest rows in a leaf"] = 1

    def solve(self, problem: Problem) -> Solution:
        from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

        X, regression = problem.X, self.task == "regression"
        if not regression and one_class(problem):
            return Solution(mean_of(problem))
        model = (GradientBoostingRegressor if regression else GradientBoostingClassifier)(
            n_estimators=self.trees,
            learning_rate=self.rate or 0.1,
            max_depth=self.depth or 3,
            subsample=self.sample if len(X) > 1 else 1.0,  # one row cannot be sampled
            max_features=float(self.share),
            min_samples_leaf=self.leaf,
            random_state=self.random_state,
        )
        fit_quietly(model, X, problem.Y[:, 0] if regression else labels_of(problem))
        if regression:
            return Solution(_stages(model, X[:1], model.predict(X[:1])))
        logits = _stages(model, X[:1], model.decision_function(X[:1]))
        return Solution(from_logits(logits, model.classes_, problem))

    def space(self, problem: Problem) -> Space:
        return {
            "rate": Range(0.01, 0.5, log=True, grid=0),
            "depth": Range(1, 8, integer=True, grid=0),
        }


def _stages(model: Any, row: Floats, output: Floats) -> Predictor:
    """The model's raw outputs. Its starting constant is recovered from its output for one row."""
    stages = model.estimators_.ravel()  # a tree for each stage and output
    trees, outputs = sum_of_trees(stages), model.estimators_.shape[1]
    column = np.repeat(np.arange(len(stages)) % outputs, [s.tree_.node_count for s in stages])
    trees = replace(trees, values=model.learning_rate * trees.values * np.eye(outputs)[column])
    return Chain((trees, Rescale(offset=(output - trees(row))[0])))
