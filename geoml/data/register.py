"""A table with a row for each point: a site's register, or just its triggers."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from geoml.data.dataset import Layout
from geoml.data.instruments import Instrument, Instruments
from geoml.data.new_rows import Source
from geoml.data.positions import read_positions
from geoml.messages import InputError, Note, listing, suggestion
from geoml.reading.cells import SHEET_ERRORS, UNCALCULATED, as_text, is_gap
from geoml.reading.column import Column, as_typed
from geoml.reading.names import closest, closest_columns, squeezed
from geoml.reading.settings import ReadingSettings
from geoml.reading.sheets import Wanted
from geoml.reading.table import Table, expand, frame_table, read_points, read_table
from geoml.reading.units import split_unit, units_conflict

Key = tuple[str, str]  # a measured column, and the name of an instrument

POINT = ("point", "测点", "测点编号", "点号")
TARGET = ("target", "监测项目")
# Headings are matched without their units, spaces and capitals.
FIELDS = {
    "kind": "kind|type|类型|测点类型",
    "unit": "unit|单位",
    "reading_unit": "readingunit|读数单位",
    "initial": "initial(value|reading)?|初始(值|读数|高程)",
    "x": "x|x坐标",
    "y": "y|y坐标",
    "chainage": "chainage|里程|桩号",
    "description": "description|说明|描述|位置",
    "from": "from|起点",
    "to": "to|终点",
}
COLOURS = {
    "amber": "amber|yellow|预警|黄色(预警)?",
    "orange": "orange|橙色(预警)?",
    "red": "red|控制|红色(预警)?",
    "alarm": "报警|警戒",  # the middle one of three levels, but the higher one of two
}
LEVELS = tuple(f"{colour}{of}" for of in ("", "_rate") for colour in ("amber", "orange", "red"))
_HEADINGS = FIELDS | {
    name: pattern
    for colour, words in COLOURS.items()
    for name, pattern in [
        (colour, f"(累计(变化|沉降|位移)?量?)?({words})(值|value|trigger|level)?"),
        (f"{colour}_rate", f"(变化|沉降|位移)?(速率|rate)({words})值?|({words})值?(速率|rate)"),
    ]
}
_ROW_NUMBER = re.compile(r"no\.?|#|序号", re.I)
_LIKE_A_TRIGGER = re.compile(r"[±+\-−:<>≤≥]?\.?\d.{0,20}")


@dataclass(frozen=True)
class Entry:
    """One row of the table."""

    place: str  # the file and row
    point: str  # empty in a table that has a row for each target or kind
    target: str
    instrument: Instrument
    triggers: dict[str, str]  # by level, the cells that are not blank
    units: dict[str, str]  # by level, and for `initial`: the unit in the column's heading


def read_register(source: Source, layout: Layout) -> tuple[list[Entry], list[Note]]:
    """Whatever may be a trigger and cannot be read as one stops the command."""
    namings = [layout.point_columns, *((name,) for name in (layout.point, *POINT) if name)]
    table = _table(source, [*(name for names in namings for name in names), *TARGET])
    naming = next((names for names in namings if names and all(map(table.has, names))), ())
    target = next(filter(table.has, TARGET), None)
    keys = {table[name].name for name in (*naming, target) if name}
    columns, unused = _by_meaning([own for name, own in table.columns.items() if name not in keys])
    if not (keys or "kind" in columns):
        raise InputError(
            f"{table.parts[0].grid.source} needs a column `point`, and any of "
            f"{listing([*LEVELS, *FIELDS], 20)}. It has {listing(table.columns)}."
        )
    blank = [""] * len(table.rows)
    points = read_points(table, naming).fillna("").tolist() if naming else blank
    targets = table[target].labels().fillna("").tolist() if target else blank
    cells = {meaning: _cells(meaning, column) for meaning, column in columns.items()}
    units = {meaning: column.unit for meaning, column in columns.items() if column.unit}
    if any(units_conflict(units.get(axis, "m"), "m") for axis in "xy"):
        raise InputError(f"{table.parts[0].grid.source}: give x and y in metres.")
    entries = []
    for k, (point, named) in enumerate(zip(points, targets, strict=True)):
        row = {meaning: own[k] for meaning, own in cells.items() if own[k] is not None}
        triggers = {level: row.pop(level) for level in LEVELS if level in row}
        ends = tuple(row.pop(end) for end in ("from", "to") if end in row)
        place = next(iter(table.columns.values())).where(k)
        if len(set(ends)) == 1:
            raise InputError(f"{place}: a pair needs two points, under `from` and `to`.")
        entries.append(Entry(place, point, named, Instrument(**row, ends=ends), triggers, units))
    note = Note("These columns of the triggers are not used: {columns}.", columns=listing(unused))
    return entries, [*table.notes, *([note] if unused else [])]


def by_instrument(entries: Sequence[Entry], known: Instruments) -> dict[Key, Entry]:
    """The row of each instrument. One that is not `known` is kept, under the table's name."""
    found: dict[Key, Entry] = {}
    for entry in entries:
        for key in _meant(entry, known):
            first = found.setdefault(key, entry)
            if (first.triggers, repr(first.instrument)) != (entry.triggers, repr(entry.instrument)):
                raise InputError(
                    f"{entry.place} gives {key[1] or key[0]} other triggers or details than "
                    f"{first.place}. Keep one."
                )
    return found


def same_name(name: str, names: Collection[str]) -> str:
    """A point's own spelling, if it is among `names`. A column's name may end in a unit."""
    return [*closest_columns(name, names), name][0]


def _table(source: Source, naming: Sequence[str], header: Sequence[int] | None = None) -> Table:
    wanted = Wanted((), list(dict.fromkeys(naming)), new=True)
    settings = ReadingSettings.model_validate({"header": header})
    if isinstance(source, pd.DataFrame):
        return frame_table(source, settings, wanted)
    table = read_table(expand(str(source)), settings, wanted)
    # A first row of ranges, such as +8/-24, may be taken for words that explain the header.
    found = table.parts[0].header
    return _table(source, naming, [row + 1 for row in found.rows]) if found.passed else table


def _by_meaning(columns: Sequence[Column]) -> tuple[dict[str, Column], list[str]]:
    """The columns by what their headings mean, and the names of those that mean nothing."""
    found: dict[str, Column] = {}
    unused = []
    for column in columns:
        heading = re.sub("[_-]", "", squeezed(split_unit(column.name)[0]).casefold())
        meaning = next(
            (key for key, words in _HEADINGS.items() if re.fullmatch(words, heading)), ""
        )
        if meaning in found:
            raise InputError(
                f"'{found[meaning].name}' and '{column.name}' both mean `{meaning}`. Keep one."
            )
        if meaning:
            found[meaning] = column
        elif _may_hold_triggers(column):
            raise InputError(
                f"{column.where(0)}: the column '{column.name}' holds numbers, and geoml does not "
                f"know its heading. If they are triggers, head it {listing(LEVELS)}. If not, "
                "remove it."
            )
        else:
            unused.append(column.name)
    for of in ("", "_rate"):
        if f"alarm{of}" in found:
            column = found.pop(f"alarm{of}")
            level = f"orange{of}" if f"red{of}" in found else f"red{of}"
            if found.setdefault(level, column) is not column:
                raise InputError(f"'{column.name}' is a fourth level of triggers. Keep three.")
    return found, unused


def _may_hold_triggers(column: Column) -> bool:
    texts = [as_text(c) for c in column.cells if not is_gap(c) or c in SHEET_ERRORS]
    alike = sum(text in SHEET_ERRORS or bool(_LIKE_A_TRIGGER.fullmatch(text)) for text in texts)
    is_other = column.kind == "time" or _ROW_NUMBER.fullmatch(column.name)
    return alike > len(texts) / 2 and not is_other


def _cells(meaning: str, column: Column) -> list[Any]:
    """None for a blank. A failed formula is no blank: it hides a value that someone relies on."""
    failed = pd.Series(column.cells).isin([*SHEET_ERRORS, "#N/A", UNCALCULATED]).to_numpy()
    if failed.any():
        column.refuse(failed, "is a failed formula. Correct it")
    values: Any = column.labels()
    if meaning == "chainage":
        values = read_positions(column) if column.kind else values
    elif meaning in ("initial", "x", "y"):
        values = column.numbers().fillna(pd.Series(column.as_written))  # 9999 is no gap code here
    elif meaning not in FIELDS:
        values = [math.nan if is_gap(cell) else str(cell) for cell in as_typed(column, False)]
    return [None if pd.isna(value) else value for value in values]


def _meant(entry: Entry, known: Instruments) -> Iterator[Key]:
    """Without a point's name, a row is about all that are of its target or kind."""
    name, kind = entry.point, "" if entry.point else entry.instrument.kind
    columns = closest_columns(entry.target, known) if entry.target else list(known)
    if not columns:  # 监测项目 may name a target, a kind, or a point that has a column of its own
        kinds = {own.kind for each in known.values() for own in each.values()} - {""}
        names = [name for each in known.values() for name in each]
        if not name and closest_columns(entry.target, names):
            name = entry.target
        elif closest(entry.target, kinds):
            kind = entry.target
        else:
            hint = suggestion(entry.target, [*known, *kinds])
            raise InputError(f"{entry.place}: there is no column or kind '{entry.target}'. {hint}")
        columns = list(known)
    if all("" in known[column] for column in columns):  # each column is an instrument
        if name and not closest_columns(name, columns):
            yield "", name
            return
        name, columns = "", closest_columns(name, columns) if name else columns
    if columns[1:] and (entry.triggers or not math.isnan(entry.instrument.initial)):
        raise InputError(f"{entry.place}: add a column `target`, naming one of {listing(columns)}.")
    for column in columns:
        own: Mapping[str, Instrument] = known[column]
        if name:
            yield column, same_name(name, own)
        elif every := [n for n in own if not kind or closest(kind, [own[n].kind])]:
            yield from ((column, each) for each in every)
        else:
            yield column, kind  # so that it shows as having no readings
