"""Predictions of a class against the true one."""

import numpy as np
import pandas as pd

from geoml.messages import Note
from geoml.report.figures.grid import MOST_CELLS, heat_map
from geoml.report.figures.sheet import BLUE, COLOURS, INK, WIDTH, Plot, Sheet, thin
from geoml.report.language import Say
from geoml.report.question import Question, first_seed, where
from geoml.report.scores import BY_CLASS
from geoml.report.wording import METRICS

TRUE, PREDICTED = Note("True class"), Note("Predicted class")


def confusion(question: Question, say: Say) -> Plot | None:
    rows, names = _main_rows(question), question.class_names
    if rows.empty:
        return None
    counts = pd.crosstab(rows["measured"], rows["predicted"])
    counts = counts.reindex(index=names, columns=names, fill_value=0)
    sheet = heat_map(say, counts, "{:.0f}", "Blues", (0, counts.max(axis=None)), row_height=26)
    sheet.label(sheet.panel, PREDICTED, TRUE)
    caption = Note("Confusion matrix on test rows: {model}, first seed.", model=question.main)
    return Plot("confusion", caption, sheet, counts.stack().rename("count").reset_index())


def along_rows(question: Question, say: Say) -> Plot | None:
    rows, names = _main_rows(question), question.class_names
    if rows.empty:
        return None
    numbers = thin(rows.sort_values("row")[["row", "measured", "predicted"]], 100)
    places = {name: place for place, name in enumerate(names)}
    x, size = np.arange(1, len(numbers) + 1), min(7, 380 / len(numbers))
    sheet = Sheet(say, height=max(90, 18 * len(names)))
    for column, name, style in (
        ("measured", TRUE, {"color": INK, "markerfacecolor": "none", "markersize": size}),
        ("predicted", PREDICTED, {"color": BLUE, "markeredgewidth": 0, "markersize": 0.6 * size}),
    ):
        y = numbers[column].map(places)
        sheet.plot(sheet.panel, x, y, name, linestyle="", marker="o", **style)
    sheet.name_rows(names)
    sheet.panel.x.whole = True
    sheet.label(sheet.panel, Note("Test row, in file order"), question.label)
    caption = Note(
        "Classes along the test rows: {model}, first seed. An empty ring is a miss.",
        model=question.main,
    )
    return Plot("test_rows", caption, sheet, numbers)


def class_scores(question: Question, say: Say) -> Plot | None:
    if _main_rows(question).empty:
        return None
    names = question.class_names
    summary = where(question.table("summary"), model=question.main, point="")
    table = summary.pivot(index="class", columns="metric", values="mean")
    table = 100 * table.reindex(index=names, columns=BY_CLASS)
    sheet = Sheet(say, height=140)
    for place, metric in enumerate(BY_CLASS):
        x = np.arange(len(names)) + 0.26 * (place - 1)
        bars = sheet.axes.bar(x, table[metric], 0.24, color=COLOURS[place])
        sheet.key(bars[0], METRICS[metric])
    sheet.name_columns(sheet.panel, names, WIDTH - 90)
    sheet.axes.set_ylim(0, 100)
    sheet.label(sheet.panel, question.label, Note("Score (%)"))
    caption = Note("Test scores by class: {model}, mean over trials.", model=question.main)
    return Plot("class_scores", caption, sheet, table.reset_index())


def _main_rows(question: Question) -> pd.DataFrame:
    if not 0 < len(question.class_names) <= MOST_CELLS:
        return pd.DataFrame()
    return first_seed(where(question.tested, model=question.main))
