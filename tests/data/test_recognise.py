from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from geoml.data.load import load_dataset
from geoml.data.profile import computed_from
from geoml.data.recognise import propose
from geoml.data.settings import DatasetSettings
from geoml.messages import InputError

ROWS = np.arange(60)
DAYS = pd.date_range("2024-01-01", periods=60)


@pytest.fixture
def proposed(write):
    """What init proposes for a wandering target beside some columns."""

    def proposed(columns, target="y", inputs=2):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(rng.normal(size=(60, inputs)).round(2), columns=[*"ab"][:inputs])
        frame = frame.assign(**columns, y=rng.normal(size=60).cumsum().round(2))
        settings = DatasetSettings(path=write(frame.to_csv(index=False)), target="y")
        return propose(settings.model_copy(update={"target": tuple(filter(None, [target]))}))

    return proposed


@pytest.mark.parametrize(
    ("name", "values", "rings", "drives"),
    [
        ("Ring#", 20 + 5 * ROWS, 60, 1),
        ("环号", ROWS % 30, 60, 2),
        ("管片号码", 900 - ROWS, 60, 1),
        ("ring_no", ROWS // 3, 20, 1),
        ("里程", [f"DK3+{20 + 1.5 * i:05.1f}" for i in ROWS], 60, 1),
        ("Where", [f"K{i // 10}+{i % 10}00" for i in ROWS], 60, 1),
        ("桩号", 1200 + 1.5 * ROWS, 60, 1),
        ("Chainage (m)", np.random.default_rng(0).permutation(60) * 1.2, 60, 1),
    ],
)
def test_positions(proposed, name, values, rings, drives):
    found = proposed({name: values, "Logged": DAYS[0] + pd.to_timedelta(ROWS, "h")})
    assert (found.settings.along, found.settings.inputs) == (name, ("a", "b"))
    assert (len(found.data.frame), found.data.frame[found.data.drive].nunique()) == (rings, drives)


@pytest.mark.parametrize("name", ["No", "Sample", "序号", "桩号", "Station"])
def test_an_id_is_no_position(proposed, name):
    found = proposed({name: ROWS + 1})
    assert (found.settings.along, found.settings.inputs) == (None, ("a", "b"))


def test_twin_tunnels_and_a_second_position(proposed):
    rings = ROWS // 2
    found = proposed(
        {"里程": rings * 1.5, "环号": rings, "Which": [*"LR"] * 30, "Date": DAYS[rings]}
    )
    assert (found.settings.along, found.settings.drive) == ("环号", "Which")
    assert found.settings.inputs == ("a", "b")


def test_dates_show_that_the_newest_ring_stands_first(proposed):
    assert proposed({"Ring": ROWS[::-1], "Date": DAYS[::-1]}).data.frame["Ring"][0] == 0
    assert proposed({"Ring": ROWS[::-1], "Date": DAYS}).data.frame["Ring"][0] == 59


def test_sections_and_troughs_are_no_drives(proposed):
    sections = [f"K1+{i % 6}00" for i in ROWS]
    assert proposed({"里程": sections, "Date": DAYS[ROWS // 6]}).settings.point == "里程"
    machine = {"Ring": ROWS // 6, "Point": [*"PQRSTU"] * 10, "Date": DAYS[ROWS // 6]}
    assert proposed(machine).settings.point == "Point"
    troughs = proposed({"Chainage": sections, "Offset (m)": ROWS // 6 * 2.5 - 10})
    assert (troughs.settings.group, len(troughs.data.frame)) == (("Chainage",), 60)


HOURS = DAYS[0] + pd.to_timedelta(6 * ROWS, "h")
MONTHS = pd.date_range("2015-01-01", periods=60, freq="MS")


@pytest.mark.parametrize(
    ("columns", "times"),
    [
        ({"Date": HOURS.date, "Time": HOURS.strftime("%H:%M")}, HOURS),
        ({"日期": HOURS.date, "时": HOURS.hour}, HOURS),
        ({"Year": HOURS.year, "Month": HOURS.month, "Day": HOURS.day, "Hour": HOURS.hour}, HOURS),
        ({"timestamp": 1704067200 + 21600 * ROWS}, HOURS),
        ({"年": MONTHS.year, "月": MONTHS.month}, MONTHS),
        ({"Month": [float(f"{m.year}.{m.month}") for m in MONTHS]}, MONTHS),
        ({"Year": 1960 + ROWS}, pd.date_range("1960", periods=60, freq="YS")),
        ({"Elapsed time (h)": 6 * ROWS}, ROWS / 4),
        ({"t (h)": 12 * ROWS}, ROWS / 2),
    ],
)
def test_times(proposed, columns, times):
    found = proposed(columns, inputs=0)
    assert (found.series, found.data.point) == (True, None)
    assert found.data.frame[found.data.time].tolist() == list(times)


def test_years_that_cases_share_are_an_input(proposed):
    settings = proposed({"Year": 2000 + ROWS // 6}).settings
    assert (settings.time, settings.inputs) == (None, ("a", "b", "Year"))


@pytest.mark.parametrize("days", [ROWS // 4, ROWS])
def test_a_point_is_a_section_and_a_gauge(proposed, days):
    columns = {"Date": DAYS[days], "Section": [*"KKLL"] * 15, "Gauge": [1, 2] * 30}
    assert proposed(columns).settings.point == ("Section", "Gauge")
    assert proposed(columns | {"Gauge": [*"ABCD"] * 15}).settings.point == "Gauge"


@pytest.mark.parametrize("target", ["DB*", None])
def test_a_wide_sheet(proposed, target):
    found = proposed({"Date": DAYS} | {f"DB-{k}": np.sqrt(ROWS) * k for k in (1, 2, 10)}, target)
    assert (found.settings.target, found.series) == (("DB-1", "DB-2", "DB-10"), True)


def test_a_column_that_some_files_lack_is_named(write):
    write("x,z,y\n1.5,2,3.5\n2,1,4\n", "site/a.csv")
    folder = write("x,y\n3.5,1\n4,2.5\n", "site/b.csv").parent
    assert propose(DatasetSettings(path=folder / "*.csv", target="y")).left_out == {
        "z": "not in b.csv"
    }


FAULTS = Path(__file__).parents[1] / "faults"


def proposal_for(path, target):
    return propose(DatasetSettings(path=path, target=target))


@pytest.mark.parametrize("target", ["East (mm)", "Up (mm)"])
def test_a_noisy_gnss_mark_is_a_series(target):
    found = proposal_for(FAULTS / "gnss_noisy.csv", target)
    assert found.series
    assert "another direction" in found.left_out["North (mm)"]


@pytest.mark.parametrize(("effect", "series"), [(0, True), (3, False)])
@pytest.mark.parametrize("inputs", [2, 6])
def test_daily_rows_are_readings_unless_other_columns_explain_them(write, inputs, effect, series):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(60, inputs)), columns=[*"abcdfg"][:inputs])
        frame = frame.assign(y=effect * frame["a"] + rng.normal(size=60)).round(2).assign(Date=DAYS)
        assert proposal_for(write(frame.to_csv(index=False)), "y").series == series


def test_an_inclinometer_is_a_point_with_depths(write):
    found = proposal_for(FAULTS / "inclinometer.csv", "Displacement (mm)")
    assert (found.series, found.data.frame[found.data.point].nunique()) == (True, 4)
    one = pd.read_csv(FAULTS / "inclinometer.csv")
    two = pd.concat([one.assign(Hole="A"), one.assign(Hole="B")])
    found = proposal_for(write(two.to_csv(index=False)), "Displacement (mm)")
    assert (found.series, found.settings.point, found.settings.depth) == (True, "Hole", "Depth (m)")


def test_boreholes_that_were_each_logged_on_one_day_are_no_series(proposed):
    holes = [f"B{k}" for k in ROWS // 6]
    found = proposed({"Date": DAYS[ROWS // 6], "Borehole": holes, "Depth (m)": 1.5 * (ROWS % 6)})
    assert (found.series, found.settings.group) == (False, ("Borehole",))


@pytest.mark.parametrize("sheets", [False, True])
@pytest.mark.parametrize("survey", ["a survey", "survey"])
def test_a_log_is_joined_to_its_survey(write, sheets, survey):
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"环片号码": 100 + ROWS // 3, "日期": DAYS[ROWS // 3].astype(str)})
    log = log.assign(推力=rng.normal(9e3, 500, 60).round(), 土压=rng.normal(2, 0.2, 60).round(2))
    levels = pd.DataFrame({"环片号码": range(118, 99, -2), "日期": DAYS[:10].astype(str)})
    levels = levels.assign(沉降=rng.normal(-9, 3, 10).round(1), 速率=rng.random(10).round(2))
    tables = {"log": log, survey: levels}
    if sheets:
        path = write({name: [list(t), *t.to_numpy().tolist()] for name, t in tables.items()})
    else:
        files = [write(t.to_csv(index=False), f"drive/{name}.csv") for name, t in tables.items()]
        path = files[0].parent / "*.csv"
    found = proposal_for(path, "沉降")
    assert (found.settings.along, found.settings.inputs) == ("环片号码", ("推力", "土压"))
    rings = load_dataset(found.settings).frame.set_index("环片号码")
    assert rings.index.tolist() == list(range(100, 120))
    assert rings["沉降"].dropna().to_dict() == levels.set_index("环片号码")["沉降"].to_dict()
    assert np.allclose(rings["推力"], log.groupby("环片号码")["推力"].mean())


def test_the_specimens_of_a_mean_strength_are_no_inputs():
    path, target = FAULTS / "triplicate.csv", "Mean UCS (kPa)"
    assert proposal_for(path, target).settings.inputs == ("Cement (%)", "Water (%)", "Age (d)")
    with pytest.raises(InputError, match=r"worked out from UCS1 \(kPa\), UCS2 \(kPa\), UCS3"):
        load_dataset(DatasetSettings(path=path, target=target))


@pytest.mark.parametrize("how", ["mean", "median", "min", "max", "sum", "difference", "measured"])
def test_a_target_that_is_worked_out_from_inputs_is_found(write, how):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        rows, count = rng.integers(15, 40), rng.integers(3, 7)
        dose = rng.uniform(2, 20, rows).round(1)
        tests = pd.DataFrame(80 * dose[:, None] * rng.lognormal(0, 0.2, (rows, count))).round()
        tests = tests.add_prefix("test ").iloc[:, : 2 if how == "difference" else count]
        if how == "measured":
            y = 80 * dose * rng.lognormal(0, 0.2, rows)
        else:
            y = tests["test 0"] - tests["test 1"] if how == "difference" else tests.agg(how, axis=1)
        path = write(tests.assign(dose=dose, y=np.round(y)).to_csv(index=False))
        data = load_dataset(DatasetSettings(path=path, target="y", inputs=["dose", *tests]))
        assert computed_from(data, "y") == ([] if how == "measured" else list(tests))


def test_the_target_s_parts_and_copies_are_found_in_another_unit(write):
    rng = np.random.default_rng(0)
    dose = rng.uniform(2, 20, 25).round(1)
    tests = pd.DataFrame(80 * dose[:, None] * rng.lognormal(0, 0.3, (25, 3))).round()
    tests = tests.add_prefix("test ").add_suffix(" (kPa)")
    mean = tests.mean(axis=1)
    columns = {"dose": dose, "q (MPa)": (mean / 1000).round(2), "q (psi)": (mean / 6.895).round(-1)}
    frame = tests.assign(**columns, copy=columns["q (MPa)"])
    found = proposal_for(write(frame.to_csv(index=False)), "q (MPa)")
    assert set(found.left_out) == {*tests, "q (psi)", "copy"}


def test_dated_tests_in_the_order_of_their_design_are_no_series(write):
    frame = pd.read_csv(next(FAULTS.rglob("lab24.csv"))).assign(Date=DAYS[:24])
    assert not proposal_for(write(frame.to_csv(index=False)), "UCS (kPa)").series


def test_a_position_file_is_a_series():
    found = proposal_for(FAULTS / "files/gnss_preamble.pos", "dU")
    assert (found.series, found.settings.time, len(found.data.frame)) == (True, "*YYYYMMDD", 60)
