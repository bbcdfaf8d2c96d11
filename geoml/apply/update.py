"""`geoml update`: check new measurements against the model, and store the one that knows them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from geoml.apply.checks import alarm_notes, views, worse_than_promised
from geoml.apply.events import command
from geoml.apply.new_data import NewData, Source, read_measurements, registered
from geoml.data.rows import Rows
from geoml.data.series import show_time
from geoml.messages import InputError, Note, listing
from geoml.models.table.model import WITHOUT_ROWS
from geoml.reading.units import unit_like
from geoml.store import updates
from geoml.store.results import Run
from geoml.tracking.identity import WHOLE_WORKBOOK
from geoml.tracking.ledger import ACCEPTED, HELD, VOID, Entering, Ledger, has_reading
from geoml.tracking.pairs import with_pairs
from geoml.tracking.saved import SavedModel
from geoml.tracking.screening import (
    MISDATED,
    OTHER_CASE,
    OUTDATED,
    REASONS,
    REPEAT,
    REWRITE,
    UNDATED,
    UNIT,
    WHAT_IF,
    other_units,
)
from geoml.tracking.tracker import Tracker

MOST_NAMED = 8  # rows


@dataclass(frozen=True)
class TargetUpdate:
    """The result of giving new rows to one target's tracker."""

    tracker: Tracker  # after learning them
    predictions: pd.DataFrame  # of each new or corrected measurement, made before it was learned
    notes: list[Note]
    summary: Note


def update(run: Path, source: Source, **options: str | None) -> tuple[SavedModel, list[Note]]:
    """Learn from new rows, and store the result beside the run's own files.

    Rows that the ledger already has change nothing.
    """
    with updates.updating(run):
        stored = saved = registered(run, updates.load_model(run))
        given, number = read_measurements(saved, source, **options), len(updates.updates(run)) + 1
        saved, results = apply_update(run, saved, given, number)
        notes = [*saved.provenance(), *given.new.notes]
        for name, result in results.items():
            notes += [note.about(name) for note in (*result.notes, result.summary)]
        if _ledgers(saved) == _ledgers(stored):
            unchanged = Note("Nothing is new, so the model stays as it is.")
            return saved, [*notes, unchanged, *updates.write_views(run, views(saved))]
        updates.commit(run, saved, None if isinstance(source, pd.DataFrame) else Path(source))
        for name, tracker in saved.targets.items():
            notes += alarm_notes(tracker.ledger, number, name)
        notes += [
            *updates.write_views(run, views(saved)),
            *worse_than_promised(Run.open(run), saved),
        ]
    done = Note("The model is updated. Its checks are in {path}", path=str(run / updates.CHECKS))
    return saved, [*notes, done]


def undo(run: Path) -> tuple[SavedModel, list[Note]]:
    """Take the last update or event back."""
    with updates.updating(run):
        listed = updates.updates(run)
        saved = updates.previous_model(run) or _model_before(run, len(listed))
        updates.take_back(run, saved)
        notes = updates.write_views(run, views(saved))
    time = listed[-1].time.replace("T", " ")
    return saved, [Note("The update or event of {time} is taken back.", time=time), *notes]


def _model_before(run: Path, number: int) -> SavedModel:
    """Rebuild the model as it was before an update, since only the last two are stored.

    The model that the run trained learns the earlier ledger, unless the latest one can unlearn.
    """
    latest = updates.load_model(run)
    unlearns = all(tracker.model.unlearns for tracker in latest.targets.values())
    trained = {} if unlearns else updates.load_model(run, as_trained=True).targets
    trackers = {
        name: trained.get(name, tracker).caught_up(ledger)[0]
        for name, tracker in latest.targets.items()
        if len((ledger := tracker.ledger.before(number)).entries) or name in trained
    }
    return replace(latest, targets=trackers).without_unread()


def _ledgers(saved: SavedModel) -> list[Ledger]:
    return [tracker.ledger for tracker in saved.targets.values()]


def apply_update(
    run: Path, saved: SavedModel, given: NewData, number: int, stores: bool = True
) -> tuple[SavedModel, dict[str, TargetUpdate]]:
    """Give new rows to every target. Return the new model, and each target's result."""
    saved = saved.with_instruments(given.instruments)
    names = [name for name, rows in given.rows.items() if len(rows)]
    results = {name: _update_target(run, saved, name, given, number, stores) for name in names}
    trackers = saved.targets | {name: result.tracker for name, result in results.items()}
    return with_pairs(replace(saved, targets=trackers), number).without_unread(), results


def _update_target(
    run: Path, saved: SavedModel, target: str, given: NewData, number: int, stores: bool
) -> TargetUpdate:
    """Screen the rows, enter them in the ledger as update `number`, and learn from them.

    The notes suggest events only if the caller `stores` the result.
    """
    old, rows = saved.targets[target], given.measurements(saved, target)
    if not old.has_rows:
        raise InputError(WITHOUT_ROWS)
    entering = old.entered(rows, given.origins(rows), number, saved.layout.id)
    tracker, predictions = old.caught_up(entering.ledger)
    entries = tracker.ledger.entries
    brought = entries[(entries["update"] == number) & has_reading(entries)]
    new = brought[(brought["state"] == ACCEPTED) & ~brought["corrected"]]
    # Where a file no longer has the larger of two values, the other one corrects it.
    was, now = old.ledger.counted.set_index("case")["given"], tracker.ledger.readings
    is_promoted = (now["added"] < number) & ~now.index.isin(old.ledger.counted.index)
    promoted = now[is_promoted & now["case"].isin(was.index)]
    corrected = pd.concat([entries[(entries["added"] == number) & entries["corrected"]], promoted])
    summary = Note(
        "{new} new measurements, {outside} of them outside their intervals; {corrected} "
        "corrected; {held} held; {known} known already.",
        new=len(new),
        outside=len(new.query("measured < lower or measured > upper")),
        corrected=int(brought["corrected"].sum()) + len(promoted),
        held=int((brought["state"] == HELD).sum()),
        known=entering.known,
    )
    notes = [
        *_corrections(tracker, corrected, corrected["case"].map(was)),
        *_held(run, saved, target, tracker, number, stores),
        *_likely_units(saved, target, rows, entries),
        *_new_points(old, tracker),
        *_unchecked(tracker, new),
        *_vanished(run, saved, target, tracker, entering, number),
    ]
    predictions = predictions[predictions["position"].isin(brought["case"])]
    return TargetUpdate(tracker, predictions, notes, summary)


def _where(tracker: Tracker, entries: pd.DataFrame) -> list[str]:
    """Name some entries for the user: by point and time, or else by row number."""
    return [
        f"row {row}"
        if tracker.ledger.axis == "cases"
        else " in ".join(filter(None, [point, f"row {row}"]))
        if np.isnan(place)
        else " at ".join(filter(None, [point, show_time(place, tracker.ledger.dated)]))
        for point, place, row in entries[["point", "place", "row"]].to_numpy()
    ]


def _corrections(tracker: Tracker, corrected: pd.DataFrame, before: pd.Series) -> Iterator[Note]:
    def shown(value: float) -> str:
        return tracker.model.classes[int(value)] if tracker.model.classes else f"{value:g}"

    changes = []
    for where, old, new in zip(_where(tracker, corrected), before, corrected["given"], strict=True):
        change = "inputs" if pd.isna(old) or old == new else f"{shown(old)} → {shown(new)}"
        changes.append(f"{where} ({change})")
    if changes:
        yield Note(
            "{count} rows were corrected, and replace the stored ones: {rows}.",
            count=len(changes),
            rows=listing(changes, MOST_NAMED),
        )


def _held(
    run: Path, saved: SavedModel, target: str, tracker: Tracker, number: int, stores: bool
) -> Iterator[Note]:
    held = tracker.ledger.in_force.query(f"state == '{HELD}' and added == {number}")
    for reason, own in held.groupby("reason"):
        rows = listing(_where(tracker, own), MOST_NAMED)
        yield Note(
            "{count} rows are held, and teach the model nothing, because {why}: {rows}.",
            count=len(own),
            why=REASONS[str(reason)],
            rows=rows,
        )
        if reason == WHAT_IF:
            yield Note("Give what-if rows to `geoml predict`.")
        elif reason == OUTDATED:
            yield Note(
                "If this file is an old one, give the current one again. If its values are right, "
                "take this update back, void their corrections, and give it again."
            )
        elif reason == OTHER_CASE and saved.axis != "cases":
            yield Note("Correct its number. If the stored ring is the wrong one, void that first.")
        elif reason == REWRITE:
            yield Note(
                "If they are true, take back or void the old values, and give these again. If the "
                "whole record has changed, run the config again: a new run starts without "
                "unanswered alarms."
            )
        elif reason == UNIT or saved.axis == "cases":
            yield Note("Correct them and give them again. If they are true, run the config again.")
        elif stores and reason != REPEAT:
            point, place = own[["point", "place"]].iloc[0]
            settles = command(run, saved, VOID, target, point, place)
            yield Note(
                "Give them again as they should be, or void each: {command}", command=settles
            )


def _likely_units(
    saved: SavedModel, target: str, rows: Rows, entries: pd.DataFrame
) -> Iterator[Note]:
    """Say by how much each column that seems to be in another unit is off."""
    if not any(entries["reason"] == UNIT):
        return
    old = saved.targets[target]
    for name, _, factor in other_units(rows, old.known, old.model):
        unit = saved.layout.trained(name or target).unit or saved.layout.units.get(name or target)
        yield Note(
            "'{column}' is about {factor:g} times its usual size.",
            column=name or target,
            factor=factor,
        )
        if unit and (likely := unit_like(unit, 1 / factor)):
            yield Note("Is it in {likely}, and not in {unit}?", likely=likely, unit=unit)


def _new_points(old: Tracker, tracker: Tracker) -> Iterator[Note]:
    before, now = (set(each.ledger.entries["point"].unique()) for each in (old, tracker))
    if (added := now - before) and tracker.ledger.axis == "time":
        yield Note(
            "New points: {points}. If one is a known point under another name, correct it, "
            "and take back any update that has stored it.",
            points=listing(sorted(added)),
        )


def _unchecked(tracker: Tracker, new: pd.DataFrame) -> Iterator[Note]:
    if (count := int(new["predicted"].isna().sum())) and (inputs := tracker.model.inputs()):
        yield Note(
            "{count} readings are stored but not checked: they lack a recent record of "
            "{inputs}, or a model of their point.",
            count=count,
            inputs=listing(inputs),
        )


def _vanished(
    run: Path, saved: SavedModel, target: str, tracker: Tracker, entering: Entering, number: int
) -> Iterator[Note]:
    """Warn of stored readings that the file no longer has.

    A file that repeats most of a point's readings is its workbook, and should have them all.
    """
    stored = tracker.ledger.in_force.dropna(subset="given")
    if tracker.ledger.axis != "time" or not entering.known:
        return
    in_file = stored["case"].isin(entering.cases)
    first = stored["place"].where(in_file).groupby(stored["point"]).transform("min")
    is_misdated = stored["reason"].isin([*MISDATED, UNDATED])
    expected = stored[((stored["place"] >= first) | is_misdated) & (stored["update"] < number)]
    is_there = in_file[expected.index]
    is_whole = is_there.groupby(expected["point"]).transform("mean") >= WHOLE_WORKBOOK
    if len(gone := expected[is_whole & ~is_there]):
        names = np.char.add(_where(tracker, gone), [f" ({value:g})" for value in gone["given"]])
        yield Note(
            "This file no longer has {readings}. They still count. To remove one: {command}",
            readings=listing(names, MOST_NAMED),
            command=command(run, saved, VOID, target, *gone[["point", "place"]].iloc[0]),
        )
