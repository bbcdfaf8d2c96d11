"""The terminal: results on standard output, all else on standard error."""

import re
from collections.abc import Iterable

from rich.console import Console

from geoml.messages import Note

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def printable(text: object) -> str:
    """Text without the control characters by which a cell could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", str(text))


def say(notes: Iterable[Note | str]) -> None:
    for note in notes:
        out.print(printable(note), soft_wrap=True)
