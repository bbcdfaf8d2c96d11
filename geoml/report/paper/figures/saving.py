"""Drawing every figure that applies to a run, in each format that journals ask for."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from itertools import count, pairwise
from typing import Any

import matplotlib
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox
from PIL import Image

from geoml.messages import Note
from geoml.report.figures.saving import file_suffix
from geoml.report.language import Say
from geoml.report.paper.contents import PrintedFigure
from geoml.report.paper.figures import classes, curves, inputs, predictions, taylor
from geoml.report.paper.figures.easel import Drawing, Easel, Look
from geoml.report.target_results import TargetResults
from geoml.store.files import csv_bytes

# In the paper's order. Each yields its drawings for a results: none where it does not apply.
FIGURES = (
    inputs.correlation,
    curves.convergence,
    predictions.predicted_measured,
    curves.along_rows,
    curves.along_drive,
    curves.forecast,
    curves.by_horizon,
    taylor.taylor,
    predictions.errors,
    classes.confusion,
    classes.roc,
    inputs.shap,
    inputs.importance,
)
DPI = 600
CLEARANCE = 0.015  # inches between any label and the edge
STYLE: dict[Any, Any] = {
    "svg.hashsalt": "geoml",
    "text.parse_math": False,
    "axes.titlesize": "medium",
    "axes.titlepad": 3,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "figure.labelsize": "medium",
    "figure.constrained_layout.hspace": 0,
    "figure.constrained_layout.wspace": 0,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.7,
    "lines.scale_dashes": False,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.3,
    **{
        f"{axis}tick.major.{key}": value
        for axis in "xy"
        for key, value in (("width", 0.6), ("size", 2.5), ("pad", 2))
    },
}
NO_FONT = Note(
    "No installed font has all the signs in the figures, which show boxes for them. Install one, "
    "such as Noto Serif CJK for Chinese, or name it with --font."
)


def draw_figures(
    asked: list[TargetResults], say: Say, look: Look
) -> tuple[list[PrintedFigure], list[Note]]:
    """The figures, and notes of what could not be drawn."""
    easel, figures, seen = Easel(say, look), [], Counter[str]()
    with style(look), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for results in asked:
            for drawing in (each for draw in FIGURES for each in draw(results, easel)):
                stem = drawing.name + file_suffix(results)
                seen[stem] += 1
                stem += f"-part{seen[stem]}" if seen[stem] > 1 else ""
                figures.append(_printed(drawing, stem, results, easel, named=len(asked) > 1))
    if any("missing from font" in str(warning.message) for warning in caught):
        easel.notes.append(NO_FONT)
    return figures, list(dict.fromkeys(easel.notes))


@contextmanager
def style(look: Look) -> Iterator[None]:
    """Our style alone, whatever the user's matplotlibrc says."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(
        defaults | STYLE | {"font.family": look.fonts(), "font.size": look.size}
    ):
        yield


def _printed(
    drawing: Drawing, stem: str, results: TargetResults, easel: Easel, named: bool
) -> PrintedFigure:
    say, figure = easel.say, drawing.figure
    caption = drawing.caption.about(say(results.title) if named else "")
    remarks = list(drawing.remarks)
    if results.run.info["data"]["synthetic"]:
        remarks.append(Note("The data is synthetic."))
        _stamp(figure, say(Note("Synthetic data")), easel.line)
    box = lay_out(figure)
    files = {
        "pdf": _pdf(figure, box, easel.look.fonts()),
        "svg": _saved(figure, box, "svg", metadata={"Date": None}),
        "csv": csv_bytes(drawing.numbers),
    }
    # Without transparency, which some publishers' software refuses.
    picture = Image.open(BytesIO(_saved(figure, box, "tiff"))).convert("RGB")
    files["png"] = _encoded(picture, "png", compress_level=3)
    if easel.look.tiff:
        files["tiff"] = _encoded(picture, "tiff", compression="tiff_lzw")
    return PrintedFigure(stem, " ".join(map(say, (caption, *remarks))), files, 25.4 * box.width)


def lay_out(figure: Any) -> Bbox:
    """Fix the layout, and give the page in inches: the figure, and whatever still sticks out."""
    figure.get_layout_engine().execute(figure)  # axes of a fixed shape need a second pass
    for axes in figure.axes:
        _thin_ticks(axes)
    figure.draw_without_rendering()
    figure.set_layout_engine(None)
    return Bbox.union([figure.bbox_inches, figure.get_tightbbox().padded(CLEARANCE)])


def _thin_ticks(axes: Any) -> None:
    """Leave out numbers along the bottom that would touch. Names are never left out."""
    start, end = sorted(axes.get_xlim())
    gap = matplotlib.rcParams["font.size"] / 6 / 72 * axes.figure.dpi  # on each side, in pixels
    labels = [t for t in axes.get_xticklabels() if start <= t.get_position()[0] <= end]
    boxes = [label.get_window_extent().padded(gap) for label in labels]
    every = next(k for k in count(1) if not any(a.overlaps(b) for a, b in pairwise(boxes[::k])))
    if every > 1 and isinstance(axes.xaxis.get_major_locator(), MaxNLocator):
        axes.set_xticks([label.get_position()[0] for label in labels[::every]])


def _stamp(figure: Figure, text: str, line: float) -> None:
    """Write just below the figure, where the page will grow to hold it."""
    below = -0.1 * line / 72 / figure.get_figheight()
    figure.text(0.99, below, text, ha="right", va="top", color="0.3")


def _pdf(figure: Figure, box: Bbox, fonts: list[str]) -> bytes:
    """Publishers ask for embedded TrueType. Other fonts, embedded so, would make a faulty file."""
    signs = set(map(ord, "".join(text.get_text() for text in figure.findobj(Text))))
    is_truetype = True
    for name in fonts:
        covered, has_outlines = _inspected(name)
        is_truetype &= has_outlines or not signs & covered
        signs -= covered
    with matplotlib.rc_context({"pdf.fonttype": 42 if is_truetype else 3}):
        return _saved(figure, box, "pdf", metadata={"CreationDate": None})


@cache
def _inspected(name: str) -> tuple[set[int], bool]:
    """The signs that a font has, and whether it is TrueType."""
    path = findfont(FontProperties([name]))
    with TTFont(path, fontNumber=0, lazy=True) as font:
        return set(get_font(path).get_charmap()), "glyf" in font


def _saved(figure: Figure, box: Bbox, kind: str, **options: Any) -> bytes:
    content = BytesIO()
    figure.savefig(content, format=kind, dpi=DPI, bbox_inches=box, **options)
    return content.getvalue()


def _encoded(picture: Image.Image, kind: str, **options: Any) -> bytes:
    content = BytesIO()
    picture.save(content, kind, dpi=(DPI, DPI), **options)
    return content.getvalue()
