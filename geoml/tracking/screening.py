"""The tests that every new row must pass. A row that cannot be true as given is held.

A held row stays in the ledger and is named, but teaches nothing. Each test gives a mask of the
rows that fail it. To add one, write its function, and list it in `screen` and in `REASONS`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints, Mask
from geoml.data.rows import Rows
from geoml.data.times import FAR, after_today, stretches
from geoml.messages import Note
from geoml.models.base import Model

FUTURE, STRAY, GAP_CODE, CUT = "future", "out of sequence", "gap code", "cut line"
UNIT, REWRITE, WHAT_IF, REPEAT = "other unit", "rewrite", "what-if", "second value"
NO_INPUTS, NO_LOGARITHM, FAR_RING = "no inputs", "no logarithm", "far ring"
UNDATED, OUTDATED, OTHER_CASE = "no date", "outdated", "other case"
REASONS = {
    UNDATED: Note("it has no date"),
    FUTURE: Note("its date is after today"),
    STRAY: Note("its date is out of sequence"),
    GAP_CODE: Note("it is a gap code, such as -9999"),
    CUT: Note("its line was cut short"),
    UNIT: Note("a value is many times larger or smaller than all before it"),
    NO_INPUTS: Note("every input is blank"),
    NO_LOGARITHM: Note("the model learns logarithms, and it is not above 0"),
    REWRITE: Note("the file changes that point's record as another unit or zero would"),
    OTHER_CASE: Note("that ring or id is known with other inputs and another result"),
    FAR_RING: Note("it lies far from all other rings; if that is right, give it with the next"),
    WHAT_IF: Note("it has no reading, and a date that is still to come or has several values"),
    REPEAT: Note("the file has a larger value for the same time, which counts"),
    OUTDATED: Note("that value has been corrected since, and the correction counts"),
}
MISDATED = (FUTURE, STRAY)

LEAST_FACTOR = 8  # no value is held unless it is this many times off, as one in another unit is
LARGE_CHANGE = 0.2  # of a reading, or of its point's median one if that is larger
FEWEST_REWRITTEN = 4  # readings; fewer are taken for corrections
FEWEST_SHIFTED = 3  # readings that are many times off together; fewer are tested one by one
USUAL_SIZES = (0.05, 0.95)  # the quantiles between which a column's values are usual


def screen(
    rows: Rows, cases: Ints, stored: Floats, outdated: Mask, known: Rows, model: Model, dated: bool
) -> NDArray[Any]:
    """For each row, the first reason to hold it, or "" if there is none.

    `stored` is the value that the ledger has for each row's case, if any. `outdated` marks the rows
    whose values it has had before that one.
    """
    is_read, none = np.isfinite(rows.measured), np.zeros(len(rows), bool)
    later = after_today(rows.places) if dated and rows.places is not None else none
    # A forecaster's drivers may be plans, such as the next lift of fill. Loads are records.
    has_loads = model.axis == "time" and bool(model.row_inputs())
    # A result needs no inputs if its test was given before. A ring's may come with a later log.
    is_new_test = ~np.isin(cases, known.frame.index) & (model.axis == "cases")
    is_empty = rows.frame.filter(list(model.inputs())).isna().all(axis=1).to_numpy()
    repeated = rows, stored, known, cases
    failed = {
        UNDATED: np.isnan(np.asarray(rows.places)) if model.axis == "time" else none,
        CUT: none if rows.cut is None else rows.cut,
        FUTURE: later & is_read,
        NO_INPUTS: is_read & is_new_test & is_empty,
        NO_LOGARITHM: (rows.measured <= 0) & model.learns_logarithms,
        OUTDATED: outdated,
        REWRITE: none if model.axis == "cases" or model.classes else rewrites(*repeated),
        OTHER_CASE: none if model.axis == "time" else other_cases(*repeated, model.row_inputs()),
        FAR_RING: far_rings(rows, known) if model.axis == "position" else none,
        WHAT_IF: ~is_read & (later | _disagree(rows)) if has_loads else none,
        UNIT: np.any([none, *(marks for _, marks, _ in other_units(rows, known, model))], axis=0),
    }
    return np.select(list(failed.values()), list(failed), "").astype(object)


def other_units(rows: Rows, known: Rows, model: Model) -> Iterator[tuple[str, Mask, float]]:
    """Find the values that seem to be in another unit.

    Yields a column's name ("" for the measurement), the suspect rows, and the power of ten by which
    they are off. A value is suspect if it lies outside the usual sizes by as large a factor as
    those span, so a permeability may stray much further than a pressure. A monitoring point's
    readings are not tested, since they grow from zero. Nor are a forecaster's drivers, since a
    storm can exceed all before it.

    A file of rings is also tested as a whole, by its median, which shows a factor as small as ten.
    A test on a new mix, such as an untreated control, may be far weaker than all before it.
    """
    columns = {
        name: (rows.frame[name].to_numpy(float), known.frame[name].to_numpy(float))
        for name in model.row_inputs()
        if name in rows.frame and name in known.frame and known.frame[name].dtype.kind == "f"
    }
    if model.axis != "time" and not model.classes:
        columns[""] = rows.measured, known.measured
    for name, (values, seen) in columns.items():
        new, old = (np.log10(np.abs(np.where(each != 0, each, np.nan))) for each in (values, seen))
        if not len(old := old[np.isfinite(old)]):
            continue
        low, high = np.quantile(old, USUAL_SIZES)
        reach = max(np.log10(LEAST_FACTOR), high - low)
        small = new < min(low - reach, old.min())
        if not name and model.axis == "cases":
            small &= ~model.any_outside_range(rows) | (new < low - 2 * np.log10(LEAST_FACTOR))
        unseen = np.isfinite(new) & ~np.isin(values, seen)
        beyond = (new < old.min()) | (new > old.max())
        far = new > max(high + reach, old.max())
        if np.nanmin(seen) <= 0 <= np.nanmax(seen):
            # Where a column reaches zero, a value near zero is natural, unless most new ones are.
            small &= small.sum() > max(unseen.sum() / 2, 1)
            tiny = unseen & (new < min(low, np.median(old) - np.log10(LEAST_FACTOR)))
            small |= tiny & (not name and tiny.sum() >= max(FEWEST_SHIFTED, 0.8 * unseen.sum()))
        elif model.axis == "position" and beyond.sum() >= max(FEWEST_SHIFTED, 0.8 * unseen.sum()):
            far |= beyond & (abs(np.median(new[beyond]) - np.median(old)) > reach)
        far |= small
        if far.any():
            yield name, far, 10.0 ** round(np.median(new[far]) - np.median(old))


def rewrites(rows: Rows, stored: Floats, known: Rows, cases: Ints) -> Mask:
    """Mark the changes to a point's or drive's record that look like another unit or zero.

    If most of the record changes, its new readings are suspect too. Several readings that become
    many times smaller are suspect if that takes them clearly further from the size of the others.
    """

    def several(marks: Mask) -> Floats:
        return pd.Series(marks).groupby(rows.points).transform("sum").to_numpy()

    old, new, change = np.abs(stored), np.abs(rows.measured), np.abs(rows.measured - stored)
    if not (change > 0).any():  # as on most days, which saves going through the whole record
        return np.zeros(len(rows), bool)
    sizes = pd.Series(np.abs(known.measured))
    record = sizes.groupby(known.points).agg(["median", "max", "count"]).reindex(rows.points)
    usual, largest, count = record.to_numpy().T
    large = change > LARGE_CHANGE * np.maximum(old, usual)
    matters = several(change > LARGE_CHANGE * largest) > 0  # more than a quiet point's rounding
    is_most = several(large) >= np.maximum(count / 2, FEWEST_REWRITTEN)
    others = sizes.mask(known.frame.index.isin(cases[large])).groupby(known.points).median()
    shrunk = LEAST_FACTOR * new < old
    astray = shrunk & (2 * np.sqrt(old * new) < others.reindex(rows.points).to_numpy())
    is_shrunk = several(astray) >= np.maximum(several(shrunk) / 2, FEWEST_SHIFTED)
    return matters & np.isfinite(new) & (change != 0) & (is_most | (is_shrunk & shrunk))


def other_cases(rows: Rows, stored: Floats, known: Rows, cases: Ints, inputs: list[str]) -> Mask:
    """Mark the rows that differ from a known ring or test in its result and in most inputs."""
    new, old = rows.frame.filter(inputs), known.frame.reindex(cases).set_axis(rows.frame.index)
    differs = new.ne(old[new.columns]) & new.notna() & old[new.columns].notna()
    is_other = differs.sum(axis=1).to_numpy() > max(len(inputs) / 2, 1)
    return is_other & (np.abs(rows.measured - stored) > 0)


def far_rings(rows: Rows, known: Rows) -> Mask:
    """Mark the rings that lie further from every other one than their drive is long."""
    far, drives, new = np.zeros(len(rows), bool), known.by_point(), np.asarray(rows.places)
    for drive, own in rows.by_point().items():
        old = np.unique(np.asarray(known.places)[drives.get(drive, [])])
        if len(old) > 1:
            every = np.union1d(old, new[own])
            gaps = np.diff(every, prepend=-np.inf, append=np.inf)
            reach = max(np.ptp(old), FAR * np.median(np.diff(old)))
            far[own] = np.isin(new[own], every[np.minimum(gaps[:-1], gaps[1:]) > reach])
    return far


def out_of_sequence(readings: pd.DataFrame, trusted: Mask) -> Mask:
    """Mark the readings whose dates are cut off from the `trusted` ones by a long gap.

    A survey may really pause or slow down, so a later date counts once another has followed it.
    """
    days = readings["place"].to_numpy()
    if trusted.all() or not trusted.any():
        return np.zeros(len(days), bool)
    spacing = readings.sort_values("place", kind="stable").groupby("point")["place"].diff().median()
    stretch, is_another_year = stretches(days, spacing)
    *_, earlier, last = np.r_[0, 0, np.diff(np.unique(days))]
    is_unconfirmed = (days == days.max()) & (last > FAR * earlier)
    is_earlier = stretch < stretch[trusted].min()
    return ~np.isin(stretch, stretch[trusted]) & (is_earlier | is_another_year | is_unconfirmed)


def lesser_repeats(entries: pd.DataFrame) -> Mask:
    """Where a case has several values, mark all but the largest in size."""
    if entries["case"].is_unique:
        return np.zeros(len(entries), bool)
    by_size = entries["given"].abs().sort_values(ascending=False, kind="stable").index
    return entries["case"][by_size].duplicated().sort_index().to_numpy()


def _disagree(rows: Rows) -> Mask:
    """Mark the rows that give different values of a load for the same point and time."""
    by_moment = rows.frame.select_dtypes(float).groupby([rows.points, rows.places])
    return (by_moment.transform("nunique") > 1).any(axis=1).to_numpy()
