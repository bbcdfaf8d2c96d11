"""Shapley values: how much each of the user's columns adds to one prediction.

The worth of a set of inputs is the mean prediction when those keep the row's values and the
others take the values of training rows. A Shapley value is what an input adds to that worth, on
average over all orders in which the inputs can be brought in.
"""

from dataclasses import dataclass
from math import comb

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.rows import Rows
from geoml.models.encoding import Inputs, as_inputs, spread_over
from geoml.tracking.tracker import Tracker

BUDGET = 4096  # predictions for each row that is explained
FEWEST_BACKGROUND = 64  # the values are exact if all sets can be tried on so many training rows
AT_ONCE = 200_000  # predictions
HASH_FACTOR = 1_000_003  # any large odd number, which joins the 64-bit hashes of a row's cells
# The report's summary needs only the pattern, so it explains fewer rows, more roughly.
SUMMARY_ROWS, SUMMARY_BUDGET, MOST_SUMMARY_INPUTS = 60, 192, 48


@dataclass(frozen=True)
class Shapley:
    """For each row, `base` and its `values` add up to the prediction.

    For classes, they add up to the probability of the predicted class.
    """

    base: Floats  # (rows,)
    values: pd.DataFrame  # a row for each row, a column for each input


def shapley_values(tracker: Tracker, rows: Rows, budget: int = BUDGET) -> Shapley:
    """Exact for a few inputs. For more, each training row is taken in one order and its reverse."""
    model = tracker.model
    names = list(model.inputs())
    count = len(names)
    exact = 2**count * FEWEST_BACKGROUND <= budget
    sets_a_row = 2**count if exact else 2 * (count + 1)
    rows = model.detached(rows)
    chosen = tracker.predict(rows)["predicted"].to_numpy()
    base, values = np.full(len(rows), np.nan), np.full((len(rows), count), np.nan)
    for point, own in rows.by_point().items():
        own = own[np.isfinite(chosen[own])]
        if not len(own):
            continue
        background = _background(tracker, point, max(1, budget // sets_a_row))
        size = len(background[names[0]])
        kept, weights = _all_sets(count, size) if exact else _in_orders(count, size)
        for part in np.array_split(own, -(-len(own) * len(kept) // AT_ONCE)):
            worth = _worth(tracker, rows.take(part), chosen[part], background, kept)
            values[part] = worth @ weights
            base[part] = worth[:, ~kept.any(axis=1)].mean(axis=1)
    return Shapley(base, pd.DataFrame(values, columns=names))


def shapley_summary(tracker: Tracker) -> dict[str, pd.DataFrame]:
    """The table behind the report's summary plot, for some of a final model's own rows."""
    model, known = tracker.model, tracker.known
    if not 0 < len(model.row_inputs()) <= MOST_SUMMARY_INPUTS:
        return {}
    rows = model.detached(known)
    rows = rows.take(_evenly(np.flatnonzero(np.isfinite(rows.measured)), SUMMARY_ROWS))
    try:
        values = shapley_values(tracker, rows, SUMMARY_BUDGET).values
    except FloatingPointError:  # a formula may overflow on a mix of two rows
        return {}
    cells = rows.frame[list(values)]
    # Where each value stands in its column, from 0 to 1. A category has no such place.
    ranks = cells.select_dtypes("number").rank(pct=True).reindex(columns=cells.columns)
    table = {
        "input": np.tile(values.columns, len(rows)),
        "value": cells.astype(str).to_numpy().ravel(),
        "rank": ranks.to_numpy(float).ravel(),
        "contribution": values.to_numpy().ravel(),
    }
    return {"shapley": pd.DataFrame(table).dropna(subset="contribution")}


def _background(tracker: Tracker, point: str, most: int) -> Inputs:
    """Training rows whose predictions span those of all, so that the base is near their mean."""
    model, known = tracker.model, tracker.known
    if not tracker.has_rows:
        return spread_over(model.inputs(point), most)
    known = model.detached(known)
    measured = np.isfinite(known.measured)
    own = measured & (known.points == point)
    known = known.take(own if own.any() else measured)
    if len(known) > most:
        order = tracker.predict(known)["predicted"].dropna().sort_values().index.to_numpy()
        known = known.take(_evenly(order, most))
    return as_inputs(known.frame[list(model.inputs())])


def _evenly(items: Ints, most: int) -> Ints:
    """Pick up to `most` items at even spacing."""
    count = min(most, len(items))
    return items[((np.arange(count) + 0.5) * len(items) / count).astype(int)]


def _all_sets(inputs: int, size: int) -> tuple[Mask, Floats]:
    """Every set of inputs for each of `size` background rows, and its weight in each value."""
    kept = np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1 == 1
    # An input joins a given set of k others in a share 1 / (n C(n - 1, k)) of all orders.
    shares = np.array([1 / (inputs * comb(inputs - 1, k)) for k in range(inputs)])
    weights = np.where(kept, 1, -1) * shares[kept.sum(axis=1, keepdims=True) - kept]
    return np.repeat(kept, size, axis=0), np.repeat(weights, size, axis=0) / size


def _in_orders(inputs: int, size: int) -> tuple[Mask, Floats]:
    """The sets met along one random order for each background row, and along its reverse."""
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(inputs), (size, 1)), axis=1)
    turns = np.stack([turns, inputs - 1 - turns])[:, None]  # (2, 1, size, inputs)
    brought = np.arange(inputs + 1)[:, None, None]
    weights = ((turns == brought - 1).astype(float) - (turns == brought)) / (2 * size)
    return (turns < brought).reshape(-1, inputs), weights.reshape(-1, inputs)


def _worth(tracker: Tracker, rows: Rows, chosen: Floats, background: Inputs, kept: Mask) -> Floats:
    """Predict each row with each set of its inputs kept, and the rest from a background row."""
    columns = as_inputs(rows.frame[list(background)])
    owners = np.arange(len(rows)).repeat(len(kept))
    # Many mixes are alike, most of all in a designed experiment, so each is predicted only once.
    # A row's place and derived inputs may count too, so only plain rows share their mixes.
    is_plain = rows.places is None and rows.derived is None
    keys, codes = (owners * (not is_plain)).astype(np.uint64), {}
    for keep, (name, cells) in zip(kept.T, columns.items(), strict=True):
        columns[name] = np.concatenate([cells, background[name]])
        others = len(rows) + np.arange(len(kept)) % len(background[name])
        codes[name] = np.where(keep, np.arange(len(rows))[:, None], others).ravel()
        keys = keys * HASH_FACTOR + pd.util.hash_array(columns[name])[codes[name]]
    kinds, distinct = pd.factorize(keys)
    once = np.empty(len(distinct), int)
    once[kinds] = np.arange(len(kinds))
    mixed = {name: cells[codes[name][once]] for name, cells in columns.items()}
    asked = rows.take(owners[once]).with_values(mixed)
    if not (classes := tracker.model.classes):
        return tracker.model.predict(asked)["predicted"].to_numpy()[kinds].reshape(len(rows), -1)
    # Without a calibration there are no probabilities, only the learner's own outputs.
    names = [f"p_{c}" if tracker.band else f"score_{k}" for k, c in enumerate(classes)]
    outputs = tracker.predict(asked)[names].to_numpy()
    return outputs[kinds, chosen.astype(int)[owners]].reshape(len(rows), -1)
