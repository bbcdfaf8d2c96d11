"""The validation errors of a whole population of ELM layers, in a few matrix operations.

Activations are computed in single precision, and their sums of products in double. Each layer's
solution shows how far that rounding could move its score, and a layer that is too ill-conditioned
is scored again exactly. There is one subclass of `LayerErrors` for each kind of validation.
"""

from abc import ABC, abstractmethod
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from geoml.arrays import Floats, Ints, Mask
from geoml.learners.elm_layer import CUTOFF, activations, output_weights, truncated_solution
from geoml.tuning.problem import FoldParts, Problem, inverted, left_out_squares

Singles = NDArray[np.float32]

VALUES_AT_ONCE = 200_000  # activations; more would not stay in the processor's cache
ROUNDING = 1e-7  # of single precision
TOLERANCE = 1e-3  # the share of a score that rounding may account for


class LayerErrors(ABC):
    """Maps (layers, nodes, inputs + 1) weights, and a ridge 1/C for each, to validation MSEs."""

    def __init__(self, problem: Problem, nodes: int, rows_at_once: int) -> None:
        self.problem, self.nodes, self.outputs = problem, nodes, problem.Y.shape[1]
        self.batch = max(1, VALUES_AT_ONCE // (nodes * max(nodes, rows_at_once)))
        # Reused, since fresh arrays of this size cost more than the arithmetic on them.
        self.singles = np.empty(self.batch * nodes * rows_at_once, dtype=np.float32)
        self.doubles = np.empty(self.batch * nodes * rows_at_once)
        self.sums = np.empty((self.batch, nodes + self.outputs, nodes))

    def __call__(self, layers: Floats, ridges: Floats) -> Floats:
        if len(layers) > self.batch:
            cuts = range(self.batch, len(layers), self.batch)
            return np.concatenate([*map(self, np.split(layers, cuts), np.split(ridges, cuts))])
        errors, sure = self.quick(layers.astype(np.float32), ridges)
        if len(unsure := (~sure).nonzero()[0]):
            errors[unsure] = self.exact(layers[unsure], ridges[unsure])
        return errors

    @abstractmethod
    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        """The errors of a batch, and which of them are within the tolerance."""

    @abstractmethod
    def exact(self, layers: Floats, ridges: Floats) -> Floats:
        """The errors of a batch, in double precision and without forming H'H."""

    def _as_columns(self, rows: Ints) -> tuple[Singles, Floats]:
        """Some rows, each as a column: -[X 1], and Y."""
        inputs = -np.vstack([self.problem.X[rows].T, np.ones(len(rows))])
        return inputs.astype(np.float32, order="C"), self.problem.Y[rows].T.copy()

    def _products(self, layers: Singles, inputs: Singles) -> Singles:
        """Each node's weighted sum of each column of inputs, as (layers, nodes, rows)."""
        nodes = layers.reshape(-1, len(inputs))
        values = self.singles[: len(nodes) * inputs.shape[1]].reshape(len(nodes), -1)
        return np.matmul(nodes, inputs, out=values).reshape(*layers.shape[:2], -1)

    def _activations(self, layers: Singles, inputs: Singles) -> Singles:
        """H = 1 / (1 + exp(-z)), as (layers, nodes, rows)."""
        H = self._products(layers, inputs)
        np.exp(H, out=H)
        H += 1
        return np.divide(1, H, out=H)

    def _sums(self, activations: Singles, targets: Floats) -> Floats:
        """For each layer, H'H with Y'H below it. They are the first entries of `self.sums`."""
        H = self.doubles[: activations.size].reshape(activations.shape)
        H[:], sums = activations, self.sums[: len(H)]
        np.matmul(H, H.mT, out=sums[:, : self.nodes])
        np.matmul(targets, H.mT, out=sums[:, self.nodes :])
        return sums

    def _diagonals(self, sums: Floats) -> Floats:
        """A view of the diagonal of each H'H."""
        return sums.reshape(len(sums), -1)[:, : self.nodes**2 : self.nodes + 1]


def dots(A: NDArray, B: NDArray) -> Floats:
    """For each layer, the sum of products over all other axes."""
    return np.vecdot(A.reshape(len(A), -1), B.reshape(len(B), -1))


ROWS_AT_ONCE = 500
# As a share of its column's length. The square of a smaller pivot nears the rounding of H'H.
LEAST_PIVOT = 2e-6
SIGMOID_ROUNDING = 3e-8  # the typical error of an activation in single precision


class FoldErrors(LayerErrors):
    """Errors on the validation rows of each fold, from one pass over the table."""

    def __init__(self, problem: Problem, nodes: int) -> None:
        super().__init__(problem, nodes, min(len(problem.X), ROWS_AT_ONCE))
        X, Y, folds = problem.X, problem.Y, problem.validation.folds
        self.parts = FoldParts.of(problem)
        self.pieces = [(k, *self._as_columns(rows)) for k, rows in self.parts.pieces(ROWS_AT_ONCE)]
        self.least_pivot = LEAST_PIVOT * len(X) ** 0.5 / 2  # activations are about 1/2
        self.target_values = sum(Y[rows].size for _, rows in folds)
        self.target_squares = sum(np.sum(Y[rows] ** 2) for _, rows in folds)
        # Views for LAPACK, made once: making them costs a third as much as solving.
        self.systems = [(sums[:nodes].T, sums[nodes:].T) for sums in self.sums]

    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        nodes, count = self.nodes, len(layers)
        sums = np.zeros((len(self.parts.rows), count, nodes + self.outputs, nodes))
        for part, inputs, targets in self.pieces:
            sums[part] += self._sums(self._activations(layers, inputs), targets)
        squares, lengths = np.full(count, self.target_squares), np.zeros(count)
        sides = (np.tensordot(s, sums, 1) for s in (self.parts.training, self.parts.validation))
        for training, validation in zip(*sides, strict=True):
            self.sums[:count] = training
            beta = self._solve(ridges)
            squares += dots(beta, beta @ validation[:, :nodes] - 2 * validation[:, nodes:])
            lengths += dots(beta, beta)
        # Rounding also moves beta, which matters on rows that it was not fitted to.
        return self._checked(squares, lengths, rounding=4 * SIGMOID_ROUNDING)

    def exact(self, layers: Floats, ridges: Floats) -> Floats:
        X, Y, squares = self.problem.X, self.problem.Y, np.zeros(len(layers))
        for index, (layer, ridge) in enumerate(zip(layers, ridges, strict=True)):
            for training, held in self.problem.validation.folds:
                beta = output_weights(layer, X[training], Y[training], ridge)
                squares[index] += np.sum((activations(layer, X[held]) @ beta - Y[held]) ** 2)
        return squares / self.target_values

    def _solve(self, ridges: Floats) -> Floats:
        """Solve beta' = Y'H (H'H + ridge I)^-1 in `self.sums`. A near-singular one gives NaN."""
        sums = self.sums[: len(ridges)]
        pivots, beta = self._diagonals(sums), sums[:, self.nodes :]
        pivots += ridges[:, None]
        for matrix, right in self.systems[: len(ridges)]:
            lapack.dposv(matrix, right, 1, 1, 1)  # a failure leaves a pivot that is not positive
        beta[pivots.min(axis=1) < self.least_pivot] = np.nan
        return beta

    def _checked(
        self, squares: Floats, lengths: Floats, rounding: float = SIGMOID_ROUNDING
    ) -> tuple[Floats, Mask]:
        """The mean squared errors, and which are precise enough.

        A rounding error d in H moves the sum of squares |r|^2 by about 2 d |beta| |r|.
        """
        return squares / self.target_values, lengths * (2 * rounding / TOLERANCE) ** 2 < squares


class TrainingErrors(FoldErrors):
    """Errors on the training rows themselves, where the solution gives them at once."""

    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        total = np.zeros_like(self.sums[: len(layers)])
        for _, inputs, targets in self.pieces:
            total += self._sums(self._activations(layers, inputs), targets)
        self.sums[: len(layers)] = total
        beta = self._solve(ridges)
        lengths = dots(beta, beta)
        squares = self.target_squares - dots(beta, total[:, self.nodes :]) - ridges * lengths
        return self._checked(squares, lengths)


# The pivots of a QR decomposition understate the condition number about so many times.
PIVOT_MARGIN = 20
# After a batch in which most quick scores were too imprecise, so many batches are scored exactly.
SKIPPED_BATCHES = 8
TELLING_BATCH = 15  # a batch of fewer layers may be imprecise by chance, and does not count


class PlainErrors(FoldErrors):
    """The published fitness: training errors without a ridge, on a small table with one output.

    Such a search often settles among tiny weights, whose activations are nearly constant and so
    nearly dependent. Most layers must then be scored exactly, so that too is done in batches.
    """

    def __init__(self, problem: Problem, nodes: int) -> None:
        super().__init__(problem, nodes)
        self.inputs = -np.vstack([problem.X.T, np.ones(len(problem.X))])
        self.columns = np.empty((self.batch, nodes + 1, len(problem.X)))
        self.upper = np.tri(nodes + 1, nodes).T
        self.skips = 0

    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        if self.skips:
            self.skips -= 1
            return np.empty(len(layers)), np.zeros(len(layers), dtype=bool)
        ((_, inputs, targets),) = self.pieces
        right = self._sums(self._activations(layers, inputs), targets)[:, self.nodes].copy()
        beta = self._solve(ridges)[:, 0]
        squares = self.target_squares - np.vecdot(beta, right)
        errors, sure = self._checked(squares, np.vecdot(beta, beta))
        if len(layers) >= TELLING_BATCH and 2 * np.count_nonzero(sure) < len(layers):
            self.skips = SKIPPED_BATCHES
        return errors, sure

    def exact(self, layers: Floats, ridges: Floats) -> Floats:
        """With [H y] = QR, the last pivot of R is the length of the residuals, at full rank."""
        nodes, columns = self.nodes, self.columns[: len(layers)]
        E = self.doubles[: columns[:, :nodes].size].reshape(-1, columns.shape[2])
        np.exp(np.matmul(layers.reshape(len(E), -1), self.inputs, out=E), out=E)
        E += 1
        np.divide(1, E.reshape(len(layers), nodes, -1), out=columns[:, :nodes])
        columns[:, nodes:] = self.problem.Y.T
        for matrix in columns.mT:
            lapack.dgeqrf(matrix, 32 * (nodes + 1), 1)  # in place
        pivots = np.abs(columns.diagonal(0, 1, 2))
        squares, pivots = pivots[:, nodes] ** 2, pivots[:, :nodes]
        deficient = pivots.min(axis=1) <= PIVOT_MARGIN * CUTOFF * pivots.max(axis=1)
        for index in deficient.nonzero()[0]:
            R = columns[index, :, :nodes].T * self.upper
            left_over = R[:, :nodes] @ truncated_solution(R[:, :nodes], R[:, nodes:]) - R[:, nodes:]
            squares[index] += np.vdot(left_over, left_over)
        return squares / self.target_values


# Where leaving rows out multiplies a residual by more, the other rows do not determine beta.
MOST_GAIN = 1e10


class LeftOutErrors(LayerErrors):
    """Left-out errors in closed form (PRESS), for blocks as `small_blocks` gives them.

    With the hat matrix P = W'W, block V left out has the residuals (I - P_VV)^-1 (Y - P Y)_V.
    """

    def __init__(self, problem: Problem, nodes: int, blocks: list[Ints]) -> None:
        super().__init__(problem, nodes, len(problem.X))
        self.shapes = [rows.shape for rows in blocks]
        self.order = np.concatenate([rows.ravel() for rows in blocks])
        self.inputs, self.targets = self._as_columns(self.order)
        self.whitened = np.empty((self.batch, nodes, len(problem.X)), dtype=np.float32)

    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        H = self._activations(layers, self.inputs)
        sums = self._sums(H, self.targets)
        self._diagonals(sums)[:] += ridges[:, None]
        roots = _inverse_roots(sums[:, : self.nodes])
        W = np.matmul(roots.astype(np.float32), H, out=self.whitened[: len(H)])
        fitted = (sums[:, self.nodes :] @ roots.mT).astype(np.float32) @ W
        errors, gain = self._errors(W, self.targets - fitted)
        doubt = ROUNDING / 2 * gain * np.sqrt(dots(roots, roots))
        return errors, doubt < TOLERANCE * np.sqrt(np.minimum(errors, 1))

    def exact(self, layers: Floats, ridges: Floats) -> Floats:
        return np.array([*map(self._by_svd, layers, ridges)])

    def _by_svd(self, layer: Floats, ridge: float) -> float:
        U, s, _ = np.linalg.svd(activations(layer, self.problem.X[self.order]), full_matrices=False)
        damped = np.sqrt(s * s + ridge)
        W = (U * s / np.where(damped > CUTOFF * s[0], damped, inf)).T
        errors, gain = self._errors(W[None], (self.targets - self.targets @ W.T @ W)[None])
        return errors[0] if gain[0] < MOST_GAIN else inf

    def _errors(self, W: NDArray, residuals: Floats) -> tuple[Floats, Floats]:
        """Mean squared left-out errors, and the most by which a residual was multiplied."""
        count, start = len(W), 0
        squares, gain = np.zeros(count), np.zeros(count)
        for blocks, size in self.shapes:
            rows = slice(start, start := start + blocks * size)
            inverses = inverted(np.eye(size) - _hats(W[..., rows].reshape(count, -1, blocks, size)))
            own = residuals[..., rows].mT.reshape(count, blocks, size, -1)
            squares += left_out_squares(inverses, own)
            gain = np.maximum(gain, np.abs(inverses).reshape(count, -1).max(axis=1))
        return squares / self.targets.size, gain


def _inverse_roots(matrices: Floats) -> Floats:
    """L^-1 for each matrix L L', in place, or NaN. NumPy has no batched triangular inverse."""
    for root in matrices.mT:  # in LAPACK's order
        if lapack.dpotrf(root, 0, 1, 1)[1] or lapack.dtrtri(root, 0, 0, 1)[1]:
            root[:] = np.nan
    return matrices


def _hats(W: NDArray) -> NDArray:
    """P_VV for each block V of a (candidates, nodes, blocks, size) array."""
    if W.shape[-1] == 1:
        return np.einsum("cnb,cnb->cb", W[..., 0], W[..., 0])[..., None, None]
    parts = W.transpose(0, 2, 1, 3)
    return parts.mT @ parts
