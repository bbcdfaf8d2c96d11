"""Predictions of a number against what was measured."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from geoml.messages import Note
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.style import BLUE, DOTS, GUIDE, INK, PALE_BLUE, Style
from geoml.report.formatting import score
from geoml.report.score_tables import fewer_rows
from geoml.report.target_results import TargetResults, thin, where

MOST_DOTS = 600  # of one set on the page
MOST_VECTOR_DOTS = 2000  # more are printed as a picture, or the files would be slow to open
FAR = 3  # a model that goes this many times further than the others would flatten them
MARKER_ROOM = 7  # points along a line that each marker needs
MEASURED, TEST_ROW = Note("Measured"), Note("Test row, in file order")
SHOWN = ["model", "part", "point", "row", "measured", "predicted"]
VALUES = ["measured", "predicted"]


def test_rows(results: TargetResults, style: Style) -> Plots:
    rows = side_by_side(results, style, ["point", "row"])
    rows.insert(0, "position", np.arange(1, len(rows) + 1))
    numbers, canvas = thin(rows, 1000 if style.for_print else 300), Canvas(style)
    axes = canvas.axes(TEST_ROW, results.label)
    draw_models(canvas, axes, results, numbers["position"], numbers)
    axes.locator_params("x", integer=True)
    caption = Note("Measured and predicted values along the test rows of the first seed.")
    yield Plot("test_rows", canvas, numbers, caption, thinning(numbers, rows))


def predicted_measured(results: TargetResults, style: Style) -> Plots:
    if not (models := models_in_panels(results, style)):
        return
    canvas, drawn = Canvas(style), []
    abreast = len(models) if len(models) <= 3 else math.ceil(math.sqrt(len(models)))
    narrowest = max(10.5, style.width / style.line / (abreast + 0.5))
    x = Note("Measured {target}", target=results.label)
    panels = canvas.panels(list(models), x, _predicted(results), narrowest=narrowest)
    # The panels share one scale, which a model that runs away widens only for itself.
    reach = FAR * np.ptp(results.tested["measured"])
    values = [rows[VALUES].to_numpy() for rows in models.values()]
    usual = [own for own in values if np.ptp(own) <= reach]
    for axes, (model, tested) in zip(panels, models.items(), strict=True):
        fit = tested.iloc[0][["model", "seed", "fold"]]
        train = thin(where(results.table("predictions"), part="train", **fit), MOST_DOTS)
        test = tested if style.for_print else thin(tested, MOST_DOTS)
        for rows, name, colour in (train, Note("Training"), "0.8"), (test, Note("Test"), BLUE):
            if not rows.empty:
                look = DOTS | {"color": colour, "rasterized": len(rows) > MOST_VECTOR_DOTS}
                canvas.plot(axes, rows["measured"], rows["predicted"], name, alpha=0.75, **look)
        drawn.append(pd.concat([train, test])[SHOWN])
        _square_scale(axes, np.concatenate([drawn[-1][VALUES], *usual]))
        _write_scores(axes, results, model, style)
    caption = Note(
        "Predicted against measured values in the first seed. The dashed line is exact "
        "agreement. The scores are those of the test rows of all seeds."
    )
    yield Plot("predicted_measured", canvas, pd.concat(drawn), caption, score_cautions(results))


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
    yield Plot("residuals", canvas, numbers, caption, thinning(numbers, rows))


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


def models_in_panels(results: TargetResults, style: Style) -> dict[str, pd.DataFrame]:
    """The test rows of each model that gets a panel: all in print, and the main one on the page."""
    shown = results.models() if style.for_print else [results.main]
    return {model: rows for model, rows in results.first_seed.items() if model in shown}


def side_by_side(results: TargetResults, style: Style, keys: list[str]) -> pd.DataFrame:
    """The main model's test rows and interval. On the page, its rivals get a column each too."""
    models = {
        model: rows.drop_duplicates(keys, keep="last").set_index(keys)
        for model, rows in results.first_seed.items()
        if model in ([results.main] if style.for_print else results.rivals())
    }
    predicted = {_column(model): rows["predicted"] for model, rows in models.items()}
    table = models[results.main][["measured", "lower", "upper"]].assign(**predicted)
    return table.sort_index().reset_index()


def draw_models(
    canvas: Canvas, axes: Axes, results: TargetResults, x: Any, table: pd.DataFrame
) -> None:
    """Draw the table that `side_by_side` made."""
    crowded = len(table) * MARKER_ROOM > canvas.panel_size[0]
    marks: dict[str, Any] = {"marker": ""} if crowded else {}
    look = {"color": INK, "linewidth": 0.8, "marker": "o", "markerfacecolor": "white", "zorder": 4}
    canvas.plot(axes, x, table["measured"], MEASURED, **look | marks)
    for place, model in enumerate(results.models()):
        if (predicted := table.get(_column(model))) is not None:
            canvas.plot(axes, x, predicted, model, **canvas.style.curve(place, **marks))
    draw_interval(canvas, axes, results, x, table)
    canvas.focus(axes, table[["measured", "lower", "upper", _column(results.main)]])


def draw_interval(
    canvas: Canvas, axes: Axes, results: TargetResults, x: Any, rows: pd.DataFrame
) -> None:
    if rows["upper"].notna().any():
        band = axes.fill_between(x, rows["lower"], rows["upper"], color=PALE_BLUE, linewidth=0)
        canvas.key(band, Note("{level:g}% interval", level=100 * results.run.info["interval"]))


def score_cautions(results: TargetResults) -> list[Note]:
    """What a reader must know of scores that are taken over all test rows."""
    pooled = Note("All points are pooled, so the gaps between them flatter R² and the correlation.")
    return [pooled] * (results.tested["point"].nunique() > 1) + fewer_rows(results.incomplete)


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
    axes.plot(ends, ends, **GUIDE)
    axes.set(xlim=ends, ylim=ends)


def _write_scores(axes: Axes, results: TargetResults, model: str, style: Style) -> None:
    lines = (
        f"{name} = {style.say(score(metric, results.scores[model, metric]['mean']))}"
        for metric, name in (("r2", "R²"), ("rmse", "RMSE"))
    )
    text = "\n".join(lines).replace("-", "−")
    axes.text(0.04, 0.96, text, transform=axes.transAxes, va="top", size="small", in_layout=False)


def _with_errors(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[SHOWN].assign(error=rows["predicted"] - rows["measured"])


def _column(model: str) -> str:
    return f"predicted by {model}"


def _predicted(results: TargetResults) -> Note:
    return Note("Predicted {target}", target=results.label)


def _error(results: TargetResults) -> Note:
    return Note("Error in {target}", target=results.label)
