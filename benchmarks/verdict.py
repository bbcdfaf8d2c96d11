"""How often the verdict is wrong, by simulation: python benchmarks/verdict.py"""

import numpy as np
import pandas as pd
from scipy import signal

from geoml.evaluation.significance import compare


def frame(errors, rows=None, seed=0, fold=0):
    rows = np.arange(len(errors)) if rows is None else rows
    keys = {"seed": seed, "fold": fold, "point": "", "row": rows, "order": rows}
    return pd.DataFrame({**keys, "error": errors})


def drifting(rng, count, correlation):
    noise = signal.lfilter([1], [1, -correlation], rng.normal(size=count + 100))[100:]
    return noise * np.sqrt(1 - correlation**2)


def kfold(rng, seeds, count=100):
    return [
        (s, *fold) for s in range(seeds) for fold in enumerate(np.split(rng.permutation(count), 5))
    ]


def shuffled(rng, seeds, count=100):
    return [(seed, 0, rng.permutation(count)[:25]) for seed in range(seeds)]


def contiguous(rng, seeds, count=100):
    return [(s, *fold) for s in range(seeds) for fold in enumerate(np.split(np.arange(count), 5))]


def last(rng, seeds, count=100):
    return [(seed, 0, np.arange(count - 40, count)) for seed in range(seeds)]


def fitted(x, y, splits):
    """Test errors of a line through the origin, fitted anew on each split's training rows."""
    errors = []
    for _, _, test in splits:
        slope = (x @ y - x[test] @ y[test]) / (x @ x - x[test] @ x[test])
        errors.append(slope * x[test] - y[test])
    seeds, folds, rows = zip(*splits, strict=True)
    sizes = [len(test) for test in rows]
    keys = np.concatenate(rows), np.repeat(seeds, sizes), np.repeat(folds, sizes)
    return frame(np.concatenate(errors), *keys)


# The design, its splits, the seeds, and the correlation of neighbouring rows.
DESIGNS = {
    "k-fold": ("resampled", kfold, 1, 0),
    "k-fold, ten seeds": ("resampled", kfold, 10, 0),
    "random, one seed": ("resampled", shuffled, 1, 0),
    "random, three seeds": ("resampled", shuffled, 3, 0),
    "random, fifty seeds": ("resampled", shuffled, 50, 0),
    "contiguous folds": ("blocks", contiguous, 2, 0.9),
    "fixed rows": ("fixed", last, 3, 0),
    "fixed rows that drift": ("fixed", last, 1, 0.9),
    "time": ("forward", last, 3, 0.9),
}


def outcomes(name, weight, trials, count=100):
    """Two models, each of which sees one of the two causes of a target."""
    design, splitter, seeds, correlation = DESIGNS[name]
    rng = np.random.default_rng(0)
    for _ in range(trials):
        first, second, noise = (drifting(rng, count, correlation) for _ in range(3))
        y = weight * first + second + noise / 3
        splits = splitter(rng, seeds, count)
        yield compare(
            fitted(first, y, splits), fitted(second, y, splits), design, rows=count
        ).outcome


def main(trials=1000):
    print("| Split | Equal models called different | Better model found |\n|---|---|---|")
    for name in DESIGNS:
        wrong = np.mean([outcome != "cannot tell" for outcome in outcomes(name, 1, trials)])
        found = np.mean([outcome == "better" for outcome in outcomes(name, 5, trials)])
        print(f"| {name} | {wrong:.1%} | {found:.0%} |")


if __name__ == "__main__":
    main()
