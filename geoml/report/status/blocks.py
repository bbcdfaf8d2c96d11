"""What a client's report is made of. The page, Word and Excel each set these in their own way.

All their text is in the reader's language already.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from geoml.arrays import Floats

LONGEST_UNBROKEN = 19  # characters in a cell, which is a date with its time
# For each status: its colour, and the colour of text on it.
PAINTS = {
    "red": ("#c0272d", "#ffffff"),
    "orange": ("#d55e00", "#ffffff"),
    "amber": ("#e69f00", "#1d2329"),
    "unknown": ("#6b7280", "#ffffff"),
    "green": ("#1a7f37", "#ffffff"),
    "retired": ("#d0d4d9", "#1d2329"),
}


class Heading(NamedTuple):
    text: str
    new_page: bool = False


class Paragraph(NamedTuple):
    text: str
    tone: str = ""  # `banner` for a warning, `quiet` for small print


class Boxes(NamedTuple):
    """Labelled boxes, as on a form. Empty ones are filled in by hand."""

    entries: Sequence[tuple[str, str]]
    across: int
    lines: int = 1  # the least room for each value
    statuses: Sequence[str] = ()  # that colour them


class Row(NamedTuple):
    cells: list[str]
    status: str = ""  # that its second cell names
    point: int | None = None  # the place among the site's states of the point in its first


class Grid(NamedTuple):
    header: list[str]
    rows: list[Row]
    names: int  # how many leading columns hold words; the rest are aligned as numbers
    folded: str = ""  # if given, the table is not printed, and a page opens it under this name
    lists_points: bool = False  # it is where a page finds the figures of a point

    def needs(self, room: int) -> list[float]:
        """The characters that each column takes of so many. Headings and sentences wrap."""
        columns = zip(*(row.cells for row in self.rows), strict=True)
        lengths = [[cell_len(cell) for cell in column] for column in columns]
        words = [max(map(cell_len, heading.split() or [""])) for heading in self.header]
        longest = np.array([max(own) for own in lengths])
        least = np.maximum(np.minimum(longest, LONGEST_UNBROKEN), words) + 3
        more = np.array([sum(own) for own in lengths]) * (longest > LONGEST_UNBROKEN)
        return (least + max(room - least.sum(), 0) * more / max(more.sum(), 1)).tolist()


class Line(NamedTuple):
    name: str
    x: Floats
    y: Floats
    colour: str
    style: str = "solid"  # or `dashed`, `dots`, or `band` for the outline of an area


class Mark(NamedTuple):
    """A monitoring point on a chart."""

    x: float
    y: float
    status: str
    size: float  # its diameter, in points
    label: str  # its first line stands above it, and any second below
    point: int | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    x_span: tuple[float, float]
    y_span: tuple[float, float]  # from the bottom to the top
    lines: Sequence[Line]
    marks: Sequence[Mark] = ()
    dated: bool = False  # x is days since 1970
    across: int = 2  # how many such charts stand side by side on paper
    shape: float = 0.45  # the height of the plotted area, over its width


class Figures(NamedTuple):
    charts: list[Chart]


Block = Heading | Paragraph | Boxes | Grid | Figures
