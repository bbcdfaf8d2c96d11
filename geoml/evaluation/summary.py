"""Scores from a run's table of predictions (see predictions.csv in docs/run-folder.md).

A seed's score is taken over all of its test rows at once, never fold by fold: a fold that spans
little of the target's range has a poor R2 however good the model is. Seeds are then averaged.
"""

import math
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.evaluation.metrics import class_metrics, grouped_metrics, interval_metrics

VALUES = ("measured", "predicted", "lower", "upper")
SCORE_COLUMNS = ["point", "horizon", "class", "metric", "value"]
SUMMARY_KEYS = ["model", "role", "target", "point", "horizon", "class", "metric"]


def summarise(
    predictions: pd.DataFrame, seeds: int, classes: Mapping[str, Sequence[str]], ordered: bool
) -> pd.DataFrame:
    """Each test score's `mean` and `sd` over the `count` seeds that gave one, of `planned`."""
    scores = seed_scores(predictions, classes, ordered)
    values = scores.groupby(SUMMARY_KEYS, dropna=False, sort=False)["value"]
    return values.agg(mean="mean", sd="std", count="count").reset_index().assign(planned=seeds)


def seed_scores(
    predictions: pd.DataFrame,
    classes: Mapping[str, Sequence[str]],
    ordered: bool,
    apart: Sequence[str] = (),
) -> pd.DataFrame:
    """Test scores for each model, target and seed, and for each value of the columns `apart`."""
    tested = predictions[predictions["part"] == "test"]
    keys = ["model", "role", "target", "seed", *apart]
    scores = {
        key: _scores(rows, classes.get(str(key[2]), ()), ordered)
        for key, rows in tested.groupby(keys, sort=False)
    }
    return _stacked(scores, keys)


def on_loads_alone(predictions: pd.DataFrame) -> pd.DataFrame:
    """A dam's predictions without its last residuals. These have no intervals."""
    alone = predictions["loads_alone"].fillna(predictions["predicted"])
    bare = predictions.drop(columns="loads_alone")
    return bare.assign(predicted=alone, lower=np.nan, upper=np.nan)


def part_scores(predictions: pd.DataFrame, classes: Sequence[str], ordered: bool) -> pd.DataFrame:
    """One trial's scores on its training, validation and test rows."""
    parts = predictions.groupby("part", sort=False)
    return _stacked({part: _scores(rows, classes, ordered) for part, rows in parts}, ["part"])


def _stacked(scores: dict[Any, pd.DataFrame], keys: list[str]) -> pd.DataFrame:
    if not scores:
        return pd.DataFrame(columns=[*keys, *SCORE_COLUMNS])
    return pd.concat(scores, names=keys).reset_index(keys).reset_index(drop=True)


def _scores(rows: pd.DataFrame, classes: Sequence[str], ordered: bool) -> pd.DataFrame:
    """The scores at each horizon: of all points together, under a blank name, and then of each."""
    places = {name: place for place, name in enumerate(classes)}
    values = np.stack(
        [(rows[name].map(places) if classes else rows[name]).to_numpy(float) for name in VALUES]
    )
    horizons = np.zeros(len(rows))
    if "horizon" in rows:
        horizons = rows["horizon"].to_numpy(float, na_value=0)
    codes, names = pd.factorize(rows["point"].replace("", np.nan), sort=True)
    made = np.flatnonzero(~np.isnan(values[1]))
    named = made[codes[made] >= 0]
    which, points = np.r_[made, named], np.r_[np.zeros_like(made), codes[named] + 1]
    order = np.lexsort([horizons[which], points])
    values, points, horizons = values[:, which[order]], points[order], horizons[which[order]]
    starts = np.flatnonzero(np.diff([points, horizons], prepend=-1).any(axis=0))
    table = _metrics(values, starts, tuple(classes), ordered)
    firsts = starts[table["group"].to_numpy(int)]
    point = np.array(["", *map(str, names)], object)[points[firsts]]
    horizon = np.where(horizons > 0, horizons, np.nan)[firsts]
    return table.assign(point=point, horizon=horizon)[SCORE_COLUMNS]


def _metrics(values: Floats, starts: Ints, classes: tuple[str, ...], ordered: bool) -> pd.DataFrame:
    """The scores of each group of rows, with the columns group, class, metric and value."""
    measured, predicted, lower, upper = values
    intervals = interval_metrics(measured, lower, upper, starts)
    numbers = {} if classes else grouped_metrics(measured, predicted, starts)
    numbers |= {"coverage": intervals["coverage"]} if classes else intervals
    scores = [
        (group, *score)
        for group, own in enumerate(np.split(values[:2], starts[1:], axis=1) if classes else ())
        for score in class_metrics(own[0], own[1], classes, ordered)
    ]
    scores += [
        (group, "", name, value)
        for name, own in numbers.items()
        for group, value in enumerate(own.tolist())
        if name not in intervals or not math.isnan(value)
    ]
    return pd.DataFrame(sorted(scores, key=itemgetter(0)), columns=["group", *SCORE_COLUMNS[2:]])
