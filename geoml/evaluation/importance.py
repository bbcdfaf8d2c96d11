"""What a fitted model makes of one input: permutation importance and partial dependence."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoml.arrays import Floats

SHUFFLES = 5
GRID = 12

# Versions of one input's cells, as (versions, rows), to predictions of the same shape.
WhatIf = Callable[[NDArray[Any]], Floats]


def importance(
    what_if: WhatIf, cells: NDArray[Any], measured: Floats, classes: bool, rng: np.random.Generator
) -> float:
    """The rise in RMSE, or in the error rate, when the input is shuffled."""
    predicted = what_if(np.stack([cells, *(rng.permutation(cells) for _ in range(SHUFFLES))]))
    if classes:
        errors = np.mean(predicted != measured, axis=1)
    else:
        errors = np.sqrt(np.mean((predicted - measured) ** 2, axis=1))
    return float(errors[1:].mean() - errors[0])


def dependence(what_if: WhatIf, known: NDArray[Any], rows: int) -> tuple[NDArray[Any], Floats]:
    """Values across those `known` for the input, and each row's prediction at each value."""
    values, counts = np.unique(known, return_counts=True)
    if len(values) > GRID and known.dtype == object:
        values = values[np.sort(np.argsort(-counts, kind="stable")[:GRID])]
    elif len(values) > GRID:
        low, high = np.quantile(known, [0.02, 0.98])
        values = np.unique(np.linspace(low, high, GRID))
    return values, what_if(np.repeat(values[:, None], rows, axis=1))
