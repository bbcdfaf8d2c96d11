"""A recipe applied to a sample: what a trial calls to get a fitted model."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from geoml.arrays import Ints
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.messages import Note
from geoml.models.base import Lesson, Model
from geoml.models.recipe import Recipe

# How training rows are split again, for tuning and for calibration.
Scheme = Literal["shuffled", "blocks", "forward"]


@dataclass(frozen=True)
class Training:
    """The rows to fit one model on, and how."""

    rows: Ints
    scheme: Scheme
    seed: int
    validation: Ints | None = None  # those of `rows` that the user set aside for tuning
    final: bool = False  # for the saved model, which may not leave any point without a forecast


@dataclass(frozen=True)
class Fit:
    """A fitted model, and what its fitting has to report."""

    model: Model
    # For trials.csv, by point ("" where there are none): `evaluations`, the tuned settings, and
    # `status` where it is not "ok".
    records: dict[str, dict[str, Any]]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # may have a `point` column
    notes: tuple[Note, ...] = ()
    # Given an interval's level, this returns out-of-fold predictions of the training rows. If it is
    # None, the trial gets them by fitting the whole recipe again on each fold.
    held_out: Callable[[float], pd.DataFrame | None] | None = None


class Method(ABC):
    """Fits one recipe on one sample, and says how its models are tested.

    There is a subclass for each kind of model. The constructor raises InputError if the recipe does
    not suit the sample.
    """

    stand_in: str | None = None  # what it fits in the learner's place, if anything
    seeded = True  # another seed may give another model
    scores_loads_alone = False  # `annotated` adds predictions that use no earlier measurement
    horizons: tuple[int, ...] = (1,)  # how many steps ahead its models are scored

    def __init__(self, recipe: Recipe, sample: Sample) -> None:
        self.recipe = recipe
        self.sample = sample

    @abstractmethod
    def fit(self, training: Training) -> Fit:
        """Scale, reduce, tune and fit, seeing no measurement outside the training rows."""

    def rows(self, positions: Ints) -> Rows:
        return self.sample.rows(positions)

    def record(self, shown: Ints) -> Rows:
        """All rows of the sample, without the measurements that a model may not see."""
        rows = self.rows(np.arange(len(self.sample.y)))
        hidden = np.isin(rows.frame.index, np.setdiff1d(self.sample.usable, shown))
        return replace(rows, measured=np.where(hidden, np.nan, rows.measured))

    def lesson(self, training: Training, test: Ints) -> Lesson | None:
        """The test rows as daily use would bring them. None if they are only to be predicted."""
        known = self.record(np.r_[training.rows, test])
        assert known.places is not None
        return Lesson(known, test, known.places[test].min(initial=np.inf), ahead=self.horizons)

    def check_test(self, model: Model, test: Ints, tested: pd.DataFrame) -> None:
        """Raise if test rows lack predictions, since skipping hard rows would flatter a score."""
        return

    def on_training_rows(self, model: Model, training: Training) -> pd.DataFrame:
        """Predict the rows that the model was fitted on."""
        rows = self.rows(training.rows)
        return model.predict(rows).assign(measured=rows.measured)

    def warnings(self) -> list[Note]:
        """What a user should know before any training."""
        return []

    def annotated(self, model: Model, tested: pd.DataFrame) -> pd.DataFrame:
        """The test predictions, with any further columns that the run should keep."""
        return tested

    def comparisons(self, model: Model, tested: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Further scores of a model on the test rows, to stand beside the main ones."""
        return {}

    def explain(self, model: Model, positions: Ints, seed: int) -> dict[str, pd.DataFrame]:
        """Tables that show how a model reaches its predictions on test rows."""
        return {}

    def findings(self) -> dict[str, pd.DataFrame]:
        """Tables drawn from all rows, once a run, such as the final settlement."""
        return {}


def stacked(
    key: str, owned: Iterable[tuple[str, dict[str, pd.DataFrame]]]
) -> dict[str, pd.DataFrame]:
    """Join the tables that share a name. A first column, `key`, says where each row came from."""
    parts: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for owner, tables in owned:
        for name, table in tables.items():
            parts[name][owner] = table
    return {
        name: pd.concat(tables, names=[key]).reset_index(key).reset_index(drop=True)
        for name, tables in parts.items()
    }
