"""The final model of a run, as `geoml.load` returns it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from geoml.datasets.dataset import Dataset
from geoml.evaluation.intervals import Calibration
from geoml.messages import Note
from geoml.stored import Stored


@dataclass(frozen=True)
class SavedTarget(Stored):
    model: Any  # a TableModel or a SeriesModel
    calibration: Calibration | None
    held_out: pd.DataFrame | None  # predictions with `measured`, `lower` and `upper`


@dataclass(frozen=True, repr=False)
class SavedModel(Stored):
    targets: dict[str, SavedTarget]
    level: float | None  # the coverage of its intervals
    time: str | None
    point: str | None
    ordered: bool
    synthetic: bool
    reading: dict[str, Any]  # the `dataset` settings that its data was read with

    @classmethod
    def of(
        cls,
        data: Dataset,
        targets: dict[str, SavedTarget],
        level: float | None,
        reading: dict[str, Any],
    ) -> Self:
        return cls(targets, level, data.time, data.point, data.ordered, data.synthetic, reading)

    def predict(self, frame: pd.DataFrame, limits: Sequence[str] = ()) -> pd.DataFrame:
        """The frame with the columns that `geoml predict` adds; notes are in `attrs["notes"]`."""
        from geoml.modelling.prediction import predict

        predictions, notes = predict(self, frame, limits)
        return _with_notes(predictions.set_axis(frame.index), notes)

    def forecast(
        self,
        steps: int | None = None,
        until: str | None = None,
        data: Path | pd.DataFrame | None = None,
        limits: Sequence[str] = (),
    ) -> pd.DataFrame:
        """The table that `geoml forecast` writes; notes are in `attrs["notes"]`."""
        from geoml.forecasting.forecast import forecast

        return _with_notes(*forecast(self, steps, until, data, list(limits)))

    def provenance(self) -> list[Note]:
        return [Note("This model was trained on synthetic data.")] if self.synthetic else []


def _with_notes(frame: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    frame.attrs["notes"] = [str(note) for note in notes]
    return frame
