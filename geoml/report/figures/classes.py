"""Predictions of a class against the true one."""

import numpy as np
import pandas as pd

from geoml.messages import Note
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.predictions import TEST_ROW, models_in_panels, thinning
from geoml.report.figures.style import BLUE, COLOURS, DOTS, GUIDE, INK, Style
from geoml.report.formatting import METRICS
from geoml.report.score_tables import BY_CLASS, RATES, roc_curves
from geoml.report.target_results import TargetResults, thin, where

MOST_CLASSES = 15  # more leave no room for their names and numbers
TRUE, PREDICTED = Note("True class"), Note("Predicted class")


def confusion(results: TargetResults, style: Style) -> Plots:
    names, canvas = results.class_names, Canvas(style)
    if len(names) > MOST_CLASSES:
        yield Note("No confusion matrices: there are over {count} classes.", count=MOST_CLASSES)
    elif models := models_in_panels(results, style):
        pairs = pd.MultiIndex.from_product([list(models), names, names])
        rows = pd.concat(models.values())[["model", "measured", "predicted"]]
        counts = rows.value_counts().reindex(pairs, fill_value=0).rename_axis(list(rows))
        tables = {model: counts[model].unstack().loc[names, names] for model in models}
        canvas.matrices(tables, "{:.0f}", PREDICTED, TRUE, cmap="Blues", vmin=0, vmax=counts.max())
        caption = Note("True against predicted classes on the test rows of the first seed.")
        yield Plot("confusion", canvas, counts.reset_index(), caption)


def test_rows(results: TargetResults, style: Style) -> Plots:
    if len(names := results.class_names) > MOST_CLASSES:
        return
    rows = results.first_seed[results.main].sort_values("row")[["row", "measured", "predicted"]]
    numbers, canvas = thin(rows, 100), Canvas(style)
    axes = canvas.rows(names, TEST_ROW, pitch=2)
    x, size = np.arange(1, len(numbers) + 1), min(7, canvas.panel_size[0] / len(numbers))
    true, predicted = (numbers[column].map(names.index) for column in ("measured", "predicted"))
    rings = {"linestyle": "", "marker": "o", "markerfacecolor": "none"}
    canvas.plot(axes, x, true, TRUE, color=INK, markersize=size, **rings)
    canvas.plot(axes, x, predicted, PREDICTED, color=BLUE, markersize=0.6 * size, **DOTS)
    axes.locator_params("x", integer=True)
    caption = Note(
        "Classes along the test rows: {model}, first seed. An empty ring is a miss.",
        model=results.main,
    )
    yield Plot("test_rows", canvas, numbers, caption, thinning(numbers, rows))


def class_scores(results: TargetResults, style: Style) -> Plots:
    if len(names := results.class_names) > MOST_CLASSES:
        return
    summary = where(results.table("summary"), model=results.main, point="")
    table = summary.pivot(index="class", columns="metric", values="mean")
    table, canvas = 100 * table.reindex(index=names, columns=BY_CLASS), Canvas(style)
    axes = canvas.rows(names, Note("Score (%)"), pitch=2.8)
    for place, metric in enumerate(BY_CLASS):
        y = np.arange(len(names)) + 0.26 * (place - 1)
        hatch = ("", "////", "....")[place] if style.for_print else None
        bars = axes.barh(y, table[metric], 0.24, color=COLOURS[place], hatch=hatch)
        canvas.key(bars[0], METRICS[metric])
    axes.set_xlim(0, 100)
    caption = Note("Test scores by class: {model}, mean over seeds.", model=results.main)
    yield Plot("class_scores", canvas, table.reset_index(), caption)


def roc(results: TargetResults, style: Style) -> Plots:
    if (numbers := roc_curves(results)).empty:
        yield Note(
            "No ROC curves: they need class probabilities, which `interval: none` turns off."
        )
        return
    classes, canvas = dict(list(numbers.groupby("class", sort=False))), Canvas(style)
    titles = [Note("Class {name}", name=str(name)) for name in classes]
    x, y = Note("False positive rate"), Note("True positive rate")
    two_abreast = max(11, 0.34 * style.width / style.line)  # the curves are too many for three
    panels, models = canvas.panels(titles, x, y, narrowest=two_abreast), results.models()
    for axes, curves in zip(panels, classes.values(), strict=True):
        axes.plot([0, 1], [0, 1], **GUIDE)
        for model, curve in curves.groupby("model", sort=False):
            look = style.smooth_curve(models.index(str(model)), len(models))
            canvas.plot(axes, curve[RATES[0]], curve[RATES[1]], str(model), **look)
    caption = Note("ROC curves of each class against the rest, on the test rows of the first seed.")
    yield Plot("roc", canvas, numbers, caption)
