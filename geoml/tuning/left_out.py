"""Closed-form left-out errors of a ridge model, by single rows or by whole blocks."""

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.tuning.problem import Validation

# Beyond these the folds are cheaper, and judge about as well.
MOST_ROWS = 2000
LARGEST_BLOCK = 16


def small_blocks(validation: Validation) -> list[Ints] | None:
    """For each size of block a (blocks, size) array of rows, or None if the folds must judge."""
    if validation.blocks is None or len(validation.blocks) > MOST_ROWS:
        return None
    _, labels, counts = np.unique(validation.blocks, return_inverse=True, return_counts=True)
    if len(counts) < 2 or counts.max() > LARGEST_BLOCK:
        return None
    rows = np.argsort(labels, kind="stable")
    sizes = counts[labels[rows]]
    return [rows[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def left_out_squares(matrices: Floats, residuals: Floats) -> Floats:
    """For each candidate, the sum over blocks of |M^-1 r|^2.

    `matrices` is (candidates, blocks, size, size); `residuals` (candidates, blocks, size, outputs).
    """
    single = matrices.shape[-1] == 1
    errors = residuals / matrices if single else np.linalg.solve(matrices, residuals)
    errors = errors.reshape(len(errors), -1)
    return np.vecdot(errors, errors)
