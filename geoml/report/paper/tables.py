"""A paper's tables. To the report's results they add the models' settings, searches and cost."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from geoml.messages import Note
from geoml.report import data_tables
from geoml.report.formatting import MODEL, SEMICOLON, Table, Text, grouped, joined, number
from geoml.report.glossary import in_words
from geoml.report.labels import Labels
from geoml.report.model_settings import (
    Block,
    ModelSettings,
    as_text,
    model_settings,
    stated,
    tuned_settings,
)
from geoml.report.model_tables import typical
from geoml.report.tables import Medium, result_tables
from geoml.report.target_results import TargetResults, results_in_full, where
from geoml.store.results import Run


def tables(run: Run) -> list[Table]:
    """The data, the settings, the results and the cost, in that order."""
    every, models = results_in_full(run), model_settings(run)
    targets = [results for results in every if results.at_full_horizon]

    def for_each_target(make: Callable[[TargetResults], Table], *needs: str) -> list[Table]:
        return [
            _titled(make(results), results.label) if len(targets) > 1 else make(results)
            for results in targets
            if results.meets(needs)
        ]

    found = [
        *(
            [data_tables.columns(run, targets[0].labels)]
            if run.table_if_any("statistics").empty
            else []
        ),
        *for_each_target(data_tables.statistics),
        *for_each_target(data_tables.class_counts, "classes", "main model"),
        *(grading(targets[0], model) for model in models if "cuts" in model.parts["learner"]),
        settings(models, targets[0].labels),
        *for_each_target(lambda results: search(results, models)),
        *(
            _titled(table, results.title)
            for results in every
            for table in result_tables(results, Medium.PAPER)
        ),
        *for_each_target(cost),
    ]
    return [table for table in found if table.rows]


def grading(results: TargetResults, model: ModelSettings) -> Table:
    """The classical criterion: the range of one input that each class stands for."""
    block = model.parts["learner"]
    cuts, sign = (
        list(map(as_text, block["cuts"])),
        -1 if block["cuts"][-1] < block["cuts"][0] else 1,
    )
    spans = [f"{'<' if sign > 0 else '>'} {cuts[0]}", *map("–".join, pairwise(cuts))]
    spans.append(f"{'≥' if sign > 0 else '≤'} {cuts[-1]}")
    classes = map(results.labels.name, results.class_names)
    rows: list[list[Text]] = [[name, span] for name, span in zip(classes, spans, strict=False)]
    title = Note("Grading criteria of {model}", model=model.label)
    return Table(title, [Note("Class"), results.labels.column(block["column"])], rows)


def settings(models: list[ModelSettings], labels: Labels) -> Table:
    """A row for each part of each model, or only for its optimizer if nothing else differs."""

    def listed(block: Block) -> Note:
        pairs = stated(block, labels).values()
        return joined((Note("{title}: {subject}", title=n, subject=v) for n, v in pairs), SEMICOLON)

    rows: list[list[Text]] = []
    main, remarks = models[0], []
    for model in models:
        parts, rest = model.parts, model.rest
        if model.differs_from(main) == ["optimizer"] and rest == main.rest and "optimizer" in parts:
            parts, rest = {"optimizer": parts["optimizer"]}, {}
            remarks = [
                Note(
                    "A model shown by its optimizer alone is otherwise the same as {model}.",
                    model=main.label,
                )
            ]
        own = [
            [in_words("part", kind), in_words(kind, block["name"]), listed(block)]
            for kind, block in parts.items()
        ]
        rows += grouped(model.label, own + [[Note("Other"), "", listed(rest)]] * bool(rest))
    header: list[Text] = [MODEL, Note("Part"), Note("Method"), Note("Settings")]
    return Table(Note("Settings of the models"), header, rows, remarks, names=4)


def search(results: TargetResults, models: list[ModelSettings]) -> Table:
    rows: list[list[Text]] = []
    for model in models:
        own: list[list[Text]] = []
        for each in tuned_settings(model, results.table):
            count, fits = each.on_bound
            on_bound = Note("{count} of {planned}", count=count, planned=fits) if count else ""
            how = in_words("search", each.by or "-")
            own.append([each.name, how, each.span, in_words("value", each.chosen), on_bound])
        rows += grouped(model.label, own + _fitted_constants(results, model))
    header: list[Text] = [
        MODEL,
        Note("Setting"),
        Note("Chosen by"),
        Note("Search range"),
        Note("Chosen"),
        Note("On a bound"),
    ]
    remark = Note(
        "Chosen: the median over all fits. A range that depends on the training rows is given at "
        "its widest. On a bound: in so many fits the best value lay at an end of its range, so a "
        "better one may lie beyond."
    )
    return Table(Note("Search ranges and chosen values"), header, rows, [remark], names=4)


def _fitted_constants(results: TargetResults, model: ModelSettings) -> list[list[Text]]:
    rows = where(results.table("constants"), model=model.label, fitted=True)
    groups = rows.groupby("constant", sort=False)["value"] if len(rows) else ()
    return [[str(name), Note("fitting"), "-", typical(values), ""] for name, values in groups]


def _titled(table: Table, subject: Text) -> Table:
    """Add the target to a table's title."""
    return replace(table, title=Note("{title}: {subject}", title=table.title, subject=subject))


def cost(results: TargetResults) -> Table:
    trials, rows = where(results.table("trials"), status="ok"), []
    for model in results.models():
        if len(own := where(trials, model=model)):
            seconds = own["fit_seconds"]
            cells: list[Text] = [model, str(len(own)), f"{own['evaluations'].median():.0f}"]
            rows.append([*cells, number(seconds.median(), 2), number(seconds.sum(), 2)])
    header: list[Text] = [
        MODEL,
        Note("Fits"),
        Note("Evaluations a fit"),
        Note("Seconds a fit"),
        Note("Seconds in all"),
    ]
    remark = Note(
        "Medians over fits. An evaluation scores one candidate, of a grid or an optimizer. Times "
        "are by the clock, and cover scaling, reducing, tuning and fitting."
    )
    nested = Note(
        "Nested validation may spend as many evaluations again, which only the times include."
    )
    repeated = len(where(results.table("search"), by="nested validation")) > 0
    remarks = [remark, nested] if repeated else [remark]
    if results.run.info.get("ahead"):
        remarks.append(Note("The refits at each test ring are not counted."))
    return Table(Note("Cost of training"), header, rows, remarks)
