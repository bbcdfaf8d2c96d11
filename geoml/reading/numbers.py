"""Numbers as people write them, and the codes such as -9999 that loggers write for a gap."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from geoml.arrays import Floats, Mask
from geoml.reading.cells import Cell, PerCent, is_gap, plain
from geoml.reading.settings import DecimalMark
from geoml.reading.units import as_unit

_EITHER_SIGN = [
    7999,
    8888,
    9999,
    9999.9,
    9999.99,
    32767,
    99999,
    99999.9,
    99999.99,
    999999,
    9999999,
    1e30,
]
GAP_CODES = [-999, -999.25, -999.9, -999.99, -6999, -32768, 65535, *_EITHER_SIGN]
GAP_CODES += [-code for code in _EITHER_SIGN]
# These are too often real, so they count only where training data repeats them.
IF_REPEATED = [999, 999.9, 999.99, -99, -99.9, -99.99]
FAR = 3  # times the furthest real value on the same side of zero


# Patterns are written for a decimal point; text with decimal commas has its marks swapped first.
_SWAP = str.maketrans(".,", ",.")
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_NUMBER = re.compile(
    r"(?P<digits>[+-]? ?(?:(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d*)?|\.\d+))"
    r"(?:(?:[eE]| ?[×x*] ?10(?:\^|(?=[-⁻⁰¹²³⁴-⁹])))(?P<power>[+\-⁻]?[\d⁰¹²³⁴-⁹]{1,3}))?"
    r" ?(?P<unit>[^\d.,].{0,11})?"
)
_NEGATIVE = re.compile(r"^(?:\((\d.*)\)|(\d[\d.,]*)-)$")  # as accounts write it: (1.5) or 1.5-
_START, _END = r"(?<![^\0])", r"(?![^\0])"  # of a cell, in joined text
_ZERO_PADDED = re.compile(rf"{_START}0\d+{_END}")
_GROUPED = r"[+-]?[1-9]\d{0,2}%s\d{3}(?![\d.,eE])"  # 1,234 and 1.234 read both ways
_THOUSANDS = {
    "point": re.compile(_START + _GROUPED % ","),
    "comma": re.compile(_START + _GROUPED % "[.]"),
}
_PROVES_POINT = re.compile(
    rf"{_START}(?!{_GROUPED % '[.]'})[+-]?(?:[\d, ']*\.\d+|\d{{1,3}}(?:,\d{{3}}){{2,}})(?![\d.,])"
)
_NEED_NO_UNIT = [0, *GAP_CODES]
# Among numbers these are gaps, but among labels they are labels.
NO_NUMBER = {"none", "nil", "nd", "n.d.", "missing", "pending", ".", "无"}


@dataclass(frozen=True)
class Numbers:
    values: Floats  # as written, so 12% is 12; NaN for gaps and for faulty cells
    faulty: Mask
    unit: str | None  # written after every number, as in 12%
    per_cents: Mask  # written, or shown in a workbook, with a per cent sign
    unclear: str | None  # a number such as 1,234 that nothing in the table explains
    zero_padded: bool  # whole numbers such as 001, which as an id is not 01


def read_numbers(
    cells: Sequence[Cell], given: DecimalMark | None, usual: DecimalMark | None
) -> Numbers:
    """Read a column. `given` is the user's decimal mark, and `usual` that of the whole table."""
    text = _joined(cells)
    mark, unclear = (given, None) if given else _column_mark(text, usual)
    if mark == "comma":
        swapped = iter(text.translate(_SWAP).split("\0"))
        cells = [next(swapped) if isinstance(cell, str) else cell for cell in cells]
    # Labels and dates repeat, so each different cell is read once.
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    distinct, each = list(places), np.array([places[cell] for cell in cells], int)
    values = _simple(distinct) if "_" not in text else np.full(len(places), np.nan)  # float("1_2")
    faulty = np.zeros(len(places), bool)
    units = np.full(len(places), "", object)
    for i in np.flatnonzero(~np.isfinite(values)).tolist():
        values[i], units[i], faulty[i] = _with_unit(distinct[i])
    values, units, faulty = values[each], units[each], faulty[each]

    counted = np.isfinite(values) & ((units != "") | ~np.isin(values, _NEED_NO_UNIT))
    unit = max(counts := Counter(units[counted].tolist()), key=counts.__getitem__, default="")
    faulty |= counted & (units != unit)
    padded = "." not in text and "," not in text and bool(_ZERO_PADDED.search(text))
    per_cents = (units == "%") & ~faulty
    if PerCent in set(map(type, cells)):
        per_cents |= [isinstance(cell, PerCent) for cell in cells]
    values = np.where(faulty, np.nan, values)
    return Numbers(values, faulty, unit or None, per_cents, unclear, padded)


def usual_mark(cells: Sequence[Cell]) -> DecimalMark | None:
    """The decimal mark that cells from all over a table agree on."""
    (mark, most), (_, fewer) = _proofs(_joined(cells)).most_common()
    return mark if most > max(1, 3 * fewer) else None


def _column_mark(text: str, usual: DecimalMark | None) -> tuple[DecimalMark, str | None]:
    """Return a column's decimal mark, and a number that leaves it in doubt, if there is one."""
    if "," not in text and usual != "comma":
        return "point", None
    if "." not in text and usual == "comma":
        return "comma", None
    mark, proofs = _proofs(text).most_common()[0]
    if not proofs:
        mark = usual or "point"
    grouped = _THOUSANDS[mark].findall(text)
    return mark, grouped[0] if mark != usual and len(grouped) > proofs else None


def _proofs(text: str) -> Counter[DecimalMark]:
    """Count, for each decimal mark, the numbers that can be read with that mark alone."""
    proofs: Counter[DecimalMark] = Counter()
    proofs["point"] = len(_PROVES_POINT.findall(text))
    proofs["comma"] = len(_PROVES_POINT.findall(text.translate(_SWAP)))
    return proofs


def _joined(cells: Sequence[Cell]) -> str:
    """The text cells as one string, which is far quicker to search than each alone."""
    return plain("\0".join([cell for cell in cells if isinstance(cell, str)]))


def _simple(cells: Sequence[Any]) -> Floats:
    """The numbers that Python reads as they are, and NaN for the rest."""
    values = []
    for cell in cells:
        try:
            values.append(float(cell))
        except (ValueError, TypeError):
            values.append(math.nan)
    return np.array(values)


def _with_unit(cell: Cell) -> tuple[float, str, bool]:
    """Read a cell such as `1,200 kN`. Return the value, the unit, and whether it is faulty."""
    if isinstance(cell, float) and math.isfinite(cell):
        return cell, "", False
    if isinstance(cell, str):
        if is_gap(cell) or is_gap(cell.translate(_SWAP)) or cell.casefold() in NO_NUMBER:
            return math.nan, "", False
        text = plain(cell).removeprefix("'")
        match = _NUMBER.fullmatch(_NEGATIVE.sub(r"-\1\2", text))
        if match and (not match["unit"] or as_unit(match["unit"])):
            power = (match["power"] or "0").translate(_RAISED)
            value = float(re.sub("[, ']", "", match["digits"]) + "e" + power)
            if math.isfinite(value):
                return value, match["unit"] or "", False
    return math.nan, "", True


def gap_codes(values: Floats, trained: tuple[float, ...] = ()) -> Mask:
    """Which values mark a gap. A thrust of 9999 among thrusts near 8000 is a real one.

    `trained` holds the lowest and highest training value, which new rows are compared with too.
    """
    repeated = [] if trained else [code for code in IF_REPEATED if np.sum(values == code) > 1]
    coded = np.isin(values, [*GAP_CODES, *repeated])
    if not coded.any():
        return coded
    real = np.append(values[~coded & np.isfinite(values)], trained)
    if not len(real):  # with nothing to compare with, only the sign tells
        return coded & (values < 0)
    return coded & ((values < FAR * min(real.min(), 0)) | (values > FAR * max(real.max(), 0)))
