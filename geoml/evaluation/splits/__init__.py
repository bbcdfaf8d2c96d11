"""The ways to part rows into training and test rows. `base.py` has their contract."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Ge

from geoml.arrays import Ints
from geoml.data.dataset import read_moment
from geoml.data.rows import positions_by_label
from geoml.data.sample import Sample
from geoml.evaluation.partition import shuffled_ranks, slices
from geoml.evaluation.splits.base import Fold, Size, Split, TimelessSplit, joined, row_count
from geoml.messages import InputError, listing

TESTED_SHARE, MOST_TESTED, FEWEST_TRAINED = 0.7, 500, 4


@dataclass(frozen=True, kw_only=True)
class KFoldSplit(TimelessSplit):
    """Shuffled folds, each tested once a seed; stratified for classes, groups kept whole."""

    name = "kfold"
    design = "resampled"
    folds_are = "shuffled"

    folds: Annotated[int, Ge(2), "Number of folds"] = 5
    sort: Annotated[
        bool, "Sort the rows first, so that their order changes nothing. The default split does"
    ] = False

    def prepared(self, sample: Sample) -> Sample:
        return sample.with_folds_by_value() if self.sort else sample

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        rows = sample.usable
        ranks = _shuffled_groups(sample, seed)
        if (units := ranks.max() + 1) < self.folds:
            raise InputError(
                f"split: {self.folds} folds need as many groups or distinct rows, but "
                f"'{sample.target}' has {units}. Lower split.folds."
            )
        return [Fold(rows[rest], rows[part]) for rest, part in slices(ranks, self.folds)]


@dataclass(frozen=True, kw_only=True)
class RandomSplit(TimelessSplit):
    """Test rows drawn anew for each seed; stratified for classes, groups kept whole."""

    name = "random"
    design = "resampled"

    test: Annotated[Size, "Test rows, as a share or a count"] = 0.2

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        rows = sample.usable
        ranks = _shuffled_groups(sample, seed)
        sizes = np.bincount(ranks)
        room = max(row_count(self.test, len(rows)), sizes.min())
        taken = np.zeros(len(sizes), bool)
        for rank, size in enumerate(sizes.tolist()):
            if size <= room:
                taken[rank] = True
                room -= size
        return [Fold(rows[~taken[ranks]], rows[taken[ranks]])]


@dataclass(frozen=True, kw_only=True)
class BlockSplit(TimelessSplit):
    """Contiguous folds in file order, for rows that run along a tunnel or a borehole."""

    name = "blocks"
    design = "blocks"
    folds_are = "blocks"

    folds: Annotated[int, Ge(2), "Number of blocks"] = 5

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        if len(sample.usable) < self.folds:
            raise InputError(
                f"split: {self.folds} blocks need as many rows, but '{sample.target}' has "
                f"{len(sample.usable)}. Lower split.folds."
            )
        by_point = [np.array_split(rows, self.folds) for rows in sample.by_point().values()]
        tests = [joined(list(parts)) for parts in zip(*by_point, strict=True)]
        return [Fold(np.setdiff1d(sample.usable, test), test) for test in tests]


@dataclass(frozen=True, kw_only=True)
class ColumnSplit(TimelessSplit):
    """The test rows are marked in a column, which is then no input."""

    name = "column"
    design = "fixed"

    column: Annotated[str, "The column that marks them"]
    test: Annotated[str, "Their value there, or a pattern such as '*#'"] = "test"

    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        rows = sample.usable
        marks = sample.data.frame[sample.data.column(self.column)].iloc[rows].map(str)
        wanted = self.test.casefold()
        tested = marks.str.casefold().map(lambda m: m == wanted or fnmatchcase(m, wanted))
        if not tested.any():
            raise InputError(
                f"split: no row has '{self.test}' in column '{self.column}', which holds "
                f"{listing(marks.unique())}. Set split.test to the mark of the test rows."
            )
        return [Fold(rows[~tested.to_numpy()], rows[tested.to_numpy()])]


@dataclass(frozen=True, kw_only=True)
class OrderedSplit(Split):
    """Training, validation and test rows in file order. The model is refitted on the first two."""

    name = "ordered"
    design = "forward"

    test: Annotated[Size, "The last rows, as a share or a count"] = 0.2
    validation: Annotated[Size | None, "The rows before those, on which settings are tuned"] = None

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        train, validation, test = [], [], []
        for rows in sample.by_point().values():
            end = max(0, len(rows) - row_count(self.test, len(rows)))
            if sample.days is not None:  # cases of one date stay on one side
                end = int(sample.days[rows].searchsorted(sample.days[rows[end]]))
            train.append(rows[:end])
            test.append(rows[end:])
            if self.validation:
                start = end - row_count(self.validation, len(rows))
                if start < 2:
                    raise InputError(
                        f"split: test and validation leave {max(start, 0)} of {len(rows)} rows to "
                        "train on. Make them smaller."
                    )
                validation.append(rows[start:end])
        return [Fold(joined(train), joined(test), joined(validation) if validation else None)]


@dataclass(frozen=True, kw_only=True)
class TimeSplit(Split):
    """The latest readings of each point are the test."""

    name = "time"
    design = "forward"

    test: Annotated[Size, "The last readings, as a share or a count"] = 0.2
    test_from: Annotated[str | None, "Or the first test day: 2010-01-01, or elapsed days"] = None

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        if sample.days is None:
            raise InputError("split: 'time' needs dataset.time. For file order, use 'ordered'.")
        if self.test_from is None:
            return OrderedSplit(test=self.test).cut(sample, seed)
        times = sample.data.frame[sample.data.time]
        dated = pd.api.types.is_datetime64_any_dtype(times)
        later = sample.days[sample.usable] >= read_moment(self.test_from, dated, "split.test_from")
        if later.all() or not later.any():
            measured = times.iloc[sample.usable]
            raise InputError(
                f"split: test_from {self.test_from} must lie inside the readings of "
                f"'{sample.target}', which run from {measured.min()} to {measured.max()}."
            )
        return [Fold(sample.usable[~later], sample.usable[later])]


@dataclass(frozen=True, kw_only=True)
class RollingSplit(Split):
    """Backtests from several origins, by time or file order: each trains on all that is earlier."""

    name = "rolling"
    design = "forward"

    folds: Annotated[int, Ge(1), "Number of origins"] = 4
    test: Annotated[
        Size | None, "Rows tested after each origin; by default the folds share the later half"
    ] = None

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        points = list(sample.by_point().values())
        by_point = [self._backtests(rows) for rows in points]
        if not any(len(pairs[0][1]) for pairs in by_point):
            raise InputError(
                f"split: {self.folds} folds of this size leave none of {max(map(len, points))} "
                "rows to train on. Lower split.folds or split.test."
            )
        return [
            Fold(joined([train for train, _ in pairs]), joined([test for _, test in pairs]))
            for pairs in zip(*by_point, strict=True)
        ]

    def _backtests(self, rows: Ints) -> list[tuple[Ints, Ints]]:
        """A point that is too short for them is not tested."""
        size = row_count(self.test or 0.5 / self.folds, len(rows))
        first = len(rows) - size * self.folds
        if first < 1:
            return [(rows, rows[:0])] * self.folds
        return [(rows[:i], rows[i : i + size]) for i in range(first, len(rows), size)]


@dataclass(frozen=True, kw_only=True)
class WalkSplit(Split):
    """Along a drive: the first rings train, and each later one is predicted, then learned."""

    name = "walk"
    design = "forward"

    test: Annotated[
        Size | None, "The last measured rings, as a share or a count; by default 70%, up to 500"
    ] = None

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        if not sample.data.along:
            raise InputError("split: 'walk' needs dataset.along. For file order, use 'ordered'.")
        rings = sample.usable
        usual = min(row_count(TESTED_SHARE, len(rings)), MOST_TESTED, len(rings) - FEWEST_TRAINED)
        end = max(0, len(rings) - row_count(self.test or usual, len(rings)))
        return [Fold(rings[:end], rings[end:])]


@dataclass(frozen=True, kw_only=True)
class DriveSplit(Split):
    """Each drive in turn is new: the others train, and it is walked from its first ring."""

    name = "drives"
    design = "blocks"
    tests_new_drives = True

    first: Annotated[
        Annotated[int, Ge(1)] | None, "Test only so many measured rings of each; by default all"
    ] = None

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        rings = sample.usable
        drives = positions_by_label(sample.points[rings]).values() if sample.data.along else ()
        if len(drives) < 2:
            raise InputError(
                "split: 'drives' needs dataset.along, and two measured drives or more."
            )
        in_order = sorted(drives, key=min)
        return [Fold(np.delete(rings, own), rings[own[: self.first]]) for own in in_order]


def _shuffled_groups(sample: Sample, seed: int) -> Ints:
    """For each usable row, the position of its group in a random, stratified order."""
    rows = sample.usable
    return shuffled_ranks(sample.groups[rows], sample.strata(rows), np.random.default_rng(seed))
