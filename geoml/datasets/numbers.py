"""Numbers as people write them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from geoml.arrays import Floats, Mask
from geoml.datasets.cells import Cell, is_gap, plain
from geoml.datasets.settings import DecimalMark
from geoml.datasets.units import as_unit

# Patterns are written for a decimal point; text with decimal commas has its marks swapped first.
_SWAP = str.maketrans(".,", ",.")
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_NUMBER = re.compile(
    r"(?P<digits>[+-]? ?(?:(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d*)?|\.\d+))"
    r"(?:(?:[eE]| ?[×x*] ?10(?:\^|(?=[-⁻⁰¹²³⁴-⁹])))(?P<power>[+\-⁻]?[\d⁰¹²³⁴-⁹]{1,3}))?"
    r" ?(?P<unit>[^\d.,].{0,11})?"
)
_GROUPED = r"[+-]?[1-9]\d{0,2}%s\d{3}(?![\d.,eE])"  # 1,234 and 1.234 read both ways
_PROVES_POINT = re.compile(
    rf"^(?!{_GROUPED % '[.]'})[+-]?(?:[\d, ']*\.\d+|\d{{1,3}}(?:,\d{{3}}){{2,}})(?![\d.,])", re.M
)
_THOUSANDS = {
    "point": re.compile("^" + _GROUPED % ",", re.M),
    "comma": re.compile("^" + _GROUPED % "[.]", re.M),
}
_NO_NUMBER = {"none", "nil", "nd", "n.d.", "missing", ".", "无"}  # as labels, these are not gaps


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN for gaps and for faulty cells
    faulty: Mask
    unit: str | None  # written after every number, as in 12%
    unclear: str | None  # a number such as 1,234 that nothing in the table explains


def read_numbers(
    cells: Sequence[Cell], given: DecimalMark | None, usual: DecimalMark | None
) -> Numbers:
    """`given` is the user's decimal mark, and `usual` that of the table as a whole."""
    mark, unclear = (given, None) if given else _column_mark(_joined(cells), usual)
    if mark == "comma":
        cells = [plain(c).translate(_SWAP) if isinstance(c, str) else c for c in cells]
    values = np.array([_simple(cell) for cell in cells], float)
    faulty = np.zeros(len(cells), bool)
    units = np.full(len(cells), "", object)
    parse = cache(_elaborate)
    for i in np.flatnonzero(~np.isfinite(values)).tolist():
        values[i], units[i], faulty[i] = parse(cells[i])

    counted = np.isfinite(values) & ((values != 0) | (units != ""))  # zero needs no unit
    unit = max(counts := Counter(units[counted].tolist()), key=counts.__getitem__, default="")
    faulty |= counted & (units != unit)
    return Numbers(np.where(faulty, np.nan, values), faulty, unit or None, unclear)


def usual_mark(cells: Sequence[Cell]) -> DecimalMark | None:
    """The decimal mark that cells from all over a table agree on."""
    (mark, most), (_, fewer) = _proofs(_joined(cells)).most_common()
    return mark if most > max(1, 3 * fewer) else None


def _column_mark(text: str, usual: DecimalMark | None) -> tuple[DecimalMark, str | None]:
    if "," not in text and usual != "comma":
        return "point", None
    mark, proofs = _proofs(text).most_common()[0]
    if not proofs:
        mark = usual or "point"
    grouped = _THOUSANDS[mark].findall(text)
    return mark, grouped[0] if mark != usual and len(grouped) > proofs else None


def _proofs(text: str) -> Counter[DecimalMark]:
    """How many numbers can be read with only the one mark."""
    proofs: Counter[DecimalMark] = Counter()
    proofs["point"] = len(_PROVES_POINT.findall(text))
    proofs["comma"] = len(_PROVES_POINT.findall(text.translate(_SWAP)))
    return proofs


def _joined(cells: Sequence[Cell]) -> str:
    return plain("\n".join([cell for cell in cells if isinstance(cell, str)]))


def _simple(cell: Cell) -> float:
    if not isinstance(cell, str):
        return cell if isinstance(cell, float) else math.nan
    try:
        return math.nan if "_" in cell else float(cell)
    except ValueError:
        return math.nan


def _elaborate(cell: Cell) -> tuple[float, str, bool]:
    """The value, the unit after it, and whether the cell is faulty."""
    if isinstance(cell, str):
        if is_gap(cell) or is_gap(cell.translate(_SWAP)) or cell.casefold() in _NO_NUMBER:
            return math.nan, "", False
        match = _NUMBER.fullmatch(plain(cell).removeprefix("'"))
        if match and (not match["unit"] or as_unit(match["unit"])):
            power = (match["power"] or "0").translate(_RAISED)
            value = float(re.sub("[, ']", "", match["digits"]) + "e" + power)
            if math.isfinite(value):
                return value, match["unit"] or "", False
    return math.nan, "", True
