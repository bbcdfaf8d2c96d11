"""The optimizers on standard test functions: python -m benchmarks.functions"""

import numpy as np

from geoml import registry
from geoml.tuning.driver import minimise

DIMENSIONS = 30


def sphere(x):
    return np.sum(x**2, axis=1)


def rosenbrock(x):
    return np.sum(100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (x[:, :-1] - 1) ** 2, axis=1)


def rastrigin(x):
    return np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x), axis=1)


def ackley(x):
    spread, ripple = np.sqrt(np.mean(x**2, axis=1)), np.mean(np.cos(2 * np.pi * x), axis=1)
    return 20 * (1 - np.exp(-0.2 * spread)) + (np.e - np.exp(ripple))


def shifted_sphere(x):
    return sphere(x - 60 * np.sin(np.arange(1, DIMENSIONS + 1)))


HALF_WIDTHS = {sphere: 100, rosenbrock: 30, rastrigin: 5.12, ackley: 32, shifted_sphere: 100}


def median_best(name: str, function, seeds: int) -> float:
    optimizer = registry.get("optimizer", name)(population=30, iterations=500)
    box, rngs = HALF_WIDTHS[function], map(np.random.default_rng, range(seeds))
    runs = [minimise(lambda p: function(box * p), DIMENSIONS, optimizer, rng) for rng in rngs]
    return float(np.median([run.fitness for run in runs]))


if __name__ == "__main__":
    print("| |", " | ".join(f.__name__.replace("_", " ").capitalize() for f in HALF_WIDTHS), "|")
    print("|---" * (len(HALF_WIDTHS) + 1) + "|")
    for name in registry.names("optimizer"):
        medians = (float(f"{median_best(name, function, 20):.2g}") for function in HALF_WIDTHS)
        print(f"| `{name}` |", " | ".join(f"{median:g}" for median in medians), "|")
