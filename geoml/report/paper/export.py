"""Writing everything that a paper needs of a run or a sweep into one folder."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from geoml.messages import InputError, Note
from geoml.report.figures.saving import Picture, draw_figures
from geoml.report.figures.style import print_style
from geoml.report.formatting import SPACE, SYNTHETIC, Table, Text, joined
from geoml.report.glossary import speaker_for
from geoml.report.labels import mistyped_labels
from geoml.report.language import Say
from geoml.report.page import warnings_of
from geoml.report.paper import latex
from geoml.report.paper.contents import Paper, PrintedTable
from geoml.report.paper.methods import methods
from geoml.report.paper.office import excel, word
from geoml.report.paper.references import Equation, bibtex, cited, numbered, reference_list
from geoml.report.paper.sweep import SweepResults
from geoml.report.paper.tables import tables
from geoml.report.target_results import results_in_full
from geoml.store.exported import ExportFolder
from geoml.store.results import Run
from geoml.store.sweeps import Sweep


def write_paper(source: Path, path: Path, lang: str = "en", **look: Any) -> list[Note]:
    """Write the files, and return notes on what could not be made. `look` is for `print_style`."""
    sweep = SweepResults(found) if (found := Sweep.find(source)) else None
    run, folder = sweep.best if sweep else Run.open(source), ExportFolder(path)
    say, english = speaker_for(run, lang), speaker_for(run, "en") if lang != "en" else None
    style = print_style(say, **look)
    folder.check(DOCUMENTS)  # before the figures, which take a while
    if run.table_if_any("summary").empty:
        raise InputError(f"{run.path} has no scores to write about. Its warnings say why.")
    subjects = sweep.subjects if sweep else results_in_full(run)
    figures, notes = draw_figures(subjects, style, *([sweep.plots] if sweep else []))
    notes += mistyped_labels(run)
    if run.table_if_any("statistics").empty:
        notes.insert(0, _without_statistics(run))
    introduction = [say(joined(sweep.introduction(), SPACE))] if sweep else []
    paper = Paper(
        title=say(source.resolve().name if sweep else run.info["name"]),
        methods=introduction + methods(run, say, {each.stem.split("-")[0] for each in figures}),
        tables=[
            _printed(t, run, say, english) for t in (sweep.tables(say) if sweep else tables(run))
        ],
        figures=[_captioned(figure, len(subjects) > 1, say, english) for figure in figures],
        cautions=[say(subjects[0].labels.within(note)) for note in (*warnings_of(run), *notes)],
        say=say,
        lang=lang,
    )
    files = {name: make(paper) for name, make in DOCUMENTS.items()}
    for figure in figures:
        files |= {
            f"figures/{figure.stem}.{kind}": content for kind, content in figure.files.items()
        }
    folder.write(files)
    return notes


def _without_statistics(run: Run) -> Note:
    return Note(
        "This run, from geoml {version}, kept no statistics of its data. To get all tables and "
        "figures, run its config again.",
        version=run.info["versions"]["geoml"],
    )


def _printed(table: Table, run: Run, say: Say, english: Say | None) -> PrintedTable:
    remarks = [*table.remarks, *[SYNTHETIC] * run.info["data"]["synthetic"]]
    printed = PrintedTable.of(replace(table, remarks=list(dict.fromkeys(remarks))), say)
    return replace(printed, english=english(table.title) if english else "")


def _captioned(figure: Picture, several: bool, say: Say, english: Say | None) -> Picture:
    """In a paper, a caption must itself name the target, and say if the data is synthetic."""
    plot, results = figure.plot, figure.subject
    title: Text = plot.caption
    if several and plot.scope != "run":
        subject = results.label if plot.scope == "target" else results.title
        title = Note("{title}: {subject}", title=subject, subject=title)
    synthetic = [Note("The data is synthetic.")] * results.run.info["data"]["synthetic"]
    caption = say(joined([title, *plot.remarks, *synthetic], SPACE))
    second = english(joined([title, *synthetic], SPACE)) if english else ""
    return replace(figure, caption=caption, english=second)


def _plain_text(paper: Paper) -> bytes:
    """Equations stay in LaTeX, which Word and MathType can take."""
    keys, equations = cited(paper.methods), count(1)
    paragraphs = [
        f"    {text}    ({next(equations)})"
        if isinstance(text, Equation)
        else numbered(text, keys, paper.lang)
        for text in paper.methods
    ]
    return ("\n\n".join([*paragraphs, "\n".join(reference_list(keys, paper.lang))]) + "\n").encode()


DOCUMENTS = {
    "paper.docx": word,
    "tables.xlsx": excel,
    "tables.tex": lambda paper: latex.tables(paper).encode(),
    "paper.tex": lambda paper: latex.document(paper).encode(),
    "methods.txt": _plain_text,
    "references.bib": lambda paper: bibtex(cited(paper.methods)).encode(),
}
