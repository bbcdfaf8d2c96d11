"""Finding the class that a stored name stands for.

Only geoml's own modules and installed plug-ins are imported, whatever a file says.
"""

from contextlib import suppress
from functools import cache
from importlib import import_module

from geoml import registry
from geoml.messages import InputError, listing
from geoml.saveable import Saveable

ANY_PACKAGE = "*"  # format 1 did not record which plug-in a class came from


# A `Saveable` class registers itself when its module is imported. Between them, these modules
# import every such class of geoml. They are tried in turn, so the most used come first.
MODULES = (
    "geoml.tracking.saved",
    "geoml.models.table.model",
    "geoml.features.hst",
    "geoml.features.lags",
    "geoml.features.rockburst",
    "geoml.features.window",
    "geoml.models.series.model",
    "geoml.models.series.lagged",
    "geoml.models.drive.model",
    "geoml.models.dam.model",
    "geoml.models.curves.methods",
    "geoml.study.trial",
)


def stored_class(name: str) -> type:
    """Raises InputError if a plug-in is missing, and LookupError if no class has the name."""
    if ":" in name and name not in Saveable.by_stored_name:
        return _from_plugin(*name.split(":", 1))
    for module in MODULES:
        if name in Saveable.by_stored_name:
            break
        import_module(module)
    return Saveable.by_stored_name[name]


def _from_plugin(package: str, name: str) -> type:
    _import_plugins()
    found = {
        stored.partition(":")[0]: cls
        for stored, cls in Saveable.by_stored_name.items()
        if stored == f"{package}:{name}" or (package == ANY_PACKAGE and stored.endswith(f":{name}"))
    }
    if len(found) > 1:
        raise InputError(
            f"this model holds a '{name}', which the plug-ins {listing(found)} each define. "
            "Uninstall those that it was not trained with."
        )
    if not found and package.startswith(registry.FILE_PREFIX):
        file = f"{package.removeprefix(registry.FILE_PREFIX)}.py"
        raise InputError(f"this model needs '{name}' from {file}. Give that file with --plugin.")
    if not found:
        plugin = "a plug-in" if package == ANY_PACKAGE else f"the plug-in '{package}'"
        raise InputError(
            f"this model needs '{name}' from {plugin}, which is missing here or cannot be "
            "imported. Install it, in the version that the model was trained with."
        )
    return found.popitem()[1]


@cache
def _import_plugins() -> None:
    for kind in registry.PACKAGES:
        for entries in registry.plugins(kind).values():
            for entry in entries:
                with suppress(InputError):  # a broken plug-in matters only to its own models
                    registry.load_plugin(entry)
