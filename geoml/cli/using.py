"""Commands that use a trained model: predict, forecast, update, event, status, advise and so on."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import geoml
from geoml.cli.console import announce, say, terminal
from geoml.cli.options import DateFormat, Decimal, Encoding, Lang, RunFolder, Sheet, TableFile
from geoml.messages import InputError, listing


def predict(
    run: RunFolder,
    new_data: Annotated[Path, Argument(metavar="NEW_DATA", help="The rows to predict.")],
    out: TableFile,
    limit: Annotated[
        list[str] | None,
        Option(help="Mark rows that may exceed 30, LOW:HIGH or a class; or TARGET=30."),
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Add what each input adds to each prediction.")
    ] = False,
    quantile: Annotated[
        list[str] | None,
        Option(metavar="Q", help="Add the design value that 5%, or 0.05, of results fall below."),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    date_format: DateFormat = None,
    decimal: Decimal = None,
) -> None:
    """Apply a run's final model to new rows."""
    from geoml.apply.predict import predict as predict_rows
    from geoml.store.files import write_table

    saved = geoml.load(run).saved
    reading = {"sheet": sheet, "encoding": encoding, "date_format": date_format, "decimal": decimal}
    table, notes = predict_rows(
        run, saved, new_data, limit or (), explain, quantile or (), **reading
    )
    write_table(table, out)
    say([*notes, f"Wrote {len(table)} rows to {out}"])


def forecast(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder of a series.")],
    out: TableFile,
    steps: Annotated[int | None, Option(metavar="N", help="Steps to look ahead.")] = None,
    until: Annotated[
        str | None, Option(metavar="DATE", help="The last date, as 2025-03-31, or day.")
    ] = None,
    data: Annotated[
        Path | None,
        Option(metavar="NEW_READINGS", help="Later readings, and drivers' future values."),
    ] = None,
    limit: Annotated[
        list[str] | None,
        Option(help="Mark rows that may exceed 30 or LOW:HIGH; or TARGET=30."),
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    date_format: DateFormat = None,
    decimal: Decimal = None,
) -> None:
    """Forecast each monitoring point, and check new readings."""
    from geoml.apply.forecast import Reach, outlook
    from geoml.store.files import remove_stale_table, write_table
    from geoml.store.guard import refuse_overwriting

    checked = out.with_name(f"{out.stem}_checked{out.suffix}")
    saved = geoml.load(run).saved
    refuse_overwriting([out, checked], data, [run])
    reading = {"sheet": sheet, "encoding": encoding, "date_format": date_format, "decimal": decimal}
    found = outlook(run, saved, Reach(steps, until), data, limit or (), **reading)
    # First, so that an old check never stands beside a new forecast.
    if remove_stale_table(checked, "_abnormal") and not len(found.readings):
        say([f"Removed {checked}, which belonged to an earlier forecast."])
    write_table(found.future, out)
    say([*found.notes, f"Wrote {len(found.future)} rows to {out}"])
    if len(found.readings):
        write_table(found.readings, checked)
        say([f"Wrote the check of {len(found.readings)} new rows to {checked}"])


def update(
    run: RunFolder,
    new_data: Annotated[
        Path | None,
        Argument(metavar="[NEW_DATA]", help="New measurements, or the whole workbook."),
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take the last update or event back.")] = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    date_format: DateFormat = None,
    decimal: Decimal = None,
) -> None:
    """Check new measurements against a run's model, and let it learn from them."""
    from geoml.apply import update as updating

    if undo == (new_data is not None):
        raise InputError("give either NEW_DATA or --undo.")
    reading = {"sheet": sheet, "encoding": encoding, "date_format": date_format, "decimal": decimal}
    _, notes = updating.update(run, new_data, **reading) if new_data else updating.undo(run)
    say(notes)


def event(
    run: RunFolder,
    kind: Annotated[
        str, Argument(metavar="[EVENT]", help="void, rezero, retire or acknowledge.")
    ] = "",
    point: Annotated[
        list[str] | None, Option(metavar="P", help="Its point; may hold * and be repeated.")
    ] = None,
    at: Annotated[
        str | None, Option(metavar="TIME", help="The time of the reading, or a ring's position.")
    ] = None,
    by: Annotated[str, Option(metavar="NAME", help="Who answers for it.")] = "",
    note: Annotated[str, Option(metavar="TEXT", help="The cause, or the action taken.")] = "",
    target: Annotated[str, Option(help="Needed where a point has several targets.")] = "",
    file: Annotated[
        Path | None, Option(help="A table with the columns event, point, at, by and note.")
    ] = None,
) -> None:
    """Void a reading, carry a point over a new zero, retire it, or acknowledge its alarm."""
    say(geoml.load(run).event(kind, point or (), at, by, note, target, file).notes)


def status(
    run: Annotated[
        Path, Argument(metavar="RUN", help="A run folder of a series, a dam or a drive.")
    ],
    out: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A .html, .docx, .xlsx or .csv file. May be repeated."),
    ] = None,
    amber: Annotated[
        list[str] | None, Option(metavar="A", help="A value such as 20 or LOW:HIGH; or TARGET=20.")
    ] = None,
    orange: Annotated[list[str] | None, Option(metavar="O", help="Likewise.")] = None,
    red: Annotated[
        list[str] | None, Option(metavar="R", help='Likewise; or as "30 or 25 and rate 2".')
    ] = None,
    amber_rate: Annotated[list[str] | None, Option(metavar="A", help="Likewise, a day.")] = None,
    orange_rate: Annotated[list[str] | None, Option(metavar="O", help="Likewise, a day.")] = None,
    red_rate: Annotated[list[str] | None, Option(metavar="R", help="Likewise, a day.")] = None,
    triggers: Annotated[
        Path | None, Option(metavar="FILE", help="A table with a row for each point.")
    ] = None,
    as_of: Annotated[
        str | None,
        Option(metavar="DATE", help="A date, `latest` or `today`, the default."),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Report on the period from this date.")
    ] = None,
    title: Annotated[
        str | None, Option(help="The report's title. Default: the project's name.")
    ] = None,
    lang: Lang = "en",
) -> None:
    """Show which monitoring points need attention, and write a report."""
    from geoml.apply.status.site import site_status
    from geoml.apply.status.triggers import Options
    from geoml.report.labels import mistyped_labels
    from geoml.report.status.cells import Cells
    from geoml.report.status.outputs import check_names, print_status, write_status
    from geoml.store.results import Run

    check_names(out or [])
    values = {"amber": amber, "red": red, "amber_rate": amber_rate, "red_rate": red_rate}
    values |= {"orange": orange, "orange_rate": orange_rate}
    options = Options({level: texts for level, texts in values.items() if texts}, triggers)
    site = site_status(run, geoml.load(run).saved, options, as_of)
    cells = Cells.of(run, site, title, since, lang)
    write_status(cells, out or [])
    say(map(cells.say, mistyped_labels(Run.open(run), site.saved.layout)))
    print_status(cells, terminal())
    announce(*out or [])


def advise(
    run: RunFolder,
    new_data: Annotated[Path, Argument(metavar="NEW_DATA", help="The rows to advise on.")],
    vary: Annotated[
        list[str],
        Option(metavar="INPUT[=LOW:HIGH]", help="An input that can be set; may be repeated."),
    ],
    limit: Annotated[
        list[str], Option(help="Stay within 30, LOW:HIGH or below a class; or TARGET=30.")
    ],
    out: TableFile,
    confidence: Annotated[float, Option(help="With which every limit is met.")] = 0.9,
    minimise: Annotated[
        str | None, Option(metavar="INPUT", help="Use the least of this varied input.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    date_format: DateFormat = None,
    decimal: Decimal = None,
) -> None:
    """Find the settings that keep new rows within their limits."""
    from geoml.apply.advice import advise as advising
    from geoml.store.files import write_table

    saved = geoml.load(run).saved
    reading = {"sheet": sheet, "encoding": encoding, "date_format": date_format, "decimal": decimal}
    request = advising.Request(vary, limit, confidence, minimise)
    table, notes = advising.advise(run, saved, new_data, request, **reading)
    write_table(table, out)
    say([*notes, f"Wrote {len(table)} rows to {out}"])


def suggest(
    run: RunFolder,
    count: Annotated[int, Option(metavar="N", help="How many tests to pick.")],
    out: TableFile,
    candidates: Annotated[
        Path | None, Option(metavar="FILE", help="The tests that could be run, one a row.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="INPUT[=LOW:HIGH]", help="Or an input to set; also INPUT=7,14,28. Repeat it."
        ),
    ] = None,
    goal: Annotated[
        Literal["learn", "highest", "lowest", "limit"] | None,
        Option(help="Default: limit if one is given, and otherwise learn."),
    ] = None,
    limit: Annotated[
        list[str] | None, Option(help="Meet LOW:, :HIGH, LOW:HIGH or a class; or TARGET=LOW:.")
    ] = None,
    target: Annotated[str | None, Option(help="The goal's target, if there are several.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
) -> None:
    """Pick the next tests: to learn the most, to find the best result, or to meet limits."""
    from geoml.apply import suggest as suggesting
    from geoml.store.files import write_table

    saved, request = geoml.load(run).saved, suggesting.TestRequest(count, goal, limit or (), target)
    reading = {"sheet": sheet, "encoding": encoding, "decimal": decimal}
    table, notes = suggesting.suggest(saved, request, candidates, vary or (), **reading)
    # Results that came along with the candidates are not lost with the old batch.
    typed = suggesting.unlearned_results(saved, out)
    if typed and typed > suggesting.unlearned_results(saved, candidates):
        raise InputError(
            f"{out} holds new results. Give it to `geoml update`, or choose another name."
        )
    write_table(table, out)
    results = listing([*saved.layout.id, *saved.targets])
    say([*notes, f"Wrote {len(table)} tests to {out}"])
    say([f"Next: run them, fill in {results} in that file, and give it to `geoml update`."])


def export(
    run: RunFolder,
    out: Annotated[Path, Option(metavar="FILE", help="The .html file to write.")],
    limit: Annotated[
        list[str] | None,
        Option(help="The limit that the page starts with: 30, LOW:HIGH or a class; or TARGET=30."),
    ] = None,
    lang: Annotated[
        Literal["en", "zh"] | None, Option(help="The language it opens in. Default: the reader's.")
    ] = None,
) -> None:
    """Write a run's model as a calculator: one page that needs no Python and no network."""
    from geoml.report.calculator.page import write_calculator

    notes = write_calculator(run, out, lang, limit or ())
    say([*notes, f"Wrote {out} ({max(0.1, out.stat().st_size / 1e6):.1f} MB)"])
