"""Which figures a run gets, and their files."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.transforms import Bbox
from PIL import Image

from geoml.messages import Note, listing
from geoml.report.figures import classes, inputs, predictions, scores, series, taylor, workflow
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.style import Style
from geoml.report.formatting import SPACE, joined
from geoml.report.target_results import TargetResults
from geoml.store.files import csv_bytes

# Every figure in order, with what it needs of a run. `TargetResults.meets` knows the words.
FIGURES: dict[Callable[[TargetResults, Style], Plots], set[str]] = {
    workflow.workflow: {"first target"},
    inputs.correlation: {"full horizon"},
    series.readings: {"numbers", "main model", "timed", "full horizon"},
    series.drive: {"numbers", "main model", "drive"},
    series.forecast: {"numbers", "main model", "timed"},
    series.record: {"numbers", "main model", "timed", "full horizon"},
    predictions.test_rows: {"numbers", "main model", "untimed"},
    predictions.predicted_measured: {"numbers", "main model"},
    predictions.predicted_by_model: {"numbers"},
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
    scores.learning_curve: {"learning curve"},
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
PRINT_ONLY = {
    workflow.workflow,
    inputs.correlation,
    series.readings,
    predictions.predicted_by_model,
    predictions.error_distributions,
    taylor.taylor,
    classes.roc,
}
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
    plot: Plot  # that it was made from
    english: str = ""  # a second caption, in a paper in another language


def plots(results: TargetResults, style: Style) -> Plots:
    for draw, needs in FIGURES.items():
        if (style.for_print or draw not in PRINT_ONLY) and results.meets(needs):
            spans_horizons = any(need == "full horizon" or ".csv" in need for need in needs)
            scope: Any = (
                "run" if "first target" in needs else "target" if spans_horizons else "results"
            )
            for plot in draw(results, style):
                yield replace(plot, scope=scope) if isinstance(plot, Plot) else plot


def draw_figures(
    targets: Sequence[TargetResults],
    style: Style,
    draw: Callable[[TargetResults, Style], Plots] = plots,
) -> tuple[list[Picture], list[Note]]:
    """Every figure that applies to a run, and notes on what could not be drawn."""
    names = list(dict.fromkeys(results.target for results in targets))
    pictures, notes = [], []
    with style.applied() as warnings:
        for results in (each for each in targets if each.target in names[:MOST_TARGETS]):
            for plot in draw(results, style):
                if isinstance(plot, Plot):
                    pictures += _pictures(plot, results, style, _file_suffix(results, names))
                elif style.for_print:
                    notes.append(plot)
    lacks_font = any("missing from font" in str(warning.message) for warning in warnings)
    if lacks_font and "png" in style.formats:
        notes.append(NO_FONT)
    if undrawn := listing(names[MOST_TARGETS:]):
        notes.append(Note("No figures were drawn for {targets}.", targets=undrawn))
    pictures.sort(key=lambda picture: picture.plot.scope != "run")
    return pictures, list(dict.fromkeys(notes))


def as_svg(canvas: Canvas) -> str:
    """A canvas in the page's style, as the text of an SVG file."""
    (figure,) = canvas.lay_out()
    return _files(figure, None, canvas.style)["svg"].decode()


def _pictures(plot: Plot, results: TargetResults, style: Style, suffix: str) -> list[Picture]:
    """A plot's files. In print, one with more panels than fit on a page has several parts."""
    if results.run.info["data"]["synthetic"]:
        plot.canvas.footnotes.append(Note("Synthetic data"))
    caption = style.say(joined([plot.caption, *plot.remarks], SPACE))
    pictures = []
    for part, figure in enumerate(plot.canvas.lay_out(), 1):
        stem = (
            plot.name
            + ("" if plot.scope == "run" else suffix)
            + (f"-part{part}" if part > 1 else "")
        )
        box = None
        if style.for_print:  # a very large type may stick out, and the sheet then grows
            box = Bbox.union([figure.bbox_inches, figure.get_tightbbox().padded(CLEARANCE)])
        files = {"csv": csv_bytes(plot.numbers), **_files(figure, box, style)}
        width = 25.4 * (box or figure.bbox_inches).width
        pictures.append(Picture(results, stem, caption, files, width, plot))
    return pictures


def _file_suffix(results: TargetResults, targets: list[str]) -> str:
    """What sets this target's and horizon's files apart, in characters that Windows allows."""
    name = "_".join(re.findall(r"[^\W_]+", results.target))[:30]
    own = f"-{targets.index(results.target) + 1}-{name}" if len(targets) > 1 else ""
    return own + results.file_suffix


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
