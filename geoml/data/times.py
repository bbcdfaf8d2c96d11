"""Finding mistyped times among the training readings."""

from typing import Any

import numpy as np

from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import Dataset, as_days
from geoml.messages import InputError, Note, listing
from geoml.reading.cells import as_text

FAR = 20  # times the spacing that nine in ten of a point's readings keep within
MOST_NOTES = 5
FEWEST_TO_SHOW_ORDER = 8
YEAR = 365.25


def without_mistyped_times(data: Dataset) -> Dataset:
    """Leave out readings whose time does not fit between those of the rows above and below.

    Sorting would move such a reading, or let it replace a true one. A mistyped year on the first or
    last row is refused instead, since that may be the latest reading. The rows must still be in
    the order of the file.
    """
    assert data.time
    times = data.frame[data.time]
    days, astray = as_days(times), np.zeros(len(times), bool)
    for positions in _by_point(data).values():
        if (rising := _if_in_order(days[positions])) is None:
            continue
        astray[positions[1:-1]] = _between_others(rising)
        if times.dtype != float and (end := _end_in_another_year(rising)) is not None:
            row, beside = positions[end], positions[-2 if end else 1]
            raise InputError(
                f"row {data.name_rows([row])}, column '{data.time}': the year of "
                f"{as_text(times[row])} looks mistyped, as it stands next to "
                f"{as_text(times[beside])}. Correct it, or remove the row."
            )
    note = Note(
        "{count} reading(s) were left out, as their times do not fit between those of the rows "
        "above and below: row(s) {rows}, at {times}. Correct them, or move the rows.",
        count=int(astray.sum()),
        rows=data.name_rows(astray),
        times=listing(map(as_text, times[astray])),
    )
    return data.without(astray, "mistyped time", note)


def long_gaps(data: Dataset) -> list[Note]:
    """Note each point's longest gap if it is far longer than usual, as after a mistyped year."""
    assert data.time
    times = data.frame[data.time]
    days = as_days(times)
    notes = []
    for point, positions in _by_point(data).items():
        gaps = np.diff(days[positions])
        if len(gaps) < 4 or gaps.max() <= FAR * np.quantile(gaps, 0.9, method="lower"):
            continue
        before = int(gaps.argmax())
        stray = positions[before + (before >= len(gaps) / 2)]  # on the side with fewer readings
        note = Note(
            "Row {row}, at {time}, is across a gap of {gap:g} days, where readings are usually "
            "{usual:g} apart. Check that its time is typed correctly.",
            row=data.name_rows([stray]),
            time=as_text(times[stray]),
            gap=round(float(gaps.max()), 2),
            usual=round(float(np.median(gaps)), 4),
        )
        notes.append((gaps.max(), note.about(str(point))))
    return [note for _, note in sorted(notes, key=lambda found: -found[0])[:MOST_NOTES]]


def _by_point(data: Dataset) -> dict[Any, Ints]:
    return (
        data.frame.groupby(data.point).indices if data.point else {"": np.arange(len(data.frame))}
    )


def _if_in_order(days: Floats) -> Floats | None:
    """Return the days, negated if the newest stands first, or None if they are in no order."""
    if len(days) < FEWEST_TO_SHOW_ORDER:
        return None
    days = days * np.sign(np.median(np.diff(days)))
    return days if (np.diff(days) <= 0).sum() <= max(1, 0.1 * len(days)) else None


def _between_others(days: Floats) -> Mask:
    """Readings whose neighbours leave room for one, while their own time is far from that room."""
    before, own, after = days[:-2], days[1:-1], days[2:]
    room, distance = after - before, np.maximum(before - own, own - after)
    usual = np.quantile(np.abs(np.diff(days)), 0.25)  # the closer spacing, where it varies
    return (room > 1.5 * usual) & (distance > room)


def _end_in_another_year(days: Floats) -> int | None:
    """Return 0 or -1 if the first or last step is a usual one plus a whole number of years."""
    steps = np.diff(days)
    for end, others in [(0, steps[1:]), (-1, steps[:-1])]:
        years = round(steps[end] / YEAR)
        in_step = -2 < steps[end] - years * YEAR < 2 * np.median(others) + 1  # leap days vary
        if years and in_step and abs(steps[end]) > FAR * np.abs(others).max():
            return end
    return None
