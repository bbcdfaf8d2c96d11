"""The rows of data under a header, told apart from remarks, totals and repeated headers."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, islice

import numpy as np

from geoml.arrays import Floats
from geoml.messages import InputError, listing
from geoml.reading.cells import Cell, Grid, Row, is_gap, look
from geoml.reading.header import SAMPLE_ROWS, Header
from geoml.reading.numbers import read_numbers

MOST_FOOTERS = 6  # rows; the labels above these show what a row of data looks like
LONGEST_ID = 20  # characters
SUM_ROUNDING = 0.005  # of the sum, since a total is often shown to three digits
STATISTIC_ROUNDING = 0.05  # of the statistic, or of the standard deviation if that is smaller
FEWEST_SUMMED = 6  # cells; fewer may add up to a row's values by chance
FEWEST_ROWS = 3  # that show a habit, or that make a block of statistics
MOST_SUBTOTALS = 100  # a label, or a blank, that starts more rows than this is part of the data

_DASHES = {"", "-", "—"}
_ENDING = r"(?: value)?(?: ?[(（].{1,8}[)）]| ?[nμσδ])?[.:：]?"
# No category is named like this, so these labels need no proof.
_SURE_LABEL = (
    r"grand totals?|(?:.+ )?sub-?totals?|std\.? ?dev|standard deviation|coefficient of variation"
    r"|.*[合总小]\s*计|[标均][准方]差|[变修][异正]系数|统计(?:个数|数量?|频数)|样本(?:个?数|数量)"
    r"|(?:标准|建议|推荐)值"
)
_TOTAL = re.compile("total|sum|mean|avg|汇总|.*均", re.IGNORECASE)  # seldom a category: ask
# These labels may also be categories, as CV is a class of clay. Each comes with the values that
# it may stand for, computed from the rows above.
_STATISTICS: dict[str, Callable[[Floats], list]] = {
    r"(?:.+ )?(?:totals?|mean|average)|sum|avg|汇总|.*均值|.*平均": lambda x: [x.sum(), x.mean()],
    r"median|中位数": lambda x: [np.median(x)],
    r"max(?:imum)?|最大值?": lambda x: [x.max()],
    r"min(?:imum)?|最小值?": lambda x: [x.min()],
    r"极差": lambda x: [np.ptp(x)],
    r"count|[个频]数": lambda x: [len(x)],
    r"sd|std": lambda x: [x.std(), x.std(ddof=1)],
    r"variance|方差": lambda x: [x.var(), x.var(ddof=1)],
    r"cv|cov": lambda x: [k * x.std(ddof=n) / (x.mean() or 1) for k in (1, 100) for n in (0, 1)],
}


@dataclass(frozen=True)
class Body:
    """The data under a header. Rows are given by their positions in the grid."""

    rows: list[int]
    columns: Sequence[Sequence[Cell]]  # one cell for each of `rows`
    left_out: list[int]  # remarks, totals and repeated headers
    cut: int | None = None  # a half-written last line, which may or may not be among `rows`


def split_body(grid: Grid, header: Header, cases: bool) -> tuple[list[int], list[int]]:
    """Return the positions of the data rows, and of the other rows that are not blank.

    If the rows are `cases` to predict, a row may hold nothing but its name.
    """
    rows = grid.rows
    filled = [i for i in range(header.body, len(rows)) if rows[i].count("") < len(rows[i])]
    # A row of dashes alone is a ruled line, or a row of no units. Further down it may be a case.
    filled = [i for i in filled if (cases and i > header.body) or not _DASHES.issuperset(rows[i])]
    top = {tuple(row) for row in rows[: header.body]}  # printouts and joined files repeat these
    data = [i for i in filled if tuple(rows[i]) not in top and not _is_remark(rows[i], header)]
    _drop_footers(data, rows, header, cases)
    if header.valued:
        summaries = _summary_rows([rows[i] for i in data], header.valued)
        data = [i for position, i in enumerate(data) if position not in summaries]
        _drop_footers(data, rows, header, cases)
        labels = [_label(rows[i]) for i in data[-SAMPLE_ROWS:]]
        if not cases and labels and _TOTAL.match(labels[-1]) and labels.count(labels[-1]) == 1:
            raise InputError(
                f"{grid.place(data[-1] + 1)} is labelled '{labels[-1]}', but does not sum up the "
                "rows above. Delete it or, if it is data, give it another label."
            )
    _check_rows(grid, data, header)
    return data, sorted({*header.passed, *filled} - {*data})


def ends_half_written(grid: Grid, data: list[int], width: int, timed: bool) -> bool:
    """Whether the file was copied while a logger was still writing its last line.

    Such a line has no line break, and stops short of every line above it: it has fewer cells, or
    its last number has fewer decimals.
    """
    if not grid.open_ended or data[-1:] != [len(grid.rows) - 1]:
        return False
    *above, last = (grid.rows[i] for i in data[-SAMPLE_ROWS:])
    if len(last) < min(map(len, above), default=width):
        return True
    *habit, own = (_decimals(str(row[-1]), timed) for row in (*above, last))
    is_habit = len(set(habit) - {None}) == 1 and (timed or len(above) >= FEWEST_ROWS)
    return is_habit and own is not None and own < max(filter(None, habit), default=0)


def _decimals(cell: str, timed: bool) -> int | None:
    """Count a number's decimals. In a log, a blank or a bare sign is a number not yet begun."""
    number = re.fullmatch(r"[+-]?\d+(?:[.,](\d*))?", cell)
    return len(number[1] or "") if number else 0 if timed and cell in ("", "-") else None


def _check_rows(grid: Grid, data: list[int], header: Header) -> None:
    """Refuse a row whose values would land in the wrong columns."""
    width = len(header.headings)
    names = {name for heading in header.headings for name in heading.parts if look(name) == "text"}
    for i in data:
        row = grid.rows[i]
        if len(names.intersection(row)) > 1 and "value" not in map(look, row) and header.valued:
            raise InputError(
                f"{grid.place(i + 1)}: the header changes to {listing(filter(None, row))}. Save "
                "the rows from there on as a file of their own: files are matched by column name."
            )
        may_be_cut = grid.open_ended and i == len(grid.rows) - 1 and len(row) < width
        if grid.separator == " " and len(row) != width and not may_be_cut:
            remedy = "Spaced text needs a mark such as NA in each gap, and quotes round a phrase."
        elif grid.separator and any(row[width:]):
            remedy = f"Put quotes round a cell that holds '{grid.separator}', or name every column."
        else:
            continue
        raise InputError(
            f"{grid.place(i + 1)} has {len(row)} cells, but the table has {width} columns. {remedy}"
        )


def _first_filled(row: Row) -> int:
    return next(j for j, cell in enumerate(row) if cell != "")


def _is_remark(row: Row, header: Header) -> bool:
    """Whether a comment, a subtotal or a lone phrase stands where a number or a date belongs."""
    first = _first_filled(row)
    cell = row[first]
    if not isinstance(cell, str) or cell[0].isdigit() or look(cell) != "text":
        return False
    if cell.startswith("# ") and all(look(other) != "value" for other in row):
        return True
    alone = row.count("") == len(row) - 1 and len(header.headings) > 1
    return first == min(header.valued, default=None) and (alone or bool(_statistic(cell)))


def _drop_footers(data: list[int], rows: list[Row], header: Header, cases: bool) -> None:
    """Remove the signatures and notes that end a table."""
    above = data[: max(len(data) - MOST_FOOTERS, len(data) // 2)]
    labels = {_label_pattern(rows[i]) for i in above[-SAMPLE_ROWS:]}
    while len(data) > 1 and _is_footer(rows[data[-1]], header, labels):
        if cases and data[-1] == data[-2] + 1 and _is_named_case(rows[data[-1]], header):
            break
        data.pop()


def _is_named_case(row: Row, header: Header) -> bool:
    first = _first_filled(row)
    is_short = len(str(row[first])) <= LONGEST_ID and not re.search("[:：]", str(row[first]))
    return is_short and first not in header.valued


def _label_pattern(row: Row) -> str:
    """A row's first cell, with Ring 12 and Ring 13, or Section A and Section C, made alike."""
    return re.sub(r"\d+|(?<![A-Za-z])[A-Za-z](?![A-Za-z])", "0", str(row[_first_filled(row)]))


def _is_footer(row: Row, header: Header, labels: set[str]) -> bool:
    first = _first_filled(row)
    if not header.valued or look(row[first]) != "text" or _label_pattern(row) in labels:
        return False
    looks = [look(cell) for j, cell in enumerate(row) if j in header.valued]
    if "value" not in looks:
        is_id = re.fullmatch(r"[\w#+.-]+", str(row[first]), re.ASCII)
        return not is_id and ("text" in looks or row.count("") == len(row) - 1)
    signature = str(row[first]).endswith((":", "："))
    return signature or (first in header.valued and looks.count("text") > looks.count("value"))


def _summary_rows(rows: Sequence[Row], valued: Collection[int]) -> set[int]:
    """Return the positions of the rows of totals and statistics.

    A row is one if its label can mean nothing else, or if its numbers prove it: they summarise all
    the rows above it, or the last group of them. A first row may summarise the rows below.
    """
    labels = [_label(row) for row in rows]
    counts = Counter(labels)
    blank = [i for i, row in enumerate(rows) if row[0] == ""]
    suspects = {0, *range(len(rows))[-2:], *(blank if len(blank) <= MOST_SUBTOTALS else ())}
    suspects |= {i for i, label in enumerate(labels) if label and counts[label] <= MOST_SUBTOTALS}
    found = {i for i, label in enumerate(labels) if _statistic(label) == _SURE_LABEL}
    column = cache(
        lambda j: read_numbers([r[j] if j < len(r) else "" for r in rows], None, None).values
    )
    for i in sorted(suspects - found, key=lambda i: i or len(rows)) if rows else ():
        if not labels[i] and read_numbers(rows[i], None, None).faulty.any():
            continue  # it has a name or a date
        others = [k for k in (range(i) if i else range(1, len(rows))) if k not in found]
        start = max((k for k in found if others and k < others[-1]), default=-1)
        filled = [j for j, cell in enumerate(rows[i]) if not is_gap(cell)]
        for block in (others, [k for k in others if k > start]):
            # Columns are read one by one, since the first usually shows that a row is data.
            numbered = (j for j in filled if j in valued and np.isfinite(column(j)[i]))
            pairs = ((column(j)[i], _finite(column(j)[block])) for j in numbered)
            # At a steady rate, day 6 is the sum of days 1 to 3, so a full row needs more proof.
            fewest = FEWEST_ROWS * (1 if i and len(filled) < len(rows[i]) else 2)
            if (
                _holds_statistic(labels[i], pairs)
                if labels[i] and i
                else _holds_sums(pairs, fewest)
            ):
                found.add(i)
    # Several statistics in a row bear each other out, even if outliers were left out of some.
    for labelled, positions in groupby(range(len(rows)), lambda i: bool(labels[i])):
        run = set(positions)
        if labelled and len({labels[i] for i in run}) >= FEWEST_ROWS and run & found:
            found |= run
    proved = Counter(labels[i] for i in found)
    return {i for i in found if not labels[i] or proved[labels[i]] > counts[labels[i]] / 2}


def _holds_statistic(label: str, pairs: Iterable[tuple[float, Floats]]) -> bool:
    """Whether, in most columns, the row's number is what its label says."""
    compute = _STATISTICS[_statistic(label)]
    agree = [
        _is_sum(own, x) or any(_is_near(own, value, x) for value in compute(x))
        for own, x in pairs
        if len(x) > 1 and x.std()
    ]
    return sum(agree) > len(agree) / 2


def _holds_sums(pairs: Iterable[tuple[float, Floats]], fewest: int) -> bool:
    """Whether each number is a sum or a mean, and one is the sum of at least `fewest` values."""
    cells, summed = 0, False
    for own, x in pairs:
        if not len(x) or not (_is_sum(own, x) or _is_near(own, x.mean(), x)):
            return False
        cells += len(x)
        summed |= _is_sum(own, x) and int(np.count_nonzero(x)) >= fewest
    return summed and cells >= FEWEST_SUMMED


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def _is_sum(value: float, x: Floats) -> bool:
    return bool(abs(value - x.sum()) <= SUM_ROUNDING * abs(x.sum()))


def _is_near(value: float, statistic: float, x: Floats) -> bool:
    return bool(abs(value - statistic) <= STATISTIC_ROUNDING * min(abs(statistic), x.std()))


@lru_cache(maxsize=1024)
def _statistic(text: str) -> str:
    """The pattern, among the labels of statistics, that the text matches; "" if none does."""
    patterns = (_SURE_LABEL, *_STATISTICS) if len(text) < 40 else ()
    return text and next((p for p in patterns if re.fullmatch(f"(?:{p}){_ENDING}", text, re.I)), "")


def _label(row: Row) -> str:
    """A row's label as a statistic. In the second cell, as in `clay, subtotal`, it must be sure."""
    for place, cell in enumerate(islice((cell for cell in row if cell != ""), 2)):
        worded = isinstance(cell, str) and not cell[-1].isdigit()
        if worded and (kind := _statistic(cell)) and (not place or kind == _SURE_LABEL):
            return str(cell)
    return ""
