"""A cautious check: assume that the ground ahead is like the ground at the latest ring.

When the ground worsens while the crew keeps one pressure, a flexible model may blame that
pressure, and promise good results at any other. This check does not use the model's law. It learns
what the inputs do from the differences between neighbouring rings, in which the ground cancels out
and rings at one setting say nothing. It then carries the latest measurement over to a new setting.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geoml.apply.assessment import Assessment
from geoml.arrays import Floats
from geoml.data.limit import Limit
from geoml.messages import Note
from geoml.models.base import Doubt
from geoml.models.encoding import Encoder, as_inputs
from geoml.tracking.saved import SavedModel
from geoml.tracking.tracker import Tracker

WORSE_GROUND = Note("the latest ring shows worse ground than the model expects at this setting")
ERROR_QUANTILE = 0.9
LONG_GAP = 2  # usual spacings between measurements


@dataclass(frozen=True)
class LatestRings:
    """A ring's value is its ground's level, plus a parabola in each standardised input."""

    encoder: Encoder
    centre: Floats
    spread: Floats
    weights: Floats  # of the inputs, and then of their squares
    error: float  # how far off it may be when it carries one ring over to the next
    # By drive: the two ends of each unmeasured stretch, and the level of the ring before it.
    drives: dict[str, list[tuple[float, float, float]]]

    @classmethod
    def fit(cls, tracker: Tracker) -> Self | None:
        """None if no two measured rings follow each other."""
        model, rings = tracker.model, tracker.known
        rings = rings.take(np.isfinite(rings.measured))
        assert rings.places is not None
        by_drive = rings.by_point()
        later = np.concatenate([own[1:] for own in by_drive.values()])
        earlier = np.concatenate([own[:-1] for own in by_drive.values()])
        if not len(later) or not model.inputs():
            return None
        encoder = Encoder(dict(model.inputs()))
        X = encoder(as_inputs(rings.frame[list(encoder.columns)]))
        centre, spread = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        terms = _with_squares((X - centre) / spread)
        steps = terms[later] - terms[earlier]
        changes = rings.measured[later] - rings.measured[earlier]
        # Ridge regression, with its leave-one-out errors in closed form.
        solver = np.linalg.solve(steps.T @ steps + np.eye(steps.shape[1]), steps.T)
        weights, leverages = solver @ changes, np.sum(steps * solver.T, axis=1)
        errors = np.abs(changes - steps @ weights) / (1 - leverages)
        levels = rings.measured - terms @ weights
        drives = {
            name: _stretches(rings.places[own], levels[own]) for name, own in by_drive.items()
        }
        return cls(encoder, centre, spread, weights, np.quantile(errors, ERROR_QUANTILE), drives)

    def doubt(self, assessment: Assessment, limit: Limit) -> Doubt:
        """The rings ahead where this check clearly disagrees with the model, and is not clear."""
        rows = assessment.rows
        places, level = np.asarray(rows.places), np.full(len(rows), np.nan)
        for drive, own in rows.by_point().items():
            for low, high, before in self.drives.get(drive, ()):
                level[own[(low < places[own]) & (places[own] < high)]] = before
        X = self.encoder(as_inputs(rows.frame[list(self.encoder.columns)]))
        carried = level + _with_squares((X - self.centre) / self.spread) @ self.weights
        disagrees = np.abs(carried - assessment.predictions["predicted"].to_numpy()) > self.error
        reaches = limit.passed(carried - self.error, carried + self.error)
        return WORSE_GROUND, disagrees & reaches


def latest_rings(saved: SavedModel) -> dict[str, LatestRings]:
    """The check of each target of a drive. Other data has no ground to carry over."""
    trackers = saved.targets if saved.axis == "position" else {}
    return {name: check for name, own in trackers.items() if (check := LatestRings.fit(own))}


def _stretches(places: Floats, levels: Floats) -> list[tuple[float, float, float]]:
    """The unmeasured stretches of a drive, each with the ground's level at the ring before it.

    They are the stretch ahead and any long gaps, so that one mistyped ring number, far ahead, does
    not hide the ring that is truly the latest.
    """
    following = np.r_[places[1:], np.copysign(np.inf, places[-1] - places[0])]
    gaps = np.abs(following - places)
    stretches = np.c_[np.sort(np.c_[places, following]), levels]
    return list(map(tuple, stretches[gaps >= LONG_GAP * np.median(gaps)].tolist()))


def _with_squares(Z: Floats) -> Floats:
    return np.hstack([Z, Z**2])
