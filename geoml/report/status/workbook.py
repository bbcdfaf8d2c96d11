"""A client's report as an Excel workbook: the table, a report to print, and its charts' numbers."""

import math
from collections.abc import Sequence
from io import BytesIO
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len
from xlsxwriter import Workbook

from geoml.arrays import Floats
from geoml.messages import Note
from geoml.reading.column import Label
from geoml.report.formatting import spreadsheet_number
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
from geoml.store.workbook import add_table

COLUMNS, COLUMN_WIDTH, COLUMN_PIXELS = 13, 10.7, 80  # of the report; a width is in characters
REASON_WIDTH = 60
LINE, LINE_PIXELS, PAGE = 15, 20, 1090  # a row's height in points and pixels; a page's in points
A4, EXCEL_1970 = 9, 25569
CELL = {"valign": "vcenter", "bottom": 1, "bottom_color": "#d0d4d9"}
TONES: dict[str, dict] = {"": {}, "quiet": {"font_color": "#57606a"}, "banner": {"bold": True}}
DASHES = {"solid": "solid", "dashed": "dash", "band": "square_dot"}


def status_workbook(cells: Cells, blocks: Sequence[Block], table: pd.DataFrame) -> bytes:
    """The table comes first, where programs look for it. The workbook opens at the report."""
    with Workbook(content := BytesIO(), {"in_memory": True}) as book:
        names = {column: [*map(Label, table[column])] for column in ("point", "target")}
        table = table.astype(dict.fromkeys(names, object)).assign(**names)
        sheet, reasons = add_table(book, table, "status"), list(table).index("reason")
        sheet.set_column(reasons, reasons, REASON_WIDTH, book.add_format({"text_wrap": True}))
        sheet.set_landscape()
        report = _Report(book, cells)
        report.write(blocks)
        for each in sheet, report.sheet:
            each.set_paper(A4)
            each.set_margins(0.5, 0.5, 0.6, 0.7)
            each.fit_to_pages(1, 0)
            each.set_footer("&R&P / &N")
    return content.getvalue()


class _Report:
    """Writes the report's sheet from the top down."""

    def __init__(self, book: Workbook, cells: Cells) -> None:
        self.book, self.formats = book, dict[str, Any]()
        self.row, self.filled, self.breaks = 0, 0.0, list[int]()
        self.sheet = book.add_worksheet(cells.say(Note("Report")))
        self.sheet.activate()
        self.sheet.hide_gridlines(2)
        self.sheet.set_column(0, COLUMNS - 1, COLUMN_WIDTH)
        self.numbers, self.numbers_used = book.add_worksheet(cells.say(Note("Chart data"))), 0
        self.numbers.hide()  # or printing the workbook would take a hundred pages
        self._line([cells.title], [COLUMNS], [{"bold": True, "font_size": 18}])

    def write(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            match block:
                case Heading(text, new_page):
                    self._line([""], [1], [{}])
                    self._make_room(PAGE if new_page else 28 * LINE)  # with a long section
                    self._line([text], [COLUMNS], [{"bold": True, "font_size": 14, "bottom": 2}])
                case Paragraph(text, tone):
                    self._line([text], [COLUMNS], [TONES[tone]])
                case Boxes():
                    self._boxes(block)
                case Grid(folded=""):
                    self._grid(block)
                case Figures(charts):
                    self._figures(charts)
        self.sheet.set_h_pagebreaks(self.breaks)

    def _boxes(self, boxes: Boxes) -> None:
        self._line([""], [1], [{}])
        texts = [f"{label}   {text}" for label, text in boxes.entries]
        looks = [_paint(status) for status in boxes.statuses] or [{"border": 1}] * len(texts)
        for start in range(0, len(texts), boxes.across):
            spans = _spans([1] * boxes.across)
            self._line(texts[start : start + boxes.across], spans, looks[start:], boxes.lines)

    def _grid(self, grid: Grid) -> None:
        spans = _spans(grid.needs(int(COLUMNS * COLUMN_WIDTH)))
        looks = [CELL | {"align": "left" if k < grid.names else "right"} for k in range(len(spans))]
        self._line(
            grid.header, spans, [own | {"bold": True, "bg_color": "#f1f2f4"} for own in looks]
        )
        for cells, status, _ in grid.rows:
            self._line(cells, spans, [looks[0], _paint(status), *looks[2:]] if status else looks)

    def _line(
        self, texts: Sequence[str], spans: list[int], looks: Sequence[dict], lines: float = 1
    ) -> None:
        """A row of texts, each across so many columns. Excel does not fit such a row's height."""
        size = looks[0].get("font_size", 11) / 11
        for text, span in zip(texts, spans, strict=False):
            wrapped = (cell_len(part) * size / (span * COLUMN_WIDTH) for part in text.split("\n"))
            lines = max(lines, sum(map(math.ceil, wrapped)))
        self._make_room(height := LINE * size * lines + 2)
        for text, span, look, end in zip(texts, spans, looks, accumulate(spans), strict=False):
            look = {"text_wrap": True, "valign": "top"} | look
            if number := look.get("align") == "right" and spreadsheet_number(text):
                look["num_format"] = number[1]
            if (key := repr(look)) not in self.formats:
                self.formats[key] = self.book.add_format(look)
            if span > 1:
                self.sheet.merge_range(
                    self.row, end - span, self.row, end - 1, "", self.formats[key]
                )
            write = self.sheet.write_number if number else self.sheet.write_string
            write(self.row, end - span, number[0] if number else text, self.formats[key])
        self.sheet.set_row(self.row, height)
        self.row, self.filled = self.row + 1, self.filled + height

    def _make_room(self, height: float) -> None:
        """Start a new page unless so many points are left. Excel would cut through a chart."""
        if self.filled + height > PAGE:
            self.breaks, self.filled = [*self.breaks, self.row], 0

    def _figures(self, charts: list[Chart]) -> None:
        for start in range(0, len(charts), across := charts[0].across):
            width = COLUMNS * COLUMN_PIXELS // across
            rows = math.ceil(charts[0].shape * (width - 90) / LINE_PIXELS) + 4 + 2 * across
            self._make_room(rows * LINE)
            for place, chart in enumerate(charts[start : start + across]):
                drawn = self._chart(chart)
                drawn.set_size({"width": width - 4, "height": rows * LINE_PIXELS - 4})
                self.sheet.insert_chart(self.row, 0, drawn, {"x_offset": place * width})
            self.row, self.filled = self.row + rows, self.filled + rows * LINE

    def _chart(self, chart: Chart) -> Any:
        """A chart of Excel's own. A leading space keeps a title from being taken for a formula."""
        drawn = self.book.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
        origin = EXCEL_1970 * chart.dated
        for name, x, y, colour, style in chart.lines:
            line = {"color": colour, "width": 1.25, "dash_type": DASHES.get(style)}
            look = (
                _dots(colour, 4) if style == "dots" else {"line": line, "marker": {"type": "none"}}
            )
            drawn.add_series(self._stored(name, x + origin, y) | look)
        groups: dict[tuple[str, int], list] = {}  # a series has one colour and one size
        for mark in chart.marks:
            groups.setdefault((mark.status, round(mark.size)), []).append(mark)
        for (status, size), marks in groups.items():
            x, y = np.array([mark[:2] for mark in marks]).T
            names = [{"value": f" {own.label}"} if own.label else {"delete": True} for own in marks]
            labels = {"data_labels": {"value": True, "position": "above", "custom": names}}
            look = _dots(PAINTS[status][0], size) | labels
            drawn.add_series(self._stored(status, x + origin, y) | look)
        for set_axis, label, span, dated in (
            (drawn.set_x_axis, chart.x_label, np.add(chart.x_span, origin), chart.dated),
            (drawn.set_y_axis, chart.y_label, chart.y_span, False),
        ):
            times = "yyyy-mm-dd" if np.ptp(span) > 3 else "mm-dd hh:mm"
            set_axis(
                _round_scale(min(span), max(span))
                | {"name": label and f" {label}", "name_font": {"bold": False}}
                | {"num_format": times if dated else "General", "reverse": bool(span[0] > span[1])}
                | {"line": {"none": True}, "major_tick_mark": "none", "label_position": "low"}
                | {"major_gridlines": {"visible": True, "line": {"color": "#e3e6e9"}}}
            )
        unnamed = list(range(len(chart.lines), len(chart.lines) + len(groups)))
        drawn.set_legend({"position": "bottom", "delete_series": unnamed, "none": not chart.lines})
        drawn.set_title({"name": f" {chart.title}", "name_font": {"size": 11}})
        drawn.set_chartarea({"border": {"none": True}})
        return drawn

    def _stored(self, name: str, x: Floats, y: Floats) -> dict[str, Any]:
        """Write a line's numbers below the last, and return where a chart finds them."""
        first, self.numbers_used = self.numbers_used, self.numbers_used + len(x)
        self.numbers.write_string(first, 0, name)
        self.numbers.write_column(first, 1, x.tolist())
        self.numbers.write_column(first, 2, y.tolist())
        across, up = ([self.numbers.name, first, k, self.numbers_used - 1, k] for k in (1, 2))
        return {"name": f" {name}", "categories": across, "values": up}


def _spans(needs: list[float]) -> list[int]:
    """The sheet's columns for each of a table's: one each, and the rest to those most cramped."""
    spans = np.ones(len(needs), int)
    for _ in range(COLUMNS - len(needs)):
        spans[np.argmax(needs / spans)] += 1
    return spans.tolist()


def _paint(status: str) -> dict[str, Any]:
    colour, ink = PAINTS[status]
    look = {"bold": True, "align": "center", "valign": "vcenter", "border": 1}
    return look | {"bg_color": colour, "font_color": ink, "border_color": "#ffffff"}


def _dots(colour: str, size: int) -> dict[str, Any]:
    marker = {"type": "circle", "size": size, "fill": {"color": colour}, "border": {"none": True}}
    return {"line": {"none": True}, "marker": marker}


def _round_scale(low: float, high: float) -> dict[str, float]:
    """Excel counts its ticks from the lower end, so that must be a round number."""
    decade = 10.0 ** math.floor(math.log10((high - low) / 6))
    unit = next(decade * k for k in (1, 2, 5, 10) if 6 * decade * k >= high - low)
    ends = {"min": math.floor(low / unit) * unit, "max": math.ceil(high / unit) * unit}
    return ends | {"major_unit": unit}
