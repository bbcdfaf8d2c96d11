"""What a run records: run.json, the tables of results, and the notes for the user."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from geoml import registry
from geoml.config.components import describe, plain
from geoml.data.profile import describe_columns, statistics
from geoml.evaluation.metrics import why_undefined
from geoml.evaluation.summary import on_loads_alone, seed_scores, summarise
from geoml.messages import Note
from geoml.models.method import stacked
from geoml.models.recipe import Recipe, SavedRecipe
from geoml.study import versions
from geoml.study.plan import Plan
from geoml.study.trial import Results, Trial

KEYS = ["model", "role", "target", "point", "seed", "fold"]

MOST_NOTES_OF_A_KIND = 5
MOST_FAILURES = 20
# On 20 test rows, sound 90% intervals fall this far short of their level once in 400 runs.
COVERAGE_SHORTFALL = 0.2


def manifest(plan: Plan) -> dict[str, Any]:
    """The contents of run.json when a run begins."""
    config = plan.config
    settings = config.written()
    del settings["dataset"]["path"]  # the data may move; its own checksum vouches for it
    del settings["labels"], settings["report"]  # reports read them anew each time
    settings["split"].pop("path", None)
    del settings["triggers"], settings["points"]  # they may be edited at any time
    scored = {trial.method.sample.target for trial in plan.trials if trial.purpose == "score"}
    return {
        "status": "running",
        "name": config.name,
        "started": datetime.now().isoformat(timespec="seconds"),
        "versions": versions.installed() | {p.name: v for p, v in registry.files_in_use().items()},
        "settings_checksum": sha256(repr(settings).encode()).hexdigest(),
        "data": _data(plan),
        "split": settings["split"] | {"design": config.split.design},
        "test_checksum": plan.test_checksum,
        "seeds": list(config.seeds),
        "interval": config.interval,
        "horizon": config.horizon if plan.series else None,
        "ahead": config.ahead if plan.data.along else None,
        "step": settings["step"],
        "loads_alone": plan.scores_loads_alone,
        "models": [
            {
                "label": recipe.label,
                "role": recipe.role,
                "learner": recipe.learner.name,
                "optimizer": recipe.optimizer and recipe.optimizer.name,
                "ablates": recipe.ablates,
                "settings": _settings(recipe),
                "stand_in": method.stand_in,
            }
            for recipe, method in zip(plan.recipes, plan.methods[plan.data.targets[0]], strict=True)
        ],
        "unscored": [target for target in plan.methods if target not in scored],
        "trials": {"planned": len(plan.trials), "done": 0},
    }


def _settings(recipe: Recipe) -> dict[str, Any]:
    """A model's block as a config would give it, also for one that the config only implies."""
    settings = SavedRecipe.of(recipe).settings | {"reducer": describe(*recipe.reducers)}
    del settings["reducers"]
    return json.loads(json.dumps(plain(settings)), parse_constant=str)  # JSON has no infinity


def _data(plan: Plan) -> dict[str, Any]:
    data = plan.data
    return {
        "name": data.name,
        "checksum": data.checksum,
        "synthetic": data.synthetic,
        "credit": data.credit,
        "task": data.task,
        "classes": {target: list(classes) for target, classes in data.classes.items()},
        "ordered": data.ordered,
        "targets": list(data.targets),
        "logged": [t for t, methods in plan.methods.items() if methods[0].recipe.log_target],
        "along": data.along,
        "independent_rows": plan.independent_rows,
        "inputs": list(data.inputs),
        "units": data.units,
        "rows_read": len(data.frame) + sum(data.dropped.values()),
        "rows_used": {t: len(methods[0].sample.usable) for t, methods in plan.methods.items()},
        "rows_dropped": {t: data.dropped | dropped for t, dropped in plan.dropped.items()},
        "columns": describe_columns(data),
    }


def run_tables(plan: Plan, results: Results) -> dict[str, pd.DataFrame]:
    """Join the outcomes of all trials into the tables of the run folder, by name."""
    parts = defaultdict(list)
    for trial, outcome in results:
        for name, table in outcome.tables.items():
            if len(table):
                own = table.assign(history=trial.history) if trial.history else table
                parts[name].append((trial, own))
    tables = {name: _with_keys(own) for name, own in parts.items()}
    tables["trials"] = _trials_table(results)
    if "predictions" in tables:
        seeds, data = len(plan.config.seeds), plan.data
        tables["summary"] = summarise(tables["predictions"], seeds, data.classes, data.ordered)
    for name in tables.keys() & {"blocked", "learning_curve"}:
        apart = ["history"] if name == "learning_curve" else []
        scores = _overall_scores(plan, tables[name], apart)
        if plan.scores_loads_alone:
            alone = _overall_scores(plan, on_loads_alone(tables[name]), apart)
            scores = scores.merge(alone.rename(columns={"value": "loads_alone"}), how="left")
        tables[name] = scores
    for table in tables.values():
        if "horizon" in table:
            table["horizon"] = table["horizon"].astype("Int64")
    described = ((target, statistics(own[0].sample)) for target, own in plan.methods.items())
    return tables | _findings(plan) | stacked("target", described)


def _keys(trial: Trial) -> dict[str, Any]:
    recipe, target = trial.method.recipe, trial.method.sample.target
    values = (recipe.label, recipe.role, target, "", trial.seed, trial.fold)
    return dict(zip(KEYS, values, strict=True))


def _with_keys(parts: list[tuple[Trial, pd.DataFrame]]) -> pd.DataFrame:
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


def _overall_scores(plan: Plan, predictions: pd.DataFrame, apart: list[str]) -> pd.DataFrame:
    """Scores over all folds together, for trials whose predictions the run does not keep."""
    scores = seed_scores(predictions, plan.data.classes, plan.data.ordered, apart)
    columns = [*KEYS, *apart, "horizon", "metric", "value"]
    return scores[scores["class"] == ""].reindex(columns=columns)


def _findings(plan: Plan) -> dict[str, pd.DataFrame]:
    """The tables that describe each target's data, from the first model that has any."""
    found = (
        (target, next(filter(None, (method.findings() for method in methods)), {}))
        for target, methods in plan.methods.items()
    )
    return stacked("target", found)


def run_notes(plan: Plan, results: Results) -> list[Note]:
    """Merge the trials' notes. Each is given once, and names its models unless all share it."""
    models: dict[tuple[str, Note], dict[str, None]] = defaultdict(dict)
    for trial, outcome in results:
        for note in outcome.notes:
            models[trial.method.sample.target, note][trial.method.recipe.label] = None
    notes, kinds = list(plan.notes), Counter[tuple[str, str]]()
    for (target, note), labels in models.items():
        which_models = list(labels) if len(labels) < len(plan.recipes) else []
        which_target = target if len(plan.methods) > 1 else ""
        subject = ", ".join(filter(None, [*which_models, which_target, str(note.subject)]))
        kinds[subject, note.template] += 1
        if kinds[subject, note.template] <= MOST_NOTES_OF_A_KIND:
            notes.append(note.about(subject))
    notes += _undefined_scores(plan, results)
    failures = [
        Note("Failed with {error}", error=outcome.error).about(str(trial))
        for trial, outcome in results
        if outcome.error
    ]
    return list(dict.fromkeys(notes)) + failures[:MOST_FAILURES]


def _undefined_scores(plan: Plan, results: Results) -> Iterator[Note]:
    """Why a score is blank, from all the test rows of a target."""
    measured = defaultdict(list)
    for trial, outcome in results:
        if (rows := outcome.tables.get("predictions")) is not None and not plan.data.classes:
            measured[trial.method.sample.target].append(rows["measured"][rows["part"] == "test"])
    for target, parts in measured.items():
        if len(values := np.concatenate(parts)):
            subject = target if len(plan.methods) > 1 else ""
            yield from (note.about(subject) for note in why_undefined(values))


def coverage_notes(plan: Plan, summary: pd.DataFrame | None) -> list[Note]:
    """Warn where the main model's intervals missed far more test rows than they should."""
    level = plan.config.interval
    if summary is None or level is None:
        return []
    pooled = summary.query("role == 'main' and metric == 'coverage' and point == ''")
    return [
        Note(
            "The {level:.0%} intervals held only {coverage:.0%} of the test rows. Do not rely on "
            "them.",
            level=level,
            coverage=float(coverage),
        ).about(str(target))
        for target, coverage in pooled.groupby("target")["mean"].min().items()
        if coverage < level - COVERAGE_SHORTFALL
    ]
