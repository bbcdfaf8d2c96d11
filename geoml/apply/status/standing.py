"""One point's status, and the reasons for it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geoml.apply.status.look_ahead import Course
from geoml.apply.status.triggers import Triggers
from geoml.data.limit import Limit
from geoml.data.series import Series
from geoml.messages import Note

RED, AMBER, UNKNOWN, GREEN = STATUSES = ("red", "amber", "unknown", "green")  # worst first

TREND_READINGS = 15

Ground = tuple[str, Note]  # a status, and a reason for it


@dataclass(frozen=True)
class Standing:
    target: str
    point: str
    readings: Series
    triggers: Triggers
    rate: float = math.nan  # a day
    alarm: str = ""
    grounds: tuple[Ground, ...] = ()  # with `green`, a remark that changes nothing
    course: Course | None = None

    @property
    def name(self) -> str:
        return self.point or self.target

    @property
    def day(self) -> float:
        return float(self.readings.days[-1]) if len(self.readings) else math.nan

    @property
    def latest(self) -> float:
        return float(self.readings.values[-1]) if len(self.readings) else math.nan

    @cached_property
    def status(self) -> str:
        return min((status for status, _ in self.grounds), key=STATUSES.index, default=GREEN)

    @property
    def reasons(self) -> list[Note]:
        ordered = sorted(self.grounds, key=lambda ground: STATUSES.index(ground[0]))
        return list(dict.fromkeys(note for _, note in ordered)) or [Note("within its triggers")]

    @property
    def needs_attention(self) -> bool:
        return self.status != GREEN or bool(self.alarm)

    @property
    def is_running_away(self) -> bool:
        return self.alarm in ("drift", "accelerating")

    @property
    def has_reached_red(self) -> bool:
        return is_past(self.triggers.get(RED), self.latest)

    @cached_property
    def reaches_red(self) -> float:
        """The day on which the value is expected to pass red, or since which it has been past."""
        red, values = self.triggers.get(RED), self.readings.values
        if red and self.has_reached_red:
            within = np.flatnonzero(~red.passed(values, values))
            return float(self.readings.days[within.max(initial=-1) + 1])
        return self.course.passes(red) if red and self.course else math.nan

    @cached_property
    def reaches_red_earliest(self) -> float:
        """By the band, round the forecast or round the recent trend, which a forecast damps.

        A point that is moving unusually fast may also keep its present rate.
        """
        red, course = self.triggers.get(RED), self.course
        if not red or not course or self.has_reached_red:
            return self.reaches_red
        ahead, recent = course.days - self.day, self.readings.take(slice(-TREND_READINGS, None))
        days = [course.may_pass(red)]
        if course.is_extrapolated:
            trend = np.polyfit(recent.days - self.day, recent.values, 1)[0]
            days.append(course.along(self.latest + trend * ahead).may_pass(red))
        is_fast = any(is_past(self.triggers.get(f"{c}_rate"), self.rate) for c in (AMBER, RED))
        if is_fast or self.is_running_away:
            days.append(course.along(self.latest + self.rate * ahead).passes(red))
        return float(np.fmin.reduce([self.reaches_red, *days]))

    def urgency(self) -> tuple[float, ...]:
        """A key that sorts the worst first."""
        limit = self.triggers.get(RED) or self.triggers.get(AMBER)
        room = min(self.latest - limit.low, limit.high - self.latest) if limit else math.nan
        soon = 0 if self.has_reached_red else self.reaches_red - self.day + 1
        keys = STATUSES.index(self.status), not self.needs_attention, soon, room
        return tuple(math.inf if math.isnan(key) else key for key in keys)


def is_past(limit: Limit | None, value: float) -> bool:
    return bool(limit and limit.passed(np.array(value), np.array(value)))
