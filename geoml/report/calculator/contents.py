"""What a calculator's scripts are given: the models, the columns to ask for, and the rules."""

from typing import Any

from geoml.apply import assessment, broken_band
from geoml.apply.predict import ENDINGS, FLAGS
from geoml.data import positions
from geoml.data.limit import FORMS, Limit
from geoml.evaluation import bands, intervals
from geoml.evaluation.probabilities import SMALLEST_SHARE
from geoml.models.base import Model
from geoml.models.encoding import CategoryColumn
from geoml.models.saved import SavedModel
from geoml.reading.cells import GAPS
from geoml.reading.column import LARGEST_FRACTION
from geoml.reading.numbers import FAR, GAP_CODES, NO_NUMBER
from geoml.reading.units import UNIT, days_in, split_unit
from geoml.report.calculator.forms import Export, Record
from geoml.report.formatting import with_unit


def contents(saved: SavedModel, limits: dict[str, Limit], export: Export) -> dict[str, Any]:
    in_order = bool(saved.time or saved.layout.along)
    targets = [
        Record(
            name=name,
            model=model,
            limit=limits[name].text if name in limits else "",
            earlierMisses=_earlier_misses(model, in_order),
        )
        for name, model in saved.targets.items()
    ]
    return {
        "targets": export(targets),
        "fields": export(_fields(saved)),
        "arrays": export.stored_arrays(),
        "time": saved.time,
        "along": saved.layout.along,
        "inOrder": in_order,
        "ordered": saved.ordered,
        "decimal": saved.layout.settings.get("decimal"),
        "rules": _rules(saved),
    }


def _earlier_misses(model: Model, in_order: bool) -> list[Record]:
    """Whether the last measurements missed their intervals, without the measurements."""
    misses = broken_band.earlier_misses(model, in_order).dropna()
    return [Record(row) for row in misses.to_dict("records")]


def _fields(saved: SavedModel) -> list[Record]:
    """The columns that a user may give, in the order in which the form asks for them."""
    models, fields = saved.targets.values(), []
    if saved.point:
        points = saved.layout.labels.get(saved.point, saved.layout.targets)
        fields.append(_field(saved, saved.point, "point", "text", points, len(points) > 1))
    if (along := saved.layout.along) and (drives := saved.layout.drives):
        known = (name for m in models if (rows := m.known()) for name in rows.by_point())
        drive = _field(saved, drives.column, "drive", "text", tuple(dict.fromkeys(known)), False)
        fields.append(Record(drive, bySide=drives.named_by == "side"))
        fields.append(_field(saved, along, "position", "position", (), needed=True))
    if saved.time:
        clock = saved.layout.clock
        days = 0 if saved.dated else days_in(clock.unit or "d") if clock else 1
        time = _field(saved, saved.time, "time", "time", (), any(m.uses_neighbours for m in models))
        fields.append(Record(time, daysAUnit=days))
    inputs = {name: column for model in models for name, column in model.inputs().items()}
    for name, column in inputs.items():
        if isinstance(column, CategoryColumn):
            labels = saved.layout.labels.get(name, column.categories)
            fields.append(_field(saved, name, "input", "text", labels, needed=True))
        else:
            fields.append(_field(saved, name, "input", "number", (), needed=True))
    for name, model in saved.targets.items():
        kind = "text" if model.classes else "number"
        fields.append(_field(saved, name, "target", kind, model.classes, needed=False))
    return fields


def _field(
    saved: SavedModel, name: str, role: str, kind: str, labels: tuple[str, ...], needed: bool
) -> Record:
    trained = saved.layout.trained(name)
    return Record(
        name=name,
        label=with_unit(name, saved.layout.units),
        role=role,
        kind=kind,
        needed=needed,
        labels=labels,
        unit=trained.unit or split_unit(name)[1],
        span=trained.span,
        perCent=trained.per_cent,
        zeroIfBlank=name in saved.layout.zero_if_blank,
    )


def _rules(saved: SavedModel) -> dict[str, Any]:
    """The thresholds and word lists of `geoml predict`, so that each is written down once."""
    inputs = max(len(model.inputs()) for model in saved.targets.values())
    return {
        "hypercube": assessment.spread_out(inputs).tolist(),
        "limitForms": FORMS,
        "narrowest": bands.NARROWEST,
        "tailPower": intervals.TAIL_POWER,
        "leastChance": intervals.LEAST_CHANCE,
        "usualLevel": bands.USUAL_LEVEL,
        "waryReadings": broken_band.WARY_READINGS,
        "notFar": broken_band.NOT_FAR,
        "smallestShare": SMALLEST_SHARE,
        "few": broken_band.FEW,
        "many": broken_band.MANY,
        "byChance": broken_band.BY_CHANCE,
        "shortfall": broken_band.SHORTFALL,
        "gaps": sorted(GAPS),
        "noNumber": sorted(NO_NUMBER),
        "gapCodes": GAP_CODES,
        "far": FAR,
        "largestFraction": LARGEST_FRACTION,
        "unit": UNIT.pattern,
        "chainage": positions.CHAINAGE.pattern.replace("(?P<", "(?<"),
        "ring": positions.RING.pattern,
        "sides": positions.SIDES,
        "beginning": positions.BEGINNING,
        "stale": [*FLAGS, *(f"{name}_{end}" for name in saved.targets for end in ENDINGS)],
    }
