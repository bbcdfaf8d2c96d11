"""geoml as scikit-learn estimators.

`Regressor` and `Classifier` are a whole recipe, which is scaled and tuned as in a run. Each learner
and reducer is also here by itself, with fixed settings: `from geoml.estimators import KELM`.
They live apart from the algorithms because importing scikit-learn takes longer than many runs.
"""

from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from geoml import registry
from geoml.arrays import Floats
from geoml.config.load import read_document, validate
from geoml.data.dataset import Dataset
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.data.time_order import free_name
from geoml.evaluation.bands import USUAL_LEVEL
from geoml.evaluation.probabilities import ClassCalibration
from geoml.learners.base import Learner, class_columns
from geoml.messages import InputError
from geoml.models.method import Training
from geoml.models.table.method import TableMethod
from geoml.models.validation import FEWEST_TRAINING_ROWS
from geoml.reading.cells import as_cell, as_text
from geoml.reading.settings import refuse_beyond
from geoml.reducers.base import Reducer
from geoml.scaling import spans_decades
from geoml.study.recipes import main_recipe
from geoml.tuning.problem import Problem, Validation

Block = str | dict[str, Any] | None  # a component, as a config gives it


class _WholeRecipe(BaseEstimator):
    """The parameters are a config's keys for one model, and `random_state` is its seed."""

    def __init__(
        self,
        learner: Block = "auto",
        *,
        reducer: Block = None,
        optimizer: Block = None,
        scale: str | None = None,
        target_scale: str | None = None,
        log_target: bool | None = None,
        trend: bool = False,
        balance: bool = False,
        plugins: registry.Plugins = (),
        random_state: int | None = 0,
    ) -> None:
        self.learner = learner
        self.reducer = reducer
        self.optimizer = optimizer
        self.scale = scale
        self.target_scale = target_scale
        self.log_target = log_target
        self.trend = trend
        self.balance = balance
        self.plugins = plugins
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        """Also takes one setting of a component, as in `learner__hidden=20`."""
        super().set_params(**{key: value for key, value in params.items() if "__" not in key})
        for key in (key for key in params if "__" in key):
            part, _, setting = key.partition("__")
            block = getattr(self, part, None)
            block = block if isinstance(block, dict) else {"name": block}
            super().set_params(**{part: block | {setting: params[key]}})
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, inputs: pd.DataFrame, y: NDArray[Any], classes: tuple[str, ...] = ()) -> None:
        registry.use(self.plugins)
        check_consistent_length(inputs, y)
        settings = self.get_params()
        del settings["plugins"]
        seed = check_random_state(settings.pop("random_state")).randint(2**31 - 1)
        config = validate(read_document(settings | {"dataset": {"path": "X", "target": "y"}}))
        target, rows = free_name("y", inputs.columns), np.arange(len(y))
        data = Dataset(
            inputs.assign(**{target: y}),
            rows,
            tuple(inputs),
            (target,),
            task="classification" if classes else "regression",
            classes={target: classes} if classes else {},
        )
        recipe = main_recipe(config)
        if not classes and y.all() and spans_decades(y):
            recipe = recipe.for_decades()
        method = TableMethod(recipe, Sample.of(data, target, rows >= 0))
        training = Training(rows, "shuffled", seed)
        fit = method.fit(training)
        self.model_, self.settings_, self.tables_ = fit.model, fit.records[""], fit.tables
        if classes:
            held = fit.held_out(USUAL_LEVEL) if fit.held_out else None
            self.calibration_ = None if held is None else ClassCalibration.fit(held, classes, False)

    def _inputs(self, X: Any, fitting: bool) -> pd.DataFrame:
        """Numbers as floats, and a frame's other columns as text. Gaps are NaN."""
        fewest = FEWEST_TRAINING_ROWS if fitting else 1
        checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": fewest, "dtype": float}
        X = X if isinstance(X, pd.DataFrame) else check_array(X, **checks)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
        frame = pd.DataFrame(X).set_axis(names, axis=1).reset_index(drop=True).infer_objects()
        if fitting:
            if dated := list(frame.select_dtypes(["datetime", "datetimetz", "timedelta"])):
                raise InputError(f"'{dated[0]}' holds times. Drop it, or turn it into a number.")
            self.categories_ = list(frame.select_dtypes(exclude=["number", "bool"]))
        numbers = frame.drop(columns=self.categories_).astype(float)
        check_array(numbers.to_numpy(), **checks, ensure_min_features=0)
        labels = frame[self.categories_].astype(object).map(lambda c: as_text(as_cell(c)))
        for name, cells in labels.items() if fitting else ():
            refuse_beyond("categories", cells.nunique(), f"'{name}'", "If it is an id, drop it.")
        return numbers.join(labels)[frame.columns]

    def _predictions(self, X: ArrayLike) -> pd.DataFrame:
        check_is_fitted(self)
        frame = self._inputs(X, fitting=False)
        unknown, points = np.full(len(frame), np.nan), np.full(len(frame), "", object)
        return self.model_.predict(Rows(frame, unknown, points, None))


class Regressor(RegressorMixin, _WholeRecipe):
    """A recipe for a numeric target, such as `Regressor("elm", reducer="pca", optimizer="hho")`.

    X may be a data frame with categories and gaps. After `fit`, `settings_` has what was tuned,
    and `tables_` the tables of a run's trial, such as "convergence".
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        target = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float)
        if self.balance:
            raise InputError("balance is for classes. Use Classifier, or remove it.")
        self._fit(self._inputs(X, fitting=True), target)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._predictions(X)["predicted"].to_numpy(copy=True)


class Classifier(ClassifierMixin, _WholeRecipe):
    """Like `Regressor`, for classes. Its probabilities are calibrated on held-out rows."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        target = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None)
        inputs = self._inputs(X, fitting=True)
        check_classification_targets(target)
        self.classes_, labels = np.unique(target, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds only one class, so there is nothing to learn.")
        self._fit(inputs, self.classes_.astype(str)[labels], tuple(map(str, self.classes_)))
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positions = self._predictions(X)["predicted"].to_numpy(int)
        return self.classes_[positions]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`. `balance` does not change it."""
        predictions = self._predictions(X)
        if self.calibration_ is None:
            raise InputError("there were too few training rows to calibrate probabilities.")
        return self.calibration_.probabilities(predictions)


class _Supervised(BaseEstimator, Learner):
    """Nothing is scaled or tuned here. For classes, pass `task="classification"`."""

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
        solution = self.solve(Problem(inputs, Y, validation, names))
        self.solution_ = replace(solution, held_out=None)  # a closure, which could not be pickled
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
            tags.estimator_type = "regressor"
            tags.regressor_tags = RegressorTags(poor_score=self.naive)
        else:
            tags.estimator_type = "classifier"
            tags.classifier_tags = ClassifierTags(poor_score=self.naive)
        return tags


class _Transforming(TransformerMixin, BaseEstimator, Reducer):
    def fit(self, X: ArrayLike, y: object = None) -> Self:
        inputs = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.reduction_ = self.reduce(inputs, tuple(f"x{j}" for j in range(inputs.shape[1])))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.reduction_.projection(validate_data(self, X, dtype=np.float64, reset=False))


@cache
def estimator_of(component: type) -> type:
    """The estimator class of a learner's or reducer's class."""
    contract = _Supervised if issubclass(component, Learner) else _Transforming
    members = {"__module__": __name__, "__doc__": component.__doc__}
    return type(component)(component.__name__, (component, contract), members)


_COMPONENTS = [*registry.components("learner").values(), *registry.components("reducer").values()]
globals().update(
    {c.__name__: estimator_of(c) for c in _COMPONENTS if issubclass(c, Learner | Reducer)}
)
