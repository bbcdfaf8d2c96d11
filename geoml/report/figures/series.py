"""Readings and forecasts through time."""

import numpy as np
import pandas as pd

from geoml.arrays import Floats
from geoml.messages import Note
from geoml.report.figures.canvas import (
    BLUE,
    COLOURS,
    Canvas,
    Plot,
    model_style,
    thin,
)
from geoml.report.figures.panel import GREY, Panel
from geoml.report.figures.predictions import MEASURED, draw_models, side_by_side
from geoml.report.language import Say
from geoml.report.score_tables import rmse_by
from geoml.report.target_results import TargetResults, first_seed, where

MOST_PANELS, MOST_TIMES = 4, 1000
DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64(0, "s")


def forecast(results: TargetResults, say: Say) -> Plot | None:
    if results.classes or not results.timed or results.main not in results.errors:
        return None
    numbers = side_by_side(results, first_seed(results.tested), ["point", "time"])
    canvas, panels = _by_point(results, say, numbers, "time")
    for panel, rows in panels:
        draw_models(canvas, panel, results, rows["x"], rows)
    caption = Note("The models over the test period, first seed.")
    if numbers["point"].nunique() > MOST_PANELS:
        caption = Note("The test period, first seed, at four points from the best to the worst.")
    return Plot("forecast", caption, canvas, numbers)


def record(results: TargetResults, say: Say) -> Plot | None:
    if results.classes or not results.timed or not results.at_full_horizon:
        return None
    rows = where(results.table("predictions", all_horizons=True), model=results.main)
    rows = first_seed(where(rows, horizon=1) if results.horizon else rows)
    if rows.empty:
        return None
    # With several origins, a reading is tested before it is trained on.
    rows = rows.sort_values("fold").drop_duplicates(["point", "time"])
    numbers = rows.sort_values(["point", "time"])[
        ["point", "time", "part", "measured", "predicted"]
    ]
    known = numbers["measured"].where(numbers["part"] != "test").groupby(numbers["point"])
    low, high = known.transform("min"), known.transform("max")
    numbers["scaled"] = (numbers["measured"] - low) / (high - low)
    canvas, panels = _by_point(results, say, numbers, "time")
    for panel, own in panels:
        tested = own["part"] == "test"
        canvas.plot(panel, own["x"], own["measured"], MEASURED, color=GREY, linewidth=1.8)
        for name, shown, colour in (
            (Note("Fit"), ~tested, COLOURS[1]),
            (Note("Test"), tested, BLUE),
        ):
            if shown.any():
                canvas.plot(
                    panel, own["x"], own["predicted"].where(shown), name, color=colour, lw=0.9
                )
    caption = Note(
        "The readings, with the fit and test predictions of {model}.", model=results.main
    )
    return Plot("record", caption, canvas, numbers)


def settlement_drift(results: TargetResults, say: Say) -> Plot | None:
    rows = results.table("settlement_drift")
    if rows.empty or not results.at_full_horizon or rows["final"].isna().all():
        return None
    numbers = rows[["point", "method", "cutoff", "final"]]
    known = numbers.groupby("point")["final"].transform("count") > 0
    canvas, panels = _by_point(results, say, numbers[known], "cutoff")
    for panel, own in panels:
        for place, (method, curve) in enumerate(own.groupby("method", sort=False)):
            if curve["final"].notna().any():
                style = model_style(place) | {"linewidth": 1}
                canvas.plot(panel, curve["x"], curve["final"], str(method), **style)
    caption = Note("The final value that each method gave from the readings up to each time.")
    return Plot("settlement_drift", caption, canvas, numbers)


def dam_parts(results: TargetResults, say: Say) -> Plot | None:
    rows = results.table("dam_parts")
    if rows.empty:
        return None
    point = rows["point"].iloc[0]
    own = thin(where(rows, point=point), MOST_TIMES)
    parts = {"water": Note("Water"), "temperature": Note("Temperature"), "ageing": Note("Ageing")}
    canvas = Canvas(say)
    x, label = time_axis(canvas.panel, own["time"])
    moved = own["measured"] - own["constant"]
    canvas.plot(canvas.panel, x, moved, Note("Measured, less the constant"), color=GREY, lw=0.8)
    for colour, (column, name) in zip(COLOURS, parts.items(), strict=False):
        canvas.plot(canvas.panel, x, own[column], name, color=colour)
    canvas.label(canvas.panel, label, results.label, point)
    caption = Note("The water, temperature and ageing parts of linear HST, fitted on all readings.")
    return Plot("dam_parts", caption, canvas, rows)


def _by_point(
    results: TargetResults, say: Say, rows: pd.DataFrame, time: str
) -> tuple[Canvas, list[tuple[Panel, pd.DataFrame]]]:
    """A labelled panel for each of a few points, and its rows, with their times as `x`."""
    points = pd.DataFrame(index=rows["point"].unique())
    if len(points) > MOST_PANELS and results.main in (rmse := rmse_by(results, "point")):
        points = points.assign(rmse=rmse[results.main]).sort_values("rmse")
    points = thin(points, MOST_PANELS)
    canvas = Canvas(say, len(points), height=175 if len(points) == 1 else 120)
    panels = []
    for panel, point in zip(canvas.panels, points.index, strict=True):
        own = thin(where(rows, point=point), MOST_TIMES // canvas.columns)
        x, label = time_axis(panel, own[time])
        canvas.label(panel, label, results.label, point)
        panels.append((panel, own.assign(x=x)))
    return canvas, panels


def time_axis(panel: Panel, times: pd.Series) -> tuple[Floats, Note]:
    """Times as days, and the axis's label. Dates get ticks on whole years, months or days."""
    if times.dtype.kind in "if":
        return times.to_numpy(float), Note("Elapsed days")
    dates = pd.to_datetime(times, format="ISO8601").to_numpy("datetime64[s]")
    for unit in "YMDhm":
        first, last = (end.astype(f"datetime64[{unit}]") for end in (dates.min(), dates.max()))
        if len(ticks := np.arange(first + 1, last + 1)) >= 2:
            break
    if unit in "hm":
        ticks = ticks.astype("datetime64[m]")
    labels = [str(tick).replace("T", " ") for tick in ticks]
    panel.x.ticks = dict(zip((ticks.astype("datetime64[s]") - EPOCH) / DAY, labels, strict=True))
    return (dates - EPOCH) / DAY, Note("Date")
