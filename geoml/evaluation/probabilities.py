"""Calibrated class probabilities, and the classes that cannot be ruled out."""

from dataclasses import dataclass

import numpy as np

from geoml.arrays import Floats, Mask
from geoml.evaluation.bands import Calibration, Predictions, conformal_quantile, rows_needed
from geoml.messages import Note, listing

SMALLEST_SHARE = 0.01  # a forest in which no tree votes for a class does not make it impossible
SUM_SLACK = 0.1  # outputs whose shares add up to 1 within this may be read as probabilities


@dataclass(frozen=True)
class ClassCalibration(Calibration, saved_as="ClassCalibration"):
    """Class probabilities: a softmax of a learner's outputs, calibrated on held-out rows."""

    classes: tuple[str, ...]
    ordered: bool
    sharpness: float
    chances: tuple[Floats, ...]  # for each class, its probability in each of its held-out cases
    logged: bool = False  # the outputs are read as probabilities, and not as logits

    @classmethod
    def fit(
        cls, held_out: Predictions, classes: tuple[str, ...], ordered: bool
    ) -> "ClassCalibration":
        scores = _scores(held_out, len(classes))
        truth = np.asarray(held_out["measured"])[:, None] == np.arange(len(classes))
        # As in Platt scaling, the labels are softened, so that few rows never claim certainty.
        wanted = (truth * len(truth) + 1) / (len(truth) + len(classes))
        logits = {False: scores}
        if np.abs(_shares(scores).sum(axis=1) - 1).mean() < SUM_SLACK:
            logits[True] = _log_shares(scores)
        trials = [
            (logged, sharpness)
            for logged, each in logits.items()
            for sharpness in np.geomspace(1e-2, 1e2, 97) / (np.ptp(each, axis=1).mean() or 1)
        ]
        logged, sharpness = max(
            trials, key=lambda trial: np.sum(wanted * _log_softmax(trial[1] * logits[trial[0]]))
        )
        chances = np.exp(_log_softmax(sharpness * logits[logged]))
        own = tuple(chances[truth[:, k], k] for k in range(len(classes)))
        return cls(classes, ordered, float(sharpness), own, logged)

    def columns(self, predictions: Predictions, level: float) -> dict[str, Floats]:
        """Each class's probability; for ordered ones, the mildest and severest not ruled out."""
        names = [f"p_{name}" for name in self.classes]
        chances = self.probabilities(predictions)
        possible = self.possible(predictions, level)
        ends = np.array([possible.argmax(axis=1), (possible * np.arange(len(names))).max(axis=1)])
        lower, upper = np.where(self.ordered & np.isfinite(chances[:, 0]), ends, np.nan)
        return dict(zip(names, chances.T, strict=True)) | {"lower": lower, "upper": upper}

    def chance_below(self, predictions: Predictions, value: float) -> Floats:
        return self.probabilities(predictions) @ (np.arange(len(self.classes)) < value)

    def possible(self, predictions: Predictions, level: float) -> Mask:
        """Mark the classes that cannot be ruled out for each row.

        A class is kept wherever it is likely. However rare it is, it is also kept in a share
        `level` of the cases that truly belong to it.
        """
        chances = self.probabilities(predictions)
        floors = np.array([-conformal_quantile(-own, level) for own in self.chances])
        # With too few cases for a quantile, the floor is the lowest probability among them.
        floors = np.where(np.isnan(floors), [own.min(initial=1) for own in self.chances], floors)
        floors = np.minimum(floors, 1 - level)
        # With `balance`, the class that is predicted need not be the likeliest.
        named = np.reshape(predictions.get("predicted", -1), (-1, 1)) == np.arange(len(floors))
        return named | (chances >= floors) | (chances == chances.max(axis=1, keepdims=True))

    def cautions(self, level: float) -> list[Note]:
        own = zip(self.classes, self.chances, strict=True)
        rare = [name for name, chances in own if len(chances) < rows_needed(level)]
        note = Note(
            "With under {needed} cases each, these classes may be ruled out wrongly: {classes}.",
            needed=rows_needed(level),
            classes=listing(rare),
        )
        return [note] if rare else []

    def probabilities(self, predictions: Predictions) -> Floats:
        """The calibrated probabilities, with the shape (rows, classes)."""
        scores = _scores(predictions, len(self.classes))
        return np.exp(
            _log_softmax(self.sharpness * (_log_shares(scores) if self.logged else scores))
        )


def _scores(predictions: Predictions, classes: int) -> Floats:
    return np.column_stack([predictions[f"score_{k}"] for k in range(classes)])


def _shares(scores: Floats) -> Floats:
    """Learners aim at 1 for a row's own class, and at -1 for the others."""
    return (scores + 1) / 2


def _log_shares(scores: Floats) -> Floats:
    return np.log(np.maximum(_shares(scores), SMALLEST_SHARE))


def _log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
