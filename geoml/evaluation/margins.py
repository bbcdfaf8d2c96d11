"""How far chance alone could move the gap between two models' scores.

The gap is the log of the ratio of two RMSEs, or the difference of two error rates. Each function
gives a `Margin` for one way in which test rows mislead: a few large errors, stretches that favour
one model, or errors that drift. A verdict must survive them all; see docs/methods/verdict.md.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import fdtri, stdtrit

from geoml.arrays import Floats

# From n rows, an autocorrelation r is underestimated by about this number times r / n.
AUTOCORRELATION_BIAS = 3
# A bias seen in one block is assumed to last this many blocks, as it does on uneven drives.
BIAS_BLOCKS = 2
# An RMSE counts as at least this share of the other, so that exact predictions have a logarithm.
LEAST_RATIO = 1e-6
LOSSES = ["ours", "theirs", "count"]  # both models' summed losses, and the rows in the sums


@dataclass(frozen=True)
class Margin:
    """How far below and above the measured gap the true one may lie."""

    below: float
    above: float


def gap(ours: Floats, theirs: Floats, classes: bool) -> Floats:
    """The gap between two error rates, or two RMSEs. It is negative where ours is the lower."""
    if classes:
        return ours - theirs
    least = LEAST_RATIO * (ours + theirs) + np.finfo(float).tiny
    return np.log(np.maximum(ours, least) / np.maximum(theirs, least))


def jackknife(units: pd.DataFrame, classes: bool) -> float:
    """The gap's standard error, by leaving out each unit (a row, a group, a block) in turn.

    `units` has a row for each, with the columns `LOSSES`.
    """
    sums = units[LOSSES].to_numpy(float)
    if len(sums) < 2:
        return np.inf
    total = sums.sum(axis=0)
    rest = np.maximum(total - sums, 0)
    losses = (rest[:, :2] / rest[:, 2:]).T
    ours, theirs = losses if classes else np.sqrt(losses)
    variance = (len(sums) - 1) * np.var(gap(ours, theirs, classes))
    if classes:  # one more win for each side, or a few wins and no loss would look certain
        variance += 2 / total[2] ** 2
    return float(np.sqrt(variance))


def t_margin(standard_error: float, units: float, alpha: float) -> Margin:
    """Student's t-test on this many independent units."""
    reach = stdtrit(units - 1, 1 - alpha / 2) * standard_error if units > 1 else np.inf
    return Margin(reach, reach)


def variance_ratio_margin(ours: float, theirs: float, correlation: float, alpha: float) -> Margin:
    """The F-test of two mean squares that rest on these numbers of independent errors.

    It shrinks as in the Pitman-Morgan test, where the two models' errors are correlated.
    """
    ends = fdtri([ours, theirs], [theirs, ours], 1 - alpha / 2)
    return Margin(*np.log(ends) / 2 * np.sqrt(max(1 - correlation**2, 0)))


def independent_errors(errors: pd.Series, places: pd.DataFrame) -> float:
    """The effective sample size of a mean square: the number of independent errors in it.

    `places` has each error's `point`, `order` and `block`, in order. Errors are not centred: a bias
    that lasts is one error, however often it is repeated.
    """
    size, points = errors @ errors, places["point"]
    if not size:
        return len(errors)
    rows = len(errors) / points.nunique()
    # If errors have the autocorrelation r, their squares have r**2.
    lagged = errors @ errors.groupby(points).shift(fill_value=0)
    alike = np.clip(lagged / size * (1 + AUTOCORRELATION_BIAS / rows), 0, 1) ** 2
    by_neighbours = rows * (1 - alike) / (1 + alike)
    # Noise can hide a lasting bias from that estimate, but the blocks' means still show it.
    blocks = errors.groupby([points, places["block"]])
    means = blocks.transform("mean")
    lasting = max(means @ means / size - blocks.ngroups / len(errors), 0)
    by_blocks = rows / (1 + lasting**2 * BIAS_BLOCKS * len(errors) / blocks.ngroups)
    each_point = max(min(by_neighbours, by_blocks), 1)
    return each_point * _independent_points(errors, points, places["order"])


def independent_share(values: pd.Series) -> float:
    """The effective sample size of a sequence, as a share of its length, taking it as AR(1)."""
    centred = (values - values.mean()).to_numpy()
    size = centred @ centred
    alike = max(centred[1:] @ centred[:-1] / size, 0) if size else 0
    return float((1 - alike) / (1 + alike))


def _independent_points(errors: pd.Series, points: pd.Series, order: pd.Series) -> float:
    """Points that err together count once (Satterthwaite's degrees of freedom)."""
    places = pd.factorize(order)[0], pd.factorize(points)[0]
    by_point = sparse.csc_array((errors.to_numpy() / errors.abs().max(), places))
    products = by_point.T @ by_point
    return float(products.diagonal().sum() ** 2 / (products.data @ products.data))
