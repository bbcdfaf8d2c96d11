"""The versions of the software that a run's numbers depend on."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from geoml.messages import listing

LIBRARIES = ("geoml", "numpy", "scipy", "pandas", "scikit-learn", "joblib")
EXTRAS = ("xgboost", "xgboost-cpu", "lightgbm", "optuna", "cmaes")


@cache
def installed() -> dict[str, str]:
    """The version of Python and of each library. Extras that are not installed are left out."""
    versions = {"python": platform.python_version()}
    for name in (*LIBRARIES, *EXTRAS):
        with suppress(PackageNotFoundError):
            versions[name.removesuffix("-cpu")] = version(name)
    return versions


def differences(used: dict[str, str], begun_with: dict[str, str]) -> str:
    """The libraries that both have in different versions, as in "numpy 2.1.0 → 2.2.0"."""
    return listing(
        f"{name} {first} → {used[name]}"
        for name, first in begun_with.items()
        if used.get(name, first) != first
    )
