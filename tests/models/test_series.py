import numpy as np
import pandas as pd
import pytest

from geoml import registry
from geoml.data.series import Series
from geoml.features.lags import Lags
from geoml.messages import InputError
from geoml.models.base import Lesson
from geoml.models.method import Training
from geoml.models.series.panel import Panel
from geoml.study import trial
from tests.monitoring import backtest, learner, series_method, settling

PSO = registry.get("optimizer", "pso")(population=5, iterations=3)
MODELS = {
    "persistence": (learner("persistence"), {}),
    "mix": (learner("auto"), {"features": Lags(count=2, drivers=("rain",))}),
    "changes": (learner("ridge"), {"outliers": 3}),
    "levels": (learner("kelm"), {"features": Lags(levels=True)}),
    "drivers": (learner("ridge"), {"features": Lags(count=2, drivers=("rain",))}),
    "tuned": (learner("elm", hidden=4), {"optimizer": PSO}),
    "unanchored": (learner("exponential", start="first", anchor=False), {}),
    **{
        name: (learner(name, load="fill"), {})
        for name in ("hyperbolic", "exponential", "asaoka", "grey")
    },
    "hoshino": (learner("hoshino", load="fill"), {}),
}


def gapped(root=False):
    """Two points, with irregular readings and blanks."""
    rng, parts = np.random.default_rng(0), []
    for k, point in enumerate("AB"):
        frame = settling(120, seed=k).assign(point=point, rain=rng.random(120), fill=2.0)
        if root:
            frame["y"] = 9 * np.sqrt(frame["time"] / (30 + frame["time"])) + frame["y"] / 100
        frame.loc[rng.random(120) < 0.1, ["y", "rain"]] = np.nan
        parts.append(frame[rng.random(120) > 0.15])
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("change_from", [90, 101])
@pytest.mark.parametrize("name", MODELS)
def test_only_readings_as_old_as_the_horizon_are_used(name, change_from):
    model, settings = MODELS[name]
    frame = gapped(root=name == "hoshino")
    later = frame["time"] >= change_from
    changed = frame.assign(y=frame["y"] + 1000 * later, fill=frame["fill"] + later)
    fit, before = backtest(frame, model, until=90, horizon=4, **settings)
    refit, after = backtest(changed, model, until=90, horizon=4, **settings)
    assert fit.records == refit.records
    unseen = before["time"] - before["horizon"] < change_from
    assert unseen.any() and before["predicted"][unseen].equals(after["predicted"][unseen])
    assert (before["time"] - before["horizon"]).min() >= 87  # not before the last training reading


def test_all_models_predict_the_same_measured_rows():
    asked = [
        backtest(gapped(name == "hoshino"), model, until=90, horizon=3, **settings)[1]
        for name, (model, settings) in MODELS.items()
    ]
    assert asked[0]["y"].notna().all()
    assert len({(*rows["position"], *rows["horizon"]) for rows in asked}) == 1


def test_persistence_is_the_last_reading_that_is_old_enough():
    frame = gapped()
    _, predictions = backtest(frame, learner("persistence"), until=90, horizon=3, step=2)
    for row in predictions.itertuples():
        old = frame[(frame["point"] == row.point) & (frame["time"] <= row.time - 2 * row.horizon)]
        assert row.predicted == old["y"].dropna().iloc[-1]


def test_the_default_step_comes_from_the_training_rows():
    frame = settling(60).assign(time=np.r_[np.arange(0, 140, 7.0), np.arange(140, 180.0)])
    assert backtest(frame, learner("persistence"), until=140)[0].records[""]["step_days"] == 7


@pytest.mark.parametrize("levels", [False, True])
def test_recursion_continues_a_linear_recurrence(levels):
    time = np.arange(80.0)
    frame = pd.DataFrame({"time": time, "y": 3 + np.sin(time / 3) * 0.99**time})
    frame = frame.drop([70]).reset_index(drop=True)
    lags = Lags(count=2, levels=levels)
    _, found = backtest(frame, learner("linear"), until=60, horizon=6, features=lags)
    unbridged = found[~(found["time"] - found["horizon"]).between(71, 72)]
    assert set(found["horizon"]) == set(range(1, 7))
    assert np.allclose(unbridged["predicted"], unbridged["y"], atol=1e-6)


def test_irregular_readings_of_a_steady_rate_are_forecast_exactly():
    time = np.cumsum(np.random.default_rng(0).integers(3, 12, 60)).astype(float)
    frame = pd.DataFrame({"time": time, "y": -0.1 * time})
    _, predictions = backtest(frame, learner("ridge"), until=time[45], horizon=3)
    assert np.allclose(predictions["predicted"], predictions["y"])


def test_a_driver_explains_what_lags_cannot():
    rain = np.random.default_rng(0).exponential(1, 100)
    frame = pd.DataFrame({"time": np.arange(100.0), "rain": rain, "y": np.cumsum(2 * rain)})
    lags = Lags(count=1, drivers=("rain",))
    _, predictions = backtest(frame, learner("linear"), until=80, horizon=3, features=lags)
    assert np.allclose(predictions["predicted"], predictions["y"])


def test_spikes_are_removed_and_listed_but_jumps_stay():
    frame = settling()
    frame.loc[[30, 90], "y"] += 5
    frame.loc[50:, "y"] += 5
    frame.loc[85:, "y"] += 5
    fit, predictions = backtest(frame, learner("persistence"), until=80, outliers=4)
    assert fit.tables["outliers"]["row"].tolist() == [32]
    missed = predictions[(predictions["y"] - predictions["predicted"]) > 4]
    assert missed["time"].tolist() == [85, 90]


def test_a_short_point_is_a_finding():
    frame = pd.concat([settling().assign(point="A"), settling(7).assign(point="B")])
    fit, predictions = backtest(frame.reset_index(drop=True), learner("ridge"), until=80)
    assert fit.records["B"]["status"] == "not applicable" and set(predictions["point"]) == {"A"}


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("ridge", {"features": Lags(drivers=("y",))}, "is a target"),
        ("ridge", {"features": Lags(count=99)}, "Lower the lags"),
        ("ridge", {"log_target": True}, "levels: true"),
        ("persistence", {"optimizer": PSO}, "nothing to tune"),
        ("persistence", {"horizon": 5000}, "at most 1000"),
    ],
)
def test_unsuitable_settings_are_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        series_method(settling(), learner(name), **settings)


def banded(frame, until, ahead=(1,), name="auto"):
    """What a model with 90% bands said of the readings from `until` on."""
    method = series_method(frame.reset_index(drop=True), learner(name))
    early = method.sample.days < until
    training, method.horizons = Training(np.flatnonzero(early), "forward", seed=0), ahead
    model, unrehearsed = method.fit(training).model, pd.DataFrame(columns=["point"])
    said = trial.tested_on(method, model, training, np.flatnonzero(~early), unrehearsed, 0.9)
    inside = said["measured"].between(said["lower"], said["upper"])
    return said.assign(inside=inside, half=(said["upper"] - said["lower"]) / 2)


def walks(sizes, count=400):
    """Random walks, each named by the size of its steps."""
    rng, time = np.random.default_rng(0), np.arange(float(count))
    return pd.concat(
        pd.DataFrame({"time": time, "point": name, "y": np.cumsum(size * rng.normal(size=count))})
        for name, size in sizes.items()
    )


def test_bands_follow_the_point_and_the_horizon():
    sizes = {f"{size}{k}": size for size in (1, 100) for k in "abc"}
    said = banded(walks(sizes), 100, (1, 6))
    size = said["point"].map(sizes)
    assert said["inside"].groupby([size, said["horizon"]]).mean().between(0.86, 0.94).all()
    exact = 1.645 * size * np.sqrt(said["horizon"])
    assert (said["half"] / exact).groupby([size, said["horizon"]]).median().between(1, 1.3).all()


def test_bands_follow_recent_errors():
    size = np.select([np.arange(400) < 150, np.arange(400) < 300], [10, 1], 10)
    half = banded(walks(dict.fromkeys("abc", size)), 100).groupby("place")["half"].mean()
    assert half.loc[240:299].mean() < 2.5 and half.loc[320:].mean() > 14


def test_a_band_widens_across_a_gap():
    frame = walks(dict.fromkeys("abcdef", 1)).query("not 300 <= time < 324")
    half = banded(frame, 100).groupby("place")["half"].mean()
    assert 4 < half[324] / half[299] < 10  # a random walk's errors would grow 5 times


@pytest.mark.parametrize("name", ["auto", "persistence"])
def test_no_later_reading_of_any_point_reaches_a_forecast_or_its_band(name):
    frame = walks(dict.fromkeys("abc", 1), 120).sample(frac=0.8, random_state=0)
    frame = frame.sort_values(["point", "time"])
    changed = frame.assign(y=frame["y"] * np.where(frame["time"] >= 100, -7, 1))
    before, after = (
        banded(each, 60, (1, 4), name).query("place - horizon < 100")[["predicted", "half"]]
        for each in (frame, changed)
    )
    pd.testing.assert_frame_equal(before, after)


def test_the_mix_continues_a_steady_rate_read_at_irregular_times():
    time = np.cumsum(np.random.default_rng(0).integers(3, 12, 60)).astype(float)
    said = banded(pd.DataFrame({"time": time, "y": -0.1 * time}), time[30], (1, 6))
    assert np.allclose(said["predicted"], said["measured"], atol=0.02)


def test_the_mix_learns_a_season():
    time = np.arange(72) * 30.4375
    noise = np.random.default_rng(0).normal(0, 0.1, 72)
    y = np.cumsum(np.exp(2 * np.cos(2 * np.pi * time / 365.25))) + noise
    said = banded(pd.DataFrame({"time": time, "y": y}), time[48], (6,))
    assert (said["predicted"] - said["measured"]).abs().mean() < 0.05 * np.mean(y[6:] - y[:-6])


def test_planning_checks_every_point():
    """The largest point could take logarithms, but the other could not."""
    frame = pd.concat([settling().assign(point="A"), settling(40).assign(point="B")])
    frame["y"] += np.where(frame["point"] == "A", 5, -5)
    settings = {"features": Lags(levels=True), "log_target": True}
    series_method(frame[:100], learner("ridge"), **settings)
    with pytest.raises(InputError, match="log_target"):
        series_method(frame.reset_index(drop=True), learner("ridge"), **settings)


def test_a_driver_counts_on_every_day_of_a_step_and_no_later():
    rain = np.random.default_rng(0).exponential(1, 901)
    time = np.arange(901.0)
    y = np.where(time % 10 == 0, np.cumsum(rain), np.nan)
    frame, lags = pd.DataFrame({"time": time, "rain": rain, "y": y}), Lags(drivers=("rain",))
    _, predictions = backtest(frame, learner("linear"), until=700, horizon=2, features=lags)
    assert np.allclose(predictions["predicted"], predictions["y"])


@pytest.mark.parametrize(
    ("driver", "leaks"),
    [("increment", True), ("rate", True), ("elevation", True), ("rain", False), ("age", False)],
)
def test_a_driver_that_gives_the_target_away_is_named(driver, leaks):
    rng, frame = np.random.default_rng(0), settling(noise=0.2)
    frame = frame.assign(time=np.cumsum(rng.integers(1, 4, 100)) * 1.0, rain=rng.random(100))
    change = frame["y"].diff()
    frame = frame.assign(
        increment=change,
        rate=change / frame["time"].diff(),
        elevation=25 - frame["y"] / 1000,
        age=frame["time"],
    )
    notes = series_method(frame, learner("ridge"), features=Lags(drivers=(driver,))).warnings()
    assert [note.values["column"] for note in notes] == [driver] * leaks


@pytest.mark.parametrize(("horizon", "scored"), [(5, True), (6, False)])
def test_a_horizon_beyond_the_test_period_is_pointed_out(horizon, scored):
    fit, predictions = backtest(settling(), learner("persistence"), until=95, horizon=horizon)
    assert (predictions["horizon"].max() == horizon) == scored
    assert any("no score" in str(note) for note in fit.notes) != scored


def test_the_mix_and_its_band_follow_a_runaway():
    time = np.arange(80.0)
    y = -10 * np.log(82 - time) + np.random.default_rng(0).normal(0, 0.01, 80)
    said = banded(pd.DataFrame({"time": time, "y": y}), 65, (1, 4)).query("horizon == 4")
    at_the_last_rate = (y[4:] - y[:-4] - 4 * np.diff(y, prepend=np.nan)[:-4])[-len(said) :]
    errors = (said["measured"] - said["predicted"]).abs()
    assert errors.mean() < 0.6 * at_the_last_rate.mean() and said["inside"].all()


def site(values):
    """A point for each row of values, read daily."""
    frame = pd.DataFrame(values).rename_axis(index="point", columns="time").stack()
    return frame.reset_index(name="y").astype({"point": str, "time": float})


def test_a_spike_in_a_runaway_throws_the_mix_off_by_no_more_than_its_size():
    time = np.arange(60)
    clean = -25 * np.log(66 - time) + 15 * (time == 57)
    said = banded(site(np.random.default_rng(0).normal(clean, 0.05, (20, 60))), 50)
    assert np.mean((said["measured"] - said["predicted"]).abs() < 1.2 * 15) >= 0.99


def test_the_mix_follows_a_settlement_as_it_levels_off_after_the_fill():
    rng, time = np.random.default_rng(0), np.arange(50)
    lifts = (time - np.arange(20)[:, None]).clip(0)
    clean = -1000 * np.expm1(-lifts / rng.uniform(6, 25, (20, 1, 1))).mean(axis=1)
    said = banded(site(values := rng.normal(clean, 0.5)), 35, (1, 6)).query("horizon == 6")
    moved = values.ravel()[said["position"]] - values.ravel()[said["position"] - 6]
    assert np.linalg.norm(said["measured"] - said["predicted"]) < 0.15 * np.linalg.norm(moved)


@pytest.mark.parametrize(("lasting", "most"), [(False, 0.8), (True, 1.02)])
def test_the_mix_learns_whether_a_site_s_jumps_come_back(lasting, most):
    """The last reading is wrong twice for a spike, and once for a step."""
    frame, rng = walks(dict.fromkeys("abcdef", 1)), np.random.default_rng(1)
    jumps = rng.normal(0, 80, len(frame)) * (rng.random(len(frame)) < 0.02)
    frame["y"] += jumps.cumsum() if lasting else jumps
    said = banded(frame, 200)
    changes = frame["y"].diff().to_numpy()[said["position"]]
    assert np.linalg.norm(said["measured"] - said["predicted"]) < most * np.linalg.norm(changes)


@pytest.mark.parametrize("name", ["auto", "ridge"])
def test_going_on_from_stored_progress_equals_one_replay(name, monkeypatch):
    """Each point has its own times, with gaps and a spike. Only the new readings are learned."""
    frame = walks(dict.fromkeys("abc", 1), 90).sample(frac=0.8, random_state=0)
    frame["time"] += frame["point"].map({"a": 0, "b": 0.1, "c": 0.3})
    frame["y"] += 50 * (frame["time"] == 81)
    method = series_method(frame.sort_values(["point", "time"], ignore_index=True), learner(name))
    days, every = method.sample.days, method.sample.usable
    model = method.fit(Training(every[days < 60], "forward", seed=0)).model
    model = model.calibrated(pd.DataFrame(), 0.9)[0]
    at_once = model.learn(Lesson(method.record(every), every[days >= 75]))[1]
    model, daily = model.learn(Lesson(method.record(every[days < 75]), every[:0]))[0], []
    learned, batches = [], Panel.batches
    monkeypatch.setattr(Panel, "batches", lambda *a: learned.extend(a[1]) or batches(*a))
    for day in range(75, 90):
        model, said = model.learn(
            Lesson(method.record(every[days < day + 1]), every[days // 1 == day])
        )
        daily.append(said)
    columns = ["predicted", "least", "most", "scale"]
    pd.testing.assert_frame_equal(pd.concat(daily)[columns], at_once[columns], rtol=1e-6)
    assert len(learned) == len(at_once)


def test_sums_over_a_panel_equal_their_plain_forms(monkeypatch):
    monkeypatch.setattr("geoml.models.series.panel.BATCH_ROWS", 7)
    rng = np.random.default_rng(0)
    points = [
        Series("", np.sort(rng.choice(np.arange(60.0), n, False)), rng.random(n))
        for n in (5, 40, 0, 23)
    ]
    panel, totals = Panel.of(points, [1.0] * 4), {}
    sums = np.zeros(len(panel.days))
    for batch in panel.batches(np.arange(len(sums)), totals):
        sums[batch.rows] = batch.own("sums", panel.values[batch.rows], 3)
    plain = [pd.Series(p.values).ewm(alpha=1 - np.exp(-1 / 3)).sum() for p in points]
    assert np.allclose(sums, np.concatenate(plain))
    so_far = [panel.values[panel.days <= day].sum() for day in panel.days]
    assert np.allclose(panel.site_cumulative(panel.values), so_far)
