"""Choose the settings that a learner leaves open: with an optimizer, or else on a small grid."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import ceil, inf
from typing import Any, Generic

import numpy as np
import pandas as pd

from geoml import registry
from geoml.arrays import Floats, Ints
from geoml.messages import InputError, Note, listing, suggestion
from geoml.optimizers.base import USUAL_ITERATIONS, Optimizer
from geoml.predictors import Predictor
from geoml.tuning.driver import Search, minimise
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.space import (
    LearnerT,
    Range,
    Space,
    Tunable,
    by_cached_curves,
    by_refitting,
    decode,
    grid_points,
    settings_of,
)

Bounds = tuple[float, float]


# The nested searches share one budget, as if there were at least so many of them.
NESTED_SEARCHES = 5
MUCH_SHRINKAGE = 0.75  # from here on the user is told that the model is little more than the mean
# The tuning of one or two settings does not reach this F statistic on noise.
CLEAR_F = 30
# Neighbouring rows overstate F, so unshuffled validation must also halve the mean's squared error.
CLEAR_ERROR_RATIO = 0.5

# Nothing of a prediction is kept unless its t statistic is above this: a one-sided test at 2%.
LEAST_T = 2.1
# Above that, shrinkage falls with this power of t, so that a clear signal is hardly shrunk.
FADING = 6
STRETCHES = 20  # unshuffled rows are tested in so many runs of neighbours, which err together


@dataclass(frozen=True)
class Tuned(Generic[LearnerT]):
    """The outcome of tuning."""

    learner: LearnerT  # with the chosen settings
    settings: dict[str, float]  # those that are single numbers
    evaluations: int  # by the optimizer, or else on the grid
    history: pd.DataFrame | None = None  # evaluations, fitness
    notes: tuple[Note, ...] = ()
    # The best validation MSE of the first stage of tuning. It is hardly optimistic, since it comes
    # before any search of a whole layer's weights.
    first_error: float = inf
    ranges: tuple[dict[str, Any], ...] = ()  # each setting's range, as rows of search.csv


def tune(
    learner: LearnerT, problem: Problem, optimizer: Optimizer | None, rng: np.random.Generator
) -> Tuned[LearnerT]:
    """Choose the settings that the learner leaves at None, on the problem's validation rows."""
    space = _open_space(learner, problem)
    if optimizer is None:
        gridded = {name: span for name, span in space.items() if span.grid}
        return _tune_on_grid(learner, problem, gridded)
    tuned = _tune_in_stages(learner, problem, optimizer, rng)
    setting = next((name for name, span in space.items() if span.after_search), None)
    if setting is None or optimizer.fitness == "train":
        return tuned
    shrinkage = obvious_shrinkage(problem, tuned.first_error)
    if shrinkage is None:
        brief = _with_smaller_budget(optimizer, max(NESTED_SEARCHES, len(problem.validation.folds)))
        shrinkage = nested_shrinkage(
            problem,
            lambda part: _tune_in_stages(learner, part, brief, rng).learner.solve(part).predictor,
        )
    ranges = tuned.ranges + _range_rows({setting: space[setting]}, "nested validation")
    return _shrunk(replace(tuned, ranges=ranges), setting, shrinkage)


def check_search(learner: Tunable, optimizer: Optimizer | None, problem: Problem) -> None:
    """Refuse an optimizer that has nothing to search, or bounds that do not suit the learner."""
    if optimizer is None:
        return
    space = _searchable(learner.space(problem))
    still_open = _searchable(_open_space(learner, problem))
    if not still_open:
        reason = f"the config fixes {listing(space)}" if space else "it has no settings to search"
        remedy = ", or leave a setting out" if space else ""
        raise InputError(
            f"optimizer '{optimizer.name}' has nothing to tune in learner '{learner.name}': "
            f"{reason}. Remove the optimizer{remedy}."
        )
    for name, (low, high) in optimizer.bounds.items():
        if name not in space:
            raise InputError(
                f"optimizer.bounds names '{name}', which learner '{learner.name}' does not tune. "
                f"{suggestion(name, still_open)}"
            )
        if name not in still_open:
            raise InputError(
                f"optimizer.bounds names '{name}', but learner.{name} fixes it. Remove one of them."
            )
        if fault := _bounds_fault(learner, name, space[name], (low, high)):
            raise InputError(
                f"optimizer.bounds.{name} is [{low:g}, {high:g}], but {fault}. "
                f"The usual range is [{space[name].low:g}, {space[name].high:g}]."
            )


def _bounds_fault(learner: Tunable, name: str, span: Range, bounds: Bounds) -> str | None:
    from pydantic import TypeAdapter, ValidationError  # workers never need it

    if span.log and min(bounds) <= 0:
        return "it is searched on a log scale, so both must be above 0"
    if declared := registry.parameters(type(learner)).get(name):
        for bound in bounds:
            try:
                TypeAdapter(declared.annotation).validate_python(bound)
            except ValidationError as error:
                return f"learner.{name} cannot be {bound:g} ({error.errors()[0]['msg'].lower()})"
    return None


def _open_space(learner: Tunable, problem: Problem) -> Space:
    """The settings that the user left open."""
    space = learner.space(problem)
    return {name: span for name, span in space.items() if getattr(learner, name) is None}


def _searchable(space: Space) -> Space:
    return {name: span for name, span in space.items() if not span.after_search}


def _with_bounds(space: Space, bounds: dict[str, Bounds]) -> Space:
    return {
        name: replace(span, low=bounds[name][0], high=bounds[name][1]) if name in bounds else span
        for name, span in space.items()
    }


def _tune_in_stages(
    learner: LearnerT, problem: Problem, optimizer: Optimizer, rng: np.random.Generator
) -> Tuned[LearnerT]:
    """Choose the `before_search` settings on their grid, and then search for the others."""
    space = _searchable(_open_space(learner, problem))
    first = {name: span.before_search for name, span in space.items() if span.before_search}
    held = _tune_on_grid(learner, problem, _with_bounds(first, optimizer.bounds))
    searched = _with_bounds(
        {name: space[name] for name in space if name not in first}, optimizer.bounds
    )
    if not searched:
        return held
    found = _tune_by_search(held.learner, problem, searched, optimizer, rng)
    first_error = (held if first else found).first_error
    settings, ranges = held.settings | found.settings, held.ranges + found.ranges
    return replace(found, settings=settings, first_error=first_error, ranges=ranges)


def _with_smaller_budget(optimizer: Optimizer, times: int) -> Optimizer:
    """The optimizer with its budget divided by `times`."""
    evaluations = optimizer.evaluations
    iterations = optimizer.iterations or (None if evaluations else USUAL_ITERATIONS)
    return replace(
        optimizer,
        iterations=iterations and ceil(iterations / times),
        evaluations=evaluations and ceil(evaluations / times),
    )


def _shrunk(tuned: Tuned[LearnerT], setting: str, shrinkage: float) -> Tuned[LearnerT]:
    chosen, notes = {setting: shrinkage}, tuned.notes
    if shrinkage >= MUCH_SHRINKAGE:
        # This replaces the notes on bounds, since wider bounds would only overfit more.
        notes = (
            Note(
                "Little of what the search found for {learner} held on rows that it had not seen, "
                "so the model was shrunk most of the way to the mean.",
                learner=tuned.learner.name,
            ),
        )
    learner = replace(tuned.learner, **chosen)
    return replace(tuned, learner=learner, settings=tuned.settings | chosen, notes=notes)


def _tune_on_grid(learner: LearnerT, problem: Problem, space: Space) -> Tuned[LearnerT]:
    if not space:
        return Tuned(learner, {}, 0)
    objective = learner.objective(problem) or by_refitting(learner, problem, space)
    search = Search(lambda points: objective(decode(space, points)))
    with np.errstate(all="ignore"):
        search.score(grid_points(space))
    return _outcome(learner, space, search.finished(), "grid")


def _tune_by_search(
    learner: LearnerT,
    problem: Problem,
    space: Space,
    optimizer: Optimizer,
    rng: np.random.Generator,
) -> Tuned[LearnerT]:
    if optimizer.fitness == "train":
        problem = replace(problem, validation=Validation.on_training_rows(len(problem.X)))
    fast = learner.objective(problem)
    objective = by_cached_curves(fast, space) if fast else by_refitting(learner, problem, space)
    dimensions = sum(span.size for span in space.values())
    search = minimise(lambda points: objective(decode(space, points)), dimensions, optimizer, rng)
    tuned = _outcome(learner, space, search, "optimizer")
    history = {"evaluations": list(search.history), "fitness": list(search.history.values())}
    notes = tuple(_bound_notes(learner, space, tuned.settings))
    return replace(tuned, history=pd.DataFrame(history), notes=notes)


def _outcome(learner: LearnerT, space: Space, search: Search, by: str) -> Tuned[LearnerT]:
    settings = settings_of(decode(space, search.point[None]), 0, space)
    numbers = {name: value for name, value in settings.items() if space[name].size == 1}
    return Tuned(
        replace(learner, **settings),
        numbers,
        search.evaluations,
        first_error=search.fitness,
        ranges=_range_rows(space, by),
    )


def _range_rows(space: Space, by: str) -> tuple[dict[str, Any], ...]:
    return tuple(
        {"setting": name, "low": r.low, "high": r.high, "log": r.log, "size": r.size, "by": by}
        for name, r in space.items()
    )


def _bound_notes(learner: Tunable, space: Space, settings: dict[str, float]) -> Iterator[Note]:
    """Note each setting that ended on a bound. No value is quoted, so that trials' notes merge."""
    for name, value in settings.items():
        # A swarm may stop just short of the bound that it presses against.
        low, high = space[name].decode(np.array([-0.998, 0.998]))
        if value <= low < high:
            yield Note(
                "The best {setting} of {learner} sits on its lower bound. "
                "A better value may lie below it: widen optimizer.bounds to see.",
                setting=name,
                learner=learner.name,
            )
        elif low < high <= value:
            yield Note(
                "The best {setting} of {learner} sits on its upper bound. "
                "A better value may lie above it: widen optimizer.bounds to see.",
                setting=name,
                learner=learner.name,
            )


def obvious_shrinkage(problem: Problem, error: float) -> float | None:
    """The shrinkage, if the validation MSE settles it, or else None.

    It is 0 if the model clearly beats the mean, and 1 if it does not beat the mean at all.
    """
    Y = np.concatenate([problem.Y[rows] for _, rows in problem.validation.folds])
    error_of_mean = np.mean(Y**2)  # the target is centred
    if error >= error_of_mean:
        return 1.0
    if problem.validation.blocks is None and error > CLEAR_ERROR_RATIO * error_of_mean:
        return None
    return 0.0 if len(Y) * (error_of_mean - error) > CLEAR_F * error else None


def nested_shrinkage(problem: Problem, tune_and_fit: Callable[[Problem], Predictor]) -> float:
    """The share, from 0 to 1, by which to pull a searched model's predictions to the mean.

    A swarm scores thousands of candidates on the same validation rows, so the best of them looks
    good even on pure noise. Only a nested validation can tell: repeat the tuning without each fold,
    and see how much of what it then predicts for that fold comes true.
    """
    X, Y, folds = problem.X, problem.Y, problem.validation.folds
    if min(len(training) for training, _ in folds) < 2:
        return 1.0
    predicted = np.concatenate(
        [tune_and_fit(_inner_problem(problem, a))(X[b])[:, 0] for a, b in folds]
    )
    predicted = predicted.clip(Y.min(), Y.max())  # or one wild prediction would decide alone
    rows = np.concatenate([b for _, b in folds])
    blocks = problem.validation.blocks
    groups = np.arange(len(rows)) * STRETCHES // len(rows) if blocks is None else blocks[rows]
    return 1 - share_to_keep(predicted, Y[rows, 0], groups)


def share_to_keep(predicted: Floats, measured: Floats, groups: Ints) -> float:
    """The slope of measured on predicted values, at most 1, times 1 - (LEAST_T / t)^FADING.

    t is that of their products, summed within each group of rows that are not independent.
    """
    products = np.bincount(np.unique(groups, return_inverse=True)[1], predicted * measured)
    if len(products) < 2 or products.sum() <= 0:
        return 0.0
    slope = products.sum() / (predicted @ predicted)
    inverse_t = np.sqrt(len(products) * products.var(ddof=1)) / products.sum()
    return float(min(slope, 1) * max(0, 1 - (LEAST_T * inverse_t) ** FADING))


def _inner_problem(problem: Problem, rows: Ints) -> Problem:
    """The problem on some of its rows, with the same folds cut down to those rows."""
    folds = [
        (np.flatnonzero(np.isin(rows, a)), np.flatnonzero(np.isin(rows, b)))
        for a, b in problem.validation.folds
    ]
    folds = [(a, b) for a, b in folds if len(a) and len(b)]
    if not folds:  # there was a single validation set: the last fifth takes its place
        cut = len(rows) - max(1, round(len(rows) / 5))
        folds = [(np.arange(cut), np.arange(cut, len(rows)))]
    blocks = problem.validation.blocks
    validation = Validation(tuple(folds), None if blocks is None else blocks[rows])
    # Without a fold, the mean moves away from that fold's, which would count against any model.
    Y = problem.Y[rows] - problem.Y[rows].mean() + problem.Y.mean()
    return replace(problem, X=problem.X[rows], Y=Y, validation=validation)
