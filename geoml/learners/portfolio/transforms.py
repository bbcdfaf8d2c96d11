"""Increasing transforms of z-scored inputs and targets, which help a smooth model to fit them.

Logarithms are stored as broken lines, which go flat some way beyond the training values. So a new
value of zero, or a wild one, never gives an infinite prediction.
"""

import numpy as np

from geoml.arrays import Floats
from geoml.kernels import landmark_rows
from geoml.learners.gaussian_process import Posterior, Process, Term
from geoml.learners.portfolio.processes import FAR, MOST_LEARNING_ROWS
from geoml.predictors import Chain, Piecewise, Predictor, Rescale
from geoml.scaling import fit_scaler
from geoml.tuning.problem import Problem

INDICATOR_STEP = 1.5  # as a z-score, a rare category would lie far from every other row
KNOTS = 200  # of a logarithm's broken line
# The candidates for c in log(x - min + c). For an input they are shares of its range; for the
# target, multiples of the way from its minimum to its median, and the last is as good as straight.
INPUT_SHIFTS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
TARGET_SHIFTS = (0.2, 0.4, 1.0, 3.0, 10.0, 100.0)
FIRM_SHIFT = 0.4
# Added to a positive target, as a share of its mean, or values near 0 would decide the whole fit.
TARGET_FLOOR = 0.05
# Where a logarithm goes flat, as multiples of its least and greatest argument in training.
INPUT_REACH, POSITIVE_INPUT_REACH, TARGET_REACH = (1.0, 10.0), (0.1, 10.0), (0.5, 1.65)

Line = tuple[Floats, Floats]  # knots and levels
TargetTransform = tuple[Predictor, Predictor]  # a transform and its inverse


def as_measured(problem: Problem) -> Predictor:
    """Leave the inputs as they are, but give each 0/1 indicator the same step."""
    return Rescale(factor=np.array([_slope(column) for column in problem.X.T]))


def ranked(problem: Problem) -> Predictor:
    """Each input's rank, scaled to a variance of 1."""
    return Chain((fit_scaler(problem.X, "rank"), Rescale(centre=0.5, factor=12**0.5)))


def unskewed(problem: Problem) -> Predictor:
    """Take log(x - min + c) of each input that this brings closer to a normal distribution."""
    knots, levels = zip(*map(_unskew, problem.X.T), strict=True)
    return Piecewise(knots, levels)


def logged(problem: Problem) -> Predictor:
    """The logarithm of each positive input, which turns products and ratios into sums."""
    zeros = np.broadcast_to(problem.input_zeros, problem.X.shape[1])
    lines = [
        _logarithm(column, column.min() - zero, POSITIVE_INPUT_REACH)
        if _is_positive(column - zero)
        else _unskew(column)
        for column, zero in zip(problem.X.T, zeros, strict=True)
    ]
    knots, levels = zip(*lines, strict=True)
    return Piecewise(knots, levels)


def compressed_target(problem: Problem) -> TargetTransform:
    """Compress the target's longer tail firmly, as suits one that spans orders of magnitude."""
    return unskewed_target(problem, shifts=(FIRM_SHIFT,))


def unskewed_target(problem: Problem, shifts: tuple[float, ...] = TARGET_SHIFTS) -> TargetTransform:
    """Compress the target's longer tail by a shifted logarithm, with the most likely shift."""
    y = problem.Y[:, 0]
    sign = 1.0 if np.mean((y - y.mean()) ** 3) >= 0 else -1.0
    heights = sign * y - np.min(sign * y)
    # The shifts are compared under a process with typical settings, which needs no fitting.
    rows, inputs = landmark_rows(len(y), MOST_LEARNING_ROWS, seed=0), problem.X.shape[1]
    terms = Term("matern", relevance=np.array([1 / (4 * inputs)])), Term("linear", 0.1 / inputs)
    pilot = Posterior(Process(terms, noise=0.03), ranked(problem)(problem.X[rows]))

    def cost(shift: float) -> float:
        logs = np.log(heights[rows] + shift)
        centred = logs - logs.mean()
        return np.log(centred @ pilot.weights(centred) + 1e-300) / 2 + logs.mean()  # Box-Cox

    shift = min(np.multiply(shifts, np.median(heights) + 0.1), key=cost)
    return _target_logarithm(y, sign, shift)


def logged_target(problem: Problem) -> TargetTransform:
    """Take the logarithm of |target| if it never changes sign, or else use `unskewed_target`."""
    y = problem.Y[:, 0]
    for sign in (1.0, -1.0):
        sizes = sign * (y - problem.target_zero)
        if _is_positive(sizes):
            return _target_logarithm(y, sign, sizes.min() + TARGET_FLOOR * sizes.mean())
    return unskewed_target(problem)


def _target_logarithm(y: Floats, sign: float, shift: float) -> TargetTransform:
    """A sign of 1 compresses the upper tail, and -1 the lower. Both transforms are increasing."""
    knots, levels = (np.sort(sign * each) for each in _logarithm(sign * y, shift, TARGET_REACH))
    return Piecewise((knots,), (levels,)), Piecewise((levels,), (knots,))


def _is_positive(values: Floats) -> bool:
    """Whether the values are clearly above 0, and are not just a 0/1 indicator."""
    return len(np.unique(values)) > 2 and values.min() > 1e-9 * np.ptp(values)


def _slope(column: Floats) -> float:
    return INDICATOR_STEP / np.ptp(column) if len(np.unique(column)) == 2 else 1.0


def _unskew(column: Floats) -> Line:
    straight = np.array([-FAR, FAR]), np.array([-FAR, FAR]) * _slope(column)
    if len(np.unique(column)) <= 2:
        return straight
    shares = (column - column.min()) / np.ptp(column)
    # A tinier shift would only tear the smallest values away from the rest.
    least = np.quantile(shares[shares > 0], 0.05) / 2
    logs = {shift: np.log(shares + shift) for shift in INPUT_SHIFTS if shift >= least}
    costs = {shift: np.log(z.std()) + z.mean() for shift, z in logs.items()}  # Box & Cox 1964
    shift = min(costs, key=costs.__getitem__)
    if costs[shift] > np.log(shares.std()) - 2 / len(column):  # the gain must pay for 2 parameters
        return straight
    return _logarithm(column, shift * np.ptp(column), INPUT_REACH)


def _logarithm(column: Floats, shift: float, reach: tuple[float, float]) -> Line:
    """The z-score of log(x - min + shift)."""
    logs = np.log(column - column.min() + shift)
    arguments = np.geomspace(reach[0] * shift, reach[1] * (np.ptp(column) + shift), KNOTS)
    levels = (np.log(arguments) - logs.mean()) / max(logs.std(), 1e-12)
    return arguments + column.min() - shift, levels
