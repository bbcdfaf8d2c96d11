"""Letting one command at a time change a run folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geoml.messages import InputError

LOCK_FILE = ".lock"


@contextmanager
def locked(folder: Path, wait_seconds: float = 0) -> Iterator[None]:
    """Lock a folder. The system frees the lock of a killed process, so none is ever stale."""
    from filelock import FileLock, Timeout  # slow to import, and a reader needs no lock

    try:
        held = FileLock(folder / LOCK_FILE).acquire(timeout=wait_seconds)
    except Timeout:
        raise InputError(
            f"another geoml command is changing {folder}. Try again when it has ended."
        ) from None
    except (NotImplementedError, OSError) as error:
        raise InputError(
            f"cannot lock {folder} against other geoml commands ({error}). Some network drives "
            "have no file locks: move the folder to a local disk."
        ) from None
    with held:
        yield
