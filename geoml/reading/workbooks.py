"""The sheets of an xlsx, xlsb, xls or ods workbook as grids."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from html import unescape
from typing import Any
from zipfile import ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from geoml.messages import InputError, Note, listing, suggestion
from geoml.reading.cells import UNCALCULATED, Cell, Grid, PerCent, Row, as_text
from geoml.reading.names import closest
from geoml.reading.settings import MOST, ReadingSettings, refuse_beyond
from geoml.reading.text import split_column

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_STRAY = "Delete any stray cells far from the table, or copy the table to a new workbook."


Place = tuple[int, int]  # row and column, from 0

_CELL = rb'<c r="([A-Z]+)(\d+)"'
_HIDDEN = rb'hidden="(?:1|true)"'
_BUILT_IN_PER_CENT_FORMATS = {"9", "10"}


@dataclass(frozen=True)
class Markup:
    hidden_rows: list[int] = field(default_factory=list)  # from 0; also those that a filter hides
    hidden_columns: list[int] = field(default_factory=list)
    per_cents: list[Place] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)  # formulas without a stored result


def is_workbook(content: bytes) -> bool:
    """By content, because instruments often export text under the name .xls."""
    return content.startswith((ZIP, OLE))


def read_sheets(content: bytes, file: str, settings: ReadingSettings) -> list[Grid]:
    """The named sheet, or else every sheet that may hold data."""
    try:
        xml, has_merges = None, True
        if content.startswith(ZIP):
            archive = zipfile.ZipFile(io.BytesIO(content))
            _check_size(archive, file)
            xml, has_merges = SheetXml(archive), "content.xml" not in archive.namelist()  # not ods
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = _chosen(book, file, settings)
        refuse_beyond("files or sheets", len(names), file, "Split the workbook.")
        grids, cells = [], 0
        for name in names:
            found = book.get_sheet_by_name(name, load_merged_cells=has_merges)
            source = f"{file}, sheet '{name}'"
            height, width = (index + 1 for index in found.end or (0, 0))
            cells += height * width
            refuse_beyond("columns", width, source, _STRAY)
            refuse_beyond("cells", cells, file, f"Name one sheet in dataset.sheet. {_STRAY}")
            raw = found.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [[c if type(c) is float else _cell(c) for c in row] for row in raw]
            markup = xml.markup(name) if xml else Markup()
            _mark(rows, markup)
            _fill_down(rows, found.merged_cell_ranges if has_merges else [])
            grid = _with_hidden(Grid(source, rows, sheet=name), markup, settings.hidden == "drop")
            grids.append(split_column(grid))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, OSError) as error:
        raise InputError(
            f"{file} cannot be opened as a workbook ({error}). Save it again as xlsx, "
            "without a password."
        ) from error
    return grids


def _chosen(book: CalamineWorkbook, file: str, settings: ReadingSettings) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if settings.sheet is not None:
        if len(found := closest(settings.sheet, names)) != 1:
            wrong = settings.sheet
            raise InputError(f"{file} has no sheet '{wrong}'. {suggestion(wrong, names)}")
        return found
    if settings.point != "sheet" or settings.hidden == "drop":  # a hidden point is still a point
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    return [name for name in names if not closest(name, settings.ignore_sheets)]


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value.replace("\u200b", "").replace("\0", "").strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return float(value)
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    if isinstance(value, timedelta):  # as Excel shows it, in hours that go past 24
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, CellError) else str(value)


def _mark(rows: list[Row], markup: Markup) -> None:
    for i, j in markup.per_cents:
        if i < len(rows) and j < len(rows[i]) and isinstance(cell := rows[i][j], float):
            rows[i][j] = PerCent(cell)
    for i, j in markup.uncalculated:
        if i < len(rows):
            rows[i] += [""] * (j + 1 - len(rows[i]))
            rows[i][j] = UNCALCULATED


def _fill_down(rows: list[Row], merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A cell merged over several rows, such as a borehole's name, belongs to each of them."""
    for (top, left), (bottom, _) in merges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]


def _with_hidden(grid: Grid, markup: Markup, drop: bool) -> Grid:
    """The grid with its hidden rows and columns named and, if asked, blanked."""
    rows = grid.rows
    hidden = [i for i in markup.hidden_rows if i < len(rows) and set(rows[i]) != {""}]
    tops = {
        j: top
        for j in markup.hidden_columns
        if (top := next((as_text(row[j]) for row in rows if j < len(row) and row[j] != ""), ""))
    }
    if not hidden and not tops:
        return grid
    found = {
        "source": grid.source,
        "rows": listing(i + 1 for i in hidden) or "-",
        "columns": listing(tops.values()) or "-",
    }
    if not drop:
        notes = (
            Note(
                "{source} has hidden cells, which were read. Rows: {rows}. Columns: {columns}.",
                **found,
            ),
            Note("To leave hidden rows and columns out, set dataset.hidden to drop."),
        )
        return replace(grid, notes=notes)
    for i in hidden:
        rows[i] = []
    rows = [["" if j in tops else cell for j, cell in enumerate(row)] for row in rows]
    note = Note(
        "{source} has hidden cells, which were left out. Rows: {rows}. Columns: {columns}.", **found
    )
    return replace(grid, rows=rows, notes=(note,))


def _check_size(archive: zipfile.ZipFile, file: str) -> None:
    """Refuse what would exhaust memory when opened."""
    size = sum(member.file_size for member in archive.infolist()) / 1e6
    refuse_beyond("megabytes when unpacked", size, file, "Save the table alone, as CSV.")
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            refuse_beyond("cells", sheet_area(archive, name), f"a sheet of {file}", _STRAY)


class SheetXml:
    """The XML inside a workbook. Kinds of workbook other than xlsx have no markup here."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        book = self._read("xl/workbook.xml")
        links = _tags("Relationship", self._read("xl/_rels/workbook.xml.rels"))
        files = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
        self.files = {tag.get("name"): files.get(tag.get("id")) for tag in _tags("sheet", book)}
        self.to_be_calculated = b'fullCalcOnLoad="1"' in book
        self.per_cent_styles = _per_cent_styles(self._read("xl/styles.xml"))

    def markup(self, sheet: str) -> Markup:
        xml = self._read(f"xl/worksheets/{self.files.get(sheet)}")
        rows, columns = [], []
        if re.search(_HIDDEN, xml):
            rows = [int(n) - 1 for n in re.findall(rb'<row r="(\d+)"[^>]* ' + _HIDDEN, xml)]
            spans = [tag for tag in _tags("col", xml) if tag.get("hidden") in ("1", "true")]
            columns = [j for span in spans for j in _columns(span)]
        styles = "|".join(map(str, self.per_cent_styles)).encode()
        per_cents = _places(rb'[^>]* s="(?:%b)"' % styles, xml) if styles else []
        return Markup(rows, columns, per_cents, self._uncalculated(xml) if b"<f" in xml else [])

    def _uncalculated(self, xml: bytes) -> list[Place]:
        """Programs that write formulas store no result for them, or a 0 for every one."""
        formula = rb'(?![^>]* t="str")[^>/]*><f\b(?:[^>]*/>|[^>]*>[^<]*</f>)'
        zeros = _places(formula + rb"<v>0</v>", xml) if self.to_be_calculated else []
        if zeros and len(zeros) == len(_places(formula, xml)):
            return zeros
        return _places(formula + rb"(?:<v ?/>|<v></v>)?</c>", xml)

    def _read(self, name: str) -> bytes:
        return self.archive.read(name) if name in self.archive.NameToInfo else b""


def sheet_area(archive: ZipFile, name: str) -> int:
    """The cells of the rectangle that calamine would allocate for a sheet."""
    with archive.open(name) as xml:
        declared = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(2000))
    if declared and (area := _column_number(declared[1]) * int(declared[2])) <= MOST["cells"]:
        return area
    # The declared range counts cells that are only formatted, so look for those with content.
    height, letters = 0, {b"A"}
    for cell in re.finditer(_CELL + rb"[^>/]*>", archive.read(name)):
        height = max(height, int(cell[2]))
        letters.add(cell[1])
    return height * max(map(_column_number, letters))


def _per_cent_styles(xml: bytes) -> list[int]:
    formats = _BUILT_IN_PER_CENT_FORMATS | {
        tag.get("numFmtId")
        for tag in _tags("numFmt", xml)
        if "%" in re.sub(r'"[^"]*"|\\.', "", tag.get("formatCode", ""))  # a quoted % is mere text
    }
    styles = _tags("xf", xml.partition(b"<cellXfs")[2].partition(b"</cellXfs>")[0])
    return [number for number, style in enumerate(styles) if style.get("numFmtId") in formats]


def _tags(name: str, xml: bytes) -> Iterator[dict[str, str]]:
    """The attributes of each tag of this name, without their namespaces."""
    for tag in re.findall(rb"<%b ([^>]*)>" % name.encode(), xml):
        pairs = re.findall(r'\b(\w+)="([^"]*)"', tag.decode("utf-8", "replace"))
        yield {key: unescape(value) for key, value in pairs}


def _columns(span: dict[str, str]) -> range:
    return range(int(span["min"]) - 1, min(int(span["max"]), MOST["columns"]))


def _places(pattern: bytes, xml: bytes) -> list[Place]:
    cells = re.findall(_CELL + pattern, xml)
    return [(int(row) - 1, _column_number(letters) - 1) for letters, row in cells]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
