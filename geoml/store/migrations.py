"""The one place where what an earlier release stored becomes what this one stores.

Files are never rewritten: each is brought up to date as it is read. Nothing outside this file and
its two helpers, `format_1` and `format_2`, knows of an earlier format. A new field whose default
keeps the old meaning needs no step here.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from geoml.store import format_1
from geoml.store.codec import Fetch, decode

FORMAT = 3

Json = dict[str, Any]
Reader = Callable[[str], pd.DataFrame]


def current_info(run: Path, info: Json) -> Json:
    """run.json as it is written today. Its `format` still says how the folder was written."""
    if info["format"] == 1:  # it recorded no checksums
        return info | {"files": dict.fromkeys(format_1.expected_files(run, info["status"]))}
    return info


def model_blocks(run: Path, info: Json, config: Callable[[], str]) -> list[Json]:
    """The settings of each of a run's models."""
    if info["format"] == 1:
        return format_1.model_blocks(run, info["models"], config())
    return [model["settings"] for model in info["models"]]


def current_table(run: Path, info: Json, name: str, as_written: Reader) -> pd.DataFrame:
    if info["format"] > 1:
        return as_written(name)

    def checked(other: str) -> pd.DataFrame:
        table, file = as_written(other), run / f"{other}.csv"
        format_1.check_shape(file, file.read_bytes(), table)
        return table

    table = checked(name)
    format_1.cross_check(run, name, table, checked)
    if name == "summary":
        return format_1.summary(info, current_table(run, info, "predictions", as_written))
    if name in ("blocked", "learning_curve"):
        return format_1.over_all_folds(table, checked("predictions"))
    return table


def current_model(model: Json, written_in: int, fetch: Fetch) -> Any:
    """The objects of a stored JSON tree."""
    if written_in == FORMAT:
        return decode(model, fetch)
    from geoml.store import format_2  # it imports the models, which reading scores never needs

    return decode(format_1.upgraded(model) if written_in == 1 else model, fetch, format_2.build)


def is_in_parts(updates: Sequence[Json]) -> bool:
    """Format 2 kept each update's rows and checks in a file of its own, and not in a ledger."""
    return any("file" in update for update in updates)


def latest_model(
    latest: Any, updates: Sequence[Json], trained: Callable[[], Any], load: Callable[[str], Any]
) -> Any:
    """The stored `latest` model, with a ledger of all these updates."""
    if not is_in_parts(updates):
        return latest
    from geoml.store import format_2

    return format_2.with_updates(trained(), latest, [load(each["file"]) for each in updates])


def damaged_part(document: str, arrays: str, content: bytes) -> str:
    """Which of a model's two files cannot be read, where no checksum was recorded to tell."""
    return document if format_1.is_whole(content) else arrays
