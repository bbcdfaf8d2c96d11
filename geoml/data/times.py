"""Times that cannot be true as they are typed."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np

from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import Dataset, as_days
from geoml.messages import Note, listing
from geoml.reading.cells import as_text

FAR = 20  # times the usual spacing: a longer gap breaks the sequence of dates
TIME_ZONES = 1.0  # days by which a site's clock may be ahead of this computer's
MOST_NOTES = 5
FEWEST_TO_SHOW_ORDER = 8
YEAR = 365.25


def now() -> float:
    """In days since 1970, by this computer's clock."""
    return (datetime.now() - datetime(1970, 1, 1)).total_seconds() / 86400


def after_today(days: Floats) -> Mask:
    return days > now() + TIME_ZONES


def stretches(days: Floats, spacing: float) -> tuple[Ints, Mask]:
    """Part a site's dates at the long gaps. Return each date's stretch, and whether it stands
    alone, a whole number of years from the next, as a mistyped or dragged year does.
    """
    dates, which = np.unique(days, return_inverse=True)
    gaps, spacing = np.diff(dates), np.fmax(spacing, 1)
    is_far = gaps > FAR * spacing
    stretch = np.r_[0, np.cumsum(is_far)]
    rest = gaps - YEAR * np.round(gaps / YEAR)
    is_years = is_far & (gaps > YEAR / 2) & (np.abs(rest) < 2 * spacing + 2)
    is_alone = np.bincount(stretch)[stretch] == 1
    return stretch[which], (is_alone & (np.r_[False, is_years] | np.r_[is_years, False]))[which]


def without_mistyped_times(data: Dataset) -> Dataset:
    """Hold the readings whose times cannot be true. The rows must be in the order of the file.

    Sorting would move such a reading, or let it replace a true one.
    """
    assert data.time
    times, by_point = data.frame[data.time], _by_point(data).values()
    days = as_days(times)
    gaps = np.concatenate([np.diff(np.unique(days[own])) for own in by_point])
    stretch, astray = stretches(days, np.median(gaps) if len(gaps) else 1)
    later = after_today(days) & data.frame[list(data.targets)].notna().any(axis=1).to_numpy()
    # If most dates are after today, it is the computer's clock that is wrong.
    astray = (astray | later & (later.mean() < 0.5)) & (times.dtype.kind == "M")
    for own in by_point:
        if (rising := _if_in_order(days[own])) is not None:
            astray[own[1:-1]] |= _between_others(rising)
            # Rows of another stretch may stand only before or after the main one, as their dates
            # say. A logger whose clock was reset writes them in the middle.
            is_main = stretch[own] == np.bincount(stretch[own]).argmax()
            first, last = np.flatnonzero(is_main)[[0, -1]]
            rows = np.arange(len(own))
            astray[own] |= ~is_main & np.where(rising < rising[first], rows > first, rows < last)
    note = Note(
        "{count} reading(s) are held, as their times are after today or out of sequence: row(s) "
        "{rows}, at {times}. Correct them, or move the rows.",
        count=int(astray.sum()),
        rows=data.name_rows(astray),
        times=listing(map(as_text, times[astray])),
    )
    held = data.take(np.flatnonzero(astray)) if astray.any() else None
    return replace(data.without(astray, "mistyped time", note), held=held)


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
