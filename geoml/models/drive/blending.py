"""`auto` on a drive: fitting its members on the rings so far, and weighing them."""

from dataclasses import replace

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.learners.auto import stacking_weights
from geoml.learners.portfolio.trees import forest
from geoml.models.drive.process import USUAL, DriveProcess
from geoml.models.drive.rules import DISTANCES, MEMBERS, Blend, Surveys
from geoml.models.encoding import Encoder
from geoml.models.pipeline import nearness_scores
from geoml.predictors import Activation, Chain, Columns, Predictor
from geoml.tuning.problem import Problem

TREES = 20  # of each kind; a few that are regrown at every ring beat many that are out of date
# So that a ring costs no more as a drive grows, the members learn from so many rings at most:
# the latest half, and an even choice of the earlier ones.
MOST_RINGS = 500
RESIZING = 1.15  # hyperparameters are refitted when the rings have grown by this factor
MEMORY = 20  # rings, over which an error's weight falls to 1/e
FEWEST_ERRORS = 2


def fit_blend(
    encoder: Encoder,
    surveys: Surveys,
    problem: Problem,
    logged: bool,
    seed: int,
    before: Blend | None,
) -> Blend:
    """Fit the blend. It inherits past errors and hyperparameters from the one `before` it."""
    targets, back = as_learned(problem.Y, logged, graded=problem.monotone is not None)
    rings = replace(
        problem,
        X=np.column_stack([problem.X, surveys.places, surveys.drives]),
        Y=targets,
        monotone=None if problem.monotone is None else np.r_[problem.monotone, 0, 0],
    ).on(_chosen(len(surveys)))
    process = DriveProcess(rings, surveys.spacing)
    if before and len(surveys) < RESIZING * before.sized_on:
        sizes, sized_on = before.sizes, before.sized_on
    else:
        sizes, sized_on = process.likeliest_sizes(), len(surveys)
    mean, growth = process.fit(sizes)
    errors = before.errors if before else np.zeros((0, targets.shape[1], len(MEMBERS)))
    return Blend(
        encoder=encoder,
        surveys=surveys,
        growth=growth,
        learners=(mean, forest(rings, TREES, seed), _of_inputs_alone(rings, seed)),
        targets=targets,
        back=back,
        weights=_weights(errors),
        fading=np.exp(-(DISTANCES - 1).clip(0) / sizes[list(USUAL).index("reach")]),
        errors=errors,
        sizes=sizes,
        sized_on=sized_on,
    )


def as_learned(Y: Floats, logged: bool, graded: bool) -> tuple[Floats, tuple[Predictor, ...]]:
    """Transform the target for the members, and return the steps that undo that.

    Under `monotone`, classes are learned as the numbers 0, 1, 2 and so on.
    """
    if logged:
        return np.log(Y), (Activation("exp"),)
    if graded and Y.shape[1] > 1:
        grades = np.arange(Y.shape[1], dtype=float)
        return grades[Y.argmax(axis=1), None], (nearness_scores(grades),)
    return Y, ()


def _of_inputs_alone(rings: Problem, seed: int) -> Predictor:
    """A random forest that is blind to places, for ground where the last rings mislead."""
    inputs = Columns(np.arange(rings.X.shape[1] - 2))
    signs = None if rings.monotone is None else rings.monotone[inputs.kept]
    blind = replace(rings, X=inputs(rings.X), monotone=signs)
    return Chain((inputs, forest(blind, TREES, seed, bagged=True, max_features=0.5)))


def _chosen(count: int) -> Ints:
    if count <= MOST_RINGS:
        return np.arange(count)
    latest = np.arange(count - MOST_RINGS // 2, count)
    return np.r_[np.arange(MOST_RINGS // 2) * latest[0] // (MOST_RINGS // 2), latest]


def _weights(errors: Floats) -> Floats:
    if len(errors) < FEWEST_ERRORS:
        return np.full(len(MEMBERS), 1 / len(MEMBERS))
    # Dividing by the root of its size makes one wild error count linearly, not by its square.
    sizes = np.sqrt(np.mean(errors**2, axis=(1, 2))) + 1e-12
    counts = np.sqrt(np.exp(-np.arange(len(errors))[::-1] / MEMORY) / sizes)
    weights = stacking_weights((errors * counts[:, None, None]).reshape(-1, len(MEMBERS)))
    weights[:-1] += 1e-9  # far from any measurement the last value fades, so the rest need weight
    return weights / weights.sum()
