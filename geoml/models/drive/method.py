"""Learning a target along a drive, ring by ring."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.arrays import Ints
from geoml.data.sample import Sample
from geoml.messages import Note
from geoml.models.base import Lesson, Model
from geoml.models.drive.fitting import DriveFitter, is_blended
from geoml.models.drive.model import DriveModel
from geoml.models.drive.rules import MEMBERS, Blend
from geoml.models.method import Fit, Method, Training
from geoml.models.recipe import Recipe
from geoml.models.table.method import TableMethod


class DriveMethod(TableMethod):
    """Fits models of a drive, which predict each test ring and then learn it."""

    def __init__(self, recipe: Recipe, sample: Sample, needs_all_inputs: bool, lag: int) -> None:
        super().__init__(recipe, sample, needs_all_inputs)
        self.horizons = (lag,)  # the config's `ahead`
        self.stand_in = "drive blend" if is_blended(recipe) else None

    def fit(self, training: Training, kept: object = None) -> Fit:
        training = replace(training, scheme="blocks")
        refit, shown = self._refit(training), self._shown(training)
        fitter = DriveFitter(refit, self.record(shown))
        too_recent = () if training.final else too_close(shown, self.horizons[0])
        model, walked = DriveModel.trained(refit, fitter, np.setdiff1d(shown, too_recent))
        if isinstance(model.rule, Blend):
            fit = Fit(model, {"": {}}, {"portfolio": _portfolio(model.rule)})
        elif not len(shown):
            fit = Fit(model, {"": {}})
        else:  # its tuned settings, components and so on are those of a table's model
            fit = super().fit(training)
        return replace(fit, model=model, held_out=lambda level: walked)

    def lesson(self, training: Training, test: Ints) -> Lesson | None:
        return Method.lesson(self, replace(training, rows=self._shown(training)), test)

    def check_test(self, model: Model, test: Ints, tested: pd.DataFrame) -> None:
        if self.recipe.ablates != "drives":  # which has nothing to say of the first rings
            super().check_test(model, test, tested)

    def _shown(self, training: Training) -> Ints:
        """The training rings. The ablation without other drives starts with none."""
        return training.rows[:0] if self.recipe.ablates == "drives" else training.rows

    def warnings(self) -> list[Note]:
        if is_blended(self.recipe) or not self.recipe.row_learner.follows_drives:
            return []
        note = Note(
            "With a reducer, trend or outliers, it is refitted at each ring as on a table. That is "
            "slow, and it does not use the position."
        )
        return [note.about(self.recipe.label)]


def too_close(rings: Ints, ahead: int) -> Ints:
    """The last training rings, which must be hidden to predict the next from `ahead` rings back."""
    return rings[rings > rings.max(initial=0) + 1 - ahead]


def _portfolio(blend: Blend) -> pd.DataFrame:
    rmse = np.sqrt(np.mean(blend.errors**2, axis=(0, 1)))
    return pd.DataFrame({"member": MEMBERS, "weight": blend.weights, "validation_rmse": rmse})
