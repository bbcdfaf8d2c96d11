"""Finding a learner, reducer or other component by the name that a config gives it.

A component is a class whose constructor declares each parameter once, as
``hidden: Annotated[int, Ge(1), "Hidden nodes"] = 20``. Ours lives in the module that bears its
`name`, or in one that SHARED_MODULES lists, so a run imports only what it uses. Other packages add
theirs through the entry-point groups ``geoml.learners``, ``geoml.reducers`` and so on.

The user's own components are those of a notebook or script, and of the files given to `use`. Only
the user names such a file: a config or a run folder never does, so neither can run code.
"""

import inspect
import pkgutil
import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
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
# The module of mine.py is plugin_mine, so that a file named catboost.py does not hide the library.
FILE_PREFIX = "plugin_"

Plugins = str | Path | type | Iterable[str | Path | type]  # files, or classes of components

_sources: dict[str, bytes] = {}  # of the plug-in files in use, by path
_given: dict[tuple[str, str], type] = {}  # the components given to `use`, by kind and name


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any
    description: str

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


def use(given: Plugins) -> None:
    """Make the components of some Python files, or some classes, known to this process."""
    found: dict[tuple[str, str], type] = {}
    for plugin in [given] if isinstance(given, str | Path | type) else given:
        own = _components_among([plugin] if isinstance(plugin, type) else _members(Path(plugin)))
        if not own:
            raise InputError(
                f"the plug-in {plugin} has no component. It needs a subclass of Learner, "
                'Optimizer, Reducer, Features or Split, with a line such as name = "mine".'
            )
        for (kind, name), cls in own.items():
            if found.setdefault((kind, name), cls) is not cls:
                raise InputError(f"two plug-ins define the {kind} '{name}'. Rename one.")
    _given.update(found)


def files_in_use() -> dict[Path, str]:
    """The plug-in files, each with a short checksum that stands for its version."""
    return {Path(path): sha256(source).hexdigest()[:8] for path, source in _sources.items()}


class _OnArrival:
    """A call that is made in each process that unpickles it: a scheduler, and then a worker."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self.function, self.arguments = function, arguments

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.function(*self.arguments)


def for_workers() -> list[_OnArrival]:
    """The user's own code, to be sent ahead of a trial: a worker loads it by unpickling this.

    Files travel as text, since the worker may be on another machine.
    """
    files = [_OnArrival(_import_file, *file) for file in _sources.items()]
    return [*files, _OnArrival(use, list(_own().values()))]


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
    ours, own = _built_in(kind, name), _own().get((kind, name))
    if ours and own:
        raise InputError(f"geoml has a {kind} '{name}' too. Give {own.__name__} another `name`.")
    component = own or only_offer(kind, name, ours)
    if component is None:
        raise InputError(
            f"there is no {kind} '{name}'. {suggestion(name, names(kind))} If it is your own, "
            "give its file with --plugin."
        )
    return component


def names(kind: str) -> list[str]:
    found = {module.rpartition(".")[2] for module in _modules(kind)}
    found.update(*map(_defined_in, SHARED_MODULES.get(kind, [])))
    own = [name for of, name in _own() if of == kind]
    return sorted({*(name for name in found if _built_in(kind, name)), *plugins(kind), *own})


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


def _own() -> dict[tuple[str, str], type]:
    return _components_among(vars(sys.modules["__main__"]).values()) | _given


def _components_among(members: Iterable[Any]) -> dict[tuple[str, str], type]:
    """By kind and name, the classes from outside geoml that build on its components."""
    return {
        (kind, name): cls
        for cls in list(members)
        if isinstance(cls, type) and not cls.__module__.startswith("geoml.")
        if isinstance(name := vars(cls).get("name"), str)
        for kind, packages in PACKAGES.items()
        if any(base.__module__.startswith(tuple(packages)) for base in cls.__mro__)
    }


def _members(path: Path) -> Iterable[Any]:
    """What a plug-in file defines."""
    try:
        return vars(_import_file(str(path.resolve()), path.read_bytes())).values()
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {f.lineno}," for f in frames if f.filename == str(path.resolve())]
        raise InputError(
            f"the plug-in {path}{''.join(lines[-1:])} cannot be imported "
            f"({type(error).__name__}: {error})."
        ) from error


def _import_file(path: str, source: bytes) -> ModuleType:
    """Run a plug-in file, unless it is unchanged. It may import the modules beside it."""
    name = FILE_PREFIX + re.sub(r"\W", "_", Path(path).stem)
    known = getattr(sys.modules.get(name), "__file__", None)
    if known != path or _sources.get(path) != source:
        _sources.pop(known or "", None)
        for key in [key for key, cls in _given.items() if cls.__module__ == name]:
            del _given[key]
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = path
        sys.path += {str(Path(path).parent)} - set(sys.path)
        exec(compile(source, path, "exec"), vars(module))
        _sources[path] = source
    return sys.modules[name]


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
