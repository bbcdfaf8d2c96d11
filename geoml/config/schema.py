"""The keys of a config."""

import re
from functools import partial
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, Le, Lt, MinLen
from pydantic import BeforeValidator, PlainValidator

from geoml.config.components import (
    Strict,
    build_reducers,
    component,
    describe,
    fault,
    known_keys,
    plain,
)
from geoml.config.triggers import TriggerSettings, trigger_settings
from geoml.data.settings import DatasetSettings
from geoml.messages import LANGUAGES
from geoml.scaling import Scale, TargetScale

MOST_SEEDS = 10_000
_DAYS_IN = {"w": 7, "d": 1, "": 1, "h": 1 / 24, "min": 1 / 1440, "month": 365.25 / 12}


def _switch(on: Any, value: Any) -> Any:
    """Lets a setting be turned off by `none` or `false`, and on, to a default, by `true`."""
    word = str(value).lower()
    return None if word in ("none", "false", "no", "off") else on if word == "true" else value


def _seeds(value: Any) -> Any:
    if isinstance(value, list):
        if len(set(map(str, value))) < len(value):
            raise fault("a seed is listed twice. Keep one.")
        return value
    if not str(value).isdecimal() or not 1 <= int(value) <= MOST_SEEDS:
        raise fault(f"found '{value}'. Give a count from 1 to {MOST_SEEDS}, or a list of seeds.")
    return range(int(value))


def _days(value: Any) -> Any:
    if value is None:
        return None
    found = re.fullmatch(
        r"([\d.]+(?:e-\d+)?) *(w|d|h|min|month|)(?:eek|ay|our|ute)?s?", str(value).lower()
    )
    if not found or (not found[2] and str(value).endswith("s")):
        raise fault(f"found '{value}'. Give a duration such as 7d, 12h, 30min, 2w or 1 month.")
    return float(found[1]) * _DAYS_IN[found[2]]


def _directions(value: Any) -> Any:
    if not isinstance(value, dict):
        if _switch(value, value) is None:
            return {}
        raise fault(f"found '{value}'. Give each input a direction: {{Face pressure: decreasing}}.")
    return {str(name): str(way).lower() for name, way in value.items()}


def label_settings(block: Any) -> dict[str, dict[str, str]]:
    """Validate the `labels` key. A name that is given without a language serves in all."""
    if not isinstance(block or {}, dict):
        raise fault("give each column or class a name: {MSS: Settlement}.")
    labels = {
        str(heading): known_keys(list(LANGUAGES), own)
        if isinstance(own, dict)
        else dict.fromkeys(LANGUAGES, own)
        for heading, own in (block or {}).items()
    }
    for heading, own in labels.items():
        if not all(name and isinstance(name, str) for name in own.values()):
            raise fault("give a name, or one for each language: {en: Depth, zh: 深度}.", heading)
    return labels


def report_fields(block: Any) -> dict[str, str]:
    """Validate the `report` key. A list gives a line for each item."""
    if not isinstance(block or {}, dict):
        raise fault("give each field a text: {project: North shaft, number: 17}.")
    fields = {}
    for name, text in (block or {}).items():
        lines = text if isinstance(text, list) else ["" if text is None else text]
        if any(isinstance(line, dict | list) for line in lines):
            raise fault("give a text. If it holds a colon, put it in quotes.", name)
        fields[str(name)] = "\n".join(map(str, lines))
    return fields


def _comparators(value: Any) -> Any:
    items = value if isinstance(value, list) else [] if value is None else [value]
    return [v if isinstance(v, dict) and "name" not in v else {"learner": v} for v in items]


class ModelSettings(Strict):
    """The keys that describe one model: the main one, or a block under `compare_with`."""

    label: Annotated[str | None, "The model's name in tables; by default made of its parts"] = None
    features: Annotated[Any, component("features"), "Inputs derived from the columns"] = None
    scale: Annotated[
        Scale | None, "Scaling of inputs and scores; by default `zscore`, and `minmax` with `kpca`"
    ] = None
    target_scale: Annotated[
        TargetScale | None,
        "Scaling of a numeric target; by default `zscore`, but a series' changes are not centred",
    ] = None
    reducer: Annotated[
        tuple[Any, ...],
        PlainValidator(build_reducers),
        "A reducer. Of a setting given as a list, validation chooses one value",
    ] = ()
    learner: Annotated[Any, component("learner", optional=False), "The learner"]
    optimizer: Annotated[
        Any, component("optimizer"), "An optimizer; without one, a small grid is validated"
    ] = None
    log_target: Annotated[
        bool | None,
        "Learn the logarithm of a positive target. Unset, `auto` does if it spans decades",
    ] = None
    trend: Annotated[bool, "Fit the learner on the residuals of a linear model"] = False
    outliers: Annotated[
        Annotated[float, Gt(0)] | None,
        BeforeValidator(partial(_switch, 3.5)),
        "Remove training rows this many robust deviations out; `true` is 3.5",
    ] = None
    balance: Annotated[
        bool, "Rare classes count as much as common ones, in predictions and the verdict"
    ] = False

    def written(self) -> dict[str, Any]:
        """The settings as a config would give them."""
        parts = {
            name: describe(getattr(self, name)) for name in ("features", "learner", "optimizer")
        }
        values = {name: getattr(self, name) for name in ModelSettings.model_fields}
        return values | parts | {"reducer": describe(*self.reducer)}


class Config(ModelSettings):
    """A whole config: the main model, its data, and how it is scored."""

    name: Annotated[str, MinLen(1), "The run's name; by default that of the config file"] = "run"
    dataset: Annotated[
        DatasetSettings,
        BeforeValidator(partial(known_keys, list(DatasetSettings.model_fields))),
        "The data",
    ]
    split: Annotated[
        Any,
        component("split"),
        "By default `walk` on a drive, `time` for timed data, `blocks` where neighbouring rows are "
        "alike, or `kfold`",
    ] = None
    seeds: Annotated[
        tuple[Annotated[int, Ge(0), Lt(2**32)], ...],
        MinLen(1),
        BeforeValidator(_seeds),
        "A count, or a list",
    ] = (0, 1, 2)
    compare_with: Annotated[
        tuple[ModelSettings, ...],
        BeforeValidator(_comparators),
        "Learners' names, or blocks of the model keys. They inherit only `features` and `balance`",
    ] = ()
    monotone: Annotated[
        dict[str, Literal["increasing", "decreasing"]],
        BeforeValidator(_directions),
        "Inputs with which the main model never moves the other way: `{Face pressure: decreasing}`",
    ] = {}  # noqa: RUF012 (pydantic copies it)
    interval: Annotated[
        Annotated[float, Gt(0), Lt(1)] | None,
        BeforeValidator(partial(_switch, 0.9)),
        "Coverage of prediction intervals, or `none`",
    ] = 0.9
    step: Annotated[
        Annotated[float, Gt(0)] | None,
        BeforeValidator(_days),
        "A series' step, such as `7d` or `12h`; by default its usual spacing",
    ] = None
    horizon: Annotated[int, Ge(1), Le(1000), "How many steps ahead a series is scored"] = 1
    triggers: Annotated[
        TriggerSettings,
        PlainValidator(trigger_settings),
        "For `geoml status`: `{amber: 20, red: 30, amber_rate: 1, red_rate: 2}`, or a table's path",
    ] = None
    labels: Annotated[
        dict[str, dict[str, str]],
        PlainValidator(label_settings),
        "What reports call a column or a class: `{MSS: {en: Settlement, zh: 沉降}, '3': Strong}`",
    ] = {}  # noqa: RUF012
    report: Annotated[
        dict[str, str],
        PlainValidator(report_fields),
        "The head and foot of a [client's report](reports.md): `{project: Shaft 2, number: 17}`",
    ] = {}  # noqa: RUF012
    points: Annotated[
        str | None, "The path of a site's register: each point's kind, unit, position and triggers"
    ] = None
    ahead: Annotated[
        int, Ge(1), Le(1000), "A drive's ring is scored from the rows at least so many behind it"
    ] = 1
    ablation: Annotated[
        bool, "Add the model without its reducer, without its optimizer, and with random search"
    ] = False
    learning_curve: Annotated[
        tuple[Annotated[int, Ge(4)], ...] | None,
        BeforeValidator(partial(_switch, ())),
        "Score again on only so many training rows: a list, or `true` for tenths",
    ] = None
    sweep: Annotated[
        dict[str, Annotated[list[Any], MinLen(1)]] | None,
        "For `geoml sweep`: lists of values by key, such as `learner.hidden: [10, 20]`",
    ] = None

    def features_of(self, model: ModelSettings) -> Any:
        """A model's features. A comparator that names none has those of the main model."""
        return model.features if "features" in model.model_fields_set else self.features

    def written(self) -> dict[str, Any]:
        comparators = [model.written() for model in self.compare_with]
        for model, block in zip(self.compare_with, comparators, strict=True):
            for inherited in {"features", "balance"} - model.model_fields_set:
                del block[inherited]
        counted = self.seeds == tuple(range(len(self.seeds)))
        return plain(
            {
                "name": self.name,
                "dataset": self.dataset.model_dump(),
                **super().written(),
                "split": describe(self.split),
                "seeds": len(self.seeds) if counted else self.seeds,
                "compare_with": comparators,
                "monotone": self.monotone,
                "interval": self.interval or "none",
                "step": self.step and f"{self.step!r}d",
                "horizon": self.horizon,
                "triggers": self.triggers,
                "points": self.points,
                "labels": self.labels,
                "report": self.report,
                "ahead": self.ahead,
                "ablation": self.ablation,
                "learning_curve": self.learning_curve == () or self.learning_curve,
            }
        )
