"""A predictor as numbered formulas, each with the table of its coefficients.

In a formula, `_j` is a subscript and `^2` a power. Tables name the same variables as x1, x2, ...
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import inf

import numpy as np

from geoml.arrays import Floats
from geoml.kernels import Kernel
from geoml.messages import Note
from geoml.predictors import (
    Activation,
    Affine,
    Chain,
    Columns,
    KernelExpansion,
    Piecewise,
    Predictor,
    Rescale,
    WeightedSum,
)
from geoml.report.formatting import Text
from geoml.scaling import ROUNDING

LETTERS = "zuvhpqrtgf"  # of the variables between x and y


@dataclass(frozen=True)
class Step:
    formula: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    remark: Text = ""
    holds_training_rows: bool = False


@dataclass(frozen=True)
class Vector:
    """Some variables that share a letter, such as z1, z2 and z4."""

    letter: str
    numbers: Sequence[int]

    @property
    def is_single(self) -> bool:
        return list(self.numbers) == [0]

    def at(self, index: str) -> str:
        return self.letter if self.is_single else f"{self.letter}_{index}"

    def names(self, letter: str | None = None) -> list[str]:
        return [f"{letter or self.letter}{number or ''}" for number in self.numbers]


def vector(letter: str, size: int) -> Vector:
    """So many variables. A single one is written without a number."""
    return Vector(letter, [0] if size == 1 else range(1, size + 1))


def flattened(predictor: Predictor) -> Iterator[Predictor]:
    """The steps of nested chains, less those that change nothing."""
    match predictor:
        case Chain():
            for step in predictor.steps:
                yield from flattened(step)
        case Rescale(centre, factor, offset) if np.all(
            np.abs(centre) + np.abs(offset) + np.abs(factor - 1) < ROUNDING
        ):
            pass
        case _:
            yield predictor


def count_steps(predictor: Predictor) -> float:
    """The count of formulas. It is infinite if a part, such as a forest, has no formula."""
    match predictor:
        case Chain():
            return sum(map(count_steps, flattened(predictor)))
        case WeightedSum():
            return 1 + sum(map(count_steps, predictor.parts))
        case Columns() | Rescale() | Piecewise() | Activation() | Affine() | KernelExpansion():
            return 1
    return inf


class Writer:
    """Collects the steps, with every number to so many significant digits."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.steps: list[Step] = []
        self._letters = (letter + "′" * primes for primes in count() for letter in LETTERS)

    def write(self, predictor: Predictor, x: Vector, letter: str | None = None) -> Vector:
        """Add the steps from the variables `x` to the result, which takes `letter` if given."""
        parts = list(flattened(predictor))
        for position, part in enumerate(parts, 1):
            x = self._write_part(part, x, letter if position == len(parts) else None)
        return x

    def number(self, value: float) -> str:
        return f"{value:z.{self.digits}g}"

    def total(self, terms: Iterable[tuple[float, str]]) -> str:
        """A sum of (coefficient, variable) terms, less those that are 0."""
        texts = [
            f"{'−' if factor < 0 else '+'} {self.number(abs(factor))}{name and '·'}{name}"
            for factor, name in terms
            if factor
        ]
        return " ".join(texts).replace(" 1·", " ").removeprefix("+ ") or "0"

    def _write_part(self, part: Predictor, x: Vector, letter: str | None) -> Vector:
        match part:
            case Columns():
                return Vector(x.letter, [x.numbers[j] for j in part.kept])
            case WeightedSum():
                terms = [self.write(each, x) for each in part.parts]
                y = vector(letter or next(self._letters), len(terms[0].numbers))
                summed = self.total(zip(part.weights, (t.at("k") for t in terms), strict=True))
                self.steps.append(Step(f"{y.at('k')} = {summed}"))
                return y
        letter = letter or next(self._letters)
        y = Vector(letter, x.numbers)
        match part:
            case Rescale():
                step = self._rescale(part, x, y)
            case Piecewise():
                step = self._piecewise(part, x, y)
            case Activation():
                step = _activation(part, x, y)
            case Affine() | KernelExpansion() if part.weights.shape == (0, 1):  # no term was kept
                y = vector(letter, 1)
                step = Step(f"{letter} = {self.number(np.ravel(part.offset)[0])}")
            case Affine():
                y = vector(letter, part.weights.shape[1])
                step = self._affine(part, x, y)
            case KernelExpansion():
                y = vector(letter, part.weights.shape[1])
                step = self._expansion(part, x, y)
            case _:
                raise TypeError(f"no formula gives a {part.saved_as}")
        self.steps.append(step)
        return y

    def _rows(self, names: Iterable[object], *columns: Floats) -> list[list[str]]:
        cells = np.column_stack(columns).tolist()
        return [[str(n), *map(self.number, row)] for n, row in zip(names, cells, strict=True)]

    def _rescale(self, part: Rescale, x: Vector, y: Vector) -> Step:
        settings = part.centre, part.factor, part.offset
        if x.is_single or not any(map(np.ndim, settings)):
            factor = np.ravel(part.factor)[0]
            offset = np.ravel(part.offset - part.centre * factor)[0]
            return Step(f"{y.at('j')} = {self.total([(offset, ''), (factor, x.at('j'))])}")
        centre, factor_of, offset_of, _ = np.broadcast_arrays(*settings, x.numbers)
        centre = _zeroed(centre, ROUNDING / np.where(factor_of, np.abs(factor_of), inf))
        # Dividing shows a mean and a deviation as such. A constant input has a factor of 0.
        divides = bool(factor_of.all())
        formula = f"{y.at('j')} = ({x.at('j')} − m_j) {'/' if divides else '·'} s_j"
        columns = {"m": centre, "s": 1 / factor_of if divides else factor_of}
        if offset_of.any():
            formula, columns["b"] = f"{formula} + b_j", offset_of
        return Step(formula, ["", *columns], self._rows(x.names(), *columns.values()))

    def _piecewise(self, part: Piecewise, x: Vector, y: Vector) -> Step:
        rows = [
            row
            for name, knots, levels in zip(x.names(), part.knots, part.levels, strict=True)
            for row in self._rows([name] * len(knots), knots, levels)
        ]
        remark = Note("F is read from the table: straight between its rows, and flat beyond them.")
        return Step(f"{y.at('j')} = F_j({x.at('j')})", ["", x.letter, "F"], rows, remark, True)

    def _affine(self, part: Affine, x: Vector, y: Vector) -> Step:
        offsets = np.broadcast_to(part.offset, len(y.numbers))
        offsets = _zeroed(offsets, ROUNDING * np.abs(part.weights).max(initial=0))
        if len(y.numbers) == 1:
            start = f"{self.number(offsets[0])} + " if offsets[0] else ""
            formula = f"{y.letter} = {start}Σ_j w_j·{x.at('j')}"
            return Step(formula, ["", "w"], self._rows(x.names(), part.weights))
        formula = f"{y.at('k')} = b_k + Σ_j w_kj·{x.at('j')}"
        return Step(
            formula, ["", "b", *x.names("w")], self._rows(y.names(), offsets, part.weights.T)
        )

    def _expansion(self, part: KernelExpansion, x: Vector, y: Vector) -> Step:
        offsets, single = np.broadcast_to(part.offset, len(y.numbers)), len(y.numbers) == 1
        rows = self._rows(range(1, len(part.centres) + 1), part.weights, part.centres)
        start = ""
        if offsets.any() and single:
            start = f"{self.number(offsets[0])} + "
        elif offsets.any():
            start = "b_k + "
            rows.append([*self._rows("b", offsets[None])[0], *[""] * len(x.numbers)])
        term = f"{'w_i' if single else 'w_ik'}·{self._kernel(part.kernel, x.at('j'))}"
        header = ["i", *y.names("w"), *x.names("c")]
        return Step(f"{y.at('k')} = {start}Σ_i {term}", header, rows, "", len(part.centres) > 0)

    def _kernel(self, kernel: Kernel, x: str) -> str:
        width, squares, product = self.number(kernel.width), f"Σ_j ({x} − c_ij)^2", f"Σ_j {x}·c_ij"
        root = f"√(3·{squares} / {width})"
        return {
            "gaussian": f"exp(−{squares} / {width})",
            "laplacian": f"exp(−Σ_j |{x} − c_ij| / {width})",
            "matern": f"(1 + {root})·exp(−{root})",
            "polynomial": f"({self.number(kernel.offset)} + {product} / {width})^{kernel.degree}",
            "linear": f"({product})",
        }[kernel.kind]


def _zeroed(values: Floats, noise: Floats | float) -> Floats:
    """A mean such as 2e-16 is 0 but for rounding."""
    return np.where(np.abs(values) < noise, 0.0, values)


def _activation(part: Activation, x: Vector, y: Vector) -> Step:
    value = x.at("k")
    formulas = {
        "sigmoid": f"1 / (1 + exp(−{value}))",
        "tanh": f"tanh({value})",
        "exp": f"exp({value})",
        "softmax": f"exp({value}) / (Σ_j exp({x.at('j')}))",
    }
    return Step(f"{y.at('k')} = {formulas[part.kind]}")
