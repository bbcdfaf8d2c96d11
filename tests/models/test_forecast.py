import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import geoml
from geoml.cli import app
from geoml.data.dataset import read_moment
from geoml.messages import InputError

DATES = pd.date_range("2024-01-01", periods=210)
RATES = {"A": -0.1, "B": -0.2}


def readings():
    rng, t = np.random.default_rng(0), np.arange(len(DATES))
    parts = [
        pd.DataFrame({"point": p, "date": DATES, "mm": np.cumsum(rng.normal(rate, 0.02, len(t)))})
        for p, rate in RATES.items()
    ]
    return pd.concat(parts, ignore_index=True)


def write(frame, layout, folder):
    """Save readings in a layout, and give the `dataset` block that reads them."""
    folder.mkdir()
    if layout == "files":
        for point, own in frame.groupby("point"):
            own.drop(columns="point").to_csv(folder / f"{point}.csv", index=False)
        return {"path": str(folder / "*.csv"), "time": "date", "target": "mm"}
    block = {"path": str(folder / "all.csv"), "time": "date"}
    if layout == "columns":
        frame.pivot(index="date", columns="point", values="mm").to_csv(block["path"])
        return block | {"target": list(RATES)}
    frame.to_csv(block["path"], index=False)
    return block | {"target": "mm", "point": "point"}


@pytest.fixture
def train(run, tmp_path):
    def trained(layout="long", frame=None, **settings):
        frame = readings() if frame is None else frame
        dataset = write(frame[frame["date"] < DATES[200]], layout, tmp_path / "old")
        config = {"dataset": dataset, "features": "lags", "learner": "ridge", "seeds": 1}
        (tmp_path / "c.yaml").write_text(yaml.safe_dump(config | settings), "utf-8")
        return run(tmp_path / "c.yaml").path

    return trained


def test_a_forecast_is_dated_and_its_intervals_widen(train):
    saved = geoml.load(train())
    table = saved.forecast(steps=60, limits=["30"])
    assert list(table)[:6] == ["point", "date", "horizon", "mm_predicted", "mm_lower", "mm_upper"]
    for point, own in table.groupby("point"):
        assert own["date"].tolist() == list(pd.date_range(DATES[200], periods=60))
        assert own["mm_predicted"].iloc[-1] == pytest.approx(260 * RATES[point], rel=0.03)
        widths = (own["mm_upper"] - own["mm_lower"]).to_numpy()
        assert (np.diff(widths) > -1e-9).all() and widths[-1] > 1.3 * widths[29]
    assert table.groupby("point")["mm_beyond_limit"].mean().to_dict() == {"A": 0, "B": 1}
    notes = " ".join(table.attrs["notes"])
    assert "coverage is untested" in notes and "false alarms" in notes
    assert len(saved.forecast(until="2024-07-21")) == 2 * 3


@pytest.mark.parametrize("layout", ["long", "columns", "files"])
def test_new_readings_move_the_origin_and_are_checked(train, tmp_path, layout):
    folder, new = train(layout), readings().query("date >= @DATES[200]")
    new.loc[(new["point"] == "B") & (new["date"] == DATES[-1]), "mm"] -= 3
    given = write(new.sample(frac=1, random_state=0), layout, tmp_path / "new")["path"]
    arguments = ["forecast", folder, "--steps", 2, "--data", given, "--out", tmp_path / "f.csv"]
    result = CliRunner().invoke(app, [str(argument) for argument in arguments])
    assert result.exit_code == 0, result.output
    assert "Abnormal readings at B" in result.output
    future, checked = (pd.read_csv(tmp_path / name) for name in ("f.csv", "f_checked.csv"))
    column = "B" if layout == "columns" else "mm"
    assert future["date"].iloc[-1] == "2024-07-30"
    assert future[f"{column}_predicted"].iloc[-1] == pytest.approx(new["mm"].iloc[-1], abs=1.5)
    assert checked[column].iloc[-1] == pytest.approx(new["mm"].iloc[-1])
    assert checked[f"{column}_abnormal"].iloc[-1] == "99%"


def test_what_new_data_leaves_out_or_revises_is_reported(train):
    saved, new = geoml.load(train(learner="persistence")), readings()[195:205].copy()
    assert "were corrected" not in " ".join(saved.forecast(steps=1, data=new).attrs["notes"])
    new.loc[199, "mm"] += 1
    table = saved.forecast(until="2024-07-20", data=new)
    notes = " ".join(table.attrs["notes"])
    assert "no later readings of B," in notes and "stored ones: A at 2024-07-18 (" in notes
    assert list(table["point"]) == ["A", "B", "B"] and "A were read up to 2024-07-20" in notes


@pytest.mark.parametrize("text", ["2024-05-03", "2024/5/3", "2024.5.3", "2024年5月3日"])
def test_a_typed_date_is_read_as_the_data_s_are(text):
    assert read_moment(text, True, "start") == (pd.Timestamp("2024-05-03") - pd.Timestamp(0)).days


def test_drivers_need_their_future_values(train):
    rain = np.random.default_rng(0).exponential(1, len(DATES))
    frame = pd.DataFrame({"point": "A", "date": DATES, "rain": rain, "mm": np.cumsum(rain)})
    lags = {"name": "lags", "count": 1, "drivers": ["rain"]}
    saved = geoml.load(train(frame=frame, features=lags, learner="linear"))
    with pytest.raises(InputError, match=r"future values of 'rain'.*2024-07-19"):
        saved.forecast(steps=3)
    plan = frame[200:].drop(columns="mm")
    assert np.allclose(saved.forecast(steps=10, data=plan)["mm_predicted"], frame["mm"][200:])
    with pytest.raises(InputError, match="lacks 2024-07-21"):
        saved.forecast(steps=10, data=plan.drop(202))


def test_a_curve_warns_of_a_new_load(train):
    frame = pd.DataFrame({"point": "A", "date": DATES, "fill": 3.0})
    frame["mm"] = 50 * -np.expm1(-np.arange(len(DATES)) / 90)
    saved = geoml.load(train(frame=frame, learner={"name": "asaoka", "load": "fill"}))
    assert saved.forecast(steps=1000)["mm_predicted"].iloc[-1] == pytest.approx(50, abs=1e-3)
    loaded = saved.forecast(steps=1, data=frame[200:202].assign(fill=5.0), limits=100)
    assert "from 3 to 5" in loaded["mm_limit_reason"].item()
    assert any("from 3 to 5" in note for note in loaded.attrs["notes"])


@pytest.mark.parametrize("day", ["MS", "ME"])
def test_monthly_readings_keep_their_day(train, day):
    months = pd.date_range("2020-01-01", periods=60, freq=day)
    frame = pd.DataFrame({"point": "A", "date": months[:40], "mm": np.arange(40) / 3})
    table = geoml.load(train(frame=frame, learner="persistence")).forecast(until="2024-12-31")
    assert table["date"].tolist() == list(months[40:])


def test_wrong_requests_are_refused(train):
    saved, new = geoml.load(train(learner="persistence")), readings()[200:205]
    for request, message in [
        ({}, "one of --steps and --until"),
        ({"steps": 1001}, "1 to 1000"),
        ({"until": "2100-01-01"}, "the limit is 1000"),
        ({"until": "2024-02-01"}, "past the last reading, 2024-07-18"),
        ({"until": "01/08/2024"}, "year first"),
        ({"steps": 1, "data": new.drop(columns="point")}, "needs a column 'point'"),
        ({"steps": 1, "data": new.drop(columns="mm")}, "no values under mm"),
        ({"steps": 1, "data": new.assign(date=range(5))}, "must hold dates"),
    ]:
        with pytest.raises(InputError, match=message):
            saved.forecast(**request)


@pytest.mark.parametrize("model", ["ridge", {"name": "grey", "start": "first"}])
def test_forecasting_does_not_import_scikit_learn(train, model):
    code = "import geoml, sys; geoml.load(sys.argv[1]).forecast(2); print('sklearn' in sys.modules)"
    command = [sys.executable, "-c", code, train(learner=model)]
    assert subprocess.check_output(command, encoding="utf-8").strip() == "False"
