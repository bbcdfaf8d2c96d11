"""Prediction intervals: a centre, plus a scale times a quantile of past errors.

A model gives the centre and the scale of each prediction. The errors are those of predictions that
were made before the measurement was known, so the intervals are conformal.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.data.rows import positions_by_label
from geoml.evaluation.running import fading_mean
from geoml.messages import Note
from geoml.saveable import Saveable

# The columns of models/base.py, as a data frame or, where speed matters, as a dict of arrays.
Predictions = Any

USUAL_LEVEL = 0.9
# No interval is narrower than this share of the usual one, wherever the fitted line runs.
NARROWEST = 0.5
# A slope fitted to fewer errors would shrink the very ones that set the bounds.
FEWEST_FOR_A_SLOPE = 30
# Past the largest error, a chance falls as this power of the distance. The errors of real
# monitoring records do so, far more slowly than normal ones.
TAIL_POWER = 1.5
LEAST_CHANCE = 1e-4  # no record is long enough to support a smaller probability
# A small table's errors are taken on log(1 + value / shift). These are the shifts to try, as
# multiples of the target's mean size. The first makes errors nearly ratios, and the last nearly
# plain differences.
SHIFTS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 100.0)
USUAL_REACH = 1.7  # the half-width of a 90% interval, in standard deviations of a few dozen errors

MOST_FOLLOWED = 500  # errors; a band that follows them keeps the latest
MEMORY = 10  # errors, over which the weight of one falls to 1/e
RECENT_SHARE = 0.75  # the rest is the mean of all errors, so that a calm spell narrows a band less
# Adaptive conformal inference (Gibbs & Candès 2021), on the width: each miss widens the intervals
# and each hit narrows them, in the ratio that balances at their level.
STEERING, STEERING_MEMORY = 0.2, 50
MOST_STEERED = (0.75, 3.0)  # a lucky run must not narrow them far


class Calibration(Saveable, ABC):
    """The distribution round a prediction: a `Band` for numbers, or probabilities of classes."""

    @abstractmethod
    def columns(self, predictions: Predictions, level: float) -> dict[str, Floats]:
        """`lower` and `upper` for each prediction; NaN where the errors are too few."""

    @abstractmethod
    def chance_below(self, predictions: Predictions, value: float) -> Floats:
        """For predictions that have an interval, the probability of a measurement below a value."""

    def cautions(self, level: float) -> list[Note]:
        """What a user should know before relying on these intervals."""
        return []


@dataclass(frozen=True)
class ErrorSize(Saveable, saved_as="ErrorSize"):
    """The usual size of an error: a line that rises with the size of the prediction."""

    usual: float = 1.0
    centre: float = 0.0
    slope: float = 0.0

    @classmethod
    def fit(cls, predicted: Floats, errors: Floats) -> Self:
        size, centre = np.abs(errors), np.abs(predicted).mean()
        offsets = np.abs(predicted) - centre
        can_tell = len(errors) >= FEWEST_FOR_A_SLOPE and np.ptp(offsets) > 1e-9 * centre
        slope = max(0.0, offsets @ size / (offsets @ offsets)) if can_tell else 0.0
        return cls(float(size.mean()) or 1.0, float(centre), float(slope))

    def __call__(self, predicted: Floats) -> Floats:
        line = self.usual + self.slope * (np.abs(predicted) - self.centre)
        return np.maximum(line, NARROWEST * self.usual)


@dataclass(frozen=True)
class Band(Calibration, saved_as="Bands"):
    """Past errors, standardised as `scores`, whose quantiles give the intervals.

    A new error is modelled as a score, times the prediction's scale, times the usual size of an
    error at that prediction. Both mappings are by point, and the key "" stands for every point.
    """

    sizes: dict[str, ErrorSize]
    scores: dict[str, Floats]
    logged: bool  # errors are ratios, so that a positive quantity gets positive bounds
    symmetric: bool  # in time, past drift says little about the side of the next error
    shift: float = 0.0  # above 0, errors are differences of log(1 + |value| / shift), with its sign

    @classmethod
    def fit(cls, checks: Predictions, logged: bool, symmetric: bool = False) -> Self:
        """Each point gets a band from its own errors, whatever their order."""
        centres, errors = scaled_errors(checks, logged)
        sizes, scores = {}, {}
        for point, own in positions_by_label(np.asarray(checks["point"])).items():
            sizes[point] = ErrorSize.fit(centres[own] * (not logged), errors[own])
            scores[point] = errors[own] / sizes[point](centres[own])
        return cls(sizes, scores, logged, symmetric)

    @classmethod
    def of_few(cls, checks: Predictions) -> Self:
        """Fit a band for a small table, whose errors are too few to fit a line to their size.

        Errors are taken on a shifted logarithm, with the shift that gives the best interval score.
        """
        names = ("predicted", "measured", "scale")
        predicted, measured, scales = (np.asarray(checks[name], float) for name in names)

        def errors(shift: float) -> Floats:
            return (_shifted_log(measured, shift) - _shifted_log(predicted, shift)) / scales

        def score(shift: float) -> float:
            reach = USUAL_REACH * np.sqrt(np.mean(errors(shift) ** 2)) * scales
            centre = _shifted_log(predicted, shift)
            lower, upper = _shifted_exp(np.array([centre - reach, centre + reach]), shift)
            return interval_score(measured, lower, upper, USUAL_LEVEL)

        # So few errors often favour several shifts alike, so those are averaged.
        shifts = np.multiply(SHIFTS, np.abs(measured).mean() or 1.0)
        scores = np.array([score(shift) for shift in shifts]) + 1e-300
        weights = (scores.min() / scores) ** len(measured)
        shift = float(np.exp(np.average(np.log(shifts), weights=weights)))
        return cls({"": ErrorSize()}, {"": errors(shift)}, False, False, shift)

    @classmethod
    def following(cls, checks: Predictions, logged: bool, level: float) -> Self:
        """One band for all points, which widens and narrows with the latest errors."""
        centres, errors = (each[-MOST_FOLLOWED:] for each in scaled_errors(checks, logged))
        size = ErrorSize.fit(centres * (not logged), errors)
        scores = errors / size(centres)
        levels = RECENT_SHARE * fading_mean(np.r_[1, np.abs(scores)], MEMORY) + 1 - RECENT_SHARE
        scores *= levels[-1] / levels[:-1] * _steering(checks, level)
        return cls({"": size}, {"": scores}, logged, symmetric=False)

    @classmethod
    def of_scores(cls, scores: dict[str, Floats]) -> Self:
        """For a model whose scale already is the size that it expects of an error."""
        return cls(dict.fromkeys(scores, ErrorSize()), scores, logged=False, symmetric=True)

    def columns(self, predictions: Predictions, level: float) -> dict[str, Floats]:
        bounds = np.full((2, len(predictions["predicted"])), np.nan)
        for own, scores, centres, scales in self._by_point(predictions):
            low, high = conformal_bounds(scores, level, self.symmetric)
            bounds[:, own] = centres + np.outer([np.minimum(low, 0), np.maximum(high, 0)], scales)
        lower, upper = np.exp(bounds) if self.logged else _shifted_exp(bounds, self.shift)
        return {"lower": lower, "upper": upper}

    def chance_below(self, predictions: Predictions, value: float) -> Floats:
        if self.logged:
            value = math.log(value) if value > 0 else -math.inf
        value = _shifted_log(value, self.shift)
        chances = np.full(len(predictions["predicted"]), np.nan)
        for own, scores, centres, scales in self._by_point(predictions):
            if self.symmetric or not has_two_tails(scores, USUAL_LEVEL):
                scores = np.r_[scores, -scores]
            chances[own] = share_below(scores, (value - centres) / (scales + 1e-300)).mean(axis=0)
        return chances

    def _by_point(self, predictions: Predictions) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
        """Each point's rows, its scores, and the rows' (lowest, highest) centres and scales."""
        predicted, points = np.asarray(predictions["predicted"], float), predictions["point"]
        predicted = np.log(predicted) if self.logged else _shifted_log(predicted, self.shift)
        centres = np.array([predictions.get(end, predicted) for end in ("least", "most")])
        scales = np.asarray(predictions.get("scale", 1.0)) * np.ones(len(predicted))
        is_shared = "" in self.scores
        rows = {"": np.arange(len(points))} if is_shared else positions_by_label(np.asarray(points))
        for point, own in rows.items():
            if len(self.scores.get(point, ())):
                size = self.sizes[point](predicted[own])
                yield own, self.scores[point], centres[:, own], scales[own] * size


def _shifted_log(values: Any, shift: float) -> Any:
    return np.sign(values) * np.log1p(np.abs(values) / shift) if shift else values


def _shifted_exp(values: Floats, shift: float) -> Floats:
    return np.sign(values) * np.expm1(np.abs(values)) * shift if shift else values


def interval_score(measured: Floats, lower: Floats, upper: Floats, level: float) -> float:
    """The mean width, plus a penalty on each miss (Gneiting & Raftery 2007). Lower is better."""
    misses = np.abs(measured - np.clip(measured, lower, upper))
    return float(np.mean(upper - lower + 2 / (1 - level) * misses))


def scaled_errors(checks: Predictions, logged: bool = False) -> tuple[Floats, Floats]:
    """Return the predicted values, and their errors divided by their scales."""
    values = np.array([checks["predicted"], checks["measured"]], float)
    predicted, measured = np.log(values) if logged else values
    scales = np.asarray(checks.get("scale", 1.0))
    return predicted, (measured - predicted) / np.where(scales > 0, scales, np.nan)


def _steering(checks: Predictions, level: float) -> float:
    """A factor that widens intervals after too many recent misses, and narrows after too few."""
    measured, lower, upper = (np.asarray(checks[name]) for name in ("measured", "lower", "upper"))
    surplus = ((measured < lower) | (measured > upper))[np.isfinite(upper)] - (1 - level)
    ages = np.arange(len(surplus))[::-1]
    return float(np.exp(STEERING * surplus @ np.exp(-ages / STEERING_MEMORY)).clip(*MOST_STEERED))


def rows_needed(level: float) -> int:
    """The fewest held-out errors from which an interval of this level can be made."""
    return math.ceil(round(level / (1 - level), 9))


def too_few_errors(level: float) -> Note:
    return Note(
        "Too few rows for {level} intervals, which need {needed} held-out errors; they are left "
        "blank. Add rows, or lower `interval`.",
        level=f"{100 * level:g}%",
        needed=rows_needed(level),
    )


def conformal_quantile(scores: Floats, level: float) -> float:
    """The value that a new score stays under with probability `level`; NaN with too few."""
    rank = math.ceil(round((len(scores) + 1) * level, 9))
    return float(np.partition(scores, rank - 1)[rank - 1]) if rank <= len(scores) else np.nan


def conformal_bounds(errors: Floats, level: float, symmetric: bool = False) -> tuple[float, float]:
    """Bounds on a new error: one for each tail, or a symmetric pair where errors are few."""
    tail = (1 + level) / 2
    if not symmetric and has_two_tails(errors, level):
        # Conformal ranks, interpolated: rounding both outwards would overshoot the level.
        low, high = np.quantile(errors, [1 - tail, tail], method="weibull")
        return float(low), float(high)
    reach = conformal_quantile(np.abs(errors), level)
    return -reach, reach


def has_two_tails(errors: Floats, level: float) -> bool:
    """Whether there are enough errors for each tail to have a bound of its own."""
    return len(errors) >= 3 * rows_needed((1 + level) / 2)


def share_below(errors: Floats, values: Floats) -> Floats:
    """The probability that a new error is below each value, by the ranks of earlier errors.

    Nothing is called impossible: past the largest error it fades slowly, and never to nothing.
    """
    ordered = np.sort(errors)
    ranks = np.arange(1, len(ordered) + 1) / (len(ordered) + 1)
    largest = np.abs(ordered).max() + 1e-12
    past = np.maximum(ordered[0] - values, values - ordered[-1]).clip(0)
    tail = ranks[0] * (1 + past / largest) ** -TAIL_POWER
    inside = np.interp(values, ordered, ranks)
    shares = np.where(values < ordered[0], tail, np.where(values > ordered[-1], 1 - tail, inside))
    return np.where(np.isinf(values), values > 0, shares.clip(LEAST_CHANCE, 1 - LEAST_CHANCE))
