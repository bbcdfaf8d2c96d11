"""The validation errors of an exact KELM.

At one kernel width, one decomposition serves every ridge 1/C. On folds it is K = Q T Q' with T
tridiagonal, which leaves only a tridiagonal system to solve for each ridge.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from geoml.arrays import Floats, Ints
from geoml.kernels import Kernel
from geoml.tuning.problem import Problem, inverted, left_out_squares, small_blocks

# A function of a kernel and some ridges, which gives the mean squared error with each ridge.
Errors = Callable[[Kernel, Floats], Floats]

# A ridge below this share of the kernel matrix's trace is lost in rounding.
LEAST_RIDGE = 1e-14
# On fewer rows, the steps of Lanczos's reduction cost more in Python than they save in arithmetic.
FEWEST_LANCZOS_ROWS = 300


def exact_errors(kind: Kernel, problem: Problem) -> Errors:
    """The errors of kernels of one kind, on distances that are computed once."""
    pairs, blocks = kind.pairs(problem.X, problem.X), small_blocks(problem.validation)
    on_folds = FoldErrors(pairs, problem)

    def errors(kernel: Kernel, ridges: Floats) -> Floats:
        found = np.full(len(ridges), np.inf)
        kept = ridges >= LEAST_RIDGE * kernel.of(pairs.diagonal()).sum()
        if kept.any() and blocks is not None:
            found[kept] = left_out_errors(kernel.of(pairs), problem.Y, ridges[kept], blocks)
        elif kept.any():
            found[kept] = on_folds(kernel, ridges[kept])
        return found

    return errors


def left_out_errors(K: Floats, Y: Floats, ridges: Floats, blocks: list[Ints]) -> Floats:
    """With G = (K + ridge I)^-1, block V left out has the residuals (G_VV)^-1 (G Y)_V."""
    eigenvalues, Q = linalg.eigh(K, driver="evd", check_finite=False)
    shrink = 1 / (np.maximum(eigenvalues, 0) + ridges[:, None])
    weights = np.stack([(shrink * column) @ Q.T for column in Y.T @ Q], axis=-1)
    squares = np.zeros(len(ridges))
    for rows in blocks:
        parts = Q[rows]
        # One row of every G_VV at a time, which keeps the workspace to the size of Q.
        G = [np.tensordot(shrink, parts * parts[:, [i]], (1, 2)) for i in range(rows.shape[1])]
        squares += left_out_squares(inverted(np.stack(G, axis=-1)), weights[:, rows])
    return squares / Y.size


class FoldErrors:
    """Errors on the validation rows of the problem's folds, from the distances of all its rows."""

    def __init__(self, pairs: Floats, problem: Problem) -> None:
        self.pairs, self.Y, self.folds = pairs, problem.Y, problem.validation.folds
        # Lanczos's reduction was too slow at this width, and a narrower kernel needs more steps.
        self.too_narrow = 0.0

    def __call__(self, kernel: Kernel, ridges: Floats) -> Floats:
        squares = np.zeros(len(ridges))
        for training, held in self.folds:
            K, across = (kernel.of(_part(self.pairs, rows, training)) for rows in (training, held))
            predicted = self._predicted(K, across, self.Y[training], ridges, kernel.width)
            squares += np.sum((predicted - self.Y[held, None]) ** 2, axis=(0, 2))
        return squares / sum(self.Y[held].size for _, held in self.folds)

    def _predicted(
        self, K: Floats, across: Floats, Y: Floats, ridges: Floats, width: float
    ) -> Floats:
        """Predictions for the validation rows, as (rows, ridges, outputs)."""
        if Y.shape[1] == 1 and len(K) >= FEWEST_LANCZOS_ROWS and width > self.too_narrow:
            if factors := lanczos_path(K, Y[:, 0], ridges):
                return np.linalg.multi_dot([across, *factors])[..., None]
            self.too_narrow = width
        return np.tensordot(across, ridge_path(K, Y, ridges), 1)


def _part(matrix: Floats, rows: Ints, columns: Ints) -> Floats:
    """A submatrix. It is not copied if its rows and columns are consecutive, as in a time split."""
    for axis, wanted in enumerate((rows, columns)):
        if np.all(np.diff(wanted) == 1):
            run = slice(wanted[0], wanted[-1] + 1)
            matrix = matrix[:, run] if axis else matrix[run]
        else:
            matrix = matrix.take(wanted, axis)
    return matrix


# Lanczos stops at this relative residual. Validation errors then match a direct solution to 1e-5.
RESIDUAL = 1e-7


def ridge_path(K: Floats, Y: Floats, ridges: Floats) -> Floats:
    """The weights as (rows, ridges, outputs), by Householder's reduction. K is overwritten."""
    if len(K) == 1:
        return Y[:, None] / (K + ridges)[:, :, None]
    packed, diagonal, beside, tau, _ = lapack.dsytrd(K.T, lower=1, lwork=16 * len(K), overwrite_a=1)
    reflectors = np.asfortranarray(packed[1:, :-1])

    def rotated(B: Floats, how: str) -> Floats:
        """Q B or Q' B. Q leaves the first row alone."""
        # The least workspace keeps LAPACK from forming blocks, which pay only on many columns.
        workspace = B.shape[1] if how == "T" else 64 * (B.shape[1] + 65)
        return np.vstack([B[:1], lapack.dormqr("L", how, reflectors, tau, B[1:], workspace)[0]])

    path = _tridiagonal_path(diagonal, beside, rotated(Y, "T"), ridges)
    return rotated(path, "N").reshape(len(Y), len(ridges), -1)


def lanczos_path(K: Floats, y: Floats, ridges: Floats) -> tuple[Floats, Floats] | None:
    """(Q, Z) such that Q Z is the (rows, ridges) weights for one output, by Lanczos's reduction.

    It builds Q a column at a time, and stops when the smallest ridge is solved: after about as many
    steps as K has eigenvalues above that ridge, which for a wide kernel is few. Past half the rows
    Householder's reduction is quicker, and the answer is None.
    """
    most, length, least_ridge = len(K) // 2, np.linalg.norm(y), ridges.min()
    if not length:
        return None
    Q, diagonal, beside = np.empty((most + 1, len(K))), np.empty(most), np.empty(most)
    Q[0], residual, pivot, step = y / length, 1.0, 1.0, 0.0
    for k in range(most):
        new = blas.dsymv(1.0, K.T, Q[k], -step, Q[max(k - 1, 0)], lower=1)
        diagonal[k] = new @ Q[k]
        new -= diagonal[k] * Q[k]
        new -= (Q[: k + 1] @ new) @ Q[: k + 1]  # or rounding would bring earlier columns back
        pivot = diagonal[k] + least_ridge - step**2 / pivot
        beside[k] = step = np.sqrt(new @ new)
        residual *= step / pivot
        if abs(residual) < RESIDUAL:
            right = length * np.eye(k + 1, 1)
            return Q[: k + 1].T, _tridiagonal_path(diagonal[: k + 1], beside[:k], right, ridges)
        np.divide(new, step, out=Q[k + 1])
    return None


def _tridiagonal_path(diagonal: Floats, beside: Floats, right: Floats, ridges: Floats) -> Floats:
    """(T + ridge I)^-1 right for each ridge, side by side. NaN if rounding defeats a ridge."""
    # One call solves them all, as the unconnected stretches of one long system.
    diagonals, besides = (diagonal + ridges[:, None]).ravel(), np.append(beside, 0)
    if len(diagonals) == 1:
        return right / diagonals
    besides, rights = np.tile(besides, len(ridges))[:-1], np.tile(right, (len(ridges), 1))
    *_, path, failed = lapack.dptsv(diagonals, besides, rights)
    path = path.reshape(len(ridges), *right.shape).swapaxes(0, 1).reshape(len(right), -1)
    return path * np.nan if failed else path
