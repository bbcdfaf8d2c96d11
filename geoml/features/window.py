"""Inputs averaged over neighbouring rows."""

from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, Le
from pandas.api.typing import DataFrameGroupBy

from geoml.arrays import Mask
from geoml.data.dataset import Dataset
from geoml.features.base import Features
from geoml.messages import InputError, Note
from geoml.registry import INTERNAL

Reach = Annotated[int, Ge(0), Le(1000)]
LONG_STEP = 1.5  # times the 95th percentile of the steps between rings: a longer step is a gap


@dataclass(frozen=True, kw_only=True)
class Window(Features, saved_as="Window"):
    """Average each numeric input over neighbouring rings of the same point or group."""

    name: ClassVar[str] = "window"
    uses_neighbours: ClassVar[bool] = True

    before: Annotated[Reach, "Rows before each row"] = 2
    after: Annotated[Reach | None, "Rows after it: by default 2, and none in timed data"] = None
    inputs: Annotated[tuple[str, ...], INTERNAL] = ()
    within: Annotated[tuple[str, ...], INTERNAL] = ()
    time: Annotated[str | None, INTERNAL] = None
    along: Annotated[str | None, INTERNAL] = None
    longest_step: Annotated[float, INTERNAL] = 0.0  # along a drive; a longer one skips rings
    # The last rows of each stretch that the model knows, which new rows follow on from.
    last: Annotated[pd.DataFrame | None, INTERNAL] = field(default=None, repr=False, compare=False)

    def columns(self) -> tuple[str, ...]:
        return ()

    def bind(self, data: Dataset, target: str) -> Self:
        if data.time and self.after:
            raise InputError(
                "window.after: in timed data, later rows are not known yet. Remove the setting."
            )
        after = 0 if data.time else 2 if self.after is None else self.after
        within = tuple(dict.fromkeys(filter(None, (data.point, data.drive, *data.groups))))
        bound = replace(self, after=after, inputs=data.inputs, within=within, time=data.time)
        if data.along:
            steps = bound._stretches(data.frame)[data.along].diff().abs()
            bound = replace(bound, along=data.along, longest_step=LONG_STEP * steps.quantile(0.95))
        stretches = bound._stretches(data.frame[list(bound.needs())])
        # Two rows show which way a drive goes.
        return replace(bound, last=stretches.tail(max(self.before, 2)).reset_index(drop=True))

    def needs(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(filter(None, (*self.inputs, *self.within, self.time, self.along)))
        )

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        inputs, after = frame[list(self.inputs)], self.after or 0
        numbers = list(inputs.select_dtypes("number"))
        rows = frame.sort_values(self.time, kind="stable") if self.time else frame
        for _, stretch in self._stretches(rows):
            # Blank rows at the end let the trailing mean run on past the last row.
            padded = stretch[numbers].reset_index(drop=True).reindex(range(len(stretch) + after))
            means = padded.rolling(self.before + 1 + after, min_periods=1).mean()
            for name in numbers:
                inputs.loc[stretch.index, name] = means[name].to_numpy()[after:]
        return inputs

    def for_new_rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        joined = self._after_known(frame)
        return self(joined).tail(len(frame)).set_axis(frame.index)

    def definitions(self) -> tuple[Note, ...]:
        note = Note(
            "Each number among the x is a mean over the row, {before} before it and {after} after.",
            before=self.before,
            after=self.after or 0,
        )
        return (note,)

    def doubts(self, frame: pd.DataFrame, outside: Mask) -> list[tuple[Note, Mask]]:
        following = self._stretches(frame).cumcount(ascending=False).to_numpy()
        note = Note("the window lacks rows ahead: add them, or train with `after: 0`")
        skipped = Note(
            "the rings in its window do not follow on: give them all, in order of driving"
        )
        unsure = Note("a row in its window has an input that is blank or out of range")
        return [
            (note, following < (self.after or 0)),
            (skipped, self._across_a_gap(frame)),
            (unsure, self._beside_unsure(frame, outside)),
        ]

    def _beside_unsure(self, frame: pd.DataFrame, outside: Mask) -> Mask:
        """Which sound rows are averaged with one that has a blank number, or is `outside`."""
        joined = self._after_known(frame)
        unsure = joined[list(self.inputs)].select_dtypes("number").isna().any(axis=1)
        unsure |= np.r_[np.zeros(len(joined) - len(frame), bool), outside]
        shares = replace(self, inputs=("",))(joined.assign(**{"": unsure.astype(float)}))[""]
        return ((shares > 0) & ~unsure).tail(len(frame)).to_numpy()

    def _across_a_gap(self, frame: pd.DataFrame) -> Mask:
        """Which rows have a gap or a reversal of the drive within their window."""
        if not self.along:
            return np.zeros(len(frame), bool)
        joined = self._after_known(frame)
        marks = np.zeros(len(joined), bool)
        for _, stretch in self._stretches(joined):
            steps = np.diff(stretch[self.along].to_numpy(float))
            steps *= np.sign(steps[:1])
            for k in np.flatnonzero(~((steps >= 0) & (steps <= self.longest_step))) + 1:
                marks[stretch.index[max(0, k - (self.after or 0)) : k + self.before]] = True
        return marks[len(joined) - len(frame) :]

    def _after_known(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Put the last stored rows before the new ones, to fill their first windows."""
        needed = frame[list(self.needs())]
        # A file that holds the known rows too brings its own neighbours.
        if self.last is None or len(self.last.merge(needed.astype(self.last.dtypes))):
            return needed.reset_index(drop=True)
        return pd.concat([self.last, needed], ignore_index=True)

    def _stretches(self, rows: pd.DataFrame) -> DataFrameGroupBy:
        """Group the rows by point, drive and group. A window stays within one such stretch."""
        return rows.groupby(
            [rows[name] for name in self.within] or np.zeros(len(rows)), dropna=False
        )
