"""The simple forecasters that `auto` runs side by side on a series. Each is renewed at every
reading, from no later one.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Self

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.data.series import MOST_STEPS, SLACK, Series
from geoml.evaluation.running import fading_sums
from geoml.features.lags import Lags
from geoml.saveable import Saveable

UNDAMPED = 1 - 1e-9
# Each smoother's gain on the level, gain on the rate, and the share of the rate left after a step.
# Saved models hold a column for each, so a change here needs a step in store/migrations.py.
LEVEL_GAIN, RATE_GAIN, DAMPING = np.array(
    [
        *((gain, 0, UNDAMPED) for gain in (1, 0.5, 0.2, 0.05)),
        *product((0.2, 0.5, 1), (0.05, 0.2, 0.6), (0.8, 0.95)),
        *((level, rate, UNDAMPED) for level, rate in ((0.2, 0.02), (1, 0.02), (0.5, 0.2))),
    ]
).T

YEAR = 365.25
DAILY_BELOW = 0.3  # days: four readings a day or more show the daily cycle of temperature
CYCLE_WEIGHTS = 0.6 ** np.arange(4)  # of the last cycle, the one before, ...

CURVE_MEMORY = 10  # readings: short, so that an earlier stage of loading is soon forgotten
LAG_MEMORY = 200  # readings
PENALTY = 5  # the ridge: as if so many more readings had shown that an input has no effect
DRIVER_PENALTY = 0.02  # the lags of a level are nearly alike, and their differences matter
FEEDBACK_STEPS = 60  # further on, only drivers move the forecast


class Members(Saveable, ABC):
    """A family of forecasters of one point, as it stood after each reading.

    Every array of a subclass has a row for each reading, computed from no later reading.
    """

    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """What a report calls each forecaster. Several may share a name."""

    @abstractmethod
    def movement(self, series: Series, origins: Ints, days: Floats, step: float) -> Floats:
        """(forecasts, members): how far the point moves from each origin's reading to each day.

        Origins count from the end of the series, so that -1 is the latest reading.
        """

    def latest(self, count: int) -> Self:
        """With the rows of the last readings alone: all that a saved model needs."""
        parts = {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
        rows = {name: a[-count:].copy() for name, a in parts.items() if isinstance(a, np.ndarray)}
        return replace(self, **rows)  # type: ignore[type-var]


@dataclass(frozen=True)
class Trends(Members, saved_as="Trends"):
    """Exponential smoothing with a damped trend (Gardner and McKenzie 1985). The gains grow with
    the time since the last reading.
    """

    offset: Floats  # (readings, smoothers): the smoothed level less the reading
    rate: Floats  # a step

    def names(self) -> tuple[str, ...]:
        names = np.select([RATE_GAIN == 0, DAMPING == UNDAMPED], ["level", "trend"], "damped trend")
        return ("last reading", *names.tolist()[1:])

    def movement(self, series: Series, origins: Ints, days: Floats, step: float) -> Floats:
        ahead, which = np.unique((days - series.days[origins]) / step, return_inverse=True)
        reach = _reach(ahead[:, None]).astype(np.float32)
        return self.offset[origins] + self.rate[origins] * reach[which]


def smooth(points: Sequence[Series], steps: Sequence[float]) -> list[Trends]:
    """Run every smoother over every point. The points advance together, a reading at a time."""
    lengths = np.array([len(series) for series in points])
    ends = np.cumsum(lengths)
    longest_first = np.argsort(-lengths, kind="stable")
    starts = (ends - lengths)[longest_first]
    still_read = np.searchsorted(-lengths[longest_first], -np.arange(lengths.max()))
    changes = np.diff(np.concatenate([series.values for series in points]), prepend=0)[:, None]
    days = np.concatenate([series.days for series in points])
    gaps = np.diff(days, prepend=0) / np.repeat(steps, lengths)
    elapsed, gap_of = np.unique(gaps.clip(1e-6), return_inverse=True)
    elapsed = elapsed[:, None]
    reach, left = _reach(elapsed), DAMPING**elapsed
    level_gain, rate_gain = 1 - (1 - LEVEL_GAIN) ** elapsed, 1 - (1 - RATE_GAIN) ** elapsed
    has_rate = RATE_GAIN > 0

    offsets, rates = np.zeros((2, len(changes), len(DAMPING)), np.float32)
    offset, rate = np.zeros((2, len(points), len(DAMPING)))
    for i, count in enumerate(still_read[1:], start=1):
        rows = starts[:count] + i
        gap = gap_of[rows]
        error = changes[rows] - offset[:count] - rate[:count] * reach[gap]
        # At first the gains are those of a plain mean, so that three readings give a rate.
        correction = error * np.maximum(level_gain[gap], (1 + has_rate) / (i + 1))
        gain = np.maximum(rate_gain[gap], has_rate * np.minimum(elapsed[gap], 1) / i)
        offsets[rows] = offset = correction - error
        rates[rows] = rate = rate[:count] * left[gap] + gain * correction / elapsed[gap]
    pairs = zip(np.split(offsets, ends[:-1]), np.split(rates, ends[:-1]), strict=True)
    return [Trends(*pair) for pair in pairs]  # type: ignore[arg-type]


def _reach(steps: Floats) -> Floats:
    """The movement in so many steps at a rate of 1: d + d^2 + ... + d^steps for a damping d."""
    return DAMPING * -np.expm1(steps * np.log(DAMPING)) / (1 - DAMPING)


@dataclass(frozen=True)
class Seasons(Members, saved_as="Seasons"):
    """The last cycle's movement, the mean of several, and half that for a point that is calming."""

    def names(self) -> tuple[str, ...]:
        return ("season",) * 3

    def movement(self, series: Series, origins: Ints, days: Floats, step: float) -> Floats:
        period, since = 1.0 if step < DAILY_BELOW else YEAR, series.days[origins]
        moved = np.zeros((len(days), 3))
        seen = np.flatnonzero(since - period >= series.days[0] - step)
        if not len(seen):
            return moved
        # A forecast of over a cycle repeats the cycle: no reading after its origin is used.
        cycles, rest = np.divmod(days[seen] - since[seen], period)
        starts = since[seen] - period * np.arange(1, len(CYCLE_WEIGHTS) + 1)[:, None]
        first, part, whole = np.interp(
            [starts, starts + rest, starts + period], series.days, series.values
        )
        each = part - first + cycles * (whole - first)
        weights = CYCLE_WEIGHTS[:, None] * (starts >= series.days[0] - step)
        mean = np.average(each, axis=0, weights=weights)
        moved[seen] = np.column_stack([each[0], mean, mean / 2])
        return moved


@dataclass(frozen=True)
class Curves(Members, saved_as="Curves"):
    """Each curve as its present rate and how fast that dies away. It is flat where it does not
    apply, that is, where the readings are not slowing down.
    """

    rate: Floats  # (readings, 2), a day: Asaoka's, then the hyperbola's
    slowing: Floats  # a day

    @classmethod
    def fit(cls, series: Series) -> Self:
        t, settled = series.days - series.days[0], series.values - series.values[0]
        elapsed, change = np.diff(t, prepend=0), np.diff(settled, prepend=0)
        # Asaoka's line, for steps of any length: the rate is a + b S, with b < 0.
        a, b = _lines(settled - change / 2, _ratio(change, elapsed), elapsed)
        asaoka = np.where(b < 0, [a + b * settled, -b], 0)
        # The hyperbola t / S = c + d t. The weights undo what that form does to errors in S.
        c, d = _lines(t, _ratio(t, settled), _ratio(settled**2, t) ** 2)
        applies = (c * d > 0) & (c * settled > 0)
        hyperbola = np.where(applies, [_ratio(c, (c + d * t) ** 2), _ratio(d, c + d * t)], 0)
        return cls(*np.stack([asaoka, hyperbola], axis=2))

    def names(self) -> tuple[str, ...]:
        return "asaoka", "hyperbolic"

    def movement(self, series: Series, origins: Ints, days: Floats, step: float) -> Floats:
        ahead, slowing = days - series.days[origins], self.slowing[origins]
        asaoka = _ratio(-np.expm1(-slowing[:, 0] * ahead), slowing[:, 0])
        return self.rate[origins] * np.column_stack([asaoka, ahead / (1 + slowing[:, 1] * ahead)])


def _lines(x: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Intercept and slope of the weighted least-squares line through the rows up to each."""
    terms = np.column_stack([np.ones(len(x)), x, y, x * x, x * y]) * weights[:, None]
    total, *sums = fading_sums(terms, np.arange(len(x)) / CURVE_MEMORY).T
    mean_x, mean_y, mean_xx, mean_xy = (_ratio(each, total) for each in sums)
    variance = mean_xx - mean_x**2
    slope = _ratio(mean_xy - mean_x * mean_y, variance * (variance > 1e-12 * mean_xx))
    return mean_y - slope * mean_x, slope


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros(len(above)), where=below != 0)


@dataclass(frozen=True)
class LagRegression(Members, saved_as="LagRegression"):
    """Ridge regression on running sums of squares, which equals recursive least squares."""

    lags: Lags
    coefficients: Floats  # (readings, inputs + 1): in the order of `lags.names()`, then a constant
    largest_change: Floats  # in one step, so far

    @classmethod
    def fit(cls, series: Series, step: float, lags: Lags) -> Self:
        before = np.arange(len(series) - 1)
        recent = lags.recent(series, before, step)
        elapsed = (np.diff(series.days) / step).clip(1e-6)
        change = np.diff(series.values) / elapsed
        coefficients = np.zeros((len(series), len(lags.names()) + 1))
        if len(before) and all(len(series.outside[name]) for name in lags.drivers):
            X = lags.inputs(recent, series, series.days[:-1] + step, step)
            # The mean rate over a gap, or over part of a step, says less about one whole step.
            weights = np.minimum(elapsed, 1 / elapsed) ** 2
            coefficients[1:] = _running_ridge(X, change, weights, lags.count)
        largest = np.maximum.accumulate(np.r_[0, np.abs(change) * np.minimum(elapsed, 1)])
        return cls(lags, coefficients, largest)

    def names(self) -> tuple[str, ...]:
        return ("lags and drivers" if self.lags.drivers else "lags",)

    def movement(self, series: Series, origins: Ints, days: Floats, step: float) -> Floats:
        count = self.lags.count
        drivers = [series.outside[name] for name in self.lags.drivers]
        if not all(map(len, drivers)):
            return np.zeros((len(days), 1))
        ahead = (days - series.days[origins]) / step
        # A few long gaps must not make every origin look as far.
        near = ahead <= FEEDBACK_STEPS / 2
        moved = np.zeros(len(days))
        for asked in filter(np.any, (near, ~near)):
            starts, path = np.unique(origins[asked], return_inverse=True)
            known = min((driver.days[-1] for driver in drivers), default=-np.inf)
            reach = np.clip((known - series.days[starts[0]]) / step + 1, FEEDBACK_STEPS, MOST_STEPS)
            steps = np.minimum(ahead[asked], int(reach))
            whole = np.maximum(steps + SLACK, 1).astype(np.int64)
            changes = self._changes(series, starts, int(whole.max()), step)[count:]
            # A day between steps continues the last step's rate.
            last = changes[whole - 1, path]
            moved[asked] = np.cumsum(changes, axis=0)[whole - 1, path] + (steps - whole) * last
        return moved[:, None]

    def _changes(self, series: Series, origins: Ints, steps: int, step: float) -> Floats:
        """(count + steps, origins): the known changes, then those forecast, each fed back."""
        count, coefficients = self.lags.count, self.coefficients[origins].T
        changes = np.empty((count + steps, len(origins)))
        changes[:count] = np.diff(self.lags.recent(series, origins, step)).T
        changes[count:] = coefficients[-1]
        ends = series.days[origins] + step * np.arange(1 - count, steps + 1)[:, None]
        effects = coefficients[count:-1].reshape(-1, count + 1, len(origins))
        for name, effect in zip(self.lags.drivers, effects, strict=True):
            means = series.outside[name].means(ends, step)
            changes[count:] += sum(effect[k] * means[k : k + steps] for k in range(count + 1))
        # Feedback must not run away: it never outgrows all the changes that were measured.
        feedback, most = np.ascontiguousarray(coefficients[:count]), self.largest_change[origins]
        least = -most
        for k in range(steps):
            carried = np.einsum("ij,ij->j", feedback, changes[k : k + count])
            changes[count + k] += np.minimum(np.maximum(carried, least), most)
        return changes


def _running_ridge(X: Floats, y: Floats, weights: Floats, own: int) -> Floats:
    """The coefficients and the constant after each row. The first `own` columns are lags.

    Without drivers there is no constant: it would be a past rate that goes on for ever.
    """
    rows, inputs = X.shape
    driven = inputs > own
    origin = np.r_[np.zeros(own), X[0, own:]]  # a level of 200 m would swamp its own variation
    table = np.column_stack([X - origin, np.ones(rows), y]) * np.sqrt(weights)[:, None]
    # It is solved once a block, so that the cost of a row stays near that of its square.
    block = 1 + inputs // 4
    blocks = table[: rows // block * block].reshape(-1, block, inputs + 2)
    sums = fading_sums(blocks.mT @ blocks, np.arange(len(blocks)) * block / LAG_MEMORY)
    total = sums[:, inputs, inputs, None].copy()
    means = sums[:, inputs] / total * driven
    sums -= total[:, None] * means[:, :, None] * means[:, None, :]
    diagonal = np.arange(inputs)
    variances = sums[:, diagonal, diagonal] / total
    variances[:, :own] = np.maximum(variances[:, :own], sums[:, -1, -1:] / total)
    # While rows are fewer than inputs, the drivers too are held back.
    scarce = DRIVER_PENALTY + PENALTY * np.minimum(inputs / total, 1) ** 2
    ridge = np.where(diagonal < own, PENALTY, scarce) * variances
    sums[:, diagonal, diagonal] += np.where(ridge > 1e-24, ridge, 1)
    slopes = np.linalg.solve(sums[:, :inputs, :inputs], sums[:, :inputs, -1:])[:, :, 0]
    # Lags that sum to over 1 would make a movement grow without end.
    slopes[:, :own] /= np.maximum(slopes[:, :own].sum(axis=1, keepdims=True), 1)
    constant = means[:, -1] - np.sum(slopes * (means[:, :inputs] + origin), axis=1)
    solved = np.vstack([np.zeros(inputs + 1), np.column_stack([slopes, constant])])
    return solved[np.arange(1, rows + 1) // block]
