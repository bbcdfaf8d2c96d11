"""Each point's triggers, from the config, the register, the command's options and a table."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from geoml.apply.limits import limit_of_column, subjects_of
from geoml.apply.new_data import registered, stored_register
from geoml.config.load import stored_setting
from geoml.config.triggers import read_conditions, trigger_settings, trigger_texts
from geoml.data.instruments import Instrument
from geoml.data.limit import Limit
from geoml.data.new_rows import Source
from geoml.data.register import Entry, Key, by_instrument, read_register
from geoml.messages import InputError, Note
from geoml.reading.units import slope_of, units_conflict
from geoml.tracking.exceedances import COLOURS, Condition, Triggers
from geoml.tracking.saved import SavedModel

_ONE_IN = re.compile(r"1 ?[/:] ?([1-9]\d*)")  # a tilt, such as 1/500


@dataclass(frozen=True)
class Options:
    """What the command line says of triggers."""

    values: Mapping[str, Any] = field(default_factory=dict)  # by level, as a config gives them
    table: Source | None = None


def with_triggers(run: Path, saved: SavedModel) -> SavedModel:
    """The model with the triggers of its config, so that no red point is called clear."""
    if saved.axis == "cases":
        return saved
    triggers, _ = triggers_of(run, registered(run, saved), Options())
    trackers = {
        name: replace(own, triggers={p: each for (t, p), each in triggers.items() if t == name})
        for name, own in saved.targets.items()
    }
    return replace(saved, targets=trackers)


def triggers_of(
    run: Path, saved: SavedModel, options: Options
) -> tuple[dict[tuple[str, str], Triggers], list[Note]]:
    """The triggers by target and point, including points that only a table names.

    Level by level, each overrules those before it: the config's values, the register, the config's
    table, the command's values and its table.
    """
    stored = stored_setting(run, "triggers", trigger_settings)
    register, notes = stored_register(run, saved)
    layers = [
        _of_values(saved, stored if isinstance(stored, dict) else {}, "triggers.{}"),
        _of_entries(saved, register),
        _of_values(saved, options.values, "--{}"),
    ]
    table = stored if isinstance(stored, str) and options.table is None else options.table
    if table is not None:
        entries, told = read_register(table, saved.layout)
        if not any(entry.triggers for entry in entries):
            raise InputError("the table of triggers has no values under amber, orange or red.")
        _refuse_a_register(saved, entries)
        layers.insert(2 if options.table is None else 3, _of_entries(saved, entries))
        notes += told
    merged: dict[Key, Triggers] = {}
    for layer in layers:
        merged |= {key: merged.get(key, {}) | own for key, own in layer.items()}
    found, read = {}, set()
    for target, tracker in saved.targets.items():
        column = saved.column_of(target)
        for point in tracker.histories:
            read.add(key := (column, saved.layout.instrument_at(point)[0]))
            found[target, point] = merged.get(key, {})
    return found | {key: own for key, own in merged.items() if key not in read}, notes


def _of_values(saved: SavedModel, values: Mapping[str, Any], where: str) -> dict[Key, Triggers]:
    found: dict[Key, Triggers] = {}
    for level, value in values.items():
        with _about(where.format(level.replace("_", "-") if "-" in where else level)):
            texts = subjects_of(saved, trigger_texts(value))
            for column, own in saved.instruments.items():
                for name, instrument in own.items():
                    subject = name if saved.column_a_point else instrument.target
                    if instrument.target and subject in texts:
                        conditions = _read(saved, (column, name), texts[subject], level, "")
                        found.setdefault((column, name), {})[level] = conditions
    return {key: _in_order(own, key[saved.column_a_point]) for key, own in found.items()}


def _of_entries(saved: SavedModel, entries: list[Entry]) -> dict[Key, Triggers]:
    found = {}
    for key, entry in by_instrument(entries, saved.instruments).items():
        own = {}
        for level, text in entry.triggers.items():
            with _about(f"{entry.place}, {level}"):
                own[level] = _read(saved, key, text, level, entry.units.get(level, ""))
        found[key] = _in_order(own, entry.place)
    return found


def _refuse_a_register(saved: SavedModel, entries: list[Entry]) -> None:
    """Refuse units or initial values in a table of triggers, where they would have no effect."""
    for (column, name), entry in by_instrument(entries, saved.instruments).items():
        given = entry.instrument
        own = saved.instruments.get(column, {}).get(name, given)
        is_other = math.isfinite(given.initial) and given.initial != own.initial
        if is_other or units_conflict(given.unit, own.unit):
            raise InputError(
                f"{entry.place} gives another unit or initial value than the run has. Name this "
                "table under `points` in the config, and run that again."
            )


@contextmanager
def _about(where: str) -> Iterator[None]:
    """Triggers are parsed like `--limit`. Make errors name the place where the user wrote them."""
    try:
        yield
    except InputError as error:
        told = str(error).replace("--limit", where)
        raise InputError(told if where in told else f"{where}: {told}") from None


def _read(saved: SavedModel, key: Key, text: str, level: str, headed: str) -> tuple[Condition, ...]:
    """Triggers are in the instrument's unit, and rates in that unit a day."""
    column = key[saved.column_a_point]
    unit = saved.instruments.get(key[0], {}).get(key[1], Instrument()).unit
    amount, time = headed, ""
    if level.endswith("rate") and "/" in headed:
        amount, _, time = headed.rpartition("/")
    if units_conflict(amount, unit) or units_conflict(time, "d"):
        raise InputError(
            f"the heading is in {headed}. Give {unit or amount}{' a day' * ('rate' in level)}. Or "
            "to turn readings into movement in another unit, give `unit` and `initial` in a "
            "register (`points` in the config)."
        )

    def limit(term: str, per_day: bool) -> Limit:
        if (one_in := _ONE_IN.fullmatch(term)) and (slope := slope_of(unit)):
            term = f"{1 / int(one_in[1]) / slope:.10g}"
        return limit_of_column(term, column, saved.layout, per_day, unit)

    return read_conditions(text, level, limit)


def _in_order(triggers: Triggers, where: str) -> Triggers:
    """Refuse a milder level that could only be reached after a graver one."""
    for of, part in (("", "value"), ("_rate", "rate")):
        limits = [
            (colour + of, getattr(own[0], part))
            for colour in COLOURS
            if len(own := triggers.get(colour + of, ())) == 1
            if own[0] == Condition(**{part: getattr(own[0], part)})
        ]
        for (graver, outer), (milder, inner) in pairwise(limits):
            is_same = (inner.low, inner.high) == (outer.low, outer.high)
            if inner.low <= outer.low and inner.high >= outer.high and not is_same:
                raise InputError(
                    f"{where}: {milder} ({inner.words()}) lies beyond {graver} ({outer.words()}). "
                    "The milder level must be reached first; are they swapped?"
                )
    return triggers
