"""One monitoring point of a fitted model: its readings, and the rule that goes on from them."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from geoml.arrays import Floats, Ints, Mask
from geoml.data.series import SLACK, Series
from geoml.models.encoding import NumberColumn
from geoml.models.forecaster import Rule
from geoml.models.series.scales import LEADS, origins_at_leads
from geoml.models.series.suspects import Screening
from geoml.saveable import Saveable

# A fitted rule takes small spikes as it did in training. One that is this many times any recent
# departure would throw it off for as long as its lags reach, so it is hidden from the rule.
GROSS = 3


@dataclass(frozen=True)
class PointModel(Saveable, saved_as="PointModel"):
    """One point's readings, and its rule if one applies to it."""

    rule: Rule | None
    step: float  # days
    history: Series
    removed: Floats = field(default_factory=lambda: np.zeros(0))  # the days of unused readings
    trained_until: float = math.nan  # the last day of training; by default, of the history

    def __post_init__(self) -> None:
        if math.isnan(self.trained_until):
            object.__setattr__(self, "trained_until", float(self.history.days.max(initial=-np.inf)))

    def forecast(self, origins: Ints, days: Floats) -> Floats:
        """Each day's value from the reading at its origin; NaN without an origin or a rule."""
        values, known = np.full(len(days), np.nan), origins >= 0
        if self.rule and known.any():
            values[known] = self.rule.forecast(self.history, origins[known], days[known])
        return values

    def ahead(self, origins: Ints, days: Floats) -> Floats:
        """The steps from each origin to its day; NaN without an origin."""
        return (days - np.append(self.history.days, np.nan)[origins]) / self.step

    def origins(self, days: Floats, horizons: Ints) -> Ints:
        """The last reading that is at least so many steps older than each day; -1 for none."""
        origins = self.history.latest(days - self.step * (horizons - SLACK))
        # A fitted rule has seen every training reading, so it cannot have forecast before the
        # last. The mix keeps to that too, so that all models are scored on the same rows.
        last = self.history.latest(np.array([self.trained_until]))
        return np.where((days <= self.trained_until) | (origins >= last), origins, -1)

    def drivers(self) -> list[Series]:
        return [self.history.outside[name] for name in (self.rule.drivers() if self.rule else ())]

    def memory(self) -> int:
        return self.rule.memory() if self.rule else 0

    def lacks(self, driver: Series, days: Floats) -> Mask:
        """The days for which a driver has no value that is recent enough."""
        age = days - np.append(driver.days, -np.inf)[driver.latest(days + SLACK * self.step)]
        return age > (1 - SLACK) * max(self.step, driver.spacing())

    def range_of(self, outside: Series) -> NumberColumn:
        """The values of an outside column that the rule has learned from."""
        keeps_learning = self.rule and self.rule.keeps_learning
        until = self.history.days[-1] if keeps_learning else self.trained_until
        return NumberColumn.fit(outside.values[outside.days <= until])


@dataclass(frozen=True)
class ScreenedPoint:
    """A point's forecasts and errors, with its suspect readings allowed for."""

    model: PointModel
    screening: Screening

    def forecasts(self, origins: Ints, days: Floats) -> dict[str, Floats]:
        """A suspect origin may prove a spike or a step, so `least` and `most` span both."""
        predicted = self._forecast(origins, days)
        trusted, if_spike = self.screening.trusted(origins), predicted.copy()
        doubtful = trusted != origins
        earlier = self._forecast(trusted[doubtful], days[doubtful])
        departure = np.append(self.screening.departure, 0)[origins]
        # A curve has nothing to say from before its start.
        if_spike[doubtful] = np.where(np.isnan(earlier), (predicted - departure)[doubtful], earlier)
        levels = np.array([predicted, if_spike, if_spike + departure])
        return {"predicted": predicted, "least": levels.min(axis=0), "most": levels.max(axis=0)}

    def errors(self, rehearsed: Floats) -> Floats:
        """(readings, leads): the errors of a fitted rule, on readings that it had not seen.

        `rehearsed` has the day of a training reading in each row, then its forecast at each lead.
        """
        history = self.model.history
        origins = origins_at_leads(history, self.model.step)
        days = np.repeat(history.days, len(LEADS)).reshape(origins.shape)
        last_seen = history.latest(np.array(self.model.trained_until))
        fair, forecasts = origins >= last_seen, np.full(origins.shape, np.nan)
        forecasts[fair] = self._forecast(origins[fair], days[fair])
        kept = rehearsed[np.isin(rehearsed[:, 0], history.days)]
        forecasts[history.latest(kept[:, 0])] = kept[:, 1:]
        return history.values[:, None] - forecasts

    def _forecast(self, origins: Ints, days: Floats) -> Floats:
        model, screening = self.model, self.screening
        gross = screening.spike & (np.abs(screening.departure) > GROSS * np.abs(screening.credible))
        if not gross.any() or not model.rule or model.rule.keeps_learning:
            return model.forecast(origins, days)
        # At its own time a spike is not yet known as one.
        on_spike = np.append(gross, False)[origins]
        cleaned = replace(model, history=model.history.take(~gross))
        values = cleaned.forecast(np.append(np.cumsum(~gross) - 1, -1)[origins], days)
        values[on_spike] = model.forecast(origins[on_spike], days[on_spike])
        return values
