"""What each point did from some time on: its change, its maximum and its exceedances."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from geoml.apply.status.point_state import PointState
from geoml.apply.status.site import Site
from geoml.arrays import Floats
from geoml.data.dataset import read_moment
from geoml.messages import InputError
from geoml.tracking.exceedances import COLOURS, conditions_of


class Exceedance(NamedTuple):
    """Readings in a row that were beyond a trigger."""

    level: str  # the most severe that they reached
    first: float
    last: float
    readings: int
    value: float  # the farthest from zero at that level, as is the rate
    rate: float


def period_start(site: Site, since: object) -> float | None:
    """Read `--since`."""
    if since is None:
        return None
    start = read_moment(str(since), site.saved.places_are_dates, "--since")
    if math.floor(start) > site.today:
        raise InputError(f"--since {since} is after the day of the report. Give an earlier one.")
    return start


def with_period(table: pd.DataFrame, site: Site, since: float | None) -> pd.DataFrame:
    """The status table, with the period's columns if there is a period."""
    if since is None:
        return table
    return table.assign(
        period_change=[period_change(state, since) for state in site.states],
        period_max=[period_max(state, since) for state in site.states],
    )


def period_change(state: PointState, since: float) -> float:
    """From the last reading by the start of the period, or else from the first one within it."""
    readings = state.readings
    start = max(int(readings.latest(np.array(since))), 0)
    is_read_again = start < len(readings) - 1
    return round(state.latest - readings.values[start], 9) if is_read_again else math.nan


def period_max(state: PointState, since: float) -> float:
    """The accepted reading farthest from zero, with its sign; of a profile, at any depth."""
    every = state.profile.values() or [state.readings]
    return _farthest(np.concatenate([own.values[own.days >= since] for own in every]))


def exceedances(state: PointState, since: float) -> Iterator[Exceedance]:
    """Held readings count, and so do those that a person has answered for."""
    if not state.records:
        return
    columns = []
    for record in state.records:
        tripped = [record.tripped(conditions_of(state.triggers, own)) for own in COLOURS]
        level = np.select(tripped, range(len(COLOURS)), len(COLOURS))
        columns.append(np.array([record.days, level, record.values, record.rates]))
    days, level, values, rates = np.hstack(columns)
    days = np.nan_to_num(days, nan=-np.inf)  # a reading without a date belongs to no period
    is_beyond = (level < len(COLOURS)) & (days >= since)
    # Readings form one exceedance until a time at which no trigger is exceeded.
    spell = np.digitize(days, np.setdiff1d(days, days[is_beyond]))
    for number in np.unique(spell[is_beyond]):
        own = is_beyond & (spell == number)
        times, gravest = np.unique(days[own]), own & (level == level[own].min())
        peaks = _farthest(values[gravest]), _farthest(rates[gravest])
        yield Exceedance(COLOURS[int(level[own].min())], times[0], times[-1], len(times), *peaks)


def _farthest(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return float(known[np.abs(known).argmax()]) if len(known) else math.nan
