"""A limit as people type it: for `--limit`, for a trigger, and in the calculator."""

import math
import re
from dataclasses import dataclass
from unicodedata import normalize

import pandas as pd

from geoml.arrays import Floats, Mask
from geoml.messages import InputError, Note
from geoml.reading.units import UNIT, conversion

_UNIT = rf"{UNIT.pattern}(?: {UNIT.pattern})?"  # a space may stand for a product, as in kN m
_END = rf"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?) ?({_UNIT})?"
# Each pattern captures a number and its unit for every end. The calculator uses them too.
FORMS = {
    "size": rf"(?:± ?|\+/?- ?)?{_END}(?: either way)?",  # 30, ±20, 20 mm
    "range": rf"(?:{_END})? ?(?::|~|to|至) ?(?:{_END})?",  # -30:10, :10, 95%:
    "sides": rf"(?=\+.*/ ?-|-.*/ ?\+){_END} ?/ ?{_END}",  # +8/-24, -24/+8
    "most": rf"(?:at most|up to|不超过|不大于|不高于|至多|最多) ?()(){_END}",
    "least": rf"(?:at least|不低于|不小于|不少于|至少) ?{_END}()()",
}


@dataclass(frozen=True)
class Limit:
    """The values from `low` to `high` are allowed. Classes go by their position in the list."""

    text: str  # as it was typed, or the name of the mildest class that is not allowed
    low: float
    high: float
    unit: str = ""  # as it was typed
    is_class: bool = False

    @classmethod
    def parse(cls, text: str) -> "Limit":
        """Read any of the FORMS. A lone number holds both ways: sites differ in their signs."""
        plain = " ".join(re.sub("[−–—]", "-", normalize("NFKC", text)).split())
        for form, pattern in FORMS.items():
            if not (match := re.fullmatch(pattern, plain, re.IGNORECASE)):
                continue
            numbers, units = match.groups()[::2], set(match.groups()[1::2]) - {None, ""}
            low, high = float(numbers[0] or "-inf"), float(numbers[-1] or "inf")
            if form == "size":
                low, high = -abs(low), abs(low)
            elif form == "sides":
                low, high = sorted([low, high])
            if low > high:
                raise InputError(f"found '{text}', whose ends are reversed. Write LOW:HIGH.")
            # A limit without a number, as an empty shell variable gives, would clear every row.
            if (low, high) != (-math.inf, math.inf) and len(units) < 2:
                return cls(text, low, high, "".join(units))
        raise InputError(
            f"found '{text}'. Give a number such as 30, a range LOW:HIGH, or words such as "
            "'at most 30' and 'at least 5'."
        )

    def on_scale_of(self, column: str, unit: str | None, per_cent: bool) -> "Limit":
        """The limit for a column's values, where `per_cent` cells such as 5% were read as 0.05."""
        if per_cent:
            if self.unit != "%":
                raise InputError(f"'{column}' is in per cent. Write the sign too, as in 5%.")
            return Limit(self.text, self.low / 100, self.high / 100, "%")
        if self.unit == "%" != unit:
            raise InputError(f"'{column}' has no per cent sign in the training data. Leave it out.")
        if self.unit and unit and conversion(self.unit, unit) != 1:
            raise InputError(f"'{column}' is in {unit}, not {self.unit}. Give the limit in {unit}.")
        return self

    @property
    def is_minimum(self) -> bool:
        """Whether values can only fall below it, and never exceed it."""
        return self.high == math.inf

    def breach(self) -> Note:
        """The verb for breaking it. A lower end under zero caps a size, and so is exceeded."""
        if self.is_minimum:
            return Note("fall below")
        return Note("exceed or fall below") if self.low >= 0 else Note("exceed")

    def words(self) -> Note:
        """What it allows, such as "at most 1800" or "-24 to 8 mm"."""
        if self.is_class:
            return Note("milder than {name}", name=self.text)
        typed = Limit.parse(self.text) if self.unit == "%" else self
        unit = self.unit if self.unit in ("", "%") else f" {self.unit}"
        low, high = f"{typed.low:.10g}", f"{typed.high:.10g}{unit}"
        if self.is_minimum:
            return Note("at least {value}", value=low + unit)
        if self.low == -math.inf:
            return Note("at most {value}", value=high)
        if self.low == -self.high:
            return Note("{value} either way", value=high)
        return Note("{low} to {high}", low=low, high=high)

    def room(self, value: float) -> float:
        """The distance from a value to the nearer end; negative if it lies beyond the limit."""
        return min(value - self.low, self.high - value)

    def passed(self, lower: Floats, upper: Floats) -> Mask:
        """Whether the values from `lower` to `upper` include any that is not allowed."""
        return (lower < self.low) | (upper > self.high)

    def undershot(self, lower: Floats, upper: Floats) -> Mask:
        """The rows of `passed` that fall below the limit. The others exceed it."""
        return (lower < self.low) & (upper <= self.high) & (self.is_minimum | (self.low >= 0))

    def reached_by(self, predictions: pd.DataFrame) -> Mask:
        """The rows whose interval includes a value that is not allowed."""
        return self.passed(*predictions[["lower", "upper"]].to_numpy(float).T)
