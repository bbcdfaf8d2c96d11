from dataclasses import replace

import numpy as np
import pytest

from geoml.learners.auto import SHRINKAGE, Auto, Portfolio, stacking_weights
from geoml.learners.forests import ExtraTrees, RandomForest
from geoml.learners.portfolio import processes
from geoml.learners.portfolio.transforms import logged, logged_target, unskewed, unskewed_target
from geoml.learners.portfolio.trees import forest
from geoml.tuning.problem import Problem, Validation

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(2, 80, 4))


def smooth(rows):
    return np.sin(rows[:, :1]) + 0.5 * rows[:, 1:2] * rows[:, :1]


Y = smooth(X) + 0.05 * rng.normal(size=(80, 1))
PROBLEM = Problem(X, Y, Validation.leaving_out(np.arange(80), folds=3))


def rmse(predictor, rows, truth):
    return np.sqrt(np.mean((predictor(rows) - truth) ** 2))


def test_landmarks_come_close_to_the_exact_process(monkeypatch):
    fit, rows = processes.LearnedProcess("gaussian", False, PROBLEM, 0), np.arange(80)
    exact = fit(rows)
    monkeypatch.setattr(processes, "MOST_EXACT_ROWS", 10)
    monkeypatch.setattr(processes, "LANDMARKS", 60)
    assert rmse(fit(rows), X, exact(X)) < 0.03


@pytest.mark.parametrize("kind", ["gaussian", "matern"])
def test_one_newton_step_comes_close_to_learning_without_a_fold(kind):
    def log_relevance(problem, rows):
        return np.log(processes.LearnedProcess(kind, False, problem, 0).on(rows).terms[0].relevance)

    rows = np.arange(60)
    afresh = log_relevance(PROBLEM.on(rows), rows)
    stepped, kept = log_relevance(PROBLEM, rows), log_relevance(PROBLEM, np.arange(80))
    assert np.linalg.norm(stepped - afresh) < 0.5 * np.linalg.norm(kept - afresh)


def test_warps_undo_skew_rise_and_invert():
    skewed = np.exp(X[:, :1])
    assert np.corrcoef(unskewed(replace(PROBLEM, X=skewed))(skewed).T, X[:, 0])[0, 1] > 0.97
    for sign in (1, -1):
        for transform in (unskewed_target, logged_target):
            forth, back = transform(replace(PROBLEM, Y=sign * skewed))
            assert back(forth(sign * skewed)) == pytest.approx(sign * skewed)
            assert np.corrcoef(forth(sign * skewed).T, sign * X[:, 0])[0, 1] > 0.97


def test_a_linear_target_is_left_nearly_straight_though_it_is_skewed():
    inputs = np.column_stack([np.exp(X[:, 0] / 3), X[:, 1] / 9])
    y = inputs.sum(axis=1, keepdims=True)
    forth, _ = unskewed_target(replace(PROBLEM, X=inputs, Y=(y - y.mean()) / y.std()))
    assert np.corrcoef(forth((y - y.mean()) / y.std()).T, y.T)[0, 1] > 0.99


def test_logarithms_start_from_the_measured_zero():
    scaled = (np.exp(X[:, :1]) - 5) / 2
    warp = logged(replace(PROBLEM, X=scaled, input_zeros=np.array([-2.5])))
    assert np.corrcoef(warp(scaled).T, X[:, 0])[0, 1] == pytest.approx(1, abs=1e-6)


def test_the_quick_forest_errs_like_the_librarys():
    ours, theirs = forest(PROBLEM, 100, 0), ExtraTrees().solve(PROBLEM).predictor
    assert rmse(ours, NEW, theirs(NEW)) < 0.25 * rmse(theirs, NEW, smooth(NEW))


def test_a_fold_has_no_say_in_its_own_weights():
    portfolio, folds = Portfolio(PROBLEM, 0), PROBLEM.validation.folds
    first, *others = portfolio.errors(folds)
    expected = Y[folds[0][1], 0] + first @ portfolio.weights(np.concatenate(others))
    assert portfolio.held_out(folds)[0][:, 0] == pytest.approx(expected)


def test_one_huge_miss_does_not_decide_the_weights():
    portfolio = Portfolio(PROBLEM, 0)
    errors = np.random.default_rng(0).normal(size=(60, len(portfolio.fitters)))
    errors[:, 0] /= 3  # the first member is clearly the best, but it is unlucky on one large value
    errors[0] = [30, *[10] * (errors.shape[1] - 1)]
    assert portfolio.weights(errors).argmax() == 0 != stacking_weights(errors).argmax()


def test_weights_equal_the_closed_form():
    errors = np.random.default_rng(1).normal(size=(50, 3)) * [1, 1.5, 2]
    products = errors.T @ errors
    best = np.linalg.solve(products + SHRINKAGE * np.diag(products.diagonal()), np.ones(3))
    assert stacking_weights(errors) == pytest.approx(best / best.sum())


def test_a_smooth_function_goes_to_the_kernels_and_repeats():
    solution = Auto().solve(PROBLEM)
    weights = solution.tables["portfolio"].set_index("member")["weight"]
    assert weights.sum() == pytest.approx(1) and weights.idxmax() == "Gaussian"
    trees = RandomForest().solve(PROBLEM).predictor
    assert rmse(solution.predictor, NEW, smooth(NEW)) < 0.5 * rmse(trees, NEW, smooth(NEW))
    assert (Auto().solve(PROBLEM).predictor(NEW) == solution.predictor(NEW)).all()


def test_an_ageing_trend_is_carried_on():
    age = np.linspace(0, 2, 80)[:, None]
    forward = Validation(((np.arange(64), np.arange(64, 80)),))
    dam = replace(PROBLEM, X=np.hstack([X, age]), Y=Y + 3 * age, validation=forward)
    predictor = Auto().solve(replace(dam, timed=True, ageing=np.array([4]))).predictor
    later = predictor(np.hstack([X, age + 2])) - predictor(dam.X)
    assert later == pytest.approx(6, rel=0.1)
