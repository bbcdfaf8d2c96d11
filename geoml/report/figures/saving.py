"""Which figures a run gets, and their files."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.transforms import Bbox
from PIL import Image

from geoml.messages import Note, listing
from geoml.report.figures import classes, inputs, predictions, scores, series, taylor
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.style import Style
from geoml.report.target_results import TargetResults
from geoml.store.files import csv_bytes

# Every figure in order, with what it needs of a run. `TargetResults.meets` knows the words.
FIGURES: dict[Callable[[TargetResults, Style], Plots], set[str]] = {
    inputs.correlation: {"full horizon"},
    series.drive: {"numbers", "main model", "drive"},
    series.forecast: {"numbers", "main model", "timed"},
    series.record: {"numbers", "main model", "timed", "full horizon"},
    predictions.test_rows: {"numbers", "main model", "untimed"},
    predictions.predicted_measured: {"numbers"},
    predictions.residuals: {"numbers", "main model"},
    predictions.error_distributions: {"numbers"},
    taylor.taylor: {"numbers"},
    classes.confusion: {"classes"},
    classes.test_rows: {"classes", "main model"},
    classes.class_scores: {"classes", "main model"},
    classes.roc: {"classes"},
    scores.spread: {"several seeds"},
    scores.points: {"numbers", "main model"},
    scores.horizons: {"numbers", "timed", "full horizon"},
    scores.learning_curve: {"learning_curve.csv"},
    scores.convergence: {"convergence.csv"},
    series.settlement: {"settlement_curves.csv"},
    series.asaoka: {"asaoka.csv"},
    series.settlement_drift: {"settlement_drift.csv"},
    series.dam_parts: {"dam_parts.csv"},
    inputs.components: {"components.csv"},
    inputs.loadings: {"loadings.csv"},
    inputs.importance: {"importance.csv"},
    inputs.shap: {"main model", "full horizon"},
    inputs.dependence: {"dependence.csv", "importance.csv"},
}
# Every run writes the page, so it leaves out the figures that only a paper's reader looks for.
PRINT_ONLY = {inputs.correlation, predictions.error_distributions, taylor.taylor, classes.roc}
MOST_TARGETS = 6  # that get figures
CLEARANCE = 0.015  # inches between any printed label and the edge
NO_FONT = Note(
    "Some figures show boxes, since no installed font has all their characters. For Chinese, "
    "install one such as Noto Sans CJK."
)


@dataclass(frozen=True)
class Picture:
    """A finished figure."""

    subject: TargetResults
    stem: str  # of its files
    caption: str
    files: dict[str, bytes]  # by extension
    millimetres: float  # its width


def draw_figures(
    targets: Sequence[TargetResults], style: Style
) -> tuple[list[Picture], list[Note]]:
    """Every figure that applies to a run, and notes on what could not be drawn."""
    names = list(dict.fromkeys(each.target for each in targets))
    pictures, notes = [], []
    with style.applied() as warnings:
        for results in (each for each in targets if each.target in names[:MOST_TARGETS]):
            for plot in plots(results, style):
                if isinstance(plot, Plot):
                    pictures += _pictures(plot, results, style)
                elif style.for_print:
                    notes.append(plot)
    lacks_font = any("missing from font" in str(warning.message) for warning in warnings)
    if lacks_font and "png" in style.formats:
        notes.append(NO_FONT)
    if undrawn := listing(names[MOST_TARGETS:]):
        notes.append(Note("No figures were drawn for {targets}.", targets=undrawn))
    return pictures, list(dict.fromkeys(notes))


def plots(results: TargetResults, style: Style) -> Plots:
    for draw, needs in FIGURES.items():
        if (style.for_print or draw not in PRINT_ONLY) and results.meets(needs):
            yield from draw(results, style)


def as_svg(canvas: Canvas) -> str:
    """A canvas in the page's style, as the text of an SVG file."""
    (figure,) = canvas.lay_out()
    return _files(figure, None, canvas.style)["svg"].decode()


def _pictures(plot: Plot, results: TargetResults, style: Style) -> list[Picture]:
    """A plot's files. In print, one with more panels than fit on a page has several parts."""
    if results.run.info["data"]["synthetic"]:
        plot.canvas.footnotes.append(Note("Synthetic data"))
    caption = " ".join(map(style.say, (plot.caption, *plot.remarks)))
    pictures = []
    for part, figure in enumerate(plot.canvas.lay_out(), 1):
        stem = plot.name + _file_suffix(results) + (f"-part{part}" if part > 1 else "")
        box = None
        if style.for_print:  # a very large type may stick out, and the sheet then grows
            box = Bbox.union([figure.bbox_inches, figure.get_tightbbox().padded(CLEARANCE)])
        files = {"csv": csv_bytes(plot.numbers), **_files(figure, box, style)}
        width = 25.4 * (box or figure.bbox_inches).width
        pictures.append(Picture(results, stem, caption, files, width))
    return pictures


def _file_suffix(results: TargetResults) -> str:
    """What sets this target's and horizon's files apart, in characters that Windows allows."""
    targets, suffix = results.run.info["data"]["targets"], ""
    if len(targets) > 1:
        name = "_".join(re.findall(r"[^\W_]+", results.target))[:30]
        suffix = f"-{targets.index(results.target) + 1}-{name}"
    return suffix if results.at_full_horizon else f"{suffix}-horizon{results.horizon}"


def _files(figure: Figure, box: Bbox | None, style: Style) -> dict[str, bytes]:
    anonymous = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    files = {"svg": _saved(figure, "svg", bbox_inches=box, dpi=style.dpi, metadata=anonymous)}
    if "pdf" in style.formats:
        # The SVG file spells out each label in a comment, so it has every character in use.
        font_type = 42 if _is_truetype(files["svg"].decode(), style) else 3
        with matplotlib.rc_context({"pdf.fonttype": font_type}):
            undated = {"CreationDate": None}
            files["pdf"] = _saved(figure, "pdf", bbox_inches=box, dpi=style.dpi, metadata=undated)
    if "png" in style.formats:
        pixels = BytesIO(_saved(figure, "tiff", bbox_inches=box, dpi=style.dpi))
        image = Image.open(pixels).convert("RGB")  # some publishers refuse transparency
        for kind, options in ("png", {"compress_level": 3}), ("tiff", {"compression": "tiff_lzw"}):
            if kind in style.formats:
                image.save(content := BytesIO(), kind, dpi=(style.dpi, style.dpi), **options)
                files[kind] = content.getvalue()
    return files


def _saved(figure: Figure, kind: str, **options: Any) -> bytes:
    figure.savefig(content := BytesIO(), format=kind, **options)
    return content.getvalue()


def _is_truetype(text: str, style: Style) -> bool:
    """Publishers ask for embedded TrueType, but any other font embedded so makes a faulty PDF."""
    characters = set(map(ord, text))
    for covered, is_truetype in map(_inspect_font, style.fonts):
        if characters & covered and not is_truetype:
            return False
        characters -= covered
    return True


@cache
def _inspect_font(name: str) -> tuple[set[int], bool]:
    """The characters that a font has, and whether it is TrueType."""
    from fontTools.ttLib import TTFont  # only a paper needs it

    path = findfont(FontProperties([name]))
    with TTFont(path, fontNumber=0, lazy=True) as font:
        return set(get_font(path).get_charmap()), "glyf" in font
