"""When a point's load last changed."""

import numpy as np

from geoml.forecasting.series import Series, scatter


def constant_load_from(series: Series, load: Series) -> int:
    """The position of the first reading in the last stage of constant load.

    A surveyed fill height wavers, so a change must exceed four times its scatter and 2% of its
    range. One of 5% of the greatest load always counts.
    """
    known = load.held(series.days)
    unknown = int(np.isnan(known).sum())
    known = known[unknown:]
    if not len(known):
        return len(series)
    tolerance = min(max(4 * scatter(known), 0.02 * np.ptp(known)), 0.05 * np.abs(known).max())
    # A median of three takes out a single bad survey and leaves a step where it is.
    padded = np.pad(known, 1, "edge")
    smooth = np.median([padded[:-2], known, padded[2:]], axis=0)
    first = max(0, len(known) - 3)
    for _ in range(2):  # the level of the last readings, then that of the stage they belong to
        changed = np.flatnonzero(np.abs(smooth - np.median(smooth[first:])) > tolerance)
        first = min(changed[-1] + 1, len(known) - 1) if len(changed) else 0
    return unknown + int(first)
