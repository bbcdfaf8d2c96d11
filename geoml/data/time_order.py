"""Timed rows: in order and, if they are readings, one for each point and time."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.data.dataset import CONFLICT, Dataset, largest_in_size
from geoml.data.times import long_gaps, without_mistyped_times
from geoml.messages import InputError, Note, listing
from geoml.reading.cells import as_text
from geoml.reading.names import squeezed


def in_time_order(data: Dataset, readings: bool) -> Dataset:
    """Sort the rows by point and time. Cases may share a time, but `readings` are joined."""
    assert data.time
    keys = [data.point, data.time] if data.point else [data.time]
    is_read = data.frame[list(data.targets)].notna().any(axis=1)
    undated = data.take(np.flatnonzero(data.frame[data.time].isna() & is_read))
    data = _dated(data, data.time)
    if readings:
        data = _holding(without_mistyped_times(data), undated)
    data = data.take(data.frame.sort_values(keys, kind="stable").index.to_numpy())
    if readings:
        data = _without_repeats(data, keys)
        data = replace(data, notes=(*data.notes, *long_gaps(data)))
    return replace(data, notes=(*data.notes, *_identical_points(data)))


def _dated(data: Dataset, time: str) -> Dataset:
    undated = data.frame[time].isna().to_numpy()
    if undated.all():
        raise InputError(f"the time column '{time}' is empty.")
    note = Note(
        "{count} row(s) without a time were left out: row(s) {rows}.",
        count=int(undated.sum()),
        rows=data.name_rows(undated),
    )
    return data.without(undated, "no time", note)


def _without_repeats(data: Dataset, keys: list[str]) -> Dataset:
    """Join the rows of a point and time. Of readings that differ, the largest in size counts."""
    frame, time = data.frame, keys[-1]
    superseded = frame.duplicated(keys, keep="last").to_numpy()
    if not superseded.any():
        return data
    _refuse_many_repeats(frame, keys, time)
    note = Note(
        "{count} row(s) repeat a time, first {time}, and were joined with the later row: row(s) "
        "{rows}.",
        count=int(superseded.sum()),
        time=as_text(frame[time][superseded].iloc[0]),
        rows=data.name_rows(superseded),
    )
    moments = frame.groupby(keys, dropna=False).ngroup().to_numpy()
    joined, notes = frame.fillna(frame.groupby(moments).ffill()), list(data.notes)
    in_conflict = np.zeros(len(frame), bool)
    for target, readings in frame[list(data.targets)].select_dtypes(float).items():
        joined[target] = largest_in_size(readings, moments).to_numpy()[moments]
        if (smaller := readings.notna() & (readings != joined[target])).any():
            conflict = Note(
                "'{target}' has readings that differ at one time, and the largest in size counts. "
                "If that one is wrong, remove it. Not used: {values}, in row(s) {rows}.",
                target=str(target),
                values=listing(map(as_text, readings[smaller])),
                rows=data.name_rows(smaller),
            )
            notes.append(conflict)
            in_conflict |= np.isin(moments, moments[smaller])
    conflicts = data.take(np.flatnonzero(in_conflict))
    data = _holding(data, replace(conflicts, frame=conflicts.frame.assign(**{CONFLICT: 1.0})))
    return replace(data, frame=joined, notes=tuple(notes)).without(
        superseded, "repeated time", note
    )


def _holding(data: Dataset, more: Dataset) -> Dataset:
    """Add to the rows that teach no model, but are kept for the ledger."""
    if not len(more.frame):
        return data
    held = data.held or data.take(np.arange(0))
    frame = pd.concat([held.frame, more.frame], ignore_index=True)
    rows, sources = np.r_[held.rows, more.rows], held.sources + more.sources
    return replace(data, held=replace(held, frame=frame, rows=rows, sources=sources))


def columns_as_points(data: Dataset, any_units: bool = False) -> Dataset:
    """Several timed targets as the points of one target, `reading`.

    Data that has points already, or whose targets differ in their units, is returned as it is.
    With `any_units` they are stacked all the same, to be sorted by unit later.
    """
    units = {
        squeezed(data.units[name]): data.units[name] for name in data.targets if name in data.units
    }
    is_mixed = len(units) > 1 and not any_units
    if not data.time or data.point or data.classes or len(data.targets) < 2 or is_mixed:
        return data
    shared = data.frame.drop(columns=list(data.targets))
    point, reading = (free_name(name, shared) for name in ("point", "reading"))
    each = [
        shared.assign(**{point: name, reading: data.frame[name]}) for name in sorted(data.targets)
    ]
    stacked = replace(
        data,
        frame=pd.concat(each, ignore_index=True),
        rows=np.tile(data.rows, len(each)),
        sources=data.sources * len(each),
        targets=(reading,),
        point=point,
        held=data.held and columns_as_points(data.held, any_units),
        units=data.units
        | dict(zip([reading], units.values() if len(units) == 1 else (), strict=False)),
    )
    return replace(stacked, notes=(*data.notes, *_identical_points(stacked)))


def free_name(name: str, taken: pd.DataFrame | dict) -> str:
    """The name, with underscores added until no column has it."""
    return free_name(f"{name}_", taken) if name in taken else name


def _refuse_many_repeats(frame: pd.DataFrame, keys: list[str], time: str) -> None:
    """Refuse more repeated times than slips explain: the rows are of several points, or cases."""
    distinct = frame.drop_duplicates()
    lost = int(distinct.duplicated(keys).sum())
    if lost > max(3, len(distinct) / 4):
        raise InputError(
            f"{lost} of {len(distinct)} rows repeat another row's '{time}' with other values. If "
            "they are different monitoring points, name their column in dataset.point. If they "
            "are separate cases, such as rings, use no lags or dam features. If the time of day "
            "has a column of its own, list both columns in dataset.time."
        )


def _identical_points(data: Dataset) -> list[Note]:
    """Warn of points whose readings are all the same as another's."""
    if not data.point:
        return []
    by_readings = defaultdict(list)
    measured = data.frame.dropna(subset=list(data.targets), how="all")
    hashes = pd.util.hash_pandas_object(measured[[data.time, *data.targets]], index=False)
    for point, readings in hashes.groupby(measured[data.point]):
        # First readings are often all 0, and two depths of a profile may move as one.
        if len(readings) > 1 and data.layout.instrument_at(str(point))[0] == point:
            by_readings[readings.to_numpy().tobytes()].append(point)
    return [
        Note(
            "The points {points} have identical readings: one may be a copy.", points=listing(same)
        )
        for same in by_readings.values()
        if len(same) > 1
    ]
