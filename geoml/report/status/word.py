"""A client's report as a Word file."""

import math
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from geoml.data.series import as_times
from geoml.report.figures.canvas import Canvas, time_axis
from geoml.report.figures.style import DOTS, MM, Style, page_style
from geoml.report.paper.contents import PrintedTable
from geoml.report.paper.office import add_table, blank, element
from geoml.report.status.blocks import (
    PAINTS,
    Block,
    Boxes,
    Chart,
    Figures,
    Grid,
    Heading,
    Paragraph,
)
from geoml.report.status.cells import Cells

WIDTH, MARGIN = 182, 14  # mm
SIZES = {"Normal": 9.5, "Table Text": 7.5, "Heading 1": 16}
CHARACTERS = 125  # that fit across a table
CELL_MARGIN = "30"  # twentieths of a point
DPI = 200
CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}
LOOKS: dict[str, dict[str, Any]] = {
    "solid": {},
    "dashed": {"linestyle": "--"},
    "dots": DOTS | {"markersize": 3},
}


def status_word(cells: Cells, blocks: Sequence[Block]) -> bytes:
    document = blank(MARGIN)
    for name, size in SIZES.items():
        document.styles[name].font.size = Pt(size)
    document.core_properties.title = cells.title[:255]
    footer = document.sections[0].footer.paragraphs[0]
    footer.alignment = Align.RIGHT
    footer._p.append(element("fldSimple", instr="PAGE"))
    document.add_heading(cells.title, 1)
    for block in blocks:
        match block:
            case Heading(text, new_page):
                document.add_heading(text, 2).paragraph_format.page_break_before = new_page
            case Paragraph(text, tone):
                paragraph = document.add_paragraph(style="Table Note" if tone == "quiet" else None)
                paragraph.add_run(text).bold = tone == "banner"
            case Boxes():
                _add_boxes(document, block)
            case Grid(folded=""):
                _add_grid(document, block)
            case Figures(charts):
                _add_charts(document, charts, page_style(cells.say, png=True))
    document.save(content := BytesIO())
    return content.getvalue()


def _gap(document: Any) -> None:
    """Word joins tables that touch."""
    spacing = document.add_paragraph(style="Table Note").paragraph_format
    spacing.line_spacing, spacing.keep_with_next = Pt(3), True


def _add_cells(document: Any, count: int, across: int, style: str | None = None) -> Any:
    """An empty table of `count` cells, none of which may break across pages."""
    _gap(document)
    table = document.add_table(math.ceil(count / across), across, style)
    for row in table.rows:
        row._tr.get_or_add_trPr().append(element("cantSplit"))
    return table


def _add_boxes(document: Any, boxes: Boxes) -> None:
    # Signatures must not stand alone on a page.
    document.paragraphs[-1].paragraph_format.keep_with_next = True
    table = _add_cells(document, len(boxes.entries), boxes.across, "Table Grid")
    for place, (label, text) in enumerate(boxes.entries):
        cell = table.cell(*divmod(place, boxes.across))
        paragraph = cell.paragraphs[0]
        paragraph.style = "Table Text"
        paragraph.add_run(f"{label}  ").bold = True
        paragraph.add_run(text + "\n" * (boxes.lines - 1) + "\n" * (boxes.lines > 1))
        if boxes.statuses:
            _paint(cell, boxes.statuses[place])


def _add_grid(document: Any, grid: Grid) -> None:
    _gap(document)
    needs = grid.needs(CHARACTERS)
    printed = PrintedTable("", grid.header, [row.cells for row in grid.rows], [], grid.names)
    table = add_table(document, printed, [WIDTH * need / sum(needs) for need in needs])
    margins = element("tblCellMar")
    margins.extend(element(side, w=CELL_MARGIN, type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.find(qn("w:tblLayout")).addnext(margins)  # Word insists on the order
    for row, own in zip(table.rows[1:], grid.rows, strict=True):
        if own.status:
            _paint(row.cells[1], own.status)


def _add_charts(document: Any, charts: list[Chart], style: Style) -> None:
    across = charts[0].across
    table = _add_cells(document, len(charts), across)
    width = WIDTH / across - 4  # a cell has margins
    for place, chart in enumerate(charts):
        cell = table.cell(*divmod(place, across))
        cell.paragraphs[0].style = "Table Text"
        cell.paragraphs[0].add_run(chart.title).bold = True
        picture = _picture(chart, replace(style, width=width * MM, font_size=7))
        cell.add_paragraph(style="Table Text").add_run().add_picture(picture, width=Mm(width))


def _paint(cell: Any, status: str) -> None:
    colour, ink = (own.lstrip("#").upper() for own in PAINTS[status])
    cell._tc.get_or_add_tcPr().append(element("shd", val="clear", color="auto", fill=colour))
    for run in cell.paragraphs[0].runs:
        run.font.color.rgb = RGBColor.from_string(ink)


def _picture(chart: Chart, style: Style) -> BytesIO:
    with style.applied():
        canvas = Canvas(style)
        height = max(chart.shape * (style.width / style.line - 5), 9)
        axes = canvas.axes(chart.x_label, chart.y_label, height)
        for name, x, y, colour, kind in chart.lines:
            if kind == "band":
                canvas.key(axes.fill(x, y, color=colour, linewidth=0, zorder=0)[0], name)
            else:
                canvas.plot(axes, x, y, name, color=colour, **LOOKS[kind])
        colours = [PAINTS[mark.status][0] for mark in chart.marks]
        x, y, size = np.reshape([(own.x, own.y, own.size) for own in chart.marks], (-1, 3)).T
        axes.scatter(x, y, size**2 / 2, colours, zorder=3, linewidths=0)
        for mark in chart.marks:
            for text, side in zip(mark.label.splitlines(), (1, -1), strict=False):
                offset = 0, side * (mark.size / 3 + 4)
                axes.annotate(text, mark[:2], offset, textcoords="offset points", **CENTRED)
        axes.set(xlim=chart.x_span, ylim=chart.y_span)
        axes.set_box_aspect(None if chart.lines else chart.shape)  # a plan is to scale
        time_axis(axes, pd.Series(as_times(np.array(chart.x_span), chart.dated)))
        canvas.lay_out()[0].savefig(content := BytesIO(), format="png", dpi=DPI)
    return content
