"""The contract of a learner."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Task
from geoml.messages import Note
from geoml.predictors import Predictor
from geoml.registry import INTERNAL
from geoml.tuning.problem import Folds, Problem
from geoml.tuning.space import Objective, Space


@dataclass(frozen=True)
class Solution:
    """The result of a fit. Its predictors take rows with the columns of the problem's X."""

    predictor: Predictor  # to the columns of Y; for classes the largest output wins
    deviation: Predictor | None = None  # to the predictive standard deviation, where there is one
    # Written to the run folder by name. A `row` column holds positions in the problem.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    # Out-of-fold predictions, which calibrate the intervals. If the learner does not offer them
    # here, its `stand_in` is refitted on each fold.
    held_out: Callable[[Folds], list[Floats]] | None = None


def class_columns(labels: Ints, classes: int) -> Floats:
    """Code classes as (rows, classes): +1 in the column of a row's class, and -1 elsewhere."""
    return np.where(labels[:, None] == np.arange(classes), 1.0, -1.0)


@dataclass(eq=False, repr=False, kw_only=True)
class Learner(ABC):
    """A learner with fixed settings. The tuner chooses any setting that is left at None."""

    name: ClassVar[str]
    mixes_series: ClassVar[bool] = False  # on a series, the online mix is used in its place
    follows_drives: ClassVar[bool] = False  # on a drive, the drive blend is used in its place
    chooses_logarithm: ClassVar[bool] = False  # it learns one where the target spans decades
    optional_intercept: ClassVar[bool] = False  # on a series' changes, the intercept may be dropped
    reference: ClassVar[tuple[str, ...]] = ()  # its sources, as keys of report/references.bib
    extra: ClassVar[str] = ""  # the optional install that it needs, if any: see geoml.extras
    tasks: ClassVar[tuple[Task, ...]] = ("regression", "classification")
    raw: ClassVar[bool] = False  # sees inputs and target in their own units: no scaling, no reducer
    seeded: ClassVar[bool] = True  # its fit may depend on `random_state`
    naive: ClassVar[bool] = False  # a yardstick, which is not expected to fit well
    honours_monotone: ClassVar[bool] = False  # keeps exactly to `Problem.monotone`

    task: Annotated[Task, INTERNAL] = "regression"
    random_state: Annotated[int, INTERNAL] = 0

    @abstractmethod
    def solve(self, problem: Problem) -> Solution:
        """Fit on all rows of the problem. A setting still at None takes a rule of thumb."""

    def space(self, problem: Problem) -> Space:
        """Every setting that can be tuned; the tuner skips those that are not None."""
        return {}

    def objective(self, problem: Problem) -> Objective | None:
        """Optionally, a faster way to score many candidate settings than refitting with each."""
        return None

    def stand_in(self) -> Self:
        """A cheaper learner whose errors are about as large, to calibrate the intervals."""
        return self

    def check(self, rows: int, inputs: tuple[str, ...], classes: tuple[str, ...]) -> None:
        """Raise InputError, before any training, for data that the learner cannot take."""
        return

    def check_values(self, problem: Problem) -> None:
        """Like `check`, for a learner that must see the values. They are not yet scaled."""
        return
