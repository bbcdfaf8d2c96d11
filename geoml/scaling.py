"""Scalers, fitted on training rows. A constant column maps to 0."""

from typing import Literal

import numpy as np

from geoml.arrays import Floats
from geoml.predictors import Piecewise, Predictor, Rescale

Scale = Literal["zscore", "minmax", "rank"]
TargetScale = Literal["zscore", "minmax"]

ROUNDING = 1e-12  # values that differ by less than this share of their size are taken as equal
# The ratio of the 90% quantile to the 10% one. Strengths that span less have errors of much the
# same size throughout, and a logarithm would fit them worse.
WIDE_SPAN = 1000
MAD_TO_SD = 1.4826  # for normal values, the deviation over the median absolute deviation


def fit_scaler(X: Floats, scale: str) -> Predictor:
    """Fit a transform of each column of X to z-scores, to [0, 1] or to its ranks."""
    if scale == "rank":
        return _ranks(X)
    span = np.ptp(X, axis=0)
    # Rounding alone must not be blown up into a signal.
    varies = span > ROUNDING * np.abs(X).max(axis=0)
    if scale == "minmax":
        centre, spread = X.min(axis=0), span
    else:
        centre, spread = X.mean(axis=0), X.std(axis=0, ddof=int(len(X) > 1))
    return Rescale(centre, np.divide(1, spread, out=np.zeros_like(spread), where=varies))


def _ranks(X: Floats) -> Piecewise:
    """Map each value to the share of the rows that lie below it. A tie counts as a half."""
    knots, levels = [], []
    for column in X.T:
        values, counts = np.unique(column, return_counts=True)
        knots.append(values)
        levels.append((counts.cumsum() - counts / 2) / len(X) * (len(values) > 1))
    return Piecewise(tuple(knots), tuple(levels))


def spans_decades(values: Floats) -> bool:
    """Whether values that are never negative span orders of magnitude, as a permeability does.

    On their own scale the largest would decide a fit, and the small ones would be predicted as 0.
    """
    low, high = np.quantile(values, [0.1, 0.9])
    return bool(values.min() >= 0 and 0 < WIDE_SPAN * low < high)
