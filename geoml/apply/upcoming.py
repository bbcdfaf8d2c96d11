"""The rows that a forecast is made for, and what a point's readings so far say of them."""

from dataclasses import dataclass

import numpy as np

from geoml.arrays import Floats
from geoml.data.dataset import read_moment
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.data.series import MOST_STEPS, Series, show_time
from geoml.messages import InputError, Note, listing
from geoml.models.base import Doubt, Model


@dataclass(frozen=True)
class Reach:
    """How far to forecast: so many `steps` past each point's last reading, or `until` a time."""

    steps: int | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        if (self.steps is None) == (self.until is None):
            raise InputError("say how far to forecast: give one of --steps and --until.")
        if self.steps is not None and not 1 <= self.steps <= MOST_STEPS:
            raise InputError(f"--steps: found {self.steps}. Give 1 to {MOST_STEPS}.")


def upcoming(model: Model, reach: Reach, dated: bool) -> tuple[Rows, list[Note]]:
    """Rows for every point. One that has nothing within reach still gets its next step."""
    histories, days, already_read = model.histories(), {}, []
    latest = max(history.days.max(initial=-np.inf) for history in histories.values())
    for point, history in histories.items():
        start = history if len(history) else Series(point, np.array([latest]), np.zeros(1), dated)
        following = start.following(model.step(point), reach.steps or MOST_STEPS + 1)
        days[point] = following if reach.until is None else _up_to(reach.until, following, start)
        if not len(days[point]):
            already_read.append(history)
            days[point] = following[:1]
    if len(already_read) == len(histories):
        last = show_time(min(history.days[-1] for history in already_read if len(history)), dated)
        raise InputError(f"--until {reach.until} is not a step past the last reading, {last}.")
    rows = Rows.unmeasured(days)
    _check_drivers(model, rows, dated)
    note = Note(
        "{points} were read up to {until} already, so they are forecast for their next step.",
        points=listing(history.name for history in already_read),
        until=str(reach.until),
    )
    return rows, [note] if already_read else []


def passed_already(
    model: Model, rows: Rows, supplied: Rows | None, limit: Limit, dated: bool
) -> list[Doubt]:
    """Each point whose latest reading, or any that was just supplied, is past the limit."""
    found = []
    supplied_by_point, histories = supplied.by_point() if supplied else {}, model.histories()
    for point in rows.by_point():
        days, values = histories[point].days[-1:], histories[point].values[-1:]
        if supplied and supplied.places is not None and point in supplied_by_point:
            own = supplied_by_point[point]
            days, values = np.r_[supplied.places[own], days], np.r_[supplied.measured[own], values]
        past = limit.passed(values, values)
        if readings := dict.fromkeys(zip(days[past], values[past], strict=True)):
            named = listing(f"{value:g} ({show_time(day, dated)})" for day, value in readings)
            note = Note("readings are past the limit: {readings}", readings=named)
            found.append((note, rows.points == point))
    return found


def _up_to(until: str, days: Floats, series: Series) -> Floats:
    end = read_moment(str(until), series.dated, "--until")
    whole_day = series.dated and end.is_integer()
    days = days[days < end + (1 - 1e-6 if whole_day else 1e-6)]
    if len(days) > MOST_STEPS:
        raise InputError(
            f"--until {until} is too many steps past the last reading of {series.name}: the limit "
            f"is {MOST_STEPS}. Choose an earlier time, or train with a longer `step`."
        )
    return days


def _check_drivers(model: Model, rows: Rows, dated: bool) -> None:
    """A driver that every point lacks stops the forecast. Else only those points go without."""
    assert rows.places is not None
    for name, lacking in model.lacking_drivers(rows).items():
        if set(rows.points[lacking]) == set(rows.points):
            days = (show_time(day, dated) for day in np.unique(rows.places[lacking]))
            raise InputError(
                f"this model needs the future values of '{name}', and lacks {listing(days)}. Give "
                "them with --data, in rows whose reading is blank."
            )
