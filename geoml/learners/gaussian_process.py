"""The Gaussian process behind `gp`, the kernels of `auto`, and drives.

A `Process` is a covariance: a sum of kernels, plus noise. `Likelihood` finds its most probable
hyperparameters, and `Posterior` conditions it on the training rows. Equation numbers are those of
Rasmussen & Williams 2006, Gaussian Processes for Machine Learning.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, cho_solve, cholesky, lapack, solve_triangular

from geoml.arrays import Floats, Ints
from geoml.kernels import Kernel, KernelKind
from geoml.learners.linear import signed_weights
from geoml.predictors import Affine, Chain, KernelExpansion, Predictor, Rescale, sum_of


@dataclass(frozen=True)
class Term:
    """One kernel of a sum, which compares rows after the transforms in `inputs`.

    A relevance multiplies an input's part of the distance, so a larger one is a shorter length
    scale. There is one for each input, or one for all, or none if the kernel's shape is fixed.
    """

    kind: KernelKind
    variance: float = 1.0
    relevance: Floats = field(default_factory=lambda: np.empty(0))
    inputs: tuple[Predictor, ...] = ()

    def features(self, X: Floats) -> Floats:
        """The rows as the kernel sees them: transformed, and stretched by the relevances."""
        return Chain(self._steps())(X)

    def between(self, A: Floats, B: Floats) -> Floats:
        K = Kernel(self.kind)(self.features(A), self.features(B))
        return np.multiply(K, self.variance, out=K)

    def expansion(self, X: Floats, weights: Floats, offset: Floats | float = 0.0) -> Predictor:
        """The function `between(x, X) @ weights + offset`."""
        centres, weights = self.features(X), self.variance * weights
        if self.kind == "linear":
            return Chain((*self._steps(), Affine(centres.T @ weights, offset)))
        return Chain((*self._steps(), KernelExpansion(Kernel(self.kind), centres, weights, offset)))

    def _steps(self) -> tuple[Predictor, ...]:
        if not len(self.relevance):
            return self.inputs
        # The Laplacian kernel sums absolute differences, and the others sum their squares.
        stretch = self.relevance if self.kind == "laplacian" else np.sqrt(self.relevance)
        return *self.inputs, Rescale(factor=stretch if len(stretch) > 1 else stretch.item())


@dataclass(frozen=True)
class Process:
    """A prior covariance: the sum of the terms, a constant for the unknown mean, and noise."""

    terms: tuple[Term, ...]
    noise: float
    constant: float = 1.0

    def between(self, A: Floats, B: Floats) -> Floats:
        """The covariance of the noiseless values at two sets of rows, (rows of A, rows of B)."""
        K = np.full((len(A), len(B)), self.constant)
        for term in self.terms:
            K += term.between(A, B)
        return K

    @property
    def logs(self) -> Floats:
        """The log hyperparameters: each term's variance and relevances, and lastly the noise."""
        values = [np.append(term.variance, term.relevance) for term in self.terms]
        return np.log(np.concatenate([*values, [self.noise]]))

    def with_logs(self, logs: Floats) -> "Process":
        values, terms = np.exp(logs), []
        for term in self.terms:
            end = 1 + len(term.relevance)
            terms.append(Term(term.kind, values[0], values[1:end], term.inputs))
            values = values[end:]
        return Process(tuple(terms), values.item(), self.constant)


class Posterior:
    """A process, given measurements at the rows X.

    `root` is the lower Cholesky factor of their covariance. With V = root^-1 process.between(X, A),
    the posterior covariance at new rows A is process.between(A, A) - V'V (eq. 2.24).
    """

    def __init__(self, process: Process, X: Floats) -> None:
        self.process, self.X = process, X
        K = process.between(X, X)
        K[np.diag_indices_from(K)] += process.noise
        self.root = cholesky(K.T, lower=True, overwrite_a=True, check_finite=False)

    def weights(self, Y: Floats) -> Floats:
        return cho_solve((self.root, True), Y, check_finite=False)

    def mean(self, Y: Floats, prior_mean: Floats | float = 0.0) -> Predictor:
        """The posterior mean for the measurements Y (eqs. 2.25 and 2.38)."""
        weights, (first, *others) = self.weights(Y - prior_mean), self.process.terms
        offset = prior_mean + self.process.constant * weights.sum(axis=0)
        rest = (term.expansion(self.X, weights) for term in others)
        return sum_of(first.expansion(self.X, weights, offset), *rest)


def ramp_slopes(root: Floats, ramps: Floats, Y: Floats, penalty: float | None = 1.0) -> Floats:
    """The slopes, none negative, of Y on some columns, by generalised least squares.

    `root` is the Cholesky factor of the errors' covariance. If that is known only up to a factor,
    pass None as the penalty on the squared slopes, and the residual variance is used.
    """
    A, b = (solve_triangular(root, side, lower=True) for side in (ramps, Y))
    if penalty is None:
        penalty = float(np.mean((b - A @ np.linalg.lstsq(A, b)[0]) ** 2)) + 1e-12
    return signed_weights(A, b, np.ones(A.shape[1], int), penalty)


@dataclass(frozen=True)
class Prior:
    """A normal prior on `Process.logs`, which is centred on the first guess `start`."""

    start: Process
    # (logs, 2): how far below and above its start each may go. Zeros fix a hyperparameter.
    reach: Floats
    precision: Floats  # the inverse covariance, (logs, logs). Zeros leave one without a prior.

    @cached_property
    def free(self) -> Ints:
        return np.flatnonzero(self.reach.any(axis=1))

    @property
    def limits(self) -> Floats:
        return self.start.logs[:, None] + self.reach


class Likelihood:
    """The marginal likelihood of hyperparameters on the rows X and Y, times their prior.

    With `rescaled`, the whole covariance is multiplied by whichever factor fits best. Then only the
    ratios of its variances are learned, and that factor is mean(Y * Posterior.weights(Y)).
    `ramps` are columns whose best monotone fit is taken off Y first: see `ramp_slopes`.
    """

    def __init__(
        self,
        prior: Prior,
        X: Floats,
        Y: Floats,
        rescaled: bool = False,
        ramps: Floats | None = None,
    ) -> None:
        self.prior, self.Y, self.rescaled, self.ramps = prior, Y, rescaled, ramps
        self.centre = prior.start.logs
        self.matrices = [_TermMatrix(term, X) for term in prior.start.terms]

    def mode(self, tolerance: float, steps: int) -> tuple[Floats, Floats]:
        """The most probable logs, and what is left there of the gradient by the free ones."""
        logs, free = self.centre.copy(), self.prior.free

        def cost(values: Floats) -> tuple[float, Floats]:
            logs[free] = values
            return self.cost(logs)

        bounds, options = self.prior.limits[free], {"maxiter": steps, "ftol": tolerance}
        from scipy.optimize import minimize

        found = minimize(
            cost, logs[free], method="L-BFGS-B", jac=True, bounds=bounds, options=options
        )
        logs[free] = found.x
        return logs, found.jac

    def cost(self, logs: Floats) -> tuple[float, Floats]:
        """Minus the log posterior (eq. 5.8), and its gradient by the free logs (eq. 5.9)."""
        return self._evaluate(logs)[:2]

    def derivatives(self, logs: Floats) -> tuple[Floats, Floats]:
        """The gradient of a `rescaled` cost, and an approximation of its Hessian.

        The approximation is the average information of Gilmour et al. (1995).
        """
        _, gradient, inverse = self._evaluate(logs)
        weights, free = inverse @ self.Y, self.prior.free
        information = np.zeros((len(free) + 1,) * 2)
        for y, w in zip(self.Y.T, weights.T, strict=True):
            # The derivative of K by each free log, and lastly by the overall factor, times w.
            by_logs = [*(term.derivatives_times(w) for term in self.matrices), np.exp(logs[-1]) * w]
            moves = np.column_stack([np.column_stack(by_logs)[:, free], y])
            information += moves.T @ inverse @ moves
        information /= 2 * (np.mean(weights * self.Y) + 1e-12)
        own, shared = information[:-1, :-1], information[-1]
        hessian = own - np.outer(shared[:-1], shared[:-1]) / (shared[-1] + 1e-12)
        precision = self.prior.precision[np.ix_(free, free)]
        # Working in logarithms adds the likelihood's slope to its curvature.
        slopes = (gradient - precision @ (logs - self.centre)[free]).clip(0)
        # A hyperparameter without a prior must stay where it is if the rows say nothing of it.
        steadying = precision.diagonal() == 0
        return gradient, hessian + precision + np.diag(slopes + steadying)

    def _evaluate(self, logs: Floats) -> tuple[float, Floats, Floats]:
        """The cost, its gradient, and the inverse of the covariance K."""
        process, Y, (rows, outputs) = self.prior.start.with_logs(logs), self.Y, self.Y.shape
        K = np.full((rows, rows), process.constant)
        for matrix, term in zip(self.matrices, process.terms, strict=True):
            matrix.add_to(K, term)
        K.flat[:: rows + 1] += process.noise
        root = cholesky(K.T, lower=True, overwrite_a=True, check_finite=False)
        cost = outputs * np.log(root.diagonal()).sum()
        rest = Y if self.ramps is None else Y - self.ramps @ ramp_slopes(root, self.ramps, Y)
        lower = lapack.dpotri(root, lower=True, overwrite_c=True)[0]
        inverse = np.add(lower, lower.T, order="C")
        inverse.flat[:: rows + 1] /= 2
        weights = inverse @ rest
        # With the ramps at their best slopes, this product includes the penalty on those.
        misfit = np.vdot(Y, weights)
        factor = misfit / Y.size + 1e-12 if self.rescaled else 1.0
        cost += Y.size / 2 * np.log(factor) if self.rescaled else misfit / 2
        by_K = np.dot(weights / (-2 * factor), weights.T)
        by_K += outputs / 2 * inverse
        by_logs = np.concatenate([term.gradient(by_K) for term in self.matrices])
        pull = self.prior.precision @ (logs - self.centre)
        gradient = (np.append(by_logs, process.noise * by_K.trace()) + pull)[self.prior.free]
        return cost + pull @ (logs - self.centre) / 2, gradient, inverse


class _TermMatrix:
    """A term's matrix on the training rows, and its derivatives by the term's own logs.

    The derivatives are at the hyperparameters that were last given to `add_to`.
    """

    def __init__(self, term: Term, X: Floats) -> None:
        self.kernel, self.X = Kernel(term.kind), Chain(term.inputs)(X)
        # Each relevance's part of the distance of every pair, as (relevances, pairs). Squared
        # distances by input are not kept, since products of matrices give their sums quickly.
        self.gaps: NDArray[np.floating] | None = None
        if not len(term.relevance):
            self.values = self.kernel(self.X, self.X)
        elif len(term.relevance) == 1:
            self.gaps = self.kernel.pairs(self.X, self.X).reshape(1, -1)
        elif term.kind == "laplacian":
            columns = self.X.T.astype(np.float32, order="C")
            self.gaps = np.abs(columns[:, :, None] - columns[:, None]).reshape(len(columns), -1)

    def add_to(self, K: Floats, term: Term) -> None:
        self.variance, self.relevance = term.variance, term.relevance
        if len(self.relevance):
            self.values, self.decline = self.kernel.with_decline(self._distances())
        blas.daxpy(self.values.ravel(), K.ravel(), a=self.variance)  # in place, unlike NumPy

    def gradient(self, by_K: Floats) -> Floats:
        """The derivatives of a cost by the term's logs, given those by the entries of K."""
        by_relevance = -self._summed_gaps(by_K * self.decline) if len(self.relevance) else 0.0
        return self.variance * np.append(np.vdot(by_K, self.values), self.relevance * by_relevance)

    def derivatives_times(self, w: Floats) -> Floats:
        """The derivative of the matrix by each of the term's logs, times w, as (rows, logs)."""
        columns = [self.values @ w]
        if len(self.relevance):
            columns.append(-self.relevance * self._gaps_by_row(self.decline * w))
        return self.variance * np.column_stack(columns)

    def _distances(self) -> Floats:
        if self.gaps is None:
            stretched = self.X * np.sqrt(self.relevance)
            return self.kernel.pairs(stretched, stretched)
        distances = np.dot(self.relevance.astype(self.gaps.dtype), self.gaps)
        return distances.reshape(len(self.X), -1).astype(np.float64, copy=False)

    def _summed_gaps(self, weights: Floats) -> Floats:
        """For each relevance, the weighted sum over all pairs of its part of their distance."""
        if self.gaps is None:
            return 2 * (weights.sum(axis=1) @ self.X**2 - np.sum(weights @ self.X * self.X, axis=0))
        return self.gaps @ weights.ravel().astype(self.gaps.dtype, copy=False)

    def _gaps_by_row(self, weights: Floats) -> Floats:
        """The same sums over each row's own pairs, as (rows, relevances)."""
        X = self.X
        if self.gaps is None:
            return X**2 * weights.sum(axis=1)[:, None] - 2 * X * (weights @ X) + weights @ X**2
        return np.vecdot(self.gaps.reshape(-1, *weights.shape), weights.astype(self.gaps.dtype)).T
