import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from geoml.estimators import KELM
from geoml.kernels import Kernel
from geoml.learners import kelm_objective
from geoml.learners.base import class_columns
from geoml.learners.kelm_objective import lanczos_path
from geoml.messages import InputError
from geoml.optimizers.woa import Whales
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.space import validation_error
from geoml.tuning.tuner import tune

KERNELS = {"gaussian": "rbf", "laplacian": "laplacian", "polynomial": "poly", "linear": "linear"}
ROWS = np.arange(40)
RNG = np.random.default_rng(0)
X, X_NEW = RNG.normal(size=(2, 40, 3))
NUMBERS = np.sin(X[:, :1]) + X[:, 1:2] * X[:, 2:] + 0.1 * RNG.normal(size=(40, 1))
LABELS = np.digitize(NUMBERS[:, 0], [-0.5, 0.5])
CLASSES = class_columns(LABELS, 3)


def one_fold_a_block(blocks):
    return Validation.leaving_out(blocks, folds=len(blocks))


VALIDATIONS = {
    "rows": one_fold_a_block(ROWS),
    "groups": one_fold_a_block(RNG.integers(15, size=40)),
    "large groups": one_fold_a_block(ROWS // 20),
    "forward": Validation(((ROWS[:20], ROWS[20:30]), (ROWS[:30], ROWS[30:]))),
    "training": Validation.on_training_rows(40),
}


@pytest.mark.parametrize("kernel", KERNELS)
def test_it_equals_kernel_ridge(kernel):
    ours = KELM(kernel=kernel, C=20, width=4, degree=2)
    theirs = KernelRidge(kernel=KERNELS[kernel], alpha=1 / 20, gamma=1 / 4, degree=2)
    expected = theirs.fit(X, NUMBERS[:, 0]).predict(X_NEW)
    assert ours.fit(X, NUMBERS[:, 0]).predict(X_NEW) == pytest.approx(expected)

    ours.set_params(task="classification")
    expected = theirs.fit(X, CLASSES).predict(X_NEW).argmax(axis=1)
    assert np.array_equal(ours.fit(X, LABELS).predict(X_NEW), expected)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("validation", VALIDATIONS)
@pytest.mark.parametrize("Y", [NUMBERS, CLASSES], ids=["numbers", "classes"])
def test_the_objective_equals_refitting(kernel, validation, Y):
    problem = Problem(X, Y, VALIDATIONS[validation])
    Cs, widths = np.array([0.01, 30, 1e4, 30]), np.array([2, 0.5, 2, 300])
    refitted = [
        validation_error(KELM(kernel=kernel, C=C, width=width), problem)
        for C, width in zip(Cs, widths, strict=True)
    ]
    found = KELM(kernel=kernel).objective(problem)({"C": Cs, "width": widths})
    assert found == pytest.approx(refitted, rel=1e-5)


@pytest.mark.parametrize("kernel", KERNELS)
def test_on_many_rows_the_objective_still_equals_refitting(kernel):
    """Wide kernels go by Lanczos's reduction, and narrow ones give it up."""
    rng, rows = np.random.default_rng(1), np.arange(380)
    inputs = rng.normal(size=(380, 3))
    Y = np.sin(inputs[:, :1]) + 0.1 * rng.normal(size=(380, 1))
    problem = Problem(inputs, Y, Validation(((rows[:320], rows[320:]),)))
    Cs, widths = np.tile([0.01, 30, 1e5], 3), np.repeat([0.3, 20, 1000], 3)
    refitted = [
        validation_error(KELM(kernel=kernel, C=C, width=width), problem)
        for C, width in zip(Cs, widths, strict=True)
    ]
    found = KELM(kernel=kernel).objective(problem)({"C": Cs, "width": widths})
    assert found == pytest.approx(refitted, rel=1e-5)


def test_lanczos_stops_after_as_many_steps_as_the_kernel_has_directions():
    K, y, ridges = X @ X.T, NUMBERS[:, 0], np.array([1e-3, 1.0])
    Q, Z = lanczos_path(K, y, ridges)
    assert Q.shape == (40, 4)  # three inputs, and the part of y that they do not span
    for weights, ridge in zip((Q @ Z).T, ridges, strict=True):
        assert weights == pytest.approx(np.linalg.solve(K + ridge * np.eye(40), y))


def test_a_search_decomposes_each_width_once(monkeypatch):
    seen, original = [], kelm_objective.left_out_errors

    def spy(K, *rest):
        seen.append(K.sum())
        return original(K, *rest)

    monkeypatch.setattr(kelm_objective, "left_out_errors", spy)
    problem = Problem(X, NUMBERS, VALIDATIONS["rows"])
    found = tune(KELM(), problem, Whales(iterations=30), np.random.default_rng(0))
    assert len(seen) == len(set(seen)) <= 101
    score = found.history["fitness"].iloc[-1]
    assert score == pytest.approx(validation_error(found.learner, problem))


def test_a_ridge_lost_in_rounding_is_never_chosen_but_can_be_fitted():
    twice = Problem(np.vstack([X, X]), np.vstack([NUMBERS] * 2), one_fold_a_block(np.tile(ROWS, 2)))
    learner = KELM(kernel="polynomial", C=1e12, width=0.01)
    assert learner.objective(twice)({"C": np.array([1e12])}) == [np.inf]
    residuals = learner.solve(twice).predictor(X) - NUMBERS
    assert np.std(residuals) < 0.2


@pytest.mark.parametrize("validation", ["forward", "training"])
def test_the_landmark_form_is_ridge_regression_on_nystrom_features(validation):
    problem, learner = (
        Problem(X, CLASSES, VALIDATIONS[validation]),
        KELM(C=9, width=4, landmarks=12),
    )
    predictor, kernel = learner.solve(problem).predictor, Kernel("gaussian", 4)
    assert len(predictor.centres) == 12
    root = np.linalg.cholesky(kernel(predictor.centres, predictor.centres))
    features = np.linalg.solve(root, kernel(predictor.centres, X)).T

    def ridge(rows):
        return (
            Ridge(1 / 9, fit_intercept=False).fit(features[rows], CLASSES[rows]).predict(features)
        )

    assert predictor(X) == pytest.approx(ridge(ROWS))
    errors = np.vstack([(ridge(a) - CLASSES)[b] for a, b in problem.validation.folds])
    assert learner.objective(problem)({"C": np.array([9.0])}) == pytest.approx([np.mean(errors**2)])


def test_landmarks_that_span_the_kernel_give_the_exact_model():
    many = np.tile(X, (60, 1)), np.tile(NUMBERS[:, 0], 60)
    exact = Ridge(1 / 5, fit_intercept=False).fit(*many).predict(X_NEW)
    assert KELM(kernel="linear", C=5, landmarks=30).fit(*many).predict(X_NEW) == pytest.approx(
        exact
    )


def test_an_exact_model_of_a_large_table_is_refused_with_the_remedy():
    KELM(landmarks=500).check(100_000, (), ())
    with pytest.raises(InputError, match="landmarks: 500"):
        KELM().check(100_000, (), ())
