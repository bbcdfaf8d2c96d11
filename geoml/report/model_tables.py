"""Tables of the models: their components, what tuning chose, and a dam's next reading."""

from functools import reduce

import pandas as pd

from geoml.messages import Note
from geoml.report.formatting import MODEL, Table, Text, grouped, joined, number
from geoml.report.language import MODELS
from geoml.report.target_results import TargetResults, where

TRIAL_KEYS = {"model", "role", "target", "point", "seed", "fold", "status", "error"}
MOST_COMPONENTS, MOST_LOADED = 14, 8


def spectra(results: TargetResults) -> pd.DataFrame:
    """The leading components in one trial. Models with the same reducer are given once."""
    rows = _first_trial(results, "components")
    rows = rows[rows["component"] <= MOST_COMPONENTS]
    distinct = rows.groupby("model", sort=False)["eigenvalue"].agg(tuple).drop_duplicates()
    return rows[rows["model"].isin(distinct.index)].drop(columns=["role", "target"])


def loading_matrix(results: TargetResults) -> tuple[str, pd.DataFrame]:
    """The first model that has a reducer, and its loadings in one trial, by input and component."""
    rows = _first_trial(results, "loadings")
    rows = where(rows, model=(model := rows["model"].iloc[0]))
    table = rows.pivot(index="input", columns="component", values="loading")
    return model, table.loc[rows["input"].unique()].add_prefix("PC").iloc[:, :MOST_LOADED]


def _first_trial(results: TargetResults, name: str) -> pd.DataFrame:
    """A table's rows from one seed, fold and point, the main model's ahead of the others'."""
    rows = results.table(name).sort_values("role", key=lambda role: role != "main", kind="stable")
    return where(rows, **rows.iloc[0][["seed", "fold", "point"]])


def components(results: TargetResults) -> Table:
    rows: list[list[Text]] = []
    for model, own in spectra(results).groupby("model", sort=False):
        cells: list[list[Text]] = [
            [
                f"PC{row['component']}",
                number(row["eigenvalue"], 4),
                *(f"{row[share]:.2%}" for share in ("contribution", "cumulative")),
                Note("Kept") if row["kept"] else "",
            ]
            for row in own.to_dict("records")
        ]
        rows += grouped(str(model), cells)
    header: list[Text] = [Note("Eigenvalue"), Note("Contribution"), Note("Cumulative"), ""]
    title = Note("Eigenvalues and contributions in the first trial")
    return Table(title, [MODEL, Note("Component"), *header], rows, names=2)


def loadings(results: TargetResults) -> Table:
    model, matrix = loading_matrix(results)
    title = Note("Loadings of {model} in the first trial", model=model)
    cells = matrix.map(number, like=0.1).rename(index=results.labels.name)
    remark = Note("A loading is the correlation of an input with a component.")
    return Table.of(title, Note("Variable"), cells, [remark])


def portfolio(results: TargetResults) -> Table:
    # A member that a trial left out has no row there, so its weight counts as zero.
    weights = results.table("portfolio").groupby(["model", "member"], sort=False)["weight"].sum()
    shares = weights / weights.groupby("model").transform("sum")
    rows: list[list[Text]] = [
        [model, _member(name), f"{share:.0%}"] for (model, name), share in shares.items()
    ]
    header: list[Text] = [Note("Model"), Note("Member"), Note("Mean weight")]
    return Table(Note("What auto chose"), header, rows, names=2)


def _member(name: str) -> Text:
    stages = (MODELS.get(stage, stage) for stage in name.split(", then "))
    return reduce(
        lambda model, other: Note("{model}, then {other}", model=model, other=other), stages
    )


def tuned_settings(results: TargetResults) -> Table:
    trials = where(results.table("trials"), status="ok")
    settings = [column for column in trials if column not in TRIAL_KEYS | {"fit_seconds"}]
    rows: list[list[Text]] = []
    for model in results.models("main", "comparator"):
        own = where(trials, model=model)
        found = [
            Note("{setting} {value}", setting=name, value=typical(own[name]))
            for name in settings
            if own[name].dropna().any()
        ]
        if not own.empty:
            rows.append([model, joined(found or ["-"]), number(own["fit_seconds"].median(), 2)])
    header: list[Text] = [Note("Model"), Note("Settings"), Note("Seconds a fit")]
    return Table(Note("Tuned settings, median over trials"), header, rows, names=2)


def next_reading(results: TargetResults) -> Table:
    """A dam's models in daily use, beside the same on the loads alone."""
    rows: list[list[Text]] = []
    found = results.table("next_reading")
    for model, own in found.groupby("model", sort=False):
        squares = own[["next_reading", "loads_alone", "persistence"]] ** 2
        rmse = (own["readings"] @ squares / own["readings"].sum()) ** 0.5
        rows.append([str(model), *(number(value, 4) for value in rmse)])
    header: list[Text] = [Note("Model"), Note("With the last residuals"), Note("Loads alone")]
    remark = Note(
        "Daily use adds the last residuals. The loads alone show how well a model explains the "
        "dam, and are what published studies score."
    )
    return Table(Note("RMSE of the next reading"), [*header, Note("No change")], rows, [remark])


def typical(values: pd.Series) -> str:
    """The median of a setting over the fits, to three figures, or its commonest choice."""
    return three_figures(values.median()) if values.dtype.kind in "if" else str(values.mode()[0])


def three_figures(value: float) -> str:
    """Without trailing zeros, and without an exponent up to ten digits."""
    return f"{float(f'{value:.3g}'):.10g}"
