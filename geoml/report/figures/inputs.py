"""What the main model makes of its inputs."""

import numpy as np
import pandas as pd

from geoml.messages import Note
from geoml.report.figures.canvas import BLUE, INK, Canvas, Plot, model_style
from geoml.report.figures.heat_map import heat_map
from geoml.report.figures.panel import Panel
from geoml.report.formatting import number, with_unit
from geoml.report.language import Say
from geoml.report.target_results import TargetResults, where

MOST_COMPONENTS, MOST_LOADED, MOST_INPUTS = 14, 8, 25
MOST_PANELS, MOST_CATEGORIES = 4, 4


def components(results: TargetResults, say: Say) -> Plot | None:
    rows = _first_trial(results, "components")
    if rows.empty:
        return None
    rows = rows[rows["component"] <= MOST_COMPONENTS]
    own = where(rows, model=rows["model"].iloc[0])
    canvas = Canvas(say, height=160)
    for kept, part in own.groupby("kept"):
        colour, name = ("#8fbfdc", Note("Kept")) if kept else ("#d9dcdf", Note("Dropped"))
        heights = 100 * part["contribution"].to_numpy()
        canvas.key(canvas.axes.bar(part["component"].to_numpy(), heights, color=colour)[0], name)
    for bar in own.itertuples():
        text = number(bar.eigenvalue, like=own["eigenvalue"].max())
        # The curve starts on top of the first bar, so a tall bar holds its number inside.
        y = 100 * bar.contribution + (-8 if bar.contribution > 0.1 else 2)
        canvas.axes.text(bar.component, y, text, ha="center", size=7.5)
    # Models with the same reducer have the same curve, which is drawn once.
    curves = {
        tuple(part["cumulative"]): model for model, part in rows[::-1].groupby("model", sort=False)
    }
    for shares, model in reversed(curves.items()):
        name = Note("Cumulative").about(str(model) if len(curves) > 1 else "")
        style = model_style(results.models().index(str(model)))
        canvas.plot(canvas.panel, range(len(shares), 0, -1), 100 * np.array(shares), name, **style)
    canvas.axes.set_ylim(0, 110)
    canvas.panel.x.ticks = {component: str(component) for component in own["component"]}
    canvas.label(canvas.panel, Note("Component"), Note("Contribution (%)"))
    caption = Note(
        "Contributions of the components, with their eigenvalues: {model}, first trial.",
        model=own["model"].iloc[0],
    )
    return Plot("components", caption, canvas, rows.drop(columns=["role", "target"]))


def loadings(results: TargetResults, say: Say) -> Plot | None:
    rows = _first_trial(results, "loadings")
    if rows.empty:
        return None
    model = rows["model"].iloc[0]
    rows = where(rows, model=model)
    table = rows.pivot(index="input", columns="component", values="loading")
    table = table.loc[rows["input"].unique()].add_prefix("PC")
    shown = table.iloc[:, :MOST_LOADED]
    shown = shown[shown.abs().max(axis=1).rank(ascending=False, method="first") <= MOST_INPUTS]
    canvas = heat_map(say, shown, "{:z.2f}", "RdBu", (-1, 1))
    canvas.label(canvas.panel, Note("Component"))
    caption = Note(
        "Loadings, the correlation of each input with each component: {model}, first trial.",
        model=model,
    )
    return Plot("loadings", caption, canvas, table.reset_index())


def importance(results: TargetResults, say: Say) -> Plot | None:
    increases = _importance(results)
    if increases.empty:
        return None
    shown = increases.head(MOST_INPUTS) * (100 if results.classes else 1)
    canvas = Canvas(say, height=max(13 * len(shown), 50))
    canvas.axes.hlines(np.arange(len(shown)), 0, shown.to_numpy(), color=BLUE, linewidth=8)
    canvas.axes.axvline(0, color=INK, linewidth=0.7)
    canvas.name_rows(list(shown.index))
    if results.classes:
        canvas.label(canvas.panel, Note("Fall in accuracy (percentage points)"))
    else:
        canvas.label(canvas.panel, Note("Rise in RMSE of {target}", target=results.label))
    caption = Note(
        "Permutation importance: what {model} loses on test rows when one input is shuffled. "
        "It describes the model, and proves no cause.",
        model=results.main,
    )
    return Plot("importance", caption, canvas, increases.reset_index())


def dependence(results: TargetResults, say: Say) -> Plot | None:
    rows = results.table("dependence")
    if rows.empty or not results.at_full_horizon:
        return None
    keys = [key for key in ("input", "value", "class") if key in rows]
    numbers = rows.groupby(keys, sort=False, as_index=False)["predicted"].mean()
    names = [name for name in _importance(results).index if name in set(numbers["input"])]
    data = results.run.info["data"]
    labels = {column["name"] for column in data["columns"] if column["type"] != "number"}
    canvas = Canvas(say, len(names[:MOST_PANELS]), height=105)
    low, high = (0, 100) if results.classes else numbers["predicted"].agg(["min", "max"])
    for panel, name in zip(canvas.panels, names, strict=False):
        _draw_dependence(canvas, panel, where(numbers, input=name), results, name in labels)
        panel.axes.update_datalim([(0, low), (0, high)], updatex=False)  # one scale for all panels
        y = Note("Predicted so (%)") if results.classes else results.label
        canvas.label(panel, with_unit(name, data["units"]), y)
    caption = Note(
        "Partial dependence: the mean prediction of {model} as each of its most important inputs "
        "is varied alone.",
        model=results.main,
    )
    return Plot("dependence", caption, canvas, numbers)


def _draw_dependence(
    canvas: Canvas, panel: Panel, rows: pd.DataFrame, results: TargetResults, category: bool
) -> None:
    if category:
        places, names = pd.factorize(rows["value"])
        rows = rows.assign(x=places)[places < MOST_CATEGORIES]
        names = names[:MOST_CATEGORIES]
        canvas.name_columns(panel, list(names), 140)
    else:
        rows = rows.assign(x=rows["value"].astype(float)).sort_values("x")
    if not results.classes:
        style = model_style(0, markers=category, joined=not category)
        panel.axes.plot(rows["x"].to_numpy(), rows["predicted"].to_numpy(), **style)
    for place, name in enumerate(results.class_names):
        own, style = where(rows, **{"class": name}), model_style(place, joined=not category)
        canvas.plot(panel, own["x"], 100 * own["predicted"], name, **style | {"linewidth": 1})


def _importance(results: TargetResults) -> pd.Series:
    rows = results.table("importance")
    if rows.empty or not results.at_full_horizon:
        return pd.Series()
    return rows.groupby("input")["increase"].mean().sort_values(ascending=False)


def _first_trial(results: TargetResults, name: str) -> pd.DataFrame:
    """A table's rows from one seed, fold and point, the main model's ahead of the others'."""
    rows = results.table(name)
    if rows.empty or not results.at_full_horizon:
        return pd.DataFrame()
    rows = rows.sort_values("role", key=lambda role: role != "main", kind="stable")
    return where(rows, **rows.iloc[0][["seed", "fold", "point"]])
