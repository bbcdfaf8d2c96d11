"""Axes whose ticks are quick to draw, and the measuring of text. Lengths are in points.

Matplotlib makes five artists for every tick and measures them at each pass of its layout, which
triples the time of a figure. A `Panel` takes the places and words of its ticks from Matplotlib's
locators and formatters as usual, but draws only the words and one row of marks. So it has no grid
lines and no minor ticks, and ignores `tick_params`.
"""

from functools import cache, lru_cache
from typing import Any, ClassVar

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Bbox, IdentityTransform

MARK, PAD = 2.5, 2.5  # the length of a tick's mark, and the space before its words
GAP = 5  # the least space between two numbers on an axis


def text_size(text: str) -> tuple[float, float]:
    """The width and height of a text in the current font."""
    return _measured(text, tuple(rcParams["font.family"]), rcParams["font.size"])


@lru_cache(maxsize=10_000)
def _measured(text: str, fonts: tuple[str, ...], size: float) -> tuple[float, float]:
    box = Text(text=text, family=fonts, size=size, figure=_ruler()).get_window_extent()
    return box.width, box.height


@cache
def _ruler() -> Figure:
    """A figure in which a pixel is a point."""
    return FigureCanvasAgg(Figure((1, 1), dpi=72)).figure


@lru_cache(maxsize=64)
def _ticks(locator: Any, formatter: Any, low: float, high: float) -> tuple[list, list[str]]:
    """The places in view and their words, which each pass of the layout asks for again."""
    slack = 1e-9 * (high - low)
    places = [place for place in locator() if low - slack <= place <= high + slack]
    digits = formatter.format_ticks(places)
    exponent = formatter.get_offset().removeprefix("1")  # "1e12" makes "2" into "2e12"
    return places, [w + exponent if place else w for place, w in zip(places, digits, strict=True)]


class _QuickAxis(Axis):
    majorTicks = minorTicks = ()  # type: ignore[assignment]
    axes: Any
    direction: ClassVar[int]  # 0 for x and 1 for y
    alignment: ClassVar[dict[str, Any]]

    def get_major_ticks(self, numticks: int | None = None) -> list:
        return []

    def tick_words(self) -> dict[float, str]:
        """The ticks by pixel. Numbers that would touch are left out, but given names never are."""
        view = tuple(sorted(self.get_view_interval()))
        places, words = _ticks(self.get_major_locator(), self.get_major_formatter(), *view)
        pixels = self.axes.transData.transform(np.column_stack([places, places]))
        room = self._pixels(GAP + max((self._extent(w)[0] for w in words), default=0))
        named = isinstance(self.get_major_locator(), FixedLocator)
        ticks: dict[float, str] = {}
        for pixel, word in zip(pixels[:, self.direction], words, strict=True):
            if named or all(abs(pixel - other) >= room for other in ticks):
                ticks[pixel] = word
        return ticks

    def draw(self, renderer: Any) -> None:
        ticks, in_pixels = self.tick_words(), IdentityTransform()
        text = Text(figure=self.figure, transform=in_pixels, **self.alignment)
        for pixel, word in ticks.items():
            text.set_position(self._at(pixel, MARK + PAD))
            text.set_text(word)
            text.draw(renderer)
        marks = [self._at(pixel, away) for pixel in ticks for away in (0, MARK, np.nan)]
        x, y = np.reshape(marks, (-1, 2)).T
        colour, width = rcParams["axes.edgecolor"], rcParams["axes.linewidth"]
        Line2D(x, y, color=colour, linewidth=width, transform=in_pixels).draw(renderer)
        self.label.set(position=self._at(self._middle(), self._depth(ticks)), transform=in_pixels)
        self.label.draw(renderer)

    def get_tightbbox(self, renderer: Any = None, *, for_layout_only: bool = False) -> Bbox:
        """The room that Matplotlib's layout must leave for the ticks and the label."""
        ticks, label = self.tick_words(), self.label.get_text()
        length, height = text_size(label) if label else (0, 0)
        lengths = [(pixel, self._extent(word)[0]) for pixel, word in ticks.items()]
        lengths.append((self._middle(), 0 if for_layout_only else length))
        ends = [
            pixel + self._pixels(side * size) for pixel, size in lengths for side in (-0.5, 0.5)
        ]
        corners = [self._at(min(ends), self._depth(ticks) + height), self._at(max(ends), 0)]
        return Bbox(corners)

    def _extent(self, word: str) -> tuple[float, ...]:
        """A word's length along the axis, and its depth away from it."""
        return text_size(word)[:: -1 if self.direction else 1]

    def _middle(self) -> float:
        return self.axes.bbox.get_points()[:, self.direction].mean()

    def _depth(self, ticks: dict[float, str]) -> float:
        """How far from the axis its label starts."""
        return MARK + 2 * PAD + max((self._extent(word)[1] for word in ticks.values()), default=0)

    def _at(self, pixel: float, away: float) -> tuple[float, float]:
        """The place so many points outside the axes, at this pixel along them."""
        edge = self.axes.bbox.p0[1 - self.direction] - self._pixels(away)
        return (edge, pixel) if self.direction else (pixel, edge)

    def _pixels(self, points: float) -> float:
        return points * self.axes.figure.dpi / 72


class _QuickXAxis(_QuickAxis, XAxis):
    direction, alignment = 0, {"ha": "center", "va": "top"}


class _QuickYAxis(_QuickAxis, YAxis):
    direction, alignment = 1, {"ha": "right", "va": "center"}


class Panel(Axes):
    """Matplotlib's axes with quick ticks, along the bottom and on the left."""

    def _init_axis(self) -> None:
        self.xaxis, self.yaxis = _QuickXAxis(self, clear=False), _QuickYAxis(self, clear=False)

    def clear(self) -> None:
        super().clear()
        for spine in self.spines.values():  # Matplotlib's own ticks would have placed them
            spine.set(position=("outward", 0), in_layout=False)
