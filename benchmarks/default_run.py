"""The run that `geoml init` writes, in CPU time."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml
from sklearn.datasets import make_friedman1

from benchmarks.harness import Figure, race, ratio
from geoml.data.load import load_dataset, with_catalog
from geoml.data.settings import DatasetSettings

TABLES = ("slump", "changsha", 1000, 3000)  # of the catalog, or the rows of a synthetic one
MOST_ROWS_FOR_ALL_SEEDS = 500  # a larger table gets one seed, to save time


def default_run() -> Iterator[Figure]:
    for name in TABLES:
        table = _table(name)
        run = _run(table)
        what = f"{name if isinstance(name, str) else 'synthetic'}, {len(table)} rows"
        yield Figure(f"{what}: seconds of CPU", run.seconds, f"RMSE {run.error:.4g}")
        if len(table) <= MOST_ROWS_FOR_ALL_SEEDS:
            bare = _run(table, interval="none")
            yield ratio("  with / without intervals", run.seconds, bare.seconds, at_most=1.5)
        yield Figure("  coverage", run.coverage, "of 90% intervals", at_least=0.87, at_most=0.94)


def _table(name: str | int) -> pd.DataFrame:
    """The inputs, then the target."""
    if isinstance(name, int):
        X, y = make_friedman1(name, 10, noise=1, random_state=0)
        return pd.DataFrame(X).add_prefix("x").assign(y=y).round(5)
    data = load_dataset(with_catalog(DatasetSettings(name=name)))
    return data.frame[[*data.inputs, *data.targets]]


def _run(table: pd.DataFrame, **settings: str) -> pd.Series:
    given = {"dataset": {"path": "table.csv", "target": table.columns[-1]}, "learner": "auto"}
    if len(table) > MOST_ROWS_FOR_ALL_SEEDS:
        given["seeds"] = 1
    with TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        config = Path(folder, "study.yaml")
        config.write_text(yaml.safe_dump(given | settings), "utf-8")
        return race(["scored:run"], [{"config": str(config), "out": folder}])[0].iloc[0]
