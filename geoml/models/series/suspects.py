"""Readings far off a point's course, and what the next reading shows them to be."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.series import Series
from geoml.evaluation.running import recent_quantile, resolution
from geoml.scaling import MAD_TO_SD

# A reading is suspect if it leaves the course by FAR times what nine in ten of the last WINDOW
# readings kept within. For normal scatter that is over six standard deviations.
FAR = 4
WINDOW = 30
FEWEST_BEFORE = 3  # readings that must come before one can be suspect
RATE_READINGS = 3  # the course goes on at their median rate, which one bad reading cannot move
# A step is a change of level alone: the next reading moves on by less than this share of it.
SETTLED = 0.25


@dataclass(frozen=True)
class Screening:
    """An entry for each reading. `spike` and `shift` are known only once the next has come."""

    suspect: Mask
    departure: Floats  # of a suspect reading from the course; 0 for the others
    credible: Floats  # as much of that as the point had lately been seen to depart
    spike: Mask  # the next reading came back
    shift: Floats  # the sum of the lasting steps so far

    @classmethod
    def of(cls, series: Series, step: float) -> Self:
        count, values, steps = len(series), series.values, series.days / step
        suspect, spike = np.zeros((2, count), bool)
        departure, credible, shift = np.zeros((3, count))
        if count <= FEWEST_BEFORE:
            return cls(suspect, departure, credible, spike, shift)
        elapsed, change = np.diff(steps), np.diff(values)
        span = np.maximum(elapsed, 1)
        rate = np.r_[0, recent_quantile(change / span, RATE_READINGS, 0.5)]
        unrest = np.r_[0, np.abs(change - rate[:-1] * elapsed) / span]
        # Coarsely rounded readings mostly repeat, and their smallest change is no departure.
        usual = np.maximum(np.r_[0, recent_quantile(unrest[1:], WINDOW, 0.9)], resolution(values))
        allowed = FAR * usual + 1e-9 * np.abs(values)  # for the reading after each

        def off_course(reading: int, since: int) -> float:
            return values[reading] - values[since] - rate[since] * (steps[reading] - steps[since])

        waiting = (np.flatnonzero(unrest[1:] > allowed[:-1]) + 1).tolist()[::-1]
        first_open = FEWEST_BEFORE
        while waiting:
            if (i := waiting.pop()) < first_open:
                continue
            before = i - 1
            while spike[before]:
                before -= 1
            gap = max(steps[i] - steps[before], 1)
            if abs(off := off_course(i, before)) <= allowed[before] * gap:
                continue
            precedent = unrest[max(i - WINDOW, 0) : i].max() * gap
            suspect[i], departure[i], credible[i] = True, off, np.clip(off, -precedent, precedent)
            if i + 1 == count:
                break
            kept = off_course(i + 1, before) / off
            if kept < 0.5:
                spike[i], unrest[i : i + 2], first_open = True, 0, i + 1
                waiting.append(i + 1)
            else:
                shift[i], first_open = off * (abs(kept - 1) < SETTLED), i + 2
        return cls(suspect, departure, credible, spike, np.cumsum(shift))

    def steady(self, series: Series) -> Series:
        """The series without its spikes and steps, from which a rate can be learned."""
        return replace(series, values=series.values - self.shift).take(~self.spike)

    def trusted(self, origins: Ints) -> Ints:
        """For each origin, the last reading up to it that raised no doubt. -1 stays -1."""
        latest = np.maximum.accumulate(np.where(self.suspect, 0, np.arange(len(self.suspect))))
        return np.append(latest, -1)[origins]

    def last_trusted(self) -> int:
        return int(np.flatnonzero(~self.suspect)[-1])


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
