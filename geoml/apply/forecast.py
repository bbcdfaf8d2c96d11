"""Dated future values from a saved model, and a check of the readings taken since."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from geoml.apply.abnormal import abnormal_columns
from geoml.apply.assessment import Assessment, assess, marked_names
from geoml.apply.checks import alarm_note, alarm_notes
from geoml.apply.judge import judge, track_record, unanswered
from geoml.apply.limits import limits_of
from geoml.apply.new_data import Source, read_measurements, registered
from geoml.apply.status.triggers import with_triggers
from geoml.apply.update import TargetUpdate, apply_update
from geoml.arrays import Floats
from geoml.data.dataset import read_moment
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.data.series import MOST_STEPS, Series, as_times, show_time
from geoml.data.times import now
from geoml.evaluation.bands import too_few_errors
from geoml.messages import InputError, Note, listing
from geoml.models.base import Doubt, Model
from geoml.reading.units import split_unit
from geoml.store.updates import updates
from geoml.tracking.pairs import doubted_pairs
from geoml.tracking.saved import SavedModel
from geoml.tracking.tracker import Tracker


@dataclass(frozen=True)
class Reach:
    """How far to forecast: so many `steps` past each point's last reading, or `until` a time."""

    steps: int | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        if (self.steps is None) == (self.until is None):
            raise InputError("say how far to forecast: give one of --steps and --until.")
        if self.steps is not None and not 1 <= self.steps <= MOST_STEPS:
            raise InputError(f"--steps: found {self.steps}. Give 1 to {MOST_STEPS}.")


@dataclass(frozen=True)
class Outlook:
    future: pd.DataFrame
    readings: pd.DataFrame  # the new ones, each beside its forecast from the one before
    notes: list[Note]


def outlook(
    run: Path,
    saved: SavedModel,
    reach: Reach,
    data: Source | None = None,
    limits: Sequence[str] = (),
    **options: str | None,
) -> Outlook:
    """Forecast every point. The readings in `data` move the start, but are not stored."""
    if not saved.needs_only_times:
        raise InputError(
            "this model needs inputs for each prediction. Give them to `geoml predict`."
        )
    saved = registered(run, saved)
    stored, notes, results = saved.targets, saved.provenance(), dict[str, TargetUpdate]()
    if data is not None:
        given, number = read_measurements(saved, data, **options), len(updates(run)) + 1
        saved, results = apply_update(run, saved, given, number, stores=False)
        stored = saved.targets | stored
        notes += given.new.notes
        for target, tracker in saved.targets.items():
            notes += alarm_notes(tracker.ledger, number, target)
    # The data may have brought new points, to which the limits apply too.
    parsed, futures, checks = limits_of(saved, limits), {}, {}
    for target, tracker in (with_triggers(run, saved) if limits else saved).targets.items():
        rows, told = _upcoming(tracker, reach)
        new_checks, today = pd.DataFrame(columns=["point"]), _latest_day(stored[target], tracker)
        if result := results.get(target):
            new_checks = result.predictions
            told = [*result.notes, *_points_without_new_readings(tracker, new_checks), *told]
        doubted = doubted_pairs(saved, target)
        for column, own in _by_column(saved, target, rows).items():
            doubts = [(why, own.points == pair) for pair, why in doubted.items()]
            futures[column], more = _future(assess(tracker, own), parsed.get(column), today, doubts)
            if len(checked := new_checks[new_checks["point"].isin(own.points)]):
                checks[column], found = _checked(stored[target], checked, column, saved.dated)
                more += found
            notes += [note if note.subject else note.about(column) for note in more]
        told += tracker.cautions()
        notes += [note.about(target * (len(saved.targets) > 1)) for note in told]
    return Outlook(_side_by_side(saved, futures), _side_by_side(saved, checks), notes)


def _upcoming(tracker: Tracker, reach: Reach) -> tuple[Rows, list[Note]]:
    """The future rows to forecast. A point that is read past `until` still gets its next step."""
    model, dated, histories = tracker.model, tracker.ledger.dated, tracker.histories
    days, already_read = {}, []
    latest = max(history.days.max(initial=-np.inf) for history in histories.values())
    for point, history in histories.items():
        start = history if len(history) else Series(point, np.array([latest]), np.zeros(1), dated)
        following = start.following(model.step(point), reach.steps or MOST_STEPS + 1)
        days[point] = following if reach.until is None else _up_to(reach.until, following, start)
        if not len(days[point]):
            already_read.append(history)
            days[point] = following[:1]
    if len(already_read) == len(histories):
        last = show_time(min(history.days[-1] for history in already_read if len(history)), dated)
        raise InputError(f"--until {reach.until} is not a step past the last reading, {last}.")
    rows = Rows.unmeasured(days)
    _check_drivers(model, rows, dated)
    note = Note(
        "{points} were read up to {until} already, so they are forecast for their next step.",
        points=listing(history.name for history in already_read),
        until=str(reach.until),
    )
    return rows, [note] if already_read else []


def _up_to(until: str, days: Floats, series: Series) -> Floats:
    end = read_moment(str(until), series.dated, "--until")
    whole_day = series.dated and end.is_integer()
    days = days[days < end + (1 - 1e-6 if whole_day else 1e-6)]
    if len(days) > MOST_STEPS:
        raise InputError(
            f"--until {until} is too many steps past the last reading of {series.name}: the limit "
            f"is {MOST_STEPS}. Choose an earlier time, or train with a longer `step`."
        )
    return days


def _check_drivers(model: Model, rows: Rows, dated: bool) -> None:
    """Refuse to forecast if every point lacks the future values of a driver."""
    assert rows.places is not None
    for name, lacking in model.lacking_drivers(rows).items():
        if set(rows.points[lacking]) == set(rows.points):
            days = (show_time(day, dated) for day in np.unique(rows.places[lacking]))
            raise InputError(
                f"this model needs the future values of '{name}', and lacks {listing(days)}. Give "
                "them with --data, in rows whose reading is blank."
            )


def _latest_day(stored: Tracker, tracker: Tracker) -> float:
    """The site's latest reading. Stored drivers, such as rain, also show that time has passed."""
    days = stored.ledger.counted["place"]
    past = days[days <= now()].max() if stored.ledger.dated else np.nan
    return float(np.fmax(tracker.ledger.readings["place"].max(), past))


def _by_column(saved: SavedModel, target: str, rows: Rows) -> dict[str, Rows]:
    """A target's rows, by the column of the user's files that they belong in."""
    if not saved.column_a_point:
        return {target: rows}
    return {point: rows.take(own) for point, own in rows.by_point().items()}


def _points_without_new_readings(tracker: Tracker, new_checks: pd.DataFrame) -> list[Note]:
    read = set(new_checks["point"])
    idle = [point for point, own in tracker.histories.items() if len(own) and point not in read]
    note = Note(
        "The new data has no later readings of {points}, so their forecasts start from the "
        "stored ones. If it should have, check the names in it.",
        points=listing(point or "the point" for point in idle),
    )
    return [note] if idle else []


def _future(
    assessment: Assessment, limit: Limit | None, today: float, doubts: list[Doubt]
) -> tuple[pd.DataFrame, list[Note]]:
    tracker, rows, predictions = assessment.tracker, assessment.rows, assessment.predictions
    table = predictions[["point", "place", "horizon", "predicted", "lower", "upper"]]
    notes = _interval_notes(tracker, predictions)
    notes += [
        note.about(listing(dict.fromkeys(rows.points[of])))
        for note, of in tracker.model.doubts(rows)
        if of.any()
    ]
    if limit:
        doubts = [
            *doubts,
            *_alarm_doubts(tracker, rows),
            *_overdue_doubts(tracker, rows, limit, today),
        ]
        judgement, checks = judge(assessment, limit, doubts), tracker.ledger.checks
        table = table.join(judgement.columns())
        notes += [note for note, _ in unanswered(tracker, rows, limit)[0]]
        notes += [
            judgement.summary(),
            track_record(limit, checks[checks["point"].isin(rows.points)]),
        ]
    return table.assign(outside_range=marked_names(assessment.outside, len(rows))), notes


def _alarm_doubts(tracker: Tracker, rows: Rows) -> list[Doubt]:
    """Doubt the forecasts of points that are moving, accelerating or stuck.

    A band widens to follow a point that runs away, and narrows on one that is stuck. In neither
    case does it show that the point will stay clear.
    """
    latest = tracker.ledger.readings.groupby("point").tail(1)
    ongoing = latest[latest["alarm"].isin(["drift", "accelerating", "stuck"])].to_dict("records")
    return [(alarm_note(r, tracker.ledger.dated), rows.points == r["point"]) for r in ongoing]


def _overdue_doubts(tracker: Tracker, rows: Rows, limit: Limit, today: float) -> list[Doubt]:
    """Doubt the points that are overdue and may have exceeded the limit in the meantime.

    A forecast that ends before `today`, the site's latest day, is clear only if today's is too.
    """
    assert rows.places is not None
    histories, dated = tracker.histories, tracker.ledger.dated
    behind = {
        point: np.array([today])
        for point, own in rows.by_point().items()
        if len(histories[point]) and rows.places[own].max() < today
    }
    if not behind:
        return []
    then, doubts = Rows.unmeasured(behind), []
    for point in then.points[~judge(assess(tracker, then), limit).clear]:
        note = Note(
            "not read since {time}, and may have exceeded the limit by {today}",
            time=show_time(histories[point].days[-1], dated),
            today=show_time(today, dated),
        )
        doubts.append((note, rows.points == point))
    return doubts


def _checked(
    tracker: Tracker, new_checks: pd.DataFrame, column: str, dated: bool
) -> tuple[pd.DataFrame, list[Note]]:
    alarms, notes = abnormal_columns(tracker, new_checks)
    table = new_checks[["point", "place", "horizon", "measured", "predicted", "lower", "upper"]]
    table = table.join(alarms)
    for point, rows in table[table["abnormal"] != ""].groupby("point"):
        notes.append(
            Note(
                "Abnormal readings at {point}: {times}. Check them, since forecasts build on them.",
                point=point or column,
                times=listing(pd.Series(as_times(rows["place"].to_numpy(), dated)).astype(str)),
            )
        )
    return table, notes


def _interval_notes(tracker: Tracker, predictions: pd.DataFrame) -> list[Note]:
    if not tracker.level:
        return []
    made = predictions[predictions["predicted"].notna()]
    notes = [too_few_errors(tracker.level)] if made["upper"].isna().any() else []
    tested = made["tested"].where(made["tested"] > 0)
    if len(untested := tested[made["horizon"] > tested]):
        note = Note(
            "Intervals rest on held-out errors up to {steps} steps ahead. Further on they "
            "widen at the same rate, and their coverage is untested.",
            steps=int(untested.min()),
        )
        least = made["point"][tested == untested.min()].unique()
        notes.append(note if len(least) == made["point"].nunique() else note.about(listing(least)))
    return notes


def _side_by_side(saved: SavedModel, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One row for each point and time, in the layout of the user's own data."""
    if not tables:
        return pd.DataFrame()
    point = None if saved.column_a_point else saved.point
    keys = ["point", "place"] if point else ["place"]
    parts = defaultdict(list)
    for name, table in tables.items():
        parts[_heading(saved, name)].append(table.set_index(keys))
    indexed = {column: pd.concat(own) for column, own in parts.items()}
    shared = pd.concat(table.filter(["horizon", "outside_range"]) for table in indexed.values())
    by_row = shared.groupby(level=keys, dropna=False)
    wide = by_row["horizon"].max().astype("Int64").to_frame()
    for column, table in indexed.items():
        own = table.drop(columns=["point", *shared.columns], errors="ignore").add_prefix(
            f"{column}_"
        )
        wide = wide.join(own.rename(columns={f"{column}_measured": column}))
    if "outside_range" in shared:
        wide["outside_range"] = by_row["outside_range"].max()
    wide = wide.reset_index(names=[point, saved.time] if point else saved.time)
    wide[saved.time] = as_times(wide[saved.time].to_numpy(float), saved.dated)
    units = {name: own.unit for _, name, own in saved.layout.each_instrument() if own.target}
    if point and len(set(units.values())) > 1 and len(saved.layout.targets) == 1:
        names = (saved.layout.instrument_at(own)[0] for own in wide[point])
        wide.insert(1, saved.layout.unit or "unit", [units[name] for name in names])
    return wide


def _heading(saved: SavedModel, name: str) -> str:
    """What to call the column of a target or a point: without its unit, if that is converted."""
    each = saved.layout.each_instrument()
    column = name if saved.column_a_point else saved.column_of(name)
    is_converted = any(own.scale != 1 and column in (c, n) for c, n, own in each)
    return split_unit(column)[0] if is_converted else column
