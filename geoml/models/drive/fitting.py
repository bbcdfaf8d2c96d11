"""Fitting a recipe on the rings of a drive that have been measured so far."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints
from geoml.data.rows import Rows
from geoml.learners.base import class_columns
from geoml.models.drive.rules import DISTANCES, Blend, Refitted, RingRule, Surveys
from geoml.models.encoding import Encoder, take
from geoml.models.pipeline import Found
from geoml.models.recipe import Recipe
from geoml.models.table.fitting import Refit
from geoml.models.validation import FEWEST_TRAINING_ROWS

# A learner that does not see places errs a little more far ahead, as the inputs move on.
USUAL_GROWTH = DISTANCES**0.1


def is_blended(recipe: Recipe) -> bool:
    """Whether the recipe is the blend that uses places. Nothing may come before its learner."""
    between = recipe.reducers or recipe.trend or recipe.outliers
    return recipe.row_learner.follows_drives and not between


class DriveFitter:
    """Fits a recipe on any of the known rings, which it names by their positions in `rows`."""

    def __init__(self, refit: Refit, rows: Rows) -> None:
        self.table, self.training = refit.prepare(rows)
        self.sample, self.recipe, self.rows = self.table.sample, self.table.recipe, rows
        assert self.rows.places is not None
        self.places: Floats = self.rows.places

    def find(self, drives: np.ndarray, places: Floats) -> Ints:
        """The rings at these places."""
        logged = pd.MultiIndex.from_arrays([self.rows.points, self.places.round(6)])
        return logged.get_indexer(pd.MultiIndex.from_arrays([drives, places.round(6)]))

    def ranges(self, rings: Ints) -> Encoder:
        """The ranges of the inputs at these rings, as measured and before any features."""
        return Encoder.fit(take(self.table.measured, rings))

    def fit(
        self, rings: Ints, before: RingRule | None = None, kept: Found | None = None
    ) -> RingRule | None:
        """The rule for these rings, in the order of learning; None while they are too few."""
        if len(rings) < (1 if is_blended(self.recipe) else FEWEST_TRAINING_ROWS):
            return None
        training = replace(self.training, rows=rings)
        surveys = Surveys.of(self.rows.points[rings], self.places[rings])
        if not is_blended(self.recipe):
            fitted, _ = self.table.fit(training, {"": kept})[0][""]
            return Refitted(
                encoder=fitted.encoder,
                surveys=surveys,
                growth=USUAL_GROWTH,
                fitted=fitted.predictor,
                found=fitted.found,
            )
        from geoml.models.drive.blending import fit_blend  # `geoml predict` must not load SciPy

        encoder, problem = self.table.problem(training, self.table.seen_in_training(rings))
        earlier = before if isinstance(before, Blend) else None
        return fit_blend(
            encoder, surveys, problem, bool(self.recipe.log_target), training.seed, earlier
        )

    def learn(self, rings: Ints, before: RingRule | None, search: bool) -> RingRule | None:
        """Record the error of the rule `before` on the last of `rings`, then refit on them all.

        An optimizer searches again only now and then, unless `search` is set.
        """
        found = before.found if isinstance(before, Refitted) and not search else None
        if isinstance(before, Blend):
            from geoml.models.drive.blending import as_learned

            new, classes = rings[-1:], self.sample.classes
            y = self.sample.y[new]
            Y = class_columns(y.astype(int), len(classes)) if classes else y[:, None]
            target, _ = as_learned(Y, bool(self.recipe.log_target), bool(self.recipe.monotone))
            ring = np.column_stack([before.encoder(take(self.table.inputs, new)), self.places[new]])
            before = before.checked(self.rows.points[new[0]], ring, target)
        return self.fit(rings, before, found)
