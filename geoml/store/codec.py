"""Objects to JSON values and plain arrays, and back. Nothing that is read can name code to run."""

from collections.abc import Callable
from dataclasses import fields
from datetime import date, time
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.messages import Note
from geoml.saveable import Saveable
from geoml.store.classes import stored_class

Fetch = Callable[[Any], NDArray[Any]]  # from a key to its array
MOST_LISTED_TEXTS = 100  # a longer column of text is stored as its distinct texts, and codes


def encode(value: Any, keep: Callable[[NDArray[Any]], Any]) -> Any:
    """`value` as JSON. `keep` stores an array of numbers or dates, and returns its key.

    A list comes back as a tuple, and a data frame without its index.
    """

    def convert(item: Any) -> Any:
        match item:
            case np.datetime64() | np.timedelta64():
                return {"scalar": keep(np.array(item))}
            case np.generic():
                return convert(item.item())
            case None | str() | int() | float():
                return item
            case Saveable():
                parts = {f.name: convert(getattr(item, f.name)) for f in fields(item)}  # type: ignore[arg-type]
                return {"form": item.saved_as, "fields": parts}
            case np.ndarray() if item.dtype.kind not in "OU":
                return {"array": keep(item)}
            case np.ndarray() if _is_long_text(item):
                codes, texts = pd.factorize(item, use_na_sentinel=False)
                return {"texts": convert(texts.tolist()), "codes": keep(codes.astype(np.int32))}
            case np.ndarray():
                return {"objects": convert(item.tolist())}
            case tuple() | list():
                return [convert(i) for i in item]
            case dict():
                return {"dict": {str(key): convert(i) for key, i in item.items()}}
            case pd.DataFrame() if item.columns.empty:
                return {"rows": len(item)}
            case pd.DataFrame():
                return {"frame": {name: convert(cells.to_numpy()) for name, cells in item.items()}}
            case Note():
                return {"note": item.template, "about": item.subject, "of": convert(item.values)}
            case _ if item is pd.NA or item is pd.NaT:
                return None
            case date():
                return {"date": item.isoformat()}
            case time():
                return {"clock": item.isoformat()}
        raise TypeError(f"a {type(item).__name__} cannot be saved; see geoml.saveable.Saveable")

    return convert(value)


def as_stored(name: str, parts: dict[str, Any]) -> Any:
    return stored_class(name)(**parts)


def decode(value: Any, fetch: Fetch, build: Callable[..., Any] = as_stored) -> Any:
    """The reverse of `encode`. `build` makes an object from its stored name and its fields."""

    def convert(item: Any) -> Any:
        match item:
            case list():
                return tuple(convert(i) for i in item)
            case {"form": name, "fields": parts}:
                return build(name, {key: convert(i) for key, i in parts.items()})
            case {"array": key}:
                return fetch(key)
            case {"scalar": key}:
                return fetch(key)[()]
            case {"texts": texts, "codes": key}:
                return np.array(texts, object)[fetch(key)]
            case {"objects": objects}:
                return np.array(convert(objects), object)
            case {"dict": entries}:
                return {key: convert(i) for key, i in entries.items()}
            case {"rows": count}:
                return pd.DataFrame(index=range(count))
            case {"frame": columns}:
                return pd.DataFrame(
                    {name: convert(own) for name, own in columns.items()}, copy=False
                )
            case {"note": template, "about": subject, "of": values}:
                return Note(template, **convert(values)).about(subject)
            case {"date": text}:
                return pd.Timestamp(text)
            case {"clock": text}:
                return time.fromisoformat(text)
        return item

    return convert(value)


def _is_long_text(array: NDArray[Any]) -> bool:
    long = array.ndim == 1 and len(array) > MOST_LISTED_TEXTS
    return long and pd.api.types.infer_dtype(array) == "string"
