"""A fitted model of one target along one drive or several."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints
from geoml.data.rows import Rows
from geoml.evaluation.bands import Band, Calibration, Predictions
from geoml.evaluation.probabilities import ClassCalibration
from geoml.features.base import Features
from geoml.messages import Note
from geoml.models.base import Doubt, InputRanges, Lesson, Model, RowFunction
from geoml.models.drive.fitting import DriveFitter
from geoml.models.drive.rules import DISTANCES, DriveFunctions, RingRule
from geoml.models.encoding import Encoder, Inputs, as_inputs, take
from geoml.models.table.fitting import Refit
from geoml.models.table.model import read_outputs
from geoml.models.validation import FOLDS

# A new model gets its first errors by predicting its last two thirds of rings one by one, within
# these limits on their number. 99% intervals need 99 errors, and 90% ones need 9.
FEWEST_WALKED, MOST_WALKED = 10, 100


@dataclass(frozen=True, kw_only=True, repr=False)
class DriveModel(Model, saved_as="DriveModel"):
    """Predicts a ring from its inputs and its place, and learns from each ring that is measured.

    The scale of a prediction grows with its distance from the nearest measurement.
    """

    axis = "position"

    refit: Refit
    rule: RingRule | None = None  # None until enough rings are measured
    ranges: Encoder  # of the inputs as measured, before any features
    features: Features | None
    logged: bool  # the logarithm of the target is learned

    @classmethod
    def trained(cls, refit: Refit, fitter: DriveFitter, rings: Ints) -> tuple[Self, pd.DataFrame]:
        """Fit a model on some rings. Also return one-step-ahead predictions of the last of them."""
        walked = np.clip(len(rings) - len(rings) // 3, FEWEST_WALKED, MOST_WALKED)
        first = rings[: max(0, len(rings) - int(walked))]
        model = cls(
            refit=refit,
            rule=fitter.fit(first),
            ranges=fitter.ranges(rings),
            features=fitter.table.features,
            logged=bool(fitter.recipe.log_target),
            possible=fitter.table.possible_values(first),
            classes=fitter.sample.classes,
        )
        # It ends on a search, so it is the model whose settings the run reports.
        return model._walk(fitter, rings[len(first) :], ends_on_a_search=True)

    def predict(self, rows: Rows) -> pd.DataFrame:
        assert rows.places is not None
        inputs = as_inputs(self._input_table(rows)) if self.rule else {}
        return pd.DataFrame(rows.labels() | self._columns(inputs, rows.by_point(), rows.places))

    def learn(self, lesson: Lesson) -> tuple[Self, pd.DataFrame]:
        """After a correction, it is trained again, so that the wrong value leaves no trace."""
        model, fitter, parts = self, DriveFitter(self.refit, lesson.known), []
        earlier = np.setdiff1d(fitter.sample.usable, lesson.asked)
        if lesson.revised:
            model, again = self.trained(self.refit, fitter, earlier)
            parts.append(again)
        waiting = np.setdiff1d(earlier, model._learned(fitter))
        model, new = model._walk(fitter, np.r_[waiting, lesson.asked], lesson.ahead[0])
        parts.append(new.assign(turn=new["turn"] + sum(map(len, parts))))
        ranges = fitter.ranges(model._learned(fitter))
        model = replace(model, features=fitter.table.features, ranges=ranges)
        return model, pd.concat(parts, ignore_index=True)

    def inputs(self, point: str | None = None) -> InputRanges:
        return self.ranges.columns

    def encoder(self) -> Encoder:
        assert self.rule
        return self.rule.encoder

    def by_drive(self) -> dict[str | None, DriveFunctions]:
        """The fitted functions of each measured drive, and under None those of any new one."""
        assert self.rule
        return {name: self.rule.functions(name) for name in (*self.rule.surveys.names, None)}

    @property
    def learns_logarithms(self) -> bool:
        return self.logged

    def fit_band(self, checks: Predictions, level: float) -> Calibration:
        if self.classes:
            return ClassCalibration.fit(checks, self.classes, self.refit.data.ordered)
        return Band.following(checks, self.logged, level)

    def calibrated(self, held_out: pd.DataFrame, level: float) -> tuple[Self, pd.DataFrame]:
        return self, held_out

    def doubts(self, rows: Rows) -> list[Doubt]:
        if not self.rule:
            return []
        assert rows.places is not None
        surveys, distances = self.rule.surveys, np.zeros(len(rows))
        for drive, own in rows.by_point().items():
            distances[own] = surveys.distance(drive)(rows.places[own, None])[:, 0]
        unsurveyed = ~np.isin(rows.points, np.array(surveys.names, object))
        return [
            (Note("its position is blank"), np.isnan(rows.places)),
            (Note("nothing has been measured on this drive yet"), unsurveyed),
            (Note("it lies too far from any measurement"), distances >= DISTANCES[-1]),
            *(
                self.features.doubts(rows.frame, self.any_outside_range(rows))
                if self.features
                else []
            ),
        ]

    @property
    def uses_neighbours(self) -> bool:
        return bool(self.features and self.features.uses_neighbours)

    def detached(self, rows: Rows) -> Rows:
        return self.features.detached(rows) if self.features else rows

    def cross_fits(self, known: Rows) -> list[tuple[Model, Rows]]:
        """Refit with each of a few stretches of tunnel left out."""
        fitter = DriveFitter(self.refit, known)
        rings = self._learned(fitter)
        return [
            (replace(self, rule=rule), fitter.sample.rows(held))
            for held in np.array_split(np.sort(rings), min(FOLDS, len(rings)))
            if (rule := fitter.fit(rings[~np.isin(rings, held)], self.rule))
        ]

    def row_functions(self) -> dict[str, RowFunction]:
        if not self.rule or not (predictor := self.rule.of_inputs()):
            return {}
        remarks = self.features.definitions() if self.features else ()
        return {"": RowFunction(self.rule.encoder, predictor, remarks)}

    def _walk(
        self, fitter: DriveFitter, rings: Ints, ahead: int = 1, ends_on_a_search: bool = False
    ) -> tuple[Self, pd.DataFrame]:
        """Predict each ring and then learn it. It is also predicted from `ahead` rows behind."""
        model, learned = self, self._learned(fitter)
        parts = [self._ring_prediction(fitter, rings[:0], 1, 0)]
        # recent rings, turns and models
        before: deque[tuple[int, int, Self]] = deque(maxlen=ahead - 1)
        for turn, ring in enumerate(rings.tolist()):
            parts.append(model._ring_prediction(fitter, np.array([ring]), 1, turn))
            if ahead > 1:
                blind = ((k, old) for other, k, old in before if 0 < ring - other < ahead)
                then, old = next(blind, (turn, model))
                parts.append(old._ring_prediction(fitter, np.array([ring]), ahead, then))
            if ring in fitter.sample.usable:
                before.append((ring, turn, model))
                learned = np.r_[learned, ring]
                rule = fitter.learn(learned, model.rule, ends_on_a_search and ring == rings[-1])
                model = replace(model, rule=rule, possible=fitter.table.possible_values(learned))
        return model, pd.DataFrame({k: np.concatenate([own[k] for own in parts]) for k in parts[0]})

    def _learned(self, fitter: DriveFitter) -> Ints:
        """The rings that its rule has learned, in that order."""
        if self.rule is None:
            return np.arange(0)
        surveys = self.rule.surveys
        return fitter.find(np.array(surveys.names, object)[surveys.drives], surveys.places)

    def _ring_prediction(
        self, fitter: DriveFitter, ring: Ints, horizon: int, turn: int
    ) -> dict[str, NDArray[Any]]:
        """The prediction and measurement of one ring. With no ring, the columns are empty."""
        drives, places = fitter.rows.points[ring], fitter.places[ring]
        rows = {drive: np.arange(1) for drive in drives}
        return self._columns(take(fitter.table.inputs, ring), rows, places) | {
            "position": fitter.rows.frame.index.to_numpy()[ring],
            "point": drives,
            "place": places,
            "measured": fitter.sample.y[ring],
            "horizon": np.full(len(ring), horizon),
            "turn": np.full(len(ring), turn),
        }

    def _input_table(self, rows: Rows) -> pd.DataFrame:
        return self.features.for_rows(rows) if self.features else rows.frame[list(self.inputs())]

    def _columns(
        self, inputs: Inputs, drives: dict[str, Ints], places: Floats
    ) -> dict[str, Floats]:
        outputs = np.full((len(places), max(1, len(self.classes))), np.nan)
        scale = np.full(len(places), np.nan)
        if (rule := self.rule) and drives:
            rings = np.column_stack([rule.encoder(inputs), places])
            for drive, own in drives.items():
                own = own[np.isfinite(places[own])]
                outputs[own] = rule.predictor(drive)(rings[own])
                scale[own] = rule.widening(drive)(rings[own])[:, 0]
        return read_outputs(outputs, self.possible) | {"scale": scale}
