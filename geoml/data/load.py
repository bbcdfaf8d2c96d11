"""Loading the data that a config names: each column is given its role and its type."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from geoml.data import catalog
from geoml.data.columns import (
    choose_inputs,
    implied_task,
    read_classes,
    refuse_unclear_blanks,
    unit_column,
    without_misleading_inputs,
)
from geoml.data.dataset import Dataset, DriveLayout, Layout, name_rows
from geoml.data.drives import in_driving_order, kept_in_order, survey_into_log
from geoml.data.interpolation import surveyed_only
from geoml.data.joining import Join
from geoml.data.new_rows import at_depths
from geoml.data.positions import position_columns, read_positions, sides
from geoml.data.settings import DatasetSettings
from geoml.data.time_order import free_name, in_time_order
from geoml.messages import InputError
from geoml.reading.column import Column
from geoml.reading.names import closest_columns, match_column
from geoml.reading.settings import ReadingSettings, refuse_beyond
from geoml.reading.sheets import Wanted
from geoml.reading.table import Table, expand, read_points, read_table
from geoml.reading.times import read_times


def with_catalog(settings: DatasetSettings) -> DatasetSettings:
    """Fill in a catalog entry's settings wherever the user gave none."""
    if not settings.name:
        return settings
    known = DatasetSettings(name=settings.name, **catalog.entry(settings.name).settings)
    own = {key: getattr(settings, key) for key in settings.model_fields_set}
    own["target"] = settings.target or known.target
    own["units"] = known.units | settings.units
    own["blank"] = known.blank | settings.blank
    if known.inputs and "inputs" not in own:
        own["inputs"] = tuple(name for name in known.inputs if not _is_among(name, own["target"]))
    if not all(_is_among(name, known.target) for name in own["target"]):
        # These settings of the entry are about its own target.
        own = {"task": None, "classes": (), "interpolated": None} | own
    if own.get("task") == "regression":
        own["classes"] = ()
    return known.model_copy(update=own)


def load_dataset(
    settings: DatasetSettings,
    extra: tuple[str, ...] = (),
    with_inputs: bool = True,
    contiguous: bool = False,
) -> Dataset:
    """Read and type the columns that are used, and no others.

    `extra` names columns that are read although they may not be inputs. Without `with_inputs`,
    the only inputs are those that the settings list, and timed rows are readings: one for each
    point and time. With `contiguous`, a table that has ring numbers or chainage is kept in their
    order, although the settings do not name them.
    """
    settings = with_catalog(settings)
    path = settings.path
    with nullcontext(expand(path)) if path else catalog.table_files(settings.name or "") as paths:
        table = _read(paths, settings, extra)
    return dataset_from(table, paths, settings, extra, with_inputs, contiguous)


def dataset_from(
    table: Table,
    paths: list[Path],
    settings: DatasetSettings,
    extra: Sequence[str] = (),
    with_inputs: bool = True,
    contiguous: bool = False,
) -> Dataset:
    """Give the columns of a table their roles and types, as `load_dataset` describes."""
    if not settings.along and (settings.drive or settings.direction):
        raise InputError("dataset.drive and direction need dataset.along: the rings or chainage.")
    if not settings.time and (settings.depth or settings.kind or settings.unit):
        raise InputError("dataset.depth, kind and unit are for monitoring: name dataset.time.")
    data = _with_targets(table, settings)
    by_file = paths != [Path(settings.path or paths[0])]
    data = _with_keys(data, table, settings, by_file and not settings.along, not with_inputs)
    data = _with_positions(data, table, settings) if settings.along else data
    data = _with_ids(data, table, settings) if settings.id else data
    inputs, notes = choose_inputs(data, table, settings, with_inputs)
    data = _with_columns(data, table, settings, inputs, extra)
    data = replace(
        data,
        name=settings.name or Path(settings.path or "").name,
        checksum=table.checksum,
        sources=tuple(table.labels),
        synthetic=settings.synthetic or any("synthetic" in path.name.lower() for path in paths),
        credit=catalog.entry(settings.name).credit if settings.name else "",
        dropped={"remarks or totals": table.skipped} if table.skipped else {},
        notes=(*table.notes, *notes, *data.notes),
    )
    if settings.inputs is None:
        data = without_misleading_inputs(data)
    if data.along:
        data = _as_drives(data, table, settings, by_file or settings.drive == "sheet")
    elif data.time:
        data = in_time_order(_joined(data, table), readings=not with_inputs)
        drivers = {table[name].name for name in extra} - _by_column(table, settings.blank).keys()
        refuse_unclear_blanks(data, sorted(drivers))
    elif contiguous and not data.groups:
        data = _as_unnamed_drive(data, table)
    data = surveyed_only(data, settings.interpolated)
    return replace(data, layout=_layout(data, table, settings))


def _read(paths: list[Path], settings: DatasetSettings, extra: Sequence[str]) -> Table:
    """Read the files, looking for the columns that the settings name."""
    drive = settings.drive if settings.drive != "sheet" else None
    times, points = settings.time_columns, settings.point_columns
    keys = filter(None, [*times, *points, *settings.id, settings.along, drive])
    if settings.drive == "sheet":
        settings = settings.model_copy(update={"point": "sheet"})  # so that every sheet is read
    details = filter(None, [settings.depth_column, settings.kind, settings.unit])
    needed = [*settings.target, *keys, *details, *settings.group, *(settings.inputs or ()), *extra]
    optional = [*settings.ignore, *settings.categories, *settings.units, *settings.blank]
    # Files or sheets with different columns are joined on the time and point, or on the ring.
    joining = times
    if settings.along:
        joining = () if settings.drive == "sheet" else (settings.along,)
        points = (drive,) if drive else ()
    wanted = Wanted(list(dict.fromkeys(needed)), optional, joining, points, settings.target)
    table = read_table(paths, settings, replace(wanted, may_reshape=not settings.along))
    # A misspelt name would let in the column that it was meant to keep out.
    for key in ("ignore", "categories", "blank"):
        for name in getattr(settings, key):
            try:
                match_column(name, [*table.columns, *table.dropped])
            except InputError as error:
                raise InputError(f"dataset.{key}: {error}") from error
    return table


def _with_targets(table: Table, settings: DatasetSettings) -> Dataset:
    """Start a data set with its targets, as numbers or as classes."""
    targets = {table[name].name: table[name] for name in settings.target}
    for name, column in targets.items():
        if column.kind is None:
            raise InputError(f"the target '{name}' has no values.")
    labelled = settings.classes or any(_is_among(name, settings.categories) for name in targets)
    task = settings.task or ("classification" if labelled else implied_task([*targets.values()]))
    if task == "regression":
        frame = pd.DataFrame({name: column.numbers() for name, column in targets.items()})
        return Dataset(frame, table.rows, (), tuple(targets))
    found = {name: read_classes(column, settings.classes) for name, column in targets.items()}
    return Dataset(
        pd.DataFrame({name: labels for name, (labels, _, _) in found.items()}),
        table.rows,
        inputs=(),
        targets=tuple(targets),
        task=task,
        classes={name: classes for name, (_, classes, _) in found.items()},
        ordered=all(ordered for _, _, ordered in found.values()),
    )


def _with_keys(
    data: Dataset, table: Table, settings: DatasetSettings, by_file: bool, readings: bool
) -> Dataset:
    """Add the columns that say when, where and in which group each row was measured."""
    keys: dict[str, pd.Series] = {}
    time = point = clock = None
    if names := settings.point_columns or (
        ["sheet"] if settings.point and table.has("sheet") else []
    ):
        points = read_points(table, names)
        keys[point := str(points.name)] = points
    elif settings.point or by_file or settings.depth:
        point = free_name("point", table.columns)
        # A file or sheet of drivers alone is no point.
        keys[point] = pd.Series(table.labels, dtype="str").where(table.rows_with(data.targets))
    unit = settings.unit or (unit_column(table) if point and readings else None)
    depth, kind, unit = (n and table[n].name for n in (settings.depth_column, settings.kind, unit))
    layout = Layout(targets=data.targets, depth=depth, kind=kind, unit=unit)
    keys |= {name: table[name].labels() for name in (kind, unit) if name}
    if point and depth:
        keys[point] = at_depths(keys[point], table, layout)
    if settings.time:
        units = _by_column(table, settings.units)
        times = read_times(table, settings.time_columns, keys.get(point or ""), units=units)
        time, clock = times.name, times.clock
        listed = _is_among(time, [*(settings.inputs or ()), *settings.group])
        if listed and not clock.unit and table[time].kind == "number":  # a year, also as a number
            time = f"{time} (date)"
        keys[time] = times.values
    groups = [table[name] for name in settings.group]
    # Groups of measured values, such as a rock's strengths, are numbers; all others are ids.
    measured = any(column.has_fractions for column in groups)
    for column in groups:
        if column.name not in keys:
            is_value = measured and column.kind == "number"
            keys[column.name] = (
                _typed(column, settings) if is_value else read_points(table, [column.name], "group")
            )
    if clash := [name for name in data.targets if name in keys]:
        raise InputError(f"'{clash[0]}' is a target, so it cannot be the time, point or group.")
    names = tuple(column.name for column in groups)
    frame = data.frame.assign(**keys)
    return replace(
        data, frame=frame, time=time, point=point, groups=names, layout=replace(layout, clock=clock)
    )


def _with_ids(data: Dataset, table: Table, settings: DatasetSettings) -> Dataset:
    """Add the columns that identify each row, as text. Every row needs an id of its own."""
    names = [table[name].name for name in settings.id]
    ids = pd.DataFrame({name: read_points(table, [name], "id") for name in names})
    for name in names:
        if name in (*data.targets, data.time) or _is_among(name, settings.inputs or ()):
            raise InputError(f"'{name}' is in dataset.id, so it cannot be a target, input or time.")
    repeated = ids.duplicated(keep=False) & ids.notna().all(axis=1)
    if repeated.any():
        raise InputError(
            f"dataset.id: row(s) {name_rows(table.rows, table.labels, repeated)} share their id "
            f"with another row, first '{'/'.join(ids[repeated].iloc[0])}'. Give each row its own, "
            "or add a column that tells them apart to dataset.id."
        )
    layout = replace(data.layout, id=tuple(names))
    return replace(
        data, frame=data.frame.assign(**{name: ids[name] for name in names}), layout=layout
    )


def _with_positions(data: Dataset, table: Table, settings: DatasetSettings) -> Dataset:
    """Add the position, and the drive if the table names it. Otherwise it is found later."""
    along = table[settings.along or ""]
    keys = {along.name: read_positions(along)}
    drive = free_name("drive", table.columns)
    if settings.drive and settings.drive != "sheet":
        drive = table[settings.drive].name
        keys[drive] = read_points(table, [drive], "drive")
    elif not _files_are_drives(data, table) and (side := sides(along)) is not None:
        keys[drive] = side
    if drive == along.name or not keys.keys().isdisjoint(data.targets):
        raise InputError("dataset.along, dataset.drive and the target must be different columns.")
    return replace(data, frame=data.frame.assign(**keys), along=along.name, drive=drive)


def _files_are_drives(data: Dataset, table: Table) -> bool:
    """Whether there are several files or sheets, which are not a log and its survey."""
    return len(set(table.labels)) > 1 and bool(table.rows_with(data.targets).all())


def _as_drives(data: Dataset, table: Table, settings: DatasetSettings, by_file: bool) -> Dataset:
    """Arrange the rows as rings, and record in the layout how each row's drive was found."""
    assert data.drive
    logged = settings.logged and tuple(table[name].name for name in settings.logged)
    drives = DriveLayout(data.drive, "restart", settings.direction, settings.interpolated, logged)
    if not (surveyed := table.rows_with(data.targets)).all():
        data = data.take(survey_into_log(data.frame, data.along or "", data.drive, surveyed))
        drives, by_file = replace(drives, separate_survey=True), False
    if data.drive in data.frame:
        drives = replace(drives, named_by="column" if data.drive in table.columns else "side")
    elif by_file:
        drives = replace(drives, named_by="file")
    return in_driving_order(data, drives)


def _as_unnamed_drive(data: Dataset, table: Table) -> Dataset:
    """Keep the rows in order if an unused column gives their positions along a drive."""
    others = (column for name, column in table.columns.items() if name not in data.targets)
    for column in position_columns(others):
        with suppress(InputError):  # a column that is not used is not checked
            return kept_in_order(data, read_positions(column).rename(column.name))
    return data


def _with_columns(
    data: Dataset, table: Table, settings: DatasetSettings, inputs: list[str], extra: Sequence[str]
) -> Dataset:
    """Add the inputs and extra columns, and put all in the file's order."""
    typed = dict(data.frame.items())
    for column in (table[name] for name in [*inputs, *extra]):
        if column.name not in typed or column.name in {*data.groups} - {data.along, data.drive}:
            typed[column.name] = _typed(column, settings)
    for name in _zero_if_blank(table, settings):
        if name in typed:
            typed[name] = table.zero_where_blank(name)
    for name in inputs:
        if typed[name].dtype == "str":
            remedy = "If it is an id or free text, list it under dataset.ignore."
            refuse_beyond("categories", typed[name].nunique(), f"the input '{name}'", remedy)
    read = [column for name, column in table.columns.items() if name in typed]
    frame = pd.DataFrame({column.name: typed[column.name] for column in read} | typed)
    units = {c.name: c.unit for c in read if typed[c.name].dtype == float and c.unit}
    units |= _by_column(table, settings.units)
    notes = [n for c in read for n in c.notes("text" if typed[c.name].dtype == "str" else "number")]
    return replace(data, frame=frame, inputs=tuple(inputs), units=units, notes=tuple(notes))


def _zero_if_blank(table: Table, settings: DatasetSettings) -> tuple[str, ...]:
    return tuple(
        name for name, means in _by_column(table, settings.blank).items() if means == "zero"
    )


def _by_column(table: Table, given: Mapping[str, str]) -> dict[str, str]:
    """A setting's values under the table's own names for the columns."""
    return {table[name].name: value for name, value in given.items() if table.has(name)}


def _joined(data: Dataset, table: Table) -> Dataset:
    """Join readings and drivers that came in separate files or sheets, by their time."""
    assert data.time
    if not (kinds := table.column_sets()).any():
        return data
    join = Join.of(data.frame, data.time, data.point, kinds, table.rows_with(data.targets))
    return replace(data.take(join.sources), frame=join.apply(data.frame, data.point))


def _layout(data: Dataset, table: Table, settings: DatasetSettings) -> Layout:
    """Record how the table was written, so that new rows can be read the same way."""
    ids = {*data.groups, *data.layout.id} - {*data.inputs, data.point, data.drive}
    frame = data.frame.drop(columns=list(ids))  # new rows bring new ids, so none is remembered
    points = [table[name] for name in settings.point_columns] if settings.point_columns[1:] else []
    labels = {c.name: c.labels() for c in points} | dict(frame.select_dtypes("str").items())
    numbers = frame.select_dtypes(float).dropna(axis=1, how="all")
    drives = data.layout.drives
    if drives and data.interpolated:
        drives = replace(drives, interpolated=True)
    reading = {key: getattr(settings, key) for key in ReadingSettings.model_fields}
    return replace(
        data.layout,
        settings=reading | ({"point": "sheet"} if settings.drive == "sheet" else {}),
        units=data.units,
        time=data.time,
        point=data.point,
        targets=data.targets,
        labels={name: tuple(own.dropna().unique()) for name, own in labels.items()} | data.classes,
        per_cents=tuple(name for name in numbers if name in table.columns and table[name].per_cent),
        spans={name: (float(own.min()), float(own.max())) for name, own in numbers.items()},
        gap_codes={n: table[n].gap_codes for n in numbers if n in table.columns},
        reshaped=any(part.reshaped for part in table.parts),
        unread_sheets=table.unread_sheets,
        zero_if_blank=_zero_if_blank(table, settings),
        point_columns=tuple(column.name for column in points),
        along=data.along,
        drives=drives,
        columns=(*(name for name, each in table.columns.items() if each.kind), *table.dropped),
    )


def _typed(column: Column, settings: DatasetSettings) -> pd.Series:
    if column.kind in ("text", "time") or _is_among(column.name, settings.categories):
        return column.labels()
    return column.numbers(
        "; or list the column under dataset.ignore or, if it holds labels, dataset.categories"
    )


def _is_among(name: str, names: Sequence[str]) -> bool:
    return bool(closest_columns(name, names) or any(closest_columns(n, [name]) for n in names))
