"""One model of a run: the components that a config names, built and checked."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

from geoml import registry
from geoml.features.base import Features
from geoml.features.lags import Lags
from geoml.learners.base import Learner
from geoml.messages import InputError
from geoml.models.forecaster import Forecaster
from geoml.optimizers.base import Optimizer
from geoml.reducers.base import Reducer
from geoml.saveable import Saveable
from geoml.scaling import Scale, TargetScale

Role = Literal["main", "comparator", "baseline"]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How a model is made. The keys are those of a config's model block."""

    label: str
    role: Role
    learner: Learner | Forecaster
    features: Features | Lags | None = None
    reducers: tuple[Reducer, ...] = ()  # of several, validation chooses one
    optimizer: Optimizer | None = None
    scale: Scale | None = None
    target_scale: TargetScale | None = None
    log_target: bool | None = None  # None leaves it to `for_decades`
    trend: bool = False  # the learner fits the residuals of a linear model
    outliers: float | None = None  # training rows this many robust deviations out are removed
    balance: bool = False  # rare classes count as much as common ones
    # For some inputs, as the user wrote them: 1 if the prediction never falls with it, else -1.
    monotone: dict[str, int] = field(default_factory=dict)
    # For an ablation: the part of the main model that this one leaves out.
    ablates: Literal["reducer", "optimizer", "search", "monotone", "drives"] | None = None

    def for_decades(self) -> Self:
        """The recipe for a target that spans decades: its logarithm, if the learner may choose."""
        is_free = self.log_target is None and getattr(self.learner, "chooses_logarithm", False)
        return replace(self, log_target=True) if is_free else self

    @property
    def is_series(self) -> bool:
        return is_series(self.features, self.learner)

    @property
    def foreign_parts(self) -> list[Any]:
        """The components from outside geoml that leave something in a fitted model."""
        parts = (self.features, *self.reducers, self.learner)
        return [p for p in parts if p and not type(p).__module__.startswith("geoml.")]

    @property
    def row_learner(self) -> Learner:
        """The learner. Raises InputError if it is a forecaster, which takes no rows of inputs."""
        if isinstance(self.learner, Forecaster):
            raise InputError(f"{self.learner.name} forecasts a series, and takes no inputs.")
        return self.learner

    @property
    def row_features(self) -> Features | None:
        """The features, if they are derived from a row's columns and not from earlier readings."""
        return self.features if isinstance(self.features, Features) else None


def is_series(features: Features | Lags | None, learner: Learner | Forecaster) -> bool:
    """Whether a model forecasts a point from its own earlier readings."""
    return isinstance(features, Lags) or isinstance(learner, Forecaster)


# The fields of a recipe that hold components, and their kinds in the registry.
_KINDS = {
    "learner": "learner",
    "features": "features",
    "reducers": "reducer",
    "optimizer": "optimizer",
}


@dataclass(frozen=True)
class SavedRecipe(Saveable, saved_as="SavedRecipe"):
    """A recipe by the names of its components, which are needed again only to refit a model.

    Two recipes that make the same model have equal saved forms, whatever their labels.
    """

    settings: dict[str, Any]

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        names = [f.name for f in fields(recipe) if f.name not in ("label", "role", "ablates")]
        values = {name: getattr(recipe, name) for name in names}
        return cls(values | {name: _described(values[name]) for name in _KINDS})

    def build(self) -> Recipe:
        parts = {name: _built(kind, self.settings[name]) for name, kind in _KINDS.items()}
        return Recipe(label="saved model", role="main", **(self.settings | parts))


def _described(component: Any) -> Any:
    if isinstance(component, tuple):
        return tuple(map(_described, component))
    cls: type = type(component)
    names = registry.parameters(cls) if component else ()
    return component and {"name": component.name} | {n: getattr(component, n) for n in names}


def _built(kind: str, block: Any) -> Any:
    if isinstance(block, tuple):
        return tuple(_built(kind, each) for each in block)
    settings = dict(block or {})
    return block and registry.get(kind, settings.pop("name"))(**settings)
