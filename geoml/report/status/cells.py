"""A site's names, figures and reasons, as a reader sees them."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from geoml.apply.status.evidence import SOON_DAYS
from geoml.apply.status.period import period_start
from geoml.apply.status.point_state import PointState
from geoml.apply.status.site import Site
from geoml.config.load import stored_setting
from geoml.config.schema import report_fields
from geoml.data.limit import Limit
from geoml.data.series import show_time
from geoml.messages import Note, listing
from geoml.reading.units import split_unit
from geoml.report.formatting import SEMICOLON, joined
from geoml.report.labels import Labels
from geoml.report.language import Say, speaker

NAMES = {
    "red": Note("Red"),
    "orange": Note("Orange"),
    "amber": Note("Amber"),
    "unknown": Note("Unknown"),
    "green": Note("Green"),
    "retired": Note("Retired"),
}
OWN_KINDS = {"difference": Note("Difference"), "tilt": Note("Tilt")}  # of pairs of points
NOTHING = "–"
SHOWN_DIGITS, MOST_DECIMALS = 4, 12
# A date of reaching red is near enough to act on within so many days, or so many readings.
NEAR_DAYS, NEAR_READINGS = 30, 3


@dataclass(frozen=True)
class _Amount:
    """A number that a template formats as it likes, with its unit after it."""

    number: float | str
    unit: str

    def __format__(self, form: str) -> str:
        return f"{self.number:{form}} {self.unit}"


@dataclass(frozen=True)
class Kind:
    """Instruments that share a table, and so a unit and a number of decimals."""

    name: str
    unit: str
    drive: str  # where a run has several
    points: list[int]  # their places among the site's states, the worst first
    decimals: int
    rate_decimals: int
    spacing: float  # the days between readings of the one that is read most often

    def amount(self, value: float, sign: str = "") -> str:
        return NOTHING if math.isnan(value) else f"{value:{sign}z.{self.decimals}f}"

    def rate(self, value: float) -> str:
        return NOTHING if math.isnan(value) else f"{value:+z.{self.rate_decimals}f}"

    def with_unit(self, value: float) -> str:
        return NOTHING if math.isnan(value) else f"{self.amount(value)} {self.unit}".strip()


@dataclass(frozen=True)
class Cells:
    """Puts one site into the words of one language."""

    site: Site
    title: str
    lang: str
    labels: Labels
    fields: dict[str, str]  # of the config's `report`
    since: float | None  # the start of the period, if the report is of one

    @classmethod
    def of(cls, run: Path, site: Site, title: str | None, since: str | None, lang: str) -> Self:
        fields = stored_setting(run, "report", report_fields)
        labels = Labels.of(run, site.saved.layout.units)
        title = speaker(lang)(title or fields.get("project") or site.name)
        return cls(site, title, lang, labels, fields, period_start(site, since))

    @cached_property
    def say(self) -> Say:
        return speaker(self.lang)

    @property
    def is_drive(self) -> bool:
        return self.site.saved.axis == "position"

    @property
    def along(self) -> str:
        """What a position on a drive is called, such as "Ring"."""
        return self.label(self.site.saved.layout.along or "")

    @property
    def depth_unit(self) -> str:
        layout = self.site.saved.layout
        return layout.units.get(layout.depth or "", "")

    @property
    def dated(self) -> bool:
        return self.site.saved.places_are_dates

    @cached_property
    def kinds(self) -> list[Kind]:
        """In order of name, so that each keeps its place from one report to the next."""
        places: dict[tuple[str, str, str], list[int]] = {}
        for place, state in enumerate(self.site.states):
            key = *self._kind_and_unit(state), self._drive(state.readings.name)
            places.setdefault(key, []).append(place)
        return [
            Kind(*key, own, *_precision([self.site.states[k] for k in own]))
            for key, own in sorted(places.items())
        ]

    def kind(self, state: PointState) -> Kind:
        return self._kind_of[state.target, state.point]

    def label(self, heading: str) -> str:
        return self.say(self.labels.name(heading))

    def name(self, state: PointState) -> str:
        """With its drive, and with what was measured if the point has several rows."""
        parts = [self._drive(state.readings.name), self.short_name(state)]
        if state.point and self._targets_at[state.point] > 1:
            parts.append(self.label(self.site.saved.column_of(state.target)))
        return " · ".join(filter(None, parts))

    def short_name(self, state: PointState) -> str:
        if self.is_drive and (state.course or state.records):
            return self.moment(position(state))
        is_heading = self.site.saved.column_a_point or not state.point
        name = self.label(state.name)
        return split_unit(name)[0] if is_heading and state.instrument.unit else name

    def where(self, state: PointState) -> str:
        own = state.instrument
        chainage = Note("Chainage {number:.10g}", number=own.chainage)
        return own.description or ("" if math.isnan(own.chainage) else self.say(chainage))

    def at_depth(self, text: str, depth: float) -> str:
        if math.isnan(depth):
            return text
        amount = f"{depth:g} {self.depth_unit}".strip()
        return self.say(Note("{value} at depth {depth}", value=text, depth=amount))

    def a_day(self, unit: str) -> str:
        return self.say(Note("{unit}/day", unit=unit) if unit else Note("a day"))

    def when(self, day: float, of: PointState | None = None) -> str:
        """To the day, or as finely as the kind `of` a point is read."""
        if math.isnan(day):
            return NOTHING
        if not self.dated:
            return f"{round(day, 3):.10g}"
        spacing = self.kind(of).spacing if of else 1
        return show_time(day, True)[: 10 if spacing > 0.8 else 16 if spacing > 1 / 1500 else 19]

    def moment(self, day: float, of: PointState | None = None) -> str:
        """The same for a sentence, in which a bare number would mean nothing."""
        time = self.when(day, of)
        if self.is_drive:
            return f"{self.along} {time}"
        return time if self.dated else self.say(Note("day {number}", number=time))

    def as_of(self) -> str:
        """The report's day. Drives share no position, so each has its own latest measured ring."""
        latest: dict[str, float] = {}
        for tracker in self.site.saved.targets.values() if self.is_drive else ():
            rings = tracker.known.take(np.isfinite(tracker.known.measured))
            latest.update(zip(rings.points, np.asarray(rings.places), strict=True))
        names = ([self._drive(drive), self.moment(place)] for drive, place in latest.items())
        return listing(" · ".join(filter(None, n)) for n in names) or self.moment(self.site.today)

    def reason(self, state: PointState, most: int | None = None) -> str:
        """Of reasons that differ only in their figures, the first stands for the others."""
        alike: dict[tuple, list[Note]] = {}
        for bare in state.reasons:
            note = self._with_unit(self.labels.within(bare), self.kind(state).unit)
            words = (own.template for own in note.values.values() if isinstance(own, Note))
            alike.setdefault((note.template, str(note.values.get("column")), *words), []).append(
                note
            )
        told = [
            Note("{reason} (and {count} more like it)", reason=first, count=len(rest))
            if rest
            else first
            for first, *rest in alike.values()
        ]
        text = self.joined(told[:most])
        return text[:1].upper() + text[1:]

    def joined(self, notes: Sequence[Note | str]) -> str:
        return self.say(joined(notes, SEMICOLON))

    def by_when(self, state: PointState) -> str:
        """When red is or may be reached; nothing if that is too far off to act on."""
        expected, earliest = state.reaches_red, state.reaches_red_earliest
        if state.status == "retired":
            return ""
        if state.has_reached_red and not self.is_drive:
            return self.say(Note("Now: red since {time}", time=self.moment(expected, state)))
        if state.status == "red":
            return self.say(Note("Now"))
        today, spacing = self.site.today, self.kind(state).spacing
        near = today + max(NEAR_DAYS, NEAR_READINGS * spacing)
        # Every band reaches red in the end. At a quiet point that is no news, unless it is soon.
        if not (state.needs_attention or expected <= near):
            near = today + max(SOON_DAYS, spacing)
        if earliest < today:
            note = Note("Read now: red is possible since {time}", time=self.moment(earliest, state))
            return self.say(note)
        dates = [
            Note(note.template, time=self.moment(day, state))
            for day, note in (
                (earliest, Note("Red at the earliest {time}")),
                (expected, Note("expected {time}")),
            )
            if day <= near
        ]
        return self.joined(dates) if dates else ""

    def failure(self, state: PointState) -> str:
        if not (failure := state.failure):
            return ""
        days = {name: getattr(failure, name) for name in ("earliest", "expected", "latest")}
        times = {name: self.moment(day, state) for name, day in days.items()}
        note = Note(
            "{point} is accelerating. If that goes on, it would fail between {earliest} and "
            "{latest}, most likely about {expected}. This holds only if the acceleration goes on.",
            point=self.name(state),
            **times,
        )
        return self.say(note)

    def trigger(self, limit: Limit | None) -> str:
        if not limit:
            return NOTHING
        if limit.low == -limit.high:
            return f"±{limit.high:.10g}"
        if math.isinf(limit.low) or math.isinf(limit.high):
            return f">{limit.high:.10g}" if math.isinf(limit.low) else f"<{limit.low:.10g}"
        return self.say(Note("{low} to {high}", low=f"{limit.low:.10g}", high=f"{limit.high:.10g}"))

    def _with_unit(self, note: Note, unit: str, keys: Collection[str] = ("size",)) -> Note:
        """A reason with the unit after its triggers, its readings and the size of its alarm."""
        values: dict[str, Any] = dict(note.values)
        for key, value in note.values.items() if unit else ():
            if isinstance(value, Note):
                is_limit = key in ("limit", "value", "rate")
                values[key] = self._with_unit(value, unit, ("value", "high") if is_limit else keys)
            elif key == "readings":  # each stands before its time: "2220 (2026-03-31)"
                values[key] = str(value).replace(" (", f" {unit} (").replace(f"... {unit}", "...")
            elif key in keys and str(value)[-1:].isdigit():
                values[key] = _Amount(value, self.a_day(unit) if "rate" in note.template else unit)
        return Note(note.template, **values).about(note.subject)

    @cached_property
    def _kind_of(self) -> dict[tuple[str, str], Kind]:
        every = self.site.states
        return {(every[k].target, every[k].point): own for own in self.kinds for k in own.points}

    @cached_property
    def _targets_at(self) -> Counter[str]:
        return Counter(state.point for state in self.site.states)

    @cached_property
    def _drives(self) -> set[str]:
        return {state.readings.name for state in self.site.states}

    def _drive(self, name: str) -> str:
        is_named = self.is_drive and len(self._drives) > 1
        return self.say(Note("Drive {name}", name=name)) if is_named else ""

    def _kind_and_unit(self, state: PointState) -> tuple[str, str]:
        """Without a register, a kind is a column. Points that have a column each share a kind."""
        saved, instrument = self.site.saved, state.instrument
        kind = OWN_KINDS.get(instrument.kind) or self.label(instrument.kind)
        if not kind and state.point and not saved.column_a_point:
            kind = split_unit(self.label(saved.column_of(state.target)))[0]
        return self.say(kind), instrument.unit


def position(ring: PointState) -> float:
    """Of a ring that is measured, or of a coming one."""
    if ring.course:
        return ring.course.days[0]
    return [*ring.records[0].days, *(place for _, place in ring.records[0].held)][0]


def titled(name: str, unit: str) -> str:
    return f"{name} ({unit})" if name and unit and f"({unit})" not in name else name or unit


def _precision(states: list[PointState]) -> tuple[int, int, float]:
    """The decimals of values and of rates, and the days between readings.

    Values keep the decimals that they were written with. Computed ones show their usual range.
    """
    read = [state.readings for state in states if len(state.readings)]
    if not read:
        return 0, 0, 1.0
    values = np.concatenate([own.values[-20:] for own in read])
    size = np.median([np.ptp(own.values) for own in read]) or np.abs(values).max() or 1
    enough = int(np.clip(SHOWN_DIGITS - 1 - math.floor(math.log10(size)), 0, MOST_DECIMALS))
    written = (
        places
        for places in range(SHOWN_DIGITS + 1)
        if np.allclose(values.round(places), values, rtol=1e-9, atol=0)
    )
    decimals = next(written, enough)
    gaps = (
        (own.days[-1] - own.days[-6:][0]) / min(len(own) - 1, 5) for own in read if len(own) > 1
    )
    spacing = min(gaps, default=1.0)
    # A rate takes one more decimal for each tenfold of the days between readings.
    return decimals, decimals + math.ceil(math.log10(max(spacing - 0.5, 1))), spacing
