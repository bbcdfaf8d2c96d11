"""Where a site's status goes: the terminal, and the files that the user named."""

import math
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from geoml.apply.status.period import with_period
from geoml.apply.status.site import status_table
from geoml.messages import InputError, Note, listing
from geoml.report.status.cells import NAMES, Cells
from geoml.report.status.document import counts, document
from geoml.report.status.tables import LATEST, POINT, STATUS
from geoml.store.files import write_file, write_page, write_table

STYLES = {
    "red": "bold red",
    "orange": "bold dark_orange",
    "amber": "bold yellow",
    "unknown": "bold",
    "green": "green",
    "retired": "dim",
}
MOST_ROWS, MOST_REASONS = 6, 2  # so that the summary fits a screen


def check_names(paths: Sequence[Path]) -> None:
    for path in paths:
        if path.suffix.lower() not in (".html", ".htm", ".docx", ".xlsx", ".csv"):
            raise InputError(f"cannot write {path}: end its name in .html, .docx, .xlsx or .csv.")


def write_status(cells: Cells, paths: Sequence[Path]) -> None:
    """The writers are slow to import, so each waits until it is asked for."""
    suffixes = [path.suffix.lower() for path in paths]
    blocks = document(cells) if set(suffixes) - {".csv"} else []
    table = with_period(status_table(cells.site, cells.say), cells.site, cells.since)
    for path, suffix in zip(paths, suffixes, strict=True):
        if suffix == ".csv":
            write_table(table, path)
        elif suffix == ".xlsx":
            from geoml.report.status.workbook import status_workbook

            write_file(status_workbook(cells, blocks, table), path)
        elif suffix == ".docx":
            from geoml.report.status.word import status_word

            write_file(status_word(cells, blocks), path)
        else:
            from geoml.report.status.page import status_page

            write_page(status_page(cells, blocks), path)


def print_status(cells: Cells, console: Console) -> None:
    """The worst points first: their figures, then their reasons. The others are only named."""
    site, say = cells.site, cells.say
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in POINT, STATUS, LATEST, Note("Rate"):
        table.add_column(say(heading), overflow="fold")
    reasons: dict[tuple[str, str], list[str]] = {}
    for own in site.states[:MOST_ROWS]:
        kind, name = cells.kind(own), cells.name(own)
        rate = f"{kind.rate(own.rate)} {cells.a_day(kind.unit)}" * (not math.isnan(own.rate))
        status = Text(say(NAMES[own.status]), STYLES[own.status])
        figures = map(Text, (kind.with_unit(own.latest), rate))
        table.add_row(Text(name), status, *figures)
        soon = cells.by_when(own) * (own.status != "red")
        if own.needs_attention or soon:
            reason = cells.joined(list(filter(None, [cells.reason(own, MOST_REASONS), soon])))
            reasons.setdefault((own.status, reason), []).append(name)
    lines = [
        Text.assemble((listing(names), STYLES[status]), f": {reason}")
        for (status, reason), names in reasons.items()
    ]
    lines += (Text(cells.failure(own), "bold") for own in site.states[:MOST_ROWS] if own.failure)
    if more := [cells.name(own) for own in site.states[MOST_ROWS:] if own.needs_attention]:
        note = Note(
            "{count} more need attention: {points}", count=len(more), points=listing(more, 5)
        )
        lines.append(Text(say(note)))
    totals = ", ".join(f"{say(NAMES[status])} {n}" for status, n in counts(site.states).items())
    lines.append(Text(f"{say(Note('As of'))} {cells.as_of()}: {totals}", "bold"))
    lines += (
        Text(say(note)) for note in [*site.saved.provenance(), *site.assumptions, *site.notes]
    )
    console.print(table)
    for line in lines:
        console.print(line, soft_wrap=True)
