"""The one driver of all optimizers. It owns the budget, the bounds, failures and the history."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from math import inf

import numpy as np

from geoml.arrays import Floats
from geoml.optimizers.base import USUAL_ITERATIONS, Optimizer


class SearchError(RuntimeError):
    """No candidate could be scored."""


class Search:
    """Scores points of [-1, 1]^D, and remembers the best of them."""

    def __init__(self, function: Callable[[Floats], Floats]) -> None:
        self.function = function
        self.point = np.empty(0)
        self.fitness = inf
        self.evaluations = 0
        self.history: dict[int, float] = {}  # best fitness by evaluations, at each iteration
        self.first_error: Exception | None = None

    def score(self, points: Floats) -> Floats:
        """Clip the points in place and score them. One that fails ranks last."""
        scores = self._attempt(points.clip(-1.0, 1.0, out=points))
        scores = np.where(np.isfinite(scores), scores, inf)
        self.evaluations += len(points)
        if scores[best := scores.argmin()] < self.fitness:
            self.point, self.fitness = points[best].copy(), float(scores[best])
        return scores

    def record(self) -> None:
        if self.fitness < inf:
            self.history[self.evaluations] = self.fitness

    def finished(self) -> "Search":
        if self.fitness == inf:
            error = self.first_error
            cause = f"{type(error).__name__}: {error}" if error else "its score was not finite"
            raise SearchError(
                f"all {self.evaluations} candidate settings failed. The first cause: {cause}"
            ) from error
        self.record()
        return self

    def _attempt(self, points: Floats) -> Floats:
        try:
            return self.function(points)
        except Exception as error:
            self.first_error = self.first_error or error
        if len(points) == 1:
            return np.array([inf])
        # One by one, so that a bad candidate does not take its batch with it.
        return np.concatenate([self._attempt(point[None]) for point in points])


def minimise(
    function: Callable[[Floats], Floats],
    dimensions: int,
    optimizer: Optimizer,
    rng: np.random.Generator,
) -> Search:
    """Run an optimizer until its iterations or evaluations are spent, or its goal is met."""
    search = Search(function)
    goal = -inf if optimizer.goal is None else optimizer.goal
    moves = optimizer.moves(dimensions, _schedule(optimizer, search), rng)
    with suppress(StopIteration), np.errstate(all="ignore"):
        points = next(moves)
        while True:
            left = optimizer.evaluations and optimizer.evaluations - search.evaluations
            scores = search.score(points[:left])
            if search.evaluations == optimizer.evaluations or search.fitness <= goal:
                break
            points = moves.send(scores)
    return search.finished()


def _schedule(optimizer: Optimizer, search: Search) -> Iterator[float]:
    """Yield, before each iteration, the share of the budget that has been spent."""
    evaluations = optimizer.evaluations or inf
    iterations = optimizer.iterations or (inf if optimizer.evaluations else USUAL_ITERATIONS)
    for iteration in count():
        if iteration == iterations:
            return
        search.record()
        yield max(iteration / iterations, search.evaluations / evaluations)
