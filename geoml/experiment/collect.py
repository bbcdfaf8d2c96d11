"""The outcomes of all trials as a run's tables, notes and final model."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd

from geoml.evaluation.intervals import too_few_errors
from geoml.experiment.plan import Plan
from geoml.experiment.trial import Outcome, Trial
from geoml.messages import Note
from geoml.modelling.saved import SavedModel, SavedTarget

Results = list[tuple[Trial, Outcome]]

KEYS = ["model", "role", "target", "point", "seed", "fold"]
MOST_NOTES_OF_A_KIND = 5


def run_tables(plan: Plan, results: Results) -> dict[str, pd.DataFrame]:
    parts = defaultdict(list)
    for trial, outcome in results:
        for name, table in outcome.tables.items():
            if len(table):
                parts[name].append((trial, table))
    tables = {name: _stacked(own) for name, own in parts.items()}
    tables["trials"] = _trials_table(results)
    if "metrics" in tables:
        tables["summary"] = _summary(tables["metrics"], results)
    for table in tables.values():
        if "horizon" in table:
            table["horizon"] = table["horizon"].astype("Int64")
    return tables | _findings(plan)


def run_notes(plan: Plan, results: Results) -> list[Note]:
    """Each finding once, said of its model unless it holds for all of them."""
    models: dict[tuple[str, Note], dict[str, None]] = defaultdict(dict)
    for trial, outcome in results:
        for note in outcome.notes:
            models[trial.method.sample.target, note][trial.method.recipe.label] = None
    notes, kinds = list(plan.notes), Counter[tuple[str, str]]()
    for (target, note), labels in models.items():
        subjects = [*labels] if len(labels) < len(plan.recipes) else []
        subject = ", ".join(
            [*subjects, *[target] * (len(plan.methods) > 1), *filter(None, [note.subject])]
        )
        kinds[subject, note.template] += 1
        if kinds[subject, note.template] <= MOST_NOTES_OF_A_KIND:
            notes.append(note.about(subject))
    failures = [
        Note("Failed with {error}", error=outcome.error).about(str(trial))
        for trial, outcome in results
        if outcome.error
    ]
    return list(dict.fromkeys(notes)) + failures[: 4 * MOST_NOTES_OF_A_KIND]


def final_model(plan: Plan, results: Results) -> tuple[SavedModel | None, list[Note]]:
    level, targets, notes = plan.config.interval, {}, []
    for final, outcome in results:
        if final.purpose != "final":
            continue
        if outcome.model is None:
            return None, []
        method, held_out = final.method, outcome.held_out
        if level and not final.level:
            own = [o.held_out for t, o in results if t.method is method and o.held_out is not None]
            held_out = pd.concat(own, ignore_index=True) if own else None
        calibration = None
        if level and held_out is not None:
            calibration = method.calibrate(held_out)
            held_out = held_out.join(calibration.columns(held_out, level)[["lower", "upper"]])
        elif level:
            notes.append(too_few_errors(level))
        targets[method.sample.target] = SavedTarget(outcome.model, calibration, held_out)
    reading = plan.config.dataset.model_dump(exclude={"path"})
    return SavedModel.of(plan.data, targets, level, reading), notes


def _keys(trial: Trial) -> dict[str, Any]:
    recipe, target = trial.method.recipe, trial.method.sample.target
    values = (recipe.label, recipe.role, target, "", trial.seed, trial.fold)
    return dict(zip(KEYS, values, strict=True))


def _stacked(parts: list[tuple[Trial, pd.DataFrame]]) -> pd.DataFrame:
    body = pd.concat([table for _, table in parts], ignore_index=True)
    owners = np.repeat(np.arange(len(parts)), [len(table) for _, table in parts])
    keys = pd.DataFrame([_keys(trial) for trial, _ in parts]).iloc[owners].reset_index(drop=True)
    if "point" in body:
        keys["point"] = body.pop("point").fillna("")
    return keys.join(body)


def _trials_table(results: Results) -> pd.DataFrame:
    rows = [
        _keys(trial) | {"point": point, "error": outcome.error} | record
        for trial, outcome in results
        if trial.purpose == "score"
        for point, record in (outcome.records or {"": {"status": "failed"}}).items()
    ]
    table = pd.DataFrame(rows)
    first = [*KEYS, "status", "evaluations", "fit_seconds", "error"]
    table = table.reindex(columns=[*first, *(name for name in table if name not in first)])
    return table.astype({"evaluations": "Int64"})


def _summary(metrics: pd.DataFrame, results: Results) -> pd.DataFrame:
    keys = ["model", "role", "target", "point", "horizon", "class", "metric"]
    values = metrics[metrics["part"] == "test"].groupby(keys, dropna=False, sort=False)["value"]
    summary = values.agg(mean="mean", sd="std", count="count").reset_index()
    planned = Counter(
        (trial.method.recipe.label, trial.method.sample.target)
        for trial, _ in results
        if trial.purpose == "score"
    )
    owners = zip(summary["model"], summary["target"], strict=True)
    return summary.assign(planned=[planned[owner] for owner in owners])


def _findings(plan: Plan) -> dict[str, pd.DataFrame]:
    parts = defaultdict(list)
    for target, methods in plan.methods.items():
        for name, table in next(filter(None, (m.findings() for m in methods)), {}).items():
            parts[name].append(table.assign(target=target)[["target", *table.columns]])
    return {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}
