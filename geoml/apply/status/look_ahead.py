"""Each point's course over the coming year, and when that passes a limit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from geoml.apply.assessment import Assessment
from geoml.arrays import Floats, Mask
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.data.series import MOST_STEPS, Series, as_times
from geoml.models.base import Model
from geoml.models.encoding import CategoryColumn, NumberColumn
from geoml.models.series.runaway import Failure, failures
from geoml.tracking.saved import SavedModel

YEAR = 365.25
MOST_YEARS = 5
TREND_READINGS = 15
BEND_READINGS = (10, 20, 40)
BEND_REACH = 10  # times the range of those readings; no parabola gets further
RECENT = 10  # values, whose mean a record of under a year goes on at


@dataclass(frozen=True)
class Course:
    """A point's forecast. Where drivers are assumed, the band spans all that was assumed."""

    days: Floats
    predicted: Floats
    lower: Floats
    upper: Floats
    is_extrapolated: bool = True  # from the readings; a dam's comes from its loads
    failure: Failure | None = None

    def along(self, line: Floats) -> "Course":
        """The same band round another line."""
        shift = line - self.predicted
        return Course(self.days, line, self.lower + shift, self.upper + shift)

    def passes(self, limit: Limit) -> float:
        """The first day on which the forecast is past a limit; NaN if there is none."""
        return _first(self.days, limit.passed(self.predicted, self.predicted))

    def may_pass(self, limit: Limit) -> float:
        return _first(self.days, limit.passed(self.lower, self.upper))


def day_past(limit: Limit | None, readings: Series, course: Course | None) -> float:
    """The day on which a point is expected to exceed a limit, or since which it has."""
    if not limit or not len(readings):
        return math.nan
    is_past = limit.passed(readings.values, readings.values)
    if is_past[-1]:
        return float(readings.days[np.flatnonzero(~is_past).max(initial=-1) + 1])
    if not course:
        return math.nan
    # The readings will show it only when they are next taken.
    running_away = course.days >= _day_in_runaway(limit, readings, course.failure, "expected")
    return float(np.fmin(course.passes(limit), _first(course.days, running_away)))


def earliest_day_past(
    limit: Limit | None, readings: Series, course: Course | None, rate: float
) -> float:
    """When the band reaches a limit, round the forecast or round the recent trend, which a
    forecast damps. A point that moves unusually fast may also keep its present `rate`, and one that
    accelerates may go on doing so.
    """
    expected = day_past(limit, readings, course)
    if not limit or not course or not len(readings) or expected <= readings.days[-1]:
        return expected
    today, latest = readings.days[-1], readings.values[-1]
    ahead, recent = course.days - today, readings.take(slice(-TREND_READINGS, None))
    days = [expected, course.may_pass(limit), course.along(latest + rate * ahead).passes(limit)]
    days.append(_day_in_runaway(limit, readings, course.failure, "earliest"))
    if course.is_extrapolated:
        trend = np.polyfit(recent.days - today, recent.values, 1)[0]
        lines = [latest + trend * ahead, *_bends(limit, readings, ahead)]
        days += [course.along(line).may_pass(limit) for line in lines]
    return float(np.fmin.reduce(days))


def _bends(limit: Limit, readings: Series, ahead: Floats) -> Iterator[Floats]:
    """Noise can hide an acceleration. So a parabola through the last readings that bends onwards is
    made steeper by its standard error, and followed for as long again as those readings took.
    """
    latest = readings.values[-1]
    for count in BEND_READINGS:
        times, values = readings.days[-count:] - readings.days[-1], readings.values[-count:]
        is_near = limit.room(latest) < BEND_REACH * np.ptp(values)
        if is_near and len(times) > count / 2:
            terms, covariance = np.polyfit(times, values, 2, cov=True)
            if (
                terms[0] * (terms[1] + terms[0] * times[0]) > 0
            ):  # the second factor is the mean rate
                bend, rate, _ = terms + np.sign(terms[0]) * np.sqrt(np.diag(covariance))
                yield np.where(ahead <= -times[0], latest + (rate + bend * ahead) * ahead, np.nan)


def _day_in_runaway(
    limit: Limit, readings: Series, failure: Failure | None, when: Literal["expected", "earliest"]
) -> float:
    """When a point would reach a limit on its way to failure; NaN if none lies that way."""
    if not failure or math.isinf(end := limit.high if failure.velocity > 0 else limit.low):
        return math.nan
    return failure.day_at(end - readings.values[-1], getattr(failure, when))


def scenarios(
    saved: SavedModel, model: Model, records: dict[str, Series]
) -> tuple[list[Rows], list[str]]:
    """The coming year's rows, once for each course that is assumed of the inputs; and the
    names of the inputs that had to be assumed.
    """
    days = {point: _days(model.step(point), readings) for point, readings in records.items()}
    bare = Rows.unmeasured(days)
    assert bare.places is not None
    labels = {saved.time: as_times(bare.places, saved.dated), saved.point: bare.points}
    frame = pd.DataFrame({name: cells for name, cells in labels.items() if name})
    bare = replace(bare, frame=frame)
    # A curve's load is no driver: the curve holds only while it stays.
    names = model.lacking_drivers(bare) if model.inputs() else {}
    ranges = {point: model.inputs(point) for point in days if names}
    columns: dict[str, list[Floats]] = {}
    unknown = []
    for name in names:
        known = {point: records[point].outside.get(name, Series(name)) for point in days}
        columns[name] = [assumed(known[p], days[p], _usual(ranges[p].get(name))) for p in days]
        unknown += [name] * any(known[p].days.max(initial=-np.inf) < days[p][-1] for p in days)
    count = max((len(years) for own in columns.values() for years in own), default=1)
    return [
        replace(bare, frame=frame.assign(**{n: _in_year(own, k) for n, own in columns.items()}))
        for k in range(count)
    ], unknown


def _usual(column: NumberColumn | CategoryColumn | None) -> tuple[float, float]:
    return (column.low, column.high) if isinstance(column, NumberColumn) else (-np.inf, np.inf)


def _in_year(by_point: list[Floats], year: int) -> Floats:
    """A point with a shorter record has its years again."""
    return np.concatenate([years[year % len(years)] for years in by_point])


def courses(assessed: list[Assessment], records: dict[str, Series]) -> dict[str, Course]:
    """For each point that has a forecast, the mean of its scenarios, and their widest band."""
    said = np.array([each.predictions[["predicted", "lower", "upper"]] for each in assessed], float)
    mean, lower, upper = said[..., 0].mean(0), said[..., 1].min(0), said[..., 2].max(0)
    rows, by_readings = assessed[0].rows, not assessed[0].tracker.model.row_inputs()
    assert rows.places is not None
    # What follows its loads, as a dam does, speeds up every year.
    ends = dict(zip(records, failures([*records.values()]), strict=True)) if by_readings else {}
    return {
        point: Course(
            rows.places[made], mean[made], lower[made], upper[made], by_readings, ends.get(point)
        )
        for point, own in rows.by_point().items()
        if len(made := own[np.isfinite(mean[own])])
    }


def _days(step: float, readings: Series) -> Floats:
    return readings.following(step, min(math.ceil(YEAR / step), MOST_STEPS))


def _first(days: Floats, marked: Mask) -> float:
    return float(days[marked][0]) if marked.any() else math.nan


def assumed(record: Series, days: Floats, usual: tuple[float, float]) -> Floats:
    """(Years, days): known values as they are, and later ones as in each earlier year.

    Today's difference from such a year fades as fast as such differences have done before: at once
    for rain, and over months for a reservoir. Values stay in the `usual` range.
    """
    if not len(record):
        return np.full((1, len(days)), np.nan)
    end, values = record.days[-1], record.values
    later = np.full((1, len(days)), values[-RECENT:].mean())
    if years := min(int(np.ptp(record.days) // YEAR), MOST_YEARS):
        ahead, starts = np.maximum(days - end, 0), end - YEAR * np.arange(1, years + 1)[:, None]
        difference = values[-1] - _at(record, starts)
        later = _at(record, starts + ahead % YEAR) + difference * _kept_a_day(record) ** ahead
    # An unusual value today is not assumed away.
    low, high = min(usual[0], values[-1]), max(usual[1], values[-1])
    return np.where(days <= end, _at(record, days), later.clip(low, high))


def _kept_a_day(record: Series) -> float:
    """The share of a difference from the year before that is left a day later."""
    step = max(record.spacing(), 1)
    days = np.arange(record.days[0] + YEAR, record.days[-1], step)
    differences = _at(record, days) - _at(record, days - YEAR)
    if not (size := differences @ differences):
        return 1.0
    return max(float(differences[1:] @ differences[:-1] / size), 0.0) ** (1 / step)


def _at(record: Series, days: Floats) -> Floats:
    return np.interp(days, record.days, record.values)
