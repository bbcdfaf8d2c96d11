"""Advice on synthetic laws, whose true chances are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import geoml
from geoml import InputError
from tests.support import graded, invoke, study

NOISE = 1.0


def rings(count, seed=0, follows=0.0):
    """Settlement falls with pressure and grout, and rises with depth. Speed does nothing."""
    rng = np.random.default_rng(seed)
    depth, pressure, grout, speed = rng.uniform(0, 10, (4, count)).round(2)
    frame = pd.DataFrame({"depth": depth, "pressure": pressure, "grout": grout, "speed": speed})
    frame["pressure"] = (follows * depth + (1 - follows) * pressure).round(2)
    frame["speed"] = (0.7 * depth + 0.3 * speed).round(2)
    return frame.assign(y=law(frame) + rng.normal(0, NOISE, count))


def law(frame):
    return 25 + 1.5 * frame.depth - 2 * frame.pressure - 0.5 * frame.grout


def fitted(run, folder, frame, **settings):
    return geoml.load(run(study(folder, frame, split="kfold", interval=0.9, **settings)))


@pytest.fixture
def model(tmp_path, run):
    return fitted(run, tmp_path, rings(400))


def test_advice_is_the_smallest_change_that_meets_the_limit(model):
    new = rings(60, seed=1).drop(columns="y").eval("pressure = 0.2 + 0.9 * pressure")
    found = model.advise(new, "pressure", 20)
    needed = (law(new.assign(pressure=0)) + norm.ppf(0.95) * NOISE - 20) / 2
    change, keep = (found.advice.eq(word) & found.reason.eq("") for word in ("change", "keep"))
    assert change.sum() > 10 and keep.sum() > 10
    assert np.allclose(found.pressure_advised[change], needed[change], atol=0.2)
    assert found.pressure_advised[keep].equals(new.pressure[keep])
    assert np.allclose(found.pressure_from[change], found.pressure_advised[change])
    assert (found.pressure_to[change] >= found.pressure_advised[change]).all()
    assert found.pressure_to[change].median() > 9.5
    assert not found.y_beyond_limit[change | keep].any()
    assert (found.y_p_beyond_limit[change | keep] <= 0.1).all()
    notes = " ".join(found.attrs["notes"])
    assert "falls with 'pressure'" in notes and "Of 5 fits to different rows, 5 agree" in notes
    assert notes.count("agree with physics") == 1 and "Crews" not in notes


def test_a_row_whose_best_setting_only_just_reaches_the_confidence_is_told_so(model):
    row = pd.DataFrame({"depth": [5], "pressure": 3, "grout": 5, "speed": 5})
    best = model.predict(row.assign(pressure=5)).y_predicted[0]
    just, beyond = (model.advise(row, "pressure=0:5", best + sds).iloc[0] for sds in (1.45, 1.0))
    assert just.advice == "change" and "just reaches" in just.reason and just.y_beyond_limit
    assert 0.05 < just.y_p_beyond_limit <= 0.1 and beyond.advice == "none"


def test_a_window_a_blank_setting_and_a_narrower_range(model):
    row = pd.DataFrame({"depth": [5], "grout": 5, "speed": 5})
    found = model.advise(row, "pressure", "14:22").iloc[0]
    assert found.advice == "change"
    assert [found.pressure_from, found.pressure_to] == pytest.approx([4.82, 7.18], abs=0.25)
    found = model.advise(row, "pressure=0:4", "14:22").iloc[0]
    assert found.advice == "none" and "90% confidence" in found.reason
    assert np.isnan(found.pressure_advised)


def test_the_least_of_one_input_is_made_up_for_by_another(model):
    row = pd.DataFrame({"depth": [4], "pressure": 5, "grout": 9, "speed": 4})
    found = model.advise(row, ["pressure", "grout"], 20, minimise="grout").iloc[0]
    assert found.grout_advised < 1 and found.pressure_advised == pytest.approx(6.2, abs=0.4)


def test_an_input_that_only_goes_along_with_a_cause_gets_no_advice(tmp_path, run):
    found = fitted(run, tmp_path, rings(300), learner="kelm").advise(rings(20, 1), "speed", 20)
    assert set(found.advice) == {"none"} and set(found.reason) == {
        "the data shows no effect of speed"
    }


def test_advice_stays_among_combinations_like_the_data(tmp_path, run):
    model = fitted(run, tmp_path, rings(400, follows=0.8))
    row = pd.DataFrame({"depth": [2], "pressure": 2.5, "grout": 5, "speed": 3})
    assert model.advise(row, "pressure", 21.5).advice[0] == "change"
    assert not model.predict(row.assign(pressure=8), 15).y_beyond_limit[0]
    assert model.advise(row, "pressure", 15).advice[0] == "none"
    found = model.advise(row.assign(pressure=8), "pressure", 21.5).iloc[0]
    assert found.advice == "change" and "current setting is unlike" in found.reason


def test_a_failed_try_gets_a_change_only_if_the_model_foresaw_it(model):
    rows = pd.DataFrame(
        {"depth": 5, "pressure": [3, 6.2], "grout": 5, "speed": 5, "y": [24, 20.05]}
    )
    found = model.advise(rows, "pressure", 20)
    assert list(found.advice) == ["change", "none"] and found.pressure_advised[0] > 5


def test_a_row_of_blanks_gets_no_advice(model):
    rows = pd.DataFrame({"depth": [None, 5], "grout": None, "speed": None})
    assert list(model.advise(rows, "pressure", 90).reason) == ["'speed' is blank"] * 2


def test_doubtful_rows_get_no_advice_and_say_why(model):
    rows = pd.DataFrame({"depth": [50, 2, 2], "pressure": 5, "grout": 5, "speed": [5, 3, 9]})
    found = model.advise(rows.assign(y=[None, 45, None]), "pressure", 30)
    assert list(found.reason) == [
        "'depth' is outside the training range",
        "the measurement exceeds the limit",
        "no training rows are like this one, at any setting",
    ]


@pytest.mark.parametrize("together", [0, 1])
def test_several_limits_are_passed_together_as_their_errors_go(tmp_path, run, together):
    frame, rng = rings(800), np.random.default_rng(5)
    frame["z"] = frame.y if together else law(frame) + rng.normal(0, NOISE, 800)
    model = fitted(run, tmp_path, frame, dataset={"target": ["y", "z"]})
    row = pd.DataFrame({"depth": [5], "pressure": 5, "grout": 5, "speed": 5})
    found = model.predict(row, ["y=20.5", "z=20.5"]).iloc[0]
    one = norm.sf(0.5)
    assert found.p_beyond_any_limit == pytest.approx(
        one if together else 1 - (1 - one) ** 2, abs=0.05
    )
    advised = model.advise(row, "pressure", ["y=20.5", "z=20.5"], confidence=0.95).iloc[0]
    assert advised.advice == "change" and advised.p_beyond_any_limit <= 0.05


def test_a_class_is_avoided(tmp_path, run):
    order = {"classes": ["low", "mid", "high"]}
    model = fitted(run, tmp_path, graded(300), dataset=order, learner="logistic")
    row = pd.DataFrame({"a": [1.0], "b": 0, "c": 0, "soil": "clay"})
    found = model.advise(row, "a", "high").iloc[0]
    assert found.advice == "change" and -1 < found.a_advised < 0 and found.y_most_severe == "mid"


def test_the_command_and_its_refusals(model, tmp_path):
    rings(3, seed=1).to_csv(tmp_path / "new.csv", index=False)
    command = ["advise", model.run, tmp_path / "new.csv", "--vary", "pressure", "--limit", 20]
    assert invoke(*command, "--out", tmp_path / "advice.csv").exit_code == 0
    assert list(pd.read_csv(tmp_path / "advice.csv"))[5:11] == [
        *("advice", "reason", "pressure_advised", "pressure_from", "pressure_to", "y_predicted")
    ]
    assert invoke(*command, "--out", tmp_path / "new.csv").exit_code == 2
    for options, message in [
        ({"vary": "presure"}, "Did you mean 'pressure'"),
        ({"vary": "pressure=20:30"}, "say nothing of that range"),
        ({"vary": "pressure=5"}, "INPUT=LOW:HIGH"),
        ({"vary": "pressure", "minimise": "grout"}, "named by --vary"),
        ({"vary": "pressure", "confidence": 90}, "as a share"),
    ]:
        with pytest.raises(InputError, match=message):
            model.advise(tmp_path / "new.csv", limits=20, **options)


def test_a_switch_is_on_or_off(tmp_path, run):
    frame = rings(300).eval("grout = 10 * (grout > 5)")
    model = fitted(run, tmp_path, frame.assign(y=frame.y - law(rings(300)) + law(frame)))
    row = pd.DataFrame({"depth": [5], "pressure": 5, "grout": 0, "speed": 5})
    found = model.advise(row, "grout", 22).iloc[0]
    assert [found.grout_advised, found.grout_from, found.grout_to] == [10, 10, 10]
    assert model.advise(row, "grout=0:8", 22).advice[0] == "none"


def test_earlier_advice_goes_and_the_users_own_columns_stay(model):
    rows = rings(3, seed=1).drop(columns="y").assign(reason="mine", depth_to=7)
    first = model.advise(rows, "pressure", 20)
    assert set(first.reason_given) == {"mine"}
    assert list(model.predict(first))[:7] == [
        *rows.columns[:4],
        "reason_given",
        "depth_to",
        "y_predicted",
    ]
    assert "pressure_from" not in model.advise(first, "grout", 20)


def test_the_direction_of_a_negative_settlement_is_put_in_words(tmp_path, run):
    found = fitted(run, tmp_path, rings(100).eval("y = -y")).advise(rings(1, 1), "pressure", 20)
    assert "Of 5 fits to different rows, 5 agree. y: Its values are mostly negative" in " ".join(
        found.attrs["notes"]
    )
