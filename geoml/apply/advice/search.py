"""The inputs that advice may vary, and the grid search for their best settings."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import product
from unicodedata import normalize

import numpy as np
import pandas as pd

from geoml.apply.limits import limit_of_column
from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import Layout
from geoml.messages import InputError
from geoml.models.encoding import Encoder, NumberColumn, as_inputs
from geoml.reading.names import closest_columns, match_column

MOST_CONTROLS = 5  # with more, a search of this size would miss most of what works

# Levels of each input in the first grid, and in the fine one round its best point, by the number
# of inputs that are varied.
COARSE = {1: 101, 2: 21, 3: 9, 4: 5, 5: 4}
FINE = {1: 21, 2: 9, 3: 5, 4: 3, 5: 3}
RANGE_LEVELS = 61

# From rows' positions (n,) and their settings (n, inputs) to whether each works.
Works = Callable[[Ints, Floats], Mask]


@dataclass(frozen=True)
class Control:
    """An input that can be set anywhere from `low` to `high`."""

    name: str
    low: float
    high: float
    usual: float  # its median in training, which stands in for a blank current setting
    width: float  # of its training range, by which changes to different inputs are compared
    decimals: int  # nobody sets a pressure to seven figures
    is_switch: bool  # it had two values in training, such as 0 and 1, and nothing between them

    def rounded(self, values: Floats) -> Floats:
        if self.is_switch:
            middle = (self.low + self.high) / 2
            return np.select([values <= middle, values > middle], [self.low, self.high], np.nan)
        return values.round(self.decimals).clip(self.low, self.high)

    def levels(self, count: int) -> Floats:
        return np.unique(self.rounded(np.linspace(self.low, self.high, count)))


def read_controls(texts: Sequence[str], training: pd.DataFrame, layout: Layout) -> list[Control]:
    """Read `INPUT` or `INPUT=LOW:HIGH`. A range never goes beyond that of the training rows."""
    if not 1 <= len(texts) <= MOST_CONTROLS:
        raise InputError(f"--vary: name 1 to {MOST_CONTROLS} inputs, each after its own --vary.")
    controls: dict[str, Control] = {}
    inputs = Encoder.fit(as_inputs(training)).columns
    for text in texts:
        name, bounds = split_control(text, inputs)
        column = inputs[name]
        if name in controls:
            raise InputError(f"--vary: '{name}' is named twice.")
        if not isinstance(column, NumberColumn) or column.low == column.high:
            raise InputError(f"--vary: '{name}' is not a number that varied in the training rows.")
        low, high = (column.low, column.high) if bounds is None else _bounds(bounds, name, layout)
        is_switch = training[name].nunique() == 2
        if is_switch:  # the nearest of its two values inside the range
            low, high = (
                column.high if column.low < low <= column.high else low,
                column.low if column.low <= high < column.high else high,
            )
        if max(low, column.low) > min(high, column.high):
            raise InputError(
                f"--vary {text}: the training rows ran from {column.low:g} to {column.high:g}, and "
                "say nothing of that range."
            )
        low, high = max(low, column.low), min(high, column.high)
        width = column.high - column.low
        decimals = 2 - int(np.floor(np.log10(high - low or width)))
        usual = column.at(np.array(0.5)).item() if is_switch else column.median
        controls[name] = Control(name, low, high, usual, width, decimals, is_switch)
    return list(controls.values())


def split_control(text: str, inputs: Collection[str]) -> tuple[str, str | None]:
    """The input that a `--vary` names, and what follows its `=`, if it has one."""
    text = text.replace("＝", "=")
    has_values = "=" in text and not closest_columns(text, inputs)
    typed, _, values = text.rpartition("=") if has_values else (text, "", None)
    try:
        return match_column(typed, inputs), values
    except InputError as error:
        raise InputError(f"--vary: among the model's inputs, {error}") from None


def _bounds(text: str, name: str, layout: Layout) -> tuple[float, float]:
    try:
        allowed = limit_of_column(text, name, layout)
    except InputError as error:
        raise InputError(f"--vary {name}={text}: {error}") from None
    if ":" not in normalize("NFKC", text):
        raise InputError(f"--vary {name}={text}: write the range as INPUT=LOW:HIGH.")
    return allowed.low, allowed.high


def best_settings(
    works: Works, controls: Sequence[Control], current: Floats, which: Mask, least: int | None
) -> Floats:
    """For the rows of `current` that `which` marks, the nearest settings that work, or NaN.

    `least` is the position of an input that is to be as low as it can be, before all else.
    """
    count, rows, current = len(controls), np.flatnonzero(which), current[which]
    start = np.where(np.isnan(current), [control.usual for control in controls], current)
    widths = np.array([control.width for control in controls])

    def best_of(grids: list[Floats]) -> Floats:
        """Try every combination of the inputs' (rows, levels) grids and their current values."""
        ends = [
            (start[:, [j]].clip(c.low, c.high), grid)
            for j, (c, grid) in enumerate(zip(controls, grids, strict=True))
        ]
        levels = [np.hstack(pair) for pair in ends]
        picks = np.array(list(product(*(range(each.shape[1]) for each in levels))))
        tried = np.stack(
            [each[:, pick] for each, pick in zip(levels, picks.T, strict=True)], axis=2
        )
        good = works(rows.repeat(len(picks)), tried.reshape(-1, count)).reshape(len(rows), -1)
        change = np.linalg.norm((tried - start[:, None]) / widths, axis=2)
        first = np.zeros_like(change) if least is None else tried[:, :, least]
        best = np.lexsort((change, first, ~good))[:, 0]
        return np.where(good.any(axis=1, keepdims=True), tried[np.arange(len(rows)), best], np.nan)

    coarse = best_of([np.tile(c.levels(COARSE[count]), (len(rows), 1)) for c in controls])
    offsets = np.linspace(-1, 1, FINE[count]) / (COARSE[count] - 1)
    near = [c.rounded(coarse[:, [j]] + offsets * (c.high - c.low)) for j, c in enumerate(controls)]
    return best_of([np.hstack([coarse[:, [j]], grid]) for j, grid in enumerate(near)])


def working_range(
    works: Works, control: Control, position: int, advised: Floats
) -> tuple[Floats, Floats]:
    """The unbroken range of one input that works while the others stay as advised."""
    levels, own = control.levels(RANGE_LEVELS), advised[:, [position]]
    tried = np.repeat(advised[:, None], len(levels), axis=1)
    tried[:, :, position] = np.where(np.isnan(own), np.nan, levels)
    rows = np.arange(len(advised)).repeat(len(levels))
    fails = ~works(rows, tried.reshape(len(rows), -1)).reshape(len(advised), -1)
    below = np.where(fails & (levels < own), levels, -np.inf).max(axis=1, keepdims=True)
    above = np.where(fails & (levels > own), levels, np.inf).min(axis=1, keepdims=True)
    inside = np.where((levels > below) & (levels < above) & ~fails, levels, own)
    return np.minimum(inside, own).min(axis=1), np.maximum(inside, own).max(axis=1)
