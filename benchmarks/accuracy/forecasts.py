"""`auto` and its 90% bands on the last 30% of four monitoring records, read as in daily use."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.accuracy.scoring import finished_run, geometric_mean

LEVEL, HORIZONS = 0.9, (1, 6)
SETS = ("tunnel-points", "rods", "baishuihe", "piezometers")


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    settings = {"features": "lags", "learner": "auto", "interval": LEVEL, "horizon": max(HORIZONS)}
    tested = {}
    for name in SETS:
        split = {"name": "time", "test": 0.3}
        with finished_run({"dataset": {"name": name}, "split": split, **settings}) as run:
            tested[name] = run.table("predictions").query("part == 'test'")
    for steps in HORIZONS:
        rows = {name: figures(own[own["horizon"] == steps]) for name, own in tested.items()}
        table = pd.DataFrame(rows).T.rename_axis("Set")
        table.loc["geometric mean"] = geometric_mean(table)
        yield f"Forecasts of `auto`, last 30%, {steps} ahead", table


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
