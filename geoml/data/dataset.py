"""A typed table whose columns have their roles, and the layout by which new rows are read."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geoml.arrays import Floats, Ints, Mask, Task
from geoml.data.instruments import AT, Instrument, Instruments
from geoml.messages import InputError, Note, listing
from geoml.reading.column import Trained
from geoml.reading.dates import read_dates
from geoml.reading.names import match_column
from geoml.reading.times import Clock
from geoml.saveable import Saveable

CONFLICT = "(several values)"


@dataclass(frozen=True)
class DriveLayout(Saveable, saved_as="DriveLayout"):
    """How the rows of the training data were made into rings and drives."""

    column: str  # of the drives' names, whether or not the file had it
    named_by: Literal["column", "file", "side", "restart"]  # a sheet counts as a file
    direction: Literal["rising", "falling"] | None
    interpolated: bool | None  # as the config's key; True also where interpolation was found
    logged: tuple[str, ...] | None = None  # targets that are averaged over a ring; None if unknown
    separate_survey: bool = False  # the targets came in a file or sheet of their own


@dataclass(frozen=True)
class Layout(Saveable, saved_as="Layout"):
    """How the training data was written. Every mapping but `settings` is by column.

    A model of format 1 knows only the fields down to `labels`, and the others' defaults keep its
    meaning: times and per cents are taken as they are written.
    """

    settings: dict[str, Any] = field(default_factory=dict)  # the config's keys on reading files
    units: dict[str, str] = field(default_factory=dict)
    time: str | None = None
    point: str | None = None
    targets: tuple[str, ...] = ()  # the measured columns, as the file names them
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # categories, classes, points
    per_cents: tuple[str, ...] = ()  # columns that were written as 14.1%, and read as 0.141
    spans: dict[str, tuple[float, ...]] = field(default_factory=dict)  # lowest and highest number
    zero_if_blank: tuple[str, ...] = ()
    clock: Clock | None = None
    point_columns: tuple[str, ...] = ()  # if several columns name the point
    along: str | None = None
    drives: DriveLayout | None = None  # there whenever `along` is
    columns: tuple[str, ...] = ()  # all that the file had values in, used or not
    gap_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)  # such as -99
    reshaped: bool = False  # the dates stood across the header, or in the titles of daily sheets
    unread_sheets: tuple[str, ...] = ()  # of the training workbook
    id: tuple[str, ...] = ()  # the text columns that together identify a row of a table
    depth: str | None = None  # the columns of a profile's depths, and of kinds and units
    kind: str | None = None
    unit: str | None = None
    # Only for a site that has a register, or columns of kinds or units.
    instruments: Instruments = field(default_factory=dict)

    def trained(self, name: str) -> Trained:
        """What one column held in training, against which its new cells are checked."""
        unit, span, labels = self.units.get(name), self.spans.get(name), self.labels.get(name)
        if name == self.point and labels:
            labels = tuple(dict.fromkeys(self.instrument_at(point)[0] for point in labels))
        codes = self.gap_codes.get(name, ())
        return Trained(unit, span or (), labels or (), name in self.per_cents, codes)

    def instrument_at(self, point: str) -> tuple[str, float]:
        """The name of a point's instrument, and the point's depth if that is a profile."""
        name, _, depth = point.rpartition(AT)
        return (name, float(depth)) if self.depth and name else (point, math.nan)

    def each_instrument(self) -> Iterator[tuple[str, str, Instrument]]:
        """With its measured column and its name."""
        for column, instruments in self.instruments.items():
            yield from ((column, name, own) for name, own in instruments.items())


@dataclass(frozen=True)
class Dataset(Saveable, saved_as="Dataset"):
    """Every row that was read, also those without a target; timed rows sorted by point and time.

    With `along`, there is one row a ring: drive after drive, each in the order of driving.

    Columns of `frame` are float64, str (categories, classes, points, groups) or, for a time
    column of dates, datetime64. Gaps are NaN. The index counts from 0.
    """

    frame: pd.DataFrame
    rows: Ints  # the row numbers that the user sees in a spreadsheet
    inputs: tuple[str, ...]
    targets: tuple[str, ...]
    task: Task = "regression"
    classes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by target
    ordered: bool = False  # the classes run from least to most severe
    time: str | None = None  # dates, or elapsed days
    point: str | None = None
    groups: tuple[str, ...] = ()
    units: dict[str, str] = field(default_factory=dict)  # by column, where they are known
    name: str = ""
    checksum: str = ""
    synthetic: bool = False
    credit: str = ""
    dropped: dict[str, int] = field(default_factory=dict)  # rows not in `frame`, by reason
    notes: tuple[Note, ...] = ()
    sources: tuple[str, ...] = ()  # for each row: its file's name, or its sheet's
    layout: Layout = field(default_factory=Layout)  # how to read new rows of the same kind
    along: str | None = None  # ring numbers or chainage, which may fall as the machine advances
    drive: str | None = None  # the drives' names; there whenever `along` is
    interpolated: tuple[str, ...] = ()  # targets whose values between surveys were made blank
    contiguous: bool = False  # the rows run along a drive, although `along` does not name it
    # Shuffled folds are drawn from the rows in order of their values, and not of the file.
    folds_by_value: bool = False
    # Readings for the ledger that are not in `frame`. Their times are in doubt or, if they have a
    # value under `CONFLICT`, they are the rows that gave several values for one time.
    held: "Dataset | None" = None

    def column(self, name: str) -> str:
        """The column that the user means by a name."""
        return match_column(name, self.frame.columns)

    def has_inputs(self, needs_all: bool) -> Mask:
        """The rows with enough inputs to learn from. A time or a position counts as one."""
        given = self.frame[list(self.inputs)].notna().to_numpy()
        if needs_all:
            return given.all(axis=1)
        return given.any(axis=1) | bool(self.time or self.along or not self.inputs)

    def name_rows(self, which: ArrayLike) -> str:
        return name_rows(self.rows, self.sources, which)

    def take(self, positions: Ints) -> "Dataset":
        """The data set with only these rows, in this order."""
        return replace(
            self,
            frame=self.frame.iloc[positions].reset_index(drop=True),
            rows=self.rows[positions],
            sources=tuple(self.sources[i] for i in positions) if self.sources else (),
        )

    def without(self, rows: Mask, reason: str, note: Note) -> "Dataset":
        """Leave some rows out. If there are any, they are counted and the note is added."""
        if not rows.any():
            return self
        dropped = self.dropped | {reason: int(rows.sum())}
        return replace(self.take(np.flatnonzero(~rows)), dropped=dropped, notes=(*self.notes, note))


def name_rows(rows: Ints, sources: Sequence[str], which: ArrayLike) -> str:
    """Some rows' numbers for a message, each with its sheet or file if there are several."""
    positions = np.arange(len(rows))[np.asarray(which)]
    if len(set(sources)) < 2:
        return listing(rows[positions])
    return listing(f"{rows[i]} ({sources[i]})" for i in positions)


def largest_in_size(values: pd.Series, groups: Ints) -> pd.Series:
    """Each group's value furthest from zero: the one that counts among differing measurements."""
    least, most = values.groupby(groups).min(), values.groupby(groups).max()
    return most.where(most >= -least, least)


def as_days(times: pd.Series) -> Floats:
    """Dates as days since 1970; elapsed days as they are."""
    if pd.api.types.is_datetime64_any_dtype(times):
        return (times.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    return times.to_numpy(float)


def read_moment(text: str, dated: bool, where: str) -> float:
    """Read a time that the user typed, as days since 1970 or, for undated data, elapsed days."""
    day = math.nan
    if dated:
        dates = read_dates([text], None)
        if not dates.formats:  # one date alone cannot show the order of day and month
            day = float(as_days(dates.values)[0])
    else:
        with suppress(ValueError):
            day = float(text)
    if not math.isfinite(day):
        form = "a date, year first, as in 2025-03-31" if dated else "a number of elapsed days"
        raise InputError(f"{where}: cannot read '{text}'. Give {form}.")
    return day
