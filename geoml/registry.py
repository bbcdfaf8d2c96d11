"""Finding a learner, reducer or other component by the name that a config gives it.

A component is a class whose constructor declares each parameter once, as
``hidden: Annotated[int, Ge(1), "Hidden nodes"] = 20``. Ours lives in the module that bears its
`name`, or in one that SHARED_MODULES lists, so a run imports only what it uses. Other packages add
theirs through the entry-point groups ``geoml.learners``, ``geoml.reducers`` and so on.
"""

import inspect
import pkgutil
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import Any, get_type_hints

from geoml.messages import InputError, suggestion

PACKAGES = {
    "features": ["geoml.features"],
    "reducer": ["geoml.reducers"],
    "learner": ["geoml.learners", "geoml.models.curves"],
    "optimizer": ["geoml.optimizers"],
    "split": ["geoml.evaluation.splits"],
}
# The modules that each hold a family of components.
SHARED_MODULES = {
    "features": ["geoml.features.hst"],
    "learner": [
        "geoml.learners.baselines",
        "geoml.learners.linear",
        "geoml.learners.forests",
        "geoml.learners.boosting",
        "geoml.models.forecaster",
        "geoml.models.curves.methods",
    ],
    "split": ["geoml.evaluation.splits"],
}

# Marks a constructor argument that the run fills in, so that a config may not.
INTERNAL = "(internal)"


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any
    description: str

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


@cache
def plugins(kind: str) -> dict[str, list[EntryPoint]]:
    """What other packages offer under each name. Nothing is imported yet."""
    offers: dict[str, list[EntryPoint]] = {}
    for entry in _entry_points().select(group=f"geoml.{kind.rstrip('s')}s"):
        offers.setdefault(entry.name, []).append(entry)
    return offers


def load_plugin(entry: EntryPoint) -> Any:
    try:
        return entry.load()
    except Exception as error:
        raise InputError(
            f"the plug-in {_provider(entry)} cannot be imported ({type(error).__name__}: {error}). "
            "Repair or uninstall it."
        ) from error


def only_offer(kind: str, name: str, own: Any) -> Any:
    """The one component with this name: geoml's `own`, a plug-in's, or None. Two are an error."""
    offers = plugins(kind).get(name, [])
    providers = ["geoml"] * (own is not None) + sorted(map(_provider, offers))
    if len(providers) > 1:
        raise InputError(
            f"the {kind} '{name}' is offered by {' and by '.join(providers)}. Uninstall a plug-in, "
            "or give its entry point another name."
        )
    return load_plugin(offers[0]) if offers else own


def get(kind: str, name: str) -> Any:
    """The class registered under a name."""
    component = only_offer(kind, name, _built_in(kind, name))
    if component is None:
        raise InputError(f"there is no {kind} '{name}'. {suggestion(name, names(kind))}")
    return component


def names(kind: str) -> list[str]:
    found = {module.rpartition(".")[2] for module in _modules(kind)}
    found.update(*map(_defined_in, SHARED_MODULES.get(kind, [])))
    return sorted({name for name in found if _built_in(kind, name)} | set(plugins(kind)))


def components(kind: str) -> dict[str, Any]:
    return {name: get(kind, name) for name in names(kind)}


@cache
def parameters(component: type) -> dict[str, Parameter]:
    """The parameters that a config may set."""
    hints = get_type_hints(component, include_extras=True)
    declared = fields(component) if is_dataclass(component) else ()
    factories = {f.name: f.default_factory for f in declared if callable(f.default_factory)}
    found = {}
    for name, argument in inspect.signature(component, eval_str=True).parameters.items():
        given = Any if argument.annotation is argument.empty else argument.annotation
        annotation = hints.get(name, given)
        texts = [item for item in getattr(annotation, "__metadata__", ()) if isinstance(item, str)]
        if INTERNAL not in texts:
            default = factories[name]() if name in factories else argument.default
            found[name] = Parameter(name, annotation, default, texts[-1] if texts else "")
    return found


@cache
def _entry_points() -> Any:  # its type differs between Python versions
    return entry_points()


def _provider(entry: EntryPoint) -> str:
    return f"{entry.dist.name} ({entry.value})" if entry.dist else entry.value


@cache
def _modules(kind: str) -> list[str]:
    return [
        module.name
        for package in PACKAGES[kind]
        for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    ]


@cache
def _defined_in(module: str) -> dict[str, type]:
    """The components of a module, by name."""
    classes = [
        member for member in vars(import_module(module)).values() if isinstance(member, type)
    ]
    own = [cls for cls in classes if cls.__module__ == module]
    return {name: cls for cls in own if isinstance(name := vars(cls).get("name"), str)}


def _built_in(kind: str, name: str) -> type | None:
    named_after_it = [module for module in _modules(kind) if module.endswith(f".{name}")]
    for module in named_after_it + SHARED_MODULES.get(kind, []):
        if name in _defined_in(module):
            return _defined_in(module)[name]
    return None
