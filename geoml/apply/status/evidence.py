"""Whether each point's next reading is clear of its triggers. If not, the point is not green."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.apply.assessment import Assessment, assess
from geoml.apply.judge import BAND_BROKEN, CANNOT_TELL, MAY_EXCEED, findings_of, judge
from geoml.apply.latest_ring import latest_rings
from geoml.apply.status.look_ahead import Course
from geoml.apply.status.point_state import OVERDUE, PointState
from geoml.data.limit import Limit
from geoml.data.series import SLACK, Series
from geoml.messages import Note
from geoml.tracking.exceedances import AMBER, GREEN, RED, UNKNOWN, Finding, Triggers, outermost
from geoml.tracking.saved import SavedModel

NO_LIMIT = Limit("", -math.inf, math.inf)
# A broken band matters only if a trigger lies within this many times the latest errors.
ERRORS_OF_ROOM = 3
SOON_DAYS = 7  # loads that are announced for these days, and failures possible in them, count now
MAY_REACH = {
    RED: Finding(AMBER, Note("the next reading may exceed red")),
    AMBER: Finding(GREEN, Note("the next reading may exceed amber")),
}
RUNS_AWAY = Finding(AMBER, Note("at this pace it may soon exceed red"))
MAY_FAIL = Finding(
    GREEN, Note("it is accelerating; the time of failure holds only if that goes on")
)
MOST_RINGS_AHEAD = 10
UNFORESEEN = Note("the latest readings are far from their forecasts")


def judged(
    scenarios: list[Assessment],
    states: Mapping[str, PointState],
    recent: pd.DataFrame,
    today: float,
) -> dict[str, list[Finding]]:
    """Each point's reasons not to be green. `recent` has the last readings and their forecasts."""
    errors = (recent["measured"] - recent["predicted"]).abs().groupby(recent["point"]).max()
    rows = scenarios[0].rows
    assert rows.places is not None
    due_days = {point: _due(own.readings, today) for point, own in states.items()}
    due = pd.Series(rows.points).map(due_days).to_numpy()
    is_first = np.r_[True, rows.points[1:] != rows.points[:-1]]
    findings: dict[str, list[Finding]] = defaultdict(list)
    for scenario in scenarios:
        for name, outside in scenario.outside.items():
            note = Note("'{column}' is outside the training range", column=name)
            for point in set(rows.points[outside & (rows.places <= today + SOON_DAYS)]):
                findings[point].append(Finding(UNKNOWN, note))
        until_due = scenario.take(is_first | (rows.places <= due))
        for level in (RED, AMBER):
            limits = {point: s.limits.get(level, NO_LIMIT) for point, s in states.items()}
            for point, verdict, reason in _findings(until_due, limits):
                room = limits[point].room(states[point].latest)
                if reason == BAND_BROKEN:
                    if 0 <= room < ERRORS_OF_ROOM * errors.get(point, math.inf):
                        findings[point].append(Finding(UNKNOWN, UNFORESEEN))
                elif verdict == CANNOT_TELL:
                    findings[point].append(Finding(UNKNOWN, reason))
                elif verdict == MAY_EXCEED and room >= 0 and MAY_REACH[RED] not in findings[point]:
                    findings[point].append(MAY_REACH[level])
    return findings


def with_runaway(state: PointState, today: float) -> PointState:
    """Make a point amber if, at its pace, it may soon reach red or fail.

    A band lags behind a point that runs away, so the band alone cannot keep it green.
    """
    if not (state.is_running_away or state.failure):
        return state
    soon = max(SOON_DAYS, state.readings.recent_spacing())
    earliest = state.reaches_red_earliest
    nears_red = state.is_running_away and earliest <= today + soon
    first_day = np.fmin(earliest, state.failure_earliest)
    nears_failure = state.failure and first_day <= state.day + soon
    if (nears_red or nears_failure) and state.status in (GREEN, UNKNOWN):
        state = state.with_findings(RUNS_AWAY)
    return state.with_findings(MAY_FAIL) if state.failure else state


def next_rings(
    saved: SavedModel, target: str, triggers: Mapping[str, Triggers]
) -> Iterator[tuple[str, Course, tuple[Finding, ...]]]:
    """The drive, prediction and findings of the rings that are logged but not yet surveyed.

    Where there are none, the next ring is taken to be driven as the last one was, unless the drive
    is retired.
    """
    tracker, latest = saved.targets[target], latest_rings(saved).get(target)
    known = tracker.model.detached(tracker.known)
    for drive, own in known.by_point().items():
        measured = np.flatnonzero(np.isfinite(known.measured[own]))
        rows, remarks = known.take(own[measured.max(initial=-1) + 1 :][:MOST_RINGS_AHEAD]), []
        assert known.places is not None
        last = tracker.records.get((drive, known.places[own[-1]]))
        if not len(rows) and len(own) > 1 and not (last and last.is_retired):
            place = 2 * known.places[own[-1:]] - known.places[own[-2]]
            rows = replace(known.take(own[-1:]), places=place, measured=np.full(1, np.nan))
            remarks = [Finding(GREEN, Note("if it is driven as the last ring was"))]
        found, limit = assess(tracker, rows), outermost(triggers[drive]) or NO_LIMIT
        verdict = judge(found, limit, [latest.doubt(found, limit)] if latest else [])
        for k, ring in enumerate(found.predictions.to_dict("records")):
            values = {name: ring[name] for name in ("predicted", "lower", "upper")}
            note = Note("predicted: {predicted:.3g}, from {lower:.3g} to {upper:.3g}", **values)
            findings = [Finding(GREEN, note), *remarks]
            if not verdict.clear[k]:
                status = AMBER if verdict.findings[k] == MAY_EXCEED else UNKNOWN
                findings.append(Finding(status, verdict.reasons[k]))
            if limit is NO_LIMIT:
                findings.append(Finding(UNKNOWN, Note("it has no triggers")))
            place, centre, lower, upper = np.array([[ring[name]] for name in ("place", *values)])
            yield drive, Course(place, centre, lower, upper), tuple(findings)


def _findings(assessment: Assessment, limits: Mapping[str, Limit]) -> list[tuple[str, str, Note]]:
    """The distinct (point, finding, reason) triples, where each point has its own limit."""
    points = assessment.rows.points
    ends = np.array([(limits[point].low, limits[point].high) for point in points])
    findings, reasons = findings_of(assessment, Limit("", *ends.T))
    return list(dict.fromkeys(zip(points, findings, reasons, strict=True)))


def _due(readings: Series, today: float) -> float:
    """When the next reading will have come. An overdue point is judged on those that it missed."""
    last, usual = readings.days[-1], readings.recent_spacing()
    return float(np.clip(today, last + usual, last + OVERDUE * usual)) + SLACK * usual
