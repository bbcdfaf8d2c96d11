"""A table of triggers, with a row for each point."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from geoml.data.new_rows import Source
from geoml.messages import InputError, Note, listing
from geoml.reading.cells import is_gap
from geoml.reading.column import Column, as_typed
from geoml.reading.names import closest, closest_columns, match_column
from geoml.reading.settings import ReadingSettings
from geoml.reading.sheets import Wanted
from geoml.reading.table import Table, expand, frame_table, read_points, read_table
from geoml.reading.units import units_conflict
from geoml.tracking.saved import SavedModel

Key = tuple[str, str]  # a target and a point

HEADINGS = {
    "amber": ("amber", "预警值"),
    "red": ("red", "控制值", "报警值"),
    "amber_rate": ("amber_rate", "amber rate", "amber-rate", "速率预警值"),
    "red_rate": ("red_rate", "red rate", "red-rate", "速率控制值", "速率报警值"),
}
POINT, TARGET = ("point", "测点", "测点编号"), ("target", "监测项目")


@dataclass(frozen=True)
class TriggerRow:
    place: str  # the file and row
    texts: dict[str, str]  # by level, the cells that are not blank


def read_triggers(
    source: Source, saved: SavedModel, points: Sequence[Key]
) -> tuple[dict[Key, TriggerRow], list[Note]]:
    """A row for a point that the model lacks is kept, under the name that the table gives it."""
    namings = [saved.layout.point_columns, *((name,) for name in (saved.point, *POINT) if name)]
    table = _table(source, [*(name for names in namings for name in names), *TARGET])
    levels = {level: found for level in HEADINGS if (found := _heading(table, HEADINGS[level]))}
    naming = next((names for names in namings if names and all(map(table.has, names))), ())
    target = _heading(table, TARGET)
    if not levels or not (naming or target):
        raise InputError(
            f"a table of triggers needs a column `point`, and any of {listing(HEADINGS)}. "
            f"This one has {listing(table.columns)}."
        )
    blank = [""] * len(table.rows)
    names = read_points(table, naming).fillna("").tolist() if naming else blank
    targets = table[target].labels().fillna("").tolist() if target else blank
    cells = {level: as_typed(table[name], labels=False) for level, name in levels.items()}
    rows: dict[Key, TriggerRow] = {}
    for k, (name, named_target) in enumerate(zip(names, targets, strict=True)):
        texts = {level: str(own[k]) for level, own in cells.items() if not is_gap(own[k])}
        row = TriggerRow(next(iter(table.columns.values())).where(k), texts)
        for key in _meant(name, named_target, saved, points, row.place):
            for level in texts:
                _check_unit(table[levels[level]], level, saved, key)
            if rows.setdefault(key, row).texts != texts:
                raise InputError(
                    f"{row.place} gives {key[1] or key[0]} other triggers than "
                    f"{rows[key].place}. Keep one."
                )
    used = {table[name].name for name in (*levels.values(), *naming, target) if name}
    unused = [name for name in table.columns if name not in used]
    note = Note("These columns of the triggers are not used: {columns}.", columns=listing(unused))
    return rows, [*table.notes, *([note] if unused else [])]


def _table(source: Source, naming: Sequence[str]) -> Table:
    levels = [name for names in HEADINGS.values() for name in names]
    wanted = Wanted((), list(dict.fromkeys([*naming, *levels])), new=True)
    settings = ReadingSettings.model_validate({})
    if isinstance(source, pd.DataFrame):
        return frame_table(source, settings, wanted)
    return read_table(expand(str(source)), settings, wanted)


def _heading(table: Table, spellings: Sequence[str]) -> str | None:
    found = list(dict.fromkeys(table[name].name for name in spellings if table.has(name)))
    if len(found) > 1:
        raise InputError(
            f"in a table of triggers, {listing(found)} all mean `{spellings[0]}`. Keep one."
        )
    return found[0] if found else None


def _check_unit(column: Column, level: str, saved: SavedModel, key: Key) -> None:
    """Triggers are in the readings' unit, and rates in that unit a day."""
    unit = saved.layout.units.get(key[1] if saved.column_a_point else key[0])
    amount, _, time = (
        (column.unit or "").partition("/") if "rate" in level else (column.unit, "", "")
    )
    if (amount and unit and units_conflict(amount, unit)) or (time and units_conflict(time, "d")):
        wanted = f"{unit or amount}{' a day' * ('rate' in level)}"
        raise InputError(f"the triggers under '{column.name}' are in {column.unit}. Give {wanted}.")


def _meant(
    name: str, target: str, saved: SavedModel, points: Sequence[Key], place: str
) -> list[Key]:
    """The points that a row is about. Without a point's name, it is about all of its target."""
    if saved.column_a_point:
        name, target = name or target, ""
    elif not saved.point and (column := closest_columns(name, saved.targets)):
        name, target = "", column[0]  # each instrument of a dam is a target
    try:
        targets = [match_column(target, saved.targets)] if target else list(saved.targets)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if len(targets) > 1 and name and not saved.point:
        return [("", name)]
    if len(targets) > 1:
        raise InputError(f"{place}: add a column `target`, naming one of {listing(targets)}.")
    match = closest_columns if saved.column_a_point else closest  # a column may have a unit
    known = [point for own, point in points if own == targets[0]]
    return [(targets[0], point) for point in (match(name, known)[:1] or [name] if name else known)]
