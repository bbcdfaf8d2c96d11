"""The contract of a split."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Gt, Lt

from geoml.arrays import Ints
from geoml.data.dataset import Dataset
from geoml.data.sample import Sample
from geoml.messages import InputError

# A size below 1 is a share of the rows. From 1 up, it is a count of rows.
Size = Annotated[int | float, Gt(0), Lt(10**9)]


@dataclass(frozen=True)
class Fold:
    """The rows of one trial, as ascending positions in the sample's frame."""

    train: Ints
    test: Ints
    validation: Ints | None = None  # part of `train`


@dataclass(frozen=True, kw_only=True)
class Split(ABC):
    """A way to part rows into training and test rows. A subclass implements `cut`."""

    name: ClassVar[str]
    # How its scores depend on one another, which decides the test behind the verdict.
    design: ClassVar[Literal["resampled", "blocks", "fixed", "forward"]]
    # Set where its folds test every row once, so that their errors can calibrate intervals.
    folds_are: ClassVar[Literal["shuffled", "blocks"] | None] = None
    has_own_rows: ClassVar[bool] = False  # `with_test_rows` adds some
    tests_new_drives: ClassVar[bool] = False  # no training row lies on the drive that is tested

    @abstractmethod
    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        """Part the sample's usable rows. The same seed must give the same folds."""

    def with_test_rows(self, data: Dataset) -> Dataset:
        """The data to cut. A split may add rows of its own, which the saved model never sees."""
        return data

    def prepared(self, sample: Sample) -> Sample:
        """The sample as the models are to see it, for their own inner folds too."""
        return sample

    def columns(self) -> tuple[str, ...]:
        """The columns of the data that the split reads. They are then no inputs."""
        return ()

    def may_see_the_future(self) -> bool:
        """Whether it is allowed to train on later rows than it tests."""
        return True


@dataclass(frozen=True, kw_only=True)
class TimelessSplit(Split):
    """A split that may put later rows in training than in the test."""

    insist: Annotated[bool, "Allow it on timed data, although the model then sees the future"] = (
        False
    )

    def may_see_the_future(self) -> bool:
        return self.insist


def row_count(size: float, rows: int) -> int:
    """The number of rows that a size stands for: a share below 1, or a count from 1 up."""
    if size >= 1 and size != int(size):
        raise InputError(f"split: {size} is neither a share below 1 nor a whole count of rows.")
    return int(size) if size >= 1 else max(1, round(size * rows))


def joined(parts: list[Ints]) -> Ints:
    """Several sets of rows as one, in ascending order."""
    return np.sort(np.concatenate(parts))
