"""Synthetic faults put into the last 30% of the tunnel points' real readings, one a point."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import geoml
from benchmarks.accuracy.scoring import finished_run
from geoml.arrays import Floats
from geoml.tracking.tracker import Tracker

TEST_SHARE = 0.3
TRIALS = 50  # of each fault
FAULTY_POINTS = 6  # in a trial; the others stay sound, as they would on a site

# Each takes the readings from the last sound one on, the days since that, and a sign.
Fault = Callable[[Floats, Floats, int], Floats]
FAULTS: dict[str, tuple[Fault, int]] = {  # with the readings within which it must be caught
    "step of 2 mm": (lambda values, days, sign: values + sign * 2 * (days > 0), 3),
    "drift of 0.5 mm a day": (lambda values, days, sign: values + sign * 0.5 * days, 10),
    "stuck sensor": (lambda values, days, sign: np.full(len(values), values[0]), 10),
}


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    config = {"dataset": {"name": "tunnel-points"}, "features": "lags", "learner": "auto"}
    with finished_run(config) as run:
        (model,) = geoml.load(run).saved.targets.values()
    rng, alarms = np.random.default_rng(0), model.ledger.readings
    rows = {}
    for name, (fault, within) in FAULTS.items():
        caught = [
            each for _ in range(TRIALS) for each in _caught(model, alarms, fault, within, rng)
        ]
        rows[f"{name}, within {within} readings"] = len(caught), np.mean(caught)
    tested = alarms[alarms.groupby("point")["place"].rank(pct=True) > 1 - TEST_SHARE]
    rows["untouched reading"] = len(tested), tested["raised"].mean()
    rows["the same, with drifts that go on"] = len(tested), np.mean(tested["alarm"] != "")
    table = pd.DataFrame.from_dict(rows, "index", columns=["cases", "share with an alarm"])
    yield "Alarms on tunnel-points, last 30%, with synthetic faults", table.rename_axis("Case")


def _caught(
    model: Tracker, sound: pd.DataFrame, fault: Fault, within: int, rng: np.random.Generator
) -> list[bool]:
    """For some points, whether a fault raises an alarm that the sound readings do not."""
    known = model.known
    assert known.places is not None
    by_point, measured, windows = known.by_point(), known.measured.copy(), {}
    for point in rng.choice(list(by_point), FAULTY_POINTS, replace=False):
        own = by_point[point]
        start = rng.integers(round(len(own) * (1 - TEST_SHARE)), len(own) - within + 1)
        rows, days = own[start - 1 :], known.places[own[start - 1 :]]
        measured[rows] = fault(measured[rows], days - days[0], rng.choice([-1, 1]))
        windows[point] = days[1], days[within]
    faulty = pd.DataFrame({"given": measured, "measured": measured}, model.ledger.counted.index)
    alarms = replace(model, ledger=model.ledger.with_columns(faulty)).reviewed().ledger.readings
    raised = alarms[alarms["raised"] & ~np.isclose(alarms["size"], sound["size"], rtol=0.1)]
    return [
        bool(raised["place"][raised["point"] == point].between(*days).any())
        for point, days in windows.items()
    ]
