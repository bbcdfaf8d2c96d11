"""The ledger as a user sees it: checks.csv, events.csv, and what to say of new alarms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from geoml.apply.broken_band import MANY, too_many
from geoml.data.instruments import AT
from geoml.data.series import as_times, show_time
from geoml.messages import Note, listing
from geoml.models.table.model import class_labels
from geoml.store.results import Run
from geoml.store.updates import CHECKS, EVENTS
from geoml.tracking.ledger import Ledger, has_reading
from geoml.tracking.saved import SavedModel
from geoml.tracking.screening import REASONS
from geoml.tracking.tracker import Tracker

SETTLED = {
    "spike": "the jump before was a single bad reading",
    "step": "the jump before has lasted",
}
GOING_ON = {
    "jump": "still off its prediction",
    "drift": "still moving",
    "accelerating": "still accelerating",
    "stuck": "still stuck",
}
MOST_TOLD = 12  # alarms of one target that are shown in the terminal
FEWEST_TOGETHER = 3  # points that count as moving together, unless the site has fewer
# Recent errors are clearly worse at this multiple of the promised one, if they are also so many
# standard errors above it. The size of an error varies by about as much as its own mean.
CLEARLY_WORSE, STANDARD_ERRORS = 1.5, 3


def views(saved: SavedModel) -> dict[str, pd.DataFrame]:
    """The files that show the ledger, by name."""
    return {CHECKS: checks_table(saved), EVENTS: events_table(saved)}


def checks_table(saved: SavedModel) -> pd.DataFrame:
    """Every measurement that an update brought, in order of update."""
    return _joined_by_update({name: _checks(tracker) for name, tracker in saved.targets.items()})


def events_table(saved: SavedModel) -> pd.DataFrame:
    tables = {}
    for name, tracker in saved.targets.items():
        events = tracker.ledger.events
        if saved.layout.depth:  # an event at all the depths of a profile is listed once
            whole = events.assign(point=[saved.layout.instrument_at(p)[0] for p in events["point"]])
            keys = ["update", "event", "point", "place"]
            several = whole.duplicated(keys, keep=False)
            events = events.mask(several, whole.assign(value=np.nan))[~whole.duplicated(keys)]
        shown = events[["event", "value", "by", "note", "signed", "update"]]
        tables[name] = _point_and_place(tracker.ledger, events).join(shown)
    return _joined_by_update(tables)


def _joined_by_update(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Join the targets' tables, in order of update."""
    table = pd.concat(tables, names=["target", None]).reset_index("target")
    return table.sort_values("update", kind="stable", ignore_index=True).drop(columns="update")


def _point_and_place(ledger: Ledger, rows: pd.DataFrame) -> pd.DataFrame:
    place = as_times(rows["place"].to_numpy(float), ledger.dated)
    return rows[["point"]].assign(**{"along" if ledger.axis == "position" else "time": place})


def _checks(tracker: Tracker) -> pd.DataFrame:
    ledger, classes = tracker.ledger, tracker.model.classes
    own = ledger.entries
    own = own[(own["update"] > 0) & has_reading(own)]
    if not own["case"].is_unique:
        # An entry that only filled in blank inputs is the same measurement as the one before it.
        own = own.drop_duplicates(["case", "update", "given"], keep="last")
    table = _point_and_place(ledger, own)
    for name in ("measured", "predicted", "lower", "upper"):
        table[name] = class_labels(own[name].to_numpy(), classes) if classes else own[name]
    goes_on = (own["alarm"] != "") & ~own["raised"]
    settled = ledger.readings.groupby("point")["outcome"].shift().map(SETTLED).reindex(own.index)
    note = settled.fillna("").mask(goes_on, own["alarm"].map(GOING_ON))
    note = note.mask(own["corrected"], "corrected")
    return table.assign(
        alarm=own["alarm"].mask(goes_on, ""),
        size=own["size"],
        since=as_times(own["since"].to_numpy(), ledger.dated),
        note=own["reason"].map({key: str(why) for key, why in REASONS.items()}).fillna(note),
        state=own["state"],
        update=own["update"],
    )


def alarm_note(row: Mapping[Any, Any], dated: bool) -> Note:
    """What the alarm of one entry means, with its size and since when."""
    size, since = float(row["size"]), show_time(row["since"], dated)
    match row["alarm"], row["outcome"]:
        case "stuck", _:
            return Note("stuck: {count} equal readings since {since}", count=int(size), since=since)
        case "accelerating", _:
            return Note(
                "accelerating since {since}, now at a rate of {size:+.3g}", size=size, since=since
            )
        case "drift", _:
            return Note("the point is moving: {size:+.3g} since {since}", size=size, since=since)
        case _, "spike":
            return Note(
                "a single bad reading at {since}, {size:+.3g} off; the next came back",
                size=size,
                since=since,
            )
        case _, "step":
            return Note("a lasting step of {size:+.3g} since {since}", size=size, since=since)
    return Note(
        "a jump of {size:+.3g} at {since}; the next reading will show whether it lasts",
        size=size,
        since=since,
    )


def alarm_notes(ledger: Ledger, update: int, name: str) -> list[Note]:
    """Report the alarms that an update raises, and the outcome of earlier jumps that it shows.

    An alarm that continues over several readings is reported once, as it stands at the last.
    """
    alarms, dated = ledger.readings, ledger.dated
    new = alarms[alarms["update"] == update]
    if ledger.axis != "time":
        count = int(new["raised"].sum())
        far = Note("{count} measurements lie far outside their intervals.", count=count)
        return [far.about(name)] if count else []
    first_new = alarms["point"].map(new.groupby("point")["place"].min())
    is_settled_now = alarms.groupby("point")["place"].shift(-1) == first_new
    is_news = (alarms["place"] >= first_new) | (is_settled_now & (alarms["alarm"] == "jump"))
    raised = alarms[is_news & (alarms["alarm"] != "")]
    events = raised[["point", "alarm", "since"]].replace({"alarm": {"drift": "jump"}})
    told = raised[~events.duplicated(keep="last")]  # a drift may have begun as a jump
    # The depths of a profile move as one, so only the largest alarm of each kind is reported.
    told = told.sort_values("size", key=abs, ascending=False)
    sorts = told[["alarm", "place"]].assign(name=[point.split(AT)[0] for point in told["point"]])
    told = told[~sorts.duplicated()]
    told = told.sort_values(["place", "point"], ascending=[False, True])
    notes = [
        alarm_note(row, dated).about(row["point"] or name)
        for row in told.head(MOST_TOLD).to_dict("records")
    ]
    if len(rest := told[MOST_TOLD:]):
        points = listing(point or name for point in rest["point"].unique())
        notes.append(Note("{count} more alarms, at {points}.", count=len(rest), points=points))
    return _moved_together(told, alarms["point"].nunique(), dated) + notes


def _moved_together(alarms: pd.DataFrame, points: int, dated: bool) -> list[Note]:
    fewest = max(2, min(FEWEST_TOGETHER, points))
    shared = alarms[(alarms["together"] + 1 >= fewest) & (alarms["alarm"] != "stuck")]
    shared = shared[shared["alarm"] != "accelerating"]  # its size is a rate, and it has drifted
    groups = shared.groupby([shared["place"] // 1, "alarm", shared["size"] > 0], sort=False)
    return [
        Note(
            "{points} moved together at {time}, by about {size:+.3g}. If they are read from one "
            "benchmark, check it; if it is sound, the whole area has moved.",
            points=listing(own["point"].unique()),
            time=show_time(own["place"].min(), dated),
            size=float(own["size"].median()),
        )
        for _, own in groups
        if own["point"].nunique() >= fewest and own["raised"].any()
    ][:MOST_TOLD]


def worse_than_promised(run: Run, saved: SavedModel) -> list[Note]:
    """For each target, a warning if its latest checks are clearly worse than the run's scores."""
    summary, notes = run.table_if_any("summary"), []
    for target, tracker in saved.targets.items() if len(summary) else ():
        scores = summary[(summary["role"] == "main") & (summary["target"] == target)]
        scores = scores[(scores["point"] == "") & (scores["class"] == "")]
        promised = scores.sort_values("horizon").groupby("metric")["mean"].first()
        own = tracker.ledger.errors.join(tracker.ledger.entries[["update", "alarm"]])
        own = own[["point", "measured", "predicted", "alarm"]][own["update"] > 0]
        # A jump has its own alarm. It would swamp the mean, as would the reading after it.
        if saved.axis == "time":
            own = own[(own["alarm"] != "jump") & (own.groupby("point")["alarm"].shift() != "jump")]
        recent = own.groupby("point").tail(MANY)
        compare = _more_wrong_classes if tracker.model.classes else _larger_errors
        if len(recent) and len(promised):
            notes += [note.about(target) for note in compare(recent, promised)]
    return notes


def _larger_errors(recent: pd.DataFrame, promised: pd.Series) -> list[Note]:
    error = float((recent["measured"] - recent["predicted"]).abs().mean())
    bar = max(CLEARLY_WORSE, 1 + STANDARD_ERRORS / np.sqrt(min(len(recent), MANY)))
    note = Note(
        "Recent errors are clearly worse than the run promised: a mean of {error:.3g} over the "
        "last {count} checks, against {promised:.3g}. Look for what has changed.",
        error=error,
        count=len(recent),
        promised=float(promised["mae"]),
    )
    return [note] if error > bar * promised["mae"] else []


def _more_wrong_classes(recent: pd.DataFrame, promised: pd.Series) -> list[Note]:
    wrong = int((recent["measured"] != recent["predicted"]).sum())
    note = Note(
        "Recent errors are clearly worse than the run promised: {wrong} of the last {count} "
        "classes were wrong, against {promised:.0%}. Look for what has changed.",
        wrong=wrong,
        count=len(recent),
        promised=1 - float(promised["accuracy"]),
    )
    right = float(np.clip(promised["accuracy"], 0.01, 0.99))
    return [note] if too_many(wrong, len(recent), right) else []
