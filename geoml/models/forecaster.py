"""The contract of a model that needs no inputs but a point's own past."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd

from geoml.arrays import Floats, Ints, Task
from geoml.data.series import Series
from geoml.messages import Note
from geoml.saveable import Saveable


class Rule(Saveable, ABC):
    """A fitted model of one point."""

    @abstractmethod
    def forecast(self, series: Series, origins: Ints, days: Floats) -> Floats:
        """The value on each day, from no reading later than the one at its origin."""

    def drivers(self) -> tuple[str, ...]:
        """The outside columns that must be known up to the day of a forecast."""
        return ()

    def memory(self) -> int:
        """How many steps before its origin a forecast still feels a driver."""
        return 0

    def is_outgrown(self, series: Series) -> bool:
        """Whether later readings show that it no longer applies, so that the mix takes over."""
        return False

    def cautions(self, series: Series) -> list[Note]:
        """Reasons not to trust a forecast from the end of the series."""
        return []


@dataclass(frozen=True)
class FittedRule:
    rule: Rule
    record: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


class NotApplicable(Exception):
    """A model does not suit a point: a finding, not a failure.

    It carries a note of the form "Not applicable to {points}: reason.", still unfilled.
    """

    def __init__(self, why: Note) -> None:
        self.template = why.template
        super().__init__(why.template.partition(": ")[2].rstrip("."))


@dataclass(frozen=True, kw_only=True)
class Forecaster(ABC):
    name: ClassVar[str]
    reference: ClassVar[tuple[str, ...]] = ()  # its sources, as keys of report/references.bib
    tasks: ClassVar[tuple[Task, ...]] = ("regression",)

    @abstractmethod
    def fit(self, series: Series) -> FittedRule:
        """Fit on all readings of the series. Raises NotApplicable."""

    def columns(self) -> tuple[str, ...]:
        """The columns that the config names, so that they are read."""
        return ()

    def check(self, points: list[Series], names: list[str]) -> None:
        """Refuse settings that do not suit the points. `names` also has those without readings."""
        return


@dataclass(frozen=True)
class LastReading(Rule, saved_as="LastReading"):
    def forecast(self, series: Series, origins: Ints, days: Floats) -> Floats:
        return series.values[origins]


@dataclass(frozen=True, kw_only=True)
class Persistence(Forecaster):
    """The last known reading stays as it is."""

    name: ClassVar[str] = "persistence"

    def fit(self, series: Series) -> FittedRule:
        return FittedRule(LastReading())
