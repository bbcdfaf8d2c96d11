"""Gaussian processes with a length scale for each input, and a prior that pulls them together.

Without that prior, which scikit-learn lacks, a few dozen rows overfit the length scales.
Equation numbers are those of Rasmussen & Williams 2006, Gaussian Processes for Machine Learning.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag, cho_factor, cho_solve, lapack
from scipy.optimize import minimize

from geoml.arrays import Floats, Ints
from geoml.kernels import Kernel, KernelKind, landmark_rows, squared_distances
from geoml.learners.landmarks import landmark_weights
from geoml.learners.linear import RidgePath
from geoml.predictors import Affine, Chain, KernelExpansion, Predictor, Rescale, WeightedSum
from geoml.tuning.problem import Problem

# The cost of an exact process grows with the cube of its rows. Past these sizes, the length scales
# are learned on a sample, and the kernel is built on landmarks.
MOST_LEARNING_ROWS = 500
MOST_EXACT_ROWS = 2000
LANDMARKS = 800
MOST_STEPS = 25  # of L-BFGS; further steps barely change the predictions
COMMON_SPREAD = 3.0  # prior deviation of the mean log relevance; each strays by 1 from that mean
# Limits of the logarithms. That of a relevance is counted from its usual value.
RELEVANCE_LIMITS, NOISE_LIMITS, SLOPE_LIMITS = (-10, 6), (-12, 4), (-9, 5)
LONGEST_STEP = 2.0  # in a logarithm; Newton's quadratic picture is not to be trusted further


@dataclass(frozen=True)
class Process:
    """The covariance k(stretch x, stretch x') + slope x.x' + 1, plus noise on the diagonal."""

    kind: KernelKind
    stretch: Floats  # (inputs,): one over each length scale
    slope: float
    noise: float

    def covariance(self, X: Floats) -> Floats:
        """Of measurements at the rows of X, as (rows, rows)."""
        K = Kernel(self.kind)(X * self.stretch, X * self.stretch)
        K += (self.slope * X) @ X.T + 1
        K[np.diag_indices_from(K)] += self.noise
        return K

    def fit(self, problem: Problem, seed: int) -> Predictor:
        """The posterior mean, eq. 2.25."""
        X, Y = problem.X, problem.Y
        kernel, centres = Kernel(self.kind), X * self.stretch
        if len(X) <= MOST_EXACT_ROWS:
            weights = cho_solve(cho_factor(self.covariance(X).T, overwrite_a=True), Y)
            line = Affine(self.slope * X.T @ weights, weights.sum(axis=0))
        else:
            line = RidgePath(X, Y).at(self.noise / self.slope if self.slope else np.inf)
            rest = replace(problem, X=centres, Y=Y - line(X))
            centres = centres[landmark_rows(len(X), LANDMARKS, seed)]
            weights = landmark_weights(kernel, centres, rest, self.noise)
        curve = Chain((Rescale(factor=self.stretch), KernelExpansion(kernel, centres, weights)))
        return WeightedSum((curve, line), (1.0, 1.0))


class LearnedProcess:
    """The most probable process for a problem, and for any part of its rows.

    A validation fold must not be predicted with length scales that were learned from it: its
    errors would be too small. Rather than search again, one Newton step takes its influence out.
    """

    def __init__(self, kind: KernelKind, linear: bool, problem: Problem, seed: int) -> None:
        self.kind, self.linear = kind, linear
        self.rows = landmark_rows(len(problem.X), MOST_LEARNING_ROWS, seed)
        self.X, self.Y = problem.X[self.rows], problem.Y[self.rows]
        posterior = Posterior(kind, linear, self.X, self.Y)
        self.limits = posterior.limits
        self.logs, self.gradient = posterior.mode()

    def on(self, rows: Ints) -> Process:
        """The process that these rows of the problem would have given."""
        logs, kept = self.logs, np.isin(self.rows, rows)
        if kept.any() and not kept.all():
            part = Posterior(self.kind, self.linear, self.X[kept], self.Y[kept])
            gradient, curvature = part.derivatives(logs)
            step = np.linalg.solve(curvature, self.gradient - gradient)
            logs = np.clip(logs + np.clip(step, -LONGEST_STEP, LONGEST_STEP), *self.limits.T)
        relevance, (noise, slope) = np.exp(logs[:-2]), np.exp(logs[-2:])
        stretch = relevance if self.kind == "laplacian" else np.sqrt(relevance)
        return Process(self.kind, stretch, self.linear * slope / len(stretch), noise)


class Posterior:
    """Minus the log posterior of `logs`: the logarithms of each input's relevance, noise and slope.

    A relevance weighs an input's part of the distance. The overall variance is profiled out.
    """

    def __init__(self, kind: KernelKind, linear: bool, X: Floats, Y: Floats) -> None:
        self.kind, self.X, self.Y = kind, X, Y
        inputs = X.shape[1]
        self.products = linear / inputs * X @ X.T
        if kind == "laplacian":
            columns = X.T.astype(np.float32, order="C")
            self.gaps = np.abs(columns[:, :, None] - columns[:, None]).reshape(inputs, -1)
        spreads = X.std(axis=0) if kind == "laplacian" else X.var(axis=0)
        usual = -np.log(2 * spreads.sum() + 1e-6)
        self.start = np.append(np.full(inputs, usual), np.log([0.1, 0.1]))
        self.limits = np.array(
            [np.add(usual, RELEVANCE_LIMITS)] * inputs + [NOISE_LIMITS, SLOPE_LIMITS]
        )
        # The prior's inverse covariance. Noise and slope have no prior.
        shared = (1 / (COMMON_SPREAD * inputs) ** 2) - 1 / inputs
        self.prior = block_diag(np.eye(inputs) + shared, np.zeros((2, 2)))

    def __call__(self, logs: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        return self._evaluate(logs)[:2]

    def mode(self) -> tuple[Floats, Floats]:
        """The most probable `logs`, and the little that is left of the gradient there."""
        options = {"maxiter": MOST_STEPS, "ftol": 1e-4}
        found = minimize(
            self, self.start, method="L-BFGS-B", jac=True, bounds=self.limits, options=options
        )
        return found.x, found.jac

    def derivatives(self, logs: Floats) -> tuple[Floats, Floats]:
        """The gradient, and for the Hessian the average information (Gilmour et al. 1995)."""
        _, gradient, inverse, fall = self._evaluate(logs)
        weights, sizes = inverse @ self.Y, np.exp(logs)
        information = np.zeros((len(logs) + 1,) * 2)
        for y, w in zip(self.Y.T, weights.T, strict=True):
            # The derivative of K by each of `logs`, and by the overall variance, times w.
            moves = np.column_stack([-self._by_row(fall * w), w, self.products @ w, y])
            moves[:, :-1] *= sizes
            information += moves.T @ inverse @ moves
        information /= 2 * (np.mean(weights * self.Y) + 1e-12)
        own, shared = information[:-1, :-1], information[-1]
        profiled = own - np.outer(shared[:-1], shared[:-1]) / (shared[-1] + 1e-12)
        # A noise or slope that the rows say nothing of must stay where it is.
        steadied = np.diag(np.append(np.zeros(len(logs) - 2), [1.0, 1.0]))
        # Working in logarithms adds the likelihood's slope to its curvature.
        slopes = (gradient - self.prior @ (logs - self.start)).clip(0)
        return gradient, profiled + np.diag(slopes) + self.prior + steadied

    def _evaluate(self, logs: Floats) -> tuple[float, Floats, Floats, Floats]:
        """The value (eq. 5.8), its gradient (eq. 5.9), the inverse of K, and the kernel's fall."""
        relevance, (noise, slope) = np.exp(logs[:-2]), np.exp(logs[-2:])
        kernel, fall = self._kernel(relevance)
        K = slope * self.products
        K += kernel
        K += 1
        K.flat[:: len(K) + 1] += noise
        root, failed = lapack.dpotrf(K.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the covariance is not positive definite")
        half_log_determinant = np.log(root.diagonal()).sum()
        lower = lapack.dpotri(root, lower=True, overwrite_c=True)[0]
        inverse = np.add(lower, lower.T, order="C")
        inverse.flat[:: len(K) + 1] /= 2
        weights, outputs = inverse @ self.Y, self.Y.shape[1]
        variance = np.mean(weights * self.Y) + 1e-12
        loss = self.Y.size / 2 * np.log(variance) + outputs * half_log_determinant
        by_K = np.dot(weights / (-2 * variance), weights.T)
        by_K += outputs / 2 * inverse
        others = noise * np.trace(by_K), slope * np.vdot(by_K, self.products)
        by_K *= fall
        pull = self.prior @ (logs - self.start)
        gradient = np.append(-relevance * self._by_input(by_K), others) + pull
        return loss + pull @ (logs - self.start) / 2, gradient, inverse, fall

    def _kernel(self, relevance: Floats) -> tuple[Floats, Floats]:
        """The kernel matrix, and how fast each entry falls with its distance."""
        if self.kind == "laplacian":
            distances = (relevance.astype(np.float32) @ self.gaps).reshape(len(self.X), -1)
        else:
            stretched = self.X * np.sqrt(relevance)
            distances = squared_distances(stretched, stretched)
        if self.kind == "matern":
            r = np.sqrt(3 * distances)
            decay = np.exp(-r)
            return (1 + r) * decay, 1.5 * decay
        K = Kernel(self.kind).of(distances.astype(np.float64, copy=False))
        return K, K

    def _by_input(self, weights: Floats) -> Floats:
        """For each input, the sum over pairs of rows of its part of their distance, weighted."""
        if self.kind == "laplacian":
            return self.gaps @ weights.ravel().astype(np.float32)
        return 2 * (weights.sum(axis=1) @ self.X**2 - np.sum((weights @ self.X) * self.X, axis=0))

    def _by_row(self, weights: Floats) -> Floats:
        """The same for each row's own pairs, as (rows, inputs)."""
        X = self.X
        if self.kind == "laplacian":
            return np.vecdot(self.gaps.reshape(-1, len(X), len(X)), weights.astype(np.float32)).T
        return X**2 * weights.sum(axis=1, keepdims=True) - 2 * X * (weights @ X) + weights @ X**2


def learn_process(kind: KernelKind, linear: bool, problem: Problem, seed: int) -> Process:
    """The most probable process for all rows; `linear` adds a linear kernel."""
    learned = LearnedProcess(kind, linear, problem, seed)
    return learned.on(learned.rows)
