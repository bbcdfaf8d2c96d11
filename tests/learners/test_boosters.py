"""XGBoost and LightGBM in our own tree form, against the libraries themselves."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_friedman1

from geoml.estimators import LightGBM, XGBoost

lightgbm, xgboost = pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")

rng = np.random.default_rng(0)
X = rng.normal(size=(150, 4)).round(1)
y = 40 + np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * rng.normal(size=150)
GRADES = np.digitize(y, [39, 40.5])
# On the thresholds, which are the values themselves or their midpoints, and a hair to each side.
ON = (rng.normal(size=(200, 4)) * 20).round() / 20
NEW = np.concatenate([ON * (1 + hair) for hair in (0, 1e-9, -1e-9, 1e-7, -1e-7)])
QUIET = {"n_estimators": 20, "n_jobs": 1, "random_state": 0}
LIBRARIES = [
    (XGBoost, xgboost.XGBRegressor(**QUIET), xgboost.XGBClassifier(**QUIET), 1e-6),
    (
        LightGBM,
        lightgbm.LGBMRegressor(verbosity=-1, **QUIET),
        lightgbm.LGBMClassifier(verbosity=-1, **QUIET),
        1e-12,
    ),
]
each_library = pytest.mark.parametrize(
    ("ours", "regressor", "classifier", "error"), LIBRARIES, ids=["xgboost", "lightgbm"]
)


@each_library
def test_regression_equals_the_library(ours, regressor, classifier, error):
    expected = regressor.fit(X, y).predict(NEW)
    assert ours(trees=20).fit(X, y).predict(NEW) == pytest.approx(expected, rel=error)


@each_library
@pytest.mark.parametrize("labels", [GRADES, GRADES > 0], ids=["three", "two"])
def test_probabilities_equal_the_library(ours, regressor, classifier, error, labels):
    outputs = ours(task="classification", trees=20).fit(X, labels).solution_.predictor(NEW)
    expected = clone(classifier).fit(X, labels).predict_proba(NEW)
    assert (outputs + 1) / 2 == pytest.approx(expected, abs=error)


@pytest.mark.parametrize("ours", [XGBoost, LightGBM])
def test_each_setting_matters(ours):
    usual = ours(trees=5).fit(X, y).predict(X)
    changes = {"rate": 0.5, "depth": 1, "sample": 0.5, "share": 0.3, "leaf": 9, "penalty": 30}
    for setting, value in changes.items():
        assert ours(trees=5, **{setting: value}).fit(X, y).predict(X) != pytest.approx(usual)


def test_a_table_too_small_to_split_is_said():
    model = LightGBM().fit(X[:30], y[:30])
    assert model.predict(NEW) == pytest.approx(y[:30].mean())
    assert "found no split" in str(*model.solution_.notes)


@pytest.mark.parametrize(("ours", "rate"), [(XGBoost, 0.3), (LightGBM, 0.1)])
def test_the_stand_in_leaves_as_much_unlearned_as_the_librarys_default_rate(ours, rate):
    stand_in = ours(trees=100).stand_in()
    assert stand_in.trees < 100
    assert stand_in.trees * np.log(1 - stand_in.rate) == pytest.approx(100 * np.log(1 - rate))


def test_xgboosts_stand_in_errs_as_much_as_xgboost():
    def error(learner, seed):
        rows, target = make_friedman1(1300, noise=1, random_state=seed)
        return np.std(learner.fit(rows[:300], target[:300]).predict(rows[300:]) - target[300:])

    ratios = [error(XGBoost().stand_in(), seed) / error(XGBoost(), seed) for seed in range(4)]
    assert np.mean(ratios) == pytest.approx(1, abs=0.08)
