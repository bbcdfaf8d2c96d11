"""The Gaussian process of a drive.

It splits a measurement into what its inputs explain, the level of its drive, the ground near its
place, and noise:

    k = curve exp(-|r - r'| / width) + rank_slope r.r' + slope z.z' + 1
        + [same drive] (level + ground exp(-|place - place'| / reach)) + [same ring] noise

r are the inputs' ranks, so that no wild reading stretches a distance, and z their z-scores.
"""

import numpy as np
from scipy.spatial.distance import pdist

from geoml.arrays import Floats
from geoml.learners.gaussian_process import Likelihood, Posterior, Prior, Process, Term, ramp_slopes
from geoml.learners.portfolio.processes import ramps_of
from geoml.learners.portfolio.transforms import ranked
from geoml.models.drive.rules import DISTANCES
from geoml.predictors import (
    Affine,
    Chain,
    Columns,
    Piecewise,
    Predictor,
    Rescale,
    sum_of,
)
from geoml.scaling import fit_scaler
from geoml.tuning.problem import Problem

# The middle of each hyperparameter's prior, in the order of `sizes`, which a saved blend holds.
# Variances are shares of the target's. The width is in mean distances between the rings' ranks,
# and the reach is in spacings between rings.
USUAL = {
    **{"curve": 0.3, "width": 2.0, "rank_slope": 0.05, "slope": 0.05},
    **{"level": 0.1, "ground": 0.3, "reach": 5.0, "noise": 0.15},
}
USUAL_SIZES = np.array(list(USUAL.values()))
# A process takes a length as its inverse, a relevance.
POWERS = np.array([-1 if name in ("width", "reach") else 1 for name in USUAL])
PRIOR_SPREAD = 1.5  # of each logarithm: weak, so that a few dozen rings overrule it
LIMIT = 9.0  # on how far a logarithm strays, which keeps the covariance invertible
MOST_STEPS = 25  # of L-BFGS
WILD = 4.0  # z-scores are clipped to this
APART = 1e7  # the distance between two drives, in spacings: far beyond any reach
RECENT_RINGS = 50  # the rings that show how errors grow with distance
LEAST_GROWTH = DISTANCES**0.05  # ground far away is never as well known as that nearby


class DriveProcess:
    """The process on some rings. X has the inputs, then the place, then the drive's number."""

    def __init__(self, rings: Problem, spacing: float) -> None:
        self.X, self.form = rings.X, _form(rings, spacing)
        self.centre, self.spread = rings.Y.mean(axis=0), float(rings.Y.std()) or 1.0
        self.Y = (rings.Y - self.centre) / self.spread
        self.ramps = None
        if rings.monotone is not None:
            scaler = fit_scaler(self.X, "zscore")
            self.ramps = Chain((scaler, ramps_of(scaler(self.X), rings.monotone)))

    def likeliest_sizes(self) -> Floats:
        """The most probable hyperparameters, in the order of USUAL."""
        reach = np.tile([-LIMIT, LIMIT], (len(USUAL), 1))
        prior = Prior(self._process(USUAL_SIZES), reach, np.eye(len(USUAL)) / PRIOR_SPREAD**2)
        ramps = self.ramps(self.X) if self.ramps else None
        logs, _ = Likelihood(prior, self.X, self.Y, ramps=ramps).mode(1e-5, MOST_STEPS)
        return np.exp(POWERS * logs)

    def fit(self, sizes: Floats) -> tuple[Predictor, Floats]:
        """The posterior mean, and how its errors grow over DISTANCES."""
        posterior = Posterior(self._process(sizes), self.X)
        if self.ramps:
            slopes = ramp_slopes(posterior.root, self.ramps(self.X), self.Y)
            lines = Chain((self.ramps, Affine(slopes)))
            mean = sum_of(posterior.mean(self.Y - lines(self.X)), lines)
        else:
            mean = posterior.mean(self.Y)
        back = Rescale(factor=self.spread, offset=self.centre)
        return Chain((mean, back)), _growth(posterior.root)

    def _process(self, sizes: Floats) -> Process:
        return self.form.with_logs(POWERS * np.log(sizes))


def _form(rings: Problem, spacing: float) -> Process:
    """The terms of the covariance, in the order of USUAL, with every hyperparameter at 1."""
    X, columns = rings.X, np.arange(rings.X.shape[1])
    # Inputs with a stated direction are left to the ramps, which keep to it.
    free = (columns < columns[-2]) & (rings.monotone is None or rings.monotone == 0)
    kept = Rescale(factor=free / np.sqrt(max(1, free.sum())))
    ends = (np.array([-WILD, WILD]),) * len(columns)
    ranks = ranked(rings), kept
    scores = fit_scaler(X, "zscore"), Piecewise(ends, ends), kept
    mean_distance = 2 * pdist(Chain(ranks)(X), "cityblock").sum() / len(X) ** 2 or 1.0
    drive = Columns(columns[-1:]), Rescale(factor=APART)
    place = Columns(columns[-2:]), Rescale(factor=np.array([1 / spacing, APART]))
    terms = (
        Term("laplacian", relevance=np.ones(1), inputs=(*ranks, Rescale(factor=1 / mean_distance))),
        Term("linear", inputs=ranks),
        Term("linear", inputs=scores),
        Term("laplacian", inputs=drive),
        Term("laplacian", relevance=np.ones(1), inputs=place),
    )
    return Process(terms, noise=1.0)


def _growth(root: Floats) -> Floats:
    """How much larger the deviation of a prediction is h rings ahead than 1 ring ahead.

    The variance h rings ahead is the sum of the last h squares in a row of the Cholesky factor.
    """
    rings = np.arange(len(root))[-RECENT_RINGS:]
    back = rings[:, None] - np.arange(int(DISTANCES[-1]))
    squares = np.where(back >= 0, root[rings[:, None], back.clip(0)], 0) ** 2
    deviations = np.sqrt(np.median(squares.cumsum(axis=1), axis=0))
    growth = deviations[np.ceil(DISTANCES).astype(int) - 1] / deviations[0]
    growth = np.maximum(growth, LEAST_GROWTH)
    growth[0] = growth[2] ** -0.5  # half the distance gains less than twice the distance loses
    return growth
