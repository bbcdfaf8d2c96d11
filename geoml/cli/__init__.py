"""The `geoml` command. Each subcommand parses, calls and prints; heavy imports wait until then."""

import io
import os
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module

import typer

from geoml.messages import InputError

COMMANDS = (
    *("init", "check", "run", "predict", "forecast", "compare"),
    *("score", "report", "sweep", "resume", "list"),
)

app = typer.Typer(
    help="Machine-learning experiments for geotechnical data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # rich help takes three times as long to appear
    pretty_exceptions_enable=False,
)


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**arguments: object) -> None:
        try:
            command(**arguments)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            from geoml.cli.console import printable

            typer.echo(f"Error: {printable(error)}", err=True)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None

    return guarded


for _name in COMMANDS:
    if os.path.exists(f"{__path__[0]}/{_name}.py"):
        app.command(_name)(
            _with_exit_status(
                getattr(import_module(f"geoml.cli.{_name}"), _name if _name != "list" else "list_")
            )
        )


def main() -> None:
    # Trials use one BLAS thread, so starting more would only slow the imports.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    app()
