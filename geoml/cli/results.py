"""Commands for writing up results: compare, score and report."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from geoml.cli.console import announce, say, terminal
from geoml.cli.options import Lang, RunFolder
from geoml.messages import InputError

FURTHER = ("mae", "r2", "r2_by_point", "f1")  # files have room for more scores than a terminal

if TYPE_CHECKING:
    import pandas as pd

    from geoml.report.formatting import Table

Csv = Annotated[Path | None, Option(metavar="FILE", help="Write the numbers to a CSV file.")]
Markdown = Annotated[Path | None, Option(metavar="FILE", help="Write the tables as Markdown.")]
Latex = Annotated[Path | None, Option(metavar="FILE", help="Write the tables as LaTeX.")]


def compare(
    runs: Annotated[list[str], Argument(metavar="RUN...", help='Run folders, or "runs/*".')],
    csv: Csv = None,
    markdown: Markdown = None,
    latex: Latex = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write one offline page.")] = None,
    lang: Lang = "en",
) -> None:
    """Rank the models of several runs, for each data set and over all of them."""
    import pandas as pd

    from geoml.report.compare_runs import find_runs, rank_runs
    from geoml.report.language import speaker_of_models
    from geoml.report.mean_ranks import mean_ranks
    from geoml.report.terminal import print_lines, print_table
    from geoml.store.files import write_page
    from geoml.store.guard import refuse_overwriting

    out, speak = terminal(), speaker_of_models(lang)
    found, labels, skipped = find_runs(runs)
    refuse_overwriting([csv, markdown, latex, html], runs=[run.path for run in found])
    rankings = rank_runs(found, labels)
    if not rankings:
        print_lines(skipped, out, speak, "yellow")
        raise InputError('there is no finished run to compare. Name run folders, as in "runs/*".')
    tables = [ranking.table(FURTHER) for ranking in rankings]
    numbers = pd.concat([ranking.frame() for ranking in rankings], ignore_index=True)
    ranks, why_not = mean_ranks(rankings)
    if ranks:
        numbers = numbers.assign(**ranks.columns(numbers["model"]))
    _write_tables(
        numbers, [*tables, ranks.table()] if ranks else tables, lang, csv, markdown, latex
    )
    if html:
        from geoml.report.page import comparison_page

        write_page(comparison_page(tables, ranks, skipped + why_not, lang), html)
    print_lines(skipped, out, speak, "yellow")
    for ranking in rankings:
        print_table(ranking.table(brief=True), out, speak)
    if ranks:
        print_table(ranks.table(diagram=True), out, speak)
    print_lines(why_not, out, speak, "yellow")
    announce(csv, markdown, latex, html)


def score(
    file: Annotated[Path, Argument(metavar="FILE", help="A table with one test row a line.")],
    measured: Annotated[str, Option(metavar="COLUMN", help="The measured values or classes.")],
    more: Annotated[list[str] | None, Argument(metavar="", hidden=True)] = None,
    predicted: Annotated[
        list[str] | None,
        Option(metavar="COLUMN ...", help="The predictions. Default: all columns but ids."),
    ] = None,
    task: Annotated[
        Literal["regression", "classification"] | None,
        Option(help="Default: classification for text, or for a few whole numbers."),
    ] = None,
    classes: Annotated[
        str, Option(metavar="A,B,C", help="The classes, from least to most severe.")
    ] = "",
    sheet: Annotated[str | None, Option(help="Default: the sheet with the columns.")] = None,
    encoding: Annotated[str | None, Option(help="Of a text file, if it is misread.")] = None,
    csv: Csv = None,
    markdown: Markdown = None,
    latex: Latex = None,
    lang: Lang = "en",
) -> None:
    """Score predictions that were made elsewhere, and say which model is better."""
    from geoml.data.settings import DatasetSettings
    from geoml.reading.settings import hints_for
    from geoml.report.language import speaker
    from geoml.report.predictions_file import score_file
    from geoml.report.terminal import print_table

    if more and not predicted:  # `more` only lets --predicted take several columns
        raise InputError(f"'{more[0]}' is not expected. Name columns after --predicted.")
    order = tuple(dict.fromkeys(filter(None, map(str.strip, classes.split(",")))))
    reading = {"path": file, "sheet": sheet, "encoding": encoding}
    outcome = {"target": measured, "task": "classification" if order else task, "classes": order}
    settings = DatasetSettings.model_validate(reading | outcome)
    with hints_for(["sheet", "encoding", "task", "classes"]):
        scores, ranking = score_file(file, settings, [*(predicted or ()), *(more or ())])
    tables = [scores, ranking.table()] if ranking.comparisons else [scores]
    _write_tables(ranking.frame(), tables, lang, csv, markdown, latex)
    for table in tables:
        print_table(table, terminal(), speaker(lang))
    announce(csv, markdown, latex)


def _for_paper(name: str, metavar: str | None, text: str) -> Any:
    return Option(name, metavar=metavar, help=text, rich_help_panel="For a paper")


def report(
    run: RunFolder,
    lang: Lang = "en",
    png: Annotated[bool, Option("--png", help="Also write each figure as PNG at 300 dpi.")] = False,
    paper: Annotated[
        Path | None,
        _for_paper(
            "--paper",
            "DIR",
            "Instead, write a paper's tables, figures, methods and references here.",
        ),
    ] = None,
    width: Annotated[
        str | None,
        _for_paper("--width", "MM", "Of the figures: single (90), double (190), or else 160."),
    ] = None,
    font: Annotated[
        str | None, _for_paper("--font", "NAME", "Of the figures; by default Times New Roman.")
    ] = None,
    size: Annotated[
        float | None, _for_paper("--font-size", "POINTS", "Of the figures; by default 8.")
    ] = None,
    tiff: Annotated[
        bool, _for_paper("--tiff", None, "Also write each figure as TIFF at 600 dpi.")
    ] = False,
) -> None:
    """Write a run's report.html and figures again, or what a paper needs of a run or a sweep."""
    from geoml.store.results import Run
    from geoml.store.sweeps import Sweep

    choices: dict[str, Any] = {"width": width, "font": font, "size": size, "tiff": tiff or None}
    chosen = {name: value for name, value in choices.items() if value is not None}
    if chosen and not paper:
        raise InputError(
            "--width, --font, --font-size and --tiff are for a paper: add --paper DIR."
        )
    if paper:
        from geoml.report.language import speaker
        from geoml.report.paper.export import write_paper

        notes = write_paper(run, paper, lang, **chosen)
        say([*map(speaker(lang), notes), f"Wrote {paper / 'paper.docx'}, and the files beside it."])
    elif Sweep.find(run):
        raise InputError(
            f"{run} is a sweep, and each of its runs has its own report. For the scores against "
            "the setting, add --paper DIR."
        )
    else:
        from geoml.report.page import write_report

        say([*write_report(Run.open(run), lang, png), f"Wrote {run / 'report.html'}"])


def _write_tables(
    numbers: "pd.DataFrame",
    tables: Sequence["Table"],
    lang: str,
    csv: Path | None,
    markdown: Path | None,
    latex: Path | None,
) -> None:
    """Write the files that were asked for. Commands print afterwards, as a pipe may close early."""
    from geoml.report import markdown_latex
    from geoml.report.language import speaker_of_models
    from geoml.store.files import write_page, write_table

    if csv:
        write_table(numbers, csv)
    for path, form in ((markdown, markdown_latex.markdown), (latex, markdown_latex.latex)):
        if path:
            write_page("\n".join(form(table, speaker_of_models(lang)) for table in tables), path)
