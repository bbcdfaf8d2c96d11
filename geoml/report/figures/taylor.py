"""Taylor's (2001) diagram: each model's spread, correlation and centred error at one glance."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from geoml.evaluation.metrics import regression_metrics
from geoml.messages import Note, listing
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.panel import Panel
from geoml.report.figures.predictions import MEASURED
from geoml.report.figures.style import Style
from geoml.report.score_tables import fewer_rows
from geoml.report.target_results import TargetResults

CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
FURTHEST = 3  # times the measured spread; a model beyond it would flatten the others
NEARLY_UPRIGHT = -0.04  # a point this little to the left needs no second quadrant
TOUCHING = 0.03  # markers closer than this overlap
CORRELATION, SPREAD = Note("Correlation"), Note("Normalized standard deviation")


def taylor_points(results: TargetResults) -> pd.DataFrame:
    """By model, as means over seeds: r, and the spread as a share of the measured spread."""
    found = []
    for (model, _), rows in results.tested.dropna(subset="predicted").groupby(["model", "seed"]):
        # The gaps between points would flatter every model, so each point is centred by itself.
        centre = rows.groupby("point")["measured"].transform("mean")
        measured, predicted = rows[["measured", "predicted"]].sub(centre, axis=0).to_numpy().T
        scores = regression_metrics(measured, predicted)
        if np.isfinite(scores["r2"]):  # or the measured values are constant
            found.append((model, predicted.std() / measured.std(), scores["pearson_r"]))
    points = pd.DataFrame(found, columns=["model", "sd_ratio", "r"]).groupby("model").mean()
    return points.loc[[model for model in results.models() if model in points.index]]


def taylor(results: TargetResults, style: Style) -> Plots:
    points = taylor_points(results)
    shown = points[points["sd_ratio"] <= FURTHEST]
    if shown.empty:
        yield Note("No Taylor diagram: the measured values hardly vary.")
        return
    r = shown["r"].fillna(0)  # a constant prediction lies at the origin, whatever its angle
    x, y = shown["sd_ratio"] * r, shown["sd_ratio"] * np.sqrt(1 - r.clip(-1, 1) ** 2)
    half = bool(x.min() < NEARLY_UPRIGHT)
    crowd, canvas = _crowd(x, y), Canvas(style)
    axes, detail, length = _panels(canvas, half, bool(crowd))
    _frame(axes, style, length, shown["sd_ratio"].max(), half)
    marks: dict[str, Any] = {"linestyle": "", "clip_on": False, "markeredgewidth": 0.9, "zorder": 3}
    canvas.plot(axes, 1, 0, MEASURED, color="black", marker="*", markersize=9, **marks)
    for model in shown.index:
        look = style.curve(results.models().index(model), markersize=5.5, **marks)
        canvas.plot(axes, x[model], y[model], model, **look)
        if model in crowd:
            detail.plot(r[model], shown["sd_ratio"][model], **look)
    remarks = [Note("The small panel enlarges the models that crowd together.")] if crowd else []
    centred = Note("Each point's values are taken from its own measured mean.")
    remarks += [centred] * (results.tested["point"].nunique() > 1) + fewer_rows(results.incomplete)
    if far := listing(points.index.difference(shown.index), most=len(points)):
        remarks.append(Note("Off the scale: {models}.", models=far))
    caption = Note(
        "Taylor diagram of the test predictions, as means over seeds. Dashed arcs give the "
        "centred RMSE. It and the standard deviation are shares of the measured standard deviation."
    )
    yield Plot("taylor", canvas, points.reset_index(), caption, remarks)


def _crowd(x: pd.Series, y: pd.Series) -> list[str]:
    """The largest cluster of models whose markers hide each other, if there is one."""
    from scipy.sparse.csgraph import connected_components  # only a paper needs it

    touching = np.hypot(*(np.subtract.outer(*[v.to_numpy()] * 2) for v in (x, y))) < TOUCHING
    clusters = connected_components(touching, directed=False)[1]
    crowd = list(x.index[clusters == np.bincount(clusters).argmax()])
    return crowd if len(crowd) > 2 else []


def _panels(canvas: Canvas, half: bool, detailed: bool) -> tuple[Any, Any, float]:
    """The diagram's axes, those of a detail beside or below it, and the radius in points."""
    style, quick = canvas.style, {"axes_class": Panel}
    side = 13 * style.line  # of the detail, with its labels
    beside = detailed and not half and style.width >= 3 * side
    room = style.width - beside * side
    length = min((room - 6.5 * style.line) / (1 + half), 27 * style.line)
    height = length + 6 * style.line
    if not detailed:
        return canvas.figure(height).add_subplot(**quick), None, length
    if beside:
        axes, detail = canvas.figure(height).subplots(
            1, 2, subplot_kw=quick, width_ratios=[length, 9 * style.line]
        )
    else:
        axes, detail = canvas.figure(height + side).subplots(
            2, subplot_kw=quick, height_ratios=[length + 3 * style.line, 10 * style.line]
        )
    detail.set(
        xlabel=style.say(CORRELATION), ylabel=style.wrap(SPREAD, 9 * style.line), box_aspect=1
    )
    detail.margins(0.12)
    detail.locator_params(nbins=4, steps=[1, 2, 5, 10])
    return axes, detail, length


def _frame(axes: Any, style: Style, length: float, largest: float, half: bool) -> None:
    """The arcs, the rays and their labels: a quarter of a circle, or half of one."""
    is_large = length > 13 * style.line  # or there is room for fewer labels
    step = 0.25 if largest < 1.45 and not half and is_large else 0.5
    radius = step * np.ceil(max(1.2, 1.03 * largest) / step)
    line = style.line * radius / length
    axes.set_aspect("equal")
    angles = np.linspace(0, np.pi if half else np.pi / 2, 181)
    circle = np.array([np.cos(angles), np.sin(angles)])
    faint: dict[str, Any] = {"color": "0.75", "linewidth": 0.4, "zorder": 0}
    ticks = np.arange(0, radius + step / 2, step)
    for ring in ticks[1:]:
        axes.plot(
            *ring * circle,
            **faint | ({"color": "black", "linewidth": 0.6} if ring in (1, radius) else {}),
        )
    rays = [r for r in CORRELATIONS if r != 0.7 or is_large]
    for r in {*rays, *(-r for r in rays if half)}:
        ray, degrees = np.array([r, np.sqrt(1 - r**2)]), np.degrees(np.arccos(r))
        axes.plot(*np.outer(ray, [0, radius]), **faint)
        turned = {
            "rotation": degrees if r >= 0 else degrees - 180,
            "ha": "left" if r >= 0 else "right",
        }
        axes.text(
            *ray * (radius + 0.3 * line),
            f"{r:g}".replace("-", "−"),
            va="center",
            rotation_mode="anchor",
            **turned,
        )
    top = np.pi / 2 if half else np.pi / 4
    place = (radius + 2.4 * line) * np.array([np.cos(top), np.sin(top)])
    axes.text(
        *place,
        style.say(CORRELATION),
        ha="center",
        va="center",
        rotation=np.degrees(top) - 90,
    )
    _error_arcs(axes, ticks[1:], radius, half)
    left = -radius if half else 0
    axes.set(xlim=(left - 2 * line * half, radius + 2 * line), ylim=(0, radius + 3 * line))
    across = np.concatenate([-ticks[:0:-1] if half else [], ticks])
    axes.set_xticks(across, [f"{abs(tick):g}" for tick in across])
    axes.set_yticks([] if half else ticks, [] if half else [f"{tick:g}" for tick in ticks])
    axes.spines[["top", "right", *["left"] * half]].set_visible(False)
    axes.spines["bottom"].set_bounds(left, radius)
    axes.spines["left"].set_bounds(0, radius)
    label = style.wrap(SPREAD, length * (1 + half))
    axes.set(xlabel=label, ylabel="" if half else label)


def _error_arcs(axes: Axes, errors: np.ndarray, radius: float, half: bool) -> None:
    """Circles round the measured values' point, as far as they lie inside the diagram."""
    angles = np.linspace(0, np.pi, 361)
    for error in errors:
        x, y = 1 + error * np.cos(angles), error * np.sin(angles)
        inside = (np.hypot(x, y) <= radius) & (half | (x >= 0))
        if inside.any():
            x, y = x[inside], y[inside]
            axes.plot(x, y, color="0.4", linewidth=0.5, linestyle=(0, (4, 2)), zorder=1)
            near = len(x) // 6
            white = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
            axes.text(
                x[near],
                y[near],
                f"{error:g}",
                ha="center",
                va="center",
                color="0.3",
                size="small",
                bbox=white,
                zorder=1.5,
            )
