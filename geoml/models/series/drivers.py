"""The member of `auto` that forecasts a point from its drivers, such as rain or fill height."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.data.series import MOST_STEPS, SLACK, Series
from geoml.evaluation.running import fading_sums
from geoml.features.lags import Lags

LAG_MEMORY = 200  # readings
PENALTY = 5  # the ridge: as if so many more readings had shown that an input has no effect
DRIVER_PENALTY = 0.02  # the lags of a level are nearly alike, and their differences matter
FEEDBACK_STEPS = 60  # further on, only drivers move the forecast


@dataclass(frozen=True)
class LagRegression:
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

    def movement(self, series: Series, origins: Ints, days: Floats, step: float) -> Floats:
        """How far the point moves from each origin's reading to each day."""
        count = self.lags.count
        drivers = [series.outside[name] for name in self.lags.drivers]
        if not all(map(len, drivers)):
            return np.zeros(len(days))
        ahead = (days - series.days[origins]) / step
        # A few long gaps must not make every origin look as far.
        near = ahead <= FEEDBACK_STEPS / 2
        moved = np.zeros(len(days))
        for asked in filter(np.any, (near, ~near)):
            starts, path = np.unique(origins[asked], return_inverse=True)
            known = min(driver.days[-1] for driver in drivers)
            reach = np.clip((known - series.days[starts[0]]) / step + 1, FEEDBACK_STEPS, MOST_STEPS)
            steps = np.minimum(ahead[asked], int(reach))
            whole = np.maximum(steps + SLACK, 1).astype(np.int64)
            changes = self._changes(series, starts, int(whole.max()), step)[count:]
            # A day between steps continues the last step's rate.
            last = changes[whole - 1, path]
            moved[asked] = np.cumsum(changes, axis=0)[whole - 1, path] + (steps - whole) * last
        return moved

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
    """The coefficients and the constant after each row. The first `own` columns are lags."""
    rows, inputs = X.shape
    origin = np.r_[np.zeros(own), X[0, own:]]  # a level of 200 m would swamp its own variation
    table = np.column_stack([X - origin, np.ones(rows), y]) * np.sqrt(weights)[:, None]
    # It is solved once a block, so that the cost of a row stays near that of its square.
    block = 1 + inputs // 4
    blocks = table[: rows // block * block].reshape(-1, block, inputs + 2)
    sums = fading_sums(blocks.mT @ blocks, np.arange(len(blocks)) * block / LAG_MEMORY)
    total = sums[:, inputs, inputs, None].copy()
    means = sums[:, inputs] / total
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
