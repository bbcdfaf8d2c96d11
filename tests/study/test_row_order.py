"""The order of a table of tests changes no result, while a drive or a borehole gets blocks."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import geoml
from geoml.report.target_results import results_by_target
from geoml.report.verdict import compare_models
from tests.support import ROOT, main_rows, planned, study


@pytest.fixture(autouse=True)
def without_the_page(monkeypatch):
    monkeypatch.setattr("geoml.report.page.write_report", lambda run: None)


def results(folder, frame, dataset=None, **settings):
    """The verdicts' intervals by rival, and the main model's learning curve."""
    settings = {"split": None, "learner": "ridge", "learning_curve": [8, 12]} | settings
    run = geoml.run(study(folder, frame, dataset, **settings), folder, jobs=1)
    verdicts = {
        rival: found.interval for rival, found in compare_models(results_by_target(run)[0]).items()
    }
    return verdicts, main_rows(run, "learning_curve").set_index(["metric", "history"])["value"]


def lab_tests(rng):
    """A full factorial of soils, doses and ages, with a density measured on each specimen."""
    soils, doses, ages = rng.integers(2, 6), rng.integers(3, 9), rng.integers(2, 5)
    cells = product(range(soils), range(2, 2 + 2 * doses, 2), [7, 28, 60, 90][:ages])
    frame = pd.DataFrame([*cells] * 2, columns=["soil", "dose", "age"])
    strength = rng.uniform(20, 200, soils)[frame["soil"]] * frame["dose"] * np.log(frame["age"])
    return frame.assign(
        soil="soil " + frame["soil"].astype(str),
        density=rng.normal(1.8, 0.05, len(frame)).round(3),
        y=(strength * rng.lognormal(0, 0.1, len(frame))).round(),
    )


def in_another_order(frame, rng):
    keys = list(rng.permutation(frame.columns)[: rng.integers(1, 4)])
    return frame.sample(frac=1, random_state=rng).sort_values(keys, kind="stable")


@pytest.mark.parametrize("split", [None, "kfold"])
def test_tests_listed_by_soil_are_judged_as_when_shuffled(tmp_path, split):
    for name in ("lab24", "lab24_shuffled"):
        frame = pd.read_csv(ROOT / f"tests/faults/{name}.csv").rename(columns={"UCS (kPa)": "y"})
        verdicts, curve = results(tmp_path / name, frame, split=split, log_target=True)
        assert verdicts["mean"][1] < 0
        assert curve["r2", 8] > 0.5


@pytest.mark.parametrize("seed", range(4))
def test_any_order_gives_the_same_verdicts_and_learning_curve(tmp_path, seed):
    rng = np.random.default_rng(seed)
    frame = lab_tests(rng)
    dataset = {"group": ["soil", "dose"]} if seed % 2 else None
    if seed > 1:
        frame["y"] = np.where(frame["y"] > frame["y"].median(), "strong", "weak")
    learner = "logistic" if seed > 1 else "kelm"
    verdicts, curve = results(tmp_path / "a", frame, dataset, learner=learner)
    other = results(tmp_path / "b", in_another_order(frame, rng), dataset, learner=learner)
    assert other[0] == {rival: pytest.approx(ends, rel=1e-5) for rival, ends in verdicts.items()}
    pd.testing.assert_series_equal(other[1], curve, rtol=1e-5)


def test_no_listing_of_tests_is_taken_for_a_drive(tmp_path):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        frame = in_another_order(lab_tests(rng), rng)
        assert planned(study(tmp_path, frame, split=None)).config.split.name == "kfold"


@pytest.mark.parametrize("borehole", [False, True])
def test_a_drive_or_a_borehole_gets_blocks(tmp_path, borehole):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        ground = lfilter([1], [1, -0.9], rng.normal(size=(120, 3)), axis=0).round(2)
        frame = pd.DataFrame(ground, columns=[*"abc"]).assign(y=ground.sum(axis=1))
        frame["y"] += rng.normal(size=120)
        if borehole:
            frame = frame.assign(a=0.25 * np.arange(120), b=np.repeat([*"CSG"], 40))
        plan = planned(study(tmp_path, frame, split=None))
        assert (plan.config.split.name, plan.independent_rows) == ("blocks", False)
