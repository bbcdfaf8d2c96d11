"""The contract of derived inputs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from geoml.arrays import Mask
from geoml.data.dataset import Dataset
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.messages import InputError, Note
from geoml.saveable import Saveable


@dataclass(frozen=True, kw_only=True)
class Features(Saveable, ABC):
    """Inputs computed from a whole table before it is split: nothing here may be fitted."""

    name: ClassVar[str]
    exclusive: ClassVar[bool] = False  # uses the columns that it names, and no other inputs
    ageing: ClassVar[tuple[str, ...]] = ()  # derived inputs that only grow with time
    uses_neighbours: ClassVar[bool] = False  # a row's inputs draw on the rows beside it

    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """The columns that the config names, so that they are read."""

    @abstractmethod
    def bind(self, data: Dataset, target: str) -> Self:
        """A copy that holds, in INTERNAL fields, all it needs to be applied to new rows.

        Raises InputError for data that it does not suit.
        """

    @abstractmethod
    def needs(self) -> tuple[str, ...]:
        """Once bound: the columns that new rows must bring."""

    @abstractmethod
    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Once bound: all of a model's inputs, for each row of `frame` and with its index."""

    def complete(self, frame: pd.DataFrame) -> Mask:
        """Once bound: the rows that have the history that their inputs need."""
        return np.ones(len(frame), bool)

    def for_new_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The inputs of rows given to a saved model. Raises InputError where they have none."""
        return self(frame)

    @property
    def draws_on_other_rows(self) -> bool:
        """Whether a new row's inputs depend on the rows that are given with it."""
        return self.uses_neighbours

    def detached(self, rows: Rows) -> Rows:
        """The rows with what they draw from others worked in, so that each can stand alone."""
        if not self.uses_neighbours:
            return rows
        derived = self.for_rows(rows)
        return replace(rows, derived=derived).with_values(
            {str(n): c.to_numpy() for n, c in derived.items()}
        )

    def for_rows(self, rows: Rows) -> pd.DataFrame:
        """The inputs of new rows, or of those that bring them along."""
        return self.for_new_rows(rows.frame) if rows.derived is None else rows.derived

    def doubts(self, frame: pd.DataFrame) -> list[tuple[Note, Mask]]:
        """Reasons not to call some new rows clear of a limit, each with the rows it holds for."""
        return []

    def definitions(self) -> tuple[Note, ...]:
        """Once bound: how the derived inputs are worked out, for the report's equation."""
        return ()

    def baselines(self) -> "dict[str, Features]":
        """By label, the features of the linear models that are the custom beside these."""
        return {}

    def findings(self, sample: Sample) -> dict[str, pd.DataFrame]:
        """Once bound: tables for the run folder that are drawn from all rows."""
        return {}


def measured_column(data: Dataset, name: str, setting: str) -> str:
    """The column that the user means, which must hold numbers and be no target."""
    column = data.column(name)
    if column in data.targets:
        raise InputError(f"{setting}: '{column}' is a target. Name a column that is not.")
    if not pd.api.types.is_float_dtype(data.frame[column]):
        raise InputError(f"{setting}: '{column}' does not hold numbers. Name a column that does.")
    return column
