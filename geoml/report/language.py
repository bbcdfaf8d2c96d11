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

# The names that geoml gives to models. They are stored as plain text, and so are known by sight.
# Abbreviations such as KELM are the same in every language. In English, only a paper uses the
# longer words.
OWN_MODELS = {
    "asaoka": Note("Asaoka"),
    "auto": Note("Ensemble"),
    "exponential": Note("Exponential"),
    "extra_trees": Note("Extra trees"),
    "formula": Note("Formula"),
    "gradient_boosting": Note("Gradient boosting"),
    "grey": Note("Grey model"),
    "hoshino": Note("Hoshino"),
    "hyperbolic": Note("Hyperbolic"),
    "last value": Note("Last value"),
    "linear": Note("Linear model"),
    "linear HST": Note("Linear HST"),
    "logistic": Note("Logistic regression"),
    "majority": Note("Commonest class"),
    "mean": Note("Training mean"),
    "no optimizer": Note("No optimizer"),
    "no reducer": Note("No reducer"),
    "persistence": Note("Persistence"),
    "random search": Note("Random search"),
    "random_forest": Note("Random forest"),
    "ridge": Note("Ridge regression"),
    "stepwise": Note("Stepwise regression"),
    "thresholds": Note("Thresholds"),
    "(baseline)": Note("(baseline)"),
    "without monotone": Note("without monotone"),
    "without other drives": Note("without other drives"),
}
_OWN_MODEL = re.compile(
    rf"(?<![\w-])({'|'.join(map(re.escape, sorted(OWN_MODELS)[::-1]))})(?![\w-])"
)
_MODEL_KEYS = {"model", "models", "other", "others"}  # the values of a note that name models


@cache
def catalog(lang: str) -> dict[str, str]:
    if lang not in LANGUAGES:
        raise InputError(f"--lang: there is no language '{lang}'. {suggestion(lang, LANGUAGES)}")
    if lang == "en":
        return {}
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # ten times as fast, where it is built
    pages = (yaml.load(page.read_bytes(), loader) for page in (files(__package__) / lang).iterdir())
    return {english: translated for page in pages for english, translated in page.items()}


def speaker(lang: str = "en") -> Say:
    """A function that gives any text as one line in that language."""
    templates = catalog(lang)

    def models(text: str) -> str:
        return _OWN_MODEL.sub(
            lambda found: templates.get(OWN_MODELS[found[0]].template, found[0]), text
        )

    def value_of(key: str, value: Text | float) -> str | float:
        if isinstance(value, Note):
            return say(value)
        return models(str(value)) if key in _MODEL_KEYS else value

    def say(text: Text) -> str:
        if isinstance(text, Label):
            text = str(text.values[lang])
        elif isinstance(text, Note):
            # A note from a plug-in, or from another release, stays in English.
            values = {key: value_of(key, value) for key, value in text.values.items()}
            said = templates.get(text.template, text.template).format(**values)
            text = f"{say(text.subject)}: {said}" if text.subject else said
        elif not _OWN_MODEL.sub("", text).strip(" ,*"):  # it names models, and nothing else
            text = models(text)
        return _CONTROLS.sub(" ", text)

    return say
