"""Each model's test predictions of a class: confusion matrices and ROC curves."""

from collections.abc import Iterator

import pandas as pd

from geoml.messages import Note
from geoml.report.figures.classes import PREDICTED, TRUE
from geoml.report.figures.heat_map import MOST_CELLS
from geoml.report.paper.figures.easel import Drawing, Easel, staggered
from geoml.report.paper.figures.matrix import Names, draw_matrix
from geoml.report.paper.figures.predictions import by_model
from geoml.report.target_results import TargetResults, where

ROC_COLUMNS = ["model", "class", "false_positive_rate", "true_positive_rate", "auc"]


def confusion(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    classes = results.class_names
    if len(classes) > MOST_CELLS:
        easel.notes.append(
            Note("No confusion matrices: there are over {count} classes.", count=MOST_CELLS)
        )
    if not 0 < len(classes) <= MOST_CELLS or not (models := by_model(results)):
        return
    counts = {
        model: pd.crosstab(rows["measured"], rows["predicted"]).reindex(
            index=classes, columns=classes, fill_value=0
        )
        for model, rows in models.items()
    }
    most = max(table.max(axis=None) for table in counts.values())
    margin = min(
        0.25 * easel.width, max(easel.measure(easel.say(name)) for name in classes) + 2 * easel.line
    )
    narrowest = margin + max(2.2 * len(classes), 8) * easel.line
    pitch = (easel.width - 2 * easel.line) / easel.columns(len(models), narrowest)
    cell = (pitch - margin) / len(classes)
    names = Names.fitted(classes, easel, margin, cell)
    height = len(classes) * max(min(cell, 4 * easel.line), easel.height_of(names.down) + 2)
    waiting = list(models)
    for figure, panels in easel.grids(list(models), PREDICTED, TRUE, narrowest, height, margin):
        shown, waiting = waiting[: len(panels)], waiting[len(panels) :]
        for axes, model in zip(panels, shown, strict=True):
            draw_matrix(
                axes,
                counts[model].to_numpy(float),
                "{:.0f}",
                names,
                easel,
                cell,
                cmap="Blues",
                vmin=0,
                vmax=most,
            )
        numbers = pd.concat({model: counts[model].stack() for model in shown}, names=["model"])
        caption = Note("Confusion matrices on the test rows of the first seed.")
        yield Drawing("confusion", figure, numbers.rename("count").reset_index(), caption)


def roc_curves(results: TargetResults) -> pd.DataFrame:
    """Each class against the rest. Of two classes the second is enough: the curves mirror."""
    from sklearn.metrics import auc, roc_curve  # slow to load, and regression never needs it

    classes, curves = results.class_names, []
    for model, rows in by_model(results).items():
        for name in classes[1:] if len(classes) == 2 else classes:
            known = rows.dropna(subset=f"p_{name}") if f"p_{name}" in rows else rows[:0]
            if (truth := known["measured"] == name).nunique() == 2:
                false, true, _ = roc_curve(truth, known[f"p_{name}"])
                curves += [
                    (model, name, *rates, area)
                    for area in [auc(false, true)]
                    for rates in zip(false, true, strict=True)
                ]
    return pd.DataFrame(curves, columns=ROC_COLUMNS)


def roc(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if not results.classes:
        return
    if (numbers := roc_curves(results)).empty:
        easel.notes.append(
            Note("No ROC curves: they need class probabilities, which `interval: none` turns off.")
        )
        return
    waiting, models = list(numbers["class"].unique()), results.models()
    titles = [Note("Class {name}", name=name) for name in waiting]
    x, y = Note("False positive rate"), Note("True positive rate")
    # Two abreast, where a page has room for three: the curves are many.
    for figure, panels in easel.grids(
        titles, x, y, narrowest=max(11 * easel.line, 0.34 * easel.width)
    ):
        shown, waiting, keys = waiting[: len(panels)], waiting[len(panels) :], {}
        for axes, name in zip(panels, shown, strict=True):
            axes.plot([0, 1], [0, 1], color="0.7", linewidth=0.5)
            for model, curve in where(numbers, **{"class": name}).groupby("model", sort=False):
                style = staggered(models.index(str(model)), len(models))
                keys[str(model)] = axes.plot(*curve[ROC_COLUMNS[2:4]].to_numpy().T, **style)[0]
            axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        easel.legend(figure, [(line, model) for model, line in keys.items()])
        caption = Note(
            "ROC curves of each class against the rest, on the test rows of the first seed."
        )
        yield Drawing("roc", figure, numbers[numbers["class"].isin(shown)], caption)
