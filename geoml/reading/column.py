"""A column of raw cells, typed once. A cell that does not fit its column is named."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import compress
from typing import Literal, NoReturn

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Mask
from geoml.messages import InputError, Note, listing
from geoml.reading.cells import (
    SHEET_ERRORS,
    UNCALCULATED,
    Cell,
    as_text,
    is_date,
    is_gap,
    look,
    plain,
)
from geoml.reading.dates import Dates, read_dates
from geoml.reading.names import spellings
from geoml.reading.numbers import Numbers, gap_codes, read_numbers
from geoml.reading.settings import DecimalMark
from geoml.reading.units import split_unit, units_conflict

Kind = Literal["number", "text", "time"]

_FAULTY_NUMBER = re.compile(r"[<>≤≥~≈].*|[+-]?[\d.,]+")
_WORDED_NUMBER = re.compile(r"[<>≤≥~≈]?[+-]?\d+[.,]\d+[^\d.,].{0,11}")  # as 1.5 kgf is
MOST_WORDED = 10  # more different ones are measurements in an unknown unit, and no labels
_EXCEL_EPOCH = pd.Timestamp("1899-12-30")
EXCEL_DAYS = (2e4, 8e4)  # the years 1954 to 2119, as Excel counts them
LARGEST_FRACTION = 10  # a column that goes past this counts per cents: none is 1,000%


# 12,5 or 1,234.5 or −2: what they mean is known only while the table is at hand.
_LOCAL_NUMBER = re.compile(r"(?=.*[−, '])[−+-]?[\d., ']+")


@dataclass(frozen=True)
class Notation:
    """How numbers and dates are written in a table."""

    decimal: DecimalMark | None = None  # as the user gives it
    usual_decimal: DecimalMark | None = None  # as the table shows it
    date_format: str | None = None
    gaps: tuple[str, ...] = ()  # words and numbers that stand for no reading


@dataclass(frozen=True)
class Trained:
    """What a column held in the training data. A model of format 1 knows no `span`."""

    unit: str | None = None
    span: tuple[float, ...] = ()  # the lowest and the highest number
    labels: tuple[str, ...] = ()
    per_cent: bool = False
    gap_codes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Column:
    """Raw cells that can be read as numbers, labels or dates, each with its own checks."""

    name: str
    cells: Sequence[Cell]
    where: Callable[[int], str]  # the file and row of the cell at a position
    notation: Notation
    header_units: Mapping[str, str] = field(default_factory=dict)  # each with a file that gives it
    trained: Trained | None = None  # for a column of new rows

    @cached_property
    def kind(self) -> Kind | None:
        """The type of most cells, or None if all are gaps. A few faulty cells do not change it."""
        numbers = self._numbers
        sound = int(np.isfinite(numbers.values).sum())
        others = Counter(self.cells[i] for i in np.flatnonzero(numbers.faulty).tolist())
        if not sound and not others:
            return None if all(map(is_gap, self.cells)) else "text"
        if UNCALCULATED in others:  # so that it is refused when it is read
            return "number"
        if (
            sum(n for cell, n in others.items() if is_date(cell, compact=False))
            > (sound + others.total()) / 2
        ):
            return "time"
        if sum(bool(_WORDED_NUMBER.fullmatch(str(cell))) for cell in others) > MOST_WORDED:
            return "number"
        near = sum(n for cell, n in others.items() if _is_faulty_number(cell))
        if not sound or sound + near < others.total() - near:
            return "text"
        return "text" if numbers.zero_padded else "number"

    @property
    def unit(self) -> str | None:
        """The unit of `numbers()`, where the file gives it. Fractions have none."""
        return None if self.per_cent else next(iter(self.header_units), self._numbers.unit)

    @property
    def per_cent(self) -> bool:
        """Whether the numbers are written, or shown in a workbook, with a per cent sign."""
        return bool(self._numbers.per_cents.any())

    @property
    def has_fractions(self) -> bool:
        return self.kind == "number" and bool((self._values % 1 > 0).any())

    @property
    def as_written(self) -> Floats:
        """Each cell's number before any check, gap codes too; NaN where it has none."""
        return self._numbers.values

    @property
    def gap_codes(self) -> tuple[float, ...]:
        """The different numbers that were taken for gaps."""
        return tuple(np.unique(self.as_written[self.coded & np.isfinite(self.as_written)]).tolist())

    def read(self, kind: Kind) -> pd.Series:
        return {"number": self.numbers, "text": self.labels, "time": self.times}[kind]()

    def numbers(self, remedy: str = "") -> pd.Series:
        """Floats, with NaN for gaps and gap codes. 14.1% is 0.141, as it is in a workbook."""
        numbers = self._numbers
        if numbers.faulty.any():
            self.refuse(
                numbers.faulty,
                f"is not a number. Correct it or leave it blank{remedy}. If it stands for no "
                "reading, list it in dataset.gaps",
            )
        if unclear := numbers.unclear:
            self.refuse(
                np.array([plain(str(cell)).startswith(unclear) for cell in self.cells]),
                "may have a decimal mark or a thousands separator. Write numbers with a decimal "
                "point and no separators. Or set dataset.decimal to point or comma",
            )
        self._check_units()
        return pd.Series(self._as_trained(self.trained) if self.trained else self._values)

    def labels(self) -> pd.Series:
        """Text, with one spelling for labels that differ only in case or spacing."""
        self._check_calculated()
        return pd.Series([self._spellings.get(text or "") for text in self._texts], dtype="str")

    def times(self) -> pd.Series:
        """Dates, or numbers as they stand, for a model that stored no `Clock`."""
        values = self._numbers.values[np.isfinite(self._numbers.values)]
        if not len(values) or self.kind == "time" or (values > 1.8e7).all():  # as 20200201 is
            return self.dates().values
        is_serial = ((values > EXCEL_DAYS[0]) & (values < EXCEL_DAYS[1])).all()
        if is_serial and re.search("date|日期", self.name, re.I):
            return excel_dates(self.numbers())
        return self.numbers()

    def dates(self, zone: timedelta | None = None, usual_order: str | None = None) -> Dates:
        """Dates in a time zone. `usual_order` settles day and month where the cells do not."""
        date_format = self.notation.date_format
        try:
            dates = read_dates(self.cells, date_format, zone, usual_order, bool(self.trained))
        except (ValueError, re.error) as error:
            raise InputError(
                f"dataset.date_format '{date_format}' is not a format like '%d/%m/%Y': {error}."
            ) from error
        written = np.array([not isinstance(c, datetime) and not is_gap(c) for c in self.cells])
        if (faulty := written & dates.values.isna().to_numpy()).any():
            like = f"as {date_format}" if date_format else "like the others"
            self.refuse(
                faulty,
                f"is not a date written {like}. Correct it, or write dates as 2020-02-01. "
                "Or give their form in dataset.date_format, as in '%d/%m/%Y'",
            )
        if dates.formats and any(isinstance(cell, datetime) for cell in self.cells):
            self.refuse(
                written,
                "is text among true dates, a sign that Excel swapped day and month in those. "
                "Enter the dates again. If they are right, set dataset.date_format",
            )
        if len(dates.formats) > 1:
            mark = re.search(r"[-/.]|$", plain(str(self.cells[int(written.argmax())])))
            forms = (
                form.replace("-", mark[0] if mark and mark[0] else "-") for form in dates.formats
            )
            self.refuse(
                written,
                "can be read as more than one date. Write dates as 2020-02-01. Or set "
                f"dataset.date_format to {' or '.join(map(repr, forms))}",
            )
        return dates

    def notes(self, kind: Kind | None = None) -> list[Note]:
        """Tell the user of failed formulas, gap codes, merged labels and per cents."""
        notes = []
        others = np.flatnonzero(np.isnan(self._numbers.values)).tolist()
        if errors := [i for i in others if self.cells[i] in SHEET_ERRORS]:
            notes.append(
                Note(
                    "Column '{column}' has {count} failed formula(s), read as gaps: {cell} in "
                    "{where}.",
                    **self._cited(errors),
                )
            )
        labels = (kind or self.kind) == "text"
        if codes := np.flatnonzero(self._codes_among_labels if labels else self.coded).tolist():
            notes.append(
                Note(
                    "Column '{column}' has {count} gap code(s), read as gaps: {cell} in {where}.",
                    **self._cited(codes),
                )
            )
        # That 1.0 is 1, and True is TRUE, goes without saying.
        pairs = (
            [p for p in self._spellings.items() if p[1] not in ("TRUE", "FALSE")] if labels else []
        )
        if merged := [
            f"{typed} = {usual}" for typed, usual in pairs if not typed.startswith(usual)
        ]:
            notes.append(
                Note(
                    "In column '{column}', labels that differ only in case or spacing are one "
                    "label: {labels}.",
                    column=self.name,
                    labels=listing(merged),
                )
            )
        if self.per_cent and not self.trained and not labels:
            notes.append(
                Note("Column '{column}' is read as fractions: 14.1% is 0.141.", column=self.name)
            )
        return notes

    def refuse(self, faulty: Mask, complaint: str) -> NoReturn:
        """Stop with a message that names the first of the `faulty` cells."""
        self._check_calculated()
        first, count = int(faulty.argmax()), int(faulty.sum())
        more = f" The column has {count} such cells." if count > 1 else ""
        cell = as_text(self.cells[first])[:60]
        raise InputError(f"{self.where(first)}, column '{self.name}': '{cell}' {complaint}.{more}")

    @cached_property
    def _numbers(self) -> Numbers:
        cells = list(self.cells)
        for i in np.flatnonzero(self._declared_words).tolist():
            cells[i] = ""
        return read_numbers(cells, self.notation.decimal, self.notation.usual_decimal)

    @cached_property
    def _declared_words(self) -> Mask:
        words = {word.casefold() for word in self.notation.gaps if look(word) == "text"}
        if not words:
            return np.zeros(len(self.cells), bool)
        return np.array([str(cell).casefold() in words for cell in self.cells], bool)

    @cached_property
    def coded(self) -> Mask:
        """The cells that hold a gap code: one that is declared, met in training, or far out."""
        values, trained = self._numbers.values, self.trained or Trained()
        declared = read_numbers(self.notation.gaps, None, None).values.tolist()
        known = self._declared_words | np.isin(values, [*declared, *trained.gap_codes])
        return known | gap_codes(np.where(known, np.nan, values), trained.span)

    @cached_property
    def _codes_among_labels(self) -> Mask:
        """9999 may be an id, but -9999 is none, unless an old model learned it as a label."""
        codes = self.coded & (self._numbers.values < 0)
        known = self.trained.labels if self.trained else ()
        codes[codes] = [as_text(cell) not in known for cell in compress(self.cells, codes)]
        return codes

    @cached_property
    def _values(self) -> Floats:
        values = np.where(self.coded, np.nan, self._numbers.values)
        return _shifted(values, 0.01) if self._numbers.unit == "%" else values

    @cached_property
    def _texts(self) -> list[str | None]:
        codes = {self.cells[i] for i in np.flatnonzero(self._codes_among_labels).tolist()}
        texts = {c: None if is_gap(c) or c in codes else as_text(c) for c in set(self.cells)}
        return [texts[cell] for cell in self.cells]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        texts = list(filter(None, self._texts))
        if self.trained and not self.trained.labels:  # there is no spelling to match
            return dict(zip(texts, texts, strict=True))
        return spellings(texts, self.trained.labels if self.trained else ())

    def _as_trained(self, trained: Trained) -> Floats:
        """The values on the scale of training, where a per cent may have been 14.1 or 0.141."""
        values, marked = self._values, self._numbers.per_cents
        if not trained.span:
            return np.where(self.coded, np.nan, self._numbers.values)
        if self.per_cent == trained.per_cent:
            return values
        low, high = trained.span
        surely_counted = self.per_cent and max(-low, high) > LARGEST_FRACTION
        if counted := surely_counted or (self.per_cent and trained.unit == "%"):
            values = np.where(marked, _shifted(values, 100), values)

        def inside(values: Floats) -> Mask:
            return (values != 0) & (values >= low) & (values <= high)

        other = _shifted(values, 100 if self.per_cent and not counted else 0.01)
        if not surely_counted and inside(other).any() and not inside(values).any():
            self.refuse(
                inside(other),
                f"may be a per cent or a fraction. The training values ran from {low:g} to "
                f"{high:g}: write it on that scale, without a per cent sign",
            )
        return values

    def _check_units(self) -> None:
        """Nothing is converted, so the model, the name and every file must give the same unit."""
        stated = dict(self.header_units)
        if self._numbers.unit and not self.per_cent:
            stated.setdefault(self._numbers.unit, self.where(0))
        expected = [
            (self.trained and self.trained.unit, "the model was trained on"),
            (split_unit(self.name)[1], "it is wanted in"),
            *((unit, f"{source} gives it in") for unit, source in stated.items()),
        ]
        for right, origin in expected:
            for unit, source in stated.items():
                if right and units_conflict(unit, right):
                    raise InputError(
                        f"{source} gives '{split_unit(self.name)[0]}' in {unit}, but {origin} "
                        f"{right}. Convert the values to {right}, and correct the unit."
                    )

    def _check_calculated(self) -> None:
        if UNCALCULATED in self.cells:
            raise InputError(
                f"{self.where(self.cells.index(UNCALCULATED))}, column '{self.name}' holds a "
                "formula that was never calculated. Open the workbook in Excel and save it."
            )

    def _cited(self, positions: list[int]) -> dict[str, str | float]:
        first = positions[0]
        cell, where = as_text(self.cells[first]), self.where(first)
        return {"column": self.name, "count": len(positions), "cell": cell, "where": where}


def _is_faulty_number(cell: Cell) -> bool:
    return bool(_FAULTY_NUMBER.fullmatch(plain(str(cell)))) and look(cell) == "value"


def kind_of(cells: Sequence[Cell]) -> Kind | None:
    return Column("", cells, str, Notation()).kind


def excel_dates(days: pd.Series) -> pd.Series:
    """A date that has lost its format in Excel is a count of days."""
    return (_EXCEL_EPOCH + pd.to_timedelta(days, unit="D").dt.round("s")).astype("datetime64[us]")


def _shifted(values: Floats, factor: float) -> Floats:
    """Rounded, so that 14.1% is the very number that 0.141 is."""
    return np.round(values * factor, 13)


class Label(str):
    """Text such as 1.10 that must not become a number in a workbook."""


def as_typed(column: Column, labels: bool) -> pd.Series:
    """Return a column as it was typed, for writing back. A number such as 12,5 becomes 12.5."""
    values = column.as_written.tolist()

    def shown(cell: Cell, value: float) -> object:
        if isinstance(cell, float):
            return int(cell) if cell.is_integer() else float(cell)  # ring 12 is held as 12.0
        if not isinstance(cell, str) or pd.isna(value):
            return "" if cell == UNCALCULATED else cell
        if labels:
            return cell if cell == f"{value:.15g}" else Label(cell)
        return value if column.kind == "number" and _LOCAL_NUMBER.fullmatch(cell) else cell

    return pd.Series(list(map(shown, column.cells, values)), dtype=object)
