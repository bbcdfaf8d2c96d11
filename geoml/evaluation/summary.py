"""Scores from a run's table of predictions (see predictions.csv in docs/run-folder.md).

A seed's score is taken over all of its test rows at once, never fold by fold: a fold that spans
little of the target's range has a poor R2 however good the model is. Seeds are then averaged.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.evaluation.metrics import class_metrics, interval_metrics, regression_metrics

VALUES = ("measured", "predicted", "lower", "upper")
SUMMARY_KEYS = ["model", "role", "target", "point", "horizon", "class", "metric"]


def summarise(
    predictions: pd.DataFrame, seeds: int, classes: Mapping[str, Sequence[str]], ordered: bool
) -> pd.DataFrame:
    """Each test score's `mean` and `sd` over the `count` seeds that gave one, of `planned`."""
    values = seed_scores(predictions, classes, ordered).groupby(
        SUMMARY_KEYS, dropna=False, sort=False
    )["value"]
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
    scores = [
        (*key, *score)
        for key, rows in tested.groupby(keys, sort=False)
        for score in _scores(rows, classes.get(str(key[2]), ()), ordered)
    ]
    return pd.DataFrame(scores, columns=[*keys, "point", "horizon", "class", "metric", "value"])


def on_loads_alone(predictions: pd.DataFrame) -> pd.DataFrame:
    """A dam's predictions without its last residuals. These have no intervals."""
    alone = predictions["loads_alone"].fillna(predictions["predicted"])
    bare = predictions.drop(columns="loads_alone")
    return bare.assign(predicted=alone, lower=np.nan, upper=np.nan)


def part_scores(predictions: pd.DataFrame, classes: Sequence[str], ordered: bool) -> pd.DataFrame:
    """One trial's scores on its training, validation and test rows."""
    scores = [
        (part, *score)
        for part, rows in predictions.groupby("part", sort=False)
        for score in _scores(rows, classes, ordered)
    ]
    return pd.DataFrame(scores, columns=["part", "point", "horizon", "class", "metric", "value"])


def _scores(
    rows: pd.DataFrame, classes: Sequence[str], ordered: bool
) -> Iterator[tuple[str, float, str, str, float]]:
    """(Point, horizon, class, metric, value). A blank point stands for all points together."""
    places = {name: place for place, name in enumerate(classes)}
    values = np.stack(
        [(rows[name].map(places) if classes else rows[name]).to_numpy(float) for name in VALUES]
    )
    horizons = np.zeros(len(rows))
    if "horizon" in rows:
        horizons = rows["horizon"].to_numpy(float, na_value=0)
    points: dict[str, Ints] = {"": np.arange(len(rows))}
    points |= {str(name): own for name, own in rows.groupby("point").indices.items() if name}
    for point, own in points.items():
        predicted = own[~np.isnan(values[1, own])]
        for horizon in np.unique(horizons[predicted]):
            ahead = values[:, predicted[horizons[predicted] == horizon]]
            for score in _metrics(ahead, tuple(classes), ordered):
                yield point, horizon or np.nan, *score


def _metrics(
    values: Floats, classes: tuple[str, ...], ordered: bool
) -> Iterator[tuple[str, str, float]]:
    measured, predicted, lower, upper = values
    intervals = interval_metrics(measured, lower, upper)
    if classes:
        yield from class_metrics(measured, predicted, classes, ordered)
        intervals.pop("width", None)
    else:
        yield from (("", *score) for score in regression_metrics(measured, predicted).items())
    yield from (("", *score) for score in intervals.items())
