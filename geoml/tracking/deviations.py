"""How unusual each error is: by itself, and beside the points that usually err with it."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.evaluation.running import earlier, fading_mean, resolution
from geoml.scaling import MAD_TO_SD

MEAN_TO_SD = math.sqrt(math.pi / 2)  # from the mean size of normal errors
# Where the last so many errors show a smaller deviation than the interval, that counts, down to a
# share of the other.
ERROR_MEMORY, NARROWEST = 10, 0.7
# A rough survey scatters all points, and a careful one none. Where so many are read at one time,
# their scatter scales that deviation, within limits. The interval itself counts for so many points.
FEWEST_IN_SURVEY, INTERVAL_WORTH, ROUGHNESS = 5, 20, (0.5, 2)
ROUGH_MEMORY = 2  # surveys: after rough ones, the interval is taken to be too narrow
# Which points err together is learned from the last so many surveys, and renewed after so many.
SURVEYS, RENEWAL = 50, 5
MOST_SHARED = 2.5  # standard deviations: a fault at one point must not be expected of the others
# The share of a point's errors that is its own: of so many readings, each counted up to so many
# standard deviations. It is never taken for less than the last figure.
APART_MEMORY, MOST_COUNTED, LEAST_APART = 30, 3, 0.4


@dataclass(frozen=True)
class Deviations:
    """Each array has an entry for each reading."""

    error: Floats
    sd: Floats
    least: Floats  # the smallest deviation that the rounding of the readings allows
    # The error less what the others in its survey suggest, in standard deviations of that
    # difference. NaN where a point is read alone, or has only begun to be read with others.
    apart: Floats
    common: Floats  # the median error of its survey, in standard deviations

    @classmethod
    def of(cls, table: Floats, at: Floats, by_point: list[Ints], level: float) -> Self:
        """`table` holds measured, predicted, lower and upper; `by_point` its rows in order."""
        measured, predicted, lower, upper = table.T
        error, (least, apart) = measured - predicted, np.full((2, len(at)), np.nan)
        half_width = np.where(error > 0, upper - predicted, predicted - lower)
        sd = half_width / NormalDist().inv_cdf(0.5 + level / 2)
        for rows in by_point:
            # A change of one last digit is never an alarm, nor is the rounding of floats.
            least[rows] = earlier(resolution(measured[rows])) / 2 + 1e-7 * np.abs(measured[rows])
            # A few large errors widen an interval for longer than the next one is likely to be.
            recent = _recent_sd(error[rows], ERROR_MEMORY).clip(NARROWEST * sd[rows], sd[rows])
            sd[rows] = np.fmin(recent, sd[rows])
        roughness = _roughness(error / positive(sd), at)
        sd = np.maximum(sd * np.nan_to_num(roughness, nan=1), least)
        scores = np.where(np.isfinite(roughness), error / positive(sd), np.nan)
        unshared = scores - _shared(scores, at, by_point)
        for rows in by_point:
            own, whole = (
                _recent_sd(each[rows].clip(-MOST_COUNTED, MOST_COUNTED), APART_MEMORY)
                for each in (unshared, scores)
            )
            apart[rows] = unshared[rows] / np.maximum(own / positive(whole), LEAST_APART)
        common = pd.Series(scores).groupby(at).transform("median").to_numpy()
        return cls(error, sd, least, apart / np.fmax(_roughness(apart, at), 1), common)

    def take(self, rows: Ints) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))


def positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)


def _recent_sd(errors: Floats, memory: int) -> Floats:
    """Of the errors before each; NaN while they are few."""
    known = np.cumsum(np.isfinite(errors)) > ERROR_MEMORY
    return np.where(known, MEAN_TO_SD * earlier(fading_mean(np.abs(errors), memory)), np.nan)


def _roughness(scores: Floats, at: Floats) -> Floats:
    """NaN outside a survey. What its points have in common is no scatter."""
    survey = np.unique(at, return_inverse=True)[1]
    column = pd.Series(scores)
    surveys = (column - column.groupby(survey).transform("median")).abs().groupby(survey)
    scatter, count = MAD_TO_SD * surveys.median().to_numpy(), surveys.count().to_numpy()
    full, roughness = count >= FEWEST_IN_SURVEY, np.full(len(count), np.nan)
    scatter, count = scatter[full], count[full]
    lately = np.fmax(earlier(fading_mean(scatter, ROUGH_MEMORY)), 1)
    variance = (count * scatter**2 + INTERVAL_WORTH * lately**2) / (count + INTERVAL_WORTH)
    roughness[full] = np.sqrt(variance).clip(*ROUGHNESS)
    return roughness[survey]


def _shared(scores: Floats, at: Floats, by_point: list[Ints]) -> Floats:
    """Each score as the other points of its survey predict it, by ridge regression on them.

    All points' regressions come from one solve, whose size is the surveys' count, not the points'.
    """
    point, rows = np.zeros(len(at), np.int64), np.flatnonzero(np.isfinite(scores))
    for number, own in enumerate(by_point):
        point[own] = number
    times, survey = np.unique(at[rows], return_inverse=True)
    table, expected = np.zeros((2, len(times), len(by_point)))
    table[survey, point[rows]] = scores[rows].clip(-MOST_SHARED, MOST_SHARED)
    for start in range(RENEWAL, len(times), RENEWAL):
        past, now = table[max(start - SURVEYS, 0) : start], table[start : start + RENEWAL]
        solved = np.linalg.inv(past @ past.T + len(past) * np.eye(len(past))) @ past
        own_share = (past * solved).sum(axis=0)
        from_others = now @ past.T @ solved - now * own_share
        expected[start : start + RENEWAL] = from_others / (1 - own_share)
    shared = np.zeros(len(at))
    shared[rows] = expected[survey, point[rows]]
    return shared
