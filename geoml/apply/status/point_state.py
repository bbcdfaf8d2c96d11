"""One point's status, and what its own readings say of it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from geoml.apply.checks import FEWEST_TOGETHER, alarm_note
from geoml.apply.status.look_ahead import Course, day_past, earliest_day_past
from geoml.data.instruments import Instrument
from geoml.data.limit import Limit
from geoml.data.series import SLACK, Series
from geoml.messages import Note
from geoml.models.series.runaway import Failure
from geoml.tracking.exceedances import (
    COLOURS,
    GREEN,
    RED,
    RETIRED,
    STATUSES,
    UNKNOWN,
    Condition,
    Finding,
    PointRecord,
    Triggers,
    conditions_of,
    outermost,
)
from geoml.tracking.ledger import ACKNOWLEDGE, VOID

OVERDUE = 2  # times the usual spacing of a point's last readings; and at least a day
MOVED_WITH = "{count} other points moved with it"
COLOUR_NAMES = {"red": Note("red"), "orange": Note("orange"), "amber": Note("amber")}


@dataclass(frozen=True)
class PointState:
    """One point's status, with the readings, triggers and findings behind it."""

    target: str
    point: str
    readings: Series  # the accepted ones
    triggers: Triggers
    rate: float = math.nan  # a day
    alarm: str = ""
    findings: tuple[Finding, ...] = ()
    course: Course | None = None
    instrument: Instrument = field(default_factory=Instrument)
    # A profile, such as an inclinometer's, has readings at each depth. The other fields then
    # describe its worst `depth`.
    depth: float = math.nan
    profile: dict[float, Series] = field(default_factory=dict)
    other_depths: tuple["PointState", ...] = ()  # that are still read; any may reach red first
    records: tuple[PointRecord, ...] = ()  # with the held readings; a profile has one a depth

    @property
    def name(self) -> str:
        return self.point or self.target

    @property
    def day(self) -> float:
        return float(self.readings.days[-1]) if len(self.readings) else math.nan

    @property
    def latest(self) -> float:
        return float(self.readings.values[-1]) if len(self.readings) else math.nan

    @property
    def previous(self) -> float:
        return float(self.readings.values[-2]) if len(self.readings) > 1 else math.nan

    @property
    def change(self) -> float:
        return round(self.latest - self.previous, 9)

    @cached_property
    def limits(self) -> dict[str, Limit]:
        """By level, such as `red` or `red_rate`, the limit on the value or the rate alone."""
        found = {}
        for colour in COLOURS:
            for own in conditions_of(self.triggers, colour)[::-1]:
                if (limit := own.value or own.rate) and not (own.value and own.rate):
                    found[colour if own.value else f"{colour}_rate"] = limit
        return found

    @cached_property
    def status(self) -> str:
        statuses = [finding.status for finding in self.findings]
        return min(statuses, key=STATUSES.index, default=GREEN)

    @property
    def reasons(self) -> list[Note]:
        ordered = sorted(self.findings, key=lambda finding: STATUSES.index(finding.status))
        return list(dict.fromkeys(own.reason for own in ordered)) or [Note("within its triggers")]

    @property
    def waiting(self) -> list[Finding]:
        """The findings that only a person can settle."""
        return [finding for finding in self.findings if finding.remedies]

    @property
    def needs_attention(self) -> bool:
        return self.status not in (GREEN, RETIRED) or bool(self.alarm or self.failure)

    @property
    def is_running_away(self) -> bool:
        return self.alarm in ("drift", "accelerating")

    @property
    def has_reached_red(self) -> bool:
        return is_past(self.limits.get(RED), self.latest)

    @cached_property
    def reaches_red(self) -> float:
        own = day_past(self.limits.get(RED), self.readings, self.course)
        return float(np.fmin.reduce([own, *(each.reaches_red for each in self.other_depths)]))

    @cached_property
    def reaches_red_earliest(self) -> float:
        is_fast = any(is_past(self.limits.get(f"{c}_rate"), self.rate) for c in COLOURS)
        rate = self.rate if is_fast or self.is_running_away else math.nan
        own = earliest_day_past(self.limits.get(RED), self.readings, self.course, rate)
        return float(np.fmin.reduce([own, *(d.reaches_red_earliest for d in self.other_depths)]))

    @property
    def failure(self) -> Failure | None:
        """The time of failure, while the point accelerates."""
        return self.course.failure if self.course else None

    @property
    def failure_expected(self) -> float:
        return self.failure.expected if self.failure else math.nan

    @property
    def failure_earliest(self) -> float:
        return self.failure.earliest if self.failure else math.nan

    def with_findings(self, *findings: Finding) -> "PointState":
        return replace(self, findings=(*self.findings, *findings))

    def urgency(self) -> tuple[float, ...]:
        """A key that sorts the worst first."""
        limit = outermost(self.triggers)
        room = limit.room(self.latest) if limit else math.nan
        soon = 0 if self.has_reached_red else self.reaches_red - self.day + 1
        keys = STATUSES.index(self.status), not self.needs_attention, soon, room
        return tuple(math.inf if math.isnan(key) else key for key in keys)


def is_past(limit: Limit | None, value: float) -> bool:
    return bool(limit and limit.passed(np.array(value), np.array(value)))


def from_record(
    bare: PointState, record: PointRecord | None, has_ended: bool = False
) -> PointState:
    """Add the reasons that a point's record gives: tripped triggers, and open questions.

    A point that `has_ended` counts as retired, though it has no such event of its own.
    """
    if record is None:
        return bare.with_findings(Finding(UNKNOWN, Note("it has no readings")))
    bare = replace(bare, records=(record,))
    exceeded, is_latest = list[tuple[str, Condition]](), record.is_latest
    for colour in COLOURS:
        tripped = [
            c for c in conditions_of(bare.triggers, colour) if record.tripped([c])[is_latest].any()
        ]
        # Where a more severe level has tripped, a milder one of the same kind is not mentioned.
        told = {(bool(c.value), bool(c.rate)) for _, c in exceeded}
        exceeded += [(colour, c) for c in tripped if (bool(c.value), bool(c.rate)) not in told]
    found = [
        Finding(colour, _exceeded(colour, condition, bare.latest)) for colour, condition in exceeded
    ]
    unanswered = record.unanswered(conditions_of(bare.triggers, RED))
    if unanswered.any():
        note = Note(
            "nobody has answered for readings that reached red, by value or rate: {readings}",
            readings=record.named(unanswered),
        )
        found.append(Finding(RED, note, (ACKNOWLEDGE, VOID), record.days[unanswered][-1]))
    if record.is_retired or has_ended:  # this answers for nothing, so open reds are still reported
        still_open = (own._replace(status=RETIRED) for own in found if own.remedies)
        return bare.with_findings(Finding(RETIRED, Note("it is retired")), *still_open)
    if not bare.triggers:
        found.append(Finding(UNKNOWN, Note("it has no triggers")))
    rate = np.r_[np.nan, record.rates[record.accepted]][-1]
    return replace(bare, rate=float(rate)).with_findings(
        *found, *record.doubts(outermost(bare.triggers))
    )


def in_time(state: PointState, alarm: Mapping[Any, Any] | None, today: float) -> PointState:
    """Add a monitoring point's alarm, and whether it is overdue or has too few readings."""
    if state.status == RETIRED or not len(state.readings):
        return state
    findings, age = [], today - state.day
    if age > max((OVERDUE + SLACK) * state.readings.recent_spacing(), 1):
        days = round(age, int(age < 2))
        note = Note("overdue: not read for {days:g} days", days=days)
        findings.append(Finding(UNKNOWN, note, place=state.day, is_overdue=True))
    if math.isnan(state.rate):
        findings.append(Finding(UNKNOWN, Note("this point has too few readings to show its rate")))
    if alarm:
        state = replace(state, alarm=alarm["alarm"])
        findings += _of_alarm(alarm, state.readings)
    return state.with_findings(*findings)


def of_profile(name: str, depths: list[PointState]) -> PointState:
    """A profile takes its worst depth's status, and cannot be green while another is in doubt.

    A single depth that never moves, such as the toe, is no stuck sensor.
    """

    def severity(own: PointState) -> tuple[float, ...]:
        colour = COLOURS.index(own.status) if own.status in COLOURS else len(COLOURS)
        is_idle = own.status == RETIRED or not len(own.readings)
        return is_idle, colour, -_share_used(outermost(own.triggers), own.latest), -abs(own.latest)

    worst, *others = sorted(depths, key=severity)
    # The points that move with one of its depths are mostly its other depths.
    findings = [
        g._replace(point=worst.point) for g in worst.findings if g.reason.template != MOVED_WITH
    ]
    told = {finding.reason.template for finding in findings}
    for own in (own for own in others if own.alarm != "stuck"):
        for finding in own.findings:
            if (
                finding.remedies or finding.status == UNKNOWN
            ) and finding.reason.template not in told:
                told.add(finding.reason.template)
                why = Note("at depth {depth:g}, {reason}", depth=own.depth, reason=finding.reason)
                findings.append(finding._replace(reason=why, point=own.point))
    depths = sorted(depths, key=lambda own: own.depth)
    return replace(
        worst,
        point=name,
        readings=replace(worst.readings, name=name),
        findings=tuple(findings),
        profile={own.depth: own.readings for own in depths},
        other_depths=tuple(own for own in others if own.status != RETIRED),
        records=tuple(record for own in depths for record in own.records),
    )


def _share_used(limit: Limit | None, value: float) -> float:
    """How far a movement has gone towards the end of a limit that lies its way."""
    if not limit or math.isnan(value):
        return 0.0
    if not limit.low < 0 < limit.high:  # no movement from zero, so the nearest end counts
        return -limit.room(value)
    return max(value / limit.low, value / limit.high)


def _exceeded(colour: str, condition: Condition, latest: float) -> Note:
    value, rate = (limit.words() if limit else "" for limit in (condition.value, condition.rate))
    level = COLOUR_NAMES[colour]
    note = Note("the value exceeds {level} ({limit})", level=level, limit=value)
    if (own := condition.value) and (own.is_minimum or own.low >= 0) and not latest > own.high:
        note = Note("the value falls below {level} ({limit})", level=level, limit=value)
    if rate:
        note = Note("the daily rate exceeds {level} ({limit})", level=level, limit=rate)
    if value and rate:
        note = Note(
            "value and rate together exceed {level} ({value}; {rate} a day)",
            level=level,
            value=value,
            rate=rate,
        )
    running = Note("{reason}, {count} readings running", reason=note, count=condition.running)
    return running if condition.running > 1 else note


def _of_alarm(row: Mapping[Any, Any], readings: Series) -> Iterator[Finding]:
    if readings.dated and readings.recent_spacing() >= 1:  # the hour would only be in the way
        row = {**row, "since": math.floor(row["since"])}
    is_stuck = row["alarm"] == "stuck"
    yield Finding(UNKNOWN if is_stuck else GREEN, alarm_note(row, readings.dated))
    if not is_stuck and (others := int(row["together"])) + 1 >= FEWEST_TOGETHER:
        yield Finding(GREEN, Note("{count} other points moved with it", count=others))
