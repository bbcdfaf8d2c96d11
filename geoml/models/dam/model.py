"""A dam's model: a fit on its loads, and a follower of each point's residuals."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.data.rows import Rows, positions_by_label
from geoml.data.sample import Sample
from geoml.evaluation.bands import USUAL_LEVEL, Band, Predictions, scaled_errors
from geoml.features.hst import Hst
from geoml.messages import Note
from geoml.models.base import Doubt, InputRanges, Lesson, Model, RowFunction
from geoml.models.dam.residuals import (
    CHECKED,
    FOLLOWED,
    RECENT,
    TAMED,
    WINDOW,
    ErrorScale,
    Follower,
    Readings,
    readings_by_point,
    with_scales,
)
from geoml.models.method import Fit, Training
from geoml.models.recipe import Recipe
from geoml.models.table.fitting import Refit
from geoml.models.table.method import TableMethod
from geoml.models.table.model import TableModel
from geoml.models.validation import FEWEST_TRAINING_ROWS, calibration_folds, inner_validation
from geoml.saveable import Saveable

# The loads are fitted again whenever the record has grown by this share. The readings decide when,
# and not the files that they came in, so daily updates leave the same model as one of all days.
REFIT_GROWTH = 0.05
NEW_POINT_READINGS = 30  # before a point that the run did not have gets a fit
AT_ONCE = 20_000  # rows, each of which is compared with every recent reading
PAST = ["point", "place", *CHECKED, "baseline", "scale"]


def fit_loads(
    recipe: Recipe, sample: Sample, training: Training, before: TableModel | None = None
) -> tuple[TableModel, Fit]:
    """Tune the factors on the training rows, and fit a table's model on them.

    An optimizer may keep what it found for the model `before`.
    """
    assert isinstance(recipe.features, Hst)
    folds = [
        (rows[fitted], rows[validated])
        for rows in sample.by_point(training.rows).values()
        if len(rows) >= FEWEST_TRAINING_ROWS
        for fitted, validated in inner_validation(sample, replace(training, rows=rows)).folds
    ]
    features = recipe.features.bind(sample.data, sample.target)
    features = features.tuned(sample, folds) if folds else features
    method = TableMethod(replace(recipe, features=features), sample)
    kept = {point: own.found for point, own in before.points.items()} if before else None
    fit = method.fit(replace(training, final=False), kept)
    assert isinstance(fit.model, TableModel)
    records = {point: record | features.choices() for point, record in fit.records.items()}
    return fit.model, replace(fit, records=records)


@dataclass(frozen=True, repr=False)
class Causes(Saveable, saved_as="DamCauses"):
    """The fit on the loads, and the settings with which each point's residuals are followed."""

    fit: TableModel
    followers: dict[str, Follower]
    until: float  # the day of the last reading that they were fitted on

    @classmethod
    def of(cls, fit: TableModel, sample: Sample, training: Ints) -> Self:
        assert sample.days is not None
        followers = {
            point: Follower.fit(own)
            for point, own in readings_by_point(fit, replace(sample, usable=training), None).items()
        }
        return cls(fit, followers, float(sample.days[training].max()))

    def joined(self, sample: Sample) -> Self:
        """The same fit, with the sample's record of water level and weather."""
        features = self.fit.features
        assert isinstance(features, Hst)
        features = replace(features, record=features.bind(sample.data, sample.target).record)
        return replace(self, fit=replace(self.fit, features=features))

    def in_turn(self, sample: Sample, positions: Ints, past: pd.DataFrame | None) -> pd.DataFrame:
        """One-step-ahead predictions of some readings. `past` holds those of earlier ones."""
        readings, parts = readings_by_point(self.fit, sample, past), []
        for point, follower in self.followers.items():
            asked = np.flatnonzero(np.isin(readings[point].positions, positions))
            parts.append(follower.in_turn(readings[point], asked).assign(point=point))
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def no_predictions() -> pd.DataFrame:
    return pd.DataFrame(columns=PAST, dtype=float).astype({"point": str})


@dataclass(frozen=True, kw_only=True, repr=False)
class DamModel(Model, saved_as="DamModel"):
    """Predicts from a row's loads, and adds the residual that the latest ones lead it to expect."""

    axis = "time"

    causes: Causes
    refit: Refit
    past: pd.DataFrame = field(default_factory=no_predictions)  # its one-step predictions
    recent: dict[str, Readings] = field(default_factory=dict)  # by point

    def predict(self, rows: Rows) -> pd.DataFrame:
        fit = self.causes.fit
        assert fit.features
        rows = replace(rows, derived=fit.features.for_rows(rows))
        predictions = fit.predict(rows).assign(scale=np.nan)
        for point, own in rows.by_point().items():
            if point in self.recent:
                follower = self.causes.followers[point]
                scale = ErrorScale.fit(self.past[self.past["point"] == point][CHECKED].to_numpy())
                for part in np.array_split(own, math.ceil(len(own) / AT_ONCE)):
                    ahead = follower.ahead(self.recent[point], Readings.of(fit, rows.take(part)))
                    followed = np.column_stack([ahead[name] for name in FOLLOWED])
                    predictions.loc[part, "predicted"] = ahead["predicted"]
                    predictions.loc[part, "scale"] = scale(followed)
        return predictions

    def learn(self, lesson: Lesson) -> tuple[Self, pd.DataFrame]:
        known, sample = lesson.known, self._usable(lesson.known)
        assert sample.days is not None
        readings = pd.DataFrame(known.labels()).assign(measured=known.measured)
        keys, days = ["point", "place", "measured"], sample.days[sample.usable]
        past = self.past[self.past["place"] < max(lesson.since, self.causes.until + 1e-9)]
        past = _with_corrections(past, readings[keys])
        model = replace(self, causes=self.causes.joined(sample), past=past)
        if lesson.since <= self.causes.until:  # what it was fitted on has changed
            model = model._fitted(sample, self.causes.until)
        pending = (days >= lesson.since) & (days > self.causes.until)
        while pending.any():
            if (until := model._next_fit(sample)) < days[pending].min():
                model = model._fitted(sample, days[days < days[pending].min()].max())
                until = max(model._next_fit(sample), days[pending].min())
            turn = pending & (days <= until)
            model = model._with_past(model.causes.in_turn(sample, sample.usable[turn], model.past))
            pending &= ~turn
        followed = readings_by_point(model.causes.fit, sample, model.past)
        readings["baseline"] = np.nan
        for own in followed.values():
            readings.loc[own.positions, "baseline"] = np.where(own.overdue, np.nan, own.baseline)
        checks = model.past[[*keys, "predicted", "scale"]]
        checks = readings.iloc[lesson.asked].merge(checks, how="left", on=keys)
        return model.with_recent(followed), _by_day(checks)

    def with_recent(self, readings: dict[str, Readings]) -> Self:
        recent = {point: own.take(slice(-WINDOW, None)) for point, own in readings.items()}
        return replace(self, recent=recent)

    def inputs(self, point: str | None = None) -> InputRanges:
        return self.causes.fit.inputs(point)

    def fit_band(self, checks: Predictions, level: float) -> Band:
        errors, points = scaled_errors(checks)[1], np.asarray(checks["point"])
        errors, points = errors[np.isfinite(errors)], points[np.isfinite(errors)]
        by_point = positions_by_label(points).items()
        return Band.of_scores({point: errors[own][-RECENT:] for point, own in by_point})

    def calibrated(self, held_out: pd.DataFrame, level: float) -> tuple[Self, pd.DataFrame]:
        checks = with_scales(held_out, self.past)
        recent = {
            p: own.with_past_baselines(checks[checks["point"] == p])
            for p, own in self.recent.items()
        }
        return replace(self, past=checks[PAST], recent=recent), _by_day(checks)

    def doubts(self, rows: Rows) -> list[Doubt]:
        return self.causes.fit.doubts(rows)

    @property
    def uses_neighbours(self) -> bool:
        return self.causes.fit.uses_neighbours

    def detached(self, rows: Rows) -> Rows:
        return self.causes.fit.detached(rows)

    def cross_fits(self, known: Rows) -> list[tuple[Model, Rows]]:
        sample, recipe = self._usable(known), self.refit.recipe.build()
        training = Training(sample.usable, self.refit.scheme, self.refit.seed)
        return [
            (fit_loads(recipe, sample, replace(training, rows=fitted))[0], sample.rows(held))
            for fitted, held in calibration_folds(sample, training, USUAL_LEVEL)
        ]

    def row_functions(self) -> dict[str, RowFunction]:
        more = Note(
            "This is the effect of the loads. A prediction adds the latest residuals to it."
        )
        functions = self.causes.fit.row_functions().items()
        return {point: replace(own, remarks=(*own.remarks, more)) for point, own in functions}

    def _usable(self, known: Rows) -> Sample:
        """The readings whose loads are known."""
        data, target = self.refit.dataset(known), self.refit.target
        assert self.causes.fit.features
        complete = self.causes.fit.features.bind(data, target).complete(data.frame)
        return Sample.of(data, target, complete & np.isfinite(known.measured))

    def _with_past(self, checks: pd.DataFrame) -> Self:
        past = pd.concat([self.past, with_scales(checks, self.past)[PAST]])
        return replace(self, past=past.sort_values(["point", "place"], ignore_index=True))

    def _next_fit(self, sample: Sample) -> float:
        """The day of the reading after which the loads are due to be fitted again."""
        assert sample.days is not None
        days = np.unique(sample.days[sample.usable])
        count = math.ceil((1 + REFIT_GROWTH) * np.sum(days <= self.causes.until))
        due: Floats = days[count - 1 : count]
        for point, own in sample.by_point().items():
            if point not in self.causes.followers:
                due = np.r_[due, sample.days[own[NEW_POINT_READINGS - 1 : NEW_POINT_READINGS]]]
        return float(due.min(initial=np.inf))

    def _fitted(self, sample: Sample, until: float) -> Self:
        """Refit on the readings up to a day, leaving out those that seem to be misread."""
        assert sample.days is not None
        past = replace(sample, usable=sample.usable[sample.days[sample.usable] <= until])
        known = readings_by_point(self.causes.fit, past, self.past)
        kept = [own.positions[~own.suspects()] for own in known.values()]
        kept += [
            own
            for point, own in past.by_point().items()
            if point not in known and len(own) >= NEW_POINT_READINGS
        ]
        training = Training(np.sort(np.concatenate(kept)), self.refit.scheme, self.refit.seed)
        fit, _ = fit_loads(self.refit.recipe.build(), sample, training, self.causes.fit)
        return replace(self, causes=replace(Causes.of(fit, sample, training.rows), until=until))


def _with_corrections(past: pd.DataFrame, readings: pd.DataFrame) -> pd.DataFrame:
    """The past predictions, against the readings as they now are.

    One goes if its reading has gone, or has moved far from it, as after a new zero.
    """
    past = past.merge(readings, on=["point", "place"], suffixes=("_then", ""))
    is_near = (past["measured"] - past["predicted"]).abs() < TAMED * past["scale"]
    return past[is_near | (past["measured"] == past["measured_then"])][PAST]


def _by_day(checks: pd.DataFrame) -> pd.DataFrame:
    """Sort predictions by time. Those of one day share a turn, so none uses another's reading."""
    checks = checks.sort_values(["place", "point"], ignore_index=True)
    return checks.assign(turn=np.searchsorted(checks["place"], checks["place"]))
