"""The errors of a whole population of ELM layers, in a few batched matrix operations.

Activations are taken in single precision, and their sums of products in double. Each layer's
solution shows how far that rounding could move its score. The few layers that are too
ill-conditioned for it are scored again one at a time, exactly.
"""

from abc import ABC, abstractmethod
from functools import cache
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from threadpoolctl import threadpool_info

from geoml.arrays import Floats, Ints, Mask
from geoml.learners.elm_layer import CUTOFF, FULL_RANK, activations, output_weights
from geoml.tuning.cells import Cells
from geoml.tuning.left_out import inverted, left_out_squares, small_blocks
from geoml.tuning.problem import Problem

Singles = NDArray[np.float32]

ROWS_AT_ONCE = 500
VALUES_AT_ONCE = 200_000  # activations; more would not stay in the processor's cache
ROUNDING = 1e-7  # of single precision
TOLERANCE = 1e-3  # the share of a score that rounding may account for


class LayerErrors(ABC):
    """Layers and their ridges, to mean squared errors.

    The batched forms work on A = 2H = 1 + tanh(z/2), whose ridge is four times that of H.
    """

    def __init__(self, problem: Problem, nodes: int, rows_at_once: int) -> None:
        self.problem, self.nodes, self.outputs = problem, nodes, problem.Y.shape[1]
        self.batch = max(1, VALUES_AT_ONCE // (nodes * max(nodes, rows_at_once)))
        # Reused, since fresh arrays of this size cost more than the arithmetic on them.
        self.singles = np.empty(self.batch * nodes * rows_at_once, dtype=np.float32)
        self.doubles = np.zeros(self.batch * (nodes + self.outputs) * rows_at_once)

    def __call__(self, layers: Floats, ridges: Floats) -> Floats:
        if len(layers) > self.batch:
            cuts = range(self.batch, len(layers), self.batch)
            return np.concatenate([*map(self, np.split(layers, cuts), np.split(ridges, cuts))])
        errors, sure = self.quick(layers.astype(np.float32), 4 * ridges)
        for index in (~sure).nonzero()[0]:
            errors[index] = self.exact(layers[index], ridges[index])
        return errors

    @abstractmethod
    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        """The errors of a batch, and which of them are within the tolerance."""

    @abstractmethod
    def exact(self, layer: Floats, ridge: float) -> float: ...

    def _table(self, rows: Ints) -> tuple[Singles, Floats]:
        """Some rows, as columns: [X 1]/2 and Y."""
        inputs = np.vstack([self.problem.X[rows].T, np.ones(len(rows))]) / 2
        return inputs.astype(np.float32, order="C"), self.problem.Y[rows].T.copy()

    def _tanh(self, layers: Singles, inputs: Singles) -> Singles:
        """tanh(z/2), as (layers, nodes, rows)."""
        nodes = layers.reshape(-1, len(inputs))
        values = self.singles[: len(nodes) * inputs.shape[1]].reshape(len(nodes), -1)
        np.tanh(np.matmul(nodes, inputs, out=values), out=values)
        return values.reshape(len(layers), self.nodes, -1)

    def _sums(self, tanh: Singles, targets: Floats) -> Floats:
        """For each layer, A'A with Y'A below it."""
        count, nodes, rows = tanh.shape
        both = self.doubles[: count * (nodes + self.outputs) * rows].reshape(count, -1, rows)
        A = both[:, :nodes]
        A[:] = tanh
        both += 1.0  # in double precision, or small activations would lose their digits
        if _small_products_are_quick():
            both[:, nodes:] = targets
            return both @ A.mT
        sums = np.empty((count, nodes + self.outputs, nodes))
        np.matmul(A, A.mT, out=sums[:, :nodes])  # symmetric: half the arithmetic
        np.matmul(targets, A.mT, out=sums[:, nodes:])
        return sums

    def _diagonals(self, sums: Floats) -> Floats:
        """A view of the diagonal of each A'A."""
        return sums.reshape(len(sums), -1)[:, : self.nodes**2 : self.nodes + 1]


class FoldErrors(LayerErrors):
    """Errors on given folds, from one pass over blocks of rows."""

    def __init__(self, problem: Problem, nodes: int) -> None:
        super().__init__(problem, nodes, min(len(problem.X), ROWS_AT_ONCE))
        X, Y, folds = problem.X, problem.Y, problem.validation.folds
        self.cells = Cells.of(problem)
        self.least_pivot = 2e-6 * len(X) ** 0.5  # its square is far above the rounding of A'A
        self.pieces = [(cell, *self._table(rows)) for cell, rows in self.cells.pieces(ROWS_AT_ONCE)]
        self.judged_values = sum(Y[judged].size for _, judged in folds)
        self.judged_squares = sum(np.sum(Y[judged] ** 2) for _, judged in folds)
        # The square of an activation's rounding, for each unit of a layer's squared weights.
        self.noise = ROUNDING**2 * (np.sum(X**2) / len(X) + 1) / (4 * nodes * (X.shape[1] + 1))

    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        nodes = self.nodes
        sums = np.zeros((len(self.cells.rows), len(layers), nodes + self.outputs, nodes))
        for cell, inputs, targets in self.pieces:
            sums[cell] += self._sums(self._tanh(layers, inputs), targets)
        squares, lengths = np.full(len(layers), self.judged_squares), np.zeros(len(layers))
        sides = (np.tensordot(side, sums, 1) for side in (self.cells.fitted, self.cells.judged))
        for fitted, judged in zip(*sides, strict=True):
            beta = self._solve(fitted, ridges)
            squares += _dots(beta, beta @ judged[:, :nodes] - 2 * judged[:, nodes:])
            lengths += _dots(beta, beta)
        return self._judged(layers, squares, lengths)

    def exact(self, layer: Floats, ridge: float) -> float:
        X, Y, squares = self.problem.X, self.problem.Y, 0.0
        for fitted, judged in self.problem.validation.folds:
            beta = output_weights(layer, X[fitted], Y[fitted], ridge)
            squares += np.sum((activations(layer, X[judged]) @ beta - Y[judged]) ** 2)
        return squares / self.judged_values

    def _solve(self, sums: Floats, ridges: Floats) -> Floats:
        """Each beta' = Y'A (A'A + ridge I)^-1, in place. NaN where a pivot is mere rounding."""
        pivots, beta = self._diagonals(sums), sums[:, self.nodes :]
        pivots += ridges[:, None]
        for matrix, right in zip(sums[:, : self.nodes].mT, beta.mT, strict=True):
            lapack.dposv(matrix, right, 1, 1, 1)  # a failure leaves a pivot that is not positive
        beta[pivots.min(axis=1) < self.least_pivot] = np.nan
        return beta

    def _judged(self, layers: Singles, squares: Floats, lengths: Floats) -> tuple[Floats, Mask]:
        """Rounding d in A moves the sum of squares |r|^2 by about 2 d |beta| |r|."""
        doubt = lengths * _dots(layers, layers) * (self.noise * 4 / TOLERANCE**2)
        return squares / self.judged_values, doubt < squares


class TrainingErrors(FoldErrors):
    """Errors on the fitted rows themselves, where the solution gives them at once."""

    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        parts = (self._sums(self._tanh(layers, X), Y) for _, X, Y in self.pieces)
        sums = sum(parts, start=next(parts))
        right = sums[:, self.nodes :].copy()
        beta = self._solve(sums, ridges)
        lengths = _dots(beta, beta)
        squares = self.judged_squares - _dots(beta, right) - ridges * lengths
        return self._judged(layers, squares, lengths)

    def exact(self, layer: Floats, ridge: float) -> float:
        """A plain ELM's search needs this often, so there is a short cut for its usual case.

        At full rank, the last pivot of a QR decomposition of [A y] is the residual's length.
        """
        X, Y, nodes = self.problem.X, self.problem.Y, self.nodes
        if not ridge and self.outputs == 1 and nodes < len(X) <= ROWS_AT_ONCE:
            half = layer / 2
            columns = np.concatenate([np.tanh(half[:, :-1] @ X.T + half[:, -1:]) + 1, Y.T])
            R = lapack.dgeqrf(columns.T, overwrite_a=True)[0]
            if lapack.dtrcon(R[:nodes, :nodes])[0] > FULL_RANK:
                return R[nodes, nodes] ** 2 / len(X)
        return super().exact(layer, ridge)


class LeftOutErrors(LayerErrors):
    """Closed-form errors with each block of rows left out in turn.

    With the hat matrix P = W'W, block V left out has the residuals (I - P_VV)^-1 (Y - P Y)_V.
    """

    def __init__(self, problem: Problem, nodes: int, blocks: list[Ints]) -> None:
        super().__init__(problem, nodes, len(problem.X))
        self.shapes = [rows.shape for rows in blocks]
        self.order = np.concatenate([rows.ravel() for rows in blocks])
        self.inputs, self.targets = self._table(self.order)
        self.whitened = np.empty((self.batch, nodes, len(problem.X)), dtype=np.float32)

    def quick(self, layers: Singles, ridges: Floats) -> tuple[Floats, Mask]:
        A = self._tanh(layers, self.inputs)
        sums = self._sums(A, self.targets)
        A += 1
        self._diagonals(sums)[:] += ridges[:, None]
        roots = _inverse_roots(sums[:, : self.nodes])
        W = np.matmul(roots.astype(np.float32), A, out=self.whitened[: len(A)])
        fitted = (sums[:, self.nodes :] @ roots.mT).astype(np.float32) @ W
        errors, gain = self._errors(W, self.targets - fitted)
        doubt = ROUNDING * gain * np.sqrt(_dots(roots, roots))
        return errors, doubt < TOLERANCE * np.sqrt(np.minimum(errors, 1))

    def exact(self, layer: Floats, ridge: float) -> float:
        U, s, _ = np.linalg.svd(activations(layer, self.problem.X[self.order]), full_matrices=False)
        damped = np.sqrt(s * s + ridge)
        W = (U * s / np.where(damped > CUTOFF * s[0], damped, inf)).T
        errors, gain = self._errors(W[None], (self.targets - self.targets @ W.T @ W)[None])
        return errors[0] if gain[0] < 1e10 else inf  # the other rows do not determine beta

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


def layer_errors(problem: Problem, nodes: int, plain: bool) -> LayerErrors:
    """The quickest form that suits the problem's validation."""
    rows, blocks = len(problem.X), small_blocks(problem.validation)
    # A plain ELM that can pass through every row has no closed form.
    if blocks is not None and not (plain and rows < nodes + blocks[-1].shape[1]):
        return LeftOutErrors(problem, nodes, blocks)
    if [len(side) for fold in problem.validation.folds for side in fold] == [rows, rows]:
        return TrainingErrors(problem, nodes)
    return FoldErrors(problem, nodes)


@cache
def _small_products_are_quick() -> bool:
    """With AVX-512, OpenBLAS does a small general product in half the time of a symmetric one."""
    kernels = {library.get("architecture") for library in threadpool_info()}
    return not kernels.isdisjoint({"SkylakeX", "Cooperlake", "SapphireRapids"})


def _dots(A: NDArray, B: NDArray) -> Floats:
    """For each candidate, the sum of products over all other axes."""
    return np.vecdot(A.reshape(len(A), -1), B.reshape(len(B), -1))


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
