"""What geoml tells its user: errors that stop a command, and notes that do not."""

from collections.abc import Iterable
from difflib import get_close_matches

LANGUAGES = ("en", "zh")


class InputError(ValueError):
    """The user's input is wrong. The message says where, what was found and what to do."""


class _Figure(float):
    """A number that a sentence shows as 1230, where Python would round it to 1.23e+03."""

    def __format__(self, form: str) -> str:
        text = super().__format__(form)
        is_large = form.endswith("g") and "e+" in text
        return f"{float(text):{form[:-1].partition('.')[0]}.12g}" if is_large else text


class Note:
    """A finding for the user, kept as template and values so that a report can translate it."""

    def __init__(self, template: str, /, **values: "str | float | Note") -> None:
        self.template = template
        self.values: dict[str, str | float | Note] = {
            key: _Figure(own) if isinstance(own, float) else own for key, own in values.items()
        }
        self.subject: str | Note = ""

    def about(self, subject: "str | Note") -> "Note":
        """A copy of the note that names the model or target that it concerns."""
        note = Note(self.template, **self.values)
        note.subject = subject
        return note

    def __str__(self) -> str:
        text = self.template.format(**self.values)
        return f"{self.subject}: {text}" if self.subject else text

    def __repr__(self) -> str:
        return f"Note({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Note) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def suggestion(found: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name nearest to a wrong one, or else all of them."""
    names = {name.casefold(): name for name in valid}
    if nearest := get_close_matches(found.casefold(), names, n=1):
        return f"Did you mean '{names[nearest[0]]}'?"
    return f"Choose from: {listing(names.values(), most=30) or '(none)'}."


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items joined by commas, cut short when there are many."""
    texts = [str(item) for item in items]
    rest = f", ... (+{len(texts) - most})" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
