"""Intervals of forecasts, by point and by steps ahead."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats
from geoml.evaluation.intervals import Calibration, conformal_quantile, rows_needed

MOST_ERRORS = 2000  # of one point and horizon; the latest are kept
OWN_ERRORS = 30  # with fewer, a point borrows the shape of all points' errors


@dataclass(frozen=True)
class SeriesCalibration(Calibration):
    """Bands are symmetric: a point's past drift says little about the side of its next error."""

    errors: pd.DataFrame  # point, horizon, size

    @classmethod
    def of(cls, held_out: pd.DataFrame) -> Self:
        size = (held_out["measured"] - held_out["predicted"]).abs()
        errors = held_out[["point", "horizon"]].assign(size=size).dropna()
        return cls(errors.groupby(["point", "horizon"]).tail(MOST_ERRORS).reset_index(drop=True))

    def columns(self, predictions: pd.DataFrame, level: float) -> pd.DataFrame:
        known = self.half_widths(level)
        horizons = predictions["horizon"].to_numpy(np.int64)
        half = np.full(len(predictions), np.nan)
        for point, rows in predictions.groupby("point").indices.items():
            if len(known.get(point, ())):
                half[rows] = _extended(known[point], horizons[rows].max())[horizons[rows] - 1]
        predicted = predictions["predicted"]
        return pd.DataFrame({"lower": predicted - half, "upper": predicted + half})

    def half_widths(self, level: float) -> dict[str, Floats]:
        """For each point, from one step ahead to the last that its errors can vouch for."""
        sizes = self.errors["size"].to_numpy()
        typical = self.errors.groupby(["point", "horizon"])["size"].transform("mean").to_numpy()
        relative = np.divide(sizes, typical, out=np.ones_like(sizes), where=typical > 0)
        pooled = {
            horizon: conformal_quantile(relative[rows], level)
            for horizon, rows in self.errors.groupby("horizon").indices.items()
        }
        enough = max(OWN_ERRORS, rows_needed(level))
        widths: dict[str, list[float]] = {}
        for (point, horizon), rows in sorted(
            self.errors.groupby(["point", "horizon"]).indices.items()
        ):
            own, found = sizes[rows], widths.setdefault(point, [])
            half = (
                conformal_quantile(own, level)
                if len(own) >= enough
                else own.mean() * pooled[horizon]
            )
            if horizon == len(found) + 1 and np.isfinite(half):
                found.append(half)
        return {point: np.maximum.accumulate(found) for point, found in widths.items()}


def _extended(widths: Floats, horizon: int) -> Floats:
    """Widths carried on at their own rate: no slower than a random walk, no faster than a drift."""
    known = len(widths)
    measurable = known > 1 and widths[0] > 0
    power = np.log(widths[-1] / widths[0]) / np.log(known) if measurable else 1.0
    further = np.arange(known + 1, horizon + 1) / known
    return np.r_[widths, widths[-1] * further ** np.clip(power, 0.5, 1)]
