"""Measurements and predictions along a drive."""

from geoml.messages import Note
from geoml.report.figures.canvas import BLUE, INK, Canvas, Plot
from geoml.report.figures.panel import GREY
from geoml.report.figures.predictions import MEASURED
from geoml.report.formatting import with_unit
from geoml.report.language import Say
from geoml.report.target_results import TargetResults, first_seed, where

MOST_PANELS = 8  # the latest drives that were tested


def drive(results: TargetResults, say: Say) -> Plot | None:
    rows = first_seed(where(results.table("predictions"), model=results.main))
    if results.classes or "along" not in rows or results.main not in results.errors:
        return None
    # With several folds, a ring is shown as it was tested. A fit to a training ring says little.
    rows = rows.assign(tested=rows["part"] == "test").sort_values("tested", kind="stable")
    rows = rows.drop_duplicates(["drive", "along"], keep="last").sort_index()
    said = rows[["predicted", "lower", "upper"]].where(rows["tested"], axis=0)
    numbers = rows[["drive", "along", "part", "measured"]].join(said)
    walked = numbers[numbers["drive"].isin(results.tested["drive"])]
    drives, info = list(walked.groupby("drive", sort=False))[-MOST_PANELS:], results.run.info
    canvas = Canvas(say, len(drives), height=175 if len(drives) == 1 else 110)
    dots = {"linestyle": "", "marker": "o", "markeredgewidth": 0, "zorder": 4}
    for panel, (name, rings) in zip(canvas.panels, drives, strict=True):
        own = rings.sort_values("along")
        tested, trained = own[own["part"] == "test"], own[own["part"] != "test"]
        for shown, label, colour in ((trained, Note("Training"), GREY), (tested, MEASURED, INK)):
            if len(shown):
                canvas.plot(panel, shown["along"], shown["measured"], label, color=colour, **dots)
        canvas.plot(panel, own["along"], own["predicted"], Note("Predicted"), color=BLUE)
        if own["upper"].notna().any():
            ends = own["lower"], own["upper"]
            band = panel.axes.fill_between(own["along"], *ends, color=BLUE, alpha=0.15, lw=0)
            canvas.key(band, Note("{level:g}% interval", level=100 * info["interval"]))
        canvas.focus(panel, own["measured"])
        title = Note("Drive {name}", name=name) if len(drives) > 1 else ""
        position = with_unit(info["data"]["along"], info["data"]["units"])
        canvas.label(panel, position, results.label, title)
    caption = Note(
        "Along the drive: what {model} said of each ring before it was measured, {ahead} ahead.",
        model=results.main,
        ahead=info["ahead"],
    )
    return Plot("drive", caption, canvas, numbers)
