"""The settings that a learner leaves open: their ranges, and how candidates are scored."""

from collections.abc import Callable
from dataclasses import Field, dataclass, replace
from itertools import product
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from geoml.arrays import Floats
from geoml.predictors import Predictor
from geoml.tuning.problem import Problem


@dataclass(frozen=True)
class Range:
    """The values that one setting may take, from `low` to `high`."""

    low: float
    high: float
    log: bool = False
    integer: bool = False
    grid: int = 5  # values tried without an optimizer; 0 leaves the learner's default
    size: int = 1  # more than one makes the setting a vector, as an ELM's weights are
    levels: int = 0  # if not 0, an optimizer's points are snapped to this many values
    cheap: bool = False  # scoring all its levels costs little more than scoring one
    # A setting that no optimizer should search: it is chosen beforehand, on this range's grid.
    before_search: "Range | None" = None
    after_search: bool = False  # the shrinkage to the mean: see tuner.nested_shrinkage

    def decode(self, coded: Floats) -> Floats:
        """Values for coordinates in [-1, 1]. The ends give the bounds exactly."""
        if (self.low, self.high) == (-1, 1) and not (self.integer or self.levels):
            return coded
        share = (coded + 1) / 2
        if self.levels:
            share = np.round(share * (self.levels - 1)) / (self.levels - 1)
        if self.log:
            values = self.low ** (1 - share) * self.high**share
        else:
            values = self.low * (1 - share) + self.high * share
        values = values.clip(self.low, self.high)
        return np.round(values) if self.integer else values


Space = dict[str, Range]

SHRINKAGE = Range(0, 1, grid=0, after_search=True)

# Scores a batch of candidates. It takes an array for each setting, with a row for each candidate,
# and gives their mean squared errors. A setting that is not given keeps the learner's own value.
Objective = Callable[[dict[str, Floats]], Floats]


def decode(space: Space, points: Floats) -> dict[str, Floats]:
    """The candidates that points of [-1, 1]^D stand for."""
    candidates, start = {}, 0
    for name, span in space.items():
        coded = points[:, start] if span.size == 1 else points[:, start : start + span.size]
        candidates[name] = span.decode(coded)
        start += span.size
    return candidates


def grid_points(space: Space) -> Floats:
    return np.array(list(product(*(np.linspace(-1, 1, span.grid) for span in space.values()))))


class Solved(Protocol):
    @property
    def predictor(self) -> Predictor: ...


class Tunable(Protocol):
    """A dataclass whose fields are its settings. `learners.base.Learner` explains the methods."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    name: ClassVar[str]

    def solve(self, problem: Problem) -> Solved: ...

    def space(self, problem: Problem) -> Space: ...

    def objective(self, problem: Problem) -> Objective | None: ...


LearnerT = TypeVar("LearnerT", bound=Tunable)


def validation_error(learner: Tunable, problem: Problem) -> float:
    """Mean squared error over the validation rows, by refitting on each fold."""
    errors = [
        learner.solve(problem.on(training)).predictor(problem.X[held]) - problem.Y[held]
        for training, held in problem.validation.folds
    ]
    return float(np.mean(np.concatenate(errors) ** 2))


def settings_of(candidates: dict[str, Floats], index: int, space: Space) -> dict[str, Any]:
    """One candidate of a batch, as keyword arguments for the learner."""
    settings = {}
    for name, span in space.items():
        value = candidates[name][index]
        if span.size == 1:
            value = int(value) if span.integer else float(f"{value:.14g}")  # 100, not 99.99...98
        settings[name] = value
    return settings


def by_refitting(learner: Tunable, problem: Problem, space: Space) -> Objective:
    """Plain cross-validation. Swarms return to the same point often, so scores are remembered."""
    known: dict[bytes, float] = {}

    def error(candidates: dict[str, Floats], index: int) -> float:
        key = b"".join(values[index].tobytes() for values in candidates.values())
        if key not in known:
            settings = settings_of(candidates, index, space)
            known[key] = validation_error(replace(learner, **settings), problem)
        return known[key]

    def errors(candidates: dict[str, Floats]) -> Floats:
        count = len(next(iter(candidates.values())))
        return np.array([error(candidates, index) for index in range(count)])

    return errors


def by_cached_curves(objective: Objective, space: Space) -> Objective:
    """Score all levels of a `cheap` setting at once, and cache them by the other settings' values.

    A KELM then needs one decomposition for each width, however long the search runs.
    """
    cheap = next((name for name, span in space.items() if span.cheap), None)
    if cheap is None:
        return objective
    levels = space[cheap].decode(np.linspace(-1, 1, space[cheap].levels))
    between = (levels[:-1] + levels[1:]) / 2
    others = [name for name in space if name != cheap]
    curves: dict[tuple[float, ...], Floats] = {}

    def curve(values: tuple[float, ...]) -> Floats:
        if values not in curves:
            held = {name: np.full(len(levels), v) for name, v in zip(others, values, strict=True)}
            curves[values] = objective({cheap: levels, **held})
        return curves[values]

    def errors(candidates: dict[str, Floats]) -> Floats:
        positions = np.searchsorted(between, candidates[cheap])
        rows = zip(positions, *(candidates[name] for name in others), strict=True)
        return np.array([curve(row[1:])[row[0]] for row in rows])

    return errors
