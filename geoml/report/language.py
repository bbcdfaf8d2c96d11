"""Our own text in the reader's language. A catalog maps English templates to translated ones."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files

from geoml.messages import LANGUAGES, InputError, Note, suggestion
from geoml.report.formatting import Label, Text

Say = Callable[[Text], str]

# In a user's text these would drive a terminal, or break an SVG file.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")

# The names that geoml gives to models and methods, as a table or a legend should show them.
MODELS: dict[str, Text] = {
    **{name: name.upper() for name in ("bp", "elm", "gp", "kelm", "rbf", "rvm", "svm")},
    "xgboost": "XGBoost",
    "lightgbm": "LightGBM",
    "grey GM(1,1)": "GM(1,1)",
    "grey DGM(1,1)": "DGM(1,1)",
    "peck": "Peck",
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
    # The members of `auto`.
    "BP networks": Note("BP networks"),
    "Gaussian process": Note("Gaussian process"),
    "Laplacian and linear": Note("Laplacian and linear"),
    "Laplacian on ranks": Note("Laplacian on ranks"),
    "Matern": Note("Matern"),
    "Matern and linear": Note("Matern and linear"),
    "Matern, unskewed": Note("Matern, unskewed"),
    "ageing": Note("Ageing"),
    "power law and Matern": Note("Power law and Matern"),
    "last reading": Note("Last reading"),
    "damped trend": Note("Damped trend"),
    "season": Note("Season"),
    "settlement curve": Note("Settlement curve"),
    "lags and drivers": Note("Lags and drivers"),
    "level": Note("Smoothed level"),
    "trend": Note("Smoothed trend"),
    "Gaussian": Note("Gaussian"),
    "zero": Note("zero"),
    "extra trees": Note("Extra trees"),
    "gradient boosting": Note("Gradient boosting"),
    "random forest": Note("Random forest"),
}
_MODEL_KEYS = {"model", "models", "other", "others", "learner"}  # values of a note that name models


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


def speaker(
    lang: str = "en", names: Mapping[str, Text] = {}, settings: Mapping[str, Text] = {}
) -> Say:
    """A function that gives any text as one line in that language.

    Models are stored under plain names, and so are known by sight. `names` has the words for such
    names, which replace them where a note names a model, or where a text holds nothing else.
    `settings` has the words for a note's value `setting`.
    """
    templates = catalog(lang)
    longest_first = "|".join(map(re.escape, sorted(names, reverse=True))) or "(?!)"
    known = re.compile(rf"(?<![\w-])({longest_first})(?![\w-])")

    def in_words(name: re.Match[str]) -> str:
        words = names[name[0]]
        return say(words) if isinstance(words, Note) else words

    def worded(text: str, names_models: bool = False) -> str:
        is_due = names_models or not known.sub("", text).strip(" ,*")
        return known.sub(in_words, text) if is_due else text

    def value_of(key: str, value: Text | float) -> str | float:
        if key == "setting" and isinstance(value, str):
            value = settings.get(value, value)
        if isinstance(value, Note):
            return say(value)
        return worded(value, key in _MODEL_KEYS) if isinstance(value, str) else value

    def say(text: Text) -> str:
        if isinstance(text, Label):
            text = str(text.values[lang])
        elif isinstance(text, Note):
            # A note from a plug-in, or from another release, stays in English.
            values = {key: value_of(key, value) for key, value in text.values.items()}
            said = templates.get(text.template, text.template).format(**values)
            text = f"{say(text.subject)}: {said}" if text.subject else said
        else:
            text = worded(text)
        return _CONTROLS.sub(" ", text)

    return say


def speaker_of_models(lang: str) -> Say:
    """For the models of several runs. In English they keep the names that their configs use."""
    return speaker(lang, {} if lang == "en" else MODELS)
