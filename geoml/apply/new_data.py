"""The rows that a user gives to a saved model, for any command."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from geoml.apply.rings import as_rings, with_drives
from geoml.arrays import Floats
from geoml.config.load import stored_setting
from geoml.data import site
from geoml.data.dataset import Layout, as_days
from geoml.data.instruments import Instruments
from geoml.data.new_rows import NewRows, Source, new_rows
from geoml.data.recognise_series import name_pattern
from geoml.data.register import Entry, read_register
from geoml.data.rows import Rows
from geoml.messages import InputError, Note, listing
from geoml.models.encoding import CategoryColumn
from geoml.reading.column import Kind
from geoml.reading.names import closest_columns
from geoml.reading.units import split_unit
from geoml.tracking.saved import SavedModel


@dataclass(frozen=True)
class NewData:
    """A file or frame as it was typed, and as each target's model takes it."""

    new: NewRows
    # By target, in order of time or of driving. Each row's number is its position in `new`. Where
    # every point has a column, the numbers go on counting through one column after another.
    rows: dict[str, Rows]
    instruments: Instruments  # the model's, with any new ones

    def origins(self, rows: Rows) -> pd.DataFrame:
        """The `source` and `row` where the user would find each of some rows."""
        positions = rows.frame.index.to_numpy() % len(self.new.rows)
        sources = np.array(self.new.sources, object)[positions] if self.new.sources else ""
        return pd.DataFrame({"source": sources, "row": self.new.rows[positions]})

    def measurements(self, saved: SavedModel, target: str) -> Rows:
        """A target's rows, where `coded` marks only those whose measurement is a gap code."""
        rows, coded = self.rows[target], self.new.coded
        own = rows.points if saved.column_a_point else np.full(len(rows), saved.column_of(target))
        column, names = pd.factorize(own)
        marks = coded.reindex(columns=names, fill_value=False).to_numpy(bool)
        return replace(rows, coded=marks[rows.frame.index % len(self.new.rows), column])


def stored_register(run: Path, saved: SavedModel) -> tuple[list[Entry], list[Note]]:
    """The register that a run's config names, as it is today."""
    path = stored_setting(run, "points", lambda text: text) if saved.axis == "time" else None
    return read_register(str(path), saved.layout) if path else ([], [])


def registered(run: Path, saved: SavedModel) -> SavedModel:
    """Update the model's instruments from its register, which the user may have edited."""
    if not (register := stored_register(run, saved)[0]) and not saved.layout.instruments:
        return saved
    known = {c: {n: i for n, i in own.items() if i.target} for c, own in saved.instruments.items()}
    return replace(saved, layout=site.with_register(saved.layout, register, known))


def read_given(
    saved: SavedModel,
    source: Source,
    unset: Sequence[str] = (),
    ids: Sequence[str] = (),
    holds: bool = False,
    /,
    **options: str | None,
) -> NewData:
    """Read new rows for a model. The `unset` inputs may be absent; `options` are for reading.

    A caller that `holds` readings in a ledger is also given those without a time.
    """
    saved = _with_columns(saved, saved.measured_columns)
    needed, optional = _columns(saved)
    needed |= dict.fromkeys(ids, "text")
    optional |= {name: needed.pop(name) for name in unset}
    new = new_rows(source, needed, optional, _layout(saved), holds, **options)
    # Without a list of the training columns, a new one may be one that the config left out.
    if saved.column_a_point and saved.layout.columns and new.unknown:
        patterns = set(map(name_pattern, saved.layout.targets))
        listed = [name for _, name, _ in saved.layout.each_instrument()]
        if points := [
            name
            for name in new.unknown
            if name_pattern(name) in patterns or any(closest_columns(n, [name]) for n in listed)
        ]:
            return read_given(_with_columns(saved, points), source, unset, ids, holds, **options)
        note = Note(
            "The new columns {columns} are not named like the known points, and are left out. "
            "If they are points, add them to `target` and run the config again.",
            columns=listing(new.unknown),
        )
        new = replace(new, notes=(*new.notes, note))
    new = replace(new, frame=new.frame.assign(**{n: np.nan for n in unset if n not in new.frame}))
    # A model that keeps no rows needs times only to put the new ones in order.
    compares = all(tracker.has_rows for tracker in saved.targets.values())
    if saved.time and compares and (new.frame[saved.time].dtype.kind == "M") != saved.dated:
        form = "dates" if saved.dated else "elapsed days"
        raise InputError(f"'{saved.time}' must hold {form}, as it did in the training data.")
    values = new.frame.filter(set(optional) - {saved.point, *_details(saved.layout)})
    if saved.needs_only_times and not (values.count().any() or new.coded.any(axis=None)):
        raise InputError(
            f"the new data has no values under {listing(saved.layout.targets)}. "
            f"Its columns are {listing(new.shown.columns)}."
        )
    if saved.layout.along:  # the rings that are measured so far bear on those after them
        blank = new.shown.filter(new.unknown).replace("", np.nan).isna().any()
        _refuse_renamed(saved.layout, replace(new, unknown=tuple(blank.index[blank])))
    new, order = with_drives(saved, new) if saved.layout.along else (new, np.arange(len(new.rows)))
    return as_given(saved, new.frame.iloc[order], new)


def read_measurements(saved: SavedModel, source: Source, **options: str | None) -> NewData:
    """Read rows to learn from. Inputs and measurements may come in separate files."""
    read = _read_rings if saved.axis == "position" else _read_results
    given = read(saved, source, **options)
    new = given.new
    if saved.column_a_point or not (saved.layout.columns and new.unknown):
        return given
    _refuse_renamed(saved.layout, new)
    note = Note("The new columns {columns} are left out.", columns=listing(new.unknown))
    return replace(given, new=replace(new, notes=(*new.notes, note)))


def _refuse_renamed(layout: Layout, new: NewRows) -> None:
    """Refuse a new column with the name or unit of an absent target, as it would be passed over."""
    for target in (name for name in layout.targets if name not in new.frame and layout.columns):
        name, unit = split_unit(target)
        for other in new.unknown:
            is_output = re.match(f"{re.escape(target)}_[a-z]|.*_(advised|from|to)$", other)
            is_alike = name.casefold() in other.casefold() or (
                unit and split_unit(other)[1] == unit
            )
            if is_alike and not is_output:
                raise InputError(
                    f"the new data has no column '{target}', but it has '{other}'. If that is the "
                    f"same measurement, give it the old name. If not, add an empty '{target}'."
                )


def _read_results(saved: SavedModel, source: Source, **options: str | None) -> NewData:
    in_time = saved.axis == "time"
    loads = saved.row_inputs if in_time else ()
    apart = [*loads, *filter(None, [saved.point])] if loads else []
    given = read_given(saved, source, apart, saved.layout.id, in_time, **options)
    frame, targets = given.new.frame, saved.layout.targets
    has_loads = frame[list(loads)].count().any()
    if saved.needs_only_times or has_loads or any(name in frame for name in targets):
        return given
    raise InputError(
        f"the new data has no column {listing(targets)}, so there is nothing to learn. "
        "For rows that are not measured yet, use `geoml predict`."
    )


def _read_rings(saved: SavedModel, source: Source, **options: str | None) -> NewData:
    """A drive's rows, joined into rings. A survey may lack the inputs."""
    needed, optional = _columns(saved)
    inputs = saved.inputs
    optional |= {name: needed.pop(name) for name in inputs if name != saved.layout.along}
    new, _ = with_drives(saved, new_rows(source, needed, optional, _layout(saved), **options))
    rings, notes = as_rings(saved, new, inputs)
    return as_given(saved, rings, replace(new, notes=(*new.notes, *notes)))


def as_given(saved: SavedModel, frame: pd.DataFrame, new: NewRows) -> NewData:
    """Divide parsed columns into the rows of each target."""
    if saved.column_a_point:
        points = [name for name in saved.layout.targets if name in frame]
        column = saved.column_of(next(iter(saved.targets)))
        frame = frame.melt(frame.columns.difference(points), points, saved.point, column)
    if saved.time:
        frame = frame.sort_values(saved.time, kind="stable")
    labels = frame[saved.point] if saved.point else pd.Series("", frame.index)
    places = as_days(frame[saved.time]) if saved.time else None
    if saved.layout.drives:
        labels = frame[saved.layout.drives.column]
        places = frame[saved.layout.along].to_numpy(float)
    numbers, owners = frame.index % len(new.rows), labels.to_numpy(object)
    coded = new.coded.any(axis=1).to_numpy()[numbers]
    cut = None if new.cut is None else new.cut[numbers]
    every = Rows(frame, np.zeros(len(frame)), owners, places, None, coded, cut)
    if not saved.layout.instruments:
        rows = {
            name: replace(every, measured=_measured(frame, name, own.model.classes))
            for name, own in saved.targets.items()
        }
        return NewData(new, rows, {})
    layout = site.with_readings(saved.layout, frame, saved.point)
    rows = {
        name: replace(every, measured=values).take(is_own)
        for name, (is_own, values) in site.movements(layout, frame, saved.point).items()
    }
    return NewData(new, rows, layout.instruments)


def _details(layout: Layout) -> dict[str, Kind]:
    """The columns that describe a reading's instrument: its depth, kind and unit."""
    kinds: tuple[Kind, ...] = ("number", "text", "text")
    names = zip((layout.depth, layout.kind, layout.unit), kinds, strict=True)
    return {name: kind for name, kind in names if name}


def _with_columns(saved: SavedModel, measured: Sequence[str]) -> SavedModel:
    targets = tuple(dict.fromkeys([*saved.layout.targets, *measured]))
    return replace(saved, layout=replace(saved.layout, targets=targets))


def _layout(saved: SavedModel) -> Layout:
    """The layout of the training data, with the points that updates have added."""
    layout = saved.layout
    if not layout.point:
        return layout
    pairs = {name for _, name, own in layout.each_instrument() if own.ends}
    read = (point for point in saved.points if point not in pairs)
    points = tuple(dict.fromkeys([*layout.labels.get(layout.point, ()), *read]))
    return replace(layout, labels=layout.labels | {layout.point: points})


def _columns(saved: SavedModel) -> tuple[dict[str, Kind], dict[str, Kind]]:
    """The columns that new rows must have, and those that they may have."""
    needed: dict[str, Kind] = {saved.time: "time"} if saved.time else {}
    optional = _details(saved.layout)
    # A series takes its drivers whenever they come, but a table needs its inputs on every row.
    inputs = needed if saved.row_inputs else optional
    if saved.point and not saved.column_a_point:
        inputs[saved.point] = "text"
    if (along := saved.layout.along) and (drives := saved.layout.drives):
        needed[along] = "number"
        several = drives.named_by == "column" and len(saved.layout.labels[drives.column]) > 1
        (needed if several else optional)[drives.column] = "text"
    for tracker in saved.targets.values():
        model = tracker.model
        for name, column in model.inputs().items():
            inputs[name] = "text" if isinstance(column, CategoryColumn) else "number"
        for name in saved.layout.targets:
            optional[name] = "text" if model.classes else "number"
    return needed, optional


def _measured(frame: pd.DataFrame, target: str, classes: tuple[str, ...]) -> Floats:
    if target not in frame:
        return np.full(len(frame), np.nan)
    cells = frame[target]
    if not classes:
        return cells.to_numpy(float)
    if len(unknown := cells[cells.notna() & ~cells.isin(classes)].unique()):
        raise InputError(
            f"'{target}' holds {listing(unknown)}, but its classes are {listing(classes)}. "
            "Correct those cells, or leave them blank."
        )
    return cells.map({label: k for k, label in enumerate(classes)}).to_numpy(float)
