"""What a status report says of final settlement, where the run's model is a curve."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from geoml.apply.status.point_state import PointState
from geoml.data.dataset import as_days
from geoml.messages import InputError, Note
from geoml.models.curves.curve import Curve
from geoml.models.curves.final_settlement import (
    LOAD,
    MEASURED,
    settlement_notes,
    settlement_tables,
)
from geoml.models.method import stacked
from geoml.report.language import MODELS, speaker
from geoml.report.settlement import STORED, Settlement
from geoml.report.status.blocks import Block, Chart, Figures, Grid, Heading, Line, Paragraph, Row
from geoml.report.status.cells import Cells
from geoml.report.status.charts import BLUE, INK, READINGS, span_of, time_label

MOST_CHARTS = 6
METHOD_COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b5aa6")


def final_settlement(cells: Cells) -> Iterator[Block]:
    """The tables that a new run would write, and the curves of the worst points."""
    site, say = cells.site, speaker(cells.lang, MODELS)
    for target in site.saved.targets if site.curve else ():
        assert site.curve
        read = [s for s in site.states if s.target == target and s.status != "retired"]
        if not (tables := _renewed(site.curve, target, read)):
            continue
        label = say(cells.labels.column(target))
        found = Settlement(label, *(tables.get(name, pd.DataFrame()) for name in STORED))
        yield Heading(say(Note("Final settlement")))
        yield from (Paragraph(say(note), "banner") for note in settlement_notes(found.by_method))
        for table in found.ranges(len(read)), found.dates(len(read)):
            if rows := [Row(list(map(say, row))) for row in table.rows]:
                yield Paragraph(say(table.title))
                yield Grid(list(map(say, table.header)), rows, table.names)
                yield from (Paragraph(say(remark), "quiet") for remark in table.remarks)
        yield Figures([_curves(cells, found, point) for point in found.points()[:MOST_CHARTS]])


def _renewed(curve: Curve, target: str, states: list[PointState]) -> dict[str, pd.DataFrame]:
    """A point whose start is not known has no tables."""
    found = []
    for state in (own for own in states if len(own.readings)):
        with suppress(InputError):
            curve.check([state.readings], [own.readings.name for own in states])
            found.append((state.point, settlement_tables(curve, state.readings)))
    return stacked("target", [(target, stacked("point", found))])


def _curves(cells: Cells, found: Settlement, point: str) -> Chart:
    rows = found.curves[(found.curves["point"] == point) & (found.curves["line"] != LOAD)].dropna()
    lines = []
    for place, (name, own) in enumerate(rows.groupby("line", sort=False)):
        colour = METHOD_COLOURS[place % len(METHOD_COLOURS)]
        days = as_days(
            pd.to_datetime(own["time"], format="ISO8601") if cells.dated else own["time"]
        )
        line = Line(
            cells.say(MODELS.get(str(name), str(name))), days, own["value"].to_numpy(), colour
        )
        is_read = name == MEASURED
        lines.append(Line(cells.say(READINGS), days, line.y, INK, "dots") if is_read else line)
    spans = span_of(np.concatenate([own.x for own in lines])), span_of(rows["value"].to_numpy())
    title = cells.say(Note("{point}: each method's curve", point=point or found.label))
    return Chart(title, time_label(cells), cells.say(found.label), *spans, lines, dated=cells.dated)
