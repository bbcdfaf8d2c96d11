"""The contract of a reducer, which also makes it a scikit-learn transformer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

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
class Reducer(TransformerMixin, BaseEstimator, ABC):
    name: ClassVar[str]
    scale: ClassVar[str] = "zscore"  # the scaling that it expects, where the config names none

    rescale: Annotated[bool, "Scale the scores again before the learner sees them"] = True
    random_state: Annotated[int, INTERNAL] = 0

    @abstractmethod
    def reduce(self, X: Floats, names: tuple[str, ...]) -> Reduction: ...

    def check(self, rows: int) -> None:
        """Raise InputError, before any training, for data that the reducer cannot take."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        inputs = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.reduction_ = self.reduce(inputs, tuple(f"x{j}" for j in range(inputs.shape[1])))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.reduction_.projection(validate_data(self, X, dtype=np.float64, reset=False))
