"""The time of failure that a point's acceleration implies, by inverse velocity (Fukuzono 1985)."""

from dataclasses import dataclass

from geoml.arrays import Floats


@dataclass(frozen=True)
class Failure:
    """When a point would fail if it went on accelerating as it does. All times are days."""

    expected: float
    earliest: float
    latest: float  # infinite if the readings set no bound
    days: Floats  # midway between the readings that show the acceleration
    inverse_velocities: Floats  # at those times: days for each unit of movement, never negative
    slope: float  # of the fitted line, which is negative

    def line(self, days: Floats) -> Floats:
        """The fitted inverse velocity, which falls to zero at the expected failure."""
        return self.slope * (days - self.expected)
