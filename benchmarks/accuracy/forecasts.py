"""`auto` and its 90% bands on the last 30% of monitoring records, read as in daily use.

In order of name, every second point of each set was set apart before the rules were designed.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.accuracy.scoring import finished_run, geometric_mean
from benchmarks.harness import race

LEVEL, HORIZONS = 0.9, (1, 6)
NAMES = ("tunnel-points", "rods", "baishuihe", "piezometers", "wall", "outang", "cleveland")
PIEZOMETERS = ["mid_P1", "mid_P2", "mid_P3", "mid_P4", "mid_P5", "mid_P6", "toe_P7_B", "toe_P8_C"]
SETS = {name: {"name": name} for name in NAMES}
SETS["cleveland, piezometers"] = {"name": "cleveland", "target": PIEZOMETERS}


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    settings = {"features": "lags", "learner": "auto", "interval": LEVEL, "horizon": max(HORIZONS)}
    rows: dict[int, dict[str, dict[str, float]]] = {steps: {} for steps in HORIZONS}
    for name, dataset in SETS.items():
        split = {"name": "time", "test": 0.3}
        with finished_run({"dataset": dataset, "split": split, **settings}) as run:
            said = run.table("predictions")
        is_apart = said["point"].isin(sorted(said["point"].unique())[1::2])
        peer = _statsforecast(said[is_apart])
        for steps in HORIZONS:
            tested = (said["part"] == "test") & (said["horizon"] == steps)
            rows[steps][name] = figures(said[tested & is_apart]) | {
                "RMSE of AutoETS": geometric_mean(peer[str(steps)]),
                "RMSE on the other half": figures(said[tested & ~is_apart])["RMSE"],
            }
    for steps in HORIZONS:
        table = pd.DataFrame(rows[steps]).T.rename_axis("Set")
        table.loc["geometric mean"] = geometric_mean(table)
        yield f"Forecasts of `auto` at the points set apart, last 30%, {steps} ahead", table


def _statsforecast(said: pd.DataFrame) -> pd.DataFrame:
    readings = said.query("role == 'main' and horizon == 1").sort_values("time").groupby("point")
    cases = [
        {
            "values": own["measured"],
            "first_test": sum(own["part"] != "test"),
            "horizon": HORIZONS[1],
        }
        for _, own in readings
    ]
    return race(["peers.series:errors"], cases)[0]


def figures(predictions: pd.DataFrame) -> dict[str, float]:
    """RMSE and interval score are in units of persistence's RMSE: geometric means over points."""
    main, last = predictions.query("role == 'main'"), predictions.query("model == 'persistence'")
    misses = np.maximum(main["lower"] - main["measured"], main["measured"] - main["upper"]).clip(0)
    # Gneiting and Raftery (2007), equation 43.
    score = main["upper"] - main["lower"] + 2 / (1 - LEVEL) * misses
    return {
        "RMSE": geometric_mean(_rmse(main) / _rmse(last)),
        "coverage": (misses == 0).mean(),
        "interval score": geometric_mean(score.groupby(main["point"]).mean() / _rmse(last)),
    }


def _rmse(rows: pd.DataFrame) -> pd.Series:
    return ((rows["predicted"] - rows["measured"]) ** 2).groupby(rows["point"]).mean() ** 0.5
