"""The settings of a run's models, as the run recorded them."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from geoml import registry
from geoml.learners.base import Learner
from geoml.messages import InputError, Note
from geoml.report.formatting import Text, joined
from geoml.report.glossary import WORDS, setting_name
from geoml.report.labels import Labels
from geoml.report.model_tables import three_figures, typical
from geoml.report.target_results import where
from geoml.store.results import Run

Block = dict[str, Any]  # a component's `name` and settings

PARTS = ("features", "reducer", "learner", "optimizer")
# Settings that say nothing of how a model was fitted or tested.
UNREPORTED = ("name", "label", "design", "insist", "sort", "bounds", "path")
SHARES = ("test", "validation", "variance")  # these read as per cents, unless they are counts
ON_BOUND = 0.001  # of its range: a swarm may stop just short of the bound that it presses against
# Each of these settings has no effect when the other is given.
OVERRIDDEN_BY = {"test": "test_from", "variance": "components"}
# Each of these settings has an effect only with these kernels.
KERNELS_WITH = {
    "sigma": {"gaussian", "mixed"},
    "mix": {"mixed"},
    **{name: {"polynomial", "mixed"} for name in ("degree", "gamma", "offset")},
}


@dataclass(frozen=True)
class ModelSettings:
    label: str
    role: str
    ablates: str | None
    parts: dict[str, Block]  # those of PARTS that it has
    rest: Block  # scaling and the like, where they are set

    @property
    def scale(self) -> str | None:
        """How the inputs were scaled. None if they were not, or if a plug-in hides how."""
        learner = _component("learner", self.parts["learner"])
        if not (learner and issubclass(learner, Learner)) or learner.raw:
            return None
        if "scale" in self.rest or "reducer" not in self.parts:
            return self.rest.get("scale", "zscore")
        reducer = _component("reducer", self.parts["reducer"])
        return reducer and reducer.scale

    def differs_from(self, other: Self) -> list[str]:
        """The kinds of part in which the two models differ."""
        return [kind for kind in PARTS if self.parts.get(kind) != other.parts.get(kind)]

    def sources(self, kind: str) -> tuple[str, ...]:
        """The keys of a part's references."""
        part = None if kind == "features" else _component(kind, self.parts[kind])
        return part.reference if part else ()


def model_settings(run: Run) -> list[ModelSettings]:
    models = []
    for model, block in zip(run.info["models"], run.model_blocks, strict=True):
        parts = {kind: block[kind] for kind in PARTS if block.get(kind)}
        if stand_in := model.get("stand_in"):
            parts["learner"] = {"name": stand_in}
        rest = {
            key: value for key, value in block.items() if value and key not in PARTS + UNREPORTED
        }
        models.append(ModelSettings(model["label"], model["role"], model["ablates"], parts, rest))
    return models


def stated(block: Block, labels: Labels) -> dict[str, tuple[Text, Text]]:
    """Each setting's name and value in words, without those that were unset or had no effect."""
    return {
        key: (setting_name(block.get("name", ""), key), _value_in_words(key, value, labels))
        for key, value in block.items()
        if key not in UNREPORTED and value not in (None, [], {}) and _has_effect(key, block)
    }


def _value_in_words(key: str, value: Any, labels: Labels) -> Text:
    if key in SHARES and isinstance(value, float) and value <= 1:
        return f"{100 * value:.4g}%"
    if isinstance(value, list):
        return joined(_value_in_words(key, each, labels) for each in value)
    text = as_text(value)
    return (WORDS["value"] | WORDS["scale"]).get(text) or (
        labels.name(text) if text == value else text
    )


@dataclass(frozen=True)
class Tuned:
    """A setting that the config left open, and what the fits made of it."""

    name: Text
    by: str  # a grid, the optimizer or nested validation; blank if the run does not say
    span: Text  # the range that was searched
    chosen: str
    on_bound: tuple[int, int] = (0, 0)  # in so many fits of so many

    @property
    def the_name(self) -> Note:
        return Note("the {setting}", setting=self.name)


def tuned_settings(model: ModelSettings, table: Callable[[str], pd.DataFrame]) -> list[Tuned]:
    """`table` gives a run's stored tables by name, for one target or for all."""
    trials = where(table("trials"), model=model.label, status="ok").dropna(axis=1, how="all")
    ranges, learner = where(table("search"), model=model.label), model.parts["learner"]["name"]
    found: dict[str, Tuned] = {}
    for name, choices in model.parts.get("reducer", {}).items():
        if (column := f"reducer.{name}") in trials:
            span, chosen = _value_in_words(name, choices, Labels()), typical(trials[column])
            found[column] = Tuned(setting_name("", name), "grid", span, chosen)
    for name, own in ranges.groupby("setting", sort=False) if len(ranges) else ():
        tuned = Tuned(setting_name(learner, str(name)), own["by"].iloc[0], _range(own), "-")
        if name in trials:
            fits = own.merge(trials[["target", "point", "seed", "fold", name]])
            on_bound = _count_on_bound(fits, fits[name]), len(fits)
            tuned = replace(tuned, chosen=typical(trials[name]), on_bound=on_bound)
        found[str(name)] = tuned
    for name, value in (model.parts.get("features", {}) | model.parts["learner"]).items():
        if value is None and name in trials and name not in found:
            bounds = model.parts.get("optimizer", {}).get("bounds", {}).get(name)
            span = as_text(bounds) if bounds else Note("not recorded")
            found[name] = Tuned(setting_name(learner, name), "", span, typical(trials[name]))
    return list(found.values())


def _range(rows: pd.DataFrame) -> Text:
    low, high = map(three_figures, (rows["low"].min(), rows["high"].max()))
    span = f"[{low}, {high}]".replace("-", "−")
    if rows["size"].max() > 1:
        count = "–".join(map(str, sorted({rows["size"].min(), rows["size"].max()})))
        return Note("{range}, {count} values", range=span, count=count)
    return Note("{range}, log scale", range=span) if rows["log"].any() else span


def _count_on_bound(fits: pd.DataFrame, chosen: pd.Series) -> int:
    """Shrinkage, which nested validation chooses, has nothing beyond its bounds."""
    places = np.column_stack([fits["low"], chosen, fits["high"]]).astype(float)
    low, value, high = (np.log(places) if fits["log"].all() else places).T
    is_near = np.minimum(value - low, high - value) <= ON_BOUND * (high - low)
    return int(np.sum(is_near & (low < high) & (fits["by"] != "nested validation")))


def _has_effect(key: str, block: Block) -> bool:
    if kernel := key in KERNELS_WITH and block.get("kernel"):
        return not KERNELS_WITH[key].isdisjoint(kernel if isinstance(kernel, list) else [kernel])
    if key == "rain_days":
        return bool(block.get("rain"))
    return block.get(OVERRIDDEN_BY.get(key, "")) is None


def as_text(value: Any) -> str:
    match value:
        case bool():
            return str(value).lower()
        case "Infinity" | math.inf:
            return "∞"
        case float():
            return f"{value:.10g}"
        case list():
            return f"[{', '.join(map(as_text, value))}]"
        case dict():
            return "{" + ", ".join(f"{key}: {as_text(v)}" for key, v in value.items()) + "}"
    return str(value)


def _component(kind: str, block: Block) -> Any:
    """A component's class. None for what stands in for `auto`, and for a missing plug-in."""
    with suppress(InputError):
        return registry.get(kind, block["name"])
    return None
