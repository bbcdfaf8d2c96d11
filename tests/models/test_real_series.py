"""The figures that the docs give for measured data."""

import numpy as np
import pandas as pd
import pytest

import geoml
from tests.support import ROOT, main_rows, study

REAL = ROOT / "configs" / "real"
HTT = "features={name: htt, level: Water_Level, datum: 196, temperature: Tb}"
ALONE = "compare_with=[]"
NO_CURVE = "learning_curve=false"
AUTO = ("learner=auto", "optimizer=none", "reducer=none", "interval=none", ALONE)

pytestmark = pytest.mark.usefixtures("real_data")


def rmse(run):
    return run.table("summary").query("metric == 'rmse'")


def on_the_loads_alone(run):
    """A dam's test RMSE without the last residuals, by model and target."""
    return run.table("next_reading").groupby(["model", "target"], sort=False)["loads_alone"].mean()


def over_persistence(run):
    """The main model's RMSE over persistence's, by horizon: the geometric mean over points."""
    scores = rmse(run).query("point != ''").set_index(["horizon", "point"])
    ratios = scores.query("role == 'main'")["mean"] / scores.query("model == 'persistence'")["mean"]
    return np.exp(np.log(ratios).groupby("horizon").mean())


def interval_figures(rows):
    """Coverage, and half-width over the 90th percentile of the absolute errors."""
    errors = (rows["predicted"] - rows["measured"]).abs()
    covered = rows["measured"].between(rows["lower"], rows["upper"]).mean()
    return covered, (rows["upper"] - rows["lower"]).mean() / 2 / errors.quantile(0.9)


def test_pso_elm_and_its_intervals_on_the_tunnel_points(run):
    done = run(REAL / "tunnel_points_pso.yaml", ALONE)
    assert over_persistence(done)[1] <= 1.05
    for horizon, least in ((1, 0.85), (7, 0.8)):  # several points begin to sink in the last days
        covered, width = interval_figures(
            main_rows(done, "predictions", part="test", horizon=horizon)
        )
        assert covered >= least and width <= 1.5
    table = geoml.load(done).forecast(steps=1, limits=["30"])
    beyond = table["all_time_change_predicted"] < -30
    assert beyond.any() and table["all_time_change_beyond_limit"][beyond].all()
    assert not table["all_time_change_beyond_limit"].all()


def test_default_pso_elm_on_the_tunnel_points(run):
    done = run(REAL / "tunnel_points_pso.yaml", ALONE, "optimizer=pso", "interval=none")
    assert over_persistence(done)[1] <= 1.05


def test_auto_on_the_tunnel_points_beats_persistence_by_forecasts_of_its_own(run):
    done = run(REAL / "tunnel_points_pso.yaml", *AUTO)
    ratios, tested = over_persistence(done), done.table("predictions").query("part == 'test'")
    assert ratios[1] < 0.995 and ratios[7] <= 1
    said = tested.pivot(index=["point", "row", "horizon"], columns="model", values="predicted")
    assert ((said["auto"] - said["persistence"]).abs() > 0.005).mean() > 0.8


def test_the_rods_start_at_their_last_lift(run, real_data):
    done = run(REAL / "rods_curves.yaml", ALONE)
    finals = done.table("final_settlement").query("method == 'asaoka'").set_index("point")
    assert finals["start"].to_dict() == {"E790M": "2015-05-23", "E990M": "2015-05-28"}
    assert finals.loc["E790M", "final"] == pytest.approx(1.79, abs=0.01)
    saved = geoml.load(done)
    assert saved.forecast(steps=3, data=real_data / "rods" / "*.csv").equals(
        saved.forecast(steps=3)
    )


def test_the_study_s_model_on_the_arch_dam(run):
    settings = ("dataset.target=CB2_236_196", "optimizer=cuckoo", "interval=none", ALONE)
    done = run(REAL / "arch_dam_cuckoo.yaml", *settings, NO_CURVE)
    scores = on_the_loads_alone(done).droplevel("target")
    assert scores["linear HST"] == pytest.approx(2.89, abs=0.05)
    assert scores.iloc[0] <= 1.25 * 2.89
    assert set(main_rows(done, "importance")["input"]) == {"Water_Level"}


def test_htt_and_its_intervals_on_the_arch_dam(run):
    settings = (HTT, "trend=true", "optimizer=none", "reducer=none", ALONE)
    done = run(REAL / "arch_dam_cuckoo.yaml", *settings, NO_CURVE)
    rows = main_rows(done, "predictions", part="test")
    assert on_the_loads_alone(done).iloc[0] <= 1.9
    crest = rows[rows["target"] == "CB2_236_196"]
    assert np.sqrt(np.mean((crest["predicted"] - crest["measured"]) ** 2)) <= 1.9
    for pooled in (rows, crest):
        covered, width = interval_figures(pooled)
        assert covered >= 0.85 and width <= 1.5


def test_auto_on_the_arch_dam(run):
    scores = on_the_loads_alone(run(REAL / "arch_dam_cuckoo.yaml", HTT, *AUTO, NO_CURVE))
    ratios = scores["auto"] / scores["linear HST"]
    assert ratios["CB2_236_196"] <= 0.65
    assert ratios["CB3_195_161"] <= 1


def test_the_arch_dam_s_untouched_readings_are_quiet_and_a_step_is_not(real_data, tmp_path, run):
    book = real_data / "arch-dam" / "ThemeA_data_fmt03.xlsx"
    frame = pd.read_excel(book, engine="calamine").rename(columns={"CB3_195_161": "y"})
    frame = frame[["Date", "y", "Water_Level", "Tb"]]
    earlier, later = frame[frame.Date < "2010"], frame[frame.Date.between("2010", "2013")]
    features = {"name": "htt", "level": "Water_Level", "datum": 196, "temperature": "Tb"}
    settings = {"features": features, "split": "time", "interval": 0.9}
    model = geoml.load(run(study(tmp_path, earlier, {"time": "Date"}, **settings)))
    assert (model.predict(later).dropna(subset="y").y_one_sided != "").mean() <= 0.05
    model.update(later.assign(y=later.y + (later.Date >= "2012-06")))
    checks = pd.read_csv(model.run / "checks.csv")
    assert checks.alarm[checks.time >= "2012-06"].iloc[0] == "jump"
    assert checks.alarm[checks.time < "2012-06"].notna().mean() <= 0.05
