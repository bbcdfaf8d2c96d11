"""Parting rows so that tied ones stay together."""

import numpy as np

from geoml.arrays import Floats, Ints


def shuffled_ranks(ties: Ints, classes: Floats | None, rng: np.random.Generator) -> Ints:
    """Each row's place in a random order of the ties. Any stretch of it is stratified."""
    _, first, unit, sizes = np.unique(
        ties, return_index=True, return_inverse=True, return_counts=True
    )
    strata = np.zeros(len(first)) if classes is None else classes[first]
    place = np.empty(len(first))
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        ends = np.cumsum(sizes[members])
        place[members] = (ends - rng.random() * sizes[members]) / ends[-1]
    return place.argsort().argsort()[unit]


def file_ranks(ties: Ints) -> Ints:
    """Each row's place when the ties are ordered by their first row."""
    _, first, unit = np.unique(ties, return_index=True, return_inverse=True)
    return first.argsort().argsort()[unit]


def slices(ranks: Ints, count: int) -> list[tuple[Ints, Ints]]:
    """(Other rows, slice) for up to `count` slices of the order, as even as the ties allow."""
    ends = np.cumsum(np.bincount(ranks))
    count = min(count, len(ends))
    cuts = [0]
    for k in range(1, count):
        nearest = int(np.abs(ends - k * len(ranks) / count).argmin()) + 1
        cuts.append(min(max(nearest, cuts[-1] + 1), len(ends) - (count - k)))
    fold = np.searchsorted(cuts, ranks, side="right") - 1
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]
