"""Daily use of a model of synthetic monitoring points: `update`, its alarms, and `forecast`."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

import geoml
from geoml.apply.checks import checks_table
from geoml.store import updates
from tests.support import ROOT, invoke

DATES = pd.date_range("2024-01-01", periods=110)
TRAINED = DATES[80]
RAIN = pd.DataFrame({"Date": DATES, "Rain": np.random.default_rng(9).exponential(2, 110).round(1)})


def site(points="ABCD"):
    """Points that creep, and move with the rain."""
    rng, course = np.random.default_rng(0), -np.cumsum(0.02 + 0.01 * RAIN["Rain"])
    parts = [
        pd.DataFrame({"Point": point, "Date": DATES, "mm": course + rng.normal(0, 0.05, 110)})
        for point in points
    ]
    return pd.concat(parts, ignore_index=True).round({"mm": 3})


def trained(folder, features):
    site().merge(RAIN).query("Date < @TRAINED").to_csv(folder / "site.csv", index=False)
    dataset = {"path": "site.csv", "time": "Date", "point": "Point", "target": "mm"}
    config = {"dataset": dataset, "features": features, "learner": "auto", "seeds": 1}
    (folder / "c.yaml").write_text(yaml.safe_dump(config), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("geoml.report.page.write_report", lambda run: None)
        return geoml.run(folder / "c.yaml", folder / "runs", 1).path


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("plain"), "lags")


@pytest.fixture(scope="module")
def driven(tmp_path_factory):
    lags = {"name": "lags", "count": 1, "drivers": ["Rain"]}
    return trained(tmp_path_factory.mktemp("driven"), lags)


@pytest.fixture
def copy(tmp_path):
    return lambda run, name="run": geoml.load(shutil.copytree(run, tmp_path / name))


def assert_same(one, other, **request):
    pd.testing.assert_frame_equal(one.forecast(7, **request), other.forecast(7, **request))
    said = ["point", "place", "measured", "predicted", "lower", "upper", "alarm"]
    ledgers = (each.saved.targets["mm"].ledger for each in (one, other))
    records = (ledger.readings[said].reset_index(drop=True) for ledger in ledgers)
    pd.testing.assert_frame_equal(*records)


def test_thirty_daily_updates_leave_the_same_model_as_one(plain, copy):
    new = site("ABCDE").query("Date >= @TRAINED and (Point != 'E' or Date >= @DATES[95])")
    new = new.sample(frac=0.9, random_state=0)
    new.loc[(new["Point"] == "B") & (new["Date"] >= DATES[90]), "mm"] -= 3
    daily = copy(plain, "daily")
    for _, today in new.groupby("Date"):
        daily = daily.update(today)
    at_once = copy(plain).update(new)
    assert len(updates.updates(daily.run)) == 30
    assert_same(geoml.load(daily.run), geoml.load(at_once.run))
    checks = (
        checks_table(each.saved).set_index(["point", "time"]).sort_index()
        for each in (daily, at_once)
    )
    pd.testing.assert_frame_equal(*checks, check_dtype=False)


@pytest.mark.parametrize("form", ["sheets", "rain first", "readings first"])
def test_readings_and_drivers_may_come_apart(driven, copy, tmp_path, form):
    readings, rain = site().query("@TRAINED <= Date < @DATES[100]"), RAIN[80:100]
    apart = copy(driven, "apart")
    if form == "sheets":
        with pd.ExcelWriter(tmp_path / "today.xlsx") as book:
            readings.to_excel(book, sheet_name="Levels", index=False)
            rain.to_excel(book, sheet_name="Weather", index=False)
        apart = apart.update(tmp_path / "today.xlsx")
    else:
        first, second = (rain, readings) if form == "rain first" else (readings, rain)
        apart = apart.update(first).update(second)
    assert_same(apart, copy(driven).update(readings.merge(rain)), data=RAIN[100:])
    assert len(checks_table(apart.saved)) == len(readings)


def test_a_new_point_gets_the_rain_that_came_before_its_first_reading(driven, copy):
    readings, rain = site("ABCDE").query("@TRAINED <= Date < @DATES[100]"), RAIN[80:100]
    apart = copy(driven, "apart").update(rain).update(readings)
    assert_same(apart, copy(driven).update(readings.merge(rain)), data=RAIN[100:])


def test_a_point_with_three_readings_borrows_its_band(plain, copy):
    new = site("ABCDE").query("Date >= @TRAINED and (Point != 'E' or Date >= @DATES[107])")
    model = copy(plain).update(new)
    assert "New points: E." in " ".join(model.notes)
    found = model.forecast(1, limits=30).set_index("Point")
    widths = found["mm_upper"] - found["mm_lower"]
    assert 0.5 < widths["E"] / widths["A"] < 3
    assert found["mm_predicted"]["E"] == pytest.approx(found["mm_predicted"]["A"], abs=0.25)


def test_a_record_of_under_a_year_gives_the_season_no_weight(plain):
    weights = pd.read_csv(plain / "portfolio.csv")
    assert "season" not in set(weights["member"])
    assert np.allclose(weights.groupby(["point", "horizon"])["weight"].sum(), 1)


def test_update_tells_a_bad_reading_a_step_and_a_moved_benchmark(plain, copy, tmp_path):
    run, new = copy(plain).run, site().query("Date >= @TRAINED")

    def morning(day, **moved):
        today = new[new["Date"] == DATES[day]]
        today = today.assign(mm=today["mm"] + today["Point"].map(moved).fillna(0))
        today.to_csv(tmp_path / "today.csv", index=False)
        return " ".join(invoke("update", run, tmp_path / "today.csv").output.split())

    assert morning(80, A=2, B=-2).count("the next reading will show whether it lasts") == 2
    told = morning(81, B=-2)
    assert "A: a single bad reading at 2024-03-21" in told and "B: a lasting step of -" in told
    assert "moved together" not in told + morning(82, B=-2)
    assert "A, B, C, D moved together at 2024-03-24" in morning(83, A=1, B=-1, C=1, D=1)
    checks = pd.read_csv(run / "checks.csv").query("alarm == 'jump' and time < '2024-03-24'")
    assert checks["size"].round().tolist() == [2, -2] and set(checks["since"]) == {"2024-03-21"}


def test_one_suspect_reading_does_not_carry_a_forecast(plain):
    last = site().query("Date == @TRAINED")
    found = geoml.load(plain).forecast(3, data=last.assign(mm=[20, *last["mm"][1:]]), limits=10)
    own, level = found[found["Point"] == "A"], last["mm"].iloc[0]
    assert (own["mm_lower"] < level).all() and (own["mm_upper"] > 19.5).all()
    assert np.allclose(own["mm_predicted"], level, atol=0.6) and own["mm_beyond_limit"].all()


@pytest.mark.parametrize(("days", "stored"), [(2, False), (5, False), (8, True), (20, False)])
def test_a_point_that_runs_away_is_never_clear(plain, copy, stored, days):
    """Its forecast is far from the limit, but nothing vouches for that forecast any more."""
    new = site().query("@TRAINED <= Date < @DATES[80 + @days]")
    new.loc[new["Point"] == "A", "mm"] -= np.cumsum(1.2 ** np.arange(days))
    model = copy(plain).update(new) if stored else geoml.load(plain)
    found = model.forecast(3, data=None if stored else new, limits=100_000)
    doubted = found.groupby("Point")["mm_beyond_limit"].mean()
    assert doubted["A"] == 1 and doubted["B"] == 0


def test_a_point_a_sheet_that_ends_with_a_zero_keeps_both_levels(tmp_path, run):
    sheets = ROOT / "tests" / "faults" / "sheets.xlsx"
    dataset = {"path": str(sheets), "time": "Date", "point": "sheet", "ignore_sheets": "W2"}
    config = {"dataset": dataset | {"target": "Reading"}, "features": "lags", "learner": "auto"}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(config), "utf-8")
    found = geoml.load(run(tmp_path / "c.yaml")).forecast(1, limits=30).iloc[-1]
    assert found["Reading_predicted"] == pytest.approx(-23, abs=1.5)
    assert found["Reading_lower"] < -23 and found["Reading_upper"] > -0.5
    assert found["Reading_beyond_limit"]


def test_a_stuck_point_is_never_clear(plain):
    new = site().query("Date >= @TRAINED")
    new.loc[(new["Point"] == "C") & (new["Date"] > DATES[95]), "mm"] = -4.0
    found = geoml.load(plain).forecast(1, data=new, limits=30).set_index("Point")
    assert found["mm_beyond_limit"].tolist() == [False, False, True, False]
    assert found["mm_limit_reason"]["C"].startswith("cannot tell: stuck")


def test_a_new_column_is_a_new_point(tmp_path, run):
    wide = site(["测点1", "测点2", "测点3", "测点4", "测点5"]).pivot(index="Date", columns="Point")[
        "mm"
    ]
    wide.loc[:TRAINED, "测点4"] = np.nan  # its column was there, but empty; 3 is not wanted
    wide[:80].drop(columns="测点5").to_csv(tmp_path / "site.csv")
    dataset = {"path": "site.csv", "time": "Date", "target": ["测点1", "测点2"]}
    config = {"dataset": dataset, "features": "lags", "learner": "auto", "seeds": 1}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(config), "utf-8")
    model, rows = geoml.load(run(tmp_path / "c.yaml")), wide.assign(气温=20).reset_index()
    assert model.forecast(1, data=rows, limits=1)["测点5_beyond_limit"].all()
    notes = " ".join(model.update(rows[:100]).notes)
    assert "New points: 测点4, 测点5." in notes and "new columns 气温 are" in notes
    model = model.update(rows[["Date", "测点5"]])
    found = model.status(amber=["1", "测点4=9"], red=30, as_of="latest").set_index("point")
    assert sorted(found.index) == ["测点1", "测点2", "测点4", "测点5"]
    assert found.loc["测点5", ["latest", "status"]].tolist() == [wide["测点5"].iloc[-1], "amber"]


def test_a_moved_benchmark_that_was_corrected_is_not_held_against_the_model(plain, copy):
    new = site().query("@TRAINED <= Date < @DATES[85]")
    shifted = new.assign(mm=new["mm"] - 3 * (new["Date"] > TRAINED) + 9 * (new["Date"] > DATES[82]))
    model = copy(plain).update(shifted)
    assert "clearly worse" not in " ".join(model.notes)
    notes = " ".join(model.update(new).notes)
    assert "16 rows were corrected" in notes and "(+8)" in notes and "clearly worse" not in notes


def test_update_holds_a_mistyped_year_but_not_a_survey_that_resumes(plain, copy):
    today = site().query("Date == @TRAINED").assign(Date=pd.Timestamp("2025-03-21"))
    model = copy(plain).update(today)
    assert "4 rows are held" in " ".join(model.notes) and "A at 2025-03-21" in " ".join(model.notes)
    assert set(model.forecast(1).Date) == {TRAINED}
    model = model.update(today.assign(Date=pd.Timestamp("2025-03-22")))
    assert set(checks_table(model.saved)["state"]) == {"accepted"}
