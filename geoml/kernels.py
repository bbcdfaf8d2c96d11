"""Kernels, and the distances that they are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.messages import InputError
from geoml.saveable import Saveable

KernelKind = Literal["gaussian", "laplacian", "matern", "polynomial", "linear"]

ROWS_AT_ONCE = 2048
LEAST_EXPONENT = -100  # exp of it is as good as 0, and keeps clear of slow subnormal numbers


def squared_distances(A: Floats, B: Floats) -> Floats:
    """The squared distance between each row of A and each of B, as (rows of A, rows of B)."""
    squares = A @ (-2 * B.T)
    squares += np.einsum("ij,ij->i", A, A)[:, None]
    squares += np.einsum("ij,ij->i", B, B)
    return np.maximum(squares, 0, out=squares)


def manhattan_distances(A: Floats, B: Floats) -> Floats:
    """Sums of absolute differences. Not SciPy's, whose import would slow every prediction."""
    total = np.zeros((len(A), len(B)))
    step = np.empty_like(total)
    for a, b in zip(A.T.copy(), B.T.copy(), strict=True):
        total += np.abs(np.subtract(a[:, None], b, out=step), out=step)
    return total


@dataclass(frozen=True)
class Kernel(Saveable, saved_as="Kernel"):
    """A kernel of `width` s, as Huang et al. (2012) define it: the Gaussian is exp(-d^2 / s).

    The Laplacian is exp(-|d|_1 / s), the Matern 3/2 has r = sqrt(3 d^2 / s), and the polynomial
    is (x.x' / s + offset)^degree. Called on A and B, it gives (rows of A, rows of B).
    """

    kind: KernelKind = "gaussian"
    width: float = 1.0
    degree: int = 3
    offset: float = 1.0

    def __call__(self, A: Floats, B: Floats) -> Floats:
        return self.of(self.pairs(A, B))

    def pairs(self, A: Floats, B: Floats) -> Floats:
        """The distances or products of all pairs of rows. They do not depend on the width."""
        if self.kind in ("gaussian", "matern"):
            return squared_distances(A, B)
        return manhattan_distances(A, B) if self.kind == "laplacian" else A @ B.T

    def of(self, pairs: Floats) -> Floats:
        """The kernel values for the result of `pairs`, in a new matrix."""
        match self.kind:
            case "gaussian" | "laplacian":
                values = pairs * (-1 / self.width)
                return np.exp(np.maximum(values, LEAST_EXPONENT, out=values), out=values)
            case "matern":
                return self.with_decline(pairs)[0]
            case "polynomial":
                return (pairs / self.width + self.offset) ** self.degree
            case "linear":
                return pairs.copy()

    def with_decline(self, distances: Floats) -> tuple[Floats, Floats]:
        """The values of a kernel of distance, and minus their derivatives by distance / width."""
        if self.kind != "matern":
            values = self.of(distances)
            return values, values
        r = np.sqrt(distances * (3 / self.width))
        decay = np.exp(-r)
        return (1 + r) * decay, 1.5 * decay


def usual_width(X: Floats) -> float:
    """Half the mean squared distance between rows. Searches for a width are centred on it."""
    return float(X.var(axis=0).sum()) or 1.0


def landmark_rows(rows: int, landmarks: int | None, seed: int) -> Ints:
    """Choose `landmarks` of the rows at random, in ascending order, or all if there are no more."""
    if landmarks is None or landmarks >= rows:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, landmarks, replace=False))


def inverse_root(K: Floats, cutoff: float) -> Floats:
    """R with R R' = pinv(K), which turns kernel values at landmarks into features (Nystrom).

    Eigenvalues below the share `cutoff` of the largest are rounding error, and are left out.
    """
    values, vectors = np.linalg.eigh(K)
    real = values >= min(cutoff * values[-1], values[-1])
    return vectors[:, real] / np.sqrt(np.maximum(values[real], np.finfo(float).tiny))


def moments(design: Callable[[Floats], Floats], X: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """D'D and D'Y for D = design(X), a few rows at a time to save memory."""
    gram, cross = np.zeros(1), np.zeros(1)
    for start in range(0, len(X), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        block = design(X[rows])
        gram, cross = gram + block.T @ block, cross + block.T @ Y[rows]
    return gram, cross


def check_rows(name: str, rows: int, most: int, remedy: str) -> None:
    """Refuse an exact kernel model, whose cost grows with the cube of the rows, past its limit."""
    if rows > most:
        raise InputError(
            f"{name} takes at most {most:,} training rows, and there are {rows:,}. {remedy}"
        )
