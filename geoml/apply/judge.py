"""The one judge of whether a row is clear of a limit. People act on "clear", so it is earned."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.apply.assessment import Assessment
from geoml.apply.broken_band import band_is_broken
from geoml.arrays import Floats, Mask
from geoml.data.limit import Limit
from geoml.messages import Note
from geoml.models.base import Doubt

CLEAR, MAY_EXCEED, CANNOT_TELL = "clear", "may exceed", "cannot tell"
BAND_BROKEN = Note("the latest measurements have broken the model's band")


@dataclass(frozen=True)
class Judgement:
    """An entry for each row that was assessed."""

    limit: Limit
    findings: NDArray[Any]  # CLEAR, MAY_EXCEED or CANNOT_TELL
    reasons: NDArray[Any]  # a Note; None where it is clear
    chances: Floats  # of exceeding the limit; NaN where geoml cannot tell

    @property
    def clear(self) -> Mask:
        return self.findings == CLEAR

    def columns(self) -> pd.DataFrame:
        wording = {MAY_EXCEED: "may fall below"} if self.limit.is_minimum else {}
        reasons = zip(map(wording.get, self.findings, self.findings), self.reasons, strict=True)
        return pd.DataFrame(
            {
                "beyond_limit": ~self.clear,
                "p_beyond_limit": self.chances,
                "limit_reason": [f"{found}: {why}" if why else "" for found, why in reasons],
            }
        )

    def summary(self) -> Note:
        return Note(
            "Of {rows} rows, {beyond} may lie beyond the limit ({limit}), for {unknown} geoml "
            "cannot tell, and {clear} are clear.",
            rows=len(self.findings),
            limit=self.limit.words(),
            beyond=int(np.sum(self.findings == MAY_EXCEED)),
            unknown=int(np.sum(self.findings == CANNOT_TELL)),
            clear=int(self.clear.sum()),
        )


def judge(
    assessment: Assessment,
    limit: Limit,
    passed: Sequence[Doubt] = (),
    doubts: Sequence[Doubt] = (),
) -> Judgement:
    """A row is clear only if its interval stays inside the limit and nothing speaks against it.

    A command adds what only it knows: rows whose point has `passed` the limit, and its `doubts`.
    """
    chances = assessment.chance_beyond(limit.low, limit.high)
    findings, reasons = findings_of(assessment, limit, passed, doubts)
    # Beside "cannot tell", a small probability would read as a promise.
    return Judgement(limit, findings, reasons, np.where(findings == CANNOT_TELL, np.nan, chances))


def findings_of(
    assessment: Assessment, limit: Limit, passed: Sequence[Doubt] = (), doubts: Sequence[Doubt] = ()
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The findings and reasons of `judge`. Here the limit's ends may differ from row to row."""
    predictions = assessment.predictions
    measured, predicted = predictions[["measured", "predicted"]].to_numpy(float).T
    broken = band_is_broken(assessment.model, predictions)
    # Outside the training range an interval proves nothing either way, so that doubt comes first.
    grounds = [
        (MAY_EXCEED, Note("the measurement is past the limit"), limit.passed(measured, measured)),
        *((MAY_EXCEED, *each) for each in passed),
        *((CANNOT_TELL, *each) for each in assessment.doubts()),
        (MAY_EXCEED, Note("the prediction is past the limit"), limit.passed(predicted, predicted)),
        (MAY_EXCEED, Note("the interval reaches past the limit"), limit.reached_by(predictions)),
        # A blank could have been anything, even beyond the training range, so it is never clear.
        *(
            (CANNOT_TELL, Note("'{column}' is blank", column=name), marks)
            for name, marks in assessment.blank.items()
        ),
        (CANNOT_TELL, BAND_BROKEN, broken),
        *((CANNOT_TELL, *each) for each in doubts),
    ]
    findings, reasons = np.full(len(measured), CLEAR, object), np.full(len(measured), None, object)
    for finding, reason, holds in reversed(grounds):
        findings[holds], reasons[holds] = finding, reason
    return findings, reasons


def track_record(limit: Limit, held_out: pd.DataFrame | None) -> Note:
    """How marking the intervals that reach the limit did on held-out rows."""
    if held_out is None or held_out.empty:
        return Note("This model has no intervals, so no row can be called clear.")
    measured = held_out["measured"].to_numpy(float)
    beyond, marked = limit.passed(measured, measured), limit.reached_by(held_out)
    return Note(
        "On {rows} held-out rows, the limit ({limit}) gave {hits} hits, {misses} misses and "
        "{false_alarms} false alarms.",
        rows=len(measured),
        limit=limit.words(),
        hits=int(np.sum(beyond & marked)),
        misses=int(np.sum(beyond & ~marked)),
        false_alarms=int(np.sum(~beyond & marked)),
    )
