"""Every measurement of one target that was ever given, and the events that people have recorded.

Entries are only ever added. Updates are numbered from 1, and the run's own rows have 0. Each entry
notes which update added, replaced or voided it, so any earlier ledger can be rebuilt.

A case is one thing that is measured: a point on a day, a ring, or a specimen. It has several
entries if it was corrected. An entry is held when screening doubts it: it is kept and reported, but
no model learns from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints, Mask
from geoml.data.drives import driving_order
from geoml.data.rows import Rows
from geoml.models.base import Axis
from geoml.saveable import Saveable
from geoml.tracking.identity import fingerprints
from geoml.tracking.screening import (
    GAP_CODE,
    MISDATED,
    OUTDATED,
    REPEAT,
    STRAY,
    UNDATED,
    lesser_repeats,
    out_of_sequence,
)

ACCEPTED, HELD, REPLACED, VOID = "accepted", "held", "replaced", "void"
REZERO, RETIRE, ACKNOWLEDGE = "rezero", "retire", "acknowledge"
EVENTS = (VOID, REZERO, RETIRE, ACKNOWLEDGE)

# The columns of the entries, each with its value in a new one.
GIVEN = {
    "case": 0,  # the entries of one point and place, or of one case of a table, share a number
    "point": "",
    "place": np.nan,  # the day, or the position along a drive
    "given": np.nan,  # the measurement; NaN in a row that only has inputs
    "coded": False,  # it was a logger's code for a gap
    "source": "",  # the file or sheet
    "row": 0,
    "flag": "",  # why screening held it; empty if it passed
    "corrected": False,  # it overrules a value of an earlier entry
    "update": 0,  # the update that brought the measurement
    "added": 0,  # the one that made this entry, which may only have filled in blank inputs
    "replaced": 0,  # this and `voided` are the update that ended the entry, or 0
    "voided": 0,
}
# These are worked out from the whole ledger. `measured` is `given`, corrected for any new zero.
SETTLED = {"state": ACCEPTED, "reason": "", "measured": np.nan}
# The prediction that was made before the measurement was known. `order` numbers the predictions as
# they were made. Classes add `score_0`, `score_1` and so on.
PREDICTION = dict.fromkeys(["predicted", "lower", "upper", "scale", "baseline", "order"], np.nan)
PREDICTION_COLUMNS = f"^({'|'.join(PREDICTION)}|score_.*)$"
ALARMS = {
    "alarm": "",
    "raised": False,
    "size": np.nan,
    "since": np.nan,
    "outcome": "",
    "together": 0,
}
EVENT = {
    "update": 0,
    "event": "",
    "point": "",
    "place": np.nan,
    "value": np.nan,
    "datum": 0.0,  # of a new zero: the point's initial value, in the unit of its movement
    "by": "",
    "note": "",
    "signed": "",
    "typed": "",  # the row of a table of events that it came from
}


@dataclass(frozen=True)
class Entering:
    """The result of entering some rows in a ledger."""

    ledger: "Ledger"
    known: int  # how many of the measurements the ledger already had
    cases: Ints  # of all the rows that had a measurement


@dataclass(frozen=True, eq=False, repr=False)
class Ledger(Saveable, saved_as="Ledger"):
    axis: Axis
    dated: bool  # its places are dates, counted in days since 1970
    entries: pd.DataFrame
    inputs: pd.DataFrame  # the user's other columns, with a row for each entry
    events: pd.DataFrame = field(default_factory=lambda: pd.DataFrame([EVENT])[:0])

    @classmethod
    def of(
        cls, axis: Axis, dated: bool, rows: Rows, origins: pd.DataFrame, classes: int = 0
    ) -> Self:
        """The ledger of a run's own rows. `origins` has the `source` and `row` of each."""
        scores = {f"score_{k}": np.nan for k in range(classes)}
        entries = _entries(rows, rows.frame.index.to_numpy(), origins)
        entries = entries.assign(**SETTLED | PREDICTION | scores | ALARMS).assign(
            measured=rows.measured
        )
        return cls(axis, dated and axis != "position", entries, rows.frame.reset_index(drop=True))

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The entries that a model learns from, in the order in which it learns them.

        Only the columns that identify and give the measurement are kept. A row with a gap code is
        included for the sake of its inputs.
        """
        entries = self.entries
        counts = entries["state"].isin([ACCEPTED]) | entries["reason"].isin([GAP_CODE])
        own = entries[["case", "point", "place", "given", "measured"]]
        rows = np.flatnonzero(counts)[np.argsort(own["case"].to_numpy()[counts], kind="stable")]
        if self.axis == "position":
            rows = rows[driving_order(own.take(rows), "place", "point")]
        elif self._is_placed:
            points = pd.factorize(np.asarray(own["point"]), sort=True)[0]
            rows = rows[np.lexsort([own["place"].to_numpy()[rows], points[rows]])]
        return own.take(rows)

    @cached_property
    def known(self) -> Rows:
        """The counted entries with their inputs, as rows that are indexed by case."""
        own = self.counted
        frame = self.inputs.loc[own.index].set_axis(own["case"].to_numpy())
        places = own["place"].to_numpy() if self._is_placed else None
        return Rows(frame, own["measured"].to_numpy(), own["point"].to_numpy(object), places)

    @cached_property
    def readings(self) -> pd.DataFrame:
        """The accepted entries that have a measurement."""
        return self.entries.take(self.counted.index[self.counted["measured"].notna()])

    @cached_property
    def checks(self) -> pd.DataFrame:
        """The readings that were predicted before they were known, in order of prediction."""
        return self.entries.take(self._checked)

    @property
    def errors(self) -> pd.DataFrame:
        """The checks, with only the columns that a band needs. This is quicker than `checks`."""
        needed = f"^(case|point|place|measured)$|{PREDICTION_COLUMNS}"
        return self.entries.filter(regex=needed).take(self._checked)

    @cached_property
    def in_force(self) -> pd.DataFrame:
        """The entries that are neither replaced nor void."""
        return self.entries[self.entries["state"].isin([ACCEPTED, HELD])]

    @cached_property
    def waiting(self) -> pd.DataFrame:
        """The held measurements that wait for a person to decide on them.

        A later accepted reading of the point ends the wait, unless the held one's date is in doubt.
        On a drive each ring is a point of its own, so it always waits. The run's own rows without a
        date do not wait, since a workbook often has working figures under its readings.
        """
        held = self.in_force[self.in_force["state"] == HELD]
        held = held[has_reading(held) & ~held["reason"].isin([REPEAT, OUTDATED])]
        held = held[(held["reason"] != UNDATED) | (held["update"] > 0)]
        if not len(held) or self.axis != "time":
            return held[:0] if self.axis == "cases" else held
        latest = held["point"].map(self.readings.groupby("point")["place"].max())
        return held[held["reason"].isin(MISDATED) | ~(held["place"] < latest)]

    @cached_property
    def blocked(self) -> set[str]:
        """The drives that have a held ring at or ahead of their last accepted ring."""
        rings = self.readings.groupby("point")["place"].agg(["first", "last"])
        held = self.waiting.join(rings, on="point")
        is_behind = (held["place"] - held["last"]) * (held["last"] - held["first"]) < 0
        return set(held["point"][~is_behind])

    def answered(self, entries: pd.DataFrame, event: str) -> Mask:
        """Mark the entries that an event of this kind covers, and that were known before it."""
        answers = self.events[self.events["event"] == event][["point", "update", "place"]]
        pairs = entries[list(answers)].reset_index().merge(answers, on="point", suffixes=("", "_"))
        # An answer covers a point's readings up to its time, but on a drive only its own ring.
        misses = np.greater if self.axis == "time" else np.not_equal
        is_covered = (pairs["update"] < pairs["update_"]) & ~misses(pairs["place"], pairs["place_"])
        return entries.index.isin(pairs["index"][is_covered])

    def outdated(self, rows: Rows, cases: Ints) -> Mask:
        """Mark the rows whose value came before the one that now counts, as an old file's does.

        A table of tests has no events to settle the doubt, so there the last file is believed.
        """
        entries = self.entries[["case", "given", "coded", "update", "state"]]
        now = entries.take(self.counted.index).dropna(subset="given")
        is_earlier = entries["update"] < entries["case"].map(now.set_index("case")["update"])
        earlier = entries[is_earlier & entries["given"].notna() & (self.axis != "cases")]
        if earlier.empty:  # as on most days, which saves hashing the whole record
            return np.zeros(len(rows), bool)
        settled = pd.concat([now, entries[entries["state"] == VOID]])
        new = _values(pd.DataFrame({"case": cases, "given": rows.measured, "coded": False}))
        return np.isin(new, _values(earlier)) & ~np.isin(new, _values(settled))

    def entered(
        self, rows: Rows, cases: Ints, flags: NDArray[Any], origins: pd.DataFrame, update: int
    ) -> Entering:
        """Add the rows that bring new information. `flags` has screening's reason to hold each.

        A file's values for a case replace the earlier ones, but a blank cell erases nothing, a held
        row replaces nothing, and a void value is not revived.
        """
        new = _entries(rows, cases, origins).assign(flag=flags, update=update, added=update)
        new = self._without_void_values(new)
        cells = rows.frame.reindex(columns=self.inputs.columns).set_axis(new.index)
        cells = cells.astype(self.inputs.dtypes)
        passes, has_value = new["flag"] == "", new["given"].notna()
        is_read, measured_cases = has_reading(new), cases[passes & has_value]
        # A row is of no use if it is empty, or if another row has the measurement that it lacks.
        wanted = is_read | cells.select_dtypes(exclude="datetime").notna().any(axis=1)
        wanted &= is_read | (new["flag"] != UNDATED)
        wanted &= ~(passes & ~has_value & np.isin(cases, measured_cases))

        # For each row, `old` and `old_cells` hold the entry that now counts for its case, if any.
        current = pd.Series(self.counted.index, self.counted["case"]).reindex(cases).to_numpy()
        old, old_cells = (
            table.reindex(current).set_axis(new.index) for table in (self.entries, self.inputs)
        )
        new, cells = _with_blanks_filled(new, cells, old, old_cells)
        prints = _values(new, cells)
        wanted &= ~pd.Series(prints).where(wanted).duplicated()

        # An entry stays if the file repeats it. The other entries of a changed case are replaced.
        in_force = self.in_force[self.in_force["case"].isin(cases)]
        stored = _values(in_force, self.inputs.loc[in_force.index])
        # An entry that screening held is released when the same row comes again and passes.
        is_released = ~in_force["flag"].isin(["", STRAY]) & np.isin(stored, prints[wanted & passes])
        stays = np.isin(stored, prints[wanted]) & ~is_released
        is_known = np.isin(prints, stored[stays])
        is_new = wanted & ~is_known
        ends = in_force["case"].isin(measured_cases) | in_force.index.isin(current[is_new & passes])

        new, is_same = _with_corrections_marked(new, cells, old, old_cells)
        # A second value beside one that stays corrects nothing.
        new["corrected"] &= ~np.isin(current, in_force.index[stays])
        repeated = is_read & ~new["corrected"] & (is_known | is_same)
        ended = in_force.index[ends & ~stays].union(self._now_dated(new[is_new & passes]))
        ledger = self._changed(new[is_new], cells[is_new], ended, update)
        return Entering(ledger, int(repeated.sum()), cases[is_read])

    def with_events(self, events: Sequence[dict[str, Any]]) -> Self:
        """Record some events. A void names its `entry`, whose inputs still count afterwards."""
        entries, update = self.entries, events[0]["update"]
        voided = [event["entry"] for event in events if "entry" in event]
        added = pd.DataFrame([EVENT | event for event in events], columns=list(EVENT))
        is_voided = entries.index.isin(voided)
        others = self.in_force["case"].drop(voided)
        is_counted = entries.index.isin(self.counted.index)
        inputs_only = entries[is_voided & is_counted & ~entries["case"].isin(others)]
        blank = {"given": np.nan, "coded": False, "corrected": False, "added": update}
        entries = entries.assign(voided=entries["voided"].mask(is_voided, update))
        return replace(
            self,
            entries=pd.concat(
                [entries, inputs_only.assign(**blank | PREDICTION | ALARMS)], ignore_index=True
            ),
            inputs=pd.concat([self.inputs, self.inputs.loc[inputs_only.index]], ignore_index=True),
            events=pd.concat([self.events, added], ignore_index=True),
        )._settled()

    def withdrawn(self, ended: pd.Index, update: int) -> Self:
        """Mark derived entries, such as tilts, as replaced when their source readings are gone."""
        return self._changed(self.entries[:0], self.inputs[:0], ended, update)

    def with_columns(self, columns: pd.DataFrame) -> Self:
        """With new predictions or alarms, which are indexed by the numbers of their entries."""
        entries = self.entries.copy(deep=False)  # pandas copies a column when it is written to
        for name in entries.columns.intersection(columns.columns):
            entries.loc[columns.index, name] = columns[name]
        ledger = replace(self, entries=entries)
        vars(ledger).update(counted=self.counted, known=self.known)  # these stay as they are
        return ledger

    def before(self, update: int) -> Self:
        """Rebuild the ledger as it stood before an update."""
        entries = self.entries[self.entries["added"] < update]
        ends = entries[["replaced", "voided"]]
        entries = entries.assign(**ends.where(ends < update, 0))
        events = self.events[self.events["update"] < update]
        return replace(
            self, entries=entries, inputs=self.inputs[: len(entries)], events=events
        )._settled()

    def until(self, day: float) -> Self:
        """Hide what is dated after a day, unless its date is in doubt. Never save the result."""
        entries = self.entries
        is_later = (entries["place"] > day) & ~entries["reason"].isin(MISDATED)
        entries = entries.assign(state=entries["state"].mask(is_later, REPLACED))
        entries["reason"] = entries["reason"].mask(is_later, "")
        return replace(self, entries=entries, events=self.events[~(self.events["place"] > day)])

    @cached_property
    def _checked(self) -> Ints:
        rows = self.counted.index[self.counted["measured"].notna()].to_numpy()
        # A prediction without an order is only shown: its scale and scores were not kept.
        rows = rows[np.isfinite(self.entries[["predicted", "order"]].to_numpy()[rows]).all(axis=1)]
        return rows[np.argsort(self.entries["order"].to_numpy()[rows], kind="stable")]

    @cached_property
    def _is_placed(self) -> bool:
        return bool(self.entries["place"].notna().any())

    def _without_void_values(self, new: pd.DataFrame) -> pd.DataFrame:
        """Blank the values that a person has voided, so that an old file cannot bring them back."""
        is_void = np.isin(_values(new), _values(self.entries[self.entries["state"] == VOID]))
        return new.assign(given=new["given"].mask(is_void), coded=new["coded"] & ~is_void)

    def _now_dated(self, new: pd.DataFrame) -> pd.Index:
        """The entries without a date whose point and value have come again with one."""
        undated = self.in_force[self.in_force["reason"] == UNDATED]
        old, dated = (fingerprints(own[["point", "given"]]) for own in (undated, new))
        return undated.index[np.isin(old, dated)]

    def _changed(
        self, new: pd.DataFrame, cells: pd.DataFrame, ended: pd.Index, update: int
    ) -> Self:
        """Append the `new` entries with their inputs, and mark the `ended` ones as replaced."""
        if not (len(new) or len(ended)):
            return self
        old = self.entries
        old = old.assign(replaced=old["replaced"].mask(old.index.isin(ended), update))
        return replace(
            self,
            entries=pd.concat([old, new.astype(old.dtypes)], ignore_index=True),
            inputs=pd.concat([self.inputs, cells], ignore_index=True),
        )._settled()

    def _settled(self) -> Self:
        """Work out each entry's state from the whole ledger.

        The result is therefore the same whether readings came in one file or in many.
        """
        entries = self.entries
        stands = ((entries["replaced"] == 0) & (entries["voided"] == 0)).to_numpy()
        reason = np.where(stands, entries["flag"].to_numpy(object), "")
        if self.axis == "time":
            read = stands & (reason == "") & has_reading(entries)
            # The run's own dates are trusted, and so is a date that a person has acknowledged.
            confirmed = self.events.dropna(subset="value").query(f"event == '{ACKNOWLEDGE}'")
            trusted = (entries["added"] == 0) | entries["place"].isin(confirmed["place"])
            astray = out_of_sequence(entries[["point", "place"]][read], trusted[read].to_numpy())
            reason[np.flatnonzero(read)[astray]] = STRAY
        sound = stands & (reason == "")
        reason[np.flatnonzero(sound)[lesser_repeats(entries[["case", "given"]][sound])]] = REPEAT
        reason[stands & (reason == "") & entries["coded"]] = GAP_CODE
        ended = [entries["voided"] > 0, entries["replaced"] > 0, reason != ""]
        codes = np.select(ended, [1, 2, 3], 0)
        state = np.array([ACCEPTED, VOID, REPLACED, HELD], object)[codes]
        measured = self._carried_over(codes == 0)
        return replace(self, entries=entries.assign(state=state, reason=reason, measured=measured))

    def _carried_over(self, accepted: Mask) -> Floats:
        """The measurements, with the movement before each new zero added to those after it.

        The new zero is 0, unless the first reading from it is nearer to the old level than to 0,
        as a level above a datum is. Then that reading is the zero.
        """
        given, places = self.entries["given"].to_numpy(), self.entries["place"].to_numpy()
        measured = given.copy()
        zeros = self.events[self.events["event"] == REZERO].sort_values("place")
        for point, day, datum in zeros[["point", "place", "datum"]].to_numpy():
            own = (self.entries["point"] == point).to_numpy()
            read = np.flatnonzero(own & accepted & np.isfinite(given))
            read = read[np.argsort(places[read])]
            earlier, later = read[places[read] < day], read[places[read] >= day]
            if len(earlier):
                first, last = given[later[0]] if len(later) else -datum, given[earlier[-1]]
                zero = first if abs(first - last) < abs(first + datum) else -datum
                since = own & (places >= day)
                measured[since] = given[since] - zero + measured[earlier[-1]]
        return measured


def has_reading(entries: pd.DataFrame) -> pd.Series:
    """Mark the entries that hold a measurement or a gap code, and not only inputs."""
    return entries["given"].notna() | entries["coded"]


def _entries(rows: Rows, cases: Ints, origins: pd.DataFrame) -> pd.DataFrame:
    coded = np.isnan(rows.measured) & (False if rows.coded is None else rows.coded)
    given = {"case": cases, "given": rows.measured, "coded": coded}
    columns = GIVEN | rows.labels() | given | {k: own.to_numpy() for k, own in origins.items()}
    return pd.DataFrame({name: columns[name] for name in GIVEN})


def _with_blanks_filled(
    new: pd.DataFrame, cells: pd.DataFrame, old: pd.DataFrame, old_cells: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Fill each row's blanks from the file's other rows of its case, then from the old entry."""
    passes = new["flag"] == ""
    cells = cells.fillna(cells[passes].groupby(new["case"][passes]).transform("last"))
    is_blank = passes & new["given"].isna()
    given = new["given"].mask(is_blank, old["given"])
    coded = (new["coded"] | (is_blank & old["coded"].eq(True))) & given.isna()
    return new.assign(given=given, coded=coded), cells.fillna(old_cells)


def _with_corrections_marked(
    new: pd.DataFrame, cells: pd.DataFrame, old: pd.DataFrame, old_cells: pd.DataFrame
) -> tuple[pd.DataFrame, pd.Series]:
    """Mark the rows that overrule an old value, and find those that repeat an old measurement.

    A row keeps the old entry's prediction unless its inputs have changed.
    """
    passes = new["flag"] == ""
    was_read = passes & old["given"].notna()
    is_same = was_read & (_values(new) == _values(old.assign(**new[["case", "coded"]])))
    other_inputs = passes & (cells.ne(old_cells) & old_cells.notna()).any(axis=1)
    corrected = other_inputs | (was_read & ~is_same)
    update = new["update"].mask(was_read & ~corrected, old["update"])
    predictions = old[old.columns.difference([*GIVEN, *SETTLED, *ALARMS])]
    new = new.join(predictions.where(was_read & ~other_inputs))
    return new.assign(corrected=corrected, update=update, **SETTLED | ALARMS), is_same


def _values(entries: pd.DataFrame, *inputs: pd.DataFrame) -> NDArray[Any]:
    """A hash of each entry's case and measurement, and of its inputs if they are given."""
    return fingerprints(entries[["case", "given", "coded"]], *inputs)
