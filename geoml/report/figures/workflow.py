"""A flow chart of the steps that a run really took with its main model. Heights are in lines."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.patches import Rectangle

from geoml.messages import Note
from geoml.report.figures.canvas import Canvas, Plot, Plots
from geoml.report.figures.style import INK, PALE_BLUE, Style
from geoml.report.formatting import AND, joined
from geoml.report.glossary import in_words
from geoml.report.model_settings import ModelSettings, model_settings, tuned_settings
from geoml.report.target_results import TargetResults
from geoml.store.results import Run

LEFT, RIGHT = 0.2, 0.8  # of the boxes, as shares of the width
DETOUR = 0.04  # how far beside the boxes an arrow passes them
PADDING, GAP = 0.7, 1.3  # within a box, and between two
FITTED = {"outliers", "scale", "reducer", "grid", "propose", "fitness", "nested", "fit", "interval"}


def workflow(results: TargetResults, style: Style) -> Plots:
    found, canvas = dict(_steps(results.run, model_settings(results.run)[0])), Canvas(style)
    texts = [
        style.wrap(text, (RIGHT - LEFT) * style.width - 3 * style.line) for text in found.values()
    ]
    heights = pd.Series([1.1 * (text.count("\n") + 1) + PADDING for text in texts], list(found))
    bottoms = (heights + GAP).cumsum() - GAP
    middles = bottoms - heights / 2
    axes = canvas.axes("", "", height=bottoms.iloc[-1] - 2)
    axes.set(xlim=(0, 1), ylim=(bottoms.iloc[-1] + 0.2, -0.2))
    axes.set_axis_off()
    arrow: dict[str, Any] = {
        "arrowstyle": "-|>",
        "color": INK,
        "lw": 0.7,
        "shrinkA": 0,
        "shrinkB": 0,
    }
    for place, (step, text) in enumerate(zip(found, texts, strict=True)):
        top, fill = bottoms[step] - heights[step], PALE_BLUE if step in FITTED else "white"
        axes.add_patch(Rectangle((LEFT, top), RIGHT - LEFT, heights[step], fc=fill, ec=INK, lw=0.6))
        axes.text(0.5, middles[step], text, ha="center", va="center")
        if place:
            axes.annotate("", (0.5, top), (0.5, top - GAP), arrowprops=arrow)
    detours = [("split", "test", RIGHT, DETOUR, Note("Test rows"))]
    detours += [("fitness", "propose", LEFT, -DETOUR, Note("Repeat"))] * ("fitness" in found)
    for start, end, edge, away, name in detours:
        heights_passed = middles[[start, start, end]].to_numpy()
        axes.plot([edge, edge + away, edge + away], heights_passed, color=INK, linewidth=0.7)
        axes.annotate("", (edge, middles[end]), (edge + away, middles[end]), arrowprops=arrow)
        label = style.wrap(name, (LEFT - 2 * DETOUR) * style.width)
        side = "left" if away > 0 else "right"
        axes.text(edge + 1.3 * away, middles[[start, end]].mean(), label, ha=side, va="center")
    caption = Note(
        "The steps of {model}. The shaded ones are taken on the training rows of each split.",
        model=results.main,
    )
    numbers = pd.DataFrame({"step": list(found), "text": list(map(style.say, found.values()))})
    yield Plot("workflow", canvas, numbers, caption)


def _steps(run: Run, model: ModelSettings) -> Iterator[tuple[str, Note]]:
    info, tuned = run.info, tuned_settings(model, run.table_if_any)
    parts = {kind: in_words(kind, block["name"]) for kind, block in model.parts.items()}

    def chosen(by: str) -> Note | None:
        names = [setting.the_name for setting in tuned if setting.by == by]
        return joined(names, last=AND) if names else None

    yield "data", Note("Read the data: {count} rows", count=info["data"]["rows_read"])
    if "features" in parts:
        yield "features", Note("Form the inputs: {part}", part=parts["features"])
    yield "split", Note("Split by {part}", part=in_words("split", info["split"]["name"]))
    if "outliers" in model.rest:
        yield "outliers", Note("Remove outliers")
    if model.scale:
        yield "scale", Note("The inputs are {scaled}", scaled=in_words("scale", model.scale))
    if "reducer" in parts:
        yield "reducer", Note("Reduce them by {part}", part=parts["reducer"])
    if names := chosen("grid"):
        yield "grid", Note("Choose {settings} on a grid", settings=names)
    if "optimizer" in parts:
        names = chosen("optimizer") or Note("its open settings")
        yield (
            "propose",
            Note("Propose {settings} by {part}", settings=names, part=parts["optimizer"]),
        )
        fitness = in_words("value", model.parts["optimizer"].get("fitness", "validation"))
        yield "fitness", Note("Score each candidate: {fitness}", fitness=fitness)
    if names := chosen("nested validation"):
        yield "nested", Note("Choose {settings} by nested validation", settings=names)
    yield "fit", Note("Fit {part}", part=parts["learner"])
    if info["interval"]:
        yield "interval", Note("Calibrate the uncertainty on held-out errors")
    yield "test", Note("Predict the test rows")
    yield (
        "score",
        Note("Score them, and compare with {count} other models", count=len(info["models"]) - 1),
    )
