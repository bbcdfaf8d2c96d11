"""The keys that say how a file is read, the limits on its size, and hints that name the keys."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from geoml.messages import InputError

# The most that geoml reads. docs/files.md states the same figures.
MOST = {
    "megabytes": 100,
    "megabytes when unpacked": 600,
    "cells": 10_000_000,
    "columns": 1_000,
    "files or sheets": 2_000,
    "categories": 200,
    "classes": 50,
}

DEPTH = "Depth"  # the name for depths that stand in a table's header

_KEY = re.compile(r"\bdataset\.([a-z_]+)\b")
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z])")


def _as_list(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [] if value is None else [value]
    return tuple(str(item) if isinstance(item, int | float) else item for item in items)


def _one_or_several(value: Any) -> Any:
    names = _as_list(value)
    return names if names[1:] else next(iter(names), None)


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
# One column, or several that together make a time or a point's name.
Columns = Annotated[str | Names | None, BeforeValidator(_one_or_several)]
DecimalMark = Literal["point", "comma"]
Header = tuple[int, ...] | Literal["none"]


class ReadingSettings(BaseModel):
    """Where the table is in a file, and how its numbers and dates are written."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = Field(None, description="Default: the sheet with the named columns")
    date_format: str | None = Field(None, description="How dates are written, as in '%d/%m/%Y'")
    ignore_sheets: Names = Field((), description="Sheets that are never read")
    time: Columns = Field(None, description="The column, or columns, of dates or elapsed time")
    point: Columns = Field(None, description="The column or columns naming the point, or `sheet`")
    depth: str | None = Field(None, description="The column of a profile's depths, or `columns`")
    header: Header | None = Field(None, description="The header's row numbers, or `none`")
    encoding: str | None = Field(None, description="Default: UTF-8, UTF-16, GB18030 or cp1252")
    decimal: DecimalMark | None = Field(None, description="The decimal mark, where it is unclear")
    gaps: Names = Field((), description="Words or numbers that mean no reading, as in [Ice, -1]")
    hidden: Literal["keep", "drop"] = Field("keep", description="For hidden rows and columns")

    @property
    def time_columns(self) -> tuple[str, ...]:
        return _as_list(self.time)

    @property
    def point_columns(self) -> tuple[str, ...]:
        return () if self.point == "sheet" else _as_list(self.point)

    @property
    def depth_column(self) -> str | None:
        return DEPTH if self.depth == "columns" else self.depth

    @field_validator("header", mode="before")
    @classmethod
    def _header_rows(cls, header: Any) -> Any:
        if header is None:
            return None
        if str(header).lower() == "none":
            return "none"
        rows = [str(row) for row in _as_list(header)]
        if not rows or not all(row.isdecimal() and int(row) > 0 for row in rows):
            raise ValueError("give row numbers that count from 1, such as 3 or [3, 4], or none")
        return sorted({int(row) for row in rows})

    @field_validator("decimal", mode="before")
    @classmethod
    def _mark_by_name(cls, mark: Any) -> Any:
        return {".": "point", ",": "comma"}.get(str(mark), mark)


def refuse_beyond(what: str, found: float, where: str, remedy: str) -> None:
    if found > MOST[what]:
        raise InputError(f"{where} has {found:,.0f} {what}; the limit is {MOST[what]:,}. {remedy}")


def names_a_key(text: str) -> bool:
    return bool(_KEY.search(text))


@contextmanager
def hints_for(options: Collection[str]) -> Iterator[None]:
    """Within this, errors say `--sheet` for `dataset.sheet`, if `sheet` is among the options.

    A sentence about a key that has no option is left out. So a message gives each key a sentence
    of its own, and one remedy that needs no key.
    """
    try:
        yield
    except InputError as error:
        fault, *hints = _SENTENCE_END.split(str(error))
        offered = [hint for hint in hints if set(_KEY.findall(hint)) <= set(options)]

        def option(key: re.Match[str]) -> str:
            return "--" + key[1].replace("_", "-") if key[1] in options else key[0]

        raise InputError(_KEY.sub(option, " ".join([fault, *offered]))) from error
