"""The readings of all points in one set of arrays, and the running sums that advance over them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints, Mask
from geoml.data.series import SLACK, Series
from geoml.evaluation.running import fading_sums

LEADS = np.array([1, 3, 9, 27])  # the steps ahead at which errors are tracked
BATCH_ROWS = 4000  # so that a batch's arrays fit in the processor's cache
# Sums over all points remember so many steps, but no fewer than so many readings.
SITE_STEPS, SITE_READINGS = 20, 40
TINY = 1e-30  # keeps a division off zero, and arithmetic off subnormal numbers, which are slow


@dataclass(frozen=True)
class Panel:
    """A row for each reading: point after point, each in order of time. Row -1 stands for none."""

    days: Floats
    values: Floats
    steps: Floats  # of the row's point, in days
    owners: Ints  # the number of the row's point
    starts: Ints  # the first row of each point, and then the number of rows
    usual_step: float

    @classmethod
    def of(cls, points: Sequence[Series], steps: Sequence[float]) -> Self:
        lengths = [len(series) for series in points]
        days, values = np.concatenate([[each.days, each.values] for each in points], axis=1)
        owners = np.repeat(np.arange(len(points)), lengths)
        starts, usual_step = np.cumsum([0, *lengths]), float(np.median(steps))
        return cls(days, values, np.repeat(steps, lengths), owners, starts, usual_step)

    @cached_property
    def ranks(self) -> Ints:
        """How many readings of its point come before each row."""
        return np.arange(len(self.days)) - self.starts[self.owners]

    @cached_property
    def previous(self) -> Ints:
        return self.back(np.arange(len(self.days)), 1)

    def back(self, rows: Ints, count: int | Ints) -> Ints:
        """The rows so many readings earlier, or else the point's first."""
        return rows - np.minimum(self.ranks[rows], count)

    def latest(self, owners: Ints, days: Floats) -> Ints:
        """The last row of each point that was read by each day."""
        found = np.searchsorted(self._keys, owners + 1j * days, side="right") - 1
        return np.where(found >= self.starts[owners], found, -1)

    def origins(self, rows: Ints, leads: Ints | Floats = LEADS) -> Ints:
        """(rows, leads): the last reading that is so many steps older than each row."""
        days = self.days[rows, None] - self.steps[rows, None] * (leads - SLACK)
        return self.latest(self.owners[rows, None], days)

    def ahead(self, origins: Ints, days: Floats) -> Floats:
        """The steps from each origin to its day."""
        return (days - self.days[origins]) / self.steps[origins]

    def cumulative(self, values: Floats | Mask) -> Floats:
        """For each row, the sum of its point's values up to it."""
        return np.concatenate([own.cumsum(axis=0) for own in np.split(values, self.starts[1:-1])])

    def site_cumulative(self, values: Floats) -> Floats:
        """For each row, the sum of all points' values up to its time."""
        order = np.argsort(self.days, kind="stable")
        counts = np.searchsorted(self.days[order], self.days, side="right")
        return values[order].cumsum(axis=0)[counts - 1]

    def by_point(self, rows: Ints) -> Iterator[tuple[int, Ints]]:
        """The number of each point that some rows belong to, and where they are among those."""
        order = np.argsort(rows, kind="stable")
        owners, firsts = np.unique(self.owners[rows[order]], return_index=True)
        return zip(owners.tolist(), np.split(order, firsts[1:]), strict=False)

    def batches(self, rows: Ints, totals: dict[str, Floats]) -> Iterator["Batch"]:
        """Some rows in order of time. The readings of one moment are never parted."""
        rows = rows[np.argsort(self.days[rows], kind="stable")]
        days = self.days[rows]
        for own in np.split(rows, np.unique(np.searchsorted(days, days[::BATCH_ROWS]))[1:]):
            if len(own):
                yield Batch(self, np.sort(own), totals)

    @cached_property
    def _keys(self) -> Floats:
        """Complex numbers sort by their real part first, so one search serves all points."""
        return self.owners + 1j * self.days


class Batch:
    """The next readings, arranged in turns: each point's first of them, then its second, ...

    Its sums go on from the `totals` of earlier batches, and leave theirs there for the next.
    """

    def __init__(self, panel: Panel, rows: Ints, totals: dict[str, Floats]) -> None:
        points, firsts, counts = np.unique(panel.owners[rows], True, return_counts=True)
        turn = np.arange(len(rows)) - np.repeat(firsts, counts)
        # The busiest points come first, so each turn's points are the first of the turn before.
        order = np.lexsort([-np.repeat(counts, counts), turn])
        self.panel, self.totals, self.rows = panel, totals, rows[order]
        self.turns = [slice(*ends) for ends in pairwise([0, *np.bincount(turn).cumsum().tolist()])]
        self._points, self._lasts = points, np.argsort(order)[firsts + counts - 1]
        self.days, origins = panel.days[self.rows], panel.origins(self.rows)
        # Where the record is too short for a lead, the row stands in for its own origin.
        self.reached, self.origins = (
            origins >= 0,
            np.where(origins < 0, self.rows[:, None], origins),
        )
        self.ahead = panel.ahead(self.origins, self.days[:, None])
        times, self._time_of, readings = np.unique(self.days, False, True, True)
        self._by_time = np.lexsort([self.rows, self.days]), readings.cumsum() - readings
        # A pause in the survey forgets no more than one step does.
        elapsed = np.diff(times, prepend=totals.get("time", times[0])) / panel.usual_step
        ticks = np.minimum(np.minimum(elapsed, 1) / SITE_STEPS, readings / SITE_READINGS)
        self._clock, totals["time"] = np.r_[0, ticks.cumsum()], times[-1:]

    def own(self, name: str, values: Floats | Mask, memory: float | Floats) -> Floats:
        """For each row, the sum of its point's values so far. They fade over `memory` readings."""
        sums, kept = np.float32(TINY) + values.astype(np.float32), np.exp(-1 / np.float32(memory))
        shape = len(self.panel.starts) - 1, *values.shape[1:]
        totals = self.totals.setdefault(name, np.zeros(shape, np.float32))
        before: NDArray[Any] = totals[self.panel.owners[self.rows[self.turns[0]]]]
        for turn in self.turns:
            now = sums[turn]
            now += kept * before[: len(now)]
            before = now
        totals[self._points] = sums[self._lasts]
        return sums  # type: ignore[return-value]

    def shared(self, name: str, values: Floats | Mask) -> Floats:
        """For each row, the fading sum of all points' values up to its time."""
        order, starts = self._by_time
        by_time = np.add.reduceat(values[order], starts, dtype=np.float32)
        earlier = self.totals.get(name, np.zeros_like(by_time[:1]))
        sums = fading_sums(np.concatenate([earlier, by_time]), self._clock)[1:]
        self.totals[name] = sums[-1:].copy()
        return (sums + TINY).astype(np.float32)[self._time_of]  # type: ignore[return-value]


class Tables(dict[str, Floats]):
    """What is known after each reading, by name. Only the rows that are `held` have entries."""

    def __init__(self, is_held: Mask) -> None:
        self.held, self.slots = np.flatnonzero(is_held), np.cumsum(is_held) - 1

    def put(self, name: str, rows: Ints, entries: Floats) -> None:
        if name not in self:
            self[name] = np.zeros((len(self.held), *entries.shape[1:]), np.float32)
        self[name][self.slots[rows]] = entries

    def at(self, name: str, rows: Ints) -> Floats:
        return self[name][self.slots[rows]]


def between_leads(table: Floats, rows: Ints, ahead: Floats) -> Floats:
    """Entries of a (rows, leads, ...) table at so many steps ahead, by the log of the lead.

    Each lead is three times the one before. Past the last, its entry holds.
    """
    place = (np.log(np.maximum(ahead, 1)) / np.log(LEADS[1])).clip(0, table.shape[1] - 1)
    below = np.minimum(place.astype(np.int64), table.shape[1] - 2)
    share = (place - below).astype(table.dtype).reshape(*place.shape, *[1] * (table.ndim - 2))
    return (1 - share) * table[rows, below] + share * table[rows, below + 1]
