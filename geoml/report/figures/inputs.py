"""The inputs: how they go together, and what the main model makes of them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from geoml.messages import Note
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.style import BLUE, DOTS, GUIDE, PALE_BLUE, PALE_GREY, Style
from geoml.report.formatting import number
from geoml.report.model_tables import loading_matrix, spectra
from geoml.report.target_results import MOST_CURVES, TargetResults, in_sets, where
from geoml.tracking.shapley import MOST_SUMMARY_INPUTS

MOST_INPUTS, MOST_SHAPLEY_INPUTS = 25, 15
MOST_PANELS, MOST_CATEGORIES = 4, 4
SIGNED: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -1, "vmax": 1}  # white at zero
# From light to dark, so that it reads in grey too.
LOW_TO_HIGH = LinearSegmentedColormap.from_list("low to high", ["#f5c04a", "#3a9bb5", "#1b2a6b"])


def correlation(results: TargetResults, style: Style) -> Plots:
    if (rows := results.table("correlation")).empty:
        yield Note("No correlation figure: the run holds no correlations of numeric columns.")
        return
    names, canvas = list(rows["column"].unique()), Canvas(style)
    table = rows.pivot(index="column", columns="other", values="r").loc[names, names]
    named = table.rename(index=results.labels.name, columns=results.labels.name)
    canvas.matrices({"": named}, "{:z.2f}", bar="Pearson r", **SIGNED)
    fewer = Note(
        "Of {count} numeric columns, those are shown that vary and follow the target most closely.",
        count=(count := len(results.table("statistics"))),
    )
    caption = Note("Pearson correlations among the numeric columns.")
    remarks = [fewer] if count > len(names) else []
    yield Plot("correlation", canvas, table.reset_index(names=""), caption, remarks)


def components(results: TargetResults, style: Style) -> Plots:
    rows, canvas = spectra(results), Canvas(style)
    own = where(rows, model=(model := rows["model"].iloc[0]))
    axes = canvas.axes(Note("Component"), Note("Contribution (%)"))
    for kept, part in own.groupby("kept", sort=False):
        colour, name = (PALE_BLUE, Note("Kept")) if kept else (PALE_GREY, Note("Dropped"))
        x, heights = part["component"].to_numpy(), 100 * part["contribution"].to_numpy()
        bars = axes.bar(x, heights, color=colour, edgecolor=BLUE, linewidth=0.6 if kept else 0)
        canvas.key(bars[0], name)
    turned = 90 if canvas.panel_size[0] / len(own) < 3 * style.font_size else 0
    for bar in own.itertuples():
        text = number(bar.eigenvalue, like=own["eigenvalue"].max())
        # The curve starts on top of the first bar, so a tall bar holds its number inside.
        shift, side = (
            (-2.5, "top") if bar.contribution > (0.2 if turned else 0.09) else (1, "bottom")
        )
        place = bar.component, 100 * bar.contribution + shift
        axes.text(
            *place, text, ha="center", va=side, size="small", rotation=turned, in_layout=False
        )
    curves = rows.groupby("model", sort=False)["cumulative"].agg(tuple).head(MOST_CURVES)
    for label, shares in curves.items():
        name = Note("Cumulative").about(str(label) if len(curves) > 1 else "")
        look = style.curve(results.models().index(str(label)))
        canvas.plot(axes, range(1, len(shares) + 1), 100 * np.array(shares), name, **look)
    axes.set(xlim=(0.4, len(own) + 0.6), ylim=(0, 105))
    axes.locator_params("x", integer=True, nbins=len(own) + 1)
    caption = Note(
        "Contributions of the components, with their eigenvalues: {model}, first trial.",
        model=model,
    )
    yield Plot("components", canvas, rows, caption)


def loadings(results: TargetResults, style: Style) -> Plots:
    (model, table), canvas = loading_matrix(results), Canvas(style)
    shown = table[table.abs().max(axis=1).rank(ascending=False, method="first") <= MOST_INPUTS]
    named = shown.rename(index=results.labels.name)
    canvas.matrices({"": named}, "{:z.2f}", Note("Component"), **SIGNED)
    caption = Note(
        "Loadings, the correlation of each input with each component: {model}, first trial.",
        model=model,
    )
    yield Plot("loadings", canvas, table.reset_index(), caption)


def importance(results: TargetResults, style: Style) -> Plots:
    losses, canvas = _importance(results), Canvas(style)
    shown = losses.head(MOST_INPUTS) * results.score_scale
    x = Note("Rise in RMSE of {target}", target=results.label)
    if results.classes:
        x = Note("Fall in accuracy (percentage points)")
    axes = canvas.rows(list(map(results.labels.name, shown.index)), x, pitch=1.4)
    axes.hlines(range(len(shown)), 0, shown.to_numpy(), color=BLUE, linewidth=0.9 * style.font_size)
    axes.axvline(0, **GUIDE)
    caption = Note(
        "Permutation importance: what {model} loses on test rows when one input is shuffled. "
        "It describes the model, and proves no cause.",
        model=results.main,
    )
    yield Plot("importance", canvas, losses.reset_index(), caption, _fewer(len(shown), len(losses)))


def shap(results: TargetResults, style: Style) -> Plots:
    if (rows := results.table("shapley")).empty:
        yield Note(
            "No Shapley figure: a run keeps these values only for a table or a drive of "
            "at most {count} inputs.",
            count=MOST_SUMMARY_INPUTS,
        )
        return
    sizes = rows["contribution"].abs().groupby(rows["input"]).mean()
    names, canvas = list(sizes.nlargest(MOST_SHAPLEY_INPUTS).index), Canvas(style)
    label = Note("Shapley value for {target}", target=results.label)
    if results.classes:
        label = Note("Shapley value for the predicted class")
    axes = canvas.rows(list(map(results.labels.name, names)), label, pitch=max(1.7, 9 / len(names)))
    shown = rows[rows["input"].isin(names)]
    x, rank = shown[["contribution", "rank"]].to_numpy().T
    y = shown["input"].map(names.index).to_numpy(float)
    y = y + np.random.default_rng(0).uniform(-0.3, 0.3, len(y))
    axes.axvline(0, **GUIDE)
    dots = axes.scatter(x, y, 7, rank, cmap=LOW_TO_HIGH, vmin=0, vmax=1, linewidths=0)
    if (unranked := np.isnan(rank)).any():
        crosses = {"linestyle": "", "marker": "x", "markersize": 2.6, "markeredgewidth": 0.4}
        canvas.plot(axes, x[unranked], y[unranked], Note("Category or blank"), c="0.3", **crosses)
    ends = {Note("Low value"): 0.0, Note("High value"): 1.0}
    if style.for_print:
        bar = axes.figure.colorbar(dots, aspect=30, pad=0.02)
        bar.set_ticks(list(ends.values()), labels=list(map(style.say, ends)))
    else:  # a colour bar takes as long to draw as a whole figure
        for name, end in ends.items():
            canvas.plot(axes, [], [], name, color=LOW_TO_HIGH(end), **DOTS)
    caption = Note(
        "Shapley values of the final {model}: each dot is what one input adds to one row's "
        "prediction. They describe the model, and prove no cause.",
        model=results.main,
    )
    numbers = rows[["input", "value", "rank", "contribution"]]
    yield Plot("shap", canvas, numbers, caption, _fewer(len(names), len(sizes)))


def dependence(results: TargetResults, style: Style) -> Plots:
    keys = ["input", "value", *(["class"] if results.classes else [])]
    rows = results.table("dependence").groupby(keys, sort=False, as_index=False)
    numbers = rows["predicted"].mean()
    varied = set(numbers["input"])
    names = [name for name in _importance(results).index if name in varied][:MOST_PANELS]
    y = Note("Predicted so (%)") if results.classes else results.label
    scale = (0, 100) if results.classes else numbers["predicted"].agg(["min", "max"])
    caption = Note(
        "Partial dependence: the mean prediction of {model} as each of its most important inputs "
        "is varied alone.",
        model=results.main,
    )
    for suffix, classes in in_sets(results.class_names, repeated=0).items():
        panels = (canvas := Canvas(style)).panels([""] * len(names), y=y, height=10)
        for axes, name in zip(panels, names, strict=True):
            _draw_dependence(canvas, axes, results, name, where(numbers, input=name), classes)
            axes.update_datalim([(0, end) for end in scale], updatex=False)  # one scale for all
            axes.set_xlabel(style.wrap(results.labels.column(name), canvas.panel_size[0]))
        yield Plot(f"dependence{suffix}", canvas, numbers, caption)


def _draw_dependence(
    canvas: Canvas,
    axes: Axes,
    results: TargetResults,
    name: str,
    rows: pd.DataFrame,
    classes: list[str],
) -> None:
    columns = results.run.info["data"]["columns"]
    if any(column["name"] == name and column["type"] != "number" for column in columns):
        places, categories = pd.factorize(rows["value"])
        rows, changes = rows.assign(x=places)[places < MOST_CATEGORIES], {"linestyle": ""}
        canvas.name_columns(axes, list(map(results.labels.name, categories[:MOST_CATEGORIES])))
    else:
        rows = rows.assign(x=rows["value"].astype(float)).sort_values("x")
        changes = {} if results.classes else {"marker": ""}
    if not results.classes:
        axes.plot(*rows[["x", "predicted"]].to_numpy().T, **canvas.style.curve(0, **changes))
    for place, label in enumerate(classes):
        own, look = where(rows, **{"class": label}), canvas.style.curve(place, **changes)
        look["linewidth"] = 1
        canvas.plot(axes, own["x"], 100 * own["predicted"], results.labels.name(label), **look)


def _importance(results: TargetResults) -> pd.Series:
    losses = results.table("importance").groupby("input")["increase"].mean()
    return losses.sort_values(ascending=False)


def _fewer(shown: int, count: int) -> list[Note]:
    note = Note("The {shown} most important of {count} inputs are shown.", shown=shown, count=count)
    return [note] if shown < count else []
