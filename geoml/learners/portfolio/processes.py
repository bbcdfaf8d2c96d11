"""The Gaussian processes of `auto`: a length scale for each input, and an exactly monotone form.

A prior pulls the length scales together. Without it, a few dozen rows would overfit them.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from geoml.arrays import Floats, Ints
from geoml.kernels import Kernel, KernelKind, landmark_rows
from geoml.learners.gaussian_process import (
    Likelihood,
    Posterior,
    Prior,
    Process,
    Term,
    ramp_slopes,
)
from geoml.learners.landmarks import landmark_weights
from geoml.learners.linear import RidgePath, least_squares
from geoml.predictors import Affine, Chain, Columns, Piecewise, Predictor, Rescale, sum_of
from geoml.tuning.problem import Problem

# The cost of an exact process grows with the cube of its rows. Past these sizes, the length scales
# are learned on a sample, and the kernel is built on landmarks.
MOST_LEARNING_ROWS = 500
MOST_EXACT_ROWS = 2000
LANDMARKS = 800
MOST_STEPS = 25  # of L-BFGS; further steps barely change the predictions
COMMON_SPREAD = 3.0  # prior deviation of the mean log relevance; each strays by 1 from that mean
FIRST_GUESS = 0.1  # of the variances of the noise and of the linear term, beside the curve's 1
# Limits of the logarithms. That of a relevance is counted from its usual value.
RELEVANCE_LIMITS, NOISE_LIMITS, SLOPE_LIMITS = (-10, 6), (-12, 4), (-9, 5)
LONGEST_STEP = 2.0  # in a logarithm; Newton's quadratic approximation is not trusted further
FAR = 1e6  # a z-score that no input reaches
PIECES = 6  # of each monotone broken line, between quantiles of its input


class LearnedProcess:
    """Learns a process from a whole problem. A call then fits it on some of the problem's rows.

    The process has one curved kernel, and with `linear` a linear one too.
    """

    def __init__(self, kind: KernelKind, linear: bool, problem: Problem, seed: int) -> None:
        self.kind, self.linear, self.problem, self.seed = kind, linear, problem, seed
        self.rows = landmark_rows(len(problem.X), MOST_LEARNING_ROWS, seed)
        likelihood = self._likelihood(self.rows)
        self.prior = likelihood.prior
        self.logs, self.gradient = likelihood.mode(tolerance=1e-4, steps=MOST_STEPS)

    def __call__(self, rows: Ints) -> Predictor:
        return posterior_mean(self.on(rows), self.problem.on(rows), self.seed)

    def on(self, rows: Ints) -> Process:
        """The process that these rows alone would have given.

        A validation fold must not be predicted with length scales that were learned from it, or
        its errors would be too small. One Newton step takes its influence out, with no new search.
        """
        logs, kept = self.logs.copy(), self.rows[np.isin(self.rows, rows)]
        if 0 < len(kept) < len(self.rows):
            gradient, hessian = self._likelihood(kept).derivatives(logs)
            step = np.linalg.solve(hessian, self.gradient - gradient)
            logs[self.prior.free] += step.clip(-LONGEST_STEP, LONGEST_STEP)
        return self.prior.start.with_logs(logs.clip(*self.prior.limits.T))

    def _likelihood(self, rows: Ints) -> Likelihood:
        X, inputs = self.problem.X[rows], self.problem.X.shape[1]
        spreads = X.std(axis=0) if self.kind == "laplacian" else X.var(axis=0)
        terms = [Term(self.kind, relevance=np.full(inputs, 1 / (2 * spreads.sum() + 1e-6)))]
        terms += [Term("linear", FIRST_GUESS / inputs)] * self.linear
        # The curve's variance is fixed, since the likelihood rescales the whole covariance.
        variances = np.array([SLOPE_LIMITS] * self.linear + [NOISE_LIMITS]) - np.log(FIRST_GUESS)
        reach = np.array([(0, 0), *[RELEVANCE_LIMITS] * inputs, *variances])
        together = np.eye(inputs) + 1 / (COMMON_SPREAD * inputs) ** 2 - 1 / inputs
        precision = block_diag(0, together, np.zeros((len(variances),) * 2))
        prior = Prior(Process(tuple(terms), FIRST_GUESS), reach, precision)
        return Likelihood(prior, X, self.problem.Y[rows], rescaled=True)


def posterior_mean(process: Process, problem: Problem, seed: int) -> Predictor:
    """Exact on a small table. On a large one it is a line, plus the curved term on landmarks."""
    X, Y = problem.X, problem.Y
    if len(X) <= MOST_EXACT_ROWS:
        return Posterior(process, X).mean(Y)
    curve, *linear = process.terms
    line = RidgePath(X, Y).at(process.noise / linear[0].variance if linear else np.inf)
    rest = replace(problem, X=curve.features(X), Y=Y - line(X))
    landmarks = landmark_rows(len(X), LANDMARKS, seed)
    weights = landmark_weights(Kernel(curve.kind), rest.X[landmarks], rest, process.noise)
    return sum_of(curve.expansion(X[landmarks], weights), line)


class MonotoneProcess:
    """A smooth model that is exactly monotone. It is used as a `LearnedProcess` is.

    It is a process of the free inputs, plus a broken line in each constrained input whose every
    piece slopes the stated way.
    """

    def __init__(self, problem: Problem, seed: int) -> None:
        assert problem.monotone is not None
        self.problem, self.seed = problem, seed
        self.free = Rescale(factor=(problem.monotone == 0).astype(float))
        self.ramps = ramps_of(problem.X, problem.monotone)
        # A first, linear fit of both parts shows roughly what the process has to explain.
        ramps, free = self.ramps(problem.X), self.free(problem.X)
        count = ramps.shape[1]
        signs = np.repeat([1, 0], [count, free.shape[1]])
        slopes = least_squares(np.hstack([ramps, free]), problem.Y, signs, 1.0).weights[:count]
        rest = replace(problem, X=free, Y=problem.Y - ramps @ slopes)
        self.learned = LearnedProcess("matern", True, rest, seed)

    def __call__(self, rows: Ints) -> Predictor:
        part, process = self.problem.on(rows), self.learned.on(rows)
        ramps, free = self.ramps(part.X), self.free(part.X)
        some = landmark_rows(len(rows), MOST_EXACT_ROWS, self.seed)
        root = Posterior(process, free[some]).root
        lines = Affine(ramp_slopes(root, ramps[some], part.Y[some], penalty=None))
        rest = posterior_mean(process, replace(part, X=free, Y=part.Y - lines(ramps)), self.seed)
        return sum_of(Chain((self.ramps, lines)), Chain((self.free, rest)))


def ramps_of(X: Floats, signs: Ints) -> Predictor:
    """Basis functions for monotone broken lines: any sum with weights of 0 or more is monotone.

    Each ramp moves the stated way over one stretch of an input, and is flat elsewhere. An input's
    first ramp has no ends, so that its trend can go on beyond the data.
    """
    columns, knots, levels = [], [], []
    for column in np.flatnonzero(signs):
        cuts = np.unique(np.quantile(X[:, column], np.linspace(0, 1, PIECES + 1)))
        for ends in np.vstack([[-FAR, FAR], np.column_stack([cuts[:-1], cuts[1:]])]):
            columns.append(column)
            knots.append(ends)
            levels.append(signs[column] * (ends - np.clip(X[:, column], *ends).mean()))
    return Chain((Columns(np.array(columns)), Piecewise(tuple(knots), tuple(levels))))
