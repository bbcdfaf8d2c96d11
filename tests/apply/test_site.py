"""Synthetic sites of several kinds of instrument, their registers and triggers, from day one."""

import re
import shutil
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml import InputError
from geoml.config.starter import start_config
from geoml.reading.units import conversion
from tests.monitoring import dam
from tests.support import ROOT, invoke, study

FAULTS = ROOT / "tests" / "faults"
DAYS = pd.date_range("2026-03-01", periods=30)
REGISTER = """point,kind,unit,initial,x,y,from,to,red,red_rate
L1,,mm,4.5,0,0,,,30,
L2,,mm,4.7,3,4,,,30,
ST1,,,,,,,,2000,
IN1,,,,,,,,20,
later,level,mm,4.0,,,,,30,
gap,,,,,,L1,L2,10,
lean,,mm/m,,,,L1,L2,1/500,
"""


def mixed(days):
    """Levels in m that sink by 0.2 and 0.5 mm a day, a strut in kN, and an inclinometer."""
    rng, rows = np.random.default_rng(0), []
    for k, day in enumerate(DAYS):
        rows += [
            (day, "L1", "level", "m", None, 4.5 - 0.0002 * k),
            (day, "L2", "level", "m", None, 4.7 - 0.0005 * k),
            (day, "ST1", "strut", "kN", None, 1000 + rng.normal(0, 50)),
            *(
                (day, "IN1", "tube", "mm", depth, share * (0.3 * k + rng.normal(0, 0.02)))
                for depth, share in [(0.5, 0.4), (5, 1), (10, 0)]
            ),
        ]
    frame = pd.DataFrame(rows, columns=["Date", "Point", "Kind", "Unit", "Depth", "Value"])
    return frame[frame["Date"].isin(DAYS[days])].round({"Value": 4})


def trained(config, *overrides):
    with patch("geoml.report.page.write_report"):  # drawing would take most of the time
        return geoml.run(config, config.parent / "runs", 1, overrides).path


def started(folder, data, target, register=None, *overrides):
    """`init` and `run`, as a user would, with the register filled in between."""
    path = folder / "site.csv"
    data.to_csv(path, index=False) if isinstance(data, pd.DataFrame) else shutil.copy(data, path)
    config, _ = start_config([path], target, None, [], folder / "site.yaml")
    if register:
        (folder / "site_points.csv").write_text(register, "utf-8")
    return trained(config, "seeds=1", *overrides)


def status(run, **options):
    return geoml.load(run).status(as_of="latest", **options).set_index("point")


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return started(tmp_path_factory.mktemp("mixed"), mixed(slice(15)), ["Value"], REGISTER)


@pytest.fixture
def site(first, tmp_path):
    """A copy to change, with a register of its own."""
    run = shutil.copytree(first, tmp_path / "run")
    (run / "points.csv").write_text(REGISTER)
    config = (run / "config.yaml").read_text("utf-8")
    old = str(first.parents[1] / "site_points.csv")
    (run / "config.yaml").write_text(config.replace(old, "points.csv"), "utf-8")
    return run


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """S1, S2 and S3 of a settling site."""
    return started(tmp_path_factory.mktemp("plain"), FAULTS / "site/base.csv", ["Settlement"])


def test_each_instrument_has_one_row_in_its_own_unit(first):
    rows = status(first)
    assert rows[["kind", "unit"]].apply(tuple, axis=1).to_dict() == {
        **dict.fromkeys(["L1", "L2", "later"], ("level", "mm")),
        "ST1": ("strut", "kN"),
        "IN1": ("tube", "mm"),
        "gap": ("difference", "mm"),
        "lean": ("tilt", "mm/m"),
    }
    assert rows["latest"][["L1", "L2", "gap", "lean"]].tolist() == [-2.8, -7, -4.2, -0.84]
    assert (rows["depth"]["IN1"], rows["reason"]["later"]) == (5, "it has no readings")
    assert rows["status"].drop("later").eq("green").all() and set(rows["target"]) == {"Value"}


def test_nothing_is_shared_across_units(first, tmp_path):
    louder = mixed(slice(15))
    louder.loc[louder["Point"] == "ST1", "Value"] *= np.resize([1, 3], 15)
    runs = first, started(tmp_path, louder, ["Value"], REGISTER)
    one, other = (geoml.load(run).forecast(3).query("Point != 'ST1'") for run in runs)
    pd.testing.assert_frame_equal(one, other)
    trackers = geoml.load(first).saved.targets
    assert list(trackers["Value: strut (kN)"].histories) == ["ST1"]
    with pytest.raises(InputError, match="the points are in kN, mm"):
        status(first, red=30)
    rows = status(first, red=["mm=5", "tube=50"])["status"]
    assert rows[["L1", "L2", "IN1", "ST1"]].tolist() == ["green", "red", "green", "green"]


def test_a_pair_follows_the_corrections_and_voids_of_its_ends(site):
    day = mixed(slice(15, 16))
    model = geoml.load(site).update(day[day["Point"] == "L1"])
    model = model.update(day[day["Point"] == "L2"].assign(Value=4.65))
    rows = status(site)
    assert (rows["latest"]["gap"], rows["status"]["lean"]) == (-47, "red")
    model.event("void", "L2", at="2026-03-16", by="Surveyor")
    rows = status(site)
    assert (rows["latest"]["gap"], rows["status"]["lean"]) == (-4.2, "green")
    model.undo()
    assert status(site)["status"]["lean"] == "red"


@pytest.mark.parametrize(
    "change",
    [
        {"Date": pd.Timestamp("2062-03-16")},
        {"Date": pd.NaT},
        {"Value": -9999},
        {"Date": pd.Timestamp("2026-03-16 09:00")},
    ],
)
def test_a_pair_is_not_green_while_an_end_is_in_doubt(site, change):
    day = mixed(slice(15, 16))
    is_end = day["Point"] == "L1"
    model = geoml.load(site).update(pd.concat([day[is_end].assign(**change), day[~is_end]]))
    assert status(site)["status"][["gap", "lean"]].tolist() == ["unknown"] * 2
    ahead = model.forecast(1, limits="tilt=2").set_index("Point")
    assert ahead.filter(like="_beyond_limit").loc["lean"].iloc[0]


def test_a_profile_reaches_red_when_its_first_depth_does(tmp_path):
    still, moving = np.full(30, -14.0), np.minimum(0, -0.7 * (np.arange(30) - 15))
    noise = np.random.default_rng(0).normal(0, 0.02, (3, 30))
    depths = pd.DataFrame(noise.T + np.c_[np.zeros(30), still, moving], DAYS, [0, 2, 8])
    tube = depths.rename_axis(index="Date", columns="Depth").stack().rename("Value (mm)")
    tube = tube.round(2).reset_index()
    found = status(started(tmp_path, tube, ["Value"]), red="+8/-24").iloc[0]
    assert found["depth"] == 2  # the depth at rest is nearer to +8, but has used none of it
    assert found["reaches_red_earliest"] <= DAYS[-1] + pd.Timedelta(days=21)


def test_a_level_that_is_set_again_carries_its_movement_over(site):
    again = mixed(slice(15, 17))
    again.loc[again["Point"] == "L1", "Value"] += 0.4
    geoml.load(site).update(again).event("rezero", "L1", at="2026-03-16", by="Surveyor")
    np.testing.assert_allclose(status(site)["latest"][["L1", "gap"]], [-3, -5])


def test_one_event_voids_a_whole_profile(site):
    bad = mixed(slice(15, 16)).query("Point == 'IN1'").assign(Value=[25, 22, 21])
    model = geoml.load(site).update(bad)
    assert [note.split(":")[0] for note in model.notes if "jump" in note] == ["IN1 @ 0.5"]
    assert status(site).loc["IN1", ["status", "depth", "latest"]].tolist() == ["red", 0.5, 25]
    with pytest.raises(InputError, match="give --at the time of a reading"):
        model.event("void", "IN1", at="2026-04-01", by="Surveyor")
    model.event("void", "IN1", at="2026-03-16", by="Surveyor")
    assert status(site).loc["IN1", ["status", "depth"]].tolist() == ["green", 5]
    assert pd.read_csv(site / "events.csv")["point"].tolist() == ["IN1"]
    with pytest.raises(InputError, match="IN1 is a profile"):
        model.update(bad.drop(columns="Depth"))


def test_new_points_find_their_kind_or_begin_one(site):
    def reading(point, kind, unit, value):
        return mixed(slice(15, 16))[:1].assign(Point=point, Kind=kind, Unit=unit, Value=value)

    model, before = geoml.load(site), status(site)
    with pytest.raises(InputError, match="L3 is a new point"):
        model.update(reading("L3", "level", "m", 4.2))
    with pytest.raises(InputError, match="L1 is given in mm, but it is read in m"):
        model.update(reading("L1", "level", "mm", 4497))
    model.update(reading("later", "level", "m", 3.96))
    model.update(reading("PZ1", "piezometer", "kPa", 80))
    model.update(reading("PZ1", "piezometer", "kPa", 81).assign(Date=DAYS[16]))
    rows = status(site)
    assert rows.loc["later", ["latest", "status"]].tolist() == [-40, "red"]
    assert rows.loc["PZ1", ["latest", "unit", "rate"]].tolist() == [81, "kPa", 1]
    model.undo().undo().undo()
    pd.testing.assert_frame_equal(status(site), before)


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("L1,,mm,4.5", "L1,,mm,4.6", "changed the initial of L1"),
        ("L1,,mm", "L1,,cm", "changed the unit of L1"),
        ("4.7,3,4", "4.7,6,8", "distance between the ends, of lean"),
        ("L1,L2,10", "L1,L9,10", "no measured point 'L9'"),
        ("L1,,mm,4.5", "L1,,mm,#REF!", "row 2, column 'initial'"),
    ],
)
def test_an_edit_that_needs_a_new_run_is_refused(site, old, new, refusal):
    (site / "points.csv").write_text(REGISTER.replace(old, new))
    for command in (lambda: status(site), lambda: geoml.load(site).update(mixed(slice(15, 16)))):
        with pytest.raises(InputError, match=refusal):
            command()


def test_a_blank_kind_may_be_filled_in_unless_it_parts_points_that_share_a_model(plain, tmp_path):
    run = shutil.copytree(plain, tmp_path / "run")
    config = (run / "config.yaml").read_text("utf-8")
    (run / "config.yaml").write_text(re.sub("(?m)^points: .*", "points: p.csv", config), "utf-8")
    (run / "p.csv").write_text("point,kind\nS1,road\nS2,road\n")
    assert status(run)["kind"].to_dict() == {"S1": "road", "S2": "road", "S3": ""}
    (run / "p.csv").write_text("point,kind\nS1,road\nS2,pipe\n")
    with pytest.raises(InputError, match="changed the kind of S2"):
        status(run)


def test_triggers_and_pairs_may_be_added_after_the_run(site):
    (site / "points.csv").write_text(REGISTER.replace("2000", "500") + "back,,,,,,L2,L1,3,\n")
    assert status(site)["status"][["ST1", "back"]].tolist() == ["red", "unknown"]
    geoml.load(site).update(mixed(slice(15, 16)))
    assert status(site).loc["back", ["latest", "status"]].tolist() == [4.5, "red"]


@pytest.mark.parametrize("wide", [False, True])
def test_levels_in_metres_become_movement_in_millimetres(tmp_path, wide):
    levels = pd.read_csv(FAULTS / "site/levels.csv")
    by_point = levels.groupby("Point")["Level (m)"]
    expected = 1000 * (by_point.last() - by_point.first())
    if wide:
        levels = levels.pivot(index="Date", columns="Point", values="Level (m)")
        levels = levels.rename(columns="Level {} (m)".format).reset_index()
    is_last = levels["Date"] == levels["Date"].max()
    run = started(tmp_path, levels[~is_last], [] if wide else ["Level"])
    model = geoml.load(run).update(levels[is_last])
    table = {"red": 30} if wide else {"triggers": FAULTS / "site/levels_triggers.csv"}
    rows = status(run, **table).sort_index()
    np.testing.assert_allclose(rows["latest"], expected)
    assert set(rows["unit"]) == {"mm"} and "(m)" not in "".join(model.forecast(1))


def test_headings_that_are_depths_make_each_sheet_a_tube(tmp_path):
    def workbook(name, days):
        with pd.ExcelWriter(tmp_path / name, engine="xlsxwriter") as book:
            for tube, headings in {"A": ["No", "Date"], "B": ["Date", "No"]}.items():
                rows = [[k + 1, DAYS[k], 0, 0.1 * k, -0.3 * k * (tube == "B")] for k in days]
                sheet = pd.DataFrame(rows, columns=[*headings, 0, 0.5, 1])
                sheet.to_excel(book, sheet_name=tube, index=False)
        return tmp_path / name

    config, _ = start_config([workbook("wall.xlsx", range(8))], [], None, [], tmp_path / "w.yaml")
    run = trained(config, "seeds=1")
    geoml.load(run).update(workbook("today.xlsx", [8]))
    rows = status(run, red=2)
    assert rows[["depth", "status"]].to_numpy().tolist() == [[1, "red"], [0.5, "green"]]
    np.testing.assert_allclose(rows["latest"], [-2.4, 0.8])


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("three_levels", ("orange", "25.5 either way")),
        ("slash", ("amber", "-24 to 8")),
        ("negative", ("amber", "24 either way")),
    ],
)
def test_tables_of_triggers_are_read_as_specifications_write_them(plain, table, words):
    row = status(plain, triggers=FAULTS / f"site/triggers_{table}.csv").loc["S1"]
    assert -30 < row["latest"] < -25.5
    assert row["status"] == words[0] and words[1] in row["reason"]


def test_any_condition_trips_its_level_and_each_needs_all_of_its_terms(plain):
    rates = pd.read_csv(FAULTS / "site/base.csv").query("Point == 'S1'").iloc[:, 2].diff().abs()
    slowest = rates[-3:].min()

    def is_red(*conditions):
        return status(plain, red=[{"value": 99}, *conditions])["status"]["S1"] == "red"

    assert is_red({"value": 25, "rate": 0}) and not is_red({"value": 25, "rate": 5})
    assert is_red({"value": 20, "running": 3}) and not is_red({"value": 20, "running": 24})
    assert not is_red({"rate": slowest + 0.01, "running": 3})
    cell = pd.DataFrame({"测点": ["S1"], "控制值": ["99 或 20 且 连续3次"]})
    assert status(plain, triggers=cell)["status"]["S1"] == "red"
    told = invoke("status", plain, "--orange", "25", "--orange-rate", "9", "--as-of", "latest")
    assert "orange" in told.output


def test_a_first_row_of_ranges_is_no_part_of_the_header(plain, tmp_path):
    (tmp_path / "t.csv").write_text("point,amber,red\nS1,+8/-20,+10/-25\nS2,20,30\nS3,20,30\n")
    assert status(plain, triggers=tmp_path / "t.csv")["status"]["S1"] == "red"


def test_a_trigger_that_cannot_be_read_stops_the_command(plain, tmp_path):
    for table, refusal in {"ref": "row 2, column 'red': '#REF!'", "action": "'Action'"}.items():
        with pytest.raises(InputError, match=refusal):
            status(plain, triggers=FAULTS / f"alarms/triggers_{table}.csv")
    for red, refusal in [([{"rates": 2}], "not 'rates'"), ("2 running", "Give a value")]:
        with pytest.raises(InputError, match=refusal):
            status(plain, red=red)
    run = shutil.copytree(plain, tmp_path / "run")
    config = (run / "config.yaml").read_text("utf-8")
    (run / "config.yaml").write_text(config + "red: 30\n", "utf-8")
    with pytest.raises(InputError, match=f"line {config.count(chr(10)) + 1}: red"):
        status(run)


def test_a_site_is_watched_from_its_first_day_and_grows_into_a_normal_run(tmp_path_factory):
    weekly = pd.read_csv(FAULTS / "site/base.csv")
    weekly["Date"] = pd.date_range("2025-01-06", periods=25, freq="7D").repeat(3)
    young, grown = (
        started(tmp_path_factory.mktemp("site"), rows, ["Settlement"])
        for rows in (weekly[:3], weekly)
    )
    assert status(young, red=0.05)["status"].to_dict() == {
        "S3": "red",
        "S1": "unknown",
        "S2": "unknown",
    }
    assert invoke("report", young).exit_code == 0
    assert "too few readings to score" in (young / "report.html").read_text("utf-8")
    model = geoml.load(young).event("acknowledge", "S3", by="Engineer")
    assert model.forecast(1, limits=30)["Settlement (mm)_beyond_limit"].all()
    model = model.update(weekly[3:6]).update(weekly)
    pd.testing.assert_frame_equal(model.forecast(3), geoml.load(grown).forecast(3))


def test_a_kind_that_has_only_begun_goes_unscored_beside_the_others(tmp_path):
    data = pd.concat([mixed(slice(9)).query("Kind == 'level'"), mixed(slice(9, 10))])
    run = started(tmp_path, data, ["Value"], REGISTER)
    assert set(pd.read_csv(run / "summary.csv")["target"]) == {"Value: level (mm)"}
    assert invoke("report", run).exit_code == 0 and len(status(run)) == 7


def test_a_dam_of_two_units_predicts_each_row_in_its_own(tmp_path):
    record = dam()[::10][["time", "level", "y"]]
    crest, drain = record.assign(point="C1", unit="m"), record.assign(point="D1", unit="kPa")
    both = pd.concat([crest.eval("y = 150 + y / 1000"), drain.eval("y = 20 * y")])
    (tmp_path / "p.csv").write_text("point,unit,initial\nC1,mm,150\n")
    settings = {"features": {"name": "hst", "level": "level", "datum": 100}, "points": "p.csv"}
    config = study(tmp_path, both, {"time": "time", "point": "point"}, split="time", **settings)
    rows = geoml.load(trained(config)).predict(both[-112:-108])
    np.testing.assert_allclose(rows["y (mm)_predicted"][:2], record["y"][-2:], atol=0.1)
    np.testing.assert_allclose(rows["y (kPa)_predicted"][2:], 20 * record["y"][:2], atol=2)


def test_only_units_of_one_dimension_convert():
    found = [conversion(*pair) for pair in [("米", "mm"), ("MPa", "kN/m2"), ("mm/m", "%")]]
    assert found == [1000, 1000, 0.1]
    assert [conversion(*pair) for pair in [("kN", "mm"), ("°F", "°C"), ("m", "")]] == [None] * 3


def test_the_commands_for_one_depth_spare_the_others(site):
    new = mixed(slice(15, 20))
    is_top, is_last = new["Depth"] == 0.5, new["Date"] == DAYS[19]
    new.loc[is_last & (new["Depth"] == 5), "Value"] = -9999
    model = geoml.load(site).update(new[~is_top])
    notes = " ".join(status(site).attrs["notes"])
    assert 'void --point "IN1 @ 5"' in notes and 'retire --point "IN1" --at "2026-03-15"' in notes
    model.event("retire", "IN1", "2026-03-15", "Surveyor")
    found = status(site).loc["IN1"]
    assert found.status == "unknown" and "overdue" not in found.reason


def test_a_pair_is_retired_while_one_of_its_ends_is(site):
    new = mixed(slice(15, 20))
    model = geoml.load(site).update(new[new["Point"] != "L2"])
    assert "overdue" in status(site)["reason"]["gap"]
    model = model.event("retire", "L2", by="Surveyor")
    assert status(site)["status"][["L1", "gap", "lean"]].tolist() == ["green", "retired", "retired"]
    model.update(new)
    assert status(site)["status"]["gap"] == "green"


def across(days, unit="mm"):
    """The lines of a survey sheet with a column for each date."""
    lines = [f"Point,{','.join(str(day.date()) for day in DAYS[days])}"]
    lines += [f"S{p},{','.join(f'{-p - k / 7:.2f}' for k in range(30)[days])}" for p in (1, 2, 3)]
    return [f"Levelling (unit: {unit})", *lines]


def test_a_survey_sheet_in_two_blocks_or_another_unit_is_refused(tmp_path):
    def saved(lines):
        (tmp_path / "new.csv").write_text("\n".join([*lines, ""]), "utf-8")
        return tmp_path / "new.csv"

    model = geoml.load(started(tmp_path, saved(across(slice(20))), ["Settlement"]))
    with pytest.raises(InputError, match="row 7 begins a second block"):
        model.update(saved([*across(slice(20, 24)), "", *across(slice(24, 28))[1:]]))
    with pytest.raises(InputError, match="in cm, but the model was trained on mm"):
        model.update(saved(across(slice(20, 24), "cm")))
    assert "12 new" in " ".join(model.update(saved(across(slice(20, 24)))).notes)


def test_another_instruments_file_is_not_taken_for_the_only_one(tmp_path):
    tube = mixed(slice(20)).query("Point == 'IN1'")[["Date", "Depth", "Value"]]
    for name, rows in {"IN1": tube[:45], "IN1_new": tube[45:48], "IN2": tube[48:]}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    config, _ = start_config([tmp_path / "IN1.csv"], ["Value"], None, [], tmp_path / "c.yaml")
    model = geoml.load(trained(config, "seeds=1")).update(tmp_path / "IN1_new.csv")
    with pytest.raises(InputError, match="another instrument than IN1"):
        model.update(tmp_path / "IN2.csv")
    assert set(status(model.update(tube[48:].assign(point="IN2")).run).index) == {"IN1", "IN2"}


def test_a_daily_sheet_whose_heading_changes_is_refused(tmp_path):
    def book(days, last_heading):
        with pd.ExcelWriter(tmp_path / "days.xlsx", engine="xlsxwriter") as writer:
            for k in range(days):
                rows = [[f"观测日期：{DAYS[k].date()}", None], ["测点", "累计沉降(mm)"]]
                rows[1][1] = last_heading if k == days - 1 else rows[1][1]
                rows += [[f"DB-{p}", -p - k / 7] for p in (1, 2, 3)]
                pd.DataFrame(rows).to_excel(
                    writer, sheet_name=f"第{k}期", header=False, index=False
                )
        return tmp_path / "days.xlsx"

    config, _ = start_config(
        [book(12, "累计沉降(mm)")], ["累计沉降"], None, [], tmp_path / "c.yaml"
    )
    with pytest.raises(InputError, match=r"第12期.* has no column '累计沉降"):
        geoml.load(trained(config, "seeds=1")).update(book(13, "累计值(mm)"))
