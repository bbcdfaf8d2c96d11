"""New rows for a trained model, from files or a data frame, read as its training data was."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from geoml.arrays import Ints, Mask
from geoml.data.dataset import Layout, name_rows
from geoml.data.drives import survey_into_log
from geoml.data.instruments import AT
from geoml.data.joining import Join
from geoml.data.positions import read_positions, sides
from geoml.messages import InputError, Note
from geoml.reading.column import Column, Kind, as_typed
from geoml.reading.names import closest, spellings
from geoml.reading.settings import ReadingSettings, hints_for, names_a_key
from geoml.reading.sheets import Wanted
from geoml.reading.table import Table, expand, frame_table, read_points, read_table
from geoml.reading.times import read_times

Kinds = Mapping[str, Kind]
Source: TypeAlias = Path | str | pd.DataFrame

# Keys that say what cells mean hold for new rows too. Those that say where the table is hold only
# while they fit.
_MEANING = ("date_format", "decimal", "gaps", "hidden", "ignore_sheets", "depth")
_INSTRUMENT = re.compile(r"([A-Z]{1,5})[-_ ]?(\d{1,3})(?![\d.-])")  # such as IN2 or CX-03
_PLACE = ("header", "encoding")


@dataclass(frozen=True)
class NewRows:
    shown: pd.DataFrame  # every column as the user gave it, to be written back
    frame: pd.DataFrame  # the columns asked for, typed, under the names asked for
    rows: Ints
    notes: tuple[Note, ...] = ()
    sources: tuple[str, ...] = ()  # for each row of a file: its name, or its sheet's
    coded: pd.DataFrame = field(default_factory=pd.DataFrame)  # the cells that are gap codes
    unknown: tuple[str, ...] = ()  # columns of numbers that the training data did not have
    cut: Mask | None = None  # the rows of a last line that was only half written

    def take(self, positions: Ints) -> "NewRows":
        return replace(
            self,
            shown=self.shown.iloc[positions].reset_index(drop=True),
            frame=self.frame.iloc[positions].reset_index(drop=True),
            rows=self.rows[positions],
            sources=tuple(self.sources[i] for i in positions) if self.sources else (),
            coded=self.coded.reindex(positions).reset_index(drop=True),
            cut=None if self.cut is None else self.cut[positions],
        )

    def name_rows(self, which: Mask) -> str:
        return name_rows(self.rows, self.sources, which)


def new_rows(
    source: Source,
    needed: Kinds,
    optional: Kinds,
    layout: Layout,
    holds: bool = False,
    /,
    **options: Any,
) -> NewRows:
    """Read a file, the files that a pattern matches, or a data frame.

    Columns are asked for by the names that the training data set gave them. An optional one that
    is absent is not in the result. `options` are all the reading options that the command has,
    given or None: hints name only those. A caller that `holds` readings in a ledger is also given
    those without a time.
    """
    with hints_for(options):
        given = {key: value for key, value in options.items() if value}
        table, clocks = _table(source, needed, optional, layout, given)
        columns = {n: replace(c, trained=layout.trained(n)) for n, c in table.columns.items()}
        table = replace(table, columns=columns)
        asked = {name: optional[name] for name in optional if name not in needed} | {**needed}
        typed = {
            name: _typed(table, columns[name], kind, layout)
            for name, kind in asked.items()
            if name in columns and name not in (layout.time, layout.point)
        }
        notes = [*table.notes, *(n for name in typed for n in columns[name].notes(asked[name]))]
        if layout.along and layout.drives and layout.drives.named_by == "side":
            side = sides(columns[layout.along], fewest=1)
            typed = typed if side is None else {layout.drives.column: side} | typed
        if layout.point in asked:
            typed[layout.point] = _points(table, layout, shared=layout.point not in needed)
            if layout.depth:
                typed[layout.point] = at_depths(typed[layout.point], table, layout)
        if layout.time in asked and all(name in columns for name in clocks):
            typed[layout.time] = _times(table, clocks, layout, typed.get(layout.point or ""))
    frame = pd.DataFrame({n: typed[n] for n in asked if n in typed}, pd.RangeIndex(len(table.rows)))
    told = tuple(note for note in notes if not names_a_key(note.template))
    if isinstance(source, pd.DataFrame):
        new = NewRows(source.reset_index(drop=True), frame, table.rows, told)
    else:
        shown = {
            table.spelt.get(name, name): as_typed(column, asked.get(name) == "text")
            for name, column in columns.items()
        }
        new = NewRows(pd.DataFrame(shown), frame, table.rows, told, tuple(table.labels))
    numbers = [name for name in frame if asked[name] == "number" and name in columns]
    coded = pd.DataFrame({name: columns[name].coded for name in numbers}, frame.index)
    new = replace(new, coded=coded, cut=table.cut)
    new = _dated(_joined(new, table, layout), layout, holds) if layout.time in frame else new
    if layout.along and layout.drives and layout.drives.separate_survey and table.parts[1:]:
        surveyed = table.rows_with(layout.targets)
        new = new.take(survey_into_log(new.frame, layout.along, layout.drives.column, surveyed))
    others = [n for n in columns if n not in (*asked, *clocks) and not closest(n, layout.columns)]
    return replace(new, unknown=tuple(n for n in others if columns[n].kind == "number"))


def _table(
    source: Source, needed: Kinds, optional: Kinds, layout: Layout, given: dict[str, Any]
) -> tuple[Table, Sequence[str]]:
    """Return the table, and the columns that give its time.

    Whatever training could read must be read here too, so each way of finding the table that
    training knew is tried in turn. If none works, the error is that of the plainest way.
    """
    meaning = {key: layout.settings[key] for key in _MEANING if key in layout.settings}
    meaning["point"] = "sheet" if layout.settings.get("point") == "sheet" else None
    place = {key: value for key in _PLACE if (value := layout.settings.get(key))}

    def read(clocks: Sequence[str], place: dict[str, Any]) -> tuple[Table, Sequence[str]]:
        settings = ReadingSettings.model_validate(meaning | place | given)
        wanted = _wanted(needed, optional, layout, clocks)
        if isinstance(source, pd.DataFrame):
            return frame_table(source, settings, wanted), clocks
        return read_table(expand(str(source)), settings, wanted), clocks

    name = (layout.time,) if layout.time else ()
    clocks = layout.clock.columns if layout.clock else name
    # Sheets that training passed over are passed over again. But beside a chosen sheet of cases,
    # the others may well hold the cases to predict, so then the user is asked.
    unread = layout.unread_sheets if layout.time or layout.along else ()
    same_sheets = {"ignore_sheets": (*meaning.get("ignore_sheets", ()), *unread)}
    ways = [(clocks, place), (clocks, {}), (name, {})]  # geoml's outputs have one column of times
    ways.append((clocks, place | same_sheets) if unread else ways[1])
    errors = []
    for number, way in enumerate(ways):
        try:
            if way not in ways[:number]:
                return read(*way)
        except InputError as error:
            errors.append(error)
    raise errors[1 if place else 0]


def _wanted(needed: Kinds, optional: Kinds, layout: Layout, clocks: Sequence[str]) -> Wanted:
    def columns(asked: Kinds) -> list[str]:
        names = [name for name in asked if name not in (layout.time, layout.point)]
        return [*clocks, *names] if layout.time in asked else names

    points = [*layout.point_columns, layout.point] if layout.point in {*needed, *optional} else []
    joining = clocks if layout.time in needed else ()
    if layout.along and layout.drives and layout.drives.separate_survey:
        joining, points = (layout.along,), [layout.drives.column]
    return Wanted(
        columns(needed),
        [*columns(optional), *filter(None, points)],
        time=joining,
        point=[*filter(None, points)],
        measured=layout.targets,
        new=True,
        unused=layout.columns,
        may_reshape=layout.reshaped,  # otherwise a date in a title may be anything
    )


def _typed(table: Table, column: Column, kind: Kind, layout: Layout) -> pd.Series:
    if column.name == layout.along:
        return read_positions(column)
    if layout.drives and column.name == layout.drives.column:
        return read_points(table, [column.name], "drive")
    if column.name in layout.id:  # rows without one would all be taken for the same row
        return read_points(table, [column.name], "id")
    if column.name in layout.zero_if_blank:
        return table.zero_where_blank(column.name)
    return column.read(kind)


def _times(
    table: Table, clocks: Sequence[str], layout: Layout, points: pd.Series | None
) -> pd.Series:
    if not (clock := layout.clock):
        return table[clocks[0]].times()
    if clocks != clock.columns and clock.unit:
        clock = replace(clock, unit="d")
    return read_times(table, clocks, points, clock).values


def _points(table: Table, layout: Layout, shared: bool) -> pd.Series:
    """Each row's point: from its columns, from its file or sheet, or the only one there is.

    If rows may be `shared`, drivers without a point are left so, and hold for every point.
    """
    assert layout.point
    known = layout.trained(layout.point).labels
    points = pd.Series(index=range(len(table.rows)), dtype="str")
    for names in ([layout.point], layout.point_columns):
        if any(name in table.columns for name in names):
            points = points.fillna(read_points(table, names))
    sources = pd.Series(table.labels, dtype="str")
    sources = sources.map(spellings(sources, known))
    points = points.fillna(sources[sources.isin(known)])
    unnamed = points.isna() & (table.rows_with(layout.targets) | (not shared))
    if len(known) == 1 and sources[unnamed].nunique() < 2:
        for other in sources[unnamed][:1]:
            own, named = (_INSTRUMENT.match(name) for name in (known[0], other))
            if own and named and own[1] == named[1] and int(own[2]) != int(named[2]):
                raise InputError(
                    f"{other} is named like another instrument than {known[0]}. Say whose readings "
                    f"these are in a column '{layout.point}'."
                )
        return points.fillna(known[0])
    by_source = layout.settings.get("point") in (None, "sheet") and sources[0]
    if unnamed.any() and not by_source:
        source = table.parts[table.owners[unnamed.argmax()]].grid.source
        columns = " and ".join(map(repr, layout.point_columns or [layout.point]))
        raise InputError(f"{source} needs a column {columns} that names each point.")
    return points.mask(unnamed, sources)


def at_depths(points: pd.Series, table: Table, layout: Layout) -> pd.Series:
    """Name each depth of a profile as a point. A row without a depth is of a plain point."""
    depths = pd.Series(np.nan, points.index)
    if layout.depth and table.has(layout.depth):
        depths = table[layout.depth].numbers()
    known = map(layout.instrument_at, layout.labels.get(layout.point or "", ()))
    profiles = {*points[depths.notna()].unique(), *(name for name, at in known if at == at)}
    lacking = (depths.isna() & points.isin(profiles)).to_numpy() & table.rows_with(layout.targets)
    if lacking.any():
        first = int(lacking.argmax())
        where = table.parts[table.owners[first]].grid.place(table.rows[first])
        raise InputError(f"{where}: {points[first]} is a profile, so give its '{layout.depth}'.")
    labels = {depth: f"{AT}{depth + 0.0:.6g}" for depth in depths.dropna().unique()}
    return points + depths.map(labels).astype("str").fillna("")


def _joined(new: NewRows, table: Table, layout: Layout) -> NewRows:
    """Where readings and drivers came in separate files or sheets, make one row for each time."""
    assert layout.time
    point = layout.point if layout.point in new.frame else None
    kinds = table.column_sets()
    if not kinds.any() and not (point and new.frame[point].hasnans):
        return new
    known = layout.labels.get(point or "", ())
    join = Join.of(new.frame, layout.time, point, kinds, table.rows_with(layout.targets), known)
    shown = join.apply(new.shown.replace("", np.nan)).astype(object).fillna("")
    return replace(new.take(join.sources), shown=shown, frame=join.apply(new.frame, point))


def _dated(new: NewRows, layout: Layout, holds: bool) -> NewRows:
    """Leave out and name the rows without a time, as training does. A ring needs no date."""
    undated = new.frame[layout.time].isna().to_numpy()
    if layout.along or not undated.any():
        return new
    if undated.all():
        raise InputError(f"'{layout.time}' is blank in row {new.name_rows(undated)}. Fill it in.")
    if holds:
        undated = undated & new.frame.filter(layout.targets).isna().all(axis=1).to_numpy()
    note = Note(
        "{count} row(s) without a time were left out: row(s) {rows}.",
        count=int(undated.sum()),
        rows=new.name_rows(undated),
    )
    notes = (*new.notes, note) if undated.any() else new.notes
    return replace(new.take(np.flatnonzero(~undated)), notes=notes)
