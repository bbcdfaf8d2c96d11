"""Tables of the data that a run read: its source, its rows and its columns."""

import re

from geoml.messages import Note
from geoml.report.formatting import SEMICOLON, SYNTHETIC, Table, Text, joined, number
from geoml.report.labels import OWN, Labels
from geoml.report.target_results import TargetResults, where
from geoml.store.results import Run

# Words that run.json uses for columns, and for why a row was left out.
WORDS = {
    "no target": Note("no target"),
    "missing input": Note("missing input"),
    "incomplete history": Note("incomplete history"),
    "remarks or totals": Note("remarks or totals"),
    "input": Note("input"),
    "target": Note("target"),
    "time": Note("time"),
    "point": Note("point"),
    "along": Note("position"),
    "drive": Note("drive"),
    "no position": Note("no position"),
    "group": Note("group"),
    "number": Note("number"),
    "text": Note("text"),
    "date": Note("date"),
    "other": Note("other"),
}
STATISTICS: dict[str, Text] = {
    "mean": Note("Mean"),
    "sd": Note("SD"),
    "min": Note("Min"),
    "q1": "Q1",
    "median": Note("Median"),
    "q3": "Q3",
    "max": Note("Max"),
}


# The catalog's own words round the names in a credit. Citations stay as they were published.
CREDITS = (
    Note("Published by {who}, who does not say who measured it"),
    Note("Published by {who}, who does not state the source"),
    Note("Published by {who}"),
    Note("copy by {who}"),
    Note("curated by {who}"),
)


def credit_of(credit: str) -> Note:
    def translated(part: str) -> Text:
        for note in CREDITS:
            if found := re.fullmatch(note.template.format(who="(.+)"), part):
                return Note(note.template, who=found[1])
        return part

    return joined(map(translated, credit.split("; ")), SEMICOLON)


def source(credit: str) -> Note:
    return Note("Source: {credit}", credit=credit_of(credit))


def about_data(run: Run) -> list[Text]:
    data = run.info["data"]
    lines: list[Text] = [data["name"], *([SYNTHETIC] if data["synthetic"] else [])]
    if data["credit"]:
        lines.append(source(data["credit"]))
    return [*lines, Note("Checksum: {checksum}", checksum=data["checksum"])]


def row_counts(run: Run, labels: Labels) -> Table:
    data = run.info["data"]
    dropped = data["rows_dropped"]
    reasons = list(dict.fromkeys(reason for own in dropped.values() for reason in own))
    rows: list[list[Text]] = [
        [
            labels.column(target),
            str(used),
            *(str(dropped[target].get(reason, 0)) for reason in reasons),
        ]
        for target, used in data["rows_used"].items()
    ]
    header: list[Text] = [Note("Target"), Note("Used"), *(WORDS.get(why, why) for why in reasons)]
    return Table(
        Note("Rows used and left out, of {count} read", count=data["rows_read"]), header, rows
    )


def columns(run: Run, labels: Labels) -> Table:
    data = run.info["data"]

    def named(heading: str) -> Text:
        """A column's label, and then its heading in the file if that differs."""
        if heading in ("drive", "point"):  # geoml makes these where a file has none
            return WORDS[heading]
        if heading in str(label := labels.column(heading)) or heading in OWN:
            return label
        return Note("{title}: {subject}", title=label, subject=heading)

    rows: list[list[Text]] = [
        [
            named(column["name"]),
            *(WORDS.get(column[key], column[key]) for key in ("role", "type")),
            *(plain(column[key]) for key in ("gaps", "distinct", "min", "max")),
        ]
        for column in data["columns"]
    ]
    names = [Note("Column"), Note("Role"), Note("Type")]
    counts = [Note("Gaps"), Note("Distinct"), Note("Min"), Note("Max")]
    return Table(Note("Columns"), [*names, *counts], rows, names=3)


def statistics(results: TargetResults) -> Table:
    rows = []
    for column in results.table("statistics").to_dict("records"):
        # A row's numbers all get the decimals that show its spread to three figures.
        like = column["sd"] if column["sd"] > 0 else column["mean"]
        cells: list[Text] = [results.labels.column(column["column"]), str(column["count"])]
        rows.append(cells + [number(column[key], like=like) for key in STATISTICS])
    header: list[Text] = [Note("Variable"), "n", *STATISTICS.values()]
    remarks = [Note("SD: standard deviation. Q1, Q3: quartiles.")]
    columns = results.run.info["data"]["columns"]
    if names := [c["name"] for c in columns if c["role"] == "input" and c["type"] == "text"]:
        inputs = joined(map(results.labels.name, names))
        remarks.append(Note("Inputs that are categories: {inputs}.", inputs=inputs))
    return Table(Note("Statistics of the data"), header, rows, remarks)


def class_counts(results: TargetResults) -> Table:
    cases = where(results.table("predictions"), model=results.main)
    counts = cases.drop_duplicates(["point", "row", "measured"])["measured"].value_counts()
    rows: list[list[Text]] = [
        [results.labels.name(str(name)), str(count), f"{count / counts.sum():.1%}"]
        for name, count in counts.reindex(results.class_names, fill_value=0).items()
    ]
    return Table(Note("Cases in each class"), [Note("Class"), "n", Note("Share")], rows)


def plain(value: object) -> str:
    """A number, date or count of the data, as run.json has it."""
    return f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)
