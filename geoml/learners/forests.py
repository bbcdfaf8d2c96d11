"""Random forest (Breiman 2001) and extra trees (Geurts et al. 2006), by scikit-learn."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

from annotated_types import Ge, Gt, Le

from geoml.learners.base import Learner, Solution
from geoml.learners.library import fit_quietly, from_shares, labels_of, sum_of_trees
from geoml.predictors import Chain, Rescale
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space

STAND_IN_TREES = 15  # their errors are a few per cent larger than a whole forest's


@dataclass(eq=False, repr=False, kw_only=True)
class Forest(Learner):
    """Without an optimizer, a forest keeps scikit-learn's defaults."""

    honours_monotone: ClassVar[bool] = True

    trees: Annotated[int, Ge(1), Le(10_000), "Number of trees"] = 100
    leaf: Annotated[Annotated[int, Ge(1)] | None, "Fewest rows in a leaf; 1 unless tuned"] = None
    share: Annotated[
        Annotated[float, Gt(0), Le(1)] | None,
        "Share of the inputs tried at a split; unless tuned, all (for classes, their square root)",
    ] = None

    @abstractmethod
    def estimator(self) -> Any:
        """scikit-learn's class for the task."""

    def solve(self, problem: Problem) -> Solution:
        model = self.estimator()(
            self.trees, min_samples_leaf=self.leaf or 1, random_state=self.random_state
        )
        if self.share is not None:
            model.set_params(max_features=float(self.share))
        if self.task == "regression":
            model.set_params(monotonic_cst=problem.monotone)
            trees = sum_of_trees(fit_quietly(model, problem.X, problem.Y[:, 0]).estimators_)
            return Solution(Chain((trees, Rescale(factor=1 / self.trees))))
        votes = sum_of_trees(fit_quietly(model, problem.X, labels_of(problem)).estimators_)
        return Solution(from_shares(votes, model.classes_, problem, total=self.trees))

    def stand_in(self) -> Self:
        return replace(self, trees=min(self.trees, STAND_IN_TREES))

    def space(self, problem: Problem) -> Space:
        return {
            "leaf": Range(1, 20, log=True, integer=True, grid=0),
            "share": Range(0.1, 1.0, grid=0),
        }


@dataclass(eq=False, repr=False, kw_only=True)
class RandomForest(Forest):
    """The mean of trees, each grown on a resample of the rows."""

    name: ClassVar[str] = "random_forest"
    reference: ClassVar[tuple[str, ...]] = ("breiman2001",)

    def estimator(self) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        return RandomForestRegressor if self.task == "regression" else RandomForestClassifier


@dataclass(eq=False, repr=False, kw_only=True)
class ExtraTrees(Forest):
    """The mean of trees that split at random thresholds."""

    name: ClassVar[str] = "extra_trees"
    reference: ClassVar[tuple[str, ...]] = ("geurts2006",)

    def estimator(self) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

        return ExtraTreesRegressor if self.task == "regression" else ExtraTreesClassifier
