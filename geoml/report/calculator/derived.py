"""Finding the inputs that follow from two others, such as SCF = σθ/σc, which nobody need type."""

import numpy as np
import pandas as pd

from geoml.arrays import Floats

# scripts/predict.js has the same formulas under the same keys.
FORMULAS = {
    "a / b": lambda a, b: a / b,
    "a − b": lambda a, b: a - b,
    "a × b": lambda a, b: a * b,
    "(a − b) / (a + b)": lambda a, b: (a - b) / (a + b),
}
FEWEST_ROWS, MOST_ROWS, MOST_INPUTS = 10, 100, 30  # the search grows with the cube of the inputs
ROUNDING = 0.02  # the share of its value by which a typed result may differ from the exact one
AGREEING = 0.9  # the share of rows that must fit; published tables have misprints


def derived_inputs(inputs: pd.DataFrame) -> dict[str, tuple[str, str, str]]:
    """By input: its formula, and the two earlier inputs from which the training rows got it."""
    numbers = inputs.select_dtypes("number").iloc[:, :MOST_INPUTS]
    numbers = numbers.sample(min(len(numbers), MOST_ROWS), random_state=0)
    found: dict[str, tuple[str, str, str]] = {}
    for j, name in enumerate(numbers.columns):
        sources = numbers.columns[:j].drop(list(found))
        X = numbers[sources].to_numpy()
        for formula, function in FORMULAS.items():
            with np.errstate(all="ignore"):
                fits = _fits(numbers[name], function(X[:, :, None], X[:, None, :]))
            for a, b in np.argwhere(fits & ~np.eye(len(sources), dtype=bool)):
                found.setdefault(name, (formula, sources[a], sources[b]))
    return found


def _fits(column: pd.Series, results: Floats) -> Floats:
    """Whether each pair's results, of shape (rows, inputs, inputs), equal the column's values.

    The error must also be small beside the column's spread, or any nearly constant column would
    fit. Rows where both are zero prove nothing.
    """
    values = column.to_numpy()[:, None, None]
    counted = np.isfinite(results + values) & ((results != 0) | (values != 0))
    close = np.abs(results - values) < np.minimum(ROUNDING * np.abs(values), column.std() / 5)
    return close.sum(axis=0) >= np.maximum(FEWEST_ROWS, AGREEING * counted.sum(axis=0))
