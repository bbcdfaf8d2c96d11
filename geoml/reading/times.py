"""One time for each row, from however a table gives it.

That may be dates; a date and a time of day; a year, a month and a day; years; year.month numbers;
Unix times; or an elapsed time in any unit.
"""

import calendar
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from geoml.messages import InputError
from geoml.reading.cells import as_text, is_gap, plain
from geoml.reading.column import EXCEL_DAYS, Column, Notation, excel_dates
from geoml.reading.dates import time_of_day
from geoml.reading.table import Table
from geoml.reading.units import days_in, time_unit_in
from geoml.saveable import Saveable

YEARS = (1900, 2100)  # an elapsed time that stays within these is a calendar year
UNIX_SECONDS = (3e8, 4.2e9)  # the years 1979 to 2103
ELAPSED_DAYS = "Elapsed days"  # the name of a time that was converted to days
_DIGITS_ONLY = {6: "%Y%m", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_FIELDS = ("year", "month", "day", "hour", "minute", "second")
_ZONE_COLUMN = re.compile(r"tz(?:_cd)?|time[ _]?zone|时区", re.IGNORECASE)
_DURATION = r"\d+:[0-5]\d:[0-5]\d(?:\.\d+)?"
FINEST_STEP = pd.Timedelta(seconds=10)  # readings that are closer keep their fractions of a second
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


JANUARY, OCTOBER = 0, 9  # months since the start of the year


@dataclass(frozen=True)
class Clock(Saveable, saved_as="Clock"):
    """How a table gives its times, so that later rows join the same time line."""

    columns: tuple[str, ...]
    unit: str | None = None  # of an elapsed time; None for dates
    zone: float | None = None  # hours ahead of UTC, if the times said so
    order: str | None = None  # of day, month and year, where the dates showed it
    years: bool = False  # 2015.5 is the middle of 2015, and not May
    rounded: bool = False  # readings are so far apart that fractions of a second mean nothing


@dataclass(frozen=True)
class Times:
    name: str
    values: pd.Series  # dates without a zone, or elapsed days
    clock: Clock


def read_times(
    table: Table,
    names: Sequence[str],
    points: pd.Series | None = None,
    trained: Clock | None = None,
    units: Mapping[str, str] | None = None,
) -> Times:
    """The time that one or more columns give.

    `points` names each row's point, `trained` is how the training data gave its times, and
    `units` are those that the user gives by column.
    """
    columns = [table[name] for name in names]
    names = tuple(column.name for column in columns)
    clock = replace(trained, columns=names) if trained else Clock(names)
    columns.sort(key=lambda column: column.kind != "time")  # the date, wherever it is listed
    first = columns[0]
    groups = points if points is not None else pd.Series(table.labels)
    if columns[1:] and first.kind != "time" and any(map(_is_year, columns)):
        values = _from_fields(columns)
    else:
        unit = (units or {}).get(first.name) or first.unit or time_unit_in(first.name)
        values, clock = _from_one(first, unit, groups, clock, bool(trained))
        for column, field in zip(columns[1:], _FIELDS[3:], strict=False):
            days = _time_of_day(column, field)
            _refuse_half_given([first, column], [values, days])
            if field == "hour" and not clock.unit:
                values = _without_time_of_day(first, values, days)
            values += days if clock.unit else pd.to_timedelta(days, unit="D").dt.round("ms")
    if trained and values.notna().any() and bool(clock.unit) != bool(trained.unit):
        form = f"an elapsed time in '{trained.unit}'" if trained.unit else "dates"
        raise InputError(f"'{first.name}' must hold {form}, as it did in the training data.")
    if clock.unit:
        return Times(first.name if days_in(clock.unit) == 1 else ELAPSED_DAYS, values, clock)
    if (zones := next(filter(_ZONE_COLUMN.fullmatch, table.columns), None)) is not None:
        cells = values.dt.strftime("%Y-%m-%d %H:%M:%S.%f ") + table[zones].labels().fillna("")
        zoned = replace(first, cells=cells.fillna("").str.strip().tolist(), notation=Notation())
        with suppress(InputError):  # a column such as Europe/Oslo leaves them on the local clock
            values, moved = _from_dates(zoned, clock, bool(trained))
            clock = replace(clock, zone=moved.zone)
    if not trained:
        steps = values.groupby(groups).diff().abs()
        clock = replace(clock, rounded=not steps[steps > pd.Timedelta(0)].median() < FINEST_STEP)
    values = _without_drift(values) if clock.rounded else values
    return Times(" ".join(names), values.astype("datetime64[us]"), clock)


def _without_drift(times: pd.Series) -> pd.Series:
    """Round to the second, or to a minute that is under a second away.

    Times that are filled down in Excel drift by some milliseconds a row, unseen.
    """
    minutes = times.dt.round("min")
    return minutes.where((times - minutes).abs() < pd.Timedelta(seconds=1), times.dt.round("s"))


def _from_one(
    column: Column, unit: str | None, points: pd.Series, clock: Clock, trained: bool
) -> tuple[pd.Series, Clock]:
    """Read a single column as dates or as elapsed days, by what its cells and its name show."""
    written = pd.Series(column.as_written).dropna()
    if column.kind == "text" and (texts := column.labels()).dropna().str.fullmatch(_DURATION).all():
        days = pd.to_timedelta(texts) / timedelta(days=1)
        if clock.unit or days.max() > 1:  # otherwise they may be the times of one day after another
            return days, replace(clock, unit=clock.unit or "d")
    compact = not clock.unit and written.between(YEARS[0] * 1e4, YEARS[1] * 1e4).all()  # 20200201
    if column.kind == "time" or written.empty or compact:
        return _from_dates(column, clock, trained)
    numbers = replace(column, trained=None).numbers()
    given = numbers.dropna()
    if column.notation.date_format and given.min() > EXCEL_DAYS[1]:
        return _from_dates(column, clock, trained)
    if not clock.unit:
        if (dates := _from_digits(given)) is not None:
            return dates.reindex(numbers.index), clock
        for scale in (1, 1e3, 1e6, 1e9):  # seconds, down to nanoseconds
            if (given / scale).between(*UNIX_SECONDS).all():
                return _from_unix(column, numbers / scale, clock, trained)
        counts = days_in(unit or "")
        if given.between(*YEARS).all() and (trained or not counts or counts > 7):
            if not clock.years and are_year_months(given):
                return read_year_months(column, points), clock
            if not trained or clock.years:
                return _from_years(numbers), replace(clock, years=True)
        named_date = not counts and re.search("date|time|日期|时间", column.name, re.I)
        if given.between(*EXCEL_DAYS).all() and (trained or named_date):
            return excel_dates(numbers), clock
    unit = unit if unit and days_in(unit) else clock.unit or "d"
    return numbers * days_in(unit), replace(clock, unit=unit)


def _is_padded(column: Column) -> bool:
    """Whether the cells are digits such as 01, which are otherwise taken for labels."""
    return bool(column.labels().dropna().str.isdecimal().all())


def _from_dates(column: Column, clock: Clock, trained: bool) -> tuple[pd.Series, Clock]:
    zone = None if clock.zone is None else timedelta(hours=clock.zone)
    dates = column.dates(zone, clock.order)
    if zone is None and dates.zoned.any():
        if trained:
            _refuse_zone(column, dates.zoned)
        if (bare := ~dates.zoned & dates.values.notna().to_numpy()).any():
            column.refuse(bare, "has no time zone, though other times have. Give all or none one")
    hours = None if dates.zone is None else dates.zone / timedelta(hours=1)
    return dates.values, replace(
        clock, unit=None, zone=hours, order=next(iter(dates.formats), None)
    )


def _from_unix(
    column: Column, seconds: pd.Series, clock: Clock, trained: bool
) -> tuple[pd.Series, Clock]:
    if trained and clock.zone is None:
        _refuse_zone(column, seconds.notna().to_numpy())
    zone = clock.zone or 0.0
    dates = pd.to_datetime(seconds + 3600 * zone, unit="s").dt.round("ms")
    return dates, replace(clock, zone=zone)


def _refuse_zone(column: Column, zoned: np.ndarray) -> None:
    column.refuse(
        zoned,
        "is in a time zone, but the zone of the training data is not known. Write the times as "
        "the clock of the training data would show them, without a zone",
    )


def _from_digits(numbers: pd.Series) -> pd.Series | None:
    """Dates such as 202002 or 202002011230, if every number is one."""
    digits = numbers.map("{:.15g}".format).astype("str")
    lengths = set(digits.str.len())
    if len(lengths) != 1 or not (form := _DIGITS_ONLY.get(lengths.pop())):
        return None
    dates = pd.to_datetime(digits, format=form, errors="coerce")
    return dates if dates.dt.year.between(*YEARS).all() else None


def _from_years(years: pd.Series) -> pd.Series:
    lengths = 365 + (years // 1).map(calendar.isleap)
    return month_starts(years // 1, 1) + pd.to_timedelta(years % 1 * lengths, "D").dt.round("s")


def _field(column: Column) -> str | None:
    """Which of year, month, day and so on a column's name says that it is."""
    days = days_in(column.unit or time_unit_in(column.name) or "")
    return next((field for field in _FIELDS if days_in(field) == days), None)


def _is_year(column: Column) -> bool:
    """Whether a column holds years, or months, which imply that a year is meant too."""
    if field := _field(column):
        return field in ("year", "month")
    whole = column.kind == "number" and not column.has_fractions
    return whole and bool(pd.Series(column.as_written).dropna().between(*YEARS).all())


def _from_fields(columns: list[Column]) -> pd.Series:
    """Build dates from columns of years, months and so on: by name, or else in that order."""
    fields = {field: column for column in columns if (field := _field(column))}
    for column in columns:
        if not any(column is known for known in fields.values()):
            timed = ":" in "".join(column.labels().dropna()[:5])
            free = [field for field in _FIELDS[3 * timed :] if field not in fields]
            fields[free[0] if free else "second"] = column
    if "year" not in fields or len(fields) < len(columns):
        raise InputError(
            f"{', '.join(column.name for column in columns)} do not make a time. List a date and "
            "a time of day, or a year, a month and a day, each once."
        )
    parts = {
        field: _counted(column) if field in _FIELDS[:3] else _time_of_day(column, field)
        for field, column in fields.items()
    }
    _refuse_half_given(list(fields.values()), list(parts.values()))
    year, month, day = (parts.pop(field, 1) for field in _FIELDS[:3])
    starts = month_starts(year, month)
    dates = starts + pd.to_timedelta(day - 1 + 0 * year, "D")
    period = "M" if "month" in fields else "Y"  # without a month, days count through the year
    checks = {
        "year": ~year.between(*YEARS),
        "month": starts.isna(),
        "day": dates.dt.to_period(period) != starts.dt.to_period(period),
    }
    for field, wrong in checks.items():
        if field in fields and (wrong := wrong & year.notna()).any():
            fields[field].refuse(wrong.to_numpy(), f"is not a {field} of the calendar. Correct it")
    return dates + pd.to_timedelta(sum(parts.values(), 0 * year), "D").dt.round("ms")


def _counted(column: Column) -> pd.Series:
    """Whole numbers, also where they are written as 2020年, 3月 or March."""
    labels = column.labels().map(plain, na_action="ignore").astype("str").str.lower()
    months = labels.str[:3].map({name: n for n, name in enumerate(_MONTHS.split(), 1)})
    numbers = labels.str.extract(r"^(\d+) ?[年月日号]?份?$")[0].astype(float).fillna(months)
    if (faulty := numbers.isna() & labels.notna()).any():
        column.refuse(faulty.to_numpy(), "is not a year, month or day. Correct it")
    return numbers.astype(float)


def _time_of_day(column: Column, field: str) -> pd.Series:
    """Return fractions of a day, from text such as 06:30 or from a count of hours or minutes."""
    if column.kind == "number" or _is_padded(column):
        numbers, named = column.numbers(), _field(column)
        if not named and field == "hour" and numbers.max() < 1:
            return numbers
        field = named or field
        if not named and column.has_fractions and not (numbers % 1 > 0.595).any():
            remedy = "may be hours, or hours and minutes. Write it as 18:30"
            column.refuse((numbers % 1 > 0).to_numpy(), remedy)
        digits = column.labels().str.len().max()
        if field == "hour" and digits > 2 and not (numbers % 1).any():  # as 0630, or 063000
            packed = numbers * (100 if digits <= 4 else 1)
            texts = packed.map("{:06.0f}".format)
            times = pd.to_datetime(texts, format="%H%M%S", errors="coerce") - datetime(1900, 1, 1)
            return _checked(column, (times / timedelta(days=1)).mask(packed == 240000, 1))
        return _checked(column, numbers * days_in(field))
    written = [f"{cell:%H:%M:%S}" if isinstance(cell, datetime) else cell for cell in column.cells]
    known = {text: time_of_day(plain(as_text(text))) for text in set(written)}
    times = pd.Series([known[text] for text in written], dtype="timedelta64[us]")
    return _checked(column, times / timedelta(days=1))


def _without_time_of_day(column: Column, dates: pd.Series, days: pd.Series) -> pd.Series:
    """A workbook may hold the whole time in both columns, and show half of it in each."""
    own = (dates - dates.dt.normalize()) / timedelta(days=1)
    if (other := (own > 0) & ((own - days).abs() > days_in("hour"))).any():
        column.refuse(other.to_numpy(), "has a time of day, but the next column gives another")
    return dates.dt.normalize()


def _checked(column: Column, days: pd.Series) -> pd.Series:
    faulty = ~days.between(0, 1).to_numpy() & ~np.array([is_gap(cell) for cell in column.cells])
    if faulty.any():
        column.refuse(faulty, "is not a time of day. Write it as 18:30, without a time zone")
    return days


def _refuse_half_given(columns: list[Column], parts: list[pd.Series]) -> None:
    given = np.any([part.notna() for part in parts], axis=0)
    for column, part in zip(columns, parts, strict=True):
        if (blank := given & part.isna().to_numpy()).any():
            raise InputError(
                f"{column.where(int(blank.argmax()))}, column '{column.name}' is blank, though "
                "the row gives the rest of its time. Fill it in, or fill it down."
            )


def are_year_months(numbers: pd.Series) -> bool:
    """Whether the decimals are months: all from .1 to .12, or all from .01 to .12."""
    decimals = set(_hundredths(numbers))
    return decimals <= {*range(10, 100, 10), 11, 12} or decimals <= set(range(1, 13))


def month_starts(year: pd.Series, month: pd.Series | int) -> pd.Series:
    fields = pd.DataFrame({"year": year, "month": month, "day": 1})
    return pd.to_datetime(fields.dropna(), errors="coerce").reindex(year.index)


def read_year_months(column: Column, points: pd.Series) -> pd.Series:
    """The first day of each month. The rows of a point around 2015.1 tell which month it is."""
    numbers = pd.Series(column.as_written)
    years, decimals = numbers // 1, _hundredths(numbers)
    month = decimals.where(decimals <= 12, decimals / 10)
    unclear = (decimals == 10) & (decimals.min() >= 10)
    if years.nunique() > 1 and set(month.dropna()) == {10, 2, 3, 4}:
        column.refuse(numbers.notna().to_numpy(), "may be a month or a quarter. Write it as a date")
    # Text can keep the 0 of October, which tells unless February is written 2015.20.
    padded = pd.Series([isinstance(cell, str) and cell.endswith("0") for cell in column.cells])
    if padded[unclear].any() and not padded[~unclear].any():
        return month_starts(years, month.mask(unclear & ~padded, 1))
    counts = (12 * years + month - 1).mask(unclear)
    for _, rows in numbers.dropna().groupby(points.fillna("")):
        own = counts[rows.index]
        if rows.is_monotonic_increasing and not own.dropna().is_monotonic_increasing:
            break  # sorted as numbers, which puts October, November and December first
        before, after = own.ffill(), own.bfill()
        direction = -1 if np.sign(own.dropna().diff()).sum() < 0 else 1
        for row in own.index[own.isna()]:
            counts[row] = _by_place(12 * years[row], before[row], after[row], direction)
    if (unsettled := unclear & counts.isna()).any():
        column.refuse(
            unsettled.to_numpy(),
            "may be January or October, and the rows around it do not tell. Write months as "
            "2015-01",
        )
    return month_starts(counts // 12, counts % 12 + 1)


def _by_place(year_start: float, before: float, after: float, direction: int) -> float:
    """The month that follows the row before or leads to the row after, or else lies between."""
    both = [year_start + JANUARY, year_start + OCTOBER]
    steps = {m: direction * np.array([m - before, after - m]) for m in both}
    next_to = [month for month in both if 1 in steps[month]]
    fitting = next_to or [month for month in both if not (steps[month] < 0).any()]
    return fitting[0] if len(fitting) == 1 else np.nan


def _hundredths(numbers: pd.Series) -> pd.Series:
    return (numbers % 1 * 100).round(6)
