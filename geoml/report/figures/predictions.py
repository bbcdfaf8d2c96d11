"""Predictions of a number against what was measured."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from geoml.evaluation.metrics import regression_metrics
from geoml.messages import Note
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.style import BLUE, DOTS, GUIDE, INK, PALE_BLUE, Style
from geoml.report.formatting import METRICS, POOLED, Text, score
from geoml.report.score_tables import fewer_rows
from geoml.report.target_results import TargetResults, in_sets, prediction_column, thin, where
from geoml.scaling import spans_decades

MOST_DOTS = 600  # of one set on the page
MOST_VECTOR_DOTS = 2000  # more are printed as a picture, or the files would be slow to open
FAR = 3  # a model that goes this many times further than the others would flatten them
MARKER_ROOM = 7  # points along a line that each marker needs
MEASURED, TEST_ROW = Note("Measured"), Note("Test row, in file order")
SHOWN = ["model", "part", "point", "row", "measured", "predicted"]
VALUES = ["measured", "predicted"]


def test_rows(results: TargetResults, style: Style) -> Plots:
    rows = results.side_by_side(["point", "row"])
    rows.insert(0, "position", np.arange(1, len(rows) + 1))
    numbers = thin(rows, 1000 if style.for_print else 300)
    caption = Note("Measured and predicted values along the test rows of the first seed.")
    for suffix, models in in_sets(results.drawn_rivals()).items():
        axes = (canvas := Canvas(style)).axes(TEST_ROW, results.label)
        draw_models(canvas, axes, results, models, numbers["position"], numbers)
        axes.locator_params("x", integer=True)
        yield Plot(f"test_rows{suffix}", canvas, numbers, caption, thinning(numbers, rows))


def predicted_measured(results: TargetResults, style: Style) -> Plots:
    """The main model's training rows beside its test rows."""
    tested = results.first_seed[results.main]
    fit = where(results.table("predictions"), **tested.iloc[0][["model", "seed", "fold"]])
    parts = {Note("Training"): fit[fit["part"] != "test"], Note("Test"): tested}
    caption = Note(
        "Predicted against measured values of {model} in the first seed.", model=results.main
    )
    panels: dict[Text, pd.DataFrame] = {name: rows for name, rows in parts.items() if len(rows)}
    yield _scatter("predicted_measured", results, style, panels, caption)


def predicted_by_model(results: TargetResults, style: Style) -> Plots:
    caption = Note("Predicted against measured values on the test rows of the first seed.")
    yield _scatter("predicted_by_model", results, style, dict(results.first_seed.items()), caption)


def _scatter(
    name: str, results: TargetResults, style: Style, parts: dict[Text, pd.DataFrame], caption: Note
) -> Plot:
    """A panel for each part, with the scores of the very dots that it shows."""
    canvas = Canvas(style)
    drawn = [rows if style.for_print else thin(rows, MOST_DOTS) for rows in parts.values()]
    abreast = len(parts) if len(parts) <= 3 else math.ceil(math.sqrt(len(parts)))
    narrowest = max(10.5, style.width / style.line / (abreast + 0.5))
    x = Note("Measured {target}", target=results.label)
    panels = canvas.panels(list(parts), x, _predicted(results), narrowest=narrowest)
    # The panels share one scale, which a model that runs away widens only for itself.
    numbers = pd.concat(drawn)[SHOWN]
    usual = [
        own[VALUES] for own in drawn if np.ptp(own[VALUES]) <= FAR * np.ptp(numbers["measured"])
    ]
    for axes, rows in zip(panels, drawn, strict=True):
        many = len(rows) > MOST_VECTOR_DOTS
        axes.plot(*rows[VALUES].to_numpy().T, color=BLUE, alpha=0.75, rasterized=many, **DOTS)
        _square_scale(axes, np.concatenate([rows[VALUES], *usual]))
        text = "\n".join(_scores(rows, style)).replace("-", "−")
        axes.text(
            0.04, 0.96, text, transform=axes.transAxes, va="top", size="small", in_layout=False
        )
    remarks = [
        Note("The dashed line is exact agreement, and the scores are those of the dots shown."),
        *thinning(numbers, pd.concat(parts.values())),
        *[POOLED] * (numbers["point"].nunique() > 1),
        *fewer_rows(model for model in results.incomplete if model in parts),
        *results.remarks,
    ]
    return Plot(name, canvas, numbers, caption, remarks)


def residuals(results: TargetResults, style: Style) -> Plots:
    rows = _with_errors(results.first_seed[results.main])
    numbers, canvas = rows if style.for_print else thin(rows, MOST_DOTS), Canvas(style)
    axes = canvas.axes(_predicted(results), _error(results), height=13)
    axes.axhline(0, **GUIDE)
    x, y = numbers[["predicted", "error"]].to_numpy().T
    axes.plot(x, y, color=BLUE, alpha=0.75, rasterized=len(x) > MOST_VECTOR_DOTS, **DOTS)
    caption = Note(
        "Test errors, predicted minus measured: {model}, first seed.", model=results.main
    )
    yield Plot("residuals", canvas, numbers, caption, [*thinning(numbers, rows), *results.remarks])


def error_distributions(results: TargetResults, style: Style) -> Plots:
    numbers, canvas = _with_errors(pd.concat(results.first_seed.values())), Canvas(style)
    errors = [own.to_numpy() for _, own in numbers.groupby("model", sort=False)["error"]]
    axes = canvas.rows(list(results.first_seed), _error(results), pitch=1.9)
    axes.axvline(0, **GUIDE)
    fine = {"linewidth": 0.6}
    axes.boxplot(
        errors,
        positions=range(len(errors)),
        orientation="horizontal",
        whis=(5, 95),
        widths=0.6,
        manage_ticks=False,
        patch_artist=True,
        boxprops=fine | {"facecolor": PALE_BLUE},
        whiskerprops=fine,
        capprops=fine,
        medianprops={"color": INK},
        flierprops={"markersize": 2, "markeredgewidth": 0.35, "markeredgecolor": "0.3"},
    )
    usual = np.median([np.abs(own).max() for own in errors])
    canvas.focus(axes, [-usual, usual], "x")
    caption = Note(
        "Test errors, predicted minus measured, in the first seed. A box holds the middle half of "
        "them, with the median; its whiskers hold 90%."
    )
    yield Plot("error_distributions", canvas, numbers, caption, fewer_rows(results.incomplete))


def draw_models(
    canvas: Canvas,
    axes: Axes,
    results: TargetResults,
    models: list[str],
    x: Any,
    table: pd.DataFrame,
) -> None:
    """Draw these models from the table that `TargetResults.side_by_side` made."""
    crowded = len(table) * MARKER_ROOM > canvas.panel_size[0]
    marks: dict[str, Any] = {"marker": ""} if crowded else {}
    look = {"color": INK, "linewidth": 0.8, "marker": "o", "markerfacecolor": "white", "zorder": 4}
    canvas.plot(axes, x, table["measured"], MEASURED, **look | marks)
    for model in models:
        look = canvas.style.curve(results.models().index(model), **marks)
        canvas.plot(axes, x, table[prediction_column(model)], model, **look)
    draw_interval(canvas, axes, results, x, table)
    canvas.focus(axes, table[["measured", "lower", "upper", prediction_column(results.main)]])


def draw_interval(
    canvas: Canvas, axes: Axes, results: TargetResults, x: Any, rows: pd.DataFrame
) -> None:
    if rows["upper"].notna().any():
        band = axes.fill_between(x, rows["lower"], rows["upper"], color=PALE_BLUE, linewidth=0)
        canvas.key(band, Note("{level:g}% interval", level=100 * results.run.info["interval"]))


def thinning(shown: pd.DataFrame, rows: pd.DataFrame) -> list[Note]:
    """A remark for the caption, if only some of the rows are drawn."""
    note = Note(
        "{shown} evenly spaced rows of {count} are shown.", shown=len(shown), count=len(rows)
    )
    return [note] if len(shown) < len(rows) else []


def _square_scale(axes: Axes, values: np.ndarray) -> None:
    low, high = np.nanmin(values), np.nanmax(values)
    margin = 0.05 * ((high - low) or 1)
    ends = low - margin, high + margin
    if low > 0 and spans_decades(values[:, 0]):
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
        ends = low / 2, high * 2
    axes.plot(ends, ends, **GUIDE)
    axes.set(xlim=ends, ylim=ends)


def _scores(rows: pd.DataFrame, style: Style) -> list[str]:
    def of(own: pd.DataFrame) -> dict[str, float]:
        return regression_metrics(*own[VALUES].to_numpy(float).T)

    scores, by_point = of(rows), pd.Series([of(own)["r2"] for _, own in rows.groupby("point")])
    scores["r2_by_point"] = by_point.median()
    metrics = ["r2", *["r2_by_point"] * (len(by_point) > 1), "rmse"]
    names = (style.say(METRICS[metric]).replace("R2", "R²") for metric in metrics)
    values = (style.say(score(metric, scores[metric])) for metric in metrics)
    return [*map("{} = {}".format, names, values), f"n = {len(rows)}"]


def _with_errors(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[SHOWN].assign(error=rows["predicted"] - rows["measured"])


def _predicted(results: TargetResults) -> Note:
    return Note("Predicted {target}", target=results.label)


def _error(results: TargetResults) -> Note:
    return Note("Error in {target}", target=results.label)
