"""Small runs of each kind, on made-up data, shared by the tests of this folder."""

import json
import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import geoml
from geoml.cli import app
from geoml.report.page import write_report
from geoml.store.results import Run


def run_on(folder, frame, name, dataset, **settings):
    folder.mkdir(exist_ok=True)
    frame.to_csv(folder / f"{name}.csv", index=False, encoding="utf-8")
    config = {"dataset": {"path": f"{name}.csv", **dataset}, "seeds": 1, **settings}
    (folder / f"{name}.yaml").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
    return geoml.run(folder / f"{name}.yaml", out=folder / "runs", jobs=1)


def site(seed=0, rows=80):
    rng = np.random.default_rng(seed)
    names = ["埋深(m)", "$a_$", "<script>", "Pressure of the grout behind the tail skin (kPa)"]
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=names)
    frame["位移(mm)"] = frame @ [3, 2, 1, 0] + rng.normal(size=rows) / 2 - 5
    frame["Ground"] = rng.choice(["=1+1", "[red]", "clay"], rows)
    return frame.round(3)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sites [1]")


@pytest.fixture(scope="session")
def table_run(folder):
    return run_on(
        folder,
        site(),
        "table",
        {"target": "位移(mm)", "synthetic": True},
        reducer={"name": "pca", "variance": 0.99},
        learner={"name": "elm", "hidden": 10},
        optimizer={"name": "hho", "population": 5, "iterations": 5},
        split={"name": "random", "test": 20},
        seeds=5,
        ablation=True,
        compare_with=[{"label": "_[red]<b>&", "learner": "linear"}],
    )


@pytest.fixture(scope="session")
def class_run(folder):
    frame = site()
    grades = ["=1+1", "<script>", "[red]", "$a_$"]
    frame["等级"] = pd.qcut(frame.pop("位移(mm)"), 4, labels=grades)
    dataset = {"target": "等级", "classes": grades}
    return run_on(folder, frame, "grades", dataset, learner="kelm", split="kfold")


@pytest.fixture(scope="session")
def series_run(folder):
    """Thirty random walks."""
    walks = np.random.default_rng(0).normal(size=(30, 80)).cumsum(axis=1)
    keys = [f"DK12+{100 + 5 * k}" for k in range(30)], pd.date_range("2020-01-01", periods=80)
    index = pd.MultiIndex.from_product(keys, names=["Point", "Date"])
    frame = pd.DataFrame({"Settlement (mm)": walks.ravel().round(3)}, index).reset_index()
    dataset = {"target": "Settlement (mm)", "time": "Date", "point": "Point"}
    return run_on(folder, frame, "walks", dataset, features="lags", learner="linear", horizon=3)


@pytest.fixture(scope="session")
def dam_run(folder):
    rng, days = np.random.default_rng(0), np.arange(0, 1500, 5)
    level = 220 + 8 * np.sin(days / 41)
    moved = 0.3 * level + 2 * np.cos(days / 58.1) + np.log1p(days / 100) + rng.normal(size=300) / 5
    dates = pd.Timestamp("2005-06-01") + pd.to_timedelta(days, "D")
    frame = pd.DataFrame({"Date": dates, "Level (m)": level, "Crest (mm)": moved}).round(
        {"Crest (mm)": 3}
    )
    return run_on(
        folder,
        frame,
        "dam",
        {"target": "Crest (mm)", "time": "Date"},
        features={"name": "hst", "level": "Level (m)", "datum": 196},
        learner="kelm",
        learning_curve=[100, 150, 200],
    )


@pytest.fixture(scope="session")
def in_chinese(tmp_path_factory):
    """Gives a copy of a run with its report in Chinese, which is written only once."""

    @cache
    def translated(path):
        run = Run.open(shutil.copytree(path, tmp_path_factory.mktemp("zh") / path.name))
        write_report(run, "zh")
        return run

    return lambda run: translated(run.path)


@pytest.fixture
def make_run(tmp_path):
    """Run a linear model on a table; by default on the table of `table_run`."""

    def make(name, frame=None, dataset=None, **settings):
        frame = site() if frame is None else frame
        defaults = {"learner": "linear", "split": "kfold", "interval": "none"}
        return run_on(
            tmp_path, frame, name, dataset or {"target": "位移(mm)"}, **defaults | settings
        )

    return make


@pytest.fixture
def copy_of(tmp_path):
    return lambda run: Run.open(shutil.copytree(run.path, tmp_path / run.path.name))


@pytest.fixture
def cli():
    return lambda *arguments: CliRunner().invoke(app, [str(argument) for argument in arguments])
