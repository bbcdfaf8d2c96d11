"""What the classical settlement curves share: their start, their sign and their use."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt, Lt
from numpy.lib.stride_tricks import sliding_window_view

from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import read_moment
from geoml.data.series import Series, scatter
from geoml.messages import InputError, Note, listing, suggestion
from geoml.models.forecaster import FittedRule, Forecaster, NotApplicable, Rule
from geoml.saveable import Saveable

FEWEST_READINGS = 4
# Near the end, readings scatter on both sides of the final value. One has exceeded it only if it
# lies beyond it by this many times the scatter.
PAST_FINAL = 3

TOO_FEW = Note("Not applicable to {points}: there are too few readings since the curve's start.")
NO_MOVEMENT = Note("Not applicable to {points}: there is no movement since the curve's start.")
NOT_SLOWING = Note("Not applicable to {points}: the readings do not level off as the curve does.")
PASSED = Note("Not applicable to {points}: the final value falls short of the latest reading.")


class Shape(Saveable, ABC):
    """Settlement since the start, positive downward, by days since the start."""

    @abstractmethod
    def __call__(self, tau: Floats) -> Floats: ...

    @abstractmethod
    def final(self) -> float:
        """Infinite for a shape that never levels off."""


@dataclass(frozen=True)
class FittedCurve(Rule, saved_as="FittedCurve"):
    shape: Shape
    start: float
    base: float  # the reading at the start
    sign: float  # of settlement in the user's readings
    anchor: bool
    load: str | None
    scatter: float = math.nan  # of the readings that it was fitted to

    def __call__(self, days: Floats) -> Floats:
        return self.base + self.sign * self.shape(np.maximum(days - self.start, 0))

    def final(self) -> float:
        return self.base + self.sign * self.shape.final()

    def forecast(self, series: Series, origins: Ints, days: Floats) -> Floats:
        since = series.days[origins]
        offset = series.values[origins] - self(since) if self.anchor else 0.0
        return np.where(since >= self.start, self(days) + offset, np.nan)

    def is_outgrown(self, series: Series) -> bool:
        """Whether a few readings in a row exceed the final value, or were under another load."""
        stage = series.take(series.days >= self.start)
        if len(stage) < FEWEST_READINGS:
            return False
        unfit = self.is_passed_by(stage.values)
        if self.load is not None:
            load, then = series.outside[self.load], self._first_load(series)
            unfit |= differs(load.take(load.days <= self.start), load.held(stage.days), then)
        return bool(sliding_window_view(unfit, FEWEST_READINGS).all(axis=1).any())

    def is_passed_by(self, values: Floats) -> Mask:
        return self.sign * (values - self.final()) > PAST_FINAL * self.scatter

    def _first_load(self, series: Series) -> float:
        days = series.days[series.days >= self.start][:FEWEST_READINGS]
        return float(np.median(series.outside[str(self.load)].held(days)))

    def cautions(self, series: Series) -> list[Note]:
        if self.load is None or series.days[-1] < self.start:
            return []
        load = series.outside[self.load]
        now, then = load.values[-1], self._first_load(series)
        if not has_left(load, then):
            return []
        return [
            Note(
                "The load on {point} has gone from {then:g} to {now:g}, so its curve no longer "
                "holds. After {count} readings under the new load, `auto` takes over.",
                count=FEWEST_READINGS,
                point=series.name,
                then=float(then),
                now=float(now),
            )
        ]


@dataclass(frozen=True, kw_only=True)
class Curve(Forecaster):
    load: Annotated[str | None, "Column of load or fill height: start at its last change"] = None
    start: Annotated[
        str | dict[str, str] | None, "When loading ended: a date, a day or `first`; or one a point"
    ] = None
    anchor: Annotated[bool, "Shift a forecast so that it leaves from the last reading"] = True
    share: Annotated[float, Gt(0), Lt(1), "Date when this share of the final value is reached"] = (
        0.9
    )
    remaining: Annotated[
        Annotated[float, Gt(0)] | None, "Date when only so much settlement is still to come"
    ] = None

    def __post_init__(self) -> None:
        if self.load is None and self.start is None:
            raise InputError(
                f"{self.name} holds only under constant load, so it must know when loading ended. "
                "Give `load` (the column of load or fill height) or `start` (a date, one for each "
                "point, or `first` if the load never changed)."
            )

    @abstractmethod
    def shape(self, tau: Floats, settled: Floats, base: float) -> Shape:
        """Fit what settled since the reading `base`, positive downward. Raises NotApplicable."""

    def columns(self) -> tuple[str, ...]:
        return (self.load,) if self.load else ()

    def check(self, points: list[Series], names: list[str]) -> None:
        for name in self.start if isinstance(self.start, dict) else ():
            if name not in names:
                raise InputError(
                    f"{self.name}.start: there is no point '{name}'. {suggestion(name, names)}"
                )
        if isinstance(self.start, dict) and self.load is None:
            missing = [series.name for series in points if series.name not in self.start]
            if missing:
                raise InputError(
                    f"{self.name}: `start` gives no time for {listing(missing)}, only for "
                    f"{listing(self.start)}. Add it, or name a `load` column."
                )
        for series in points:
            self.stage(series)

    def stage(self, series: Series) -> Series:
        """The readings under constant load. A `start` overrules the `load` column."""
        given = self.start.get(series.name) if isinstance(self.start, dict) else self.start
        if given == "first":
            return series
        if given is not None:
            start = read_moment(given, series.dated, f"{self.name}.start")
            return series.take(series.days >= start)
        return series.take(slice(constant_load_from(series, series.outside[str(self.load)]), None))

    def fit(self, series: Series) -> FittedRule:
        stage = self.stage(series)
        curve = self.through(stage)
        if curve.is_passed_by(stage.values)[-1]:
            raise NotApplicable(PASSED)
        notes = []
        if self.start is None and len(stage) == len(series):
            notes.append(
                Note(
                    "'{load}' shows no change in the training rows of {point}, so the curve "
                    "starts at the first of them.",
                    load=str(self.load),
                    point=series.name,
                )
            )
        return FittedRule(curve, {"start": series.show(curve.start)}, notes=tuple(notes))

    def through(self, stage: Series) -> FittedCurve:
        if len(np.unique(stage.days)) < FEWEST_READINGS:
            raise NotApplicable(TOO_FEW)
        start, base = float(stage.days[0]), float(stage.values[0])
        sign = float(np.sign(stage.values[len(stage) // 2 :].mean() - base))
        if not sign or not np.ptp(stage.values):
            raise NotApplicable(NO_MOVEMENT)
        shape = self.shape(stage.days - start, sign * (stage.values - base), sign * base)
        return FittedCurve(shape, start, base, sign, self.anchor, self.load, scatter(stage.values))


def line(x: Floats, y: Floats) -> tuple[float, float]:
    """Intercept and slope by ordinary least squares."""
    if len(x) < FEWEST_READINGS - 1:
        raise NotApplicable(TOO_FEW)
    if not np.ptp(x):
        raise NotApplicable(NO_MOVEMENT)
    offsets = x - x.mean()
    slope = float(offsets @ (y - y.mean()) / (offsets @ offsets))
    return float(y.mean() - slope * x.mean()), slope


def straightened(tau: Floats, settled: Floats, power: int) -> tuple[float, float]:
    """The positive a and b of the line tau / settled^power = a + b tau."""
    moved = (tau > 0) & (settled > 0)
    a, b = line(tau[moved], tau[moved] / settled[moved] ** power)
    if a <= 0 or b * tau[-1] <= 1e-9 * a:
        raise NotApplicable(NOT_SLOWING)
    return a, b


def equal_steps(tau: Floats, settled: Floats, most: int) -> tuple[Floats, Floats]:
    """The readings interpolated to at most so many equal steps, which end at the last reading.

    A step is a multiple of the usual spacing, so that regular readings are taken as they are.
    """
    spacing = Series("", tau, settled).spacing()
    step = spacing * np.ceil(tau[-1] // spacing / most).clip(1)
    grid = tau[-1] - step * np.arange((tau[-1] + 1e-6) // step, -1, -1)
    return grid, np.interp(grid, tau, settled)


# A surveyed fill height wavers, so a load counts as constant within a band. The band is SCATTERS
# times the scatter, but at least NARROWEST of the load's range and at most WIDEST of its maximum.
SCATTERS = 8
NARROWEST, WIDEST = 0.02, 0.05


def constant_load_from(series: Series, load: Series) -> int:
    """The position of the first reading in the last stage of constant load."""
    known = load.held(series.days)
    known = known[np.isfinite(known)]
    if not len(known):
        return len(series)
    band = max(SCATTERS * scatter(known), NARROWEST * np.ptp(known))
    band = min(band, WIDEST * np.abs(known).max())
    # A median of three takes out a single bad survey and leaves a step where it is.
    padded = np.pad(known, 1, "edge")
    backward = np.median([padded[:-2], known, padded[2:]], axis=0)[::-1]
    spread = np.maximum.accumulate(backward) - np.minimum.accumulate(backward)
    return len(series) - int(np.sum(spread <= band))


def has_left(load: Series, then: float) -> bool:
    """Whether the latest load differs from an earlier one."""
    return bool(differs(load, load.values[-1:], then)[0])


def differs(load: Series, values: Floats, then: float) -> Mask:
    """The values of a load that differ from an earlier one by more than a survey can."""
    return np.abs(values - then) > WIDEST * np.abs(load.values).max(initial=abs(then))


def curve_of(learner: object) -> Curve | None:
    """The learner, if it is a settlement curve, and so has a final settlement."""
    return learner if isinstance(learner, Curve) else None
