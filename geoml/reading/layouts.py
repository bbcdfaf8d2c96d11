"""Tables that are not simply a header over one row for each reading.

These are Campbell's TOA5 files, AGS4 files, tables with a column for each date or depth, and daily
sheets that give their date in the title. Each is turned into an ordinary table.

AGS4 is quoted CSV, so no library is needed. python-ags4 cannot be installed beside pandas 3.
"""

import re
from dataclasses import replace
from itertools import islice, pairwise, takewhile

from geoml.messages import InputError
from geoml.reading.body import Body
from geoml.reading.cells import CLOCK, MONTH, Cell, Grid, Row, as_text, is_date, look, plain
from geoml.reading.column import kind_of
from geoml.reading.header import SAMPLE_ROWS, Header, name_columns
from geoml.reading.settings import DEPTH
from geoml.reading.units import as_unit

# A Campbell logger writes these when a sensor is out of range. 7999 is its largest short number.
TOA5_GAPS = ("INF", "-INF", "7999", "-7999")

_DATE_IN_TEXT = re.compile(
    rf"(?:\d{{1,4}} ?[-/.年] ?\d\d? ?[-/.月] ?\d{{1,4}}(?: ?日)?|(?<!\d)\d{{8}}(?!\d)"
    rf"|\d\d?[ -]{MONTH}[ -]\d{{4}}|{MONTH} \d\d?,? \d{{4}})"
    r"(?: ?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)?",
    re.IGNORECASE,
)
_DAY_AS_NAME = re.compile(r"(?:\d{1,4}[-.年])?\d\d?[-.月]\d\d?(?:日|[-.]\d{4})?")
_DEPTH = re.compile(r"(-?\d+(?:[.,]\d+)?) ?(m|ft|米)?")
_STATED_UNIT = re.compile(r"(?i)(?:\bunits?|单位) ?: ?([^\s,;)、。]+)")
FEWEST_DEPTHS = 3


def standard_tables(grid: Grid) -> list[Grid]:
    """Return the tables of a TOA5 or AGS4 file with their headers marked, or any other as it is."""
    marks = [row[0] if row else "" for row in grid.rows]
    if "TOA5" in marks[:SAMPLE_ROWS]:  # then come the names, the units, and Avg, Max or Smp
        below = range(marks.index("TOA5") + 1, len(marks))
        header = tuple(islice((i for i in below if any(grid.rows[i])), 3))
        return [replace(grid, fixed_header=header if header[2:] else (), gaps=TOA5_GAPS)]
    starts = [i for i in range(len(marks) - 3) if (marks[i], marks[i + 1]) == ("GROUP", "HEADING")]
    ends = [*starts[1:], len(marks)]
    return [_ags_group(grid, *span) for span in zip(starts, ends, strict=False)] or [grid]


def _ags_group(grid: Grid, start: int, end: int) -> Grid:
    """One group of an AGS4 file, as a sheet. Its rows keep their line numbers in the file."""
    group = str(grid.rows[start][-1])
    names, units, *_ = rows = [row[1:] for row in grid.rows[start + 1 : end]]
    if "MOND_UNIT" in names and "MOND_RDNG" in names:  # each reading gives its own unit
        given = {row[names.index("MOND_UNIT")] for row in rows[3:] if len(row) == len(names)}
        units[names.index("MOND_RDNG")] = given.pop() if len(given) == 1 else ""
    return replace(
        grid,
        source=f"{grid.source}, group {group}",
        rows=[*[[]] * (start + 1), *rows],
        sheet=group,
        fixed_header=(start + 1, start + 2, start + 3),
    )


def row_of_dates(grid: Grid, fewest: int) -> int | None:
    """Return the position of a header with at least `fewest` dates that stand over numbers."""
    top = list(islice(((i, row) for i, row in enumerate(grid.rows) if any(row)), SAMPLE_ROWS))
    for place, (i, row) in enumerate(top):
        dated = [j for j, cell in enumerate(row) if is_date(cell)]
        if len(dated) >= fewest and dated[0] > 0:
            under = ([r[j] for j in dated if j < len(r)] for _, r in top[place + 1 : place + 6])
            below = list(takewhile(lambda cells: not any(map(is_date, cells)), under))
            cells = [cell for cells in below for cell in cells]
            if cells and kind_of(below[0]) != "text" and kind_of(cells) == "number":
                return i
    return None


def refuse_other_dates(grid: Grid, header: int) -> None:
    """A table that is wrapped into blocks has a second header, whose readings have other dates."""
    names = grid.rows[header]
    first = next(j for j, cell in enumerate(names) if is_date(cell))
    for i, row in enumerate(grid.rows[header + 1 :], header + 1):
        if row != names and row[first:] and is_date(row[first], compact=False):
            raise InputError(
                f"{grid.place(i + 1)} begins a second block, with other dates. Put the blocks side "
                "by side, or save each as a file of its own."
            )


def unit_in_title(grid: Grid, header: Header) -> str | None:
    """The one unit that is stated above the header, as in `Unit: mm`."""
    units = set(filter(as_unit, _STATED_UNIT.findall(plain(" ".join(_titles(grid, header))))))
    return units.pop() if len(units) == 1 else None


def _titles(grid: Grid, header: Header) -> list[str]:
    return [as_text(cell) for row in grid.rows[: min(header.rows, default=0)] for cell in row]


def one_row_a_date(
    names: Row, header: Header, body: Body, time: str, quantity: str
) -> tuple[Header, Body]:
    """Unpivot a table whose header, `names`, has a column for each date.

    A faulty date among or beside the others counts as a date, so that it is not passed over.
    """

    def is_dated(j: int) -> bool:
        text = as_text(names[j])
        is_worded = sum(map(str.isdigit, text)) <= len(text) / 2
        is_named = look(names[j]) == "text" and is_worded and len(_dates_in(text)) != 1
        return first <= j <= last or (j > 0 and not is_named and kind_of(body.columns[j]) != "text")

    first, *_, last = [j for j, cell in enumerate(names) if is_date(cell)] * 2
    filled = [j for j, cell in enumerate(names) if cell != "" or any(body.columns[j])]
    dated = list(filter(is_dated, filled))
    kept = [header.headings[j] for j in filled if j not in dated]
    columns = [[cell for cell in body.columns[h.position] for _ in dated] for h in kept]
    columns.append([names[j] for j in dated] * len(body.rows))
    columns.append([body.columns[j][k] for k in range(len(body.rows)) for j in dated])
    labels = [*(h.name if h.parts or h.position else "Point" for h in kept), time, quantity]
    header = replace(header, headings=name_columns([(label,) for label in labels], {}))
    return header, replace(body, rows=[i for i in body.rows for _ in dated], columns=columns)


def row_of_depths(grid: Grid, sure: bool = False) -> int | None:
    """Return the position of a header whose depths rise or fall steadily, after some words.

    Points may be numbered so too. To be `sure`, there must be a fraction, a unit or the word depth.
    """
    top = islice(((i, row) for i, row in enumerate(grid.rows) if any(row)), SAMPLE_ROWS // 2)
    for i, row in top:
        if any(map(is_date, row)):
            continue
        if sure and i and len(set(grid.rows[i - 1]) - {""}) >= max(len(row), FEWEST_DEPTHS + 1):
            return None  # every column has its name already, so these are readings
        depths = [depth for depth in map(_depth, row) if depth is not None]
        rises = {after > before for before, after in pairwise(depths)}
        if len(depths) >= FEWEST_DEPTHS and len(rises) == 1 and _depth(row[0]) is None:
            text = " ".join(map(as_text, row))
            return (
                i if not sure or re.search(r"(?i)depth|深|\d[.,]\d|\d ?(m|ft|米)", text) else None
            )
    return None


def one_row_a_depth(
    names: Row, header: Header, body: Body, time: str, quantity: str
) -> tuple[Header, Body]:
    """Unpivot a table whose header, `names`, has a column for each depth.

    If just one other column holds dates, it is the `time`, whatever its heading.
    """
    depths = {j: depth for j, depth in enumerate(map(_depth, names)) if depth is not None}
    others = [h for h in header.headings if h.position not in depths and h.parts]
    dates = [h for h in others if kind_of(body.columns[h.position]) == "time"]
    kept = {h.name: h.position for h in others if h not in dates or dates[1:]}
    kept |= {time: dates[0].position} if len(dates) == 1 else {}
    read = [(k, j) for k in range(len(body.rows)) for j in depths if body.columns[j][k] != ""]
    columns = [[body.columns[position][k] for k, _ in read] for position in kept.values()]
    columns += [[depths[j] for _, j in read], [body.columns[j][k] for k, j in read]]
    headings = name_columns([(label,) for label in (*kept, DEPTH, quantity)], {})
    rows = [body.rows[k] for k, _ in read]
    return replace(header, headings=headings), replace(body, rows=rows, columns=columns)


def _depth(cell: Cell) -> float | None:
    match = _DEPTH.fullmatch(plain(as_text(cell)))
    return float(match[1].replace(",", ".")) if match else None


def date_in_title(grid: Grid, header: Header, body: Body) -> str:
    """Return the date of a daily sheet, or "" if the table is not one.

    A daily sheet has a row for each point and no column of dates. It gives exactly one date above
    its header or, failing that, in its name.
    """
    dates = _dates_in(" | ".join(_titles(grid, header))) or _dates_in(grid.sheet or grid.source)
    if len(dates) != 1:
        return ""
    kinds = list(map(kind_of, body.columns))
    texts = [cells for cells, kind in zip(body.columns, kinds, strict=True) if kind == "text"]
    is_daily = "time" not in kinds and any(len(set(cells)) == len(cells) for cells in texts)
    day = dates.pop() if is_daily else ""
    named = _numbers(grid.sheet) if grid.sheet and _DAY_AS_NAME.fullmatch(grid.sheet) else None
    if named and {n for n in _numbers(CLOCK.split(day)[0]) if n <= 31} - named:
        raise InputError(
            f"{grid.source} is named for one day, but its title says {day}. Correct one of them."
        )
    return day


def _numbers(text: str) -> set[int]:
    return set(map(int, re.findall(r"\d+", text)))


def _dates_in(text: str) -> set[str]:
    """A date must have its year in full, since 3.1.2 may be the number of a table."""
    return {date for date in _DATE_IN_TEXT.findall(plain(text)) if re.search(r"(19|20)\d\d", date)}
