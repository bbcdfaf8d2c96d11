"""The general rules behind "clear", as seeded properties on synthetic data."""

import numpy as np
import pandas as pd
import pytest

import geoml
from tests.drives import drive_study
from tests.support import ROOT, graded, study, table

FAULTS = ROOT / "tests" / "faults"
INPUTS = ["a", "b", "c", "soil"]
WALK = {"learner": "auto", "split": {"name": "walk", "test": 3}}


def blanked(rows, seed):
    """The rows with some of their inputs blank: at least one in each."""
    rng = np.random.default_rng(seed)
    blank = rng.random((len(rows), len(INPUTS))) < 0.3
    blank[np.arange(len(rows)), rng.integers(len(INPUTS), size=len(rows))] = True
    return rows.assign(**rows[INPUTS].mask(blank))


@pytest.mark.parametrize(
    ("frame", "dataset", "learner", "limit"),
    [
        (table(150).eval("y = y + 4 * a * b"), {}, "kelm", 16),
        (table(150), {}, {"name": "extra_trees", "trees": 10}, ":16"),
        (graded(150), {"classes": ["low", "mid", "high"]}, "logistic", "high"),
    ],
)
def test_knowing_less_never_clears_a_row(tmp_path, run, frame, dataset, learner, limit):
    model = geoml.load(run(study(tmp_path, frame, dataset, learner=learner, interval=0.9)))
    rows = table(200, seed=1).drop(columns="y").eval("c = 2 * c")  # some are beyond the range
    assert 0.1 < model.predict(rows, limit).y_beyond_limit.mean() < 0.9
    for seed in range(3):
        found = model.predict(blanked(rows, seed), limit)
        assert found.y_beyond_limit.all() and found.y_p_beyond_limit.isna().all()


def test_knowing_less_never_earns_advice(tmp_path, run):
    model = geoml.load(run(study(tmp_path, table(150), split="kfold", interval=0.9)))
    rows = table(60, seed=1).eval("c = 1.5 * c")
    rows["y"] = rows.y.where(rows.index % 3 == 0) + 4 * (rows.index == 3)
    refused = model.advise(rows, "a", 9).advice == "none"
    assert 0.1 < refused.mean() < 0.9
    for seed in range(3):
        assert (model.advise(blanked(rows, seed), "a", 9).advice[refused] == "none").all()


def rings(count, rng):
    frame = pd.DataFrame({"ring": np.arange(count) + 1, "cover": rng.uniform(14, 17, count)})
    return frame.assign(pressure=rng.uniform(1, 2.5, count))


def settlement(frame):
    return 20 + 0.8 * frame.cover - 10 * frame.pressure


@pytest.mark.parametrize("seed", range(4))
def test_what_the_latest_rings_show_holds_at_every_setting(tmp_path, run, seed):
    rng = np.random.default_rng(seed)
    driven = rings(48, rng)
    driven.loc[40:, ["cover", "pressure"]] = 15.5, rng.uniform(1.5, 2.1)
    ground = np.interp(driven.ring, [40, rng.integers(42, 48)], [0, rng.uniform(15, 25)])
    driven["y"] = settlement(driven) + ground + rng.normal(0, 0.7, 48)
    model = geoml.load(run(drive_study(tmp_path, driven[:40], **WALK)))
    ahead = pd.DataFrame({"ring": 41, "cover": 15.5, "pressure": [1.2]})
    assert model.advise(ahead, "pressure", 18).advice[0] == "change"

    model = model.update(driven[40:])
    ahead = pd.DataFrame({"ring": 49, "cover": 15.5, "pressure": np.linspace(1, 2.5, 16)})
    for limit in (15, 20, 25, 30):
        exceeds = settlement(ahead) + ground[-1] > limit
        assert model.predict(ahead, limit).y_beyond_limit[exceeds].all()
        advised = model.advise(ahead[:1], "pressure", limit).pressure_advised[0]
        assert not settlement(ahead.assign(pressure=advised))[0] + ground[-1] > limit


def test_seven_worse_rings_at_one_pressure_leave_no_advice(tmp_path, run):
    def read(name):
        return pd.read_csv(FAULTS / name).rename(columns={"Ring": "ring", "Settlement (mm)": "y"})

    model = geoml.load(run(drive_study(tmp_path, read("drive.csv"), **WALK)))
    model, ahead = model.update(read("worse_ground.csv")), read("ring108.csv")
    assert model.advise(ahead, "Pressure", 20).advice[0] == "none"
    assert model.predict(ahead.assign(**{"Pressure (bar)": 2.33}), 20).y_beyond_limit[0]


def test_a_mistyped_ring_far_ahead_does_not_hide_the_latest(tmp_path, run):
    rng = np.random.default_rng(0)
    driven = rings(60, rng)
    driven.loc[40:, ["cover", "pressure"]] = 15.5, 1.8
    driven["y"] = settlement(driven) + np.interp(driven.ring, [41, 55], [0, 15])
    driven["y"] += rng.normal(0, 0.7, 60)
    driven.loc[40, "ring"] = 141
    model = geoml.load(run(drive_study(tmp_path, driven[:40], **WALK)))
    model = model.update(driven[40:41]).update(driven[41:])
    ahead = pd.DataFrame({"ring": 61, "cover": 15.5, "pressure": np.linspace(1.1, 2.4, 14)})
    assert model.predict(ahead, 22).y_beyond_limit.all()  # the law gives 23.4 at the least


def test_a_measurement_holds_for_its_ring_and_the_next_wherever_its_row_stands(tmp_path, run):
    rng = np.random.default_rng(0)
    driven = rings(40, rng)
    driven["y"] = settlement(driven) + rng.normal(0, 0.7, 40)
    driven.drop(columns="y").to_csv(tmp_path / "old_log.csv", index=False)
    driven[["ring", "y"]].to_csv(tmp_path / "old_survey.csv", index=False)
    dataset = {"path": "old_*.csv", "inputs": ["cover", "pressure"]}
    model = geoml.load(run(drive_study(tmp_path, driven, dataset)))
    log = pd.DataFrame({"ring": [41, 42], "cover": 15.5, "pressure": 2.0})
    assert not model.predict(log, 20).y_beyond_limit.any()
    log.to_csv(tmp_path / "new_log.csv", index=False)
    (tmp_path / "new_survey.csv").write_text("ring,y\n41,32\n")
    newest_first = log.loc[[1, 0, 0]].assign(y=[None, None, 32])
    for rows in (tmp_path / "new_*.csv", newest_first):
        found = model.predict(rows, 20)
        assert found.y_beyond_limit.all() and found.y_limit_reason.str.contains("may").sum() == 2
        assert set(model.advise(rows, "pressure", 20).advice) == {"none"}


@pytest.mark.parametrize(
    ("cells", "reason"), [({"y": -9999}, "are held"), ({"pressure": np.nan}, "lacks an input")]
)
def test_a_latest_ring_that_cannot_be_checked_clears_no_other(tmp_path, run, cells, reason):
    rng = np.random.default_rng(0)
    driven = rings(30, rng)
    driven["y"] = settlement(driven) + rng.normal(0, 0.7, 30)
    model = geoml.load(run(drive_study(tmp_path, driven)))
    sound = pd.DataFrame({"ring": [31, 32], "cover": 15.5, "pressure": 1.8, "y": [14.4, np.nan]})
    assert not model.predict(sound, 20).y_beyond_limit.any()
    rows = pd.concat([sound[:1].assign(**cells), sound[1:]])
    assert reason in model.predict(rows, 20).y_limit_reason[1]
    assert reason in model.advise(rows, "pressure", 20).reason[1]
    assert reason in model.update(rows[:1]).predict(rows[1:], 20).y_limit_reason[1]
    assert not model.update(sound[:1]).predict(rows[1:], 20).y_beyond_limit[1]


def test_a_window_with_a_blank_or_unseen_input_is_not_clear(tmp_path, run):
    driven = rings(30, np.random.default_rng(0))
    window = {"name": "window", "before": 2, "after": 0}
    model = geoml.load(run(drive_study(tmp_path, driven.assign(y=settlement), features=window)))
    for first in (np.nan, 4.0):
        rows = pd.DataFrame({"ring": range(31, 35), "cover": 15.5, "pressure": [first, 2, 2, 2]})
        found = model.predict(rows, 99)
        assert list(found.y_beyond_limit) == [True, True, True, False]
        assert found.y_limit_reason[1:3].str.contains("in its window").all()


def bursts(count, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        rng.uniform([20, 80, 4], [90, 200, 12], (count, 3)), columns=["σθ", "σc", "σt"]
    )
    scf = frame["σθ"] / frame["σc"]
    return frame.assign(
        SCF=scf, B1=frame["σc"] / frame["σt"], y=5 * scf + rng.normal(0, 0.1, count)
    ).round(2)


@pytest.mark.parametrize("features", [None, "rockburst"])
def test_a_ratio_that_contradicts_the_stresses_is_named(tmp_path, run, features):
    frame = bursts(80, seed=0)
    frame.loc[3, "B1"] /= 2
    fitted = run(study(tmp_path, frame, features=features, interval=0.9))
    told = [str(note) for note in fitted.notes if "contradicts" in str(note)]
    assert told == ["In row 5, 'B1' contradicts the stresses given. Check those cells."]
    rows = pd.DataFrame({"σθ": 70, "σc": 100, "σt": 8, "SCF": [0.7, 0.3], "B1": 12.5})
    found = geoml.load(fitted).predict(rows, 10)
    assert list(found.y_limit_reason) == ["", "cannot tell: 'SCF' contradicts the stresses given"]
    assert list(found.y_p_beyond_limit.isna()) == [False, True]


def test_a_ring_that_sinks_too_far_is_not_cleared_by_leaving_inputs_blank(tmp_path, run):
    frame = pd.read_csv(ROOT / "data/synthetic_settlement.csv").drop(columns="Ring")
    frame = frame.rename(columns={"Settlement (mm)": "y"})
    model = geoml.load(run(study(tmp_path, frame, learner="kelm", interval=0.9)))
    ring = [1.6, 0.612, 3.6, 0.319, 0.536, 23, 1.9, 10097, 90, 47.8, 1675, 0.7, 3.7, 3.1]
    given = [ring[:count] + [np.nan] * (14 - count) for count in (14, 8, 1)]
    rows = pd.DataFrame(given, columns=frame.columns.drop("y"))
    assert model.predict(rows, 20).y_beyond_limit.all()
