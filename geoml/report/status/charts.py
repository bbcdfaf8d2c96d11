"""The charts of a client's report, as plain numbers and words."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from rich.cells import cell_len

from geoml.apply.status.point_state import PointState
from geoml.arrays import Floats
from geoml.data.series import Series
from geoml.messages import Note
from geoml.report.status.blocks import PAINTS, Chart, Line, Mark
from geoml.report.status.cells import NAMES, Cells, Kind, titled
from geoml.report.status.tables import DEPTH
from geoml.tracking.exceedances import COLOURS

READINGS, FORECAST, BAND = Note("Readings"), Note("Forecast"), Note("Band")
INK, BLUE, PALE_BLUE = "#222222", "#0072b2", "#b5d5ea"
FADING = ("#c3c9cf", "#56b4e9", "#009e73", BLUE, INK)  # a profile's dates, the latest last
# Recent readings must stay legible. Older ones are in the chart of the whole record.
MOST_READINGS, LEAST_DAYS = 180, 30
# The forecast is shown for this share of the readings' time; to show red reached, for all of it.
SHARE_AHEAD, FEWEST_AHEAD = 0.25, 3
MOST_DRAWN, MOST_AHEAD = 240, 20  # corners of a line of readings, and of a forecast
MARGIN = 0.06
SMALLEST_MARK, LARGEST_MARK = 5, 13
MOST_LABELS = 40
LETTER, LABEL_HEIGHT = 0.0095, 0.04  # as shares of a chart's width


def history(cells: Cells, state: PointState) -> Chart:
    """A point's recent readings, with its triggers and forecast."""
    whole, last, course = state.readings, state.day, state.course
    since = math.inf if cells.since is None else cells.since
    start = max(whole.days[0], min(whole.days[-MOST_READINGS:][0], last - LEAST_DAYS, since))
    past, usual = last - start, cells.kind(state).spacing
    ahead = max(SHARE_AHEAD * past, FEWEST_AHEAD * usual, min(cells.site.today - last, past))
    if 0 < state.reaches_red - last <= past:
        ahead = max(ahead, 1.1 * (state.reaches_red - last))
    lines = [_readings(cells, whole.take(whole.days >= start))]
    if course:
        count = min(int(np.searchsorted(course.days, last + ahead)) + 1, len(course.days))
        kept = np.linspace(0, count - 1, min(count, MOST_AHEAD)).round().astype(int)
        days = np.append(last, course.days[kept])
        values = course.predicted, course.lower, course.upper
        lines += _forecast(cells, days, *(np.append(state.latest, own[kept]) for own in values))
    title = cells.at_depth(cells.name(state), state.depth)
    span = start - usual / 2, last + ahead * bool(course) + usual / 2
    return _through_time(cells, state, title, span, lines)


def whole_record(cells: Cells, state: PointState) -> Chart:
    title = cells.say(Note("{point}: all readings", point=cells.name(state)))
    readings = state.readings
    return _through_time(cells, state, title, span_of(readings.days), [_readings(cells, readings)])


def inverse_velocity(cells: Cells, state: PointState) -> Chart:
    """Failure is expected where the fitted line reaches zero."""
    failure, say = state.failure, cells.say
    assert failure
    ends = np.array([failure.days[0], failure.expected])
    last = min(failure.latest, 2 * failure.expected - failure.days[0])  # it may lie years ahead
    top = max(failure.inverse_velocities.max(), failure.line(ends)[0])
    times = np.array([failure.earliest, last, last, failure.earliest])
    lines = [
        Line(say(Note("Range of failure")), times, np.array([0, 0, top, top]), "#f4c7c9", "band"),
        Line(say(Note("If it goes on")), ends, failure.line(ends), BLUE, "dashed"),
        Line(say(READINGS), failure.days, failure.inverse_velocities, INK, "dots"),
    ]
    title = say(Note("{point}: inverse velocity", point=cells.name(state)))
    unit = say(Note("days/{unit}", unit=cells.kind(state).unit or Note("unit")))
    spans = span_of(np.append(ends, last)), (0, (1 + MARGIN) * top)
    return Chart(title, time_label(cells), unit, *spans, lines, dated=cells.dated)


def profile(cells: Cells, state: PointState) -> Chart:
    """Deflection against depth on the last two dates, and on earlier ones through the period."""
    depths = np.array(sorted(state.profile))
    by_depth = [state.profile[depth] for depth in depths]
    days = np.unique(np.concatenate([own.days for own in by_depth]))
    start = np.searchsorted(days[:-2], -math.inf if cells.since is None else cells.since)
    earlier = np.linspace(start, max(len(days) - 2, 0), len(FADING) - 1).astype(int)
    dates, lines = days[np.unique([*earlier, len(days) - 1])], []
    values = np.array(
        [np.where(np.isin(dates, own.days), own.held(dates), np.nan) for own in by_depth]
    )
    for day, own, colour in zip(dates, values.T, FADING[-len(dates) :], strict=True):
        is_read = np.isfinite(own)
        lines.append(Line(cells.moment(day, state), own[is_read], depths[is_read], colour))
    kind, latest = cells.kind(state), lines[-1]
    value, depth = (float(own[np.abs(latest.x).argmax()]) for own in (latest.x, latest.y))
    largest = cells.at_depth(kind.with_unit(value), depth)
    title = Note("{point}: maximum {value}", point=cells.name(state), value=largest)
    down = span_of(depths, 0.02)[::-1]
    levels = [line._replace(x=line.y, y=line.x) for line in _triggers(cells, state, values, down)]
    across = span_of(np.concatenate([[0], *(line.x for line in lines + levels)]))
    labels = (
        cells.say(title),
        titled(kind.name, kind.unit),
        titled(cells.say(DEPTH), cells.depth_unit),
    )
    mark = Mark(value, depth, state.status, 7, "")
    return Chart(*labels, across, down, lines + levels, [mark], across=3, shape=1.05)


def plan(cells: Cells, points: Sequence[int]) -> Chart:
    """Where the points are, to scale, by status and by movement."""
    instruments = [cells.site.states[place].instrument for place in points]
    x, y = np.array([(own.x, own.y) for own in instruments], float).T
    wide, high = (np.ptp(span_of(own, 0.12)) for own in (x, y))
    shape = float(np.clip(high / wide, 0.3, 0.7))
    half = max(wide, high / shape) / 2 * np.array([-1, 1])
    spans = tuple(np.mean(span_of(x)) + half), tuple(np.mean(span_of(y)) + shape * half)
    chart = Chart(cells.say(Note("Plan")), "x (m)", "y (m)", *spans, [], across=1, shape=shape)
    return _marked(cells, chart, points, x, y)


def long_section(cells: Cells, kind: Kind, points: Sequence[int]) -> Chart:
    """The latest values of one kind along the works, and a drive's next rings."""
    shown = [cells.site.states[place] for place in points]
    x = np.array([own.day if cells.is_drive else own.instrument.chainage for own in shown])
    y, previous = np.array([(own.latest, own.previous) for own in shown]).T
    order = np.argsort(x)
    lines = [
        Line(cells.say(name), x[kept], values[kept], colour)
        for name, values, colour in ((Note("Previous"), previous, FADING[0]), (READINGS, y, INK))
        if len(kept := order[np.isfinite(values[order])])
    ]
    coming = (cells.site.states[place].course for place in kind.points if cells.is_drive)
    if rings := sorted((c.days[0], c.predicted[0], c.lower[0], c.upper[0]) for c in coming if c):
        last = np.abs(x - rings[0][0]).argmin()
        lines += _forecast(cells, *np.array(sorted([(x[last], *[y[last]] * 3), *rings])).T)
    along = span_of(np.concatenate([line.x for line in lines]), 0.03)
    if all(own.limits == shown[0].limits for own in shown):
        lines += _triggers(cells, shown[0], y, along)
    axis = cells.along if cells.is_drive else cells.say(Note("Chainage"))
    labels = cells.say(Note("Long section")), axis, titled(kind.name, kind.unit)
    chart = Chart(*labels, along, _scale(lines), lines, across=1, shape=0.3)
    return _marked(cells, chart, points, x, y)


def time_label(cells: Cells) -> str:
    return "" if cells.dated else cells.say(Note("Elapsed days"))


def span_of(values: Floats, margin: float = MARGIN) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    room = margin * (high - low) or 1
    return low - room, high + room


def _through_time(
    cells: Cells, state: PointState, title: str, span: tuple[float, float], lines: list[Line]
) -> Chart:
    kind = cells.kind(state)
    lines = [*lines, *_triggers(cells, state, _values(lines), span)]
    labels = title, time_label(cells), titled(kind.name, kind.unit)
    mark = Mark(state.day, state.latest, state.status, 6, "")
    return Chart(*labels, span, _scale(lines), lines, [mark], cells.dated)


def _readings(cells: Cells, readings: Series) -> Line:
    """Of many readings, each stretch keeps its lowest and highest, so that no peak is lost."""
    if (count := len(readings)) > MOST_DRAWN:
        length = math.ceil(2 * count / MOST_DRAWN)
        stretches = np.pad(readings.values, (0, -count % length), "edge").reshape(-1, length)
        peaks = np.array([stretches.argmin(1), stretches.argmax(1)]) + np.arange(0, count, length)
        readings = readings.take(np.union1d(peaks, [0, count - 1]))
    return Line(cells.say(READINGS), readings.days, readings.values, INK)


def _forecast(cells: Cells, x: Floats, centre: Floats, lower: Floats, upper: Floats) -> list[Line]:
    outline = np.append(x[::-1], x), np.append(lower[::-1], upper)
    band = [Line(cells.say(BAND), *outline, PALE_BLUE, "band")]
    return [Line(cells.say(FORECAST), x, centre, BLUE), *band * bool(np.isfinite(outline).all())]


def _triggers(
    cells: Cells, state: PointState, values: Floats, span: tuple[float, float]
) -> Iterator[Line]:
    """Each trigger on the side that the values are nearer to, and on the other if that is near."""
    low, high = np.nanmin(values), np.nanmax(values)
    for colour in COLOURS[::-1]:
        if limit := state.limits.get(colour):
            room = {limit.low: low - limit.low, limit.high: limit.high - high}
            near = max(min(room.values()), (high - low) / 4)
            for end in (end for end in room if room[end] <= near and math.isfinite(end)):
                look = PAINTS[colour][0], "solid" if colour == "red" else "dashed"
                yield Line(cells.say(NAMES[colour]), np.array(span), np.array([end, end]), *look)


def _values(lines: Iterable[Line]) -> Floats:
    return np.concatenate([line.y for line in lines if line.style != "band"])


def _scale(lines: Sequence[Line]) -> tuple[float, float]:
    """A band that fans far out must not flatten the readings."""
    values = _values(lines)
    bands = (line.y.clip(*span_of(values, 1 / 3)) for line in lines if line.style == "band")
    return span_of(np.concatenate([values, *bands]))


def _marked(cells: Cells, chart: Chart, points: Sequence[int], x: Floats, y: Floats) -> Chart:
    """With a mark for each point. The worst come first, and get a label where there is room."""
    shown = [cells.site.states[place] for place in points]
    largest = {
        id(kind): np.nanmax([0, *(abs(cells.site.states[k].latest) for k in kind.points)]) or 1
        for kind in cells.kinds
    }
    places = np.c_[x / np.ptp(chart.x_span), y / np.ptp(chart.y_span) * chart.shape]
    marks, labelled = [], list[int]()
    for k, own in enumerate(shown):
        kind, name = cells.kind(own), cells.short_name(own)
        # A long section shows the movement by height, and a plan by size and in figures.
        label = name if chart.lines else f"{name}\n{kind.with_unit(own.latest)}"
        share = 0.2 if chart.lines else np.nan_to_num(abs(own.latest) / largest[id(kind)])
        room = LETTER * max(map(cell_len, label.splitlines())), LABEL_HEIGHT
        is_wanted = own.needs_attention or len(points) <= MOST_LABELS
        is_clear = (np.abs(places[labelled] - places[k]) > room).any(axis=1).all()
        is_labelled = bool(is_wanted and is_clear and len(labelled) < MOST_LABELS)
        labelled += [k] * is_labelled
        size = SMALLEST_MARK + share * (LARGEST_MARK - SMALLEST_MARK)
        marks.append(Mark(x[k], y[k], own.status, size, label * is_labelled, points[k]))
    return replace(chart, marks=marks[::-1])  # the worst are drawn last, on top
