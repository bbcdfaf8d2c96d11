"""Whole commands on a saved `auto`, beside the run that trained it. The tables are synthetic."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.datasets import make_friedman1

from benchmarks.harness import Figure, ratio, wall_seconds


def suggest() -> Iterator[Figure]:
    run, seconds = _after_a_run(40, 1000, "suggest", "--count", "5", "--candidates")
    yield Figure("Five tests from 1,000 candidates, s", seconds, "40 tests known", at_most=3)
    yield ratio("  / the run, with one seed", seconds, run)


def explain() -> Iterator[Figure]:
    run, seconds = _after_a_run(280, 280, "predict", "--explain")
    yield ratio("predict --explain, 280 rows / the run, with one seed", seconds, run)


def _after_a_run(known: int, new: int, command: str, *options: str) -> tuple[float, float]:
    """The seconds of a run on `known` rows, and of a command that is then given `new` ones."""
    X, y = make_friedman1(known + new, 8, noise=1, random_state=0)
    table, geoml = pd.DataFrame(X).add_prefix("x").round(3), [sys.executable, "-m", "geoml"]
    with TemporaryDirectory() as name:
        config, rows, runs = (Path(name, each) for each in ("study.yaml", "new.csv", "runs"))
        table.assign(y=y)[:known].to_csv(Path(name, "tests.csv"), index=False)
        table[known:].to_csv(rows, index=False)
        config.write_text("{dataset: {path: tests.csv, target: y}, learner: auto, seeds: 1}")
        (training,) = wall_seconds([[*geoml, "run", config, "--jobs", "1", "--out", runs]], 1)
        using = [*geoml, command, next(runs.iterdir()), *options, rows]
        return training, wall_seconds([[*using, "--out", Path(name, "out.csv")]], 1)[0]
