"""A run's results in the terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text as RichText

from geoml.report.answer import plain_answer
from geoml.report.formatting import SYNTHETIC, Table, Text, tone
from geoml.report.labels import mistyped_labels
from geoml.report.language import Say, speaker
from geoml.report.tables import Medium, result_tables
from geoml.report.target_results import results_by_target
from geoml.report.verdict import headline
from geoml.store.results import Run

STYLES = {"better": "bold green", "worse": "bold red", "mixed": "yellow", "cannot tell": "yellow"}


def print_run(run: Run, console: Console) -> None:
    """Print the warnings, and then the scores, verdict and plain answer of each target."""
    say = speaker()
    print_lines([*run.notes, *mistyped_labels(run)], console, say, "yellow")
    if run.info["data"]["synthetic"]:
        print_lines([SYNTHETIC], console, say, "bold yellow")
    for results in results_by_target(run):
        print_lines(["", results.title], console, say, "bold underline")
        for table in result_tables(results, Medium.TERMINAL):
            print_table(table, console, say)
        print_lines(["", " ".join(map(say, plain_answer(results)))], console, say)
        print_lines(headline(results).values(), console, say, "bold")
    console.print()


def print_lines(lines: Iterable[Text], console: Console, say: Say, style: str = "") -> None:
    for line in lines:
        console.print(RichText(say(line), style), soft_wrap=not console.is_terminal)


def print_table(table: Table, console: Console, say: Say) -> None:
    # Cells are rich's Text, never strings, which it would read as markup.
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, name in enumerate(table.header):
        is_name = position < table.names
        shown.add_column(
            RichText(say(name)), justify="left" if is_name else "right", overflow="fold"
        )
    for row in table.rows:
        shown.add_row(*(RichText(say(cell), STYLES.get(tone(cell), "")) for cell in row))
    print_lines(["", table.title], console, say, "bold")
    console.print(shown)
    for remark in table.remarks:
        console.print(RichText(say(remark), "dim"))
