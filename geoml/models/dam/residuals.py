"""Predicting a point's next residual from its latest ones, and the size of the error.

A fit on a dam's loads errs in the same way for weeks. Its residuals are taken as a Gaussian
process with three parts: one that fades with time, which is AR(1) for irregular readings; a line
in the loads, for a response that has changed since the fit; and noise.
"""

from dataclasses import dataclass, replace
from itertools import product
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.evaluation.bands import USUAL_LEVEL, ErrorSize
from geoml.evaluation.running import fading_mean
from geoml.features.hst import Hst
from geoml.models.table.model import TableModel
from geoml.saveable import Saveable

FOLLOWED = ["residual", "spread", "move", "allowance", "trust"]
WINDOW = 100  # readings that a prediction draws on
RECENT = 150  # readings that choose the settings below, and that shape the intervals
MEMORIES = (0.25, 1, 4, 16, 64)  # in usual spacings of the readings
NOISES = (0.001, 0.03, 0.3, 3)  # variances, as multiples of the fading part's
RESPONSES = (0, 0.1, 1, 10)
FREE = 1e6  # the variance of a shift at a leap: the readings before it say nothing of its size
# The last residuals count in full for a month, or two spacings if that is longer, and not at all
# after six times as long.
FRESH_DAYS, FRESH_SPACINGS, FORGOTTEN = 31, 2, 6
HOLDS_BOTH = 1.5  # standard deviations that a leap counts as, so that the next band spans it
# A leap is so many times the change in the residual that nine readings in ten stay within. That
# is 5 standard deviations of normal changes, and more where large ones are common.
LEAP, USUAL_SHARE = 3, 0.9
SPELL = 15  # readings, for which a run of large errors widens the intervals
TAMED = 3.3  # standard deviations: a larger error, such as a misreading, counts as that
CHECKED = ["measured", "predicted", "fitted", *FOLLOWED]


@dataclass(frozen=True)
class Readings(Saveable, saved_as="DamReadings"):
    """A point's readings in order of time, with their predictions from the loads alone."""

    positions: Ints
    days: Floats
    measured: Floats
    fitted: Floats  # from the loads alone
    # Like `fitted`, but from before each reading was fitted on, and without a step where one fit
    # replaced another: a refit must not look like a movement of the dam.
    baseline: Floats
    loads: Floats  # (readings, factors), without the ageing
    overdue: Floats  # where the water level was missing, the age in days of the one that stood in

    @classmethod
    def of(cls, fit: TableModel, rows: Rows) -> Self:
        """The rows must have their factors in `derived`."""
        features = fit.features
        assert isinstance(features, Hst) and rows.places is not None
        factors = features.for_rows(rows)
        names = next(iter(fit.points.values())).encoder.columns
        fitted = fit.predict(rows)["predicted"].to_numpy()
        return cls(
            rows.frame.index.to_numpy(np.int64),
            rows.places,
            rows.measured,
            fitted,
            fitted,
            factors[[name for name in names if name not in features.ageing]].to_numpy(float),
            features.record.overdue(rows.frame, features.level),
        )

    def __len__(self) -> int:
        return len(self.days)

    def take(self, kept: Ints | Mask | slice) -> Self:
        return type(self)(*(values[kept] for values in vars(self).values()))

    def with_past_baselines(self, past: pd.DataFrame) -> Self:
        """Use the baselines of past predictions. Other readings take their neighbour's shift."""
        shifts = past.set_index("place")["baseline"].reindex(self.days) - self.fitted
        return replace(self, baseline=self.fitted + shifts.ffill().bfill().fillna(0).to_numpy())

    def latest(self, count: int) -> Self:
        """The last readings, without those whose residual may come from a missing water level."""
        last = self.take(slice(-count, None))
        return last if last.overdue.all() else last.take(last.overdue == 0)

    @property
    def residuals(self) -> Floats:
        return self.measured - self.fitted

    def spacing(self) -> float:
        return float(np.median(np.diff(self.days))) if len(self) > 1 else 1.0

    def leaps(self) -> Floats:
        """Find leaps: changes in the residual far beyond the usual. Other readings get 0."""
        if len(self) < 2:
            return np.zeros(len(self))
        changes = np.diff(self.measured - self.baseline)
        # A residual wanders further over a longer gap.
        sizes = np.abs(changes) / np.sqrt(np.maximum(np.diff(self.days) / self.spacing(), 1))
        return np.r_[0, changes * (sizes > LEAP * np.quantile(sizes, USUAL_SHARE, method="lower"))]

    def suspects(self) -> Mask:
        """Mark likely misreadings: those that leapt and came back, and a last one that leapt."""
        leaps = self.leaps()
        back = np.r_[np.diff(self.measured - self.baseline), -leaps[-1:]]
        return np.abs(leaps + back) < np.abs(leaps) / 2


def readings_by_point(
    fit: TableModel, sample: Sample, past: pd.DataFrame | None
) -> dict[str, Readings]:
    """The readings of each point that the fit knows. `past` holds the past predictions."""
    assert fit.features
    rows = sample.rows(sample.usable)
    rows = replace(rows, derived=fit.features(rows.frame))
    found = {
        point: Readings.of(fit, rows.take(own))
        for point, own in rows.by_point().items()
        if point in fit.points
    }
    if past is not None:
        found = {
            point: own.with_past_baselines(past[past["point"] == point])
            for point, own in found.items()
        }
    return {point: own.take(np.isfinite(own.fitted)) for point, own in found.items()}


@dataclass(frozen=True)
class Follower(Saveable, saved_as="DamFollower"):
    """The Gaussian process that predicts one point's residuals."""

    memory: float  # days
    noise: float
    response: float
    centre: Floats  # of the loads
    scale: Floats

    @classmethod
    def fit(cls, training: Readings) -> Self:
        """Choose the settings that best predict the latest training readings."""
        loads, recent = training.loads, training.latest(RECENT)
        centre, deviation = loads.mean(axis=0), loads.std(axis=0)
        varies = deviation > 1e-9 * np.abs(centre)
        scale = np.where(varies, deviation * np.sqrt(varies.sum()), np.inf)
        spacing, shifts = training.spacing(), _shifts(recent.leaps())
        tried = (
            cls(memory * spacing, noise, response, centre, scale)
            for memory, noise, response in product(MEMORIES, NOISES, RESPONSES)
        )
        return min(tried, key=lambda follower: follower._negative_log_likelihood(recent, shifts))

    def ahead(self, known: Readings, asked: Readings) -> dict[str, Floats]:
        """For rows that come after the `known` readings, and do not see each other:

        residual    the one that is expected
        spread      its standard deviation, as a multiple of the usual one. The residuals of a
                    close fit say little of the errors to come, so their size is not used
        move        how far the loads have moved the dam since the last reading
        allowance   a further standard deviation, after a leap or for a missing water level
        trust       how much of it counts, from 1 to 0
        predicted   the fit on the loads, plus so much of it
        """
        known = known.latest(WINDOW)
        last, spacing = known.days[-1], known.spacing()
        fresh = max(FRESH_DAYS, FRESH_SPACINGS * spacing)
        trust = np.interp(asked.days - last, [fresh, FORGOTTEN * fresh], [1, 0])
        # They also count for less where the loads move the dam further than between any of them.
        moves = np.diff(known.fitted, prepend=known.fitted[0])
        reach = np.abs(moves).max() + 1e-12
        move = np.abs(asked.fitted - known.fitted[-1])
        trust *= reach / np.maximum(move, reach)
        is_later = asked.days >= last
        # However soon a reading comes, the loads have moved and the instrument is read anew.
        asked = replace(asked, days=np.maximum(asked.days, last + spacing / 2))
        leaps = known.leaps()
        shifts = _shifts(leaps)
        both = np.column_stack([known.residuals, self._covariance(known, asked) + shifts[:, None]])
        factor = self._factor(known, shifts)
        whitened = np.linalg.solve(factor, both)
        errors, links = whitened[:, 0], whitened[:, 1:]
        prior = 1 + self.noise + self.response * np.sum(self._scaled(asked) ** 2, axis=1)
        variance = np.maximum(prior + shifts[-1] - np.sum(links**2, axis=0), self.noise)
        residual, trust = is_later * (errors @ links), is_later * trust
        # A leap that has only undone the one before leaves no doubt.
        leap = min(abs(leaps[-1]), abs(leaps[-2:].sum()))
        # Where the level is not known, it may have moved the dam as much as the loads usually do.
        unknown_move = moves.std() * np.sqrt(asked.overdue / spacing)
        return {
            "residual": residual,
            "spread": np.sqrt(variance) / np.median(factor.diagonal()),
            "move": np.minimum(move, reach),
            "allowance": np.hypot(leap / HOLDS_BOTH, unknown_move),
            "trust": trust,
            "predicted": asked.fitted + trust * residual,
        }

    def in_turn(self, readings: Readings, asked: Ints) -> pd.DataFrame:
        """One-step-ahead predictions for the readings in `asked`."""
        columns = {name: np.zeros(len(asked)) for name in FOLLOWED}
        columns["predicted"] = readings.fitted[asked]
        for row, k in enumerate(asked.tolist()):
            if k:
                found = self.ahead(readings.take(slice(k)), readings.take(slice(k, k + 1)))
                for name, values in found.items():
                    columns[name][row] = values[0]
        own = readings.take(asked)
        given = {"position": own.positions, "place": own.days, "measured": own.measured}
        return pd.DataFrame(given | {"fitted": own.fitted, "baseline": own.baseline} | columns)

    def _negative_log_likelihood(self, known: Readings, shifts: Floats) -> float:
        """Score the one-step errors. They have outliers, so a Laplace distribution is used."""
        factor = self._factor(known, shifts)
        errors = np.linalg.solve(factor, known.residuals)
        return float(np.log(factor.diagonal()).mean() + np.log(np.abs(errors).mean() + 1e-12))

    def _factor(self, known: Readings, shifts: Floats) -> Floats:
        """The Cholesky factor, which turns residuals into scaled one-step errors."""
        own = np.minimum.outer(shifts, shifts) + self.noise * np.eye(len(known))
        return np.linalg.cholesky(self._covariance(known, known) + own).astype(float)

    def _covariance(self, one: Readings, other: Readings) -> Floats:
        fading = np.exp(-np.abs(one.days[:, None] - other.days) / self.memory)
        return fading + self.response * self._scaled(one) @ self._scaled(other).T

    def _scaled(self, readings: Readings) -> Floats:
        return (readings.loads - self.centre) / self.scale


def _shifts(leaps: Floats) -> Floats:
    """For each reading, the variance that the leaps up to it have added."""
    return FREE * np.cumsum(leaps != 0, dtype=float)


@dataclass(frozen=True)
class ErrorScale(Saveable, saved_as="DamErrorScale"):
    """A point's standard deviation: small just after a reading, and larger far from one."""

    by_move: ErrorSize  # a fit errs more where it has more to explain
    near: float  # in those sizes, for a reading at the usual time
    far: float  # for the loads alone

    @classmethod
    def fit(cls, checks: Floats) -> Self:
        """From the `CHECKED` columns of past predictions, in order of time."""
        followed = checks[checks[:, CHECKED.index("trust")] > 0][-RECENT:]
        if not len(followed):
            return cls(ErrorSize(), np.nan, np.nan)
        measured, predicted, _, _, spread, move, _, _ = followed.T
        errors = np.abs(measured - predicted) / spread
        tame = np.minimum(errors, TAMED * _deviation(errors))
        by_move = ErrorSize.fit(move, tame)
        sizes = by_move(move)
        # Rough spells last, so the latest errors may widen a band. They never narrow it.
        lately = max(fading_mean(tame / sizes, SPELL)[-1], 1)
        far = _deviation(np.abs(checks[:, 0] - checks[:, CHECKED.index("fitted")]))
        return cls(by_move, lately * _deviation(errors / sizes), far)

    def __call__(self, followed: Floats) -> Floats:
        """The deviation, from the `FOLLOWED` columns. It allows for an old residual lasting."""
        residual, spread, move, allowance, trust = followed.T
        near, far = self.near * spread * self.by_move(move), np.maximum(self.far, np.abs(residual))
        return np.hypot(trust * near + (1 - trust) * far, allowance)


def with_scales(checks: pd.DataFrame, past: pd.DataFrame) -> pd.DataFrame:
    """Give each checked prediction its scale, from the errors before it."""
    scales = np.full(len(checks), np.nan)
    for point, rows in checks.groupby("point").indices.items():
        own = checks.iloc[rows]
        earlier = past[(past["point"] == point) & (past["place"] < own["place"].min())]
        table = np.vstack([each[CHECKED].to_numpy(float) for each in (earlier, own)])
        for k, (row, followed) in enumerate(zip(rows, own[FOLLOWED].to_numpy(), strict=True)):
            scales[row] = ErrorScale.fit(table[: len(earlier) + k])(followed)
    return checks.assign(scale=scales)


def _deviation(sizes: Floats) -> float:
    """The standard deviation of normal errors whose usual interval would hold as many of these."""
    ranks = np.arange(1, len(sizes) + 1) / (len(sizes) + 1)
    reach = float(np.interp(USUAL_LEVEL, ranks, np.sort(sizes)))
    return reach / NormalDist().inv_cdf((1 + USUAL_LEVEL) / 2) + 1e-12
