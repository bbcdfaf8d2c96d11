"""What `geoml update` and `geoml event` add to a run folder, beside the run's own files.

`updates/index.json` lists the updates, and names the latest model and the one before it. Each model
holds its whole ledger. New files are written first and the index is replaced last, so a reader or
a crash meets the old state or the new. The next change deletes any file that is left over.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from geoml.messages import InputError, Note
from geoml.store.archive import pack_as_one, unpack_one
from geoml.store.checksums import DamagedFile, read_checked
from geoml.store.files import write_bytes, write_csv
from geoml.store.locking import locked
from geoml.store.migrations import FORMAT, is_in_parts, latest_model
from geoml.store.model import trained_model
from geoml.store.results import Run

FOLDER, INDEX, CHECKS, EVENTS = "updates", "updates/index.json", "checks.csv", "events.csv"
WAIT_SECONDS = 10  # for another update to end
BUSY_ATTEMPTS, BUSY_PAUSE_SECONDS = 100, 0.02  # a reader has the index open for a moment only

T = TypeVar("T")


@dataclass(frozen=True)
class Update:
    time: str  # local, in ISO form
    source: str | None  # the file or pattern that the rows came from


@dataclass(frozen=True)
class _Index:
    """Each file is named by its checksum, so no name ever stands for two contents."""

    updates: tuple[dict[str, Any], ...] = ()  # each with `time` and `source`
    model: str | None = None
    previous_model: str | None = None


def load_model(run: Path, *, as_trained: bool = False) -> Any:
    """The latest model of a run, or the one that the run itself trained."""
    opened = Run.open(run)
    if as_trained:
        return trained_model(opened)
    return _reading(run, lambda index: _model_after(opened, index.updates, index.model))


def _model_after(run: Run, listed: Sequence[dict[str, Any]], name: str | None) -> Any:
    """The model that some updates left. None if it has no file."""
    trained, load = partial(trained_model, run), partial(_load, run.path)
    if not listed:
        return trained()
    return name and latest_model(load(name), listed, trained, load)


def updates(run: Path) -> list[Update]:
    """Every update or event that has not been taken back, oldest first."""
    return [Update(update["time"], update["source"]) for update in _read_index(run).updates]


def sources(run: Path) -> set[str]:
    """The files and patterns that updates were read from."""
    return {update.source for update in updates(run) if update.source}


@contextmanager
def updating(run: Path) -> Iterator[None]:
    """Hold this from before `load_model` until after `commit` or `take_back`."""
    Run.open(run)
    with locked(run, WAIT_SECONDS):
        yield


def commit(run: Path, model: Any, source: Path | None = None) -> None:
    """Add an update. No command will write over `source`, the file that its rows came from.

    If this raises, nothing has changed.
    """
    with _changing(run) as index:
        time_now = datetime.now().isoformat(timespec="seconds")
        listed = (*updates(run), Update(time_now, str(source.resolve()) if source else None))
        previous = _save(run, load_model(run)) if is_in_parts(index.updates) else index.model
        _write_index(run, _Index(tuple(map(asdict, listed)), _save(run, model), previous))


def previous_model(run: Path) -> Any:
    """The model before the last update, or None if it must be made again from the ledger."""
    index = _read_index(run)
    if not index.updates:
        raise InputError(f"{run} has no update to take back.")
    return _model_after(Run.open(run), index.updates[:-1], index.previous_model)


def take_back(run: Path, model: Any) -> None:
    """Drop the last update, and make `model` the latest."""
    with _changing(run):
        kept = tuple(map(asdict, updates(run)[:-1]))
        _write_index(run, _Index(kept, _save(run, model) if kept else None))


def write_views(run: Path, tables: Mapping[str, pd.DataFrame]) -> list[Note]:
    """Write checks.csv and events.csv. They only show the ledger, so a failure is just a note."""
    notes = []
    for name, table in tables.items():
        try:
            if len(table) or (name == CHECKS and updates(run)):
                write_csv(table, run / name)
            else:
                (run / name).unlink(missing_ok=True)
        except OSError as error:
            stale = Note(
                "The model is stored, but {path} could not be written and is out of date "
                "({cause}). Close it if it is open; the next `geoml update` writes it again.",
                path=str(run / name),
                cause=error.strerror or str(error),
            )
            notes.append(stale)
    return notes


@contextmanager
def _changing(run: Path) -> Iterator[_Index]:
    index = _read_index(run)
    try:
        (run / FOLDER).mkdir(exist_ok=True)
        if not index.updates:
            _write_index(run, index)  # from now on, a missing index is damage
        _clear_leftovers(run)
        yield index
    except OSError as error:
        problem = f"cannot store the update in {run}: {error.strerror}. Nothing has changed."
        raise OSError(error.errno, problem) from error
    finally:
        _clear_leftovers(run)


def _clear_leftovers(run: Path) -> None:
    with suppress(OSError):
        index = _read_index(run)
        named = {
            index.model,
            index.previous_model,
            *(update.get("file") for update in index.updates),
        }
        for file in (run / FOLDER).iterdir():
            if file.name not in named and file.name.startswith(("rows-", "model-", ".")):
                with suppress(OSError):  # on Windows, a reader may still have it open
                    file.unlink()


def _reading(run: Path, read: Callable[[_Index], T]) -> T:
    """Readers take no lock, and start again if an update deletes a file under them."""
    index = _read_index(run)
    while True:
        try:
            return read(index)
        except (DamagedFile, PermissionError):
            outdated, index = index, _read_index(run)
            if index == outdated:
                raise


def _save(run: Path, value: Any) -> str:
    content = pack_as_one(value)
    name = f"model-{_short_checksum(content)}.npz"
    path = run / FOLDER / name
    if not (path.exists() and path.read_bytes() == content):
        write_bytes(content, path)
    return name


def _load(run: Path, name: Any) -> Any:
    path = run / FOLDER / Path(name).name
    content = read_checked(path, None)
    if not path.stem.endswith(_short_checksum(content)):
        raise DamagedFile(path, "it was cut short or changed after geoml wrote it")
    return unpack_one(content)


def _short_checksum(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]  # Windows limits a path to 260 characters


def _read_index(run: Path) -> _Index:
    path = run / INDEX
    # An update writes the index first. Reading it last means that a concurrent update cannot make
    # it look missing.
    was_updated = (run / CHECKS).exists() or any((run / FOLDER).glob("*.npz"))
    try:
        stored = json.loads(_when_free(path.read_bytes))
        if stored.pop("format") > FORMAT:
            raise InputError(f"{run} was updated by a newer geoml. Upgrade.")
        if stored.pop("checksum") != _short_checksum(json.dumps(stored).encode()):
            raise DamagedFile(path, "it was changed after geoml wrote it")
        return _Index(**stored)
    except FileNotFoundError:
        if was_updated:
            raise InputError(
                f"{path} is missing, though the run has been updated. Put it back; or, to use the "
                f"model as it was trained, move {CHECKS} and {FOLDER} out of the run folder."
            ) from None
        return _Index()
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DamagedFile(path, "it cannot be read") from error


def _write_index(run: Path, index: _Index) -> None:
    stored = asdict(index)
    header = {"format": FORMAT, "checksum": _short_checksum(json.dumps(stored).encode())}
    content = json.dumps(header | stored, ensure_ascii=False, indent=1).encode()
    _when_free(lambda: write_bytes(content, run / INDEX))


def _when_free(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file that is being read, and to read one being replaced."""
    for _ in range(BUSY_ATTEMPTS):
        with suppress(PermissionError):
            return action()
        time.sleep(BUSY_PAUSE_SECONDS)
    return action()
