"""How much larger an error is likely to be, the further a row lies from the training rows.

The factor is the predictive deviation of a Matern 3/2 process with typical settings, over that of
its noise. It is near 1 among many training rows, and rises to about 2.5 far from all. The kernel is
written as a sum of random waves (Rahimi & Recht 2007), so that a calculator need not hold the rows.
"""

import numpy as np

from geoml.arrays import Floats
from geoml.predictors import Affine, Chain, Norm, Operation, Predictor
from geoml.scaling import fit_scaler
from geoml.tuning.problem import Folds

WAVES = 128
NOISE = 0.2 * WAVES / 2  # a fifth of the variance of the waves' sum


def distance_from(X: Floats) -> Predictor:
    """The factor at a new row with the waves w: sqrt(1 + w'(W'W + noise)^-1 w)."""
    waves = _waves(X)
    whitening = np.linalg.inv(np.linalg.cholesky(_precision(waves(X)))).T
    weights = np.column_stack([np.zeros(WAVES), whitening])  # the first output is the 1
    return Chain((waves, Affine(weights, np.eye(WAVES + 1)[0]), Norm()))


def held_out_distances(X: Floats, folds: Folds) -> Floats:
    """The factor of each held-out row, from the training rows of its fold."""
    W = _waves(X)(X)
    parts = [W[held].T * np.linalg.solve(_precision(W[rest]), W[held].T) for rest, held in folds]
    return np.sqrt(1 + np.hstack(parts).sum(axis=0))


def _waves(X: Floats) -> Predictor:
    rng, inputs = np.random.default_rng(0), X.shape[1]
    # The frequencies of a Matern 3/2 kernel follow Student's t with three degrees of freedom.
    frequencies = rng.normal(size=(inputs, WAVES)) / np.sqrt(rng.chisquare(3, WAVES) / 3)
    angles = Affine(frequencies / np.sqrt(4 * inputs), rng.uniform(0, 2 * np.pi, WAVES))
    return Chain((fit_scaler(X, "zscore"), Operation("cos", (angles,))))


def _precision(W: Floats) -> Floats:
    return W.T @ W + NOISE * np.eye(WAVES)
