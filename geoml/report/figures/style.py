"""How figures look: one style for the page and one for print. Lengths are in points."""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.font_manager import fontManager

from geoml.messages import InputError, suggestion
from geoml.report.figures.panel import text_size
from geoml.report.formatting import Text
from geoml.report.language import Say

MM = 72 / 25.4
JOURNAL_COLUMNS = {"single": 90, "double": 190}  # mm
NARROWEST, WIDEST = 70, 250  # mm

# The first six are Okabe and Ito's, which colour-blind readers tell apart.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#7b5aa6", "#8c6d31", "#737b84", "#a50f15", "#9aad1f"),
)
BLUE, ORANGE = COLOURS[:2]
INK, GREY, PALE_BLUE, PALE_GREY = "#222222", "#9aa0a6", "#cfe3f1", "#e6e8eb"
MARKERS = "osD^v<>pPXdh"
DASHES = ((), (5, 2), (1, 1.5), (6, 1.5, 1, 1.5), (2.5, 1.5))
DOTS: dict[str, Any] = {"linestyle": "", "marker": "o", "markeredgewidth": 0}
GUIDE: dict[str, Any] = {"color": INK, "linewidth": 0.6, "linestyle": (0, (4, 2)), "zorder": 1}

# Matplotlib brings STIX, which looks like Times, and DejaVu, which has the most characters.
TIMES = ("Times New Roman", "Liberation Serif", "STIXGeneral")
CHINESE_SERIF = (
    *("SimSun", "Songti SC", "Noto Serif CJK SC", "Source Han Serif SC", "Noto Serif CJK JP"),
)
CHINESE_SANS = (
    *("Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC"),
    *("Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
)
SHARED_SETTINGS: dict[Any, Any] = {
    "svg.hashsalt": "geoml",  # the same results give the same files
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # text is equally wide at every resolution
    "axes.titlesize": "medium",
    "axes.titlepad": 3,
    "axes.titley": 1,  # or it is worked out anew at each drawing
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 8),
    "date.autoformatter.hour": "%Y-%m-%d %H:%M",
    "date.autoformatter.minute": "%Y-%m-%d %H:%M",
    "figure.labelsize": "medium",
    "lines.linewidth": 1,
    "lines.markersize": 3.6,
    "lines.markeredgewidth": 0.7,
    "lines.scale_dashes": False,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.1,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.3,
}
PAGE_SETTINGS = {
    "svg.fonttype": "none",  # text stays text, so the reader's fonts supply Chinese
    "font.sans-serif": ["DejaVu Sans", "Arial", "Microsoft YaHei"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
PRINT_SETTINGS = {"axes.linewidth": 0.6}
# A Chinese character with any closing mark after it, or else a run of other characters.
_WORD = re.compile(" *(?:（?[\u4e00-\u9fff][），、：]?|[^ \u4e00-\u9fff][^ （\u4e00-\u9fff]*)")


@dataclass(frozen=True)
class Style:
    """The language, size, type and file formats of a set of figures."""

    say: Say
    for_print: bool
    width: float
    font_size: float
    fonts: list[str]  # each character is taken from the first that has it
    formats: list[str]
    dpi: int

    @property
    def line(self) -> float:
        """The height of a line of text. Figures are sized in lines, so they grow with the type."""
        return 1.25 * self.font_size

    @contextmanager
    def applied(self) -> Iterator[list[warnings.WarningMessage]]:
        """Draw in this style, whatever the user's matplotlibrc says. Warnings are collected."""
        settings: Any = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
        settings |= SHARED_SETTINGS | (PRINT_SETTINGS if self.for_print else PAGE_SETTINGS)
        settings |= {"font.family": self.fonts, "font.size": self.font_size}
        with matplotlib.rc_context(settings), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield caught

    def wrap(self, text: Text, room: float) -> str:
        """Translate a text and break it between words, or within one that is too long by itself."""
        if text_size(said := self.say(text))[0] <= room:
            return said
        lines = [""]
        for word in _WORD.findall(said):
            for piece in word if text_size(word.strip())[0] > room else [word]:
                if lines[-1] and text_size(lines[-1] + piece)[0] > room:
                    lines.append("")
                lines[-1] = (lines[-1] + piece).lstrip()
        return "\n".join(lines)

    def curve(self, place: int, **changes: Any) -> dict[str, Any]:
        """How the model at this place in the config is drawn in every figure.

        The main model comes first and stands out. Markers and dashes tell them apart in grey.
        """
        dashed = self.for_print or place >= len(COLOURS)
        colour = COLOURS[place % len(COLOURS)]
        return {
            "color": colour,
            "marker": MARKERS[(place + place // len(MARKERS)) % len(MARKERS)],
            "markerfacecolor": "none" if self.for_print and 0 < place < len(MARKERS) else colour,
            "linestyle": (0, DASHES[place % len(DASHES)]) if dashed else "-",
            "linewidth": 1.3 if place == 0 else 0.8,
            "zorder": 3 if place == 0 else 2,
        } | changes

    def smooth_curve(self, place: int, count: int) -> dict[str, Any]:
        """One of `count` curves of many points. Its few markers avoid those of the others."""
        return self.curve(place, markevery=(0.2 * (place % count + 0.5) / count, 0.2))


def page_style(say: Say, png: bool = False) -> Style:
    """For HTML pages. Only PNG files need a Chinese font on this computer."""
    fonts = ["sans-serif", *(_first_installed(CHINESE_SANS) if png else [])]
    return Style(say, False, 160 * MM, 8.5, fonts, ["svg", "png"] if png else ["svg"], 300)


def print_style(
    say: Say, width: str = "160", font: str | None = None, size: float = 8, tiff: bool = False
) -> Style:
    """For a paper, from the options of `geoml report`."""
    number = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:mm)?", width)
    millimetres = float(number[1]) if number else JOURNAL_COLUMNS.get(width.lower(), math.nan)
    if not NARROWEST <= millimetres <= WIDEST:
        raise InputError(
            f"--width: found '{width}'. Give single, double, or millimetres from "
            f"{NARROWEST} to {WIDEST}."
        )
    if not 6 <= size <= 12:
        raise InputError(f"--font-size: found {size:g}. Give points from 6 to 12.")
    if font and not _first_installed((font,)):
        advice = suggestion(font, sorted(each.name for each in fontManager.ttflist))
        raise InputError(f"--font: '{font}' is not installed. {advice}")
    latin = _first_installed((font,) if font else TIMES)
    fonts = [*latin, *_first_installed(CHINESE_SERIF + CHINESE_SANS), "DejaVu Sans"]
    formats = ["pdf", "svg", "png", *(["tiff"] if tiff else [])]
    return Style(say, True, millimetres * MM, size, fonts, formats, 600)


def _first_installed(names: tuple[str, ...]) -> list[str]:
    installed = {font.name.casefold(): font.name for font in fontManager.ttflist}
    return [installed[name.casefold()] for name in names if name.casefold() in installed][:1]
