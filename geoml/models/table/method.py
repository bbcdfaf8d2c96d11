"""Learning a target from the other columns of its row; one model for each point."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Floats, Ints
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.evaluation.importance import dependence, importance
from geoml.models.base import Lesson, Model
from geoml.models.encoding import gaps
from geoml.models.method import Fit, Method, Training, stacked
from geoml.models.pipeline import Found, Pipeline
from geoml.models.recipe import Recipe, SavedRecipe
from geoml.models.table.distance import distance_from, held_out_distances
from geoml.models.table.fitting import Refit, TableFitter
from geoml.models.table.model import TableModel, read_outputs
from geoml.models.validation import held_out_folds

# The importance of inputs costs a prediction for each row, input and trial value.
MOST_EXPLAINED_ROWS = 100
MOST_ROWS_IN_A_CURVE = 50  # a mean prediction settles much sooner than an error does
MOST_EXPLAINED_INPUTS = 100
# With more rows, a line fitted to the errors' size gives intervals that are as good.
FEW_ROWS = 100


class TableMethod(Method):
    def __init__(self, recipe: Recipe, sample: Sample, needs_all_inputs: bool = False) -> None:
        super().__init__(recipe, sample)
        self.needs_all_inputs = needs_all_inputs
        self.fitter = TableFitter(recipe, sample)
        self.fitter.check()

    def fit(self, training: Training, kept: Mapping[str, Found | None] | None = None) -> Fit:
        self.fitter.recipe = self.recipe  # an ablation may have been given another budget
        fits, notes = self.fitter.fit(training, kept)
        pipelines = {point: pipeline for point, (_, pipeline) in fits.items()}
        points = {point: fitted for point, (fitted, _) in fits.items()}
        model = TableModel(
            points=points,
            features=self.fitter.features,
            classes=self.sample.classes,
            possible=self.fitter.possible_values(training.rows),
            logged=bool(self.recipe.log_target),
            ordered=self.sample.data.ordered,
            timed=bool(self.sample.data.time),
            refit=self._refit(training),
        )
        if self._is_small and "" in points:
            X = self.fitter.encoded(points[""], training.rows)
            model = replace(model, distance=distance_from(X))
        is_cheap = all(pipeline.held_out for pipeline in pipelines.values())
        return Fit(
            model,
            {point: pipeline.record for point, pipeline in pipelines.items()},
            stacked("point", ((point, pipeline.tables) for point, pipeline in pipelines.items())),
            (*notes, *(note for pipeline in pipelines.values() for note in pipeline.notes)),
            partial(self._held_out, model, pipelines, training) if is_cheap else None,
        )

    def rows(self, positions: Ints) -> Rows:
        derived = self.fitter.derived
        rows = self.sample.rows(positions)
        return rows if derived is None else replace(rows, derived=derived.iloc[positions])

    def lesson(self, training: Training, test: Ints) -> Lesson | None:
        return None

    def check_test(self, model: Model, test: Ints, tested: pd.DataFrame) -> None:
        by_point = self.sample.by_point(test).items()
        if len(tested) < sum(len(rows) for point, rows in by_point if model.inputs(point)):
            raise FloatingPointError("the model has no prediction for some test rows")

    def explain(self, model: Model, positions: Ints, seed: int) -> dict[str, pd.DataFrame]:
        sample, measured = self.sample, self.fitter.measured
        if len(sample.by_point()) != 1 or not 0 < len(measured) <= MOST_EXPLAINED_INPUTS:
            return {}
        rng, classes = np.random.default_rng(seed), sample.classes
        rows = rng.permutation(positions)[:MOST_EXPLAINED_ROWS]
        rises, curves = [], []
        for name, cells in measured.items():
            known = cells[sample.usable][~gaps(cells[sample.usable])]
            if not len(known) or not len(rows):
                continue
            what_if = partial(self._what_if, model, name, rows)
            rise = importance(what_if, cells[rows], sample.y[rows], bool(classes), rng)
            rises.append((name, rise))
            few = rows[:MOST_ROWS_IN_A_CURVE]
            what_if = partial(self._what_if, model, name, few)
            for value, predicted in zip(*dependence(what_if, known, len(few)), strict=True):
                shares = [(label, np.mean(predicted == k)) for k, label in enumerate(classes)]
                curves += [(name, str(value), *pair) for pair in shares or [("", predicted.mean())]]
        return {
            "importance": pd.DataFrame(rises, columns=["input", "increase"]),
            "dependence": pd.DataFrame(curves, columns=["input", "value", "class", "predicted"]),
        }

    def findings(self) -> dict[str, pd.DataFrame]:
        features = self.fitter.features
        return features.findings(self.sample) if features else {}

    @property
    def _is_small(self) -> bool:
        """Whether this is a small table of numbers. All trials of a run give the same answer."""
        sample, data = self.sample, self.sample.data
        return len(sample.usable) < FEW_ROWS and not (sample.classes or data.time or data.along)

    def _held_out(
        self, model: TableModel, pipelines: dict[str, Pipeline], training: Training, level: float
    ) -> pd.DataFrame | None:
        parts = []
        for point, rows in self.sample.by_point(training.rows).items():
            outputs = pipelines[point].held_out if point in pipelines else None
            folds = held_out_folds(self.sample, replace(training, rows=rows), level)
            if outputs and folds:
                held = self.sample.rows(rows[np.concatenate([held for _, held in folds])])
                said = read_outputs(np.concatenate(outputs(folds)), model.possible)
                if model.distance:
                    X = self.fitter.encoded(model.points[point], rows)
                    said["scale"] = held_out_distances(X, folds)
                parts.append(pd.DataFrame(held.labels() | said | {"measured": held.measured}))
        return pd.concat(parts, ignore_index=True).dropna(subset="predicted") if parts else None

    def _refit(self, training: Training) -> Refit:
        data, target = self.sample.data, self.sample.target
        data = replace(data.take(np.arange(0)), targets=(target,), notes=(), held=None)
        recipe = SavedRecipe.of(self.recipe)
        return Refit(recipe, data, target, training.scheme, training.seed, self.needs_all_inputs)

    def _what_if(self, model: Model, name: str, positions: Ints, versions: NDArray[Any]) -> Floats:
        """Predictions of some rows, had an input been each of `versions`: (versions, rows)."""
        rows, features = self.sample.rows(np.tile(positions, len(versions))), self.fitter.features
        rows = replace(rows, frame=rows.frame.assign(**{name: versions.ravel()}))
        if features:
            derived, column = [], self.fitter.measured[name].copy()
            for cells in versions:
                column[positions] = cells
                frame = self.sample.data.frame.assign(**{name: column})
                derived.append(features(frame).iloc[positions])
            rows = replace(rows, derived=pd.concat(derived))
        return model.predict(rows)["predicted"].to_numpy().reshape(versions.shape)
