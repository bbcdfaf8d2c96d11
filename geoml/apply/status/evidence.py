"""What the judge says of each point's next reading. Without its word, no point is green."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.apply.assessment import Assessment
from geoml.apply.judge import BAND_BROKEN, CANNOT_TELL, MAY_EXCEED, findings_of
from geoml.apply.reading_dates import usual_spacing
from geoml.apply.status.grounds import OVERDUE
from geoml.apply.status.standing import AMBER, GREEN, RED, UNKNOWN, Ground, Standing
from geoml.data.limit import Limit
from geoml.data.series import SLACK, Series
from geoml.messages import Note

NO_LIMIT = Limit("", -math.inf, math.inf)
# A band that readings have broken matters where a trigger is within so many times their error.
ERRORS_OF_ROOM = 3
SOON_DAYS = 7  # what is announced for these days, or may happen in them, already counts
MAY_REACH = {
    RED: (AMBER, Note("the next reading may pass red")),
    AMBER: (GREEN, Note("the next reading may pass amber")),
}
RUNS_AWAY = AMBER, Note("at this pace it may soon pass red")
UNFORESEEN = Note("the latest readings are far from their forecasts")


def judged(
    scenarios: list[Assessment],
    standings: Mapping[str, Standing],
    recent: pd.DataFrame,
    today: float,
) -> dict[str, list[Ground]]:
    """By point, what speaks against green. `recent` has the last readings and their forecasts."""
    errors = (recent["measured"] - recent["predicted"]).abs().groupby(recent["point"]).max()
    rows = scenarios[0].rows
    assert rows.places is not None
    due = (
        pd.Series(rows.points)
        .map({p: _due(s.readings, today) for p, s in standings.items()})
        .to_numpy()
    )
    is_first = np.r_[True, rows.points[1:] != rows.points[:-1]]
    grounds: dict[str, list[Ground]] = defaultdict(list)
    for scenario in scenarios:
        for name, outside in scenario.outside.items():
            note = Note("'{column}' is outside the training range", column=name)
            for point in set(rows.points[outside & (rows.places <= today + SOON_DAYS)]):
                grounds[point].append((UNKNOWN, note))
        until_due = scenario.take(is_first | (rows.places <= due))
        for level in (RED, AMBER):
            limits = {point: s.triggers.get(level, NO_LIMIT) for point, s in standings.items()}
            for point, finding, reason in _findings(until_due, limits):
                limit, latest = limits[point], standings[point].latest
                room = min(latest - limit.low, limit.high - latest)
                if reason == BAND_BROKEN:
                    if 0 <= room < ERRORS_OF_ROOM * errors.get(point, math.inf):
                        grounds[point].append((UNKNOWN, UNFORESEEN))
                elif finding == CANNOT_TELL:
                    grounds[point].append((UNKNOWN, reason))
                elif finding == MAY_EXCEED and room >= 0 and MAY_REACH[RED] not in grounds[point]:
                    grounds[point].append(MAY_REACH[level])
    return grounds


def with_runaway(standing: Standing, today: float) -> Standing:
    """A band lags behind a point that runs away, so it alone cannot keep that point green."""
    soon = today + max(SOON_DAYS, usual_spacing(standing.readings))
    is_milder = standing.status in (GREEN, UNKNOWN)
    if is_milder and standing.is_running_away and standing.reaches_red_earliest <= soon:
        return replace(standing, grounds=(*standing.grounds, RUNS_AWAY))
    return standing


def _findings(assessment: Assessment, limits: Mapping[str, Limit]) -> list[tuple[str, str, Note]]:
    """Each different point, finding and reason."""
    points = assessment.rows.points
    ends = np.array([(limits[point].low, limits[point].high) for point in points])
    findings, reasons = findings_of(assessment, Limit("", *ends.T))
    return list(dict.fromkeys(zip(points, findings, reasons, strict=True)))


def _due(readings: Series, today: float) -> float:
    """When the next reading will have come. An overdue point is judged on those that it missed."""
    last, usual = readings.days[-1], usual_spacing(readings)
    return float(np.clip(today, last + usual, last + OVERDUE * usual)) + SLACK * usual
