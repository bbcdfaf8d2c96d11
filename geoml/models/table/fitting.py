"""Fitting a recipe on the rows of a table, with a model for each point."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.data.dataset import Dataset
from geoml.data.rows import Rows
from geoml.data.sample import Sample
from geoml.learners.base import class_columns
from geoml.messages import InputError, Note
from geoml.models.encoding import Encoder, Inputs, as_inputs, take
from geoml.models.method import Scheme, Training
from geoml.models.monotone import monotone_signs
from geoml.models.pipeline import Found, Pipeline, check_pipeline, fit_pipeline
from geoml.models.recipe import Recipe, SavedRecipe
from geoml.models.validation import FEWEST_TRAINING_ROWS, inner_validation
from geoml.predictors import Chain, Predictor
from geoml.saveable import Saveable
from geoml.scaling import MAD_TO_SD
from geoml.tuning.problem import Problem

NEW_SEARCH = 1.15  # a model that keeps learning is tuned again once its rows have grown so much


@dataclass(frozen=True)
class RowModel(Saveable, saved_as="RowModel"):
    """One point's fitted function from a row's inputs to its prediction."""

    encoder: Encoder
    predictor: Predictor
    deviation: Predictor | None
    measured: Encoder  # of the inputs as measured, before any features: it knows their ranges
    found: Found | None = None  # what its optimizer's last search chose
    balance: Predictor | None = None  # turns the outputs into those by which the class is named

    @property
    def deciding(self) -> Predictor:
        """The predictor whose output, or whose largest output, is the prediction."""
        return Chain((self.predictor, self.balance)) if self.balance else self.predictor


class TableFitter:
    """A sample's inputs, derived once, and a recipe that is fitted on any of its rows."""

    def __init__(self, recipe: Recipe, sample: Sample) -> None:
        self.recipe, self.sample, data = recipe, sample, sample.data
        self.features = recipe.row_features and recipe.row_features.bind(data, sample.target)
        needs = self.features.needs() if self.features else data.inputs
        labels = {data.time, data.point, data.drive} | ({data.along} - set(data.inputs))
        names = [name for name in needs if name not in labels]
        self.measured = as_inputs(data.frame[names])
        self.derived = self.features(data.frame) if self.features else None
        self.inputs = self.measured if self.derived is None else as_inputs(self.derived)
        if not self.inputs:
            raise InputError("there are no inputs. List dataset.inputs, or choose features.")

    def check(self) -> None:
        """Refuse, before any training, a recipe that does not suit one of the points."""
        for point, rows in self.sample.by_point().items():
            try:
                if len(rows) >= FEWEST_TRAINING_ROWS:
                    _, problem = self.problem(Training(rows, "blocks", seed=0), self.inputs)
                    check_pipeline(self.recipe, problem, self.sample.classes)
            except InputError as error:
                raise InputError(f"point {point}: {error}" if point else str(error)) from None

    def fit(
        self, training: Training, kept: Mapping[str, Found | None] | None = None
    ) -> tuple[dict[str, tuple[RowModel, Pipeline]], list[Note]]:
        """A model for each point that has enough training rows, and a note on each other.

        What a point's last search found may be `kept`, while its rows have grown little since.
        """
        inputs, fits, notes = self.seen_in_training(training.rows), {}, []
        for point, rows in self.sample.by_point(training.rows).items():
            if len(rows) >= FEWEST_TRAINING_ROWS:
                found = kept.get(point) if kept else None
                found = found if found and len(rows) < NEW_SEARCH * found.rows else None
                fits[point] = self._fit_point(replace(training, rows=rows), inputs, found)
            else:
                notes.append(Note("Point {point} has too few training rows.", point=point))
        return fits, notes

    def possible_values(self, rows: Ints) -> tuple[float, float]:
        """The target's bounds. It keeps the sign of its training values, unless it has a trend."""
        y = self.sample.y[rows]
        if self.sample.classes or (self.features and self.features.ageing) or not y.any():
            return -np.inf, np.inf
        return 0.0 if y.min() >= 0 else -np.inf, 0.0 if y.max() <= 0 else np.inf

    def encoded(self, model: RowModel, rows: Ints) -> Floats:
        return model.encoder(take(self.inputs, rows))

    def problem(self, training: Training, inputs: Inputs) -> tuple[Encoder, Problem]:
        sample, inputs = self.sample, take(inputs, training.rows)
        encoder, y = Encoder.fit(inputs), sample.y[training.rows]
        ageing = self.features.ageing if self.features else ()
        return encoder, Problem(
            encoder(inputs),
            class_columns(y.astype(int), len(sample.classes)) if sample.classes else y[:, None],
            inner_validation(sample, training),
            encoder.names,
            ordered=sample.data.ordered,
            timed=training.scheme == "forward",
            ageing=np.flatnonzero([name in ageing for name in encoder.names]),
            monotone=monotone_signs(self.recipe, sample.data, encoder.names),
        )

    def seen_in_training(self, rows: Ints) -> Inputs:
        """The inputs of all rows, where a training row's rolling mean leaves test rows out."""
        if not (self.features and self.features.uses_neighbours):
            return self.inputs
        frame = self.sample.data.frame.copy()
        numbers = [name for name, cells in self.measured.items() if cells.dtype == float]
        frame.loc[np.setdiff1d(self.sample.usable, rows), numbers] = np.nan
        return as_inputs(self.features(frame))

    def _fit_point(
        self, training: Training, inputs: Inputs, kept: Found | None
    ) -> tuple[RowModel, Pipeline]:
        removed = {}
        if self.recipe.outliers:
            cells = self._abnormal(training.rows, self.recipe.outliers)
            removed["outliers"] = self.sample.with_row_numbers(cells, training.rows)
            training = replace(training, rows=np.delete(training.rows, cells["row"]))
        encoder, problem = self.problem(training, inputs)
        pipeline = fit_pipeline(self.recipe, problem, training.seed, kept=kept)
        tables = {
            k: self.sample.with_row_numbers(t, training.rows) for k, t in pipeline.tables.items()
        }
        measured = Encoder.fit(take(self.measured, training.rows)) if self.features else encoder
        # Cheap refits would not do if they learned from later rows, if a held-out row had been
        # averaged into its neighbours, or if the worst rows were gone before any was held out.
        mixed = self.features and self.features.uses_neighbours
        held_out = None if problem.timed or mixed or removed else pipeline.held_out
        found = pipeline.found if self.recipe.optimizer else None
        model = RowModel(
            encoder, pipeline.predictor, pipeline.deviation, measured, found, pipeline.balance
        )
        return model, replace(pipeline, tables=tables | removed, held_out=held_out)

    def _abnormal(self, rows: Ints, deviations: float) -> pd.DataFrame:
        columns = take(self.measured, rows)
        if not self.sample.classes:
            y = self.sample.y[rows]
            columns[self.sample.target] = np.log(y) if self.recipe.log_target else y
        cells = abnormal_cells(columns, deviations)
        if 2 * len(cells) > len(rows):
            raise InputError(
                f"outliers: {deviations:g} would remove {len(cells)} of {len(rows)} training "
                "rows. Raise it."
            )
        if self.recipe.log_target:
            cells.loc[cells["column"] == self.sample.target, "value"] = np.exp(cells["value"])
        return cells


@dataclass(frozen=True, repr=False)
class Refit(Saveable, saved_as="Refit"):
    """All that is needed to fit a recipe again, with the same result as a new run on those rows."""

    recipe: SavedRecipe
    data: Dataset  # without its rows, which are in the ledger
    target: str
    scheme: Scheme
    seed: int
    needs_all_inputs: bool  # rows with a blank input are left out, as `missing: drop` asks

    def dataset(self, known: Rows) -> Dataset:
        """The known rows, numbered by their positions."""
        numbers, classes = np.arange(len(known)), self.data.classes.get(self.target)
        target = pd.Series(known.measured)
        target = target.map(dict(enumerate(classes))) if classes else target
        frame = known.frame.set_axis(numbers).assign(**{self.target: target})
        return replace(self.data, frame=frame, rows=numbers)

    def prepare(self, known: Rows) -> tuple[TableFitter, Training]:
        data, recipe, usable = self.dataset(known), self.recipe.build(), np.isfinite(known.measured)
        usable &= data.has_inputs(self.needs_all_inputs)
        if recipe.row_features:
            usable &= recipe.row_features.bind(data, self.target).complete(data.frame)
        fitter = TableFitter(recipe, Sample.of(data, self.target, usable))
        fitter.check()
        return fitter, Training(fitter.sample.usable, self.scheme, self.seed, final=True)


def abnormal_cells(columns: Inputs, deviations: float) -> pd.DataFrame:
    """For each row with a number far from its column's median: `row`, `column` and `value`."""
    numbers = pd.DataFrame({k: cells for k, cells in columns.items() if cells.dtype != object})
    distance = (numbers - numbers.median()).abs()
    spread = MAD_TO_SD * distance.median()
    # A column that mostly holds one value has no spread to judge by.
    scores = (distance / spread.where(spread > 0)).fillna(0).to_numpy()
    rows = np.flatnonzero(scores.max(axis=1, initial=0) > deviations)
    worst = scores[rows].argmax(axis=1) if len(rows) else rows
    return pd.DataFrame(
        {"row": rows, "column": numbers.columns[worst], "value": numbers.to_numpy()[rows, worst]}
    )
