"""Cuckoo search (Yang & Deb 2009), after its authors' code."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from geoml.arrays import Floats
from geoml.optimizers.base import Moves, Optimizer
from geoml.optimizers.levy import levy_steps


@dataclass(frozen=True, kw_only=True)
class CuckooSearch(Optimizer):
    """Cuckoo search: Levy flights, then steps along the gaps between nests, kept if no worse."""

    name: ClassVar[str] = "cuckoo"

    population: Annotated[int, Ge(2), Le(10_000), "Nests"] = 25
    pa: Annotated[float, Ge(0), Le(1), "Discovery rate: the share of coordinates that stay"] = 0.25

    def moves(self, dimensions: int, schedule: Iterator[float], rng: np.random.Generator) -> Moves:
        nests = self.scattered(dimensions, rng)
        scores = yield nests
        for _ in schedule:
            flight = 0.01 * levy_steps(nests.shape, rng) * rng.standard_normal(nests.shape)
            yield from _lay(nests + flight * (nests - nests[scores.argmin()]), nests, scores)

            gaps = rng.permutation(nests) - rng.permutation(nests)
            moving = rng.random(nests.shape) > self.pa
            yield from _lay(nests + rng.random() * gaps * moving, nests, scores)


def _lay(eggs: Floats, nests: Floats, scores: Floats) -> Moves:
    """Each egg takes over its own nest, unless it is worse."""
    egg_scores = yield eggs
    kept = egg_scores <= scores
    nests[kept], scores[kept] = eggs[kept], egg_scores[kept]
