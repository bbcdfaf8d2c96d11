"""A series as a table of lags, from which any learner can learn its next step."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.data.series import MOST_STEPS, SLACK, Series
from geoml.features.lags import Lags
from geoml.learners.base import Learner
from geoml.messages import Note
from geoml.models.forecaster import FittedRule, NotApplicable, Rule
from geoml.models.pipeline import fit_pipeline
from geoml.models.recipe import Recipe
from geoml.predictors import Predictor
from geoml.scaling import fit_scaler
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.space import validation_error
from geoml.tuning.tuner import tune

FEWEST_EXAMPLES = 5
TOO_SHORT = Note("Not applicable to {points}: there are too few readings for the lags.")
# Changes are mostly noise. An intercept must make the validation rows ODDS times as likely, which
# takes a larger gain the fewer they are, and must divide their mean squared error by MARGIN.
ODDS = 100
MARGIN = 1.2
TUNED = 2  # the most settings that are tuned on those same rows; each uses one up
FEWEST_TO_COMPARE = 10  # readings, before a driver can be called a leak
TOO_ALIKE = 0.98  # as a rank correlation, which a few mistyped rows do not hide


@dataclass(frozen=True)
class Recursion(Rule, saved_as="Recursion"):
    """A one-step model of lags, fed its own predictions to look further."""

    lags: Lags
    step: float
    predictor: Predictor  # to the next change, or the next level
    largest_change: float  # in one step of the training readings

    def drivers(self) -> tuple[str, ...]:
        return self.lags.drivers

    def memory(self) -> int:
        return self.lags.count

    def forecast(self, series: Series, origins: Ints, days: Floats) -> Floats:
        """All origins advance together, each only as far as it is asked."""
        ahead = np.minimum((days - series.days[origins]) / self.step, MOST_STEPS)
        whole = np.maximum(ahead + SLACK, 1).astype(np.int64)
        starts, path = np.unique(origins, return_inverse=True)
        length = np.zeros(len(starts), np.int64)
        np.maximum.at(length, path, whole)
        by_step = np.split(np.argsort(whole), np.cumsum(np.bincount(whole))[:-1])

        recent = self.lags.recent(series, starts, self.step)
        values = np.empty(len(days))
        change = np.zeros(len(starts))
        for k, due in enumerate(by_step[1:], start=1):
            live = np.flatnonzero(length >= k)
            ends = series.days[starts[live]] + k * self.step
            change[live] = self._change(recent[live], series, ends)
            recent[live] = np.column_stack([recent[live, 1:], recent[live, -1] + change[live]])
            # A day between steps continues the last step's rate.
            values[due] = recent[path[due], -1] + (ahead[due] - k) * change[path[due]]
        return values

    def _change(self, recent: Floats, series: Series, days: Floats) -> Floats:
        output = self.predictor(self.lags.inputs(recent, series, days, self.step))[:, 0]
        if self.lags.levels:
            return output - recent[:, -1]
        if self.lags.drivers:  # a heavier load or storm may rightly outdo all that went before
            return output
        # Feedback must not run away: no step outgrows all that were measured.
        most = np.maximum(self.largest_change, np.abs(np.diff(recent)).max(axis=1))
        return np.clip(output, -most, most)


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
    return Problem(X, Y, _later_half(len(rows)), lags.names(), timed=True), rows


def fit_lags(recipe: Recipe, lags: Lags, problem: Problem, step: float, seed: int) -> FittedRule:
    learned = problem
    if recipe.row_learner.optional_intercept and not lags.levels and not lags.drivers:
        learned = without_idle_intercept(recipe.row_learner, problem)
    # Uncentred changes shrink towards no movement, not towards a past rate that has died away.
    pipeline = fit_pipeline(recipe, learned, seed, centre_target=lags.levels)
    rule = Recursion(lags, step, pipeline.predictor, float(np.abs(problem.Y).max()))
    return FittedRule(rule, pipeline.record, pipeline.tables, pipeline.notes)


def _later_half(count: int) -> Validation:
    """Judge on the last two quarters. One block of noisy changes is soon overfitted."""
    cuts = count // 2, 3 * count // 4, count
    return Validation(tuple((np.arange(a), np.arange(a, b)) for a, b in pairwise(cuts)))


def without_idle_intercept(learner: Learner, problem: Problem) -> Problem:
    """The problem, in a form that holds the intercept at zero unless it earns its place.

    An intercept is the mean rate of the past, which would go on for ever after a point has settled.
    """
    mirrored = _mirrored(problem)
    validation_rows = sum(len(rows) for _, rows in problem.validation.folds)
    evidence = ODDS ** (2 / max(validation_rows - TUNED, 1))  # for normal errors
    earns_it = _error(learner, problem) * max(evidence, MARGIN) < _error(learner, mirrored)
    return problem if earns_it else mirrored


def _mirrored(problem: Problem) -> Problem:
    """Each example also upside down, which holds a linear model's intercept at zero."""
    count = len(problem.X)
    folds = tuple((np.r_[a, a + count], b) for a, b in problem.validation.folds)
    X, Y = np.r_[problem.X, -problem.X], np.r_[problem.Y, -problem.Y]
    return replace(problem, X=X, Y=Y, validation=Validation(folds))


def _error(learner: Learner, problem: Problem) -> float:
    """In units of the mean squared change."""
    size = np.sqrt(np.mean(problem.Y**2)) or 1.0
    scaled = replace(problem, X=fit_scaler(problem.X, "zscore")(problem.X), Y=problem.Y / size)
    return validation_error(tune(learner, scaled, None, np.random.default_rng(0)).learner, scaled)


def gives_away(driver: Series, series: Series) -> bool:
    """Whether a driver is the reading in another form, or its increment, or its rate."""
    if len(series) < FEWEST_TO_COMPARE:
        return False
    known, change = driver.held(series.days), np.diff(series.values)
    elapsed = np.diff(series.days)
    rate = np.divide(change, elapsed, out=np.zeros_like(change), where=elapsed > 0)
    pairs = (np.diff(known), change), (known[1:], change), (known[1:], rate)
    # Any two trends go together; their differences need not.
    return any(_alike(np.diff(a), np.diff(b)) for a, b in pairs)


def _alike(a: Floats, b: Floats) -> bool:
    both = pd.DataFrame({"a": a, "b": b}).round(9)  # so that equal values tie
    return bool(abs(both.corr("spearman").to_numpy()[0, 1]) > TOO_ALIKE)
