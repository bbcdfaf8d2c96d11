"""Drawing every figure that applies to a run, and saving it with its numbers."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from geoml.messages import Note
from geoml.report.figures import classes, drives, inputs, predictions, scores, series, shapley
from geoml.report.figures.canvas import INK, Plot
from geoml.report.figures.labels import FONT
from geoml.report.figures.settlement import settlement_figures
from geoml.report.language import Say
from geoml.report.target_results import TargetResults
from geoml.store.files import write_csv

# In the page's order. Each draws for a results, or returns None where it does not apply.
FIGURES = (
    drives.drive,
    series.forecast,
    series.record,
    predictions.along_rows,
    predictions.predicted_measured,
    predictions.residuals,
    classes.confusion,
    classes.along_rows,
    classes.class_scores,
    scores.spread,
    scores.by_point,
    scores.by_horizon,
    scores.learning_curve,
    scores.convergence,
    series.settlement_drift,
    series.dam_parts,
    inputs.components,
    inputs.loadings,
    inputs.importance,
    shapley.shapley,
    inputs.dependence,
)
CHINESE_FONTS = (
    *("Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC"),
    *("Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
)
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text, so the reader's fonts supply Chinese
    "svg.hashsalt": "geoml",  # the same results give the same files
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Microsoft YaHei"],
    "font.size": FONT,
    "text.color": INK,
    "axes.titley": 1,  # or it is worked out anew at each drawing
    "lines.markersize": 3.2,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.borderaxespad": 0.1,
}
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@dataclass(frozen=True)
class Picture:
    """A saved figure, as the page shows it."""

    stem: str
    caption: Note
    svg: str


def save_figures(results: TargetResults, say: Say, png: bool) -> list[Picture]:
    """Write figures/: each figure as SVG, its numbers as CSV, and if asked a PNG at 300 dpi."""
    with style(png):
        plots = [*settlement_figures(results, say), *(draw(results, say) for draw in FIGURES)]
        return [_save(plot, results, png) for plot in plots if plot]


def font_notes(pictures: list[Picture]) -> list[Note]:
    """A PNG file, unlike an SVG file, needs a font on this computer."""
    if _chinese_fonts() or not any(re.search("[\u4e00-\u9fff]", p.svg) for p in pictures):
        return []
    return [
        Note(
            "No Chinese font is installed, so the PNG files show boxes for Chinese text. Use the "
            "SVG files, or install one such as Noto Sans CJK."
        )
    ]


def _chinese_fonts() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in CHINESE_FONTS if name in installed]


@contextmanager
def style(png: bool = False) -> Iterator[None]:
    """Our style alone, whatever the user's matplotlibrc says."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        defaults = {
            key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"
        }
        family = ["sans-serif", *(_chinese_fonts() if png else [])]
        matplotlib.rcParams.update(defaults | STYLE | {"font.family": family})
        yield


def as_svg(figure: Figure) -> str:
    text = io.StringIO()
    FigureCanvasSVG(figure).print_svg(text, metadata=NO_METADATA)
    return text.getvalue()


def _save(plot: Plot, results: TargetResults, png: bool) -> Picture:
    folder, data = results.run.path / "figures", results.run.info["data"]
    stem = plot.name + file_suffix(results)
    if data["synthetic"]:
        plot.canvas.footnotes.append(Note("Synthetic data"))
    figure = plot.canvas.lay_out()
    svg = as_svg(figure)
    folder.mkdir(exist_ok=True)
    (folder / f"{stem}.svg").write_text(svg, "utf-8")
    write_csv(plot.numbers, folder / f"{stem}.csv")
    if png:
        figure.savefig(folder / f"{stem}.png", dpi=300)
    return Picture(stem, plot.caption, svg)


def file_suffix(results: TargetResults) -> str:
    """What sets this results's files apart, in characters that Windows allows."""
    targets, suffix = results.run.info["data"]["targets"], ""
    if len(targets) > 1:
        name = "_".join(re.findall(r"[^\W_]+", results.target))[:30]
        suffix = f"-{targets.index(results.target) + 1}-{name}"
    return suffix if results.at_full_horizon else f"{suffix}-horizon{results.horizon}"
