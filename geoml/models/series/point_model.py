"""One monitoring point of a fitted model: its readings, and the rule that goes on from them."""

import math
from dataclasses import dataclass, field

import numpy as np

from geoml.arrays import Floats, Ints, Mask
from geoml.data.series import SLACK, Series
from geoml.features.lags import Lags
from geoml.models.encoding import NumberColumn
from geoml.models.forecaster import Rule
from geoml.saveable import Saveable


@dataclass(frozen=True)
class PointModel(Saveable, saved_as="PointModel"):
    """One point's readings, and its fitted rule if one applies to it."""

    rule: Rule | None
    step: float  # days
    history: Series
    removed: Floats = field(default_factory=lambda: np.zeros(0))  # the days of unused readings
    trained_until: float = math.nan  # the last day of training; by default, of the history
    mix: Lags | None = None  # the inputs of the mix, if that forecasts the point and not a rule

    def __post_init__(self) -> None:
        if math.isnan(self.trained_until):
            object.__setattr__(self, "trained_until", float(self.history.days.max(initial=-np.inf)))

    def forecast(self, origins: Ints, days: Floats, is_spike: Mask) -> Floats:
        """The rule's value on each day, from the reading at its origin, without earlier spikes."""
        assert self.rule
        if not is_spike.any():
            return self.rule.forecast(self.history, origins, days)
        cleaned, kept = self.history.take(~is_spike), np.cumsum(~is_spike) - 1
        values = self.rule.forecast(cleaned, kept[origins], days)
        # At its own time a spike is not yet known as one.
        if (on_spike := is_spike[origins]).any():
            values[on_spike] = self.rule.forecast(self.history, origins[on_spike], days[on_spike])
        return values

    def drivers(self) -> list[Series]:
        names = self.mix.drivers if self.mix else self.rule.drivers() if self.rule else ()
        return [self.history.outside[name] for name in names]

    def memory(self) -> int:
        return self.mix.count if self.mix else self.rule.memory() if self.rule else 0

    def lacks(self, driver: Series, days: Floats) -> Mask:
        """The days for which a driver has no value that is recent enough."""
        age = days - np.append(driver.days, -np.inf)[driver.latest(days + SLACK * self.step)]
        return age > (1 - SLACK) * max(self.step, driver.spacing())

    def range_of(self, outside: Series) -> NumberColumn:
        """The values of an outside column that the rule has learned from."""
        until = self.history.days[-1] if self.mix else self.trained_until
        return NumberColumn.fit(outside.values[outside.days <= until])
