"""The status of every point and target of a run, on one day."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geoml.apply.assessment import assess
from geoml.apply.broken_band import WARY_READINGS
from geoml.apply.events import command
from geoml.apply.new_data import registered
from geoml.apply.status.evidence import judged, next_rings, with_runaway
from geoml.apply.status.look_ahead import courses, scenarios
from geoml.apply.status.point_state import PointState, from_record, in_time, of_profile
from geoml.apply.status.triggers import Options, triggers_of
from geoml.config.components import build
from geoml.config.load import stored_setting
from geoml.data.dataset import read_moment
from geoml.data.series import Series, as_times
from geoml.data.times import now
from geoml.messages import InputError, Note, listing
from geoml.models.curves.curve import Curve, curve_of
from geoml.store.results import Run
from geoml.tracking.exceedances import RETIRED, UNKNOWN, Finding, Triggers
from geoml.tracking.ledger import RETIRE, VOID
from geoml.tracking.pairs import doubted_pairs, ended_pairs
from geoml.tracking.saved import SavedModel
from geoml.tracking.tracker import Tracker

ALMOST_A_DAY = 1 - 1e-6
MOST_COMMANDS = 2  # that are shown for what waits for a person


@dataclass(frozen=True)
class Site:
    name: str
    saved: SavedModel  # as of `today`
    today: float
    states: list[PointState]  # the worst first
    assumptions: list[Note]  # that a reader of the report must know
    notes: list[Note]  # for whoever ran the command
    curve: Curve | None  # the settlement curve, if that is the run's model


def site_status(path: Path, saved: SavedModel, options: Options, as_of: str | None) -> Site:
    """`as_of` is a time, `latest` or `today`, which is the default where times are dates."""
    run = Run.open(path)
    if saved.axis == "cases" or any(each.model.classes for each in saved.targets.values()):
        raise InputError(
            "status is for monitoring: a series, a settlement curve, a dam or a drive. To hold "
            "this model's predictions against a limit, use `geoml predict --limit`."
        )
    saved, today = _as_of(registered(path, saved), as_of)
    triggers, notes = triggers_of(path, saved, options)
    states, assumed = [], list[str]()
    for (target, point), own in triggers.items():
        if target not in saved.targets or point not in saved.targets[target].histories:
            states.append(from_record(PointState(target, point, Series(point), own), None))
    for target, tracker in saved.targets.items():
        own_triggers = {point: triggers[target, point] for point in tracker.histories}
        if saved.axis == "position":
            states += _rings(saved, target, own_triggers)
        else:
            found, names = _points(saved, target, own_triggers, today)
            states, assumed = states + found, assumed + names
    states = sorted(_by_instrument(saved, states), key=PointState.urgency)
    notes += [note for tracker in saved.targets.values() for note in tracker.cautions()]
    notes += _hints(path, saved, states, as_of)
    return Site(run.info["name"], saved, today, states, _assumed(assumed), notes, _curve(run))


def status_table(site: Site, say: Callable[[Note], str] = str) -> pd.DataFrame:
    """A row for each point and target."""

    def column(name: str) -> list:
        return [getattr(state, name) for state in site.states]

    def times(name: str) -> np.ndarray:
        return as_times(np.array(column(name)), site.saved.places_are_dates)

    return pd.DataFrame(
        {
            "point": column("point"),
            "target": list(map(site.saved.column_of, column("target"))),
            "time": times("day"),
            **{name: column(name) for name in ("latest", "rate", "status")},
            "reason": ["; ".join(map(say, reasons)) for reasons in column("reasons")],
            "alarm": column("alarm"),
            **{name: times(name) for name in ("reaches_red", "reaches_red_earliest")},
            **{name: column(name) for name in ("previous", "change")},
            "kind": [instrument.kind for instrument in column("instrument")],
            "unit": [instrument.unit for instrument in column("instrument")],
            "depth": column("depth"),
            **{name: times(name) for name in ("failure_expected", "failure_earliest")},
        }
    )


def _as_of(saved: SavedModel, as_of: str | None) -> tuple[SavedModel, float]:
    """Hide the readings after the report's day. Return that model and that day."""
    days = pd.concat(tracker.ledger.readings["place"] for tracker in saved.targets.values())
    dated = saved.places_are_dates
    if as_of == "today" and not dated:
        raise InputError("--as-of today: this run's times are not dates. Give a number.")
    if as_of == "latest" or (as_of is None and not dated):
        return saved, float(days.max())
    if as_of in (None, "today"):
        return saved, float(math.floor(now()))
    today = read_moment(str(as_of), dated, "--as-of")
    until = today + ALMOST_A_DAY * (dated and today.is_integer())
    if days.min() > until:
        raise InputError(f"--as-of {as_of} is before the first reading.")
    trackers = {name: tracker.until(until) for name, tracker in saved.targets.items()}
    return replace(saved, targets=trackers), today


def _points(
    saved: SavedModel, target: str, triggers: dict[str, Triggers], today: float
) -> tuple[list[PointState], list[str]]:
    """One target's monitoring points, and the inputs whose future had to be assumed."""
    tracker, states = saved.targets[target], {}
    recent = tracker.ledger.readings.groupby("point").tail(WARY_READINGS)
    alarms, ended = _latest_alarms(recent), ended_pairs(saved, target)
    doubted = doubted_pairs(saved, target)
    for point, readings in tracker.histories.items():
        bare = PointState(target, point, readings, triggers[point])
        state = from_record(bare, tracker.records.get((point, 0)), point in ended)
        if point in doubted and state.status != RETIRED:
            state = state.with_findings(Finding(UNKNOWN, doubted[point]))
        states[point] = in_time(state, alarms.get(point), today)
    live = {p: s for p, s in states.items() if len(s.readings) and s.status != RETIRED}
    if not live:
        return list(states.values()), []
    records = {point: state.readings for point, state in live.items()}
    rows, assumed = scenarios(saved, tracker.model, records)
    try:
        assessed = [assess(tracker, each) for each in rows]
    except InputError as error:  # the readings still show whether a trigger is exceeded
        why = Finding(UNKNOWN, Note("there is no forecast: {why}", why=str(error)))
        return list((states | {p: s.with_findings(why) for p, s in live.items()}).values()), []
    ahead, findings = courses(assessed, records), judged(assessed, live, recent, today)
    for point, each in live.items():
        course = None if math.isnan(each.rate) else ahead.get(point)
        whole = replace(each, course=course).with_findings(*findings[point])
        states[point] = with_runaway(whole, today)
    return list(states.values()), assumed


def _by_instrument(saved: SavedModel, states: list[PointState]) -> Iterator[PointState]:
    """Attach each point's instrument, and merge the depths of a profile into one status."""
    together = defaultdict(list)
    for state in states:
        name, depth = saved.layout.instrument_at(state.point)
        known = saved.instruments.get(saved.column_of(state.target), {})
        own = known.get(name) or known.get(state.readings.name, state.instrument)
        together[state.target, name].append(replace(state, instrument=own, depth=depth))
    for (_, name), depths in together.items():
        yield depths[0] if math.isnan(depths[0].depth) else of_profile(name, depths)


def _latest_alarms(recent: pd.DataFrame) -> dict[str, dict[Any, Any]]:
    """Each point's current alarm. A step is shown for a few readings; others while they last."""
    is_latest = ~recent["point"].duplicated(keep="last")
    raised = recent[(recent["alarm"] != "") & (is_latest | (recent["outcome"] == "step"))]
    return {row["point"]: row for row in raised.to_dict("records")}


def _rings(saved: SavedModel, target: str, triggers: dict[str, Triggers]) -> Iterator[PointState]:
    """The status of each measured ring, and of the rings that come next."""
    tracker: Tracker = saved.targets[target]

    def named(drive: str, place: float) -> str:
        return f"{f'{drive} ' * (len(triggers) > 1)}{saved.layout.along} {place:.10g}"

    for (drive, place), record in tracker.records.items():
        name, own = named(drive, place), record.accepted
        readings = Series(drive, record.days[own], record.values[own])
        yield from_record(PointState(target, name, readings, triggers[drive]), record)
    for drive, course, findings in next_rings(saved, target, triggers):
        bare = PointState(target, named(drive, course.days[0]), Series(drive), triggers[drive])
        yield replace(bare, findings=findings, course=course)


def _hints(
    run: Path, saved: SavedModel, states: list[PointState], as_of: str | None
) -> Iterator[Note]:
    if not any(state.triggers for state in states):
        yield Note("Give triggers with --amber and --red, or as `triggers` in the config.")
    waiting = [(state, finding) for state in states for finding in state.waiting]
    shown = set[str]()
    for state, finding in waiting[:MOST_COMMANDS]:
        # A profile is acknowledged and zeroed as a whole, but a void must spare its other depths.
        whole, depth = state.readings.name, {VOID: finding.point}
        commands = [
            command(run, saved, event, state.target, depth.get(event) or whole, finding.place)
            for event in finding.remedies
        ]
        for k, own in enumerate(own for own in commands if own not in shown):
            first = Note("To settle it: {command}", command=own)
            yield (Note("Or: {command}", command=own) if k else first).about(state.name)
        shown.update(commands)
    if len(waiting) > MOST_COMMANDS:
        yield Note(
            "{count} more wait for a person. `geoml event RUN --file events.xlsx` takes many.",
            count=len(waiting) - MOST_COMMANDS,
        )
    overdue = [(s, g.place) for s in states for g in s.findings if g.is_overdue]
    if len(overdue) == len(states) and as_of is None:
        yield Note("Every point is overdue. For the day of the last reading, give --as-of latest.")
    elif overdue:
        finished, day = overdue[0]
        until = day if finished.profile else math.nan  # which spares the depths that are still read
        retire = command(run, saved, RETIRE, finished.target, finished.point, until)
        yield Note("If an overdue point is finished, retire it: {command}", command=retire)


def _assumed(inputs: list[str]) -> list[Note]:
    note = Note(
        "Forecasts take {columns} to go on as in earlier years, or with under a year of records, "
        "to stay as of late.",
        columns=listing(dict.fromkeys(inputs)),
    )
    return [note] if inputs else []


def _curve(run: Run) -> Curve | None:
    if "final_settlement.csv" not in run.files:
        return None
    return curve_of(stored_setting(run.path, "learner", partial(build, "learner")))
