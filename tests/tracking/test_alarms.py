"""Each test states a promise, and holds it as a rate over many synthetic records."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from geoml.tracking.alarms import LOOK_BACK, find_alarms

DAYS, NOISE, SEEDS = np.arange(100.0), 0.1, 200


def readings(count=SEEDS, days=DAYS):
    """A row for each record: slow settlement, read with noise."""
    return -20 - 0.02 * days + np.random.default_rng(0).normal(0, NOISE, (count, len(days)))


def record(measured, together=1, sd=NOISE * 2**0.5):
    """As a model that follows its errors would give it: the last reading, and a true band.

    So many points are read `together`. Each such site has its own years, so they never meet.
    """
    point, day = np.indices(measured.shape)
    predicted = np.where(day > 0, np.roll(measured, 1, axis=1), np.nan)
    columns = {"point": point, "day": day, "place": day + 1000.0 * (point // together)}
    columns |= {"measured": measured, "predicted": predicted}
    columns |= {"lower": predicted - 1.645 * sd, "upper": predicted + 1.645 * sd}
    return pd.DataFrame({k: own.ravel() for k, own in columns.items()}).assign(baseline=np.nan)


def alarms(table):
    """The readings that have an alarm. `since` is counted from the site's first day."""
    found = table.join(find_alarms(table, 0.9)).query("alarm != ''")
    return found.assign(since=found["since"] % 1000)


def share(found, condition):
    """The share of the records in which some alarm meets a condition."""
    return found.query(condition)["point"].nunique() / SEEDS


@pytest.mark.parametrize("together", [1, 20])
def test_under_one_in_a_hundred_untouched_readings_has_an_alarm(together):
    table = record(readings(), together)
    assert len(alarms(table)) < 0.01 * len(table)


@pytest.mark.parametrize("kind", ["walk", "heavy tails", "seasons"])
def test_under_four_in_a_hundred_raise_one_at_restless_points(kind):
    rng, days = np.random.default_rng(0), np.arange(400)
    changes = rng.standard_t(3, (50, 400)) if kind == "heavy tails" else rng.normal(size=(50, 400))
    changes += (kind == "seasons") * 3 * np.sin(2 * np.pi * days / 52)
    table = record(changes.cumsum(axis=1), sd=np.quantile(np.abs(changes), 0.9) / 1.645)
    assert alarms(table)["raised"].sum() < 0.04 * len(table)


@pytest.mark.parametrize(("lasts", "outcome"), [(DAYS == 70, "spike"), (DAYS >= 70, "step")])
def test_a_jump_has_one_alarm_and_the_next_reading_tells_a_spike_from_a_step(lasts, outcome):
    measured = readings() + 2 * lasts
    jump = "day == 70 and since == 70 and alarm == 'jump' and raised and 1.5 < size < 2.5"
    assert share(alarms(record(measured[:, :71])), f"{jump} and outcome == 'unconfirmed'") > 0.98
    found = alarms(record(measured))
    assert share(found, f"{jump} and outcome == '{outcome}'") > 0.98
    assert share(found, "70 < day < 80") < 0.05


def test_a_step_that_the_model_does_not_follow_is_news_once():
    table = record(readings())
    table["measured"] += 2 * table["day"].between(70, 73)
    found = alarms(table)
    assert share(found, "day == 73 and since == 70") > 0.95
    assert share(found, "70 < day <= 73 and raised") < 0.05


def test_a_drift_too_slow_for_a_jump_is_found_within_ten_readings_and_dated():
    found = alarms(record(readings() - 0.2 * (DAYS - 70).clip(0)))
    first = found.query("alarm == 'drift' and day > 70").groupby("point").head(1)
    assert share(first, "day <= 80") > 0.9
    assert share(first, "abs(since - 71) <= 4") > 0.9
    assert share(first, "abs(size + 0.22 * (day - since + 1)) < 0.6") > 0.9


def test_a_drift_that_is_smaller_than_the_noise_is_found_in_the_end():
    found = alarms(record(readings() - 0.09 * (DAYS - 60).clip(0)))
    assert share(found, "alarm == 'drift' and day > 60") > 0.9


def test_a_misreading_hides_neither_a_later_step_nor_a_later_drift():
    misread = readings() + 500 * (DAYS == 65)
    assert (
        share(alarms(record(misread + 1.2 * (DAYS >= 70))), "day == 70 and outcome == 'step'")
        > 0.95
    )
    found = alarms(record(misread - 0.2 * (DAYS - 70).clip(0)))
    assert share(found, "alarm == 'drift' and 70 < day <= 80 and raised and size > -5") > 0.9


def test_a_jump_that_keeps_going_is_a_drift_that_is_news_again_as_it_triples():
    found = alarms(record(readings() - 1.5 * (DAYS - 69).clip(0))).query("70 <= day < 85")
    assert share(found, "day == 70 and alarm == 'jump'") > 0.98
    drifts = found.query("alarm == 'drift' and abs(size + 1.52 * (day - 69)) < 0.6 and since == 70")
    assert (drifts.groupby("point").size() == 14).sum() > 0.9 * SEEDS
    news = drifts[drifts["raised"]].groupby("point")["size"]
    assert (news.count() == 2).mean() > 0.9 and (news.last() / news.first() >= 3).mean() > 0.9


def test_a_rough_survey_is_seldom_a_jump_but_a_moved_benchmark_is():
    scattered = np.tile(np.linspace(-0.5, 0.5, 20), SEEDS // 20)[:, None]
    rough = readings() + scattered * (DAYS >= 70)
    assert share(alarms(record(rough, 20)), "day == 70") < 0.05
    assert share(alarms(record(rough)), "day == 70") > 0.15  # had each been read alone
    assert share(alarms(record(readings() + 1.2 * (DAYS >= 70), 20)), "day == 70") > 0.98


def test_an_error_that_a_survey_shares_is_seldom_a_jump():
    measured = readings() + 0.3 * (DAYS >= 70)
    alone, together = (share(alarms(record(measured, k)), "day == 70") for k in (1, 20))
    assert together < 0.05 and together < alone / 2


def test_a_drift_that_all_points_share_is_found():
    found = alarms(record(readings() - 0.2 * (DAYS - 70).clip(0), 20))
    assert share(found, "alarm == 'drift' and 70 < day <= 80") > 0.9


def test_points_that_move_together_are_counted():
    steps = np.tile([2, 2, 2, -2], SEEDS // 4)[:, None]
    found = alarms(record(readings() + steps * (DAYS >= 70), 4)).query("day == 70")
    assert share(found, "(size > 0 and together == 2) or (size < 0 and together == 0)") > 0.95


def test_what_the_baseline_explains_is_no_drift():
    table = record(readings())
    load = 0.3 * (table["day"] - 70).clip(0)
    for name in ("measured", "predicted", "lower", "upper"):
        table[name] += load
    assert share(alarms(table), "alarm == 'drift' and day > 70") > 0.98
    assert share(alarms(table.assign(baseline=load)), "alarm == 'drift' and day > 70") < 0.05


def test_settlement_that_slows_down_has_no_alarm():
    table = record(readings() - 30 * (1 - np.exp(-DAYS / 25)), sd=np.nan)
    assert share(alarms(table), "day > 0") < 0.05


def test_accelerating_gives_the_latest_rate():
    found = alarms(record(readings() - 0.25 * (DAYS - 90).clip(0) ** 2))
    last = "day == 99 and alarm == 'accelerating'"
    assert share(found, f"{last} and abs(size + 4) < 0.3") > 0.95
    assert share(found, f"{last} and 84 <= since <= 93") > 0.9


def test_a_smooth_runaway_is_accelerating_though_the_model_follows_it():
    table = record(readings() - 300 / (104 - DAYS), sd=np.nan)
    assert share(alarms(table), "day == 95 and alarm == 'accelerating'") > 0.95


def test_stuck_depends_on_how_often_the_point_repeats_itself():
    frozen = readings()[:, np.minimum(np.arange(100), 79)]
    found = alarms(record(frozen.round(3)))
    assert share(found, "alarm == 'stuck' and 82 <= day <= 83 and raised") > 0.95
    assert share(found, "alarm == 'stuck' and day == 99 and size == 21 and since == 79") > 0.95
    assert share(alarms(record(frozen.round(0))), "alarm == 'stuck' and 79 < day < 90") < 0.05


@pytest.mark.parametrize(("digits", "stuck"), [(3, 1), (0, 0)])
def test_a_survey_that_repeats_the_last_is_stuck_unless_readings_are_coarse(digits, stuck):
    measured = readings().round(digits)
    measured[:, 50] = measured[:, 49]
    found = alarms(record(measured, 8))
    assert share(found, "alarm == 'stuck' and day == 50") == pytest.approx(stuck, abs=0.05)


@pytest.fixture(scope="module")
def eventful():
    """A site with every kind of alarm, gaps, and points that begin late or end early."""
    rng, days = np.random.default_rng(0), np.arange(3 * LOOK_BACK)
    changes = (
        rng.standard_t(2, (30, len(days))) + 5 * np.sin(days / rng.uniform(3, 40, (30, 1))) ** 9
    )
    measured = changes.cumsum(axis=1).round(1)
    measured[0, 20:] = measured[0, 20]
    table = record(measured, 30, sd=2)
    begins, ends = 60 * (table["point"] % 4), len(days) - 90 * (table["point"] % 5 == 1)
    table = table[table["day"].between(begins, ends)].sample(frac=0.95, random_state=0)
    whole = find_alarms(table, 0.9)
    assert set(whole["alarm"]) == {"", "jump", "drift", "accelerating", "stuck"}
    return table, whole


def test_an_alarm_rests_on_no_later_reading_and_on_no_order(eventful):
    table, whole = eventful
    for day in [-1, 0, 1, 2, 5, *range(10, 3 * LOOK_BACK, 37)]:
        known = table[table["day"] <= day].sort_index()
        found = find_alarms(known, 0.9).drop(columns="outcome")
        assert_frame_equal(found, whole.loc[known.index, found.columns])


def test_testing_only_the_readings_since_a_change_equals_testing_all(eventful):
    table, whole = eventful
    for day in range(0, 3 * LOOK_BACK, 23):
        before = find_alarms(table[table["day"] < day], 0.9)
        found = find_alarms(table.join(before), 0.9, changed=day)
        merged = pd.concat([before.drop(found.index, errors="ignore"), found])
        assert_frame_equal(merged.loc[table.index], whole, check_exact=True)


def test_readings_beyond_the_look_back_are_not_tested_again(eventful):
    table, whole = eventful
    day = 3 * LOOK_BACK - 5
    table = table.join(whole)
    is_old = (table["day"] < day - 2 * LOOK_BACK) & (table["point"] > 0)
    spoiled = table.assign(predicted=table["predicted"].mask(is_old, 1e6))
    assert_frame_equal(find_alarms(spoiled, 0.9, day), find_alarms(table, 0.9, day))
