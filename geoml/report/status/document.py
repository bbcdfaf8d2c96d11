"""What a client's report says, and in what order."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from geoml.apply.status.point_state import PointState
from geoml.messages import Note, listing
from geoml.report.status import charts, tables
from geoml.report.status.blocks import Block, Boxes, Figures, Heading, Paragraph
from geoml.report.status.cells import NAMES, NEAR_DAYS, NEAR_READINGS, Cells, Kind, position, titled
from geoml.report.status.tables import MOST_NAMED
from geoml.tracking.exceedances import RETIRED, STATUSES

# The keys of the config's `report` that have a place of their own. Any other goes in the head.
HEAD = {
    "project": Note("Project"),
    "client": Note("Client"),
    "contractor": Note("Contractor"),
    "number": Note("Report number"),
    "date": Note("Date of issue"),
}
NOTES = {"works": Note("Works in progress"), "inspection": Note("Inspection notes")}
SIGNATURES = {
    "prepared": Note("Prepared by"),
    "checked": Note("Checked by"),
    "approved": Note("Approved by"),
}
# What waits for a person, by the first event that would settle it.
WAITING = {
    "acknowledge": Note(
        "To answer for readings that reached red, and record what was done: {points}."
    ),
    "void": Note("To check a doubtful reading, and confirm it or strike it out: {points}."),
    "rezero": Note("To explain a sudden step, which may be a new zero: {points}."),
}
MOST_ACTIONS, MOST_FAILURES = 8, 3  # that fit on the first page
MOST_CHARTS, MOST_EVENTS, LATEST_RINGS = 12, 10, 10  # that are printed


def document(cells: Cells) -> list[Block]:
    say, states = cells.say, cells.site.states
    fields = {say(k): "\n".join(map(say, text.splitlines())) for k, text in cells.fields.items()}
    own = {_key(name): text for name, text in fields.items()}
    others = [(k, text) for k, text in fields.items() if _key(k) not in HEAD | NOTES | SIGNATURES]
    own = {"project": "", "number": "", "date": str(date.today())} | own
    head = [(say(label), own[key]) for key, label in HEAD.items() if key in own]
    head.append((say(Note("As of") if cells.since is None else Note("Period")), _span(cells)))
    notes, signatures = (
        [(say(label), own.get(key, "")) for key, label in part.items()]
        for part in (NOTES, SIGNATURES)
    )
    urgent = [k for k, s in enumerate(states) if s.needs_attention or cells.by_when(s)]
    blocks = [
        Paragraph(say(title(cells))),
        *(Paragraph(say(note), "banner") for note in cells.site.saved.provenance()),
        Boxes(head + others, across=2),
        *_actions(cells, urgent),
        Boxes(notes, across=2, lines=3),
    ]
    rest = [
        *_further_actions(cells, urgent[MOST_ACTIONS:]),
        *_plan(cells),
        *(block for kind in cells.kinds for block in _kind(cells, kind)),
        *_record(cells),
        *_histories(cells),
        *_settlement(cells),
        Heading(say(Note("How to read this report"))),
        *(Paragraph(say(note), "quiet") for note in _method(cells)),
        Boxes(signatures, across=3, lines=2),
    ]
    assert isinstance(rest[0], Heading)
    return [*blocks, rest[0]._replace(new_page=True), *rest[1:]]


def title(cells: Cells) -> Note:
    return Note("Monitoring report") if cells.since is None else Note("Period monitoring report")


def counts(states: list[PointState]) -> dict[str, int]:
    found = Counter(state.status for state in states)
    return {s: found[s] for s in STATUSES if found[s] or s not in ("orange", RETIRED)}


def _key(name: str) -> str:
    """So that `prepared`, `prepared_by` and `Prepared by` are one field."""
    return name.casefold().replace("_", " ").removesuffix(" by")


def _span(cells: Cells) -> str:
    end = cells.as_of()
    if cells.since is None:
        return end
    return cells.say(Note("{low} to {high}", low=cells.moment(cells.since), high=end))


def _actions(cells: Cells, urgent: list[int]) -> Iterator[Block]:
    """The first page: what needs action, and what waits for a person."""
    say, states = cells.say, cells.site.states
    totals = counts(states)
    entries = [(say(NAMES[status]), str(count)) for status, count in totals.items()]
    yield Boxes(entries, len(entries), statuses=list(totals))
    yield Heading(say(Note("What needs action")))
    yield from _failures(cells)[:MOST_FAILURES]
    if urgent:
        yield tables.actions(cells, urgent[:MOST_ACTIONS])
    elif any(state.waiting for state in states):
        yield Paragraph(say(Note("A retired point has a red that nobody has answered for.")))
    elif totals["green"]:
        yield Paragraph(say(Note("Every point is within its triggers, and none has an alarm.")))
    else:
        yield Paragraph(say(Note("No point is read any more.")))
    if more := len(urgent[MOST_ACTIONS:]):
        yield Paragraph(say(Note("{count} more are listed further on.", count=more)))
    waiting: dict[str, dict[str, None]] = {}
    for state in states:
        for finding in state.waiting:
            name = cells.name(state) if cells.is_drive else cells.short_name(state)
            task = WAITING.get(finding.remedies[0], WAITING["void"])
            waiting.setdefault(task.template, {})[name] = None
    if waiting:
        yield Heading(say(Note("Waiting for a person")))
    for template, names in waiting.items():
        yield Paragraph(say(Note(template, points=listing(names, MOST_NAMED))))


def _failures(cells: Cells) -> list[Paragraph]:
    return [Paragraph(cells.failure(own), "banner") for own in cells.site.states if own.failure]


def _further_actions(cells: Cells, points: list[int]) -> Iterator[Block]:
    if points:
        yield Heading(cells.say(Note("What needs action, continued")))
        yield tables.actions(cells, points)


def _plan(cells: Cells) -> Iterator[Block]:
    placed = [
        place
        for place, own in enumerate(cells.site.states)
        if math.isfinite(own.instrument.x + own.instrument.y) and own.status != RETIRED
    ]
    if placed:
        yield Heading(cells.say(Note("Where the points are")))
        yield Figures([charts.plan(cells, placed)])
        note = Note("Colour shows a point's status, and size its movement among those of its kind.")
        yield Paragraph(cells.say(note), "quiet")


def _kind(cells: Cells, kind: Kind) -> Iterator[Block]:
    """The table of one kind of instrument, with its long section and its profiles."""
    say, every = cells.say, cells.site.states
    heading = titled(kind.name or say(Note("All points")), kind.unit)
    yield Heading(f"{kind.drive} · {heading}" if kind.drive else heading)
    live = [k for k in kind.points if every[k].status != RETIRED]
    read = [k for k in live if len(every[k].readings)]
    along = [k for k in read if cells.is_drive or math.isfinite(every[k].instrument.chainage)]
    if len(along) > 1:
        yield Figures([charts.long_section(cells, kind, along)])
    earlier = _earlier_rings(cells, kind, read) if cells.is_drive else set()
    if printed := [k for k in live if k not in earlier]:
        shown = [every[k] for k in printed]
        yield tables.readings(cells, kind, _in_order(cells, printed))
        if levels := " / ".join(say(NAMES[colour]) for colour in tables.trigger_colours(shown)):
            yield Paragraph(say(Note("Triggers are given as {levels}.", levels=levels)), "quiet")
        yield from (Paragraph(say(own), "quiet") for own in tables.further_triggers(cells, shown))
    for points, note in (
        (list(earlier), Note("{count} earlier rings are all green.")),
        (sorted(set(kind.points) - set(live)), Note("No longer read ({count}): {points}.")),
    ):
        if points := _in_order(cells, points):
            names = listing(cells.short_name(every[k]) for k in points)
            yield Paragraph(say(Note(note.template, count=len(points), points=names)), "quiet")
            yield tables.readings(cells, kind, points)._replace(folded=say(Note("Show them")))
    if profiles := [
        charts.profile(cells, every[k]) for k in _in_order(cells, read) if every[k].profile
    ]:
        yield Figures(profiles)


def _earlier_rings(cells: Cells, kind: Kind, rings: list[int]) -> set[int]:
    """The green rings that lie before the period, or far behind the face."""
    every = cells.site.states
    face = next((position(every[k]) for k in kind.points if every[k].course), cells.site.today)
    earlier = sorted(rings, key=lambda k: abs(every[k].day - face))[LATEST_RINGS:]
    if cells.since is not None:
        earlier = [k for k in rings if every[k].day < cells.since]
    return {k for k in earlier if not every[k].needs_attention}


def _in_order(cells: Cells, points: list[int]) -> list[int]:
    """By name, with P2 before P10, so that a point keeps its place from one report to the next."""

    def key(place: int) -> list[str | int]:
        parts = re.split(r"([0-9]{1,18})", cells.site.states[place].name.casefold())
        return [int(part) if k % 2 else part for k, part in enumerate(parts)]

    return sorted(points, key=key)


def _record(cells: Cells) -> Iterator[Block]:
    """The exceedances and events of the period. A daily report has only the latest events."""
    say, events = cells.say, tables.events(cells)
    if cells.since is not None:
        exceeded = tables.exceeded(cells, cells.since)
        for heading, grid in (Note("Exceedances"), exceeded), (Note("Events"), events):
            yield Heading(say(heading))
            yield grid if grid.rows else Paragraph(say(Note("None in this period.")))
    elif events.rows:
        yield Heading(say(Note("Events")))
        yield events._replace(rows=events.rows[:MOST_EVENTS])
        if more := len(events.rows[MOST_EVENTS:]):
            yield Paragraph(say(Note("{count} earlier events are on record.", count=more)), "quiet")


def _histories(cells: Cells) -> Iterator[Block]:
    read = [s for s in cells.site.states if len(s.readings) and s.status != RETIRED]
    if read and not cells.is_drive:
        is_cut = len(read) > MOST_CHARTS
        yield Heading(cells.say(Note("History of the worst points") if is_cut else Note("History")))
        yield Figures([charts.history(cells, own) for own in read[:MOST_CHARTS]])
    if failing := [charts.inverse_velocity(cells, own) for own in read if own.failure]:
        yield Heading(cells.say(Note("Time of failure")))
        yield from _failures(cells)
        yield Figures(failing)


def _settlement(cells: Cells) -> Iterator[Block]:
    if cells.site.curve:  # its fitting is slow to import
        from geoml.report.status.settlement import final_settlement

        yield from final_settlement(cells)


def _method(cells: Cells) -> list[Note]:
    level = max(model.level or 0 for model in cells.site.saved.targets.values())
    statuses = [
        Note(
            "Red, orange or amber: the latest reading, or its rate, exceeds that trigger. Red "
            "stays until a person has answered for it. A point is also amber if it may soon "
            "exceed red. A trigger with ± holds in both directions."
        ),
        Note(
            "Unknown: the point cannot be confirmed as green, for the reason given. It may be "
            "overdue, stuck, or without triggers or a forecast."
        ),
    ]
    times = [
        Note(
            "The rate is the change since the reading before, or since a day earlier where "
            "readings are more frequent."
        ),
        Note(
            "Red is expected when the forecast reaches it. The earliest date is when its "
            "{level:.0%} band does, or the recent trend could. Dates are given up to {days} days "
            "ahead, or {readings} readings if that is longer. Forecasts go on from the readings, "
            "and foresee no new excavation, loading or extreme weather.",
            level=level,
            days=NEAR_DAYS,
            readings=NEAR_READINGS,
        ),
    ]
    return [*statuses, *times * (not cells.is_drive), *cells.site.assumptions]
