"""`geoml event`: what a person tells geoml about a point. Each event is dated and signed."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geoml.apply.checks import events_table, views
from geoml.data.dataset import read_moment
from geoml.data.instruments import Instrument
from geoml.data.new_rows import Source
from geoml.data.series import show_time
from geoml.messages import InputError, Note, listing, suggestion
from geoml.reading.column import as_typed
from geoml.reading.names import closest
from geoml.reading.settings import ReadingSettings
from geoml.reading.sheets import Wanted
from geoml.reading.table import expand, frame_table, read_table
from geoml.store import updates
from geoml.tracking.ledger import (
    ACKNOWLEDGE,
    EVENTS,
    HELD,
    RETIRE,
    REZERO,
    VOID,
    Ledger,
    has_reading,
)
from geoml.tracking.pairs import with_pairs
from geoml.tracking.saved import SavedModel
from geoml.tracking.screening import STRAY

HEADINGS = {
    "event": ("event", "事件"),
    "point": ("point", "测点", "测点编号"),
    "at": ("at", "time", "date", "along", "时间", "日期"),
    "by": ("by", "签名", "处理人"),
    "note": ("note", "说明", "备注"),
    "target": ("target", "监测项目"),
}
CHINESE = {"作废": VOID, "重新归零": REZERO, "停测": RETIRE, "确认": ACKNOWLEDGE}
SECOND = 1 / 86400


@dataclass(frozen=True)
class Event:
    """An event as the user typed it."""

    event: str
    point: str  # may hold * and ?
    by: str
    at: str = ""
    note: str = ""
    target: str = ""
    where: str = ""  # the file and row that it came from, if any


def record_events(run: Path, events: Sequence[Event]) -> tuple[SavedModel, list[Note]]:
    """Store all of the events as one update, or none of them."""
    with updates.updating(run):
        saved: SavedModel = updates.load_model(run)
        if saved.axis == "cases":
            raise InputError(
                "events are for monitoring points and drives. To change a table of tests, correct "
                "it and give it to `geoml update`."
            )
        number = len(updates.updates(run)) + 1
        stamp = {"update": number, "signed": f"{datetime.now():%F %T}"}
        found: dict[str, list[dict[str, Any]]] = {}
        copies = Counter[Event]()
        applied = {row for own in saved.targets.values() for row in own.ledger.events["typed"]}
        for event in events:
            copies[content := replace(event, where="")] += 1
            row = repr((*astuple(content), copies[content])) if event.where else ""
            if row and row in applied:  # or its `*` would also cover points added since
                continue
            try:
                for target, each in _resolved(saved, event, copies[content]):
                    found.setdefault(target, []).append(each | stamp | {"typed": row})
            except InputError as error:
                raise InputError(f"{event.where}: {error}" if event.where else error) from None
        if not found:
            return saved, [Note("These events are stored already, so nothing changes.")]
        earlier, named = len(events_table(saved)), saved.layout.instrument_at
        trackers = {
            name: own.caught_up(own.ledger.with_events(found[name]))[0] if name in found else own
            for name, own in saved.targets.items()
        }
        saved = with_pairs(replace(saved, targets=trackers), number)
        updates.commit(run, saved)
        notes = updates.write_views(run, views(saved))
    stored = Note(
        "Events stored: {count}, for {points}. All are listed in {path}",
        count=len(events_table(saved)) - earlier,
        points=listing(
            {named(each["point"])[0] or t: 0 for t, own in found.items() for each in own}
        ),
        path=str(run / updates.EVENTS),
    )
    return saved, [*notes, stored]


def read_events(source: Source) -> list[Event]:
    """A table with a row for each event."""
    wanted = Wanted((), [name for names in HEADINGS.values() for name in names], new=True)
    settings = ReadingSettings.model_validate({})
    if isinstance(source, pd.DataFrame):
        table = frame_table(source, settings, wanted)
    else:
        table = read_table(expand(str(source)), settings, wanted)
    names = {key: next(filter(table.has, own), None) for key, own in HEADINGS.items()}
    if lacking := [key for key in ("event", "point", "by") if not names[key]]:
        raise InputError(
            f"a table of events needs the columns {listing(lacking)}. This one has "
            f"{listing(table.columns)}."
        )
    columns = {key: table[name] for key, name in names.items() if name}
    cells = pd.DataFrame({key: as_typed(own, key != "at") for key, own in columns.items()})
    if "at" in columns and columns["at"].kind == "time":
        cells["at"] = columns["at"].times()
    rows = cells.astype(object).fillna("").map(lambda cell: str(cell).strip()).to_dict("records")
    return [Event(**row, where=columns["event"].where(k)) for k, row in enumerate(rows)]


def command(run: Path, saved: SavedModel, event: str, target: str, point: str, place: float) -> str:
    """The command for an event, ready to be copied."""
    dated = saved.targets[target].ledger.dated
    at = "" if math.isnan(place) else f' --at "{show_time(place, dated)}"'
    if point and len(saved.instruments) > 1 and event in (VOID, REZERO):
        at += f' --target "{target}"'
    return f'geoml event "{run}" {event} --point "{point or target}"{at} --by NAME'


def _resolved(saved: SavedModel, typed: Event, copy: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Expand an event into one for each target and point that it covers, skipping stored ones.

    A table may repeat a row to answer a later alarm. `copy` numbers such repeats from 1.
    """
    kind = CHINESE.get(typed.event, typed.event.casefold())
    if kind not in EVENTS:
        raise InputError(f"there is no event '{typed.event}'. {suggestion(typed.event, EVENTS)}")
    if not typed.by.strip() or typed.by == "NAME":
        raise InputError("an event must be signed: give your own name with --by.")
    if kind == REZERO and (saved.axis != "time" or not typed.at):
        raise InputError("rezero needs --at: the time of the first reading from the new zero.")
    points = _points(saved, typed)
    if kind in (VOID, REZERO) and len(points) > len({point or t for t, point in points}):
        raise InputError(
            f"{typed.point} has several targets. Say which is meant with --target: "
            f"{listing(dict(points))}."
        )
    # An event at a profile applies to the depths where it is valid. There must be at least one.
    is_many = len({(t, saved.layout.instrument_at(point)[0]) for t, point in points}) > 1
    rows = {t: saved.targets[t].ledger.in_force.groupby("point").indices for t in dict(points)}
    faults = []
    for target, point in points:
        ledger = saved.targets[target].ledger
        event: dict[str, Any] = {"event": kind, "point": point, "by": typed.by, "note": typed.note}
        at = read_moment(typed.at, ledger.dated, "--at") if typed.at else math.nan
        # A site's table of events grows. Giving it again must not answer for a later alarm.
        keys = event if typed.where else {"event": REZERO, "point": point}
        earlier = ledger.events[(ledger.events[list(keys)] == pd.Series(keys)).all(axis=1)]
        is_stored = (not typed.at) | _is_at(earlier["place"], at, ledger.dated)
        if (is_stored & (earlier["event"] == kind)).sum() >= copy:
            continue
        known = saved.instruments[saved.column_of(target)]
        instrument = known.get(saved.layout.instrument_at(point)[0], Instrument())
        event["datum"] = float(np.nan_to_num(instrument.initial)) * instrument.scale
        own = ledger.in_force.iloc[rows[target].get(point, [])]
        try:
            for subject in _subjects(ledger, own, kind, at, point or target, is_many):
                yield target, event | subject
        except InputError as error:
            faults.append(error)
    if faults and (is_many or len(faults) == len(points)):
        raise faults[0]


def _points(saved: SavedModel, typed: Event) -> list[tuple[str, str]]:
    """The (target, point) pairs that an event names. Without points, it names a target."""
    targets = [
        name
        for name in saved.targets
        if not typed.target or closest(typed.target, [name, saved.column_of(name)])
    ]
    if not targets:
        raise InputError(
            f"there is no target '{typed.target}'. {suggestion(typed.target, saved.targets)}"
        )
    every = [
        (target, point)
        for target in targets
        for point in saved.targets[target].ledger.entries["point"].unique()
    ]
    instrument = {point: saved.layout.instrument_at(point)[0] for _, point in every}
    names = list(dict.fromkeys(n or t for t, point in every for n in (instrument[point], point)))
    meant = set(closest(typed.point, names) or [n for n in names if fnmatchcase(n, typed.point)])
    if not meant:
        raise InputError(f"there is no point '{typed.point}'. {suggestion(typed.point, names)}")
    return [
        (target, point) for target, point in every if meant & {point or target, instrument[point]}
    ]


def _subjects(
    ledger: Ledger, own: pd.DataFrame, kind: str, at: float, name: str, is_one_of_many: bool
) -> list[dict[str, Any]]:
    """The `place` of each event at a point, and for a void, the `entry` and its `value`."""
    own = own[has_reading(own)]
    then = own[_is_at(own["place"], at, ledger.dated)]
    if kind == VOID:
        # Of two values for one time, the larger in size goes first.
        largest = then.sort_values("given", key=abs, ascending=False, kind="stable")[:1]
        gone = own[own["state"] == HELD] if math.isnan(at) else largest
        if then["place"].nunique() > 1:
            times = listing(show_time(day, ledger.dated) for day in then["place"])
            raise InputError(f"{name} has several readings on that day. Give one time: {times}.")
        if not len(gone) and not is_one_of_many:
            nearest = own.iloc[(own["place"] - at).abs().fillna(-own["place"]).argsort()[:3]]
            times = listing(show_time(day, ledger.dated) for day in nearest["place"].sort_values())
            raise InputError(f"give --at the time of a reading of {name}, such as {times}.")
        gone = gone.reset_index(names="entry").rename(columns={"given": "value"})
        return gone[["entry", "place", "value"]].to_dict("records")
    if ledger.axis == "position":
        return [{"place": ring} for ring in (own if math.isnan(at) else then)["place"].unique()]
    if kind == REZERO:
        if not (own["place"] < at).any():
            raise InputError(f"{name} has no reading before that time, so no movement to carry.")
        return [{"place": at}]
    latest = own["place"].max()
    resumed = then[(then["reason"] == STRAY) & (then["place"] == latest)]
    if kind == ACKNOWLEDGE and len(resumed):  # naming its time confirms that the date is right
        return [{"place": latest, "value": resumed["given"].iloc[0]}]
    until = latest if math.isnan(at) else max([at, *then["place"]])
    if kind == RETIRE and latest > until:
        if is_one_of_many:
            return []
        raise InputError(f"{name} was read after that, at {show_time(latest, ledger.dated)}.")
    return [{"place": until}]


def _is_at(places: pd.Series, at: float, dated: bool) -> pd.Series:
    """A date without a time stands for its whole day, unless something lies exactly at it."""
    exact = (places - at).abs() < SECOND / 2
    return exact if exact.any() or not (dated and at.is_integer()) else places // 1 == at
