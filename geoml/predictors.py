"""The few forms that every fitted model takes. Each maps (rows, inputs) to (rows, outputs).

NumPy alone evaluates them, so a saved model outlives upgrades of the libraries that fitted it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.kernels import Kernel
from geoml.stored import Stored

CELLS_AT_ONCE = 2_000_000


class Predictor(Stored, ABC):
    @abstractmethod
    def __call__(self, X: Floats) -> Floats: ...


def in_blocks(function: Callable[[Floats], Floats], X: Floats, cells_a_row: int) -> Floats:
    """Apply a function to a few rows at a time, so that its workspace stays small."""
    step = max(1, CELLS_AT_ONCE // max(1, cells_a_row))
    return np.concatenate([function(X[i : i + step]) for i in range(0, max(1, len(X)), step)])


@dataclass(frozen=True)
class Chain(Predictor):
    steps: tuple[Predictor, ...]

    def __call__(self, X: Floats) -> Floats:
        for step in self.steps:
            X = step(X)
        return X


@dataclass(frozen=True)
class WeightedSum(Predictor):
    parts: tuple[Predictor, ...]
    weights: tuple[float, ...]

    def __call__(self, X: Floats) -> Floats:
        terms = [weight * part(X) for part, weight in zip(self.parts, self.weights, strict=True)]
        return np.sum(terms, axis=0)


@dataclass(frozen=True)
class Columns(Predictor):
    kept: Ints

    def __call__(self, X: Floats) -> Floats:
        return X[:, self.kept]


@dataclass(frozen=True)
class Rescale(Predictor):
    """(x - centre) * factor + offset, column by column."""

    centre: Floats | float = 0.0
    factor: Floats | float = 1.0
    offset: Floats | float = 0.0

    def __call__(self, X: Floats) -> Floats:
        return (X - self.centre) * self.factor + self.offset


@dataclass(frozen=True)
class Piecewise(Predictor):
    """For each column, a broken line through (knots, levels) that is flat beyond its ends."""

    knots: tuple[Floats, ...]
    levels: tuple[Floats, ...]

    def __call__(self, X: Floats) -> Floats:
        lines = zip(X.T, self.knots, self.levels, strict=True)
        return np.column_stack([np.interp(x, knots, levels) for x, knots, levels in lines])


@dataclass(frozen=True)
class Activation(Predictor):
    kind: Literal["sigmoid", "tanh", "exp"]

    def __call__(self, X: Floats) -> Floats:
        if self.kind == "sigmoid":
            return 0.5 + 0.5 * np.tanh(0.5 * X)  # this form cannot overflow
        return np.tanh(X) if self.kind == "tanh" else np.exp(X)


@dataclass(frozen=True)
class Affine(Predictor):
    weights: Floats  # (inputs, outputs)
    offset: Floats | float = 0.0

    def __call__(self, X: Floats) -> Floats:
        return X @ self.weights + self.offset


@dataclass(frozen=True)
class KernelExpansion(Predictor):
    kernel: Kernel
    centres: Floats
    weights: Floats  # (centres, outputs)
    offset: Floats | float = 0.0

    def __call__(self, X: Floats) -> Floats:
        def block(rows: Floats) -> Floats:
            return self.kernel(rows, self.centres) @ self.weights + self.offset

        return in_blocks(block, X, len(self.centres))
