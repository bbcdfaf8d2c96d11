"""What a learner is given: scaled training rows, and the folds or blocks to validate on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints
from geoml.predictors import Columns, Predictor

Folds = Sequence[tuple[Ints, Ints]]  # pairs of training rows and the rows held out from them

# So many held-out errors fix a model's RMSE to about 3%.
ENOUGH_ERRORS = 450


def enough_folds(folds: Folds, errors: float = ENOUGH_ERRORS) -> Folds:
    """Just enough folds, evenly spaced, to give so many errors. A small table needs them all."""
    rows = sum(len(held) for _, held in folds)
    if rows <= errors:
        return folds
    count = math.ceil(len(folds) * errors / rows)
    return [folds[int((k + 0.5) * len(folds) / count)] for k in range(count)]


@dataclass(frozen=True)
class Validation:
    """The rows on which a setting is scored. Groups of rows and the order of time are respected.

    folds: a few (training rows, validation rows) pairs, as positions in the problem.
    blocks: (rows,) labels of the smallest sets of rows that may each be left out in turn, for
        learners that can do so in closed form. None where only the folds will do, as with time.
    """

    folds: tuple[tuple[Ints, Ints], ...]
    blocks: Ints | None = None

    @classmethod
    def on_training_rows(cls, count: int) -> "Validation":
        """Score on the training rows themselves, as many published studies do."""
        return cls(((np.arange(count), np.arange(count)),))

    @classmethod
    def leaving_out(cls, blocks: Ints, folds: int = 5) -> "Validation":
        """Keep each block whole: leave out one block at a time, or a few folds of blocks."""
        labels = np.unique(blocks, return_inverse=True)[1]
        fold = labels % folds
        pairs = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
        return cls(tuple(pairs), labels)


@dataclass(frozen=True)
class Problem:
    """The training rows of one target, as a learner sees them."""

    X: Floats  # (rows, inputs), without gaps
    Y: Floats  # (rows, 1); for classes a column each, +1 for the true one and -1 for the rest
    validation: Validation
    names: tuple[str, ...] = ()  # of X's columns
    ordered: bool = False  # the classes run from least to most severe
    timed: bool = False  # the rows run in time, and later ones are to be predicted
    ageing: Ints = field(default_factory=lambda: np.arange(0))  # columns that only grow with time
    # For each column: 1 if the prediction must never fall as it rises, -1 if it must never rise,
    # and 0 if it is free. None where all are free.
    monotone: Ints | None = None
    # Where a measured 0 lies in each column, and in Y, after scaling. Logarithms start from there.
    input_zeros: Floats | float = 0.0
    target_zero: float = 0.0

    def on(self, rows: Ints) -> "Problem":
        """The same problem on some of its rows, to be fitted but not validated."""
        validation = Validation.on_training_rows(len(rows))
        return replace(self, X=self.X[rows], Y=self.Y[rows], validation=validation)

    def detrended(self, trend: Predictor) -> tuple[Columns, "Problem"]:
        """The columns that are not `ageing`, and the problem of a trend's residuals on them."""
        steady = Columns(np.setdiff1d(np.arange(self.X.shape[1]), self.ageing))
        return steady, replace(
            self,
            X=steady(self.X),
            Y=self.Y - trend(self.X),
            names=tuple(name for j, name in enumerate(self.names) if j not in self.ageing),
            ageing=np.arange(0),
            input_zeros=np.nan,
        )


@dataclass(frozen=True)
class FoldParts:
    """The rows of a problem, cut into parts so that each side of each fold is made of whole parts.

    Five folds train on each row four times. A sum over a fold's training rows, such as X'X, is
    quicker as the total of the sums over its parts.
    """

    rows: tuple[Ints, ...]  # of each part
    training: Floats  # (folds, parts): 1 where the fold trains on the part, and otherwise 0
    validation: Floats  # (folds, parts): 1 where the fold is validated on the part

    @classmethod
    def of(cls, problem: Problem) -> "FoldParts":
        sides = [rows for fold in problem.validation.folds for rows in fold]
        member = np.zeros((len(sides), len(problem.X)), dtype=bool)
        labels = np.zeros(len(problem.X), dtype=np.int64)
        for side, rows in zip(member, sides, strict=True):
            side[rows] = True
            labels = np.unique(2 * labels + side, return_inverse=True)[1]
        parts = tuple(np.flatnonzero(labels == label) for label in range(labels.max() + 1))
        uses = member[:, [rows[0] for rows in parts]].astype(np.float64)
        return cls(parts, uses[0::2], uses[1::2])

    def pieces(self, most: int) -> list[tuple[int, Ints]]:
        """Cut the parts into pieces of at most `most` rows, as (part's number, rows) pairs."""
        return [
            (part, piece)
            for part, rows in enumerate(self.rows)
            for piece in np.array_split(rows, -(-len(rows) // most))
        ]


# Past these sizes, folds are cheaper than leaving out each block, and choose about as well.
MOST_ROWS = 2000
LARGEST_BLOCK = 16


def small_blocks(validation: Validation) -> list[Ints] | None:
    """The blocks for a closed-form leave-one-out, or None where folds must be used.

    Blocks of equal size are stacked in one (blocks, size) array of rows.
    """
    if validation.blocks is None or len(validation.blocks) > MOST_ROWS:
        return None
    _, labels, counts = np.unique(validation.blocks, return_inverse=True, return_counts=True)
    if len(counts) < 2 or counts.max() > LARGEST_BLOCK:
        return None
    rows = np.argsort(labels, kind="stable")
    sizes = counts[labels[rows]]
    return [rows[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def inverted(matrices: NDArray) -> NDArray:
    """The inverse of each matrix of a stack; 1 x 1 matrices need only a division."""
    return 1 / matrices if matrices.shape[-1] == 1 else np.linalg.inv(matrices)


def left_out_squares(inverses: Floats, residuals: Floats) -> Floats:
    """For each candidate, the sum over blocks of |inverse @ residuals|^2.

    The shapes are (candidates, blocks, size, size) and (candidates, blocks, size, outputs).
    """
    errors = inverses * residuals if inverses.shape[-1] == 1 else inverses @ residuals
    errors = errors.reshape(len(errors), -1)
    return np.vecdot(errors, errors)
