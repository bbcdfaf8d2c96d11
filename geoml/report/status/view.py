"""The stretch of a point's readings and forecast that a chart shows."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from geoml.apply.status.look_ahead import Course
from geoml.apply.status.standing import Standing
from geoml.arrays import Floats
from geoml.data.series import Series
from geoml.messages import Note
from geoml.tracking.exceedances import COLOURS

READINGS, FORECAST, BAND = Note("Readings"), Note("Forecast"), Note("Band")

# Older readings are left out, unless they are within so many days: recent ones must stay legible.
MOST_READINGS, LEAST_DAYS = 180, 30
# The forecast is shown for this share of the readings' time; to show red reached, for all of it.
SHARE_AHEAD, FEWEST_AHEAD = 0.25, 3
MARGIN = 0.06


@dataclass(frozen=True)
class View:
    readings: Series
    course: Course | None  # from the latest reading on
    triggers: list[tuple[str, float]]  # the colour and value of each line
    span: tuple[float, float]  # days
    scale: tuple[float, float]

    @classmethod
    def of(cls, standing: Standing, today: float) -> Self:
        whole, last = standing.readings, standing.day
        readings = whole.take(whole.days >= min(whole.days[-MOST_READINGS:][0], last - LEAST_DAYS))
        past, usual = last - readings.days[0], whole.recent_spacing()
        ahead = max(SHARE_AHEAD * past, FEWEST_AHEAD * usual, min(today - last, past))
        if 0 < standing.reaches_red - last <= past:
            ahead = max(ahead, 1.1 * (standing.reaches_red - last))
        course = _from_latest(standing, last + ahead)
        values = np.r_[readings.values, course.predicted if course else []]
        triggers = _lines(standing, values)
        values = np.r_[values, [value for _, value in triggers]]
        size = np.ptp(values) or abs(values[0]) or 1
        if course:  # a band that fans far out must not flatten the readings
            band = np.r_[course.lower, course.upper]
            band = band[np.isfinite(band)].clip(values.min() - size / 3, values.max() + size / 3)
            values = np.r_[values, band]
        scale = values.min() - MARGIN * size, values.max() + MARGIN * size
        return cls(readings, course, triggers, (readings.days[0] - usual / 2, last + ahead), scale)


def _from_latest(standing: Standing, end: float) -> Course | None:
    if not (course := standing.course):
        return None
    count = np.searchsorted(course.days, end) + 1
    values = (course.predicted, course.lower, course.upper)
    predicted, lower, upper = (np.r_[standing.latest, each[:count]] for each in values)
    return Course(np.r_[standing.day, course.days[:count]], predicted, lower, upper)


def _lines(standing: Standing, values: Floats) -> list[tuple[str, float]]:
    """Each trigger on the side that the point is nearer to, and on the other if that is near."""
    lines = []
    for colour in COLOURS[::-1]:
        if limit := standing.limits.get(colour):
            room = {limit.low: values.min() - limit.low, limit.high: limit.high - values.max()}
            near = max(min(room.values()), np.ptp(values) / 4)
            lines += [(colour, end) for end in room if room[end] <= near and math.isfinite(end)]
    return lines
