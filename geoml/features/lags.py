"""A point's own recent readings as the inputs of a learner."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from geoml.arrays import Floats, Ints
from geoml.data.series import Series
from geoml.reading.settings import Names
from geoml.saveable import Saveable


@dataclass(frozen=True, kw_only=True)
class Lags(Saveable, saved_as="Lags"):
    """Forecast a series from its last few steps, and from any outside drivers."""

    name: ClassVar[str] = "lags"
    exclusive: ClassVar[bool] = True  # the columns that it names are the only inputs

    count: Annotated[int, Ge(1), Le(400), "Steps of history that the learner sees"] = 5
    levels: Annotated[bool, "Model the readings, as published, and not their changes"] = False
    drivers: Annotated[Names, "Outside causes, such as rain or fill height"] = ()

    def columns(self) -> tuple[str, ...]:
        return self.drivers

    @property
    def reach(self) -> int:
        """How many steps before its origin a forecast looks."""
        return self.count - self.levels

    def names(self) -> tuple[str, ...]:
        back = range(self.count, 0, -1)
        own = [f"{'level' if self.levels else 'change'} t-{k}" for k in back]
        steps = [*(f"t-{k}" for k in back), "t"]
        return (*own, *(f"{driver} {step}" for driver in self.drivers for step in steps))

    def recent(self, series: Series, origins: Ints, step: float) -> Floats:
        """The levels at equal steps up to each origin, oldest first.

        Gaps are bridged by straight lines, whose ends both lie at or before the origin.
        """
        earlier = series.days[origins, None] - step * np.arange(self.reach, 0, -1)
        bridged = np.interp(earlier, series.days, series.values)
        return np.column_stack([bridged, series.values[origins]])

    def inputs(self, recent: Floats, series: Series, days: Floats, step: float) -> Floats:
        """The inputs for the step that follows `recent` and ends on `days`."""
        columns = [recent if self.levels else np.diff(recent)]
        ends = days[:, None] - step * np.arange(self.count, -1, -1)
        columns += [series.outside[name].means(ends, step) for name in self.drivers]
        return np.hstack(columns)
