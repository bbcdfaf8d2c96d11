"""Gradient boosting (Friedman 2001), and the base that it shares with XGBoost and LightGBM."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from math import ceil, log
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from annotated_types import Ge, Gt, Le

from geoml.arrays import Floats
from geoml.learners.base import Learner, Solution
from geoml.learners.baselines import mean_of
from geoml.learners.library import fit_quietly, from_logits, labels_of, one_class, sum_of_trees
from geoml.learners.portfolio.trees import boosting
from geoml.messages import Note
from geoml.predictors import Chain, Rescale, Trees
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space

# With fewer trees or a higher rate, a stand-in would err more than the model that it stands for.
STAND_IN_TREES, STAND_IN_RATE = 20, 0.35


@dataclass(eq=False, repr=False, kw_only=True)
class Boosting(Learner):
    """A sum of trees that a library fits, and that is saved as `Trees` to predict without it."""

    usual_rate: ClassVar[float] = 0.1  # the library's own default

    trees: Annotated[int, Ge(1), Le(10_000), "Number of trees"] = 100
    rate: Annotated[
        Annotated[float, Gt(0), Le(1)] | None, "Weight of each tree; 0.1 unless tuned"
    ] = None
    depth: Annotated[Annotated[int, Ge(1)] | None, "Depth of each tree; 3 unless tuned"] = None
    sample: Annotated[float, Gt(0), Le(1), "Share of the rows that each tree is fitted on"] = 1.0
    share: Annotated[float, Gt(0), Le(1), "Share of the inputs tried at a split"] = 1.0
    leaf: Annotated[int, Ge(1), "Fewest rows in a leaf"] = 1

    @abstractmethod
    def estimator(self, rows: int) -> Any:
        """The library's model for the task, not yet fitted."""

    @abstractmethod
    def trees_of(self, model: Any) -> Trees:
        """Convert a fitted model's trees. Each round of boosting has one tree for each output."""

    @abstractmethod
    def margins(self, model: Any, X: Floats) -> Floats:
        """The library's own sums of trees: its predictions, or for classes its logits."""

    def solve(self, problem: Problem) -> Solution:
        X, regression = problem.X, self.task == "regression"
        if not regression and one_class(problem):
            return Solution(mean_of(problem))
        present, labels = np.unique(labels_of(problem), return_inverse=True)
        model = fit_quietly(self.estimator(len(X)), X, problem.Y[:, 0] if regression else labels)

        # Each library starts from a constant of its own, which its output for one row reveals.
        margins = self.margins(model, X[:1]).reshape(1, -1)
        trees = _spread_over_outputs(self.trees_of(model), margins.shape[1])
        sums = Chain((trees, Rescale(offset=(margins - trees(X[:1]))[0])))
        no_split = Note(
            "{learner} found no split, so it predicts one value for all rows. "
            "On a small table, lower its `leaf`.",
            learner=self.name,
        )
        return Solution(
            sums if regression else from_logits(sums, present, problem),
            notes=() if (trees.columns >= 0).any() else (no_split,),
        )

    def stand_in(self) -> Self:
        """Fewer trees at a higher rate, which together learn as much as all the trees do."""
        rate = self.rate or self.usual_rate
        if rate >= STAND_IN_RATE:
            return self
        needed = ceil(self.trees * log(1 - rate) / log(1 - STAND_IN_RATE))
        trees = min(self.trees, max(STAND_IN_TREES, self.trees // 4, needed))
        return replace(self, trees=trees, rate=1 - (1 - rate) ** (self.trees / trees))

    def space(self, problem: Problem) -> Space:
        return {
            "rate": Range(0.01, 0.5, log=True, grid=0),
            "depth": Range(1, 8, integer=True, grid=0),
        }


def _spread_over_outputs(trees: Trees, outputs: int) -> Trees:
    """Make tree k add to output k modulo `outputs`, since each round has a tree for each class."""
    sizes = np.diff(trees.roots, append=len(trees.columns))
    output = np.repeat(np.arange(len(sizes)) % outputs, sizes)
    return replace(trees, values=trees.values * np.eye(outputs)[output])


@dataclass(eq=False, repr=False, kw_only=True)
class GradientBoosting(Boosting):
    """A sum of shallow trees, each fitted to the errors of those before."""

    name: ClassVar[str] = "gradient_boosting"
    reference: ClassVar[tuple[str, ...]] = ("friedman2001",)
    honours_monotone: ClassVar[bool] = True

    def solve(self, problem: Problem) -> Solution:
        if problem.monotone is None:
            return super().solve(problem)
        # The library's boosting cannot be constrained, but its trees can.
        rate, seed = self.rate or self.usual_rate, self.random_state
        return Solution(boosting(problem, self.trees, seed, rate, self.sample, **self._each_tree()))

    def estimator(self, rows: int) -> Any:
        from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

        regression = self.task == "regression"
        return (GradientBoostingRegressor if regression else GradientBoostingClassifier)(
            n_estimators=self.trees,
            learning_rate=self.rate or self.usual_rate,
            subsample=self.sample if rows > 1 else 1.0,  # one row cannot be sampled
            random_state=self.random_state,
            **self._each_tree(),
        )

    def trees_of(self, model: Any) -> Trees:
        trees = sum_of_trees(model.estimators_.ravel())
        return replace(trees, values=model.learning_rate * trees.values)

    def margins(self, model: Any, X: Floats) -> Floats:
        return model.predict(X) if self.task == "regression" else model.decision_function(X)

    def _each_tree(self) -> dict[str, float]:
        depth, share = self.depth or 3, float(self.share)
        return {"max_depth": depth, "max_features": share, "min_samples_leaf": self.leaf}
