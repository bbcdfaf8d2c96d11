"""Predictions of a number against what was measured."""

from typing import Any

import numpy as np
import pandas as pd

from geoml.messages import Note
from geoml.report.figures.canvas import BLUE, INK, Canvas, Plot, model_style, thin
from geoml.report.figures.panel import GREY, Panel
from geoml.report.language import Say
from geoml.report.target_results import TargetResults, first_seed, where

MOST_DOTS = 600
MOST_MARKED = 60  # more rows than this in a line leave no room for markers
MEASURED = Note("Measured")
SHOWN = ["part", "point", "row", "measured", "predicted"]


def predicted_measured(results: TargetResults, say: Say) -> Plot | None:
    test = _main_rows(results)
    if test.empty:
        return None
    train = where(results.table("predictions"), model=results.main, part="train")
    train = thin(where(train, seed=test["seed"].iloc[0], fold=test["fold"].iloc[0]), MOST_DOTS)
    numbers = pd.concat([train, test])[SHOWN]
    values = numbers[["measured", "predicted"]].to_numpy()
    ends = np.nanmin(values), np.nanmax(values)
    canvas = Canvas(say, height=220)
    canvas.plot(canvas.panel, ends, ends, Note("Exact"), color=INK, linewidth=0.7)
    for rows, name, colour in ((train, Note("Training"), GREY), (test, Note("Test"), BLUE)):
        if not rows.empty:
            canvas.plot(canvas.panel, rows["measured"], rows["predicted"], name, **_dots(colour))
    canvas.label(canvas.panel, Note("Measured {target}", target=results.label), _predicted(results))
    caption = Note("Predicted against measured: {model}, first seed.", model=results.main)
    return Plot("predicted_measured", caption, canvas, numbers)


def residuals(results: TargetResults, say: Say) -> Plot | None:
    test = _main_rows(results)
    if test.empty:
        return None
    numbers = test[SHOWN].assign(error=test["predicted"] - test["measured"])
    canvas = Canvas(say, height=150)
    canvas.axes.axhline(0, color=INK, linewidth=0.7)
    canvas.axes.plot(numbers["predicted"].to_numpy(), numbers["error"].to_numpy(), **_dots(BLUE))
    canvas.label(canvas.panel, _predicted(results), Note("Error in {target}", target=results.label))
    caption = Note(
        "Test errors, predicted minus measured: {model}, first seed.", model=results.main
    )
    return Plot("residuals", caption, canvas, numbers)


def along_rows(results: TargetResults, say: Say) -> Plot | None:
    if results.classes or results.timed or results.main not in results.errors:
        return None
    numbers = thin(side_by_side(results, first_seed(results.tested), ["point", "row"]), 300)
    numbers.insert(0, "position", np.arange(1, len(numbers) + 1))
    canvas = Canvas(say)
    draw_models(canvas, canvas.panel, results, numbers["position"], numbers)
    canvas.panel.x.whole = True
    canvas.label(canvas.panel, Note("Test row, in file order"), results.label)
    return Plot("test_rows", Note("The models along the test rows, first seed."), canvas, numbers)


def side_by_side(results: TargetResults, rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The main model's rows, with its interval and a column for each model worth drawing."""
    rows = rows.drop_duplicates(["model", *keys], keep="last").set_index(keys)
    table = where(rows, model=results.main).filter(["measured", "lower", "upper"])
    for model in results.rivals():
        table[_column(model)] = where(rows, model=model)["predicted"]
    return table.dropna(axis=1, how="all").sort_index().reset_index()


def draw_models(
    canvas: Canvas, panel: Panel, results: TargetResults, x: pd.Series, table: pd.DataFrame
) -> None:
    """Draw what `side_by_side` made."""
    marked = len(table) <= MOST_MARKED // canvas.columns
    style = {"marker": "o" if marked else "", "markerfacecolor": "white", "zorder": 4}
    canvas.plot(panel, x, table["measured"], MEASURED, color=INK, linewidth=0.9, **style)
    for place, model in enumerate(results.models()):
        if _column(model) in table:
            canvas.plot(panel, x, table[_column(model)], model, **model_style(place, marked))
    if "lower" in table:
        band = panel.axes.fill_between(
            x, table["lower"], table["upper"], color=BLUE, alpha=0.15, lw=0
        )
        canvas.key(band, Note("{level:g}% interval", level=100 * results.run.info["interval"]))
    canvas.focus(panel, table.filter(["measured", "lower", "upper", _column(results.main)]))


def _column(model: str) -> str:
    return f"predicted by {model}"


def _main_rows(results: TargetResults) -> pd.DataFrame:
    if results.classes:
        return pd.DataFrame()
    return thin(first_seed(where(results.tested, model=results.main)), MOST_DOTS)


def _predicted(results: TargetResults) -> Note:
    return Note("Predicted {target}", target=results.label)


def _dots(colour: str) -> dict[str, Any]:
    return {"linestyle": "", "marker": "o", "color": colour, "markeredgewidth": 0, "markersize": 4}
