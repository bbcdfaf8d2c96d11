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
    """Derived inputs. They are computed before the table is split, so nothing here may be fitted.

    `bind` is called first. All methods after it in this class need a bound copy.
    """

    name: ClassVar[str]
    exclusive: ClassVar[bool] = False  # the columns that it names are the only inputs
    ageing: ClassVar[tuple[str, ...]] = ()  # derived inputs that only grow with time
    uses_neighbours: ClassVar[bool] = False  # a row's inputs draw on the rows beside it

    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """The columns that the config names, so that they are read."""

    @abstractmethod
    def bind(self, data: Dataset, target: str) -> Self:
        """Return a copy that stores, in INTERNAL fields, what it needs to work on new rows.

        Raises InputError for data that it does not suit.
        """

    @abstractmethod
    def needs(self) -> tuple[str, ...]:
        """The columns that new rows must have."""

    @abstractmethod
    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Compute all of a model's inputs, for each row of `frame` and with its index."""

    def complete(self, frame: pd.DataFrame) -> Mask:
        """Which rows have enough history for their inputs to be computed."""
        return np.ones(len(frame), bool)

    def for_new_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Compute the inputs of rows given to a saved model, or raise InputError if impossible."""
        return self(frame)

    @property
    def draws_on_other_rows(self) -> bool:
        """Whether a new row's inputs depend on the rows that are given with it."""
        return self.uses_neighbours

    def detached(self, rows: Rows) -> Rows:
        """Precompute the rolling features, so that rows can be predicted independently."""
        if not self.uses_neighbours:
            return rows
        derived = self.for_rows(rows)
        return replace(rows, derived=derived).with_values(
            {str(n): c.to_numpy() for n, c in derived.items()}
        )

    def for_rows(self, rows: Rows) -> pd.DataFrame:
        """The inputs of some rows: those that `detached` precomputed, or else computed now."""
        return self.for_new_rows(rows.frame) if rows.derived is None else rows.derived

    def doubts(self, frame: pd.DataFrame, outside: Mask) -> list[tuple[Note, Mask]]:
        """Reasons why some new rows cannot be called clear of a limit, each with those rows.

        `outside` marks the rows that have an input beyond the training range.
        """
        return []

    def definitions(self) -> tuple[Note, ...]:
        """How the derived inputs are computed, for the report's equation."""
        return ()

    def baselines(self) -> "dict[str, Features]":
        """The features of the linear baselines that are customary with these, by label."""
        return {}

    def findings(self, sample: Sample) -> dict[str, pd.DataFrame]:
        """Descriptive tables for the run folder, computed from all rows."""
        return {}


def measured_column(data: Dataset, name: str, setting: str) -> str:
    """The column that the user means, which must hold numbers and be no target."""
    column = data.column(name)
    if column in data.targets:
        raise InputError(f"{setting}: '{column}' is a target. Name a column that is not.")
    if not pd.api.types.is_float_dtype(data.frame[column]):
        raise InputError(f"{setting}: '{column}' does not hold numbers. Name a column that does.")
    return column
