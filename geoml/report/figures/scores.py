"""How scores vary: over seeds, points, horizons, training rows, a search, a sweep and data sets."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from geoml.messages import Note
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.style import BLUE, INK, PALE_GREY, Style
from geoml.report.formatting import Text
from geoml.report.score_tables import fewer_rows
from geoml.report.target_results import TargetResults, in_sets, thin, where

if TYPE_CHECKING:  # it loads scipy.stats, which takes as long as a whole report
    from geoml.evaluation.friedman import RankTest

MOST_POINTS, MOST_SEEDS, MOST_MARKED_HORIZONS, MOST_RANK_TICKS = 60, 200, 15, 12
WIDE_RANGE = 100  # a setting that varies by this factor is drawn by its logarithm


def spread(results: TargetResults, style: Style) -> Plots:
    models = [model for model in results.models() if model in results.errors]
    scores = {model: _seed_scores(results, model) for model in models}
    canvas, scale = Canvas(style), results.score_scale
    axes = canvas.rows(models, _score_label(results), pitch=2)
    for row, (model, values) in enumerate(scores.items()):
        x = scale * thin(values, MOST_SEEDS).to_numpy()
        look = style.curve(results.models().index(model), linestyle="", alpha=0.6)
        axes.plot(x, row + np.linspace(-0.2, 0.2, len(x)), **look)
    means = [scale * values.mean() for values in scores.values()]
    marks = {"linestyle": "", "marker": "|", "markersize": 11, "markeredgewidth": 1.5, "zorder": 4}
    canvas.plot(axes, means, range(len(models)), Note("Mean"), color=INK, **marks)
    canvas.focus(axes, scale * _main_and_baselines(results, pd.DataFrame(scores)), "x")
    numbers = pd.concat(scores, names=["model"]).reset_index(name="value")
    numbers.insert(2, "metric", results.metric)
    yield Plot("spread", canvas, numbers, Note("The test score of each seed."))


def points(results: TargetResults, style: Style) -> Plots:
    if len(table := results.rmse_by("point").filter(results.rivals())) < 2:
        return
    shown = table[table.index.isin(table.nlargest(MOST_POINTS, results.main).index)]
    worst = Note("The {shown} worst of {count} points.", shown=len(shown), count=len(table))
    caption, remarks = Note("Test scores by point."), [worst] * (len(shown) < len(table))
    for suffix, models in in_sets(list(table.columns)).items():
        canvas, rows = Canvas(style), range(len(shown))
        axes = canvas.rows(list(shown.index), _score_label(results), pitch=1.25)
        for model in models:
            look = style.curve(results.models().index(model), linestyle="")
            canvas.plot(axes, shown[model], rows, model, **look)
        axes.set_xlim(0, 1.03 * shown[models].max(axis=None) or 1)
        canvas.focus(axes, _main_and_baselines(results, shown[models]), "x")
        axes.hlines(rows, *axes.get_xlim(), PALE_GREY, linewidth=0.6, zorder=1)
        yield Plot(f"points{suffix}", canvas, table.reset_index(), caption, remarks)


def horizons(results: TargetResults, style: Style) -> Plots:
    if len(table := results.rmse_by("horizon").filter(results.rivals()).sort_index()) < 2:
        return
    caption, remarks = Note("Test scores by steps ahead."), fewer_rows(results.incomplete)
    for suffix, models in in_sets(list(table.columns)).items():
        axes = (canvas := Canvas(style)).axes(Note("Steps ahead"), _score_label(results))
        for model in models:
            place, many = results.models().index(model), len(table) > MOST_MARKED_HORIZONS
            look = style.smooth_curve(place, len(models)) if many else style.curve(place)
            canvas.plot(axes, table.index, table[model], model, **look)
        axes.set_ylim(bottom=0)
        axes.locator_params("x", integer=True)
        canvas.focus(axes, _main_and_baselines(results, table))
        yield Plot(f"horizons{suffix}", canvas, table.reset_index(), caption, remarks)


def learning_curve(results: TargetResults, style: Style) -> Plots:
    rows, canvas = results.table("learning_curve"), Canvas(style)
    metrics: dict[str, Text] = {"r2": "R²", "mae": Note("MAE of {target}", target=results.label)}
    if results.classes:
        metrics = {"accuracy": _score_label(results)}
    is_shown = rows["point"] == ""
    if rows["point"].nunique() > 2:  # pooling flatters R2, so the median of the points is drawn
        is_shown ^= rows["metric"] == "r2"
        metrics = {key: Note("R² by point") if key == "r2" else own for key, own in metrics.items()}
    rows = rows[is_shown & rows["metric"].isin(list(metrics))]
    numbers = rows.groupby(["model", "metric", "history"], as_index=False)["value"].median()
    panels = canvas.panels([""] * len(metrics), Note("Training rows"), height=13)
    for axes, (metric, label) in zip(panels, metrics.items(), strict=True):
        own = where(numbers, metric=metric)
        curves = results.score_scale * own.pivot(index="history", columns="model", values="value")
        for model, values in curves.filter(results.models()).items():
            look = style.curve(results.models().index(str(model)))
            canvas.plot(axes, curves.index, values, str(model), **look)
        canvas.focus(axes, [0, *curves.tail(1).to_numpy().ravel()])
        if metric == "r2":
            axes.set_ylim(top=min(axes.get_ylim()[1], 1.05))
        axes.set_ylabel(style.wrap(label, canvas.panel_size[1]))
    caption = Note("Learning curve: the same test rows, with ever less history to train on.")
    yield Plot("learning_curve", canvas, numbers, caption, results.remarks)


def convergence(results: TargetResults, style: Style) -> Plots:
    rows = results.table("convergence")
    curves = {model: _median_search(searches) for model, searches in rows.groupby("model")}
    numbers = pd.concat(curves, names=["model", None]).reset_index("model")
    caption = Note(
        "The search, as the median over trials. Fitness is no test score, and one taken on "
        "training rows cannot be compared with one taken by validation."
    )
    for suffix, models in in_sets([m for m in results.models() if m in curves]).items():
        canvas = Canvas(style)
        axes = canvas.axes(Note("Evaluations"), Note("Best fitness (scaled MSE)"))
        for model in models:
            curve, look = (
                curves[model],
                style.smooth_curve(results.models().index(model), len(curves)),
            )
            if len(curve) < 3 or curve["evaluations"].max() < rows["evaluations"].max() / 4:
                look["markevery"] = [-1]  # so short a line has no room for spaced markers
            canvas.plot(axes, curve["evaluations"], curve["fitness"], model, **look)
        axes.locator_params("x", integer=True)
        yield Plot(f"convergence{suffix}", canvas, numbers, caption)


def against_setting(
    results: TargetResults, style: Style, numbers: pd.DataFrame, setting: Text
) -> Plots:
    """A sweep's scores. `numbers` has each run's `value`, `curve`, `mean` and `sd`.

    The value is that of the `setting`, and the curve names the values of the others.
    """
    values, curves = list(numbers["value"].unique()), list(numbers["curve"].unique())
    is_number = numbers["value"].dtype.kind in "if"
    logged = is_number and 0 < WIDE_RANGE * min(values) <= max(values)
    caption = Note("Test scores against the setting. Bars show the standard deviation over seeds.")
    for suffix, names in in_sets(curves, repeated=0).items():
        canvas, label = Canvas(style), _score_label(results)
        x = Note("{setting}, common logarithm", setting=setting) if logged else setting
        axes = canvas.axes(x, label) if is_number else canvas.rows(values, label, pitch=2)
        for place, name in enumerate(names):
            own = numbers[numbers["curve"] == name]
            own, look = (
                own.sort_values("value") if is_number else own,
                style.curve(place, capsize=2),
            )
            mean, sd = results.score_scale * own[["mean", "sd"]].to_numpy(float).T
            if is_number:
                at = np.log10(own["value"]) if logged else own["value"]
                bars = axes.errorbar(at, mean, yerr=sd, **look)
            else:
                rows = own["value"].map(values.index) + 0.12 * (place - (len(names) - 1) / 2)
                look["linestyle"] = ""
                bars = axes.errorbar(mean, rows, xerr=sd, **look)
            if len(curves) > 1:
                canvas.key(bars[0], name)
        yield Plot(f"sweep{suffix}", canvas, numbers.assign(metric=results.metric), caption)


def critical_difference(test: "RankTest", style: Style) -> Plot:
    """Mean ranks over many data sets, drawn as Demsar (2006) does. Heights are in lines, down."""
    ranks, groups, canvas = test.mean_ranks, test.alike(), Canvas(style)
    names = [style.wrap(f"{model} ({rank:.2f})", style.width / 4) for model, rank in ranks.items()]
    pitch = 1.4 + 1.2 * max(name.count("\n") for name in names)
    last = max(len(ranks), 1 + test.critical_difference)  # the ruler must fit too
    on_left, first_row = math.ceil(len(ranks) / 2), 0.7 * len(groups) + pitch
    bottom = first_row + pitch * (on_left - 0.5)
    axes = canvas.axes("", "", height=bottom + 2)
    margin = 0.02 * last
    axes.set(xlim=(1 - margin, last + margin), ylim=(bottom, -4.5))
    axes.set_axis_off()
    ticks = range(1, len(ranks) + 1, math.ceil(len(ranks) / MOST_RANK_TICKS))
    axes.plot([1, len(ranks)], [0, 0], color=INK)
    axes.vlines(ticks, 0, -0.4, color=INK)
    for rank in ticks:
        axes.text(rank, -0.7, str(rank), ha="center")
    axes.plot([1, 1 + test.critical_difference], [-2.7, -2.7], color=INK, marker="|", markersize=6)
    ruler = Note("Critical difference {value:.2f}", value=test.critical_difference)
    axes.text(1, -3.3, style.say(ruler))
    for place, (rank, name) in enumerate(zip(ranks, names, strict=True)):
        left = place < on_left
        height = first_row + pitch * (place if left else len(ranks) - 1 - place)
        end, side = (1 - margin, "right") if left else (last + margin, "left")
        axes.plot([rank, rank, end], [0, height, height], color=INK, linewidth=0.8)
        axes.text(end + (-margin if left else margin) / 2, height, name, ha=side, va="center")
    for place, group in enumerate(groups, 1):
        axes.plot(ranks[[group[0], group[-1]]].to_numpy(), [0.7 * place] * 2, c=BLUE, linewidth=3)
    caption = Note(
        "Mean ranks, the best on the left. A thick line joins models that cannot be told apart."
    )
    return Plot("mean_ranks", canvas, ranks.reset_index(), caption)


def _seed_scores(results: TargetResults, model: str) -> pd.Series:
    errors = results.errors[model]
    loss = (errors["error"] ** 2).groupby(errors["seed"]).mean()
    return 1 - loss if results.classes else loss**0.5


def _median_search(searches: pd.DataFrame) -> pd.DataFrame:
    """Each search reports at its own counts of evaluations, so they are read on a common grid."""
    spent, fitness = searches["evaluations"].to_numpy(), searches["fitness"].to_numpy()
    trials = searches.groupby(["point", "seed", "fold"], dropna=False).indices.values()
    start = max(spent[trial[0]] for trial in trials)
    grid = np.unique(np.linspace(start, spent.max(), 100).round())
    best = [fitness[trial][np.searchsorted(spent[trial], grid, "right") - 1] for trial in trials]
    return pd.DataFrame({"evaluations": grid.astype(int), "fitness": np.median(best, axis=0)})


def _main_and_baselines(results: TargetResults, table: pd.DataFrame) -> np.ndarray:
    """The range of scores that a figure must show clearly, from a column for each model."""
    return np.array([0, *table.filter(results.models("main", "baseline")).max()])


def _score_label(results: TargetResults) -> Note:
    if results.classes:
        return Note("Accuracy (%)")
    return Note("RMSE of {target}", target=results.label)
