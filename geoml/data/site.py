"""A site of several kinds of instrument: readings become movements, sorted by kind and unit.

Each kind and unit of a measured column becomes a target of its own, so that no band or weight is
shared between kilonewtons and millimetres. A run and every later file come through here.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Mask
from geoml.data.dataset import Dataset, Layout
from geoml.data.instruments import Instrument, Instruments
from geoml.data.register import FIELDS, LEVELS, Entry, by_instrument, same_name
from geoml.data.time_order import columns_as_points
from geoml.messages import InputError, Note, listing, suggestion
from geoml.reading.names import closest, closest_columns
from geoml.reading.units import conversion, slope_of, split_unit, units_conflict

DECIMALS = 9  # of a movement, so that one that equals its trigger does not exceed it
# Surveyed levels in metres, which `init` offers to turn into movements, vary by less than this.
LEVEL_SPAN = 0.5
_LEVEL = re.compile("level|elevation|height|settle|高程|标高|沉降", re.I)
_WATER = re.compile("water|piezo|reservoir|水", re.I)
# What the stored movements were worked out from, under the headings of the register.
FIXED = {
    "kind": "kind",
    "unit": "unit",
    "reading_unit": "reading_unit",
    "initial": "initial",
    "ends": "from or to",
    "scale": "units, or the distance between the ends,",
}


def as_site(data: Dataset, register: Sequence[Entry]) -> Dataset:
    """The data with a target for each kind and unit. Each is blank in the rows of the others."""
    frame = pd.concat([data.frame, *([data.held.frame] if data.held else [])], ignore_index=True)
    stated = _stated(data.layout, frame, data.targets, data.point)
    layout = _with_readings(with_register(data.layout, register, stated), stated, is_first=True)
    read = movements(layout, data.frame, data.point).items()
    targets = tuple(target for target, (_, values) in read if np.isfinite(values).any())
    each = [(name, own) for _, name, own in layout.each_instrument() if own.target]
    units = {own.target: own.unit for _, own in each if own.unit and own.target in targets}
    unread = [name for name, own in each if own.target not in targets and not own.ends]
    note = Note("These points have no readings yet: {points}.", points=listing(unread))

    def converted(part: Dataset) -> Dataset:
        found = movements(layout, part.frame, data.point)
        frame = part.frame.drop(columns=list(data.targets))
        frame = frame.assign(**{target: found[target][1] for target in targets})
        return replace(part, frame=frame, targets=targets, units=data.units | units, layout=layout)

    held = data.held and converted(data.held)
    return replace(converted(data), held=held, notes=(*data.notes, *[note] * bool(unread)))


def first_register(data: Dataset) -> pd.DataFrame:
    """A register to fill in, with what the data shows of each instrument."""
    data, rows = columns_as_points(data, any_units=True), []
    by_name = data.frame.groupby(_names(data.layout, data.frame, data.point))
    for column, stated in _stated(data.layout, data.frame, data.targets, data.point).items():
        sizes = by_name[column].agg(["first", "min", "max"])
        grouped = split_unit(re.split(r"(?<=[)）])", column)[0])[1]  # as in `Crown (mm) G1 total`
        for name, said in stated.items():
            first, low, high = sizes.loc[name]
            row = {
                "point": name,
                "target": column,
                "kind": said.kind,
                "unit": said.reading_unit or grouped,
            }
            words = f"{column} {name} {said.kind}"
            is_level = conversion(said.reading_unit, "m") == 1 and not _WATER.search(words)
            if is_level and _LEVEL.search(words) and high - low < min(abs(first) / 10, LEVEL_SPAN):
                row |= {"unit": "mm", "reading_unit": said.reading_unit, "initial": first}
            rows += [row] if name else []
    targets = ["target"] if data.targets[1:] else []
    return pd.DataFrame(rows, columns=["point", *targets, *FIELDS, *LEVELS])


def of_target(data: Dataset, target: str) -> Dataset:
    """Only the rows of the instruments that belong to one target."""
    if not (data.layout.instruments and data.point):
        return data
    names = [name for _, name, own in data.layout.each_instrument() if own.target == target]
    own = np.flatnonzero(_names(data.layout, data.frame, data.point).isin(names))
    held = data.held and of_target(data.held, target)
    return replace(data.take(own), held=held if held and len(held.frame) else None)


def with_register(layout: Layout, register: Sequence[Entry], known: Instruments) -> Layout:
    """The layout with the register as it now stands. `known` instruments have readings.

    Movements that are stored cannot be worked out again, so an edit that would change them is
    refused.
    """
    entries = by_instrument(register, known)
    found: Instruments = {column: {} for column in known}
    for (column, name), entry in entries.items():
        listed, stated = entry.instrument, known.get(column, {}).get(name, Instrument())
        unit = listed.reading_unit or stated.reading_unit or listed.unit
        if units_conflict(entry.units.get("initial", ""), unit):
            raise InputError(f"{entry.place}: give the initial value in {unit}, as it is read.")
        ends = tuple(same_name(end, known.get(column, ())) for end in listed.ends)
        if column:
            found[column][name] = replace(listed, ends=ends)
    for column, own in known.items():
        listed_here = found[column]
        measured = [name for name, each in (own | listed_here).items() if not each.ends]
        for name, pair in listed_here.items():
            for end in set(pair.ends).difference(measured):
                raise InputError(
                    f"{entries[column, name].place}: there is no measured point '{end}'. "
                    + suggestion(end, measured)
                )
        stored = {name: old for name, old in own.items() if old.target}
        named = {
            (o.target, k): getattr(o, k) for o in stored.values() for k in FIXED if getattr(o, k)
        }
        for name, old in sorted(stored.items(), key=lambda pair: bool(pair[1].ends)):
            new = listed_here.get(name, Instrument())
            new = replace(new, kind=new.kind or old.kind)
            new = replace(new, reading_unit=new.reading_unit or old.reading_unit)
            new = listed_here[name] = replace(_scaled(name, new, listed_here), target=old.target)
            for key, heading in FIXED.items():
                was, now = getattr(old, key), getattr(new, key)
                # A blank kind or unit may be filled in, if all that share a model get the same.
                if was == "" and now:
                    was = named.setdefault((old.target, key), now)
                if str(was) != str(now):
                    raise InputError(
                        f"the register has changed the {heading} of {name or column}, which its "
                        "stored movements or its model rest on. Put it back, or run the config "
                        "again."
                    )
    return replace(layout, instruments=found)


def with_readings(layout: Layout, frame: pd.DataFrame, point: str | None) -> Layout:
    """The layout with a target for every instrument in some new rows, and for their pairs."""
    columns = [column for column in layout.instruments if column in frame]
    return _with_readings(layout, _stated(layout, frame, columns, point), is_first=False)


def movements(
    layout: Layout, frame: pd.DataFrame, point: str | None
) -> dict[str, tuple[Mask, Floats]]:
    """By target, which rows are of its instruments, and their movements."""
    codes, names = pd.factorize(_names(layout, frame, point))
    found = {}
    for column, own in layout.instruments.items():
        each = [own.get(name, Instrument()) for name in names]
        readings = frame[column].to_numpy(float) if column in frame else np.nan
        initial, scale = np.array([(i.initial, i.scale) for i in each]).reshape(-1, 2)[codes].T
        values = moved(readings, initial, scale)
        for target in dict.fromkeys(i.target for i in own.values() if i.target):
            is_own = np.array([i.target == target for i in each], bool)[codes]
            found[target] = is_own, np.where(is_own, values, np.nan)
    return found


def moved(readings: Floats | float, initial: Floats | float, scale: Floats | float) -> Floats:
    movement = (readings - np.nan_to_num(initial)) * scale
    return np.where(movement == readings, readings, np.round(movement, DECIMALS))


def _names(layout: Layout, frame: pd.DataFrame, point: str | None) -> pd.Series:
    """Each row's instrument."""
    if point not in frame:
        return pd.Series("", frame.index)
    points = frame[point].fillna("")
    return points.map({own: layout.instrument_at(own)[0] for own in points.unique()})


def _stated(
    layout: Layout, frame: pd.DataFrame, columns: Sequence[str], point: str | None
) -> Instruments:
    """The instruments of some rows, each with the kind and unit that the file gives it."""
    said = frame.reindex(columns=[layout.kind or "", layout.unit or ""]).astype(object)
    said = said.set_axis(["kind", "unit"], axis=1).assign(name=_names(layout, frame, point))
    found: Instruments = {column: {} for column in columns}
    for key, rows in said.fillna("").drop_duplicates().groupby("name", sort=False):
        name = str(key)
        kinds, units = ([*filter(None, rows[of].unique())] for of in ("kind", "unit"))
        if kinds[1:] or any(conversion(unit, units[0]) != 1 for unit in units):
            raise InputError(
                f"{name or 'the data'} is given as {listing(kinds if kinds[1:] else units)}. "
                "Correct that. If they are different instruments, give each its own name, or add "
                "that column to dataset.point."
            )
        for column in columns:
            heading = column if column in layout.targets else name  # a point may have a column
            unit = layout.units.get(heading) or split_unit(heading)[1] or ""
            found[column][name] = Instrument([*kinds, ""][0], reading_unit=[*units, unit][0])
    return found


def _with_readings(layout: Layout, stated: Instruments, is_first: bool) -> Layout:
    found = {column: dict(own) for column, own in layout.instruments.items()}
    for column, read in stated.items():
        own = found[column]
        old = [each for each in own.values() if each.target and not each.ends]
        for name, said in read.items():
            # The register may have listed it under another spelling before it was first read.
            unread = [n for n in own if not own[n].target and closest_columns(n, [name])]
            listed = own.pop(unread[0]) if unread and name not in own else own.get(name)
            if listed and listed.ends:
                raise InputError(f"{name} has readings, so it cannot be a pair in the register.")
            units = said.reading_unit, listed.reading_unit if listed else ""
            if all(units) and conversion(*units) != 1:
                raise InputError(
                    f"{name or column} is given in {units[0]}, but it is read in {units[1]}. "
                    "Convert the values, or correct the unit."
                )
            if not (listed and listed.target):
                own[name] = _scaled(name or column, _completed(name, listed, said, old), own)
        new = [name for name in read if not own[name].target]
        for name, pair in own.items():
            if (
                pair.ends
                and not pair.target
                and all(e in read or own.get(e, pair).target for e in pair.ends)
            ):
                own[name] = _scaled(name, pair, own)
                new.append(name)
        is_alone = is_first and len({(own[n].kind, own[n].unit) for n in new if n in read}) == 1
        for name in new:
            own[name] = replace(own[name], target=_target(column, own[name], own, is_alone))
    return replace(layout, instruments=found)


def _completed(
    name: str, listed: Instrument | None, said: Instrument, old: Sequence[Instrument]
) -> Instrument:
    """What the register leaves blank comes from the file, or else from the `old` instruments."""
    new = listed or Instrument()
    new = replace(
        new, kind=new.kind or said.kind, reading_unit=new.reading_unit or said.reading_unit
    )
    alike = list(_alike(new, old))
    if len({own.target for own in alike}) > 1 or (
        math.isnan(new.initial) and not listed and any(math.isfinite(o.initial) for o in alike)
    ):
        raise InputError(
            f"{name} is a new point. Give it a row in the register, with its kind, unit and any "
            "initial value, and give the file again. Nothing is stored yet."
        )
    if not alike:
        return new
    like = alike[0]
    return replace(
        new, kind=like.kind, unit=like.unit, reading_unit=new.reading_unit or like.reading_unit
    )


def _alike(new: Instrument, others: Sequence[Instrument]) -> Iterator[Instrument]:
    """Those that agree with all that is known of a new instrument."""
    for other in others:
        units = (new.unit, other.unit), (new.reading_unit, other.reading_unit)
        is_kind = not new.kind or closest(new.kind, [other.kind])
        if is_kind and all(not own or conversion(own, theirs) == 1 for own, theirs in units):
            yield other


def _scaled(name: str, instrument: Instrument, others: dict[str, Instrument]) -> Instrument:
    """With both its units, and the factor from one to the other."""
    kind, read_in = instrument.kind, instrument.reading_unit or instrument.unit
    if instrument.ends:
        first, second = (others.get(end, Instrument()) for end in instrument.ends)
        if conversion(first.unit, second.unit) != 1:
            raise InputError(f"the two points of {name} must have the same unit.")
        read_in = first.unit or instrument.unit * (not slope_of(instrument.unit))
    unit = instrument.unit or read_in
    scale = conversion(read_in, unit)
    if instrument.ends and scale is None and (slope := slope_of(unit)):
        distance = math.hypot(second.x - first.x, second.y - first.y)
        if not (distance > 0 and (metres := conversion(read_in, "m"))):
            raise InputError(
                f"{name} is a tilt, so its two points need a unit of length, and different x and y."
            )
        kind, scale = kind or "tilt", metres / distance / slope
    if scale is None:
        raise InputError(f"{name} is read in {read_in}, which cannot be converted to {unit}.")
    kind = kind or "difference" * bool(instrument.ends)
    return replace(instrument, kind=kind, unit=unit, reading_unit=read_in, scale=scale)


def _target(column: str, new: Instrument, others: dict[str, Instrument], is_alone: bool) -> str:
    """The target of its kind and unit. A column that holds only one keeps its name."""
    for other in others.values():
        is_kind = other.target and other.kind.casefold() == new.kind.casefold()
        if is_kind and conversion(other.unit, new.unit) == 1:
            return other.target
    if is_alone and not new.ends and new.scale == 1:
        return column
    kind = f": {new.kind}" if new.kind and (new.ends or not is_alone) else ""
    name = f"{split_unit(column)[0]}{kind}{f' ({new.unit})' * bool(new.unit)}"
    return name + "_" * any(other.target == name for other in others.values())
