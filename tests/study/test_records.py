"""What a run keeps for a paper: the data's statistics, and each model's settings and ranges."""

import json

import numpy as np
import pytest

import geoml
from geoml.study.records import manifest
from tests.support import QUICK_HHO, main_rows, planned, study, table


def test_statistics_and_correlations_are_of_the_rows_that_were_used(tmp_path):
    frame = table().assign(flat=1.0).rename(columns={"c": "007"})
    frame.loc[:9, "y"], frame.loc[20, "a"] = np.nan, np.nan
    run = geoml.run(study(tmp_path, frame), out=tmp_path, jobs=1)
    a = run.table("statistics").set_index("column").loc["a"]
    known = frame["a"][10:].dropna().to_numpy()
    expected = [49, known.mean(), known.std(ddof=1), known.min(), np.median(known)]
    assert list(a[["count", "mean", "sd", "min", "median"]]) == pytest.approx(expected)
    r = run.table("correlation").set_index(["column", "other"])["r"]
    assert r["y", "007"] == pytest.approx(np.corrcoef(frame["y"][10:], frame["007"][10:])[0, 1])
    assert list(r["y"].index) == ["a", "b", "007", "y"]


def test_a_run_keeps_the_settings_and_the_ranges_that_were_searched(tmp_path):
    config = study(
        tmp_path,
        learner="kelm",
        optimizer=QUICK_HHO | {"bounds": {"C": [2, 50]}},
        compare_with=[{"name": "elm", "C": float("inf")}],
    )
    run = geoml.run(config, out=tmp_path, jobs=1)
    sought = main_rows(run, "search").set_index("setting")
    assert list(sought.loc["C", ["low", "high", "log", "by"]]) == [2, 50, True, "optimizer"]
    assert list(sought.loc["width", ["low", "high"]]) == [0.01, 1000]
    info = json.loads((run.path / "run.json").read_bytes(), parse_constant=pytest.fail)
    learners = [model["settings"]["learner"] for model in info["models"]]
    assert [learner["name"] for learner in learners] == ["kelm", "elm", "mean", "ridge"]
    assert learners[1]["C"] == "Infinity"


@pytest.mark.parametrize("extra", ["xgboost", "lightgbm", "optuna", "cmaes"])
def test_the_versions_of_the_extras_are_recorded(tmp_path, extra):
    version = pytest.importorskip(extra).__version__
    assert manifest(planned(study(tmp_path)))["versions"][extra] == version
