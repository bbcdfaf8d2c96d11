"""How scores vary: over seeds, points, horizons, training rows and a search."""

import numpy as np
import pandas as pd

from geoml.evaluation.summary import seed_scores
from geoml.messages import Note
from geoml.report.figures.canvas import INK, Canvas, Plot, model_style, thin
from geoml.report.formatting import Text
from geoml.report.language import Say
from geoml.report.score_tables import rmse_by
from geoml.report.target_results import TargetResults, first_seed, where

MOST_POINTS = 60


def spread(results: TargetResults, say: Say) -> Plot | None:
    if results.tested.empty:
        return None
    data = results.run.info["data"]
    rows = seed_scores(results.tested.assign(point=""), data["classes"], data["ordered"])
    rows = where(rows, metric=results.metric, **{"class": ""})
    if rows.empty or not rows["model"].duplicated().any():
        return None
    models = [model for model in results.models() if model in set(rows["model"])]
    canvas = Canvas(say, height=20 * len(models) + 10)
    for level, model in enumerate(models):
        values = thin(where(rows, model=model), 200)["value"].to_numpy() * _scale(results)
        style = model_style(results.models().index(model), joined=False)
        canvas.axes.plot(values, level + np.linspace(-0.2, 0.2, len(values)), alpha=0.6, **style)
    means = [results.scores[model, results.metric]["mean"] * _scale(results) for model in models]
    style = {"linestyle": "", "marker": "|", "markersize": 14, "markeredgewidth": 1.5, "zorder": 4}
    canvas.plot(canvas.panel, means, range(len(models)), Note("Mean"), color=INK, **style)
    anchors = rows["value"][rows["role"] != "comparator"] * _scale(results)
    canvas.focus(canvas.panel, [0, *anchors], "x")
    canvas.name_rows(models)
    canvas.label(canvas.panel, _score_label(results))
    caption = Note("The test score of each seed.")
    return Plot("spread", caption, canvas, rows[["model", "seed", "metric", "value"]])


def by_point(results: TargetResults, say: Say) -> Plot | None:
    table = rmse_by(results, "point").filter(results.rivals())
    if len(table) < 2 or results.main not in table:
        return None
    shown = table[table.index.isin(table.nlargest(MOST_POINTS, results.main).index)]
    canvas = Canvas(say, height=max(12 * len(shown), 90))
    for model, values in shown.items():
        style = model_style(results.models().index(str(model)), joined=False)
        canvas.plot(canvas.panel, values, range(len(shown)), str(model), markersize=4, **style)
    canvas.axes.set_xlim(0, 1.03 * shown.max(axis=None) or 1)
    canvas.focus(canvas.panel, _anchors(results, shown), "x")
    canvas.axes.hlines(range(len(shown)), *canvas.axes.get_xlim(), "#e6e8eb", lw=0.6, zorder=1)
    canvas.name_rows(list(shown.index))
    canvas.label(canvas.panel, _score_label(results), Note("Point"))
    caption = Note("Test scores by point.")
    if len(shown) < len(table):
        caption = Note("The {shown} worst of {count} points.", shown=len(shown), count=len(table))
    return Plot("points", caption, canvas, table.reset_index())


def by_horizon(results: TargetResults, say: Say) -> Plot | None:
    table = rmse_by(results, "horizon").filter(results.rivals()).sort_index()
    if len(table) < 2 or not results.at_full_horizon:
        return None
    canvas = Canvas(say)
    for model, values in table.items():
        style = model_style(results.models().index(str(model)), len(table) <= 30)
        canvas.plot(canvas.panel, table.index, values, str(model), **style)
    canvas.axes.set_ylim(bottom=0)
    canvas.focus(canvas.panel, _anchors(results, table))
    canvas.panel.x.whole = True
    canvas.label(canvas.panel, Note("Steps ahead"), _score_label(results))
    return Plot("horizons", Note("Test scores by steps ahead."), canvas, table.reset_index())


def learning_curve(results: TargetResults, say: Say) -> Plot | None:
    rows = where(results.table("learning_curve"), point="")
    if rows.empty or not results.at_full_horizon:
        return None
    labels: dict[str, Text] = {"r2": "R2", "mae": Note("MAE of {target}", target=results.label)}
    metrics: dict[str, Text] = {"accuracy": _score_label(results)} if results.classes else labels
    if rows["fold"].nunique() > 1 and not results.classes:  # format 1 has each fold's own R2
        variance = first_seed(results.tested)["measured"].var(ddof=0) or np.nan
        squares = where(rows, metric="mse")
        overall = squares.assign(metric="r2", value=1 - squares["value"] / variance)
        rows = pd.concat([where(rows, metric="mae"), overall])
    rows = rows[rows["metric"].isin(list(metrics))]
    numbers = rows.groupby(["model", "metric", "history"], as_index=False)["value"].mean()
    canvas = Canvas(say, len(metrics), height=140)
    for panel, (metric, label) in zip(canvas.panels, metrics.items(), strict=True):
        for place, model in enumerate(results.models()):
            if not (curve := where(numbers, model=model, metric=metric)).empty:
                values = curve["value"] * _scale(results)
                canvas.plot(panel, curve["history"], values, model, **model_style(place))
        longest = where(numbers, metric=metric, history=numbers["history"].max())["value"]
        canvas.focus(panel, [0, *longest.dropna() * _scale(results)])
        if metric == "r2":
            panel.axes.set_ylim(top=min(panel.axes.get_ylim()[1], 1.05))
        canvas.label(panel, Note("Training rows"), label)
    caption = Note("Learning curve: the same test rows, with ever less history to train on.")
    return Plot("learning_curve", caption, canvas, numbers)


def convergence(results: TargetResults, say: Say) -> Plot | None:
    rows = results.table("convergence")
    if rows.empty or not results.at_full_horizon:
        return None
    curves = {model: _median_search(searches) for model, searches in rows.groupby("model")}
    canvas = Canvas(say, height=150)
    for place, model in enumerate(results.models()):
        if (curve := curves.get(model)) is not None:
            style = model_style(place, markers=len(curve) == 1)
            canvas.plot(canvas.panel, curve["evaluations"], curve["fitness"], model, **style)
    canvas.panel.x.whole = True
    canvas.label(canvas.panel, Note("Evaluations"), Note("Best fitness (scaled MSE)"))
    caption = Note(
        "The search, as the median over trials. Fitness is no test score, and one taken on "
        "training rows cannot be compared with one taken by validation."
    )
    numbers = pd.concat(curves, names=["model", None]).reset_index("model")
    return Plot("convergence", caption, canvas, numbers)


def _median_search(searches: pd.DataFrame) -> pd.DataFrame:
    """Each search reports at its own counts of evaluations, so they are read on a common grid."""
    spent, fitness = searches["evaluations"].to_numpy(), searches["fitness"].to_numpy()
    trials = searches.groupby(["point", "seed", "fold"], dropna=False).indices.values()
    start = max(spent[trial[0]] for trial in trials)
    grid = np.unique(np.linspace(start, spent.max(), 100).round())
    best = [fitness[trial][np.searchsorted(spent[trial], grid, "right") - 1] for trial in trials]
    return pd.DataFrame({"evaluations": grid.astype(int), "fitness": np.median(best, axis=0)})


def _anchors(results: TargetResults, table: pd.DataFrame) -> list[float]:
    """The scores that a figure must show clearly: those of the main model and the baselines."""
    return [0, *table.filter(results.models("main", "baseline")).max()]


def _scale(results: TargetResults) -> int:
    return 100 if results.classes else 1


def _score_label(results: TargetResults) -> Note:
    if results.classes:
        return Note("Accuracy (%)")
    return Note("RMSE of {target}", target=results.label)
