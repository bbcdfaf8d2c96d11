"""How often a verdict is wrong, and how often it can tell. See "Verdicts" in docs/accuracy.md.

python -m benchmarks.verdict [simulation | rows | catalog]...
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from scipy import signal

from geoml.arrays import Floats, Ints
from geoml.config.load import load_config
from geoml.data import catalog
from geoml.data.load import with_catalog
from geoml.data.settings import DatasetSettings
from geoml.evaluation.significance import Comparison, Design, compare
from geoml.messages import InputError
from geoml.report.target_results import results_by_target
from geoml.report.verdict import compare_models
from geoml.store.results import Run
from geoml.study.plan import make_plan
from geoml.study.records import manifest, run_tables
from geoml.study.trial import run_trial

Splits = list[tuple[int, int, Ints]]  # seed, fold and test rows
Splitter = Callable[[np.random.Generator, int, int], Splits]

MOST_TARGETS = 2  # or one data set of twenty targets would outweigh the rest
MOST_ROWS = 1000  # larger sets are slow to tune on, and the easiest to judge
CLEAR_LEAD, ENOUGH_ROWS = 0.7, 40  # a ratio of RMSEs, and test rows, that a verdict should settle


def frame(errors: Any, rows: Any = None, seed: Any = 0, fold: Any = 0) -> pd.DataFrame:
    rows = np.arange(len(errors)) if rows is None else rows
    keys = {"seed": seed, "fold": fold, "point": "", "row": rows, "order": rows}
    return pd.DataFrame({**keys, "error": errors})


def drifting(rng: np.random.Generator, count: int, correlation: float) -> Floats:
    noise = signal.lfilter([1], [1, -correlation], rng.normal(size=count + 100))[100:]
    return noise * np.sqrt(1 - correlation**2)


def kfold(rng: np.random.Generator, seeds: int, count: int = 100) -> Splits:
    return [
        (s, *fold) for s in range(seeds) for fold in enumerate(np.split(rng.permutation(count), 5))
    ]


def shuffled(rng: np.random.Generator, seeds: int, count: int) -> Splits:
    return [(seed, 0, rng.permutation(count)[:25]) for seed in range(seeds)]


def contiguous(cuts: Any, rng: np.random.Generator, seeds: int, count: int) -> Splits:
    folds = np.split(np.arange(count), cuts)
    return [(seed, *fold) for seed in range(seeds) for fold in enumerate(folds)]


def last(rng: np.random.Generator, seeds: int, count: int) -> Splits:
    return [(seed, 0, np.arange(count - 40, count)) for seed in range(seeds)]


def fitted(x: Floats, y: Floats, splits: Splits) -> pd.DataFrame:
    """Test errors of a line through the origin, fitted anew on each split's training rows."""
    errors = []
    for _, _, test in splits:
        slope = (x @ y - x[test] @ y[test]) / (x @ x - x[test] @ x[test])
        errors.append(slope * x[test] - y[test])
    seeds, folds, rows = zip(*splits, strict=True)
    sizes = [len(test) for test in rows]
    keys = np.concatenate(rows), np.repeat(seeds, sizes), np.repeat(folds, sizes)
    return frame(np.concatenate(errors), *keys)


def two_causes(
    design: Design, splitter: Splitter, seeds: int, correlation: float, rng: Any, lead: float
) -> Comparison | None:
    """Two lines, each of which sees one of a target's two causes. Ours is `lead` times larger."""
    first, second, noise = (drifting(rng, 100, correlation) for _ in range(3))
    y, splits = lead * first + second + noise / 3, splitter(rng, seeds, 100)
    return compare(fitted(first, y, splits), fitted(second, y, splits), design, rows=100)


def drives(design: Design, rng: np.random.Generator, lead: float) -> Comparison | None:
    """Drifting errors on drives of uneven length, with a size and a bias of their own on each."""
    lengths = [15, 30, 45, 110]
    sizes = np.repeat(rng.lognormal(sigma=0.5, size=4), lengths)
    folds = np.repeat(range(4), lengths) if design == "blocks" else 0
    ours, theirs = (
        sizes * np.concatenate([drifting(rng, n, 0.5) + rng.normal() / 2 for n in lengths])
        for _ in range(2)
    )
    return compare(frame(ours, fold=folds), frame(lead * theirs, fold=folds), design, rows=200)


def bare(
    errors: Callable[[np.random.Generator], Floats], rng: np.random.Generator, lead: float
) -> Comparison | None:
    """Two models whose errors have nothing in common."""
    return compare(frame(errors(rng)), frame(lead * errors(rng)), "forward", rows=1000)


DESIGNS: dict[str, Callable[[np.random.Generator, float], Comparison | None]] = {
    "k-fold": partial(two_causes, "resampled", kfold, 1, 0),
    "k-fold, ten seeds": partial(two_causes, "resampled", kfold, 10, 0),
    "k-fold, drifting": partial(two_causes, "resampled", kfold, 3, 0.9),
    "random, one seed": partial(two_causes, "resampled", shuffled, 1, 0),
    "random, three seeds": partial(two_causes, "resampled", shuffled, 3, 0),
    "random, fifty seeds": partial(two_causes, "resampled", shuffled, 50, 0),
    "contiguous folds, drifting": partial(two_causes, "blocks", partial(contiguous, 5), 2, 0.9),
    "uneven folds, drifting": partial(
        two_causes, "blocks", partial(contiguous, [8, 20, 45]), 1, 0.9
    ),
    "fixed rows": partial(two_causes, "fixed", last, 3, 0),
    "fixed rows, drifting": partial(two_causes, "fixed", last, 3, 0.9),
    "fixed rows, drifting a little": partial(two_causes, "fixed", last, 3, 0.4),
    "time, drifting": partial(two_causes, "forward", last, 3, 0.9),
    "four drives, each left out": partial(drives, "blocks"),
    "four drives, walked forward": partial(drives, "forward"),
    "20 drifting errors": partial(bare, lambda rng: drifting(rng, 20, 0.9)),
    "40 drifting errors": partial(bare, lambda rng: drifting(rng, 40, 0.9)),
    "300 drifting errors": partial(bare, lambda rng: drifting(rng, 300, 0.9)),
    "60 heavy-tailed errors": partial(bare, lambda rng: rng.standard_t(4, 60)),
}


def outcomes(name: str, lead: float, trials: int) -> list[str]:
    rng = np.random.default_rng(0)
    return [found.outcome for _ in range(trials) if (found := DESIGNS[name](rng, lead))]


def simulation(trials: int = 300) -> None:
    print("| Split | Equal models called different | Better model found |\n|---|--:|--:|")
    for name in DESIGNS:
        wrong = 1 - outcomes(name, 1, trials).count("cannot tell") / trials
        found = outcomes(name, 5, trials // 6).count("better") / (trials // 6)
        print(f"| {name} | {wrong:.1%} | {found:.0%} |", flush=True)


def settled_by_more_rows(trials: int, correlation: float) -> float:
    """The share of "cannot tell" that the rows asked for settle, if the lead is real."""
    rng, settled = np.random.default_rng(0), []

    def tested(count: int, ratio: float) -> Any:
        pair = (frame(size * drifting(rng, count, correlation)) for size in (ratio, 1))
        return compare(*pair, "forward", rows=count)

    while len(settled) < trials:
        if 0 < (first := tested(40, 0.75)).more_rows < 100 * first.rows:
            again = tested(first.rows + round(first.more_rows), first.ours / first.theirs)
            settled.append(again.outcome == ("better" if first.difference < 0 else "worse"))
    return float(np.mean(settled))


def rows() -> None:
    for correlation in (0, 0.9):
        share = settled_by_more_rows(100, correlation)
        print(
            f"Settled by the rows asked for, with errors correlated at {correlation}: {share:.0%}"
        )


def catalog_runs(folder: Path) -> Iterator[Run]:
    """Two cheap learners on every data set of numbers, as a table, with each split it allows."""
    splits = [
        None,
        {"name": "random", "test": 40},
        "blocks",
        "rolling",
        {"name": "time", "test": 40},
    ]
    for name in catalog.names():
        settings = with_catalog(DatasetSettings(name=name))
        if settings.task == "classification":
            continue
        dataset = {"name": name, "target": list(settings.target[:MOST_TARGETS]), "along": None}
        seen = set()
        for split in splits:
            config = {"dataset": dataset, "learner": "linear", "compare_with": ["kelm"]}
            config |= {"interval": "none", "seeds": 1, "split": split}
            (path := folder / "verdict.yaml").write_text(yaml.safe_dump(config), "utf-8")
            try:
                plan = make_plan(load_config(path))
            except InputError:
                continue
            if plan.data.frame[plan.data.targets[0]].count() > MOST_ROWS:
                break
            if plan.data.task == "regression" and plan.config.split not in seen:
                seen.add(plan.config.split)
                trials = [replace(t, explain=False) for t in plan.trials if t.purpose == "score"]
                tables = run_tables(plan, [(trial, run_trial(trial)) for trial in trials])
                yield Run(folder, manifest(plan), tables)


def clear_leads(run: Run) -> Iterator[dict[str, Any]]:
    for results in results_by_target(run):
        for model in results.models("main", "comparator"):
            for other, found in compare_models(results, model).items():
                clear = found.ours < CLEAR_LEAD * found.theirs and found.rows >= ENOUGH_ROWS
                if clear and other in results.models("baseline"):
                    where = {
                        "data": run.info["data"]["name"],
                        "design": run.info["split"]["design"],
                    }
                    yield where | {"better": found.outcome == "better"}


def on_catalog() -> None:
    with tempfile.TemporaryDirectory() as folder:
        leads = pd.DataFrame(
            lead for run in catalog_runs(Path(folder)) for lead in clear_leads(run)
        )
    print("| Design | Clear leads | Called better |\n|---|--:|--:|")
    for design, better in [*leads.groupby("design")["better"], ("all", leads["better"])]:
        print(f"| {design} | {len(better)} | {better.mean():.0%} |")
    print(f"\nOn {leads['data'].nunique()} data sets.")


if __name__ == "__main__":
    parts = {"simulation": simulation, "rows": rows, "catalog": on_catalog}
    for part in sys.argv[1:] or parts:
        parts[part]()
