"""A tuned learner's outputs for rows that it was not fitted on, without repeating its tuning."""

from dataclasses import replace

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.learners.base import Learner
from geoml.optimizers.base import Optimizer
from geoml.tuning.problem import Folds, Problem, Validation
from geoml.tuning.tuner import tune

# The searches of all folds together get this fraction of the model's own search: 1 in 3.
SEARCHES_SHORTER_BY = 3


def refitted_outputs(
    learner: Learner, problem: Problem, optimizer: Optimizer | None, folds: Folds
) -> list[Floats]:
    """For each fold, predict its rows from a refit on the others.

    `learner` keeps its tuned scalars, such as a penalty, since a few of those leak little. A
    searched layer of weights has seen every row, so it is briefly searched again for each fold.
    """
    learner, rng = learner.stand_in(), np.random.default_rng(learner.random_state)
    if optimizer is not None:
        optimizer = _shortened(optimizer, SEARCHES_SHORTER_BY * len(folds))
    outputs = []
    for training, held in folds:
        part = _within(problem, training)
        fitted = tune(learner, part, optimizer, rng).learner.solve(part)
        outputs.append(fitted.predictor(problem.X[held]))
    return outputs


def _shortened(optimizer: Optimizer, times: int) -> Optimizer:
    evaluations = optimizer.evaluations
    iterations = optimizer.iterations or (None if evaluations else 100)
    return replace(
        optimizer,
        iterations=iterations and -(-iterations // times),
        evaluations=evaluations and -(-evaluations // times),
    )


def _within(problem: Problem, rows: Ints) -> Problem:
    blocks = problem.validation.blocks
    validation = Validation.leaving_out(rows if blocks is None else blocks[rows])
    return replace(problem.on(rows), validation=validation)
