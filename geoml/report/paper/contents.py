"""A paper's parts in one language, ready to be set in Word, LaTeX or a workbook."""

import re
from dataclasses import dataclass
from typing import Self

from rich.cells import cell_len

from geoml.report.figures.saving import Picture
from geoml.report.formatting import Table
from geoml.report.language import Say

# An A4 page's text is 160 mm wide, which holds about so many characters of a table.
PAGE_MM, PAGE_CHARACTERS = 160, 92
PADDING = 3  # characters between two columns
LONGEST_WORD = 14  # characters that a column keeps on one line
SMALLEST_TYPE = 0.7  # of the usual size
_WORD = re.compile(r"[\u4e00-\u9fff]{1,3}|[A-Z]+-|[^ \u4e00-\u9fff]+(?: ± \S+)?")


@dataclass(frozen=True)
class PrintedTable:
    caption: str
    header: list[str]
    rows: list[list[str]]
    remarks: list[str]
    names: int  # leading columns of text; the rest hold numbers
    english: str = ""  # a second caption, in a paper in another language

    @classmethod
    def of(cls, table: Table, say: Say) -> Self:
        def typeset(place: int, cell: str) -> str:
            if cell == "-" and place:
                return "–"
            return cell if place < table.names else re.sub(r"(?<![^ \[e])-(?=\d)", "−", cell)

        rows = [[typeset(place, say(cell)) for place, cell in enumerate(row)] for row in table.rows]
        header = ["R²" if cell == "R2" else say(cell) for cell in table.header]
        remarks = list(map(say, table.remarks))
        return cls(say(table.title), header, rows, remarks, table.names)

    def widths(self) -> list[int]:
        """The characters that each column needs for no cell to wrap."""
        columns = zip(self.header, *self.rows, strict=True)
        return [max(map(_length, cells)) + PADDING for cells in columns]

    def shares(self) -> list[float]:
        """Each column's share of the page. To fit, the widest columns wrap between their words."""
        least, widths = self._least_widths(), self.widths()
        spare = max(PAGE_CHARACTERS - sum(least), 0)
        # A column's claim on the spare room grows with the text that it would otherwise wrap.
        claims = [max(wide - narrow, 0) for narrow, wide in zip(least, widths, strict=True)]
        share = min(1, spare / max(sum(claims), 1))
        fitted = [narrow + share * claim for narrow, claim in zip(least, claims, strict=True)]
        return [width / sum(fitted) for width in fitted]

    def type_scale(self) -> float:
        """How far the type must shrink for no word to be cut."""
        return min(1, max(SMALLEST_TYPE, PAGE_CHARACTERS / sum(self._least_widths())))

    def _least_widths(self) -> list[int]:
        words = (
            _WORD.findall(" ".join(cells)) for cells in zip(self.header, *self.rows, strict=True)
        )
        return [min(max(map(_length, own), default=0), LONGEST_WORD) + PADDING for own in words]


def _length(text: str) -> int:
    """A text's width in narrow characters. A Chinese character counts 2, and a capital 1.5."""
    return cell_len(text) + sum(map(str.isupper, text)) // 2


@dataclass(frozen=True)
class Paper:
    title: str
    methods: list[str]  # equations, and paragraphs with the marks that `references.pieces` knows
    tables: list[PrintedTable]
    figures: list[Picture]
    cautions: list[str]  # for the author: the run's warnings, and what could not be made
    say: Say
    lang: str = "en"
