"""Writing the calculator's one file, with what it says of its own model."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from geoml.apply.limits import limits_of
from geoml.messages import LANGUAGES, InputError, Note
from geoml.report.answer import plain_answer
from geoml.report.calculator.contents import Export, contents
from geoml.report.calculator.words import WORDS
from geoml.report.data_tables import source
from geoml.report.formatting import SYNTHETIC
from geoml.report.labels import Labels, mistyped_labels
from geoml.report.language import MODELS, catalog, speaker
from geoml.report.rendering import render, scripted
from geoml.report.target_results import results_by_target
from geoml.store.files import write_page
from geoml.store.results import Run
from geoml.store.updates import load_model, updates
from geoml.tracking.saved import SavedModel

# In the order in which they run.
SCRIPTS = """numbers stored predictors calibration models drives assessment cells judge
    pasted predict elements setting curve results page"""
UNOPENED = Note("If no form appears, open this file in a web browser.")


def write_calculator(
    run: Path, out: Path, lang: str | None = None, limits: Sequence[str] = ()
) -> list[Note]:
    """Export a run's latest model. Without `lang`, the page opens in the reader's language.

    Returns what the user should know before sharing the file.
    """
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"cannot write {out}: end its name in .html.")
    saved, stored, export = load_model(run), Run.open(run), Export()
    catalogs, labels = (
        {each: catalog(each) for each in LANGUAGES},
        Labels.of(run, saved.layout.units),
    )
    given = contents(saved, limits_of(saved, limits), labels, export) | {
        "lang": lang,
        "facts": export(_facts(stored)),
        "cautions": export([*map(labels.within, _cautions(saved))]),
        "words": {
            key: {each: own.get(note.template, note.template) for each, own in catalogs.items()}
            for key, note in WORDS.items()
        },
    }
    page = render(
        "calculator.html",
        lang or "en",
        title=stored.info["name"],
        unopened=[speaker(each)(UNOPENED) for each in LANGUAGES],
        **scripted(script(), given),
    )
    write_page(page, out)
    return [*saved.provenance(), *mistyped_labels(stored, saved.layout), _disclosure(export)]


def script() -> str:
    folder = files(__package__) / "scripts"
    parts = ((folder / f"{name}.js").read_text("utf-8") for name in SCRIPTS.split())
    return "\n".join(['"use strict";', *parts])


def _facts(run: Run) -> list[Note]:
    """What the page says of the model: its age, its data and its error."""
    asked = results_by_target(run)
    told = [
        Note(
            "{model}, trained on {data} on {date}.",
            model=MODELS.get(asked[0].main, asked[0].main),
            data=run.info["data"]["name"],
            date=run.info["started"][:10],
        )
    ]
    if made := updates(run.path):
        told.append(
            Note(
                "Last updated on {date}. The scores are from before that.", date=made[-1].time[:10]
            )
        )
    if credit := run.info["data"]["credit"]:
        told.append(source(credit))
    return told + [sentence for results in asked for sentence in plain_answer(results)]


def _cautions(saved: SavedModel) -> list[Note]:
    told = [SYNTHETIC] if saved.synthetic else []
    for name, tracker in saved.targets.items():
        own = tracker.cautions()
        if tracker.band is None:
            own = [Note("This model has no intervals, so no row can be called clear.")]
        told += [note.about(name) for note in own]
    return told


def _disclosure(export: Export) -> Note:
    """What a person who gets the file can learn of the training data."""
    if export.training_rows:
        return Note(
            "The file holds training rows (at least {count}), which this model needs in order to "
            "predict. Share it only with those who may see the data.",
            count=export.training_rows,
        )
    if export.training_values:
        return Note(
            "The file holds no whole training row, but this model keeps single values of them. "
            "Share it only with those who may see those."
        )
    return Note(
        "The file holds no training rows: only the model, its errors and the inputs' ranges."
    )
