"""A run's latest model, as `geoml.load` returns it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import pandas as pd

from geoml.apply.advice.advise import Request, advise
from geoml.apply.events import Event, read_events, record_events
from geoml.apply.forecast import Reach, outlook
from geoml.apply.new_data import Source
from geoml.apply.predict import predict
from geoml.apply.status.period import period_start, with_period
from geoml.apply.status.site import site_status, status_table
from geoml.apply.status.triggers import Options
from geoml.apply.suggest import Goal, TestRequest, suggest
from geoml.apply.update import undo, update
from geoml.config.triggers import trigger_texts
from geoml.messages import InputError, Note
from geoml.tracking.saved import SavedModel

Limits = str | float | Sequence[str | float]  # as --limit takes them


@dataclass(frozen=True)
class LoadedModel:
    """Each method does what the command of its name does.

    Rows are a data frame or the path of a file. What the command would print is in the
    `attrs["notes"]` of the table that comes back.
    """

    run: Path
    saved: SavedModel = field(repr=False)
    notes: tuple[str, ...] = ()  # of the update that it came from

    def predict(
        self,
        rows: Source,
        limits: Limits = (),
        explain: bool = False,
        quantile: float | str | Sequence[float | str] = (),
    ) -> pd.DataFrame:
        """The rows, followed by predictions, intervals and flags."""
        shares = _as_texts(quantile)
        table, notes = predict(self.run, self.saved, rows, _as_texts(limits), explain, shares)
        return _with_notes(table, notes, like=rows)

    def forecast(
        self,
        steps: int | None = None,
        until: str | None = None,
        data: Source | None = None,
        limits: Limits = (),
    ) -> pd.DataFrame:
        """Dated future values of every point; `data` holds later readings and future drivers."""
        found = outlook(self.run, self.saved, Reach(steps, until), data, _as_texts(limits))
        return _with_notes(found.future, found.notes)

    def status(
        self,
        amber: Limits = (),
        red: Limits = (),
        amber_rate: Limits = (),
        red_rate: Limits = (),
        triggers: Source | None = None,
        as_of: str | float | date | None = None,
        since: str | float | date | None = None,
        orange: Limits = (),
        orange_rate: Limits = (),
    ) -> pd.DataFrame:
        """A row for each point and target, the worst first."""
        values = {"amber": amber, "red": red, "amber_rate": amber_rate, "red_rate": red_rate}
        values |= {"orange": orange, "orange_rate": orange_rate}
        given = {level: own for level, own in values.items() if trigger_texts(own)}
        moment = None if as_of is None else str(as_of)
        site = site_status(self.run, self.saved, Options(given, triggers), moment)
        table = with_period(status_table(site), site, period_start(site, since))
        return _with_notes(table, [*self.saved.provenance(), *site.assumptions, *site.notes])

    def advise(
        self,
        rows: Source,
        vary: str | Sequence[str],
        limits: Limits,
        confidence: float = 0.9,
        minimise: str | None = None,
    ) -> pd.DataFrame:
        """The rows, followed by the settings of the `vary` inputs that meet every limit."""
        request = Request(_as_texts(vary), _as_texts(limits), confidence, minimise)
        return _with_notes(*advise(self.run, self.saved, rows, request), like=rows)

    def suggest(
        self,
        count: int,
        candidates: Source | None = None,
        goal: Goal | None = None,
        limits: Limits = (),
        vary: str | Sequence[str] = (),
        target: str | None = None,
    ) -> pd.DataFrame:
        """The next tests in order. Those from a frame of candidates keep their index."""
        request = TestRequest(count, goal, _as_texts(limits), target)
        return _with_notes(*suggest(self.saved, request, candidates, _as_texts(vary)))

    def update(self, rows: Source) -> "LoadedModel":
        """Store the model that knows these measurements too, and return it."""
        saved, notes = update(self.run, rows)
        return LoadedModel(self.run, saved, tuple(map(str, notes)))

    def event(
        self,
        event: str = "",
        point: str | Sequence[str] = (),
        at: str | float | date | None = None,
        by: str = "",
        note: str = "",
        target: str = "",
        file: Source | None = None,
    ) -> "LoadedModel":
        """Store an event at some points, or those of a table, and return the model after it."""
        time = "" if at is None else str(at)
        typed = [Event(event, each, by, time, note, target) for each in _as_texts(point)]
        if bool(typed) == (file is not None):
            raise InputError("give an event with its --point and --by, or else a --file of events.")
        saved, notes = record_events(self.run, typed if file is None else read_events(file))
        return LoadedModel(self.run, saved, tuple(map(str, notes)))

    def undo(self) -> "LoadedModel":
        """Take the last update or event back, and return the model as it was before."""
        saved, notes = undo(self.run)
        return LoadedModel(self.run, saved, tuple(map(str, notes)))


def _as_texts(limits: Limits) -> list[str]:
    return [str(limits)] if isinstance(limits, str | int | float) else list(map(str, limits))


def _with_notes(table: pd.DataFrame, notes: list[Note], like: Source | None = None) -> pd.DataFrame:
    if isinstance(like, pd.DataFrame) and len(like) == len(table):
        table = table.set_axis(like.index)
    table.attrs["notes"] = [str(note) for note in notes]
    return table
