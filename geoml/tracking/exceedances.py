"""The exceedances and doubts that keep a point from being green until a person deals with them.

This follows the latched alarm of process control (ISA-18.2): what has tripped stays tripped. It
reads only the ledger, and serves `status` and every command that calls a row clear.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Mask
from geoml.data.limit import Limit
from geoml.data.series import SLACK, Series, show_time
from geoml.messages import Note, listing
from geoml.tracking.ledger import ACCEPTED, ACKNOWLEDGE, RETIRE, REZERO, VOID, Ledger
from geoml.tracking.screening import REASONS, STRAY, UNDATED

STATUSES = ("red", "orange", "amber", "unknown", "green", "retired")  # the worst first
RED, ORANGE, AMBER, UNKNOWN, GREEN, RETIRED = STATUSES
COLOURS = (RED, ORANGE, AMBER)  # the levels of triggers
# A sudden step towards safety must be explained if it is over this share of the red value. A new
# zero, another unit, increments and a flipped sign all look like such a step.
SUSPECT_STEP = 0.2
# The step must also be over NOISE times the median of the last NOISE_READINGS errors.
NOISE, NOISE_READINGS = 6, 30
DIGITS = 4  # of a point's range, to which its readings are quoted


class Finding(NamedTuple):
    """A status and a reason for it. With `green`, it is a remark that changes nothing."""

    status: str
    reason: Note
    remedies: tuple[str, ...] = ()  # the events that could settle it, if it needs a person
    place: float = math.nan  # the day or position of the reading in question
    point: str = ""  # in a profile, the depth that has that reading
    is_overdue: bool = False


@dataclass(frozen=True)
class Condition:
    """A trigger that trips when `running` readings in a row exceed all of its limits."""

    value: Limit | None = None
    rate: Limit | None = None  # a day
    running: int = 1

    def tripped(self, values: Floats, rates: Floats) -> Mask:
        beyond = np.ones(len(values), bool)
        for limit, measured in ((self.value, values), (self.rate, rates)):
            beyond &= limit.passed(measured, measured) if limit else True
        if self.running == 1:
            return beyond
        readings = np.arange(len(beyond))
        return readings - np.maximum.accumulate(np.where(beyond, -1, readings)) >= self.running


# The conditions of each level, such as `red` or `red_rate`. Any one of them trips the level.
Triggers = dict[str, tuple[Condition, ...]]


def conditions_of(triggers: Triggers, colour: str) -> tuple[Condition, ...]:
    return triggers.get(colour, ()) + triggers.get(f"{colour}_rate", ())


def outermost(triggers: Triggers) -> Limit | None:
    """The limit on the value at the most severe level that has one."""
    every = (own.value for colour in COLOURS for own in conditions_of(triggers, colour))
    return next(filter(None, every), None)


@dataclass(frozen=True)
class PointRecord:
    """A point's accepted and held measurements, in order of time."""

    ledger: Ledger
    columns: dict[str, NDArray[Any]]  # of their entries, and `answered` and `is_retired`
    held: list[tuple[str, float]]  # the reason and place of each that waits for a person

    @property
    def days(self) -> Floats:
        return self.columns["place"]

    @property
    def values(self) -> Floats:
        return self.columns["measured"]

    @property
    def accepted(self) -> Mask:
        return self.columns["accepted"]

    @property
    def is_latest(self) -> Mask:
        """The latest accepted reading, and the held ones that are no earlier."""
        return self.days >= self.days[self.accepted].max(initial=-np.inf)

    @property
    def is_retired(self) -> bool:
        """A reading that comes after a point was retired brings it back."""
        return bool(self.columns["is_retired"].all() and len(self.days))

    @cached_property
    def rates(self) -> Floats:
        """The change a day since the reading before, or since a day ago if they come more often.

        A single bad reading is passed over, so that the way back from it is no movement.
        """
        sound = self.accepted & (self.columns["outcome"] != "spike")
        earlier = Series("", self.days[sound], self.values[sound])
        if not len(earlier):
            return np.full(len(self.days), np.nan)
        before = earlier.latest(self.days - 1 + SLACK).clip(0)
        elapsed = self.days - earlier.days[before]
        rates = (self.values - earlier.values[before]) / np.where(elapsed > 0, elapsed, np.nan)
        return rates.round(9)  # so that a rate that equals its trigger does not exceed it

    def tripped(self, conditions: Sequence[Condition]) -> Mask:
        """Mark the readings that trip any condition. Held ones do not count towards a run."""
        marks, rates = np.zeros(len(self.days), bool), self.rates
        for condition in conditions:
            own = self.accepted | (condition.running == 1)
            marks[own] |= condition.tripped(self.values[own], rates[own])
        return marks

    def unanswered(self, conditions: Sequence[Condition]) -> Mask:
        """Mark the readings that tripped, and that nobody has acknowledged.

        The training rows are history and need no answer, except a monitoring point's last one,
        which has been its status, and any without a date.
        """
        is_news = self.columns["update"] > 0
        if self.ledger.axis == "time":
            is_news |= ~(self.days < self.days[self.accepted & ~is_news].max(initial=-np.inf))
        return self.tripped(conditions) & is_news & ~self.columns["answered"]

    def named(self, marks: Mask) -> str:
        decimals = DIGITS - 1 - math.floor(math.log10(np.ptp(self.values) or 1))
        pairs = zip(self.days[marks], self.values[marks].round(max(decimals, 0)), strict=True)
        return listing(
            (f"{value:.10g} ({show_time(day, self.ledger.dated)})" for day, value in pairs), 3
        )

    def steps_to_safety(self, red: Limit) -> Mask:
        """Mark the accepted readings that step suddenly away from the red limit.

        Such a reading is much safer than its prediction and than the two before it. The next
        reading must confirm the step, or it was only a spike.
        """
        values, predicted, baseline = (
            self.columns[name][self.accepted] for name in ("measured", "predicted", "baseline")
        )
        found = np.zeros(len(values), bool)
        least_step = SUSPECT_STEP * min(abs(red.low), abs(red.high))
        if np.abs(np.diff(values)).max(initial=0) <= least_step:
            return found  # most points end here, which saves estimating their noise
        expected = np.where(np.isnan(predicted), baseline, predicted)
        errors = pd.Series(np.abs(values - expected)).shift()
        noise = errors.rolling(NOISE_READINGS, NOISE_READINGS // 3).median().fillna(0).to_numpy()
        for side, end in ((-1, red.low), (1, red.high)):
            risk = side * np.r_[values[:1], values[:1], values, values[-1:]]  # rises towards `end`
            before = np.fmin(np.minimum(risk[:-3], risk[1:-2]), side * expected)
            after = np.maximum(risk[2:-1], risk[3:])
            # Of two ends, only the one that the point had moved towards counts.
            is_near = math.isinf(red.high - red.low) | (
                before > side * np.clip(0, red.low, red.high)
            )
            found |= is_near & (before - after > np.maximum(SUSPECT_STEP * abs(end), NOISE * noise))
        return found

    def doubts(self, red: Limit | None) -> Iterator[Finding]:
        """The reasons why its latest reading may not be its true state."""
        own = {k: cells[self.accepted] for k, cells in self.columns.items()}
        if not (self.accepted.any() or self.held):
            yield Finding(UNKNOWN, Note("it has no readings"))
        for reason, day in self.held:
            time = show_time(day, self.ledger.dated)
            note = Note("the reading at {time} is held: {why}", time=time, why=REASONS[reason])
            note = Note("a reading without a date is held") if reason == UNDATED else note
            resumes = reason == STRAY and day > own["place"].max(initial=-np.inf)
            yield Finding(UNKNOWN, note, (VOID, ACKNOWLEDGE) if resumes else (VOID,), day)
        if self.ledger.axis == "position":  # a ring is measured once, and that is its state
            return
        # A model with a baseline has none for a reading whose loads are missing.
        lacks_loads = np.isnan(own["baseline"][-1:]) & np.isfinite(own["baseline"]).any()
        if ((own["update"][-1:] > 0) & (np.isnan(own["upper"][-1:]) | lacks_loads)).any():
            yield Finding(UNKNOWN, Note("its latest reading could not be checked"))
        for k in np.flatnonzero(self.steps_to_safety(red) & ~own["answered"])[:1] if red else ():
            note = Note(
                "it stepped from {old:g} to {new:g} at {time}, as a new zero would, and nobody has "
                "explained that",
                old=float(own["measured"][k - 1]),
                new=float(own["measured"][k]),
                time=show_time(own["place"][k], self.ledger.dated),
            )
            yield Finding(UNKNOWN, note, (REZERO, ACKNOWLEDGE), own["place"][k])


def point_records(ledger: Ledger) -> dict[tuple[str, float], PointRecord]:
    """The records, keyed by (point, 0). On a drive, each ring has its own: (drive, position)."""
    in_force, waiting = ledger.in_force, ledger.waiting
    read = in_force.dropna(subset="measured").sort_values("place", kind="stable")
    names = ["place", "measured", "update", "outcome", "predicted", "upper", "baseline", "alarm"]
    columns = {name: read[name].to_numpy() for name in names} | {
        "accepted": (read["state"] == ACCEPTED).to_numpy(),
        "answered": ledger.answered(read, ACKNOWLEDGE),
        "is_retired": ledger.answered(read, RETIRE),
    }

    def grouped(entries: pd.DataFrame) -> dict[Any, Any]:
        rings = entries["place"] if ledger.axis == "position" else np.zeros(len(entries))
        return entries.groupby(["point", rings]).indices

    rows, held = grouped(read), grouped(waiting)
    reasons = waiting[["reason", "place"]].to_numpy()
    return {
        key: PointRecord(
            ledger,
            {name: cells[rows.get(key, [])] for name, cells in columns.items()},
            [(reason, day) for reason, day in reasons[held.get(key, [])]],
        )
        for key in {**rows, **held}
    }
