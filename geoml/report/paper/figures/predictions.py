"""Each model's test predictions of a number, against what was measured."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from geoml.messages import Note
from geoml.report.figures.canvas import BLUE
from geoml.report.formatting import score
from geoml.report.paper.figures.easel import Drawing, Easel
from geoml.report.score_tables import fewer_rows
from geoml.report.target_results import TargetResults, first_seed

MOST_VECTOR_DOTS = 2000  # more are drawn as a picture, or the files would be too slow to open
FAR = 3  # times the usual range: a model that goes further would flatten the others


def by_model(results: TargetResults) -> dict[str, pd.DataFrame]:
    """Each model's test predictions in the first seed."""
    tested = results.tested
    rows = first_seed(tested) if (tested["role"] == "main").any() else tested
    own = dict(list(rows.dropna(subset="predicted").groupby("model")))
    return {model: own[model] for model in results.models() if model in own}


def cautions(results: TargetResults) -> list[Note]:
    """What a reader must know of scores that are taken over all test rows."""
    pooled = Note("All points are pooled, so the gaps between them flatter R² and the correlation.")
    return [pooled] * (results.tested["point"].nunique() > 1) + fewer_rows(results.incomplete)


def predicted_measured(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if results.classes or not (models := by_model(results)):
        return
    values = {model: rows[["measured", "predicted"]].to_numpy() for model, rows in models.items()}
    reach = FAR * np.ptp(results.tested["measured"])
    usual = [own for own in values.values() if np.ptp(own) <= reach]
    x, y = (
        Note("Measured {target}", target=results.label),
        Note("Predicted {target}", target=results.label),
    )
    waiting = list(models)
    abreast = len(models) if len(models) <= 3 else math.ceil(math.sqrt(len(models)))
    narrowest = max(10.5 * easel.line, easel.width / (abreast + 0.5))
    for figure, panels in easel.grids(list(models), x, y, narrowest):
        shown, waiting = waiting[: len(panels)], waiting[len(panels) :]
        for axes, model in zip(panels, shown, strict=True):
            own = np.concatenate([values[model], *usual])
            margin = 0.05 * (np.ptp(own) or 1)
            ends = own.min() - margin, own.max() + margin
            axes.plot(ends, ends, color="black", linewidth=0.6, linestyle=(0, (4, 2)))
            axes.plot(
                *values[model].T,
                "o",
                color=BLUE,
                alpha=0.6,
                markersize=2.6,
                markeredgewidth=0,
                rasterized=len(values[model]) > MOST_VECTOR_DOTS,
            )
            axes.set(xlim=ends, ylim=ends)
            scores = (
                f"{name} = {easel.say(score(metric, results.scores[model, metric]['mean']))}"
                for metric, name in (("r2", "R²"), ("rmse", "RMSE"))
            )
            axes.text(
                0.04,
                0.96,
                "\n".join(scores).replace("-", "−"),
                transform=axes.transAxes,
                va="top",
                size="small",
                in_layout=False,
            )
        caption = Note(
            "Predicted against measured values on the test rows of the first seed. The dashed "
            "line is exact agreement; the scores are over all seeds."
        )
        numbers = pd.concat(models[model] for model in shown)[
            ["model", "point", "row", "measured", "predicted"]
        ]
        yield Drawing("predicted_measured", figure, numbers, caption, cautions(results))


def errors(results: TargetResults, easel: Easel) -> Iterator[Drawing]:
    if results.classes or not (models := by_model(results)):
        return
    numbers = pd.concat(models.values())[["model", "point", "row", "measured", "predicted"]]
    numbers = numbers.assign(error=numbers["predicted"] - numbers["measured"])
    spreads = [own.to_numpy() for _, own in numbers.groupby("model", sort=False)["error"]]
    axes = easel.rows(list(models), Note("Error in {target}", target=results.label), pitch=1.7)
    axes.axvline(0, color="black", linewidth=0.6, linestyle=(0, (4, 2)), zorder=1)
    thin = {"linewidth": 0.6}
    axes.boxplot(
        spreads,
        positions=range(len(models)),
        orientation="horizontal",
        whis=(5, 95),
        widths=0.6,
        manage_ticks=False,
        patch_artist=True,
        boxprops=thin | {"facecolor": "#c6def0"},
        whiskerprops=thin,
        capprops=thin,
        medianprops={"color": "black", "linewidth": 1.1},
        flierprops={"markersize": 2, "markeredgewidth": 0.35, "markeredgecolor": "0.3"},
    )
    remarks = fewer_rows(results.incomplete)
    reach = FAR * np.median([np.abs(own).max() for own in spreads])
    if 0 < FAR * reach < numbers["error"].abs().max():
        axes.set_xlim(-reach, reach)
        remarks.append(Note("Some errors lie off the scale."))
    caption = Note(
        "Test errors, predicted minus measured, in the first seed. A box holds the middle half of "
        "them, with the median; its whiskers hold 90%."
    )
    yield Drawing("error_distributions", axes.figure, numbers, caption, remarks)
