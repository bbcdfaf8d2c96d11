"""Whether the latest measurements show that a model's intervals no longer hold."""

from functools import cache

import numpy as np
import pandas as pd

from geoml.arrays import Mask
from geoml.data.rows import Rows
from geoml.tracking.alarms import excess, far_outside
from geoml.tracking.tracker import Tracker

# One measurement that lies a further half-width outside its interval (3.3 deviations, for a 90%
# interval of normal errors) breaks the band until this many have been taken.
WARY_READINGS = 3
NOT_FAR = 0.98  # the least share of measurements that are not that far out, in a sound band
# The band is also broken by too many ordinary misses in the last FEW or the last MANY checks.
FEW, MANY = 5, 20
# "Too many" is unlikely by chance, and also falls this far short of the promised coverage.
BY_CHANCE, SHORTFALL = 0.01, 0.2


def band_is_broken(tracker: Tracker, rows: Rows, predictions: pd.DataFrame) -> Mask:
    """For each prediction, whether the band is broken by the measurements up to its own."""
    if not tracker.level:
        return np.zeros(len(predictions), bool)
    misses = _misses(predictions, bool(tracker.model.classes))
    earlier = earlier_misses(tracker, in_order=rows.places is not None)
    # cases have no order, so all of the new ones count as evidence for each
    if rows.places is None:
        recent = pd.concat([earlier, misses]).dropna().tail(max(MANY, misses["missed"].count()))
        is_broken = too_many(recent["missed"].sum(), len(recent), tracker.level)
        is_broken |= too_many(recent["far"].sum(), len(recent), NOT_FAR)
        return (misses["far"] == 1).to_numpy() | is_broken
    both = pd.concat([earlier, misses], ignore_index=True)
    known = both.dropna().assign(count=1.0)
    totals = known.groupby("point").cumsum()

    def latest(window: int) -> pd.DataFrame:
        """The sums over so many of a point's checks, up to each."""
        return totals - totals.groupby(known["point"]).shift(window, fill_value=0)

    broken = latest(WARY_READINGS)["far"] > 0
    for window in (FEW, MANY):
        counts = latest(window)[["missed", "count"]].to_numpy().tolist()
        broken |= np.array([too_many(*pair, tracker.level) for pair in counts], bool)
    both["broken"] = broken.astype(float)
    return (both.groupby("point")["broken"].ffill() == 1).to_numpy()[len(earlier) :]


def earlier_misses(tracker: Tracker, in_order: bool) -> pd.DataFrame:
    """For each recent check, its `point`, and whether it `missed` or was `far` outside.

    Where rows have an order, the last checks in training count too. Otherwise only updates do.
    """
    checks = tracker.ledger.checks
    latest = checks.groupby("point").tail(MANY) if in_order else checks[checks["update"] > 0]
    return _misses(latest, bool(tracker.model.classes))


@cache
def too_many(misses: float, count: float, level: float) -> bool:
    """Whether intervals that should hold a share `level` have clearly missed more often."""
    if misses <= (1 - level + SHORTFALL) * count:
        return False
    k = np.arange(1, int(count) + 1)
    log_ways = np.cumsum(np.log((count - k + 1) / k))
    binomial = np.exp(log_ways + k * np.log(1 - level) + (count - k) * np.log(level))
    return bool(binomial[k >= misses].sum() < 0.999 * BY_CHANCE)


def _misses(predictions: pd.DataFrame, classes: bool) -> pd.DataFrame:
    """1 where a measurement is outside its interval, or far outside; NaN without both."""
    outside = excess(predictions)
    marks = pd.DataFrame(
        {"missed": outside > 0, "far": far_outside(predictions, classes)}, dtype=float
    )
    marks[np.isnan(outside)] = np.nan
    return marks.assign(point=predictions["point"].to_numpy(object))
