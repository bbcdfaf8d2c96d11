"""Raw cells, and what each looks like before its column has a type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from numbers import Real
from typing import Any, Literal
from unicodedata import normalize

import numpy as np
import pandas as pd
from python_calamine import CellError

from geoml.messages import Note

# A workbook gives numbers and dates as such. Text is stripped, and a blank is "".
Cell = str | float | datetime
Row = list[Cell]

UNCALCULATED = "#UNCALCULATED"  # stands for a formula whose result the workbook does not hold
SHEET_ERRORS = {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#CALC!", "#SPILL!"}
SHEET_ERRORS |= {"#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#GETTING_DATA"}
GAPS = {
    *["", "-", "--", "---", "–", "—", "——", "−", "－", "/", "／", "\\", "?"],
    *["缺测", "未测", "待测", "漏测", "停测", "待定", "待补", "暂无", "暂缺", "缺失", "无数据"],
    *["tbd", "tbc", "not measured", "no data"],
    *["na", "n/a", "n.a.", "#n/a", "nan", "nat", "null", "<na>", "\\n"],
    *(error.casefold() for error in SHEET_ERRORS),
}
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–—‐‑\xa0\u2009\u202f\u3000’", "-----    '"
)
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_VALUE = re.compile(
    rf"(?:[<>≤≥~≈]?[ +\-.,]*\d|{MONTH}[ .\-]+\d)"
    rf"(?:[\d+\-.,:/' %‰°×^⁻⁰¹²³⁴-⁹年月日时分秒etz]|[ap]m|utc|gmt|{MONTH})*",
    re.IGNORECASE,
)
# Where the time of day starts. Chinese puts its AM or PM first.
CLOCK = re.compile(r"(?:[ T,]+|(?<=日)|(?<=\d{4}):)([上下]午)? ?(\d\d?[:时].*)")
_DATE = re.compile(
    rf"\d{{1,4}}[-/.年]\d\d?[-/.月]\d{{1,4}}|\d{{4}}[-/年]\d\d?月?$|.*{MONTH}", re.IGNORECASE
)


class PerCent(float):
    """A workbook's 0.141 that is shown as 14.1%."""


@dataclass(frozen=True)
class Grid:
    """A sheet or a text file, cell for cell. `rows[0]` is the row that a spreadsheet calls 1."""

    source: str  # as messages name it
    rows: list[Row]
    sheet: str | None = None
    separator: str | None = None  # of a text file; " " stands for any run of spaces
    notes: tuple[Note, ...] = ()
    index: Sequence[object] | None = None  # of a data frame, whose names are in `rows[0]`
    open_ended: bool = False  # the last line of a text file has no line break
    fixed_header: tuple[int, ...] = ()  # its rows, in a format such as TOA5: names, units, others
    gaps: tuple[str, ...] = ()  # what the format writes in place of a reading

    def place(self, number: int) -> str:
        """Where the user finds the row with this number."""
        row = f"row {number}" if self.index is None else f"index {self.index[number - 2]}"
        return f"{self.source}, {row}"


def as_cell(value: Any) -> Cell:
    """Convert a value of a workbook or a data frame."""
    if isinstance(value, str):
        return value.replace("\u200b", "").replace("\0", "").strip()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, timedelta):
        return f"{value / timedelta(days=1)!r} d"
    if isinstance(value, date | np.datetime64):
        moment = pd.Timestamp(value)
        return moment.isoformat() if moment.tzinfo else moment.to_pydatetime(warn=False)
    return value.value if isinstance(value, CellError) else str(value).strip()


def is_gap(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.casefold() in GAPS


def look(cell: Cell) -> Literal["gap", "value", "text"]:
    """Classify a cell. A value is anything like a number or date, even a faulty one: 12.3.4."""
    if is_gap(cell):
        return "gap"
    if not isinstance(cell, str) or cell == UNCALCULATED:
        return "value"
    return "value" if _VALUE.fullmatch(plain(cell)) else "text"


def is_date(cell: Cell, compact: bool = True) -> bool:
    """Whether a cell starts like a date. With `compact`, a number such as 20240301 counts too."""
    if isinstance(cell, datetime):
        return True
    text = plain(cell) if isinstance(cell, str) else as_text(cell)
    if compact and re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", text):
        return True
    day = CLOCK.split(text, maxsplit=1)[0]
    return bool(_DATE.match(day) and _VALUE.fullmatch(day))


def plain(text: str) -> str:
    """Full-width characters, typographic minus signs and odd spaces as their ASCII forms."""
    return text if text.isascii() else text.translate(_PLAIN)


def as_text(cell: Cell) -> str:
    """A cell as its author sees it, on one line."""
    if isinstance(cell, str):
        return normalize("NFC", " ".join(cell.split()))
    if isinstance(cell, datetime):
        return str(cell.date() if cell.time() == time() else cell)
    return f"{cell:.15g}"
