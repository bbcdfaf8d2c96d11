"""Test RMSE on the tables of the catalog."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.accuracy.cases import TABLES
from benchmarks.accuracy.comparison import autogluon, errors

SINGLE = ("ridge", "random_forest", "extra_trees", "gradient_boosting", "gp", "kelm")


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    halves = {}
    for half, cases in TABLES.items():
        rmse = errors(cases, SINGLE)
        auto = rmse.pop("auto")
        others = {"best": rmse.min(axis=1), "random forest": rmse["random_forest"]}
        if half == "set apart":  # it is slow, and on the other half auto has the advantage
            others["AutoGluon"] = [autogluon(case)["error"] for case in cases]
        halves[half] = pd.DataFrame(others).rdiv(auto, axis=0)
        named = {"RMSE": auto.map("{:.3g}".format), "Best single learner": rmse.idxmin(axis=1)}
        table = pd.DataFrame(named).join(halves[half].add_prefix("÷ "))
        yield f"Tables, {half}: the RMSE of auto", table
    halves["all"] = pd.concat(halves.values())
    spreads = {half: ratios.apply(_spread) for half, ratios in halves.items()}
    yield "Tables: median and range", pd.DataFrame(spreads).T.add_prefix("÷ ")


def _spread(ratios: pd.Series) -> str:
    return f"{ratios.median():.2f} ({ratios.min():.2f}-{ratios.max():.2f})"
