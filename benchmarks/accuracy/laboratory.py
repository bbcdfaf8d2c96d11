"""A laboratory's work on real tables: which tests to run next, and intervals from few tests.

The rules were designed on other tables. These four are only scored.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.accuracy.cases import AUTO, LEVEL, Case
from benchmarks.accuracy.scoring import geometric_mean
from geoml.arrays import Ints
from geoml.data.sample import Sample
from geoml.evaluation.bands import interval_score
from geoml.models.encoding import Encoder, as_inputs
from geoml.models.method import Fit, Training
from geoml.models.table.method import TableMethod
from geoml.models.table.next_tests import Belief, most_informative, most_promising
from geoml.tracking.tracker import BandedModel

TABLES = ("rha", "geopolymer", "slump", "footing")
REPEATS = 20
FIRST, BATCH, CHOSEN = 10, 5, 30  # tests
TOP = 0.03
FEW = 25  # tests, for the intervals


class Laboratory:
    """A real table, whose rows stand for the tests that could be run."""

    def __init__(self, name: str) -> None:
        method = next(Case(name).trials(AUTO, seed=0)).method
        self.recipe, self.sample, self.y = method.recipe, method.sample, method.sample.y
        inputs = as_inputs(self.sample.data.frame[list(self.sample.data.inputs)])
        self.X = Encoder.fit(inputs)(inputs)

    def shuffled(self, seed: int) -> Ints:
        return np.random.default_rng(seed).permutation(self.sample.usable)

    def fit(self, tests: Ints) -> Fit:
        """The final model of a run on just these tests."""
        is_tested = np.isin(np.arange(len(self.y)), tests)
        sample = Sample.of(self.sample.data, self.sample.target, is_tested)
        training = Training(sample.usable, "shuffled", seed=0, final=True)
        return TableMethod(self.recipe, sample).fit(training)

    def with_batch(self, tests: Ints, pool: Ints, goal: str) -> Ints:
        left = np.setdiff1d(pool, tests)
        belief = Belief.of(self.X[tests], self.y[tests, None], self.X[left])
        if goal == "learn":
            return np.r_[tests, left[list(most_informative([belief], BATCH))]]
        promise = belief.improvement(self.y[tests].max(), sign=1)
        return np.r_[tests, left[most_promising([belief], promise, BATCH)]]

    def learning(self, seed: int) -> dict[str, float]:
        """The RMSE on a quarter of the rows, after suggested tests and after random ones."""
        scored, pool = np.split(self.shuffled(seed), [len(self.y) // 4])
        tests = pool[:FIRST]
        while len(tests) < FIRST + CHOSEN:
            tests = self.with_batch(tests, pool, "learn")

        def rmse(tests: Ints) -> float:
            said = self.fit(tests).model.predict(self.sample.rows(scored))["predicted"]
            return float(np.sqrt(np.mean((said - self.y[scored]) ** 2)))

        return {"RMSE, suggested": rmse(tests), "RMSE, random": rmse(pool[: len(tests)])}

    def searching(self, seed: int) -> dict[str, float]:
        """The tests until one of the best mixes, from first tests that hold none."""
        pool, is_top = self.shuffled(seed), self.y >= np.quantile(self.y, 1 - TOP)
        tests = pool[~is_top[pool]][:FIRST]
        while not is_top[tests].any():
            tests = self.with_batch(tests, pool, "highest")
        return {
            "Tests to the top 3%": is_top[tests].argmax() + 1 - FIRST,
            "By chance": (len(pool) - FIRST + 1) / (is_top.sum() + 1),
        }

    def intervals(self, seed: int) -> dict[str, float]:
        """Beside the band that a large table gets, which so few errors would give one width."""
        tests, rest = np.split(self.shuffled(seed), [FEW])
        fit, rows, y = self.fit(tests), self.sample.rows(rest), self.y[rest]
        held_out, plain = fit.held_out(LEVEL), replace(fit.model, distance=None)
        own, one_width = (
            BandedModel(model=model).calibrated(errors, LEVEL)[0].predict(rows)
            for model, errors in [(fit.model, held_out), (plain, held_out.assign(scale=1.0))]
        )
        is_inside = ~np.any(list(fit.model.outside_range(rows).values()), axis=0)
        return {
            "Interval score": interval_score(y, own["lower"], own["upper"], LEVEL),
            "With one width": interval_score(y, one_width["lower"], one_width["upper"], LEVEL),
            "Coverage": np.mean((own["lower"] <= y) & (y <= own["upper"])),
            "5% value too high": np.mean((own["lower"] > y)[is_inside]),
        }


def measure() -> Iterator[tuple[str, pd.DataFrame]]:
    labs = {name: Laboratory(name) for name in TABLES}
    for title, work in [
        (f"Learning from {FIRST} tests and {CHOSEN} more", Laboratory.learning),
        (f"Finding the highest result from {FIRST} tests", Laboratory.searching),
        (f"90% intervals from {FEW} tests", Laboratory.intervals),
    ]:
        table = pd.DataFrame(
            pd.DataFrame(work(lab, seed) for seed in range(REPEATS)).mean().rename(name)
            for name, lab in labs.items()
        )
        ratios = table.iloc[:, 0] / table.iloc[:, 1]
        table.insert(2, "Ratio", ratios)
        table.loc["geometric mean", "Ratio"] = geometric_mean(ratios)
        yield f"{title}: means of {REPEATS} repeats", table
