"""What a model remembers of its training data, so that new rows are read the same way."""

from dataclasses import dataclass, field
from typing import Any, Literal

from geoml.reading.column import Trained
from geoml.reading.times import Clock
from geoml.saveable import Saveable


@dataclass(frozen=True)
class DriveLayout(Saveable, saved_as="DriveLayout"):
    """How the rows of the training data were made into rings and drives."""

    column: str  # of the drives' names, whether or not the file had it
    named_by: Literal["column", "file", "side", "restart"]  # a sheet counts as a file
    direction: Literal["rising", "falling"] | None
    interpolated: bool | None  # as the config's key; True also where interpolation was found


@dataclass(frozen=True)
class Layout(Saveable, saved_as="Layout"):
    """How the training data was written. Every mapping but `settings` is by column.

    A model of format 1 knows only the fields down to `labels`, and the others' defaults keep its
    meaning: times and per cents are taken as they are written.
    """

    settings: dict[str, Any] = field(default_factory=dict)  # the config's keys on reading files
    units: dict[str, str] = field(default_factory=dict)
    time: str | None = None
    point: str | None = None
    targets: tuple[str, ...] = ()  # the measured columns, as the file names them
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # categories, classes, points
    per_cents: tuple[str, ...] = ()  # columns that were written as 14.1%, and read as 0.141
    spans: dict[str, tuple[float, ...]] = field(default_factory=dict)  # lowest and highest number
    zero_if_blank: tuple[str, ...] = ()
    clock: Clock | None = None
    point_columns: tuple[str, ...] = ()  # if several columns name the point
    along: str | None = None
    drives: DriveLayout | None = None  # there whenever `along` is
    columns: tuple[str, ...] = ()  # all that the file had values in, used or not
    id: tuple[str, ...] = ()  # the text columns that together identify a row of a table

    def trained(self, name: str) -> Trained:
        unit, span, labels = self.units.get(name), self.spans.get(name), self.labels.get(name)
        return Trained(unit, span or (), labels or (), name in self.per_cents)
