"""Scores and a verdict for predictions that were made elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from geoml.arrays import Task
from geoml.data.columns import could_be_classes, read_classes
from geoml.data.profile import is_named_like_id, looks_like_id
from geoml.data.settings import DatasetSettings
from geoml.evaluation.metrics import (
    class_metrics,
    comes_near_zero,
    regression_metrics,
    why_undefined,
)
from geoml.evaluation.significance import compare
from geoml.messages import InputError, Note, listing
from geoml.reading import table as files
from geoml.reading.column import Column
from geoml.report.formatting import Table, ranking_metric
from geoml.report.ranking import Entry, Ranking, best_first, pairs
from geoml.report.score_tables import metric_table
from geoml.report.target_results import errors_of

SHOWN: tuple[str, ...] = (
    *("rmse", "mae", "r2", "mape", "bias", "max_error", "pearson_r"),
    *("accuracy", "precision", "recall", "f1", "kappa", "too_low"),
)


def score_file(
    path: Path, settings: DatasetSettings, predicted: Sequence[str]
) -> tuple[Table, Ranking]:
    """Score the `predicted` columns, or all likely ones, against the target of `settings`."""
    table = files.read_table(files.expand(str(path)), settings, [*settings.target, *predicted])
    measured = table[settings.target[0]]
    if measured.kind not in ("number", "text"):
        raise InputError(f"'{measured.name}' holds neither numbers nor classes.")
    chosen = {table[name].name: table[name] for name in predicted} or _likely(table, measured)
    if not chosen or measured.name in chosen:
        raise InputError(
            f"{path.name}: name the predictions, which must not be '{measured.name}' itself, with "
            f"--predicted. Its columns are {listing(table.columns, 30)}."
        )
    columns = [measured, *chosen.values()]
    classes = (settings.task or _task(columns)) == "classification"
    read = {
        c.name: read_classes(c, settings.classes)[0] if classes else c.numbers() for c in columns
    }
    frame = pd.DataFrame(read).dropna()
    if frame.empty:
        raise InputError(f"{path.name}: no row has a value in each of {listing(read)}.")

    notes = [*table.notes, *(note for column in columns for note in column.notes())]
    if others := [name for name in table.columns if name not in read and not predicted]:
        notes.append(Note("Not taken for predictions: {columns}.", columns=listing(others)))
    if gaps := len(table.rows) - len(frame):
        notes.append(Note("{count} rows with a blank are left out for every model.", count=gaps))
    truth = frame.pop(measured.name)
    if classes:
        entries = _class_entries(truth, frame, settings.classes, measured.kind == "number")
    else:
        entries = [
            Entry(n, regression_metrics(truth.to_numpy(), frame[n].to_numpy())) for n in frame
        ]
        notes += why_undefined(truth.to_numpy())
    entries = best_first(entries, ranking_metric(classes))
    title = Note("Scores against {target}, on {count} rows", target=measured.name, count=len(frame))
    shown = SHOWN
    if not classes and comes_near_zero(truth.to_numpy()):
        shown = tuple(metric for metric in SHOWN if metric != "mape")
    scores = {(e.model, m): {"mean": v, "sd": np.nan} for e in entries for m, v in e.scores.items()}
    scored = metric_table(scores, title, shown, [entry.model for entry in entries])
    return replace(scored, remarks=notes), _ranking(entries, truth, frame, classes)


def _likely(table: files.Table, measured: Column) -> dict[str, Column]:
    """The columns that look like predictions: of the measured column's kind, and no row ids."""

    def predicts(column: Column) -> bool:
        if column is measured or column.kind != measured.kind or is_named_like_id(column.name):
            return False
        if column.kind == "number":
            return not looks_like_id(column.name, column.numbers())
        return bool(column.labels().dropna().isin(measured.labels()).mean() >= 0.5)

    if (own := f"{measured.name}_predicted") in table.columns:  # as `geoml predict` writes it
        return {own: table.columns[own]}
    return {name: column for name, column in table.columns.items() if predicts(column)}


def _task(columns: list[Column]) -> Task:
    measured = columns[0]
    whole = could_be_classes(measured) and not any(column.has_fractions for column in columns)
    return "classification" if measured.kind == "text" or whole else "regression"


def _class_entries(
    truth: pd.Series, frame: pd.DataFrame, order: tuple[str, ...], numbered: bool
) -> list[Entry]:
    found = {*truth, *frame.to_numpy().ravel()}
    classes = order or tuple(sorted(found, key=float if numbered else str))
    places = {name: place for place, name in enumerate(classes)}
    entries = []
    for name, labels in frame.items():
        codes = truth.map(places).to_numpy(), labels.map(places).to_numpy()
        scores = class_metrics(*codes, classes, ordered=bool(order) or numbered)
        entries.append(Entry(str(name), {key: value for one, key, value in scores if not one}))
    return entries


def _ranking(entries: list[Entry], truth: pd.Series, frame: pd.DataFrame, classes: bool) -> Ranking:
    rows = np.arange(len(truth))
    keys = pd.DataFrame(
        {"seed": 0, "fold": 0, "point": "", "row": rows, "order": rows}, truth.index
    )
    first, *others = (keys.assign(error=errors_of(truth, frame[e.model], classes)) for e in entries)
    family = pairs(len(entries))
    comparisons = [
        compare(other, first, "fixed", rows=len(rows), classes=classes, comparisons=family)
        for other in others
    ]
    caveat = Note("This holds only if no model was fitted or tuned on these rows.")
    return Ranking(Note("Verdict"), ranking_metric(classes), entries, comparisons, [caveat])
