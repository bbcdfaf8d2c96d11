"""What is known of each instrument of a site, beside its readings."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Instrument:
    kind: str = ""
    unit: str = ""  # of its movement and its triggers
    initial: float = math.nan  # the reading from which movement is counted
    x: float = math.nan  # in metres, as is `y`
    y: float = math.nan
    chainage: float = math.nan
    description: str = ""
