"""What the dates of a point's readings say: how often it is read, and whether it lags behind."""

from collections.abc import Iterable

import numpy as np

from geoml.apply.assessment import assess
from geoml.apply.judge import judge
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.data.series import Series, show_time
from geoml.messages import Note
from geoml.models.base import Doubt, Model

SPACING_READINGS = 11
STRAY_STEPS = 50  # a latest reading so long after the one before may have a mistyped date


def usual_spacing(readings: Series) -> float:
    return readings.take(slice(-SPACING_READINGS, None)).spacing()


def has_stray_date(readings: Series) -> bool:
    """Whether the latest reading is so long after the one before that it may be mistyped."""
    return bool(np.diff(readings.days[-2:]).sum() > STRAY_STEPS * max(usual_spacing(readings), 1))


def stray_date_note(time: str) -> Note:
    return Note("the latest reading, at {time}, is long after the one before", time=time)


def stray_date_doubts(model: Model, rows: Rows, dated: bool) -> list[Doubt]:
    """For a model that forecasts, whose own step says what is long."""
    return [
        (stray_date_note(show_time(days[-1], dated)), rows.points == point)
        for point, history in model.histories().items()
        if len(days := history.days) > 1 and days[-1] - days[-2] > STRAY_STEPS * model.step(point)
    ]


def latest_day(every: Iterable[Series]) -> float:
    """Of a site's readings. One mistyped year must not make every other point overdue."""
    read = [readings for readings in every if len(readings)]
    sound = [readings for readings in read if not has_stray_date(readings)] or read
    return max(float(readings.days[-1]) for readings in sound)


def overdue_doubts(
    model: Model, rows: Rows, limit: Limit, today: float, dated: bool
) -> list[Doubt]:
    """A forecast that ends before `today`, the site's latest day, is clear only if that is too."""
    assert rows.places is not None
    histories = model.histories()
    behind = {
        point: np.array([today])
        for point, own in rows.by_point().items()
        if len(histories[point]) and rows.places[own].max() < today
    }
    if not behind:
        return []
    now, doubts = Rows.unmeasured(behind), []
    for point in now.points[~judge(assess(model, now), limit).clear]:
        note = Note(
            "not read since {time}, and may have passed the limit by {today}",
            time=show_time(histories[point].days[-1], dated),
            today=show_time(today, dated),
        )
        doubts.append((note, rows.points == point))
    return doubts
