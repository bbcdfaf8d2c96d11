"""The base class of everything that a saved model may hold."""

import inspect
from abc import ABC
from typing import ClassVar


class Saveable:
    """A dataclass that is saved by its fields, and rebuilt from them.

    Fields may hold numbers, text, None, arrays, data frames, tuples, dicts with text keys, and
    other `Saveable` objects. The module must not import scikit-learn or SciPy at the top, so that
    `geoml predict` starts fast.

    A class is stored under the name in ``class Line(Saveable, saved_as="Line")``, so that it can
    be renamed or moved without breaking old models. That name and the field names are part of the
    stored format. A plug-in's name is stored after its package's, as ``my_package:Line``; there,
    `saved_as` defaults to the name of the class.
    """

    by_stored_name: ClassVar[dict[str, type]] = {}

    saved_as: ClassVar[str]

    def __init_subclass__(cls, saved_as: str | None = None) -> None:
        package = cls.__module__.partition(".")[0]
        if "saved_as" in vars(cls):  # dataclass(slots=True) builds its class a second time
            Saveable.by_stored_name[cls.saved_as] = cls
        elif package != "geoml":
            _register(cls, f"{package}:{saved_as or cls.__name__}")
        elif saved_as:
            _register(cls, saved_as)
        elif ABC not in cls.__bases__ and not inspect.isabstract(cls):
            raise TypeError(f'{_full_name(cls)} needs saved_as="...", or ABC if it is only a base')


def _register(cls: type[Saveable], name: str) -> None:
    holder = Saveable.by_stored_name.get(name, cls)
    # A notebook's class comes back from a worker as an empty copy, which is then thrown away.
    if holder is not cls and ":" in name and vars(cls).keys() <= {"__module__", "__doc__"}:
        return
    if _full_name(holder) != _full_name(cls):  # one class may be defined again, as in a notebook
        raise TypeError(
            f"{_full_name(holder)} and {_full_name(cls)} would both be saved as '{name}'. "
            'Give one of them another saved_as="...".'
        )
    cls.saved_as = name
    Saveable.by_stored_name[name] = cls


def _full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"
