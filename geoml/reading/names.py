"""Matching the names of columns, sheets and classes, however they are spaced or capitalised."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from unicodedata import normalize

from geoml.messages import InputError, suggestion
from geoml.reading.units import split_unit

_WHOLE = re.compile(r"(-?\d+)[.,]00?")  # as pandas writes a column of whole numbers with a gap
_IDLE_SPACE = re.compile(r"(?<!\d)\s+|\s+(?!\d)")  # between digits, a space tells 1 12 from 11 2


def closest(name: str, options: Collection[str]) -> list[str]:
    """Return the options that match a name exactly, or else ignoring spaces, or else case too."""
    if name in options:
        return [name]
    for key in (squeezed, lambda text: squeezed(text).casefold()):
        if found := [option for option in options if key(option) == key(name)]:
            return found
    return []


def closest_columns(name: str, columns: Collection[str]) -> list[str]:
    """Like `closest`, but a column may also be named without its unit."""
    if found := closest(name, columns):
        return found
    quantities = {column: split_unit(column)[0] for column in columns}
    meant = closest(name, set(quantities.values()))
    return [column for column, quantity in quantities.items() if quantity in meant]


def match_column(name: str, columns: Iterable[str]) -> str:
    """Match regardless of stray spaces and, where that is unambiguous, of case and unit."""
    columns = list(columns)
    if len(found := closest_columns(name, columns)) == 1:
        return found[0]
    raise InputError(f"there is no column '{name}'. {suggestion(name, columns)}")


@lru_cache(maxsize=8192)
def squeezed(name: str) -> str:
    """A name without spaces, and with full-width forms such as （ made plain."""
    return "".join(normalize("NFKC", name).split())


def spellings(labels: Iterable[str], known: Sequence[str] = ()) -> dict[str, str]:
    """Map IV and iv, or 1 and 1.0, to one spelling: the `known` one, or else the commonest."""
    counts = Counter(labels)
    standard = {_key(label): label for label in known}
    for label, _ in counts.most_common():
        standard.setdefault(_key(label), _without_zeros(label))
    exact = set(known)
    return {label: label if label in exact else standard[_key(label)] for label in counts}


def _key(label: str) -> str:
    return _IDLE_SPACE.sub("", normalize("NFKC", _without_zeros(label))).casefold().rstrip(".。")


def _without_zeros(label: str) -> str:
    return whole[1] if (whole := _WHOLE.fullmatch(label)) else label
