"""The catalog's tables and classes as plain files, on which every model meets the same folds."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import yaml
from joblib import Memory

from geoml.config.load import load_config
from geoml.data.load import load_dataset, with_catalog
from geoml.data.sample import Sample
from geoml.data.settings import DatasetSettings
from geoml.study.plan import make_plan
from geoml.study.trial import Trial, tested_on
from geoml.tracking.tracker import BandedModel

SEEDS = (0, 1)
LEVEL = 0.9
AUTO = {"learner": "auto"}
# With BENCHMARK_CACHE set to a folder, fits are kept there. Empty it when a model has changed.
remembered = Memory(os.environ.get("BENCHMARK_CACHE"), verbose=0).cache


@dataclass(frozen=True)
class Case:
    name: str
    target: str | None = None  # else the catalog's

    def __str__(self) -> str:
        return f"{self.name}, {self.target}" if self.target else self.name

    def config(self, folder: str, **settings: Any) -> Path:
        """Write the table and a config. A drive is cut into blocks, and learned as a table."""
        chosen = {"target": self.target} if self.target else {}
        data = load_dataset(with_catalog(DatasetSettings(name=self.name, **chosen)))
        (target,), stem = data.targets, Path(folder, "_".join(str(self).split()).replace(",", ""))
        sample = Sample.of(data, target, data.frame[target].notna().to_numpy())
        table = data.frame[[*data.inputs, target]].assign(group=sample.groups).iloc[sample.usable]
        table.to_csv(stem.with_suffix(".csv"), index=False)
        dataset = {
            "path": stem.with_suffix(".csv").name,
            "target": target,
            "inputs": list(data.inputs),
            "categories": list(table[list(data.inputs)].select_dtypes(exclude="number")),
        }
        if sample.classes:
            dataset |= {"task": "classification", "classes": list(sample.classes)}
        if not data.along:
            dataset |= {"group": "group"}
        config = {"dataset": dataset, "split": "blocks" if data.along else "kfold"} | settings
        stem.with_suffix(".yaml").write_text(yaml.safe_dump(config), "utf-8")
        return stem.with_suffix(".yaml")

    def trials(self, model: dict[str, Any], seed: int) -> Iterator[Trial]:
        """The five trials by which `geoml run` would score a model."""
        with TemporaryDirectory() as folder:
            plan = make_plan(load_config(self.config(folder, seeds=[seed], **model)))
        return (t for t in plan.trials if t.purpose == "score" and t.method.recipe.role == "main")


def _cases(names: str) -> list[Case]:
    return [Case(name) for name in names.split()]


# The defaults of `auto` and of the intervals are chosen on the first half of each alone.
TABLES = {
    "deciding": [
        *_cases("changsha bangkok slump"),
        Case("slump", "FLOW(cm)"),
        *_cases("compaction fragmentation footing lime-cement"),
    ],
    "set apart": _cases(
        "wuhan3-left wuhan6 epb-rings queens clay-su pile-settlement geopolymer rha"
    ),
}
CLASSES = {
    "deciding": _cases("rockburst rockburst-letters squeezing"),
    "set apart": _cases("slope liquefaction-cpt stope"),
}


@remembered
def tested(case: Case, model: dict[str, Any], seed: int) -> pd.DataFrame:
    """Each row's `measured` and `predicted` value, from the fold that tested it."""
    return pd.concat(
        tested_on(trial.method, trial.method.fit(trial.training).model, trial.training, trial.test)
        for trial in case.trials(model, seed)
    )


@remembered
def calibrated(case: Case, model: dict[str, Any], seed: int) -> pd.DataFrame:
    """The same with intervals, and `chance_k` of passing `limit_k`, a decile of training."""
    parts = []
    for trial in case.trials(model, seed):
        fitted, rows = predicted_with_intervals(trial)
        if not fitted.model.classes:
            known = trial.method.sample.y[trial.training.rows]
            for k, limit in enumerate(np.quantile(known, np.arange(1, 10) / 10)):
                rows[f"limit_{k}"] = limit
                rows[f"chance_{k}"] = fitted.chance_beyond(rows, -np.inf, limit)
        parts.append(rows)
    return pd.concat(parts, ignore_index=True)


def predicted_with_intervals(trial: Trial) -> tuple[BandedModel, pd.DataFrame]:
    fit = trial.method.fit(trial.training)
    held_out = fit.held_out(LEVEL)
    rows = tested_on(trial.method, fit.model, trial.training, trial.test, held_out, LEVEL)
    return BandedModel(model=fit.model).calibrated(held_out, LEVEL)[0], rows
