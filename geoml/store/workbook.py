"""A table as an Excel workbook: numbers as numbers, dates as dates, and text never as a formula."""

import math
import re
from datetime import date, datetime
from io import BytesIO
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from geoml.messages import InputError
from geoml.reading.column import Label

# Excel's own limits.
MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS, MOST_DIGITS = 1_048_576, 16_384, 32_767, 15
FIRST_YEAR = 1900

MOST_TYPED_PLACES = 6  # numbers with more were computed, and are shown rounded
SHOWN_DIGITS, LEAST_PLACES = 4, 2
NARROWEST, WIDEST = 8, 60  # columns, in characters

_NUMBER = re.compile(r"\s*-?\d+(\.\d+)?([eE][+-]\d\d?)?\s*", re.ASCII)
_CODE = re.compile(rf"\s*-?(0\d|\d{{{MOST_DIGITS + 1}}})")  # 007, or a long serial number
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", re.ASCII)


def workbook(frame: pd.DataFrame) -> bytes:
    """The content of an xlsx file."""
    content = BytesIO()
    book = Workbook(content, {"in_memory": True, "remove_timezone": True, "use_zip64": True})
    add_table(book, frame)
    book.close()
    return content.getvalue()


def add_table(book: Workbook, frame: pd.DataFrame, sheet_name: str | None = None) -> Worksheet:
    """Add a sheet. Its cells keep every digit, even where the format shows fewer."""
    rows, columns = frame.shape
    if rows >= MOST_ROWS or columns > MOST_COLUMNS:
        raise InputError(
            f"{rows:,} rows of {columns:,} columns do not fit in a sheet, which holds "
            f"{MOST_ROWS - 1:,} of {MOST_COLUMNS:,}"
        )
    sheet, bold = book.add_worksheet(sheet_name), book.add_format({"bold": True})
    for position, (name, column) in enumerate(frame.items()):
        cells = _typed(column)
        numbers = [cell for cell in cells.values() if isinstance(cell, float)]
        dates = [cell for cell in cells.values() if isinstance(cell, datetime)]
        texts = {str(name), *(cell for cell in cells.values() if isinstance(cell, str))}
        if max(map(len, texts)) > MOST_CHARACTERS:
            raise InputError(f"a cell of '{name}' has over {MOST_CHARACTERS:,} characters")
        (number_format, number_width), date_format = _number_format(numbers), _date_format(dates)
        as_number, as_date = (
            book.add_format({"num_format": f}) for f in (number_format, date_format)
        )
        sheet.write_string(0, position, str(name), bold)
        for row, cell in cells.items():
            match cell:
                case bool():
                    sheet.write_boolean(row, position, cell)
                case float():
                    sheet.write_number(row, position, cell, as_number)
                case datetime():
                    sheet.write_datetime(row, position, cell, as_date)
                case _:
                    sheet.write_string(row, position, cell)
        width = max(NARROWEST, number_width, len(date_format) * bool(dates), *map(cell_len, texts))
        sheet.set_column(position, position, min(width + 2, WIDEST))
    sheet.freeze_panes(1, 0)
    return sheet


def _typed(column: pd.Series) -> dict[int, bool | float | datetime | str]:
    """The cells that are not blank, by their row in the sheet.

    A CSV file's columns arrive as text. Its numbers become numbers, unless some show them to be
    names, as 007 does.
    """
    values = column.tolist()
    names = any(isinstance(v, str) and _NUMBER.fullmatch(v) and _CODE.match(v) for v in values)
    filled = zip(range(1, len(values) + 1), values, column.notna(), strict=True)
    return {row: _cell(value, names) for row, value, given in filled if given and value != ""}


def _cell(value: Any, names: bool) -> bool | float | datetime | str:
    match value:
        case bool() | np.bool_():
            return bool(value)
        case Label():
            return str(value)
        case str() if not names and _NUMBER.fullmatch(value):
            return float(value)
        case str() if _DATE.fullmatch(value):
            try:
                return _cell(datetime.fromisoformat(value), names)
            except ValueError:  # no such day
                return value
        case int() if abs(value) >= 10**MOST_DIGITS:
            return str(value)
        case Real() if math.isfinite(value):
            return float(value)
        case date() if value.year >= FIRST_YEAR:
            return value if isinstance(value, datetime) else pd.Timestamp(value)
    return str(value)


def _number_format(numbers: list[float]) -> tuple[str, int]:
    """Excel's format for a column, and the width that it needs."""
    values = np.array(numbers)
    largest = np.abs(values).max(initial=0)
    if largest and not 10**-SHOWN_DIGITS <= largest < 10**MOST_DIGITS:
        return "0.000E+00", len("-0.000E+00")
    whole_digits = math.floor(math.log10(largest or 1)) + 1
    exact = (n for n in range(MOST_TYPED_PLACES + 1) if (values.round(n) == values).all())
    places = next(exact, max(LEAST_PLACES, SHOWN_DIGITS - whole_digits))
    return f"{0:.{places}f}", len(f"{-largest:.{places}f}")


def _date_format(dates: list[datetime]) -> str:
    if any(moment.second for moment in dates):
        return "yyyy-mm-dd hh:mm:ss"
    timed = any(moment.hour or moment.minute for moment in dates)
    return "yyyy-mm-dd hh:mm" if timed else "yyyy-mm-dd"
