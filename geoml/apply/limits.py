"""Control values, as `--limit` gives them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import pandas as pd

from geoml.arrays import Floats, Mask
from geoml.data.dataset import Layout
from geoml.messages import InputError, listing, suggestion
from geoml.models.saved import SavedModel
from geoml.reading.names import closest, match_column


@dataclass(frozen=True)
class Limit:
    """The values from `low` to `high` are allowed. Classes go by their position."""

    text: str
    low: float
    high: float

    def passed(self, lower: Floats, upper: Floats) -> Mask:
        return (lower < self.low) | (upper > self.high)

    def reached_by(self, predictions: pd.DataFrame) -> Mask:
        """The rows whose interval reaches past the limit."""
        return self.passed(*predictions[["lower", "upper"]].to_numpy(float).T)


def limits_of(saved: SavedModel, texts: Sequence[str]) -> dict[str, Limit]:
    """The limits of a model's targets, by the column of the user's files that each is about.

    Each text is `30`, `LOW:HIGH` or a class, optionally after `TARGET=`.
    """
    classes = {name: model.classes for name, model in saved.targets.items() if model.classes}
    if texts and classes and not saved.ordered:
        raise InputError(
            "--limit needs classes in order of severity: list them in dataset.classes."
        )
    if saved.column_a_point:  # a limit without a name holds for every point that has none
        common = _by_target([text for text in texts if not _split(text)[0]], ["each point"])
        named = _by_target([text for text in texts if _split(text)[0]], saved.measured_columns)
        typed = {
            point: text for point in saved.measured_columns for text in common.values()
        } | named
    else:
        typed = _by_target(texts, [*saved.targets], {c for own in classes.values() for c in own})
    return {
        name: _class_limit(text.strip(), classes[name])
        if name in classes
        else _number_limit(text, name, saved.layout)
        for name, text in typed.items()
    }


def read_range(text: str, column: str, layout: Layout) -> tuple[float, float]:
    """`LOW:HIGH`, where either may be left out, on the scale that a column had in training."""
    plain, trained = normalize("NFKC", text).replace("−", "-"), layout.trained(column)
    if trained.per_cent and "%" not in plain:
        raise InputError(f"'{column}' is in per cent. Write the sign too, as in 5%.")
    if "%" in plain and not trained.per_cent and trained.unit != "%":
        raise InputError(f"'{column}' has no per cent sign in the training data. Leave it out.")
    try:
        first, second = (end.strip().removesuffix("%") for end in plain.split(":"))
        low, high = float(first or "-inf"), float(second or "inf")
    except ValueError:
        return math.nan, math.nan
    return (low / 100, high / 100) if trained.per_cent else (low, high)


def _split(text: str) -> tuple[str, str]:
    name, _, value = text.replace("＝", "=").rpartition("=")
    return name, value


def _by_target(
    texts: Sequence[str], targets: Sequence[str], classes: Collection[str] = ()
) -> dict[str, str]:
    typed = {}
    for text in texts:
        name, value = ("", text) if text in classes else _split(text)
        if not name and len(targets) > 1:
            raise InputError(
                f"--limit {text}: this model has several targets ({listing(targets)}). "
                f'Say which is meant, as in --limit "{targets[0]}={text}".'
            )
        target = match_column(name, targets) if name else targets[0]
        if target in typed:
            raise InputError(f"--limit: '{target}' has two limits. For a range, write LOW:HIGH.")
        typed[target] = value
    return typed


def _class_limit(text: str, classes: tuple[str, ...]) -> Limit:
    if len(found := closest(text, classes)) != 1:
        raise InputError(f"--limit: there is no class '{text}'. {suggestion(text, classes)}")
    return Limit(found[0], -math.inf, classes.index(found[0]) - 0.5)


def _number_limit(text: str, target: str, layout: Layout) -> Limit:
    is_range = ":" in normalize("NFKC", text)
    try:
        low, high = read_range(text if is_range else f"{text}:", target, layout)
    except InputError as error:
        raise InputError(f"--limit {text}: {error}") from None
    if not is_range:  # settlement is negative on some sites and positive on others
        low, high = -abs(low), abs(low)
    # A limit without a number, as an empty shell variable gives, would clear every row.
    if not low <= high or (low, high) == (-math.inf, math.inf):
        raise InputError(f"--limit: found '{text}'. Give a number, such as 30, or LOW:HIGH.")
    return Limit(text, low, high)
