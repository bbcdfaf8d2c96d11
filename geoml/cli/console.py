"""The terminal: results go to standard output, and a failure is one message on standard error."""

import re
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from geoml.messages import InputError, Note

if TYPE_CHECKING:
    from rich.console import Console

# The parameters that name what a command writes. Any other path is something that it reads.
OUTPUTS = ("out", "csv", "markdown", "latex", "html", "paper")


def terminal(stderr: bool = False) -> "Console":
    """A console for tables and progress bars. Rich is imported late, as it is slow to load."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


def printable(text: object) -> str:
    """Text without the control characters by which a cell could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", str(text))


def say(notes: Iterable[Note | str]) -> None:
    """Print notes for the user, one a line."""
    for note in notes:
        print(printable(note), flush=True)


def announce(*paths: Path | None) -> None:
    """Say which files were written."""
    say(f"Wrote {path}" for path in paths if path)


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command, so that it never writes over what it reads and bad input is one message."""

    @wraps(command)
    def call(**arguments: Any) -> None:
        try:
            _guard_outputs(arguments)
            command(**arguments)
        except BrokenPipeError:
            raise
        except InputError as error:
            _print(error)
            raise typer.Exit(2) from None
        except OSError as error:
            if error.errno is None:  # a library's fault, not the system's refusal
                raise
            _print(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
            raise typer.Exit(1) from None

    return call


def report_unexpected(error: BaseException) -> None:
    """Print one line on a fault of geoml's own, and keep its traceback in a file."""
    _print(f"geoml met an unexpected {type(error).__name__}: {error}\n{keep_traceback(error)}")


def keep_traceback(error: BaseException) -> str:
    """Write the traceback to a new file, and return the sentence that names it."""
    from importlib.metadata import version

    heading = f"geoml {version('geoml')}, Python {sys.version}\n{sys.argv}\n\n"
    text = heading + "".join(traceback.format_exception(error))
    try:
        with tempfile.NamedTemporaryFile(prefix="geoml-error-", suffix=".log", delete=False) as log:
            log.write(text.encode("utf-8", "backslashreplace"))
    except OSError:
        return text
    return f"The traceback is in {log.name}"


def _guard_outputs(arguments: dict[str, Any]) -> None:
    """Refuse outputs that would overwrite the command's inputs, or a run's own files."""
    paths = [
        (name, item)
        for name, value in arguments.items()
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, Path)
    ]
    if outputs := [path for name, path in paths if name in OUTPUTS]:
        from geoml.store.guard import refuse_overwriting

        read = [path for name, path in paths if name not in OUTPUTS]
        runs = [path for path in read if (path / "run.json").is_file()]
        refuse_overwriting(outputs, read, runs)


def _print(message: object) -> None:
    typer.echo(f"Error: {printable(message)}", err=True)
