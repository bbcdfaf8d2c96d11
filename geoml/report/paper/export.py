"""Writing everything that a paper needs of a run into one folder."""

from collections.abc import Iterator
from pathlib import Path

from geoml.messages import InputError, Note, listing
from geoml.report.language import speaker
from geoml.report.page import MOST_DRAWN, warnings_of
from geoml.report.paper import latex
from geoml.report.paper.contents import Paper, PrintedTable
from geoml.report.paper.figures.easel import Look
from geoml.report.paper.figures.saving import draw_figures
from geoml.report.paper.methods import methods
from geoml.report.paper.references import bibtex, cited, numbered, reference_list
from geoml.report.paper.sheets import sheets
from geoml.report.paper.tables import tables
from geoml.report.paper.word import word
from geoml.report.target_results import results_by_target
from geoml.store.exported import ExportFolder
from geoml.store.results import Run


def write_paper(run: Run, path: Path, lang: str, look: Look) -> list[Note]:
    """Returns what could not be made, and why."""
    say, folder = speaker(lang), ExportFolder(path)
    folder.check(DOCUMENTS)  # before the figures, which take a while
    if run.table("summary").empty:
        raise InputError(f"{run.path} has no scores to write about: all its trials failed.")
    printed = [PrintedTable.of(table, say) for table in tables(run, say)]
    drawn = run.info["data"]["targets"][:MOST_DRAWN]
    figures, notes = draw_figures(
        [q for q in results_by_target(run) if q.target in drawn], say, look
    )
    notes = [*_lacking(run), *notes]
    paper = Paper(
        title=say(run.info["name"]),
        methods=methods(run, say, {figure.stem.split("-")[0] for figure in figures}),
        tables=printed,
        figures=figures,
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


def _plain_text(paper: Paper) -> bytes:
    keys = cited(paper.methods)
    paragraphs = [
        *(numbered(text, keys) for text in paper.methods),
        "\n".join(reference_list(keys)),
    ]
    return ("\n\n".join(paragraphs) + "\n").encode()


DOCUMENTS = {
    "paper.docx": word,
    "tables.xlsx": sheets,
    "tables.tex": lambda paper: latex.tables(paper).encode(),
    "paper.tex": lambda paper: latex.document(paper).encode(),
    "methods.txt": _plain_text,
    "references.bib": lambda paper: bibtex(cited(paper.methods)).encode(),
}


def _lacking(run: Run) -> Iterator[Note]:
    if run.info["format"] == 1:
        yield Note(
            "This run is from geoml 0.1, which kept no means or quartiles of the data, "
            "correlations, search ranges or Shapley values. To get them, run its config again."
        )
    if undrawn := listing(run.info["data"]["targets"][MOST_DRAWN:]):
        yield Note("No figures were drawn for {targets}.", targets=undrawn)
