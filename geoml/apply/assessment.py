"""A model's predictions of some rows, with the reasons why some cannot be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Mask
from geoml.data.rows import Rows
from geoml.messages import InputError, Note
from geoml.models.base import Doubt
from geoml.models.encoding import as_inputs, gaps
from geoml.tracking.identity import fingerprints
from geoml.tracking.tracker import Tracker

# A row's interval is widened by trying so many values of each of its blank inputs.
TRIED_SETTINGS = 32
ONLY_REPEATS = Note(
    "these inputs were not tested, and the run had too few different ones to learn its errors"
)


@dataclass(frozen=True)
class Assessment:
    """Every array, and `predictions`, has an entry for each of the `rows`."""

    tracker: Tracker
    rows: Rows
    predictions: pd.DataFrame  # with `measured`; intervals allow for blank inputs
    outside: dict[str, Mask]  # by input, the rows beyond its training range
    blank: dict[str, Mask]  # by input, the rows that lack it
    # The predictions of the rows that lack an input, once for each value that was tried for it.
    # They keep their index in `predictions`.
    tried: pd.DataFrame

    def chance_beyond(self, low: float, high: float) -> Floats:
        """The probability of a value outside a range; NaN for a row that lacks an input."""
        chances = self.tracker.chance_beyond(self.predictions, low, high)
        return np.where(np.any(list(self.blank.values()), axis=0), np.nan, chances)

    def take(self, kept: Mask) -> "Assessment":
        """The assessment of some of the rows."""
        predictions = self.predictions[kept].reset_index(drop=True)
        outside, blank = ({k: m[kept] for k, m in by.items()} for by in (self.outside, self.blank))
        return Assessment(
            self.tracker, self.rows.take(kept), predictions, outside, blank, self.tried[:0]
        )

    def whole_rings(self, marks: Mask) -> Mask:
        """On a drive, extend a mark on one row of a ring to all rows of that ring."""
        if self.tracker.model.axis != "position" or not marks.any():
            return marks
        rings = pd.MultiIndex.from_arrays([self.rows.points, np.asarray(self.rows.places)])
        return rings.isin(rings[marks])

    def undefined(self) -> Mask:
        """Mark the rows whose inputs are complete but give no prediction, as at log(0)."""
        lacking = [marks for _, marks in self.tracker.model.doubts(self.rows)]
        lacking.append(_all_blank(self.blank, len(self.rows)))
        return self.predictions["predicted"].isna().to_numpy() & ~np.any(lacking, axis=0)

    def blank_doubts(self) -> list[Doubt]:
        """A blank input could have had any value, even one beyond the training range."""
        return [(Note("'{column}' is blank", column=name), own) for name, own in self.blank.items()]

    def doubts(self) -> list[Doubt]:
        """Why some rows' intervals cannot be relied on, the weightiest reason first."""
        found = [(Note("every input is blank"), _all_blank(self.blank, len(self.rows)))]
        found += self.tracker.model.doubts(self.rows)
        found += [
            (Note("'{column}' is outside the training range", column=name), marks)
            for name, marks in self.outside.items()
        ]
        if self.rows.coded is not None:  # loggers also write one for a value beyond their range
            found.append((Note("a cell holds a gap code, such as -9999"), self.rows.coded))
        if (tested := self.tracker.repeated_settings) is not None:
            asked = fingerprints(self.rows.frame[list(tested)])
            found.append((ONLY_REPEATS, ~np.isin(asked, fingerprints(tested))))
        predicted, upper = self.predictions[["predicted", "upper"]].isna().to_numpy().T
        return [
            *found,
            (Note("there is no prediction"), predicted),
            (Note("there is no interval"), upper),
        ]


def assess(tracker: Tracker, rows: Rows) -> Assessment:
    """Predict some rows, and note which of their inputs are blank or beyond the training range."""
    model = tracker.model
    cells = as_inputs(rows.frame[model.row_inputs()])
    blank = {name: marks for name, column in cells.items() if (marks := gaps(column)).any()}
    empty = _all_blank(blank, len(rows)) if len(blank) == len(cells) else np.zeros(len(rows), bool)
    predictions = _predict(tracker, rows).assign(measured=rows.measured)
    tried = _with_blanks_tried(tracker, rows, {name: m & ~empty for name, m in blank.items()})
    if len(tried):
        by_row = pd.concat([predictions, tried]).groupby(level=0)
        predictions = predictions.assign(lower=by_row["lower"].min(), upper=by_row["upper"].max())
    outputs = predictions.columns.difference(["position", "point", "place", "measured"])
    predictions.loc[empty, outputs] = np.nan
    blank = {name: blank.get(name, np.zeros(len(rows), bool)) for name in cells}
    return Assessment(tracker, rows, predictions, model.outside_range(rows), blank, tried)


def marked_names(marks: Mapping[str, Mask], count: int) -> NDArray[Any]:
    """For each of `count` rows, the names that are marked on it, joined as in "Cover; Grout"."""
    names = np.full(count, "", object)
    for name, marked in marks.items():
        names[marked] += f"; {name}"
    return np.array([text[2:] for text in names], object)


def _all_blank(blank: dict[str, Mask], count: int) -> Mask:
    return np.all(list(blank.values()), axis=0) if blank else np.zeros(count, bool)


def _predict(tracker: Tracker, rows: Rows) -> pd.DataFrame:
    try:
        with np.errstate(all="ignore"):
            return tracker.predict(rows)
    except FloatingPointError:
        raise InputError(
            "the model overflows: some inputs are far beyond the training range. Check their units."
        ) from None


def _with_blanks_tried(tracker: Tracker, rows: Rows, blank: dict[str, Mask]) -> pd.DataFrame:
    """Predict the rows that lack inputs again, with values from across the training ranges."""
    lacking = np.any(list(blank.values()), axis=0)
    if not lacking.any():
        return pd.DataFrame()
    model = tracker.model
    shown = np.flatnonzero(lacking | model.uses_neighbours)
    rows, names, parts = rows.take(shown), list(model.inputs()), []
    for shares in spread_out(len(names)):
        columns = {name: cells.copy() for name, cells in as_inputs(rows.frame[list(blank)]).items()}
        for point, own in rows.by_point().items():
            ranges = model.inputs(point) or model.inputs()
            for name, marks in blank.items():
                columns[name][own[marks[shown][own]]] = ranges[name].at(shares[[names.index(name)]])
        filled = replace(rows, frame=rows.frame.assign(**columns))
        parts.append(_predict(tracker, filled).set_axis(shown)[lacking[shown]])
    return pd.concat(parts)


def spread_out(inputs: int) -> Floats:
    """A Latin hypercube of quantiles, with a row for each setting and a column for each input."""
    even = np.tile(np.linspace(0, 1, TRIED_SETTINGS)[:, None], inputs)
    return np.random.default_rng(0).permuted(even, axis=0)
