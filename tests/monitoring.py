"""Monitoring data for tests, without files."""

import numpy as np
import pandas as pd

from geoml import registry
from geoml.data.dataset import Dataset, as_days
from geoml.data.sample import Sample
from geoml.models.method import Training
from geoml.models.recipe import Recipe
from geoml.models.series.method import SeriesMethod
from geoml.study import trial


def learner(name, **settings):
    return registry.get("learner", name)(**settings)


def sample_of(frame, inputs=(), groups=()):
    """The target is `y`; `time` and `point` have those roles where the frame has them."""
    time, point = (name if name in frame else None for name in ("time", "point"))
    count, y = len(frame), frame["y"].to_numpy(float)
    data = Dataset(
        frame, np.arange(count) + 2, inputs, ("y",), time=time, point=point, groups=groups
    )
    points = frame[point].to_numpy(object) if point else np.full(count, "", object)
    days = as_days(frame[time]) if time else None
    return Sample(data, "y", y, np.flatnonzero(np.isfinite(y)), np.arange(count), points, days)


def series_method(frame, model, step=None, horizon=1, **recipe):
    recipe = Recipe(label="model", role="main", learner=model, **recipe)
    return SeriesMethod(recipe, sample_of(frame), step, horizon)


def backtest(frame, model, until, **settings):
    """The fit on readings before `until`, and its predictions of all others, with their time."""
    method = series_method(frame, model, **settings)
    rows = method.sample.usable
    early = method.sample.days[rows] < until
    training = Training(rows[early], "forward", seed=0)
    fit = method.fit(training)
    predictions = trial.tested_on(method, fit.model, training, rows[~early])
    known = frame.iloc[predictions["position"]]
    return fit, predictions.assign(time=known["time"].to_numpy(), y=known["y"].to_numpy())


def taught(tracker, rows):
    """The tracker after an update with some rows."""
    origins = pd.DataFrame({"row": range(len(rows))})
    update = tracker.ledger.entries["added"].max() + 1
    return tracker.caught_up(tracker.entered(rows, origins, update).ledger)[0]


def settling(count=100, noise=0.02, seed=0):
    time = np.arange(float(count))
    y = 20 * -np.expm1(-time / 50) + np.random.default_rng(seed).normal(0, noise, count)
    return pd.DataFrame({"time": time, "y": y})


def dam(days=1100, seed=0):
    """A daily record whose displacement is exactly linear in the HST factors."""
    rng, t = np.random.default_rng(seed), np.arange(1.0, days + 1)
    w = 2 * np.pi * t / 365
    level = 140 + 10 * np.sin(t / 37) + rng.normal(0, 0.5, days)
    parts = {
        "water": 1e-3 * (level - 100) ** 2,
        "season": 2 * np.sin(w) - np.cos(2 * w),
        "ageing": 0.5 * np.log(t / 100),
    }
    air = 12 + 9 * np.sin(w) + rng.normal(0, 2, days)
    time = pd.date_range("2020-01-01", periods=days)
    return pd.DataFrame(
        {"time": time, "level": level, "air": air, **parts, "y": sum(parts.values())}
    )
