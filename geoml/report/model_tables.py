"""Tables of what tuning chose for each model, and of how well a dam's next reading is predicted."""

import pandas as pd

from geoml.messages import Note
from geoml.report.formatting import Table, Text, number
from geoml.report.target_results import TargetResults, where

TRIAL_KEYS = {"model", "role", "target", "point", "seed", "fold", "status", "error"}


def portfolio(results: TargetResults) -> Table:
    # A member that a trial left out has no row there, so its weight counts as zero.
    weights = results.table("portfolio").groupby(["model", "member"], sort=False)["weight"].sum()
    shares = weights / weights.groupby("model").transform("sum")
    rows: list[list[Text]] = [[*names, f"{share:.0%}"] for names, share in shares.items()]
    header: list[Text] = [Note("Model"), Note("Member"), Note("Mean weight")]
    return Table(Note("What auto chose"), header, rows, names=2)


def tuned_settings(results: TargetResults) -> Table:
    trials = where(results.table("trials"), status="ok")
    settings = [column for column in trials if column not in TRIAL_KEYS | {"fit_seconds"}]
    rows: list[list[Text]] = []
    for model in results.models("main", "comparator"):
        own = where(trials, model=model)
        found = [f"{name} {typical(own[name])}" for name in settings if own[name].dropna().any()]
        if not own.empty:
            rows.append([model, ", ".join(found) or "-", number(own["fit_seconds"].median(), 2)])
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
        "`update` and `predict` add the last residuals. The loads alone show how well a model "
        "explains the dam, and are what published studies score."
    )
    return Table(Note("RMSE of the next reading"), [*header, Note("No change")], rows, [remark])


def typical(values: pd.Series) -> str:
    """The median of a setting over the fits, to three figures, or its commonest choice."""
    return three_figures(values.median()) if values.dtype.kind in "if" else str(values.mode()[0])


def three_figures(value: float) -> str:
    """Without trailing zeros, and without an exponent up to ten digits."""
    return f"{float(f'{value:.3g}'):.10g}"
