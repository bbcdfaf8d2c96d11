"""One point's readings, triggers and forecast, as a figure."""

import numpy as np
import pandas as pd

from geoml.apply.status.site import Site
from geoml.apply.status.standing import Standing
from geoml.data.series import as_times
from geoml.messages import Note
from geoml.report.figures.canvas import Canvas, time_axis, time_label
from geoml.report.figures.style import BLUE, INK, PALE_BLUE, Style
from geoml.report.status.cells import COLOURS, NAMES, quantity
from geoml.report.status.view import BAND, FORECAST, READINGS, View

MOST_MARKED = 60  # readings; more are only a line


def history_figure(site: Site, standing: Standing, style: Style) -> Canvas:
    canvas, view = Canvas(style), View.of(standing, site.today)
    span = pd.Series(as_times(np.array(view.span), site.saved.dated))
    axes = canvas.axes("" if site.saved.dated else time_label(span), quantity(site, standing), 11)
    readings, course = view.readings, view.course
    marker = "o" if len(readings) <= MOST_MARKED else ""
    look = {"color": INK, "marker": marker, "markersize": 2, "linewidth": 0.9, "zorder": 4}
    canvas.plot(axes, readings.days, readings.values, READINGS, **look)
    axes.plot(standing.day, standing.latest, "o", color=INK, markersize=4, zorder=5)
    if course:
        canvas.plot(axes, course.days, course.predicted, FORECAST, color=BLUE, zorder=3)
        edges = course.days, course.lower, course.upper
        canvas.key(axes.fill_between(*edges, color=PALE_BLUE, linewidth=0), BAND)
    for colour, value in view.triggers:
        line = {"color": COLOURS[colour], "linestyle": "--" if colour == "amber" else "-"}
        canvas.plot(axes, view.span, [value] * 2, NAMES[colour], **line)
    axes.set(xlim=view.span, ylim=view.scale)
    time_axis(axes, span)
    canvas.footnotes += [Note("Synthetic data")] * site.saved.synthetic
    return canvas
