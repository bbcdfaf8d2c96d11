"""A monitoring engineer's morning on a large synthetic site, by CPU time."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

from benchmarks.commands import GEOML
from benchmarks.harness import Command, Figure, execute

POINTS, READINGS = 300, 1000
ROUNDS = 2
CONFIG = {
    "dataset": {"path": "site.csv", "time": "Date", "point": "Point", "target": "Settlement"},
    "features": "lags",
    "learner": "auto",
    "seeds": 1,
    "triggers": {"amber": 25, "red": 30, "amber_rate": 1, "red_rate": 2},
}


def morning() -> Iterator[Figure]:
    """`update` with one day's readings, then `status` with its HTML report."""
    with TemporaryDirectory() as name:
        folder, site = Path(name), synthetic_site()
        days = site["Date"].unique()[-ROUNDS:]
        site[site["Date"] < days[0]].to_csv(folder / "site.csv", index=False)
        settings = CONFIG | {"dataset": CONFIG["dataset"] | {"synthetic": True}}
        (folder / "site.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")
        execute([GEOML, "run", folder / "site.yaml", "--out", folder / "runs", "--jobs", "1"])
        run, today, seconds = next((folder / "runs").iterdir()), folder / "today.csv", []
        commands: list[Command] = [
            [GEOML, "update", run, today],
            [GEOML, "status", run, "--as-of", "latest", "--out", folder / "report.html"],
        ]
        for day in days:
            site[site["Date"] == day].to_csv(today, index=False)
            seconds.append([_cpu_seconds(command) for command in commands])
        megabytes = (folder / "report.html").stat().st_size / 1e6
    update, status = np.min(seconds, axis=0)
    what = f"update + status, {POINTS} synthetic points of {READINGS:,} readings, s"
    detail = f"update {update:.1f} s, status {status:.1f} s for a page of {megabytes:.1f} MB"
    yield Figure(what, update + status, detail, at_most=10)


def synthetic_site() -> pd.DataFrame:
    """Consolidation to between 5 and 27 mm, with a yearly swing, wandering and survey errors."""
    rng, t = np.random.default_rng(0), np.arange(READINGS)
    final, days, swing = rng.uniform([5, 100, 0], [27, 400, 1], (POINTS, 3)).T[:, :, None]
    wandering, errors = rng.normal(0, [[[0.03]], [[0.15]]], (2, POINTS, READINGS))
    values = final * np.expm1(-t / days) + swing * np.sin(2 * np.pi * t / 365)
    return pd.DataFrame(
        {
            "Date": np.tile(pd.date_range("2021-01-01", periods=READINGS), POINTS),
            "Point": np.repeat([f"P{k + 1:03}" for k in range(POINTS)], READINGS),
            "Settlement": (values + wandering.cumsum(axis=1) + errors).round(2).ravel(),
        }
    )


def _cpu_seconds(command: Command) -> float:
    """Windows does not count a child's CPU time, so there it is the time on the clock."""
    before = os.times()
    execute(command)
    spent = np.subtract(os.times(), before)
    return float(spent[2] + spent[3] or spent[4])
