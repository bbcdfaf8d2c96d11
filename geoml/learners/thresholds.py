"""Grading by a single index, as in the classical rockburst criteria."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from geoml.arrays import Task
from geoml.learners.base import Learner, Solution, class_columns
from geoml.messages import InputError, Note, listing, suggestion
from geoml.predictors import Chain, Columns, Rescale, Steps
from geoml.registry import INTERNAL
from geoml.tuning.problem import Problem


@dataclass(eq=False, repr=False, kw_only=True)
class Thresholds(Learner):
    """Classes by fixed cuts of one input. Nothing is learned."""

    name: ClassVar[str] = "thresholds"
    naive: ClassVar[bool] = True
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)
    raw: ClassVar[bool] = True

    task: Annotated[Task, INTERNAL] = "classification"
    column: Annotated[str, "The input that is graded"] = "Wet"
    cuts: Annotated[
        tuple[float, ...], "Where each class after the mildest begins, rising or falling"
    ] = (2.0, 3.5, 5.0)

    def check(self, rows: int, inputs: tuple[str, ...], classes: tuple[str, ...]) -> None:
        if self.column not in inputs:
            raise InputError(
                f"thresholds grades the column '{self.column}', which is not a numeric input. "
                f"Set its `column`. {suggestion(self.column, inputs)}"
            )
        if len(self.cuts) != len(classes) - 1:
            raise InputError(
                f"thresholds has {len(self.cuts)} cuts, but {len(classes)} classes "
                f"({listing(classes)}) need {len(classes) - 1}. Set its `cuts`."
            )
        if not (np.diff(self.cuts) * self._direction() > 0).all():
            raise InputError(
                f"the `cuts` of thresholds are {listing(self.cuts)}. List them rising or falling."
            )

    def solve(self, problem: Problem) -> Solution:
        # Outside a run, inputs may be nameless and classes missing: the first input is graded.
        column = problem.names.index(self.column) if self.column in problem.names else 0
        classes, sign = problem.Y.shape[1], self._direction()
        grades = np.minimum(np.arange(len(self.cuts) + 1), classes - 1)
        steps = Steps(sign * np.array(self.cuts), class_columns(grades, classes))
        predictor = Chain((Columns(np.array([column])), Rescale(factor=sign), steps))
        note = Note(
            "thresholds needs the classes from mildest to most severe, and their order is not "
            "given. List them under dataset.classes."
        )
        return Solution(predictor, notes=() if problem.ordered else (note,))

    def _direction(self) -> float:
        return -1.0 if self.cuts[-1] < self.cuts[0] else 1.0
