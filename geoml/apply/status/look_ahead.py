"""Each point's course over the coming year, and when that passes a limit."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geoml.apply.assessment import Assessment
from geoml.apply.status.assumed_inputs import YEAR, assumed
from geoml.arrays import Floats, Mask
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.data.series import MOST_STEPS, Series, as_times
from geoml.models.base import Model
from geoml.models.encoding import CategoryColumn, NumberColumn
from geoml.models.saved import SavedModel


@dataclass(frozen=True)
class Course:
    """A point's forecast. Where drivers are assumed, the band spans all that was assumed."""

    days: Floats
    predicted: Floats
    lower: Floats
    upper: Floats
    is_extrapolated: bool = True  # from the readings; a dam's comes from its loads

    def along(self, line: Floats) -> "Course":
        """The same band round another line."""
        shift = line - self.predicted
        return Course(self.days, line, self.lower + shift, self.upper + shift)

    def passes(self, limit: Limit) -> float:
        """The first day on which the forecast is past a limit; NaN if there is none."""
        return _first(self.days, limit.passed(self.predicted, self.predicted))

    def may_pass(self, limit: Limit) -> float:
        return _first(self.days, limit.passed(self.lower, self.upper))


@dataclass(frozen=True)
class Record:
    """All that a model knows of one point."""

    readings: Series
    inputs: dict[str, Series]


def records_of(model: Model, dated: bool, until: float = math.inf) -> dict[str, Record]:
    if model.forecasts:
        return {
            point: Record(history, {each.name: each for each in history.outside.values()})
            for point, history in model.histories().items()
        }
    known = model.known()
    assert known is not None and known.places is not None
    records = {}
    for point, own in known.by_point().items():
        own = own[known.places[own] <= until]
        days, cells = known.places[own], known.frame.iloc[own]
        inputs = {
            name: Series.of(name, days, cells[name].to_numpy(float)) for name in model.inputs()
        }
        records[point] = Record(Series.of(point, days, known.measured[own], dated), inputs)
    return records


def scenarios(
    saved: SavedModel, model: Model, records: dict[str, Record]
) -> tuple[list[Rows], list[str]]:
    """The coming year's rows, once for each course that is assumed of the inputs; and the
    names of the inputs that had to be assumed.
    """
    days = {p: _days(model, p, own.readings) for p, own in records.items() if len(own.readings)}
    bare = Rows.unmeasured(days)
    assert bare.places is not None
    labels = {saved.time: as_times(bare.places, saved.dated), saved.point: bare.points}
    frame = pd.DataFrame({name: cells for name, cells in labels.items() if name})
    bare = replace(bare, frame=frame)
    # A curve's load is no driver: the curve holds only while it stays.
    names = model.lacking_drivers(bare) if model.forecasts and model.inputs() else model.inputs()
    ranges = {point: model.inputs(point) for point in days if names}
    columns: dict[str, list[Floats]] = {}
    unknown = []
    for name in names:
        known = {point: records[point].inputs.get(name, Series(name)) for point in days}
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


def courses(assessed: list[Assessment]) -> dict[str, Course]:
    """For each point that has a forecast, the mean of its scenarios, and their widest band."""
    said = np.array([each.predictions[["predicted", "lower", "upper"]] for each in assessed], float)
    mean, lower, upper = said[..., 0].mean(0), said[..., 1].min(0), said[..., 2].max(0)
    rows, forecasts = assessed[0].rows, assessed[0].model.forecasts
    assert rows.places is not None
    return {
        point: Course(rows.places[made], mean[made], lower[made], upper[made], forecasts)
        for point, own in rows.by_point().items()
        if len(made := own[np.isfinite(mean[own])])
    }


def _days(model: Model, point: str, readings: Series) -> Floats:
    """A dam is followed day by day, since its water and temperature are."""
    step = model.step(point) if model.forecasts else 1.0
    return readings.following(step, min(math.ceil(YEAR / step), MOST_STEPS))


def _first(days: Floats, marked: Mask) -> float:
    return float(days[marked][0]) if marked.any() else math.nan
