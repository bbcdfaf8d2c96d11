"""A client's report as one HTML page. The browser draws its charts, at the width that it has."""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from geoml.apply.status.point_state import PointState
from geoml.arrays import Floats
from geoml.messages import Note
from geoml.report.rendering import render, scripted
from geoml.report.status import charts
from geoml.report.status.blocks import PAINTS, Block, Chart, Figures
from geoml.report.status.cells import Cells

# A place on a chart is sent as two bytes: so many steps along its axis, and up to 8 axes beyond.
STEPS, FARTHEST = 4000, 32000
WORDS = {
    "find": Note("Find a point"),
    "none": Note("No point has such a name."),
    "close": Note("Close"),
    "no_script": Note("To see the charts and find a point, open this file in a web browser."),
}


def status_page(cells: Cells, blocks: Sequence[Block]) -> str:
    shared: dict[Any, int] = {}  # words and coordinates that charts repeat are sent once
    printed = [chart for block in blocks if isinstance(block, Figures) for chart in block.charts]
    contents = {
        "steps": STEPS,
        "printed": [_packed(chart, shared) for chart in printed],
        "points": [_point(cells, state, shared) for state in cells.site.states],
        "shared": list(shared),
    }
    script = (files(__package__) / "page.js").read_text("utf-8")
    return render(
        "status.html",
        cells.lang,
        title=cells.title,
        blocks=[(type(block).__name__, block) for block in blocks],
        paints=PAINTS,
        words=WORDS,
        unbroken=_unbroken,
        **scripted(script, contents),
    )


@lru_cache(maxsize=10_000)
def _unbroken(text: str) -> Markup:
    """A text whose dates are not broken at their hyphens."""
    return Markup(re.sub(r"\d{4}-\d\d-\d\d", r"<time>\g<0></time>", str(escape(text))))


def _point(cells: Cells, state: PointState, shared: dict[Any, int]) -> dict[str, Any]:
    """What the page shows of a point that is looked for, beside its row of figures."""
    own = []
    if len(state.readings) and not cells.is_drive:
        own.append(charts.history(cells, state))
        if state.readings.days[0] < own[0].x_span[0]:
            own.append(charts.whole_record(cells, state))
        if state.profile:
            own.append(charts.profile(cells, state))
        if state.failure:
            own.append(charts.inverse_velocity(cells, state))
    description, failure = cells.where(state), cells.failure(state)
    texts = description, cells.reason(state), cells.by_when(state), failure
    return {
        "name": cells.name(state),
        "texts": [shared.setdefault(text, len(shared)) for text in texts if text],
        "charts": [_packed(chart, shared) for chart in own],
    }


def _packed(chart: Chart, shared: dict[Any, int]) -> list[Any]:
    """The order is that in which `draw` in page.js takes a chart apart."""

    def once(value: Any) -> int:
        return shared.setdefault(value, len(shared))

    def coded(values: Floats, span: tuple[float, float]) -> int:
        steps = ((values - span[0]) * (STEPS / (span[1] - span[0]))).round()
        steps = np.minimum(np.maximum(steps, -FARTHEST), FARTHEST)
        return once(b64encode(steps.astype("<i2").tobytes()).decode())

    lines = [
        [once((name, colour, style)), coded(x, chart.x_span), coded(y, chart.y_span)]
        for name, x, y, colour, style in chart.lines
    ]
    marks = [[x, y, status, round(size, 1), *rest] for x, y, status, size, *rest in chart.marks]
    look = once((chart.x_label, chart.y_label, chart.dated, chart.shape))
    return [chart.title, look, once(chart.x_span), chart.y_span, lines, marks]
