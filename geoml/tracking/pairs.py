"""Differences and tilts between two points, worked out from the ledgers of those points.

So a pair follows every correction, void and new zero of its ends, whichever files they came in.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.data.instruments import Instrument
from geoml.data.rows import Rows
from geoml.data.series import Series
from geoml.data.site import moved
from geoml.messages import Note
from geoml.tracking.ledger import Ledger
from geoml.tracking.saved import SavedModel
from geoml.tracking.tracker import Tracker

SAME_SURVEY = 0.25  # the share of their spacing within which two points count as read together


def with_pairs(saved: SavedModel, update: int) -> SavedModel:
    """Recompute each difference and tilt, and enter the changes as part of an update."""
    trackers, ledgers = dict(saved.targets), dict[str, Ledger]()
    for column, name, pair in saved.layout.each_instrument():
        if not (pair.ends and pair.target):
            continue
        first, second = (saved.targets[saved.instruments[column][end].target] for end in pair.ends)
        rows, tracker = _readings(name, pair, first, second), trackers[pair.target]
        origins = pd.DataFrame({"source": " - ".join(pair.ends[::-1]), "row": 0}, range(len(rows)))
        ledger = ledgers.get(pair.target, tracker.ledger)
        cases = replace(tracker, ledger=ledger).cases_of(rows, origins)
        ledger = ledger.entered(rows, cases, np.full(len(rows), "", object), origins, update).ledger
        own = ledger.in_force[ledger.in_force["point"] == name]
        ledgers[pair.target] = ledger.withdrawn(own.index[~own["case"].isin(cases)], update)
    for target, ledger in ledgers.items():
        if ledger is not trackers[target].ledger:
            trackers[target] = trackers[target].caught_up(ledger)[0]
    return replace(saved, targets=trackers)


def ended_pairs(saved: SavedModel, target: str) -> set[str]:
    """A target's pairs that can no longer be read, because one of their ends is retired."""
    return {
        name
        for name, ends in _ends_of_pairs(saved, target).items()
        for end, tracker in ends.items()
        if (record := tracker.records.get((end, 0))) and record.is_retired
    }


def doubted_pairs(saved: SavedModel, target: str) -> dict[str, Note]:
    """A target's pairs whose latest value may be out of date, each with the reason."""
    doubts = {}
    for name, ends in _ends_of_pairs(saved, target).items():
        own, *days = (
            tracker.histories.get(point, Series(point)).days
            for point, tracker in {name: saved.targets[target], **ends}.items()
        )
        reach = SAME_SURVEY * np.median(np.diff(own)) if len(own) > 1 else np.inf
        if all(each.max(initial=-np.inf) > own.max(initial=0) + reach for each in days):
            doubts[name] = Note("its ends were last read too far apart to compare")
        for end, tracker in ends.items():
            if (tracker.ledger.waiting["point"] == end).any():
                doubts[name] = Note("a reading of {point} is held", point=end)
    return doubts


def _ends_of_pairs(saved: SavedModel, target: str) -> dict[str, dict[str, Tracker]]:
    """For each of a target's pairs, its two ends and the trackers that hold them."""
    known = saved.instruments.get(saved.column_of(target), {})
    return {
        name: {end: saved.targets[known[end].target] for end in pair.ends}
        for name, pair in known.items()
        if pair.ends and pair.target == target
    }


def _readings(name: str, pair: Instrument, first: Tracker, second: Tracker) -> Rows:
    """The pair's values, at each time when both of its ends were read."""
    known, start = second.known, first.histories.get(pair.ends[0])
    rows = known.take((known.points == pair.ends[1]) & np.isfinite(known.measured) & bool(start))
    if not start or not len(rows):
        return replace(rows, places=np.zeros(0))
    reach = SAME_SURVEY * min(start.spacing(), second.histories[pair.ends[1]].spacing())
    nearest = pd.Series(start.values, start.days).reindex(
        pd.Index(np.asarray(rows.places)), method="nearest", tolerance=reach
    )
    values = moved((rows.measured - nearest.to_numpy()).round(9), pair.initial, pair.scale)
    rows = replace(rows, measured=values, points=np.full(len(rows), name, object))
    return rows.take(np.isfinite(values))
