"""The history of water level and weather, which a dam model keeps for the rows that follow."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import Dataset, as_days
from geoml.data.series import SLACK, Series, show_time
from geoml.evaluation.running import fading_sums
from geoml.saveable import Saveable

STALE_DAYS = 7  # a blank takes the last value before it, if that is no older
LEAST_COVER = 0.75  # of the days in a trailing mean


@dataclass(frozen=True)
class Record(Saveable, saved_as="Record"):
    """The stored history of some columns. A row's features never use values from a later time."""

    time: str = ""
    point: str | None = None  # only where the points do not share one record
    columns: dict[str, str] = field(default_factory=dict)  # by the name in the config
    series: dict[str, dict[str, Series]] = field(default_factory=dict)  # by that name, and point
    dated: bool = True
    until: float | None = None  # the day of the last row, even if its cells are blank

    @classmethod
    def of(cls, data: Dataset, columns: dict[str, str]) -> Self:
        frame, time = data.frame, str(data.time)
        by_time = frame.groupby(time)[list(columns.values())]
        shared = not data.point or by_time.nunique().max(axis=None) <= 1
        dated = pd.api.types.is_datetime64_any_dtype(frame[time])
        empty = cls(time, None if shared else data.point, columns, dated=dated)
        series = {
            name: {point: known for point, _, known in empty._joined(frame, name)}
            for name in columns
        }
        return cls(time, empty.point, columns, series, dated, float(empty.days(frame).max()))

    def needs(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.time, self.point, *self.columns.values())))

    def days(self, frame: pd.DataFrame) -> Floats:
        return as_days(frame[self.time])

    def show(self, days: Iterable[float]) -> list[str]:
        return [show_time(day, self.dated) for day in sorted(set(days))]

    def current(self, frame: pd.DataFrame, name: str) -> Floats:
        """Each row's own value. A blank takes the last value before it, if that is recent."""
        days, values = self.days(frame), np.full(len(frame), np.nan)
        for _, rows, known in self._joined(frame, name):
            fresh = _ages(known, days[rows]) <= max(STALE_DAYS, known.spacing())
            values[rows] = np.where(fresh, known.held(days[rows]), np.nan)
        own = frame[self.columns[name]].to_numpy(float)
        return np.where(np.isnan(own), values, own)

    def overdue(self, frame: pd.DataFrame, name: str) -> Floats:
        """How many days old each row's value is, or 0 if no newer one was due yet."""
        days, ages = self.days(frame), np.zeros(len(frame))
        for _, rows, known in self._joined(frame, name):
            age = _ages(known, days[rows])
            ages[rows] = np.where(age >= (1 - SLACK) * known.spacing(), age, 0)
        return ages

    def scenarios(self, frame: pd.DataFrame) -> Iterator[Ints]:
        """Split what-if rows, which give several values for one time, into separate histories.

        Scenario k takes the k-th row of each time, or its last row if it has fewer.
        """
        times = frame.groupby([*filter(None, [self.point]), self.time], sort=False)
        if not (times[list(self.columns.values())].nunique() > 1).any(axis=None):
            yield np.arange(len(frame))
            return
        number = times.cumcount().to_numpy()
        last = number + times.cumcount(ascending=False).to_numpy()
        for scenario in range(number.max() + 1):
            yield np.flatnonzero(number == np.minimum(scenario, last))

    def means(
        self, frame: pd.DataFrame, name: str, spans: tuple[int, ...], lasts: bool = True
    ) -> dict[int, Floats]:
        """Trailing means: for each span, the mean over that many days up to each row.

        A span without readings takes the last value if the quantity `lasts`, as a water level
        does. Otherwise, as for rain, it takes 0.
        """
        days, means = self.days(frame), {span: np.empty(len(frame)) for span in spans}
        for _, rows, known in self._joined(frame, name):
            sums, last = np.r_[0, np.cumsum(known.values)], known.latest(days[rows]) + 1
            for span in spans:
                first = known.latest(days[rows] - span + 1e-6) + 1
                total, held = sums[last] - sums[first], known.held(days[rows]) * lasts
                means[span][rows] = np.divide(total, last - first, out=held, where=last > first)
        return means

    def delayed(
        self, frame: pd.DataFrame, name: str, usual: Callable[[Floats], Floats], delay: float
    ) -> Floats:
        """The departure from the `usual` value of each day, smoothed exponentially.

        R(t) = c R(t - dt) + (1 - c) departure(t), with c = exp(-dt / delay), from R = 0.
        """
        days, felt = self.days(frame), np.empty(len(frame))
        for _, rows, known in self._joined(frame, name):
            c = np.exp(-np.diff(known.days, prepend=known.days[:1] - 1) / delay)
            sums = fading_sums((1 - c) * (known.values - usual(known.days)), known.days / delay)
            felt[rows] = replace(known, values=sums).held(days[rows])
        return felt

    def covers(self, frame: pd.DataFrame, name: str, span: int) -> Mask:
        """Which rows have a recent value, and values on most of the `span` days before them."""
        days, covered = self.days(frame), np.isfinite(self.current(frame, name))
        for _, rows, known in self._joined(frame, name):
            dates = np.unique(np.floor(known.days))
            found = np.searchsorted(dates, np.floor(days[rows, None]) - [span, 0], "right")
            expected = span // max(1, known.spacing())
            covered[rows] &= np.diff(found)[:, 0] >= np.floor(LEAST_COVER * expected)
        return covered

    def missing(self, frame: pd.DataFrame, name: str, span: int) -> list[str]:
        """The dates that the user must add before these rows can be predicted.

        They are the dates since the stored history that have no row at all, and the dates in long
        gaps. A single row with a blank cell is not counted as missing.
        """
        days, covered = np.floor(self.days(frame)), self.covers(frame, name, span)
        missing: list[float] = []
        for point, rows, known in self._joined(frame, name):
            stored = self.series[name].get(point, known.take(slice(0)))
            step, end = max(1, stored.spacing()), stored.days.max(initial=self.until or -np.inf)
            back, dates = np.arange(0, span, step), np.floor(known.days)
            wanted = np.unique(np.unique(days[rows])[:, None] - back)
            missing += _absent(wanted[wanted > end], np.r_[dates, days[rows]], step)
            short = days[rows][~covered[rows]]
            missing += _absent(np.unique(short[:, None] - back), dates, step) or list(short)
        return self.show(missing)

    def _joined(self, frame: pd.DataFrame, name: str) -> Iterator[tuple[str, Ints, Series]]:
        """For each point: its name, its rows, and its stored history updated with their values."""
        days, values = self.days(frame), frame[self.columns[name]].to_numpy(float)
        points = frame.groupby(self.point).indices if self.point else {"": np.arange(len(frame))}
        for point, rows in points.items():
            given = rows[np.isfinite(days[rows] + values[rows])]
            times, which = np.unique(days[given], return_inverse=True)
            means = np.bincount(which, values[given]) / np.bincount(which)
            known = Series(name, times, means, self.dated)
            stored = self.series.get(name, {}).get(point)
            yield point, rows, known if stored is None else stored.joined(known)


def _ages(known: Series, days: Floats) -> Floats:
    """The time from the latest reading to each day, or NaN before the first reading."""
    return days - np.append(known.days, np.nan)[known.latest(days)]


def _absent(wanted: Floats, dates: Floats, step: float) -> list[float]:
    """The wanted days that have no date within half a step, since weekly readings may slip."""
    near = np.searchsorted(np.unique(dates), wanted[:, None] + [-step / 2, step / 2])
    return list(wanted[near[:, 0] == near[:, 1]])
