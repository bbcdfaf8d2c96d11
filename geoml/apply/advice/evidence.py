"""What the training rows can support: which inputs have an effect, and which settings are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Mask
from geoml.data.rows import Rows
from geoml.kernels import landmark_rows, squared_distances
from geoml.messages import Note
from geoml.models.base import Model
from geoml.models.encoding import Encoder, as_inputs
from geoml.predictors import in_blocks
from geoml.tracking.tracker import Tracker

SHUFFLES = 8
MOST_FOLD_ROWS = 400
STANDARD_ERRORS = 2.6  # an input without effect reaches this 1 time in 200
FLAT = 0.2  # a curve that turns back by less than this share of its span moves one way

Fold = tuple[Model, Rows]  # a model, and measured rows that it has not seen

NEIGHBOURS = 3  # several, so that one stray training row does not make a setting look known
MOST_COMPARED = 1500  # distances are measured to so many training rows at most
USUAL_SHARE = 0.99  # each test accepts this share of the training rows themselves
FLOOR = 1e-3  # added to each variance, so that no direction is infinitely narrow


@dataclass(frozen=True)
class Effect:
    """The effect of one input, according to models that were fitted on several folds."""

    name: str
    shown: bool  # whether knowing the input clearly improves predictions of held-out rows
    curves: Floats  # (folds, steps): the mean prediction from its lowest to its highest tenth

    def note(self) -> Note:
        """Say which way the model moves, so that an engineer can check it against physics."""
        if not self.shown:
            return Note("The data shows no effect of '{input}'.", input=self.name)
        mean = self.curves.mean(axis=0)
        steps = np.diff(self.curves)
        moves, change = np.diff(mean), mean[-1] - mean[0]
        if min(moves.clip(0).sum(), -moves.clip(max=0).sum()) > FLAT * np.ptp(mean):
            return Note(
                "The prediction both rises and falls with '{input}', over a span of {span:.3g}. "
                "Of {folds} fits to different rows, {agree} show that shape.",
                input=self.name,
                span=float(np.ptp(mean)),
                agree=int(np.sum(steps @ moves > 0)),
                folds=len(steps),
            )
        return Note(
            "The prediction {moves} with '{input}', by {change:.3g} over its usual range. Of "
            "{folds} fits to different rows, {agree} agree.",
            moves=Note("rises") if change > 0 else Note("falls"),
            input=self.name,
            change=abs(float(change)),
            agree=int(np.sum(steps.sum(axis=1) * change > 0)),
            folds=len(steps),
        )


def effects_of(names: Sequence[str], tracker: Tracker, training: pd.DataFrame) -> list[Effect]:
    folds = tracker.model.cross_fits(tracker.known)
    return [_effect(name, folds, training) for name in names]


def _effect(name: str, folds: Sequence[Fold], training: pd.DataFrame) -> Effect:
    """Test an input by conditional permutation, and trace the model's response to it.

    Only the part that the other inputs do not explain is shuffled. A plain shuffle would credit
    the input with the effect of any other that it is merely correlated with.
    """
    rng, inputs = np.random.default_rng(0), as_inputs(training)
    encoder = Encoder.fit(inputs)
    X, own = encoder(inputs), encoder.names.index(name)
    centre, spread = X.mean(axis=0), X.std(axis=0) + 1e-300
    others = np.delete((X - centre) / spread, own, axis=1)
    slopes = np.linalg.lstsq(others, X[:, own] - centre[own], rcond=1e-6)[0]
    unexplained = X[:, own] - others @ slopes
    levels = np.quantile(X[:, own], np.linspace(0.1, 0.9, 7))
    losses, curves = [], []
    for model, rows in folds:
        rows = rows.take(rng.permutation(len(rows))[:MOST_FOLD_ROWS])
        cells = encoder(as_inputs(rows.frame[list(training)]))
        explained = np.delete((cells - centre) / spread, own, axis=1) @ slopes
        shuffled = explained + rng.choice(unexplained, (SHUFFLES, len(rows)))
        fixed = np.repeat(levels[:, None], len(rows), axis=1)
        versions = np.vstack(
            [cells[:, own], shuffled.clip(X[:, own].min(), X[:, own].max()), fixed]
        )
        repeated = rows.take(np.tile(np.arange(len(rows)), len(versions)))
        found = model.predict(repeated.with_values({name: versions.ravel()}))
        predicted = found["predicted"].to_numpy().reshape(versions.shape)
        errors = np.abs(predicted[: SHUFFLES + 1] - rows.measured)
        losses.append(errors[1:].mean(axis=0) - errors[0])
        curves.append(np.nanmean(predicted[SHUFFLES + 1 :], axis=1))
    loss = pd.Series(np.concatenate(losses))
    return Effect(name, bool(loss.mean() > STANDARD_ERRORS * loss.sem()), np.array(curves))


class TrainingRegion:
    """Tests whether a row is like the training rows, in two ways.

    The settings must suit the row's other inputs as they did in training: a pressure that is usual
    at one depth may be unheard of at another. And training rows must lie near the whole row.
    """

    def __init__(self, training: pd.DataFrame, varied: Sequence[str]) -> None:
        self._encoder = Encoder.fit(as_inputs(training))
        X = self._encoder(as_inputs(training))[landmark_rows(len(training), MOST_COMPARED, seed=0)]
        self._centre, self._spread = (
            X.mean(axis=0),
            np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1),
        )
        Z = (X - self._centre) / self._spread
        correlation = Z.T @ Z / len(Z) + FLOOR * np.eye(Z.shape[1])
        # With the varied inputs last, the last columns of the whitened rows are what the other
        # inputs leave unexplained of them.
        order = np.argsort([name in varied for name in self._encoder.names], kind="stable")
        root = np.linalg.cholesky(correlation[np.ix_(order, order)])
        self._whitening = np.linalg.inv(root).T[np.argsort(order)]
        self._varied, self._rows = len(varied), Z @ self._whitening
        self._most_unusual = np.quantile(self._unusual(self._rows), USUAL_SHARE, method="higher")
        own = self._distance(self._rows, NEIGHBOURS + 1)  # each is its own nearest neighbour
        self._furthest = np.quantile(own, USUAL_SHARE, method="higher")

    def contains(self, frame: pd.DataFrame) -> Mask:
        X = self._encoder(as_inputs(frame[list(self._encoder.columns)]))
        whitened = (X - self._centre) / self._spread @ self._whitening
        like = self._unusual(whitened) <= self._most_unusual
        like[like] = self._distance(whitened[like], NEIGHBOURS) <= self._furthest
        return like

    def _unusual(self, whitened: Floats) -> Floats:
        return np.linalg.norm(whitened[:, -self._varied :], axis=1)

    def _distance(self, whitened: Floats, rank: int) -> Floats:
        k = min(rank, len(self._rows)) - 1

        def block(rows: Floats) -> Floats:
            return np.partition(squared_distances(rows, self._rows), k, axis=1)[:, k]

        return in_blocks(block, whitened, len(self._rows))
