"""What is known of each instrument of a site, beside its readings."""

import math
from dataclasses import dataclass

from geoml.saveable import Saveable

AT = " @ "  # each depth of a profile is a point of its own, named as in `IN3 @ 12.5`


@dataclass(frozen=True)
class Instrument(Saveable, saved_as="Instrument"):
    """Its movement is its reading less `initial`, times `scale`."""

    kind: str = ""
    unit: str = ""  # of its movement and its triggers
    initial: float = math.nan  # the reading from which movement is counted
    x: float = math.nan  # in metres, as is `y`
    y: float = math.nan
    chainage: float = math.nan
    description: str = ""
    reading_unit: str = ""
    ends: tuple[str, ...] = ()  # of a pair, whose reading is the second's movement less the first's
    scale: float = 1.0
    target: str = ""  # that of its kind and unit; empty while it is only listed in the register


# By measured column and name. The name is empty where the data has no points.
Instruments = dict[str, dict[str, Instrument]]
