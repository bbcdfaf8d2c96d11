"""What a run saves of its final model."""

from dataclasses import dataclass
from typing import Self

from geoml.data.dataset import Dataset, Layout
from geoml.messages import Note
from geoml.models.base import Model
from geoml.saveable import Saveable


@dataclass(frozen=True, repr=False)
class SavedModel(Saveable, saved_as="SavedModel"):
    """A fitted model for each target, and how to read new rows for them."""

    targets: dict[str, Model]
    layout: Layout
    time: str | None
    point: str | None
    ordered: bool  # the classes run from least to most severe
    synthetic: bool
    dated: bool  # its times are dates, and not elapsed days

    @classmethod
    def of(cls, data: Dataset, targets: dict[str, Model]) -> Self:
        dated = bool(data.time) and data.frame[data.time].dtype.kind == "M"
        return cls(targets, data.layout, data.time, data.point, data.ordered, data.synthetic, dated)

    @property
    def forecasts(self) -> bool:
        """Whether it goes on from each point's own readings, and not from a row's inputs."""
        return all(model.forecasts for model in self.targets.values())

    @property
    def is_dam(self) -> bool:
        """Whether it predicts each point's reading at a time from the loads up to then."""
        by_time = self.time and not self.layout.along and not self.forecasts
        return bool(by_time) and all(model.one_row_a_place for model in self.targets.values())

    @property
    def column_a_point(self) -> bool:
        """Whether each point has a column of its own in the user's files."""
        return len(self.layout.targets) > len(self.targets)

    @property
    def measured_columns(self) -> tuple[str, ...]:
        """In the user's files, with those of the points that came after training."""
        models = self.targets.values() if self.column_a_point else ()
        points = [point for model in models for point in model.histories()]
        return tuple(dict.fromkeys([*self.layout.targets, *points]))

    def provenance(self) -> list[Note]:
        return [Note("This model was trained on synthetic data.")] if self.synthetic else []
