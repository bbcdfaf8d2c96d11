"""What `geoml init` makes of an unknown table: its kind, and what each column is likely for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from geoml.data.columns import could_be_classes, may_be_zeros, unit_column
from geoml.data.dataset import Dataset
from geoml.data.drives import newest_first
from geoml.data.grades import in_order_of_severity
from geoml.data.load import dataset_from
from geoml.data.positions import drive_column, holds_several_cases, position_columns
from geoml.data.profile import is_named_like_id, leaks, looks_like_id
from geoml.data.recognise_series import (
    FEWEST_READINGS,
    HOLE,
    KIND,
    Timeline,
    components,
    is_depth,
    time_columns,
    wide_points,
)
from geoml.data.settings import DatasetSettings
from geoml.messages import InputError, listing
from geoml.reading.column import Column
from geoml.reading.layouts import row_of_depths
from geoml.reading.names import closest
from geoml.reading.settings import MOST
from geoml.reading.sheets import Wanted
from geoml.reading.table import Table, expand, read_table
from geoml.reading.times import read_times

READING = "Reading"  # the name of what stands under a header of depths
MOST_IN_A_SURVEY = 3  # other columns of numbers, such as the ring, an offset and a rate
# A row's number starts again in the next file, so it does not identify a test.
_ROW_NUMBER = re.compile(r"(?:no|nr|num|number|#|index|idx|row|serial|s/n|序号)\W*", re.I)
_REMARKS = re.compile("(?:remark|note|comment|reference|source)s?|备注|说明|来源", re.I)


@dataclass(frozen=True)
class Proposal:
    """The settings that `geoml init` would write, with what it needs to explain them."""

    settings: DatasetSettings
    series: bool  # to be forecast from its own past; the inputs are possible drivers
    left_out: dict[str, str]  # the reason, by column
    data: Dataset  # as read with these settings
    unclear_blanks: tuple[str, ...]  # possible drivers whose blank cells may be zeros


def propose(given: DatasetSettings) -> Proposal:
    """Complete the user's settings, so that the data loads and nothing misleading is an input.

    A target may be a pattern such as P*. With none, the points of a wide sheet are looked for.
    """
    paths = expand(given.path or "")
    if given.depth == "columns" and not given.target:
        given = given.model_copy(update={"target": (READING,)})
    table, given = _read_whole(paths, given)
    targets = [table[name] for name in _target_names(table, given)]
    settings = given.model_copy(update={"target": tuple(column.name for column in targets)})
    settings = _unless_given(settings, **_task(targets))
    settings, timeline = _with_position_or_time(settings, table)

    others = _columns_without_a_role(table, settings)
    left_out = table.dropped | {c.name: why for c in others if (why := _unfit(c, table, given))}
    if settings.along:
        left_out |= {c.name: "the position again" for c in position_columns(others)}
    inputs = tuple(column.name for column in others if column.name not in left_out)

    series = False
    if timeline and settings.task != "classification":
        no_drivers = _no_drivers(timeline, targets, others, left_out)
        series = no_drivers is not None
        left_out = (no_drivers or {}) | left_out
    if not settings.time and not settings.along and (group := _group(table, left_out)):
        settings = _unless_given(settings, group=(group,))
    if not series and not settings.along and (row_id := _row_id(table, left_out, given)):
        settings = _unless_given(settings, id=(row_id,))

    if series and timeline:
        settings = _with_instruments(settings, table)
        taken = {settings.kind, settings.unit}
        inputs = tuple(name for name in inputs if name not in taken)
        left_out = {name: why for name, why in left_out.items() if name not in taken}
    trial = _unless_given(settings, inputs=() if series else inputs)
    data = dataset_from(table, paths, trial, with_inputs=not series)
    left_out |= _leaks(data)
    inputs = tuple(name for name in inputs if name not in left_out)
    if not inputs and not series and not given.inputs:
        reasons = "".join(f" '{name}': {why}." for name, why in left_out.items())
        raise InputError(f"{data.name} has no times, and no column that can be an input.{reasons}")
    left_out = {name: why for name, why in left_out.items() if name not in (given.inputs or ())}
    numbers = [name for name in inputs if series and table[name].kind == "number"]
    unclear = tuple(name for name in numbers if may_be_zeros(table[name].numbers()))
    return Proposal(_unless_given(settings, inputs=inputs), series, left_out, data, unclear)


def _with_position_or_time(
    given: DatasetSettings, table: Table
) -> tuple[DatasetSettings, Timeline | None]:
    """Add the keys that put the rows in order: along a drive or, with their timeline, in time."""
    others = _columns_without_a_role(table, given)
    time = given.time_columns or time_columns(others)
    if given.depth and not time:  # a profile may have been read only once
        time = tuple(column.name for column in others if column.kind == "time")[:1]
    others = [column for column in others if column.name not in time]
    if given.along:
        return _as_drive(given, table, time, table[given.along], others), None
    positions = [] if "along" in given.model_fields_set or given.depth else position_columns(others)
    if positions and holds_several_cases(positions[0], others):
        given = _unless_given(given, group=(positions[0].name,))
    elif positions and not _is_monitoring(table, given, time, positions[0], others):
        return _as_drive(given, table, time, positions[0], others), None
    if time and (given.time or "time" not in given.model_fields_set):
        timeline = _timeline(table, given, time, others)
        if given.time or not timeline.repeats():
            point = _as_key(timeline.point_columns)
            return _unless_given(given, time=_as_key(time), point=point), timeline
    return given, None


def _no_drivers(
    timeline: Timeline, targets: list[Column], others: list[Column], left_out: dict[str, str]
) -> dict[str, str] | None:
    """For a series, the columns that cannot drive it, each with why. None if it is no series."""
    found: dict[str, str] = {}
    for family, why in [
        (wide_points, "another point; a pattern as --target takes in several"),
        (components, "another direction; repeat --target to take in several"),
    ]:
        if targets[0].name in (names := family([*targets, *others])):
            found |= {column.name: why for column in others if column.name in names}
    causes = [column for column in others if column.name not in left_out | found]
    has_ids = any(looks_like_id(c.name, c.labels()) for c in others if c.name in left_out)
    is_gnss = targets[0].name in components([*targets, *others])
    restated = [c.name for c in causes if any(timeline.restates(c, target) for target in targets)]
    # A sheet that works out each reading's change or rate is a monitoring record.
    if not (is_gnss or restated or timeline.is_series(targets[0], causes, has_ids)):
        return None
    return found | dict.fromkeys(restated, "the target's own change")


def _with_instruments(settings: DatasetSettings, table: Table) -> DatasetSettings:
    """Add the keys that tell a site's instruments apart: their depths, kinds and units."""
    points = settings.point_columns
    depth = next((name for name in points if is_depth(table[name])), None)
    if depth and not settings.depth:
        point = _as_key([name for name in points if name != depth])
        settings = settings.model_copy(update={"depth": depth, "point": point})
    kind = next((n for n in filter(KIND.fullmatch, table.columns) if table[n].kind == "text"), None)
    if not (settings.point or settings.depth):
        return settings
    return _unless_given(settings, kind=kind, unit=unit_column(table))


def _read_whole(paths: list[Path], given: DatasetSettings) -> tuple[Table, DatasetSettings]:
    """A first look may find only one sheet, or show that the headings are depths."""
    try:
        table, given = _read_with_any_log(paths, given)
    except InputError:
        with suppress(InputError):  # the target may name what stands under the depths
            table = read_table(paths[:1], given, ())
            if profiles := _as_profiles(table, given):
                return _read(paths, profiles), profiles
        raise
    is_named = any("*" not in name for name in given.target)
    if not is_named and (profiles := _as_profiles(table, given)):
        return _read(paths, profiles), profiles
    if table.unread_sheets and not is_named:
        given = given.model_copy(update={"target": tuple(_target_names(table, given))})
        return _read(paths, given), given
    return table, given


def _as_profiles(table: Table, given: DatasetSettings) -> DatasetSettings | None:
    """The settings for a table with a column for each depth. Each sheet is then a tube."""
    if given.depth or row_of_depths(table.parts[0].grid, sure=True) is None:
        return None
    by_sheet = "sheet" if table.unread_sheets and not given.sheet else None
    target = given.target[:1] if "*" not in "".join(given.target) else ()
    given = given.model_copy(update={"target": target or (READING,)})
    return _unless_given(given, depth="columns", point=by_sheet)


def _read(paths: list[Path], given: DatasetSettings) -> Table:
    keys = [*given.time_columns, *given.point_columns, given.along, given.drive, given.depth_column]
    named = [name for name in keys if name and name != "sheet"]
    targets = [name for name in given.target if "*" not in name]
    by_sheet = given.model_copy(update={"point": "sheet"}) if given.drive == "sheet" else given
    return read_table(
        paths,
        by_sheet,
        [*targets, *named, *given.group, *given.id, *(given.inputs or ())],
        given.ignore,
    )


def _read_with_any_log(paths: list[Path], given: DatasetSettings) -> tuple[Table, DatasetSettings]:
    """Read the table. If it is only a survey of rings, join it to the machine's log beside it."""
    try:
        table = _read(paths, given)
    except InputError:
        for path in paths if paths[1:] else ():  # perhaps only one of the files has the target
            with suppress(InputError):
                if joined := _joined_to_log(_read([path], given), paths, given):
                    return joined
                break
        raise
    with suppress(InputError):
        if table.parts[0].grid.sheet and (joined := _joined_to_log(table, paths, given)):
            return joined
    return table, given


def _joined_to_log(
    survey: Table, paths: list[Path], given: DatasetSettings
) -> tuple[Table, DatasetSettings] | None:
    """Join a survey to the file or sheet that has its positions but not its target.

    Only the log's columns can be inputs. Returns None if there is no such log.
    """
    others = _columns_without_a_role(survey, given)
    positions = [survey[given.along]] if given.along else position_columns(others)
    numbers = [column for column in others if column.kind == "number"]
    has_own_inputs = len(numbers) > MOST_IN_A_SURVEY and not paths[1:]
    if not positions or has_own_inputs or given.sheet or given.point:
        return None
    along, targets = positions[0].name, [survey[name].name for name in given.target]
    both = read_table(paths, given.model_copy(update={"point": "sheet"}), [along])
    logged = [name for name in both.dropped if not survey.has(name)]
    if not logged or any(name not in both.dropped for name in targets):
        return None
    shared = [column for name, column in both.columns.items() if name != along]
    drive = both[given.drive] if given.drive else drive_column(both[along], shared)
    drives = [drive.name] if drive else []
    needed = [*targets, along, *drives, *logged]
    table = read_table(paths, given, Wanted(needed, (), [along], drives, targets))
    columns = {name: column for name, column in table.columns.items() if name in needed}
    dropped = {name: "in the survey" for name in survey.columns if name not in needed}
    given = _unless_given(given, along=along, drive=drive and drive.name)
    return replace(table, columns=columns, dropped=dropped), given


def _target_names(table: Table, given: DatasetSettings) -> list[str]:
    """The targets' names, with patterns such as P* expanded; by default a wide sheet's points."""
    columns = _columns_without_a_role(table, given.model_copy(update={"target": ()}))
    time = given.time_columns or time_columns(columns)
    numbers = [c for c in columns if c.kind == "number" and c.name not in (*time, *table.unnamed)]
    names = [] if given.target or not time else wide_points(numbers)
    for name in given.target:
        pattern = re.compile(".*".join(map(re.escape, name.split("*"))), re.I)
        matches = [column.name for column in numbers if pattern.fullmatch(column.name)]
        names += matches if "*" in name and matches and not table.has(name) else [name]
    if not names:
        raise InputError(f"name what to predict with --target: {listing(table.columns, 30)}.")
    return list(dict.fromkeys(names))


def _columns_without_a_role(table: Table, settings: DatasetSettings) -> list[Column]:
    keys = [*settings.time_columns, *settings.point_columns, settings.along, settings.drive]
    keys += [settings.depth_column, settings.kind, settings.unit]
    names = filter(None, [*settings.target, *settings.ignore, *settings.id, *keys])
    taken = {table[name].name for name in names if table.has(name)}
    return [column for name, column in table.columns.items() if name not in taken]


def _timeline(
    table: Table, given: DatasetSettings, time: Sequence[str], others: list[Column]
) -> Timeline:
    depth = [table[given.depth_column]] if given.depth_column else []
    if given.point:
        return Timeline.of(table, time, given.point_columns, depth)
    return Timeline.find(table, time, others, depth)


def _is_monitoring(
    table: Table,
    given: DatasetSettings,
    time: Sequence[str],
    position: Column,
    others: list[Column],
) -> bool:
    """Whether the position only says where a point is, or where the machine was at a reading."""
    if given.point_columns or not time:
        return bool(given.point_columns)
    line = _timeline(table, given, time, others)
    places = position.labels()[line.days.index]
    if (line.days // 1).groupby(places).nunique().median() >= FEWEST_READINGS:
        return True
    named = all(table[name].kind == "text" for name in line.point_columns)
    read_together = pd.concat([line.days, places], axis=1).duplicated().mean() > 0.4
    return named and read_together and not line.repeats() and not drive_column(position, others)


def _as_drive(
    settings: DatasetSettings,
    table: Table,
    time: Sequence[str],
    position: Column,
    others: list[Column],
) -> DatasetSettings:
    """Add the keys of a drive. Its dates are needed only if the newest ring stands first."""
    if settings.point == "sheet":
        settings = settings.model_copy(update={"point": None, "drive": "sheet"})
    drive = drive_column(position, [column for column in others if column is not position])
    settings = _unless_given(settings, along=position.name, drive=drive and drive.name)
    with suppress(InputError):  # the dates of a drive are not needed otherwise
        if time and newest_first(read_times(table, time).values):
            return _unless_given(settings, time=_as_key(time))
    return settings


def _as_key(names: Sequence[str]) -> str | tuple[str, ...] | None:
    return tuple(names) if names[1:] else next(iter(names), None)


def _unless_given(settings: DatasetSettings, **found: object) -> DatasetSettings:
    """Add the keys that were found, except those that the user gave."""
    new = {k: v for k, v in found.items() if k not in settings.model_fields_set and v is not None}
    return settings.model_copy(update=new)


def _task(targets: list[Column]) -> dict[str, object]:
    """Tell classes from amounts. Whole numbers that count up from 0 or 1 are taken for grades."""
    if all(column.kind == "text" for column in targets):
        labels = {label for column in targets for label in column.labels().dropna()}
        return {"task": "classification", "classes": in_order_of_severity(labels) or None}
    if not any(map(could_be_classes, targets)):
        return {}
    values = sorted({value for column in targets for value in column.numbers().dropna()})
    graded = values[0] in (0, 1) and values[-1] < 7 and all(map(could_be_classes, targets))
    return {"task": "classification" if graded else "regression"}


def _unfit(column: Column, table: Table, given: DatasetSettings) -> str | None:
    """Why a column should not be an input; None if it may be one."""
    labels = column.labels()
    if column.name in table.unnamed:
        return "no name"
    if labels.nunique() < 2:
        return "constant" if labels.count() else "empty"
    if column.kind == "time":
        return "dates"
    if HOLE.fullmatch(column.name) and not column.has_fractions:
        return "an id"
    counts = labels.nunique() > 10 or labels.is_unique
    if is_named_like_id(column.name) and counts and not column.has_fractions:
        return "an id"
    if column.kind == "text" or closest(column.name, given.categories):
        many = labels.nunique() > min(MOST["categories"], max(10, labels.count() / 3))
        many = many or looks_like_id(column.name, labels)  # as in a laboratory's first ten tests
        return "an id or free text" if many or _REMARKS.fullmatch(column.name) else None
    try:
        return "an id" if looks_like_id(column.name, column.numbers()) else None
    except InputError as fault:
        return str(fault).rstrip(".")


def _group(table: Table, left_out: dict[str, str]) -> str | None:
    """Find an id that rows share, such as a borehole's. Such rows are not independent."""
    names = [name for name in left_out if name in table.columns]
    for name in filter(HOLE.fullmatch, names):
        labels = table[name].labels().ffill()  # blanks are refused when the group is read
        if 1 < labels.nunique() < labels.count() and not table[name].has_fractions:
            return name
    for name in filter(is_named_like_id, names):
        labels = table[name].labels()
        if 10 < labels.nunique() <= len(labels) / 2:
            return name
    return None


def _row_id(table: Table, left_out: dict[str, str], given: DatasetSettings) -> str | None:
    """A column that is named as an id, such as a specimen's, and has a value for each row."""
    for name in filter(is_named_like_id, left_out):
        if left_out[name].startswith("an id") and not _ROW_NUMBER.fullmatch(name):
            labels = table[name].labels()
            if labels.nunique() == len(labels) and not closest(name, given.inputs or ()):
                return name
    return None


def _leaks(data: Dataset) -> dict[str, str]:
    """The inputs that give a target away. If all do, they are meant to, and none is left out."""
    advice = "put it back if it is known beforehand"
    found = {name: f"gives '{target}' away; {advice}" for name, target in leaks(data)}
    return found if len(found) < len(data.inputs) else {}
