"""Which of some candidates to test next: Bayesian experimental design.

A Gaussian process of the tests so far ranks the candidates, whatever learner the run uses, since
only a process says how much a test at one place tells of every other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtr

from geoml.arrays import Floats, Ints
from geoml.kernels import landmark_rows
from geoml.learners.gaussian_process import Posterior, Process
from geoml.learners.portfolio.processes import MOST_EXACT_ROWS, LearnedProcess
from geoml.learners.portfolio.transforms import unskewed, unskewed_target
from geoml.predictors import Chain, Predictor
from geoml.scaling import fit_scaler, spans_decades
from geoml.tuning.problem import Problem, Validation

MOST_COMPARED = 500  # what a test would teach is summed over so many of the candidates
TINY = 1e-9  # keeps a variance above 0


@dataclass(frozen=True)
class Belief:
    """The Gaussian process's posterior for one target at each candidate, on a transformed scale."""

    process: Process
    candidates: Floats  # (candidates, inputs)
    known: Floats  # V, (tests, candidates): the covariance is the process's less V'V
    variance: Floats  # at each candidate, without the noise
    mean: Floats
    size: float  # the process's deviations are multiples of this
    scale: Predictor  # from the target's own units
    slope: Floats  # at each candidate, the target's units for one step on that scale
    logged: bool  # `scale` takes the logarithms of the values

    @classmethod
    def of(cls, X: Floats, Y: Floats, candidates: Floats) -> Self:
        """From the tests' encoded inputs X and results Y. Classes may have a column each."""
        rows = landmark_rows(len(X), MOST_EXACT_ROWS, seed=0)
        if logged := spans_decades(Y):
            Y = np.log(Y.clip(Y[Y > 0].min()))  # a result of 0 was too small to measure
        every, standard = np.vstack([X[rows], candidates]), fit_scaler(Y, "zscore")
        every, Y = fit_scaler(every, "zscore")(every), standard(Y[rows])
        problem = Problem(every, Y, Validation(()))
        X, candidates = np.split(unskewed(problem)(every), [len(Y)])
        problem = replace(problem, X=X)
        forward, back = unskewed_target(problem) if Y.shape[1] == 1 else (Chain(()), Chain(()))
        Y = forward(Y)
        process = LearnedProcess("matern", True, replace(problem, Y=Y), 0).on(np.arange(len(Y)))
        posterior = Posterior(process, X)
        known = solve_triangular(posterior.root, process.between(X, candidates), lower=True)
        parts = np.array_split(candidates, 1 + len(candidates) // 100)
        prior = np.concatenate([process.between(part, part).diagonal() for part in parts])
        variance = (prior - (known**2).sum(axis=0)).clip(TINY)
        mean, size = posterior.mean(Y)(candidates), np.mean(Y * posterior.weights(Y)) ** 0.5 + TINY
        step = size * variance[:, None] ** 0.5
        slope = ((back(mean + step) - back(mean - step)) / step)[:, 0] + TINY
        scale = Chain((standard, forward))
        return cls(process, candidates, known, variance, mean[:, 0], size, scale, slope, logged)

    def covariance(self, some: Ints) -> Floats:
        """Between some candidates and all, as (some, candidates)."""
        prior = self.process.between(self.candidates[some], self.candidates)
        return prior - self.known[:, some].T @ self.known

    def after(self, pick: int) -> Self:
        """The posterior after one more test. Its variances do not depend on the result."""
        noise = self.process.noise
        news = self.covariance(np.array([pick])) / np.sqrt(self.variance[pick] + noise)
        variance = (self.variance - news[0] ** 2).clip(TINY)
        return replace(self, known=np.vstack([self.known, news]), variance=variance)

    def chance_within(self, low: float, high: float) -> Floats:
        """The probability that a test of each candidate gives a result from `low` to `high`."""
        deviation = self.size * np.sqrt(self.variance + self.process.noise)
        below = [ndtr((self._scaled(end) - self.mean) / deviation) for end in (low, high)]
        return below[1] - below[0]

    def improvement(self, best: float, sign: int) -> Floats:
        """The expected gain on the `best` result so far: upwards for a sign of 1, else down."""
        deviation = self.size * np.sqrt(self.variance)
        z = sign * (self.mean - self._scaled(best)) / deviation
        return deviation * (z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))

    def _scaled(self, value: float) -> float:
        if self.logged:
            value = np.log(value) if value > 0 else -np.inf
        return value if np.isinf(value) else self.scale(np.array([[value]])).item()


def most_informative(beliefs: Sequence[Belief], count: int) -> dict[int, float]:
    """The picks in order, each with the share of all candidates' variance that it removes.

    Each is the one that removes most, given those before it. Every target counts alike.
    """
    compared, picks = landmark_rows(len(beliefs[0].mean), MOST_COMPARED, seed=0), dict[int, float]()

    def removed(belief: Belief) -> Floats:
        weights = belief.slope[compared] / (belief.slope @ belief.variance)
        gains = weights @ belief.covariance(compared) ** 2 * len(belief.mean) / len(compared)
        return gains / (belief.variance + belief.process.noise)

    for _ in range(count):
        shares = np.mean([removed(belief) for belief in beliefs], axis=0)
        pick = _best(shares, list(picks))
        picks[pick] = float(shares[pick])
        beliefs = [belief.after(pick) for belief in beliefs]
    return picks


def most_promising(beliefs: Sequence[Belief], promise: Floats, count: int) -> list[int]:
    """Pick the most promising candidates in turn.

    Each one's promise is discounted by how much the earlier picks would reveal of it. Otherwise a
    whole batch would crowd round one place.
    """
    first, picks = beliefs, list[int]()
    for _ in range(count):
        left = [now.variance / start.variance for now, start in zip(beliefs, first, strict=True)]
        picks.append(_best(promise * np.mean(left, axis=0), picks))
        beliefs = [belief.after(picks[-1]) for belief in beliefs]
    return picks


def _best(worth: Floats, taken: list[int]) -> int:
    worth[taken] = -np.inf
    return int(worth.argmax())
