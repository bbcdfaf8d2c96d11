"""A sample's rows as one series a point."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Ints, Mask
from geoml.data.sample import Sample
from geoml.data.series import Series
from geoml.features.base import measured_column
from geoml.features.lags import Lags
from geoml.messages import InputError
from geoml.models.forecaster import Forecaster


@dataclass(frozen=True)
class Readings:
    series: Series
    rows: Ints  # the position of each reading in the sample

    def take(self, kept: Mask) -> Self:
        return replace(self, series=self.series.take(kept), rows=self.rows[kept])


def read_points(sample: Sample, model: Forecaster | Lags) -> dict[str, Readings]:
    """Each point's readings with the outside columns that the model names."""
    data, days = sample.data, sample.days
    assert days is not None
    dated = pd.api.types.is_datetime64_any_dtype(data.frame[data.time])
    columns = {name: measured_column(data, name, model.name) for name in model.columns()}
    # A load or a driver is also known on days without a reading.
    every_row, points = sample.by_point(np.arange(len(days))), {}
    for point, rows in sample.by_point().items():
        label, own, outside = point or sample.target, every_row[point], {}
        for name, column in columns.items():
            known = Series.of(column, days[own], data.frame[column].to_numpy(float)[own], dated)
            if not len(known):
                raise InputError(f"{model.name}: '{column}' is blank for {label}. Fill it in.")
            if isinstance(model, Lags):  # a driver is never filled from its own future
                rows = rows[days[rows] >= known.days[0]]
            outside[name] = known
        points[point] = Readings(Series(label, days[rows], sample.y[rows], dated, outside), rows)
    return points
