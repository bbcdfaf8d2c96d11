"""The inputs that advice may vary, as `--vary` names them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd

from geoml.apply.limits import limit_of_column
from geoml.arrays import Floats
from geoml.data.dataset import Layout
from geoml.data.limit import FORMS
from geoml.messages import InputError
from geoml.models.encoding import Encoder, NumberColumn, as_inputs
from geoml.reading.names import closest_columns, match_column

MOST_CONTROLS = 5  # with more, a search of this size would miss most of what works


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
    for text in (text.replace("＝", "=") for text in texts):
        ranged = "=" in text and not closest_columns(text, inputs)
        typed, _, bounds = text.rpartition("=") if ranged else (text, "", "")
        try:
            name = match_column(typed, inputs)
        except InputError as error:
            raise InputError(f"--vary: among the model's inputs, {error}") from None
        column = inputs[name]
        if name in controls:
            raise InputError(f"--vary: '{name}' is named twice.")
        if not isinstance(column, NumberColumn) or column.low == column.high:
            raise InputError(f"--vary: '{name}' is not a number that varied in the training rows.")
        low, high = _bounds(bounds, name, layout) if ranged else (column.low, column.high)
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


def _bounds(text: str, name: str, layout: Layout) -> tuple[float, float]:
    try:
        allowed = limit_of_column(text, name, layout)
    except InputError as error:
        raise InputError(f"--vary {name}={text}: {error}") from None
    if re.fullmatch(FORMS["size"], normalize("NFKC", text).strip()):
        raise InputError(f"--vary {name}={text}: write the range as INPUT=LOW:HIGH.")
    return allowed.low, allowed.high
