"""Which target each `--limit` or trigger is about."""

import math
from collections.abc import Collection, Mapping, Sequence

from geoml.data.dataset import Layout
from geoml.data.instruments import Instrument
from geoml.data.limit import Limit
from geoml.messages import InputError, listing, suggestion
from geoml.reading.names import closest, closest_columns
from geoml.reading.units import conversion, split_unit
from geoml.tracking.saved import SavedModel


def limits_of(saved: SavedModel, texts: Sequence[str]) -> dict[str, Limit]:
    """The limits of a model's targets or, where each point has a column, of its points.

    Each text is a limit or a class, optionally after `NAME=`.
    """
    classes = {name: own.model.classes for name, own in saved.targets.items() if own.model.classes}
    if texts and classes and not saved.ordered:
        raise InputError(
            "--limit needs classes in order of severity: list them in dataset.classes."
        )
    subjects = _subjects(saved) if texts else {}
    typed = subjects_of(saved, texts, {each for own in classes.values() for each in own})
    return {
        name: _class_limit(text.strip(), classes[name])
        if name in classes
        else _number_limit(text, name, saved.layout, subjects[name][1].unit)
        for name, text in typed.items()
    }


def subjects_of(
    saved: SavedModel, texts: Sequence[str], classes: Collection[str] = ()
) -> dict[str, str]:
    """Assign each typed limit to the targets, or points with their own column, that it is for.

    A text may begin with `NAME=`, which names a target, a kind, a unit or a measured column. Where
    several apply, the earlier in that list wins. A text without a name is for the only column.
    """
    subjects = _subjects(saved) if texts else {}
    # A difference or a tilt is not what its column measures, so it takes only its own limits.
    names = {
        subject: (subject, own.kind, *(("", "") if own.ends else (own.unit, column)))
        for subject, (column, own) in subjects.items()
    }
    columns, typed = list(dict.fromkeys(column for column, _ in subjects.values())), {}
    for text in texts:
        name, _, value = (
            ("", "", text) if text in classes else text.replace("＝", "=").rpartition("=")
        )
        if not name and columns[1:]:
            raise InputError(
                f"--limit {text}: this model has several targets ({listing(columns)}). "
                f'Say which is meant, as in --limit "{columns[0]}={text}".'
            )
        rank, meant = _named(name, names) if name else (3, columns[0])
        about = [subject for subject in names if names[subject][rank] == meant]
        units = sorted({subjects[subject][1].unit for subject in about} - {""})
        if any(conversion(unit, units[0]) != 1 for unit in units):
            raise InputError(
                f"--limit {text}: the points are in {listing(units)}. Name a kind or a unit, as "
                f"in {units[-1]}={value}."
            )
        for subject in about:
            if (rank, subject) in typed:
                raise InputError(f"--limit: '{meant}' has two limits. For a range, write LOW:HIGH.")
            typed[rank, subject] = value
    return {key[1]: typed[key] for key in sorted(typed, key=lambda key: -key[0])}


def limit_of_column(
    text: str, column: str, layout: Layout, per_day: bool = False, unit: str | None = None
) -> Limit:
    """A typed limit, on the scale that a column had in training, or in its instrument's `unit`."""
    trained, limit = layout.trained(column), Limit.parse(text)
    unit = unit or trained.unit or split_unit(column)[1]
    if per_day and "/" in limit.unit and conversion(limit.unit, unit or "") != 1:
        unit = f"{unit or limit.unit.rpartition('/')[0]}/d"  # a rate is typed as 2 mm or 2 mm/d
    return limit.on_scale_of(column, unit, trained.per_cent)


def _subjects(saved: SavedModel) -> dict[str, tuple[str, Instrument]]:
    """For each target or point that can take a limit, its column and one of its instruments."""
    return {
        name if saved.column_a_point else own.target: (column, own)
        for column, each in saved.instruments.items()
        for name, own in each.items()
        if own.target
    }


def _named(name: str, names: Mapping[str, Sequence[str]]) -> tuple[int, str]:
    """Match a typed name. Return its sort (0 target, 1 kind, 2 unit, 3 column) and the match."""
    ranks = [dict.fromkeys(filter(None, own)) for own in zip(*names.values(), strict=True)]
    for rank, options in enumerate(ranks):
        if len(found := closest_columns(name, options)) == 1:
            return rank, found[0]
    raise InputError(f"there is no column '{name}'. {suggestion(name, ranks[0] | ranks[1])}")


def _class_limit(text: str, classes: tuple[str, ...]) -> Limit:
    if len(found := closest(text, classes)) != 1:
        raise InputError(f"--limit: there is no class '{text}'. {suggestion(text, classes)}")
    return Limit(found[0], -math.inf, classes.index(found[0]) - 0.5, is_class=True)


def _number_limit(text: str, target: str, layout: Layout, unit: str) -> Limit:
    try:
        return limit_of_column(text, target, layout, unit=unit)
    except InputError as error:
        raise InputError(f"--limit: {error}") from None
