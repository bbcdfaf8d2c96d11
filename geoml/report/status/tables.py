"""The tables of a client's report."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from geoml.apply.checks import events_table
from geoml.apply.status.period import exceedances, period_change, period_max
from geoml.apply.status.point_state import PointState
from geoml.data.dataset import as_days
from geoml.messages import Note, listing
from geoml.report.status.blocks import Grid, Row
from geoml.report.status.cells import NAMES, NOTHING, Cells, Kind, titled
from geoml.tracking.exceedances import COLOURS, conditions_of

POINT, STATUS, LATEST, DEPTH = Note("Point"), Note("Status"), Note("Latest"), Note("Depth")
EVENTS = {
    "void": Note("Reading struck out"),
    "rezero": Note("New zero"),
    "retire": Note("No longer read"),
    "acknowledge": Note("Alarm answered"),
}
NEAR_ZERO = 0.2  # as a share of the largest value of its kind
MOST_NAMED = 12  # points in one cell or sentence


def actions(cells: Cells, points: Sequence[int]) -> Grid:
    """Why each of some points needs attention, and by when."""
    rows = []
    for place in points:
        own = cells.site.states[place]
        latest = cells.at_depth(cells.kind(own).with_unit(own.latest), own.depth)
        words = cells.where(own), cells.reason(own), cells.by_when(own), latest
        rows.append(_row(cells, place, own.status, words))
    return _grid(cells, [Note("Where"), Note("Why"), Note("By when"), LATEST], rows, words=3)


def readings(cells: Cells, kind: Kind, points: Sequence[int]) -> Grid:
    """The figures of some instruments of one kind. Columns that none of them has are left out."""
    shown, since = [cells.site.states[place] for place in points], cells.since
    columns: dict[str, Callable[[PointState], str]] = {}

    def add(heading: Note | str, unit: str, cell: Callable[[PointState], str]) -> None:
        columns[titled(cells.say(heading), unit)] = cell

    if not cells.is_drive:
        add(
            Note("Last read") if cells.dated else Note("Day read"),
            "",
            lambda s: cells.when(s.day, s),
        )
    add(DEPTH, cells.depth_unit, lambda s: NOTHING if math.isnan(s.depth) else f"{s.depth:g}")
    if any(not math.isnan(s.instrument.initial) for s in shown):
        add(*_initial_readings(shown))
    elif not cells.is_drive:
        add(Note("Initial"), kind.unit, lambda s: kind.amount(_first(s)))
    add(Note("Previous"), kind.unit, lambda s: kind.amount(s.previous))
    add(Note("This change"), kind.unit, lambda s: kind.amount(s.change, "+"))
    latest = Note("Cumulative value") if _is_cumulative(cells, kind) else LATEST
    add(latest, kind.unit, lambda s: kind.amount(s.latest))
    add(Note("Rate"), cells.a_day(kind.unit), lambda s: kind.rate(s.rate))
    if cells.is_drive:
        add(Note("Forecast"), kind.unit, lambda s: _predicted(cells, kind, s))
    elif since is not None:
        add(Note("Period change"), kind.unit, lambda s: kind.amount(period_change(s, since), "+"))
        add(Note("Period maximum"), kind.unit, lambda s: kind.amount(period_max(s, since)))
    for heading, suffix, unit in (
        (Note("Triggers"), "", kind.unit),
        (Note("Rate triggers"), "_rate", cells.a_day(kind.unit)),
    ):
        levels = [colour + suffix for colour in trigger_colours(shown)]
        add(heading, unit, lambda s, levels=levels: _triggers(cells, s, levels))  # type: ignore[misc]
    rows = [
        _row(cells, place, own.status, [cell(own) for cell in columns.values()])
        for place, own in zip(points, shown, strict=True)
    ]
    if len(set(names := [*map(cells.short_name, shown)])) == len(shown):  # the heading has the rest
        rows = [
            row._replace(cells=[name, *row.cells[1:]])
            for name, row in zip(names, rows, strict=True)
        ]
    return _grid(cells, list(columns), rows, words=0)._replace(lists_points=True)


def _initial_readings(shown: Sequence[PointState]) -> tuple[Note, str, Callable[[PointState], str]]:
    """The column of the register's initial readings, all with as many decimals as the longest."""
    given = [own.instrument for own in shown if not math.isnan(own.instrument.initial)]
    units = {own.reading_unit for own in given}
    decimals = max(len(f"{own.initial:.10f}".rstrip("0").partition(".")[2]) for own in given)
    return (
        Note("Initial reading"),
        units.pop() if len(units) == 1 else "",
        lambda own: f"{own.instrument.initial:.{decimals}f}".replace("nan", ""),
    )


def _is_cumulative(cells: Cells, kind: Kind) -> bool:
    """Whether every point's values count from zero. A strut's load or a water level does not."""
    read = [own for place in kind.points if len((own := cells.site.states[place]).readings)]
    largest = max((np.abs(own.readings.values).max() for own in read), default=0)
    starts = (abs(_first(own)) for own in read if math.isnan(own.instrument.initial))
    return not cells.is_drive and all(start <= NEAR_ZERO * largest for start in starts)


def trigger_colours(states: Sequence[PointState]) -> list[str]:
    """The levels that any of some points has, the mildest first."""
    return [c for c in COLOURS[::-1] if any(conditions_of(s.triggers, c) for s in states)]


def further_triggers(cells: Cells, states: Sequence[PointState]) -> Iterator[Note]:
    """The conditions that a table's two columns of triggers cannot show."""
    points: dict[tuple[str, str], list[str]] = {}
    for state, colour in ((s, colour) for s in states for colour in COLOURS):
        for own in conditions_of(state.triggers, colour):
            is_shown = (own.value or own.rate) in state.limits.values()
            if (own.value and own.rate) or own.running > 1 or not is_shown:
                parts = (
                    own.value and Note("value {limit}", limit=cells.trigger(own.value)),
                    own.rate and Note("rate {limit} a day", limit=cells.trigger(own.rate)),
                    own.running > 1 and Note("{count} readings running", count=own.running),
                )
                said = cells.joined([part for part in parts if part])
                points.setdefault((colour, said), []).append(cells.name(state))
    for (colour, said), names in points.items():
        yield Note(
            "{level} also when all of these hold: {conditions} ({points}).",
            level=NAMES[colour],
            conditions=said,
            points=listing(names, MOST_NAMED),
        )


def exceeded(cells: Cells, since: float) -> Grid:
    """Every spell in the period in which a point was beyond a trigger."""
    rows = []
    for place, own in enumerate(cells.site.states):
        kind = cells.kind(own)
        for spell in exceedances(own, since):
            times = [cells.when(day, own) for day in (spell.first, spell.last)]
            rate = f"{kind.rate(spell.rate)} {cells.a_day(kind.unit)}"
            rate = NOTHING if math.isnan(spell.rate) else rate
            figures = [*times, str(spell.readings), kind.with_unit(spell.value), rate]
            rows.append(_row(cells, place, spell.level, figures))
    header = (
        Note("First seen"),
        Note("Last seen"),
        Note("Times read"),
        Note("Greatest"),
        Note("Greatest rate"),
    )
    return _grid(cells, header, rows, words=0, status=Note("Level reached"))


def events(cells: Cells) -> Grid:
    """What people have signed, the latest first. An event at many points has one row.

    A period has those that concern it, and those that were signed in it.
    """
    table, since = events_table(cells.site.saved), cells.since
    table["day"] = as_days(table["along" if cells.is_drive else "time"])
    if since is not None:
        signed = as_days(pd.to_datetime(table["signed"])) // 1
        was_signed = cells.dated & (signed >= since // 1) & (signed <= cells.site.today)
        table = table[(table["day"] >= since) | was_signed]
    rows = []
    for _, own in table[::-1].groupby(["signed", "event", "by", "note"], sort=False):
        first = own.iloc[0]
        names = dict.fromkeys(
            map(cells.label, own["point"].where(own["point"] != "", own["target"]))
        )
        start, end = cells.moment(own["day"].min()), cells.moment(own["day"].max())
        time = start if start == end else Note("{low} to {high}", low=start, high=end)
        values = listing(f"{value:.10g}" for value in own["value"].dropna())
        what = titled(cells.say(EVENTS[first["event"]]), values)
        texts = (
            listing(sorted(names), MOST_NAMED if since is None else len(names)),
            what,
            time,
            first["note"],
            first["by"],
            first["signed"][:16],
        )
        rows.append(Row(list(map(cells.say, texts))))
    header = (
        POINT,
        Note("Event"),
        Note("Concerns"),
        Note("Remark"),
        Note("Signed by"),
        Note("Signed on"),
    )
    return Grid(list(map(cells.say, header)), rows, len(header))


def _row(cells: Cells, place: int, status: str, others: Sequence[str]) -> Row:
    name = cells.name(cells.site.states[place])
    return Row(
        [name, cells.say(NAMES[status]), *(text or NOTHING for text in others)], status, place
    )


def _grid(
    cells: Cells, header: Sequence[Note | str], rows: list[Row], words: int, status: Note = STATUS
) -> Grid:
    """A table of points without its empty columns. After the status, so many hold `words`."""
    header = [POINT, status, *header]
    kept = [k for k in range(len(header)) if any(row.cells[k] != NOTHING for row in rows)]
    rows = [row._replace(cells=[row.cells[k] for k in kept]) for row in rows]
    return Grid([cells.say(header[k]) for k in kept], rows, sum(k < 2 + words for k in kept))


def _first(state: PointState) -> float:
    return state.readings.values[0] if len(state.readings) else math.nan


def _triggers(cells: Cells, state: PointState, levels: list[str]) -> str:
    limits = [state.limits.get(level) for level in levels]
    return " / ".join(map(cells.trigger, limits)) if any(limits) else ""


def _predicted(cells: Cells, kind: Kind, ring: PointState) -> str:
    if not (course := ring.course):
        return ""
    low, high = kind.amount(course.lower[0]), kind.amount(course.upper[0])
    span = cells.say(Note("{low} to {high}", low=low, high=high))
    return titled(kind.amount(course.predicted[0]), span)
