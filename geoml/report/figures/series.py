"""Readings in order: along a drive, through time, and towards their final settlement."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from geoml.messages import Note
from geoml.models.curves import final_settlement
from geoml.report.figures.canvas import Canvas, Plot, Plots, time_axis, time_label
from geoml.report.figures.predictions import MEASURED, draw_interval, draw_models
from geoml.report.figures.style import BLUE, DOTS, GREY, GUIDE, INK, ORANGE, PALE_GREY, Style
from geoml.report.settlement import Settlement
from geoml.report.target_results import TargetResults, in_sets, prediction_column, thin, where

MOST_DRIVES = 8  # on the page, the latest that were tested
MOST_POINTS, MOST_SETTLING_POINTS, MOST_RECORDS = 4, 6, 36
MOST_TIMES, MOST_READINGS = 1000, 300  # in a line, and as dots
SAND, EARTH = "#e8dcc3", "#8c6d31"
FINAL_MARK = 0.06  # how far past the curves a final value is marked, as a share of the time shown


def drive(results: TargetResults, style: Style) -> Plots:
    seed, info = results.first_seed[results.main]["seed"].iloc[0], results.run.info
    rows = where(results.table("predictions"), model=results.main, seed=seed)
    # With several folds, a ring is shown as it was tested. A fit to a training ring says little.
    rows = rows.assign(tested=rows["part"] == "test").sort_values("tested", kind="stable")
    rows = rows.drop_duplicates(["drive", "along"], keep="last").sort_index()
    predicted = rows[["predicted", "lower", "upper"]].where(rows["tested"], axis=0)
    numbers, canvas = rows[["drive", "along", "part", "measured"]].join(predicted), Canvas(style)
    drives = list(
        numbers[numbers["drive"].isin(results.tested["drive"])].groupby("drive", sort=False)
    )
    drives = drives if style.for_print else drives[-MOST_DRIVES:]
    titles = [Note("Drive {name}", name=name) if len(drives) > 1 else "" for name, _ in drives]
    x, height = results.labels.column(info["data"]["along"]), 15 if len(drives) == 1 else 10
    panels = canvas.panels(titles, x, results.label, height)
    for axes, (_, rings) in zip(panels, drives, strict=True):
        own = rings.sort_values("along")
        tested, trained = own[own["part"] == "test"], own[own["part"] != "test"]
        for shown, name, colour in (trained, Note("Training"), GREY), (tested, MEASURED, INK):
            if not shown.empty:
                look = DOTS | {"color": colour, "markersize": 2.8, "zorder": 4}
                canvas.plot(axes, shown["along"], shown["measured"], name, **look)
        canvas.plot(axes, own["along"], own["predicted"], results.main, color=BLUE)
        draw_interval(canvas, axes, results, own["along"], own)
        canvas.focus(axes, own["measured"])
    caption = Note(
        "Along the drive: what {model} said of each ring before it was measured, {ahead} ahead.",
        model=results.main,
        ahead=info["ahead"],
    )
    yield Plot("drive", canvas, numbers, caption)


def forecast(results: TargetResults, style: Style) -> Plots:
    numbers = results.side_by_side(["point", "time"])
    caption = Note("Measured and predicted values over the test period of the first seed.")
    remarks = _four_points(numbers) + results.remarks
    for suffix, models in in_sets(results.drawn_rivals()).items():
        for axes, rows in _panels_by_point(canvas := Canvas(style), results, numbers, "time"):
            draw_models(canvas, axes, results, models, rows["x"], rows)
        yield Plot(f"forecast{suffix}", canvas, numbers, caption, remarks)


def readings(results: TargetResults, style: Style) -> Plots:
    """The whole record of each point, as it was measured and as a model is given it."""
    numbers = _record(results, results.main).drop(columns="predicted")
    points = dict(list(numbers.groupby("point", sort=False)))
    caption = Note("The monitoring record, as measured and scaled to its range in training.")
    more = Note(
        "The first {shown} of {count} points are drawn.", shown=MOST_RECORDS, count=len(points)
    )
    for suffix, names in in_sets(list(points)[:MOST_RECORDS], repeated=0).items():
        canvas, titles = Canvas(style), [MEASURED, Note("Scaled")]
        panels = canvas.panels(titles, time_label(numbers["time"]), height=11)
        for axes, column, label in zip(
            panels, ("measured", "scaled"), (results.label, ""), strict=True
        ):
            for place, point in enumerate(names):
                own = thin(points[point], MOST_TIMES)
                look = style.smooth_curve(place, len(names)) | {"linewidth": 0.8, "linestyle": "-"}
                x = time_axis(axes, own["time"])
                canvas.plot(axes, x, own[column], str(point) or results.label, **look)
            axes.set_ylabel(style.wrap(label, canvas.panel_size[1]))
        yield Plot(
            f"readings{suffix}", canvas, numbers, caption, [more] * (len(points) > MOST_RECORDS)
        )


def record(results: TargetResults, style: Style) -> Plots:
    """The fit and the test predictions of the main model and its first rival."""
    numbers, canvas = _record(results, results.main), Canvas(style)
    columns = {results.main: "predicted"}
    for rival in results.drawn_rivals()[1:2]:
        columns[rival] = prediction_column(rival)
        theirs = _record(results, rival)[["point", "time", "predicted"]]
        numbers = numbers.merge(theirs.rename(columns={"predicted": columns[rival]}), how="left")
    for axes, own in _panels_by_point(canvas, results, numbers, "time"):
        canvas.plot(axes, own["x"], own["measured"], MEASURED, color=GREY, linewidth=2.2)
        for model, column in columns.items():
            look = style.curve(results.models().index(model), marker="", linewidth=0.8)
            canvas.plot(axes, own["x"], own[column], model, **look)
        if len(tested := where(own, part="test")):
            canvas.key(axes.axvline(tested["x"].min(), **GUIDE), Note("Start of the test"))
        canvas.focus(axes, own["measured"])
    caption = Note("The readings, with the fit and the test predictions of the next reading.")
    yield Plot("record", canvas, numbers, caption, _four_points(numbers) + results.remarks)


def _record(results: TargetResults, model: str) -> pd.DataFrame:
    """Each reading, with a model's fit or its prediction one step ahead, in the first seed."""
    seed = results.first_seed[results.main]["seed"].iloc[0]
    rows = where(results.table("predictions", all_horizons=True), model=model, seed=seed)
    rows = where(rows, horizon=1) if results.horizon else rows
    # With several origins, a reading is tested before it is trained on.
    rows = rows.sort_values("fold").drop_duplicates(["point", "time"])
    rows = rows.sort_values(["point", "time"])[["point", "time", "part", "measured", "predicted"]]
    known = rows["measured"].where(rows["part"] != "test").groupby(rows["point"])
    low, high = known.transform("min"), known.transform("max")
    return rows.assign(scaled=(rows["measured"] - low) / (high - low))


def dam_parts(results: TargetResults, style: Style) -> Plots:
    rows, canvas = results.table("dam_parts"), Canvas(style)
    own = thin(where(rows, point=(point := rows["point"].iloc[0])), MOST_TIMES)
    (axes,) = canvas.panels([point], time_label(own["time"]), results.label, height=15)
    x, moved = time_axis(axes, own["time"]), own["measured"] - own["constant"]
    canvas.plot(axes, x, moved, Note("Measured, less the constant"), color=GREY, linewidth=0.8)
    parts = {"water": Note("Water"), "temperature": Note("Temperature"), "ageing": Note("Ageing")}
    for place, (column, name) in enumerate(parts.items()):
        canvas.plot(axes, x, own[column], name, **style.curve(place, marker="", linewidth=1.1))
    caption = Note("The water, temperature and ageing parts of linear HST, fitted on all readings.")
    yield Plot("dam_parts", canvas, rows, caption)


def settlement(results: TargetResults, style: Style) -> Plots:
    found = Settlement.of(results)
    for place, point in enumerate(found.points()[:MOST_SETTLING_POINTS], 1):
        yield _curves(found, point, style, f"-{place}" if place > 1 else "")


def _curves(found: Settlement, point: str, style: Style, suffix: str) -> Plot:
    """One point's readings and its extended curves, below the fill on the same time axis."""
    rows, methods = where(found.curves, point=point), where(found.by_method, point=point)
    canvas, loaded = Canvas(style), (rows["line"] == final_settlement.LOAD).any()
    titles, height = ([point, ""], 11) if loaded else ([point], 17)
    *above, axes = canvas.panels(titles, time_label(rows["time"]), "", height, narrowest=math.inf)
    rows_by_day = rows.assign(x=(days := time_axis(axes, rows["time"])))
    lines, end = dict(list(rows_by_day.groupby("line"))), days.max() + FINAL_MARK * np.ptp(days)
    readings = thin(lines[final_settlement.MEASURED], MOST_READINGS)
    dots = DOTS | {"color": INK, "markersize": 2.6, "zorder": 4}
    canvas.plot(axes, readings["x"], readings["value"], Note("Readings"), **dots)
    for place, (method, final) in enumerate(zip(methods["method"], methods["final"], strict=True)):
        if method in lines:
            x, y = [*lines[method]["x"], np.nan, end], [*lines[method]["value"], np.nan, final]
            look = style.curve(place, linewidth=1, markevery=[-1], clip_on=False, in_layout=False)
            canvas.plot(axes, x, y, method, **look)
    summary = where(found.together, point=point).iloc[0]
    if not math.isnan(summary["final_low"]):
        band = axes.axhspan(summary["final_low"], summary["final_high"], color=PALE_GREY, lw=0)
        canvas.key(band, Note("Final range"))
    if summary["latest"] > readings["value"].iloc[0]:  # settlement is drawn downward
        axes.invert_yaxis()
    axes.set(xlim=(days.min(), end), ylabel=style.wrap(found.label, canvas.panel_size[1]))
    for top in above:
        _draw_fill(top, lines[final_settlement.LOAD], end)
        top.set(xlim=axes.get_xlim(), ylabel=style.say(Note("Fill or load")))
    caption = Note(
        "Settlement of {point}, with each curve extended. The marks at the right edge are the "
        "final values.",
        point=point or found.label,
    )
    return Plot(f"settlement_curves{suffix}", canvas, rows[["line", "time", "value"]], caption)


def asaoka(results: TargetResults, style: Style) -> Plots:
    found, canvas = Settlement.of(results), Canvas(style)
    rows = found.asaoka[found.asaoka["point"].isin(found.points()[:MOST_SETTLING_POINTS])]
    points = dict(list(rows.groupby("point", sort=False)))
    if not points:
        return
    panels = canvas.panels(list(map(str, points)), y=found.label, height=14)
    for axes, (point, own) in zip(panels, points.items(), strict=True):
        final = where(found.by_method, point=point, method="asaoka")["final"].iloc[0]
        shown = [*own["previous"], *own["value"], final]
        ends = np.nanmin(shown), np.nanmax(shown)
        canvas.plot(axes, ends, ends, Note("Diagonal"), color=GREY, linewidth=0.8)
        canvas.plot(axes, [*own["previous"], final], [*own["fitted"], final], "Asaoka", color=BLUE)
        canvas.plot(axes, own["previous"], own["value"], Note("At equal steps"), c=INK, **DOTS)
        if not math.isnan(final):
            canvas.plot(axes, final, final, Note("Final"), color=ORANGE, marker="D", linestyle="")
        before = Note("The same, {days:.3g} days before", days=own["step_days"].iloc[0])
        axes.set_xlabel(style.wrap(before, canvas.panel_size[0]))
    caption = Note("Asaoka's plot. Settlement ends where the fitted line meets the diagonal.")
    yield Plot("asaoka", canvas, rows, caption)


def settlement_drift(results: TargetResults, style: Style) -> Plots:
    numbers = results.table("settlement_drift")[["point", "method", "cutoff", "final"]]
    known, canvas = numbers.groupby("point")["final"].transform("count") > 0, Canvas(style)
    if not known.any():
        return
    for axes, own in _panels_by_point(canvas, results, numbers[known], "cutoff"):
        for place, (method, curve) in enumerate(own.groupby("method", sort=False)):
            if curve["final"].notna().any():
                look = style.curve(place, linewidth=1)
                canvas.plot(axes, curve["x"], curve["final"], str(method), **look)
    caption = Note("The final value that each method gave from the readings up to each time.")
    yield Plot("settlement_drift", canvas, numbers, caption, _four_points(numbers[known]))


def _panels_by_point(
    canvas: Canvas, results: TargetResults, rows: pd.DataFrame, time: str
) -> list[tuple[Axes, pd.DataFrame]]:
    """A panel for each of a few points, with that point's rows and their times as `x`."""
    points = pd.Series(rows["point"].unique())
    if len(points) > MOST_POINTS and results.main in (rmse := results.rmse_by("point")):
        points = points.sort_values(key=lambda names: names.map(rmse[results.main]))
    shown = list(thin(points, MOST_POINTS))
    height, most = (15, MOST_TIMES) if len(shown) == 1 else (10, MOST_TIMES // 2)
    panels = canvas.panels(shown, time_label(rows[time]), results.label, height)
    parts = (thin(where(rows, point=point), most) for point in shown)
    return [
        (axes, own.assign(x=time_axis(axes, own[time])))
        for axes, own in zip(panels, parts, strict=True)
    ]


def _four_points(rows: pd.DataFrame) -> list[Note]:
    count = rows["point"].nunique()
    note = Note("Of {count} points, four are shown, from the best to the worst.", count=count)
    return [note] if count > MOST_POINTS else []


def _draw_fill(axes: Axes, load: pd.DataFrame, end: float) -> None:
    """The height of the fill, continued as a dotted line: the curves assume that it stays."""
    x, height = time_axis(axes, load["time"]), load["value"].to_numpy()
    axes.fill_between(x, height, color=SAND, linewidth=0)
    axes.plot(x, height, color=EARTH)
    axes.plot([x[-1], end], [height[-1]] * 2, ":", color=EARTH)
