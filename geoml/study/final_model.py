"""The final fits and their calibration, as the model that a run saves."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.data.dataset import CONFLICT, Dataset
from geoml.data.sample import Sample
from geoml.evaluation.bands import too_few_errors
from geoml.messages import Note
from geoml.models.base import Model
from geoml.models.method import Method
from geoml.study.plan import Plan
from geoml.study.trial import Results
from geoml.tracking.ledger import Ledger
from geoml.tracking.pairs import with_pairs
from geoml.tracking.saved import SavedModel
from geoml.tracking.screening import STRAY, UNDATED
from geoml.tracking.shapley import shapley_summary
from geoml.tracking.tracker import Tracker


def final_model(plan: Plan, results: Results) -> tuple[SavedModel | None, list[Note]]:
    level, targets, notes = plan.config.interval, {}, []
    for final, outcome in results:
        if final.purpose != "final":
            continue
        if outcome.model is None:
            return None, []
        method, held_out, target = final.method, outcome.held_out, final.method.sample.target
        if level and not final.level:  # it calibrates on the test errors of the first seed
            own = [
                o.held_out for t, o in results if t.method is method and t.explain and not o.error
            ]
            held_out = pd.concat(own, ignore_index=True) if own else None
        targets[target] = tracker_of(method, outcome.model, held_out, level)
        if level and held_out is None:
            notes.append(too_few_errors(level))
        elif level:
            notes += [note.about(target) for note in targets[target].cautions()]
    if not targets:
        return None, notes
    saved = SavedModel.of(plan.data, targets).with_instruments(plan.data.layout.instruments)
    return with_pairs(saved, 0).without_unread(), notes


def tracker_of(
    method: Method, model: Model, held_out: pd.DataFrame | None, level: float | None
) -> Tracker:
    """A final model, with a ledger of all the rows that the run read."""
    data, target = method.sample.data, method.sample.target
    rows = method.rows(np.arange(len(data.frame)))
    rows = replace(rows, frame=rows.frame.drop(columns=list(data.targets), errors="ignore"))
    dated = bool(data.time) and data.frame[data.time].dtype.kind == "M"
    ledger = Ledger.of(model.axis, dated, rows, _origins(data), len(model.classes))
    if data.held:
        every = np.ones(len(data.held.frame), bool)
        held = Sample.of(data.held, target, every).rows(np.flatnonzero(every))
        origins = _origins(data.held)
        cases = Tracker(model=model, ledger=ledger).cases_of(held, origins)
        # The ledger itself settles which of several values for one time counts.
        is_stray = data.held.frame.reindex(columns=[CONFLICT])[CONFLICT].isna()
        is_undated = data.held.frame[data.time].isna()
        flags = np.select([is_undated, is_stray], [UNDATED, STRAY], "").astype(object)
        ledger = ledger.entered(held, cases, flags, origins, 0).ledger
    return Tracker.start(model, ledger, held_out, level)


def _origins(data: Dataset) -> pd.DataFrame:
    return pd.DataFrame({"source": data.sources or "", "row": data.rows})


def with_explanations(results: Results, saved: SavedModel) -> Results:
    """Add the final models' Shapley values. Those of classes need the calibrated probabilities."""
    return [
        (trial, replace(outcome, tables=shapley_summary(saved.targets[trial.method.sample.target])))
        if trial.purpose == "final"
        else (trial, outcome)
        for trial, outcome in results
    ]
