"""`geoml update`: check new measurements against the model, and store the one that knows them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from geoml.apply.checks import alarm_notes, views, worse_than_promised
from geoml.apply.events import command
from geoml.apply.given import Given, Source, read_measurements, registered
from geoml.data.rows import Rows
from geoml.data.series import show_time
from geoml.messages import InputError, Note, listing
from geoml.models.table.model import WITHOUT_ROWS
from geoml.reading.units import unit_like
from geoml.store import updates
from geoml.store.results import Run
from geoml.tracking.identity import WHOLE_WORKBOOK
from geoml.tracking.ledger import ACCEPTED, HELD, VOID, Entering, Ledger
from geoml.tracking.pairs import with_pairs
from geoml.tracking.saved import SavedModel
from geoml.tracking.screening import REASONS, REPEAT, REWRITE, UNIT, WHAT_IF, other_units
from geoml.tracking.tracker import Tracker

MOST_NAMED = 8  # rows


@dataclass(frozen=True)
class Intake:
    """What one target's tracker made of some rows."""

    tracker: Tracker  # which now knows them
    said: pd.DataFrame  # what it had predicted of each new or corrected measurement
    notes: list[Note]
    summary: Note


def update(run: Path, source: Source, **options: str | None) -> tuple[SavedModel, list[Note]]:
    """The run's own files stay as they are. Rows that the ledger has already change nothing."""
    with updates.updating(run):
        stored = saved = registered(run, updates.load_model(run))
        given, number = read_measurements(saved, source, **options), len(updates.updates(run)) + 1
        saved, intakes = take_all_in(run, saved, given, number)
        notes = [*saved.provenance(), *given.new.notes]
        for name, intake in intakes.items():
            notes += [note.about(name) for note in (*intake.notes, intake.summary)]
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
        standing = updates.updates(run)
        saved = updates.previous_model(run) or _before(run, len(standing))
        updates.take_back(run, saved)
        notes = updates.write_views(run, views(saved))
    time = standing[-1].time.replace("T", " ")
    return saved, [Note("The update or event of {time} is taken back.", time=time), *notes]


def _before(run: Path, number: int) -> SavedModel:
    """Only two models are kept, so for an older one the run's own catches up with the ledger.

    A forecaster follows from its readings alone, so it need only drop the last of them.
    """
    latest = updates.load_model(run)
    forecasts = all(tracker.model.forecasts for tracker in latest.targets.values())
    trained = {} if forecasts else updates.load_model(run, as_trained=True).targets
    trackers = {
        name: trained.get(name, tracker).caught_up(ledger)[0]
        for name, tracker in latest.targets.items()
        if len((ledger := tracker.ledger.before(number)).entries) or name in trained
    }
    return replace(latest, targets=trackers).without_unread()


def _ledgers(saved: SavedModel) -> list[Ledger]:
    return [tracker.ledger for tracker in saved.targets.values()]


def take_all_in(
    run: Path, saved: SavedModel, given: Given, number: int, stores: bool = True
) -> tuple[SavedModel, dict[str, Intake]]:
    """The model that knows some rows, and what each target that has any made of them."""
    saved = saved.with_instruments(given.instruments)
    names = [name for name, rows in given.rows.items() if len(rows)]
    intakes = {name: take_in(run, saved, name, given, number, stores) for name in names}
    trackers = saved.targets | {name: intake.tracker for name, intake in intakes.items()}
    return with_pairs(replace(saved, targets=trackers), number).without_unread(), intakes


def take_in(
    run: Path, saved: SavedModel, target: str, given: Given, number: int, stores: bool
) -> Intake:
    """Screen the rows, enter them in the ledger as update `number`, and learn from them.

    No event can be about the new rows unless the caller `stores` the result.
    """
    old, rows = saved.targets[target], given.measurements(saved, target)
    if not old.has_rows:
        raise InputError(WITHOUT_ROWS)
    entering = old.entered(rows, given.origins(rows), number, saved.layout.id)
    tracker, said = old.caught_up(entering.ledger)
    entries = tracker.ledger.entries
    brought = entries[(entries["update"] == number) & (entries["given"].notna() | entries["coded"])]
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
    said = said[said["position"].isin(brought["case"])] if len(said) else said
    return Intake(tracker, said, notes, summary)


def _where(tracker: Tracker, entries: pd.DataFrame) -> list[str]:
    """Some entries as a user would name them."""
    return [
        f"row {row}"
        if tracker.ledger.axis == "cases"
        else " at ".join(filter(None, [point, show_time(place, tracker.ledger.dated)]))
        for point, place, row in entries[["point", "place", "row"]].to_numpy()
    ]


def _corrections(tracker: Tracker, corrected: pd.DataFrame, before: pd.Series) -> Iterator[Note]:
    changes = [
        f"{where} ({f'{old:g} → {new:g}' if old == old != new else 'inputs'})"
        for where, old, new in zip(
            _where(tracker, corrected), before, corrected["given"], strict=True
        )
    ]
    if changes:
        yield Note(
            "{count} rows were corrected, and replace the stored ones: {rows}.",
            count=len(changes),
            rows=listing(changes, MOST_NAMED),
        )


def _held(
    run: Path, saved: SavedModel, target: str, tracker: Tracker, number: int, stores: bool
) -> Iterator[Note]:
    held = tracker.ledger.standing.query(f"state == '{HELD}' and added == {number}")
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
        elif reason in (UNIT, REWRITE) or saved.axis == "cases":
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
    old = saved.targets[target]
    for name, _, factor in (
        other_units(rows, old.known, old.model) if any(entries["reason"] == UNIT) else ()
    ):
        unit = saved.layout.trained(name or target).unit or saved.layout.units.get(name or target)
        note = Note(
            "'{column}' is about {factor:g} times its usual size.",
            column=name or target,
            factor=factor,
        )
        yield note
        if unit and (likely := unit_like(unit, 1 / factor)):
            yield Note("Is it in {likely}, and not in {unit}?", likely=likely, unit=unit)


def _new_points(old: Tracker, tracker: Tracker) -> Iterator[Note]:
    added = set(tracker.ledger.entries["point"].unique()) - set(
        old.ledger.entries["point"].unique()
    )
    if added and tracker.ledger.axis == "time":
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
    """A file that repeats most of a point's readings is its workbook, and should have them all."""
    stored = tracker.ledger.standing.dropna(subset="given")
    if tracker.ledger.axis != "time" or not entering.known:
        return
    in_file = stored["case"].isin(entering.cases)
    first = stored["place"].where(in_file).groupby(stored["point"]).transform("min")
    expected = stored[
        ((stored["place"] >= first) | (stored["state"] == HELD)) & (stored["update"] < number)
    ]
    is_there = in_file[expected.index]
    is_whole = is_there.groupby(expected["point"]).transform("mean") >= WHOLE_WORKBOOK
    if len(gone := expected[is_whole & ~is_there]):
        names = np.char.add(_where(tracker, gone), [f" ({value:g})" for value in gone["given"]])
        yield Note(
            "This file no longer has {readings}. They still count. To remove one: {command}",
            readings=listing(names, MOST_NAMED),
            command=command(run, saved, VOID, target, *gone[["point", "place"]].iloc[0]),
        )
