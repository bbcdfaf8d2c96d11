"""Every measurement of one target that was ever given, and what people have said about them.

Entries are only ever added. Updates are numbered from 1, and the run's own rows have 0. Since an
entry notes which update added, replaced or voided it, the ledger of any earlier day can be had.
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
    REPEAT,
    STRAY,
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
    "flag": "",  # why it was held at the door
    "corrected": False,  # it overrules a value of an earlier entry
    "update": 0,  # the update that brought the measurement
    "added": 0,  # the one that made this entry, which may only have filled in blank inputs
    "replaced": 0,  # the ones that ended it; 0 while it stands
    "voided": 0,
}
SETTLED = {"state": ACCEPTED, "reason": "", "measured": np.nan}  # the last is after any new zero
# What the model said beforehand; `order` counts its predictions. Classes add `score_0`, ...
SAID = dict.fromkeys(["predicted", "lower", "upper", "scale", "baseline", "order"], np.nan)
IS_SAID = f"^({'|'.join(SAID)}|score_.*)$"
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
    """What became of some rows."""

    ledger: "Ledger"
    known: int  # measurements that it had already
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
        entries = entries.assign(**SETTLED | SAID | scores | ALARMS).assign(measured=rows.measured)
        return cls(axis, dated and axis != "position", entries, rows.frame.reset_index(drop=True))

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The entries that a model learns from, in its order, with only the columns that say what
        was measured. A gap code's row lends its inputs.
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
        """The same as rows, numbered by their cases."""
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
        """The readings that were predicted before they were known, in that order."""
        return self.entries.take(self._checked)

    @property
    def errors(self) -> pd.DataFrame:
        """The same with only the columns that a band is made from, which is quicker."""
        return self.entries.filter(regex=f"^(case|point|place|measured)$|{IS_SAID}").take(
            self._checked
        )

    @cached_property
    def standing(self) -> pd.DataFrame:
        """The entries that are neither replaced nor void."""
        return self.entries[self.entries["state"].isin([ACCEPTED, HELD])]

    @cached_property
    def waiting(self) -> pd.DataFrame:
        """The held measurements that no later one has overtaken, or whose dates are in doubt.

        On a drive, each ring is a point of its own, so none is overtaken.
        """
        held = self.standing[self.standing["state"] == HELD]
        held = held[(held["given"].notna() | held["coded"]) & (held["reason"] != REPEAT)]
        if not len(held) or self.axis != "time":
            return held[:0] if self.axis == "cases" else held
        latest = held["point"].map(self.readings.groupby("point")["place"].max())
        return held[held["reason"].isin(MISDATED) | ~(held["place"] < latest)]

    @cached_property
    def blocked(self) -> set[str]:
        """The drives with a held ring that no accepted one lies beyond."""
        rings = self.readings.groupby("point")["place"].agg(["first", "last"])
        held = self.waiting.join(rings, on="point")
        is_behind = (held["place"] - held["last"]) * (held["last"] - held["first"]) < 0
        return set(held["point"][~is_behind])

    def answered(self, entries: pd.DataFrame, event: str) -> Mask:
        """The entries that a person had before them when they answered for the point."""
        answers = self.events[self.events["event"] == event][["point", "update", "place"]]
        pairs = entries[list(answers)].reset_index().merge(answers, on="point", suffixes=("", "_"))
        # An answer covers a point's readings up to its time, but on a drive only its own ring.
        covers = np.less_equal if self.axis == "time" else np.equal
        is_covered = (pairs["update"] < pairs["update_"]) & covers(pairs["place"], pairs["place_"])
        return entries.index.isin(pairs["index"][is_covered])

    def entered(
        self, rows: Rows, cases: Ints, flags: NDArray[Any], origins: pd.DataFrame, update: int
    ) -> Entering:
        """Add the rows that tell something new.

        A file's values for a case replace the earlier ones, but a blank cell erases nothing, a held
        row replaces nothing, and a void value is not revived.
        """
        entries, standing = self.entries, self.standing
        new = _entries(rows, cases, origins).assign(flag=flags, update=update, added=update)
        cells = rows.frame.reindex(columns=self.inputs.columns).set_axis(new.index)
        cells = cells.astype(self.inputs.dtypes)
        is_sound = new["flag"] == ""
        void = entries[entries["state"] == VOID]
        is_void = np.isin(_values(new), _values(void))
        new = new.assign(given=new["given"].mask(is_void), coded=new["coded"] & ~is_void)
        is_read = new["given"].notna() | new["coded"]
        has_news = is_read | cells.select_dtypes(exclude="datetime").notna().any(axis=1)

        # Each row is completed from the others of its case, and then from the entry that counts.
        current = pd.Series(self.counted.index, self.counted["case"]).reindex(cases).to_numpy()
        before = entries.reindex(current).set_axis(new.index)
        cells = cells.fillna(cells[is_sound].groupby(cases[is_sound]).transform("last"))
        cells = cells.fillna(self.inputs.reindex(current).set_axis(new.index))
        read_cases = cases[is_sound & new["given"].notna()]
        is_blank = is_sound & new["given"].isna()
        new["given"] = new["given"].mask(is_blank, before["given"])
        new["coded"] = (new["coded"] | (is_blank & before["coded"].eq(True))) & new["given"].isna()
        prints = fingerprints(new[["case", "given", "coded"]], cells)
        wanted = has_news & ~(is_blank & np.isin(cases, read_cases))
        wanted &= ~pd.Series(prints).where(wanted).duplicated()

        # An entry that was held at the door is released when the same row comes again and passes.
        standing = standing[standing["case"].isin(cases)]
        had = fingerprints(standing[["case", "given", "coded"]], self.inputs.loc[standing.index])
        is_kept = np.isin(had, prints[wanted])
        is_kept &= standing["flag"].isin(["", STRAY]) | ~np.isin(had, prints[wanted & is_sound])
        is_known = np.isin(prints, had[is_kept])
        is_new = wanted & ~is_known
        ends = standing["case"].isin(read_cases) | standing.index.isin(current[is_new & is_sound])
        ended = standing[ends & ~is_kept]

        old_cells = self.inputs.reindex(current).set_axis(new.index)
        other_inputs = (cells.ne(old_cells) & old_cells.notna()).any(axis=1) & is_sound
        is_same = _values(new) == _values(before.assign(case=cases, coded=new["coded"]))
        was_read = before["given"].notna() & is_sound
        new["corrected"] = other_inputs | (was_read & ~is_same)
        new["update"] = new["update"].mask(was_read & ~new["corrected"], before["update"])
        # A second value beside one that stays corrects nothing.
        new["corrected"] &= ~np.isin(current, standing.index[is_kept])
        # What was said beforehand still holds of a case whose measurement alone is corrected.
        said = before[entries.columns.difference([*GIVEN, *SETTLED, *ALARMS])]
        new = new.join(said.where(was_read & ~other_inputs)).assign(**SETTLED | ALARMS)
        entries = entries.assign(replaced=entries["replaced"].mask(_among(entries, ended), update))
        ledger = replace(
            self,
            entries=pd.concat([entries, new[is_new].astype(entries.dtypes)], ignore_index=True),
            inputs=pd.concat([self.inputs, cells[is_new]], ignore_index=True),
        )
        repeated = is_read & ~new["corrected"] & (is_known | (was_read & is_same))
        changed = is_new.any() or len(ended)
        return Entering(ledger._settled() if changed else self, int(repeated.sum()), cases[is_read])

    def with_events(self, events: Sequence[dict[str, Any]]) -> Self:
        """A void names its `entry`. The inputs in that row go on counting."""
        entries, update = self.entries, events[0]["update"]
        voided = [event["entry"] for event in events if "entry" in event]
        added = pd.DataFrame([EVENT | event for event in events], columns=list(EVENT))
        is_voided = entries.index.isin(voided)
        others = self.standing["case"].drop(voided)
        bare = entries[is_voided & _among(entries, self.counted) & ~entries["case"].isin(others)]
        blank = {"given": np.nan, "coded": False, "corrected": False, "added": update}
        entries = entries.assign(voided=entries["voided"].mask(is_voided, update))
        return replace(
            self,
            entries=pd.concat([entries, bare.assign(**blank | SAID | ALARMS)], ignore_index=True),
            inputs=pd.concat([self.inputs, self.inputs.loc[bare.index]], ignore_index=True),
            events=pd.concat([self.events, added], ignore_index=True),
        )._settled()

    def withdrawn(self, ended: pd.Index, update: int) -> Self:
        """Without some entries that were worked out from readings which count no more."""
        entries = self.entries
        replaced = entries["replaced"].mask(entries.index.isin(ended), update)
        return (
            replace(self, entries=entries.assign(replaced=replaced))._settled()
            if len(ended)
            else self
        )

    def with_columns(self, columns: pd.DataFrame) -> Self:
        """With new predictions or alarms, which are indexed by the numbers of their entries."""
        entries = self.entries.copy(deep=False)  # pandas copies a column when it is written to
        for name in entries.columns.intersection(columns.columns):
            entries.loc[columns.index, name] = columns[name]
        ledger = replace(self, entries=entries)
        vars(ledger).update(counted=self.counted, known=self.known)  # these stay as they are
        return ledger

    def before(self, update: int) -> Self:
        """As it stood before an update."""
        entries = self.entries[self.entries["added"] < update]
        ends = entries[["replaced", "voided"]]
        entries = entries.assign(**ends.where(ends < update, 0))
        events = self.events[self.events["update"] < update]
        return replace(
            self, entries=entries, inputs=self.inputs[: len(entries)], events=events
        )._settled()

    def until(self, day: float) -> Self:
        """Without what is dated later, unless that date is in doubt. It serves only to be read."""
        entries = self.entries
        is_later = (entries["place"] > day) & ~entries["reason"].isin(MISDATED)
        entries = entries.assign(state=entries["state"].mask(is_later, REPLACED))
        entries["reason"] = entries["reason"].mask(is_later, "")
        return replace(self, entries=entries, events=self.events[~(self.events["place"] > day)])

    @cached_property
    def _checked(self) -> Ints:
        rows = self.counted.index[self.counted["measured"].notna()].to_numpy()
        rows = rows[np.isfinite(self.entries["predicted"].to_numpy()[rows])]
        return rows[np.argsort(self.entries["order"].to_numpy()[rows], kind="stable")]

    @cached_property
    def _is_placed(self) -> bool:
        return bool(self.entries["place"].notna().any())

    def _settled(self) -> Self:
        """Work out each entry's state from the whole ledger, so that batching changes nothing."""
        entries = self.entries
        stands = ((entries["replaced"] == 0) & (entries["voided"] == 0)).to_numpy()
        reason = np.where(stands, entries["flag"].to_numpy(object), "")
        if self.axis == "time":
            read = stands & (reason == "") & (entries["given"].notna() | entries["coded"])
            # The run vouches for its own dates, and a person for one that they acknowledged.
            confirmed = self.events.dropna(subset="value").query(f"event == '{ACKNOWLEDGE}'")
            vouched = (entries["added"] == 0) | entries["place"].isin(confirmed["place"])
            astray = out_of_sequence(entries[["point", "place"]][read], vouched[read].to_numpy())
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
        for point, day, datum in zeros.reindex(columns=["point", "place", "datum"]).to_numpy():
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


def _entries(rows: Rows, cases: Ints, origins: pd.DataFrame) -> pd.DataFrame:
    coded = np.isnan(rows.measured) & (False if rows.coded is None else rows.coded)
    given = {"case": cases, "given": rows.measured, "coded": coded}
    columns = GIVEN | rows.labels() | given | {k: own.to_numpy() for k, own in origins.items()}
    return pd.DataFrame({name: columns[name] for name in GIVEN})


def _values(entries: pd.DataFrame) -> NDArray[Any]:
    """Equal for entries that give the same measurement of the same case."""
    return fingerprints(entries[["case", "given", "coded"]])


def _among(entries: pd.DataFrame, some: pd.DataFrame) -> Mask:
    return entries.index.isin(some.index)
