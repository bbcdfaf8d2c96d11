"""Measurements that do not fit their predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.evaluation.bands import rows_needed
from geoml.messages import Note
from geoml.tracking.tracker import Tracker

LEVELS = (0.95, 0.99)
RUN_LENGTH = 8  # the usual control-chart rule: by chance, 1 start in 128


def abnormal_columns(
    tracker: Tracker, predictions: pd.DataFrame
) -> tuple[pd.DataFrame, list[Note]]:
    """`abnormal` (95% or 99%) and `one_sided` (above or below), for rows in order of time."""
    measured = predictions["measured"]
    abnormal = pd.Series("", predictions.index)
    if tracker.band is None:
        none = pd.DataFrame({"abnormal": abnormal, "one_sided": abnormal})
        return none, [Note("Without intervals, no reading is marked as abnormal.")]
    notes = []
    for level in LEVELS:
        band = replace(tracker, level=level).with_intervals(predictions)
        # A blank input widens an interval at every level.
        band["lower"] = np.minimum(band["lower"], predictions["lower"])
        band["upper"] = np.maximum(band["upper"], predictions["upper"])
        outside = (measured < band["lower"]) | (measured > band["upper"])
        abnormal[outside] = f"{level:.0%}"
        if judged := int(band["upper"][measured.notna()].count()):
            notes.append(
                Note(
                    "{count} of {rows} measured rows lie outside the {level} interval.",
                    count=int(outside.sum()),
                    rows=judged,
                    level=f"{level:.0%}",
                )
            )
        if judged < measured[predictions["predicted"].notna()].count():
            notes.append(
                Note(
                    "Readings cannot be marked at the {level} level: that needs {needed} held-out "
                    "errors.",
                    level=f"{level:.0%}",
                    needed=rows_needed(level),
                )
            )
    runs = _runs(predictions[measured.notna()], _independent_shares(tracker.ledger.readings))
    one_sided = runs.reindex(predictions.index, fill_value="")
    if in_runs := int((one_sided != "").sum()):
        notes.append(Note("{count} rows lie in a run of errors on one side.", count=in_runs))
    return pd.DataFrame({"abnormal": abnormal, "one_sided": one_sided}), notes


def _independent_shares(record: pd.DataFrame) -> dict[str, float]:
    """For each point whose errors are autocorrelated, the share that count as independent."""
    shares = {}
    for point, own in record.dropna(subset="baseline").groupby("point"):
        errors = (own["measured"] - own["baseline"]).to_numpy()
        errors = errors - errors.mean()
        alike = errors[1:] @ errors[:-1] / (errors @ errors or 1)
        if alike > 2 / np.sqrt(len(errors)):  # beyond chance
            shares[str(point)] = (1 - alike) / (1 + alike)
    return shares


def _runs(predictions: pd.DataFrame, shares: dict[str, float]) -> pd.Series:
    """Mark long runs of errors on one side, as "above" or "below".

    Autocorrelated errors, such as a dam's, make long runs by chance. Their runs count only if they
    are longer still, or mostly outside the intervals.
    """
    side, point = np.sign(predictions["measured"] - predictions["predicted"]), predictions["point"]
    run = (side != side.groupby(point).shift()).groupby(point).cumsum()
    length = side.groupby([point, run]).transform("size")
    outside = ~predictions["measured"].between(predictions["lower"], predictions["upper"])
    outside &= predictions["upper"].notna()
    is_outside = outside.groupby([point, run]).transform("mean") > 0.5
    long = length * point.map(shares).fillna(1).mask(is_outside, 1) >= RUN_LENGTH
    return side.where(long).map({1: "above", -1: "below"}).fillna("").astype(str)
