"""The settings of a run's models, as the run recorded them."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from geoml import registry
from geoml.learners.base import Learner
from geoml.messages import InputError
from geoml.store.results import Run

Block = dict[str, Any]  # a component's `name` and settings

PARTS = ("features", "reducer", "learner", "optimizer")
# Settings that say nothing of how a model was fitted or tested.
UNREPORTED = ("name", "label", "design", "insist", "sort")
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


def listed(block: Block, without: tuple[str, ...] = ()) -> str:
    """List settings as "hidden = 20, C = 10", without those that were unset or had no effect."""
    return ", ".join(
        f"{key} = {as_text(value)}"
        for key, value in block.items()
        if key not in (*UNREPORTED, *without)
        and value not in (None, [], {})
        and _has_effect(key, block)
    )


def _has_effect(key: str, block: Block) -> bool:
    if kernel := key in KERNELS_WITH and block.get("kernel"):
        return not KERNELS_WITH[key].isdisjoint(kernel if isinstance(kernel, list) else [kernel])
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
