"""A series as a table of lags, from which any learner can learn its next step."""

import numpy as np

from geoml.arrays import Ints
from geoml.features.lags import Lags
from geoml.forecasting.base import NotApplicable
from geoml.forecasting.series import SLACK, Series
from geoml.messages import Note
from geoml.modelling.validation import forward_validation
from geoml.tuning.problem import Problem

FEWEST_EXAMPLES = 5
TOO_SHORT = Note("Not applicable to {points}: there are too few readings for the lags.")


def lag_problem(lags: Lags, series: Series, step: float) -> tuple[Problem, Ints]:
    """One example for each reading that has a full history, and the positions of those."""
    origins = series.latest(series.days - step * (1 - SLACK))
    history = series.days[origins] - series.days[:1]
    rows = np.flatnonzero((origins >= 0) & (history >= step * (lags.reach - SLACK)))
    if len(rows) < FEWEST_EXAMPLES:
        raise NotApplicable(TOO_SHORT)
    origins = origins[rows]
    since, last = series.days[origins], series.values[origins]
    change = (series.values[rows] - last) * step / (series.days[rows] - since)
    X = lags.inputs(lags.recent(series, origins, step), series, since + step, step)
    Y = (last + change if lags.levels else change)[:, None]
    return Problem(X, Y, forward_validation(len(rows)), lags.names(), timed=True), rows
