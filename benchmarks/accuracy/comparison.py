"""The test error of `auto` beside single learners and AutoGluon."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.accuracy.cases import AUTO, SEEDS, Case, calibrated, remembered, tested
from benchmarks.harness import race
from geoml.messages import InputError


def errors(cases: list[Case], learners: tuple[str, ...]) -> pd.DataFrame:
    """A row a case: the error of `auto` and of each learner, on the first seed's folds."""
    models = {name: {"learner": name} for name in ("auto", *learners)}
    found = {str(case): {k: error(case, model) for k, model in models.items()} for case in cases}
    return pd.DataFrame(found).T


def error(case: Case, model: dict[str, Any]) -> float:
    """The RMSE, or the share of wrong classes; NaN if the model refuses the table."""
    test = calibrated if model == AUTO else tested  # the section on intervals needs the same fits
    try:
        rows = test(case, model, SEEDS[0])
    except InputError:
        return np.nan
    misses = rows["predicted"] - rows["measured"]
    return (misses != 0).mean() if "score_0" in rows else (misses**2).mean() ** 0.5


@remembered
def autogluon(case: Case) -> pd.Series:
    """Its `error` on the first seed's folds, and the CPU `seconds` of all five."""
    trials = list(case.trials(AUTO, SEEDS[0]))
    sample = trials[0].method.sample
    folds = sum(trial.fold * np.isin(sample.usable, trial.test) for trial in trials)
    with TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        sample.data.frame[[*sample.data.inputs, sample.target]].to_csv(table, index=False)
        given = {"table": str(table), "target": sample.target, "classes": bool(sample.classes)}
        (found,) = race(["peers.autogluon:cross_validate"], [given | {"folds": folds}])
    return found.iloc[0]
