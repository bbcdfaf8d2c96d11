import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from geoml.evaluation.running import fading_mean, fading_sums, recent_quantile
from geoml.tracking.alarms import find_alarms
from geoml.tracking.deviations import MOST_SHARED, _shared

DAYS = np.arange(100.0)
NOISE = 0.1


def readings(seed=0):
    return -20 - 0.02 * DAYS + np.random.default_rng(seed).normal(0, NOISE, len(DAYS))


def record(measured, point="A"):
    """As a model that follows its errors would give it: the last reading, and a true band."""
    table = pd.DataFrame({"point": point, "place": DAYS[: len(measured)], "measured": measured})
    predicted, half = table["measured"].shift(), 1.645 * NOISE * 2**0.5
    return table.assign(
        baseline=np.nan, predicted=predicted, lower=predicted - half, upper=predicted + half
    )


def raised(table):
    return find_alarms(table, 0.9).query("alarm != ''")


def test_running_statistics_equal_their_plain_forms():
    values = np.random.default_rng(0).normal(size=2000)
    column = pd.Series(values)
    assert fading_mean(values, 2) == pytest.approx(column.ewm(alpha=1 - np.exp(-0.5)).mean())
    expected = [np.quantile(values[: i + 1][-30:], 0.9, method="higher") for i in range(100)]
    assert np.array_equal(recent_quantile(values[:100], 30, 0.9), expected)
    assert fading_sums(np.ones(3), np.array([0, 1, 1e6])) == pytest.approx([1, 1 + 1 / np.e, 1])


def test_untouched_readings_raise_next_to_none():
    table = pd.concat([record(readings(seed), str(seed)) for seed in range(20)], ignore_index=True)
    assert len(raised(table)) <= 0.01 * len(table)


@pytest.mark.parametrize(("lasts", "outcome"), [(slice(70, 71), "spike"), (slice(70, 100), "step")])
def test_the_next_reading_tells_a_spike_from_a_step(lasts, outcome):
    measured = readings()
    measured[lasts] += 2
    assert raised(record(measured[:71]))["outcome"].to_dict() == {70: "unconfirmed"}
    found = raised(record(measured))
    assert found[["alarm", "since", "outcome"]].to_numpy().tolist() == [["jump", 70, outcome]]
    assert found["size"].item() == pytest.approx(2, abs=0.4)


def test_a_drift_too_slow_for_a_jump_is_found_and_dated():
    found = raised(record(readings(2) - 0.15 * (DAYS - 70).clip(0))).query("alarm == 'drift'")
    assert 72 < found.index[0] <= 80
    first = found.iloc[0]
    assert abs(first["since"] - 71) <= 3
    assert first["size"] == pytest.approx(-0.17 * (found.index[0] - first["since"] + 1), abs=0.4)


def test_a_drift_that_goes_on_is_raised_anew_as_it_doubles():
    found = raised(record(readings(2) - 0.15 * (DAYS - 70).clip(0)))
    sizes = found["size"][found["raised"]].to_numpy()
    assert 2 <= len(sizes) < len(found) / 3 and (sizes[1:] / sizes[:-1] >= 2).all()


def test_a_rough_survey_is_no_jump_but_a_moved_benchmark_is():
    def jumps(offsets):
        parts = [record(readings(k) + size * (DAYS >= 70), str(k)) for k, size in offsets]
        return len(raised(pd.concat(parts, ignore_index=True)).query("since == 70"))

    assert jumps(enumerate(np.linspace(-0.6, 0.6, 20))) <= 1
    assert jumps(enumerate([1.2] * 20)) == 20


def survey(faults=0.0):
    """Twelve points, whose errors are mostly those of the two lines that they are levelled in."""
    rng = np.random.default_rng(0)
    errors = 0.95 * rng.normal(size=(100, 2)).repeat(6, axis=1) + 0.3 * rng.normal(size=(100, 12))
    errors[70] = 0
    parts = [record(each, str(k)) for k, each in enumerate((0.14 * (errors + faults)).cumsum(0).T)]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize(("moved", "alarms"), [(1, 1), (6, 0)])
def test_a_small_step_stands_out_from_the_points_that_usually_err_with_it(moved, alarms):
    faults = np.zeros((100, 12))
    faults[70, :moved] = 2.7
    assert len(raised(survey(faults)).query("since == 70 and alarm == 'jump'")) == alarms
    assert raised(survey(faults)[:71]).query("since == 70").empty  # read alone


def test_a_step_that_all_points_share_needs_no_more_evidence_than_one_alone():
    faults = np.zeros((100, 12))
    faults[70] = 3.8
    found = raised(survey(faults)).query("since == 70 and alarm == 'jump'")
    assert found["together"].tolist() == [11] * 12


def test_an_alarm_in_a_survey_rests_on_no_later_reading():
    table, columns = survey(0.6 * np.outer(DAYS > 60, np.arange(12) == 3)), ["alarm", "size"]
    whole = find_alarms(table, 0.9)[columns]
    assert "drift" in set(whole["alarm"][360:400])
    for day in (3, 12, 67, 78):
        known = table["place"] <= day
        pd.testing.assert_frame_equal(find_alarms(table[known], 0.9)[columns], whole[known])


def test_what_is_shared_equals_a_ridge_regression_of_each_point_on_the_others():
    scores = np.random.default_rng(0).uniform(-MOST_SHARED, MOST_SHARED, (21, 7))
    by_point = list(np.arange(scores.size).reshape(21, 7).T)
    found = _shared(scores.ravel(), np.arange(21.0).repeat(7), by_point)[-7:]
    for point in range(7):
        others = np.delete(scores, point, axis=1)
        ridge = Ridge(20, fit_intercept=False).fit(others[:20], scores[:20, point])
        assert found[point] == pytest.approx(ridge.predict(others[20:])[0])


def test_what_the_baseline_explains_is_no_drift():
    load = 0.3 * (DAYS - 70).clip(0)
    table = record(readings())
    table[["measured", "predicted", "lower", "upper"]] += load[:, None]
    assert "drift" in set(raised(table)["alarm"])
    assert raised(table.assign(baseline=load)).empty


def test_settlement_that_slows_down_raises_nothing():
    table = record(readings() - 30 * (1 - np.exp(-DAYS / 25))).assign(lower=np.nan, upper=np.nan)
    assert raised(table).empty


def test_accelerating_gives_the_latest_rate():
    last = raised(record(readings() - 0.25 * (DAYS - 90).clip(0) ** 2)).iloc[-1]
    assert last["alarm"] == "accelerating" and 89 <= last["since"] <= 93
    assert last["size"] == pytest.approx(-4, abs=0.2)


def test_stuck_depends_on_how_often_the_point_repeats_itself():
    fine, coarse = readings().round(3), readings().round(0)
    fine[80:], coarse[80:] = fine[79], coarse[79]
    found = raised(record(fine))
    assert found.index[0] == 82 and set(found["alarm"]) == {"stuck"}
    assert found[["size", "since"]].iloc[-1].tolist() == [21, 79]
    assert "stuck" not in set(raised(record(coarse[:90]))["alarm"])


@pytest.mark.parametrize(("digits", "stuck"), [(3, 6), (0, 0)])
def test_a_survey_that_repeats_the_last_is_stuck_unless_readings_are_coarse(digits, stuck):
    values = np.array([readings(seed).round(digits) for seed in range(6)])
    values[:, 50] = values[:, 49]
    table = pd.concat([record(own, str(k)) for k, own in enumerate(values)], ignore_index=True)
    found = raised(table).query("alarm == 'stuck'")
    assert (table["place"][found.index] == 50).sum() == stuck


def test_a_jump_that_keeps_going_is_a_drift_of_the_whole_movement():
    found = raised(record((readings() - 1.5 * (DAYS - 69).clip(0))[:74]))
    assert found["alarm"].tolist() == ["jump", "drift", "drift", "drift"]
    assert found["raised"].all() and set(found["since"]) == {70}
    assert found["size"].iloc[-1] == pytest.approx(-6, abs=0.4)


def test_points_that_move_together_are_counted():
    steps = {"A": 2, "B": 2, "C": 2, "D": -2, "E": 0}
    parts = [record(readings(1) + size * (DAYS >= 70), name) for name, size in steps.items()]
    found = raised(pd.concat(parts, ignore_index=True)).query("since == 70")
    assert found["together"].tolist() == [2, 2, 2, 0]


def test_an_alarm_rests_on_no_later_reading_and_on_no_order():
    measured = readings() - 0.3 * (DAYS - 40).clip(0, 15) + 3 * (DAYS == 65) + 3 * (DAYS >= 75)
    measured[90:] = measured[89]
    table, columns = record(measured), ["alarm", "size", "since"]
    whole = find_alarms(table.sample(frac=1, random_state=0), 0.9).sort_index()[columns]
    assert set(whole["alarm"]) >= {"jump", "drift", "stuck"}
    for count in range(1, 100, 2):
        pd.testing.assert_frame_equal(find_alarms(table[:count], 0.9)[columns], whole[:count])


def test_a_run_of_errors_is_no_drift_where_the_residual_always_wanders():
    changes = np.random.default_rng(0).normal(size=300)
    changes[-3:] = 2
    measured = np.cumsum(changes)
    predicted = measured - changes
    said = {"predicted": predicted, "lower": predicted - 1.645, "upper": predicted + 1.645}
    walk = pd.DataFrame(
        {"point": "", "place": np.arange(300.0), "measured": measured, "baseline": np.nan, **said}
    )
    assert "drift" in set(find_alarms(walk, 0.9)["alarm"][-3:])
    assert "drift" not in set(find_alarms(walk.assign(baseline=0.0), 0.9)["alarm"][-3:])
