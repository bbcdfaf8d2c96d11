"""Predictions of a class against the true one."""

import numpy as np
import pandas as pd

from geoml.messages import Note
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.predictions import TEST_ROW, thinning
from geoml.report.figures.style import BLUE, COLOURS, DOTS, GUIDE, INK, Style
from geoml.report.formatting import METRICS
from geoml.report.score_tables import BY_CLASS, RATES, roc_curves
from geoml.report.target_results import TargetResults, in_sets, thin, where

MOST_CLASSES = 15  # more leave no room for their names and numbers
TRUE, PREDICTED = Note("True class"), Note("Predicted class")


def confusion(results: TargetResults, style: Style) -> Plots:
    names, canvas = results.class_names, Canvas(style)
    if len(names) > MOST_CLASSES:
        yield Note("No confusion matrices: there are over {count} classes.", count=MOST_CLASSES)
    elif models := [m for m in results.first_seed if style.for_print or m == results.main]:
        pairs = pd.MultiIndex.from_product([models, names, names])
        rows = pd.concat(results.first_seed.values())[["model", "measured", "predicted"]]
        counts = rows.value_counts().reindex(pairs, fill_value=0).rename_axis(list(rows))
        named = {"index": results.labels.name, "columns": results.labels.name}
        tables = {m: counts[m].unstack().loc[names, names].rename(**named) for m in models}
        canvas.matrices(tables, "{:.0f}", PREDICTED, TRUE, cmap="Blues", vmin=0, vmax=counts.max())
        caption = Note("True against predicted classes on the test rows of the first seed.")
        yield Plot("confusion", canvas, counts.reset_index(), caption)


def test_rows(results: TargetResults, style: Style) -> Plots:
    if len(names := results.class_names) > MOST_CLASSES:
        return
    rows = results.first_seed[results.main].sort_values("row")[["row", "measured", "predicted"]]
    numbers, canvas = thin(rows, 100), Canvas(style)
    axes = canvas.rows(list(map(results.labels.name, names)), TEST_ROW, pitch=2)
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
    axes = canvas.rows(list(map(results.labels.name, names)), Note("Score (%)"), pitch=2.8)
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
    x, y = Note("False positive rate"), Note("True positive rate")
    caption = Note("ROC curves of each class against the rest, on the test rows of the first seed.")
    names = list(numbers["class"].unique())
    titles = [Note("Class {name}", name=results.labels.name(name)) for name in names]
    two_abreast = max(11, 0.34 * style.width / style.line)  # the curves are too many for three
    for suffix, models in in_sets(list(numbers["model"].unique())).items():
        panels = (canvas := Canvas(style)).panels(titles, x, y, narrowest=two_abreast)
        for axes, name in zip(panels, names, strict=True):
            axes.plot([0, 1], [0, 1], **GUIDE)
            for model in models:
                curve = where(numbers, model=model, **{"class": name})
                look = style.smooth_curve(results.models().index(model), len(results.models()))
                canvas.plot(axes, curve[RATES[0]], curve[RATES[1]], model, **look)
        yield Plot(f"roc{suffix}", canvas, numbers, caption)
