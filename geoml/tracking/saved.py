"""What a run saves of its final model."""

from dataclasses import dataclass
from typing import Self

from geoml.data.dataset import Dataset, Layout
from geoml.messages import Note
from geoml.models.base import Axis
from geoml.saveable import Saveable
from geoml.tracking.tracker import Tracker


@dataclass(frozen=True, repr=False)
class SavedModel(Saveable, saved_as="SavedModel"):
    """A tracker for each target, and how to read new rows for them."""

    targets: dict[str, Tracker]
    layout: Layout
    time: str | None
    point: str | None
    ordered: bool  # the classes run from least to most severe
    synthetic: bool
    dated: bool  # its times are dates, and not elapsed days

    @classmethod
    def of(cls, data: Dataset, targets: dict[str, Tracker]) -> Self:
        dated = bool(data.time) and data.frame[data.time].dtype.kind == "M"
        return cls(targets, data.layout, data.time, data.point, data.ordered, data.synthetic, dated)

    @property
    def forecasts(self) -> bool:
        """Whether it goes on from each point's own readings, and not from a row's inputs."""
        return all(tracker.model.forecasts for tracker in self.targets.values())

    @property
    def axis(self) -> Axis:
        return next(iter(self.targets.values())).ledger.axis

    @property
    def inputs(self) -> tuple[str, ...]:
        """The user's columns that any target's model reads."""
        every = (tracker.model.inputs() for tracker in self.targets.values())
        return tuple(dict.fromkeys(name for own in every for name in own))

    @property
    def points(self) -> tuple[str, ...]:
        """Of all targets, with those that came after training."""
        every = (tracker.ledger.entries["point"].unique() for tracker in self.targets.values())
        return tuple(dict.fromkeys(point for own in every for point in own))

    @property
    def column_a_point(self) -> bool:
        """Whether each point has a column of its own in the user's files."""
        return len(self.layout.targets) > len(self.targets)

    @property
    def measured_columns(self) -> tuple[str, ...]:
        """In the user's files, with those of the points that came after training."""
        points = self.points if self.column_a_point else ()
        return tuple(dict.fromkeys([*self.layout.targets, *points]))

    def provenance(self) -> list[Note]:
        return [Note("This model was trained on synthetic data.")] if self.synthetic else []
