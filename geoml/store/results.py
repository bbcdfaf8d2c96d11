"""Reading a run folder."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any, Self

import pandas as pd

from geoml.messages import InputError, Note, listing
from geoml.store.checksums import DamagedFile, read_checked
from geoml.store.files import read_csv
from geoml.store.migrations import FORMAT, current_info, current_table, model_blocks

# Columns that hold text, even where it looks like a number.
TEXT = ("model", "role", "target", "point", "part", "class", "metric", "input", "column", "error")
CLASS_TEXT = ("measured", "predicted", "lower", "upper")
TEXT_IN: dict[str, tuple[str, ...]] = {
    "correlation": ("other",),
    "dependence": ("value",),
    "shapley": ("value",),
}

# The keys that every run.json has, by type. A list gives the shape of each of its items.
INFO_KEYS: dict[str, Any] = {
    "name": str,
    "started": str,
    "versions": {"geoml": str},
    "settings_checksum": str,
    "data": {
        **dict.fromkeys(("name", "checksum", "task"), str),
        **dict.fromkeys(("synthetic", "credit", "ordered", "rows_read"), object),
        **dict.fromkeys(("classes", "units", "rows_used", "rows_dropped"), dict),
        **dict.fromkeys(("targets", "inputs", "columns"), list),
    },
    "split": {"name": str, "design": str},
    "seeds": list,
    "interval": object,
    "horizon": object,
    "models": [{"label": str, "role": str, "learner": str, "optimizer": object, "ablates": object}],
    "trials": {"planned": int, "done": int},
    "notes": [{"subject": str, "template": str, "values": dict}],
    "files": dict,
}


@dataclass(frozen=True)
class Run:
    """A run folder's stored results. `info` is run.json; see docs/run-folder.md."""

    path: Path
    info: dict[str, Any]
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    _found: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def remembered(self, key: object, work_out: Callable[[], Any]) -> Any:
        """Something that follows from the stored tables, worked out only once."""
        if key not in self._found:
            self._found[key] = work_out()
        return self._found[key]

    @classmethod
    def open(cls, path: Path, *, unfinished: bool = False) -> Self:
        file = path / "run.json"
        if not file.is_file():
            raise InputError(f"{path} is not a run folder: it has no run.json.")
        try:
            info = json.loads(file.read_bytes())
        except ValueError as error:
            raise DamagedFile(file, f"it cannot be read ({error})") from error
        _require(info, {"format": int}, file)
        if info["format"] > FORMAT:
            raise InputError(
                f"{path} was written by a newer geoml (format {info['format']}). Upgrade."
            )
        if info["format"] < 1 or info.get("status") not in ("running", "partial", "finished"):
            raise DamagedFile(file, "it has no valid `format` and `status`")
        if info["status"] != "running":
            info = current_info(path, info)
            _require(info, INFO_KEYS, file)
        elif not unfinished:
            raise InputError(f'{path} is unfinished. To finish it: geoml resume "{path}"')
        return cls(path, info)

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def notes(self) -> list[Note]:
        return [Note(n["template"], **n["values"]).about(n["subject"]) for n in self.info["notes"]]

    @property
    def config_text(self) -> str:
        """It has no checksum, as the user may correct the data's path in it."""
        content = read_checked(self.path / "config.yaml", None)
        return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    @property
    def files(self) -> dict[str, str | None]:
        """The run's tables and model files, each with its checksum if one was recorded."""
        return self.info.get("files", {})

    @property
    def model_blocks(self) -> list[dict[str, Any]]:
        """The settings of each of `info["models"]`, as a config would give them."""
        return model_blocks(self.path, self.info, lambda: self.config_text)

    @property
    def table_names(self) -> list[str]:
        return [name.removesuffix(".csv") for name in self.files if name.endswith(".csv")]

    def table(self, name: str) -> pd.DataFrame:
        """A stored table. Blank text is "", and a blank number NaN."""
        if name not in self.table_names:
            known = listing(sorted(self.table_names), most=50)
            raise InputError(f"{self.path} has no table '{name}'. It has: {known}.")
        return self.table_if_any(name)

    def table_if_any(self, name: str) -> pd.DataFrame:
        """A stored table, which is empty if the run has none."""
        if name not in self._tables:
            table = pd.DataFrame()
            if f"{name}.csv" in self.files:
                table = current_table(self.path, self.info, name, self._as_written)
            self._tables[name] = table
        return self._tables[name]

    def _as_written(self, name: str) -> pd.DataFrame:
        file = self.path / f"{name}.csv"
        content = read_checked(file, self.files[file.name])
        classes = self.info["data"]["task"] == "classification"
        try:
            return read_csv(BytesIO(content), TEXT + TEXT_IN.get(name, CLASS_TEXT * classes))
        except ValueError as error:
            raise DamagedFile(file, "it is not the CSV file that geoml wrote") from error


def require_keys(run: Run) -> None:
    """Check the keys in an unfinished run's run.json, which `Run.open` skips."""
    _require(current_info(run.path, run.info), INFO_KEYS, run.path / "run.json")


def _require(value: Any, shape: Any, file: Path, key: str = "") -> None:
    kind: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, kind):
        raise DamagedFile(file, f"`{key}` has a wrong value" if key else "it holds no keys")
    if isinstance(shape, list):
        for item in value:
            _require(item, shape[0], file, key)
    elif isinstance(shape, dict):
        for name, inner in shape.items():
            place = f"{key}.{name}".lstrip(".")
            if name not in value:
                raise DamagedFile(file, f"it has no key `{place}`")
            _require(value[name], inner, file, place)
