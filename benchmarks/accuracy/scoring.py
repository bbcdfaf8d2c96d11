"""What the sections share: a run of many models on the same rows, and its scores."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

import geoml
from geoml.store.results import Run

Models = dict[str, dict[str, Any]]

GENERAL = ("linear", "random_forest", "extra_trees", "gradient_boosting", "gp")


@contextmanager
def finished_run(config: dict[str, Any], data: pd.DataFrame | None = None) -> Iterator[Run]:
    with tempfile.TemporaryDirectory() as folder:
        yield geoml.run(config, out=folder, jobs=1, data=data)


def scores(dataset: dict[str, Any], studies: Models, metric: str, **settings: Any) -> pd.DataFrame:
    """One run of auto beside the other models, and its summary of one metric."""
    others = [*GENERAL, *({"label": label, **model} for label, model in studies.items())]
    config = {"dataset": dataset, "learner": "auto", "interval": "none", "compare_with": others}
    with finished_run(config | settings) as run:
        summary = run.table("summary")
    return summary[(summary["metric"] == metric) & (summary["class"] == "")].set_index("model")


def study(name: str, recipe: dict[str, Any], **published: Any) -> Models:
    return {name: recipe, f"{name}, as published": recipe | published}


def on_training_error(optimizer: dict[str, Any]) -> dict[str, Any]:
    return optimizer | {"fitness": "train"}


def geometric_mean(values: Any) -> Any:
    return np.exp(np.log(values).mean())
