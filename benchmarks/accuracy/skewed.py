"""Targets that span orders of magnitude: synthetic permeabilities, by three laws."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from benchmarks.accuracy.scoring import geometric_mean
from geoml.estimators import Regressor

REPEATS = 8
TRAINING_ROWS, TEST_ROWS = 100, 1000
NOISE = 0.5  # of the logarithm


def soils(rng: np.random.Generator, count: int) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """Their index properties, of which the water content is idle, and each law's permeability."""
    soil = pd.DataFrame(
        {
            "d10": 10 ** rng.uniform(-2, 0, count),
            "voids": rng.uniform(0.4, 1.2, count),
            "fines": rng.uniform(0, 40, count),
            "plasticity": rng.uniform(5, 50, count),
            "water": rng.uniform(5, 30, count),
        }
    )
    laws = {
        "Kozeny-Carman": "1e-2 * d10 ** 2 * voids ** 3 / (1 + voids)",
        "Exponential in voids and plasticity": "1e-9 * exp(5 * voids - 0.08 * plasticity)",
        "Fines that clog past a threshold": "1e-4 * d10 * 10 ** (-3 / (1 + exp((20 - fines) / 3)))",
    }
    noise = np.exp(rng.normal(0, NOISE, count))
    return soil, {name: soil.eval(law) * noise for name, law in laws.items()}


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    ratios = []
    for seed in range(REPEATS):
        X, laws = soils(np.random.default_rng(seed), TRAINING_ROWS + TEST_ROWS)
        ratios.append({name: _over_a_forest(X, y / y.mean()) for name, y in laws.items()})
    table = geometric_mean(pd.DataFrame(ratios)).to_frame("÷ random forest")
    yield f"Synthetic permeabilities: the RMSE of auto, over {REPEATS} repeats", table


def _over_a_forest(X: pd.DataFrame, y: pd.Series) -> float:
    known, new = slice(TRAINING_ROWS), slice(TRAINING_ROWS, None)
    auto, forest = (
        np.mean((model.fit(X[known], y[known]).predict(X[new]) - y[new]) ** 2)
        for model in (Regressor(learner="auto"), RandomForestRegressor(random_state=0))
    )
    return float(np.sqrt(auto / forest))
