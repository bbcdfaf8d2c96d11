"""Splitting the training rows again, for tuning and for calibration."""

import numpy as np

from geoml.arrays import Ints
from geoml.data.sample import Sample
from geoml.evaluation.partition import file_ranks, shuffled_ranks, slices
from geoml.models.method import Training
from geoml.tuning.problem import Folds, Validation, enough_folds

FOLDS = 5  # the same for tuning and calibration, so that `auto` can use its errors for both
FORWARD_BLOCKS = 4
FEWEST_TRAINING_ROWS = 4
# On a large table, a trial calibrates on only enough rows to expect this many misses. That fixes
# the miss rate to within about 15%. The saved model uses every row.
ENOUGH_MISSES = 45
# A small table's model still gains much from each row, so errors of a model that lacks a quarter
# of them would make its intervals too wide.
SMALL_TABLE, SMALL_TABLE_FOLDS = 200, 20


def inner_validation(sample: Sample, training: Training) -> Validation:
    """Choose the rows on which settings are tuned, as positions within the training rows."""
    rows = training.rows
    if training.validation is not None:
        validated = np.isin(rows, training.validation)
        if validated.any() and not validated.all():
            return Validation(((np.flatnonzero(~validated), np.flatnonzero(validated)),))
    if training.scheme == "forward":  # the last fifth
        cut = len(rows) - max(1, round(len(rows) / 5))
        return Validation(((np.arange(cut), np.arange(cut, len(rows))),))
    ranks = _ranks(sample, training)
    folds = tuple(slices(ranks, FOLDS))
    return Validation(folds, ranks if training.scheme == "shuffled" else None)


def calibration_folds(sample: Sample, training: Training, level: float) -> list[tuple[Ints, Ints]]:
    """(Fitted rows, predicted rows) pairs whose errors calibrate the intervals."""
    rows = training.rows
    if training.scheme == "forward":
        return _fit_to_use(_expanding_blocks(sample, rows))
    return [(rows[rest], rows[held]) for rest, held in held_out_folds(sample, training, level)]


def held_out_folds(sample: Sample, training: Training, level: float) -> Folds:
    """Calibration folds for rows that do not run in time, as positions in the training rows."""
    count = SMALL_TABLE_FOLDS if wants_fine_folds(training) else FOLDS
    folds = _fit_to_use(slices(_ranks(sample, training), count))
    return folds if training.final else enough_folds(folds, round(ENOUGH_MISSES / (1 - level)))


def _fit_to_use(folds: Folds) -> list[tuple[Ints, Ints]]:
    """Drop the folds that have too few rows to fit on, or none to predict."""
    return [(fit, held) for fit, held in folds if len(fit) >= FEWEST_TRAINING_ROWS and len(held)]


def wants_fine_folds(training: Training) -> bool:
    """Whether to calibrate on many small folds, as the saved model of a small table does."""
    return training.final and training.scheme == "shuffled" and len(training.rows) < SMALL_TABLE


def _expanding_blocks(sample: Sample, rows: Ints) -> list[tuple[Ints, Ints]]:
    """Cut the last 60% of each point's rows into blocks, each predicted from all before it."""
    progress = np.empty(len(sample.y))
    for own in sample.by_point(rows).values():
        progress[own] = np.arange(len(own)) / len(own)
    block = np.searchsorted(np.linspace(0.4, 1, FORWARD_BLOCKS + 1), progress[rows], "right")
    return [(rows[block < k], rows[block == k]) for k in range(1, FORWARD_BLOCKS + 1)]


def _ranks(sample: Sample, training: Training) -> Ints:
    """Put the training rows' groups in the order in which they are cut into folds."""
    groups = sample.groups[training.rows]
    if groups.min() == groups.max():  # one group cannot be held out from itself
        groups = training.rows
    if training.scheme == "blocks":
        return file_ranks(groups)
    rng = np.random.default_rng(training.seed)
    return shuffled_ranks(groups, sample.strata(training.rows), rng)
