"""`geoml status` on a synthetic site whose every point has a known story."""

import shutil

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml import InputError
from geoml.apply.status.look_ahead import assumed
from geoml.data.series import Series
from tests.monitoring import dam, settling
from tests.support import ROOT, invoke, study

DAYS = pd.date_range("2024-01-01", periods=80)
TODAY = DAYS[-1]
TRIGGERS = {"amber": 20, "red": 30, "amber_rate": 1, "red_rate": 2}
COLUMNS = """point target time latest rate status reason alarm reaches_red reaches_red_earliest
    previous change kind unit depth failure_expected failure_earliest"""


def readings():
    t = np.arange(80.0)
    courses = {
        "quiet": -3 + 0 * t,
        "=1+1": -4 + 0 * t,
        "<b>007": -5 + 0 * t,
        "steady": -0.3 * t,  # passes -30 after day 100
        "past": -0.5 * t,  # passed it after day 60
        "sudden": -2 - 2.5 * (t == 79),
        "stuck": -6 + 0 * t,
        "overdue": -3 + 0 * t[:70],
        "overdue and past": 35 + 0 * t[:70],
        "zeroed": -23.0 * (t < 79),
        "runaway": -8 - 0.02 * np.maximum(t - 64, 0) ** 2,
        "spiked": -3 - 5.0 * (t == 78),
    }
    rng, parts = np.random.default_rng(0), []
    for point, course in courses.items():
        y = (course + 0.05 + rng.normal(0, 0.01, len(course))).round(3)
        if point == "stuck":
            y[-10:] = y[-11]
        parts.append(pd.DataFrame({"time": DAYS[: len(y)], "point": point, "y": y}))
    return pd.concat(parts, ignore_index=True)


def trained(folder, frame, dataset, **settings):
    settings = {"split": "time", "interval": 0.9, **settings}
    return geoml.run(study(folder, frame, dataset, **settings), folder / "runs", jobs=1).path


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    roles = {"time": "time", "point": "point", "units": {"y": "mm"}, "interpolated": False}
    settings = {"features": "lags", "learner": "auto", "triggers": TRIGGERS}
    return trained(tmp_path_factory.mktemp("site"), readings(), roles, **settings)


@pytest.fixture(scope="module")
def model(run):
    return geoml.load(run)


@pytest.fixture(scope="module")
def status(model):
    return model.status(as_of="latest").set_index("point")


@pytest.mark.parametrize(
    ("point", "colour", "reason"),
    [
        ("quiet", "green", "within its triggers"),
        ("steady", "amber", "the value exceeds amber (20 either way)"),
        ("past", "red", "the value exceeds red (30 either way)"),
        ("sudden", "red", "the daily rate exceeds red (2 either way)"),
        ("stuck", "unknown", "stuck: 11 equal readings"),
        ("overdue", "unknown", "overdue: not read for 10 days"),
        ("overdue and past", "red", "overdue"),
        ("spiked", "green", "within its triggers"),
    ],
)
def test_each_point_has_its_status_and_reason(status, point, colour, reason):
    assert status.loc[point, "status"] == colour
    assert reason in status.loc[point, "reason"]


def test_the_worst_come_first_with_their_figures(status):
    order = status["status"].map(["red", "amber", "unknown", "green"].index)
    assert order.is_monotonic_increasing
    steady = status.loc["steady"]
    assert steady["time"] == TODAY
    assert steady[["latest", "rate"]].tolist() == pytest.approx([-23.65, -0.3], abs=0.05)
    assert status.loc["sudden", "alarm"] == "jump"


def test_the_dates_of_reaching_red(status):
    expected, earliest = status.loc["steady", ["reaches_red", "reaches_red_earliest"]]
    assert abs(expected - (DAYS[0] + pd.Timedelta(days=101))) <= pd.Timedelta(days=2)
    assert TODAY < earliest <= expected
    assert status.loc["past", "reaches_red"] == DAYS[61]
    assert pd.isna(status.loc["quiet", "reaches_red"])
    # At 2.5 a day from -4.45, whatever the forecaster makes of one reading.
    assert status.loc["sudden", "reaches_red_earliest"] <= TODAY + pd.Timedelta(days=11)


def test_a_point_is_not_green_if_forecast_would_not_call_it_clear(model):
    loose = {"amber_rate": 99, "red_rate": 99}
    found = model.status(as_of="latest", amber=23.8, red=23.8, **loose).set_index("point")
    assert found.loc["steady", ["status", "reason"]].tolist() == [
        "amber",
        "the next reading may exceed red",
    ]
    assert (
        model.status(as_of="latest", **loose).set_index("point").loc["zeroed", "status"]
        == "unknown"
    )


def test_a_runaway_point_is_amber_only_when_red_is_near(model, status):
    assert status.loc["runaway", ["status", "alarm"]].tolist() == ["green", "accelerating"]
    near = model.status(as_of="latest", amber=15, red=15).set_index("point").loc["runaway"]
    assert near["status"] == "amber"
    assert near["reason"].startswith("at this pace")


def test_as_of_a_later_day_all_are_overdue_and_of_an_earlier_one_nothing_later_counts(model):
    assert "green" not in set(model.status(as_of="2024-04-20")["status"])
    earlier = model.status(as_of=DAYS[40]).set_index("point")
    assert (earlier["time"] == DAYS[40]).all()
    assert earlier.loc[["stuck", "overdue", "sudden"], "status"].eq("green").all()
    assert abs(earlier.loc["past", "reaches_red"] - DAYS[61]) <= pd.Timedelta(days=2)
    with pytest.raises(InputError, match="before the first reading"):
        model.status(as_of="2020-01-01")


def test_no_point_drops_out_of_a_table_of_triggers_or_of_the_model(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    text = "Triggers, revision B\n\n测点,预警值,控制值\nQUIET,2,-4:10\nsteady,,50\nlost,20,30\n"
    (copy / "mine.csv").write_text(text, "gbk")
    config = (copy / "config.yaml").read_text("utf-8")
    start, end = config.index("triggers:"), config.index("ablation:")
    (copy / "config.yaml").write_text(
        f"{config[:start]}triggers: mine.csv\n{config[end:]}", "utf-8"
    )
    found = geoml.load(copy).status(as_of="latest").set_index("point")
    assert set(found.index) == {*readings()["point"], "lost"}
    colours = found.loc[["quiet", "steady", "lost", "past"], "status"]
    assert colours.tolist() == ["amber", "green", "unknown", "unknown"]
    assert found.loc[["lost", "past"], "reason"].tolist() == [
        "it has no readings",
        "it has no triggers",
    ]
    assert (
        geoml.load(copy).status(as_of="latest", red=22).set_index("point").loc["steady", "status"]
        == "red"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"red_rate": "fast"}, "--red-rate: found 'fast'"),
        ({"amber": 30, "red": 20}, "are they swapped"),
        ({"triggers": pd.DataFrame({"point": ["quiet"], "red": ["x"]})}, "red: found 'x'"),
        ({"triggers": pd.DataFrame({"point": ["quiet"] * 2, "red": [1, 2]})}, "Keep one"),
        ({"triggers": pd.DataFrame({"point": ["quiet"], "red (m)": [0.03]})}, "Give mm"),
        ({"triggers": pd.DataFrame({"point": ["quiet"], "red_rate (mm/week)": [7]})}, "mm a day"),
        (
            {"triggers": pd.DataFrame({"point": ["quiet"], "limit": [1]})},
            "head it amber, orange, red",
        ),
    ],
)
def test_wrong_triggers_are_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        model.status(as_of="latest", **options)


def test_a_value_falls_below_a_lower_trigger(model):
    found = model.status(as_of="latest", amber="6:", red="5:").set_index("point")
    assert found.loc["quiet", "reason"].split("; ")[0] == "the value falls below red (at least 5)"


def test_triggers_may_have_units_and_two_sides(model, status):
    typed = {"amber": "±20 mm", "red": "+30/-30", "amber_rate": "1 mm/d", "red_rate": "2 mm"}
    assert list(model.status(as_of="latest", **typed).status) == list(status.status)
    with pytest.raises(InputError, match="--red-rate: 'y' is in mm/d, not mm/h"):
        model.status(as_of="latest", red_rate="2 mm/h")


def test_a_reading_past_red_under_a_mistyped_date_is_named(run, tmp_path):
    model = geoml.load(shutil.copytree(run, tmp_path / "run"))
    typed = {"time": ["2023-03-21", "2025-03-21"], "point": ["quiet", "=1+1"], "y": [-31, -3.95]}
    found = model.update(pd.DataFrame(typed)).status(as_of="latest").set_index("point")
    assert found.loc[["=1+1", "<b>007"], "status"].tolist() == ["unknown", "green"]
    quiet = found.loc["quiet"]
    assert quiet["status"] == "red"
    assert "-31 (2023-03-21)" in quiet["reason"]


def test_the_command_writes_all_three_files_and_names_stay_text(run, status, tmp_path):
    files = [tmp_path / f"status.{kind}" for kind in ("csv", "xlsx", "html")]
    result = invoke(
        "status", run, "--as-of", "latest", *(word for file in files for word in ("--out", file))
    )
    assert result.exit_code == 0
    assert result.output.index("past") < result.output.index("steady")
    for table in pd.read_csv(files[0]), pd.read_excel(files[1], engine="calamine"):
        assert list(table) == COLUMNS.split()
        assert table["status"].tolist() == status["status"].tolist()
    assert "=1+1" in set(table["point"])
    page = files[2].read_text("utf-8")
    assert "&lt;b&gt;007" in page
    assert status["failure_expected"].dropna().index.tolist() == ["runaway"]
    assert page.count("<figure") == len(status) + 1  # and its inverse velocity
    assert (
        invoke("status", run, "--as-of", "latest", "--out", files[2], "--lang", "zh").exit_code == 0
    )
    assert "逾期未测" in files[2].read_text("utf-8")
    assert (
        "end its name in .html"
        in invoke("status", run, "--as-of", "latest", "--out", tmp_path / "a.pdf").output
    )


def test_a_dam_is_expected_to_repeat_its_season(tmp_path):
    frame = dam()[["time", "level", "y"]]
    frame["y"] += np.random.default_rng(0).normal(0, 0.02, len(frame))
    features = {"name": "hst", "level": "level", "datum": 100}
    model = geoml.load(trained(tmp_path, frame, {"time": "time"}, features=features))
    found = model.status(as_of="latest", red=":4").iloc[0]
    coming = dam(1465)[1100:].query("y > 4")["time"].min()
    assert found["status"] == "green"
    table = pd.DataFrame({"point": ["Y", "toe"], "red (mm)": [":4", 1]})
    assert model.status(as_of="latest", triggers=table)["status"].tolist() == ["unknown", "green"]
    assert found["reaches_red_earliest"] <= coming
    assert abs(found["reaches_red"] - coming) < pd.Timedelta(days=45)


def test_a_curves_report_renews_the_final_settlement_from_the_updates(tmp_path):
    frame, curve = settling(noise=0).round(4), {"name": "exponential", "start": "first"}
    run = trained(tmp_path, frame[:60], {"time": "time"}, learner=curve)
    geoml.load(run).update(frame[60:])
    for name in ("status.xlsx", "status.html"):
        assert (
            invoke(
                "status", run, "--as-of", "latest", "--red", 18, "--out", tmp_path / name
            ).exit_code
            == 0
        )
    page = (tmp_path / name).read_text("utf-8")
    assert ">17.24</td><td" in page[page.index("<h2>Final settlement") :]
    assert geoml.load(run).status(as_of="latest", red=18)["reaches_red"][0] == np.ceil(
        50 * np.log(10)
    )


def test_a_table_of_cases_has_no_status(tmp_path):
    run = geoml.run(study(tmp_path), tmp_path / "runs", jobs=1)
    with pytest.raises(InputError, match="status is for monitoring"):
        geoml.load(run).status(as_of="latest", red=1)


def test_an_announced_storm_leaves_no_point_green(tmp_path):
    faults, lags = ROOT / "tests" / "faults", {"name": "lags", "drivers": ["Rain"]}
    frame, roles = pd.read_csv(faults / "rain.csv"), {"time": "Date", "target": "Movement"}
    model = geoml.load(trained(tmp_path, frame, roles, features=lags, learner="auto"))
    before = model.status(as_of="latest", red=300)
    assert before["status"][0] == "green"
    assert "Forecasts take Rain" in before.attrs["notes"][0]
    after = model.update(faults / "rain_storm.csv").status(as_of="latest", red=300).iloc[0]
    assert after["status"] == "unknown"
    assert "'Rain' is outside the training range" in after["reason"]


def test_a_storm_is_not_assumed_to_last_but_a_high_reservoir_is():
    days, rng = np.arange(1100.0), np.random.default_rng(0)
    rain, level = rng.exponential(2, 1100), 10 * np.sin(days / 58.1) + days / 100
    rain[-1] = 90
    coming = np.array([1099.0, 1101, 1102])
    assert assumed(Series("", days, rain), coming, (0, 20))[0] == pytest.approx([90, 3, 3], abs=7)
    assert assumed(Series("", days, level), coming, (-10, 30)) == pytest.approx(level[-1], abs=0.7)


def test_a_forecast_that_ends_in_the_past_is_clear_only_if_today_is_too(tmp_path):
    t, rng = np.arange(80.0), np.random.default_rng(0)
    # Both were last read on day 49. One passes 18 on day 60, unseen.
    courses = {"read": 3 + 0 * t, "still": 3 + 0 * t[:50], "sinking": 0.3 * t[:50]}
    frame = pd.concat(
        pd.DataFrame({"time": DAYS[: len(y)], "point": point, "y": y + rng.normal(0, 0.01, len(y))})
        for point, y in courses.items()
    )
    roles = {"time": "time", "point": "point", "interpolated": False}
    run = trained(tmp_path, frame, roles, features="lags", learner="auto")
    future = geoml.load(run).forecast(steps=2, limits=["18"]).groupby("point").last()
    assert future.loc["sinking", "y_upper"] < 18
    assert future["y_beyond_limit"].to_dict() == {"read": False, "sinking": True, "still": False}
    assert future.loc["sinking", "y_limit_reason"] == (
        "cannot tell: not read since 2024-02-19, and may have exceeded the limit by 2024-03-20"
    )


def test_forecasting_in_parts_changes_no_status(model, status, monkeypatch):
    monkeypatch.setattr("geoml.models.series.model.ROWS_AT_ONCE", 500)
    pd.testing.assert_frame_equal(model.status(as_of="latest").set_index("point"), status)
