"""Small studies for tests that go through the whole program."""

import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from typer.testing import CliRunner

import geoml
from geoml.cli import app
from geoml.config.load import load_config
from geoml.saveable import Saveable
from geoml.study.plan import make_plan

ROOT = Path(__file__).parents[1]
QUICK_HHO = {"name": "hho", "population": 6, "iterations": 4}


def table(rows=60, seed=0):
    """y = 10 + 3a - 2b, 4 more in clay, with noise of sd 0.3; c is irrelevant."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(4), columns=["a", "b", "c"])
    frame["soil"] = rng.choice(["clay", "sand"], rows)
    signal = 10 + 3 * frame.a - 2 * frame.b + 4 * (frame.soil == "clay")
    return frame.assign(y=(signal + rng.normal(0, 0.3, rows)).round(4))


def graded(rows=90, seed=0):
    frame = table(rows, seed)
    return frame.assign(y=pd.cut(frame.y, [-99, 10, 14, 99], labels=["low", "mid", "high"]))


def study(folder, frame=None, dataset=None, **settings):
    """Write a table and its config, and return the config's path."""
    folder.mkdir(parents=True, exist_ok=True)
    (table() if frame is None else frame).to_csv(folder / "site.csv", index=False)
    config = {
        "dataset": {"path": "site.csv", "target": "y", **(dataset or {})},
        "learner": "linear",
        "split": {"name": "random", "test": 0.25},
        "seeds": 1,
        "interval": "none",
        **settings,
    }
    path = folder / "study.yaml"
    path.write_text(yaml.safe_dump(config, allow_unicode=True), "utf-8")
    return path


def planned(config, *overrides):
    return make_plan(load_config(config, overrides))


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def launch(*arguments, env=None, **options):
    """The command in a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "geoml", *map(str, arguments)],
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",  # on Windows, a pipe has the system's code page
        **options,
    )


def main_rows(run, name, **where):
    rows = run.table(name)
    for column, value in {"role": "main", **where}.items():
        rows = rows[rows[column] == value]
    return rows.reset_index(drop=True)


def saved_classes():
    """Every `Saveable` class of geoml by its stored name, found by importing all its modules."""
    for module in pkgutil.walk_packages(geoml.__path__, "geoml."):
        if module.name != "geoml.__main__":
            import_module(module.name)
    return {name: cls for name, cls in Saveable.by_stored_name.items() if ":" not in name}
