"""The plain answer that opens a run's report, for a reader who knows no statistics."""

import numpy as np

from geoml.messages import Note
from geoml.report.data_tables import plain
from geoml.report.formatting import Table, Text, number, score
from geoml.report.labels import Labels
from geoml.report.target_results import TargetResults, where
from geoml.store.results import Run

# What each simple model does, by its learner.
SIMPLE = {
    "mean": Note("it always predicts the average of the training rows."),
    "majority": Note("it always predicts the commonest class."),
    "ridge": Note("it fits a straight line to the same inputs."),
    "logistic": Note("it draws straight borders between the classes."),
    "persistence": Note("it predicts that the latest reading will not change."),
    "last_value": Note("it repeats the latest measurement along the drive."),
    "linear": Note("it is the customary linear formula for such data."),
}


def plain_answer(results: TargetResults) -> list[Note]:
    """How large the main model's error is, and on which rows that was measured."""
    if results.main not in results.errors:
        return [Note("No rows were held out for testing, so the model's error is not known.")]
    return [*_error(results), *_tested_rows(results)]


def _error(results: TargetResults) -> list[Note]:
    model, target = results.main, results.labels.name(results.target)
    scores = {metric: found["mean"] for (m, metric), found in results.scores.items() if m == model}
    if results.classes:
        share = score("accuracy", scores["accuracy"])
        return [
            Note("{target}: the class is right in {share} of cases.", target=target, share=share)
        ]
    errors = results.errors[model]["error"].abs()
    return [
        Note(
            "{target}: predictions are off by {mae} on average, and by no more than {most} nine "
            "times in ten. The RMSE is {rmse}.",
            target=target,
            mae=_in_units(results, scores["mae"]),
            most=_in_units(results, np.quantile(errors, 0.9, method="inverted_cdf")),
            rmse=_in_units(results, scores["rmse"]),
        )
    ]


def _in_units(results: TargetResults, value: float) -> str:
    return f"{number(value)} {results.unit}".strip()


def _tested_rows(results: TargetResults) -> list[Note]:
    data, errors = results.run.info["data"], results.errors[results.main]
    count, used = len(errors.drop_duplicates(["point", "row"])), data["rows_used"][results.target]
    how = {
        "resampled": Note("drawn at random and hidden from the model in training"),
        "blocks": Note("in unbroken stretches that were hidden from the model in turn"),
        "fixed": Note("which were set apart for testing"),
        "forward": Note("which come after the rows that the model learned from"),
    }[results.design]
    rows = Note("{count} of the {used} rows", count=count, used=used)
    if count == used:
        rows = Note("all {count} rows", count=count)
    notes = [Note("This was measured on {rows}, {how}.", rows=rows, how=how)]
    if results.run.info.get("test_checksum"):
        notes = [Note("This was measured on the {count} rows of another file.", count=count)]
    if results.timed:
        times = where(results.tested, model=results.main)["time"]
        first, last = (str(time).removesuffix(" 00:00:00") for time in (times.min(), times.max()))
        notes.append(Note("They run from {first} to {last}.", first=first, last=last))
    if results.horizon == 1:
        notes.append(Note("Each forecast looked one step ahead."))
    elif results.horizon:
        notes.append(Note("Each forecast looked {steps} steps ahead.", steps=results.horizon))
    blocked = where(results.table("blocked"), model=results.main, metric=results.metric, point="")
    if len(blocked) == 1:
        value = blocked["value"].item()
        notes.append(
            Note(
                "Neighbouring rows are alike, which flatters that figure. On new ground, expect "
                "{expected}.",
                expected=Note("an accuracy of {share}", share=score("accuracy", value))
                if results.classes
                else Note("an RMSE of {rmse}", rmse=_in_units(results, value)),
            )
        )
    return notes


def simple_models(run: Run) -> list[Note]:
    """What each of the run's baselines does."""
    names = {"mean": "majority"} if run.info["data"]["task"] == "classification" else {}
    return [
        SIMPLE[names.get(model["learner"], model["learner"])].about(model["label"])
        for model in run.info["models"]
        if model["role"] == "baseline"
    ]


def valid_range(run: Run, labels: Labels) -> Table:
    """The range of each column in the data, outside which the scores say nothing."""
    rows: list[list[Text]] = []
    # Rows without a measurement taught the model nothing, and the statistics leave them out.
    measured = {row["column"]: row for row in run.table_if_any("statistics").to_dict("records")}
    for column in run.info["data"]["columns"]:
        if column["role"] not in ("target", "input", "time", "along"):
            continue
        ends = measured.get(column["name"], column)
        span = Note("{low} to {high}", low=plain(ends["min"]), high=plain(ends["max"]))
        if column["min"] is None:
            span = Note("{count} categories", count=column["distinct"])
        rows.append([labels.column(column["name"]), span])
    remark = Note(
        "The error is known only for cases like these. Outside them it may be far larger."
    )
    title = Note("The range that it holds for")
    return Table(title, [Note("Column"), Note("Range in the data")], rows, [remark])
