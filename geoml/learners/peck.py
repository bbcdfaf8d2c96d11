"""The settlement trough above a tunnel (Peck 1969)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from annotated_types import Gt, Le

from geoml.learners.formula import Empirical, Equation, input_names
from geoml.reading.names import closest_columns
from geoml.tuning.problem import Problem

USUAL_K = 0.5  # 0.4 to 0.6 in clay, 0.25 to 0.45 in sand
USUAL_VOLUME_LOSS = 0.01
IN_A_METRE = {"mm": 1000, "cm": 100, "m": 1}

Length = Annotated[float, Gt(0)] | str


@dataclass(eq=False, repr=False, kw_only=True)
class Peck(Empirical):
    """Peck's Gaussian trough, from the tunnel's depth and diameter and its volume loss.

    S = Smax exp(-x^2 / (2 i^2)), with i = K z0 and Smax = VL (pi D^2 / 4) / (sqrt(2 pi) i).
    """

    name: ClassVar[str] = "peck"
    reference: ClassVar[tuple[str, ...]] = ("peck1969",)

    depth: Annotated[Length, "Depth of the axis in m: a number, a column, or such as Cover + 3.1"]
    diameter: Annotated[Length, "The tunnel's diameter in m, likewise"]
    offset: Annotated[float | str, "Distance across from the axis in m, likewise"] = 0.0
    K: Annotated[
        Annotated[float, Gt(0), Le(2)] | None,
        "The trough's width over the depth; fitted if `offset` is a column, or else 0.5",
    ] = None
    volume_loss: Annotated[
        Annotated[float, Gt(0), Le(0.2)] | None, "As a fraction, 0.01 for 1%; otherwise fitted"
    ] = None
    unit: Annotated[Literal["mm", "cm", "m"], "The unit of the settlement"] = "mm"

    def equation(self, problem: Problem) -> Equation:
        z0, D, x = (_term(given, problem) for given in (self.depth, self.diameter, self.offset))
        sign = -1 if problem.Y.mean() < 0 else 1  # many sites record settlement as negative
        width = f"abs(K * {z0})"
        greatest = f"volume_loss * pi * {D}^2 / 4 / (sqrt(2 * pi) * {width})"
        expression = f"{sign * IN_A_METRE[self.unit]} * {greatest} * exp(-({x} / {width})^2 / 2)"

        values = {"K": self.K or USUAL_K, "volume_loss": self.volume_loss or USUAL_VOLUME_LOSS}
        # At one offset, a wider trough cannot be told from a smaller volume loss.
        is_free = {
            "K": self.K is None and isinstance(self.offset, str),
            "volume_loss": self.volume_loss is None,
        }
        fixed = {name: value for name, value in values.items() if not is_free[name]}
        free = {name: value for name, value in values.items() if is_free[name]}
        return Equation(expression, fixed, free)


def _term(given: float | str, problem: Problem) -> str:
    """A number, a column or an expression, as one term of the formula."""
    is_column = isinstance(given, str) and closest_columns(given, input_names(problem))
    return f"`{given}`" if is_column else f"({given})"
