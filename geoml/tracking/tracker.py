"""Predict, compare, record, learn: the one loop that serves every kind of model.

A trial scores a model with it and `geoml update` follows a site with it, so a run reports the
score that daily use gets.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.rows import Rows
from geoml.data.sample import FEWEST_ROWS
from geoml.data.series import Series
from geoml.evaluation.bands import USUAL_LEVEL, Calibration, Predictions
from geoml.messages import Note
from geoml.models.base import Lesson, Model
from geoml.saveable import Saveable
from geoml.tracking import identity
from geoml.tracking.alarms import far_outside, find_alarms
from geoml.tracking.exceedances import PointRecord, Triggers, point_records
from geoml.tracking.ledger import PREDICTION, PREDICTION_COLUMNS, Entering, Ledger
from geoml.tracking.screening import screen

# The values of the optional columns that a model leaves out of its predictions.
DEFAULTS = {"scale": 1.0, "baseline": np.nan, "horizon": 1, "turn": 0}


@dataclass(frozen=True, kw_only=True, repr=False)
class BandedModel:
    """A model, and the band of past errors that gives its predictions their intervals."""

    model: Model
    level: float | None = None  # the share of measurements that the intervals should hold
    band: Calibration | None = None

    def predict(self, rows: Rows) -> pd.DataFrame:
        return self.with_intervals(self.model.predict(rows))

    def with_intervals(self, predictions: pd.DataFrame) -> pd.DataFrame:
        return predictions.assign(**self._intervals(self.band, predictions))

    def chance_beyond(self, predictions: pd.DataFrame, low: float, high: float) -> Floats:
        """The probability of a measurement below `low` or above `high`; NaN without an interval."""
        chances = np.full(len(predictions), np.nan)
        has_interval = predictions["upper"].notna().to_numpy()
        if self.band and has_interval.any():
            banded, below = predictions[has_interval], self.band.chance_below
            floor, ceiling = _floor_and_ceiling(banded)
            too_low = np.where(low > floor, below(banded, low), 0)
            too_high = np.where(high < ceiling, 1 - below(banded, high), 0)
            is_certain = (low > ceiling) | (high < floor)
            chances[has_interval] = np.where(is_certain, 1, too_low + too_high)
        return chances

    def cautions(self) -> list[Note]:
        """What a user should know before relying on the predictions or their intervals."""
        of_band = self.band.cautions(self.level) if self.band and self.level else []
        return [*of_band, *self.model.cautions()]

    def calibrated(self, held_out: pd.DataFrame, level: float) -> tuple[Self, pd.DataFrame]:
        """Fit the first band, from out-of-fold predictions of the training rows.

        Also returns those predictions, with their intervals.
        """
        model, predictions = self.model.calibrated(held_out, level)
        banded = replace(self, model=model, level=level)
        if len(predictions):
            predictions = banded.in_turn(predictions, predictions[:0]).dropna(subset="predicted")
        return banded._with_band(predictions), predictions

    def in_turn(self, predictions: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
        """Give each prediction its interval, using only the errors known when it was made.

        A prediction's `turn` is the number of one-step predictions whose errors were known by then.
        `earlier` holds the checks from before all of these predictions.
        """
        predictions = predictions.reset_index(drop=True).assign(lower=np.nan, upper=np.nan)
        lacking = {name: value for name, value in DEFAULTS.items() if name not in predictions}
        predictions = predictions.assign(**lacking)
        if not self.level:
            return predictions
        columns = {name: cells.to_numpy(copy=True) for name, cells in predictions.items()}
        one_step = np.flatnonzero((predictions["horizon"] == 1) & predictions["predicted"].notna())
        turns = (predictions["horizon"] == 1).cumsum().to_numpy()[one_step]
        names = [name for name in columns if name in earlier or not len(earlier)]
        past = {name: earlier[name].to_numpy() for name in names} if len(earlier) else None
        for turn, rows in predictions.groupby("turn").indices.items():
            seen = one_step[turns <= turn]
            checks = {name: columns[name][seen] for name in names}
            if past:
                checks = {name: np.concatenate([past[name], own]) for name, own in checks.items()}
            band = self.model.fit_band(checks, self.level) if past or len(seen) else None
            now = {name: cells[rows] for name, cells in columns.items()}
            for name, values in self._intervals(band, now).items():
                columns.setdefault(name, np.full(len(predictions), np.nan))[rows] = values
        return pd.DataFrame(columns)

    def _with_band(self, checks: pd.DataFrame) -> Self:
        band = self.model.fit_band(checks, self.level) if self.level and len(checks) else None
        return replace(self, band=band)

    def _intervals(self, band: Calibration | None, predictions: Predictions) -> dict[str, Floats]:
        blank = np.asarray(predictions["predicted"], float) * 0  # NaN where there is no prediction
        if not (band and self.level):
            return {"lower": blank * np.nan, "upper": blank * np.nan}
        found = {name: own + blank for name, own in band.columns(predictions, self.level).items()}
        floor, ceiling = _floor_and_ceiling(predictions)
        return found | {end: found[end].clip(floor, ceiling) for end in ("lower", "upper")}


@dataclass(frozen=True, kw_only=True, repr=False)
class Tracker(BandedModel, Saveable, saved_as="Tracker"):
    """A ledger, and the model and band that follow from it. Each change gives a new tracker."""

    ledger: Ledger
    # Each point's triggers. Users may edit them at any time, so they are never stored here.
    triggers: dict[str, Triggers] = field(default_factory=dict)

    @classmethod
    def start(
        cls, model: Model, ledger: Ledger, held_out: pd.DataFrame | None, level: float | None
    ) -> Self:
        """The tracker of a run's final model, and of the rows that it was fitted on."""
        tracker = cls(model=model, ledger=ledger)
        if level and held_out is not None:
            tracker, predictions = tracker.calibrated(held_out, level)
            tracker = tracker._with_predictions(predictions) if len(predictions) else tracker
        return tracker.reviewed()

    @property
    def known(self) -> Rows:
        return self.ledger.known

    @property
    def has_rows(self) -> bool:
        """Whether the ledger holds the inputs of the training rows."""
        return set(self.model.inputs()) <= set(self.ledger.inputs)

    @cached_property
    def histories(self) -> dict[str, Series]:
        """Each point's accepted readings in order of place, with its inputs as `outside`."""
        known, found = self.known, {}
        assert known.places is not None
        inputs = known.frame.filter(list(self.model.inputs())).select_dtypes(float)
        columns = {name: cells.to_numpy() for name, cells in inputs.items()}
        by_point = known.by_point()
        for point in dict.fromkeys([*by_point, *self.ledger.in_force["point"].unique()]):
            own = by_point.get(point, np.arange(0))
            days = known.places[own]
            outside = {name: Series.of(name, days, cells[own]) for name, cells in columns.items()}
            found[point] = replace(
                Series.of(point, days, known.measured[own], self.ledger.dated), outside=outside
            )
        return found

    @cached_property
    def records(self) -> dict[tuple[str, float], PointRecord]:
        return {} if self.ledger.axis == "cases" else point_records(self.ledger)

    @cached_property
    def repeated_settings(self) -> pd.DataFrame | None:
        """The distinct inputs of a run that had too few to hold any out; otherwise None.

        Its errors are those of repeats, so its band says nothing of any other inputs.
        """
        names = list(self.model.inputs())
        if self.ledger.axis != "cases" or not (names and self.has_rows):
            return None
        settings = self.ledger.inputs.loc[
            self.ledger.entries["added"] == 0, names
        ].drop_duplicates()
        return settings if len(settings) < FEWEST_ROWS else None

    def has_learned(self, rows: Rows) -> Mask:
        """The rows whose inputs and measurement are those of a known row."""
        if not self.has_rows:
            return np.zeros(len(rows), bool)
        names = list(self.model.inputs())
        old, new = (
            identity.fingerprints(_labels(own).assign(measured=own.measured), own.frame[names])
            for own in (self.known, rows)
        )
        return np.isin(new, old) & np.isfinite(rows.measured)

    def cases_of(self, rows: Rows, origins: pd.DataFrame, ids: Sequence[str] = ()) -> Ints:
        """For each row, the number of the case that it repeats, corrects or begins."""
        ledger, new = self.ledger, _labels(rows)
        if ledger.axis != "cases":
            old = ledger.entries.set_index("case")[["point", "place"]]
            return identity.by_keys(old.round(6), new.round(6))
        if ids:
            old = ledger.inputs[list(ids)].set_axis(ledger.entries["case"])
            return identity.by_keys(old, rows.frame[list(ids)])
        in_force, names = ledger.in_force, list(self.model.inputs())

        def cells(labels: pd.DataFrame, inputs: pd.DataFrame, measured: Floats) -> pd.DataFrame:
            columns = [labels[name].to_numpy() for name in new]
            columns += [*(inputs[name].to_numpy() for name in names), measured]
            return pd.DataFrame(dict(enumerate(columns)))

        old = cells(in_force, ledger.inputs.loc[in_force.index], in_force["given"].to_numpy())
        old, free = old.set_axis(in_force["case"]), ledger.entries["case"].max() + 1
        given = cells(new, rows.frame, rows.measured)
        return identity.by_content(
            old[~old.index.duplicated()], given, origins["row"].to_numpy(), free
        )

    def entered(
        self, rows: Rows, origins: pd.DataFrame, update: int, ids: Sequence[str] = ()
    ) -> Entering:
        """Screen some rows, and enter them in the ledger. `caught_up` then learns from them."""
        cases = self.cases_of(rows, origins, ids)
        stored = self.ledger.counted.set_index("case")["given"].reindex(cases).to_numpy()
        outdated = self.ledger.outdated(rows, cases)
        flags = screen(rows, cases, stored, outdated, self.known, self.model, self.ledger.dated)
        return self.ledger.entered(rows, cases, flags, origins, update)

    def caught_up(self, ledger: Ledger) -> tuple[Self, pd.DataFrame]:
        """Bring the model up to a changed ledger. Return the tracker and the new predictions.

        Updates, events and undoing all use this. At monitoring points, each reading after the first
        change is checked again, so a wrong value leaves no trace once it is corrected.
        """
        old, now = self.ledger.counted, ledger.counted
        # An entry that counts in both can differ only by a new zero.
        was = old["measured"].reindex(now.index)
        rezeroed = now["measured"].ne(was) & now["measured"].notna() & now.index.isin(old.index)
        is_new = rezeroed | ~now.index.isin(old.index)
        ended = old[~old.index.isin(now.index[~is_new])]
        if ended.empty and not is_new.any():
            return replace(self, ledger=ledger), pd.DataFrame(columns=["position", "point"])
        if rezeroed.any():
            ledger = ledger.with_columns(pd.DataFrame(PREDICTION, now.index[rezeroed]))
        since = float(pd.concat([now["place"][is_new], ended["place"]]).min())
        revised = ended["case"][ended["measured"].notna()]
        asked = _rows_to_predict(ledger, is_new & ~now["case"].isin(revised), since)
        lesson = Lesson(ledger.known, asked, since, bool(len(revised)))
        return replace(self, ledger=ledger)._after_learning(lesson)

    def reviewed(self) -> Self:
        """At monitoring points, predict every reading from those before it, and find the alarms."""
        if self.ledger.axis != "time":
            return self
        every_reading = np.flatnonzero(np.isfinite(self.known.measured))
        return self._after_learning(Lesson(self.known, every_reading))[0]

    def until(self, day: float) -> Self:
        """As if nothing had been measured after a day. A fit on later readings stays as it is."""
        earlier = replace(self, ledger=self.ledger.until(day))
        return earlier if len(earlier.known) == len(self.known) else earlier.reviewed()

    def with_alarms(self, changed: float = -np.inf) -> Self:
        """Find the alarms. Readings from before the day `changed` keep the ones that they have."""
        readings = self.ledger.readings
        if self.ledger.axis == "time":
            alarms = find_alarms(readings, self.level or USUAL_LEVEL, changed)
        else:  # Each case or ring is in different ground, so the only alarm is a large error.
            far = far_outside(readings, bool(self.model.classes))
            alarms = pd.DataFrame(
                {"alarm": np.where(far, "jump", ""), "raised": far}, readings.index
            )
        return replace(self, ledger=self.ledger.with_columns(alarms))

    def _after_learning(self, lesson: Lesson) -> tuple[Self, pd.DataFrame]:
        """Let the model predict and learn, then record the predictions and find the alarms."""
        model, predictions = self.model.learn(lesson)
        tracker, checks = replace(self, model=model), self.ledger.errors
        earlier = checks[~checks["case"].isin(predictions["position"])]
        predictions = tracker.in_turn(predictions, earlier)
        since = lesson.since if np.isfinite(lesson.since) else -np.inf  # a review changes all
        changed = np.min(np.asarray(predictions.get("place", since), float), initial=since)
        return tracker._with_predictions(predictions).with_alarms(changed), predictions

    def _with_predictions(self, predictions: pd.DataFrame) -> Self:
        """Write predictions into the ledger, and refit the band on all of its errors."""
        counted = self.ledger.counted
        entries = counted.index[pd.Index(counted["case"]).get_indexer(predictions["position"])]
        order = np.nan_to_num(self.ledger.entries["order"].max()) + 1 + np.arange(len(predictions))
        columns = predictions.filter(regex=PREDICTION_COLUMNS).assign(order=order)
        ledger = self.ledger.with_columns(columns.set_axis(entries))
        return replace(self, ledger=ledger)._with_band(ledger.errors)


def _rows_to_predict(ledger: Ledger, is_new: pd.Series, since: float) -> Ints:
    """The positions in `ledger.counted` of the measurements to check, in the order to check them.

    At monitoring points, these are all readings from the day `since` on. Otherwise they are the
    new ones, in the order in which they were given.
    """
    counted = ledger.counted
    is_read = counted["measured"].notna()
    if ledger.axis == "time":
        return np.flatnonzero(is_read & (counted["place"] >= since))
    arrival = counted.index.to_numpy()
    if ledger.axis == "cases":  # a case keeps its check when an update is replayed
        is_new = is_new & ~counted["case"].isin(ledger.errors["case"])
        arrival = counted["case"].to_numpy()
    asked = np.flatnonzero(is_read & is_new)
    return asked[np.argsort(arrival[asked], kind="stable")]


def _labels(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame(rows.labels()).drop(columns="position")


def _floor_and_ceiling(predictions: Predictions) -> tuple[Floats, Floats]:
    floor, ceiling = predictions.get("floor", -np.inf), predictions.get("ceiling", np.inf)
    return np.asarray(floor), np.asarray(ceiling)
