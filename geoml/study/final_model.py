"""The final fits and their calibration, as the model that a run saves."""

from dataclasses import replace

import pandas as pd

from geoml.evaluation.intervals import too_few_errors
from geoml.messages import Note
from geoml.models.saved import SavedModel
from geoml.models.shapley import shapley_summary
from geoml.study.plan import Plan
from geoml.study.trial import Results


def final_model(plan: Plan, results: Results) -> tuple[SavedModel | None, list[Note]]:
    level, targets, notes = plan.config.interval, {}, []
    for final, outcome in results:
        if final.purpose != "final":
            continue
        if outcome.model is None:
            return None, []
        method, held_out = final.method, outcome.held_out
        if level and not final.level:
            own = [
                o.held_out for t, o in results if t.method is method and t.explain and not o.error
            ]
            held_out = pd.concat(own, ignore_index=True) if own else None
        model, target = outcome.model, method.sample.target
        if level and held_out is not None:
            model = model.calibrated(held_out, level)
            notes += [note.about(target) for note in model.cautions()]
        elif level:
            notes.append(too_few_errors(level))
        targets[target] = model
    return SavedModel.of(plan.data, targets), notes


def with_classes_explained(results: Results, saved: SavedModel) -> Results:
    """Add the Shapley values of classes, on the calibrated scale that `--explain` uses too."""
    return [
        (trial, replace(outcome, tables=shapley_summary(saved.targets[trial.method.sample.target])))
        if trial.purpose == "final" and trial.method.sample.classes
        else (trial, outcome)
        for trial, outcome in results
    ]
