"""Writing a run folder. Every file appears whole or not at all, and run.json changes last."""

import json
import re
import shutil
from base64 import b64decode, b64encode
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.messages import InputError, Note
from geoml.store.checksums import checksum
from geoml.store.codec import decode, encode
from geoml.store.files import write_csv, write_text
from geoml.store.migrations import FORMAT
from geoml.store.results import Run

ERROR_LOG = "errors.log"


def claim(parent: Path, name: str) -> Path:
    """Create a new run folder, with a unique name that Windows allows."""
    legal = re.sub(r'[\\/:*?"<>|\x00-\x1f]+', "_", name)[:60].rstrip(". ")
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{legal}"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        for attempt in count(1):
            folder = parent / (stem if attempt == 1 else f"{stem}-{attempt}")
            try:
                folder.mkdir()
            except FileExistsError:
                continue
            break
    except OSError as error:
        raise InputError(
            f"cannot create a folder in {parent}: {error.strerror}. Choose another with --out."
        ) from error
    return folder


class RunFolder:
    """Writes the files of one run, and keeps its finished trials until the run is finished."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._checkpoints = path / "checkpoints"

    def write_config(self, text: str) -> None:
        write_text(text, self.path / "config.yaml")

    def as_run(self, info: dict[str, Any], notes: list[Note]) -> Run:
        """Build the `Run` that a reader will get once this info is written."""
        told = {
            "warnings": [str(note) for note in notes],
            "notes": [
                {"subject": n.subject, "template": n.template, "values": n.values} for n in notes
            ],
        }
        return Run(self.path, {"format": FORMAT, "files": {}} | info | told)

    def write_info(self, run: Run) -> None:
        text = json.dumps(run.info, ensure_ascii=False, indent=2, default=np.generic.item)
        write_text(text, self.path / "run.json")

    def write_tables(self, tables: dict[str, pd.DataFrame]) -> dict[str, str]:
        """Returns the checksums of the files, for run.json."""
        files = {self.path / f"{name}.csv": table for name, table in tables.items()}
        for file, table in files.items():
            write_csv(table, file)
        return {file.name: checksum(file, file.read_bytes()) for file in files}

    def log_failure(self, what: str, traceback: str) -> None:
        with (self.path / ERROR_LOG).open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {what}\n{traceback}\n")

    def keep_outcome(self, number: int, outcome: Any) -> None:
        self._checkpoints.mkdir(exist_ok=True)
        write_text(json.dumps(encode(outcome, _inline)), self._checkpoints / f"{number}.json")

    def kept_outcomes(self) -> dict[int, Any]:
        """The finished trials by number. One that a power cut left unreadable is done again."""
        outcomes = {}
        for file in self._checkpoints.glob("[0-9]*.json"):
            try:
                outcomes[int(file.stem)] = decode(json.loads(file.read_bytes()), _from_inline)
            except (ValueError, LookupError, TypeError):
                continue
        return outcomes

    def drop_outcomes(self) -> None:
        shutil.rmtree(self._checkpoints, ignore_errors=True)


def _inline(array: NDArray[Any]) -> list[Any]:
    return [array.dtype.str, array.shape, b64encode(array.tobytes()).decode()]


def _from_inline(key: list[Any]) -> NDArray[Any]:
    dtype, shape, text = key
    return np.frombuffer(b64decode(text), dtype).reshape(shape).copy()
