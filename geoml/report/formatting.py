"""Words and numbers as the terminal, the page and the figures all show them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from geoml.messages import Note

# A Note is ours and is translated. A plain string is a number or the user's own text.
Text = Note | str


class Label(Note):
    """The user's own name for a column or a class, in each language. See `Labels`."""

    def __init__(self, names: Mapping[str, str]) -> None:
        super().__init__("{en}", **names)


@dataclass(frozen=True)
class Table:
    """Cells as text, which the terminal, a page, Word, Excel and LaTeX each set their own way."""

    title: Text
    header: list[Text]
    rows: list[list[Text]]
    remarks: list[Note] = field(default_factory=list)
    names: int = 1  # how many leading columns hold names; the rest are aligned as numbers

    @classmethod
    def of(cls, title: Text, corner: Text, cells: Any, remarks: Iterable[Note] = ()) -> Self:
        """A table from a frame of texts, whose index stands under `corner`."""
        rows = [list(row) for row in cells.itertuples(name=None)]
        return cls(title, [corner, *cells.columns], rows, list(remarks))


METRICS: dict[str, Text] = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R2",
    "r2_by_point": Note("R² by point"),
    "mape": "MAPE",
    "mse": "MSE",
    "bias": Note("Bias"),
    "max_error": Note("Max error"),
    "pearson_r": "Pearson r",
    "pearson_r_by_point": Note("Pearson r by point"),
    "min_relative_error": Note("Min relative error"),
    "max_relative_error": Note("Max relative error"),
    "coverage": Note("Coverage"),
    "width": Note("Width"),
    "accuracy": Note("Accuracy"),
    "precision": Note("Precision"),
    "recall": Note("Recall"),
    "f1": "F1",
    "kappa": "Kappa",
    "too_low": Note("Too low"),
}
SHARES = {"accuracy", "precision", "recall", "f1", "too_low", "coverage"}
PER_CENTS = {"mape", "min_relative_error", "max_relative_error"}
RATIOS = {"r2", "r2_by_point", "pearson_r", "pearson_r_by_point", "kappa"}

OUTCOMES = {
    "better": Note("better"),
    "worse": Note("worse"),
    "mixed": Note("mixed"),
    "cannot tell": Note("cannot tell"),
}
NEAR_ZERO = Note("Some measured values are near zero, where relative errors say little.")
POOLED = Note(
    "The gaps between points flatter a score that pools them. A score by point is the median of "
    "the points' own."
)
MODEL = Note("Model")
# Punctuation differs between languages too.
COMMA, SEMICOLON, SPACE, AND = Note(", "), Note("; "), Note(" "), Note(" and ")
UNDEFINED = Note("undefined")
SYNTHETIC = Note("The data is synthetic: these scores say nothing about a real site.")


def ranking_metric(classes: bool, balanced: bool = False) -> str:
    """Balanced accuracy is the mean recall of the classes."""
    return "recall" if balanced else "accuracy" if classes else "rmse"


def joined(items: Iterable[Text], between: Note = COMMA, last: Note | None = None) -> Note:
    """Texts in a row, each still to be translated. `last` stands before the last of them."""
    values = {f"item{place}": item for place, item in enumerate(items)}
    fields = [f"{{{name}}}" for name in values]
    template = "{last}".join(filter(None, ["{between}".join(fields[:-1]), *fields[-1:]]))
    return Note(template, between=between, last=last or between, **values)


def grouped(name: Text, rows: list[list[Text]]) -> list[list[Text]]:
    """Rows of a table under one name, which only the first of them shows."""
    return [["" if place else name, *row] for place, row in enumerate(rows)]


def tone(cell: Text) -> str:
    """The verdict that a cell states, which sets its colour; "" for any other cell."""
    return next((name for name, note in OUTCOMES.items() if note is cell), "")


def number(value: float, digits: int = 3, like: float | None = None, sign: str = "") -> str:
    """A number to `digits` significant figures, or to the decimals that `like` would get."""
    size = abs(like or value)
    if not math.isfinite(value) or not math.isfinite(size):
        return "-"
    if max(size, abs(value)) >= 1e7 or 0 < size < 1e-4:
        return f"{value:{sign}.{digits - 1}e}"
    decimals = digits - 1 - math.floor(math.log10(size)) if size else 0
    return f"{value:{sign}z.{max(decimals, 0)}f}"


def score(metric: str, mean: float, sd: float = math.nan) -> Text:
    """A metric's mean, with its spread where there is one."""
    if math.isnan(mean):
        return UNDEFINED
    values = [mean, sd] if sd > 1e-9 * abs(mean) else [mean]
    if metric in SHARES:
        return " ± ".join(f"{100 * value:.1f}" for value in values) + "%"
    if metric in RATIOS and abs(mean) < 10:
        return " ± ".join(f"{value:z.3f}" for value in values)
    digits = 3 if len(values) > 1 or metric in PER_CENTS else 4
    text = " ± ".join(number(value, digits, like=max(map(abs, values))) for value in values)
    return text + "%" if metric in PER_CENTS else text


def spreadsheet_number(text: str) -> tuple[float, str] | None:
    """A cell's text as a number, with the format that shows it so. None if it is no number."""
    if not (found := re.fullmatch(r"([+-]?\d+(?:\.(\d+))?)(%?)", text.replace("−", "-"), re.ASCII)):
        return None
    digits, decimals, per_cent = found.groups("")
    return float(digits + "e-2" * len(per_cent)), f"{0:.{len(decimals)}f}{per_cent}"


def in_unit(text: Text, unit: str) -> Text:
    return Note("{name} ({unit})", name=text, unit=unit) if unit else text


def with_unit(name: str, units: Mapping[str, str]) -> str:
    """A column's name and unit, unless the name ends in a unit already."""
    unit = units.get(name)
    return f"{name} ({unit})" if unit and not re.search(r"[)）\]]\s*$", name) else name
