"""The inputs: how they go together, and what the main model makes of them."""

from collections.abc import Iterator

import numpy as np
from matplotlib.cm import ScalarMappable

from geoml.messages import Note
from geoml.models.shapley import MOST_SUMMARY_INPUTS
from geoml.report.figures import inputs, shapley
from geoml.report.paper.figures.easel import Drawing, Easel
from geoml.report.paper.figures.matrix import Names, draw_matrix
from geoml.report.target_results import TargetResults

BAR = 4.5  # lines of text: the room that a colour bar takes


def correlation(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    rows = results.table("correlation")
    if not results.at_full_horizon:
        return
    if rows.empty:
        if results.run.info["format"] > 1:
            easel.notes.append(
                Note("No correlation figure: it needs two numeric columns that vary.")
            )
        return
    columns = list(rows["column"].unique())
    table = rows.pivot(index="column", columns="other", values="r").loc[columns, columns]
    room = easel.width - BAR * easel.line
    margin = min(
        0.3 * easel.width, max(easel.measure(easel.say(name)) for name in columns) + 2 * easel.line
    )
    cell = (room - margin) / len(columns)
    names = Names.fitted(columns, easel, margin, cell)
    row = max(min(cell, 3 * easel.line), easel.height_of(names.down) + 1)
    axes = (
        figure := easel.figure(max(row * len(columns), 9 * easel.line) + 2 * easel.line)
    ).add_subplot()
    # From light to dark, where two hues would make -1 and 1 alike in grey.
    mesh = draw_matrix(
        axes, table.to_numpy(), "{:z.2f}", names, easel, cell, cmap="YlGnBu", vmin=-1, vmax=1
    )
    figure.colorbar(mesh, label="Pearson r", ticks=[-1, -0.5, 0, 0.5, 1], aspect=30, pad=0.02)
    remarks = []
    if (count := len(results.table("statistics"))) > len(columns):
        remarks.append(
            Note(
                "Of {count} numeric columns, those are shown that vary and follow the target most "
                "closely.",
                count=count,
            )
        )
    caption = Note("Pearson correlations among the numeric columns.")
    yield Drawing("correlation", figure, table.reset_index(names=""), caption, remarks)


def shap(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if not (plot := shapley.shapley(results, easel.say)):
        if (
            results.at_full_horizon
            and results.run.info["format"] > 1
            and results.main in results.errors
        ):
            easel.notes.append(
                Note(
                    "No Shapley figure: a run keeps these values only for a table or a drive of "
                    "at most {count} inputs.",
                    count=MOST_SUMMARY_INPUTS,
                )
            )
        return
    rows = plot.numbers
    sizes = rows["contribution"].abs().groupby(rows["input"]).mean()
    names = list(sizes.nlargest(shapley.MOST_INPUTS).index)
    shown = rows[rows["input"].isin(names)]
    added = Note("Shapley value for {target}", target=results.label)
    if results.classes:
        added = Note("Shapley value for the predicted class")
    axes = easel.rows(names, added, pitch=max(1.7, 9 / len(names)))
    heights = shown["input"].map(names.index) + np.random.default_rng(0).uniform(
        -0.3, 0.3, len(shown)
    )
    ranked = shown["rank"].notna()
    axes.axvline(0, color="black", linewidth=0.6)
    axes.scatter(
        shown["contribution"][ranked],
        heights[ranked],
        7,
        shown["rank"][ranked],
        cmap=shapley.SHADES,
        vmin=0,
        vmax=1,
        linewidths=0,
    )
    figure = axes.figure
    if not ranked.all():
        crosses = axes.scatter(
            shown["contribution"][~ranked], heights[~ranked], 7, "0.3", marker="x", linewidths=0.4
        )
        easel.legend(figure, [(crosses, Note("Category or blank"))])
    bar = figure.colorbar(ScalarMappable(cmap=shapley.SHADES), ax=axes, aspect=30, pad=0.02)
    bar.set_ticks([0, 1], labels=[easel.say(Note("Low")), easel.say(Note("High"))])
    bar.set_label(easel.say(Note("Value of the input")), labelpad=-easel.line)
    yield Drawing("shap", figure, rows, plot.caption, _fewer(len(names), len(sizes)))


def importance(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if plot := inputs.importance(results, easel.say):
        shown = plot.numbers.head(inputs.MOST_INPUTS)
        axes = easel.rows(list(shown["input"]), plot.canvas.panel.x.label, pitch=1.3)
        rises = shown["increase"] * (100 if results.classes else 1)
        axes.barh(range(len(shown)), rises, 0.65, color="#8fbfdc", edgecolor="black", linewidth=0.5)
        axes.axvline(0, color="black", linewidth=0.6)
        remarks = _fewer(len(shown), len(plot.numbers))
        yield Drawing("importance", axes.figure, plot.numbers, plot.caption, remarks)


def _fewer(shown: int, count: int) -> list[Note]:
    note = Note("The {shown} most important of {count} inputs are shown.", shown=shown, count=count)
    return [note] if shown < count else []
