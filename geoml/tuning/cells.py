"""Folds cut into disjoint cells, so that one pass over the rows gives a sum for every fold."""

from dataclasses import dataclass

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.tuning.problem import Problem


@dataclass(frozen=True)
class Cells:
    """Sets of rows that play the same part in every fold."""

    rows: tuple[Ints, ...]
    fitted: Floats  # (folds, cells): 1 where the fold is fitted on the cell
    judged: Floats  # likewise, where the cell judges it

    @classmethod
    def of(cls, problem: Problem) -> "Cells":
        sides = [rows for fold in problem.validation.folds for rows in fold]
        member = np.zeros((len(sides), len(problem.X)), dtype=bool)
        labels = np.zeros(len(problem.X), dtype=np.int64)
        for side, rows in zip(member, sides, strict=True):
            side[rows] = True
            labels = np.unique(2 * labels + side, return_inverse=True)[1]
        cells = tuple(np.flatnonzero(labels == label) for label in range(labels.max() + 1))
        parts = member[:, [rows[0] for rows in cells]].astype(np.float64)
        return cls(cells, parts[0::2], parts[1::2])

    def pieces(self, most: int) -> list[tuple[int, Ints]]:
        """(cell, rows) pairs of at most so many rows."""
        return [
            (cell, piece)
            for cell, rows in enumerate(self.rows)
            for piece in np.array_split(rows, -(-len(rows) // most))
        ]

    @property
    def judged_rows(self) -> float:
        return float(self.judged.sum(axis=0) @ [len(rows) for rows in self.rows])
