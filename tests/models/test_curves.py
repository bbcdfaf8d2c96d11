import numpy as np
import pandas as pd
import pytest

from geoml.data.rows import Rows
from geoml.messages import InputError
from geoml.models.curves.final_settlement import settlement_notes
from geoml.models.curves.methods import grey_model
from geoml.models.method import Training
from geoml.study.final_model import tracker_of
from tests.monitoring import backtest, learner, series_method, settling, taught

DECAY = lambda t: 30 * -np.expm1(-t / 40)  # noqa: E731
SHAPES = [
    ("hyperbolic", {}, "hyperbolic", lambda t: t / (1.5 + t / 30)),
    ("hoshino", {}, "hoshino", lambda t: 30 * 0.1 * np.sqrt(t / (1 + 0.01 * t))),
    ("exponential", {}, "exponential", DECAY),
    ("asaoka", {}, "asaoka", DECAY),
    ("grey", {}, "grey GM(1,1)", DECAY),
    ("grey", {"variant": "dgm"}, "grey DGM(1,1)", DECAY),
]


def staged(shape, sign=1):
    """Fill is placed for 20 days; 30 more units settle after that, from a reading of 5."""
    time = np.arange(0.0, 141)
    y = np.where(time < 20, time / 4, 5 + shape(np.maximum(time - 20, 0)))
    return pd.DataFrame({"time": time, "y": sign * y, "fill": np.minimum(time // 5, 4)})


def finals(frame, model, **recipe):
    return series_method(frame, model, **recipe).findings()["final_settlement"].set_index("method")


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("name", "settings", "method", "shape"), SHAPES)
def test_a_curve_recovers_its_own_form(name, settings, method, shape, sign):
    frame, model = staged(shape, sign), learner(name, load="fill", anchor=False, **settings)
    fit, predictions = backtest(frame, model, until=101, horizon=5)
    tolerance = 2e-3 if method == "grey GM(1,1)" else 1e-6  # GM(1,1) is biased by design
    assert fit.records[""]["start"] == "20"
    assert np.allclose(predictions["predicted"], predictions["y"], rtol=tolerance)
    found = finals(frame, model).loc[method]
    assert found["final"] == pytest.approx(35 * sign, rel=tolerance)
    assert found["remaining"] == pytest.approx(found["final"] - frame["y"].iloc[-1])
    assert found["share_reached"] == pytest.approx(frame["y"].iloc[-1] / found["final"])
    assert found["drift"] < 35 * tolerance


@pytest.mark.parametrize(("variant", "sixth"), [("gm", 3.7507), ("dgm", 3.7500)])
def test_grey_models_give_the_textbook_values(variant, sixth):
    x = [2.874, 3.278, 3.337, 3.390, 3.679]
    growth = {"gm": 0.037204, "dgm": np.log(1.037771)}[variant]
    assert grey_model(np.array(x), variant)[1] == pytest.approx(growth, abs=1e-6)
    frame = pd.DataFrame({"time": np.arange(6.0), "y": [*x, 0]})
    model = learner("grey", start="first", variant=variant, levels=True, anchor=False)
    assert backtest(frame, model, until=5)[1]["predicted"].item() == pytest.approx(sixth, abs=1e-4)


def test_an_anchored_forecast_leaves_from_the_last_reading():
    frame = staged(DECAY)
    frame.loc[frame["time"] >= 110, "y"] += 3
    _, predictions = backtest(frame, learner("asaoka", start="20"), until=101)
    errors = (predictions["predicted"] - predictions["y"]).set_axis(predictions["time"])
    assert errors[110] == pytest.approx(-3)
    assert np.allclose(errors.drop(110), 0, atol=1e-6)


def test_a_curve_asks_for_its_start():
    with pytest.raises(InputError, match="when loading ended"):
        learner("asaoka")
    two = pd.concat([settling().assign(point=name) for name in "AB"], ignore_index=True)
    with pytest.raises(InputError, match="no time for B"):
        series_method(two, learner("asaoka", start={"A": "5"}))
    with pytest.raises(InputError, match="elapsed days"):
        series_method(two, learner("asaoka", start="2020-01-01"))
    fit, _ = backtest(two, learner("asaoka", start={"A": "5", "B": "9.5"}), until=80)
    assert [record["start"] for record in fit.records.values()] == ["5", "10"]


def test_survey_scatter_and_blanks_are_no_change_of_load():
    frame = staged(DECAY)
    frame["fill"] += np.random.default_rng(0).normal(0, 0.03, len(frame))
    frame.loc[70, "fill"] = 9
    frame.loc[80:90, "fill"] = np.nan
    assert set(finals(frame, learner("asaoka", load="fill"))["start"]) == {"20"}


def test_a_constant_load_is_pointed_out():
    fit, _ = backtest(settling().assign(fill=3.0), learner("asaoka", load="fill"), until=80)
    assert "starts at the first" in str(fit.notes[0])


@pytest.mark.parametrize("name", ["hyperbolic", "exponential", "hoshino", "asaoka"])
def test_a_curve_that_does_not_apply_is_a_finding(name):
    time = np.arange(50.0)
    shapes = {"good": time / (2 + time / 9), "faster": time**2, "steady": time, "still": 0 * time}
    frame = pd.concat(
        [pd.DataFrame({"point": p, "time": time, "y": y}) for p, y in shapes.items()],
        ignore_index=True,
    )
    if name == "hoshino":
        frame.loc[frame["point"] == "good", "y"] **= 0.5
    fit, predictions = backtest(frame, learner(name, start="first"), until=40)
    unsuited = {p for p, record in fit.records.items() if record.get("status") == "not applicable"}
    assert unsuited >= {"faster", "steady", "still"}
    assert set(predictions["point"]) == set(shapes) - unsuited
    assert any("Not applicable to still" in str(note) for note in fit.notes)


def test_a_final_value_short_of_the_latest_reading_is_rejected():
    frame = staged(DECAY)
    frame.loc[140, "y"] = 37
    found = finals(frame, learner("exponential", load="fill")).loc["exponential"]
    assert np.isnan(found["final"]) and "falls short" in found["reason"]


def test_a_load_that_has_just_changed_leaves_nothing_to_fit():
    frame = staged(DECAY)
    frame.loc[139:, "fill"] = 6
    found = finals(frame, learner("asaoka", load="fill"))
    assert found["final"].isna().all() and found["reason"].str.contains("too few").all()


def test_a_lift_after_the_last_reading_leaves_no_final_value():
    frame = staged(DECAY)
    frame.loc[141] = {"time": 142.0, "y": np.nan, "fill": 6}
    found = finals(frame, learner("asaoka", load="fill"))
    assert found["final"].isna().all() and found["reason"].str.contains("load has changed").all()


def test_elevations_have_no_share_reached():
    frame = staged(DECAY).eval("y = 25 - y / 1000")
    found = finals(frame, learner("asaoka", load="fill")).loc["asaoka"]
    assert found["final"] == pytest.approx(24.965) and np.isnan(found["share_reached"])


def terzaghi(time_factor):
    roots = np.pi * (np.arange(60)[:, None] + 0.5)
    return 1 - (2 / roots**2 * np.exp(-(roots**2) * time_factor)).sum(axis=0)


@pytest.mark.parametrize("so_far", [0.29, 0.48, 0.85])  # 60%, 75% and 90% consolidated
def test_the_range_holds_terzaghis_final_value_and_date(so_far):
    time = np.arange(30.0) * 7
    y = terzaghi(so_far * time / time[-1]) + np.random.default_rng(0).normal(0, 0.004, 30)
    curve = learner("asaoka", start="first", share=0.95)
    tables = series_method(pd.DataFrame({"time": time, "y": -y}), curve).findings()
    found = tables["settlement_range"].iloc[0]
    assert found["final_low"] < -1 < found["final_high"] <= found["latest"]
    truth = 1.129 / so_far * time[-1]
    assert float(found["reaches_share_earliest"]) < truth < float(found["reaches_share_latest"])
    warned = settlement_notes(tables["final_settlement"].assign(target="y"))
    assert "The methods disagree" in str(warned[0])


def test_the_dates_of_a_share_and_of_a_remainder_are_the_closed_forms():
    curve = learner("exponential", start="first", share=0.95, remaining=4)
    found = finals(settling(noise=0), curve).loc["exponential"]
    assert float(found["reaches_share"]) == np.ceil(50 * np.log(20))
    assert float(found["reaches_remaining"]) == np.ceil(50 * np.log(5))  # already, by the readings


def test_the_forecaster_takes_over_under_a_new_load():
    method = series_method(staged(DECAY), learner("asaoka", load="fill"))
    model = method.fit(Training(method.sample.usable, "forward", seed=0, final=True)).model
    tracker = tracker_of(method, model, None, None)
    days, last = np.arange(141.0, 153), tracker.histories[""].values[-1]
    lift = Rows(
        pd.DataFrame({"fill": [9.0] * 12}), last + days - 140, np.full(12, "", object), days
    )
    early = taught(tracker, lift.take(np.arange(2))).model
    assert "no longer holds" in str(early.doubts(lift.take(np.arange(2, 3)))[0][0])
    later = taught(tracker, lift.take(np.arange(11)))
    assert "`auto` forecasts them" in str(later.cautions()[0])
    assert later.predict(lift.take(np.arange(11, 12)))["predicted"][0] > last + 11.5


def test_a_start_for_an_unknown_point_is_refused():
    with pytest.raises(InputError, match=r"no point 'a'.*'A'"):
        series_method(
            staged(DECAY).assign(point="A"), learner("asaoka", load="fill", start={"a": "5"})
        )
