"""Alarms on real monitoring records: as they are, and with synthetic faults in their last 30%."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import geoml
from benchmarks.accuracy.scoring import finished_run
from geoml.arrays import Floats
from geoml.data.load import load_dataset
from geoml.data.settings import DatasetSettings
from geoml.tracking.tracker import Tracker

TEST_SHARE = 0.3
# The trials of each fault. A trial gives it to a fifth of the points, and the others stay sound.
SITES = {
    "tunnel-points": 50,
    "rods": 20,
    "baishuihe": 30,
    "outang": 30,
    "wall": 20,
    "piezometers": 10,
    "cleveland": 15,
}
# A fault's size is in units of noise: the standard deviation of the 30 changes before it, unless
# it is given here. So at the tunnel points a step is 2 mm, and a drift 0.5 mm a day.
NOISE = {"tunnel-points": 0.5}

# Each takes the readings from the last sound one on, the usual gaps since that, and a signed noise.
Fault = Callable[[Floats, Floats, float], Floats]
FAULTS: dict[str, tuple[Fault, int]] = {  # with the readings within which it must be caught
    "Step": (lambda values, gaps, noise: values + 4 * noise * (gaps > 0), 3),
    "Drift": (lambda values, gaps, noise: values + noise * gaps, 10),
    "Stuck": (lambda values, gaps, noise: np.full(len(values), values[0]), 10),
}


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    table = pd.concat({name: _figures(name) for name in SITES}, names=["Site", "half"])
    for half in ("set apart", "design"):
        yield f"Alarms, with synthetic faults: the {half} points", table.xs(half, level="half")


def _figures(name: str) -> pd.DataFrame:
    """For each half of the points. In order of name, every second one was set apart."""
    tracker, rng = _tracker(name), np.random.default_rng(0)
    sound = tracker.ledger.readings
    points = sorted(sound["point"].unique())
    halves = {point: "set apart" if k % 2 else "design" for k, point in enumerate(points)}
    half = sound["point"].map(halves)
    tested = sound[sound.groupby("point")["place"].rank(pct=True) > 1 - TEST_SHARE]
    figures = {
        "Readings": tested.groupby(half).size(),
        "Raised": tested["raised"].groupby(half).mean(),
        "Going on too": (tested["alarm"] != "").groupby(half).mean(),
        "Raised, whole record": sound["raised"].groupby(half).mean(),
    }
    for label, (fault, within) in FAULTS.items():
        trials = [_caught(tracker, fault, within, NOISE.get(name), rng) for _ in range(SITES[name])]
        caught = pd.concat(trials).astype(float).groupby(halves)
        figures |= {"Faults": caught.size(), label: caught.mean()}
    return pd.DataFrame(figures)


def _tracker(name: str) -> Tracker:
    """A run of `auto` on the site. Instruments that have a column each become its points."""
    data = load_dataset(DatasetSettings(name=name), (), with_inputs=False)
    keys = [key for key in (data.time, data.point) if key]
    table = data.frame.melt(keys, list(data.targets), "instrument", "reading").dropna()
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "site.csv"), index=False)
        dataset = {"path": str(path), "time": data.time, "point": data.point or "instrument"}
        dataset["target"] = "reading"
        with finished_run({"dataset": dataset, "features": "lags", "learner": "auto"}) as run:
            return geoml.load(run).saved.targets["reading"]


def _caught(
    tracker: Tracker, fault: Fault, within: int, noise: float | None, rng: np.random.Generator
) -> pd.Series:
    """For some points, whether a fault raises an alarm that the sound readings do not."""
    sound = tracker.ledger.readings
    measured, days = sound["measured"].to_numpy(copy=True), sound["place"].to_numpy()
    by_point = sound.groupby("point").indices
    names = [point for point, own in by_point.items() if len(own) * TEST_SHARE >= within]
    windows = {}
    for point in rng.choice(names, max(len(by_point) // 5, 1), replace=False):
        own = by_point[point]
        start = rng.integers(round(len(own) * (1 - TEST_SHARE)), len(own) - within + 1)
        rows, before = own[start - 1 :], own[:start][-31:]
        # A point at rest has the smallest change of its whole record for its noise.
        changes = np.abs(np.diff(measured[own])).round(9)
        size = noise or max(np.diff(measured[before]).std(), changes[changes > 0].min())
        gaps = (days[rows] - days[rows[0]]) / np.median(np.diff(days[before]))
        measured[rows] = fault(measured[rows], gaps, rng.choice([-1, 1]) * size)
        windows[point] = rows[1 : within + 1]
    entries = tracker.ledger.entries.copy()
    entries.loc[sound.index, "given"] = entries.loc[sound.index, "measured"] = measured
    # The model forecasts anew from the faulty readings, as it would on site.
    faulty = replace(tracker, ledger=replace(tracker.ledger, entries=entries))
    alarms = faulty.reviewed().ledger.readings
    is_new = (alarms["raised"] & ~np.isclose(alarms["size"], sound["size"], rtol=0.1)).to_numpy()
    return pd.Series({point: is_new[rows].any() for point, rows in windows.items()})
