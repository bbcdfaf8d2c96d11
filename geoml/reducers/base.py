"""The contract of a reducer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import pandas as pd

from geoml.arrays import Floats
from geoml.messages import Note
from geoml.predictors import Predictor
from geoml.registry import INTERNAL


@dataclass(frozen=True)
class Reduction:
    projection: Predictor  # inputs to scores
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


@dataclass(eq=False, repr=False, kw_only=True)
class Reducer(ABC):
    name: ClassVar[str]
    scale: ClassVar[str] = "zscore"  # the scaling that it expects, where the config names none

    rescale: Annotated[bool, "Scale the scores again before the learner sees them"] = True
    random_state: Annotated[int, INTERNAL] = 0

    @abstractmethod
    def reduce(self, X: Floats, names: tuple[str, ...]) -> Reduction: ...

    def check(self, rows: int) -> None:
        """Raise InputError, before any training, for data that the reducer cannot take."""
        return
