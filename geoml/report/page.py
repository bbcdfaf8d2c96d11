"""Reports as single HTML pages that need no network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from geoml.messages import Note
from geoml.models.curves.final_settlement import settlement_notes
from geoml.report import data_tables
from geoml.report.answer import plain_answer, simple_models, valid_range
from geoml.report.equation import EquationSection, equations
from geoml.report.formatting import SYNTHETIC, Table
from geoml.report.glossary import speaker_for
from geoml.report.labels import Labels, mistyped_labels
from geoml.report.language import speaker_of_models
from geoml.report.rendering import render
from geoml.report.tables import Medium, result_tables
from geoml.report.target_results import TargetResults, results_by_target
from geoml.report.verdict import headline
from geoml.store.files import replacing, write_text
from geoml.store.results import Run

if TYPE_CHECKING:  # it loads scipy.stats, which takes as long as a whole report
    from geoml.report.mean_ranks import MeanRanks

HEADINGS = {
    "verdict": Note("Verdict"),
    "scores": Note("Scores"),
    "figures": Note("Figures"),
    "equation": Note("Equation"),
    "data": Note("Data"),
    "warnings": Note("Warnings"),
    "settings": Note("Settings"),
}
WORDS = {
    "simple": Note("A model is worth using only if it beats these simple ones:"),
    "files": Note(
        "The run's folder has each figure, and the numbers behind it, in {folder}.",
        folder="figures/",
    ),
    "config": Note("The config and versions with which this run can be repeated"),
}


def write_report(run: Run, lang: str = "en", png: bool = False) -> list[Note]:
    """Write report.html and figures/ into the run's folder, from its stored results.

    Return notes on unused labels, and on what could not be drawn.
    """
    # Matplotlib is slow to load, and a notebook's summary needs none of it.
    from geoml.report.figures.saving import draw_figures
    from geoml.report.figures.style import page_style

    info, targets = run.info, results_by_target(run)
    # In English, models and settings keep the names that the config and the CSV files use.
    say = speaker_for(run, lang, our_words=lang != "en")
    labels = Labels.of(run.path, info["data"]["units"])
    png = png or any((run.path / "figures").glob("*.png"))  # or they would go stale
    pictures, notes = draw_figures(targets, page_style(say, png))
    (run.path / "figures").mkdir(exist_ok=True)
    for picture in pictures:
        for kind, content in picture.files.items():
            with replacing(run.path / "figures" / f"{picture.stem}.{kind}") as scratch:
                scratch.write_bytes(content)
    section = EquationSection(equations(run, labels))
    if section.elsewhere:
        banners = [SYNTHETIC] if info["data"]["synthetic"] else []
        page = render(
            "equation.html", lang, say, title=info["name"], banners=banners, section=section
        )
        write_text(page, run.path / "equation.html")
    page = render(
        "run.html",
        lang,
        say,
        title=info["name"],
        subtitle=Note(
            "{data}, run on {started}",
            data=info["data"]["name"],
            started=info["started"].replace("T", " "),
        ),
        banners=_banners(run),
        headings={k: text for k, text in HEADINGS.items() if section.shown or k != "equation"},
        section=section,
        words=WORDS,
        verdicts=[_verdict(results) for results in targets],
        simple_models=simple_models(run),
        valid_range=valid_range(run, labels),
        pictures=[(each.title, [p for p in pictures if p.subject is each]) for each in targets],
        figure_notes=notes,
        data=data_tables.about_data(run),
        data_tables=[data_tables.row_counts(run, labels), data_tables.columns(run, labels)],
        warnings=[*map(labels.within, warnings_of(run))] or [Note("None.")],
        config=run.config_text,
        versions=", ".join(f"{name} {version}" for name, version in info["versions"].items()),
    )
    write_text(page, run.path / "report.html")
    return [*mistyped_labels(run), *notes]


def comparison_page(
    tables: Sequence[Table], ranks: "MeanRanks | None", banners: Sequence[Note], lang: str
) -> str:
    """The page of `geoml compare`: the mean ranks, if there are any, and each data set's table."""
    from geoml.report.figures.saving import as_svg
    from geoml.report.figures.scores import critical_difference
    from geoml.report.figures.style import page_style

    overall, style = None, page_style(speaker_of_models(lang))
    if ranks:
        with style.applied():
            plot = critical_difference(ranks.test, style)
            overall = {"table": ranks.table(), "svg": as_svg(plot.canvas), "caption": plot.caption}
    title = Note("Runs compared")
    return render(
        "compare.html",
        lang,
        style.say,
        title=title,
        overall=overall,
        tables=tables,
        banners=banners,
    )


def _banners(run: Run) -> list[Note]:
    """What a reader must know before the verdict."""
    banners = [SYNTHETIC] if run.info["data"]["synthetic"] else []
    if run.info["status"] == "partial":
        banners.append(Note("Some trials failed. The scores rest on the others."))
    if count := len(warnings_of(run)):
        banners.append(Note("Read the warnings below ({count}).", count=count))
    return banners


def warnings_of(run: Run) -> list[Note]:
    """The run's warnings. Those on settlement are worked out anew, as an older run lacks them."""
    return list(
        dict.fromkeys([*run.notes, *settlement_notes(run.table_if_any("final_settlement"))])
    )


def _verdict(results: TargetResults) -> dict[str, Any]:
    return {
        "title": results.title,
        "answer": plain_answer(results),
        "sentences": headline(results),
        "tables": result_tables(results, Medium.PAGE),
    }
