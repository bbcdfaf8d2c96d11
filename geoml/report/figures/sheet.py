"""A figure of equal panels, laid out by arithmetic: Matplotlib's layout engines draw it twice."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator

from geoml.messages import Note
from geoml.report.language import Say
from geoml.report.wording import Text

# Lengths are in points. The width suits a journal's page.
WIDTH, FONT, LINE = 454, 8.5, 11.5
NAME_WIDTH = 150

# Okabe and Ito's colours, which stay apart for colour-blind readers; markers do so in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b5aa6", "#8c6d31")
MARKERS = "osD^v<>p"
BLUE, INK, GREY = COLOURS[0], "#222222", "#9aa0a6"


class Sheet:
    """Draw on `panels`, name their axes with `label`, and then `lay_out`."""

    def __init__(self, say: Say, panels: int = 1, columns: int = 2, height: float = 175) -> None:
        self.say, self.height, self.columns = say, height, min(columns, panels)
        self.figure = Figure(dpi=72)
        self.panels = [self.figure.add_axes((0, 0, 1, 1)) for _ in range(panels)]
        self.axes = self.panels[0]
        self._keys: dict[str, Artist] = {}
        self._labels: dict[Axes, tuple[str, str, str]] = {}
        for axes in self.panels:
            for axis, most in ((axes.xaxis, 7 // self.columns + 1), (axes.yaxis, 5)):
                axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], min_n_ticks=3))
                axis.set_major_formatter(FuncFormatter(_tick))

    def label(self, axes: Axes, x: Text = "", y: Text = "", title: Text = "") -> None:
        self._labels[axes] = self.say(x), self.say(y), self.say(title)

    def key(self, artist: Artist, name: Text) -> None:
        """Add an entry to the legend."""
        self._keys.setdefault(shorten(self.say(name), 1.2 * NAME_WIDTH), artist)

    def plot(self, axes: Axes, x: Any, y: Any, name: Text, **style: Any) -> None:
        self.key(axes.plot(np.asarray(x), np.asarray(y), **style)[0], name)

    def name_ticks(self, axis: Axis, names: Sequence[Text], room: float = NAME_WIDTH) -> None:
        """Name the positions 0, 1, ... of an axis; those of the y axis from the top down."""
        set_ticks(axis, range(len(names)), [shorten(self.say(name), room) for name in names])
        if axis is axis.axes.yaxis:
            axis.axes.set_ylim(len(names) - 0.5, -0.5)
        else:
            axis.axes.set_xlim(-0.5, len(names) - 0.5)

    def lay_out(self, footnote: Text = "") -> Figure:
        ticks = {axes: _fix_ticks(axes) for axes in self.panels}
        xs, ys, titles = zip(*(self._labels[axes] for axes in self.panels), strict=True)
        ys = tuple(wrap(y, self.height + 20) for y in ys)
        left = max(ticks.values()) + 12 + LINE * max(map(_lines, ys))
        width = WIDTH / self.columns - left - 20
        xs = tuple(wrap(x, width + 20) for x in xs)
        above = 8 + LINE * any(titles)
        cell = above + self.height + 22 + LINE * max(map(_lines, xs))
        top = self._legend()
        total = top + cell * math.ceil(len(self.panels) / self.columns) + LINE * bool(footnote)
        self.figure.set_size_inches(WIDTH / 72, total / 72)
        for place, axes in enumerate(self.panels):
            row, column = divmod(place, self.columns)
            x, y = column * WIDTH / self.columns + left, total - top - row * cell - above
            axes.set_position(
                (x / WIDTH, (y - self.height) / total, width / WIDTH, self.height / total)
            )
            axes.set(xlabel=xs[place], ylabel=ys[place])
            axes.xaxis.set_label_coords(0.5, -20 / self.height)
            axes.yaxis.set_label_coords(-(max(ticks.values()) + 9) / width, 0.5)
            if titles[place]:
                axes.set_title(shorten(titles[place], width))
        if footnote:
            self.figure.text(0.99, 3 / total, self.say(footnote), ha="right", color="#666666")
        return self.figure

    def _legend(self) -> float:
        """Put the legend on top, and return the room that it takes."""
        if not self._keys:
            return 0
        columns = min(len(self._keys), int(WIDTH // (max(map(text_width, self._keys)) + 32)))
        self.figure.legend(self._keys.values(), self._keys, loc="upper center", ncols=columns)
        return 6 + 14 * math.ceil(len(self._keys) / columns)


@dataclass(frozen=True)
class Plot:
    name: str  # of its files
    caption: Note
    sheet: Sheet
    numbers: pd.DataFrame


def model_style(place: int, markers: bool = True, joined: bool = True) -> dict[str, Any]:
    """How the model at this place in the config is drawn, the same in every figure."""
    return {
        "color": COLOURS[place % len(COLOURS)],
        "marker": MARKERS[place % len(MARKERS)] if markers else "",
        "linewidth": 1.4 if place == 0 else 0.8,
        "linestyle": ("-" if place < len(COLOURS) else "--") if joined else "",
        "zorder": 3 if place == 0 else 2,
    }


def thin(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    """Evenly spaced rows, the first and last among them."""
    if len(rows) <= most:
        return rows
    return rows.iloc[np.linspace(0, len(rows) - 1, most).round().astype(int)]


def set_ticks(axis: Axis, places: Any, labels: Sequence[str]) -> None:
    axis.set_major_locator(FixedLocator(places))
    named = dict(zip(places, labels, strict=True))
    axis.set_major_formatter(FuncFormatter(lambda place, _: named[place]))


def text_width(text: str) -> float:
    """A generous guess, since the reader's font, not ours, will set the text of an SVG file."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    capitals = sum(character.isupper() or character in "mw%" for character in text)
    return FONT * (0.58 * len(text) + 0.46 * wide + 0.16 * capitals)


def shorten(text: str, room: float) -> str:
    """Cut from the middle: names differ at their ends, and units come last."""
    keep, short = min(len(text), int(room)), text
    while text_width(short) > room and keep > 2:
        keep -= 1
        short = f"{text[: keep - keep // 2]}…{text[-(keep // 2) :]}"
    return short


def wrap(text: str, room: float) -> str:
    """Text on one line or on two."""
    if text_width(text) <= room:
        return text
    middle = len(text) // 2
    spaces = [i for i, character in enumerate(text) if character == " " and abs(i - middle) < 9]
    cut = min(spaces, key=lambda i: abs(i - middle), default=middle)
    return f"{shorten(text[:cut], room)}\n{shorten(text[cut:].strip(), room)}"


def _lines(text: str) -> int:
    return len(text.splitlines())


def _tick(value: float, _: int | None = None) -> str:
    plain = value == 0 or 1e-4 <= abs(value) < 1e7
    return (f"{value:z.9g}" if plain else f"{value:.3g}").replace("-", "−")


def _fix_ticks(axes: Axes) -> float:
    """Settle the ticks once, rather than at each step of drawing. Returns the y labels' width."""
    for axis, limits in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())):
        places = [p for p in axis.get_majorticklocs() if min(limits) <= p <= max(limits)]
        axis.set_major_locator(FixedLocator(places))
    return max(map(text_width, axis.get_major_formatter().format_ticks(places)), default=0)
