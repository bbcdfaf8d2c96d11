"""What a model of a drive has learned at one ring, as predictors.

Each takes a ring's encoded inputs, with its place in one more column.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats
from geoml.models.encoding import Encoder
from geoml.models.pipeline import Found
from geoml.predictors import (
    Affine,
    Chain,
    Columns,
    Constant,
    Input,
    Operation,
    Piecewise,
    Predictor,
    Rescale,
    Steps,
    WeightedSum,
)
from geoml.saveable import Saveable

MEMBERS = ("Gaussian process", "extra trees", "random forest", "last value")
KEPT_ERRORS = 100  # of each member; older ones no longer count
# Distances from the nearest measurement, in usual spacings, at which a model states how its errors
# grow. Past the last, they are taken to grow no more.
DISTANCES = np.array([0.5, 1, 2, 4, 8, 16, 32, 64])


@dataclass(frozen=True)
class Surveys(Saveable, saved_as="Surveys"):
    """The measured rings that a model has learned, in the order in which it learned them."""

    names: tuple[str, ...]  # of the drives
    drives: NDArray[Any]  # for each ring, its drive's position in `names`
    places: Floats
    spacing: float  # the usual distance from one measurement to the next

    @classmethod
    def of(cls, drives: NDArray[Any], places: Floats) -> Self:
        numbers, names = pd.factorize(drives)
        order = np.lexsort((places, numbers))
        gaps = np.diff(places[order])[np.diff(numbers[order]) == 0]
        return cls(tuple(names), numbers, places, float(np.median(gaps)) if len(gaps) else 1.0)

    def __len__(self) -> int:
        return len(self.places)

    def number(self, drive: str | None) -> int:
        """A drive without measurements takes the next number."""
        return self.names.index(drive) if drive in self.names else len(self.names)

    def on(self, drive: str | None) -> NDArray[Any]:
        """The positions of a drive's measurements, by rising place."""
        own = np.flatnonzero(self.drives == self.number(drive))
        return own[np.argsort(self.places[own])]

    def distance(self, drive: str | None) -> Predictor:
        """From a place to its distance from the drive's nearest measurement, in spacings."""
        places, far = self.places[self.on(drive)], float(DISTANCES[-1])
        if not len(places):
            return Constant(far)
        reach = 2 * far * self.spacing
        ends = np.r_[places[0] - reach, places, places[-1] + reach]
        # The line falls to 0 at each measurement, and peaks halfway to the next.
        peaks, heights = (ends[:-1] + ends[1:]) / 2, np.diff(ends) / (2 * self.spacing)
        between = np.arange(1, len(peaks))
        return Piecewise((np.insert(peaks, between, places),), (np.insert(heights, between, 0),))


class DriveFunctions(NamedTuple):
    """All that is needed to predict the rings of one drive."""

    predictor: Predictor
    widening: Predictor
    distance: Predictor
    ends: list[float]  # the places of its first and last measurements


@dataclass(frozen=True, kw_only=True)
class RingRule(Saveable, ABC):
    encoder: Encoder
    surveys: Surveys
    growth: Floats  # the size of an error at each of DISTANCES, over that at the usual spacing

    @abstractmethod
    def predictor(self, drive: str | None) -> Predictor:
        """The predictor of the target, or of class scores. None stands for any new drive."""

    def of_inputs(self) -> Predictor | None:
        """The predictor from the encoded inputs alone, if place and drive play no part."""
        return None

    def widening(self, drive: str | None) -> Predictor:
        """Predicts how much the distance from the nearest measurement widens an interval."""
        return self._by_distance(drive, self.growth)

    def functions(self, drive: str | None) -> DriveFunctions:
        surveys = self.surveys
        places = surveys.places[surveys.drives == surveys.number(drive)].tolist()
        ends = places[:1] + places[-1:]
        return DriveFunctions(
            self.predictor(drive), self.widening(drive), surveys.distance(drive), ends
        )

    def _by_distance(self, drive: str | None, levels: Floats) -> Predictor:
        line = Piecewise((DISTANCES,), (levels,))
        return Chain((self._place(), self.surveys.distance(drive), line))

    def _place(self) -> Input:
        return Input(len(self.encoder.names))


@dataclass(frozen=True, kw_only=True)
class Refitted(RingRule, saved_as="Refitted"):
    """A recipe for tables, fitted on the rings so far. It does not see their places."""

    fitted: Predictor
    found: Found | None  # by its optimizer's last search

    def predictor(self, drive: str | None) -> Predictor:
        return Chain((Columns(np.arange(self._place().column)), self.fitted))

    def of_inputs(self) -> Predictor:
        return self.fitted


@dataclass(frozen=True, kw_only=True)
class Blend(RingRule, saved_as="DriveBlend"):
    """`auto` on a drive: its MEMBERS, weighted by their recent errors."""

    # All members except the last value. Their inputs end with the place and the drive's number.
    learners: tuple[Predictor, ...]
    targets: Floats  # of the surveys, as the members learn them: (rings, outputs)
    back: tuple[Predictor, ...]  # from those to the target's own units, or to scores of classes
    weights: Floats  # of MEMBERS, with a sum of 1
    fading: Floats  # the share of its weight that the last value keeps at each of DISTANCES
    errors: Floats  # the members' latest: (rings, outputs, members)
    sizes: Floats  # the Gaussian process's hyperparameters; see process.py
    sized_on: int  # the number of rings from which they were learned

    def predictor(self, drive: str | None) -> Predictor:
        *learners, last = self._members(drive)
        shares = self.weights[:-1] / self.weights[:-1].sum()
        blend: Predictor = WeightedSum(tuple(learners), tuple(shares.tolist()))
        if drive in self.surveys.names:
            for_each_output = Affine(np.ones((1, self.targets.shape[1])))
            own = Chain((self._by_distance(drive, self.weights[-1] * self.fading), for_each_output))
            rest = Chain((own, Rescale(factor=-1.0, offset=1.0)))
            parts = Operation("multiply", (own, last)), Operation("multiply", (rest, blend))
            blend = Operation("add", parts)
        return Chain((blend, *self.back))

    def checked(self, drive: str, ring: Floats, target: Floats) -> Self:
        """The blend, having noted its members' errors at one ring."""
        if drive not in self.surveys.names:  # there was no last value to compare
            return self
        errors = np.stack([member(ring) - target for member in self._members(drive)], axis=-1)
        return replace(self, errors=np.concatenate([self.errors, errors])[-KEPT_ERRORS:])

    def _members(self, drive: str | None) -> tuple[Predictor, ...]:
        width, own = self._place().column + 1, self.surveys.on(drive)
        number = np.r_[np.zeros(width), self.surveys.number(drive)]
        numbered, places = Affine(np.eye(width, width + 1), number), self.surveys.places[own]
        nearest = Chain((self._place(), Steps((places[:-1] + places[1:]) / 2, self.targets[own])))
        return *(Chain((numbered, learner)) for learner in self.learners), nearest
