"""How a model uses one input: permutation importance and partial dependence."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoml.arrays import Floats

SHUFFLES = 5  # averaged, to steady the rise in error
GRID = 12  # values along a curve of partial dependence
SPAN = (0.02, 0.98)  # the quantiles that the curve runs between, so that no outlier stretches it

# Predicts with one input's column replaced: takes (replacements, rows), and returns that shape.
WhatIf = Callable[[NDArray[Any]], Floats]


def importance(
    what_if: WhatIf, column: NDArray[Any], measured: Floats, classes: bool, rng: np.random.Generator
) -> float:
    """The rise in RMSE, or in the error rate, when the input is shuffled."""
    predicted = what_if(np.stack([column, *(rng.permutation(column) for _ in range(SHUFFLES))]))
    if classes:
        errors = np.mean(predicted != measured, axis=1)
    else:
        errors = np.sqrt(np.mean((predicted - measured) ** 2, axis=1))
    return float(errors[1:].mean() - errors[0])


def dependence(what_if: WhatIf, known: NDArray[Any], rows: int) -> tuple[NDArray[Any], Floats]:
    """Set the input to one value in all `rows`, for a range of values, and predict each time.

    `known` holds the input's values in the data; of categories, the commonest are tried. Returns
    the values, and the predictions as (values, rows).
    """
    values, counts = np.unique(known, return_counts=True)
    if len(values) > GRID and known.dtype == object:
        values = values[np.sort(np.argsort(-counts, kind="stable")[:GRID])]
    elif len(values) > GRID:
        low, high = np.quantile(known, SPAN)
        values = np.unique(np.linspace(low, high, GRID))
    return values, what_if(np.repeat(values[:, None], rows, axis=1))
