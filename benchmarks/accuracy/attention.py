"""How often real readings wait for a person, and whether real new zeros do."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import geoml
from benchmarks.accuracy.scoring import finished_run
from geoml.data import catalog
from geoml.data.limit import Limit
from geoml.tracking.exceedances import SUSPECT_STEP
from geoml.tracking.screening import out_of_sequence
from geoml.tracking.tracker import Tracker

SETS = ("tunnel-points", "piezometers", "baishuihe")
ROOM = 1.25  # red lies this far beyond a point's largest value, so no reading exceeds it
EXTENSOMETERS = [f"toe_extensometer{k}_cm_toe_E5_{k}" for k in "ABC"]
REDS = (2, 10, 50)  # cm


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    rows = {name: _untouched(_tracker({"name": name})) for name in SETS}
    yield "Untouched readings that wait for a person", pd.DataFrame(rows).T.rename_axis("Set")
    path = next(file for file in catalog.fetch("cleveland") if "toe_daily_2001" in file.name)
    tracker = _tracker({"path": str(path), "time": "date", "target": EXTENSOMETERS})
    zeros = {f"{red} cm": _new_zeros(tracker, red) for red in REDS}
    yield (
        "New zeros of the toe's extensometers at cleveland",
        pd.DataFrame(zeros).T.rename_axis("Red"),
    )


def _tracker(dataset: dict) -> Tracker:
    with finished_run(
        {"dataset": dataset, "features": "lags", "learner": "auto", "seeds": 1}
    ) as run:
        (tracker,) = geoml.load(run).saved.targets.values()
    return tracker


def _untouched(tracker: Tracker) -> pd.Series:
    readings, steps = tracker.ledger.readings, 0
    for record in tracker.records.values():
        red = ROOM * np.abs(record.values).max()
        steps += record.steps_to_safety(Limit("", -red, red)).sum()
    # In daily use, the first survey after a long pause is held until the second has come.
    days, held = np.unique(readings["place"]), len(tracker.ledger.waiting)
    for day in days[1:][np.diff(days) > 2 * np.median(np.diff(days))]:
        known = readings[readings["place"] <= day]
        held += out_of_sequence(known, (known["place"] < day).to_numpy()).sum()
    share = f"{(held + steps) / len(readings):.2%}"
    return pd.Series({"Readings": len(readings), "Held": held, "Steps": steps, "Share": share})


def _new_zeros(tracker: Tracker, red: float) -> pd.Series:
    """Each water year starts from zero on 1 October. That matters if it hides a fifth of red."""
    matter = noticed = others = 0
    for record in tracker.records.values():
        values, days = record.values[record.accepted], record.days[record.accepted]
        years = pd.to_datetime(days + 92, unit="D").year.to_numpy()
        is_zeroed = np.r_[False, (np.diff(years) > 0) & (-np.diff(values) > SUSPECT_STEP * red)]
        found = record.steps_to_safety(Limit("", -red, red))
        matter, noticed = matter + is_zeroed.sum(), noticed + (is_zeroed & found).sum()
        others += (found & ~is_zeroed).sum()
    return pd.Series({"New zeros that matter": matter, "Noticed": noticed, "Other steps": others})
