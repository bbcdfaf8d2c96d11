"""The half-width to expect of a forecast, from recent errors.

A point's own errors set the size, and those of all points set the multiple of it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.data.series import SLACK, Series
from geoml.evaluation.running import fading_sums
from geoml.models.series.suspects import Screening

LEADS = (1, 3, 9, 27)  # the steps ahead at which errors are tracked; others are interpolated
MEMORY = 6  # readings
# A small share of a longer memory keeps a few quiet readings from closing the band.
LONG_MEMORY, LONG_SHARE = 40, 0.1
# A new point starts from the others' errors, as if they were so many of its own. That fades fast.
BORROWED, BORROWED_MEMORY = 2, 4
FEWEST_ERRORS = 3  # of all points together; with fewer there is no band
# Until a point shows otherwise, errors grow as this power of the lead: between a random walk's
# 0.5 and a missed trend's 1. That counts for so many errors for each step of the lead.
USUAL_GROWTH, USUAL_GROWTH_WORTH = 0.75, 4
GROWTH_LIMITS = np.array([0.25, 1.25])  # a few overlapping errors cannot vouch for a power beyond
GROWTH_MEMORY = 6 + np.array(LEADS)  # readings; errors over long leads overlap
# The multiple comes from the errors of the last so many steps, but from no fewer and no more
# than so many readings. Errors over long leads overlap, so more of them are needed.
RECENT_STEPS = 12 + np.array(LEADS)
FEWEST, MOST = 40 + 2 * np.array(LEADS), 2000
ASSUMED = 20  # errors of an assumed shape join them, and decide while real ones are few
# While a site calms down, errors keep falling short of the recent ones, and the multiple shrinks.
# That ends without notice, so it stays above a share of the multiple for normal errors: all of it
# at the longer leads, whose errors come in too late to show the change.
LEAST_SHARE = np.where(np.array(LEADS) == 1, 0.85, 1)


def assumed_size(share: float) -> float:
    """What such a share of errors stay under, in mean sizes, for Student's t with 4 degrees of
    freedom. A tenth is added, since the mean size is itself an estimate.
    """
    root = math.sqrt(1 - share**2)
    return 1.1 * 2 * math.sqrt(math.cos(math.acos(root) / 3) / root - 1)


ASSUMED_SIZES = np.array([assumed_size(rank / (ASSUMED + 1)) for rank in range(1, ASSUMED + 1)])


def origins_at_leads(series: Series, step: float) -> Ints:
    """(readings, leads): the last reading that is so many steps older than each; -1 if none."""
    return series.latest(series.days[:, None] - step * (np.array(LEADS) - SLACK))


def between_leads(table: Floats, rows: Ints, ahead: Floats) -> Floats:
    """Entries of a (rows, leads, ...) table at so many steps ahead, by the log of the lead."""
    place = np.interp(np.log(np.maximum(ahead, 1)), np.log(LEADS), np.arange(len(LEADS)))
    below = np.minimum(place.astype(np.int64), len(LEADS) - 2)
    share = (place - below).astype(table.dtype).reshape(-1, *[1] * (table.ndim - 2))
    return (1 - share) * table[rows, below] + share * table[rows, below + 1]


@dataclass(frozen=True)
class Errors:
    """The errors of a point's forecasts. Arrays are (readings, leads)."""

    days: Floats  # (readings,)
    screening: Screening
    origins: Ints  # the trusted reading that each forecast started from
    ahead: Floats  # the steps that it really looked ahead
    signed: Floats  # measured less forecast; NaN where there was no forecast

    @classmethod
    def of(cls, series: Series, screening: Screening, step: float, signed: Floats) -> Self:
        """Forecasts from a suspect reading have a band of their own kind, and do not count."""
        latest = origins_at_leads(series, step)
        origins = screening.trusted(latest)
        signed = np.where(origins == latest, signed, np.nan)
        ahead = (series.days[:, None] - series.days[origins]) / step
        return cls(series.days, screening, origins, ahead, signed)

    def tallies(self) -> Floats:
        """(readings, leads, 2): each error's size, and 1 to count it.

        Spikes and steps say nothing of the next error, and are left out. An error across a gap
        is brought back to its lead, as in a random walk.
        """
        shift, spike = self.screening.shift, self.screening.spike
        sizes = np.abs(self.signed - shift[:, None] + shift[self.origins])
        sizes /= np.sqrt(np.maximum(self.ahead / LEADS, 1))
        counted = np.isfinite(sizes) & ~spike[:, None]
        return np.stack([np.where(counted, sizes, 0), counted], axis=2)

    def scores(self, scales: Floats) -> Floats:
        """Each error as a multiple of the size that was expected of it."""
        expected = scale_at(scales, self.origins.ravel(), self.ahead.ravel())
        return np.abs(self.signed) / np.where(expected > 0, expected, np.nan).reshape(
            -1, len(LEADS)
        )


def error_scales(points: Sequence[Errors], step: float) -> list[Floats]:
    """For each point, (readings, leads): the mean absolute error to expect after each reading."""
    days = np.unique(np.concatenate([errors.days for errors in points]))
    places = [np.searchsorted(days, errors.days) for errors in points]
    tallies = [errors.tallies() for errors in points]
    shared = np.zeros((len(days), 2))
    for errors, at, own in zip(points, places, tallies, strict=True):
        shared[at] += own[:, 0] * ~errors.screening.suspect[:, None]
    enough = np.cumsum(shared[:, 1]) >= FEWEST_ERRORS
    # Only days with an error move the clock, so that a pause in the survey forgets nothing.
    clock = np.cumsum(
        np.minimum(np.diff(days, prepend=days[0]) / step, 1) * shared[:, 1].clip(0, 1)
    )
    usual = np.where(enough, _mean(fading_sums(shared, clock / MEMORY)), np.nan)
    return [_own_scales(own, usual[at]) for own, at in zip(tallies, places, strict=True)]


def scale_at(scales: Floats, origins: Ints, ahead: Floats) -> Floats:
    """Past the last lead it grows at its own rate, between a random walk's and a drift's."""
    logs = np.log(scales + 1e-300)
    power = (logs[origins, -1] - logs[origins, -2]) / np.log(LEADS[-1] / LEADS[-2])
    further = np.maximum(ahead / LEADS[-1], 1) ** power.clip(0.5, 1)
    return np.exp(between_leads(logs, origins, ahead)) * further * (scales[origins, 0] != 0)


def _own_scales(tallies: Floats, others: Floats) -> Floats:
    readings, counts = np.arange(len(tallies)), np.cumsum(tallies[:, :, 1], axis=0)
    worth = BORROWED * np.exp(-counts[:, 0] / BORROWED_MEMORY)
    borrowed = np.column_stack([others * worth, worth])
    recent, longer = (
        _mean(fading_sums(tallies[:, 0], readings / memory) + borrowed)
        for memory in (MEMORY, LONG_MEMORY)
    )
    first = (1 - LONG_SHARE) * recent + LONG_SHARE * longer
    # Longer leads are multiples of the first, so that they follow it without delay.
    unit, growth = np.where(first > 0, first, np.inf), np.ones(counts.shape)
    for k, lead in enumerate(LEADS[1:], start=1):
        multiples = np.column_stack([tallies[:, k, 0] / unit, tallies[:, k, 1]])
        seen = _mean(fading_sums(multiples, readings / GROWTH_MEMORY[k]))
        further = lead / LEADS[k - 1]
        usual = growth[:, k - 1] * further**USUAL_GROWTH
        trust = counts[:, k] / (counts[:, k] + USUAL_GROWTH_WORTH * lead)
        limits = np.outer(further**GROWTH_LIMITS, growth[:, k - 1])
        growth[:, k] = np.clip(trust * seen + (1 - trust) * usual, *limits)
    return first[:, None] * growth


def _mean(sums_and_counts: Floats) -> Floats:
    return sums_and_counts[:, 0] / (sums_and_counts[:, 1] + 1e-300)


def half_widths(points: Sequence[Errors], step: float, level: float) -> list[Floats]:
    """For each point, (readings, leads): half the band of a forecast made after each reading."""
    scales = error_scales(points, step)
    days = np.concatenate([errors.days for errors in points])
    order = np.argsort(days, kind="stable")
    scores = np.concatenate([e.scores(own) for e, own in zip(points, scales, strict=True)])
    # The multiples are renewed once a step, from the errors that are known by then.
    renewals, renewal = np.unique(np.floor(days / step), return_inverse=True)
    multiples = _multiples(days[order] / step, scores[order], renewals, level)[renewal]
    widths = np.maximum.accumulate(np.concatenate(scales) * multiples, axis=1)
    return np.split(widths, np.cumsum([len(own) for own in scales])[:-1])


def _multiples(times: Floats, scores: Floats, renewals: Floats, level: float) -> Floats:
    multiples, assumed = np.empty((len(renewals), len(LEADS))), assumed_size(level)
    for k, column in enumerate(scores.T):
        known, sizes = times[np.isfinite(column)], column[np.isfinite(column)]
        stops = np.searchsorted(known, renewals, side="right")
        starts = np.minimum(np.searchsorted(known, renewals - RECENT_STEPS[k]), stops - FEWEST[k])
        starts = np.maximum(starts, stops - MOST).clip(0)
        multiples[:, k] = [
            _quantile(np.concatenate([ASSUMED_SIZES, sizes[start:stop]]), level, assumed)
            for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
        ]
    for_normal_errors = NormalDist().inv_cdf((1 + level) / 2) * math.sqrt(math.pi / 2)
    return np.maximum(multiples, LEAST_SHARE * for_normal_errors)


def _quantile(sizes: Floats, level: float, assumed: float) -> float:
    """By rank. Where the sizes are too few for the level, no less than the assumed one."""
    ordered, rank = np.sort(sizes), max(round(level * (len(sizes) + 1)), 1)
    return float(ordered[rank - 1] if rank <= len(sizes) else max(ordered[-1], assumed))
