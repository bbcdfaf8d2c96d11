"""The contract of every fitted model: it predicts, and it learns. A `Method` fits it.

Predictions are data frames with these columns:

    position        the row's number in the index of the rows that were given
    point, place    its point or drive; its day or position, where the data has one
    predicted       NaN where the model cannot say; for classes, a position in their list
    score_0, ...    for classes, the learner's outputs, which become probabilities

A model may add any of these:

    scale           the size of error to expect, relative to its other predictions (1)
    least, most     two levels between which it cannot yet choose; the interval holds both
    floor, ceiling  the values that the target cannot go beyond
    baseline        what it would have said without following its own recent errors
    horizon         the steps that it looked ahead (1)
    sd              the learner's own predictive deviation

Intervals are no business of a model. The tracker adds them, from the band that `fit_band` gives.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from geoml.arrays import Ints, Mask
from geoml.data.rows import Rows
from geoml.evaluation.bands import Calibration, Predictions
from geoml.messages import Note
from geoml.models.encoding import CategoryColumn, Encoder, NumberColumn, as_inputs
from geoml.predictors import Predictor
from geoml.saveable import Saveable

# How measurements are identified: by their cells (cases), or by a point and a day or position.
Axis = Literal["cases", "time", "position"]
# A reason not to trust some predictions, and the rows that it holds for.
Doubt = tuple[Note, Mask]
InputRanges = Mapping[str, NumberColumn | CategoryColumn]


@dataclass(frozen=True)
class Lesson:
    """What a model is to learn: the whole current record, and which rows to predict first."""

    known: Rows  # every row that counts, measured or not
    asked: Ints  # the positions in `known` of the measurements to predict, in order
    since: float = math.inf  # the earliest place at which the record has changed
    revised: bool = False  # a measurement that the model had learned is corrected or gone
    ahead: tuple[int, ...] = (1,)  # how many steps before each measurement it is to be predicted


@dataclass(frozen=True)
class RowFunction:
    """A fitted function from one row's inputs to its prediction, which a report can write out."""

    encoder: Encoder
    predictor: Predictor
    remarks: tuple[Note, ...] = ()  # what else a reader needs to work a prediction out


@dataclass(frozen=True, kw_only=True, repr=False)
class Model(Saveable, ABC):
    """A model of one target. It never changes: `learn` gives a new one."""

    axis: ClassVar[Axis]
    # Given a shorter record, `learn` leaves no trace of the rest, which makes an undo quick.
    unlearns: ClassVar[bool] = False

    classes: tuple[str, ...] = ()  # empty for a numeric target
    possible: tuple[float, float] = (-math.inf, math.inf)  # the values that the target can take

    @abstractmethod
    def predict(self, rows: Rows) -> pd.DataFrame:
        """A prediction for each row, in their order, from what the model knows now."""

    @abstractmethod
    def learn(self, lesson: Lesson) -> tuple[Self, pd.DataFrame]:
        """Return a model that has learned the whole record, and predictions of the `asked` rows.

        No prediction may use its own measurement or a later one. Each has `measured` beside it.
        If the model learned in between, `turn` counts its one-step predictions before that one.
        """

    @abstractmethod
    def inputs(self, point: str | None = None) -> InputRanges:
        """The user's columns that it reads, with their training ranges at a point, or at any."""

    @abstractmethod
    def fit_band(self, checks: Predictions, level: float) -> Calibration:
        """Fit the distribution of errors, from past predictions in order of time."""

    def row_inputs(self) -> list[str]:
        """The inputs that every row must carry. Any others have a record of their own in time."""
        return list(self.inputs())

    @property
    def learns_logarithms(self) -> bool:
        return False

    def calibrated(self, held_out: pd.DataFrame, level: float) -> tuple[Self, pd.DataFrame]:
        """Take in predictions of training rows by fits that did not see them.

        Returns the model, and the predictions from which its first band is made.
        """
        return self, held_out.assign(turn=len(held_out))

    def doubts(self, rows: Rows) -> list[Doubt]:
        """Its own reasons not to call some rows clear of a limit."""
        return []

    def cautions(self) -> list[Note]:
        """What a user should know before relying on it."""
        return []

    def outside_range(self, rows: Rows) -> dict[str, Mask]:
        """For each input, the rows where it lies beyond all that the model was trained on."""
        cells = as_inputs(rows.frame[list(self.inputs())])
        outside = {name: np.zeros(len(rows), bool) for name in cells}
        for point, own in rows.by_point().items():
            for name, column in self.inputs(point).items():
                outside[name][own] = column.outside(cells[name][own])
        return outside

    def any_outside_range(self, rows: Rows) -> Mask:
        return np.any([np.zeros(len(rows), bool), *self.outside_range(rows).values()], axis=0)

    # For looking ahead in time.

    def step(self, point: str) -> float:
        """The days from one of a point's predictions to the next."""
        return 1.0

    def lacking_drivers(self, rows: Rows) -> dict[str, Mask]:
        """For each input that its predictions need, the future rows at whose time it is unknown."""
        return {name: np.ones(len(rows), bool) for name in self.inputs()}

    # For explaining a prediction, and for advice.

    @property
    def uses_neighbours(self) -> bool:
        """Whether a row's prediction depends on the rows that are given with it."""
        return False

    def detached(self, rows: Rows) -> Rows:
        """Precompute the rolling features, so that rows can be predicted independently."""
        return rows

    def cross_fits(self, known: Rows) -> "list[tuple[Model, Rows]]":
        """Refit the recipe on a few folds. Return each model with the rows that it has not seen."""
        return []

    def row_functions(self) -> dict[str, RowFunction]:
        """By point, the function that it has fitted; none if that needs more than one row."""
        return {}
