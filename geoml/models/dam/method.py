"""Fitting a dam: a table's model on the load factors, and a follower of its residuals."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from geoml.arrays import Ints
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.models.base import Lesson, Model
from geoml.models.dam.model import Causes, DamModel, fit_loads
from geoml.models.dam.residuals import RECENT, readings_by_point
from geoml.models.method import Fit, Method, Training
from geoml.models.recipe import Recipe
from geoml.models.table.method import TableMethod
from geoml.models.table.model import TableModel
from geoml.models.validation import calibration_folds


class DamMethod(TableMethod):
    """Fits a dam. Test readings after the training ones are predicted in turn, as in daily use.

    On any other split there is no latest residual to use, so the loads alone are scored.
    """

    def __init__(
        self, recipe: Recipe, sample: Sample, needs_all_inputs: bool, forward: bool
    ) -> None:
        super().__init__(recipe, sample, needs_all_inputs)
        self.forward = forward  # the test readings follow the training ones
        self.scores_loads_alone = forward

    def fit(self, training: Training, kept: object = None) -> Fit:
        sample, days = self.sample, self.sample.days
        assert days is not None
        loads, fit = fit_loads(self.recipe, sample, training)
        if not (self.forward or training.final):
            return fit
        causes = Causes.of(loads, sample, training.rows)
        if not training.final:  # each point's test may begin on another day
            ends = [days[rows].max() for rows in sample.by_point(training.rows).values()]
            causes = replace(causes, until=float(min(ends)))
        model = DamModel(causes=causes, refit=self._refit(training))
        readings = readings_by_point(loads, replace(sample, usable=training.rows), None)
        held_out = partial(self._held_out_in_turn, training, None if training.final else loads)
        return replace(fit, model=model.with_recent(readings), held_out=held_out)

    def rows(self, positions: Ints) -> Rows:
        """The rows without their load factors, since each fit derives its own."""
        return self.sample.rows(positions)

    def lesson(self, training: Training, test: Ints) -> Lesson | None:
        return Method.lesson(self, training, test) if self.forward else None

    def on_training_rows(self, model: Model, training: Training) -> pd.DataFrame:
        return super().on_training_rows(_loads(model), training)

    def annotated(self, model: Model, tested: pd.DataFrame) -> pd.DataFrame:
        """Add what the fit on the loads predicts by itself, which is what studies score."""
        if not isinstance(model, DamModel):
            return tested
        alone = _loads(model).predict(self.rows(tested["position"].to_numpy()))
        return tested.assign(loads_alone=alone["predicted"].to_numpy())

    def comparisons(self, model: Model, tested: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """The test RMSE beside that of the loads alone, whose faults the residuals would hide."""
        if not isinstance(model, DamModel):
            return {}
        sample, positions = self.sample, tested["position"].to_numpy()
        guesses = {
            "next_reading": tested["predicted"].to_numpy(),
            "loads_alone": tested["loads_alone"].to_numpy(),
            "persistence": sample.y[sample.usable[np.searchsorted(sample.usable, positions) - 1]],
        }
        squares = pd.DataFrame(guesses).sub(sample.y[positions], axis=0) ** 2
        by_point = squares.groupby(pd.Series(sample.points[positions], name="point"))
        table = np.sqrt(by_point.mean()).assign(readings=by_point.size())
        return {"next_reading": table.reset_index()}

    def explain(self, model: Model, positions: Ints, seed: int) -> dict[str, pd.DataFrame]:
        table = TableMethod(replace(self.recipe, features=_loads(model).features), self.sample)
        return table.explain(_loads(model), positions, seed)

    def _held_out_in_turn(
        self, training: Training, tuned: TableModel | None, level: float
    ) -> pd.DataFrame | None:
        """Predict the later training readings one step ahead, to calibrate the intervals.

        A trial predicts only enough of them for its first interval, and keeps the `tuned` settings.
        """
        past, folds = None, calibration_folds(self.sample, training, level)
        enough = RECENT * len(self.sample.by_point(training.rows))
        while not training.final and sum(len(held) for _, held in folds[1:]) >= enough:
            folds = folds[1:]
        for rows, held in folds:
            earlier = replace(training, rows=rows, validation=None)
            loads, _ = fit_loads(self.recipe, self.sample, earlier, tuned)
            causes = Causes.of(loads, self.sample, rows)
            past = pd.concat([past, causes.in_turn(self.sample, held, past)], ignore_index=True)
        return None if past is None or past.empty else past


def _loads(model: Model) -> TableModel:
    fit = model.causes.fit if isinstance(model, DamModel) else model
    assert isinstance(fit, TableModel)
    return fit
