"""Writing everything that a paper needs of a run into one folder."""

from dataclasses import replace
from pathlib import Path

from geoml.messages import InputError, Note
from geoml.report.figures.saving import Picture, draw_figures
from geoml.report.figures.style import Style
from geoml.report.page import warnings_of
from geoml.report.paper import latex
from geoml.report.paper.contents import Paper, PrintedTable
from geoml.report.paper.methods import methods
from geoml.report.paper.office import excel, word
from geoml.report.paper.references import bibtex, cited, numbered, reference_list
from geoml.report.paper.tables import tables
from geoml.report.target_results import results_by_target
from geoml.store.exported import ExportFolder
from geoml.store.results import Run

OLD_RUN = Note(
    "This run is from geoml 0.1, which kept no means or quartiles of the data, "
    "correlations, search ranges or Shapley values. To get them, run its config again."
)


def write_paper(run: Run, path: Path, style: Style) -> list[Note]:
    """Write the files, and return notes on what could not be made."""
    say, folder = style.say, ExportFolder(path)
    folder.check(DOCUMENTS)  # before the figures, which take a while
    if run.table_if_any("summary").empty:
        raise InputError(f"{run.path} has no scores to write about. Its warnings say why.")
    printed = [PrintedTable.of(table, say) for table in tables(run)]
    figures, notes = draw_figures(results_by_target(run), style)
    if "statistics.csv" not in run.files:
        notes.insert(0, OLD_RUN)
    paper = Paper(
        title=say(run.info["name"]),
        methods=methods(run, say, {figure.stem.split("-")[0] for figure in figures}),
        tables=printed,
        figures=[_with_subject(figure, style) for figure in figures],
        cautions=[say(note) for note in (*warnings_of(run), *notes)],
        say=say,
    )
    files = {name: make(paper) for name, make in DOCUMENTS.items()}
    for figure in figures:
        files |= {
            f"figures/{figure.stem}.{kind}": content for kind, content in figure.files.items()
        }
    folder.write(files)
    return notes


def _with_subject(figure: Picture, style: Style) -> Picture:
    """In a paper, a caption must itself name the target, and say if the data is synthetic."""
    run, caption = figure.subject.run, figure.caption
    if len(results_by_target(run)) > 1:
        caption = f"{style.say(figure.subject.title)}: {caption}"
    if run.info["data"]["synthetic"]:
        caption += " " + style.say(Note("The data is synthetic."))
    return replace(figure, caption=caption)


def _plain_text(paper: Paper) -> bytes:
    keys = cited(paper.methods)
    paragraphs = [
        *(numbered(text, keys) for text in paper.methods),
        "\n".join(reference_list(keys)),
    ]
    return ("\n\n".join(paragraphs) + "\n").encode()


DOCUMENTS = {
    "paper.docx": word,
    "tables.xlsx": excel,
    "tables.tex": lambda paper: latex.tables(paper).encode(),
    "paper.tex": lambda paper: latex.document(paper).encode(),
    "methods.txt": _plain_text,
    "references.bib": lambda paper: bibtex(cited(paper.methods)).encode(),
}
