"""One fit on one core, in CPU time, beside a peer.

All data is synthetic, but for the tables that are named from the catalog.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1
from sklearn.decomposition import PCA
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler, scale

from benchmarks.harness import Figure, race, ratio
from geoml.data import synthetic
from geoml.data.load import load_dataset, with_catalog
from geoml.data.settings import DatasetSettings
from geoml.kernels import usual_width


def hho_elm_tables() -> dict[str, dict]:
    """Five tables, cut to the tunnel study's size: at most 170 rows, and 5 components."""
    table = synthetic.settlement(np.random.default_rng(0), 170).to_numpy(float)
    tables = {"synthetic settlement": (table[:, 1:-1], table[:, -1])}
    for name in "changsha", "bangkok", "slump", "compaction":
        data = load_dataset(with_catalog(DatasetSettings(name=name)))
        rows = data.frame.sample(min(170, len(data.frame)), random_state=0)
        inputs = pd.get_dummies(rows[list(data.inputs)], dtype=float)
        tables[name] = inputs.fillna(inputs.median()).to_numpy(), rows[data.targets[0]].to_numpy()
    return {
        name: {"X": scale(PCA(5).fit_transform(scale(X))), "Y": scale(y[:, None])}
        for name, (X, y) in tables.items()
    }


def hho_elm() -> Iterator[Figure]:
    """As published: 20 nodes, 30 hawks, 100 iterations. Mean times over 15 seeds."""
    entrants = ["peers.swarms:hho_elm", "ours:plain_hho_elm"]
    for name, table in hho_elm_tables().items():
        cases = [table | {"seed": seed} for seed in range(15)]
        peer, ours = (result.mean() for result in race(entrants, cases))
        yield ratio(f"HHO-ELM, {name}: IntelELM / geoml", peer.seconds, ours.seconds, at_least=20)
        yield ratio("  evaluations: IntelELM / geoml", peer.evaluations, ours.evaluations, "")
        yield ratio("  training MSE: geoml / IntelELM", ours.error, peer.error, "")


def default_hho_elm() -> Iterator[Figure]:
    """The cost of the default ridge, validation fitness and shrinkage. Mean times over 5 seeds."""
    for name, table in hho_elm_tables().items():
        cases = [table | {"seed": seed} for seed in range(5)]
        default, plain = race(["ours:validated_hho_elm", "ours:plain_hho_elm"], cases)
        what = f"HHO-ELM, {name}: default / as published"
        yield ratio(what, default.seconds.mean(), plain.seconds.mean())


def woa_kelm() -> Iterator[Figure]:
    """174 rows in four classes, 30 whales, 150 iterations; tested on 5,000 more rows."""
    cases = []
    for seed in range(5):
        table = synthetic.rockburst(np.random.default_rng(seed), 174 + 5000)
        X, Y = table.iloc[:, :-1].to_numpy(), 2.0 * pd.get_dummies(table.iloc[:, -1]).to_numpy() - 1
        X = StandardScaler().fit(X[:174]).transform(X)
        cases.append(
            {"X": X[:174], "Y": Y[:174], "X_test": X[174:], "Y_test": Y[174:], "seed": seed}
        )
    peer, ours = race(["peers.swarms:woa_kelm", "ours:woa_kelm"], cases)
    yield ratio(
        "WOA-KELM: mealpy / geoml", peer.seconds.median(), ours.seconds.median(), at_least=25
    )
    yield ratio(
        "  mean test MSE: geoml / mealpy", ours.error.mean(), peer.error.mean(), "", at_most=1
    )


def cs_kelm() -> Iterator[Figure]:
    """800 days to fit and 200 to validate, on components of the HST factors; 20 nests x 50."""
    table = synthetic.dam(np.random.default_rng(0)).head(1000)
    level, day = table["Water level (m)"].to_numpy(), np.arange(1, 1001)
    depth, season = level - level.min(), 2 * np.pi * day / 365
    waves = [wave(k * season) for k in (1, 2) for wave in (np.sin, np.cos)]
    factors = np.column_stack([depth, depth**2, depth**3, *waves, day, np.log(day)])
    X, Y = scale(PCA(0.95).fit_transform(scale(factors))), scale(table[["X (mm)"]])
    cases = [{"X": X, "Y": Y, "fitted": 800, "seed": 0}]
    entrants = ["peers.swarms:cuckoo_kelm", "ours:cuckoo_kelm"]
    peer, ours = (result.mean() for result in race(entrants, cases))
    yield ratio("CS-KELM: mealpy / geoml", peer.seconds, ours.seconds, at_least=15)
    yield ratio("  validation MSE: geoml / mealpy", ours.error, peer.error, "", at_most=1.01)
    yield ratio("  evaluations: geoml / mealpy", ours.evaluations, peer.evaluations, "")


def rvm() -> Iterator[Figure]:
    """Friedman's first function of five inputs, with noise, at one width."""
    for rows, name in (400, "sklearn_rvm"), (2000, "fastrvm"):
        fitted, tested = np.arange(rows), np.arange(rows, rows + 200)
        tables = [make_friedman1(rows + 200, 5, noise=1, random_state=seed) for seed in range(3)]
        cases = [_rvm_case(X, y, fitted, tested) for X, y in tables]
        peer, ours = (r.median() for r in race([f"peers.rvm:{name}", "ours:rvm"], cases, rounds=2))
        if name == "fastrvm":
            yield ratio("RVM, 2,000 rows: geoml / fastrvm", ours.seconds, peer.seconds, at_most=1.5)
        else:
            yield ratio(
                "RVM, 400 rows: sklearn-rvm / geoml", peer.seconds, ours.seconds, at_least=10
            )
        yield ratio("  test MSE: geoml / peer", ours.error, peer.error, "")


def rvm_slump() -> Iterator[Figure]:
    """Five-fold RMSE of each scaled outcome of the real slump mixes, at one width."""
    for target in "SLUMP(cm)", "FLOW(cm)", "Compressive Strength (28-day)(Mpa)":
        data = load_dataset(with_catalog(DatasetSettings(name="slump", target=target)))
        X, y = data.frame[list(data.inputs)].to_numpy(), data.frame[target].to_numpy()
        cases = [_rvm_case(X, y, *fold) for fold in KFold(5, shuffle=True, random_state=0).split(X)]
        peer, ours = (r.error.mean() ** 0.5 for r in race(["peers.rvm:fastrvm", "ours:rvm"], cases))
        what = f"RVM, real slump mixes, {target.split('(')[0].strip().lower()}"
        yield ratio(f"{what}: geoml / fastrvm", ours, peer, "", at_most=1.1)


def _rvm_case(X, y, fitted, tested) -> dict:
    X, y = StandardScaler().fit(X[fitted]).transform(X), (y - y[fitted].mean()) / y[fitted].std()
    width = 2 * usual_width(X[fitted])
    return {
        "X": X[fitted],
        "y": y[fitted],
        "X_test": X[tested],
        "y_test": y[tested],
        "width": width,
    }
