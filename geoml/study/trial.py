"""A trial fits and tests one model on one fold. Trials run in parallel and fail alone."""

import time
import traceback
import warnings
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from geoml.arrays import Ints
from geoml.evaluation.bands import too_few_errors
from geoml.evaluation.summary import part_scores
from geoml.messages import Note
from geoml.models.base import Model
from geoml.models.method import Fit, Method, Training
from geoml.models.validation import calibration_folds
from geoml.saveable import Saveable
from geoml.study.scoring import confusion_table, predictions_table
from geoml.tracking.tracker import BandedModel

Purpose = Literal["score", "blocked", "learning_curve", "final"]


@dataclass(frozen=True)
class Trial:
    method: Method
    training: Training
    test: Ints
    seed: int
    fold: int
    purpose: Purpose
    level: float | None = None  # of the intervals that it calibrates
    explain: bool = False
    history: int | None = None  # in a learning curve
    number: int = 0  # its place in the plan

    def __str__(self) -> str:
        which = "final model" if self.purpose == "final" else f"seed {self.seed}, fold {self.fold}"
        return f"{self.method.recipe.label} on {self.method.sample.target}, {which}"


@dataclass(frozen=True)
class Outcome(Saveable, saved_as="Outcome"):
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    records: dict[str, dict[str, Any]] = field(default_factory=dict)  # for trials.csv, by point
    notes: tuple[Note, ...] = ()
    error: str = ""
    traceback: str = ""
    model: Model | None = None  # of a final trial
    held_out: pd.DataFrame | None = None  # predictions that calibrate the final model


Results = list[tuple[Trial, Outcome]]


def run_trial(trial: Trial) -> Outcome:
    # One BLAS thread everywhere: workers do not crowd the cores, and sums add up in one order.
    try:
        with (
            _thread_pools().limit(limits=1),
            warnings.catch_warnings(action="ignore"),
        ):
            return _final(trial) if trial.purpose == "final" else _scored(trial)
    except Exception as error:
        return Outcome(error=f"{type(error).__name__}: {error}", traceback=traceback.format_exc())


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the BLAS thread pools. That is slow, so it is done once in each process."""
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own)

    return ThreadpoolController()


def _final(trial: Trial) -> Outcome:
    fit = trial.method.fit(trial.training)
    return Outcome(notes=fit.notes, model=fit.model, held_out=_held_out(trial, fit))


def _scored(trial: Trial) -> Outcome:
    method, sample = trial.method, trial.method.sample
    start = time.perf_counter()
    fit = method.fit(trial.training)
    seconds = (time.perf_counter() - start) / max(1, len(fit.records))
    held_out = _held_out(trial, fit)
    tested = tested_on(method, fit.model, trial.training, trial.test, held_out, trial.level)
    tested = method.annotated(fit.model, tested)
    if trial.purpose != "score":
        return Outcome({trial.purpose: predictions_table(sample, tested.assign(part="test"))})
    lacking = held_out is None or (not sample.classes and tested["upper"].isna().any())
    notes = [too_few_errors(trial.level)] if trial.level and len(tested) and lacking else []
    predictions = pd.concat([_training_predictions(trial, fit), tested.assign(part="test")])
    tables = {
        "predictions": (table := predictions_table(sample, predictions)),
        "metrics": part_scores(table, sample.classes, sample.data.ordered),
        **fit.tables,
        **method.comparisons(fit.model, tested),
        **(method.explain(fit.model, trial.test, trial.training.seed) if trial.explain else {}),
    }
    if sample.classes:
        tables["confusion"] = confusion_table(sample, tested)
    records = {
        point: {"status": "ok", "evaluations": 0, "fit_seconds": seconds} | record
        for point, record in fit.records.items()
    }
    return Outcome(
        tables,
        records,
        (*fit.notes, *notes),
        held_out=tested if trial.explain else None,
    )


def tested_on(
    method: Method,
    model: Model,
    training: Training,
    test: Ints,
    held_out: pd.DataFrame | None = None,
    level: float | None = None,
) -> pd.DataFrame:
    """Predict the test rows as in daily use: each one before its measurement is known."""
    banded, earlier = BandedModel(model=model), pd.DataFrame()
    if level and held_out is not None:
        banded, earlier = banded.calibrated(held_out, level)
    if lesson := method.lesson(training, test):
        tested = banded.in_turn(banded.model.learn(lesson)[1], earlier)
        tested = tested[tested["position"].isin(test) & tested["horizon"].isin(lesson.ahead)]
        tested = tested.sort_values(["horizon", "position"])
    else:
        rows = method.rows(test)
        tested = banded.predict(rows).assign(measured=rows.measured)
    tested = tested[tested["predicted"].notna()].reset_index(drop=True)
    method.check_test(model, test, tested)
    return tested


def _training_predictions(trial: Trial, fit: Fit) -> pd.DataFrame:
    predictions = trial.method.on_training_rows(fit.model, trial.training)
    predictions = predictions[predictions["predicted"].notna()]
    tuned_on = trial.training.validation
    validated = np.isin(predictions["position"], [] if tuned_on is None else tuned_on)
    return predictions.assign(part=np.where(validated, "validation", "train"))


def _held_out(trial: Trial, fit: Fit) -> pd.DataFrame | None:
    """Predictions of training rows, each by a model that was fitted without them."""
    if not trial.level:
        return None
    if fit.held_out:
        return fit.held_out(trial.level)
    method, training, parts = trial.method, trial.training, []
    for rows, held in calibration_folds(method.sample, training, trial.level):
        earlier = replace(training, rows=rows, validation=None, final=False)
        parts.append(tested_on(method, method.fit(earlier).model, earlier, held))
    return pd.concat(parts, ignore_index=True) if any(map(len, parts)) else None
