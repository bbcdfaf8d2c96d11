"""A paper's parts in one language, ready to be set in Word, LaTeX or a workbook."""

import re
from dataclasses import dataclass, replace
from typing import Self

from rich.cells import cell_len

from geoml.report.figures.saving import Picture
from geoml.report.formatting import Table
from geoml.report.language import Say

# An A4 page's text is 160 mm wide, which holds about so many characters of a table.
PAGE_MM, PAGE_CHARACTERS = 160, 92
PADDING = 3  # characters between two columns
WRAPPED_HEADING = 11  # characters that a heading keeps on one line


@dataclass(frozen=True)
class PrintedTable:
    caption: str
    header: list[str]
    rows: list[list[str]]
    remarks: list[str]
    names: int  # leading columns of text; the rest hold numbers

    @classmethod
    def of(cls, table: Table, say: Say) -> Self:
        def typeset(place: int, cell: str) -> str:
            if cell == "-" and place:
                return "–"
            return cell if place < table.names else re.sub(r"(?<![^ \[e])-(?=\d)", "−", cell)

        rows = [[typeset(place, say(cell)) for place, cell in enumerate(row)] for row in table.rows]
        header, remarks = list(map(say, table.header)), list(map(say, table.remarks))
        return cls(say(table.title), header, rows, remarks, table.names)

    def widths(self) -> list[int]:
        """The characters that each column needs for no cell to wrap."""
        columns = zip(self.header, *self.rows, strict=True)
        return [max(map(_length, cells)) + PADDING for cells in columns]

    def shares(self) -> list[float]:
        """Each column's share of the page. To fit, headings wrap first, then the widest columns."""
        widths = self.widths()
        if sum(widths) > PAGE_CHARACTERS:
            short = [heading[:WRAPPED_HEADING] for heading in self.header]
            widths = replace(self, header=short).widths()
        most = max(widths)
        while sum(min(width, most) for width in widths) > PAGE_CHARACTERS and most > 1:
            most -= 1
        widths = [min(width, most) for width in widths]
        return [width / sum(widths) for width in widths]


def _length(text: str) -> int:
    """A text's width in narrow characters. A Chinese character counts 2, and a capital 1.5."""
    return cell_len(text) + sum(map(str.isupper, text)) // 2


@dataclass(frozen=True)
class Paper:
    title: str
    methods: list[str]  # paragraphs, with the marks of `references.cite`
    tables: list[PrintedTable]
    figures: list[Picture]
    cautions: list[str]  # for the author: the run's warnings, and what could not be made
    say: Say
