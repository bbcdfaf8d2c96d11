"""The factors of a dam's displacement.

`hst` has the hydrostatic, seasonal and time factors. `htt` and `hstt` add the air temperature, to
which concrete responds slowly.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, Le, MinLen

from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import Dataset, as_days
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.features.base import Features, measured_column
from geoml.features.record import Record
from geoml.messages import InputError, Note, listing
from geoml.registry import INTERNAL

Spans = tuple[Annotated[int, Ge(1), Le(3660)], ...]
Folds = list[tuple[Ints, Ints]]  # pairs of fitted and validated rows
WATER = ("H", "H^2", "H^3", "H^4")
SEASON = ("sin w", "cos w", "sin 2w", "cos 2w")
AGEING = ("theta", "ln theta")
YEAR = 365
AS_GIVEN = "{} as given"  # `detached` keeps the original loads under these names
DELAYS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90, 120)  # days
HISTORY_DAYS = 30  # of temperatures that a row needs; equal for all delays, so they share rows


@dataclass(frozen=True, kw_only=True)
class Hst(Features, saved_as="Hst"):
    """A dam's factors: powers of the water depth, the season, and ageing."""

    name: ClassVar[str] = "hst"
    exclusive: ClassVar[bool] = True
    ageing: ClassVar[tuple[str, ...]] = AGEING

    level: Annotated[str, "Column of the upstream water level"]
    datum: Annotated[float, "Level of the dam's base; 0 if the column is a depth"] = 0.0
    arch: Annotated[bool, "Add the fourth power of the depth, as for an arch dam"] = False
    rain: Annotated[str | None, "Column of the rainfall, which adds its trailing means"] = None
    rain_days: Annotated[Spans, MinLen(1), "Days in each mean of the rainfall"] = (1, 7, 30)
    origin: Annotated[float, INTERNAL] = 0.0  # the day of the first reading
    record: Annotated[Record, INTERNAL] = field(default=Record(), repr=False, compare=False)

    def columns(self) -> tuple[str, ...]:
        return tuple(self.spans())

    def spans(self) -> dict[str, int]:
        """For each column, how many days of history a row needs."""
        return {self.level: 1} | ({self.rain: max(self.rain_days)} if self.rain else {})

    @property
    def draws_on_other_rows(self) -> bool:
        return max(self.spans().values()) > 1

    def definitions(self) -> tuple[Note, ...]:
        factors = Note(
            "H is '{level}' less {datum}, or 0 below that. With t the days since {origin} plus 1, "
            "w = 2πt / 365 and theta = t / 100.",
            level=self.record.columns[self.level],
            datum=f"{self.datum:.10g}",
            origin=self.record.show([self.origin])[0],
        )
        means = Note("A name that ends in 7d, for example, is a mean over the last 7 days.")
        return (factors, means) if self.draws_on_other_rows else (factors,)

    def baselines(self) -> dict[str, Features]:
        return {"linear HST": Hst(level=self.level, datum=self.datum, arch=self.arch)}

    def findings(self, sample: Sample) -> dict[str, pd.DataFrame]:
        return {"dam_parts": dam_parts(pd.DataFrame(self.classical(sample.data.frame)), sample)}

    def bind(self, data: Dataset, target: str) -> Self:
        if data.time is None:
            raise InputError(f"{self.name} needs dates. Name their column as dataset.time.")
        names = {name: measured_column(data, name, self.name) for name in self.columns()}
        levels = data.frame[names[self.level]]
        if not levels.max() > self.datum:
            raise InputError(
                f"{self.name}.datum: '{levels.name}' never rises above {self.datum:g}. "
                "Give the level of the dam's base, in the same unit."
            )
        origin = as_days(data.frame[data.time][data.frame[target].notna()]).min()
        return replace(self, origin=float(origin), record=Record.of(data, names))

    def tuned(self, sample: Sample, folds: Folds) -> Self:
        """Fit what must be learned, such as a delay, on the rows of these folds alone."""
        return self

    def choices(self) -> dict[str, float]:
        """The settings that `tuned` may have chosen, for trials.csv."""
        return {}

    def needs(self) -> tuple[str, ...]:
        return self.record.needs()

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.factors(frame), frame.index)

    def factors(self, frame: pd.DataFrame) -> dict[str, Floats]:
        rain = self.record.means(frame, self.rain, self.rain_days, False) if self.rain else {}
        return self.classical(frame) | {f"rain {n}d": mean for n, mean in rain.items()}

    def classical(self, frame: pd.DataFrame) -> dict[str, Floats]:
        """The factors of plain HST: water, season and ageing."""
        t = np.maximum(self.record.days(frame) - self.origin, 0) + 1
        return {
            **self._water(self.record.current(frame, self.level)),
            **dict(zip(SEASON, season(t), strict=True)),
            **dict(zip(AGEING, (t / 100, np.log(t / 100)), strict=True)),
        }

    def steady(self, name: str, values: Floats, days: Floats) -> dict[str, Floats]:
        """The factors that one column gives if it has been constant at these values."""
        if name == self.rain:
            return {f"rain {n}d": values for n in self.rain_days}
        return self._water(values) if name == self.level else {}

    def complete(self, frame: pd.DataFrame) -> Mask:
        return np.all([self.record.covers(frame, *each) for each in self.spans().items()], axis=0)

    def for_new_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        days = self.record.days(frame)
        if np.isnan(days).any():
            raise InputError(
                f"{np.isnan(days).sum()} of the new rows have no '{self.record.time}'."
            )
        self.check_history(frame)
        if (early := days < self.origin).any():
            raise InputError(
                f"ageing counts from the first reading, on {self.record.show([self.origin])[0]}. "
                f"Remove the earlier rows: {listing(self.record.show(days[early]))}."
            )
        return self._by_scenario(frame)

    def detached(self, rows: Rows) -> Rows:
        if rows.derived is not None:
            return rows
        given = rows.frame[list(self.record.columns.values())].rename(columns=AS_GIVEN.format)
        return replace(rows, derived=self._by_scenario(rows.frame).assign(**given))

    def for_rows(self, rows: Rows) -> pd.DataFrame:
        """If a load was changed after `detached`, assume that it has long had its new value."""
        factors = super().for_rows(rows)
        for name, column in self.record.columns.items():
            if AS_GIVEN.format(column) in factors:
                values, given = rows.frame[column].to_numpy(), factors[AS_GIVEN.format(column)]
                changed = np.isfinite(values) & (values != given.to_numpy())
                steady = self.steady(name, values, self.record.days(rows.frame))
                factors = factors.assign(
                    **{each: np.where(changed, steady[each], factors[each]) for each in steady}
                )
        return factors

    def check_history(self, frame: pd.DataFrame) -> None:
        for name, span in self.spans().items():
            if not (missing := self.record.missing(frame, name, span)):
                continue
            if span == 1:
                raise InputError(f"'{name}' is missing on {listing(missing)}. Fill it in.")
            raise InputError(
                f"the last {span} days need an unbroken record of '{name}', but it lacks "
                f"{listing(missing, most=31)}. Add rows for every date from {missing[0]} to "
                f"{missing[-1]}; they need no displacement."
            )

    def _water(self, levels: Floats) -> dict[str, Floats]:
        depth = np.maximum(levels - self.datum, 0)
        return {name: depth ** (k + 1) for k, name in enumerate(WATER[: 3 + self.arch])}

    def _by_scenario(self, frame: pd.DataFrame) -> pd.DataFrame:
        if not self.draws_on_other_rows:
            return self(frame)
        scenarios = self.record.scenarios(frame)
        factors = pd.concat(self(frame.iloc[rows]).set_axis(rows) for rows in scenarios)
        return factors[~factors.index.duplicated()].sort_index().set_axis(frame.index)


def season(days: Floats) -> tuple[Floats, ...]:
    """Sines and cosines with periods of a year and of half a year."""
    w = 2 * np.pi * days / YEAR
    return np.sin(w), np.cos(w), np.sin(2 * w), np.cos(2 * w)


@dataclass(frozen=True, kw_only=True)
class Htt(Hst, saved_as="Htt"):
    """The `hst` factors, plus trailing means of the air temperature and the water level."""

    name: ClassVar[str] = "htt"

    temperature: Annotated[str, "Column of the air temperature"]
    temperature_days: Annotated[Spans, MinLen(1), "Days in each mean of the temperature"] = (
        1,
        7,
        15,
        30,
        60,
        90,
    )
    level_days: Annotated[Spans, "Days in each mean of the water level"] = (7, 30)

    def spans(self) -> dict[str, int]:
        return super().spans() | {
            self.level: max(self.level_days, default=1),
            self.temperature: max(self.temperature_days),
        }

    def factors(self, frame: pd.DataFrame) -> dict[str, Floats]:
        levels = self.record.means(frame, self.level, self.level_days)
        temperatures = self.record.means(frame, self.temperature, self.temperature_days)
        return {
            **super().factors(frame),
            **{f"H {n}d": (mean - self.datum).clip(0) for n, mean in levels.items()},
            **{f"T {n}d": mean for n, mean in temperatures.items()},
        }

    def steady(self, name: str, values: Floats, days: Floats) -> dict[str, Floats]:
        if name == self.temperature:
            return {f"T {n}d": values for n in self.temperature_days}
        spans = self.level_days if name == self.level else ()
        means = {f"H {n}d": (values - self.datum).clip(0) for n in spans}
        return super().steady(name, values, days) | means


@dataclass(frozen=True, kw_only=True)
class Hstt(Hst, saved_as="Hstt"):
    """The `hst` factors, plus the air's departure from its season, felt with a delay."""

    name: ClassVar[str] = "hstt"

    temperature: Annotated[str, "Column of the air temperature"]
    delay: Annotated[
        Annotated[float, Ge(1), Le(3660)] | None,
        "Days that the concrete takes to respond; by default the best of 1 to 120 in validation",
    ] = None
    climate: Annotated[tuple[float, ...], INTERNAL] = (0.0,) * 5  # the air's mean, then its waves

    def spans(self) -> dict[str, int]:
        return super().spans() | {self.temperature: HISTORY_DAYS}

    def factors(self, frame: pd.DataFrame) -> dict[str, Floats]:
        return super().factors(frame) | {
            "T delayed": self._delayed_temperature(frame, self.delay or 1)
        }

    def steady(self, name: str, values: Floats, days: Floats) -> dict[str, Floats]:
        if name == self.temperature:
            return {"T delayed": values - self._seasonal_temperature(days)}
        return super().steady(name, values, days)

    def tuned(self, sample: Sample, folds: Folds) -> Self:
        frame = sample.data.frame
        training = frame.iloc[np.unique(np.concatenate([np.r_[fold] for fold in folds]))]
        air = self.record.current(training, self.temperature)
        climate = np.linalg.lstsq(_seasonal_design(self.record.days(training)), air)[0]
        fitted = replace(self, climate=tuple(climate.tolist()))
        if self.delay:
            return fitted
        others = np.column_stack(list(Hst.factors(self, frame).values()))

        def error(delay: float) -> float:
            X = np.column_stack([others, fitted._delayed_temperature(frame, delay)])
            # In logarithms, every point has the same say, whatever it measures.
            return sum(np.log(_scatter(X, sample.y, *fold) + 1e-12) for fold in folds)

        return replace(fitted, delay=float(min(DELAYS, key=error)))

    def definitions(self) -> tuple[Note, ...]:
        delayed = Note(
            "T delayed is the air's departure from its usual season, smoothed exponentially over "
            "{delay} days.",
            delay=f"{self.delay or 1:g}",
        )
        return (*super().definitions(), delayed)

    def choices(self) -> dict[str, float]:
        return {"delay": self.delay} if self.delay else {}

    def _delayed_temperature(self, frame: pd.DataFrame, delay: float) -> Floats:
        return self.record.delayed(frame, self.temperature, self._seasonal_temperature, delay)

    def _seasonal_temperature(self, days: Floats) -> Floats:
        return _seasonal_design(days) @ np.array(self.climate)


def _seasonal_design(days: Floats) -> Floats:
    return np.column_stack([np.ones(len(days)), *season(days)])


def _scatter(X: Floats, y: Floats, fitted: Ints, validated: Ints) -> float:
    """The deviation of a linear model's errors. Their mean is ignored: it comes from ageing."""
    X = (X - X[fitted].mean(axis=0)) / (X[fitted].std(axis=0) + 1e-12)
    weights = np.linalg.lstsq(X[fitted], y[fitted] - y[fitted].mean(), rcond=1e-10)[0]
    return float(np.std(y[validated] - X[validated] @ weights))


def dam_parts(factors: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    """Split each reading's displacement into water, temperature and ageing, by linear HST.

    Water and temperature are counted from their means, and ageing from the first reading.
    """
    frame = sample.data.frame
    tables = []
    for point, rows in sample.by_point().items():
        X, y = factors.iloc[rows], sample.y[rows]
        scaled = (X - X.mean()) / X.std(ddof=0).where(X.nunique() > 1, np.inf)
        terms = scaled * np.linalg.lstsq(scaled, y - y.mean(), rcond=1e-10)[0]
        water, season, ageing = (terms.filter(part).sum(axis=1) for part in (WATER, SEASON, AGEING))
        parts = {
            "point": point,
            "time": frame[sample.data.time].iloc[rows],
            "measured": y,
            "water": water,
            "temperature": season,
            "ageing": ageing - ageing.iloc[0],
            "constant": y.mean() + ageing.iloc[0],
        }
        tables.append(pd.DataFrame(parts))
    return pd.concat(tables, ignore_index=True)
