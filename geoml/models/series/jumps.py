"""Readings that jump off a point's course: spikes, which come back, and steps, which last."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from geoml.arrays import Floats, Mask
from geoml.models.series.panel import TINY, Panel
from geoml.scaling import MAD_TO_SD

# A reading jumps if it leaves the course by FAR times what nine in ten of the last WINDOW
# readings kept within. For normal scatter that is about ten standard deviations.
FAR, WINDOW = 6, 30
FEWEST_BEFORE = 3  # readings that must come before one can jump
# A site's first jump is taken for a bad reading. That belief counts for so many of its jumps.
FIRST_BELIEF = 0.5
# A fitted rule takes small spikes as it did in training. One that is this many times any recent
# departure would throw it off for as long as its lags reach, so it is hidden from the rule.
GROSS = 3


@dataclass(frozen=True)
class Jumps:
    """An entry for each row of a panel. Only the two masks depend on a later reading."""

    steady: Floats  # the readings without their spikes and steps, which a rate is learned from
    doubt: Floats  # the size of a jump that may yet come back; 0 for other readings
    comeback: Floats  # as much of that as earlier jumps have come back
    is_spike: Mask  # a jump that the next reading took back
    is_gross: Mask  # a very large spike

    @classmethod
    def of(cls, panel: Panel) -> Self:
        before, values = panel.previous, panel.values
        elapsed, change = panel.ahead(before, panel.days), values - values[before]
        span = np.maximum(elapsed, 1)
        # The course goes on at the median of the last three rates, which one reading cannot move.
        a = (change / span)[before]
        b, c = a[before], a[before[before]]
        off = change - np.clip(c, np.minimum(a, b), np.maximum(a, b)) * elapsed
        unrest = np.abs(off) / span
        usual = np.maximum(_recent(panel, unrest, 0.9), resolution(panel)[before])
        is_far = (unrest > FAR * usual + 1e-9 * np.abs(values)) & (panel.ranks >= FEWEST_BEFORE)
        # The second of two in a row is the way back, or else real movement.
        doubt = off * (is_far & ~is_far[before])
        follows = doubt[before] != 0
        came_back = np.clip(-off / (doubt[before] + TINY), -1, 1) * follows
        ends_spike, outcomes = came_back > 0.5, np.column_stack([came_back, follows])
        own, site = panel.cumulative(outcomes).T, panel.site_cumulative(outcomes).T
        # The site's share counts for one of the point's own jumps.
        share = (own[0] + (site[0] + FIRST_BELIEF) / (site[1] + FIRST_BELIEF)) / (own[1] + 1)

        is_spike, spikes = np.roll(ends_spike, -1), np.flatnonzero(ends_spike) - 1
        recent = panel.back(spikes[:, None], np.arange(1, WINDOW + 1))
        precedent = (unrest * ~(ends_spike | is_spike))[recent].max(axis=1)
        is_gross = is_spike.copy()
        is_gross[spikes] = unrest[spikes] > GROSS * precedent
        steady = values - panel.cumulative(doubt - ends_spike * doubt[before])
        return cls(steady, doubt, doubt * share, is_spike, is_gross)


def _recent(panel: Panel, values: Floats, share: float) -> Floats:
    """A quantile of the WINDOW values before each row, without the point's first."""
    places = np.arange(len(values)) + WINDOW * panel.owners
    spaced = np.full(len(values) + WINDOW * len(panel.starts), np.inf, np.float32)
    spaced[places + WINDOW] = np.where(panel.ranks > 0, values, np.inf)
    ordered = sliding_window_view(spaced, WINDOW)[places]
    ordered.sort()
    ranks = np.ceil(share * (panel.ranks.clip(2, WINDOW + 1) - 2)).astype(int)
    return ordered[np.arange(len(values)), ranks]


def resolution(panel: Panel) -> Floats:
    """The smallest change so far, once a repeated value has shown that readings are rounded."""
    change = panel.values - panel.values[panel.previous]
    sizes = pd.Series(np.where(change != 0, np.abs(change), np.inf))
    smallest = np.nan_to_num(sizes.groupby(panel.owners).cummin().to_numpy(), posinf=0)
    return smallest * (panel.cumulative(1.0 * (change == 0)) > 1)


def spikes(values: Floats, deviations: float) -> Mask:
    """Readings that leave the median of their five neighbours by so many robust deviations.

    A jump that lasts moves the median with it, so it stays. So do the two readings at each end,
    where a spike cannot yet be told from a jump.
    """
    found = np.zeros(len(values), bool)
    if len(values) >= 5:
        changes = np.diff(values)
        unrest = np.abs(changes - np.median(changes))
        # Coarsely rounded readings mostly repeat, and then the median says nothing.
        spread = max(MAD_TO_SD * np.median(unrest), unrest[unrest > 0].min(initial=unrest.max()))
        medians = pd.Series(values).rolling(5, center=True).median().to_numpy()  # NaN at the ends
        found = np.abs(values - medians) > deviations * spread
    return found
