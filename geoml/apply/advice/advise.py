"""`geoml advise`: for each new row, the settings that meet every limit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.apply.advice.evidence import Effect, TrainingRegion, effects_of
from geoml.apply.advice.search import Control, best_settings, read_controls, working_range
from geoml.apply.assessment import Assessment, assess
from geoml.apply.broken_band import band_is_broken
from geoml.apply.judge import (
    BAND_BROKEN,
    BREACHES,
    CANNOT_TELL,
    Judgement,
    chance_beyond_any,
    judge,
)
from geoml.apply.latest_ring import LatestRings, latest_rings
from geoml.apply.limits import limits_of
from geoml.apply.new_data import Source, read_given
from geoml.apply.predict import ADVICE_ENDINGS, beside_the_input, doubts_of_file, prediction_columns
from geoml.apply.status.triggers import with_triggers
from geoml.arrays import Floats, Ints, Mask
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.evaluation.bands import rows_needed
from geoml.messages import InputError, Note, listing
from geoml.models.table.model import WITHOUT_ROWS
from geoml.reading.names import match_column
from geoml.tracking.saved import SavedModel
from geoml.tracking.tracker import Tracker

AT_ONCE = 50_000  # predictions
MOST_ROWS = 2000  # each costs about a thousand predictions
# Where no setting is clear, these shares of the allowed risk are tried in turn.
STRETCHES = (0.75, 1.0)

CREWS = Note(
    "Site records are not experiments. Crews raise the pressure in bad ground, so the data can "
    "suggest that pressure causes settlement."
)
NO_PROOF = Note("An input that only went along with a cause in the data can look like a cause.")
CHECK_DIRECTIONS = Note(
    "Follow this advice only if the directions above agree with physics. If they do not, state the "
    "right direction under `monotone`, and run the config again."
)
BELOW_ZERO = Note(
    "Its values are mostly negative, so a rise means a smaller size, and a fall a larger."
)


@dataclass(frozen=True)
class Request:
    """The options of `geoml advise`, as they were typed."""

    vary: Sequence[str]
    limits: Sequence[str]
    confidence: float = 0.9
    minimise: str | None = None


@dataclass(frozen=True)
class Candidates:
    """Tries candidate settings on the given rows, with the same judge as `geoml predict`.

    Each mapping is by target. In its methods, `positions` pick given rows, and `settings` has
    a row of the varied inputs for each position.
    """

    trackers: dict[str, Tracker]
    rows: dict[str, Rows]
    limits: dict[str, Limit]
    controls: list[Control]
    latest: dict[str, LatestRings]
    region: TrainingRegion
    confidence: float
    # For each row, the share of the allowed risk that it may use; NaN if it must be fully clear.
    stretched: Floats

    def works(self, positions: Ints, settings: Floats) -> Mask:
        """Whether every interval at the asked confidence is clear, and all limits hold together.

        A 90% interval that stays under a limit leaves a risk of only 5%. The other 5% is a margin,
        since a search stops wherever the model happens to be too hopeful. A `stretched` row gives
        up some of that margin.
        """
        works = self.is_like_training(positions, settings)
        like = np.flatnonzero(works)
        for part in np.array_split(like, len(like) // AT_ONCE + 1) if len(like) else ():
            found = {
                name: assess(
                    replace(tracker, level=self.confidence),
                    self._set_to(name, positions[part], settings[part]),
                )
                for name, tracker in self.trackers.items()
            }
            shares = self.stretched[positions[part]]
            clear = [
                self._is_acceptable(name, each, np.isnan(shares)) for name, each in found.items()
            ]
            risk = np.nan_to_num(shares, nan=1) * (1 - self.confidence)
            works[part] = np.all(clear, axis=0) & (chance_beyond_any(found, self.limits) <= risk)
        return works

    def obstacles(self) -> tuple[NDArray[Any], Mask]:
        """Return the reason to give if a row gets no advice, and the rows that must get none."""
        count, varied = len(next(iter(self.rows.values()))), [each.name for each in self.controls]
        middle = np.tile([(each.low + each.high) / 2 for each in self.controls], (count, 1))
        too_risky = Note(
            "no setting like those in the data meets every limit with {confidence:.0%} confidence",
            confidence=self.confidence,
        )
        reasons, ruled_out = np.full(count, too_risky), np.zeros(count, bool)
        like = best_settings(self.is_like_training, self.controls, middle, ~ruled_out, None)
        above, below = (np.array(note) for note in BREACHES["measured"])
        reasons[np.isnan(like[:, 0])] = Note("no training rows are like this one, at any setting")
        for name, tracker in self.trackers.items():
            limit, measured = self.limits[name], self.rows[name].measured
            # Any setting within range will do to see what is wrong with the rest of a row.
            found = self._judge(name, assess(tracker, self._set_to(name, np.arange(count), middle)))
            reasons = np.where(found.findings == CANNOT_TELL, found.reasons, reasons)
            given = assess(replace(tracker, level=self.confidence), self.rows[name])
            broken = band_is_broken(
                tracker, self.rows[name], assess(tracker, self.rows[name]).predictions
            )
            reasons[broken] = BAND_BROKEN
            # A measurement outside the limit allows advice only if the model foresaw it.
            foreseen = given.predictions.eval("lower <= measured <= upper").to_numpy()
            exceeded = given.whole_rings(limit.passed(measured, measured) & ~foreseen)
            reasons[exceeded] = np.where(limit.undershot(measured, measured), below, above)[
                exceeded
            ]
            ruled_out |= broken | exceeded
            for column, blank in given.blank.items():
                # A setting may be left open, unless there is a measurement to check against it.
                unknown = blank & np.isfinite(measured) if column in varied else blank
                reasons[unknown] = Note("'{column}' is blank", column=column)
                ruled_out |= unknown
        return reasons, ruled_out

    def is_like_training(self, positions: Ints, settings: Floats) -> Mask:
        like = np.isfinite(settings.sum(axis=1))
        rows = self._set_to(next(iter(self.rows)), positions[like], settings[like])
        like[like] = self.region.contains(rows.frame)
        return like

    def _judge(self, target: str, assessment: Assessment) -> Judgement:
        limit, latest = self.limits[target], self.latest.get(target)
        return judge(assessment, limit, doubts=[latest.doubt(assessment, limit)] if latest else [])

    def _is_acceptable(self, target: str, assessment: Assessment, with_margin: Mask) -> Mask:
        found = self._judge(target, assessment)
        clear = found.clear
        # A set of classes has no margin of its own, so it gets one.
        if assessment.tracker.model.classes:
            clear = clear & (found.chances <= (1 - self.confidence) / 2)
        return np.where(with_margin, clear, ~found.doubted)

    def _set_to(self, target: str, positions: Ints, settings: Floats) -> Rows:
        """Some rows as they would be at other settings, and so not yet measured."""
        rows = replace(self.rows[target].take(positions), measured=np.full(len(positions), np.nan))
        return rows.with_values({c.name: settings[:, j] for j, c in enumerate(self.controls)})


def advise(
    run: Path, saved: SavedModel, source: Source, request: Request, **options: str | None
) -> tuple[pd.DataFrame, list[Note]]:
    """The new rows as they were typed, the advice, and the predictions at the advised setting."""
    limits = _checked_limits(saved, request)
    saved = with_triggers(run, saved)
    trackers = {name: saved.targets[name] for name in limits}
    training = _training_inputs(next(iter(trackers.values())))
    controls = read_controls(request.vary, training, saved.layout)
    names = [control.name for control in controls]
    least = request.minimise and _minimised(request.minimise, names)
    given = read_given(saved, source, names, **options)
    frame = next(iter(given.rows.values())).frame
    if len(frame) > MOST_ROWS:
        raise InputError(f"advice takes {MOST_ROWS:,} rows at most. Split the file.")

    effects = {name: effects_of(names, own, training) for name, own in trackers.items()}
    shown = {effect.name for own in effects.values() for effect in own if effect.shown}
    # An input without effect stays where it is, or takes its usual value if it is blank.
    held = {
        c.name: frame[c.name].fillna(c.usual).to_numpy() for c in controls if c.name not in shown
    }
    found = pd.DataFrame({f"{name}_advised": values for name, values in held.items()})
    if varied := [control for control in controls if control.name in shown]:
        rows = {name: given.rows[name].with_values(held) for name in trackers}
        region = TrainingRegion(training, [control.name for control in varied])
        unstretched = np.full(len(frame), np.nan)
        candidates = Candidates(
            trackers,
            rows,
            limits,
            varied,
            latest_rings(saved),
            region,
            request.confidence,
            unstretched,
        )
        found = pd.concat([found, _searched(candidates, frame, least)], axis=1)
    else:
        reason = Note("the data shows no effect of {inputs}", inputs=listing(names))
        found = found.assign(none=True, reason=str(reason))
    found = found.set_axis(frame.index)
    for name in limits:
        for doubt, marks in doubts_of_file(saved, given, name):
            found.loc[marks, ["none", "reason"]] = [True, str(doubt)]
    advice = _advice(found, frame[names])

    assessments = {
        name: assess(tracker, _as_advised(given.rows[name], advice, names))
        for name, tracker in saved.targets.items()
    }
    predicted, _ = prediction_columns(saved, given, assessments, limits)
    table = beside_the_input(saved, given, advice.join(predicted))
    counts = Note(
        "Of {rows} rows, {keep} can keep their settings, {change} should change them, and {none} "
        "have no advice.",
        rows=len(advice),
        **{word: int(advice["advice"].eq(word).sum()) for word in ("keep", "change", "none")},
    )
    directions = [
        note.about(name)
        for name, own in effects.items()
        for note in _directions(own, trackers[name])
    ]
    cautions = [CREWS if saved.layout.along else NO_PROOF, CHECK_DIRECTIONS]
    return table, [*saved.provenance(), *given.new.notes, counts, *directions, *cautions]


def _directions(effects: list[Effect], tracker: Tracker) -> list[Note]:
    is_negative = tracker.ledger.readings["measured"].median() < 0
    return [effect.note() for effect in effects] + [BELOW_ZERO] * bool(is_negative)


def _searched(candidates: Candidates, frame: pd.DataFrame, least: str | None) -> pd.DataFrame:
    """Search for each row's best settings and their ranges, or the reason why it has none."""
    names = [control.name for control in candidates.controls]
    lowest = names.index(least) if least in names else None
    current = frame[names].to_numpy(float)
    reasons, ruled_out = candidates.obstacles()
    best = np.full(current.shape, np.nan)
    for share in (np.nan, *STRETCHES):
        if (lacking := np.isnan(best[:, 0]) & ~ruled_out).any():
            candidates = replace(
                candidates, stretched=np.where(lacking, share, candidates.stretched)
            )
            best[lacking] = best_settings(
                candidates.works, candidates.controls, current, lacking, lowest
            )
    none = np.isnan(best[:, 0])
    # `predict` may call the current setting clear, so a change from it needs its reason.
    unlike = np.isfinite(current.sum(axis=1))
    unlike &= ~candidates.is_like_training(np.arange(len(current)), current)
    why = np.where(unlike, str(Note("the current setting is unlike those in the data")), "")
    only_just = Note("no setting is clear of the limit, but this one just reaches the confidence")
    why = np.where(np.isfinite(candidates.stretched), str(only_just), why)
    found = pd.DataFrame({"none": none, "reason": np.where(none, list(map(str, reasons)), why)})
    for j, (name, control) in enumerate(zip(names, candidates.controls, strict=True)):
        found[f"{name}_advised"] = best[:, j]
        found[f"{name}_from"], found[f"{name}_to"] = working_range(
            candidates.works, control, j, best
        )
    return found


def _advice(found: pd.DataFrame, current: pd.DataFrame) -> pd.DataFrame:
    columns = [f"{name}_{end}" for name in current for end in ADVICE_ENDINGS]
    table, none = found.reindex(columns=["advice", "reason", *columns]), found["none"]
    table.loc[none, columns] = np.nan
    keep = (table[columns[::3]].to_numpy() == current.to_numpy()).all(axis=1)
    return table.assign(advice=np.select([none, keep], ["none", "keep"], "change"))


def _as_advised(rows: Rows, advice: pd.DataFrame, names: list[str]) -> Rows:
    """The rows at their advised settings. A measurement is dropped if its setting has changed."""
    values = {n: advice[f"{n}_advised"].fillna(rows.frame[n]).to_numpy() for n in names}
    measured = np.where(advice["advice"] == "change", np.nan, rows.measured)
    return replace(rows, measured=measured).with_values(values)


def _checked_limits(saved: SavedModel, request: Request) -> dict[str, Limit]:
    if not saved.row_inputs:
        raise InputError("this model goes by earlier readings, so it has no settings to advise on.")
    if not request.limits:
        raise InputError("--limit: say what the target must stay within, as in --limit 30.")
    if not 0.5 <= request.confidence < 1:
        raise InputError(
            f"--confidence: found {request.confidence:g}. Give 0.5 to 0.99, as a share."
        )
    limits = limits_of(saved, request.limits)
    for name in limits:
        tracker, needed = saved.targets[name], rows_needed(request.confidence)
        if tracker.model.uses_neighbours:
            raise InputError(
                "this model averages each input over several rings, so it cannot advise on one. "
                "Run its config without `features: window`."
            )
        if not tracker.band or len(tracker.ledger.checks) < needed:
            raise InputError(
                f"a confidence of {request.confidence:g} needs intervals from {needed} held-out "
                f"errors of '{name}'. Run its config with `interval` on, or with more rows."
            )
    return limits


def _minimised(typed: str, varied: list[str]) -> str:
    try:
        return match_column(typed, varied)
    except InputError:
        raise InputError(f"--minimise: '{typed}' must also be named by --vary.") from None


def _training_inputs(tracker: Tracker) -> pd.DataFrame:
    if not tracker.has_rows:
        raise InputError(WITHOUT_ROWS)
    known = tracker.known
    return known.frame.loc[np.isfinite(known.measured), list(tracker.model.inputs())]
