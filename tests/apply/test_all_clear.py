"""An all-clear is earned. The files in tests/faults are synthetic."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import binom, norm

import geoml
from geoml.apply.broken_band import too_many
from tests.support import ROOT, graded, invoke, study, table

FAULTS = ROOT / "tests" / "faults"


def trained(folder, file, dataset, **settings):
    config = {"dataset": {"path": str(FAULTS / file), **dataset}, "seeds": 1, **settings}
    (folder / "c.yaml").write_text(yaml.safe_dump(config), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("geoml.report.page.write_report", lambda run: None)
        return geoml.load(geoml.run(folder / "c.yaml", folder / "runs", 1))


@pytest.fixture(scope="module")
def rings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rings")
    return trained(folder, "rings.csv", {"target": "Settlement"}, learner="kelm")


@pytest.fixture(scope="module")
def points(tmp_path_factory):
    dataset = {"target": "Reading", "time": "Date", "point": "Point"}
    folder = tmp_path_factory.mktemp("points")
    return trained(folder, "points.csv", dataset, learner="auto", features="lags")


def test_an_interval_spans_what_a_blank_input_could_do(rings):
    found = rings.predict(FAULTS / "rings_blank.csv", 25).set_index("Section")
    pressures = np.linspace(*pd.read_csv(FAULTS / "rings.csv").Pressure.agg(["min", "max"]))
    swept = rings.predict(pd.DataFrame({"Cover": 12, "Pressure": pressures, "Grout": 5}))
    assert found.Settlement_upper["B"] == pytest.approx(swept.Settlement_upper.max(), rel=0.02)
    assert found.Settlement_lower["B"] == pytest.approx(swept.Settlement_lower.min(), abs=0.1)
    assert np.isnan(found.Settlement_predicted["C"]) and found.Settlement_beyond_limit.all()
    assert found.Settlement_limit_reason["C"] == "cannot tell: every input is blank"
    assert any(
        "2 may exceed the limit (25 either way), for 1 geoml" in note
        for note in found.attrs["notes"]
    )


def test_other_rows_blanks_do_not_change_a_row(tmp_path, run):
    model = geoml.load(run(study(tmp_path, interval=0.9)))
    rows = table(2).drop(columns="y")
    rows.loc[0, ["a", "b"]] = rows.loc[1, ["c", "soil"]] = np.nan
    said = ["y_lower", "y_upper", "y_p_beyond_limit"]
    alone = pd.concat(model.predict(rows[i : i + 1], 15)[said] for i in range(2))
    pd.testing.assert_frame_equal(model.predict(rows, 15)[said], alone)


def test_a_blank_input_keeps_every_class_that_it_could_bring(tmp_path, run):
    order = {"classes": ["low", "mid", "high"]}
    model = geoml.load(run(study(tmp_path, graded(200), order, learner="logistic", interval=0.9)))
    rows = pd.DataFrame({"a": [-1, None, None], "b": [0, 0, None], "c": [0, 0, None]})
    found = model.predict(rows.assign(soil=["sand", "sand", None]), "high")
    assert list(found.y_possible) == ["low", "low; mid; high", ""]
    assert list(found.y_beyond_limit) == [False, True, True] and found.y_predicted[2] == ""


def test_a_likely_class_is_never_ruled_out(tmp_path, run):
    order = {"classes": ["low", "mid", "high"]}
    model = geoml.load(run(study(tmp_path, graded(300), order, learner="logistic", interval=0.9)))
    found = model.predict(table(500, seed=1).drop(columns="y"), "high")
    assert found.y_p_beyond_limit[~found.y_beyond_limit].max() < 0.1
    assert found.y_possible[found.y_p_high >= 0.1].str.contains("high").all()


@pytest.mark.parametrize(("name", "sign"), [("y (%)", ""), ("y", "%")])
def test_a_limit_in_per_cent_is_on_the_scale_of_the_target(tmp_path, run, name, sign):
    frame = table().assign(y=lambda rows: (rows.y + 80).astype(str) + sign)
    config = study(tmp_path, frame.rename(columns={"y": name}), {"target": name}, interval=0.9)
    model = geoml.load(run(config))
    rows = pd.DataFrame({"a": [-1, 1], "b": 0, "c": 0, "soil": "sand"})  # 87% and 93%
    for limit in ("90%:", "90:100%", "y＝９０％："):
        assert list(model.predict(rows, limit)[f"{name}_beyond_limit"]) == [True, False]


@pytest.mark.parametrize("limit", ["5%", "5%:", "", ":", "Settlement="])
def test_a_limit_that_says_nothing_of_the_target_is_refused(rings, limit):
    with pytest.raises(geoml.InputError, match="--limit"):
        rings.predict(FAULTS / "rings_blank.csv", [limit])


def test_a_gap_code_is_named(rings):
    rows = pd.DataFrame({"Cover": 12, "Pressure": 200, "Grout": [None, -9999, 5]})
    found = rings.predict(rows.assign(Settlement=[None, None, 9999]), 40)
    assert list(found.Settlement_limit_reason.str.contains("gap code")) == [False, True, True]
    assert list(rings.advise(rows, "Pressure", 40).advice == "none") == [True, True, False]


def test_two_far_misses_break_the_band_for_other_cases(rings):
    rows = pd.DataFrame({"Cover": 12, "Pressure": 200, "Grout": 5, "Settlement": [20, 21, None]})
    assert rings.predict(rows, 40).Settlement_beyond_limit.all()
    assert list(rings.predict(rows[1:], 40).Settlement_beyond_limit) == [True, False]


def test_only_a_sound_row_is_clear(rings):
    found = rings.predict(FAULTS / "rings_doubtful.csv", 40)
    assert list(found.Settlement_beyond_limit) == [False, True, True, True]
    assert list(found.Settlement_limit_reason[:3]) == [
        "",
        "cannot tell: 'Pressure' is outside the training range",
        "may exceed: the measurement exceeds the limit",
    ]


def test_rounding_does_not_leave_the_training_range(rings):
    most = pd.read_csv(FAULTS / "rings.csv").Cover.max()
    rows = pd.DataFrame({"Cover": [most + 0.04, most + 1], "Pressure": 200, "Grout": 5})
    assert list(rings.predict(rows).outside_range) == ["", "Cover"]


def test_rows_in_another_unit_do_not_stretch_the_training_range(tmp_path, run):
    frame = table().assign(c=np.r_[np.linspace(1.2, 2.4, 55), [120, 150, 180, 200, 240]])
    model = geoml.load(run(study(tmp_path, frame, interval=0.9)))
    rows = pd.DataFrame({"a": 0, "b": 0, "c": [2, 20, 110], "soil": "sand"})
    assert model.predict(rows, 100).y_beyond_limit.tolist() == [False, True, True]


def test_a_file_of_misses_clears_no_row(rings):
    rows = pd.DataFrame({"Cover": np.linspace(11, 18, 8), "Pressure": 200, "Grout": 5})
    upper = rings.predict(rows).Settlement_upper
    found = rings.predict(rows.assign(Settlement=(upper + 0.1).mask(rows.index == 0)), 40)
    assert found.Settlement_limit_reason[0].endswith("have broken the model's band")


def test_without_intervals_nothing_is_clear(tmp_path, run):
    found = geoml.load(run(study(tmp_path))).predict(table(3, seed=1).assign(a=0, b=0, c=0), 1000)
    assert set(found.y_limit_reason) == {"cannot tell: there is no interval"}


@pytest.mark.parametrize("sign", [1, -1])
def test_predictions_and_bounds_keep_the_sign_of_the_training_values(tmp_path, run, sign):
    frame = table(100).eval(f"y = {sign} * exp(a)")
    model = geoml.load(run(study(tmp_path, frame, split="kfold", interval=0.9)))
    found = model.predict(frame.drop(columns="y"), "0:" if sign > 0 else ":0")
    assert list((sign * found[["y_predicted", "y_lower", "y_upper"]]).min() >= 0) == [True] * 3
    assert (found.y_predicted == 0).any() and (found.y_p_beyond_limit == 0).all()


def test_training_rows_are_no_check(rings):
    notes = " ".join(rings.predict(FAULTS / "rings_again.csv").attrs["notes"])
    assert "12 rows are training rows" in notes and "outside the 95% interval" not in notes


def test_an_earlier_output_leaves_nothing_stale(rings):
    first = rings.predict(FAULTS / "rings_blank.csv", 25)
    again = rings.predict(first.assign(Cover=12, Pressure=200, Grout=5))
    assert list(again)[4:] == [
        *(f"Settlement_{name}" for name in ("predicted", "lower", "upper")),
        "outside_range",
    ]


def test_the_chance_of_passing_agrees_with_the_interval_and_the_noise(tmp_path, run):
    model = geoml.load(run(study(tmp_path, table(600), split="kfold", interval=0.9)))
    row = pd.DataFrame({"a": [0], "b": 0, "c": 0, "soil": "sand"})
    lower, upper = model.predict(row)[["y_lower", "y_upper"]].iloc[0]
    assert model.predict(row, f"{lower}:{upper}").y_p_beyond_limit[0] == pytest.approx(
        0.1, abs=0.01
    )
    assert model.predict(row, ":10.3").y_p_beyond_limit[0] == pytest.approx(norm.sf(1), abs=0.05)


def test_every_point_is_forecast_and_only_a_quiet_one_is_clear(points):
    found = points.forecast(3, data=FAULTS / "points_new.csv", limits=30)
    assert found.groupby("Point").Reading_beyond_limit.sum().to_dict() == {
        "P1": 3,
        "P2": 0,
        "P3": 3,
        "P4": 3,
    }
    assert "-38 (2024-05-01)" in found.query("Point == 'P3'").Reading_limit_reason.iloc[0]


@pytest.mark.parametrize("date", ["2024-05-01", "2023-05-02", "2024-04-20"])
def test_a_supplied_reading_past_the_limit_is_named_whatever_its_date(points, date):
    last = pd.read_csv(FAULTS / "points.csv").query("Point == 'P2'").Reading.iloc[-1]
    new = {"Date": [date, "2024-04-30", "2024-05-01"], "Point": "P2", "Reading": [-41, last, last]}
    found = points.forecast(1, data=pd.DataFrame(new), limits=30)
    assert f"-41 ({date})" in found.set_index("Point").Reading_limit_reason["P2"]
    assert any(note.startswith("P2") and "-41" in note for note in found.attrs["notes"])


def test_a_storm_beyond_the_training_range_is_flagged(tmp_path):
    lags = {"name": "lags", "drivers": ["Rain"]}
    dataset = {"target": "Movement", "time": "Date"}
    model = trained(tmp_path, "rain.csv", dataset, learner="ridge", features=lags)
    found = model.forecast(3, data=FAULTS / "rain_storm.csv", limits=1000)
    assert list(found.outside_range) == ["", "Rain", "Rain"]
    assert list(found.Movement_beyond_limit) == [False, True, True]


def test_a_check_of_earlier_readings_does_not_stay_beside_a_new_forecast(points, tmp_path):
    command = ["forecast", points.run, "--steps", 1, "--out", tmp_path / "f.csv"]
    assert invoke(*command, "--data", FAULTS / "points_new.csv").exit_code == 0
    assert len(pd.read_csv(tmp_path / "f_checked.csv")) == 9
    assert invoke(*command).exit_code == 0 and not (tmp_path / "f_checked.csv").exists()


@pytest.mark.parametrize("count", [3, 5, 20, 200])
def test_too_many_misses_is_a_binomial_test(count):
    for misses in range(count + 1):
        expected = binom.sf(misses - 1, count, 0.1) < 0.00999 and misses > 0.3 * count + 1e-9
        assert too_many(misses, count, 0.9) == expected
