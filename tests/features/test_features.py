import numpy as np
import pandas as pd
import pytest

from geoml.features.hst import Hst, Hstt, Htt
from geoml.features.rockburst import Rockburst
from geoml.features.window import Window
from geoml.messages import InputError
from tests.monitoring import dam, sample_of

HST = Hst(level="level", datum=100)
HTT = Htt(level="level", datum=100, temperature="air")


def bound(features, frame, **roles):
    return features.bind(sample_of(frame, **roles).data, "y")


@pytest.mark.parametrize("unit", ["", "/MPa", " (MPa)", "（MPa）"])
def test_rockburst_ratios_replace_those_in_the_file(unit):
    stresses = {f"σθ{unit}": [90.0, 5], f"σc{unit}": [180.0, 0], f"σt{unit}": [20.0, 0]}
    frame = pd.DataFrame({**stresses, "B1": 0.0, "Wet": 1.0, "y": 1.0})
    features = bound(Rockburst(), frame, inputs=(*stresses, "B1", "Wet"))
    inputs = features(frame[list(features.needs())])
    assert list(inputs) == [*stresses, "Wet", "SCF", "B1", "B2"]
    assert inputs.iloc[0, -3:].tolist() == [0.5, 9, 0.8] and inputs.iloc[1, -3:].isna().all()


def test_rockburst_stresses_can_be_named():
    frame = pd.DataFrame({"a": [1.0], "b": 4.0, "c": 2.0, "y": 1.0})
    with pytest.raises(InputError, match=r"features\.tangential"):
        bound(Rockburst(), frame)
    features = bound(Rockburst(tangential="A", compressive="b", tensile="c"), frame)
    assert features(frame)["SCF"].item() == 0.25


def test_a_window_stays_within_its_group_and_skips_gaps():
    x = [1, 2, 3, np.nan, 5, 6, 100, 200]
    frame = pd.DataFrame({"x": x, "soil": "clay", "line": list("LLLLLLRR"), "y": 0.0})
    inputs = bound(Window(), frame, inputs=("x", "soil"), groups=("line",))(frame)
    assert np.allclose(inputs["x"], [2, 2, 2.75, 4, 14 / 3, 5.5, 150, 150])
    assert inputs["soil"].equals(frame["soil"])


def test_a_window_in_time_looks_back_only():
    frame = pd.DataFrame({"time": [3.0, 1, 2, 4], "x": [30.0, 10, 20, 40], "y": 0.0})
    assert bound(Window(), frame, inputs=("x",))(frame)["x"].tolist() == [20, 10, 15, 30]
    with pytest.raises(InputError, match="not known yet"):
        bound(Window(after=1), frame, inputs=("x",))


def test_hst_factors():
    frame = dam(20).assign(level=[110, 90, 120, np.nan, 130] + [np.nan] * 15)
    frame.loc[0, "y"] = np.nan
    features = bound(Hst(level="level", datum=100, arch=True), frame)
    factors, w = features(frame), 2 * np.pi * 2 / 365
    season = [np.sin(w), np.cos(w), np.sin(2 * w), np.cos(2 * w)]
    assert np.allclose(factors.iloc[2], [20, 400, 8e3, 16e4, *season, 0.02, np.log(0.02)])
    assert factors["H"][:5].tolist() == [10, 0, 20, 20, 30]
    assert features.complete(frame).tolist() == [True] * 12 + [False] * 8


def test_trailing_means_use_the_days_without_a_reading():
    frame = dam(200)
    frame.loc[frame.index % 7 > 0, "y"] = np.nan
    features = bound(HTT, frame)
    factors = features(frame)
    assert np.allclose(factors["T 30d"][29:], frame["air"].rolling(30).mean()[29:])
    assert np.allclose(factors["H 7d"][6:], frame["level"].rolling(7).mean()[6:] - 100)
    complete = features.complete(frame)
    assert not complete[:60].any() and complete[89:].all()


@pytest.mark.parametrize("features", [HST, HTT, Window()])
def test_later_rows_change_no_earlier_factor(features):
    frame = dam(200)
    frame.loc[148:149, ["level", "air"]] = np.nan
    changed = frame.copy()
    changed.loc[150:, ["level", "air", "y"]] += 1000
    before, after = (bound(features, f, inputs=("air",))(f)[:150] for f in (frame, changed))
    assert before.equals(after)


def test_a_new_week_joins_on_to_the_stored_record():
    frame = dam(214)
    features, week = bound(HTT, frame[:200]), frame[200:207]
    assert np.allclose(features.for_new_rows(week[::-1])[::-1], bound(HTT, frame)(frame)[200:207])
    with pytest.raises(InputError, match="2020-07-19, 2020-07-20, 2020-07-21"):
        features.for_new_rows(frame[203:])
    bridged = features.for_new_rows(week.assign(air=week["air"].drop(202)))
    assert bridged["T 1d"][202] == week["air"][201]


def test_a_weekly_record_is_not_asked_for_every_day():
    frame = dam(400)[::7].reset_index(drop=True)
    features = bound(HTT, frame[:50])
    assert features.for_new_rows(frame[50:52]).notna().all(axis=None)
    with pytest.raises(InputError, match="2020-12-16"):
        features.for_new_rows(frame[51:])


def test_points_keep_their_own_thermometers():
    one = dam(120)
    frame = pd.concat([one.assign(point="A"), one.assign(point="B", air=0.0)], ignore_index=True)
    means = bound(HTT, frame)(frame)["T 7d"]
    assert means[119] == pytest.approx(one["air"][-7:].mean()) and (means[120:] == 0).all()


def test_dam_parts_recover_the_parts():
    frame = dam()
    parts = bound(HTT, frame).findings(sample_of(frame))["dam_parts"]
    for found, true in [("water", "water"), ("temperature", "season"), ("ageing", "ageing")]:
        assert np.ptp(parts[found] - frame[true]) < 1e-6
    assert np.allclose(
        parts[["water", "temperature", "ageing", "constant"]].sum(axis=1), frame["y"]
    )


def test_unsuitable_dam_settings_are_refused():
    for features, frame, message in [
        (HST, dam(9).drop(columns="time"), r"dataset\.time"),
        (Hst(level="level", datum=500), dam(9), "never rises above 500"),
        (Hst(level="y"), dam(9), "is a target"),
    ]:
        with pytest.raises(InputError, match=message):
            bound(features, frame)


def test_rain_adds_its_trailing_means_and_a_blank_day_is_not_the_last_rain():
    frame = dam(60).assign(rain=np.arange(60.0))
    frame.loc[50, "rain"] = np.nan
    factors = bound(Hst(level="level", datum=100, rain="rain"), frame)(frame)
    assert np.allclose(factors["rain 7d"], frame["rain"].rolling(7, min_periods=1).mean())
    assert factors["rain 1d"][49:52].tolist() == [49, 0, 51]


def test_hstt_finds_the_delay_and_follows_its_recursion():
    frame = dam(1500).drop(index=range(400, 404)).reset_index(drop=True)
    days = (frame.time - frame.time[0]).dt.days.to_numpy()
    departure = frame.air - 12 - 9 * np.sin(2 * np.pi * (days + 1) / 365)
    felt = [0.0]
    for gap, value in zip(np.diff(days, prepend=-1), departure, strict=True):
        felt.append(np.exp(-gap / 20) * felt[-1] + (1 - np.exp(-gap / 20)) * value)
    frame["y"] += felt[1:]
    folds = [(np.arange(30, 1000), np.arange(1000, 1200))]
    features = Hstt(level="level", datum=100, temperature="air")
    tuned = bound(features, frame).tuned(sample_of(frame), folds)
    assert tuned.delay == 20
    assert np.allclose(tuned(frame)["T delayed"], felt[1:], atol=0.3)

    changed = frame.copy()
    changed.loc[1200:, ["air", "y"]] += 1000
    other = bound(features, changed).tuned(sample_of(changed), folds)
    assert other(changed)[:1200].equals(tuned(frame)[:1200])


def test_levels_for_one_date_are_not_averaged():
    frame = dam(20)
    what_if = pd.concat([frame[-1:].assign(level=level) for level in (108.0, 120.0, 134.0)])
    assert bound(HST, frame).for_new_rows(what_if)["H"].tolist() == [8, 20, 34]
