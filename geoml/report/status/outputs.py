"""Where a site's status goes: the terminal, and the files that the user named."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from geoml.apply.status.site import Site, status_table
from geoml.messages import InputError
from geoml.report.language import speaker
from geoml.report.status.cells import NAMES, cells, headings
from geoml.report.status.summary import counts, subtitle
from geoml.store.files import write_file, write_page, write_table

STYLES = {
    "red": "bold red",
    "amber": "bold yellow",
    "unknown": "bold",
    "green": "green",
    "orange": "bold dark_orange",
    "retired": "dim",
}
SHOWN = ("point", "status", "latest", "rate", "expected", "earliest")
FEWEST_ROWS = 10  # points that need no attention are shown only to fill so many


def write_status(site: Site, paths: Sequence[Path], lang: str) -> None:
    """Figures and workbooks are slow to import, so each waits until it is asked for."""
    for path in paths:
        if path.suffix.lower() not in (".html", ".htm", ".xlsx", ".csv"):
            raise InputError(f"cannot write {path}: end its name in .html, .xlsx or .csv.")
    for path in paths:
        if path.suffix.lower() == ".csv":
            write_table(status_table(site, speaker(lang)), path)
        elif path.suffix.lower() == ".xlsx":
            from geoml.report.status.workbook import status_workbook

            write_file(status_workbook(site, speaker(lang)), path)
        else:
            from geoml.report.status.page import status_page

            write_page(status_page(site, lang), path)


def print_status(site: Site, console: Console, lang: str) -> None:
    """The worst points first: their figures, then their reasons."""
    say = speaker(lang)
    shown = [s for k, s in enumerate(site.standings) if s.needs_attention or k < FEWEST_ROWS]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, heading in headings(site, SHOWN, say).items():
        side = "right" if column in ("latest", "rate") else "left"
        table.add_column(Text(heading.replace(" (", "\n(")), justify=side, overflow="fold")  # type: ignore[arg-type]
    reasons = []
    for standing in shown:
        own, style = cells(site, standing, say), STYLES[standing.status]
        table.add_row(*(Text(own[c], style if c == "status" else "") for c in SHOWN))
        if standing.needs_attention:
            reasons.append(Text.assemble((own["point"], style), f": {own['reason']}"))
    console.print(table)
    totals = ", ".join(f"{say(NAMES[status])} {n}" for status, n in counts(site).items())
    notes = [*site.saved.provenance(), *site.assumptions, *site.notes]
    last_lines = [Text(f"{say(subtitle(site))}: {totals}", "bold"), *map(Text, map(say, notes))]
    for line in [Text(), *reasons, *last_lines]:
        console.print(line, soft_wrap=True)
