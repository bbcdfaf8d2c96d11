"""Whether a row is clear of a limit. People act on "clear", so it is only said on evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.apply.assessment import Assessment
from geoml.apply.broken_band import band_is_broken
from geoml.arrays import Floats, Mask
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.messages import Note
from geoml.models.base import Doubt
from geoml.predictors import in_blocks
from geoml.tracking.exceedances import RED, Condition, conditions_of, outermost
from geoml.tracking.ledger import Ledger
from geoml.tracking.tracker import Tracker

CLEAR, MAY_EXCEED, CANNOT_TELL = "clear", "may exceed", "cannot tell"
BAND_BROKEN = Note("the latest measurements have broken the model's band")
HELD = Note("the latest measurements are held")
LACKS_INPUT = Note("the latest measured ring lacks an input")
# For each thing that can break a limit: the reason if it exceeds it, and if it falls below it.
BREACHES = {
    "measured": (
        Note("the measurement exceeds the limit"),
        Note("the measurement falls below the limit"),
    ),
    "predicted": (
        Note("the prediction exceeds the limit"),
        Note("the prediction falls below the limit"),
    ),
    "interval": (
        Note("part of the interval exceeds the limit"),
        Note("part of the interval falls below the limit"),
    ),
}

FEWEST_PAIRED = 30  # held-out rows that have an error in every target


@dataclass(frozen=True)
class Judgement:
    """The verdict on one limit. Each array has an entry for each row that was assessed."""

    limit: Limit
    findings: NDArray[Any]  # CLEAR, MAY_EXCEED or CANNOT_TELL
    reasons: NDArray[Any]  # a Note; None where it is clear
    chances: Floats  # of exceeding the limit; NaN where it cannot be trusted

    @property
    def clear(self) -> Mask:
        return self.findings == CLEAR

    @property
    def doubted(self) -> Mask:
        """The rows whose probability cannot be trusted."""
        return np.isnan(self.chances)

    def columns(self) -> pd.DataFrame:
        below = {reason for _, reason in BREACHES.values()}
        reasons = [
            ("may fall below", why)
            if found == MAY_EXCEED and (self.limit.is_minimum or why in below)
            else (found, why)
            for found, why in zip(self.findings, self.reasons, strict=True)
        ]
        return pd.DataFrame(
            {
                "beyond_limit": ~self.clear,
                "p_beyond_limit": self.chances,
                "limit_reason": [f"{found}: {why}" if why else "" for found, why in reasons],
            }
        )

    def summary(self) -> Note:
        return Note(
            "Of {rows} rows, {beyond} may {breach} the limit ({limit}), for {unknown} geoml "
            "cannot tell, and {clear} are clear.",
            rows=len(self.findings),
            breach=self.limit.breach(),
            limit=self.limit.words(),
            beyond=int(np.sum(self.findings == MAY_EXCEED)),
            unknown=int(np.sum(self.findings == CANNOT_TELL)),
            clear=int(self.clear.sum()),
        )


def judge(assessment: Assessment, limit: Limit, doubts: Sequence[Doubt] = ()) -> Judgement:
    """A row is clear only if its interval stays inside the limit and there is no doubt about it.

    A command adds the `doubts` that only it knows.
    """
    exceeded, waiting = unanswered(assessment.tracker, assessment.rows, limit)
    doubts = [*waiting, *doubts]
    chances = assessment.chance_beyond(limit.low, limit.high)
    findings, reasons = findings_of(assessment, limit, exceeded, doubts)
    # Beside a doubt, a small probability would read as a promise.
    doubted = np.any([findings == CANNOT_TELL, *(marks for _, marks in doubts)], axis=0)
    return Judgement(limit, findings, reasons, np.where(doubted, np.nan, chances))


def unanswered(tracker: Tracker, rows: Rows, limit: Limit) -> tuple[list[Doubt], list[Doubt]]:
    """What the ledger has against some rows: readings that exceeded the limit, and other doubts."""
    exceeded, by_point = [], rows.by_point()
    doubts = doubts_of_drives(tracker, tracker.ledger, rows)
    for (point, ring), record in tracker.records.items():
        if point not in by_point:
            continue
        marks = np.zeros(len(rows), bool)
        marks[by_point[point]] = True
        if tracker.ledger.axis == "position":
            marks = marks & (rows.places == ring)  # the next ring is in different ground
            if not marks.any():
                continue
        beyond, triggers = [Condition(limit)], tracker.triggers.get(point, {})
        if (past := record.unanswered(beyond) | (record.tripped(beyond) & record.is_latest)).any():
            note = Note(
                "readings {breach} the limit: {readings}",
                breach=limit.breach(),
                readings=record.named(past),
            )
            exceeded.append((note.about(point), marks))
        if record.unanswered(conditions_of(triggers, RED)).any():
            doubts.append((Note("it is red, and nobody has answered for that"), marks))
        for red in dict.fromkeys([limit, outermost(triggers) or limit]):
            doubts += [(own.reason, marks) for own in record.doubts(red)]
    return exceeded, doubts


def doubts_of_drives(tracker: Tracker, ledger: Ledger, rows: Rows) -> list[Doubt]:
    """The rows on a drive whose latest measurement says nothing sure about the ground."""
    if ledger.axis != "position":
        return []
    drives = {HELD: ledger.blocked, LACKS_INPUT: lacking_an_input(tracker, ledger)}
    return [(why, pd.Index(rows.points).isin(own)) for why, own in drives.items()]


def lacking_an_input(tracker: Tracker, ledger: Ledger) -> set[str]:
    """The drives whose latest measured ring has a blank input.

    Its result may have been good only because the crew made up for bad ground.
    """
    latest = ledger.readings.groupby("point")["point"].tail(int(ledger.axis == "position"))
    inputs = ledger.inputs.filter(list(tracker.model.inputs())).loc[latest.index]
    return set(latest[inputs.isna().any(axis=1)])


def findings_of(
    assessment: Assessment,
    limit: Limit,
    exceeded: Sequence[Doubt] = (),
    doubts: Sequence[Doubt] = (),
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The findings and reasons of `judge`. Here the limit's ends may differ from row to row."""
    predictions = assessment.predictions
    measured, predicted = predictions[["measured", "predicted"]].to_numpy(float).T
    broken = band_is_broken(assessment.tracker, assessment.rows, predictions)
    # Outside the training range an interval proves nothing either way, so that doubt comes first.
    checks = [
        *(
            (finding, reason, assessment.whole_rings(marks))
            for finding, reason, marks in _breaches("measured", limit, measured, measured)
        ),
        *((MAY_EXCEED, note.about(""), marks) for note, marks in exceeded),
        *((CANNOT_TELL, *each) for each in assessment.doubts()),
        *_breaches("predicted", limit, predicted, predicted),
        *_breaches("interval", limit, *predictions[["lower", "upper"]].to_numpy(float).T),
        *((CANNOT_TELL, *each) for each in assessment.blank_doubts()),
        (CANNOT_TELL, BAND_BROKEN, broken),
        *((CANNOT_TELL, *each) for each in doubts),
    ]
    findings, reasons = np.full(len(measured), CLEAR, object), np.full(len(measured), None, object)
    for finding, reason, holds in reversed(checks):
        findings[holds], reasons[holds] = finding, reason
    return findings, reasons


def _breaches(
    what: str, limit: Limit, lower: Floats, upper: Floats
) -> list[tuple[str, Note, Mask]]:
    exceeds, falls_below = BREACHES[what]
    return [
        (MAY_EXCEED, falls_below, limit.undershot(lower, upper)),
        (MAY_EXCEED, exceeds, limit.passed(lower, upper)),
    ]


def track_record(limit: Limit, held_out: pd.DataFrame) -> Note:
    """Count how often, on held-out rows, an interval rightly or wrongly reached the limit."""
    if (held_out := held_out.dropna(subset="upper")).empty:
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


def chance_beyond_any(assessments: Mapping[str, Assessment], limits: Mapping[str, Limit]) -> Floats:
    """The probability that at least one of several targets lies beyond its limit.

    Each target keeps its own probability, and the ranks of held-out errors show how they overlap.
    With too few held-out rows it is the sum of the probabilities, which is never too low.
    """
    tails = np.array(
        [
            [
                assessments[name].chance_beyond(*side)
                for side in ((limit.low, np.inf), (-np.inf, limit.high))
            ]
            for name, limit in limits.items()
        ]
    )  # (targets, 2, rows)
    each = tails.sum(axis=1)
    least, most = each.max(axis=0), each.sum(axis=0).clip(max=1)
    errors = pd.concat([_errors(assessments[name].tracker) for name in limits], axis=1).dropna()
    if len(limits) == 1 or len(errors) < FEWEST_PAIRED:
        return most
    ranks = (errors.rank().to_numpy() - 0.5) / len(errors)  # (held-out rows, targets)

    def overlap(block: Floats) -> Floats:
        """The share of the sum that is left when a row beyond two limits counts only once."""
        beyond = (ranks < block[:, :1]) | (ranks > 1 - block[:, 1:])
        return (beyond.any(axis=2).sum(axis=1) + 1e-9) / (beyond.sum(axis=(1, 2)) + 1e-9)

    return (each.sum(axis=0) * in_blocks(overlap, tails.T, ranks.size)).clip(least, most)


def _errors(tracker: Tracker) -> pd.Series:
    """Each held-out row's error, as a share of the width of its interval."""
    if tracker.model.classes:
        return pd.Series(dtype=float)
    held = tracker.ledger.checks.set_index(
        "case" if tracker.ledger.axis == "cases" else ["point", "place"]
    )
    return (held["measured"] - held["predicted"]) / (held["upper"] - held["lower"] + 1e-12)
