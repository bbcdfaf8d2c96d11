"""The settings of a learner that are left to be chosen, and their coding onto [-1, 1]."""

from collections.abc import Callable
from dataclasses import dataclass

from geoml.arrays import Floats


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    log: bool = False
    integer: bool = False
    grid: int = 5  # values tried without an optimizer; 0 leaves the learner's default
    size: int = 1  # more than one makes the setting a vector, as an ELM's weights are


Space = dict[str, Range]

# Candidates, as one array a setting with a leading axis of candidates, to their mean squared error.
Objective = Callable[[dict[str, Floats]], Floats]
