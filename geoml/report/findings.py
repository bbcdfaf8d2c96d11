"""Tables of what a run found besides its scores, and of the data that it read."""

import pandas as pd

from geoml.messages import Note
from geoml.report.question import Question, where
from geoml.report.wording import SYNTHETIC, Table, Text, number, score, with_unit
from geoml.store.results import Run

TRIAL_KEYS = {"model", "role", "target", "point", "seed", "fold", "status", "error"}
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
    "group": Note("group"),
    "number": Note("number"),
    "text": Note("text"),
    "date": Note("date"),
    "other": Note("other"),
}


def blocked_scores(question: Question) -> Table:
    metric = question.metric
    rows: list[list[Text]] = []
    if not (blocked := where(question.table("blocked"), metric=metric)).empty:
        for model, values in blocked.groupby("model", sort=False)["value"]:
            if shuffled := question.scores.get((str(model), metric)):
                cells = score(metric, shuffled["mean"]), score(metric, values.mean())
                rows.append([str(model), *cells])
    return Table(
        Note("Accuracy on contiguous blocks")
        if question.classes
        else Note("RMSE on contiguous blocks"),
        [Note("Model"), Note("Shuffled"), Note("Blocks")],
        rows,
        [Note("Neighbouring rows are alike, so expect the blocked score on new ground.")],
    )


def portfolio(question: Question) -> Table:
    rows: list[list[Text]] = []
    if not (members := question.table("portfolio")).empty:
        # A member that a trial left out has no row, and a weight of nothing.
        weights = members.groupby(["model", "member"], sort=False)["weight"].sum()
        shares = weights / weights.groupby("model").transform("sum")
        rows = [[*names, f"{share:.0%}"] for names, share in shares.items()]
    header: list[Text] = [Note("Model"), Note("Member"), Note("Mean weight")]
    return Table(Note("What auto chose"), header, rows, names=2)


def tuned_settings(question: Question) -> Table:
    trials = where(question.table("trials"), status="ok")
    settings = [column for column in trials if column not in TRIAL_KEYS | {"fit_seconds"}]
    rows: list[list[Text]] = []
    for model in question.models("main", "comparator"):
        own = where(trials, model=model)
        found = [f"{name} {text}" for name in settings if (text := _typical(own[name]))]
        if not own.empty:
            rows.append([model, ", ".join(found) or "-", number(own["fit_seconds"].median(), 2)])
    header: list[Text] = [Note("Model"), Note("Settings"), Note("Seconds a fit")]
    return Table(Note("Tuned settings, median over trials"), header, rows, names=2)


def _typical(values: pd.Series) -> str:
    values = values.dropna()
    if not values.any():
        return ""
    return f"{values.median():.4g}" if values.dtype.kind in "if" else str(values.mode().iloc[0])


def about_data(run: Run) -> list[Text]:
    data = run.info["data"]
    lines: list[Text] = [data["name"], *([SYNTHETIC] if data["synthetic"] else [])]
    if data["credit"]:
        lines.append(Note("Source: {credit}", credit=data["credit"]))
    return [*lines, Note("Checksum: {checksum}", checksum=data["checksum"])]


def row_counts(run: Run) -> Table:
    data = run.info["data"]
    dropped = data["rows_dropped"]
    reasons = list(dict.fromkeys(reason for own in dropped.values() for reason in own))
    rows: list[list[Text]] = [
        [target, str(used), *(str(dropped[target].get(reason, 0)) for reason in reasons)]
        for target, used in data["rows_used"].items()
    ]
    header: list[Text] = [Note("Target"), Note("Used"), *(WORDS.get(why, why) for why in reasons)]
    return Table(
        Note("Rows used and left out, of {count} read", count=data["rows_read"]), header, rows
    )


def columns(run: Run) -> Table:
    data = run.info["data"]
    rows: list[list[Text]] = [
        [
            with_unit(column["name"], data["units"]),
            *(WORDS.get(column[key], column[key]) for key in ("role", "type")),
            *(_plain(column[key]) for key in ("gaps", "distinct", "min", "max")),
        ]
        for column in data["columns"]
    ]
    names = [Note("Column"), Note("Role"), Note("Type")]
    counts = [Note("Gaps"), Note("Distinct"), Note("Min"), Note("Max")]
    return Table(Note("Columns"), [*names, *counts], rows, names=3)


def _plain(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)
