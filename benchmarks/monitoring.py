"""A monitoring engineer's commands on synthetic sites, by CPU time."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import yaml

from benchmarks.commands import GEOML
from benchmarks.harness import Command, Figure, execute, python_for, ratio

ROUNDS = 2
CONFIG = {
    "dataset": {
        "path": "site.csv",
        "time": "Date",
        "point": "Point",
        "target": "Settlement",
        "synthetic": True,
    },
    "features": "lags",
    "learner": "auto",
    "triggers": {"amber": 25, "red": 30, "amber_rate": 1, "red_rate": 2},
}


def monitoring_run() -> Iterator[Figure]:
    """`run` on sites of 100 readings a point, beside a statsforecast script."""
    for points in (100, 1000):
        with TemporaryDirectory() as name:
            folder, peer = Path(name), [python_for("peers.series"), "-m", "benchmarks.peers.series"]
            ours = _run(folder, synthetic_site(points, 100))
            theirs = _cpu_seconds([*peer, folder / "site.csv", folder / "tested.csv"])
        yield ratio(f"run on {points:,} points: statsforecast / geoml", theirs, ours, at_least=2)


def morning() -> Iterator[Figure]:
    """`update` with one day's readings, then `status` with its HTML report."""
    with TemporaryDirectory() as name:
        folder, site = Path(name), synthetic_site(300, 1000)
        days = site["Date"].unique()[-ROUNDS:]
        _run(folder, site[site["Date"] < days[0]])
        page = folder / "report.html"
        report: Command = [GEOML, "status", _folder(folder), "--as-of", "latest", "--out", page]
        seconds = [(_update(folder, site, [day]), _cpu_seconds(report)) for day in days]
        megabytes = page.stat().st_size / 1e6
    update, status = np.min(seconds, axis=0)
    what = "update + status, 300 synthetic points of 1,000 readings, s"
    detail = f"update {update:.1f} s, status {status:.1f} s for a page of {megabytes:.1f} MB"
    yield Figure(what, update + status, detail, at_most=10)


def a_year_of_updates() -> Iterator[Figure]:
    """An update soon after the run and a year later, and taking two back.

    The days between come in one file, which leaves the same ledger and model as daily ones.
    """
    for points in (20, 200):
        with TemporaryDirectory() as name:
            folder, site = Path(name), synthetic_site(points, 100 + 365)
            days = site["Date"].unique()
            _run(folder, site[site["Date"] < days[100]])
            early = min(_update(folder, site, [day]) for day in days[100:103])
            _update(folder, site, days[103:-3])
            late = min(_update(folder, site, [day]) for day in days[-3:])
            undo = max(_cpu_seconds([GEOML, "update", _folder(folder), "--undo"]) for _ in range(2))
        yield ratio(f"update of {points} points: day 365 / day 2", late, early, at_most=1.5)
        yield ratio(f"The slower of two undos / an update, {points} points", undo, late, at_most=1)


def _run(folder: Path, site: pd.DataFrame) -> float:
    site.to_csv(folder / "site.csv", index=False)
    (config := folder / "site.yaml").write_text(yaml.safe_dump(CONFIG), encoding="utf-8")
    return _cpu_seconds([GEOML, "run", config, "--out", folder / "runs", "--jobs", "1"])


def _folder(folder: Path) -> Path:
    return next((folder / "runs").iterdir())


def _update(folder: Path, site: pd.DataFrame, days: Any) -> float:
    site[site["Date"].isin(days)].to_csv(folder / "new.csv", index=False)
    return _cpu_seconds([GEOML, "update", _folder(folder), folder / "new.csv"])


def synthetic_site(points: int, readings: int) -> pd.DataFrame:
    """Consolidation to between 5 and 27 mm, with a yearly swing, wandering and survey errors."""
    rng, t = np.random.default_rng(0), np.arange(readings)
    final, days, swing = rng.uniform([5, 100, 0], [27, 400, 1], (points, 3)).T[:, :, None]
    wandering, errors = rng.normal(0, [[[0.03]], [[0.15]]], (2, points, readings))
    values = final * np.expm1(-t / days) + swing * np.sin(2 * np.pi * t / 365)
    return pd.DataFrame(
        {
            "Date": np.tile(pd.date_range("2021-01-01", periods=readings), points),
            "Point": np.repeat([f"P{k + 1:03}" for k in range(points)], readings),
            "Settlement": (values + wandering.cumsum(axis=1) + errors).round(2).ravel(),
        }
    )


def _cpu_seconds(command: Command) -> float:
    """Windows does not count a child's CPU time, so there it is the time on the clock."""
    before = os.times()
    execute(command)
    spent = np.subtract(os.times(), before)
    return float(spent[2] + spent[3] or spent[4])
