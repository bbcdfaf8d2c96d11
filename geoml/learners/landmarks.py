"""The landmark (Nystrom) form of kernel ridge regression, in time linear in the rows.

With m landmarks, a row has the features k(x, landmarks) K_mm^(-1/2), and these are fitted by ridge
regression. Only sums over rows are kept, so memory does not grow with the table.
"""

import numpy as np
from scipy import linalg

from geoml.arrays import Floats
from geoml.kernels import Kernel, inverse_root, moments
from geoml.learners.kelm_objective import Errors, ridge_path
from geoml.tuning.problem import FoldParts, Problem

CUTOFF = 1e-12  # of the largest eigenvalue of K_mm: a smaller one is rounding error


def landmark_weights(kernel: Kernel, centres: Floats, problem: Problem, ridge: float) -> Floats:
    """The weights of the kernels at the landmarks."""
    basis = inverse_root(kernel(centres, centres), CUTOFF)
    gram, size = _gram(kernel, centres, basis, problem.X, problem.Y), basis.shape[1]
    normal = gram[:size, :size] + ridge * np.eye(size)
    return basis @ linalg.lstsq(normal, gram[:size, size:], lapack_driver="gelsy")[0]


def landmark_errors(centres: Floats, problem: Problem) -> Errors:
    """Errors on the folds, which all share the landmarks."""
    parts, X, Y = FoldParts.of(problem), problem.X, problem.Y
    values = sum(Y[rows].size for _, rows in problem.validation.folds)

    def errors(kernel: Kernel, ridges: Floats) -> Floats:
        basis = inverse_root(kernel(centres, centres), CUTOFF)
        grams = np.array([_gram(kernel, centres, basis, X[rows], Y[rows]) for rows in parts.rows])
        squares = [
            _squares(
                np.tensordot(training, grams, 1), np.tensordot(validation, grams, 1), ridges, Y
            )
            for training, validation in zip(parts.training, parts.validation, strict=True)
        ]
        return np.sum(squares, axis=0) / values

    return errors


def _gram(kernel: Kernel, centres: Floats, basis: Floats, X: Floats, Y: Floats) -> Floats:
    """[F Y]'[F Y] for the features F."""
    gram, cross = moments(lambda rows: kernel(rows, centres) @ basis, X, Y)
    return np.block([[gram, cross], [cross.T, Y.T @ Y]])


def _squares(training: Floats, validation: Floats, ridges: Floats, Y: Floats) -> Floats:
    """Summed squared errors of one fold for each ridge, from the Gram matrices of its two sides."""
    size = len(training) - Y.shape[1]
    weights = ridge_path(training[:size, :size].copy(), training[:size, size:], ridges)
    pulls = np.tensordot(validation[:size, :size], weights, 1) - 2 * validation[:size, None, size:]
    return np.sum(weights * pulls, axis=(0, 2)) + np.trace(validation[size:, size:])
