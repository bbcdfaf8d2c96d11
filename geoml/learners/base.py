"""The contract of a learner, which also makes it a scikit-learn estimator."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from geoml.arrays import Floats, Ints, Task
from geoml.messages import Note
from geoml.predictors import Predictor
from geoml.registry import INTERNAL
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.space import Objective, Space


@dataclass(frozen=True)
class Solution:
    predictor: Predictor  # to the columns of Y; for classes the largest output wins
    deviation: Predictor | None = None  # to the predictive standard deviation, where there is one
    # Written to the run folder by name. A `row` column holds positions in the problem.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def class_columns(labels: Ints, classes: int) -> Floats:
    return np.where(labels[:, None] == np.arange(classes), 1.0, -1.0)


@dataclass(eq=False, repr=False, kw_only=True)
class Learner(BaseEstimator, ABC):
    """A learner with fixed settings. One left at None is the tuner's to choose."""

    name: ClassVar[str]
    tasks: ClassVar[tuple[Task, ...]] = ("regression", "classification")
    raw: ClassVar[bool] = False  # reads named inputs in their own units: no scaling, no reducer

    task: Annotated[Task, INTERNAL] = "regression"
    random_state: Annotated[int, INTERNAL] = 0

    @abstractmethod
    def solve(self, problem: Problem) -> Solution:
        """Fit on all rows of the problem. A setting still at None takes a rule of thumb."""

    def space(self, problem: Problem) -> Space:
        """Every setting that can be tuned; the tuner skips those that are not None."""
        return {}

    def objective(self, problem: Problem) -> Objective | None:
        """A faster way to the validation error of many candidates than refitting each."""
        return None

    def check(self, rows: int, inputs: tuple[str, ...], classes: tuple[str, ...]) -> None:
        """Raise InputError, before any training, for data that the learner cannot take."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        regression = self.task == "regression"
        inputs, target = validate_data(self, X, y, dtype=np.float64, y_numeric=regression)
        if regression:
            Y = target.astype(np.float64)[:, None]
        else:
            check_classification_targets(target)
            self.classes_, labels = np.unique(target, return_inverse=True)
            Y = class_columns(labels, len(self.classes_))
        names = tuple(getattr(self, "feature_names_in_", ()))
        validation = Validation.leaving_out(np.arange(len(Y)))
        self.solution_ = self.solve(Problem(inputs, Y, validation, names))
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        outputs = self.solution_.predictor(validate_data(self, X, dtype=np.float64, reset=False))
        return outputs[:, 0] if self.task == "regression" else self.classes_[outputs.argmax(axis=1)]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R2, or accuracy for classes."""
        mixin = RegressorMixin if self.task == "regression" else ClassifierMixin
        return mixin.score(self, X, y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.task == "regression":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags
