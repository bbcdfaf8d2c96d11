"""A site's status as an Excel workbook: the table, a report to print, and its charts' numbers."""

import math
from io import BytesIO
from typing import Any

from rich.cells import cell_len
from xlsxwriter import Workbook

from geoml.apply.status.site import Site, status_table
from geoml.apply.status.standing import Standing
from geoml.messages import Note
from geoml.reading.column import Label
from geoml.report.formatting import Table
from geoml.report.language import Say
from geoml.report.status import settlement, summary
from geoml.report.status.cells import COLOURS, NAMES, NOTHING, cells, columns, headings
from geoml.report.status.charts import Charts
from geoml.store.workbook import add_table

WIDTH, REASON_WIDTH = 132, 60  # of the report and of the table's reasons, in characters
LINE = 15  # points
CHART_ROWS, POINTS_A_PAGE = 15, 4
A4 = 9
CELL = {"align": "center", "valign": "vcenter", "bottom": 1, "bottom_color": "#d0d4d9"}
HEADING, QUIET = {"bold": True, "bg_color": "#f1f2f4"}, "#57606a"


def status_workbook(site: Site, say: Say) -> bytes:
    """The table comes first, where programs look for it. The workbook opens at the report."""
    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        table = status_table(site, say)
        names = {column: [*map(Label, table[column])] for column in ("point", "target")}
        sheet = add_table(
            book, table.astype(dict.fromkeys(names, object)).assign(**names), "status"
        )
        sheet.set_column("G:G", REASON_WIDTH, book.add_format({"text_wrap": True}))
        sheet.set_paper(A4)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        _Report(book, site, say).write()
    return content.getvalue()


class _Report:
    """Writes the report's sheet from the top down."""

    def __init__(self, book: Workbook, site: Site, say: Say) -> None:
        self.book, self.site, self.say, self.row = book, site, say, 0
        self.sheet = book.add_worksheet(say(Note("Report")))
        self.charts = Charts(book, site, say)
        self.headings = headings(site, columns(site), say)
        self.formats: dict[str, Any] = {}

    def write(self) -> None:
        self._set_up()
        self._summary()
        self._heading("all")
        self._table(self.site.standings)
        self._settlement()
        self._heading("method")
        for note in summary.method(self.site):
            self._line(note, font_color=QUIET)
        breaks = []
        for part, own in summary.in_detail(self.site).items():
            for k, standing in enumerate(own):
                breaks += [self.row] * (k % POINTS_A_PAGE == 0)
                if not k:
                    self._heading(part)
                self._point(standing)
        self.sheet.set_h_pagebreaks(breaks)

    def _set_up(self) -> None:
        sheet = self.sheet
        sheet.activate()
        sheet.hide_gridlines(2)
        sheet.set_column(0, len(self.headings) - 1, WIDTH / len(self.headings))
        sheet.set_paper(A4)
        sheet.set_margins(0.5, 0.5, 0.6, 0.7)
        sheet.fit_to_pages(1, 0)
        sheet.set_footer("&R&P / &N")

    def _summary(self) -> None:
        site, say = self.site, self.say
        self._line(site.name, bold=True, font_size=18)
        self._line(f"{say(summary.TITLE)} · {say(summary.subtitle(site))}")
        for note in site.saved.provenance():
            self._line(note, bold=True)
        self._heading("summary")
        for column, (status, count) in enumerate(summary.counts(site).items()):
            text = f"{say(NAMES[status])} {count}"
            self.sheet.write_string(self.row, column, text, self._badge(status))
        self.row += 1
        for finding in summary.findings(site):
            self._line(finding)

    def _settlement(self) -> None:
        if found := settlement.settlements(self.site):
            self._heading("settlement")
        for warning in settlement.warnings(found):
            self._line(warning)
        for table in settlement.tables(found):
            self._plain_table(table)

    def _plain_table(self, table: Table) -> None:
        self._line(table.title, bold=True)
        for k, row in enumerate([table.header, *table.rows]):
            look = self._format(**CELL, shrink=True, **({} if k else HEADING))
            for column, cell in enumerate(row):
                self.sheet.write_string(self.row, column, self.say(cell), look)
            self.row += 1
        for remark in table.remarks:
            self._line(remark, font_color=QUIET)

    def _point(self, standing: Standing) -> None:
        self.row += 1
        self._table([standing])
        self._line(cells(self.site, standing, self.say)["reason"])
        if len(standing.readings):
            self.sheet.insert_chart(self.row, 0, self.charts.of(standing))
            self.row += CHART_ROWS

    def _table(self, standings: list[Standing]) -> None:
        sheet, heading = self.sheet, self._format(**CELL, **HEADING, text_wrap=True)
        for column, text in enumerate(self.headings.values()):
            sheet.write_string(self.row, column, text, heading)
        sheet.set_row(self.row, 3 * LINE)
        for standing in standings:
            self.row += 1
            own = cells(self.site, standing, self.say)
            for column, name in enumerate(self.headings):
                if name in ("latest", "rate") and own[name] != NOTHING:
                    look = self._format(**CELL, num_format=_number_format(own[name]))
                    sheet.write_number(self.row, column, getattr(standing, name), look)
                elif name == "status":
                    sheet.write_string(self.row, column, own[name], self._badge(standing.status))
                else:
                    look = self._format(**CELL, shrink=True, bold=name == "point")
                    sheet.write_string(self.row, column, own[name], look)
        self.row += 1

    def _heading(self, part: str) -> None:
        self.row += 1
        self._line(summary.HEADINGS[part], bold=True, font_size=14, bottom=2)

    def _line(self, text: Note | str, **look: Any) -> None:
        """Across the whole sheet. Excel does not fit the height of merged cells by itself."""
        said, size = self.say(text), look.get("font_size", 11) / 11
        wrapped = self._format(text_wrap=True, valign="top", **look)
        self.sheet.merge_range(self.row, 0, self.row, len(self.headings) - 1, "", wrapped)
        self.sheet.write_string(self.row, 0, said, wrapped)
        self.sheet.set_row(
            self.row, LINE * size * math.ceil(cell_len(said) * size / (0.9 * WIDTH)) + 2
        )
        self.row += 1

    def _badge(self, status: str) -> Any:
        ink = "#1d2329" if status == "amber" else "#ffffff"
        colours = {"bg_color": COLOURS[status], "font_color": ink, "border_color": "#ffffff"}
        return self._format(**colours, bold=True, align="center", border=1)

    def _format(self, **look: Any) -> Any:
        if (key := repr(look)) not in self.formats:
            self.formats[key] = self.book.add_format(look)
        return self.formats[key]


def _number_format(shown: str) -> str:
    """Excel's format for a number that is to look like this text."""
    digits, _, unit = shown.partition(" ")
    return f"{0:.{len(digits.partition('.')[2])}f}" + f' "{unit}"' * bool(unit)
