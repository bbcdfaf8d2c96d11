"""The summary of Shapley values: what each input adds to the predictions of many rows."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from geoml.messages import Note
from geoml.report.figures.canvas import INK, Canvas, Plot
from geoml.report.language import Say
from geoml.report.target_results import TargetResults

MOST_INPUTS = 15
# From light to dark, so that it reads in grey too.
SHADES = LinearSegmentedColormap.from_list("low to high", ["#f5c04a", "#3a9bb5", "#1b2a6b"])
UNRANKED = "#9aa0a6"


def shapley(results: TargetResults, say: Say) -> Plot | None:
    rows = results.table("shapley")
    if rows.empty or not results.at_full_horizon:
        return None
    sizes = rows["contribution"].abs().groupby(rows["input"]).mean()
    names = list(sizes.nlargest(MOST_INPUTS).index)
    canvas = Canvas(say, height=max(15 * len(names), 50))
    shown = rows[rows["input"].isin(names)]
    heights = shown["input"].map(names.index) + np.random.default_rng(0).uniform(
        -0.28, 0.28, len(shown)
    )
    colours = SHADES.with_extremes(bad=UNRANKED)(shown["rank"].to_numpy())
    canvas.axes.axvline(0, color=INK, linewidth=0.7)
    canvas.axes.scatter(shown["contribution"], heights, s=7, c=colours, linewidths=0)
    keys: dict[Note, Any] = {Note("Low value"): SHADES(0.0), Note("High value"): SHADES(1.0)}
    if shown["rank"].isna().any():
        keys[Note("Category or blank")] = UNRANKED
    for name, colour in keys.items():
        canvas.plot(canvas.panel, [], [], name, color=colour, marker="o", linestyle="")
    canvas.name_rows(names)
    added = Note("Added to the prediction of {target}", target=results.label)
    canvas.label(canvas.panel, Note("Added to the predicted class") if results.classes else added)
    caption = Note(
        "Shapley values of the final {model}: each dot is what one input adds to one row's "
        "prediction. They describe the model, and prove no cause.",
        model=results.main,
    )
    return Plot("shap", caption, canvas, rows[["input", "value", "rank", "contribution"]])
