"""A run's final model: model/model.json, and the arrays that it refers to."""

from pathlib import Path
from typing import Any

from geoml.messages import InputError
from geoml.store.archive import pack, unpack
from geoml.store.checksums import DamagedFile, checksum, read_checked
from geoml.store.files import write_bytes
from geoml.store.migrations import damaged_part
from geoml.store.results import Run

DOCUMENT, ARRAYS = "model/model.json", "model/arrays.npz"


def save_model(model: Any, run: Path) -> dict[str, str]:
    """Returns the checksums of its files, for run.json."""
    (run / "model").mkdir(exist_ok=True)
    files = dict(zip((DOCUMENT, ARRAYS), pack(model), strict=True))
    for name, content in files.items():
        write_bytes(content, run / name)
    return {name: checksum(run / name, content) for name, content in files.items()}


def trained_model(run: Run) -> Any:
    """The model as the run left it. `updates.load_model` gives the latest."""
    if DOCUMENT not in run.files:
        raise InputError(f"{run.path} holds no model. The warnings in its run.json say why.")
    document, arrays = (read_checked(run.path / f, run.files.get(f)) for f in (DOCUMENT, ARRAYS))
    try:
        return unpack(document, arrays)
    except InputError as error:  # a plug-in is missing
        raise InputError(f"{run.path}: {error}") from error
    except Exception as error:
        if run.files[DOCUMENT]:  # its checksum held, so the fault is not the file's
            raise
        culprit = damaged_part(DOCUMENT, ARRAYS, arrays)
        raise DamagedFile(run.path / culprit, f"it cannot be read ({error!r})") from error
