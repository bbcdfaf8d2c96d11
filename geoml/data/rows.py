"""The rows that a fitted model is asked about or told of, whichever door they came through."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints, Mask
from geoml.saveable import Saveable


@dataclass(frozen=True)
class Rows(Saveable, saved_as="Rows"):
    """Cases or readings of one target. Every array has an entry for each row of `frame`."""

    frame: pd.DataFrame  # typed columns under the user's names; the index numbers the rows
    measured: Floats  # NaN where nothing was measured; for classes, the position in their list
    points: NDArray[Any]  # of str: the point or the drive; empty text where the data has none
    places: Floats | None = None  # the day, or the position along a drive
    # Derived inputs, for rows that were cut out of a table whose other rows went into them.
    derived: pd.DataFrame | None = None
    coded: Mask | None = None  # for new rows: a cell held a logger's code, such as -9999
    cut: Mask | None = None  # for new rows: the line was only half written

    @classmethod
    def unmeasured(cls, places: Mapping[str, Floats]) -> Self:
        """Rows without columns or measurements, at each point's places: what a forecast asks."""
        points = np.repeat(np.array(list(places), object), list(map(len, places.values())))
        frame = pd.DataFrame(index=range(len(points)))
        return cls(frame, np.full(len(points), np.nan), points, np.concatenate([*places.values()]))

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, kept: Ints | Mask) -> Self:
        return type(self)(
            self.frame.iloc[kept],
            self.measured[kept],
            self.points[kept],
            None if self.places is None else self.places[kept],
            None if self.derived is None else self.derived.iloc[kept],
            None if self.coded is None else self.coded[kept],
            None if self.cut is None else self.cut[kept],
        )

    def with_values(self, columns: Mapping[str, NDArray[Any]]) -> Self:
        """The same rows, had some of their inputs been otherwise."""
        derived = None if self.derived is None else self.derived.assign(**columns)
        return replace(self, frame=self.frame.assign(**columns), derived=derived)

    def by_point(self) -> dict[str, Ints]:
        """The positions of each point's rows."""
        return positions_by_label(self.points)

    def labels(self) -> dict[str, NDArray[Any]]:
        """The columns by which a table of predictions says which rows it speaks of."""
        places = {} if self.places is None else {"place": self.places}
        return {"position": self.frame.index.to_numpy(), "point": self.points, **places}


def positions_by_label(labels: NDArray[Any]) -> dict[str, Ints]:
    if len(labels) and (labels == labels[0]).all():  # the usual case, and far quicker
        return {str(labels[0]): np.arange(len(labels))}
    return pd.Series(labels).groupby(labels).indices
