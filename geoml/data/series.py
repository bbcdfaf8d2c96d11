"""The readings of one monitoring point."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints, Mask
from geoml.saveable import Saveable
from geoml.scaling import MAD_TO_SD

# A reading taken this share of a step early is on time: surveys slip and months differ.
SLACK = 0.125
# The furthest that a forecast looks ahead.
MOST_STEPS = 1000
SPACING_READINGS = 11  # that show how often a point is read now


@dataclass(frozen=True)
class Series(Saveable, saved_as="Series"):
    """Readings without gaps, in order of time."""

    name: str
    days: Floats = field(default_factory=lambda: np.zeros(0))
    values: Floats = field(default_factory=lambda: np.zeros(0))
    dated: bool = False  # the days count from 1970, and are shown as dates
    outside: dict[str, "Series"] = field(default_factory=dict)  # a load, or drivers

    @classmethod
    def of(cls, name: str, days: Floats, values: Floats, dated: bool = False) -> Self:
        known = np.flatnonzero(np.isfinite(days) & np.isfinite(values))
        order = known[np.argsort(days[known], kind="stable")]
        return cls(name, days[order], values[order], dated)

    def __len__(self) -> int:
        return len(self.days)

    def take(self, kept: Ints | Mask | slice) -> Self:
        return replace(self, days=self.days[kept], values=self.values[kept])

    def until(self, day: float) -> Self:
        """Without any later reading, load or driver."""
        outside = {name: own.until(day) for name, own in self.outside.items()}
        return replace(self.take(self.days <= day), outside=outside)

    def joined(self, later: "Series") -> Self:
        """With further readings, which replace any that were taken at the same time."""
        days, last = np.unique(np.r_[self.days, later.days][::-1], return_index=True)
        values = np.r_[self.values, later.values][::-1][last]
        outside = {name: self.outside[name].joined(own) for name, own in later.outside.items()}
        return replace(self, days=days, values=values, outside=self.outside | outside)

    def latest(self, days: Floats) -> Ints:
        """The position of the last reading taken by each day; -1 before the first."""
        return np.searchsorted(self.days, days, side="right") - 1

    def held(self, days: Floats) -> Floats:
        """The last value known on each day; NaN before the first."""
        return np.append(self.values, np.nan)[self.latest(days)]

    def means(self, ends: Floats, step: float) -> Floats:
        """The mean of the values in the step up to each end; without any, the last before it."""
        # A value that comes a little late, by its own spacing, is on time.
        due = self.days - SLACK * np.minimum(np.diff(self.days, prepend=-np.inf), step)
        stop = np.maximum(np.searchsorted(due, ends, side="right"), 1)
        start = np.minimum(np.searchsorted(due, ends - step, side="right"), stop - 1)
        sums = np.r_[0, np.cumsum(self.values - self.values[0])]
        return self.values[0] + (sums[stop] - sums[start]) / (stop - start)

    def spacing(self) -> float:
        """The usual time between readings: whole days where it is close to that."""
        gaps = sorted(gap for gap in np.diff(self.days).tolist() if gap)
        usual = gaps[(len(gaps) - 1) // 2] if gaps else 1.0
        return float(round(usual)) if abs(usual - round(usual)) < SLACK * usual else usual

    def recent_spacing(self) -> float:
        return self.take(slice(-SPACING_READINGS, None)).spacing()

    def following(self, step: float, count: int) -> Floats:
        """The days of the next readings. Monthly ones keep their day of the month."""
        if not (self.dated and step in (30, 31)):
            return self.days[-1] + step * np.arange(1, count + 1)
        last = pd.Timestamp(as_times(self.days[-1:], self.dated)[0])
        month = pd.offsets.MonthEnd() if last.is_month_end else pd.DateOffset(months=1)
        return self.days[-1] + np.array(
            [(last + k * month - last).days for k in range(1, count + 1)]
        )

    def show(self, day: float) -> str:
        return show_time(day, self.dated)


def as_times(days: Floats, dated: bool) -> NDArray[Any]:
    """Days as the user knows them."""
    return np.round(days * 86400).astype("datetime64[s]") if dated else days


def show_time(day: float, dated: bool) -> str:
    if np.isnan(day):
        return "?"
    if not dated:
        return f"{day:.10g}"
    return str(pd.Timestamp(as_times(np.array([day]), dated)[0])).removesuffix(" 00:00:00")


def scatter(values: Floats) -> float:
    """A robust standard deviation of readings about a smooth course."""
    bends = np.abs(np.diff(values, 2))
    return float(MAD_TO_SD * np.median(bends) / np.sqrt(6)) if len(bends) else 0.0
