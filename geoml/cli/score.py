from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from geoml.cli.exports import Csv, Lang, Latex, Markdown, announce, export
from geoml.messages import InputError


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
    from geoml.cli.console import out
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
    export(ranking.frame(), tables, lang, csv, markdown, latex)
    for table in tables:
        print_table(table, out, speaker(lang))
    announce(csv, markdown, latex)
