"""Targets that were not measured, but filled in on straight lines between surveys.

Such rows give each other away: a model scores well on them without predicting anything.

A row's bend is its distance from the line through its two neighbours. Scatter bends several rows
at once, and a smooth course bends gradually. Only interpolation gives corners: a sharp bend with
straight rows on both sides.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Mask
from geoml.data.dataset import Dataset, as_days
from geoml.messages import Note

# Bends, in units of the values' rounding, which alone bends a straight line by less than one.
STRAIGHT, SHARP = 0.99, 1.99
# A stretch is interpolated where 5 of 7 successive bends are corners. In scattered
# readings, at most about one in twenty is.
CORNERS, AMONG = 5, 7
# A lone straight run counts if scatter would give one like it in so few data sets.
CHANCE = 1e-4
# Differences below this share of the range are rounding, however many digits are written.
FINEST = 1e-5


def surveyed_only(data: Dataset, interpolated: bool | None) -> Dataset:
    """The data set with interpolated targets blank. `interpolated` is the user's word, if any."""
    if interpolated is False or data.classes:
        return data
    frame, notes, found = data.frame.copy(), [], []
    for target in data.targets:
        filled = find_interpolated(
            frame, target, data.along or data.time, data.drive or data.point, bool(interpolated)
        )
        if filled.any():
            notes.append(interpolation_note(frame[target], filled, data.name_rows(filled)))
            frame[target] = frame[target].mask(filled)
            found.append(target)
    return replace(data, frame=frame, notes=(*data.notes, *notes), interpolated=tuple(found))


def interpolation_note(values: pd.Series, filled: Mask, rows: str) -> Note:
    """Tell the user which values were taken for interpolated, and how to keep them."""
    return Note(
        "{count} of {total} values of '{target}' are interpolated: they lie on straight lines "
        "between surveys. Only the surveyed rows train and score. If all were measured, set "
        "dataset.interpolated to false. Left out: row(s) {rows}.",
        count=int(filled.sum()),
        total=int(values.count()),
        target=str(values.name),
        rows=rows,
    )


def find_interpolated(
    frame: pd.DataFrame, target: str, at: str | None, within: str | None, expected: bool = False
) -> Mask:
    """Which rows' targets are interpolated.

    Rows are in order of `at` (position or time; None for the file's order), `within` each drive
    or point. If interpolation is `expected`, every row on a straight line counts, unproven.
    """
    values = frame[target].to_numpy(float)
    counted = np.arange(len(frame), dtype=float)
    # Spreadsheets fill by position, and pandas by row.
    axes = [as_days(frame[at]), counted] if at else [counted]
    found = np.zeros(len(frame), bool)
    for rows in frame.groupby(within).indices.values() if within else [np.arange(len(frame))]:
        rows = rows[np.isfinite(values[rows])]
        found[rows] = _along_best_axis([axis[rows] for axis in axes], values[rows], expected)
    return found


def _along_best_axis(axes: Sequence[Floats], y: Floats, expected: bool) -> Mask:
    """Find one drive's or point's interpolated rows, along the axis that makes most straight."""
    if len(y) < 3 or not np.ptp(y):
        return np.zeros(len(y), bool)
    units = _rounding(y)
    ordered = [x for x in axes if (np.diff(x) > 0).all() or (np.diff(x) < 0).all()]
    x = max(ordered, key=lambda x: np.count_nonzero(_bends(x, y) < STRAIGHT * units))
    bends = _bends(x, y)
    straight = bends < STRAIGHT * units
    if not expected:
        straight &= _among_corners(bends, units) | _in_unlikely_run(bends, units, y)
    # Bends too slight to see add up: keep the row furthest from each line, until all are close.
    lines = _runs(straight)
    while lines:
        start, end = lines.pop()
        line = y[start] + (y[end] - y[start]) * (x[start:end] - x[start]) / (x[end] - x[start])
        distances = np.abs(y[start:end] - line)
        if distances.max() >= STRAIGHT * units[start:end].min():
            furthest = start + int(distances.argmax())
            straight[furthest] = False
            lines += [(start, furthest), (furthest, end)]
    return straight


def _rounding(values: Floats) -> Floats:
    """The step to which each value and its neighbours were rounded. It may change over a record."""
    steps = 10.0 ** -np.arange(8)
    counts = values[:, None] / steps
    own = (steps * (np.abs(counts - counts.round()) < 1e-3)).max(axis=1)
    nearby = pd.Series(own).rolling(5, center=True, min_periods=1).min().to_numpy()
    distinct = np.unique(values)
    coarse = np.diff(distinct).min() if len(distinct) < 0.8 * len(values) else 0  # as to 0.5
    return np.maximum(nearby, max(coarse, FINEST * np.ptp(values)))


def _bends(x: Floats, y: Floats) -> Floats:
    """Each row's distance from the line through its two neighbours."""
    share = (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    return np.r_[np.nan, np.abs(y[1:-1] - y[:-2] - share * (y[2:] - y[:-2])), np.nan]


def _among_corners(bends: Floats, units: Floats) -> Mask:
    """The rows of stretches in which most bends are corners. One slight bend is ignored."""
    beside = np.fmax(np.roll(bends, 1), np.roll(bends, -1))
    bent = np.flatnonzero((bends > SHARP * units) | (np.minimum(bends, beside) >= STRAIGHT * units))
    if len(bent) < CORNERS:
        return np.zeros(len(bends), bool)
    corners = (beside < np.minimum(STRAIGHT * units, bends / SHARP**2))[bent]
    window = np.ones(min(AMONG, len(bent)))
    convincing = np.convolve(corners, window, "valid") >= CORNERS
    inside = corners & (np.convolve(convincing, window) > 0)
    following = np.searchsorted(bent, np.arange(len(bends)))
    return np.r_[False, inside][following] | np.r_[inside, False][following]


def _in_unlikely_run(bends: Floats, units: Floats, y: Floats) -> Mask:
    """The rows of sloping runs that are far straighter than the readings around them."""
    found = np.zeros(len(bends), bool)
    for start, end in _runs(bends < STRAIGHT * units):
        count, sharp = end - start - 1, SHARP * units[start:end].max()
        if count < 2 or start < 4 or end > len(y) - 5 or abs(y[end] - y[start]) < sharp * count:
            continue
        scatter = min(np.median(bends[start - 3 : start + 1]), np.median(bends[end : end + 4]))
        found[start:end] = scatter > sharp and len(y) * (sharp / scatter) ** count < CHANCE
    return found


def _runs(straight: Mask) -> list[tuple[int, int]]:
    """The rows just before and just after each run of straight ones."""
    edges = np.diff(straight.astype(int))
    return list(zip(np.flatnonzero(edges > 0), np.flatnonzero(edges < 0) + 1, strict=True))
