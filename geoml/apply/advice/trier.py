"""Trying settings on the given rows, by the same judge as every other command."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoml.apply.advice.controls import Control
from geoml.apply.advice.search import best_settings
from geoml.apply.advice.support import Support
from geoml.apply.assessment import Assessment, assess
from geoml.apply.broken_band import band_is_broken
from geoml.apply.judge import CANNOT_TELL, judge
from geoml.apply.together import chance_beyond_any
from geoml.arrays import Floats, Ints, Mask
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.messages import Note
from geoml.models.base import Model

AT_ONCE = 50_000  # predictions


@dataclass(frozen=True)
class Trier:
    """Each mapping is by target. `positions` pick given rows, and `settings` has a row for each."""

    models: dict[str, Model]
    rows: dict[str, Rows]
    limits: dict[str, Limit]
    controls: list[Control]
    support: Support
    confidence: float
    # For each row, the share of the risk that it may use in place of a clear interval; or NaN.
    stretched: Floats

    def works(self, positions: Ints, settings: Floats) -> Mask:
        """Whether every interval at the asked confidence is clear, and all limits hold together.

        An interval leaves half of its risk on the far side of a one-sided limit. That half is the
        margin for a search that stops wherever the model happens to be too hopeful. A `stretched`
        row gives up some of it.
        """
        works = self.is_like_training(positions, settings)
        like = np.flatnonzero(works)
        for part in np.array_split(like, len(like) // AT_ONCE + 1) if len(like) else ():
            found = {
                name: assess(
                    replace(model, level=self.confidence),
                    self._set_to(name, positions[part], settings[part]),
                )
                for name, model in self.models.items()
            }
            shares = self.stretched[positions[part]]
            clear = [self._is_clear(name, each, np.isnan(shares)) for name, each in found.items()]
            risk = np.nan_to_num(shares, nan=1) * (1 - self.confidence)
            works[part] = np.all(clear, axis=0) & (chance_beyond_any(found, self.limits) <= risk)
        return works

    def obstacles(self) -> tuple[NDArray[Any], Mask]:
        """Why each row would get no advice; and the rows for which any is ruled out."""
        count, varied = len(next(iter(self.rows.values()))), [each.name for each in self.controls]
        middle = np.tile([(each.low + each.high) / 2 for each in self.controls], (count, 1))
        too_risky = Note(
            "no setting like those in the data meets every limit with {confidence:.0%} confidence",
            confidence=self.confidence,
        )
        reasons, ruled_out = np.full(count, too_risky), np.zeros(count, bool)
        like = best_settings(self.is_like_training, self.controls, middle, ~ruled_out, None)
        reasons[np.isnan(like[:, 0])] = Note("no training rows are like this one, at any setting")
        for name, model in self.models.items():
            limit, measured = self.limits[name], self.rows[name].measured
            # Any setting within range will do to see what is wrong with the rest of a row.
            found = judge(assess(model, self._set_to(name, np.arange(count), middle)), limit)
            reasons = np.where(found.findings == CANNOT_TELL, found.reasons, reasons)
            given = assess(replace(model, level=self.confidence), self.rows[name])
            broken = band_is_broken(model, assess(model, self.rows[name]).predictions)
            reasons[broken] = Note("the latest measurements have broken the model's band")
            # A failed try that the model foresaw may be tried again at another setting.
            foreseen = given.predictions.eval("lower <= measured <= upper").to_numpy()
            passed = limit.passed(measured, measured) & ~foreseen
            reasons[passed] = Note("the measurement is past the limit")
            others = [marks for each, marks in given.blank.items() if each not in varied]
            unknown = np.all(others, axis=0) if others else np.zeros(count, bool)
            reasons[unknown] = Note("every other input is blank")
            ruled_out |= broken | passed | unknown
        return reasons, ruled_out

    def is_like_training(self, positions: Ints, settings: Floats) -> Mask:
        like = np.isfinite(settings.sum(axis=1))
        rows = self._set_to(next(iter(self.rows)), positions[like], settings[like])
        like[like] = self.support.holds(rows.frame)
        return like

    def _is_clear(self, target: str, assessment: Assessment, with_margin: Mask) -> Mask:
        found = judge(assessment, self.limits[target])
        clear = found.clear
        if assessment.model.classes:  # a set has no far side, so it is given the margin outright
            clear = clear & (found.chances <= (1 - self.confidence) / 2)
        return np.where(with_margin, clear, found.findings != CANNOT_TELL)

    def _set_to(self, target: str, positions: Ints, settings: Floats) -> Rows:
        """Some rows as they would be at other settings, and so not yet measured."""
        rows = replace(self.rows[target].take(positions), measured=np.full(len(positions), np.nan))
        return rows.with_values({c.name: settings[:, j] for j, c in enumerate(self.controls)})
