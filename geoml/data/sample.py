"""The rows of a data set from which one target can be learned."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import Dataset, as_days
from geoml.data.rows import Rows, positions_by_label

FEWEST_ROWS = 6  # with fewer, nothing is left to train on once some are tested


@dataclass(frozen=True)
class Sample:
    """One target of a data set. Each array but `usable` has an entry for every row of its frame.

    Sets of rows, here and in splits and methods, are ascending positions in that frame.
    """

    data: Dataset
    target: str
    y: Floats  # NaN where nothing was measured; for classes, the position in `classes`
    usable: Ints  # the rows that are trained on or scored
    groups: Ints  # rows with one number stay on one side of a shuffled split
    points: NDArray[Any]  # of str: the point or the drive; empty text where the data has none
    days: Floats | None  # None where the data has no time

    @classmethod
    def of(cls, data: Dataset, target: str, usable: Mask) -> Self:
        """The sample of one target, in which the `usable` rows are trained on and scored."""
        frame, cells = data.frame, data.frame[target]
        if target in data.classes:
            cells = cells.map({label: k for k, label in enumerate(data.classes[target])})
        owner = data.point or data.drive
        points = frame[owner] if owner else pd.Series("", frame.index)
        days = as_days(frame[data.time]) if data.time else None
        y, rows = cells.to_numpy(float), np.flatnonzero(usable)
        return cls(data, target, y, rows, _linked_groups(data), points.to_numpy(object), days)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.classes.get(self.target, ())

    def with_folds_by_value(self) -> Self:
        """The same sample, with shuffled folds that do not depend on the order of the file."""
        data = replace(self.data, folds_by_value=True)
        return replace(self, data=data, groups=_linked_groups(data))

    def strata(self, rows: Ints) -> Floats | None:
        """The classes that shuffled folds share out evenly; None for a numeric target."""
        if self.classes and self.data.folds_by_value:  # whichever row of a group stands first
            return pd.Series(self.y[rows]).groupby(self.groups[rows]).transform("max").to_numpy()
        return self.y[rows] if self.classes else None

    def by_point(self, rows: Ints | None = None) -> dict[str, Ints]:
        """Group some rows, by default all usable ones, by point. Drives count as one point."""
        rows = self.usable if rows is None else rows
        if self.data.point is None:
            return {"": rows}
        return {point: rows[own] for point, own in positions_by_label(self.points[rows]).items()}

    def rows(self, positions: Ints) -> Rows:
        """Some rows, as a fitted model takes them."""
        frame, along = self.data.frame, self.data.along
        places = frame[along].to_numpy(float) if along else self.days
        return Rows(frame, self.y, self.points, places).take(positions)

    def with_row_numbers(self, table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
        """Turn a table's `row` column from positions in `rows` into the user's row numbers."""
        if "row" not in table:
            return table
        return table.assign(row=self.data.rows[rows[table["row"].to_numpy(int)]])


def _linked_groups(data: Dataset) -> Ints:
    """Number the rows that are linked, directly or not, by a group or by identical inputs.

    Shuffled folds are drawn from these numbers. A group has that of its first row, counted down the
    file or, with `folds_by_value`, in order of the rows' values.
    """
    frame, inputs = data.frame, list(data.inputs)
    # With a handful of input combinations, identical rows are replicates, not copies.
    distinctive = inputs and (~frame.duplicated(inputs)).sum() >= FEWEST_ROWS
    copies = [*inputs, *filter(None, [data.point])] if distinctive else []
    rows = np.arange(len(frame))
    if data.folds_by_value:
        keys = [*data.groups, *inputs, *data.targets] if inputs else list(frame)
        rows = np.argsort(frame.reset_index(drop=True).sort_values(keys).index.to_numpy())
    firsts = [
        pd.Series(rows).groupby([frame[name] for name in columns], dropna=False).transform("min")
        for columns in (data.groups, copies)
        if columns
    ]
    if len(firsts) < 2:
        return firsts[0].to_numpy() if firsts else rows
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(rows)), tuple(firsts)), shape=(len(rows), len(rows)))
    return csgraph.connected_components(links, directed=False)[1][firsts[0]].astype(np.int64)
