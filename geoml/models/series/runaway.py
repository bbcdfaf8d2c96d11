"""The time of failure that a point's acceleration implies, by inverse velocity (Fukuzono 1985).

The last readings are averaged in four equal blocks, which gives three velocities. A point runs away
if each is clearly faster than the one before. Blocks of 1, 2, 4, ... readings are tried, so that
the rule holds at any spacing and any noise.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from geoml.arrays import Floats, Ints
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
        averages, before = _Averages(panel, panel.values), panel.previous
        blocks, scatter = _accelerating(_Averages(panel, jumps.steady))
        # A jump alone starts no runaway, but one onwards does not end it.
        is_onward = jumps.doubt * (jumps.steady - jumps.steady[before]) > 0
        blocks = np.where(jumps.doubt != 0, blocks[before] * is_onward, blocks)
        rows, trust, shown = (
            asked[blocks[asked] > 0],
            np.zeros(len(blocks)),
            panel.cumulative(blocks > 0),
        )
        window = 4 * blocks[rows] + 4
        trust[rows] = ((shown[rows] - shown[panel.back(rows, window)]) / window) ** 4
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
    found, averages = Runaways.of(panel, Jumps.of(panel), lasts), _Averages(panel, panel.values)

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
    """Mean times and values over runs of a point's readings, counted from its first reading."""

    def __init__(self, panel: Panel, values: Floats) -> None:
        readings = np.column_stack([panel.days, values])
        readings -= readings[panel.starts[panel.owners]]
        self.panel, self.days, self.sums = (
            panel,
            readings[:, 0],
            panel.cumulative(readings).T.copy(),
        )

    def parts(self, rows: Ints, windows: Ints) -> tuple[Floats, Floats, Ints]:
        """(rows, parts): the age, level and count of readings in each part of a row's window."""
        edges = self.panel.back(rows[:, None], np.rint(np.outer(windows, PARTS)).astype(int))
        counts = -np.diff(edges)
        times, levels = -np.diff(self.sums[:, edges]) / counts.clip(1)
        return (self.days[rows, None] - times) * (counts > 0), levels, counts


def _accelerating(averages: _Averages) -> tuple[Ints, Floats]:
    """For each row, the size of block that shows an acceleration most clearly, or 0; and the
    scatter of single readings.
    """
    panel = averages.panel
    rows, ranks = np.arange(len(panel.days)), panel.ranks
    blocks, clearest = np.zeros(len(rows), int), np.full(len(rows), CLEAR)
    of_readings, has_slowed = resolution(panel), np.zeros(len(rows), bool)
    for block in (2**k for k in range(int(ranks.max(initial=0) // 5).bit_length())):
        back = panel.back(rows, block)
        time, level = (averages.sums - averages.sums.take(back, axis=1)) / block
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
        shown = (
            (ranks >= 5 * block)
            & (clarity > clearest)
            & (earlier_gain > EARLIER_GAIN[0] * gain)
            & (earlier_gain < EARLIER_GAIN[1] * gain)
            & (way * first > -noise)
            & (way * third > LEAST_GROWTH * way * first)
            & ~has_slowed  # as smaller blocks show, which are more recent
        )
        blocks[shown], clearest[shown] = block, clarity[shown]
        has_slowed |= np.sign(second) * (second - third) > CLEAR * noise
    return blocks, of_readings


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
