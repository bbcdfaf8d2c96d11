"""Which target each `--limit` or trigger is about."""

import math
from collections.abc import Collection, Sequence

from geoml.data.dataset import Layout
from geoml.data.limit import Limit
from geoml.messages import InputError, listing, suggestion
from geoml.reading.names import closest, match_column
from geoml.reading.units import split_unit
from geoml.tracking.saved import SavedModel


def limits_of(saved: SavedModel, texts: Sequence[str], per_day: bool = False) -> dict[str, Limit]:
    """The limits of a model's targets, by the column of the user's files that each is about.

    Each text is a limit or a class, optionally after `TARGET=`. `per_day` limits are of rates.
    """
    classes = {name: own.model.classes for name, own in saved.targets.items() if own.model.classes}
    if texts and classes and not saved.ordered:
        raise InputError(
            "--limit needs classes in order of severity: list them in dataset.classes."
        )
    if saved.column_a_point:  # a limit without a name holds for every point that has none
        common = _by_target([text for text in texts if not _split(text)[0]], ["each point"])
        named = _by_target([text for text in texts if _split(text)[0]], saved.measured_columns)
        typed = {
            point: text for point in saved.measured_columns for text in common.values()
        } | named
    else:
        typed = _by_target(texts, [*saved.targets], {c for own in classes.values() for c in own})
    return {
        name: _class_limit(text.strip(), classes[name])
        if name in classes
        else _number_limit(text, name, saved.layout, per_day)
        for name, text in typed.items()
    }


def limit_of_column(text: str, column: str, layout: Layout, per_day: bool = False) -> Limit:
    """A typed limit, on the scale that a column had in training."""
    trained, limit = layout.trained(column), Limit.parse(text)
    unit = trained.unit or split_unit(column)[1]
    if unit and per_day and "/" in limit.unit:  # a rate may be typed as 2 mm or as 2 mm/d
        unit += "/d"
    return limit.on_scale_of(column, unit, trained.per_cent)


def _split(text: str) -> tuple[str, str]:
    name, _, value = text.replace("＝", "=").rpartition("=")
    return name, value


def _by_target(
    texts: Sequence[str], targets: Sequence[str], classes: Collection[str] = ()
) -> dict[str, str]:
    typed = {}
    for text in texts:
        name, value = ("", text) if text in classes else _split(text)
        if not name and len(targets) > 1:
            raise InputError(
                f"--limit {text}: this model has several targets ({listing(targets)}). "
                f'Say which is meant, as in --limit "{targets[0]}={text}".'
            )
        target = match_column(name, targets) if name else targets[0]
        if target in typed:
            raise InputError(f"--limit: '{target}' has two limits. For a range, write LOW:HIGH.")
        typed[target] = value
    return typed


def _class_limit(text: str, classes: tuple[str, ...]) -> Limit:
    if len(found := closest(text, classes)) != 1:
        raise InputError(f"--limit: there is no class '{text}'. {suggestion(text, classes)}")
    return Limit(found[0], -math.inf, classes.index(found[0]) - 0.5, is_class=True)


def _number_limit(text: str, target: str, layout: Layout, per_day: bool) -> Limit:
    try:
        return limit_of_column(text, target, layout, per_day)
    except InputError as error:
        raise InputError(f"--limit: {error}") from None
