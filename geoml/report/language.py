"""Our own text in the reader's language. A catalog maps English templates to translated ones."""

import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from geoml.messages import LANGUAGES, InputError, Note, suggestion
from geoml.report.formatting import Label, Text

Say = Callable[[Text], str]

# In a user's text these would drive a terminal, or break an SVG file.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


@cache
def catalog(lang: str) -> dict[str, str]:
    if lang not in LANGUAGES:
        raise InputError(f"--lang: there is no language '{lang}'. {suggestion(lang, LANGUAGES)}")
    if lang == "en":
        return {}
    import yaml

    pages = (yaml.safe_load(page.read_bytes()) for page in (files(__package__) / lang).iterdir())
    return {english: translated for page in pages for english, translated in page.items()}


def speaker(lang: str = "en") -> Say:
    """A function that gives any text as one line in that language."""
    templates = catalog(lang)

    def say(text: Text) -> str:
        if isinstance(text, Label):
            text = str(text.values[lang])
        elif isinstance(text, Note):
            # A note from a plug-in, or from another release, stays in English.
            values = {k: say(v) if isinstance(v, Note) else v for k, v in text.values.items()}
            said = templates.get(text.template, text.template).format(**values)
            text = f"{say(text.subject)}: {said}" if text.subject else said
        return _CONTROLS.sub(" ", text)

    return say
