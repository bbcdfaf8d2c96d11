"""What a calculator's scripts are given: the models, the columns to ask for, and the rules.

Only what predicting needs leaves the run folder.
"""

import json
import math
from base64 import b64encode
from dataclasses import dataclass, field, fields
from inspect import ismethod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.apply import assessment, broken_band
from geoml.apply.judge import lacking_an_input
from geoml.apply.latest_ring import latest_rings
from geoml.apply.predict import ENDINGS, FLAGS
from geoml.data import positions
from geoml.data.dataset import as_days
from geoml.data.limit import FORMS, Limit
from geoml.evaluation import bands
from geoml.evaluation.probabilities import SMALLEST_SHARE
from geoml.features import rockburst
from geoml.messages import LANGUAGES, InputError, Note
from geoml.models.drive.rules import DISTANCES
from geoml.models.encoding import CategoryColumn, as_inputs
from geoml.predictors import Predictor
from geoml.reading.cells import GAPS
from geoml.reading.column import LARGEST_FRACTION
from geoml.reading.numbers import FAR, GAP_CODES, NO_NUMBER
from geoml.reading.units import FACTOR, SIZES, UNIT, days_in, split_unit
from geoml.report.calculator.derived import derived_inputs
from geoml.report.labels import Labels
from geoml.report.language import speaker
from geoml.saveable import Saveable
from geoml.tracking.saved import SavedModel
from geoml.tracking.tracker import Tracker

_MODEL = "classes possible uses_neighbours"
# By stored name, the attributes that are exported; a method stands for its result. A predictor
# is exported whole. All else stays behind, as do the rows that a model keeps for its updates.
EXPORTED = {
    "Tracker": "model level band repeated_settings",
    "TableModel": f"{_MODEL} points features logged distance",
    "DriveModel": f"{_MODEL} features ranges encoder by_drive",
    "RowModel": "encoder predictor deviation measured balance",
    "Encoder": "columns",
    "NumberColumn": "median low high deciles gap accepted",
    "CategoryColumn": "categories shares",
    "Kernel": "kind width degree offset",
    "Rockburst": "tangential compressive tensile",
    "Window": "before after inputs within needs last along longest_step",
    "Bands": "sizes scores logged symmetric shift",
    "ErrorSize": "usual centre slope",
    "ClassCalibration": "ordered sharpness chances logged",
}
# By stored name, the attribute that has an entry for each of some training rows.
TRAINING_ROWS = {"KernelExpansion": "centres", "Window": "last", "Tracker": "repeated_settings"}
# Forms that hold no whole row, but single cells of the training data.
TRAINING_VALUES = {"Trees", "Piecewise"}


class Record(dict[str, Any]):
    """Becomes a script's object. A plain dict has the user's names as keys, and becomes a Map."""


@dataclass
class Export:
    """Turns values into the JSON that scripts/stored.js reads, and notes any training data."""

    arrays: dict[tuple[str, tuple[int, ...], bytes], int] = field(default_factory=dict)
    training_rows: int = 0  # the most that any one part holds
    training_values: bool = False

    def __call__(self, item: Any) -> Any:
        match item:
            case np.generic():
                return self(item.item())
            case float() if not math.isfinite(item):
                return {"number": json.dumps(item)}
            case None | str() | int() | float():
                return item
            case Note():
                return self(Record({lang: speaker(lang)(item) for lang in LANGUAGES}))
            case np.ndarray() if item.dtype.kind in "fiub" and item.ndim:
                return {"array": self._number_of(item)}
            case np.ndarray():
                return self(item.tolist())
            case tuple() if hasattr(item, "_fields"):
                return self(Record(zip(item._fields, item, strict=True)))
            case tuple() | list():
                return [self(each) for each in item]
            case Record():
                return {"fields": self(list(item.items()))}
            case dict():
                return {"dict": self(list(item.items()))}
            case pd.DataFrame():
                return self(_rows(item))
            case Saveable():
                return {"form": item.saved_as, **self(self._parts(item))}
        raise TypeError(f"a {type(item).__name__} cannot be exported")

    def stored_arrays(self) -> list[dict[str, Any]]:
        return [
            {"type": kind, "shape": shape, "bytes": b64encode(content).decode()}
            for kind, shape, content in self.arrays
        ]

    def _number_of(self, array: NDArray[Any]) -> int:
        """Equal arrays are kept once, as the members of a blend often share their rows."""
        kind = "<f8" if array.dtype.kind == "f" else "<i4"
        key = kind, array.shape, array.astype(kind).tobytes()
        return self.arrays.setdefault(key, len(self.arrays))

    def _parts(self, item: Saveable) -> Record:
        values = ((name, getattr(item, name)) for name in _exported_names(item))
        parts = Record({name: value() if ismethod(value) else value for name, value in values})
        if (rows := parts.get(TRAINING_ROWS.get(item.saved_as, ""))) is not None:
            self.training_rows = max(self.training_rows, len(rows))
        self.training_values |= item.saved_as in TRAINING_VALUES
        return parts


def _exported_names(item: Saveable) -> list[str]:
    plugin, _, name = item.saved_as.rpartition(":")
    if plugin:
        raise InputError(
            f"this model holds '{name}' from the plug-in '{plugin}', whose Python code a browser "
            "cannot run. Use `geoml predict` with it."
        )
    if isinstance(item, Predictor):
        return [each.name for each in fields(item)]  # type: ignore[arg-type]
    if name not in EXPORTED:
        raise InputError(
            "this model goes on from a record of earlier readings, and a calculator keeps none. "
            "Use `geoml forecast` for a series, and `geoml predict` for a dam."
        )
    return EXPORTED[name].split()


def _rows(frame: pd.DataFrame) -> list[dict[str, Any]]:
    days = {name: as_days(cells) for name, cells in frame.select_dtypes("datetime").items()}
    columns = as_inputs(frame) | days
    return [{name: cells[i] for name, cells in columns.items()} for i in range(len(frame))]


def contents(
    saved: SavedModel, limits: dict[str, Limit], labels: Labels, export: Export
) -> dict[str, Any]:
    in_order, latest = bool(saved.time or saved.layout.along), latest_rings(saved)
    targets = [
        Record(
            name=name,
            model=tracker,
            limit=_as_typed(limits[name]) if name in limits else "",
            measured=_measured_span(tracker) or saved.layout.trained(name).span,
            latestRings=Record(vars(latest[name])) if name in latest else None,
            earlierMisses=_earlier_misses(tracker, in_order),
            held=sorted(tracker.ledger.blocked),
            lacksInput=sorted(lacking_an_input(tracker, tracker.ledger)),
        )
        for name, tracker in saved.targets.items()
    ]
    columns = [Record(each, label=labels.column(each["name"])) for each in _fields(saved)]
    named = [name for each in columns for name in (each["name"], *each["labels"])]
    return {
        "targets": export(targets),
        "fields": export(columns),
        "names": export({name: labels.name(name) for name in named}),
        "ids": saved.layout.id,
        "arrays": export.stored_arrays(),
        "time": saved.time,
        "along": saved.layout.along,
        "inOrder": in_order,
        "ordered": saved.ordered,
        "decimal": saved.layout.settings.get("decimal"),
        "rules": _rules(saved),
    }


def _as_typed(limit: Limit) -> Note | str:
    """What the limit's box starts with. A reader gets "at most 1800" for the command's ":1800"."""
    return limit.text if limit.is_class else limit.words()


def _measured_span(tracker: Tracker) -> list[float]:
    """The lowest and highest measurement, by which the page sees that none broke a limit."""
    measured = tracker.ledger.readings["measured"]
    return [measured.min(), measured.max()] if tracker.has_rows and len(measured) else []


def _earlier_misses(tracker: Tracker, in_order: bool) -> list[Record]:
    """Whether each of the last measurements missed its interval. Their values stay private."""
    misses = broken_band.earlier_misses(tracker, in_order).dropna()
    return [Record(row) for row in misses.to_dict("records")]


def _fields(saved: SavedModel) -> list[Record]:
    """The columns that a user may give, in the order in which the form asks for them."""
    models, fields = [tracker.model for tracker in saved.targets.values()], []
    if saved.point:
        points = saved.layout.labels.get(saved.point, saved.layout.targets)
        fields.append(_field(saved, saved.point, "point", "text", points, len(points) > 1))
    if (along := saved.layout.along) and (drives := saved.layout.drives):
        drive = _field(saved, drives.column, "drive", "text", saved.points, False)
        fields.append(Record(drive, bySide=drives.named_by == "side"))
        fields.append(_field(saved, along, "position", "position", (), needed=True))
    if saved.time:
        clock = saved.layout.clock
        days = 0 if saved.dated else days_in(clock.unit or "d") if clock else 1
        time = _field(saved, saved.time, "time", "time", (), any(m.uses_neighbours for m in models))
        fields.append(Record(time, daysAUnit=days))
    inputs = {name: column for model in models for name, column in model.inputs().items()}
    first = next(iter(saved.targets.values()))
    derived = (
        derived_inputs(first.known.frame[list(first.model.inputs())]) if first.has_rows else {}
    )
    for name, column in inputs.items():
        if isinstance(column, CategoryColumn):
            labels = saved.layout.labels.get(name, column.categories)
            fields.append(_field(saved, name, "input", "text", labels, needed=True))
        else:
            number = _field(saved, name, "input", "number", (), needed=True)
            fields.append(Record(number, derived=derived.get(name)))
    for name, model in zip(saved.targets, models, strict=True):
        kind = "text" if model.classes else "number"
        fields.append(_field(saved, name, "target", kind, model.classes, needed=False))
    return fields


def _field(
    saved: SavedModel, name: str, role: str, kind: str, labels: tuple[str, ...], needed: bool
) -> Record:
    trained = saved.layout.trained(name)
    return Record(
        name=name,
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
    inputs = max(len(tracker.model.inputs()) for tracker in saved.targets.values())
    return {
        "hypercube": assessment.spread_out(inputs).tolist(),
        "tooFar": DISTANCES[-1],
        "stressColumns": rockburst.stress_columns(saved.inputs),
        "ratioRounding": rockburst.ROUNDING,
        "limitForms": FORMS,
        "narrowest": bands.NARROWEST,
        "tailPower": bands.TAIL_POWER,
        "leastChance": bands.LEAST_CHANCE,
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
        "unitFactor": FACTOR.pattern,
        "unitSizes": SIZES,
        "chainage": positions.CHAINAGE.pattern.replace("(?P<", "(?<"),
        "ring": positions.RING.pattern,
        "sides": positions.SIDES,
        "beginning": positions.BEGINNING,
        "stale": [*FLAGS, *(f"{name}_{end}" for name in saved.targets for end in ENDINGS)],
    }
