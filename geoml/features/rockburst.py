"""The stress ratios of rockburst grading."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

import pandas as pd

from geoml.data.dataset import Dataset
from geoml.features.base import Features, measured_column
from geoml.messages import InputError, Note, listing
from geoml.registry import INTERNAL

SYMBOLS = {"tangential": "σθ", "compressive": "σc", "tensile": "σt"}
RATIOS = ("scf", "b1", "b2")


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
        tangential, compressive, tensile = (frame[name] for name in self.columns())
        return frame[list(self.inputs)].assign(
            SCF=_ratio(tangential, compressive),
            B1=_ratio(compressive, tensile),
            B2=_ratio(compressive - tensile, compressive + tensile),
        )


def _ratio(above: pd.Series, below: pd.Series) -> pd.Series:
    return above / below.where(below != 0)


def _by_symbol(data: Dataset, key: str) -> str:
    """The one column that is headed by the stress's symbol, with or without a unit."""
    heading = re.compile(rf"{SYMBOLS[key]}([/(\[（,].*|[kMG]?Pa)?", re.IGNORECASE)
    found = [name for name in data.frame.columns if heading.fullmatch(re.sub(r"[\s_]", "", name))]
    if len(found) != 1:
        raise InputError(
            f"rockburst: expected one column {SYMBOLS[key]}, and found {len(found)} among "
            f"{listing(data.frame.columns, most=30)}. Name it as features.{key}."
        )
    return found[0]
