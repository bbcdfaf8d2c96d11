"""Predictions of a class against the true one."""

import numpy as np
import pandas as pd

from geoml.messages import Note
from geoml.report.figures.canvas import BLUE, COLOURS, INK, WIDTH, Canvas, Plot, thin
from geoml.report.figures.heat_map import MOST_CELLS, heat_map
from geoml.report.formatting import METRICS
from geoml.report.language import Say
from geoml.report.score_tables import BY_CLASS
from geoml.report.target_results import TargetResults, first_seed, where

TRUE, PREDICTED = Note("True class"), Note("Predicted class")


def confusion(results: TargetResults, say: Say) -> Plot | None:
    rows, names = _main_rows(results), results.class_names
    if rows.empty:
        return None
    counts = pd.crosstab(rows["measured"], rows["predicted"])
    counts = counts.reindex(index=names, columns=names, fill_value=0)
    canvas = heat_map(say, counts, "{:.0f}", "Blues", (0, counts.max(axis=None)), row_height=26)
    canvas.label(canvas.panel, PREDICTED, TRUE)
    caption = Note("Confusion matrix on test rows: {model}, first seed.", model=results.main)
    return Plot("confusion", caption, canvas, counts.stack().rename("count").reset_index())


def along_rows(results: TargetResults, say: Say) -> Plot | None:
    rows, names = _main_rows(results), results.class_names
    if rows.empty:
        return None
    numbers = thin(rows.sort_values("row")[["row", "measured", "predicted"]], 100)
    places = {name: place for place, name in enumerate(names)}
    x, size = np.arange(1, len(numbers) + 1), min(7, 380 / len(numbers))
    canvas = Canvas(say, height=max(90, 18 * len(names)))
    for column, name, style in (
        ("measured", TRUE, {"color": INK, "markerfacecolor": "none", "markersize": size}),
        ("predicted", PREDICTED, {"color": BLUE, "markeredgewidth": 0, "markersize": 0.6 * size}),
    ):
        y = numbers[column].map(places)
        canvas.plot(canvas.panel, x, y, name, linestyle="", marker="o", **style)
    canvas.name_rows(names)
    canvas.panel.x.whole = True
    canvas.label(canvas.panel, Note("Test row, in file order"), results.label)
    caption = Note(
        "Classes along the test rows: {model}, first seed. An empty ring is a miss.",
        model=results.main,
    )
    return Plot("test_rows", caption, canvas, numbers)


def class_scores(results: TargetResults, say: Say) -> Plot | None:
    if _main_rows(results).empty:
        return None
    names = results.class_names
    summary = where(results.table("summary"), model=results.main, point="")
    table = summary.pivot(index="class", columns="metric", values="mean")
    table = 100 * table.reindex(index=names, columns=BY_CLASS)
    canvas = Canvas(say, height=140)
    for place, metric in enumerate(BY_CLASS):
        x = np.arange(len(names)) + 0.26 * (place - 1)
        bars = canvas.axes.bar(x, table[metric], 0.24, color=COLOURS[place])
        canvas.key(bars[0], METRICS[metric])
    canvas.name_columns(canvas.panel, names, WIDTH - 90)
    canvas.axes.set_ylim(0, 100)
    canvas.label(canvas.panel, results.label, Note("Score (%)"))
    caption = Note("Test scores by class: {model}, mean over seeds.", model=results.main)
    return Plot("class_scores", caption, canvas, table.reset_index())


def _main_rows(results: TargetResults) -> pd.DataFrame:
    if not 0 < len(results.class_names) <= MOST_CELLS:
        return pd.DataFrame()
    return first_seed(where(results.tested, model=results.main))
