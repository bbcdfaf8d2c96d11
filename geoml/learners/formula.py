"""Empirical formulas as models to compare with: their checks, and the fit of their constants."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Task
from geoml.learners.base import Learner, Solution
from geoml.learners.expression import columns_of, parse
from geoml.messages import InputError, Note, listing
from geoml.predictors import Predictor
from geoml.tuning.problem import Problem

HUGE_ERROR = 1e50  # stands for an undefined value, so that the fit steps back from it


@dataclass(frozen=True)
class Equation:
    """An expression, with values for its constants."""

    expression: str
    fixed: Mapping[str, float]
    free: Mapping[str, float]  # the constants to be fitted, at their values so far

    def predictor(self, problem: Problem) -> Predictor:
        return parse(self.expression, input_names(problem), {**self.fixed, **self.free})

    def at(self, values: Floats) -> "Equation":
        return replace(self, free=dict(zip(self.free, values.tolist(), strict=True)))


def input_names(problem: Problem) -> tuple[str, ...]:
    """Outside a run the inputs may be nameless. They are then x0, x1 and so on."""
    return problem.names or tuple(f"x{j}" for j in range(problem.X.shape[1]))


@dataclass(eq=False, repr=False, kw_only=True)
class Empirical(Learner):
    """A formula of the inputs. Its free constants are fitted by least squares on the target."""

    tasks: ClassVar[tuple[Task, ...]] = ("regression",)
    raw: ClassVar[bool] = True
    naive: ClassVar[bool] = True

    @abstractmethod
    def equation(self, problem: Problem) -> Equation:
        """The formula, with a first guess at each free constant."""

    def check_values(self, problem: Problem) -> None:
        try:
            _require_defined(self.equation(problem), problem)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def solve(self, problem: Problem) -> Solution:
        self.check_values(problem)
        equation, settled = _fitted(self.equation(problem), problem)
        rows = [(name, value, False) for name, value in equation.fixed.items()]
        rows += [(name, value, True) for name, value in equation.free.items()]
        table = pd.DataFrame(rows, columns=["constant", "value", "fitted"])
        unsettled = Note(
            "The constants of {learner} did not settle. Start them nearer, or fit fewer.",
            learner=self.name,
        )
        return Solution(
            equation.predictor(problem),
            tables={"constants": table} if rows else {},
            notes=() if settled else (unsettled,),
        )


def _fitted(equation: Equation, problem: Problem) -> tuple[Equation, bool]:
    """The equation with its best constants, and whether the search for them converged."""
    from scipy.optimize import least_squares

    if not equation.free:
        return equation, True
    unit = np.abs(problem.Y).max() or 1.0  # so that the tolerances suit a target of any size

    def errors(values: Floats) -> Floats:
        predicted = equation.at(values).predictor(problem)(problem.X)
        relative = (predicted - problem.Y)[:, 0] / unit
        return np.nan_to_num(relative, nan=HUGE_ERROR).clip(-HUGE_ERROR, HUGE_ERROR)

    start = np.array(list(equation.free.values()), float)
    sizes = np.where(start == 0, 1, np.abs(start))  # and its steps suit constants of any size
    with np.errstate(all="ignore"):
        found = least_squares(lambda scaled: errors(scaled * sizes), start / sizes)
    return equation.at(found.x * sizes), found.success


def _require_defined(equation: Equation, problem: Problem) -> None:
    tree, names = equation.predictor(problem), input_names(problem)
    undefined = np.flatnonzero(~np.isfinite(tree(problem.X)[:, 0]))
    if len(undefined):
        values = {names[j]: problem.X[undefined[0], j] for j in columns_of(tree)}
        example = listing(f"{name} = {v:g}" for name, v in {**values, **equation.free}.items())
        raise InputError(
            f"'{equation.expression}' is undefined in {len(undefined)} of {len(problem.X)} rows, "
            f"as where {example or 'nothing varies'}. Look for a division by 0, the logarithm or "
            "root of a value too low, or an overflow. Change the formula or its `start`, or "
            "remove those rows."
        )


@dataclass(eq=False, repr=False, kw_only=True)
class Formula(Empirical):
    """Arithmetic on the inputs in their own units, with constants that are fixed or fitted."""

    name: ClassVar[str] = "formula"

    expression: Annotated[
        str, "Such as a * exp(-Pressure / b). A column with spaces or signs goes in backticks"
    ]
    start: Annotated[
        dict[str, float] | None, "The constants to fit, each with a first guess: {a: 100, b: 50}"
    ] = None
    constants: Annotated[dict[str, float] | None, "Constants that are fixed: {D: 6.2}"] = None

    def equation(self, problem: Problem) -> Equation:
        start, fixed = self.start or {}, self.constants or {}
        if both := start.keys() & fixed.keys():
            raise InputError(f"{listing(sorted(both))} is in `start` and in `constants`. Keep one.")
        if not np.isfinite([*start.values(), *fixed.values()]).all():
            raise InputError("each constant needs a finite value.")
        return Equation(self.expression, fixed, start)
