"""Statistics of the values up to each row of a record, which no later row affects."""

import numpy as np

from geoml.arrays import Floats, Mask

LONGEST_BLOCK = 300  # in memories: exp(300) leaves a float ample room


def fading_sums(values: Floats | Mask, clock: Floats) -> Floats:
    """For each row, the sum of the rows up to it, each times exp(-its age on the clock).

    `values` is (rows, ...), and `clock` (rows,) never runs back.
    """
    sums = np.empty(values.shape)
    start = 0
    while start < len(values):
        stop = int(np.searchsorted(clock, clock[start] + LONGEST_BLOCK, side="right"))
        growth = np.exp(clock[start:stop] - clock[start]).reshape(-1, *[1] * (values.ndim - 1))
        block = np.multiply(values[start:stop], growth, out=sums[start:stop])
        if start:
            block[0] += sums[start - 1] * np.exp(clock[start - 1] - clock[start])
        np.cumsum(block, axis=0, out=block)
        block /= growth
        start = stop
    return sums


def fading_mean(values: Floats, memory: float) -> Floats:
    """The mean of the values so far, with a memory of so many rows. NaN is passed over."""
    known = np.isfinite(values)
    tallies = np.column_stack([np.where(known, values, 0), known])
    sums, counts = fading_sums(tallies, np.arange(len(values)) / memory).T
    return sums / np.where(counts > 0, counts, np.nan)
