"""Settlement under fill: the curves extended to their final values, and Asaoka's plot."""

import math

import numpy as np

from geoml.messages import Note
from geoml.models.curves.final_settlement import LOAD, MEASURED
from geoml.report.figures.canvas import BLUE, INK, Canvas, Plot, model_style, thin
from geoml.report.figures.panel import GREY
from geoml.report.figures.series import time_axis
from geoml.report.language import Say
from geoml.report.settlement import Settlement
from geoml.report.target_results import TargetResults, where

MOST_POINTS, MOST_READINGS = 6, 300
PALE, SAND, EARTH = "#e9ecef", "#e8dcc3", "#8c6d31"
# Past the curves' ends, as a share of the time shown, each final value has a mark of its own.
MARK_ROOM = 0.06


def settlement_figures(results: TargetResults, say: Say) -> list[Plot]:
    found = Settlement.of(results)
    points = found.points()[:MOST_POINTS] if results.at_full_horizon and len(found.curves) else []
    plots = [extended(found, point, say, f"-{k + 1}" * (k > 0)) for k, point in enumerate(points)]
    return plots + ([plot] if points and (plot := asaoka(found, points, say)) else [])


def extended(found: Settlement, point: str, say: Say, suffix: str = "") -> Plot:
    """The load above the settlement, on one time axis."""
    rows, methods = where(found.curves, point=point), where(found.by_method, point=point)
    loaded = (rows["line"] == LOAD).any()
    canvas = Canvas(say, 1 + loaded, height=120 if loaded else 190)
    canvas.columns, panel = 1, canvas.panels[-1]
    x, label = time_axis(panel, rows["time"])
    lines = dict(list(rows.assign(x=x).groupby("line")))
    start, end = x.min(), x.max() + MARK_ROOM * np.ptp(x)
    readings = thin(lines[MEASURED], MOST_READINGS)
    dots = {"color": INK, "marker": "o", "markersize": 2, "linestyle": "", "zorder": 4}
    canvas.plot(panel, readings["x"], readings["value"], Note("Readings"), **dots)
    for place, (method, final) in enumerate(zip(methods["method"], methods["final"], strict=True)):
        if method in lines:
            style, curve = model_style(place) | {"linewidth": 1, "zorder": 3}, lines[method]
            days, values = [*curve["x"], np.nan, end], [*curve["value"], np.nan, final]
            canvas.plot(panel, days, values, method, markevery=[-1], clip_on=False, **style)
    low, high, latest = where(found.together, point=point).iloc[0][
        ["final_low", "final_high", "latest"]
    ]
    if not math.isnan(low):
        canvas.key(panel.axes.axhspan(low, high, color=PALE, lw=0), Note("Final range"))
    if latest > readings["value"].iloc[0]:  # settlement is drawn downward, whatever its sign
        panel.axes.invert_yaxis()
    panel.axes.set_xlim(start, end)
    canvas.label(panel, label, found.label)
    if loaded:
        top, load = canvas.panel, lines[LOAD]
        top.axes.fill_between(load["x"], load["value"], color=SAND, lw=0)
        top.axes.plot(load["x"], load["value"], color=EARTH)
        top.axes.plot([load["x"].iloc[-1], end], [load["value"].iloc[-1]] * 2, ":", color=EARTH)
        top.axes.set_xlim(start, end)
        top.x.ticks = panel.x.ticks
        canvas.label(top, y=Note("Fill or load"))
    canvas.panel.title = say(point)
    caption = Note(
        "Settlement of {point}, with each curve extended. The marks at the right edge are the "
        "final values.",
        point=point or found.label,
    )
    return Plot(f"settlement_curves{suffix}", caption, canvas, rows[["line", "time", "value"]])


def asaoka(found: Settlement, points: list[str], say: Say) -> Plot | None:
    rows = found.asaoka[found.asaoka["point"].isin(points)] if len(found.asaoka) else found.asaoka
    if rows.empty:
        return None
    canvas = Canvas(say, rows["point"].nunique(), height=150)
    for panel, (point, own) in zip(canvas.panels, rows.groupby("point", sort=False), strict=True):
        final = where(found.by_method, point=point, method="asaoka")["final"].iloc[0]
        shown = [*own["previous"], *own["value"], final]
        ends = np.nanmin(shown), np.nanmax(shown)
        canvas.plot(panel, ends, ends, Note("Diagonal"), color=GREY, linewidth=0.8)
        canvas.plot(panel, [*own["previous"], final], [*own["fitted"], final], "Asaoka", color=BLUE)
        dots = {"color": INK, "marker": "o", "markersize": 2.5, "linestyle": ""}
        canvas.plot(panel, own["previous"], own["value"], Note("At equal steps"), **dots)
        if not math.isnan(final):
            mark = {"color": "#d55e00", "marker": "D", "markersize": 4.5, "linestyle": ""}
            canvas.plot(panel, final, final, Note("Final"), **mark)
        before = Note("The same, {days:.3g} days before", days=own["step_days"].iloc[0])
        canvas.label(panel, before, found.label, str(point))
    caption = Note("Asaoka's plot. Settlement ends where the fitted line meets the diagonal.")
    return Plot("asaoka", caption, canvas, rows)
