"""The stress ratios of rockburst grading."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd

from geoml.arrays import Mask
from geoml.data.dataset import Dataset
from geoml.features.base import Features, measured_column
from geoml.messages import InputError, Note, listing
from geoml.registry import INTERNAL

SYMBOLS = {"tangential": "σθ", "compressive": "σc", "tensile": "σt"}
RATIOS = ("scf", "b1", "b2")
# A typed ratio may differ from the computed one by rounding: by this much, plus this share of it.
ROUNDING = 0.05


@dataclass(frozen=True, kw_only=True)
class Rockburst(Features, saved_as="Rockburst"):
    """Add SCF = σθ/σc, B1 = σc/σt and B2 = (σc - σt)/(σc + σt) to the inputs."""

    name: ClassVar[str] = "rockburst"

    tangential: Annotated[str | None, "Column of maximum tangential stress; default σθ"] = None
    compressive: Annotated[str | None, "Column of compressive strength; default σc"] = None
    tensile: Annotated[str | None, "Column of tensile strength; default σt"] = None
    inputs: Annotated[tuple[str, ...], INTERNAL] = ()

    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.tangential, self.compressive, self.tensile) if name)

    def bind(self, data: Dataset, target: str) -> Self:
        tangential, compressive, tensile = (
            measured_column(data, getattr(self, key) or _by_symbol(data, key), f"rockburst.{key}")
            for key in SYMBOLS
        )
        inputs = tuple(name for name in data.inputs if name.casefold() not in RATIOS)
        return replace(
            self, tangential=tangential, compressive=compressive, tensile=tensile, inputs=inputs
        )

    def needs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.inputs + self.columns()))

    def definitions(self) -> tuple[Note, ...]:
        note = Note(
            "SCF = σθ/σc, B1 = σc/σt and B2 = (σc − σt)/(σc + σt), where σθ, σc and σt are the "
            "columns {columns}.",
            columns=listing(self.columns()),
        )
        return (note,)

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame[list(self.inputs)].assign(**_ratios(*(frame[name] for name in self.columns())))


def contradicted_ratios(frame: pd.DataFrame) -> list[tuple[Note, Mask]]:
    """For each of SCF, B1 and B2 that a table gives, the rows where its stresses say otherwise.

    Authors differ on which brittleness index is B1 and which is B2, so either value will do.
    """
    columns = stress_columns(frame.columns)
    numbers = pd.DataFrame(
        {key: pd.to_numeric(frame[name], errors="coerce") for key, name in columns.items()}
    )
    numbers = numbers.reindex(columns=[*SYMBOLS, *RATIOS]).astype(float)
    scf, *brittleness = _ratios(*(numbers[key] for key in SYMBOLS)).values()
    found = []
    for key in (key for key in RATIOS if key in columns):
        allowed = np.array([scf] if key == "scf" else brittleness)
        differs = np.abs(numbers[key].to_numpy() - allowed) > ROUNDING * (1 + np.abs(allowed))
        note = Note("'{column}' contradicts the stresses given", column=columns[key])
        found.append((note, differs.all(axis=0)))
    return found


def contradiction_notes(frame: pd.DataFrame, name_rows: Callable[[Mask], str]) -> list[Note]:
    return [
        Note(
            "In row {rows}, '{column}' contradicts the stresses given. Check those cells.",
            rows=name_rows(marks),
            **fault.values,
        )
        for fault, marks in contradicted_ratios(frame)
        if marks.any()
    ]


def stress_columns(names: Iterable[str]) -> dict[str, str]:
    """By the keys of SYMBOLS and RATIOS, the one column that is headed by each symbol."""
    symbols, names = SYMBOLS | {ratio: ratio for ratio in RATIOS}, list(names)
    found = {key: _headed_by(symbol, names) for key, symbol in symbols.items()}
    return {key: own[0] for key, own in found.items() if len(own) == 1}


def _ratios(
    tangential: pd.Series, compressive: pd.Series, tensile: pd.Series
) -> dict[str, pd.Series]:
    return {
        "SCF": _ratio(tangential, compressive),
        "B1": _ratio(compressive, tensile),
        "B2": _ratio(compressive - tensile, compressive + tensile),
    }


def _ratio(above: pd.Series, below: pd.Series) -> pd.Series:
    return above / below.where(below != 0)


def _headed_by(symbol: str, names: Iterable[str]) -> list[str]:
    """The columns that are headed by a symbol, with or without a unit."""
    heading = re.compile(rf"{symbol}([/(\[（,].*|[kMG]?Pa)?", re.IGNORECASE)
    return [name for name in names if heading.fullmatch(re.sub(r"[\s_]", "", str(name)))]


def _by_symbol(data: Dataset, key: str) -> str:
    found = _headed_by(SYMBOLS[key], data.frame.columns)
    if len(found) != 1:
        raise InputError(
            f"rockburst: expected one column {SYMBOLS[key]}, and found {len(found)} among "
            f"{listing(data.frame.columns, most=30)}. Name it as features.{key}."
        )
    return found[0]
