"""`auto` on a series: simple forecasters side by side, weighted by their recent errors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.models.series.panel import BATCH_ROWS, LEADS, TINY, Batch, Panel, Tables, between_leads

UNDAMPED = 1 - 1e-9
# Exponential smoothers with a damped trend (Gardner and McKenzie 1985). Each has a gain on the
# level, a gain on the rate, and the share of the rate that is left after a step. Saved models hold
# a column for each, so after a change here their `progress` must be dropped on load.
LEVEL_GAIN, RATE_GAIN, DAMPING = np.array(
    [
        *((gain, 0, UNDAMPED) for gain in (1, 0.5, 0.15)),
        *((1, 1, damping) for damping in (0.5, 0.9, UNDAMPED)),
        *((1, 0.4, 0.8), (1, 0.4, 0.97), (1, 0.1, 0.9), (1, 0.03, UNDAMPED)),
        *((0.5, 0.4, 0.85), (0.5, 0.15, 0.96)),
        *((0.2, 0.2, 0.98), (0.25, 0.15, 0.9), (0.2, 0.03, UNDAMPED)),
    ]
).T
KINDS = np.select([RATE_GAIN == 0, DAMPING == UNDAMPED], ["level", "trend"], "damped trend")
NAMES = ("last reading", *KINDS[1:], *["season"] * 2, *["settlement curve"] * 2, "lags and drivers")
SPANS = np.array([2, 5])  # the steps between the three points of each settlement curve

YEAR = 365.25
DAILY_BELOW = 0.3  # days: four readings a day or more show the daily cycle of temperature
CYCLE_WEIGHTS = 0.6 ** np.arange(4)  # of the last cycle, the one before, ...

MEMORY = 20  # of a point's own errors, in readings
# The last few one-step errors count again at every lead, so that a surge that ends is soon dropped.
SHORT_MEMORY, SHORT_SHARE = 5, 0.2
SIZE_MEMORY = 3  # readings, whose mean error is the unit of the latest
SHARPNESS = 24  # a member whose errors are 3% larger gets half the weight
SHARED_WORTH = 12  # the most that all points' errors count for, in readings of the point itself
# A lead starts from the weights of the lead before it, and the first from equal weights. That
# start counts for so many errors. Errors over long leads overlap, and each says less.
START_WORTH = (4, 10, 30, 90)
CLOSEST = 1e-4  # errors under this share of the members' mean are as good as none


class Mix:
    """The members and their weights after each reading, which it keeps in `tables`.

    A movement is counted from the reading at an origin. `driven` is always that of the member with
    drivers, which works point by point; it is None without drivers.
    """

    def __init__(self, panel: Panel, steady: Floats, tables: Tables) -> None:
        self.panel, self.steady, self.tables = panel, steady, tables
        # On this clock the points follow one another, so that one interpolation serves them all.
        self.firsts = panel.starts[panel.owners]
        self.ages = panel.days - panel.days[self.firsts]
        self.clock = self.ages + panel.owners * 2 ** np.ceil(np.log2(self.ages.max(initial=0) + 2))

    def advance(self, batch: Batch, driven: Floats | None) -> Floats:
        """Learn from some readings. Returns the movement that it had expected at each lead."""
        self._smooth(batch)
        moved = self._members(batch.origins, batch.ahead, driven)
        change = (self.steady[batch.rows, None] - self.steady[batch.origins]).astype(np.float32)
        # An error across a gap is brought back to its lead.
        worth = (batch.reached / np.maximum(batch.ahead / LEADS, 1)).astype(np.float32)
        sizes = np.abs(change[:, :, None] - moved) * worth[:, :, None]
        self.tables.put("weights", batch.rows, _weights(batch, sizes))
        weights = self.tables["weights"][self.tables.slots[batch.origins], np.arange(len(LEADS))]
        return np.einsum("ijk,ijk->ij", weights, moved)

    def movement(self, origins: Ints, ahead: Floats, driven: Floats | None) -> Floats:
        moved = np.empty(len(origins))
        for start in range(0, len(origins), BATCH_ROWS):
            own = slice(start, start + BATCH_ROWS)
            weights = between_leads(
                self.tables["weights"], self.tables.slots[origins[own]], ahead[own]
            )
            members = self._members(
                origins[own], ahead[own], None if driven is None else driven[own]
            )
            moved[own] = np.einsum("ij,ij->i", weights, members)
        return moved

    def portfolio(self, rows: Ints, points: Sequence[str]) -> pd.DataFrame:
        """The weight of each kind of member at each lead, after a row of each point."""
        weights = self.tables.at("weights", rows)[:, : len(LEADS)].astype(float)
        names = np.tile(NAMES[: weights.shape[2]], (len(rows), 1))
        # Where there is no season, its members repeat the last reading.
        is_idle = ~self._seasons(rows, np.ones(len(rows))).any(axis=1, keepdims=True)
        names[(names == "season") & is_idle] = NAMES[0]
        point, lead, member = np.indices(weights.shape).reshape(3, -1)
        keys = {"point": np.array(points)[point], "horizon": LEADS[lead]}
        found = pd.DataFrame(keys | {"member": names[point, member], "weight": weights.ravel()})
        return found.groupby([*keys, "member"], as_index=False).sum()

    def _members(self, origins: Ints, ahead: Floats, driven: Floats | None) -> Floats:
        """Each member's movement in so many steps, along a new last axis."""
        steps, which = np.unique(ahead, return_inverse=True)
        reach = _reach(steps[:, None]).astype(np.float32)[which]
        smoothed = self.tables.at("offsets", origins) + self.tables.at("rates", origins) * reach
        others = [self._seasons(origins, ahead), self._settling(origins, ahead)]
        others += [] if driven is None else [driven[..., None]]
        return np.concatenate([smoothed, *others], axis=-1, dtype=np.float32)

    def _smooth(self, batch: Batch) -> None:
        """Renew each smoother's rate, and its level as an offset from the reading."""
        panel, rows = self.panel, batch.rows
        before, seen = panel.previous[rows], panel.ranks[rows, None].clip(1)
        gaps, which = np.unique(panel.ahead(before, batch.days).clip(1e-6), return_inverse=True)
        gaps, has_rate = gaps[:, None], RATE_GAIN > 0
        # The gains grow with the time since the last reading. At first they are those of a plain
        # mean, so that three readings give a rate.
        level_gain = np.maximum((1 - (1 - LEVEL_GAIN) ** gaps)[which], (1 + has_rate) / (seen + 1))
        first_gain = (has_rate * gaps.clip(None, 1))[which] / seen
        rate_gain = np.maximum((1 - (1 - RATE_GAIN) ** gaps)[which], first_gain) * level_gain
        changes = (self.steady[rows] - self.steady[before])[:, None]
        change, reach, left, missed, gained = (
            each.astype(np.float32)
            for each in (
                *(changes, _reach(gaps)[which], (DAMPING**gaps)[which]),
                *(level_gain - 1, rate_gain / gaps[which]),
            )
        )
        offset, rate = offsets, rates = np.zeros((2, *reach.shape), np.float32)
        if "rates" in self.tables:
            offset, rate = (self.tables.at(n, before[batch.turns[0]]) for n in ("offsets", "rates"))
        for turn in batch.turns:
            count = turn.stop - turn.start
            error = change[turn] - offset[:count] - rate[:count] * reach[turn]
            offsets[turn] = offset = error * missed[turn]
            rates[turn] = rate = rate[:count] * left[turn] + error * gained[turn]
        self.tables.put("offsets", rows, offsets)
        self.tables.put("rates", rows, rates)

    def _settling(self, origins: Ints, ahead: Floats) -> Floats:
        """Asaoka's curve through three points, equally spaced in time: the movement in each span is
        the same share of that in the span before. Where the point is not slowing, it is straight.
        """
        rows, steps = origins[..., None], self.panel.steps[origins, None]
        spans = np.minimum(SPANS * steps, self.ages[rows] / 2)
        times = np.maximum(self.clock[rows] - [2 * spans, spans], self.clock[self.firsts[rows]])
        first, second = np.interp(times, self.clock, self.steady)
        last = self.steady[rows] - second
        share = np.abs(last) / np.maximum(np.sign(last) * (second - first), TINY)
        return last * _reach(ahead[..., None] * steps / (spans + TINY), share.clip(TINY, UNDAMPED))

    def _seasons(self, origins: Ints, ahead: Floats) -> Floats:
        """The mean movement at the same time of earlier cycles, and half that for a point that is
        calming. Once is not a season, so it goes no further than two of the cycles went.
        """
        steps, moved = self.panel.steps[origins], np.zeros((*origins.shape, 2))
        periods = np.where(steps < DAILY_BELOW, 1, YEAR)
        cycles_seen = (self.ages[origins] + steps) // periods
        if (seen := cycles_seen >= 2).any():
            rows, period, back = (
                origins[seen],
                periods[seen],
                np.arange(len(CYCLE_WEIGHTS))[:, None],
            )
            # A forecast of over a cycle repeats the cycle: no reading after its origin is used.
            cycles, rest = np.divmod((ahead * steps)[seen], period)
            ago = np.array([period, period - rest, 0 * period])[:, None] + back * period
            times = np.maximum(self.clock[rows] - ago, self.clock[self.firsts[rows]])
            first, part, whole = np.interp(times, self.clock, self.steady)
            known = back < cycles_seen[seen]
            each = (part - first + cycles * (whole - first)) * known
            mean = np.average(each, axis=0, weights=CYCLE_WEIGHTS[:, None] * known)
            each.sort(axis=0)
            moved[seen] = np.outer(mean.clip(each[1].clip(None, 0), each[-2].clip(0)), [1, 0.5])
        return moved


def _reach(steps: Floats, damping: Floats = DAMPING) -> Floats:
    """The movement in so many steps at a rate of 1: d + d^2 + ... + d^steps for a damping d."""
    return damping * -np.expm1(steps * np.log(damping)) / (1 - damping)


def _weights(batch: Batch, sizes: Floats) -> Floats:
    """The members' weights after each reading, from their absolute errors (rows, leads, members).

    There is one more lead, for forecasts further than any that is checked. There a member counts
    only as far as it has beaten the last reading.
    """
    is_telling = _total(sizes) > 0
    # Errors count relative to the latest ones. Otherwise those of a surge or a lift, which are
    # large, would still set the weights long after it.
    recent = batch.own("recent sizes", _total(sizes), SIZE_MEMORY)
    sizes = sizes / recent * batch.own("recent counts", is_telling, SIZE_MEMORY)
    sums, counts = batch.own("sizes", sizes, MEMORY), batch.own("counts", is_telling, MEMORY)
    # The site's errors are each in units of their own point's.
    site = batch.shared("site sizes", sizes * (counts / _total(sums)))
    borrowed = (batch.shared("site counts", is_telling) - counts).clip(0, SHARED_WORTH)
    losses = counts * _log_shares(sums) + borrowed * _log_shares(site)
    for lead, start in enumerate(START_WORTH):
        losses[:, lead] += start * losses[:, lead - 1] * (lead > 0)
        losses[:, lead] /= counts[:, lead] + borrowed[:, lead] + start
    losses += SHORT_SHARE * _log_shares(batch.own("latest", sizes[:, :1], SHORT_MEMORY))
    # The limits keep the arithmetic off subnormal numbers, which are slow.
    weights = np.exp((SHARPNESS * (losses.min(axis=2, keepdims=True) - losses)).clip(-40))
    weights /= _total(weights)
    skill = -np.expm1(2 * (losses[:, -1:] - losses[:, -1:, :1]).clip(None, 0))
    return np.concatenate([weights, weights[:, -1:] * skill], axis=1)


def _log_shares(sums: Floats) -> Floats:
    return np.log(sums * (sums.shape[2] / _total(sums)) + CLOSEST)


def _total(by_member: Floats) -> Floats:
    return np.einsum("ijk->ij", by_member)[:, :, None]  # far quicker than `sum` on a short axis
