"""Each point's trigger values, from the config, the command's options and a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from geoml.apply.limits import limits_of
from geoml.apply.status.trigger_table import Key, TriggerRow, read_triggers
from geoml.config.load import stored_setting
from geoml.config.triggers import trigger_settings
from geoml.data.limit import Limit
from geoml.data.new_rows import Source
from geoml.messages import InputError, Note
from geoml.tracking.exceedances import Condition, Triggers
from geoml.tracking.saved import SavedModel


@dataclass(frozen=True)
class Options:
    """What the command line says of triggers."""

    values: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by level
    table: Source | None = None


def with_triggers(run: Path, saved: SavedModel) -> SavedModel:
    """The model with the triggers of its config, so that no red point is called clear."""
    if saved.axis == "cases":
        return saved
    triggers, _ = triggers_of(run, saved, Options())
    trackers = {
        name: replace(own, triggers={p: each for (t, p), each in triggers.items() if t == name})
        for name, own in saved.targets.items()
    }
    return replace(saved, targets=trackers)


def triggers_of(
    run: Path, saved: SavedModel, options: Options
) -> tuple[dict[Key, Triggers], list[Note]]:
    """For every point, and for any other that a table names.

    Level by level, the command's table overrules its values, and those overrule the config.
    """
    stored = stored_setting(run, "triggers", trigger_settings)
    points = [(name, point) for name, own in saved.targets.items() for point in own.histories]
    if options.table is not None and isinstance(stored, str):
        stored = None  # one table takes the place of the other
    found: dict[Key, Triggers] = {key: {} for key in points}
    notes = []
    sources = (stored, "triggers.{}"), (options.values, "--{}"), (options.table, "")
    for source, name in sources:
        layer: dict[Key, Triggers] = {}
        if isinstance(source, Mapping):
            layer = _for_all(saved, points, source, name)
        elif isinstance(source, pd.DataFrame) or source:
            rows, told = read_triggers(source, saved, points)
            layer, notes = {key: _of_row(saved, key, row) for key, row in rows.items()}, told
        for key, own in layer.items():
            found[key] = found.get(key, {}) | own
    return found, notes


def _for_all(
    saved: SavedModel, points: Sequence[Key], values: Mapping[str, Sequence[str]], name: str
) -> dict[Key, Triggers]:
    by_level = {
        level: _limits(saved, texts, name.format(level.replace("_", "-" if "-" in name else "_")))
        for level, texts in values.items()
    }
    found = {}
    for target, point in points:
        column = point if saved.column_a_point else target
        own = {level: limits[column] for level, limits in by_level.items() if column in limits}
        found[target, point] = _in_order(own, column)
    return found


def _of_row(saved: SavedModel, key: Key, row: TriggerRow) -> Triggers:
    prefix = "" if saved.column_a_point else f"{key[0] or next(iter(saved.targets))}="
    own = {
        level: next(iter(_limits(saved, [prefix + text], f"{row.place}, {level}").values()))
        for level, text in row.texts.items()
    }
    return _in_order(own, row.place)


def _limits(saved: SavedModel, texts: Sequence[str], name: str) -> dict[str, Limit]:
    """Read as `--limit` is, but errors go by the `name` that the user wrote."""
    try:
        return limits_of(saved, texts, per_day=name.endswith("rate"))
    except InputError as error:
        raise InputError(str(error).replace("--limit", name)) from None


def _in_order(triggers: dict[str, Limit], where: str) -> Triggers:
    for kind in ("", "_rate"):
        amber, red = triggers.get(f"amber{kind}"), triggers.get(f"red{kind}")
        if not amber or not red or (amber.low, amber.high) == (red.low, red.high):
            continue
        if amber.low <= red.low and amber.high >= red.high:
            raise InputError(
                f"{where}: amber{kind} ({amber.words()}) lies beyond red{kind} ({red.words()}). "
                "Amber must be reached first; are they swapped?"
            )
    return {
        level: (Condition(rate=limit) if level.endswith("_rate") else Condition(limit),)
        for level, limit in triggers.items()
    }
