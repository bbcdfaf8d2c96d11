"""Gaussian processes with a length for each input, and a prior that pulls the lengths together.

Without that prior, which scikit-learn lacks, a few dozen rows overfit the lengths.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.optimize import minimize

from geoml.arrays import Floats
from geoml.kernels import Kernel, KernelKind, landmark_rows, squared_distances
from geoml.learners.landmarks import landmark_weights
from geoml.learners.ridge import RidgePath
from geoml.predictors import Affine, Chain, KernelExpansion, Predictor, Rescale, WeightedSum
from geoml.tuning.problem import Problem

MOST_LEARNING_ROWS = 500  # lengths and noise are learned on a sample of this many
MOST_EXACT_ROWS = 2000
LANDMARKS = 800
MOST_STEPS = 25
COMMON_SPREAD = 3.0  # prior deviation of the mean log relevance; each strays by 1 from that mean


@dataclass(frozen=True)
class Process:
    """The covariance k(stretch x, stretch x') + slope x.x' + 1, and noise."""

    kind: KernelKind
    stretch: Floats
    slope: float
    noise: float

    def fit(self, problem: Problem, seed: int) -> Predictor:
        X, Y = problem.X, problem.Y
        kernel, centres = Kernel(self.kind), X * self.stretch
        if len(X) <= MOST_EXACT_ROWS:
            K = kernel(centres, centres) + self.slope * (X @ X.T) + 1
            K[np.diag_indices_from(K)] += self.noise
            weights = cho_solve(cho_factor(K), Y)
            line = Affine(self.slope * X.T @ weights, weights.sum(axis=0))
        else:
            line = RidgePath(X, Y).at(self.noise / self.slope if self.slope else np.inf)
            rest = replace(problem, X=centres, Y=Y - line(X))
            centres = centres[landmark_rows(len(X), LANDMARKS, seed)]
            weights = landmark_weights(kernel, centres, rest, self.noise)
        curve = Chain((Rescale(factor=self.stretch), KernelExpansion(kernel, centres, weights)))
        return WeightedSum((curve, line), (1.0, 1.0))


class Posterior:
    """Minus the log posterior of the logarithms of (each input's relevance, noise, slope).

    A relevance weighs an input's part of the distance. The overall variance is profiled out.
    """

    def __init__(self, kind: KernelKind, linear: bool, X: Floats, Y: Floats) -> None:
        self.kind, self.linear, self.X, self.Y = kind, linear, X, Y
        self.products = linear * (X @ X.T) / X.shape[1]
        if kind == "laplacian":
            columns = X.T.astype(np.float32)
            self.gaps = np.abs(columns[:, :, None] - columns[:, None]).reshape(len(columns), -1)
        spreads = X.std(axis=0) if kind == "laplacian" else X.var(axis=0)
        self.usual = -np.log(2 * spreads.sum() + 1e-6)

    def __call__(self, logs: Floats) -> tuple[float, Floats]:
        relevance, (noise, slope) = np.exp(logs[:-2]), np.exp(logs[-2:])
        K, fall = self._kernel(relevance)
        K = K + slope * self.products + 1
        K[np.diag_indices_from(K)] += noise
        root = np.linalg.cholesky(K)
        inverse = lapack.dpotri(root, lower=True)[0]
        inverse += np.tril(inverse, -1).T
        weights, outputs = inverse @ self.Y, self.Y.shape[1]
        variance = np.mean(weights * self.Y) + 1e-12
        loss = self.Y.size / 2 * np.log(variance) + outputs * np.log(root.diagonal()).sum()
        by_K = (outputs * inverse - weights @ weights.T / variance) / 2
        apart, common = logs[:-2] - logs[:-2].mean(), logs[:-2].mean() - self.usual
        by_prior = apart + common / COMMON_SPREAD**2 / len(apart)
        by_relevance = by_prior - relevance * self._by_input(by_K * fall)
        others = noise * np.trace(by_K), slope * np.vdot(by_K, self.products)
        prior = (apart @ apart + (common / COMMON_SPREAD) ** 2) / 2
        return loss + prior, np.append(by_relevance, others)

    def mode(self) -> Process:
        inputs = self.X.shape[1]
        start = np.append(np.full(inputs, self.usual), np.log([0.1, 0.1]))
        bounds = [(self.usual - 10, self.usual + 6)] * inputs + [(-12, 4), (-9, 5)]
        options = {"maxiter": MOST_STEPS, "ftol": 1e-4}
        found = minimize(self, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options)
        relevance, (noise, slope) = np.exp(found.x[:-2]), np.exp(found.x[-2:])
        stretch = relevance if self.kind == "laplacian" else np.sqrt(relevance)
        return Process(self.kind, stretch, self.linear * slope / inputs, noise)

    def _kernel(self, relevance: Floats) -> tuple[Floats, Floats]:
        """The kernel matrix, and how fast each entry falls with its distance."""
        if self.kind == "laplacian":
            distances = (relevance.astype(np.float32) @ self.gaps).reshape(len(self.X), -1)
        else:
            stretched = self.X * np.sqrt(relevance)
            distances = squared_distances(stretched, stretched)
        K = Kernel(self.kind).of(distances.astype(np.float64, copy=False))
        return K, 1.5 * K / (1 + np.sqrt(3 * distances)) if self.kind == "matern" else K

    def _by_input(self, weights: Floats) -> Floats:
        """For each input, the weighted sum over pairs of rows of its part of their distance."""
        if self.kind == "laplacian":
            return self.gaps @ weights.ravel().astype(np.float32)
        return 2 * (weights.sum(axis=1) @ self.X**2 - np.sum((weights @ self.X) * self.X, axis=0))


def learn_process(kind: KernelKind, linear: bool, problem: Problem, seed: int) -> Process:
    rows = landmark_rows(len(problem.X), MOST_LEARNING_ROWS, seed)
    return Posterior(kind, linear, problem.X[rows], problem.Y[rows]).mode()
