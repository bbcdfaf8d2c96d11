"""`auto` on a series: simple forecasters side by side, weighted by their recent errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.series import Series
from geoml.evaluation.running import fading_sums
from geoml.features.lags import Lags
from geoml.models.forecaster import Rule
from geoml.models.series.members import Curves, LagRegression, Members, Seasons, Trends, smooth
from geoml.models.series.scales import LEADS, between_leads, origins_at_leads
from geoml.models.series.suspects import Screening

MEMORY = 20  # of a point's own errors, in readings
SHARED_MEMORY = 10  # of all points' errors, in steps
SHARPNESS = 18  # a member whose errors are 4% larger gets half the weight
SHARED_WORTH = 12  # the most that all points' errors count for, in readings of the point itself
# A lead starts from the weights of the lead before it, and the first from equal weights. That
# start counts for so many errors. Errors over long leads overlap, and each says less.
START_WORTH = np.array([4, *LEADS[1:]], float)
CLOSEST = 1e-4  # errors under this share of the members' mean are as good as none


@dataclass(frozen=True)
class Mix(Rule, saved_as="Mix"):
    """One point's members and their weights, as they stood after each of its last readings."""

    keeps_learning: ClassVar[bool] = True

    lags: Lags
    step: float  # days
    members: tuple[Members, ...]
    weights: Floats  # (readings, leads, members)

    def forecast(self, series: Series, origins: Ints, days: Floats) -> Floats:
        """A suspect reading is believed only as far as the point has lately been seen to move."""
        screening = Screening.of(series, self.step)
        trusted = screening.trusted(origins)
        ahead = (days - series.days[trusted]) / self.step
        weights = between_leads(self.weights, trusted - len(series), ahead)
        moved = _movements(self.members, series, screening, trusted, days, self.step)
        return (
            series.values[trusted] + np.sum(weights * moved, axis=1) + screening.credible[origins]
        )

    def drivers(self) -> tuple[str, ...]:
        return self.lags.drivers

    def memory(self) -> int:
        return self.lags.count

    def latest(self, screening: Screening) -> Self:
        """With no more than a forecast from the end of the series needs."""
        count = len(self.weights) - screening.last_trusted()
        members = tuple(family.latest(count) for family in self.members)
        return replace(self, members=members, weights=self.weights[-count:].copy())

    def portfolio(self, series: Series) -> pd.DataFrame:
        """The weight that each kind of member now has, at each of the leads.

        One that does not apply, such as a season in the first year, repeats the last reading.
        """
        screening, days = Screening.of(series, self.step), series.days[-1:] + self.step
        origin = np.array([screening.last_trusted()])
        moved = _movements(self.members, series, screening, origin, days, self.step)[0]
        names = [name for family in self.members for name in family.names()]
        names = np.where(moved == 0, "last reading", names).tolist()
        weights = pd.DataFrame(self.weights[-1].T, names, LEADS, float).groupby(level=0).sum()
        return weights.T.stack().rename_axis(["horizon", "member"]).reset_index(name="weight")


def replay(
    points: Sequence[Series], screenings: Sequence[Screening], steps: Sequence[float], lags: Lags
) -> Iterator[tuple[Mix, Floats]]:
    """For each point, its mix after every reading, and its errors: (readings, leads), or NaN.

    The result depends on the readings alone, and no reading affects anything before its time.
    """
    screened = list(zip(points, screenings, steps, strict=True))
    steady = [screening.steady(series) for series, screening, _ in screened]
    smoothed = zip(steady, smooth(steady, steps), steps, strict=True)
    members = [_members(*each, lags) for each in smoothed]
    trials = [_Trial.of(own, *each) for own, each in zip(members, screened, strict=True)]
    site = SiteErrors(np.concatenate([series.days for series in points]), trials[0].errors.shape[2])
    for (series, screening, _), trial in zip(screened, trials, strict=True):
        # What a suspect reading means is not known at its own time, so others cannot learn from it.
        site.add(series.days, trial.sizes(), ~screening.suspect)
    shared = site.standing(float(np.median(steps)))
    for (series, _, step), own, trial in zip(screened, members, trials, strict=True):
        at = np.searchsorted(site.days, series.days)
        weights = weigh(trial.sizes(), Standing(shared.losses[at], shared.counts[at]))
        yield Mix(lags, step, own, weights), trial.mixed(weights)


def _members(steady: Series, trends: Trends, step: float, lags: Lags) -> tuple[Members, ...]:
    with_and_without_drivers = dict.fromkeys([replace(lags, drivers=()), lags])
    regressions = [LagRegression.fit(steady, step, each) for each in with_and_without_drivers]
    return trends, Seasons(), Curves.fit(steady), *regressions


@dataclass(frozen=True)
class _Trial:
    """Every member's forecast of every reading of a point, at each of the leads."""

    origins: Ints  # (readings, leads); -1 where the record does not reach back so far
    worth: Floats  # 0 for a spike or without an origin; across a gap, what undoes the longer lead
    shifts: Floats  # the lasting steps since the origin, for which no member is to blame
    errors: Floats  # (readings, leads, members), without those steps

    @classmethod
    def of(
        cls, members: tuple[Members, ...], series: Series, screening: Screening, step: float
    ) -> Self:
        origins = screening.trusted(origins_at_leads(series, step))
        starts, days = origins.clip(0), np.repeat(series.days, len(LEADS))
        moved = _movements(members, series, screening, starts.ravel(), days, step)
        shifts = screening.shift[:, None] - screening.shift[starts]
        change = (series.values[:, None] - series.values[starts] - shifts).astype(np.float32)
        stretch = (series.days[:, None] - series.days[starts]) / step / LEADS
        worth = ((origins >= 0) & ~screening.spike[:, None]) / np.maximum(stretch, 1)
        errors = change[:, :, None] - moved.reshape(*starts.shape, -1)
        return cls(origins, worth.astype(np.float32), shifts, errors)

    def sizes(self) -> Floats:
        return np.abs(self.errors) * self.worth[:, :, None]

    def mixed(self, weights: Floats) -> Floats:
        errors = np.einsum("ijk,ijk->ij", weights[self.origins, np.arange(len(LEADS))], self.errors)
        return np.where(self.origins >= 0, errors + self.shifts, np.nan)


def _movements(
    members: tuple[Members, ...],
    series: Series,
    screening: Screening,
    origins: Ints,
    days: Floats,
    step: float,
) -> Floats:
    """Single precision is ample for a movement, and halves the memory of a long replay."""
    steady = screening.steady(series)
    starts = np.cumsum(~screening.spike)[origins] - 1 - len(steady)
    each = [family.movement(steady, starts, days, step) for family in members]
    return np.concatenate(each, axis=1, dtype=np.float32)


@dataclass(frozen=True)
class Standing:
    """How the members compare after each of a run of times."""

    losses: Floats  # (times, leads, members): the log of recent error over the members' mean
    counts: Floats  # (times, leads, 1): the errors behind that, each faded by its age

    @classmethod
    def of(cls, sums: Floats, counts: Floats) -> Self:
        shares = (sums / (sums.mean(axis=2, keepdims=True) + 1e-300)).astype(np.float32)
        return cls(np.log(shares + np.float32(CLOSEST)), counts.astype(np.float32))


class SiteErrors:
    """The errors of all points by time. Each is in units of its point's recent errors."""

    def __init__(self, days: Floats, members: int) -> None:
        self.days = np.unique(days)
        self.sums: Floats = np.zeros((len(self.days), len(LEADS), members), np.float32)
        self.counts = np.zeros((len(self.days), len(LEADS), 1))

    def add(self, days: Floats, sizes: Floats, shared: Mask) -> None:
        """Enter one point's absolute errors, (readings, leads, members), where `shared` is set."""
        mean = sizes.mean(axis=2, keepdims=True)
        sums, counts = (_own_sums(each) for each in (mean, mean > 0))
        worth = np.divide(
            counts, sums, out=np.zeros(sums.shape), where=shared[:, None, None] * mean > 0
        )
        at = np.searchsorted(self.days, days)
        self.sums[at] += sizes * worth.astype(np.float32)
        self.counts[at] += worth > 0

    def standing(self, step: float) -> Standing:
        clock = self.days / step / SHARED_MEMORY
        return Standing.of(fading_sums(self.sums, clock), fading_sums(self.counts, clock))


def weigh(sizes: Floats, shared: Standing) -> Floats:
    """(readings, leads, members): the weights after each reading, which sum to 1 for each lead.

    `sizes` are the point's own absolute errors, and `shared` has a row for each of its readings.
    """
    own = Standing.of(_own_sums(sizes), _own_sums(sizes.max(axis=2, keepdims=True) > 0))
    borrowed = np.minimum(shared.counts - own.counts, SHARED_WORTH).clip(0)
    losses = own.counts * own.losses + borrowed * shared.losses
    for lead, start in enumerate(START_WORTH.tolist()):
        if lead:
            losses[:, lead] += start * losses[:, lead - 1]
        losses[:, lead] /= own.counts[:, lead] + borrowed[:, lead] + start
    losses -= losses.min(axis=2, keepdims=True)
    # The floor keeps the arithmetic out of subnormal numbers, which are slow.
    weights = np.exp(np.maximum(-SHARPNESS * losses, -40))
    return weights / weights.sum(axis=2, keepdims=True)


def _own_sums(values: Floats | Mask) -> Floats:
    return fading_sums(values, np.arange(len(values)) / MEMORY)
