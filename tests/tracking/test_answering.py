"""Readings that cannot be true, and red points that wait for a person. The files are synthetic."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

import geoml
from geoml import InputError
from tests.support import ROOT, invoke

FAULTS = ROOT / "tests" / "faults"
SITE, ALARMS, FILES = FAULTS / "site", FAULTS / "alarms", FAULTS / "files"
Y = "Settlement (mm)"
SERIES = {"features": "lags", "learner": "auto"}
POINTS = {"target": Y, "time": "Date", "point": "Point"}


def train(folder, file, dataset, **settings):
    config = {"dataset": {"path": str(file), **dataset}, "seeds": 1, **settings}
    (folder / "c.yaml").write_text(yaml.safe_dump(config), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("geoml.report.page.write_report", lambda run: None)
        patch.setattr("geoml.study.recipes._baselines", lambda *_: ())
        return geoml.run(folder / "c.yaml", folder / "runs", 1).path


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    new = tmp_path_factory.mktemp
    rates = {"amber": 24, "red": 30, "amber_rate": 2, "red_rate": 3}
    drive = {"target": Y, "along": "Ring"}
    return {
        "site": train(new("site"), SITE / "base.csv", POINTS, triggers=rates, **SERIES),
        "alarms": train(
            new("alarms"), ALARMS / "site.csv", POINTS, triggers={"amber": 20, "red": 30}, **SERIES
        ),
        "drive": train(new("drive"), FAULTS / "drive.csv", drive, learner="ridge"),
    }


@pytest.fixture
def after(runs, tmp_path, monkeypatch):
    """A fresh run on the given day, updated with some files."""

    def updated(name, *files, today="2027-01-04"):
        day = (pd.Timestamp(today) - pd.Timestamp(0)).days + 0.5
        monkeypatch.setattr("geoml.data.times.now", lambda: day)
        model = geoml.load(shutil.copytree(runs[name], tmp_path / "run"))
        for file in files:
            model = model.update(file)
        return model

    return updated


def status(model, as_of="latest"):
    return model.status(as_of=as_of).set_index("point")


def is_clear(model, point, limit=30):
    found = model.forecast(1, limits=limit).set_index("Point")
    return not found.loc[point, f"{Y}_beyond_limit"]


def checks(model):
    return pd.read_csv(model.run / "checks.csv")


def test_a_new_zero_is_not_green_until_its_movement_is_carried_over(after):
    model = after("site", SITE / "rezero.csv")
    assert status(model).status["S1"] == "red" and not is_clear(model, "S1")
    assert 'rezero --point "S1" --at "2026-03-26"' in " ".join(status(model).attrs["notes"])
    carried = status(model.event("rezero", "S1", at="2026-03-26", by="Site engineer")).loc["S1"]
    assert (carried.status, carried.latest) == ("red", pytest.approx(-31.3))
    assert "new zero" not in carried.reason
    assert status(model.undo()).latest["S1"] == -5.4


@pytest.mark.parametrize("mishap", ["reset", "metres", "increments", "sign"])
def test_a_step_towards_safety_must_be_explained(after, mishap):
    sound = pd.read_csv(ALARMS / "metres.csv").assign(**{Y: lambda rows: 1000 * rows[Y]})
    third = sound[sound.Point == "DB-03"]
    given, point = {
        "reset": (ALARMS / "reset.csv", "DB-04"),
        "metres": (ALARMS / "metres.csv", "DB-04"),
        "increments": (third.assign(**{Y: -0.2 + np.arange(5) / 100}), "DB-03"),
        "sign": (third.assign(**{Y: -third[Y]}), "DB-03"),
    }[mishap]
    model = after("alarms", given)
    assert "as a new zero would" in status(model).reason[point]
    assert status(model).status[point] != "green" and not is_clear(model, point)


@pytest.mark.parametrize("factor", [0.001, -1])
def test_a_whole_workbook_in_another_unit_corrects_nothing(after, factor):
    workbook = pd.read_csv(ALARMS / "site.csv")
    model = after("alarms", workbook.assign(**{Y: factor * workbook[Y]}))
    assert status(model).latest["DB-04"] == -32.38 and "green" not in set(status(model).status)
    assert status(model.update(workbook)).status["DB-01"] == "green"


@pytest.mark.parametrize(
    ("factor", "sent", "found"),
    [
        *((factor, 48, ["red", -35.8]) for factor in (0.1, 0.001, 0)),
        *((factor, 8, ["red", -35.8]) for factor in (0.001, 0)),
        (0.1, 8, ["unknown", pytest.approx(-3.58)]),  # it may be a correction, but it is a step
    ],
)
def test_a_record_that_was_quiet_and_then_grew_is_not_shrunk(tmp_path, factor, sent, found):
    days, values = pd.date_range("2026-03-01", periods=48), -np.r_[np.full(36, 2), 3:37:3] * 1.0
    record = pd.DataFrame({"Date": days, "Point": "S1", Y: values + np.arange(48) % 3 / 10})
    record[:40].to_csv(tmp_path / "site.csv", index=False)
    model = geoml.load(train(tmp_path, "site.csv", POINTS, triggers={"red": 30}, **SERIES))
    model = model.update(record).update(record.assign(**{Y: factor * record[Y]})[-sent:])
    assert status(model).loc["S1", ["status", "latest"]].tolist() == found


def test_rounding_a_quiet_record_is_no_rewrite(tmp_path):
    values = np.resize([0.04, -0.13, 0.03, 0.16, -0.04, 0.4], 31)
    record = pd.DataFrame(
        {"Date": pd.date_range("2026-03-01", periods=31), "Point": "S1", Y: values}
    )
    record[:30].to_csv(tmp_path / "site.csv", index=False)
    model = geoml.load(train(tmp_path, "site.csv", POINTS, **SERIES))
    assert set(checks(model.update(record.round({Y: 1}))).state) == {"accepted"}


@pytest.mark.parametrize("slip", [10, 1000])
def test_readings_that_were_far_too_large_can_be_corrected_alone(after, slip):
    sound = pd.read_csv(ALARMS / "metres.csv").query("Point == 'DB-01'")
    model = after(
        "alarms", *(sound.assign(**{Y: factor * sound[Y]}) for factor in (1000 * slip, 1000))
    )
    assert status(model).latest["DB-01"] == pytest.approx(1000 * sound[Y].iloc[-1])


def test_a_retired_red_still_waits_for_a_person(after):
    model = after("site", SITE / "holiday.csv").event("retire", "S2", by="Site engineer")
    assert status(model).status["S2"] == "retired"
    assert 'acknowledge --point "S2"' in " ".join(status(model).attrs["notes"])
    model = model.event("acknowledge", "S2", by="Site engineer")
    assert 'acknowledge --point "S2"' not in " ".join(status(model).attrs["notes"])


def test_a_red_rate_inside_a_batch_stays_red_until_it_is_acknowledged(after):
    model = after("site", SITE / "holiday.csv")
    assert status(model).status["S2"] == "red" and not is_clear(model, "S2", limit=100)
    command = ["event", model.run, "acknowledge", "--point", "S2", "--by", "Site engineer"]
    assert invoke(*command, "--note", "Propped; reading checked").exit_code == 0
    model = geoml.load(model.run).update(SITE / "holiday.csv")
    assert status(model).status["S2"] == "green"
    assert pd.read_csv(model.run / "events.csv").note.tolist() == ["Propped; reading checked"]
    assert status(model.undo()).status["S2"] == "red"


def test_acknowledging_makes_no_point_better_than_its_latest_reading(after):
    model = after("alarms", ALARMS / "next_day.csv").event("acknowledge", "DB-*", by="Engineer")
    assert status(model).status["DB-04"] == "red"


def test_of_two_values_for_one_time_the_worse_counts_and_both_are_kept(after):
    model = after("alarms", ALARMS / "twice.csv")
    assert status(model).loc["DB-01", ["status", "latest"]].tolist() == ["red", -35]
    assert checks(model).set_index("measured").state.to_dict() == {-35: "accepted", -3.75: "held"}
    model = model.event("void", "DB-01", at="2026-12-31", by="Surveyor")
    assert "Nothing is new" in " ".join(model.update(ALARMS / "twice.csv").notes)
    assert status(model).loc["DB-01", ["status", "latest"]].tolist() == ["green", -3.75]


def test_a_date_after_today_hides_no_later_reading(after):
    model = after("alarms", ALARMS / "future.csv")
    assert "after today: DB-01 at 2027-01-31" in " ".join(model.notes)
    assert status(model).status["DB-01"] == "unknown" and status(model).status["DB-02"] == "green"
    found = status(model.update(ALARMS / "after_future.csv")).loc["DB-01"]
    assert (found.status, found.latest) == ("red", -35)


def test_a_reading_under_last_year_s_date_is_held_and_still_red(after):
    model = after("alarms", ALARMS / "last_year.csv", ALARMS / "next_day.csv")
    assert status(model).status["DB-01"] == "red" and "-35" in status(model).reason["DB-01"]
    assert not is_clear(model, "DB-01") and not is_clear(model, "DB-02", limit=100)
    assert status(model.event("void", "DB-01", by="Surveyor")).status["DB-01"] == "green"


def test_a_survey_that_slows_down_is_confirmed_by_the_next_or_by_a_person(after):
    monthly = pd.DataFrame({"Date": ["2026-04-25", "2026-05-25"], "Point": "S3", Y: -8.2})
    model = after("site", monthly[:1])
    assert checks(model).state.tolist() == ["held"]
    assert checks(model.event("acknowledge", "S3", "2026-04-25", "Engineer")).state[0] == "accepted"
    assert set(checks(model.undo().update(monthly)).state) == {"accepted"}


@pytest.mark.parametrize(
    ("file", "dataset", "held", "latest"),
    [
        (SITE / "dragged_year.csv", POINTS, 6, "2020-03-25"),
        (FILES / "clock_reset.csv", {"target": "Level (m)", "time": "Time"}, 6, "2024-03-03 11:00"),
    ],
)
def test_a_run_holds_such_dates_too(tmp_path, file, dataset, held, latest):
    model = geoml.load(train(tmp_path, file, dataset, **SERIES))
    (tracker,) = model.saved.targets.values()
    assert len(tracker.ledger.waiting) == held
    found = model.status(red=1000, as_of="latest")
    assert found.time.max() == pd.Timestamp(latest) and found.status[0] == "unknown"
    assert "Nothing is new" in " ".join(model.update(file).notes)


def test_a_reading_that_the_workbook_no_longer_has_is_named_with_its_command(after):
    model = after("site", SITE / "wrongdate_day1.csv", SITE / "wrongdate_fixed_workbook.csv")
    assert status(model).status["S2"] == "red"
    assert 'void --point "S2" --at "2026-04-26"' in " ".join(model.notes)


def test_a_voided_typo_teaches_nothing_and_is_not_revived(after):
    model = after("site", SITE / "typo_workbook.csv", SITE / "typo_row_deleted.csv")
    assert "no longer has S2 at 2026-03-26 (-113)" in " ".join(model.notes)
    assert status(model).status["S2"] == "red"
    voided = model.event("void", "S2", "2026-03-26", "Surveyor").update(SITE / "typo_workbook.csv")
    assert status(voided).status["S2"] == "green"
    never = voided.undo().undo().update(SITE / "typo_row_deleted.csv")
    pd.testing.assert_frame_equal(voided.forecast(3), never.forecast(3))


def test_a_runaway_is_amber_four_days_before_it_exceeds_red(after):
    found = status(after("alarms", ALARMS / "runaway.csv", today="2027-01-14"))
    own, exceeds = found.loc["DB-01"], pd.Timestamp("2027-01-18")
    assert own.status == "amber" and "only if that goes on" in own.reason
    assert own.time < own.reaches_red_earliest <= exceeds
    assert abs(own.reaches_red - exceeds) <= pd.Timedelta(days=1)
    assert own.reaches_red_earliest <= own.failure_earliest < exceeds
    # The last two inverse velocities, 1 / 1.12 and 1 / 1.48, reach zero 2.6 days after the reading.
    left = (own.failure_expected - own.time) / pd.Timedelta(days=1)
    assert left == pytest.approx(2.6, rel=0.25)
    assert found.failure_expected.drop("DB-01").isna().all()


def test_last_year_s_excavation_is_no_season(tmp_path):
    run = train(tmp_path, SITE / "one_dig.csv", {"target": "Wall (mm)", "time": "Date"}, **SERIES)
    said = geoml.load(run).forecast(steps=12)
    assert np.allclose(said["Wall (mm)_predicted"], 40, atol=0.5)
    assert ((said["Wall (mm)_lower"] < 40) & (said["Wall (mm)_upper"] > 40)).all()


def test_a_site_that_nobody_reads_is_unknown(after, tmp_path):
    assert set(after("site").status().status) == {"unknown", "amber"}
    lags = {"features": {"name": "lags", "drivers": ["Rain"]}, "learner": "auto"}
    run = train(tmp_path, FAULTS / "rain.csv", {"target": "Movement", "time": "Date"}, **lags)
    found = geoml.load(run).update(ALARMS / "rain_only.csv").status(red=1000)
    assert found.status[0] == "unknown" and "overdue" in found.reason[0]


def test_a_gap_code_and_a_reading_without_its_load_are_unknown(after, tmp_path):
    model = after("alarms", ALARMS / "gap_code.csv")
    assert "gap code" in model.status(amber=29, as_of="latest").set_index("point").reason["DB-03"]
    assert status(model).status["DB-01"] == "green" and not is_clear(model, "DB-03")
    dam = {"features": {"name": "hst", "level": "Level", "datum": 80}, "learner": "linear"}
    run = train(tmp_path, FAULTS / "dam.csv", {"target": "Crest", "time": "Date"}, **dam)
    found = geoml.load(run).update(ALARMS / "dam_no_level.csv").status(red=30, as_of="latest")
    assert found.status[0] == "unknown" and "could not be checked" in found.reason[0]


def test_a_line_that_was_cut_short_is_held_until_it_comes_whole(tmp_path):
    crack = {"target": "Crack (mm)", "time": "Time"}
    model = geoml.load(train(tmp_path, FILES / "cut_base.csv", crack, **SERIES))
    model = model.update(FILES / "cut_new.csv")
    assert "its line was cut short: 2024-04-19" in " ".join(model.notes)
    assert model.status(red=40, as_of="latest").loc[0, ["latest", "status"]].tolist() == [
        29.95,
        "unknown",
    ]
    whole = model.update(pd.DataFrame({"Time": ["2024-04-19"], "Crack (mm)": [30.1]}))
    assert whole.status(red=40, as_of="latest").loc[0, ["latest", "status"]].tolist() == [
        30.1,
        "green",
    ]


@pytest.mark.parametrize(("file", "unit"), [("rings_kpa.csv", "kPa"), ("rings_metres.csv", "m")])
def test_rings_in_another_unit_are_held_and_nothing_after_them_is_clear(after, file, unit):
    ring = pd.read_csv(FAULTS / "drive.csv").tail(1).assign(Ring=116).drop(columns=Y)
    before = after("drive")
    assert not before.predict(ring, 100)[f"{Y}_beyond_limit"].item()
    model = before.update(FAULTS / file)
    assert f"Is it in {unit}," in " ".join(model.notes) and set(checks(model).state) == {"held"}
    said = model.predict(ring, 100)
    assert said[f"{Y}_predicted"].item() == before.predict(ring)[f"{Y}_predicted"].item()
    assert "held" in said[f"{Y}_limit_reason"].item()
    assert model.advise(ring, "Pressure", 100).advice.item() == "none"


@pytest.fixture
def heaving(tmp_path):
    """Forty rings whose results pass through zero, a model of them, and twelve more."""
    rng = np.random.default_rng(0)
    rings = pd.DataFrame(rng.normal(10, 1, (52, 3)).round(2), columns=["a", "b", "c"])
    rings = rings.assign(Ring=range(1, 53), **{Y: rng.normal(3, 4, 52).round(2)})
    rings.loc[[5, 6], Y] = 0.01, 0.3
    rings[:40].to_csv(tmp_path / "drive.csv", index=False)
    run = train(tmp_path, "drive.csv", {"target": Y, "along": "Ring"}, learner="ridge")
    return rings[:40], geoml.load(run), rings[40:]


def test_rings_in_metres_are_held_where_results_pass_through_zero(heaving):
    old, model, new = heaving
    assert set(checks(model.update(new.assign(**{Y: np.arange(21, 33) / 1000}))).state) == {"held"}
    workbook = pd.concat([old, new])
    model = model.undo().update(workbook.assign(**{Y: workbook[Y] / 10}))
    assert set(checks(model).state) == {"held"}
    assert len(model.update(workbook).saved.targets[Y].ledger.readings) == 52


def test_a_ring_number_that_is_used_twice_corrects_nothing(heaving):
    _, model, new = heaving
    model = model.update(new[:1].assign(**{Y: 35})).update(new[1:2].assign(Ring=41))
    assert checks(model).state.tolist() == ["accepted", "held"]
    assert model.saved.targets[Y].known.measured[-1] == 35


def test_a_mistyped_ring_number_is_held_and_gone_once_it_is_voided(heaving):
    _, model, new = heaving
    model = model.update(new[:1].assign(Ring=410))
    assert checks(model).state.tolist() == ["held"]
    drive = model.saved.targets[Y].known.points[0]
    model = model.event("void", drive, at="410", by="Surveyor").update(new[:3])
    assert model.saved.targets[Y].known.places.tolist() == list(range(1, 44))
    model = model.update(new[3:4].assign(Ring=500)).update(new[3:5].assign(Ring=[500, 501]))
    assert model.saved.targets[Y].known.places[-2:].tolist() == [500, 501]


def test_zeros_correct_no_rings_but_a_slip_of_ten_is_put_right(heaving):
    _, model, new = heaving
    true = new[:4].assign(**{Y: [3.5, 4.1, 4.8, 3.9]})
    model = model.update(true.assign(**{Y: 10 * true[Y]})).update(true.assign(**{Y: 0}))
    assert checks(model).state.tolist() == ["accepted"] * 4 + ["held"] * 4
    assert model.update(true).saved.targets[Y].known.measured[-4:].tolist() == true[Y].tolist()


def test_a_renamed_target_is_refused_and_another_new_column_is_named(heaving):
    _, model, new = heaving
    with pytest.raises(InputError, match="give it the old name"):
        model.update(new.rename(columns={Y: "Settlement again (mm)"}))
    so_far = new.drop(columns=Y).assign(**{"沉降(mm)": new[Y][:3]})
    with pytest.raises(InputError, match="give it the old name"):
        model.advise(so_far, "a", 20)
    assert len(model.predict(so_far.fillna(30).rename(columns={"沉降(mm)": "Limit (mm)"}))) == 12
    assert "Torque are left out" in " ".join(model.update(new.assign(Torque=1.5)).notes)


@pytest.mark.parametrize(
    ("column", "factor"), [(Y, 0.1), ("Pressure (bar)", 0.1), ("Pressure (bar)", 14.5)]
)
def test_rings_that_are_only_ten_times_off_are_all_held(after, column, factor):
    rings = pd.read_csv(FAULTS / "drive.csv")[:15].eval("Ring = Ring + 100")
    model = after("drive").update(rings.assign(**{column: rings[column] * factor}))
    assert set(checks(model).state) == {"held"}


def test_an_untreated_control_is_learned_but_not_one_in_another_unit(tmp_path):
    cement = np.tile([8.0, 10, 12, 15, 20], 4)
    tests = pd.DataFrame({"Cement": cement, "UCS": 60 * cement + np.arange(20)})
    tests.to_csv(tmp_path / "lab.csv", index=False)
    model = geoml.load(train(tmp_path, tmp_path / "lab.csv", {"target": "UCS"}, learner="linear"))
    model = model.update(pd.DataFrame({"Cement": [0, 25, 10], "UCS": [25, 1.5, 6.1]}))
    assert checks(model).set_index("measured").state.to_dict() == {
        25: "accepted",
        1.5: "held",
        6.1: "held",
    }


def test_a_drive_has_a_status_in_which_the_worst_of_a_ring_s_measurements_counts(after):
    found = after("drive", FAULTS / "ring_averaged.csv").status(red=30).set_index("point")
    assert found.loc["Ring 101", ["status", "latest"]].tolist() == ["red", -32]
    assert found.status["Ring 1"] == "green" and found.status["Ring 102"] != "green"
    assert "predicted" in found.reason["Ring 102"]


def test_events_may_come_in_a_table_that_grows(after, tmp_path):
    events = pd.DataFrame(
        {"测点": ["S2", "S3"], "事件": ["确认", "retire"], "by": "工程师", "note": "已处理"}
    )
    events.to_excel(tmp_path / "events.xlsx", index=False)
    model = after("site", SITE / "holiday.csv")
    assert invoke("event", model.run, "--file", tmp_path / "events.xlsx").exit_code == 0
    assert status(geoml.load(model.run)).status[["S2", "S3"]].tolist() == ["green", "retired"]
    model = model.update(
        pd.DataFrame({"Date": "2026-03-31", "Point": ["S2", "S3"], Y: [-22, -8.3]})
    )
    model = model.update(pd.DataFrame({"Date": ["2026-04-01"], "Point": "S2", Y: -22.1}))
    again = model.event(file=tmp_path / "events.xlsx")
    assert status(again).status[["S2", "S3"]].tolist() == ["red", "green"]


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ({"event": "delete", "point": "S1", "by": "A"}, "no event 'delete'"),
        ({"event": "retire", "point": "S9", "by": "A"}, "no point 'S9'"),
        ({"event": "retire", "point": "S1"}, "must be signed"),
        ({"event": "rezero", "point": "S1", "by": "A"}, "needs --at"),
        ({"event": "void", "point": "S1", "at": "2026-05-01", "by": "A"}, "such as 2026-03-23"),
        ({"event": "retire", "point": "S1", "at": "2026-03-10", "by": "A"}, "was read after"),
    ],
)
def test_a_wrong_event_is_refused_and_stores_nothing(after, event, message):
    model = after("site")
    with pytest.raises(InputError, match=message):
        model.event(**event)
    assert not (model.run / "updates").exists()


def test_the_red_at_the_end_of_a_run_waits_for_a_person_too(after):
    back = pd.DataFrame({"Date": ["2026-12-31"], "Point": "DB-04", Y: -29.9})
    model = after("alarms", back)
    assert status(model).status["DB-04"] == "red" and "-32.38" in status(model).reason["DB-04"]
    assert status(model.event("acknowledge", "DB-04", by="Engineer")).status["DB-04"] != "red"


def test_retiring_answers_for_no_red(after):
    model = after("site", SITE / "holiday.csv").event("retire", "S2", by="Surveyor")
    assert "it is retired; nobody has answered" in status(model).reason["S2"]
    last = status(model).latest["S2"]
    again = model.update(pd.DataFrame({"Date": ["2026-03-31"], "Point": "S2", Y: last}))
    assert status(again).status["S2"] == "red"


def test_a_table_of_events_may_say_the_same_of_a_later_alarm(after):
    row = {"event": "acknowledge", "point": "S2", "by": "Engineer"}
    model = after("site", SITE / "holiday.csv").event(file=pd.DataFrame([row]))
    model = model.update(
        pd.DataFrame({"Date": ["2026-03-31", "2026-04-01"], "Point": "S2", Y: -22})
    )
    assert status(model).status["S2"] == "red"
    model = model.event(file=pd.DataFrame([row, row]))
    assert status(model).status["S2"] != "red"
    assert "stored already" in " ".join(model.event(file=pd.DataFrame([row, row])).notes)


def test_a_held_ring_stays_unknown_but_holds_up_no_ring_beyond_a_sound_one(after):
    last = pd.read_csv(FAULTS / "drive.csv").tail(1)
    in_metres = last.assign(Ring=101, **{Y: -0.035})
    in_kpa = in_metres.assign(**{name: 100 * last[name] for name in last.filter(like="Pressure")})
    rings = [in_kpa, last.assign(Ring=102)]
    daily = after("drive", *rings)
    found = daily.status(red=100).set_index("point")
    assert found.status[["Ring 101", "Ring 102"]].tolist() == ["unknown", "green"]
    once = daily.undo().undo().update(pd.concat(rings)).status(red=100).set_index("point")
    assert once.status.to_dict() == found.status.to_dict()


@pytest.mark.parametrize("wide", [False, True])
def test_a_run_keeps_both_values_for_one_time(tmp_path, wide):
    frame, roles = pd.read_csv(SITE / "base.csv"), POINTS
    if wide:
        frame = frame.pivot(index="Date", columns="Point", values=Y).reset_index()
        roles = {"target": ["S1", "S2", "S3"], "time": "Date"}
    second = frame.tail(1).assign(**{"S3" if wide else Y: -1.5})
    pd.concat([frame, second]).to_csv(tmp_path / "site.csv", index=False)
    model = geoml.load(train(tmp_path, tmp_path / "site.csv", roles, **SERIES))
    assert "Nothing is new" in " ".join(model.update(tmp_path / "site.csv").notes)
    model = model.event("void", "S3", second.Date.item(), "Surveyor")
    assert model.status(red=30, as_of="latest").set_index("point").latest["S3"] == -1.5


def test_a_forecast_offers_no_event_for_rows_that_it_does_not_store(after, tmp_path):
    data = ["--data", ALARMS / "gap_code.csv", "--out", tmp_path / "next.csv"]
    said = invoke("forecast", after("alarms").run, "--steps", 1, *data).output
    assert "held" in said and "void" not in said


def test_an_old_row_of_events_answers_for_no_new_point(after):
    table = pd.DataFrame([{"event": "acknowledge", "point": "S*", "by": "Engineer"}])
    new = pd.DataFrame({"Date": ["2026-03-24", "2026-03-25"], "Point": "S4", Y: [-35, -5]})
    model = after("site").event(file=table).update(new).event(file=table)
    assert "-35 (2026-03-24)" in status(model).reason["S4"]


def test_dropping_the_larger_of_two_values_is_told_as_a_correction(after):
    rows = pd.read_csv(ALARMS / "twice.csv")
    notes = " ".join(after("alarms", rows, rows[rows[Y] != -35]).notes)
    assert "(-35 → -3.75)" in notes and "1 corrected" in notes


def test_a_reading_without_a_date_is_held_until_it_gets_one(after, tmp_path):
    rows = pd.DataFrame({"Date": ["2026-12-31", None], "Point": ["DB-02", "DB-01"], Y: [-12, -47]})
    model = after("alarms")
    assert model.forecast(1, data=rows, limits=30).set_index("Point")[f"{Y}_beyond_limit"]["DB-01"]
    model = model.update(rows)
    assert "it has no date: DB-01 in row 3" in " ".join(model.notes)
    assert status(model).status["DB-01"] == "red" and not is_clear(model, "DB-01")
    said = invoke("status", model.run, "--since", "2026-12-01", "--out", tmp_path / "s.html")
    assert said.exit_code == 0
    assert model.status(red=99, as_of="latest").set_index("point").status["DB-01"] == "unknown"
    voided = model.event("void", "DB-01", by="Surveyor").update(rows)
    assert status(voided).status["DB-01"] == "green"
    dated = voided.undo().update(rows.assign(Date="2026-12-31"))
    assert checks(dated).query("point == 'DB-01'").state.tolist() == ["replaced", "accepted"]


@pytest.mark.parametrize("wide", [False, True])
def test_a_run_s_reading_without_a_date_waits_if_it_reaches_red(tmp_path, wide):
    undated = pd.DataFrame({"Point": ["S2", "S3", "S4"], Y: [-1.5, -47, -1]})
    frame, roles = pd.concat([pd.read_csv(SITE / "base.csv"), undated]), POINTS
    if wide:
        frame = frame.pivot(index="Date", columns="Point", values=Y).reset_index()
        roles = {"target": ["S1", "S2", "S3"], "time": "Date"}
    frame.to_csv(tmp_path / "site.csv", index=False)
    model = geoml.load(
        train(tmp_path, tmp_path / "site.csv", roles, triggers={"red": 30}, **SERIES)
    )
    assert status(model).status[["S2", "S3"]].tolist() == ["green", "red"]
    assert wide or status(model).status["S4"] == "unknown"
    assert "Nothing is new" in " ".join(model.update(tmp_path / "site.csv").notes)


@pytest.mark.parametrize("corrected", [[-35], [-3.75, -35]])
def test_an_old_file_undoes_no_correction(after, corrected):
    old, current = (
        pd.DataFrame({"Date": "2026-12-31", "Point": "DB-01", Y: y}) for y in ([-3.75], corrected)
    )
    model = after("alarms", old, current, old)
    assert status(model).loc["DB-01", ["status", "latest"]].tolist() == ["red", -35]


def test_an_old_typo_is_held_until_it_is_voided_or_the_current_file_comes(after):
    current = pd.DataFrame({"Date": ["2026-12-31"], "Point": "DB-01", Y: -3.75})
    typo = current.assign(**{Y: -37.5})
    model = after("alarms", typo, current, typo)
    assert "corrected since" in " ".join(model.notes)
    assert status(model).loc["DB-01", ["status", "latest"]].tolist() == ["red", -3.75]
    assert status(model.update(current)).status["DB-01"] == "green"
    voided = model.undo().event("void", "DB-01", "2026-12-31", "Surveyor").update(typo)
    assert status(voided).loc["DB-01", ["status", "latest"]].tolist() == ["green", -3.75]
    meant = voided.undo().undo().event("void", "DB-01", "2026-12-31", "Surveyor").update(typo)
    assert status(meant).latest["DB-01"] == -37.5


def test_a_held_red_is_quoted_briefly_and_its_void_is_offered_once(after):
    future = pd.DataFrame({"Date": ["2027-02-01"], "Point": "S2", Y: -47.123456})
    found = status(after("site", future))
    assert "reached red, by value or rate: -47.12 (" in found.reason["S2"]
    assert " ".join(found.attrs["notes"]).count('void --point "S2"') == 1
