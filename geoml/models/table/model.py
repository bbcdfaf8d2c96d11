"""A fitted model of one target of a table."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats
from geoml.data.rows import Rows
from geoml.evaluation.bands import Band, Calibration, Predictions
from geoml.evaluation.probabilities import ClassCalibration
from geoml.features.base import Features
from geoml.messages import InputError, Note
from geoml.models.base import Doubt, InputRanges, Lesson, Model, RowFunction
from geoml.models.encoding import Inputs, as_inputs, take
from geoml.models.table.distance import distance_from
from geoml.models.table.fitting import Refit, RowModel
from geoml.models.validation import calibration_folds
from geoml.predictors import Predictor

WITHOUT_ROWS = (
    "this model was saved by an earlier geoml, without the training rows that this command "
    "needs. Run its config again, and use the new run."
)


@dataclass(frozen=True, kw_only=True, repr=False)
class TableModel(Model, saved_as="TableModel"):
    """Predicts each row from its own inputs, with a model for each point."""

    axis = "cases"

    points: dict[str, RowModel]  # one, under "", where the table has no points
    features: Features | None
    logged: bool  # the logarithm of the target was learned
    ordered: bool = False  # the classes run from least to most severe
    timed: bool = False
    refit: Refit | None = None  # None if it was saved without its training rows
    distance: Predictor | None = None  # of a small table: from the encoded inputs to the `scale`

    def predict(self, rows: Rows) -> pd.DataFrame:
        inputs = as_inputs(self._input_table(rows))
        scores = [f"score_{k}" for k in range(len(self.classes))]
        columns = {name: np.full(len(rows), np.nan) for name in ("predicted", *scores)}
        for point, own in rows.by_point().items():
            if point in self.points:
                for name, values in self._outputs(self.points[point], take(inputs, own)).items():
                    columns.setdefault(name, np.full(len(rows), np.nan))[own] = values
        return pd.DataFrame(rows.labels() | columns)

    def learn(self, lesson: Lesson) -> tuple[Self, pd.DataFrame]:
        """The new cases are all predicted first, since they have no order."""
        asked = self.detached(lesson.known).take(lesson.asked)
        fitter, training = self._refit().prepare(lesson.known)
        points = {point: fitted for point, (fitted, _) in fitter.fit(training)[0].items()}
        model = replace(
            self,
            points=points,
            distance=self.distance and distance_from(fitter.encoded(points[""], training.rows)),
            features=fitter.features,
            possible=fitter.possible_values(training.rows),
        )
        return model, self.predict(asked).assign(measured=asked.measured)

    def detached(self, rows: Rows) -> Rows:
        return self.features.detached(rows) if self.features else rows

    def cross_fits(self, known: Rows) -> list[tuple[Model, Rows]]:
        fitter, training = self._refit().prepare(known)
        training, folds = replace(training, final=False), list[tuple[Model, Rows]]()
        for fitted, held in calibration_folds(fitter.sample, training, level=0.99):
            fits, _ = fitter.fit(replace(training, rows=fitted))
            points = {point: model for point, (model, _) in fits.items()}
            folds.append((replace(self, points=points, distance=None), fitter.sample.rows(held)))
        return folds

    def inputs(self, point: str | None = None) -> InputRanges:
        if point is None:
            return next(iter(self.points.values())).measured.columns
        return self.points[point].measured.columns if point in self.points else {}

    def row_functions(self) -> dict[str, RowFunction]:
        remarks = self.features.definitions() if self.features else ()
        return {p: RowFunction(m.encoder, m.deciding, remarks) for p, m in self.points.items()}

    @property
    def learns_logarithms(self) -> bool:
        return self.logged

    def fit_band(self, checks: Predictions, level: float) -> Calibration:
        if self.classes:
            return ClassCalibration.fit(checks, self.classes, self.ordered)
        if self.distance and not self.logged:
            return Band.of_few(checks)
        return Band.fit(checks, self.logged, symmetric=self.timed)

    @property
    def uses_neighbours(self) -> bool:
        return bool(self.features and self.features.draws_on_other_rows)

    def doubts(self, rows: Rows) -> list[Doubt]:
        unknown = ~np.isin(rows.points, np.array(list(self.points), object))
        of_features = (
            self.features.doubts(rows.frame, self.any_outside_range(rows)) if self.features else []
        )
        return [(Note("there is no model of this point"), unknown), *of_features]

    def _input_table(self, rows: Rows) -> pd.DataFrame:
        if self.features is None:
            return rows.frame[list(self.inputs())] if self.points else rows.frame[[]]
        return self.features.for_rows(rows)

    def _refit(self) -> Refit:
        if self.refit is None:
            raise InputError(WITHOUT_ROWS)
        return self.refit

    def _outputs(self, model: RowModel, inputs: Inputs) -> dict[str, Floats]:
        X = model.encoder(inputs)
        outputs = model.predictor(X)
        columns = read_outputs(outputs, self.possible)
        if model.balance:
            columns["predicted"] = read_outputs(model.balance(outputs), self.possible)["predicted"]
        if self.distance:
            columns["scale"] = self.distance(X)[:, 0]
        if model.deviation is None or self.classes:
            return columns
        return columns | {"sd": (model.deviation(X) * (outputs if self.logged else 1))[:, 0]}


def read_outputs(outputs: Floats, possible: tuple[float, float]) -> dict[str, Floats]:
    """A predictor's outputs as the columns of a table of predictions."""
    # NaN, as of a formula that is undefined there, passes as no prediction.
    if np.isinf(outputs).any():
        raise FloatingPointError("the model's predictions are not finite")
    if outputs.shape[1] > 1:
        best = np.where(np.isnan(outputs[:, 0]), np.nan, outputs.argmax(axis=1))
        return {"predicted": best} | {f"score_{k}": each for k, each in enumerate(outputs.T)}
    floor, ceiling = (np.full(len(outputs), end) for end in possible)
    return {"predicted": outputs[:, 0].clip(floor, ceiling), "floor": floor, "ceiling": ceiling}


def class_labels(positions: Floats, classes: tuple[str, ...]) -> NDArray[Any]:
    """The classes at some positions; blank for NaN."""
    return np.array([*classes, ""], object)[np.nan_to_num(positions, nan=-1).astype(int)]
