"""Figures of lines: a search's progress, and predictions along the rows or through time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateFormatter, AutoDateLocator

from geoml.messages import Note
from geoml.report.figures import drives, scores
from geoml.report.figures.canvas import BLUE, thin
from geoml.report.figures.predictions import MEASURED
from geoml.report.formatting import Text, with_unit
from geoml.report.paper.figures.easel import Drawing, Easel, model_style, staggered
from geoml.report.paper.figures.predictions import FAR, by_model
from geoml.report.paper.settings import model_settings
from geoml.report.score_tables import fewer_rows, rmse_by
from geoml.report.target_results import TargetResults

MOST_POINTS, MOST_ROWS = 4, 1000
SHOWN = ["point", "row", "time", "measured", "predicted", "lower", "upper"]


def convergence(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if not (plot := scores.convergence(results, easel.say)):
        return
    axes = easel.plain(Note("Evaluations"), Note("Best fitness (scaled MSE)"))
    curves, keys = dict(list(plot.numbers.groupby("model"))), []
    for place, model in enumerate(results.models()):
        if (curve := curves.get(model)) is not None:
            # A search of a few evaluations is too short a line for spaced markers.
            brief = (
                curve["evaluations"].max() < 0.25 * plot.numbers["evaluations"].max()
                or len(curve) < 3
            )
            style = (
                model_style(place) | {"markevery": [-1]} if brief else staggered(place, len(curves))
            )
            keys.append((axes.plot(curve["evaluations"], curve["fitness"], **style)[0], model))
    axes.xaxis.set_major_locator(easel.ticks(0.7 * easel.width, whole=True))
    easel.legend(figure := axes.figure, keys)
    caption = Note(
        "Convergence of the searches, as the median over fits. Fitness is no test score."
    )
    optimizers = [model.parts.get("optimizer", {}) for model in model_settings(results.run)]
    mixed = {"train", "validation"} <= {optimizer.get("fitness") for optimizer in optimizers}
    remark = Note("A fitness on training rows cannot be compared with one by validation.")
    yield Drawing("convergence", figure, plot.numbers, caption, [remark] if mixed else [])


def by_horizon(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    table = rmse_by(results, "horizon").sort_index()
    if len(table) < 2 or not results.at_full_horizon:
        return
    axes = easel.plain(Note("Steps ahead"), Note("RMSE of {target}", target=results.label))
    keys = []
    for place, model in enumerate(results.models()):
        if model in table:
            style = model_style(place) if len(table) <= 15 else staggered(place, table.shape[1])
            keys.append((axes.plot(table.index, table[model], **style)[0], model))
    remarks, reach = fewer_rows(results.incomplete), FAR * table.max().median()
    if 0 < reach < table.max(axis=None):
        axes.set_ylim(top=reach)
        remarks.append(Note("Some errors lie off the scale."))
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(easel.ticks(0.7 * easel.width, whole=True))
    easel.legend(figure := axes.figure, keys)
    yield Drawing(
        "horizons", figure, table.reset_index(), Note("Test scores by steps ahead."), remarks
    )


def along_rows(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if results.timed or "along" in results.tested or (rows := _main_rows(results)).empty:
        return
    rows = rows.loc[
        results.errors[results.main].loc[rows.index].sort_values("order", kind="stable").index
    ]
    shown = thin(rows.assign(position=np.arange(1, len(rows) + 1)), MOST_ROWS)
    axes = easel.plain(Note("Test row"), results.label)
    axes.xaxis.set_major_locator(easel.ticks(0.7 * easel.width, whole=True))
    keys = _draw_main(axes, shown["position"], shown, results)
    easel.legend(figure := axes.figure, keys)
    caption = Note(
        "Measured values and the predictions of {model} along the test rows of the first seed.",
        model=results.main,
    )
    remarks = [
        Note("{shown} evenly spaced rows of {count} are shown.", shown=len(shown), count=len(rows))
    ]
    yield Drawing("test_rows", figure, shown, caption, remarks if len(shown) < len(rows) else [])


def along_drive(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if not (plot := drives.drive(results, easel.say)):
        return
    data, rings = results.run.info["data"], dict(list(plot.numbers.groupby("drive", sort=False)))
    titles = [Note("Drive {name}", name=str(name)) if len(rings) > 1 else "" for name in rings]
    x, waiting = with_unit(data["along"], data["units"]), list(rings.values())
    height = max(0.25 * easel.width, 11 * easel.line)
    for figure, panels in easel.grids(titles, x, results.label, easel.width, height):
        shown, waiting = waiting[: len(panels)], waiting[len(panels) :]
        for axes, own in zip(panels, shown, strict=True):
            own = own.sort_values("along")
            keys = _draw_main(axes, own["along"], own, results)
        easel.legend(figure, keys)
        yield Drawing("drive", figure, pd.concat(shown), plot.caption)


def forecast(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if not results.timed or (rows := _main_rows(results)).empty:
        return
    rows = rows.drop_duplicates(["point", "time"], keep="last").sort_values("time")
    errors = ((rows["predicted"] - rows["measured"]) ** 2).groupby(rows["point"]).mean()
    waiting = list(thin(errors.sort_values().to_frame(), MOST_POINTS).index)
    remarks = (
        [Note("Of {count} points, four are shown, from the best to the worst.", count=len(errors))]
        if len(errors) > MOST_POINTS
        else []
    )
    dated = rows["time"].dtype.kind not in "if"
    x, narrowest = Note("Date") if dated else Note("Elapsed days"), 20 * easel.line
    pitch = easel.width / easel.columns(len(waiting), narrowest)
    height = max(0.42 * pitch, 11 * easel.line)
    for figure, panels in easel.grids(list(waiting), x, results.label, narrowest, height):
        shown, waiting = waiting[: len(panels)], waiting[len(panels) :]
        for axes, point in zip(panels, shown, strict=True):
            own = rows[rows["point"] == point]
            times = pd.to_datetime(own["time"], format="ISO8601") if dated else own["time"]
            keys = _draw_main(axes, times, own, results)
            if dated:
                _date_ticks(axes, easel, pitch)
        easel.legend(figure, keys)
        caption = Note(
            "Measured values and the predictions of {model} over the test period, first seed.",
            model=results.main,
        )
        yield Drawing("forecast", figure, rows[rows["point"].isin(shown)], caption, remarks)


def _date_ticks(axes: Axes, easel: Easel, pitch: float) -> None:
    """Dates in figures, which read the same in every language."""
    locator = AutoDateLocator(minticks=2)
    axes.xaxis.set_major_locator(locator)
    start, end = axes.get_xlim()
    places = [place for place in locator() if start <= place <= end]
    labels = AutoDateFormatter(locator).format_ticks(places)
    room = (pitch - 6 * easel.line) // (max(map(easel.measure, labels), default=0) + easel.line)
    every = max(1, int(np.ceil(len(places) / max(room, 1))))
    axes.set_xticks(places[::every], labels[::every])


def _main_rows(results: TargetResults) -> pd.DataFrame:
    return (
        pd.DataFrame()
        if results.classes
        else by_model(results).get(results.main, pd.DataFrame()).filter(SHOWN)
    )


def _draw_main(
    axes: Axes, x: pd.Series, rows: pd.DataFrame, results: TargetResults
) -> list[tuple[Any, Text]]:
    """Returns the legend's entries."""
    dots: dict[str, Any] = {
        "marker": "o",
        "markersize": 2.6 if len(rows) < 100 else 1.8,
        "markeredgewidth": 0.5,
        "markerfacecolor": "white",
    }
    keys: list[tuple[Any, Text]] = [
        (
            axes.plot(x, rows["measured"], linestyle="", color="black", zorder=3, **dots)[0],
            MEASURED,
        ),
        (axes.plot(x, rows["predicted"], color=BLUE, linewidth=0.9)[0], results.main),
    ]
    if rows["upper"].notna().any():
        band = axes.fill_between(x, rows["lower"], rows["upper"], color="#cfe3f1", linewidth=0)
        keys.append((band, Note("{level:g}% interval", level=100 * results.run.info["interval"])))
    return keys
