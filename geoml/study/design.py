"""Choosing and checking a run's split, and finding whether the order of the rows means anything."""

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import Dataset
from geoml.data.sample import Sample
from geoml.evaluation.splits import BlockSplit, KFoldSplit, TimeSplit, WalkSplit
from geoml.evaluation.splits.base import Fold, Split
from geoml.messages import InputError, Note, listing
from geoml.models.encoding import Encoder, as_inputs
from geoml.models.method import Scheme
from geoml.models.validation import FEWEST_TRAINING_ROWS

LEAST_ROWS = 20  # fewer cannot show that neighbouring rows are alike
# Likeness is the rank correlation of each row with the next. If the target's is below this, a
# neighbour explains under 4% of its variance.
LEAST_LIKENESS = 0.2
SLOW, VERY_SLOW = 0.55, 0.75  # the likeness at which inputs let a model recognise a place
# Successive steps of a sorted random sample differ by about their own size. Those of a depth that
# rises along a drive differ by less than this share of it.
STEADY = 0.25
# An input with at most so many values, each used three times on average, was set by the tester.
MOST_LEVELS = 30
MOST_NAMED = 50  # rows in a note


def natural_scheme(sample: Sample, rows: Ints) -> Scheme:
    """Choose how to split the rows: forward in time, in contiguous blocks, or shuffled.

    Groups that the user named already say which rows are alike, so whole groups are shuffled.
    """
    data = sample.data
    if data.time or data.along:
        return "forward"
    if data.contiguous:
        return "blocks"
    if data.groups or not data.inputs:
        return "shuffled"
    inputs = as_inputs(data.frame[list(data.inputs)].iloc[rows])
    alike = neighbours_alike(Encoder.fit(inputs)(inputs), sample.y[rows], bool(sample.classes))
    return "blocks" if alike else "shuffled"


def default_split(data: Dataset, schemes: list[Scheme]) -> Split:
    """The split for a config that names none, from the schemes that its targets call for."""
    if data.along:
        return WalkSplit()
    if "forward" in schemes:
        return TimeSplit()
    return BlockSplit() if "blocks" in schemes else KFoldSplit(sort=True)


def inner_scheme(split: Split, sample: Sample, fold: Fold) -> Scheme:
    """Choose how a fold's training rows are split again, for tuning and calibration.

    They are split as the test rows were, if those were shuffled or cut into blocks.
    """
    if sample.data.time is None and split.design == "resampled":
        return "shuffled"
    if sample.data.time is None and split.design == "blocks":
        return "blocks"
    return natural_scheme(sample, fold.train)


def checked_folds(split: Split, sample: Sample, seed: int) -> list[Fold]:
    """Cut the folds, and refuse those that train on too few rows or on later readings."""
    folds = split.cut(sample, seed)
    for fold in folds:
        most = max(map(len, sample.by_point(fold.train).values()), default=0)
        if most < FEWEST_TRAINING_ROWS:
            raise InputError(
                f"split: it leaves {most} of {len(sample.usable)} rows to train '{sample.target}' "
                f"on, and {FEWEST_TRAINING_ROWS} are the least. Test on fewer rows."
            )
        if sample.data.along and fold.validation is not None:
            raise InputError(
                "split: a drive is tuned anew at each ring. Remove its validation rows."
            )
        if sample.data.time and not split.may_see_the_future() and _sees_the_future(sample, fold):
            raise InputError(
                f"split: '{split.name}' trains on readings later than those it tests, which "
                "flatters every score. Use 'time' or 'rolling', or add `insist: true` to the split."
            )
    return folds


def split_notes(sample: Sample, folds: list[Fold]) -> list[Note]:
    """Warn of folds that flatter the scores, or that leave a class or a point out."""
    notes = []
    if any(_sees_the_future(sample, fold) for fold in folds):
        notes.append(Note("The models train on later readings than they are tested on."))
    shared = [f.test[np.isin(sample.groups[f.test], sample.groups[f.train])] for f in folds]
    if len(rows := np.concatenate(shared)):
        notes += [
            Note(
                "{count} test rows share their group, or all their inputs, with a training row.",
                count=len(rows),
            ),
            Note(
                "The test rows that repeat training rows flatter the scores: row(s) {rows}.",
                rows=listing(sample.data.rows[rows], MOST_NAMED),
            ),
        ]
    if sample.classes and any(
        not np.isin(sample.y[f.test], sample.y[f.train]).all() for f in folds
    ):
        notes.append(Note("A class is tested in a fold that has no training rows of it."))
    scored = {p for f in folds for p in sample.by_point(f.test).keys() & sample.by_point(f.train)}
    if unscored := [point for point in sample.by_point() if point not in scored]:
        notes.append(
            Note(
                "The split leaves these points without training or test rows, so they have no "
                "scores: {points}.",
                points=listing(unscored),
            )
        )
    return [note.about(sample.target) for note in notes]


def _sees_the_future(sample: Sample, fold: Fold) -> bool:
    if sample.data.along:
        trained, tested = (sample.rows(rows).by_point() for rows in (fold.train, fold.test))
        return any(
            fold.train[trained[drive]].max() > fold.test[tested[drive]].min()
            for drive in trained.keys() & tested
        )
    if sample.days is None:
        return False
    trained = sample.by_point(fold.train)
    return any(
        point in trained and sample.days[trained[point]].max() > sample.days[rows].min()
        for point, rows in sample.by_point(fold.test).items()
    )


def neighbours_alike(X: Floats, y: Floats, classes: bool) -> bool:
    """True if neighbours resemble each other in both target and inputs, beyond mere sorting.

    Then a shuffled split tests a model on near copies of its training rows. Likeness is the
    correlation of ranks between each row and the next. It must be large enough to matter and,
    at three standard errors, unlikely by chance. An input that was set at a few levels, such as a
    dose or an age, shows only how the tests were listed, so it is no evidence. `X` may have gaps.
    """
    count = len(y)
    if count < LEAST_ROWS or not X.size:
        return False
    X = X[:, _ranks(X).any(axis=0)]
    # A spreadsheet sorts blanks to the end, so they carry on the value above them.
    inputs = _ranks(pd.DataFrame(X).ffill().to_numpy())
    target = y[:, None] == np.unique(y) if classes else _ranks(y[:, None])
    keys = _sort_keys(np.column_stack([inputs, y]))
    keys, by_target = keys[:-1], keys[-1]
    measured = pd.DataFrame(X).nunique().to_numpy() > min(MOST_LEVELS, count / 3)
    if by_target or keys.all() or not measured.any():
        return False
    keys &= [not _moves_steadily(column) for column in X.T]
    order = _what_sorting_explains(inputs[:, keys])
    target = target - target.mean(axis=0)
    likeness = _lag_products(_without(order, target)).sum() / (target**2).sum()
    if likeness < max(LEAST_LIKENESS, 3 / np.sqrt(count)):
        return False
    if keys.sum() == 1 and len(np.unique(inputs[:, keys])) > count / 2:
        return True  # an input that only rises tells a model where each row lies
    left = _without(order, inputs[:, measured & ~keys])
    # A model recognises a place by one input that changes very slowly, or by several slow ones.
    each = np.sort(_lag_products(left) / ((left**2).sum(axis=0) + 1e-9))
    return bool(len(each) and (each[-1] > VERY_SLOW or each[len(each) // 2 :].mean() > SLOW))


def _ranks(X: Floats) -> Floats:
    """Ranks about zero, with equal values sharing theirs and gaps in the middle."""
    ranks = pd.DataFrame(X).rank()
    return (ranks - ranks.mean()).fillna(0).to_numpy()


def _moves_steadily(values: Floats) -> bool:
    """Whether a column advances in even steps, as a depth does and a sorted sample does not."""
    steps = np.diff(values)
    return bool(np.median(np.abs(np.diff(steps))) < STEADY * np.abs(np.median(steps)))


def _sort_keys(columns: Floats) -> Mask:
    """Find the columns by which the file is sorted, also one within another."""
    keys = np.zeros(columns.shape[1], bool)
    while True:
        blocks = np.r_[0, np.diff(columns[:, keys], axis=0).any(axis=1).cumsum()]
        if blocks[-1] >= len(blocks) / 4:  # in such short blocks, order may be chance
            return keys
        found = keys | [_is_sorted(column, blocks) for column in columns.T]
        if found[-1] or (found == keys).all():
            return found
        keys = found


def _is_sorted(values: Floats, blocks: Ints) -> bool:
    """Whether a column is sorted within every block of rows that agree in earlier keys.

    It may rise or fall, or have a few values, such as classes, that always come in one order.
    """
    inside = np.diff(blocks) == 0
    changes = np.flatnonzero(inside & (np.diff(values) != 0))
    before, after = values[changes], values[changes + 1]
    if blocks[-1] and len(np.unique(blocks[changes])) < 2:  # one block shows no rule
        return False
    if (before < after).all() or (before > after).all():
        return True
    runs = len(changes) + blocks[-1] + 1
    if runs > max(3, len(values) / 4):
        return False
    if len(np.unique(values)) == 2 and not blocks[-1]:  # the indicator of a category in the middle
        return bool(runs == 3)
    steps = set(zip(before, after, strict=True))
    in_one_order = not any((b, a) in steps for a, b in steps)
    return in_one_order and runs == len(set(zip(blocks, values, strict=True)))


def _what_sorting_explains(keys: Floats) -> Floats:
    """An orthonormal basis for smooth functions of the columns by which rows are sorted."""
    count = len(keys)
    basis = [np.ones((count, 1))]
    for key in keys.T:
        values, position = np.unique(key, return_inverse=True)
        degree = min(len(values) - 1, count // 10, 12)
        scaled = (values / np.abs(values).max())[position]
        basis.append(np.polynomial.legendre.legvander(scaled, degree)[:, 1:])
    vectors, sizes, _ = np.linalg.svd(np.hstack(basis), full_matrices=False)
    return vectors[:, sizes > 1e-9 * sizes[0]]


def _without(basis: Floats, columns: Floats) -> Floats:
    """What is left of the columns once their projection on the basis is taken away."""
    return columns - basis @ (basis.T @ columns)


def _lag_products(columns: Floats) -> Floats:
    """For each column, the sum of the products of each row with the next."""
    return (columns[1:] * columns[:-1]).sum(axis=0)
