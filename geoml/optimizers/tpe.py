"""The tree-structured Parzen estimator (Bergstra et al. 2011), by the `optuna` package."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from geoml.extras import import_extra
from geoml.optimizers.base import Moves, Optimizer

# Optuna's defaults change between releases, so all that it still lets a caller set is set here.
SAMPLER = {
    "n_startup_trials": 10,  # drawn at random, before there is a density to follow
    "n_ei_candidates": 24,  # drawn from the good density; the most promising is scored
    "multivariate": True,  # one joint density, since settings such as C and width act together
    "group": False,
    "constant_liar": True,  # a point that awaits its score counts as bad, so a batch spreads out
}


@dataclass(frozen=True, kw_only=True)
class TPE(Optimizer):
    """TPE: draws where good points were dense, for a few settings. Needs the `optuna` extra."""

    name: ClassVar[str] = "tpe"
    reference: ClassVar[tuple[str, ...]] = ("bergstra2011", "akiba2019")
    extra: ClassVar[str] = "optuna"

    population: Annotated[int, Ge(2), Le(10_000), "Points drawn before any of them is scored"] = 2

    def moves(self, dimensions: int, schedule: Iterator[float], rng: np.random.Generator) -> Moves:
        optuna = import_extra(self.extra, self.name)
        optuna.logging.set_verbosity(optuna.logging.WARNING)  # or it logs every point
        # Optuna 4 warns that some of the settings are experimental.
        with warnings.catch_warnings(action="ignore"):
            sampler = optuna.samplers.TPESampler(seed=int(rng.integers(2**32)), **SAMPLER)
        study = optuna.create_study(sampler=sampler)
        box = {str(j): optuna.distributions.FloatDistribution(-1, 1) for j in range(dimensions)}
        for _ in schedule:
            trials = [study.ask(box) for _ in range(self.population)]
            scores = yield np.array([[trial.params[j] for j in box] for trial in trials])
            for trial, score in zip(trials, scores, strict=True):
                study.tell(trial, float(score))
