"""Files as loggers and surveyors write them. Those in tests/faults/files are made up."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml.data.load import load_dataset
from geoml.data.new_rows import new_rows
from geoml.data.recognise import propose
from geoml.data.settings import DatasetSettings
from geoml.messages import InputError
from tests.support import invoke

DAYS = [f"2024-03-{day:02}" for day in range(1, 9)]


@pytest.fixture
def files(faults):
    return faults / "files"


def recognised(path, target, **keys):
    """The readings, as `run` gets them from the config that `init` writes."""
    proposal = propose(DatasetSettings(path=path, target=target, **keys))
    assert proposal.series
    return load_dataset(proposal.settings.model_copy(update={"inputs": ()}), with_inputs=False)


def as_new(source, data):
    optional = {data.targets[0]: "number"} | ({data.point: "text"} if data.point else {})
    return new_rows(source, {data.time: "time"}, optional, data.layout)


@pytest.mark.parametrize(
    ("name", "target", "first", "step", "shape", "gaps"),
    [
        ("two_digit_years.csv", "Crest", "1962-01-15", "91D", (1, 60), 0),
        ("nul_padding.csv", "Crack", "2024-03-01", "D", (1, 50), 0),
        ("toa5_7999.dat", "Pore_Avg", "2024-03-01", "h", (1, 60), 3),
        ("toa5_inf.dat", "Pore_Avg", "2024-03-01", "h", (1, 60), 2),
        ("toa5_short.dat", "Pore_Avg", "2024-03-01", "h", (1, 60), 0),
        ("zh_pm.csv", "水位", "2024-03-14", "h", (1, 60), 0),
        ("a_m_p_m.csv", "Nivel", "2024-03-14", "h", (1, 60), 0),
        ("hec_dates.csv", "Level", "2024-03-01 01:00", "h", (1, 60), 0),
        ("zone_names.csv", "Level", "2024-10-26", "h", (1, 60), 0),
        ("zone_column.txt", "level", "2024-11-02", "h", (1, 60), 0),
        ("dragged.xlsx", "Level", "2024-03-01", "h", (1, 60), 0),
        ("dates_across.csv", "Movement (mm)", "2024-03-01", "12D", (8, 30), 0),
        ("daily_sheets.xlsx", "累计变化", "2024-03-01", "D", (4, 20), 0),
        ("undated_last_row.xlsx", "Settlement", "2026-03-01", "D", (3, 25), 0),
        ("site.ags", "MOND_RDNG", "2024-03-01", "D", (2, 30), 0),
    ],
)
def test_they_are_series_and_also_new_rows(files, name, target, first, step, shape, gaps):
    keys = {"point": "sheet"} if name.startswith("undated") else {}
    data = recognised(files / name, target, **keys)
    points, readings = shape
    expected = list(pd.date_range(first, periods=readings, freq=step)) * points
    assert data.frame[data.time].tolist() == expected
    assert data.frame[data.targets[0]].isna().sum() == gaps
    new = as_new(files / name, data).frame
    new = new.sort_values([*filter(None, [data.point]), data.time], ignore_index=True)
    pd.testing.assert_frame_equal(new, data.frame[list(new)])


@pytest.mark.parametrize(
    ("name", "target", "latest"),
    [
        ("two_digit_years.csv", "Crest", "10.25"),
        ("daily_sheets.xlsx", "累计变化", "DB4"),
    ],
)
def test_from_init_to_status(files, tmp_path, monkeypatch, name, target, latest):
    monkeypatch.setattr("geoml.report.page.write_report", lambda run: None)
    config = tmp_path / "site.yaml"
    assert invoke("init", files / name, "--target", target, "--out", config).exit_code == 0
    run = geoml.run(config, tmp_path / "runs", 1, ["triggers={amber: 100, red: 200}"])
    assert latest in invoke("status", run.path).output


def test_two_digit_years_may_be_planned_but_not_measured_in_the_future(load):
    year = datetime.now().year
    text = "t,y\n" + "".join(f"15-Jan-{(year + k) % 100:02},1.5\n" for k in range(1, 5))
    assert load(text, time="t").frame["t"].dt.year.tolist() == [year + k - 100 for k in range(1, 5)]
    data = load(f"t,y\n15-Jan-{year % 100:02},1.5\n", time="t")
    planned = pd.DataFrame({"t": [f"15-Jan-{(year + 4) % 100:02}"]})
    assert as_new(planned, data).frame["t"].dt.year.tolist() == [year + 4]


def test_a_zone_name_that_places_disagree_on_is_the_local_clock(load):
    data = load("t,y\n2024-03-01 08:00 CST,1.5\n", time="t")
    assert (data.frame["t"][0].hour, data.layout.clock.zone) == (8, None)
    given = pd.DataFrame({"t": ["2024-03-02 09:00 CST"]})
    for offset, hour in [("+08:00", 9), ("-05:00", 10)]:
        data = load(f"t,y\n2024-03-01 08:00{offset},1.5\n", time="t")
        assert as_new(given, data).frame["t"][0].hour == hour


def test_durations_are_elapsed_time(files, load):
    data = recognised(files / "duration.xlsx", "Settlement")
    np.testing.assert_allclose(data.frame[data.time], np.arange(1, 61) / 12)
    assert as_new(pd.DataFrame({data.time: ["126:00:00"]}), data).frame[data.time][0] == 5.25
    assert load("t,y\n6:00:00,1.5\n36:00:00,2.5\n", time="t").frame["t"].tolist() == [0.25, 1.5]
    with pytest.raises(InputError, match="'18:00:00' is not a date"):
        load("t,y\n18:00:00,1.5\n06:00:00,2.5\n", time="t")


def test_dragged_times_are_the_same_times_but_fast_readings_stay_apart(files, load):
    data = recognised(files / "dragged.xlsx", "Level")
    known = as_new(files / "dragged_again.csv", data).frame["Time"].isin(data.frame["Time"])
    assert known.tolist() == [True] * 20 + [False]
    data = load("t,y\n" + "".join(f"2024-03-01 08:00:00.{k},1.5\n" for k in range(5)), time="t")
    one = pd.DataFrame({"t": ["2024-03-01 08:00:00.5"]})
    assert {*data.frame["t"], *as_new(one, data).frame["t"]} == {
        datetime(2024, 3, 1, 8) + timedelta(seconds=k / 10) for k in range(6)
    }


def test_a_preamble_that_names_the_columns_is_no_header(files):
    data = load_dataset(DatasetSettings(path=files / "gnss_preamble.pos", target="dU", inputs="dN"))
    assert data.frame.iloc[-1].tolist() == [0.01151, -0.01827]
    data = recognised(files / "gnss_preamble.pos", "dU", time=["*YYYYMMDD", "HHMMSS"])
    assert data.frame[data.time][0] == datetime(2024, 3, 1, 12)


def test_a_cut_line_is_marked_in_new_rows(files):
    new = as_new(files / "cut_new.csv", recognised(files / "cut_base.csv", "Crack"))
    assert new.frame["Crack (mm)"].tolist() == [29.95, 3]
    assert new.cut.tolist() == [False, True]


@pytest.mark.parametrize("line", ["{},{}", "{},{},12.6", '"{}",{},"OK"', "{} {} 12.6"])
def test_a_line_that_is_cut_anywhere_gives_no_wrong_reading(load, write, line):
    whole = line.format("t", "y").replace("12.6", "V") + "\n"
    whole += "".join(line.format(day, f"2{k}.25") + "\n" for k, day in enumerate(DAYS))
    last = line.format("2024-03-19", "31.75")
    for length in range(2, len(last) + 1):
        data = load(whole + last[:length], time="t", with_inputs=False)
        used = data.frame["y"].tolist()[8:]
        assert used == [31.75] if length == len(last) else used in ([], [31.75])
        assert used or "row 10, looks half written" in str(data.notes)
        new = as_new(write(whole + last[:length]), data)
        assert new.frame["y"][~new.cut].tolist()[8:] == used


def test_a_whole_last_line_needs_no_line_break(load):
    assert len(load("x,y\n1,2.5\n2,3.25\n3,4.5\n4,5").frame) == 4
    assert len(load("x,y\n1,2.5\n2,3.5\n3,4.5\n4,5\n").frame) == 4


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_padding_does_not_hide_the_encoding(write, encoding):
    path = write(
        "日期,水位\n2024-03-01,1.5\n\0\0\0" + "2024-03-02,2.5\n" + "\0" * 50, encoding=encoding
    )
    assert load_dataset(DatasetSettings(path=path, target="水位", time="日期")).rows.tolist() == [
        2,
        3,
    ]


def test_padding_inside_a_line_is_refused(load):
    with pytest.raises(InputError, match="damaged in line 3"):
        load("t,y\n2024-03-01,20.5\n2024-03-02,2\0\0\0" + "2024-03-03,20.7\n")


def test_a_header_that_changes_is_named(files):
    with pytest.raises(InputError, match="row 47: the header changes to Date, P2, P1"):
        recognised(files / "header_changes.csv", "P1")


def test_logger_files_may_be_joined_end_to_end(files, write):
    lines = (files / "toa5_7999.dat").read_text().splitlines(keepends=True)
    data = recognised(
        write("".join([lines[0], "\n", *lines[1:30], *lines[:4], *lines[30:]])), "Pore_Avg"
    )
    assert data.frame.equals(recognised(files / "toa5_7999.dat", "Pore_Avg").frame)
    assert data.units == {"Pore_Avg": "kPa"}


def test_words_and_numbers_can_be_declared_as_gaps(files, load):
    with pytest.raises(InputError, match=r"'Ice' is not a number.*dataset\.gaps"):
        recognised(files / "status_words.csv", "Level")
    data = recognised(files / "status_words.csv", "Level", gaps=["ice", "Eqp"])
    assert data.rows[data.frame["Level (m)"].isna()].tolist() == [22, 23, 24, 42]
    assert as_new(files / "status_words.csv", data).coded.sum().sum() == 4
    data = load("Day,y\nDry,-1.0\nWet,2.5\nDry,Dry\n", gaps=["Dry", -1])
    assert (data.frame["Day"].count(), data.frame["y"].count()) == (3, 1)


@pytest.mark.parametrize(("trained", "gap"), [("-99", True), ("-3", False)])
def test_a_gap_code_of_training_is_one_in_new_rows(load, trained, gap):
    layout = load(f"x,y\n1,-2.5\n2,{trained}\n3,{trained}\n").layout
    new = new_rows(pd.DataFrame({"y": [-99, -40]}), {"y": "number"}, {}, layout)
    assert new.frame["y"].isna().tolist() == new.coded.any(axis=1).tolist() == [gap, False]


def test_markup_is_read_however_the_xml_is_spelt(files):
    assert len(recognised(files / "prefixed_hidden.xlsx", "Level", hidden="drop").frame) == 57
    data = load_dataset(DatasetSettings(path=files / "spill.xlsx", target="Y"))
    assert data.rows[data.frame["A"].isna()].tolist() == [6, 8]  # #DIV/0! and #CALC!


def across(dates, *rows):
    return "\n".join([",".join(["Point", *dates]), *rows, ""])


def test_dates_across_keep_each_value_with_its_point_and_date(load, write):
    data = load(across(DAYS[:3], "A,(1.5),,(3.5)", "B,4.5,5.5,6.5"), time="When", point="Point")
    np.testing.assert_array_equal(data.frame["y"], [-1.5, np.nan, -3.5, 4.5, 5.5, 6.5])
    assert data.frame["When"].dt.day.tolist() == [1, 2, 3] * 2
    new = as_new(write(across(DAYS[3:4], "B,7.5", "A,4.5")), data).frame
    assert new.to_numpy().tolist() == [
        [7.5, "B", datetime(2024, 3, 4)],
        [4.5, "A", datetime(2024, 3, 4)],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (across([*DAYS[:2], "Mrach 3", DAYS[3]], "A,1,2,3,4"), "'Mrach 3' is not a date"),
        (across([*DAYS[:3], "2O24-03-04"], "A,1,2,3,4"), "'2O24-03-04' is not a date"),
        (across([*DAYS[:3], "3/4"], "A,1,2,3,4"), "'3/4' is not a date"),
        (across(["ca 2024-02-29", *DAYS[:3]], "A,1,2,3,4"), "'ca 2024-02-29' is not a date"),
        (across(DAYS[:3], "y,1.5,2.5,3.5", "Rain,0,8,2"), "has no column"),
    ],
)
def test_unclear_dates_across_are_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text, time="Date", point="Point")


def test_dates_across_are_not_read_beside_a_column_of_that_name(load, write):
    summary = [["Point", *DAYS[:3]], ["A", 0.1, 0.2, 0.3]]
    sheets = {"Rates": summary, "Data": [["Point", "Date", "y"], ["A", DAYS[0], 1.5]]}
    assert load(sheets, time="Date", point="Point").frame["y"].tolist() == [1.5]
    cases = write("Made on,2024-03-01\nCases,3\nId,x\nA,1.5\nB,2.5\nC,3.5\n", "new.csv")
    new = new_rows(cases, {"x": "number"}, {"y": "number"}, load("x,y\n1,2.5\n").layout)
    assert new.frame.to_dict("list") == {"x": [1.5, 2.5, 3.5]}


def daily(title, value=1.5):
    return [[title], ["Point", "y"], ["A", value], ["B", value + 1]]


def test_one_daily_sheet_is_an_update(load, write):
    data = load({day: daily("Report") for day in DAYS}, time="Date", point="Point")
    assert data.frame["Date"].dt.day.tolist() == [*range(1, 9)] * 2
    new = as_new(write({"Today": daily("Table 3.1.2, 9 March 2024", 4.5)}), data).frame
    assert new.iloc[1].tolist() == [5.5, "B", datetime(2024, 3, 9)]
    plain = load("Point,Date,y\nA,2024-03-01,1.5\n", time="Date", point="Point")
    with pytest.raises(InputError, match="has no column 'Date'"):
        as_new(write({"Today": daily("Installed on 2020-01-05")}), plain)


@pytest.mark.parametrize(
    ("title", "message"),
    [
        ("Read on 2024-03-02", "the sheets b, c are all dated 2024-03-02"),
        ("Read on Monday", "sheet 'c' holds readings.*one date in its title"),
        ("Read on 2024-03-03, after 2024-03-02", "sheet 'c' holds readings.*one date in its title"),
    ],
)
def test_a_daily_sheet_is_never_misdated_or_passed_over(load, title, message):
    sheets = {"a": daily(DAYS[0]), "b": daily(DAYS[1]), "c": daily(title)}
    with pytest.raises(InputError, match=message):
        load(sheets, time="Date", point="Point")


@pytest.mark.parametrize("name", ["3.9", "3月9日", "2024-03-09", "9.3.2024"])
def test_a_title_that_was_copied_from_yesterday_is_refused(load, write, name):
    data = load({day: daily("Report") for day in DAYS}, time="Date", point="Point")
    assert set(as_new(write({name: daily("9 March 2024")}), data).frame["Date"].dt.day) == {9}
    with pytest.raises(InputError, match="its title says 8 March 2024"):
        as_new(write({name: daily("8 March 2024")}), data)


def test_a_date_in_a_cell_of_the_title_is_no_data(load):
    table = [["Point", "Step", "y"], ["A", 0.5, 1.5], ["B", 0.2, 2.5]]
    sheets = {f"Day {day}": [["Date", datetime(2024, 3, day)], *table] for day in (1, 2)}
    assert load(sheets, time="Date", point="Point").frame["y"].tolist() == [1.5, 1.5, 2.5, 2.5]


def test_readings_that_fall_steadily_are_no_depths(write):
    days = [f"3月{day}日" for day in range(1, 5)]
    text = across(days, "A,-0.1,-0.2,-0.3,-0.4", "B,-0.2,-0.3,-0.5,-0.9", "C,0.1,0.1,0.2,0.1")
    with pytest.raises(InputError, match="has no column 'y'"):
        propose(DatasetSettings(path=write(text), target="y"))


def test_an_ags_group_has_its_units_and_line_numbers(files):
    data = recognised(files / "site.ags", "MOND_RDNG")
    assert (data.units, data.rows[0], data.frame["MOND_RDNG"][0]) == ({"MOND_RDNG": "m"}, 11, 4.01)
    data = load_dataset(DatasetSettings(path=files / "site.ags", target="LOCA_GL"))
    assert (data.units, data.frame["LOCA_GL"].tolist()) == ({"LOCA_GL": "m"}, [41.2, 40.75])


@pytest.mark.parametrize(
    ("pattern", "target", "keys", "rows"),
    [
        ("ags/Keele*", "MOND_RDNG", {"time": "MOND_DTIM"}, 52),
        ("ags/Hindley*", "ISPT_NVAL", {}, 77),
        ("cleveland/CCupper*", "upp_upslope_extensometer_cm_upp_E6", {"time": "date"}, 424),
        ("wall/*.xls", "10", {"time": "时间/深度", "sheet": "P20"}, 383),
        ("daxiagu/*.xlsx", "G3 累计沉降", {"time": "拱顶下沉(mm) 日期", "point": "sheet"}, 1276),
    ],
)
def test_real_files_are_read_for_training_and_as_new_rows(real_data, pattern, target, keys, rows):
    path = next(real_data.glob(pattern))
    data = load_dataset(DatasetSettings(path=path, target=target, inputs=(), **keys))
    new = new_rows(path, {data.time: "time"} if keys else {}, {target: "number"}, data.layout)
    assert len(data.frame) == len(new.frame) == rows
