"""What a run saves of its final model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from geoml.data.dataset import Dataset, Layout
from geoml.data.instruments import Instrument, Instruments
from geoml.messages import Note
from geoml.models.base import Axis
from geoml.reading.units import split_unit
from geoml.saveable import Saveable
from geoml.tracking.tracker import Tracker


@dataclass(frozen=True, repr=False)
class SavedModel(Saveable, saved_as="SavedModel"):
    """A tracker for each target, and how to read new rows for them.

    A measured column that holds several kinds of instrument has a target for each kind and unit.
    """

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
    def needs_only_times(self) -> bool:
        """Whether a point and a time are enough for a prediction."""
        return self.axis == "time" and not self.row_inputs

    @property
    def places_are_dates(self) -> bool:
        """A drive may have a column of dates too, but its places are positions."""
        return self.dated and self.axis == "time"

    @property
    def axis(self) -> Axis:
        return next(iter(self.targets.values())).ledger.axis

    @property
    def inputs(self) -> tuple[str, ...]:
        """The user's columns that any target's model reads."""
        every = (tracker.model.inputs() for tracker in self.targets.values())
        return tuple(dict.fromkeys(name for own in every for name in own))

    @property
    def row_inputs(self) -> tuple[str, ...]:
        """Those of the inputs that every row must carry."""
        every = (tracker.model.row_inputs() for tracker in self.targets.values())
        return tuple(dict.fromkeys(name for own in every for name in own))

    @property
    def points(self) -> tuple[str, ...]:
        """The points of all targets, including those that were added after training."""
        every = (tracker.ledger.entries["point"].unique() for tracker in self.targets.values())
        return tuple(dict.fromkeys(point for own in every for point in own))

    @property
    def column_a_point(self) -> bool:
        """Whether each point has a column of its own in the user's files."""
        return bool(set(self.layout.targets) - set(self.layout.instruments or self.targets))

    @property
    def measured_columns(self) -> tuple[str, ...]:
        """The user's columns of measurements, including those of points added after training."""
        each = next(iter(self.instruments.values())).items() if self.column_a_point else ()
        points = [name for name, own in each if not own.ends and own.target]
        return tuple(dict.fromkeys([*self.layout.targets, *points]))

    @cached_property
    def instruments(self) -> Instruments:
        """Without a register, all that is known of an instrument is its column's unit."""
        if self.layout.instruments:
            return self.layout.instruments
        found: Instruments = {target: {} for target in self.targets}
        for target, tracker in self.targets.items():
            for point in tracker.ledger.entries["point"].unique().tolist() or [""]:
                name = self.layout.instrument_at(point)[0]
                column = name if self.column_a_point else target
                unit = self.layout.units.get(column) or split_unit(column)[1] or ""
                found[target][name] = Instrument(unit=unit, reading_unit=unit, target=target)
        return found

    def column_of(self, target: str) -> str:
        """The measured column that a target's readings come from."""
        each = self.layout.each_instrument()
        return next((column for column, _, own in each if own.target == target), target)

    def with_instruments(self, instruments: Instruments) -> Self:
        """Set the instruments. A new kind or unit gets a copy of a tracker, without readings."""
        layout, targets = replace(self.layout, instruments=instruments), dict(self.targets)
        for _, _, own in layout.each_instrument():
            if own.target and own.target not in targets:
                like = next(iter(self.targets.values()))
                targets[own.target] = replace(like, ledger=like.ledger.before(0), band=None)
        return replace(self, targets=targets, layout=layout)

    def without_unread(self) -> Self:
        """Detach the instruments that have no entries, as after an undo. They remain listed."""
        if not self.layout.instruments:
            return self
        targets = {name: own for name, own in self.targets.items() if len(own.ledger.entries)}
        read = {self.layout.instrument_at(point)[0] for point in self.points}
        instruments = {
            column: {n: i if n in read else replace(i, target="") for n, i in own.items()}
            for column, own in self.layout.instruments.items()
        }
        return replace(self, targets=targets, layout=replace(self.layout, instruments=instruments))

    def provenance(self) -> list[Note]:
        return [Note("This model was trained on synthetic data.")] if self.synthetic else []
