"""A recipe applied to monitoring points: one model a point, scored by steps ahead."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from geoml.arrays import Ints, Mask
from geoml.features.columns import measured_column
from geoml.features.lags import Lags
from geoml.forecasting.base import Fitted, Forecaster, NotApplicable
from geoml.forecasting.calibration import SeriesCalibration
from geoml.forecasting.lagged import FEWEST_EXAMPLES, lag_problem
from geoml.forecasting.model import PointModel, SeriesModel
from geoml.forecasting.recursion import Recursion
from geoml.forecasting.series import MOST_STEPS, Series
from geoml.forecasting.spikes import spikes
from geoml.messages import InputError, Note, listing
from geoml.modelling.method import Fit, Method, Training
from geoml.modelling.pipeline import check_pipeline, fit_pipeline
from geoml.modelling.recipe import Recipe
from geoml.modelling.sample import Sample
from geoml.modelling.validation import inner_validation

FAR_STEPS = 30  # a saved model's intervals are calibrated this far ahead, where the record allows
FAR_ROWS = 250  # of one point, beyond the horizon that is scored


class SeriesMethod(Method):
    def __init__(self, recipe: Recipe, sample: Sample, step: float | None, horizon: int) -> None:
        super().__init__(recipe, sample)
        self.step, self.horizon = step, horizon
        self.forecaster = recipe.learner if isinstance(recipe.learner, Forecaster) else None
        self.lags = recipe.features if isinstance(recipe.features, Lags) else Lags()
        self._check_settings()
        assert sample.days is not None and sample.data.time is not None
        self.days, self.time = sample.days, sample.data.time
        self.series: dict[str, Series] = {}
        self.readings = np.zeros(len(self.days), bool)
        self._read_points()
        if self.forecaster:
            self.forecaster.check(list(self.series.values()))
        else:
            self._check_lags()

    def fit(self, training: Training) -> Fit:
        models, tables = {}, []
        records: dict[str, dict[str, Any]] = {}
        notes: list[Note] = []
        unsuited = defaultdict(list)
        for point, rows in self.sample.by_point(
            training.rows[self.readings[training.rows]]
        ).items():
            series = replace(self.series[point], days=self.days[rows], values=self.sample.y[rows])
            step = self.step or series.spacing()
            abnormal = self._abnormal(series)
            if abnormal.any():
                tables.append((point, {"outliers": self._cells(rows[abnormal])}))
            kept = series.take(~abnormal)
            try:
                fitted = self._fit_point(kept, step, replace(training, rows=rows[~abnormal]))
            except NotApplicable as why:
                records[point] = {"status": "not applicable", "error": str(why)}
                unsuited[why.template].append(series.name)
                continue
            models[point] = PointModel(fitted.rule, step, kept, series.days[abnormal])
            records[point] = {"evaluations": 0, **fitted.record, "step_days": step}
            tables.append((point, fitted.tables))
            notes += fitted.notes
        for template, names in unsuited.items():
            notes.append(Note(template, points=listing(names)))
        left_out = tuple(point for point in self.series if point not in models)
        model = SeriesModel(models, left_out)
        return Fit(model, records, _stacked(tables), tuple(dict.fromkeys(notes)))

    def predict(self, model: Any, rows: Ints, *, far: bool = False) -> pd.DataFrame:
        furthest = max(self.horizon, FAR_STEPS) if far else self.horizon
        asked = [(np.arange(0), np.arange(0), np.zeros(0))]
        for point, own in self.sample.by_point(rows).items():
            if point in model.points and len(own):
                few = own[:: -(-len(own) // FAR_ROWS)]
                each = [own] * self.horizon + [few] * (furthest - self.horizon)
                positions = np.concatenate(each)
                horizons = np.repeat(np.arange(1, furthest + 1), [len(part) for part in each])
                days = self.days[positions]
                values = model.points[point].backtest(self.series[point], days, horizons)
                asked.append((positions, horizons, values))
        positions, horizons, values = map(np.concatenate, zip(*asked, strict=True))
        points = pd.array(self.sample.points[positions], dtype="str")
        columns = {"position": positions, "point": points, "horizon": horizons, "predicted": values}
        return pd.DataFrame(columns)[np.isfinite(values)].reset_index(drop=True)

    def calibrate(self, held_out: pd.DataFrame) -> SeriesCalibration:
        return SeriesCalibration.of(held_out)

    def findings(self) -> dict[str, pd.DataFrame]:
        if not self.forecaster:
            return {}
        found = []
        for point, series in self.series.items():
            found.append((point, self.forecaster.findings(series.take(~self._abnormal(series)))))
        return _stacked(found)

    def _fit_point(self, series: Series, step: float, training: Training) -> Fitted:
        if self.forecaster:
            return self.forecaster.fit(series)
        problem, examples = lag_problem(self.lags, series, step)
        training = replace(training, rows=training.rows[examples], scheme="forward")
        if training.validation is not None:
            problem = replace(problem, validation=inner_validation(self.sample, training))
        # Uncentred changes shrink towards no movement, not towards a past rate that has died away.
        pipeline = fit_pipeline(self.recipe, problem, training.seed, self.lags.levels)
        numbers = self.sample.data.rows[training.rows]
        tables = {
            name: table.assign(row=numbers[table["row"].to_numpy(int)]) if "row" in table else table
            for name, table in pipeline.tables.items()
        }
        rule = Recursion(self.lags, step, pipeline.predictor, float(np.abs(problem.Y).max()))
        return Fitted(rule, pipeline.record, tables, pipeline.notes)

    def _abnormal(self, series: Series) -> Mask:
        if self.recipe.outliers:
            return spikes(series.values, self.recipe.outliers)
        return np.zeros(len(series), bool)

    def _cells(self, rows: Ints) -> pd.DataFrame:
        sample = self.sample
        cells = {"row": sample.data.rows[rows], "column": sample.target, "value": sample.y[rows]}
        return pd.DataFrame(cells)

    def _read_points(self) -> None:
        """Each point's readings, from the day on which all its drivers are known."""
        data, y = self.sample.data, self.sample.y
        dated = pd.api.types.is_datetime64_any_dtype(data.frame[self.time])
        component = self.forecaster or self.lags
        named = {
            name: data.frame[measured_column(data, name, component.name)]
            for name in component.columns()
        }
        self.readings[self.sample.usable] = True
        for point, rows in self.sample.by_point(np.arange(len(y))).items():
            if not self.readings[rows].any():
                continue
            label, days = point or self.sample.target, self.days[rows]
            outside = {
                name: Series.of(str(column.name), days, column.to_numpy(float)[rows], dated)
                for name, column in named.items()
            }
            for name, known in outside.items():
                if not len(known):
                    raise InputError(f"the column '{name}' is blank for {label}. Fill it in.")
                if not self.forecaster:
                    self.readings[rows] &= days >= known.days[0]
            own = rows[self.readings[rows]]
            self.series[point] = Series(label, self.days[own], y[own], dated, outside)

    def _check_settings(self) -> None:
        recipe, label = self.recipe, self.recipe.label
        if self.sample.days is None:
            raise InputError(
                f"{label} forecasts a series, but the data has no time. "
                "Name the column of dates or elapsed days as dataset.time."
            )
        if self.sample.classes:
            raise InputError(f"{label} forecasts a series, so the target must hold numbers.")
        if self.horizon > MOST_STEPS:
            raise InputError(f"horizon: at most {MOST_STEPS} steps. Choose a longer `step`.")
        if not self.forecaster and not isinstance(recipe.features, Lags | None):
            raise InputError(
                f"{label} has the features '{recipe.features.name}', which cannot be scored "
                "beside forecasts of a series. Give it `lags`, or a run of its own."
            )
        if self.forecaster and (recipe.reducers or recipe.optimizer or recipe.trend):
            raise InputError(
                f"{label}: {self.forecaster.name} has no inputs and nothing to tune. "
                "Remove its reducer, optimizer and trend."
            )
        if recipe.log_target and (self.forecaster or not self.lags.levels):
            raise InputError(f"{label}: in a series, log_target needs lags with `levels: true`.")

    def _check_lags(self) -> None:
        longest = max(self.series.values(), key=len)
        step = self.step or longest.spacing()
        try:
            problem, _ = lag_problem(self.lags, longest, step)
        except NotApplicable:
            if self.recipe.role == "baseline":
                return
            raise InputError(
                f"{self.recipe.label}: {self.lags.count} lags of {step:g} days leave fewer than "
                f"{FEWEST_EXAMPLES} of the {len(longest)} readings of {longest.name} to learn "
                "from. Lower the lags' `count` or the `step`, or use a settlement curve."
            ) from None
        check_pipeline(self.recipe, problem, ())


def _stacked(by_point: Iterable[tuple[str, dict[str, pd.DataFrame]]]) -> dict[str, pd.DataFrame]:
    parts = defaultdict(list)
    for point, tables in by_point:
        for name, table in tables.items():
            parts[name].append(table.assign(point=point)[["point", *table.columns]])
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
