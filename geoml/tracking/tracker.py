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
from geoml.data.series import Series
from geoml.evaluation.bands import USUAL_LEVEL, Calibration, Predictions
from geoml.messages import Note
from geoml.models.base import Lesson, Model
from geoml.saveable import Saveable
from geoml.tracking import identity
from geoml.tracking.alarms import far_outside, find_alarms
from geoml.tracking.exceedances import PointRecord, Triggers, point_records
from geoml.tracking.ledger import IS_SAID, SAID, Entering, Ledger
from geoml.tracking.screening import screen

# What a model's predictions hold where it does not say otherwise.
DEFAULTS = {"scale": 1.0, "baseline": np.nan, "horizon": 1, "turn": 0}


@dataclass(frozen=True, kw_only=True, repr=False)
class BandedModel:
    """A model, and the band round its predictions."""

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
        made = predictions["upper"].notna().to_numpy()
        if self.band and made.any():
            said, below = predictions[made], self.band.chance_below
            floor, ceiling = _possible(said)
            too_low = np.where(low > floor, below(said, low), 0)
            too_high = np.where(high < ceiling, 1 - below(said, high), 0)
            chances[made] = np.where((low > ceiling) | (high < floor), 1, too_low + too_high)
        return chances

    def cautions(self) -> list[Note]:
        """What a user should know before relying on the predictions or their intervals."""
        of_band = self.band.cautions(self.level) if self.band and self.level else []
        return [*of_band, *self.model.cautions()]

    def calibrated(self, held_out: pd.DataFrame, level: float) -> tuple[Self, pd.DataFrame]:
        """With a band from predictions of training rows by fits that did not see them.

        Also returns those predictions, with their intervals.
        """
        model, said = self.model.calibrated(held_out, level)
        banded = replace(self, model=model, level=level)
        said = banded.in_turn(said, said[:0]).dropna(subset="predicted") if len(said) else said
        return banded._with_band(said), said

    def in_turn(self, said: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
        """Give each prediction the interval that the errors known at its turn gave.

        `earlier` holds the checks from before the first of them.
        """
        said = said.reset_index(drop=True).assign(lower=np.nan, upper=np.nan)
        said = said.assign(**{name: v for name, v in DEFAULTS.items() if name not in said})
        if not self.level:
            return said
        columns = {name: cells.to_numpy(copy=True) for name, cells in said.items()}
        one_step = np.flatnonzero((said["horizon"] == 1) & said["predicted"].notna())
        turns = (said["horizon"] == 1).cumsum().to_numpy()[one_step]
        names = earlier.columns.intersection(said.columns) if len(earlier) else said.columns
        past = {name: earlier[name].to_numpy() for name in names} if len(earlier) else None
        for turn, rows in said.groupby("turn").indices.items():
            seen = one_step[turns <= turn]
            checks = {name: columns[name][seen] for name in names}
            if past:
                checks = {name: np.concatenate([past[name], own]) for name, own in checks.items()}
            band = self.model.fit_band(checks, self.level) if past or len(seen) else None
            now = {name: cells[rows] for name, cells in columns.items()}
            for name, values in self._intervals(band, now).items():
                columns.setdefault(name, np.full(len(said), np.nan))[rows] = values
        return pd.DataFrame(columns)

    def _with_band(self, checks: pd.DataFrame) -> Self:
        band = self.model.fit_band(checks, self.level) if self.level and len(checks) else None
        return replace(self, band=band)

    def _intervals(self, band: Calibration | None, said: Predictions) -> dict[str, Floats]:
        blank = np.asarray(said["predicted"], float) * 0  # NaN where there is no prediction
        if not (band and self.level):
            return {"lower": blank * np.nan, "upper": blank * np.nan}
        found = {name: own + blank for name, own in band.columns(said, self.level).items()}
        return found | {end: found[end].clip(*_possible(said)) for end in ("lower", "upper")}


@dataclass(frozen=True, kw_only=True, repr=False)
class Tracker(BandedModel, Saveable, saved_as="Tracker"):
    """A ledger, and the model and band that follow from it. Each change gives a new tracker."""

    ledger: Ledger
    # By point. They can be edited at any time, so they are read when they are needed, never stored.
    triggers: dict[str, Triggers] = field(default_factory=dict)

    @classmethod
    def start(
        cls, model: Model, ledger: Ledger, held_out: pd.DataFrame | None, level: float | None
    ) -> Self:
        """The tracker of a run's final model, and of the rows that it was fitted on."""
        tracker = cls(model=model, ledger=ledger)
        if level and held_out is not None:
            tracker, said = tracker.calibrated(held_out, level)
            tracker = tracker._recorded(said) if len(said) else tracker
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
        for point in dict.fromkeys([*by_point, *self.ledger.standing["point"].unique()]):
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
        standing, names = ledger.standing, list(self.model.inputs())

        def cells(labels: pd.DataFrame, inputs: pd.DataFrame, measured: Floats) -> pd.DataFrame:
            columns = [labels[name].to_numpy() for name in new]
            columns += [*(inputs[name].to_numpy() for name in names), measured]
            return pd.DataFrame(dict(enumerate(columns)))

        old = cells(standing, ledger.inputs.loc[standing.index], standing["given"].to_numpy())
        old, free = old.set_axis(standing["case"]), ledger.entries["case"].max() + 1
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
        flags = screen(rows, stored, self.known, self.model, self.ledger.dated)
        return self.ledger.entered(rows, cases, flags, origins, update)

    def caught_up(self, ledger: Ledger) -> tuple[Self, pd.DataFrame]:
        """The tracker of another state of the ledger, and the predictions made on the way there.

        Updates, events and taking them back all come down to this. In time, each reading after the
        first change is checked anew, so a wrong value leaves no trace once it is corrected.
        """
        old, now = self.ledger.counted, ledger.counted
        # An entry that counts in both can differ only by a new zero.
        was = old["measured"].reindex(now.index)
        rezeroed = now["measured"].ne(was) & now["measured"].notna() & now.index.isin(old.index)
        is_new = rezeroed | ~now.index.isin(old.index)
        ended = old[~old.index.isin(now.index[~is_new])]
        if ended.empty and not is_new.any():
            return replace(self, ledger=ledger), pd.DataFrame()
        if rezeroed.any():
            ledger = ledger.with_columns(pd.DataFrame(SAID, now.index[rezeroed]))
        since = float(pd.concat([now["place"][is_new], ended["place"]]).min())
        revised = ended["case"][ended["measured"].notna()]
        is_asked = now["measured"].notna()
        if ledger.axis == "time":
            asked = np.flatnonzero(is_asked & (now["place"] >= since))
        else:
            is_asked &= is_new & ~now["case"].isin(revised)
            if ledger.axis == "cases":  # its check still stands when an update is replayed
                is_asked &= ~now["case"].isin(ledger.errors["case"])
            asked = np.flatnonzero(is_asked)
            by = now["case"] if ledger.axis == "cases" else now.index
            asked = asked[np.argsort(by.to_numpy()[asked], kind="stable")]
        lesson = Lesson(ledger.known, asked, since, bool(len(revised)))
        return replace(self, ledger=ledger)._taught(lesson)

    def reviewed(self) -> Self:
        """In time, have the model say what it would have of every reading, and find the alarms."""
        if self.ledger.axis != "time":
            return self
        return self._taught(Lesson(self.known, np.flatnonzero(np.isfinite(self.known.measured))))[0]

    def until(self, day: float) -> Self:
        """As if nothing had been measured after a day. A fit on later readings stays as it is."""
        earlier = replace(self, ledger=self.ledger.until(day))
        return earlier if len(earlier.known) == len(self.known) else earlier.reviewed()

    def with_alarms(self, changed: float = -np.inf) -> Self:
        """In time, only the readings from the day of the first change on are tested again."""
        readings = self.ledger.readings
        if self.ledger.axis == "time":
            alarms = find_alarms(readings, self.level or USUAL_LEVEL, changed)
        else:  # each case or ring is other ground, so it can only be far from its prediction
            far = far_outside(readings, bool(self.model.classes))
            alarms = pd.DataFrame(
                {"alarm": np.where(far, "jump", ""), "raised": far}, readings.index
            )
        return replace(self, ledger=self.ledger.with_columns(alarms))

    def _taught(self, lesson: Lesson) -> tuple[Self, pd.DataFrame]:
        model, said = self.model.learn(lesson)
        tracker, checks = replace(self, model=model), self.ledger.errors
        said = tracker.in_turn(said, checks[~checks["case"].isin(said["position"])])
        since = lesson.since if np.isfinite(lesson.since) else -np.inf  # a review changes all
        changed = np.min(np.asarray(said.get("place", since), float), initial=since)
        return tracker._recorded(said).with_alarms(changed), said

    def _recorded(self, said: pd.DataFrame) -> Self:
        counted = self.ledger.counted
        entries = counted.index[pd.Index(counted["case"]).get_indexer(said["position"])]
        order = np.nan_to_num(self.ledger.entries["order"].max()) + 1 + np.arange(len(said))
        columns = said.filter(regex=IS_SAID).assign(order=order)
        ledger = self.ledger.with_columns(columns.set_axis(entries))
        return replace(self, ledger=ledger)._with_band(ledger.errors)


def _labels(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame(rows.labels()).drop(columns="position")


def _possible(said: Predictions) -> tuple[Floats, Floats]:
    return np.asarray(said.get("floor", -np.inf)), np.asarray(said.get("ceiling", np.inf))
