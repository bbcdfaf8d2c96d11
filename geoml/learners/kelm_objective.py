"""Validation errors of an exact KELM. At one width, one decomposition serves every ridge 1/C."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from geoml.arrays import Floats, Ints
from geoml.kernels import Kernel
from geoml.tuning.left_out import inverted, left_out_squares, small_blocks
from geoml.tuning.problem import Problem

# A kernel and some ridges, to the mean squared error with each.
Errors = Callable[[Kernel, Floats], Floats]

# A ridge below this share of the kernel matrix's trace is lost in rounding.
LEAST_RIDGE = 1e-14


def exact_errors(kind: Kernel, problem: Problem) -> Errors:
    """The errors of kernels of one kind, on distances that are computed once."""
    pairs, Y = kind.pairs(problem.X, problem.X), problem.Y
    blocks, folds = small_blocks(problem.validation), problem.validation.folds

    def errors(kernel: Kernel, ridges: Floats) -> Floats:
        K = kernel.of(pairs)
        lost = ridges < LEAST_RIDGE * np.trace(K)
        if blocks is not None:
            found = left_out_errors(K, Y, ridges, blocks)
        else:
            squares = [_fold_squares(K, Y, ridges, fitted, judged) for fitted, judged in folds]
            found = np.sum(squares, axis=0) / sum(Y[judged].size for _, judged in folds)
        return np.where(lost, np.inf, found)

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


def _fold_squares(K: Floats, Y: Floats, ridges: Floats, fitted: Ints, judged: Ints) -> Floats:
    weights = ridge_path(_part(K, fitted, fitted), Y[fitted], ridges)
    predicted = np.tensordot(_part(K, judged, fitted), weights, 1)
    return np.sum((predicted - Y[judged, None]) ** 2, axis=(0, 2))


def _part(K: Floats, rows: Ints, columns: Ints) -> Floats:
    return K.take(rows, axis=0).take(columns, axis=1)


def ridge_path(K: Floats, Y: Floats, ridges: Floats) -> Floats:
    """(K + ridge I)^-1 Y for each ridge, as (rows, ridges, outputs). K is overwritten.

    K = Q T Q' with T tridiagonal costs a third of an eigendecomposition, and leaves only a
    tridiagonal system for each ridge.
    """
    if len(K) == 1:
        return Y[:, None] / (K + ridges)[:, :, None]
    packed, diagonal, beside, tau, _ = lapack.dsytrd(K.T, lower=1, lwork=32 * len(K), overwrite_a=1)
    reflectors = np.asfortranarray(packed[1:, :-1])

    def rotated(B: Floats, how: str) -> Floats:
        """Q B or Q' B. Q leaves the first row alone."""
        workspace = 64 * (B.shape[1] + 65)
        return np.vstack([B[:1], lapack.dormqr("L", how, reflectors, tau, B[1:], workspace)[0]])

    right = rotated(Y, "T")
    solutions = [lapack.dptsv(diagonal + ridge, beside, right)[2:] for ridge in ridges]
    path = np.hstack([np.full_like(x, np.nan) if failed else x for x, failed in solutions])
    return rotated(path, "N").reshape(len(Y), len(ridges), -1)
