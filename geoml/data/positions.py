"""Positions along a tunnel: reading them, finding their column, and telling drives apart."""

import re
from collections.abc import Iterable
from itertools import count, pairwise

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.messages import InputError
from geoml.reading.cells import plain
from geoml.reading.column import Column
from geoml.reading.units import split_unit

# Of a stretch, as in K12+340~K12+345, the start is taken.
CHAINAGE = re.compile(
    r"^(?P<line>[^\d+]{0,8}|[A-Z]+\d[A-Z]*K)(?P<whole>\d+) ?\+ ?(?P<part>\d+)(?P<decimals>[.,]\d+)?"
    r" ?m?(?: ?[~～至-].*\+.*)?$",
    re.I,
)
RING = re.compile(r"^(?:ring|r|no\.?|#|第)? ?([+-]?\d+(?:\.\d+)?) ?(?:环|#|m)?$", re.I)
SIDES = {"Z": "left", "L": "left", "左": "left", "Y": "right", "R": "right", "右": "right"}

# Shuffled numbers seldom rise or fall this many times in a row.
ORDERED_STRETCH = 5
# Fewer rings that go back over old ground were entered late, and are no drive.
FEWEST_RINGS = 3
# The share of a drive, at its beginning, to which numbers return when they start again.
BEGINNING = 0.1
# Rings so many usual steps behind a drive's first are another drive, and no late entries.
FAR_BEHIND = 64

_NUMBER = r"(?:[ _.-]*(?:no|nr|num|number|id|index|#)\.?)?"
_RING = re.compile(
    rf"(?:(?:tbm|lining|segment|tunnel|current)[ _]?)?rings?{_NUMBER}|segment[ _](?:no\.?|number)"
    r"|.{0,4}(?:(?:[环環]片?|管片)[编編序]?[号號][码碼]?|[环環][数次序])|[环環]|(?:管片|掘进)环",
    re.I,
)
_CHAINAGE = re.compile(
    r"(?:\w+[ _])?(?:chainage|mileage)(?:[ _](?:m|km|from|start))?|tunnel[ _]stations?|stationing"
    r"|(?:driven?|tunnel|boring|advance)[ _]distance|.{0,4}里程(?:桩号|值)?|(?:掘进|推进)距离",
    re.I,
)
# These may as well number piles, instruments or channels.
_PERHAPS = re.compile(r"stations?|segments?|sta\.?|ch\.?|km|position|.{0,4}桩号", re.I)
_DRIVE = re.compile(
    rf"(?:drive|tunnel|tube|line|track|side|tbm|machine|shield)(?:[ _]name)?{_NUMBER}"
    r"|(?:区间|线路|隧道|盾构机?)(?:名称?|编?号)?|左右线|左/右线|线别",
    re.I,
)
_ACROSS = re.compile(r"offset|depth|transverse|^x$|偏距|深度|距.*[线轴]|横向|水平距离", re.I)


def read_positions(column: Column) -> pd.Series:
    """Ring numbers as they are, and chainage in metres. A cell that is neither is refused."""
    texts = _texts(column)
    chainage = _chainage(texts)
    if column.kind == "number" and chainage.isna().all():
        return column.numbers()
    positions = chainage.fillna(texts.str.extract(RING)[0].astype(float))
    if (faulty := (texts.notna() & positions.isna()).to_numpy()).any():
        column.refuse(faulty, "is neither a ring number nor a chainage like K12+345.6. Correct it")
    return positions


def is_chainage(column: Column) -> bool:
    """Whether most of a column's cells are written as chainage, such as K12+345."""
    if column.kind != "text":
        return False
    texts = _texts(column)
    return bool(_chainage(texts).count() > texts.count() / 2)


def sides(column: Column, fewest: int = 2) -> pd.Series | None:
    """Each row's tunnel, `left` or `right`, from chainage prefixes such as ZK and YK.

    Returns None unless every row has a prefix, and at least `fewest` tunnels are named.
    """
    if not is_chainage(column):
        return None
    texts = _texts(column)
    found = texts.str.extract(CHAINAGE)["line"].str[:1].str.upper().map(SIDES)
    is_named = found.nunique() >= fewest and found.count() == texts.count()
    return found.astype("str") if is_named else None


def _texts(column: Column) -> pd.Series:
    return column.labels().map(plain, na_action="ignore").astype("str")


def _chainage(texts: pd.Series) -> pd.Series:
    parts = texts.str.extract(CHAINAGE)
    # An American station, 12+34.5, counts hundreds of feet, and stays in feet.
    in_hundreds = (parts["part"].str.len().max() == 2) & ~parts["line"].str.contains("[Kk]").any()
    decimals = parts["decimals"].str.replace(",", ".").astype(float).fillna(0)
    whole = parts["whole"].astype(float) * (100 if in_hundreds else 1000)
    return np.round(whole + parts["part"].astype(float) + decimals, 6)


def number_drives(positions: Floats) -> Ints:
    """Each row's drive, from 0. A new one begins where the numbers go over the same ground again,
    or jump far behind the drive's first ring.

    Rows in no order, or sorted by something else such as the ground, are one drive.
    """
    moved = np.r_[True, np.diff(positions) != 0]
    rings = positions[moved]
    drives = np.zeros(len(rings), int)
    if is_in_order(rings):
        begin, is_one_grid = 0, _fill_one_grid(rings)
        for start, stop in _stretches(rings)[1:]:
            turn = rings[begin:start], rings[start:stop], stop == len(rings)
            if _lies_far_behind(*turn) or (not is_one_grid and _starts_again(*turn)):
                drives[start:] += 1
                begin = start
    return drives[moved.cumsum() - 1]


def is_in_order(positions: Floats) -> bool:
    """Whether most rings lie in long stretches that only rise or only fall."""
    rings = positions[np.r_[True, np.diff(positions) != 0]]
    lengths = np.diff(_stretches(rings)).ravel()
    return bool(lengths[lengths >= ORDERED_STRETCH].sum() > 0.7 * len(rings))


def known_drive(rings: pd.DataFrame, known: pd.DataFrame, along: str, drive: str) -> str | None:
    """The known drive that some new rings repeat or continue; None if they begin another."""
    drives = dict(list(known.groupby(drive, sort=False)))
    agreement = {name: _agreement(rings, own, along) for name, own in drives.items()}
    if max(agreement.values()) > 0.5:
        return str(max(agreement, key=agreement.__getitem__))
    # The latest drive goes on, unless the rings join the end of another more closely.
    first = rings[along].iloc[0]
    name = min(reversed(drives), key=lambda name: _steps_from_end(drives[name][along], first))
    start, end = drives[name][along].iloc[[0, -1]]
    return None if start != end and (first - start) / (end - start) < BEGINNING else str(name)


def next_number(taken: set[str]) -> str:
    """A number for a new drive, which no drive has yet."""
    return next(name for name in map(str, count(len(taken) + 1)) if name not in taken)


def _stretches(rings: Floats) -> list[tuple[int, int]]:
    """The start and stop of each stretch that only rises or only falls."""
    steps = np.diff(rings)
    signs, starts = np.sign(steps).tolist(), [0]
    for i in range(1, len(steps)):
        if starts[-1] < i and signs[i] != signs[starts[-1]]:
            # Where the next drive runs the other way, the ring at the turn joins the nearer one.
            turns = signs[i + 1 : i + 2] == [signs[i]] and abs(steps[i - 1]) > 3 * abs(steps[i])
            starts.append(i if turns else i + 1)
    return list(pairwise([*starts, len(rings)]))


def _starts_again(before: Floats, stretch: Floats, ends_the_file: bool) -> bool:
    """Whether a stretch of rings goes over ground that the drive `before` it has passed."""
    if len(before) < FEWEST_RINGS:
        return False
    if len(stretch) < FEWEST_RINGS:  # a drive that has only just begun
        early = abs(stretch[0] - before[0]) <= BEGINNING * np.ptp(before)
        return bool(ends_the_file and early and stretch[0] in before)
    passed = (before >= stretch.min()) & (before <= stretch.max())
    return bool(passed.sum() >= FEWEST_RINGS)


def _lies_far_behind(before: Floats, stretch: Floats, ends_the_file: bool) -> bool:
    """Whether a stretch lies too far behind the drive's first ring to be a late entry."""
    if len(before) < FEWEST_RINGS or (len(stretch) < FEWEST_RINGS and not ends_the_file):
        return False
    behind = (before[0] - stretch) * np.sign(before[-1] - before[0])
    return bool(behind.min() > FAR_BEHIND * np.median(np.abs(np.diff(before))))


def _fill_one_grid(rings: Floats) -> bool:
    """Whether the rings, once sorted, are evenly spaced, with hardly one twice."""
    steps = np.diff(np.sort(rings))
    usual = np.median(steps)
    return bool(usual > 0 and np.isclose(steps, usual).mean() > 0.9 and (steps == 0).mean() < 0.02)


def _agreement(rings: pd.DataFrame, known: pd.DataFrame, along: str) -> float:
    """The share of cells that are the same, at positions which both have."""
    new, old = rings.set_index(along), known.drop_duplicates(along).set_index(along)
    new = new[[name for name in new if name in old and old[name].nunique() > 2]]
    old = old[new.columns].reindex(new.index)
    both = (new.notna() & old.notna()).to_numpy()
    return float((new.to_numpy() == old.to_numpy())[both].mean()) if both.any() else 0.0


def _steps_from_end(positions: pd.Series, first: float) -> float:
    """How many usual steps a ring is from a drive's end. All that are far away count alike."""
    step = positions.diff().abs().median()
    return (
        min(abs(first - positions.iloc[-1]) / step, ORDERED_STRETCH)
        if step > 0
        else ORDERED_STRETCH
    )


def position_columns(columns: Iterable[Column]) -> list[Column]:
    """The columns of ring numbers or chainage. Those with few gaps come first, then rings."""
    found = filter(_is_position, columns)
    return sorted(found, key=lambda c: (c.labels().isna().mean() > 0.1, not _is_named(c, _RING)))


def holds_several_cases(position: Column, others: Iterable[Column]) -> bool:
    """Whether the rows of one position lie at different depths or offsets, and are no log."""
    positions = read_positions(position)
    return any(
        column.labels().groupby(positions).nunique().median() > 2
        for column in others
        if _ACROSS.search(_quantity(column)) and not _is_named(position, _RING)
    )


def drive_column(position: Column, others: Iterable[Column]) -> Column | None:
    """The column that names the drives: by its name, or as it explains why positions repeat."""
    positions = read_positions(position).dropna()
    numbered = number_drives(positions.to_numpy())
    for column in sorted(others, key=lambda column: not _is_named(column, _DRIVE)):
        named = _is_named(column, _DRIVE) and not column.has_fractions
        if not named and column.kind != "text":
            continue
        # A drive named only on its first row is found too, so that its blanks are refused.
        labels = (column.labels().ffill() if named else column.labels())[positions.index]
        if labels.hasnans or not 1 < labels.nunique() <= len(labels) / ORDERED_STRETCH:
            continue
        restarts = np.array_equal(pd.factorize(labels)[0], numbered)
        pairs = pd.MultiIndex.from_arrays([labels, positions])
        by_turns = positions.duplicated().mean() > 0.3 and pairs.is_unique
        if named or restarts or (by_turns and labels.nunique() == 2):
            return column
    return None


def _is_position(column: Column) -> bool:
    sure = _is_named(column, _RING) or _is_named(column, _CHAINAGE) or is_chainage(column)
    if not sure and not _is_named(column, _PERHAPS):
        return False
    try:
        positions = read_positions(column).dropna()
    except InputError:  # a mistyped position is named later, when the drive is read
        return sure and (column.kind == "number" or is_chainage(column))
    if positions.nunique() < ORDERED_STRETCH:
        return False
    counts = np.median(np.diff(np.unique(positions))) == 1
    return sure or (not counts and is_in_order(positions.to_numpy()))


def _is_named(column: Column, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.fullmatch(_quantity(column)))


def _quantity(column: Column) -> str:
    """The name without its unit, or a logger's channel number such as [12]."""
    return re.sub(r"^\[\d+\] *| *[(（].*[)）]$", "", split_unit(column.name)[0]).strip()
