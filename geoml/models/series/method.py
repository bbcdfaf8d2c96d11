"""A recipe applied to monitoring points: one model a point, scored by steps ahead."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from geoml.arrays import Ints, Mask
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.data.series import MOST_STEPS, SLACK, Series
from geoml.features.base import measured_column
from geoml.features.lags import Lags
from geoml.messages import InputError, Note, listing
from geoml.models.base import Lesson, Model
from geoml.models.curves.curve import curve_of
from geoml.models.curves.final_settlement import settlement_tables
from geoml.models.forecaster import FittedRule, Forecaster, NotApplicable
from geoml.models.method import Fit, Method, Training, stacked
from geoml.models.pipeline import check_pipeline
from geoml.models.recipe import Recipe
from geoml.models.series.jumps import spikes
from geoml.models.series.lagged import FEWEST_EXAMPLES, fit_lags, gives_away, lag_problem
from geoml.models.series.model import SeriesModel
from geoml.models.series.panel import LEADS
from geoml.models.series.point_model import PointModel
from geoml.models.validation import calibration_folds, inner_validation

FEWEST_FOR_A_STEP = 4  # readings; a point with fewer takes the step of the others


@dataclass(frozen=True)
class Readings:
    series: Series
    rows: Ints  # the position of each reading in the sample

    def take(self, kept: Mask) -> Self:
        return replace(self, series=self.series.take(kept), rows=self.rows[kept])


def read_points(sample: Sample, model: Forecaster | Lags) -> dict[str, Readings]:
    """Each point's readings with the outside columns that the model names."""
    data, days = sample.data, sample.days
    assert days is not None
    dated = pd.api.types.is_datetime64_any_dtype(data.frame[data.time])
    columns = {name: measured_column(data, name, model.name) for name in model.columns()}
    # A load or a driver is also known on days without a reading.
    every_row, points = sample.by_point(np.arange(len(days))), {}
    for point, rows in sample.by_point().items():
        label, own, outside = point or sample.target, every_row[point], {}
        for name, column in columns.items():
            known = Series.of(column, days[own], data.frame[column].to_numpy(float)[own], dated)
            if not len(known):
                raise InputError(f"{model.name}: '{column}' is blank for {label}. Fill it in.")
            if isinstance(model, Lags):  # a driver is never filled from its own future
                rows = rows[days[rows] >= known.days[0]]
            outside[name] = known
        points[point] = Readings(Series(label, days[rows], sample.y[rows], dated, outside), rows)
    return points


class SeriesMethod(Method):
    def __init__(
        self,
        recipe: Recipe,
        sample: Sample,
        step: float | None,
        horizon: int,
        learns_steps: bool = False,
    ) -> None:
        super().__init__(recipe, sample)
        self.learns_steps = learns_steps
        self.step, self.horizon, self.horizons = step, horizon, tuple(range(1, horizon + 1))
        self.forecaster = recipe.learner if isinstance(recipe.learner, Forecaster) else None
        self.lags = recipe.features if isinstance(recipe.features, Lags) else Lags()
        self._check_settings()
        # With a reducer, an optimizer or levels, the user has asked for a model of a table of lags.
        as_table = self.lags.levels or recipe.reducers or recipe.optimizer or recipe.trend
        self.is_fitted_once = bool(
            self.forecaster or as_table or not recipe.row_learner.mixes_series
        )
        self.stand_in = None if self.is_fitted_once else "online mix"
        is_searched = bool(recipe.optimizer or recipe.reducers)
        is_learned = self.is_fitted_once and not self.forecaster
        self.seeded = is_learned and (is_searched or recipe.row_learner.seeded)
        self.points = read_points(sample, self.forecaster or self.lags)
        series = [readings.series for readings in self.points.values()]
        if self.forecaster:
            self.forecaster.check(
                series, [p or sample.target for p in dict.fromkeys(sample.points)]
            )
        elif self.is_fitted_once:
            self._check_lags(series)

    def warnings(self) -> list[Note]:
        points = [readings.series for readings in self.points.values()]
        return [
            Note(
                "The driver '{column}' gives the target '{target}' away. Unless it is known before "
                "the reading is, it is a leak and the scores are false: remove it from `drivers`.",
                column=name,
                target=self.sample.target,
            )
            for name in (() if self.forecaster else self.lags.drivers)
            if any(gives_away(series.outside[name], series) for series in points)
        ]

    def fit(self, training: Training) -> Fit:
        models, tables, unsuited = {}, [], defaultdict(list)
        records: dict[str, dict[str, Any]] = {}
        notes: list[Note] = []
        assert self.sample.days is not None
        shown = self.sample.by_point(training.rows)
        is_shown = np.isin(np.arange(len(self.sample.days)), training.rows)
        trained = {
            point: self.points[point].take(is_shown[self.points[point].rows]) for point in shown
        }
        steps, usual_step = self._steps(trained)
        for point, readings in trained.items():
            kept, removed = self._without_spikes(readings)
            tables.append((point, self._listed(removed)))
            unused = np.setdiff1d(self.sample.days[shown[point]], kept.series.days)
            models[point] = PointModel(None, steps[point], kept.series, unused)
            records[point] = {"evaluations": 0, "step_days": steps[point]}
            if not self.is_fitted_once:
                continue
            try:
                fitted = self._fit_point(kept, steps[point], training)
            except NotApplicable as why:
                records[point] = {"status": "not applicable", "error": str(why)}
                unsuited[why.template].append(kept.series.name)
                continue
            models[point] = replace(models[point], rule=fitted.rule)
            records[point] = {"evaluations": 0, **fitted.record, "step_days": steps[point]}
            tables.append((point, fitted.tables))
            notes += fitted.notes
        notes += [Note(template, points=listing(names)) for template, names in unsuited.items()]
        for point in dict.fromkeys(self.sample.points):  # one without a reading is still a point
            if point not in models:
                models[point] = PointModel(None, usual_step, self._unread(point))
        # A saved model leaves no point without a forecast, but a score must be the rule's own.
        lags = self.lags if training.final or not self.is_fitted_once else None
        model = SeriesModel(points=models, lags=lags, fitted_rules=self.is_fitted_once)
        model = replace(model, learns_steps=self.learns_steps).with_mix()
        found = stacked("point", tables)
        if not (self.is_fitted_once or training.final):
            found["portfolio"] = model.portfolio()
        notes += self._out_of_reach(model.points, training)
        told, held_out = tuple(dict.fromkeys(notes)), partial(self._rehearsed, training, model)
        return Fit(model, records, found, told, held_out)

    def rows(self, positions: Ints) -> Rows:
        """With no columns but the drivers or the load."""
        rows, outside = self.sample.rows(positions), next(iter(self.points.values())).series.outside
        return replace(rows, frame=rows.frame[[each.name for each in outside.values()]])

    def on_training_rows(self, model: Model, training: Training) -> pd.DataFrame:
        return model.learn(Lesson(self.record(training.rows), training.rows))[1]

    def findings(self) -> dict[str, pd.DataFrame]:
        if not (curve := curve_of(self.forecaster)):
            return {}
        findings = (
            (point, settlement_tables(curve, self._without_spikes(readings)[0].series))
            for point, readings in self.points.items()
        )
        return stacked("point", findings)

    def _rehearsed(self, training: Training, fitted: Model, level: float) -> pd.DataFrame:
        """A rule that is fitted once gets its first errors from refits on earlier readings.

        A baseline is too simple to overfit much, and starts from its errors in training.
        """
        if not self.is_fitted_once:
            return pd.DataFrame()
        said, leads = [pd.DataFrame(columns=["predicted"])], tuple(LEADS.tolist())
        if self.recipe.role == "baseline":
            leads = tuple(lead for lead in leads if lead < LEADS[1] * self.horizon)
            return fitted.learn(Lesson(self.record(training.rows), training.rows, ahead=leads))[1]
        for rows, held in calibration_folds(self.sample, training, level):
            earlier = replace(training, rows=rows, validation=None, final=False)
            model = self.fit(earlier).model
            said.append(model.learn(Lesson(self.record(np.r_[rows, held]), held, ahead=leads))[1])
        return pd.concat(said[1:] or said).dropna(subset="predicted")

    def _steps(self, trained: dict[str, Readings]) -> tuple[dict[str, float], float]:
        """Each point's step in days, and the one that is usual among them."""
        own = {point: self.step or each.series.spacing() for point, each in trained.items()}
        shown = {p: step for p, step in own.items() if len(trained[p].rows) >= FEWEST_FOR_A_STEP}
        usual = float(np.median([*(shown or own).values()])) if own else 1.0
        return {point: shown.get(point, usual) for point in own}, usual

    def _unread(self, point: str) -> Series:
        """A point without training readings, with the outside columns of the others."""
        if point in self.points:
            return self.points[point].series.take(slice(0))
        like = next(iter(self.points.values())).series
        outside = {key: known.take(slice(0)) for key, known in like.outside.items()}
        return Series(point, dated=like.dated, outside=outside)

    def _fit_point(self, readings: Readings, step: float, training: Training) -> FittedRule:
        if self.forecaster:
            return self.forecaster.fit(readings.series)
        problem, examples = lag_problem(self.lags, readings.series, step)
        training = replace(training, rows=readings.rows[examples], scheme="forward")
        if training.validation is not None:
            problem = replace(problem, validation=inner_validation(self.sample, training))
        fitted = fit_lags(self.recipe, self.lags, problem, step, training.seed)
        tables = {
            name: self.sample.with_row_numbers(table, training.rows)
            for name, table in fitted.tables.items()
        }
        return replace(fitted, tables=tables)

    def _out_of_reach(self, models: dict[str, PointModel], training: Training) -> list[Note]:
        if training.final or self.horizon == 1 or self.recipe.role != "main":
            return []
        short = [
            model.history.name
            for point, model in models.items()
            if (model.rule or model.mix)
            and self.points[point].series.days[-1] - model.history.days[-1]
            < model.step * (self.horizon - SLACK)
        ]
        note = Note(
            "The test period of {points} is shorter than the horizon, so step {horizon} has no "
            "score there. Test on more rows, or lower `horizon`.",
            points=listing(short),
            horizon=self.horizon,
        )
        return [note] if short else []

    def _without_spikes(self, readings: Readings) -> tuple[Readings, Readings]:
        """The readings that stay, and those that go."""
        abnormal = np.zeros(len(readings.rows), bool)
        if self.recipe.outliers:
            abnormal = spikes(readings.series.values, self.recipe.outliers)
        return readings.take(~abnormal), readings.take(abnormal)

    def _listed(self, removed: Readings) -> dict[str, pd.DataFrame]:
        if not len(removed.rows):
            return {}
        rows, values = self.sample.data.rows[removed.rows], removed.series.values
        return {
            "outliers": pd.DataFrame({"row": rows, "column": self.sample.target, "value": values})
        }

    def _check_settings(self) -> None:
        recipe, label = self.recipe, self.recipe.label
        if self.horizon > MOST_STEPS:
            raise InputError(f"horizon: at most {MOST_STEPS} steps. Choose a longer `step`.")
        if not self.forecaster and recipe.row_features:
            raise InputError(
                f"{label} has the features '{recipe.row_features.name}', which cannot be scored "
                "beside forecasts of a series. Give it `lags`, or a run of its own."
            )
        if self.forecaster and (recipe.reducers or recipe.optimizer or recipe.trend):
            raise InputError(
                f"{label}: {self.forecaster.name} has no inputs and nothing to tune. "
                "Remove its reducer, optimizer and trend."
            )
        if recipe.log_target and (self.forecaster or not self.lags.levels):
            raise InputError(f"{label}: in a series, log_target needs lags with `levels: true`.")

    def _check_lags(self, points: list[Series]) -> None:
        """A point that is too short is a finding, unless all are."""
        problems = []
        for series in points:
            with suppress(NotApplicable):
                problems.append(lag_problem(self.lags, series, self.step or series.spacing())[0])
        for problem in problems:
            check_pipeline(self.recipe, problem, ())
        if not problems and self.recipe.role != "baseline":
            longest = max(points, key=len)
            raise InputError(
                f"{self.recipe.label}: {self.lags.count} lags of "
                f"{self.step or longest.spacing():g} days leave fewer than {FEWEST_EXAMPLES} of "
                f"the {len(longest)} readings of {longest.name} to learn from. Lower the lags' "
                "`count` or the `step`, or use a settlement curve."
            )
