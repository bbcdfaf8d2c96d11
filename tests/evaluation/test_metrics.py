import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn import metrics

from geoml.evaluation.metrics import class_metrics, regression_metrics, why_undefined
from tests.support import ROOT


def test_regression_metrics_equal_the_libraries():
    measured, predicted = np.random.default_rng(0).normal(3, 2, (2, 50))
    expected = {
        "rmse": metrics.root_mean_squared_error(measured, predicted),
        "mse": metrics.mean_squared_error(measured, predicted),
        "mae": metrics.mean_absolute_error(measured, predicted),
        "r2": metrics.r2_score(measured, predicted),
        "mape": 100 * metrics.mean_absolute_percentage_error(measured, predicted),
        "bias": predicted.mean() - measured.mean(),
        "max_error": metrics.max_error(measured, predicted),
        "pearson_r": pearsonr(measured, predicted)[0],
    }
    scores = regression_metrics(measured, predicted)
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_the_kunming_rows_give_their_recomputed_scores():
    rows = pd.read_csv(ROOT / "data/kunming_test_predictions.csv")
    scores = regression_metrics(rows.measured.to_numpy(), rows.pca_hho_elm.to_numpy())
    assert [round(scores[name], 3) for name in ("rmse", "mae", "r2")] == [1.615, 1.289, 0.946]


@pytest.mark.parametrize(
    ("measured", "metric", "reason"), [([0, 1, 2], "mape", "zero"), ([0.1] * 3, "r2", "constant")]
)
def test_undefined_scores_have_a_reason(measured, metric, reason):
    measured = np.array(measured, float)
    assert np.isnan(regression_metrics(measured, np.array([1.0, 2, 4]))[metric])
    assert reason in str(*why_undefined(measured))


def test_class_metrics_equal_scikit_learn():
    rng = np.random.default_rng(1)
    measured, predicted = rng.integers(0, 4, 80), rng.integers(0, 3, 80)
    scores = {(c, m): v for c, m, v in class_metrics(measured, predicted, tuple("abcde"), True)}
    expected = metrics.precision_recall_fscore_support(measured, predicted, zero_division=0)
    for name, values in zip(("precision", "recall", "f1"), expected, strict=False):
        assert [scores[label, name] for label in "abcd"] == pytest.approx(values)
        assert scores["", name] == pytest.approx(values.mean())
    assert scores["", "kappa"] == pytest.approx(metrics.cohen_kappa_score(measured, predicted))
    assert (
        scores["", "too_low"]
        == np.triu(metrics.confusion_matrix(predicted, measured), 1).sum() / 80
    )
