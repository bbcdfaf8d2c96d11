"""Readings and their drivers, from separate files or sheets, joined on the time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geoml.arrays import Ints, Mask


@dataclass(frozen=True)
class Join:
    """How the rows of stacked files or sheets become joined rows."""

    rows: Ints  # the stacked rows, those without a point once for every point
    points: pd.Series  # for each of `rows`
    moments: Ints  # the same number where point and time are the same
    kinds: Ints  # the same number where files or sheets have the same columns
    kept: Mask  # False where filling the blanks made a row a copy of one of another kind

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        time: str,
        point: str | None,
        kinds: Ints,
        measured: Mask,
        more_points: Sequence[str] = (),
    ) -> "Join":
        """Plan the join. `measured` marks the rows of readings, whose row numbers are kept.

        A row without a point, such as a water level's, holds for every point.
        """
        points = frame[point] if point else pd.Series("", frame.index)
        names = list(dict.fromkeys([*more_points, *points.dropna()]))
        named, shared = np.flatnonzero(points.notna()), np.flatnonzero(points.isna())
        rows = np.r_[named, np.repeat(shared, len(names))]
        points = pd.Series([*points.iloc[named], *names * len(shared)], dtype="str")
        order = np.lexsort((rows, ~measured[rows]))
        rows, points = rows[order], points[order].reset_index(drop=True)
        keys = pd.DataFrame({"point": points, "time": frame[time].to_numpy()[rows]})
        moments = keys.groupby(["point", "time"]).ngroup().to_numpy()  # NaN without a time
        every = cls(rows, points, moments, kinds[rows], np.ones(len(rows), bool))
        filled = every.apply(frame, point)
        alike = filled.groupby(list(filled), dropna=False).ngroup()
        kept = every.kinds == pd.Series(every.kinds).groupby(alike).transform("first").to_numpy()
        return cls(rows, points, moments, every.kinds, kept)

    @property
    def sources(self) -> Ints:
        """For each joined row, the stacked row that it came from."""
        return self.rows[self.kept]

    def apply(self, frame: pd.DataFrame, point: str | None = None) -> pd.DataFrame:
        """Each blank is filled from a row of another kind at the same point and time."""
        frame = frame.iloc[self.rows].reset_index(drop=True)
        if point:
            frame[point] = self.points
        filled = frame.copy()
        for kind in np.unique(self.kinds):
            own = self.kinds == kind
            others = frame[~own].groupby(self.moments[~own]).last().reindex(self.moments[own])
            filled[own] = frame[own].fillna(others.set_axis(frame.index[own]))
        return filled[self.kept].reset_index(drop=True)
