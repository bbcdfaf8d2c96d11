"""How well `geoml status` dates red and failure on slopes that run away, and how often it gives a
time of failure to one that stops again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import geoml
from benchmarks.accuracy.scoring import finished_run
from geoml.data.catalog import table_files
from geoml.data.dataset import as_days
from geoml.data.series import Series
from geoml.models.series.jumps import Jumps
from geoml.models.series.panel import Panel
from geoml.models.series.runaway import Runaways

SHARES, LEADS = (0.5, 0.9), (1, 2, 3, 5, 8)  # red as a share of the movement; readings before it
KABASAN_FAILED = (pd.Timestamp("2003-11-14") - pd.Timestamp(0)).days + 24627.5 / 86400
DATES = ["reaches_red", "reaches_red_earliest", "failure_expected", "failure_earliest"]
SYNTHETIC_CASES = 8  # for each share and lead
SURGE_CM, SURGE_DAYS = 5, 7


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    cases = {f"kabasan, {point[:5]}": own for point, own in _kabasan().groupby("point")}
    cases["kabasan, all"] = pd.concat(cases.values())
    for noise in (0.002, 0.01, 0.03):
        cases[f"synthetic, noise {noise:.1%}"] = _synthetic(noise)
    for what, columns in {"red": DATES[:2], "failure": DATES[2:]}.items():
        rows = {
            name: _figures(own[what], *own[columns].T.to_numpy()) for name, own in cases.items()
        }
        yield f"Dates of {what} in a runaway", pd.DataFrame(rows).T
    yield "Times of failure on cleveland, where all but one surge stopped", _surges()


def _figures(true: pd.Series, expected: np.ndarray, earliest: np.ndarray) -> dict[str, float]:
    """All are times left. A date that is not given has not held, and is off without bound."""
    expected, earliest = np.nan_to_num([expected, earliest] / true.to_numpy(), nan=np.inf)
    return {
        "Cases": len(true),
        "Had a date": np.isfinite(earliest).mean(),
        "Earliest held": np.mean(earliest <= 1 + 1e-6),
        "Earliest / true": np.median(earliest),
        "Expected off by": np.median(np.maximum(expected, 1 / expected)),
    }


def _kabasan() -> pd.DataFrame:
    """A reading every two minutes."""
    with table_files("kabasan") as (path,):
        wide = pd.read_csv(path, parse_dates=["Time"], index_col="Time")[::120]
    readings = wide.filter(like="corr").stack().rename_axis(["time", "point"]).reset_index(name="y")
    cases = []
    with _model(readings) as model:
        for (point, own), share, lead in product(readings.groupby("point"), SHARES, LEADS):
            red = share * own["y"].iloc[-1]
            passed = int(np.argmax(own["y"] > red))
            now, days = own["time"].iloc[passed - lead], as_days(own["time"])
            said = model.status(red=red, as_of=str(now)).set_index("point").loc[point, DATES]
            left = np.r_[days[passed], KABASAN_FAILED, as_days(pd.to_datetime(said))]
            cases.append([point, *(left - days[passed - lead])])
    return pd.DataFrame(cases, columns=["point", "red", "failure", *DATES])


def _synthetic(noise: float) -> pd.DataFrame:
    """Voight's law with exponents from 1.7 to 2.3, up or down, on top of a steady creep. The noise
    is a share of the whole movement. Each case is a point on a site where two in three only creep.
    """
    rng, records, cases = np.random.default_rng(0), {}, []
    for share, lead, _ in product(SHARES, LEADS, range(SYNTHETIC_CASES)):
        days, point = np.arange(float(rng.integers(40, 150))), f"failing {len(cases)}"
        left, power = days[-1] + rng.uniform(0.3, 1.3) - days, 1 - 1 / rng.uniform(0.7, 1.3)
        creep, moved = rng.uniform(0, 0.3), left**power - left[0] ** power
        moved = (1 - creep) * moved / moved[-1] + creep * days / days[-1]
        values = moved + rng.normal(0, noise, len(days))
        now = np.argmax(values > share) - lead
        known = days[: now + 1] - now + 200
        records[point] = pd.Series(rng.choice([-1, 1]) * values[: now + 1], known)
        for k in range(2):
            quiet = rng.normal(creep * days / days[-1], noise)[: now + 1]
            records[f"creeping {len(cases)} {k}"] = pd.Series(quiet, known)
        cases.append((point, share, lead, left[now]))
    truth = pd.DataFrame(cases, columns=["point", "share", "red", "failure"])
    with _model(pd.concat(records, names=["point", "time"]).reset_index(name="y")) as model:
        triggers = truth[["point"]].assign(red=truth["share"])
        said = model.status(triggers=triggers).set_index("point")[DATES] - 200
    return truth.join(said, on="point")


def _surges() -> pd.DataFrame:
    """A surge is a run of days on which an extensometer has moved 5 cm within a week."""
    with table_files("cleveland") as (path,):
        table = pd.read_csv(path, parse_dates=["date"]).filter(regex="date|_E")
    days = as_days(table.pop("date"))
    points = [Series.of(str(name), days, cells.to_numpy()) for name, cells in table.items()]
    panel = Panel.of(points, [1.0] * len(points))
    rows = np.arange(len(panel.days))
    warned = pd.Series(Runaways.of(panel, Jumps.of(panel), rows).blocks > 0)
    surging = pd.Series(panel.values - panel.values[panel.back(rows, SURGE_DAYS)] > SURGE_CM)
    surges = warned[surging].groupby((~surging).cumsum()).any()
    shares = {"Surges": surges, "Days in a surge": warned[surging], "Other days": warned[~surging]}
    figures = {name: (len(own), own.mean()) for name, own in shares.items()}
    return pd.DataFrame(figures, ["Count", "With a time of failure"]).T


@contextmanager
def _model(readings: pd.DataFrame) -> Iterator[Any]:
    with TemporaryDirectory() as folder:
        readings.to_csv(path := Path(folder, "slope.csv"), index=False)
        dataset = {"path": str(path), "time": "time", "point": "point", "target": "y"}
        config = {"features": "lags", "learner": "auto", "seeds": 1, "compare_with": []}
        with finished_run({"dataset": dataset | {"interpolated": False}, **config}) as run:
            yield geoml.load(run)
