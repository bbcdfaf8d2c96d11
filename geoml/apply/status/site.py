"""The status of every point and target of a run, on one day."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

import pandas as pd

from geoml.apply.alarms import alarms_of
from geoml.apply.assessment import assess
from geoml.apply.broken_band import WARY_READINGS
from geoml.apply.reading_dates import latest_day
from geoml.apply.status.evidence import judged, with_runaway
from geoml.apply.status.grounds import from_readings
from geoml.apply.status.look_ahead import Record, courses, records_of, scenarios
from geoml.apply.status.standing import UNKNOWN, Standing
from geoml.apply.status.trigger_table import Key
from geoml.apply.status.triggers import Options, triggers_of
from geoml.config.components import build
from geoml.config.load import stored_setting
from geoml.config.triggers import trigger_settings
from geoml.data.dataset import as_days, read_moment
from geoml.data.series import Series
from geoml.messages import InputError, Note, listing
from geoml.models.base import Model
from geoml.models.curves.curve import Curve
from geoml.models.saved import SavedModel
from geoml.store.results import Run
from geoml.store.updates import last_checks

ALMOST_A_DAY = 1 - 1e-6
STALE_DAYS = 7


@dataclass(frozen=True)
class Site:
    name: str
    saved: SavedModel
    today: float
    standings: list[Standing]  # the worst first
    assumptions: list[Note]  # that a reader of the report must know
    notes: list[Note]  # for whoever ran the command
    curve: Curve | None  # the settlement curve, if that is the run's model


def site_status(path: Path, saved: SavedModel, options: Options, as_of: str | None) -> Site:
    """By default, as of the latest reading of any point."""
    run, models = Run.open(path), dict(saved.targets)
    _refuse_other_models(saved)
    records = {target: records_of(model, saved.dated) for target, model in models.items()}
    every = [r.readings for own in records.values() for r in own.values() if len(r.readings)]
    today, until = _report_day(every, as_of, saved.dated)
    if any(readings.days[-1] > until for readings in every):
        models = {target: model.rewound(until) for target, model in models.items()}
        records = {t: records_of(model, saved.dated, until) for t, model in models.items()}
    known = {(t, point): r.readings for t, own in records.items() for point, r in own.items()}
    stored = stored_setting(path, "triggers", trigger_settings)
    triggers, notes = triggers_of(saved, list(known), stored, options)
    recent, supplied = _recent_alarms(models, until), _supplied(path, until)
    standings = {}
    for key, own in triggers.items():
        bare = Standing(*key, known.get(key, Series("")), own)
        standings[key] = from_readings(bare, recent[key], supplied[key], today)
    assumed = []
    for target, model in models.items():
        read = {p: s for (t, p), s in standings.items() if t == target and len(s.readings)}
        if read:
            found, names = _with_forecasts(saved, model, records[target], read, recent, today)
            standings |= {(target, each.point): each for each in found}
            assumed += names
    notes += [note for model in models.values() for note in model.cautions()]
    notes += _hints(any(triggers.values()), today if as_of is None and saved.dated else None)
    worst_first = sorted(standings.values(), key=Standing.urgency)
    return Site(run.info["name"], saved, today, worst_first, _assumed(assumed), notes, _curve(run))


def _refuse_other_models(saved: SavedModel) -> None:
    models = saved.targets.values()
    if not saved.time or not all(model.one_row_a_place and not model.classes for model in models):
        raise InputError(
            "status is for monitoring: a series, a settlement curve or a dam. To hold this "
            "model's predictions against a limit, use `geoml predict --limit`."
        )
    if not all(model.forecasts or model.known() for model in models):
        raise InputError(
            "this model was saved by an earlier geoml, without its readings. Run its config again."
        )


def _report_day(every: list[Series], as_of: str | None, dated: bool) -> tuple[float, float]:
    """The day by which points are overdue, and the last moment whose readings count."""
    if as_of is None:
        return latest_day(every), math.inf
    today = read_moment(str(date.today()) if as_of == "today" else as_of, dated, "--as-of")
    until = today + ALMOST_A_DAY * (dated and today.is_integer())
    if all(readings.days[0] > until for readings in every):
        raise InputError(f"--as-of {as_of} is before the first reading.")
    return today, until


def _recent_alarms(models: dict[str, Model], until: float) -> dict[Key, list[dict]]:
    """Each point's last few readings, with their alarms."""
    recent = defaultdict(list)
    for target, model in models.items():
        alarms = alarms_of(model)
        last = alarms[alarms["at"] <= until].groupby("point").tail(WARY_READINGS)
        for row in last.to_dict("records"):
            recent[target, row["point"]].append(row)
    return recent


def _supplied(run: Path, until: float) -> dict[Key, Series]:
    """The readings of the last update."""
    checks, found = last_checks(run), defaultdict[Key, Series](lambda: Series(""))
    if len(checks):
        every = Series("", as_days(checks["time"]), checks["measured"].to_numpy(float))
        for key, own in checks.groupby(["target", "point"]).indices.items():
            found[key] = every.take(own).until(until)
    return found


def _with_forecasts(
    saved: SavedModel,
    model: Model,
    records: dict[str, Record],
    standings: dict[str, Standing],
    recent: dict[Key, list[dict]],
    today: float,
) -> tuple[list[Standing], list[str]]:
    """One target's points with their courses and the judge's word; the inputs that were assumed."""
    rows, assumed = scenarios(saved, model, records)
    try:
        assessed = [assess(model, each) for each in rows]
    except InputError as error:  # the readings still show whether a trigger is passed
        why = UNKNOWN, Note("there is no forecast: {why}", why=str(error))
        return [replace(s, grounds=(*s.grounds, why)) for s in standings.values()], []
    checked = pd.DataFrame([row for s in standings.values() for row in recent[s.target, s.point]])
    ahead, grounds = courses(assessed), judged(assessed, standings, checked, today)
    found = []
    for point, each in standings.items():
        course = None if math.isnan(each.rate) else ahead.get(point)
        whole = replace(each, grounds=(*each.grounds, *grounds[point]), course=course)
        found.append(with_runaway(whole, today))
    return found, assumed


def _hints(has_triggers: bool, last_read: float | None) -> Iterator[Note]:
    if not has_triggers:
        yield Note("Give triggers with --amber and --red, or as `triggers` in the config.")
    # No point is overdue against the others if none has been read.
    age = (date.today() - date(1970, 1, 1)).days - math.floor(last_read or 0)
    if last_read is not None and age > STALE_DAYS:
        yield Note(
            "The latest reading is {days} days old. To see what is overdue, give --as-of today.",
            days=age,
        )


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
    learner = stored_setting(run.path, "learner", partial(build, "learner"))
    return learner if isinstance(learner, Curve) else None
