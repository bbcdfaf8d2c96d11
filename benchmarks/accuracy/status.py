"""How well the dates of reaching red, and the range of the final settlement, hold."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pandas as pd

import geoml
from benchmarks.accuracy.scoring import finished_run
from geoml.arrays import Floats
from geoml.data.dataset import as_days
from geoml.data.series import Series, show_time
from geoml.models.curves.final_settlement import settlement_tables
from geoml.models.curves.methods import Asaoka

REPORTS, MONTH = 8, 30
ROOTS = np.pi * (np.arange(60)[:, None] + 0.5)
CONSOLIDATIONS: dict[str, Callable[[Floats], Floats]] = {
    "Terzaghi": lambda t: 1 - (2 / ROOTS**2 * np.exp(-(ROOTS**2) * t)).sum(axis=0),
    "radial": lambda t: -np.expm1(-2.5 * t),
    "hyperbolic": lambda t: 4 * t / (1 + 4 * t),
}


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    dates = {name: _dates(name) for name in ("tunnel-points", "piezometers")}
    yield "Dates of reaching red", pd.DataFrame(dates).T
    ranges = {name: _ranges(course) for name, course in CONSOLIDATIONS.items()}
    yield (
        "Final settlement of synthetic records, as a multiple of the true one",
        _one_index(pd.concat(ranges)),
    )


def _dates(name: str) -> pd.Series:
    """Reports on past days, with red a typical month's movement either side of each point."""
    with finished_run({"dataset": name, "features": "lags", "learner": "auto", "seeds": 1}) as run:
        model = geoml.load(run)
        histories = next(iter(model.saved.targets.values())).histories
        every = np.unique(np.floor(np.concatenate([own.days for own in histories.values()])))
        cases = []
        for day in np.quantile(every, np.linspace(0.4, 0.9, REPORTS), method="lower"):
            known = {point: own.until(day + 1) for point, own in histories.items()}
            reds = {p: _red(own) for p, own in known.items() if len(own) and own.days[-1] >= day}
            texts = [f"{low}:{high}" for low, high in reds.values()]
            triggers = pd.DataFrame({"point": list(reds), "red": texts})
            found = model.status(triggers=triggers, as_of=show_time(day, True)).set_index("point")
            for point, (low, high) in reds.items():
                own = histories[point]
                past = (own.days > day + 1) & ((own.values < low) | (own.values > high))
                said = found.loc[point, ["reaches_red", "reaches_red_earliest"]]
                cases.append([own.days[past].min(initial=np.inf), *as_days(pd.to_datetime(said))])
    passed, expected, earliest = np.nan_to_num(cases, nan=np.inf, posinf=np.inf).T
    shares = {
        "Passed red": np.isfinite(passed),
        "Had an expected date": np.isfinite(expected),
        "Passed before the earliest date": passed < earliest - 0.5,
    }
    return pd.Series({"Cases": len(cases)} | {k: f"{v.mean():.0%}" for k, v in shares.items()})


def _red(known: Series) -> tuple[float, float]:
    reach = np.sqrt(np.mean((known.values[MONTH:] - known.values[:-MONTH]) ** 2))
    return known.values[-1] - reach, known.values[-1] + reach


def _ranges(course: Callable[[Floats], Floats]) -> pd.DataFrame:
    """30 weekly readings with errors of 0.4% of the final value, 12 times over."""
    rng, days, factors = np.random.default_rng(0), 7 * np.arange(30.0), np.geomspace(1e-3, 10, 3000)
    rows = []
    for reached, _ in product((0.6, 0.75, 0.9), range(12)):
        last = np.interp(reached, course(factors), factors)
        values = course(last * days / days[-1]) + rng.normal(0, 0.004, len(days))
        tables = settlement_tables(Asaoka(start="first"), Series("", days, values))
        low, final, high = tables["settlement_range"].iloc[0][["final_low", "final", "final_high"]]
        rows.append((f"{reached:.0%}", low, final, high, low <= 1 <= high))
    columns = ["Reached", "Low", "Final", "High", "Held"]
    return pd.DataFrame(rows, columns=columns).groupby("Reached").mean()


def _one_index(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis([f"{kind}, read to {reached}" for kind, reached in table.index])
