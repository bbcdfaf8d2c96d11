"""The half-width to expect of a forecast, from recent errors.

A point's own errors set the size, and those of all points set the multiple of it.
"""

from statistics import NormalDist

import numpy as np

from geoml.arrays import Floats, Ints, Mask
from geoml.models.series.panel import LEADS, TINY, Batch, Tables, between_leads

# A small share of a longer memory keeps a few quiet readings from closing the band.
MEMORIES, MEMORY_SHARES = np.array([6, 40]), np.array([0.9, 0.1])
# A new point starts from the others' errors, as if they were so many of its own. That fades fast.
BORROWED, BORROWED_MEMORY = 2, 4
FEWEST_ERRORS = 3  # of all points together; with fewer there is no band
# Until a point shows otherwise, errors grow as this power of the lead: between a random walk's
# 0.5 and a missed trend's 1. That counts for so many errors for each step of the lead.
USUAL_GROWTH, USUAL_GROWTH_WORTH = 0.75, 4
GROWTH_LIMITS = np.array([0.25, 1.25])  # a few overlapping errors cannot vouch for a power beyond
ASSUMED = 20  # errors of an assumed shape join the real ones, and decide while those are few
# While a site calms down, errors keep falling short of the recent ones, and the multiple shrinks.
# That ends without notice, so it stays above a share of the multiple for normal errors: all of it
# at the longer leads, whose errors come in too late to show the change.
LEAST_SHARE = np.where(LEADS == 1, 0.85, 1)
RUNG, RUNGS = 1.25, np.arange(12)  # errors are counted above each of a ladder of multiples


def assumed_size(share: float | Floats) -> Floats:
    """What such a share of errors stay under, in mean sizes, for Student's t with 4 degrees of
    freedom. A tenth is added, since the mean size is itself an estimate.
    """
    root = np.sqrt(1 - np.square(share))
    return 1.1 * 2 * np.sqrt(np.cos(np.arccos(root) / 3) / root - 1)


def advance_widths(
    batch: Batch, errors: Floats, jumped: Floats, level: float, tables: Tables
) -> None:
    """Fill in `widths`: for each row and lead, half the band of a forecast made after it.

    `errors` is (rows, leads), with NaN where there was no forecast. The part of them that spikes
    and steps have `jumped` counts against the coverage, but says nothing of the next error.
    """
    is_known = np.isfinite(errors)
    # An error across a gap is brought back to its lead, as in a random walk.
    sizes = np.abs(errors - jumped) / np.sqrt(np.maximum(batch.ahead / LEADS, 1))
    scales = _mean_errors(batch, np.where(is_known, sizes, 0), is_known)
    tables.put("scales", batch.rows, scales)
    expected = scale_at(tables["scales"], tables.slots[batch.origins], batch.ahead)
    multiples = _multiples(batch, np.abs(errors) / np.where(expected > 0, expected, np.nan), level)
    tables.put("widths", batch.rows, np.maximum.accumulate(scales * multiples, axis=1))


def scale_at(scales: Floats, origins: Ints, ahead: Floats) -> Floats:
    """Past the last lead it grows at its own rate, between a random walk's and a drift's."""
    rows, which = np.unique(origins, return_inverse=True)
    logs = np.log(scales[rows].astype(float) + TINY)
    power = ((logs[:, -1] - logs[:, -2]) / np.log(LEADS[1])).clip(0.5, 1)
    further = np.maximum(ahead / LEADS[-1], 1) ** power[which]
    return np.exp(between_leads(logs, which, ahead)) * further * (scales[origins, 0] != 0)


def _mean_errors(batch: Batch, sizes: Floats, is_known: Mask) -> Floats:
    """(rows, leads): the mean absolute error to expect after each reading."""
    counts, tallies = batch.own("tested", is_known, np.inf), np.stack([sizes, is_known], axis=2)
    site_sum, site_count = batch.shared("site errors", tallies[:, 0]).T
    usual = np.where(site_count > FEWEST_ERRORS - 0.5, site_sum / site_count, np.nan)
    worth = BORROWED * np.exp(-counts[:, :1] / BORROWED_MEMORY)
    own = batch.own("errors", tallies[:, 0, :, None].repeat(len(MEMORIES), axis=2), MEMORIES)
    means = (own[:, 0] + usual[:, None] * worth) / (own[:, 1] + worth)
    first = (means * MEMORY_SHARES).sum(axis=1)
    first[first < TINY**0.5] = 0
    # Longer leads are multiples of the first, so that they follow it without delay.
    tallies[:, :, 0] /= np.where(first > 0, first, np.inf)[:, None]
    seen = batch.own("growth", tallies, MEMORIES[0] + LEADS[:, None])
    trust, growth = counts / (counts + USUAL_GROWTH_WORTH * LEADS), np.ones(counts.shape)
    for k in range(1, len(LEADS)):
        before, shown = growth[:, k - 1], seen[:, k, 0] / seen[:, k, 1]
        guess = trust[:, k] * shown + (1 - trust[:, k]) * before * LEADS[1] ** USUAL_GROWTH
        growth[:, k] = guess.clip(*np.outer(LEADS[1] ** GROWTH_LIMITS, before))
    return first[:, None] * growth


def _multiples(batch: Batch, scores: Floats, level: float) -> Floats:
    """(rows, leads): what a share `level` of all points' recent scores have stayed under."""
    for_normal_errors = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(np.pi / 2)
    ladder = np.outer(LEAST_SHARE * for_normal_errors, RUNG**RUNGS)
    tails = np.geomspace(1, 1e-6, 200)
    assumed = ASSUMED * np.interp(ladder, assumed_size(1 - tails), tails)
    above = batch.shared("above", scores[:, :, None] > ladder) + assumed.astype(np.float32)
    allowed = (1 - level) * (batch.shared("scores", np.isfinite(scores)) + ASSUMED)
    climbed = (above[:, :, :-1] - allowed[:, :, None]) / (TINY**0.5 - np.diff(above))
    return ladder[:, 0] * RUNG ** np.einsum("ijk->ij", climbed.clip(0, 1))
