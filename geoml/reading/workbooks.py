"""The sheets of an xlsx, xlsb, xls or ods workbook as grids."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field, replace

from lxml import etree
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_cell_to_rowcol

from geoml.messages import InputError, Note, listing, suggestion
from geoml.reading.cells import UNCALCULATED, Grid, PerCent, Row, as_cell, as_text
from geoml.reading.names import closest
from geoml.reading.settings import MOST, ReadingSettings, refuse_beyond
from geoml.reading.text import split_column

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_STRAY = "Delete any stray cells far from the table, or copy the table to a new workbook."


Place = tuple[int, int]  # row and column, from 0

_PARSER = etree.XMLParser(resolve_entities=False)
_LINK = "string(@*[local-name() = 'id'])"
_LAST_FILLED = etree.XPath("*[@r and *][last()]")
_FORMULAS = etree.XPath("*[@r and not(@t = 'str') and *[local-name() = 'f']]")
_BUILT_IN_PER_CENT_FORMATS = {"9", "10"}


@dataclass(frozen=True)
class Markup:
    """What an xlsx file says of a sheet besides its values. calamine does not pass this on."""

    hidden_rows: list[int] = field(default_factory=list)  # from 0; also those that a filter hides
    hidden_columns: list[int] = field(default_factory=list)
    per_cents: list[Place] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)  # formulas without a stored result


def is_workbook(content: bytes) -> bool:
    """Judge by the content, because instruments often export text under the name .xls."""
    return content.startswith((ZIP, OLE))


def read_sheets(
    content: bytes, file: str, settings: ReadingSettings
) -> tuple[list[Grid], list[str]]:
    """Return the sheets that may hold the data, and the names of all that are not ignored."""
    try:
        markups, has_merges = {}, True
        if content.startswith(ZIP):
            archive = zipfile.ZipFile(io.BytesIO(content))
            markups, has_merges = _markups(archive, file), "content.xml" not in archive.namelist()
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
            rows = [[c if type(c) is float else as_cell(c) for c in row] for row in raw]
            markup = markups.get(name, Markup())
            _mark(rows, markup)
            _fill_down(rows, found.merged_cell_ranges if has_merges else [])
            grid = _with_hidden(Grid(source, rows, sheet=name), markup, settings.hidden == "drop")
            grids.append(split_column(grid))
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        etree.LxmlError,
        RuntimeError,
        OSError,
    ) as error:
        raise InputError(
            f"{file} cannot be opened as a workbook ({error}). Save it again as xlsx, "
            "without a password."
        ) from error
    return grids, [name for name in book.sheet_names if not closest(name, settings.ignore_sheets)]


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


def _markups(archive: zipfile.ZipFile, file: str) -> dict[str, Markup]:
    """Read the markup of each sheet of an xlsx file, and refuse what would exhaust memory."""
    size = sum(member.file_size for member in archive.infolist()) / 1e6
    refuse_beyond("megabytes when unpacked", size, file, "Save the table alone, as CSV.")
    book, links, styles = (
        etree.fromstring(archive.read(name) if name in archive.NameToInfo else b"<none/>", _PARSER)
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml")
    )
    formats = _BUILT_IN_PER_CENT_FORMATS | {
        form.get("numFmtId")
        for form in styles.iterfind("{*}numFmts/*")
        if "%" in re.sub(r'"[^"]*"|\\.', "", form.get("formatCode", ""))  # a quoted % is mere text
    }
    numbered = enumerate(styles.iterfind("{*}cellXfs/*"))
    per_cents = {str(number) for number, style in numbered if style.get("numFmtId") in formats}
    stale = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    paths = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
    markups = {}
    for sheet in book.iterfind("{*}sheets/*"):
        path = f"xl/worksheets/{paths.get(sheet.xpath(_LINK))}"
        if path in archive.NameToInfo:
            markups[sheet.get("name")] = _markup(archive.read(path), per_cents, stale, file)
    return markups


def _markup(xml: bytes, per_cent_styles: set[str], stale: bool, file: str) -> Markup:
    """Scan a sheet's XML row by row. A `stale` workbook asks Excel to calculate it when opened."""
    markup, height, width = Markup(), 0, 0
    results: dict[str, str | None] = {}  # of the formulas, by cell
    # Most sheets have nothing to find, and a scan takes several times as long as reading them.
    is_plain = not per_cent_styles and not any(word in xml for word in (b"hidden", b"f>", b"f "))
    tags = ("{*}dimension", "{*}col", "{*}row")
    for _, element in etree.iterparse(io.BytesIO(xml), tag=tags, resolve_entities=False):
        hidden = element.get("hidden") in ("1", "true")
        if "ref" in element.attrib:  # the declared range also counts cells that are only formatted
            row, column = xl_cell_to_rowcol(element.get("ref").rpartition(":")[2])
            if is_plain and (row + 1) * (column + 1) <= MOST["cells"]:
                break
        elif "min" in element.attrib and hidden:
            last = min(int(element.get("max")), MOST["columns"])
            markup.hidden_columns.extend(range(int(element.get("min")) - 1, last))
        elif hidden:
            markup.hidden_rows.append(int(element.get("r", 0)) - 1)
        for cell in _LAST_FILLED(element):
            row, column = xl_cell_to_rowcol(cell.get("r"))
            height, width = max(height, row + 1), max(width, column + 1)
        styled = (c for c in element if c.get("s") in per_cent_styles) if per_cent_styles else ()
        markup.per_cents.extend(xl_cell_to_rowcol(cell.get("r")) for cell in styled)
        results |= {cell.get("r"): cell.findtext("{*}v") for cell in _FORMULAS(element)}
        element.clear()
    refuse_beyond("cells", height * width, f"a sheet of {file}", _STRAY)
    # Programs that write formulas store no result for them, or a 0 for every one.
    all_zero = stale and set(results.values()) == {"0"}
    blank = (place for place, result in results.items() if all_zero or not result)
    return replace(markup, uncalculated=list(map(xl_cell_to_rowcol, blank)))
