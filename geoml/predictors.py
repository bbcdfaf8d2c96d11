"""The building blocks of every fitted model. Each maps (rows, inputs) to (rows, outputs).

NumPy alone evaluates them, so a saved model outlives upgrades of the libraries that fitted it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints
from geoml.kernels import Kernel
from geoml.saveable import Saveable

CELLS_AT_ONCE = 2_000_000  # numbers in a workspace: 16 MB
CELLS_IN_CACHE = 100_000  # a kernel makes many passes, which are quicker in the CPU cache
LEVELS_AT_ONCE = 4  # of trees, before the rows that have reached a leaf are set aside

# The operations that a formula may use. Angles are in radians.
OPERATIONS: dict[str, np.ufunc] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": np.power,
    "negative": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "ln": np.log,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "atan": np.arctan,
    "tanh": np.tanh,
    "min": np.minimum,
    "max": np.maximum,
}


class Predictor(Saveable, ABC):
    """A fitted function from (rows, inputs) to (rows, outputs)."""

    @abstractmethod
    def __call__(self, X: Floats) -> Floats: ...


def in_blocks(
    function: Callable[[Floats], Floats], X: Floats, cells_a_row: int, cells: int = CELLS_AT_ONCE
) -> Floats:
    """Apply a function to a few rows at a time, so that its workspace stays small."""
    step = max(1, cells // max(1, cells_a_row))
    return np.concatenate([function(X[i : i + step]) for i in range(0, max(1, len(X)), step)])


@dataclass(frozen=True)
class Chain(Predictor, saved_as="Chain"):
    """Predictors in turn, each taking the outputs of the one before."""

    steps: tuple[Predictor, ...]

    def __call__(self, X: Floats) -> Floats:
        for step in self.steps:
            X = step(X)
        return X


@dataclass(frozen=True)
class WeightedSum(Predictor, saved_as="WeightedSum"):
    """A blend of predictors that take the same inputs."""

    parts: tuple[Predictor, ...]
    weights: tuple[float, ...]

    def __call__(self, X: Floats) -> Floats:
        terms = [weight * part(X) for part, weight in zip(self.parts, self.weights, strict=True)]
        return np.sum(terms, axis=0)


def sum_of(*parts: Predictor) -> Predictor:
    return parts[0] if len(parts) == 1 else WeightedSum(parts, (1.0,) * len(parts))


@dataclass(frozen=True)
class Columns(Predictor, saved_as="Columns"):
    """Some of the inputs, by position."""

    kept: Ints

    def __call__(self, X: Floats) -> Floats:
        return X[:, self.kept]


@dataclass(frozen=True)
class Rescale(Predictor, saved_as="Rescale"):
    """(x - centre) * factor + offset, column by column."""

    centre: Floats | float = 0.0
    factor: Floats | float = 1.0
    offset: Floats | float = 0.0

    def __call__(self, X: Floats) -> Floats:
        return (X - self.centre) * self.factor + self.offset


@dataclass(frozen=True)
class Piecewise(Predictor, saved_as="Piecewise"):
    """For each column, a broken line through (knots, levels) that is flat beyond its ends."""

    knots: tuple[Floats, ...]
    levels: tuple[Floats, ...]

    def __call__(self, X: Floats) -> Floats:
        lines = zip(X.T, self.knots, self.levels, strict=True)
        return np.column_stack([np.interp(x, knots, levels) for x, knots, levels in lines])


@dataclass(frozen=True)
class Activation(Predictor, saved_as="Activation"):
    """A function of each value, or for softmax, of each row."""

    kind: Literal["sigmoid", "tanh", "exp", "softmax"]

    def __call__(self, X: Floats) -> Floats:
        if self.kind == "softmax":
            odds = np.exp(X - X.max(axis=1, keepdims=True))
            return odds / odds.sum(axis=1, keepdims=True)
        if self.kind == "sigmoid":
            return 0.5 + 0.5 * np.tanh(0.5 * X)  # this form cannot overflow
        return np.tanh(X) if self.kind == "tanh" else np.exp(X)


@dataclass(frozen=True)
class Norm(Predictor, saved_as="Norm"):
    """The Euclidean length of each row."""

    def __call__(self, X: Floats) -> Floats:
        return np.linalg.norm(X, axis=1, keepdims=True)


@dataclass(frozen=True)
class Steps(Predictor, saved_as="Steps"):
    """A step function of one input. After passing k of the cuts, it gives row k of `levels`."""

    cuts: Floats  # ascending
    levels: Floats  # (cuts + 1, outputs)

    def __call__(self, X: Floats) -> Floats:
        return self.levels[np.searchsorted(self.cuts, X[:, 0], side="right")]


@dataclass(frozen=True)
class Affine(Predictor, saved_as="Affine"):
    """X weights + offset: a linear model, or a layer of a network."""

    weights: Floats  # (inputs, outputs)
    offset: Floats | float = 0.0

    def __call__(self, X: Floats) -> Floats:
        return X @ self.weights + self.offset


@dataclass(frozen=True)
class KernelExpansion(Predictor, saved_as="KernelExpansion"):
    """A weighted sum of kernels, one at each centre, plus an offset."""

    kernel: Kernel
    centres: Floats  # (centres, inputs)
    weights: Floats  # (centres, outputs)
    offset: Floats | float = 0.0

    def __call__(self, X: Floats) -> Floats:
        def block(rows: Floats) -> Floats:
            return self.kernel(rows, self.centres) @ self.weights + self.offset

        return in_blocks(block, X, len(self.centres), CELLS_IN_CACHE)


@dataclass(frozen=True)
class Trees(Predictor, saved_as="Trees"):
    """The sum of decision trees, whose nodes are numbered in one sequence."""

    roots: NDArray[np.int32]  # (trees,): the first node of each
    columns: NDArray[np.int32]  # the input that each node tests; negative at a leaf
    thresholds: Floats
    children: NDArray[np.int32]  # (nodes, 2): up to the threshold, and above it
    values: Floats  # (nodes, outputs)
    single_precision: bool = True  # round the inputs first, as scikit-learn and XGBoost do

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(self._sum, X, 4 * len(self.roots), CELLS_IN_CACHE)

    @cached_property
    def _branches(self) -> tuple[Ints, Floats, Ints]:
        """Columns, thresholds and children by twice a node's number. A leaf leads to itself."""
        is_leaf, own = self.columns < 0, np.arange(len(self.columns))
        children = np.where(is_leaf[:, None], own[:, None], self.children)
        columns = np.where(is_leaf, 0, self.columns).astype(np.intp)
        return columns.repeat(2), self.thresholds.repeat(2), 2 * children.ravel()

    def _sum(self, X: Floats) -> Floats:
        cells = X.astype(np.float32 if self.single_precision else float).astype(float).ravel()
        columns, thresholds, children = self._branches
        at = ends = np.repeat(2 * self.roots.astype(np.intp), len(X))
        starts = np.tile(np.arange(len(X)) * X.shape[1], len(self.roots))
        moving = np.arange(len(at))
        while len(moving):
            for _ in range(LEVELS_AT_ONCE):
                above = cells.take(starts + columns.take(at)) > thresholds.take(at)
                at = children.take(at + above)
            ends[moving] = at
            going = np.flatnonzero(children.take(at) != at)
            moving, at, starts = moving.take(going), at.take(going), starts.take(going)
        shape = len(self.roots), len(X), self.values.shape[1]
        return self.values.take(ends >> 1, axis=0).reshape(shape).sum(axis=0)


@dataclass(frozen=True)
class Constant(Predictor, saved_as="Constant"):
    """One number, whatever the inputs."""

    value: float

    def __call__(self, X: Floats) -> Floats:
        return np.full((len(X), 1), self.value)


@dataclass(frozen=True)
class Input(Predictor, saved_as="Input"):
    """The one input at this position."""

    column: int

    def __call__(self, X: Floats) -> Floats:
        return X[:, [self.column]]


@dataclass(frozen=True)
class Operation(Predictor, saved_as="Operation"):
    """A step of a formula. Each argument is another step, a `Constant` or an `Input`.

    Where a step or any of its arguments has no finite value, it gives NaN.
    """

    function: str  # a key of OPERATIONS
    arguments: tuple[Predictor, ...]

    def __post_init__(self) -> None:
        if self.function not in OPERATIONS or len(self.arguments) != OPERATIONS[self.function].nin:
            raise ValueError(f"no operation '{self.function}' takes {len(self.arguments)} values")

    def __call__(self, X: Floats) -> Floats:
        arguments = [argument(X) for argument in self.arguments]
        with np.errstate(all="ignore"):
            values = OPERATIONS[self.function](*arguments)
        return np.where(np.isfinite([values, *arguments]).all(axis=0), values, np.nan)
