"""Converting a model of format 2, which held its own rows, errors and band, to a tracker."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.evaluation.bands import Band
from geoml.models.table.fitting import Refit
from geoml.models.table.model import TableModel
from geoml.store.classes import stored_class
from geoml.tracking.identity import paired
from geoml.tracking.ledger import PREDICTION_COLUMNS, Ledger
from geoml.tracking.saved import SavedModel
from geoml.tracking.tracker import Tracker

# The stored classes that are gone, or whose fields have changed. `auto` on a series is among them:
# it continues from its stored readings with the current forecaster.
RETIRED = """
    Curves DamBands DamModel DamPointBand DriveModel FollowingModel LagRegression Mix Observed
    RecentBands RecentErrors Refit Seasons SeriesCalibration SeriesModel TableModel Trends
"""


class Old(dict[str, Any]):
    """The fields of a retired form, with its name under `form`."""


def build(name: str, parts: dict[str, Any]) -> Any:
    """Today's object for a stored one, whose own parts are built already."""
    if name == "SavedModel":
        trackers = {
            target: _tracker(old, parts["dated"]) for target, old in parts["targets"].items()
        }
        return _kept(SavedModel, parts | {"targets": trackers})
    return Old(parts, form=name) if name in RETIRED.split() else stored_class(name)(**parts)


def with_updates(trained: SavedModel, latest: SavedModel, updates: Sequence[Any]) -> SavedModel:
    """The latest model, with a ledger of what each update brought and of its checks."""
    trackers = {}
    for target, tracker in latest.targets.items():
        past, checked = trained.targets[target], []
        for number, (shown, checks) in enumerate(updates, start=1):
            if target in shown:
                past = replace(past, ledger=_entered(past, shown[target], number))
                checked.append(_checks(past, checks[checks["target"] == target], number))
        now = replace(tracker, ledger=_with_predictions_of(tracker.ledger, past.ledger)).reviewed()
        for each in checked:
            now = replace(now, ledger=now.ledger.with_columns(each))
        trackers[target] = replace(now.with_alarms(), band=tracker.band)
    return replace(latest, targets=trackers)


def _tracker(old: Old, dated: bool) -> Tracker:
    level, held_out, band = old.get("level"), old.get("held_out"), old.get("calibration")
    if old["form"] in ("SeriesModel", "FollowingModel"):
        return _series(old, dated)
    refit = old.get("refit") or old.get("log")
    rows, origins = _training_rows(refit) if refit else _checked_rows(held_out)
    parts = dict(old, refit=refit and _refit(refit))
    if old["form"] == "DamModel":
        parts |= {"causes": replace(old["causes"], fit=_kept(TableModel, old["causes"].fit))}
        model = _kept(stored_class("DamModel"), parts)
        ledger = Ledger.of(model.axis, dated, rows, origins)
        if held_out is not None:
            model = model.calibrated(held_out, level)[0]
        band = band and Band.of_scores({p: own["scores"] for p, own in band["points"].items()})
        return replace(Tracker(model=model, ledger=ledger, level=level).reviewed(), band=band)
    model = _kept(stored_class(old["form"]), parts)
    ledger = Ledger.of(model.axis, dated, rows, origins, len(model.classes))
    if held_out is not None:
        ledger = ledger.with_columns(_on_entries(held_out, ledger))
    if isinstance(band, Old):
        band = Band({"": band["size"]}, {"": band["scores"]}, band["logged"], symmetric=False)
    return Tracker(model=model, ledger=ledger, level=level, band=band)


def _kept(cls: Any, parts: dict[str, Any]) -> Any:
    """An object of today's class, from those old fields that it still has."""
    return cls(**{each.name: parts[each.name] for each in fields(cls) if each.name in parts})


def _refit(old: Old) -> Refit:
    return _kept(Refit, dict(old, data=old["data"].take(np.arange(0))))


def _training_rows(refit: Old) -> tuple[Rows, pd.DataFrame]:
    data, target = refit["data"], refit["target"]
    sample = Sample.of(data, target, np.ones(len(data.frame), bool))
    rows = sample.rows(sample.usable)
    return replace(rows, frame=rows.frame.drop(columns=target)), pd.DataFrame({"row": data.rows})


def _checked_rows(held_out: pd.DataFrame | None) -> tuple[Rows, pd.DataFrame]:
    """A table of format 1 kept only the measurements that calibrated it."""
    own = pd.DataFrame(columns=["position", "measured", "point"]) if held_out is None else held_out
    frame = pd.DataFrame(index=own["position"].to_numpy(int))
    return Rows(frame, own["measured"].to_numpy(float), own["point"].to_numpy(object)), frame


def _on_entries(held_out: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """Index held-out predictions by the ledger entries that they belong to."""
    old = held_out.assign(scale=held_out.get("widening", 1.0), order=np.arange(len(held_out)))
    keys = ["point", "place"] if ledger.axis == "position" else ["point", "measured", "case"]
    found = paired(ledger.entries[keys], old.assign(case=old["position"])[keys])
    if ledger.axis == "cases":  # an update did not keep the numbers of its rows
        rest = ledger.entries.drop(found, errors="ignore")[::-1]
        found[found < 0] = paired(rest[keys[:2]], old[found < 0][keys[:2]][::-1])[::-1]
    return _predictions(old.set_axis(found)[found >= 0])


def _predictions(table: pd.DataFrame) -> pd.DataFrame:
    return table.filter(regex=PREDICTION_COLUMNS)


def _series(old: Old, dated: bool) -> Tracker:
    points = {
        name: replace(point, rule=None) if isinstance(point.rule, Old) else point
        for name, point in old["points"].items()
    }
    parts = []
    for name, point in points.items():
        history = point.history
        columns = {
            each.name: pd.Series(each.values, each.days) for each in history.outside.values()
        }
        own = pd.DataFrame(columns | {"": pd.Series(history.values, history.days)})
        own = own if len(own) else own.reindex([np.nan])  # a point without readings keeps one row
        parts.append(own.set_index(np.repeat(name, len(own)), append=True))
    table = pd.concat(parts)
    places, names = (table.index.get_level_values(k) for k in (0, 1))
    frame = table.drop(columns="").reset_index(drop=True)
    rows = Rows(frame, table[""].to_numpy(), names.to_numpy(object), places.to_numpy(float))
    model = _kept(stored_class("SeriesModel"), dict(old, points=points))
    if old["form"] == "SeriesModel" and old.get("held_out") is not None:
        model = model.calibrated(_dated(old["held_out"], points), old["level"])[0]
    ledger = Ledger.of("time", dated, rows, frame[[]])
    return Tracker(model=model, ledger=ledger, level=old.get("level")).reviewed()


def _dated(held_out: pd.DataFrame, points: dict[str, Any]) -> pd.DataFrame:
    """Add days to format 1's errors, by matching their measurements to the latest readings."""
    days: dict[int, float] = {}
    for name, own in held_out.drop_duplicates("position").groupby("point"):
        history = points[str(name)].history
        own = own.sort_values("position", ascending=False)
        readings = pd.DataFrame({"measured": history.values}, history.days)[::-1]
        found = paired(readings.reset_index(drop=True), own[["measured"]])
        days |= dict(
            zip(own["position"][found >= 0], readings.index[found[found >= 0]], strict=True)
        )
    return held_out.assign(place=held_out["position"].map(days)).dropna(subset="place")


def _entered(tracker: Tracker, observed: Old, update: int) -> Ledger:
    rows, numbers, ledger = observed["rows"], observed["numbers"], tracker.ledger
    origins = pd.DataFrame({"row": np.zeros(len(rows), int)})
    if ledger.axis == "cases":  # a row had the position of the one that it replaced
        known, free = ledger.known.frame.index, ledger.entries["case"].max() + 1
        cases = np.r_[known, free + np.arange(numbers.max() + 1)][numbers]
    else:
        cases = tracker.cases_of(rows, origins)
    return ledger.entered(rows, cases, np.full(len(rows), "", object), origins, update).ledger


def _checks(tracker: Tracker, checks: pd.DataFrame, update: int) -> pd.DataFrame:
    """What checks.csv showed of one update's rows, under the numbers of their entries."""
    values = checks[["measured", "predicted", "lower", "upper"]]
    if classes := tracker.model.classes:
        values = values.map({name: k for k, name in enumerate(classes)}.get).astype(float)
    entries = tracker.ledger.entries.query(f"added == {update}")
    found = paired(
        entries[["point", "given"]], values.assign(point=checks["point"])[["point", "measured"]]
    )
    return values.drop(columns="measured").set_axis(found)[found >= 0]


def _with_predictions_of(latest: Ledger, whole: Ledger) -> Ledger:
    keys = ["point", "place", "measured"]
    found = paired(whole.readings[keys], latest.readings[keys])
    return whole.with_columns(_predictions(latest.readings.set_axis(found)[found >= 0]))
