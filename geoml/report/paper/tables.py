"""A paper's tables. Those that the report has too are the report's own."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from geoml.messages import Note, listing
from geoml.report import data_tables, model_tables, score_tables
from geoml.report.formatting import METRICS, SYNTHETIC, Table, Text, number, score, with_unit
from geoml.report.language import Say
from geoml.report.paper.glossary import in_words
from geoml.report.paper.settings import PARTS, ModelSettings, as_text, listed, model_settings
from geoml.report.settlement import Settlement
from geoml.report.target_results import TargetResults, results_by_target, where
from geoml.report.verdict import judge, verdict_tables
from geoml.store.results import Run

MODEL = Note("Model")
PART_NAMES = (Note("Features"), Note("Reducer"), Note("Learner"), Note("Optimizer"))
STATISTICS: dict[str, Text] = {
    "mean": Note("Mean"),
    "sd": Note("SD"),
    "min": Note("Min"),
    "q1": "Q1",
    "median": Note("Median"),
    "q3": "Q3",
    "max": Note("Max"),
}
TRAINING_METRICS = ("rmse", "mae", "r2", "accuracy", "f1", "kappa")
MOST_POINTS = 1000


def tables(run: Run, say: Say) -> list[Table]:
    asked, models = results_by_target(run), model_settings(run)
    targets = [results for results in asked if results.at_full_horizon]

    def named(own: list[Table], subject: Text, needed: bool) -> list[Table]:
        titles = (Note("{title}: {subject}", title=say(t.title), subject=say(subject)) for t in own)
        return [replace(t, title=next(titles)) for t in own] if needed else own

    several = len(targets) > 1
    found = [data_tables.columns(run)] if run.table("statistics").empty else []
    for results in targets:
        found += named([statistics(results), class_counts(results)], results.label, several)
    found.append(settings(models))
    for results in targets:
        chosen = [search(results, models), model_tables.portfolio(results)]
        found += named(chosen, results.label, several)
    for results in asked:  # always named, for the unit
        found += named(_results(results), results.title, True)
    for results in targets:
        found += named([cost(results)], results.label, several)
    synthetic = [SYNTHETIC] if run.info["data"]["synthetic"] else []
    return [replace(t, remarks=[*t.remarks, *synthetic]) for t in found if t.rows]


def statistics(results: TargetResults) -> Table:
    units, rows = results.run.info["data"]["units"], []
    for column in results.table("statistics").to_dict("records"):
        # One count of decimals a row: enough for its spread to show three figures.
        like = column["sd"] if column["sd"] > 0 else column["mean"]
        cells: list[Text] = [with_unit(column["column"], units), str(column["count"])]
        rows.append(cells + [number(column[key], like=like) for key in STATISTICS])
    header: list[Text] = [Note("Variable"), "n", *STATISTICS.values()]
    remarks = [Note("SD: standard deviation. Q1, Q3: quartiles.")]
    columns = results.run.info["data"]["columns"]
    if names := [c["name"] for c in columns if c["role"] == "input" and c["type"] == "text"]:
        remarks.append(
            Note("Inputs that are categories: {inputs}.", inputs=listing(names, len(names)))
        )
    return Table(Note("Statistics of the data"), header, rows, remarks)


def class_counts(results: TargetResults) -> Table:
    rows: list[list[Text]] = []
    if results.classes and len(cases := where(results.table("predictions"), model=results.main)):
        counts = Counter(cases.drop_duplicates(["point", "row", "measured"])["measured"])
        total = counts.total()
        rows = [
            [name, str(counts[name]), f"{counts[name] / total:.1%}"] for name in results.class_names
        ]
    return Table(Note("Cases in each class"), [Note("Class"), "n", Note("Share")], rows)


def settings(models: list[ModelSettings]) -> Table:
    """A line for each part of each model. A part like the main model's only says so."""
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
        differing = [kind for kind in PARTS if model.parts.get(kind) != main.parts.get(kind)]
        if differing == ["optimizer"] and "optimizer" in model.parts and model.rest == main.rest:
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
        own = _sought(results, model) + _constants(results, model)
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


def _sought(results: TargetResults, model: ModelSettings) -> list[list[Text]]:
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
        [name, *cells, _typical(trials[name]) if name in trials else "-"]
        for name, cells in found.items()
    ]


def _range(rows: pd.DataFrame) -> Text:
    span = f"[{_short(rows['low'].min())}, {_short(rows['high'].max())}]".replace("-", "−")
    if rows["size"].max() > 1:
        count = "–".join(map(str, sorted({rows["size"].min(), rows["size"].max()})))
        return Note("{range}, {count} values", range=span, count=count)
    return Note("{range}, log scale", range=span) if rows["log"].any() else span


def _constants(results: TargetResults, model: ModelSettings) -> list[list[Text]]:
    rows = where(results.table("constants"), model=model.label, fitted=True)
    groups = rows.groupby("constant", sort=False)["value"] if len(rows) else ()
    return [[str(name), Note("fitting"), "-", _typical(values)] for name, values in groups]


def _typical(values: pd.Series) -> str:
    return _short(values.median()) if values.dtype.kind in "if" else str(values.mode().iloc[0])


def _short(value: float) -> str:
    """Three figures, without trailing zeros."""
    return as_text(float(f"{value:.3g}"))


def _results(results: TargetResults) -> list[Table]:
    found = [
        training_scores(results),
        *score_tables.main_scores(results),
        score_tables.class_scores(results),
        areas_under_roc(results),
        score_tables.interval_scores(results),
        score_tables.blocked_scores(results),
        score_tables.drive_scores(results),
        *verdict_tables(results, judge(results)),
    ]
    if results.at_full_horizon:
        found += [
            score_tables.horizon_scores(results),
            *Settlement.of(results).tables(MOST_POINTS),
        ]
    return [replace(t, header=["R²" if cell == "R2" else cell for cell in t.header]) for t in found]


def training_scores(results: TargetResults) -> Table:
    scores = where(results.table("metrics"), part="train", point="", **{"class": ""})
    metrics = [name for name in TRAINING_METRICS if len(where(scores, metric=name))]
    rows: list[list[Text]] = []
    for model in results.models():
        if len(own := where(scores, model=model)):
            values = (where(own, metric=metric)["value"] for metric in metrics)
            rows.append(
                [
                    model,
                    *(score(m, v.mean(), v.std()) for m, v in zip(metrics, values, strict=True)),
                ]
            )
    remark = Note(
        "Each fit is scored on its own training rows, which says nothing of new rows. Of several "
        "fits: mean ± standard deviation."
    )
    return Table(Note("Training scores"), [MODEL, *(METRICS[m] for m in metrics)], rows, [remark])


def areas_under_roc(results: TargetResults) -> Table:
    if not results.classes:
        return Table("", [], [])
    curves = score_tables.roc_curves(results)
    areas = curves.groupby(["model", "class"])["auc"].first()
    names = list(curves["class"].unique())
    rows: list[list[Text]] = [
        [model, *(number(areas.get((model, name), float("nan")), like=0.1) for name in names)]
        for model in curves["model"].unique()
    ]
    remark = Note("Each class against the rest, on the test rows of the first seed.")
    return Table(Note("Area under the ROC curve"), [MODEL, *names], rows, [remark])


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
