"""The rows of data under a header, without the remarks, totals and page headers among them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import groupby, islice

import numpy as np

from geoml.arrays import Floats
from geoml.messages import InputError
from geoml.reading.cells import Grid, Row, is_gap, look
from geoml.reading.header import SAMPLE_ROWS, Header
from geoml.reading.numbers import read_numbers

_DASHES = {"", "-", "—"}
MOST_FOOTERS = 6  # rows; the labels above these show what a row of data looks like
LONGEST_ID = 20  # characters


SUM_ROUNDING = 0.005  # of the sum: a total is often shown to three digits
MEAN_ROUNDING = 0.05  # of the standard deviation
FEWEST_SUMMED = 6  # cells; fewer may add up to a row's values by chance
FEWEST_ROWS = 3  # twice as many if the row has no blank: at a steady rate, day 6 sums days 1 to 3
MOST_SUBTOTALS = 100  # where more rows start with a blank, the blanks are gaps

_SURE = (
    r"grand totals?|(?:.+ )?sub-?totals?|std\.? ?dev|standard deviation|coefficient of variation"
    r"|.*[合总小]\s*计|[标均][准方]差|[变修][异正]系数|统计(?:个数|数量?|频数)|样本(?:个?数|数量)"
)
_POSSIBLE = (
    r"(?:.+ )?(?:totals?|mean|average)|sum|avg|median|max(?:imum)?|min(?:imum)?|count|sd|std|cv|cov"
    r"|variance|.*(?:平均值?|均值)|最[大小]值?|(?:标准|建议|推荐)值|中位数|[方极]差|[个频]数|汇总"
)
_ENDING = r"(?: value)?(?: ?[(（].{1,8}[)）]| ?[nμσδ])?[.:：]?"
_SURE_LABEL = re.compile(rf"(?:{_SURE}){_ENDING}", re.IGNORECASE)
_LABEL = re.compile(rf"(?:{_SURE}|{_POSSIBLE}){_ENDING}", re.IGNORECASE)


def split_body(grid: Grid, header: Header, cases: bool) -> tuple[list[int], list[int]]:
    """The positions of the data rows, and of the other rows below the header that are not blank.

    Among `cases` to predict, a row may be called Min or Max, or hold nothing but its name.
    """
    rows = grid.rows
    filled = [i for i in range(header.body, len(rows)) if rows[i].count("") < len(rows[i])]
    # A row of dashes alone is a ruled line, or a row of no units. Further down it may be a case.
    filled = [i for i in filled if (cases and i > header.body) or not _DASHES.issuperset(rows[i])]
    names = [rows[i] for i in header.rows]
    data = [i for i in filled if rows[i] not in names and not _is_remark(rows[i], header)]
    _drop_footers(data, rows, header, cases)
    if header.valued:
        summaries = summary_rows([rows[i] for i in data], header.valued, cases)
        data = [i for position, i in enumerate(data) if position not in summaries]
        _drop_footers(data, rows, header, cases)
    for i in data:
        _check_width(grid, i, len(header.headings))
    return data, sorted({*header.passed, *filled} - {*data})


def _lead(row: Row) -> int:
    return next(j for j, cell in enumerate(row) if cell != "")


def _is_remark(row: Row, header: Header) -> bool:
    """A comment, a subtotal or a lone phrase, where a number or a date belongs."""
    lead = _lead(row)
    cell = row[lead]
    if not isinstance(cell, str) or cell[0].isdigit() or look(cell) != "text":
        return False
    if cell.startswith("# ") and all(look(other) != "value" for other in row):
        return True
    alone = row.count("") == len(row) - 1 and len(header.headings) > 1
    leftmost = lead == min(header.valued, default=None)
    return leftmost and (alone or is_summary_label(cell))


def _drop_footers(data: list[int], rows: list[Row], header: Header, cases: bool) -> None:
    above = data[: max(len(data) - MOST_FOOTERS, len(data) // 2)]
    labels = {_shape(rows[i]) for i in above[-SAMPLE_ROWS:]}
    while len(data) > 1 and _is_footer(rows[data[-1]], header, labels):
        if cases and data[-1] == data[-2] + 1 and _is_named_case(rows[data[-1]], header):
            break
        data.pop()


def _is_named_case(row: Row, header: Header) -> bool:
    name = str(row[_lead(row)])
    is_short = len(name) <= LONGEST_ID and not re.search("[:：]", name)
    return is_short and _lead(row) not in header.valued


def _shape(row: Row) -> str:
    """A row's first cell, with Ring 12 and Ring 13, or Section A and Section C, made alike."""
    return re.sub(r"\d+|(?<![A-Za-z])[A-Za-z](?![A-Za-z])", "0", str(row[_lead(row)]))


def _is_footer(row: Row, header: Header, labels: set) -> bool:
    lead = _lead(row)
    if not header.valued or look(row[lead]) != "text" or _shape(row) in labels:
        return False
    looks = [look(cell) for j, cell in enumerate(row) if j in header.valued]
    if "value" not in looks:
        is_id = re.fullmatch(r"[\w#+.-]+", str(row[lead]), re.ASCII)
        return not is_id and ("text" in looks or row.count("") == len(row) - 1)
    signature = str(row[lead]).endswith((":", "："))
    return signature or (lead in header.valued and looks.count("text") > looks.count("value"))


def _check_width(grid: Grid, i: int, width: int) -> None:
    """In a text file, one separator too many or too few moves values into the wrong column."""
    row = grid.rows[i]
    if grid.separator == " " and len(row) != width:
        remedy = "Spaced text needs a mark such as NA in each gap, and quotes round a phrase."
    elif grid.separator and any(row[width:]):
        remedy = f"Put quotes round a cell that holds '{grid.separator}', or name every column."
    else:
        return
    raise InputError(
        f"{grid.source}, row {i + 1} has {len(row)} cells, but the table has {width} columns. "
        + remedy
    )


@lru_cache(maxsize=1024)
def is_summary_label(text: str, surely: bool = False) -> bool:
    return len(text) < 40 and bool((_SURE_LABEL if surely else _LABEL).fullmatch(text))


def summary_rows(rows: Sequence[Row], valued: Collection[int], cases: bool) -> set[int]:
    """The positions of the rows that sum up others.

    A run of labelled rows is borne out by a word that is no category, by its arithmetic or, unless
    the rows are `cases` to predict, by ending the table. A word that mostly stands elsewhere,
    or twice in a run, is a category.
    """
    labels = [_label(row) for row in rows]
    borne_out: Counter[str] = Counter()
    above: list[Row] = []
    for labelled, positions in groupby(range(len(rows)), lambda i: bool(labels[i])):
        run = list(positions)
        if not labelled:
            above = [rows[i] for i in run]
            continue
        words = [word for word, count in Counter(labels[i] for i in run).items() if count == 1]
        if (
            (above and run[-1] == len(rows) - 1 and not cases)
            or any(is_summary_label(word, surely=True) for word in words)
            or any(_sums_up(rows[i], above, valued) for i in run if labels[i] in words)
        ):
            borne_out.update(words)
    counts = Counter(labels)
    found = {i for i, label in enumerate(labels) if borne_out[label] > counts[label] / 2}
    found = _unlabelled_totals(rows, found)
    below = [row for i, row in enumerate(rows) if i and i not in found]
    return found | {0} if below and _heads_as_total(rows[0], below) else found


def _heads_as_total(first: Row, below: list[Row]) -> bool:
    """Whether a total stands on top, where a frozen pane keeps it in sight."""
    numbers = read_numbers(first, None, None)
    filled = np.flatnonzero(np.isfinite(numbers.values)).tolist()
    if not filled or (numbers.faulty.any() and not _label(first)):
        return False
    return all(
        np.count_nonzero(np.nan_to_num(others := _column(below, j))) >= FEWEST_SUMMED
        and np.isclose(numbers.values[j], np.nansum(others), rtol=SUM_ROUNDING, atol=0)
        for j in filled
    )


def _unlabelled_totals(rows: Sequence[Row], labelled: set[int]) -> set[int]:
    """Rows that hold nothing but sums: of all rows above, or of those since the last total."""
    unnamed = [i for i, row in enumerate(rows) if row[0] == ""]
    suspects = {*range(len(rows))[-2:], *(unnamed if len(unnamed) <= MOST_SUBTOTALS else ())}
    column = cache(lambda j: _column(rows, j))
    totals = set(labelled)
    for i in sorted(suspects - labelled):
        filled = [j for j, cell in enumerate(rows[i]) if not is_gap(cell)]
        if read_numbers(rows[i], None, None).faulty.any():  # it has a label or a date
            continue
        above = [k for k in range(i) if k not in totals]
        last = max((k for k in totals if k < i), default=-1)
        fewest = FEWEST_ROWS * (2 if len(filled) == len(rows[i]) else 1)
        for block in (above, list(range(last + 1, i))):
            if len(block) * len(filled) < FEWEST_SUMMED or len(block) < fewest:
                continue
            sums = 0
            for j in filled:
                own, others = column(j)[i], column(j)[block]
                others = others[np.isfinite(others)]
                if len(others) and np.isclose(own, others.sum(), rtol=SUM_ROUNDING, atol=0):
                    sums += int(np.count_nonzero(others) >= fewest)
                elif not (len(others) and _is_mean(own, others)):
                    break
            else:
                totals |= {i} if sums else set()
    return totals


def _is_mean(value: float, others: Floats) -> bool:
    return bool(abs(value - others.mean()) <= MEAN_ROUNDING * others.std())


def _label(row: Row) -> str:
    """The first cell may be any such word; the second, as in `clay, subtotal`, only a sure one."""
    for place, cell in enumerate(islice((cell for cell in row if cell != ""), 2)):
        if isinstance(cell, str) and is_summary_label(cell, surely=place > 0):
            return cell
    return ""


def _sums_up(row: Row, above: list[Row], valued: Collection[int]) -> bool:
    """Whether most of a row's numbers are the sums or means of those above, but for rounding."""
    agree = []
    for j in sorted(valued)[:12] if len(above) > 1 else ():
        numbers = _column([*above, row], j)
        own, others = numbers[-1], numbers[:-1][np.isfinite(numbers[:-1])]
        if np.isfinite(own) and len(others) and others.std():
            is_sum = np.isclose(own, others.sum(), rtol=SUM_ROUNDING, atol=0)
            agree.append(is_sum or _is_mean(own, others))
    return sum(agree) > len(agree) / 2


def _column(rows: Sequence[Row], j: int) -> Floats:
    return read_numbers([row[j] if j < len(row) else "" for row in rows], None, None).values
