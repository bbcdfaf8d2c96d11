"""The classical settlement curves: hyperbolic, Hoshino, exponential, Asaoka and the grey models."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge

from geoml.arrays import Floats
from geoml.messages import Note
from geoml.models.curves.curve import (
    FEWEST_READINGS,
    NOT_SLOWING,
    TOO_FEW,
    Curve,
    Shape,
    equal_steps,
    line,
    straightened,
)
from geoml.models.forecaster import NotApplicable


@dataclass(frozen=True)
class Hyperbola(Shape, saved_as="Hyperbola"):
    a: float
    b: float

    def __call__(self, tau: Floats) -> Floats:
        return tau / (self.a + self.b * tau)

    def final(self) -> float:
        return 1 / self.b


@dataclass(frozen=True, kw_only=True)
class Hyperbolic(Curve):
    """The settlement curve S = S0 + t / (a + b t)."""

    name: ClassVar[str] = "hyperbolic"

    def shape(self, tau: Floats, settled: Floats, base: float) -> Shape:
        return Hyperbola(*straightened(tau, settled, power=1))


@dataclass(frozen=True)
class RootHyperbola(Shape, saved_as="RootHyperbola"):
    a: float  # 1 / (A K)^2
    b: float  # 1 / A^2

    def __call__(self, tau: Floats) -> Floats:
        return np.sqrt(tau / (self.a + self.b * tau))

    def final(self) -> float:
        return self.b**-0.5


@dataclass(frozen=True, kw_only=True)
class Hoshino(Curve):
    """The settlement curve S = S0 + A K sqrt(t / (1 + K^2 t))."""

    name: ClassVar[str] = "hoshino"

    def shape(self, tau: Floats, settled: Floats, base: float) -> Shape:
        return RootHyperbola(*straightened(tau, settled, power=2))


@dataclass(frozen=True)
class Decay(Shape, saved_as="Decay"):
    total: float  # the final settlement since the start
    rate: float  # per day

    def __call__(self, tau: Floats) -> Floats:
        return -self.total * np.expm1(-self.rate * tau)

    def final(self) -> float:
        return self.total


@dataclass(frozen=True, kw_only=True)
class Exponential(Curve):
    """The settlement curve S = Sf - (Sf - S0) exp(-k t), by least squares."""

    name: ClassVar[str] = "exponential"

    def shape(self, tau: Floats, settled: Floats, base: float) -> Shape:
        from scipy.optimize import minimize_scalar

        def best(log_rate: float) -> Decay:
            """The best curve at this rate, whose total follows by least squares."""
            rate = float(np.exp(log_rate))
            unit = Decay(1.0, rate)(tau)
            return Decay(float(unit @ settled / (unit @ unit)), rate)

        def misfit(log_rate: float) -> float:
            return float(np.sum((best(log_rate)(tau) - settled) ** 2))

        # Rates from so slow that the curve is still straight, to so fast that it ends at once.
        grid = np.log(np.geomspace(1e-3, 1e3, 25) / tau[-1])
        k = int(np.argmin([misfit(log_rate) for log_rate in grid]))
        bounds = grid[max(k - 1, 0)], grid[min(k + 1, len(grid) - 1)]
        decay = best(minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-9}).x)
        if k == 0 or decay.total <= 0:
            raise NotApplicable(NOT_SLOWING)
        return decay


@dataclass(frozen=True, kw_only=True)
class Asaoka(Curve):
    """The line S(i) = b0 + b1 S(i-1) through readings at equal steps."""

    name: ClassVar[str] = "asaoka"
    reference: ClassVar[tuple[str, ...]] = ("asaoka1978",)

    # Over short steps, reading errors flatten the line and the final value comes out low.
    steps: Annotated[int, Ge(3), "The most equal steps that the readings are resampled to"] = 20

    def shape(self, tau: Floats, settled: Floats, base: float) -> Shape:
        grid, values = equal_steps(tau, settled, self.steps)
        b0, b1 = line(values[:-1], values[1:])
        if b0 <= 0 or not 0 < b1 < 1 - 1e-9:
            raise NotApplicable(NOT_SLOWING)
        return Decay(b0 / (1 - b1), float(-np.log(b1) / (grid[1] - grid[0])))


MOST_INCREMENTS = 20
NOT_POSITIVE = Note(
    "Not applicable to {points}: a grey model needs values that are all of one sign."
)


def grey_model(x: Floats, variant: str) -> tuple[float, float]:
    """The fitted x(2), and the logarithm of the ratio of each later value to the one before."""
    if len(x) < FEWEST_READINGS:
        raise NotApplicable(TOO_FEW)
    if x.min() <= 0:
        raise NotApplicable(NOT_POSITIVE)
    X = np.cumsum(x)
    if variant == "dgm":
        b2, b1 = line(X[:-1], X[1:])
        return float((b1 - 1) * x[0] + b2), float(np.log(b1))
    b, minus_a = line((X[1:] + X[:-1]) / 2, x[1:])
    # (1 - e^a)(x(1) - b/a) e^-a, in a form that holds at a = 0 too.
    factor = np.expm1(minus_a) / minus_a if minus_a else 1.0
    return float(factor * (b + minus_a * x[0])), minus_a


@dataclass(frozen=True)
class Geometric(Shape, saved_as="Geometric"):
    """A geometric sequence, or its running sum, whose first term falls one step after `since`."""

    first: float
    log_ratio: float
    since: float
    step: float
    offset: float
    summed: bool

    def __call__(self, tau: Floats) -> Floats:
        k, growth = (tau - self.since) / self.step, self.log_ratio
        if not self.summed:
            return self.offset + self.first * np.exp(growth * (k - 1))
        return self.offset + self.first * (np.expm1(growth * k) / np.expm1(growth) if growth else k)

    def final(self) -> float:
        if not self.summed or self.log_ratio > -1e-9:
            return np.inf
        return float(self.offset - self.first / np.expm1(self.log_ratio))


@dataclass(frozen=True, kw_only=True)
class Grey(Curve):
    """A grey model of the settlement's increments, or of the readings themselves."""

    name: ClassVar[str] = "grey"

    variant: Annotated[Literal["gm", "dgm"], "GM(1,1), or the discrete DGM(1,1)"] = "gm"
    levels: Annotated[bool, "Model the readings themselves, which then never level off"] = False

    def shape(self, tau: Floats, settled: Floats, base: float) -> Shape:
        if self.levels:
            grid, values = equal_steps(tau, settled, len(tau))
            # Fitting starts from the second value, so a first reading of zero does no harm.
            x = np.r_[1.0, values[1:] + base]
            first, log_ratio = grey_model(x, self.variant)
            return Geometric(first, log_ratio, grid[0], grid[1] - grid[0], -base, summed=False)
        # Reading errors turn short increments negative: use the shortest step that avoids it.
        for most in range(MOST_INCREMENTS, FEWEST_READINGS - 1, -1):
            finer, values = equal_steps(tau, settled, most)
            if len(finer) > FEWEST_READINGS or most == MOST_INCREMENTS:
                grid, increments, reached = finer, np.diff(values), values[1:2]
                if (increments > 0).all():
                    break
        first, log_ratio = grey_model(increments, self.variant)
        return Geometric(first, log_ratio, grid[1], grid[1] - grid[0], reached[0], summed=True)
