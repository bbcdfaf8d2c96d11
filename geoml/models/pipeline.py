"""Scale, reduce, tune and fit one numeric table."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from geoml import registry
from geoml.arrays import Floats, Task
from geoml.extras import import_extra
from geoml.learners.base import Learner
from geoml.learners.linear import least_squares
from geoml.messages import InputError, Note
from geoml.models.held_out import refitted_outputs
from geoml.models.recipe import Recipe
from geoml.predictors import Activation, Affine, Chain, Predictor, Rescale, sum_of
from geoml.reducers.base import Reducer
from geoml.saveable import Saveable
from geoml.scaling import ROUNDING, fit_scaler
from geoml.tuning.problem import Folds, Problem
from geoml.tuning.space import validation_error
from geoml.tuning.tuner import Tuned, check_search, tune


@dataclass(frozen=True)
class Found(Saveable, saved_as="Found"):
    """What tuning chose, so that the learner can be fitted on more rows without a new search.

    Searched weights suit only the columns that they were found on, so the scaling and reduction
    that made those columns are kept too.
    """

    names: tuple[str, ...]  # of the inputs
    rows: int  # that were searched on
    reduction: tuple[Predictor, ...]  # from the scaled inputs to the learner's
    settings: dict[str, Any]
    scaling: tuple[Predictor, ...] = ()


@dataclass(frozen=True)
class Pipeline:
    """A fitted recipe, with the tables and notes that its fitting gave."""

    predictor: Predictor  # from the inputs to the target, both in their own units
    deviation: Predictor | None  # of the logarithm, where the target is logged
    record: dict[str, Any]  # evaluations, and the tuned settings
    tables: dict[str, pd.DataFrame]
    notes: tuple[Note, ...]
    # Gives out-of-fold predictions. None if they can only be had by refitting the whole recipe.
    held_out: Callable[[Folds], list[Floats]] | None = None
    found: Found | None = None
    # With `balance`, the class is the largest of the outputs after this step. Probabilities come
    # from the outputs before it, so they stay true to how common each class is.
    balance: Predictor | None = None

    def after(self, *steps: Predictor) -> "Pipeline":
        """The pipeline, on inputs that have first passed through these steps."""
        deviation = self.deviation and Chain((*steps, self.deviation))
        return replace(self, predictor=Chain((*steps, self.predictor)), deviation=deviation)

    def then(self, step: Predictor) -> "Pipeline":
        """The pipeline, with its outputs passed through one more step."""
        outputs = self.held_out
        held_out = outputs and (lambda folds: [step(each) for each in outputs(folds)])
        return replace(self, predictor=Chain((self.predictor, step)), held_out=held_out)


@dataclass(frozen=True)
class _Candidate:
    """A learner that was tuned on the scores of one reducer, or on the inputs themselves."""

    reducer: Reducer | None
    steps: tuple[Predictor, ...]
    problem: Problem
    tuned: Tuned[Learner]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def check_pipeline(recipe: Recipe, problem: Problem, classes: tuple[str, ...] = ()) -> None:
    """Refuse, before any training, a recipe that does not suit the data."""
    learner = _learner(recipe, problem, seed=0)
    if learner.task not in learner.tasks:
        raise InputError(f"learner '{learner.name}' is for {learner.tasks[0]}, not {learner.task}.")
    for part in (learner, recipe.optimizer):
        if part and part.extra:
            import_extra(part.extra, f"'{part.name}'")
    changes_target = recipe.target_scale or recipe.log_target or recipe.trend
    if classes and changes_target:
        raise InputError("target_scale, log_target and trend are for numbers, not for classes.")
    if learner.raw and (recipe.reducers or recipe.scale or changes_target):
        raise InputError(
            f"learner '{learner.name}' works on the columns in their own units, so it takes no "
            "reducer, scale, target_scale, log_target or trend. Remove them, or put the learner "
            "under compare_with."
        )
    if recipe.log_target and problem.Y.min() <= 0:
        raise InputError(
            f"a logarithm needs values above 0, but one is {problem.Y.min():g}. Correct it, or "
            "run with `log_target: false`."
        )
    for reducer in recipe.reducers:
        reducer.check(len(problem.X))
    learner.check(len(problem.X), problem.names, classes)
    learner.check_values(problem)
    if recipe.optimizer:
        scaled = replace(problem, X=fit_scaler(problem.X, _scale(recipe))(problem.X))
        check_search(learner, recipe.optimizer, scaled)


def fit_pipeline(
    recipe: Recipe,
    problem: Problem,
    seed: int,
    centre_target: bool = True,
    kept: Found | None = None,
) -> Pipeline:
    """Fit a recipe on a problem whose X and Y are still in their own units.

    If `kept` holds the settings of an earlier fit on the same inputs, tuning is skipped.
    """
    names = problem.names
    kept = kept if kept and kept.names == names else None
    before: tuple[Predictor, ...] = ()
    if not recipe.row_learner.raw:
        scaler = kept.scaling[0] if kept else fit_scaler(problem.X, _scale(recipe))
        zeros = scaler(np.zeros_like(problem.X[:1]))[0]
        before, problem = (scaler,), replace(problem, X=scaler(problem.X), input_zeros=zeros)
    if recipe.log_target:
        problem = replace(problem, Y=np.log(problem.Y), target_zero=np.nan)
    if recipe.trend:
        fitted = _fit_on_trend(recipe, problem, seed, kept)
    elif problem.monotone is not None and problem.Y.shape[1] > 1:
        fitted = _fit_on_grades(recipe, problem, seed, kept)
    else:
        fitted = _fit_scaled(recipe, problem, seed, centre_target, kept)
    if recipe.balance and problem.monotone is None and not recipe.row_learner.naive:
        # Outputs aim at 2p - 1. Were the classes equally common, the largest p / share would win.
        shares = (problem.Y > 0).mean(axis=0)
        fitted = replace(fitted, balance=Rescale(-1.0, 1 / np.where(shares > 0, shares, np.inf)))
    assert fitted.found
    fitted = replace(fitted, found=kept or replace(fitted.found, names=names, scaling=before))
    return (fitted.then(Activation("exp")) if recipe.log_target else fitted).after(*before)


def _fit_on_grades(recipe: Recipe, problem: Problem, seed: int, kept: Found | None) -> Pipeline:
    """Learn ordered classes as the numbers 0, 1, ..., so that the prediction can be monotone."""
    numbers = replace(problem, Y=problem.Y.argmax(axis=1)[:, None].astype(float))
    grades = np.arange(problem.Y.shape[1], dtype=float)
    fitted = _fit_scaled(recipe, numbers, seed, centre_target=True, kept=kept)
    if recipe.balance:  # each class stands where its own rows are predicted to be, on average
        places = pd.Series(fitted.predictor(problem.X)[:, 0]).groupby(numbers.Y[:, 0]).mean()
        places = np.sort(places.reindex(grades).fillna(pd.Series(grades)))
        number = Affine(np.eye(len(grades))[:, [1]] / 2, 0.5)  # class 1 scores 2x - 1
        fitted = replace(fitted, balance=Chain((number, nearness_scores(places))))
    return fitted.then(nearness_scores(grades))


def nearness_scores(places: Floats) -> Predictor:
    """Score classes by how near a number x is to their `places`, so that the nearest wins.

    The class at k scores -(x - k)^2, without the x^2 that all of them share.
    """
    return Affine(2 * places[None], -(places**2))


def _fit_on_trend(recipe: Recipe, problem: Problem, seed: int, kept: Found | None) -> Pipeline:
    """Fit a linear model, and then the learner on its residuals without the ageing inputs."""
    trend = least_squares(problem.X, problem.Y)
    steady, residuals = problem.detrended(trend)
    fitted = _fit_scaled(recipe, residuals, seed, centre_target=True, kept=kept)
    return replace(
        fitted,
        predictor=sum_of(trend, Chain((steady, fitted.predictor))),
        deviation=fitted.deviation and Chain((steady, fitted.deviation)),
        held_out=None,  # the trend has seen every row
    )


def _fit_scaled(
    recipe: Recipe, problem: Problem, seed: int, centre_target: bool, kept: Found | None
) -> Pipeline:
    centre, spread = _target_scale(recipe, problem.Y, centre_target)
    zero = (problem.target_zero - centre) / spread
    problem = replace(problem, Y=(problem.Y - centre) / spread, target_zero=zero)
    if kept:
        candidates = [_as_found(recipe, kept, problem, seed)]
    else:
        candidates = [_tune(recipe, each, problem, seed) for each in recipe.reducers or [None]]
    best = candidates[0]
    if len(candidates) > 1:
        best = min(candidates, key=lambda c: validation_error(c.tuned.learner, c.problem))
    solution = best.tuned.learner.solve(best.problem)
    history = {} if best.tuned.history is None else {"convergence": best.tuned.history}
    search = {"search": pd.DataFrame(best.tuned.ranges)} if best.tuned.ranges else {}
    numbers: dict[str, Any] = best.tuned.settings
    learner = replace(_learner(recipe, problem, seed), **numbers)
    chosen = {name: getattr(best.tuned.learner, name) for name in learner.space(best.problem)}
    pipeline = Pipeline(
        solution.predictor,
        solution.deviation and Chain((solution.deviation, Rescale(factor=spread))),
        {
            "evaluations": sum(candidate.tuned.evaluations for candidate in candidates),
            **_chosen_reducer_settings(recipe.reducers, best.reducer),
            **best.tuned.settings,
        },
        {**best.tables, **history, **search, **solution.tables},
        (*best.notes, *best.tuned.notes, *solution.notes),
        solution.held_out or partial(refitted_outputs, learner, best.problem, recipe.optimizer),
        Found(problem.names, len(problem.X), best.steps, chosen),
    )
    return pipeline.then(Rescale(factor=spread, offset=centre)).after(*best.steps)


def _tune(recipe: Recipe, reducer: Reducer | None, problem: Problem, seed: int) -> _Candidate:
    learner, rng = _learner(recipe, problem, seed), np.random.default_rng(seed)
    if reducer is None:
        return _Candidate(None, (), problem, tune(learner, problem, recipe.optimizer, rng))
    reduction = replace(reducer, random_state=seed).reduce(problem.X, problem.names)
    steps, scores = [reduction.projection], reduction.projection(problem.X)
    if reducer.rescale:
        steps.append(fit_scaler(scores, _scale(recipe)))
        scores = steps[-1](scores)
    problem = _on_components(problem, scores)
    tuned = tune(learner, problem, recipe.optimizer, rng)
    return _Candidate(reducer, tuple(steps), problem, tuned, reduction.tables, reduction.notes)


def _as_found(recipe: Recipe, found: Found, problem: Problem, seed: int) -> _Candidate:
    learner = replace(_learner(recipe, problem, seed), **found.settings)
    if found.reduction:
        problem = _on_components(problem, Chain(found.reduction)(problem.X))
    return _Candidate(None, found.reduction, problem, Tuned(learner, {}, 0))


def _on_components(problem: Problem, scores: Floats) -> Problem:
    names = tuple(f"PC{k + 1}" for k in range(scores.shape[1]))
    return replace(problem, X=scores, names=names, ageing=np.arange(0), input_zeros=np.nan)


def _learner(recipe: Recipe, problem: Problem, seed: int) -> Learner:
    task: Task = "regression" if problem.Y.shape[1] == 1 else "classification"
    return replace(recipe.row_learner, task=task, random_state=seed)


def _scale(recipe: Recipe) -> str:
    return recipe.scale or (recipe.reducers[0].scale if recipe.reducers else "zscore")


def _target_scale(recipe: Recipe, Y: Floats, centred: bool) -> tuple[float, float]:
    """The centre and spread by which the target is scaled for the learner."""
    if Y.shape[1] > 1 or recipe.row_learner.raw:
        return 0.0, 1.0
    if recipe.target_scale == "minmax":
        centre, spread = float(Y.min()), float(np.ptp(Y))
    else:
        centre = float(Y.mean()) if centred or recipe.target_scale else 0.0
        spread = float(np.sqrt(np.mean((Y - centre) ** 2)))
    return centre, spread if spread > ROUNDING * abs(centre) else abs(centre) or 1.0


def _chosen_reducer_settings(reducers: tuple[Reducer, ...], best: Reducer | None) -> dict[str, Any]:
    if best is None:
        return {}
    return {
        f"reducer.{name}": getattr(best, name)
        for name in registry.parameters(type(best))
        if len({getattr(reducer, name) for reducer in reducers}) > 1
    }
