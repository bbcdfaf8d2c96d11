"""The `geoml` command. Each subcommand parses, calls and prints; heavy imports wait until then."""

import atexit
import gc
import io
import os
import sys

import typer

from geoml.cli import results, training, using
from geoml.cli.console import guarded, report_unexpected
from geoml.cli.options import with_plugins

app = typer.Typer(
    help="Machine-learning experiments for geotechnical data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # rich help takes three times as long to appear
    pretty_exceptions_enable=False,
)


for _command in (
    training.init,
    training.check,
    training.run,
    using.predict,
    using.forecast,
    using.update,
    using.event,
    using.status,
    using.advise,
    using.suggest,
    using.export,
    results.compare,
    results.score,
    results.report,
    training.sweep,
    training.resume,
):
    app.command()(guarded(with_plugins(_command)))
app.command("list")(guarded(with_plugins(training.list_)))


def main() -> None:
    """Run the command line, with the process set up for a fast start."""
    # Trials use one BLAS thread, so starting more would only slow the imports.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Otherwise a tenth of a short run goes on collecting garbage among the libraries' objects.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(windows_expand_args=False)  # geoml expands patterns itself, alike on every system
    except Exception as error:
        report_unexpected(error)
        sys.exit(1)
