"""A synthetic dam, read weekly, from its run to its daily updates."""

import shutil

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import geoml
from geoml import InputError
from tests.monitoring import dam
from tests.support import main_rows, study

HST = {"name": "hst", "level": "level", "datum": 100}
HTT = HST | {"name": "htt", "temperature": "air", "temperature_days": [1, 30]}
TRAINED, SHOCK = 1400, 0.1  # days; the deviation of each reading's own error


def weekly(days=1800, seed=0):
    """The residuals are AR(1): 0.9 of the last, plus a shock."""
    frame, rng = dam(days, seed)[["time", "level", "air", "y"]], np.random.default_rng(seed)
    read, residual = frame.index[::7], 0.0
    errors = pd.Series([residual := 0.9 * residual + rng.normal(0, SHOCK) for _ in read], read)
    return frame.assign(y=frame.y + errors).round({"level": 6, "air": 6, "y": 6})


RECORD = weekly()
LATER = RECORD[TRAINED:]


def config(folder, frame, features=HTT, dataset=None, **settings):
    settings = {"features": features, "split": "time", "interval": 0.9} | settings
    return study(folder, frame, {"time": "time"} | (dataset or {}), **settings)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dam")
    return geoml.run(config(folder, RECORD[:TRAINED]), out=folder, jobs=1).path


@pytest.fixture
def fresh(trained, tmp_path):
    return lambda name="run": geoml.load(shutil.copytree(trained, tmp_path / name))


def checks(model):
    return pd.read_csv(model.run / "checks.csv", dtype={"alarm": str}).fillna({"alarm": ""})


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def test_the_next_reading_errs_by_little_more_than_its_own_shock(fresh):
    said = checks(fresh().update(LATER))
    assert len(said) == LATER.y.count()
    assert rmse(said.measured - said.predicted) < 1.25 * SHOCK
    assert 0.8 <= said.measured.between(said.lower, said.upper).mean() <= 0.98
    assert (said.alarm != "").mean() <= 0.05


def test_far_from_a_reading_the_loads_alone_predict_and_the_band_is_wider(fresh):
    model = fresh()
    near, far = (model.predict(LATER).iloc[k] for k in (0, -1))
    shifted = model.update(LATER[:8].assign(y=LATER.y + 0.3)).predict(LATER[8:])
    before = model.predict(LATER)[8:]
    assert (shifted.y_predicted - before.y_predicted).iloc[0] > 0.1
    assert shifted.y_predicted.iloc[-1] == pytest.approx(far.y_predicted)
    assert far.y_upper - far.y_lower > 1.5 * (near.y_upper - near.y_lower)


def test_the_run_scores_the_next_reading_as_updates_meet_it(tmp_path, run, fresh):
    split = {"name": "time", "test_from": str(LATER.time.iloc[0].date())}
    scores = main_rows(
        run(config(tmp_path, RECORD[:1460], split=split, interval="none")), "next_reading"
    ).iloc[0]
    said = checks(fresh().update(RECORD[TRAINED:1460]))
    assert scores.next_reading == pytest.approx(rmse(said.measured - said.predicted))
    assert scores.persistence == pytest.approx(rmse(RECORD.y[:1460].dropna().diff()[-len(said) :]))


def test_thirty_daily_updates_equal_one_across_a_new_fit(fresh):
    daily, once = (fresh(name).update(RECORD[TRAINED:1455]) for name in ("daily", "once"))
    fitted_until = once.saved.targets["y"].model.causes.until
    month = RECORD[1455:1485].assign(level=RECORD.level.drop(1463))
    for day in month.index:
        daily = daily.update(month.loc[[day]])
    once = once.update(month)
    assert once.saved.targets["y"].model.causes.until > fitted_until
    assert_frame_equal(checks(daily), checks(once))
    assert_frame_equal(*(geoml.load(each.run).predict(RECORD[1485:]) for each in (daily, once)))


@pytest.mark.parametrize("readings_first", [False, True])
def test_readings_and_loads_may_come_in_different_files(fresh, readings_first):
    week = LATER[:10]
    files = [week.drop(columns="y"), week[["time", "y"]].dropna()]
    apart, together = fresh("apart"), fresh().update(week)
    for file in files[::-1] if readings_first else files:
        apart = apart.update(file)
    assert_frame_equal(apart.predict(LATER[10:]), together.predict(LATER[10:]))
    assert checks(apart).predicted.iloc[-1] == pytest.approx(checks(together).predicted.iloc[-1])


def test_a_blank_level_blocks_nothing_and_raises_no_alarm(fresh):
    days = LATER[:8].assign(level=LATER.level.drop(TRAINED + 7))
    assert fresh("asked").predict(days).y_predicted.notna().all()
    model = fresh().update(days)
    said = checks(model)
    assert said.predicted.notna().all() and (said.alarm == "").all()
    assert np.diff(said.upper - said.lower).item() > 0
    assert model.predict(LATER[8:15]).y_predicted.notna().all()
    with pytest.raises(InputError, match=str(LATER.time.iloc[8].date())):
        model.predict(LATER[12:15])


def test_readings_without_loads_are_stored_and_said_to_be_unchecked(fresh):
    model = fresh().update(LATER[["time", "y"]][21:43].dropna())
    assert checks(model).predicted.isna().all()
    assert "4 readings are stored but not checked" in " ".join(model.notes)


def test_a_step_raises_one_alarm_and_is_then_followed(fresh):
    stepped = LATER[:60].assign(y=LATER.y + 2 * (LATER.index >= TRAINED + 14))
    model = fresh().update(stepped)
    said = checks(model)
    assert said.alarm[2] == "jump" and (said.alarm == "jump").sum() == 1
    assert "a lasting step of" in " ".join(model.notes)
    assert rmse((said.measured - said.predicted)[3:]) < 2 * SHOCK
    far = model.predict(LATER[60:]).dropna(subset="y").iloc[-1]
    assert far.y_lower < far.y + 2 < far.y_upper


def test_a_misread_value_spoils_neither_the_next_readings_nor_the_next_fit(fresh):
    misread = LATER[:120].assign(y=LATER.y + 500 * (LATER.index == TRAINED + 14))
    model, sound = fresh().update(misread), fresh("sound").update(LATER[:120])
    assert "a single bad reading" in " ".join(model.notes)
    assert (checks(model).predicted - checks(sound).predicted)[4:].abs().max() < 2 * SHOCK
    found, right = (each.predict(LATER[120:]).y_predicted for each in (model, sound))
    assert np.allclose(found, right, atol=2 * SHOCK)


def test_a_corrected_reading_leaves_no_trace(fresh):
    model = fresh().update(LATER[:30].assign(y=LATER.y + 9 * (LATER.index == TRAINED + 14)))
    corrected, sound = model.update(LATER[:30]), fresh("sound").update(LATER[:30])
    assert_frame_equal(corrected.predict(LATER[30:]), sound.predict(LATER[30:]))


def test_a_workbook_that_is_saved_with_fewer_decimals_keeps_its_intervals(fresh):
    model = fresh().update(RECORD[: TRAINED + 30].round({"y": 1}))
    assert checks(model).upper.tail(4).notna().all()
    assert model.predict(LATER[30:31]).y_upper.notna().all()


def test_a_slow_drift_is_found_though_the_model_follows_it(fresh):
    said = checks(fresh().update(LATER[:105].assign(y=LATER.y + 0.03 * (LATER.index - TRAINED))))
    assert "drift" in set(said.alarm)


def test_each_what_if_row_is_its_own_scenario(fresh):
    model = fresh()
    paths = [LATER[:3].drop(columns="y").assign(level=level) for level in (132.0, 140.0, 148.0)]
    alone = pd.concat(model.predict(path) for path in paths)
    together = model.predict(pd.concat(paths))
    assert_frame_equal(together, alone)
    assert np.diff(together.y_predicted[::3]) == pytest.approx([0.576, 0.704], abs=0.25)


def test_a_what_if_far_from_the_last_level_has_a_wider_band(fresh):
    day = LATER[:1].drop(columns="y")
    found = fresh().predict(pd.concat([day, day.assign(level=day.level + 15)]))
    near, far = found.y_upper - found.y_lower
    assert far > 1.3 * near


def test_what_if_rows_are_never_learned(fresh):
    model, day = fresh(), LATER[1:2].drop(columns="y")
    before = model.predict(LATER[:9])
    several = pd.concat([day.assign(level=level) for level in (132.0, 148.0)])
    for rows in (several, day.assign(time=pd.Timestamp.today().normalize() + pd.Timedelta(days=3))):
        model = model.update(rows)
        assert "Give what-if rows to `geoml predict`" in " ".join(model.notes)
    assert_frame_equal(geoml.load(model.run).predict(LATER[:9]), before)


def test_a_new_instrument_gets_a_fit_after_thirty_readings(tmp_path, run):
    old = RECORD[:TRAINED].assign(gauge="A")
    model = geoml.load(run(config(tmp_path, old, HST, dataset={"point": "gauge"})))
    model = model.update(LATER.drop(columns="y"))
    readings = LATER[["time", "y"]].dropna()
    model = model.update(pd.concat([readings.assign(gauge="A"), readings.assign(gauge="B")]))
    new = checks(model).query("point == 'B'")
    assert new.predicted[:30].isna().all() and new.predicted[30:].notna().all()
    assert new.upper[-10:].notna().all()


def test_lingering_errors_are_one_sided_only_when_the_dam_has_moved(fresh):
    model = fresh()
    assert (model.predict(LATER).y_one_sided != "").sum() == 0
    moved = model.predict(LATER.assign(y=LATER.y + 2)).dropna(subset="y")
    assert (moved.y_one_sided == "above").all()


def test_a_level_is_advised_and_two_instruments_pass_their_limits_together(tmp_path, run):
    frame = RECORD[:TRAINED].eval("z = 2 * y")
    two = {"target": ["y", "z"], "units": {"y": "mm", "z": "mrad"}}
    model = geoml.load(run(config(tmp_path, frame, HST, two)))
    row = LATER[["time", "level"]][:1].assign(level=frame.level.quantile(0.7))
    middle = model.predict(row).y_predicted.iloc[0]
    limits = [f"y=:{middle}", f"z=:{2 * middle}"]
    assert model.predict(row, limits).p_beyond_any_limit.iloc[0] == pytest.approx(0.5, abs=0.1)
    found = model.advise(row, "level", limits).iloc[0]
    assert found.advice == "change" and found.y_upper <= middle
