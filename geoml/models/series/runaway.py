"""The time of failure that a point's acceleration implies, by inverse velocity (Fukuzono 1985).

The last readings are averaged in four equal blocks, which gives three velocities. A point runs away
if each is clearly faster than the one before, the latest readings keep that up, and it is not just
going over old ground. Blocks of 1, 2, 4, ... readings are tried, so that the rule holds at any
spacing and any noise.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from geoml.arrays import Floats, Ints, Mask
from geoml.data.series import Series
from geoml.models.series.jumps import Jumps, resolution
from geoml.models.series.panel import TINY, Panel

SCATTER_BLOCKS = 20  # over which the scatter of the velocities is measured
# The last gain in velocity must be CLEAR times that scatter. Past AMPLE, larger blocks add nothing.
CLEAR, AMPLE = 2, 8
# The gain before it, as a share of the last. After a mere step it is less, and in a surge that is
# levelling off it is more.
EARLIER_GAIN = (1 / 6, 1.25)
LEAST_GROWTH = 1.2  # from the first velocity to the third
# A point's past is sampled at these shares of its record. They are uneven, to match no cycle.
SAMPLED = np.linspace(0, 1, 64) ** 1.5
OFTEN = 0.05  # of those samples; fewer could be bad readings
FEWEST_READINGS = 6
# Curves are fitted to the last 1, 2 and 4 blocks, each averaged in parts that shorten towards now.
WINDOWS, PARTS = (1, 2, 4), np.linspace(0, 1, 9) ** 1.5
TIMES_LEFT = np.geomspace(0.03, 30, 36)  # that are tried, in lengths of the window
NOISE_SHARE = 0.28  # a normal error's deviation, over the mean size of its third differences
STEADY_PENALTY = 4  # in variances: a steady rate beside the runaway must explain two deviations
# Real inverse velocities are not quite straight, so the time left is uncertain by this logarithm
# even without noise.
MODEL_ERROR = 0.65
EARLIEST, LATEST = 1, 2  # columns of `Runaways.left`
FASTEST = 5  # times the present velocity; from there a forecast goes on straight


@dataclass(frozen=True)
class Failure:
    """When a point would fail if it went on accelerating as it does. All times are days."""

    expected: float
    earliest: float
    latest: float
    days: Floats  # midway between the averages of readings that show the acceleration
    inverse_velocities: Floats  # at those times, in days for each unit of movement
    day: float  # of the last reading
    velocity: float  # then, a day; negative if the readings fall

    def line(self, days: Floats) -> Floats:
        """The fitted inverse velocity, which falls to zero at the expected failure."""
        return (self.expected - days) / abs(self.velocity) / (self.expected - self.day)

    def day_at(self, movement: float, failure: float) -> float:
        """When the point will have moved so much further, on its way to failing on some day."""
        left = failure - self.day
        return self.day - left * math.expm1(-abs(movement / self.velocity) / left)


@dataclass(frozen=True)
class Runaways:
    """For each row of a panel, the runaway that the readings up to it show; 0 without one."""

    blocks: Ints  # the readings in a block
    trust: Floats  # from 0 to 1. Most surges stop, so it grows as the acceleration goes on
    velocity: Floats  # a day
    left: Floats  # (rows, 3): the days until failure as expected, at the earliest and at the latest

    @classmethod
    def of(cls, panel: Panel, jumps: Jumps, asked: Ints) -> Self:
        """Curves are fitted only at the rows in `asked`."""
        averages, is_jump = _Averages(panel, jumps), jumps.doubt != 0
        blocks, scatter = _accelerating(panel, jumps.steady)
        # A jump alone starts no runaway, but one onwards does not end it.
        blocks = np.where(is_jump, blocks[panel.previous] * _is_onward(panel, jumps), blocks)
        rows, trust, shown = (
            asked[blocks[asked] > 0],
            np.zeros(len(blocks)),
            panel.cumulative(blocks > 0),
        )
        window = 4 * blocks[rows] + 4
        trust[rows] = ((shown[rows] - shown[panel.back(rows, window)]) / window) ** 4
        trust[is_jump] = 0  # one bad reading may have bent the curve
        fits = np.array([_fit(averages, rows, blocks[rows] * count, scatter) for count in WINDOWS])
        velocity, left = np.zeros(len(blocks)), np.zeros((len(blocks), 3))
        log_left, spread, velocity[rows] = fits[fits[:, 1].argmin(axis=0), :, range(len(rows))].T
        left[rows] = np.exp(log_left + np.outer([0, -1, 1], np.hypot(spread, MODEL_ERROR))).T
        return cls(blocks, trust, velocity, left)

    def movement(self, origins: Ints, days: Floats, failure: int) -> Floats:
        """How far a point moves in so many days, on the way to its EARLIEST or LATEST failure."""
        left = self.left[origins, failure] + TINY
        used = np.minimum(days / left, 1 - 1 / FASTEST)
        return self.velocity[origins] * (FASTEST * (days - used * left) - left * np.log1p(-used))


def failures(points: Sequence[Series]) -> list[Failure | None]:
    """For each point, the failure that its latest readings imply. Each must have a reading."""
    panel = Panel.of(points, [series.recent_spacing() for series in points])
    lasts = panel.starts[1:] - 1
    jumps = Jumps.of(panel)
    found, averages = Runaways.of(panel, jumps, lasts), _Averages(panel, jumps)

    def failure(row: int) -> Failure:
        window = np.array([max(WINDOWS[-1] * found.blocks[row], len(PARTS))])
        ages, levels, counts = (each[0] for each in averages.parts(np.array([row]), window))
        days, levels = panel.days[row] - ages[counts > 0][::-1], levels[counts > 0][::-1]
        day, velocity = panel.days[row], found.velocity[row]
        speeds = np.diff(levels) / np.diff(days) * np.sign(velocity)
        midway, onward = (days[1:] + days[:-1]) / 2, speeds > 0
        expected, earliest, latest = day + found.left[row]
        return Failure(
            expected, earliest, latest, midway[onward], 1 / speeds[onward], day, velocity
        )

    return [failure(row) if found.blocks[row] else None for row in lasts]


class _Averages:
    """Mean times and values over runs of a point's readings, for fitting its curve.

    Spikes and steps back, such as a new zero, are left out. A step onwards is a slip, and stays.
    """

    def __init__(self, panel: Panel, jumps: Jumps) -> None:
        slips, is_spike = jumps.doubt * _is_onward(panel, jumps), jumps.is_spike
        values = jumps.steady + panel.cumulative(slips * ~is_spike) + slips * is_spike
        readings = np.column_stack([np.ones(len(values)), _from_first(panel, values)])
        self.panel, self.days, self.spikes = panel, readings[:, 1], readings * is_spike[:, None]
        self.sums = panel.cumulative(readings - self.spikes)

    def parts(self, rows: Ints, windows: Ints) -> tuple[Floats, Floats, Floats]:
        """(rows, parts): the age, level and count of readings in each part of a row's window."""
        edges = self.panel.back(rows[:, None], np.rint(np.outer(windows, PARTS)).astype(int))
        # The row itself counts, since only the next reading can show it to be a spike.
        sums = self.sums[edges] + self.spikes[edges] * (edges == rows[:, None])[:, :, None]
        counts, *totals = np.moveaxis(-np.diff(sums, axis=1), 2, 0)
        times, levels = totals / counts.clip(1)
        return (self.days[rows, None] - times) * (counts > 0), levels, counts


def _from_first(panel: Panel, values: Floats) -> Floats:
    """(rows, 2): days and values, counted from the point's first so that sums keep their digits."""
    readings = np.column_stack([panel.days, values])
    return readings - readings[panel.starts[panel.owners]]


def _is_onward(panel: Panel, jumps: Jumps) -> Mask:
    return jumps.doubt * (jumps.steady - jumps.steady[panel.previous]) > 0


def _accelerating(panel: Panel, steady: Floats) -> tuple[Ints, Floats]:
    """For each row, the size of block that shows an acceleration most clearly, or 0; and the
    scatter of single readings.
    """
    sums = panel.cumulative(_from_first(panel, steady)).T.copy()
    rows, ranks = np.arange(len(panel.days)), panel.ranks
    blocks, clearest = np.zeros(len(rows), int), np.full(len(rows), CLEAR)
    of_readings = resolution(panel)
    # The range of the acceleration that smaller blocks allow. They are more recent.
    least, most = np.full(len(rows), -np.inf), np.full(len(rows), np.inf)
    for block in (2**k for k in range(int(ranks.max(initial=0) // 5).bit_length())):
        back = panel.back(rows, block)
        time, level = (sums - sums.take(back, axis=1)) / block
        elapsed = time - time[back] + TINY
        third = (level - level[back]) / elapsed
        second = third[back]
        first = second[back]
        # A steady acceleration has no part in this measure of scatter.
        bends = np.abs(third - 2 * second + first) * elapsed * (ranks >= 4 * block)
        bends = panel.cumulative(bends)[panel.previous]
        bends -= bends[panel.back(rows, SCATTER_BLOCKS * block)]
        count = (ranks - 4 * block).clip(1, SCATTER_BLOCKS * block)
        scatter = np.maximum(bends / count, of_readings / np.sqrt(block))
        of_readings = scatter if block == 1 else of_readings
        noise, way = scatter / elapsed + 1e-9 * np.abs(third) + TINY, np.sign(third)
        gain, earlier_gain = way * (third - second), way * (second - first)
        clarity = np.minimum(gain / noise, AMPLE)
        shown = np.flatnonzero(
            (ranks >= 5 * block)
            & (clarity > clearest)
            & (earlier_gain > EARLIER_GAIN[0] * gain)
            & (earlier_gain < EARLIER_GAIN[1] * gain)
            & (way * first > -noise)
            & (way * third > LEAST_GROWTH * way * first)
            & (gain / elapsed < np.where(way > 0, most, -least))
        )
        shown = shown[~_retraces(panel, shown, level, third)]
        blocks[shown], clearest[shown] = block, clarity[shown]
        least = np.maximum(least, (third - second - CLEAR * noise) / elapsed)
        most = np.minimum(most, (third - second + CLEAR * noise) / elapsed)
    return blocks, of_readings


def _retraces(panel: Panel, rows: Ints, levels: Floats, velocities: Floats) -> Mask:
    """Whether a point has often been both further and faster that way, as in a daily cycle."""
    earlier = panel.back(rows[:, None], np.outer(panel.ranks[rows], SAMPLED).astype(int))
    way = np.sign(velocities[rows, None])
    beyond = [way * (each[earlier] - each[rows, None]) > 0 for each in (levels, velocities)]
    return np.mean(beyond, axis=2).min(axis=0) > OFTEN


def _fit(
    averages: _Averages, rows: Ints, windows: Ints, scatter: Floats
) -> tuple[Floats, Floats, Floats]:
    """The logarithm of the days left, its standard deviation, and the present velocity.

    A straight inverse velocity is the curve y = a - b log(failure - t), which can be fitted without
    differencing the noise. Each time of failure is weighted by how well its curve fits.
    """
    ages, levels, counts = averages.parts(rows, windows.clip(FEWEST_READINGS))
    lefts, weights = np.outer(ages.max(axis=1), TIMES_LEFT), np.sqrt(counts)[:, None]
    curves = _without(weights, -np.log(lefts[:, :, None] + ages[:, None]) * weights)
    levels, line = (_without(weights, each[:, None] * weights) for each in (levels, ages))
    misfit = _squares(_without(curves, levels))
    sizes = np.vecdot(curves, levels) / _squares(curves)
    velocity = (sizes / lefts)[range(len(rows)), misfit.argmin(axis=1)]
    with_line = _squares(_without(_without(line, curves), _without(line, levels)))
    freedom = (np.count_nonzero(counts, axis=1, keepdims=True) - 4).clip(1)
    # A few readings may fit closely by chance, so their usual noise is a floor.
    noise = (NOISE_SHARE * scatter[rows, None]) ** 2 + TINY
    variance = np.maximum(with_line.min(axis=1, keepdims=True) / freedom, noise)
    scores = np.minimum(misfit / variance, with_line / variance + STEADY_PENALTY)
    chances = np.exp((scores.min(axis=1, keepdims=True) - scores) / 2)
    mean = np.average(np.log(lefts), axis=1, weights=chances)
    spread = np.average((np.log(lefts) - mean[:, None]) ** 2, axis=1, weights=chances) ** 0.5
    return mean, spread, velocity


def _without(direction: Floats, vectors: Floats) -> Floats:
    """The residuals of vectors, in the last axis, after a least-squares fit of a direction."""
    return vectors - direction * (np.vecdot(vectors, direction) / _squares(direction))[..., None]


def _squares(vectors: Floats) -> Floats:
    return np.vecdot(vectors, vectors)
