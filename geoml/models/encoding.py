"""Typed columns to a matrix of numbers, and the ranges that the training rows spanned."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints, Mask
from geoml.data.profile import size_gap
from geoml.saveable import Saveable

# Numbers as floats with NaN for a gap; categories as objects with "" for a gap.
Inputs = dict[str, NDArray[Any]]
# A new value may exceed the training range by 1% of its width, to allow for rounding (12.04 beside
# 12.0). That slack is at most 5% of the end's own value, since a permeability spans many decades.
ROUNDING, MOST_ROUNDING = 0.01, 0.05


def as_inputs(frame: pd.DataFrame) -> Inputs:
    return {
        str(name): cells.to_numpy(float)
        if cells.dtype.kind in "fiub"
        else cells.to_numpy(object, na_value="")
        for name, cells in frame.items()
    }


def take(inputs: Inputs, rows: Ints) -> Inputs:
    return {name: cells[rows] for name, cells in inputs.items()}


def gaps(cells: NDArray[Any]) -> Mask:
    return cells == "" if cells.dtype == object else np.isnan(cells)


@dataclass(frozen=True)
class NumberColumn(Saveable, saved_as="NumberColumn"):
    """The distribution of a numeric input in the training rows. A gap is filled with its median."""

    median: float
    low: float
    high: float
    deciles: tuple[float, ...] = ()  # the nine between `low` and `high`
    gap: tuple[float, ...] = ()  # a wide stretch without any value, as between bar and kPa

    @classmethod
    def fit(cls, known: Floats) -> Self:
        ordered = np.sort(known) if len(known) else np.zeros(1)
        low, *deciles, high = ordered[np.arange(11) * (len(ordered) - 1) // 10].tolist()
        return cls(float(np.median(ordered)), low, high, tuple(deciles), size_gap(ordered))

    def encode(self, cells: Floats) -> Floats:
        return np.where(np.isnan(cells), self.median, cells)[:, None]

    def accepted(self) -> tuple[float, float]:
        """The training range, widened by as much as rounding could move its ends."""
        ends = np.array([self.low, self.high])
        slack = np.minimum(ROUNDING * np.ptp(ends), MOST_ROUNDING * np.abs(ends))
        low, high = ends + [-1, 1] * (slack + 1e-9 * np.abs(ends).max())
        return float(low), float(high)

    def outside(self, cells: Floats) -> Mask:
        low, high = self.accepted()
        is_between = (cells > self.gap[0]) & (cells < self.gap[1]) if self.gap else False
        return (cells < low) | (cells > high) | is_between

    def at(self, shares: Floats) -> Floats:
        """The quantiles of the training rows at these shares."""
        knots = [self.low, *(self.deciles or [self.median]), self.high]
        return np.interp(shares, np.linspace(0, 1, len(knots)), knots)


@dataclass(frozen=True)
class CategoryColumn(Saveable, saved_as="CategoryColumn"):
    """One-hot coding. A gap or an unseen category gets each category's share in training."""

    categories: tuple[str, ...]
    shares: Floats

    def encode(self, cells: NDArray[Any]) -> Floats:
        indicators = cells[:, None] == np.array(self.categories, object)
        return np.where(indicators.any(axis=1, keepdims=True), indicators, self.shares)

    def outside(self, cells: NDArray[Any]) -> Mask:
        return ~np.isin(cells, np.array(["", *self.categories], object))

    def at(self, shares: Floats) -> NDArray[Any]:
        """The categories in turn, as the shares go from 0 to 1."""
        categories = np.array(self.categories or [""], object)
        return categories[(shares * len(categories)).astype(int).clip(0, len(categories) - 1)]


@dataclass(frozen=True)
class Encoder(Saveable, saved_as="Encoder"):
    columns: dict[str, NumberColumn | CategoryColumn]

    @classmethod
    def fit(cls, inputs: Inputs) -> "Encoder":
        return cls({name: _fit_column(cells[~gaps(cells)]) for name, cells in inputs.items()})

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(
            label
            for name, column in self.columns.items()
            for label in (
                [f"{name}={category}" for category in column.categories]
                if isinstance(column, CategoryColumn)
                else [name]
            )
        )

    def __call__(self, inputs: Inputs) -> Floats:
        return np.hstack([column.encode(inputs[name]) for name, column in self.columns.items()])


def _fit_column(known: NDArray[Any]) -> NumberColumn | CategoryColumn:
    if known.dtype == object:
        categories, counts = np.unique(known, return_counts=True)
        return CategoryColumn(tuple(categories), counts / max(1, len(known)))
    return NumberColumn.fit(known)


def spread_over(columns: Mapping[str, NumberColumn | CategoryColumn], count: int) -> Inputs:
    """Make up `count` rows that cover each column's training values evenly: a Latin hypercube."""
    rng, shares = np.random.default_rng(0), np.linspace(0, 1, count)
    return {name: column.at(rng.permutation(shares)) for name, column in columns.items()}
