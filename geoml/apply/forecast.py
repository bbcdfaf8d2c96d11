"""Dated future values from a saved model, and a check of the readings taken since."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from geoml.apply.abnormal import abnormal_columns
from geoml.apply.alarms import alarm_doubts, alarm_notes, alarms_of
from geoml.apply.assessment import Assessment, assess, marked_names
from geoml.apply.given import Source, read_given
from geoml.apply.intake import take_in
from geoml.apply.judge import judge, track_record
from geoml.apply.limits import limits_of
from geoml.apply.reading_dates import latest_day, overdue_doubts, stray_date_doubts
from geoml.apply.upcoming import Reach, passed_already, upcoming
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.data.series import as_times
from geoml.evaluation.intervals import too_few_errors
from geoml.messages import InputError, Note, listing
from geoml.models.base import Model
from geoml.models.saved import SavedModel


@dataclass(frozen=True)
class Outlook:
    future: pd.DataFrame
    readings: pd.DataFrame  # the new ones, each beside its forecast from the one before
    notes: list[Note]


def outlook(
    saved: SavedModel,
    reach: Reach,
    data: Source | None = None,
    limits: Sequence[str] = (),
    **options: str | None,
) -> Outlook:
    """Forecast every point. The readings in `data` move the start, but are not stored."""
    if not saved.forecasts:
        raise InputError(
            "this model predicts from inputs, not from earlier readings. Give those inputs to "
            "`geoml predict`."
        )
    given = None if data is None else read_given(saved, data, **options)
    notes = [*saved.provenance(), *(given.new.notes if given else ())]
    futures, checks = {}, {}
    for target, model in saved.targets.items():
        said, told = pd.DataFrame(), []
        if given:
            intake = take_in(model, given.rows[target], given, saved.dated)
            model, said, told = intake.model, intake.said, [*intake.notes]
            told += _without_news(model, said)
        # The data may have brought new points, to which the limits apply too.
        parsed = limits_of(replace(saved, targets=saved.targets | {target: model}), limits)
        alarms, today = alarms_of(model), latest_day(model.histories().values())
        notes += alarm_notes(alarms, said, target, saved.dated) if len(said) else []
        rows, more = upcoming(model, reach, saved.dated)
        told += more
        for column, own in _by_column(saved, target, rows).items():
            supplied = given.rows[target] if given else None
            assessment, limit = assess(model, own), parsed.get(column)
            futures[column], more = _future(assessment, limit, supplied, alarms, today, saved.dated)
            notes += [note if note.subject else note.about(column) for note in more]
            if len(checked := said[said["point"].isin(own.points)] if len(said) else said):
                checks[column], more = _checked(saved.targets[target], checked, column, saved.dated)
                notes += [note if note.subject else note.about(column) for note in more]
        notes += [note.about(target * (len(saved.targets) > 1)) for note in told + model.cautions()]
    return Outlook(_side_by_side(saved, futures), _side_by_side(saved, checks), notes)


def _by_column(saved: SavedModel, target: str, rows: Rows) -> dict[str, Rows]:
    """A target's rows, by the column of the user's files that they belong in."""
    if not saved.column_a_point:
        return {target: rows}
    return {point: rows.take(own) for point, own in rows.by_point().items()}


def _without_news(model: Model, said: pd.DataFrame) -> list[Note]:
    read = set(said["point"])
    idle = [point for point, own in model.histories().items() if len(own) and point not in read]
    note = Note(
        "The new data has no later readings of {points}, so their forecasts start from the "
        "stored ones. If it should have, check the names in it.",
        points=listing(point or "the point" for point in idle),
    )
    return [note] if idle else []


def _future(
    assessment: Assessment,
    limit: Limit | None,
    supplied: Rows | None,
    alarms: pd.DataFrame,
    today: float,
    dated: bool,
) -> tuple[pd.DataFrame, list[Note]]:
    model, rows, predictions = assessment.model, assessment.rows, assessment.predictions
    table = predictions[["point", "place", "horizon", "predicted", "lower", "upper"]]
    notes = _interval_notes(model, predictions)
    notes += [
        note.about(listing(dict.fromkeys(rows.points[of])))
        for note, of in model.doubts(rows)
        if of.any()
    ]
    if limit:
        passed = passed_already(model, rows, supplied, limit, dated)
        doubts = [*alarm_doubts(alarms, rows, dated), *stray_date_doubts(model, rows, dated)]
        doubts += overdue_doubts(model, rows, limit, today, dated)
        judgement = judge(assessment, limit, passed, doubts)
        table = table.join(judgement.columns())
        notes += [note.about(str(rows.points[marks][0])) for note, marks in passed]
        notes += [judgement.summary(), track_record(limit, _held_out_like(model, table))]
    return table.assign(outside_range=marked_names(assessment.outside, len(rows))), notes


def _held_out_like(model: Model, table: pd.DataFrame) -> pd.DataFrame | None:
    """Each held-out reading of these points once, forecast from as far back as is asked now."""
    held = model.held_out
    if held is None:
        return None
    held = held[held["point"].isin(table["point"]) & held["horizon"].isin(table["horizon"])]
    keys = [name for name in ("point", "position", "place") if name in held]
    return held.sort_values("horizon").drop_duplicates(keys, keep="last")


def _checked(
    model: Model, said: pd.DataFrame, column: str, dated: bool
) -> tuple[pd.DataFrame, list[Note]]:
    alarms, notes = abnormal_columns(model, said)
    table = said[["point", "place", "horizon", "measured", "predicted", "lower", "upper"]]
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


def _interval_notes(model: Model, predictions: pd.DataFrame) -> list[Note]:
    if not model.level or model.held_out is None:
        return []
    made = predictions[predictions["predicted"].notna()]
    notes = [too_few_errors(model.level)] if made["upper"].isna().any() else []
    tested = made["point"].map(model.held_out.groupby("point")["horizon"].max())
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
    indexed = {column: table.set_index(keys) for column, table in tables.items()}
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
    return wide
