"""A paper's tables. To the report's results they add the models' settings, searches and cost."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from geoml.messages import Note
from geoml.report import data_tables
from geoml.report.formatting import MODEL, SYNTHETIC, Table, Text, number
from geoml.report.model_tables import three_figures, typical
from geoml.report.paper.glossary import in_words
from geoml.report.paper.settings import PARTS, ModelSettings, as_text, listed, model_settings
from geoml.report.tables import Medium, result_tables
from geoml.report.target_results import TargetResults, results_by_target, where
from geoml.report.verdict import compare_models, verdict_tables
from geoml.store.results import Run

PART_NAMES = (Note("Features"), Note("Reducer"), Note("Learner"), Note("Optimizer"))


def tables(run: Run) -> list[Table]:
    """The data, the settings, the results and the cost, in that order."""
    every, models = results_by_target(run), model_settings(run)
    targets = [results for results in every if results.at_full_horizon]

    def for_each_target(make: Callable[[TargetResults], Table], *needs: str) -> list[Table]:
        return [
            _titled(make(results), results.label) if len(targets) > 1 else make(results)
            for results in targets
            if results.meets(needs)
        ]

    found = [
        *([data_tables.columns(run)] if run.table_if_any("statistics").empty else []),
        *for_each_target(data_tables.statistics),
        *for_each_target(data_tables.class_counts, "classes", "main model"),
        settings(models),
        *for_each_target(lambda results: search(results, models)),
        *(_titled(table, results.title) for results in every for table in _results(results)),
        *for_each_target(cost),
    ]
    synthetic = [SYNTHETIC] if run.info["data"]["synthetic"] else []
    return [replace(t, remarks=[*t.remarks, *synthetic]) for t in found if t.rows]


def settings(models: list[ModelSettings]) -> Table:
    """A row for each part of each model, or only for its optimizer if nothing else differs."""
    rows: list[list[Text]] = []
    main = models[0]
    for model in models:
        own: list[list[Text]] = []
        for kind, title in zip(PARTS, PART_NAMES, strict=True):
            if block := model.parts.get(kind):
                # The table of search ranges has the bounds.
                own.append([title, block["name"], listed(block, without=("bounds",))])
        if model.rest:
            own.append([Note("Other"), "", listed(model.rest)])
        if (
            model.differs_from(main) == ["optimizer"]
            and model.rest == main.rest
            and "optimizer" in model.parts
        ):
            own = [row for row in own if row[0] == PART_NAMES[-1]]
        rows += [["" if place else model.label, *row] for place, row in enumerate(own)]
    header: list[Text] = [MODEL, Note("Part"), Note("Method"), Note("Settings")]
    remarks = [Note("Settings have their names in a geoml config.")]
    if any(row[0] and row[1] == PART_NAMES[-1] for row in rows):
        remarks.append(
            Note(
                "A model shown by its optimizer alone is otherwise the same as {model}.",
                model=main.label,
            )
        )
    return Table(Note("Settings of the models"), header, rows, remarks, names=4)


def search(results: TargetResults, models: list[ModelSettings]) -> Table:
    rows: list[list[Text]] = []
    for model in models:
        own = _searched_settings(results, model) + _fitted_constants(results, model)
        rows += [["" if place else model.label, *row] for place, row in enumerate(own)]
    header: list[Text] = [
        MODEL,
        Note("Setting"),
        Note("Chosen by"),
        Note("Search range"),
        Note("Chosen"),
    ]
    remark = Note(
        "Chosen: the median over all fits. A range that depends on the training rows is given at "
        "its widest."
    )
    return Table(Note("Search ranges and chosen values"), header, rows, [remark], names=4)


def _searched_settings(results: TargetResults, model: ModelSettings) -> list[list[Text]]:
    trials = where(results.table("trials"), model=model.label, status="ok").dropna(
        axis=1, how="all"
    )
    ranges = where(results.table("search"), model=model.label)
    found: dict[str, list[Text]] = {}
    for name, choices in model.parts.get("reducer", {}).items():
        if f"reducer.{name}" in trials:
            found[f"reducer.{name}"] = [in_words("search", "grid"), as_text(choices)]
    for name, own in ranges.groupby("setting", sort=False) if len(ranges) else ():
        found[str(name)] = [in_words("search", own["by"].iloc[0]), _range(own)]
    for name, value in model.parts["learner"].items():
        if value is None and name in trials:  # format 1 kept no range but the config's bounds
            bounds = model.parts.get("optimizer", {}).get("bounds", {}).get(name)
            found.setdefault(name, ["-", as_text(bounds) if bounds else Note("not recorded")])
    return [
        [name, *cells, typical(trials[name]) if name in trials else "-"]
        for name, cells in found.items()
    ]


def _range(rows: pd.DataFrame) -> Text:
    low, high = map(three_figures, (rows["low"].min(), rows["high"].max()))
    span = f"[{low}, {high}]".replace("-", "−")
    if rows["size"].max() > 1:
        count = "–".join(map(str, sorted({rows["size"].min(), rows["size"].max()})))
        return Note("{range}, {count} values", range=span, count=count)
    return Note("{range}, log scale", range=span) if rows["log"].any() else span


def _fitted_constants(results: TargetResults, model: ModelSettings) -> list[list[Text]]:
    rows = where(results.table("constants"), model=model.label, fitted=True)
    groups = rows.groupby("constant", sort=False)["value"] if len(rows) else ()
    return [[str(name), Note("fitting"), "-", typical(values)] for name, values in groups]


def _results(results: TargetResults) -> list[Table]:
    found = [
        *result_tables(results, Medium.PAPER),
        *verdict_tables(results, compare_models(results)),
    ]
    return [replace(t, header=["R²" if cell == "R2" else cell for cell in t.header]) for t in found]


def _titled(table: Table, subject: Text) -> Table:
    """Add the target, and so its unit, to a table's title."""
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
