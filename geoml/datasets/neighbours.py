"""Whether rows that are next to each other in a file are alike, as along a tunnel."""

import numpy as np

from geoml.arrays import Floats

LEAST_ROWS = 20
LEAST_LIKENESS = 0.2  # of the target
SLOW, VERY_SLOW = 0.55, 0.75  # the likeness of inputs


def neighbours_alike(X: Floats, y: Floats, classes: bool) -> bool:
    """True if neighbours resemble each other in both target and inputs, beyond mere sorting.

    Then a shuffled split tests a model on near copies of its training rows. Likeness is the
    correlation of ranks between each row and the next. It must be large enough to matter and,
    at three standard errors, unlikely by chance. `X` may have gaps.
    """
    count = len(y)
    if count < LEAST_ROWS or not X.size or _is_sorted(y):
        return False
    inputs = _ranks(X)
    inputs = inputs[:, inputs.any(axis=0)]
    target = y[:, None] == np.unique(y) if classes else _ranks(y[:, None])
    keys = np.array([_is_sorted(column) for column in inputs.T], bool)
    if keys.all():
        return False
    order = _what_sorting_explains(inputs[:, keys])
    target = target - target.mean(axis=0)
    likeness = _covariance(_without(order, target)).sum() / (target**2).sum()
    if likeness < max(LEAST_LIKENESS, 3 / np.sqrt(count)):
        return False
    left = _without(order, inputs[:, ~keys])
    # A model recognises a place by one input that changes very slowly, or by several slow ones.
    each = np.sort(_covariance(left) / ((left**2).sum(axis=0) + 1e-9))
    return bool(each[-1] > VERY_SLOW or each[len(each) // 2 :].mean() > SLOW)


def _ranks(X: Floats) -> Floats:
    """Ranks about zero, with ties sharing theirs and gaps in the middle."""
    ranks = np.zeros(X.shape)
    for j, column in enumerate(X.T):
        known = np.isfinite(column)
        _, position, counts = np.unique(column[known], return_inverse=True, return_counts=True)
        ranks[known, j] = (counts.cumsum() - counts / 2)[position] - known.sum() / 2
    return ranks


def _is_sorted(values: Floats) -> bool:
    """Monotonic or, as for classes in any order, with each of a few values in one run."""
    steps = np.diff(values)
    runs, distinct = np.count_nonzero(steps) + 1, len(np.unique(values))
    if distinct == 2 and runs == 3:  # the indicator of a category in the middle
        return True
    return bool((steps >= 0).all() or (steps <= 0).all() or runs == distinct <= len(values) / 4)


def _what_sorting_explains(keys: Floats) -> Floats:
    """An orthonormal basis for smooth functions of the columns by which rows are sorted."""
    count = len(keys)
    basis = [np.ones((count, 1))]
    for key in keys.T:
        values, position = np.unique(key, return_inverse=True)
        degree = min(len(values) - 1, count // 10, 12)
        scaled = (values / np.abs(values).max())[position]
        basis.append(np.polynomial.legendre.legvander(scaled, degree)[:, 1:])
    vectors, sizes, _ = np.linalg.svd(np.hstack(basis), full_matrices=False)
    return vectors[:, sizes > 1e-9 * sizes[0]]


def _without(basis: Floats, columns: Floats) -> Floats:
    return columns - basis @ (basis.T @ columns)


def _covariance(columns: Floats) -> Floats:
    """Of each row with the next, as a sum of products."""
    return (columns[1:] * columns[:-1]).sum(axis=0)
