"""The Gaussian process, against scikit-learn's and against finite differences."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.stats import rankdata, zscore
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from geoml.estimators import GP
from geoml.learners.gaussian_process import Likelihood, Posterior, Prior, Process, Term
from geoml.models.drive.process import USUAL_SIZES, DriveProcess
from geoml.predictors import Columns
from geoml.tuning.problem import Problem, Validation

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(2, 60, 3))
Y = np.sin(X[:, :2]) + 0.5 * X[:, 1:2] * X[:, :1] + 0.1 * rng.normal(size=(60, 2))
LENGTHS = np.array([1.0, 2.0, 3.0])

OURS = Process(
    (
        Term("matern", 2.0, LENGTHS**-2),
        Term("gaussian", 0.5, np.array([1 / 8])),
        Term("linear", 0.3),
    ),
    noise=0.1,
)
SIGNAL = (
    2.0 * kernels.Matern(LENGTHS, nu=1.5)
    + 0.5 * kernels.RBF(2.0)
    + 0.3 * kernels.DotProduct(0, "fixed")
    + 1
)
THEIRS = GaussianProcessRegressor(SIGNAL, alpha=0.1, optimizer=None)


def likelihood(process, precision=0.0, **settings):
    count = len(process.logs)
    prior = Prior(process, np.tile([-5, 5], (count, 1)), precision * np.eye(count))
    return Likelihood(prior, X, Y, **settings)


def test_a_sum_of_kernels_has_the_librarys_mean_covariance_and_likelihood():
    mean, covariance = THEIRS.fit(X, Y).predict(NEW, return_cov=True)
    posterior = Posterior(OURS, X)
    assert posterior.mean(Y)(NEW) == pytest.approx(mean)
    V = np.linalg.solve(posterior.root, OURS.between(X, NEW))
    assert OURS.between(NEW, NEW) - V.T @ V == pytest.approx(covariance[..., 0], abs=1e-9)
    cost = likelihood(OURS).cost(OURS.logs)[0] + Y.size / 2 * np.log(2 * np.pi)
    assert cost == pytest.approx(-THEIRS.log_marginal_likelihood_value_)


@pytest.mark.parametrize("kind", ["gaussian", "matern", "laplacian"])
@pytest.mark.parametrize(
    "settings", [{}, {"rescaled": True}, {"ramps": X[:, :2] * [1, -1]}], ids=lambda s: "".join(s)
)
def test_the_gradient_equals_differences(kind, settings):
    last = (Columns(np.array([1, 2])),)
    terms = Term(kind, 1.0, 1 / LENGTHS), Term(kind, 0.5, np.ones(1), last), Term("linear", 0.3)
    process = Process(terms, noise=0.1)
    cost, logs = likelihood(process, 0.5, **settings).cost, process.logs - 0.3
    differences = approx_fprime(logs, lambda at: cost(at)[0], 1e-3)
    assert cost(logs)[1] == pytest.approx(differences, abs=0.03)


@pytest.mark.filterwarnings("ignore:The optimal value")
def test_gp_learns_what_the_library_learns():
    y = Y[:, 0] - Y[:, 0].mean()
    kernel = 1.0 * kernels.Matern(np.full(3, 1.7), (0.05, 500), nu=1.5) + kernels.WhiteKernel(0.1)
    library = GaussianProcessRegressor(kernel).fit(X, y)
    assert GP().fit(X, y).predict(NEW) == pytest.approx(library.predict(NEW), abs=0.01)


def test_a_drives_process_is_its_documented_covariance_solved():
    place, number = 1.5 * np.arange(60), np.arange(60) // 40
    rings = Problem(np.c_[X, place, number], Y[:, :1], Validation.on_training_rows(60))
    curve, width, rank_slope, slope, level, ground, reach, noise = sizes = USUAL_SIZES
    r, z = ((rankdata(X, axis=0) - 0.5) / 60 - 0.5) * 12**0.5 / 3**0.5, zscore(X, ddof=1) / 3**0.5
    unlike, apart = cdist(r, r, "cityblock"), np.abs(place - place[:, None]) / 1.5
    K = curve * np.exp(-unlike / unlike.mean() / width) + rank_slope * r @ r.T + slope * z @ z.T + 1
    K += (number == number[:, None]) * (level + ground * np.exp(-apart / reach))
    expected = (
        K @ np.linalg.solve(K + noise * np.eye(60), rings.Y - rings.Y.mean()) + rings.Y.mean()
    )
    assert DriveProcess(rings, spacing=1.5).fit(sizes)[0](rings.X) == pytest.approx(expected)
