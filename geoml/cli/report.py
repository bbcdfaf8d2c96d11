from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from geoml.cli.exports import Lang


def report(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    lang: Lang = "en",
    png: Annotated[bool, Option("--png", help="Also write each figure as PNG at 300 dpi.")] = False,
) -> None:
    """Write a run's report.html and figures again, from its stored results."""
    from geoml.cli.console import say
    from geoml.store.results import Run

    stored = Run.open(run)

    from geoml.report.page import write_report

    say([*write_report(stored, lang, png), f"Wrote {run / 'report.html'}"])
