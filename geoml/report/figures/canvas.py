"""What a figure is drawn on: labelled panels and a legend, which Matplotlib lays out.

Labels are wrapped to fit, and never shortened. Sizes that a figure asks for are in lines of text,
and all other lengths are in points.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.dates import AutoDateFormatter, AutoDateLocator, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, MultipleLocator

from geoml.arrays import Floats
from geoml.messages import Note
from geoml.report.figures.panel import Panel, text_size
from geoml.report.figures.style import INK, MM, Style
from geoml.report.formatting import Text

TALLEST = 215 * MM  # in print, further panels go on in another figure
RUNAWAY = 8  # an axis this many times as long as the values that matter would flatten them
SMALLEST_TYPE = 5  # a matrix leaves out numbers that would have to be smaller
LUMINANCE = (0.299, 0.587, 0.114)  # of red, green and blue


class Canvas:
    """Ask for `axes`, `rows`, `panels` or `matrices`, draw on them, and then `lay_out`."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.figures: list[Any] = []
        self.footnotes: list[Note] = []
        self.panel_size = style.width, style.width  # roughly, without the ticks and labels
        self._keys: dict[str, Artist] = {}

    def figure(self, height: float) -> Figure:
        """A blank figure of the style's width."""
        figure = Figure((self.style.width / 72, height / 72), dpi=72, layout="constrained")
        self.figures.append(FigureCanvasAgg(figure).figure)
        return figure

    def axes(self, x: Text, y: Text, height: float = 15) -> Axes:
        """One pair of labelled axes."""
        return self.panels([""], x, y, height)[0]

    def rows(self, names: Sequence[Text], x: Text, pitch: float = 1.5) -> Axes:
        """Axes with a named row at each of the heights 0, 1, ..., from the top down."""
        style = self.style
        labels = [style.wrap(name, 0.36 * style.width) for name in names]
        row = _tallest(labels) / style.line + pitch - 1
        (axes,) = self.panels([""], x, "", max(row * len(names), 4), margin=_widest(labels))
        axes.set_yticks(range(len(names)), labels)
        axes.set_ylim(len(names) - 0.4, -0.6)
        return axes

    def panels(
        self,
        titles: Sequence[Text],
        x: Text = "",
        y: Text = "",
        height: float | None = None,
        narrowest: float = 19,
        margin: float = 0,
    ) -> list[Axes]:
        """A panel for each title, all sharing the labels `x` and `y`.

        Panels are square unless `height` is given. As many stand side by side as can have the
        `narrowest` width. `margin` is the room that the names of their rows take.
        """
        style, line = self.style, self.style.line
        columns = self._columns(len(titles), narrowest * line)
        left = line + _tallest([style.wrap(y, (height or 12) * line)])  # for the label y
        width = (style.width - left) / columns - max(margin + line, 3.5 * line)
        side = height * line if height else min(width + line, 24 * line)
        self.panel_size = width if height else side, side
        if style.for_print and len(titles) > 1:
            titles = [f"({_letter(k)}) {style.say(title)}" for k, title in enumerate(titles)]
        headings = [style.wrap(title, self.panel_size[0]) for title in titles]
        row = side + 2.4 * line + _tallest(headings)
        most_rows = max(1, int((TALLEST - 5 * line) // row)) if style.for_print else len(titles)
        panels = []
        for start in range(0, len(titles), columns * most_rows):
            own = headings[start : start + columns * most_rows]
            rows = math.ceil(len(own) / columns)
            across = style.wrap(x, columns * self.panel_size[0] + line)
            upright = style.wrap(y, side + (rows - 1) * row + line)
            figure = self.figure(rows * row + _tallest([across]) + 0.5 * line)
            for place, heading in enumerate(own, 1):
                axes = figure.add_subplot(rows, columns, place, axes_class=Panel)
                axes.set(title=heading, box_aspect=None if height else 1)
                for axis, length in zip((axes.xaxis, axes.yaxis), self.panel_size, strict=True):
                    count = int(np.clip(length / (2.4 * line), 4, 7))
                    axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10], min_n_ticks=3))
                panels.append(axes)
            if len(titles) == 1:
                axes.set(xlabel=across, ylabel=upright)
            if len(titles) > 1 and across:
                figure.supxlabel(across)
            if len(titles) > 1 and upright:
                figure.supylabel(upright, multialignment="center")
        return panels

    def matrices(
        self,
        tables: Mapping[str, pd.DataFrame],
        form: str,
        x: Text = "",
        y: Text = "",
        bar: str = "",
        **colours: Any,
    ) -> None:
        """Draw tables of one shape as shaded cells that show their numbers, each under its title.

        `bar` labels a colour bar, if one is wanted. Where a square table's names are too long for
        its columns, they are numbered.
        """
        style, line, first = self.style, self.style.line, next(iter(tables.values()))
        down, across = ([style.say(name) for name in names] for names in first.axes)
        margin = min(0.3 * style.width, _widest(down) + 2 * line)
        narrowest = margin / line + max(2.2 * len(across), 8)
        room = (style.width - 2 * line) / self._columns(len(tables), narrowest * line)
        cell = (room - margin - 3.5 * line * bool(bar)) / len(across)
        if down == across and _widest(across) > min(margin, cell - 4):
            across = [f"({k})" for k in range(1, len(across) + 1)]
            down = [f"{number} {name}" for number, name in zip(across, down, strict=True)]
        down = [style.wrap(name, margin) for name in down]
        row = max(min(cell, 3 * line, 20 * line / len(down)), _tallest(down) + 3)
        height = max(len(down) * row / line, 6)
        panels = self.panels(list(tables), x, y, height, narrowest, margin)
        for axes, table in zip(panels, tables.values(), strict=True):
            mesh = self._cells(axes, table.to_numpy(float), form, cell, colours)
            axes.set_xticks(range(len(across)), across)
            axes.set_yticks(range(len(down)), down)
            if _widest(across) > cell - 4:  # then only some columns are numbered
                axes.xaxis.set_major_locator(MultipleLocator(1))
            axes.invert_yaxis()
        if bar:
            axes.figure.colorbar(mesh, label=bar, aspect=30, pad=0.02)

    def name_columns(self, axes: Axes, names: Sequence[Text]) -> None:
        """Name the places 0, 1, ... along the bottom."""
        room = self.panel_size[0] / len(names) - self.style.font_size
        axes.set_xticks(range(len(names)), [self.style.wrap(name, room) for name in names])
        axes.set_xlim(-0.5, len(names) - 0.5)

    def key(self, artist: Artist, name: Text) -> None:
        """Add an entry to the legend."""
        self._keys.setdefault(self.style.say(name), artist)

    def plot(self, axes: Axes, x: Any, y: Any, name: Text, **look: Any) -> None:
        """Draw a line or dots, with an entry in the legend."""
        self.key(axes.plot(np.asarray(x), np.asarray(y), **look)[0], name)

    def focus(self, axes: Axes, values: Any, axis: str = "y") -> None:
        """Keep `values` readable where a model that ran away would flatten them."""
        low, high = np.nanmin(values), np.nanmax(values)
        start, end = axes.get_ylim() if axis == "y" else axes.get_xlim()
        if 0 < RUNAWAY * (span := high - low) < end - start:
            axes.set(**{f"{axis}lim": (max(start, low - span * bool(low)), min(end, high + span))})
            self.footnotes.append(Note("Some values lie off the scale"))

    def lay_out(self) -> list[Figure]:
        """Put the legend and the footnotes on top of each figure, and fix its layout."""
        style = self.style
        footnote = " · ".join(map(style.say, dict.fromkeys(self.footnotes)))
        footnote = style.wrap(footnote, style.width - style.line)
        for figure in self.figures:
            body = 72 * figure.get_figheight()
            top = body + self._legend(figure, body) if self._keys else body
            height = top + (_tallest([footnote]) + 2 if footnote else 0)
            figure.text(0.99, top / height, footnote, ha="right", va="bottom", color="0.35")
            figure.set_figheight(height / 72)
            engine = figure.get_layout_engine()
            engine.set(rect=(0, 0, 1, body / height), h_pad=0.04, w_pad=0.06, hspace=0, wspace=0)
            for _ in range(2 if style.for_print else 1):
                engine.execute(figure)  # rows of square panels need a second pass
            figure.set_layout_engine(None)
        return self.figures

    def _legend(self, figure: Figure, bottom: float) -> float:
        """Put the legend at this height, and return the room that it takes."""
        style = self.style
        sample = 4.4 * style.font_size  # of a line, with the space round it
        names = [style.wrap(name, style.width - sample - style.line) for name in self._keys]
        columns = self._columns(len(names), _widest(names) + sample)
        legend = figure.legend(self._keys.values(), names, loc="lower center", ncols=columns)
        legend.set_bbox_to_anchor((style.width / 144, bottom / 72), figure.dpi_scale_trans)
        legend.set_in_layout(False)
        return math.ceil(len(names) / columns) * (_tallest(names) + 0.4 * style.font_size) + 3

    def _columns(self, count: int, narrowest: float) -> int:
        """How many of some things stand side by side, so that the rows are about equally full."""
        most = max(1, int((self.style.width - self.style.line) // narrowest))
        return math.ceil(count / math.ceil(count / most))

    def _cells(self, axes: Axes, values: Floats, form: str, cell: float, colours: Any) -> Any:
        mesh = axes.pcolormesh(
            *(np.arange(count + 1) - 0.5 for count in values.T.shape), values, **colours
        )
        known = ((place, value) for place, value in np.ndenumerate(values) if np.isfinite(value))
        texts = {place: form.format(value).replace("-", "−") for place, value in known}
        size = self.style.font_size * min(1, (cell - 2) / max(_widest(texts.values()), 1))
        dark = mesh.to_rgba(values)[..., :3] @ LUMINANCE < 0.5
        look: dict[str, Any] = {"ha": "center", "va": "center", "size": size, "in_layout": False}
        for (row, column), text in texts.items() if size >= SMALLEST_TYPE else ():
            axes.text(column, row, text, color="white" if dark[row, column] else INK, **look)
        return mesh


@dataclass(frozen=True)
class Plot:
    """A figure that has been drawn, with the numbers that are saved beside it."""

    name: str  # of its files
    canvas: Canvas
    numbers: pd.DataFrame
    caption: Note
    remarks: Sequence[Note] = ()  # further sentences of the caption
    # What it is about, as `saving.plots` finds: the run, a target, or one set of its results.
    scope: Literal["run", "target", "results"] = "results"


# What a figure's function yields: its plots, or else a note on why there is none.
Plots = Iterator[Plot | Note]


def time_label(times: pd.Series) -> Note:
    return Note("Elapsed days") if times.dtype.kind in "if" else Note("Date")


def time_axis(axes: Axes, times: pd.Series) -> Floats:
    """Return the times as days. If they are dates, the axis shows them so."""
    if times.dtype.kind in "if":
        return times.to_numpy(float)
    axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3))
    axes.xaxis.set_major_formatter(AutoDateFormatter(locator))
    return date2num(pd.to_datetime(times, format="ISO8601").to_numpy())


def _widest(texts: Iterable[str]) -> float:
    return max((text_size(text)[0] for text in texts), default=0)


def _tallest(texts: Iterable[str]) -> float:
    return max((text_size(text)[1] for text in texts if text), default=0)


def _letter(place: int) -> str:
    return chr(ord("a") + place % 26) * (1 + place // 26)
