import numpy as np
import pytest
from scipy import stats
from sklearn import ensemble, gaussian_process, linear_model, multiclass, neural_network, svm
from sklearn.gaussian_process.kernels import Matern

from geoml import registry
from geoml.estimators import estimator_of
from geoml.learners.rbf import Growth
from geoml.learners.stepwise import select_terms
from geoml.messages import InputError
from geoml.tuning.problem import Problem, Validation
from geoml.tuning.space import validation_error

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 4)).round(1)
NEW = (rng.normal(size=(200, 4)) * 20).round() / 20  # many lie on the trees' thresholds
y = np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * rng.normal(size=60)
y -= y.mean()
GRADES = np.digitize(y, [-0.5, 0.5])
NETWORK = {"activation": "tanh", "solver": "lbfgs", "max_iter": 100, "random_state": 0}
TREES = {"n_estimators": 10, "random_state": 0}

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def make(name, **settings):
    return estimator_of(registry.get("learner", name))(**settings)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (make("linear"), linear_model.LinearRegression()),
        (make("ridge", penalty=3), linear_model.Ridge(3)),
        (make("random_forest", trees=10), ensemble.RandomForestRegressor(**TREES)),
        (make("extra_trees", trees=10), ensemble.ExtraTreesRegressor(**TREES)),
        (make("gradient_boosting", trees=10), ensemble.GradientBoostingRegressor(**TREES)),
        (make("svm", C=5, width=4), svm.SVR(C=5, gamma=0.25)),
        (
            make("bp", decay=1),
            neural_network.MLPRegressor(hidden_layer_sizes=10, alpha=1, **NETWORK),
        ),
        (
            make("gp", width=4, noise=0.1),
            gaussian_process.GaussianProcessRegressor(Matern(2, "fixed"), alpha=0.1 + 1e-8),
        ),
    ],
)
def test_regression_equals_the_library(ours, theirs):
    assert ours.fit(X, y).predict(NEW) == pytest.approx(theirs.fit(X, y).predict(NEW), abs=1e-9)


@pytest.mark.parametrize("labels", [GRADES, GRADES > 0])
@pytest.mark.parametrize(
    ("name", "settings", "theirs"),
    [
        ("logistic", {"penalty": 2}, linear_model.LogisticRegression(C=0.5)),
        ("random_forest", {"trees": 10}, ensemble.RandomForestClassifier(**TREES)),
        ("gradient_boosting", {"trees": 10}, ensemble.GradientBoostingClassifier(**TREES)),
        ("bp", {"decay": 1}, neural_network.MLPClassifier(10, alpha=1, **NETWORK)),
        ("svm", {"C": 5, "width": 4}, multiclass.OneVsRestClassifier(svm.SVC(C=5, gamma=0.25))),
    ],
)
def test_classes_equal_the_library(name, settings, theirs, labels):
    ours = make(name, task="classification", **settings).fit(X, labels)
    assert (ours.predict(NEW) == theirs.fit(X, labels).predict(NEW)).all()
    if hasattr(theirs, "predict_proba"):
        assert (ours.solution_.predictor(NEW) + 1) / 2 == pytest.approx(theirs.predict_proba(NEW))


@pytest.mark.parametrize("blocks", [np.arange(60), np.arange(60) ** 2 // 100, np.arange(60) // 20])
def test_ridges_closed_form_equals_refitting(blocks):
    problem = Problem(X, y[:, None], Validation.leaving_out(blocks, folds=60))
    fast = make("ridge").objective(problem)({"penalty": np.array([0.01, 30])})
    assert fast == pytest.approx(
        [validation_error(make("ridge", penalty=p), problem) for p in (0.01, 30)]
    )


def test_rbfs_objective_equals_refitting():
    problem = Problem(X, y[:, None], Validation.leaving_out(np.arange(60)))
    fast = make("rbf", spread=2).objective(problem)({"units": np.array([3.0, 12.0])})
    slow = [validation_error(make("rbf", spread=2, units=k), problem) for k in (3, 12)]
    assert fast == pytest.approx(slow)


def test_rbf_adds_each_unit_at_the_largest_error():
    design, rows = np.ones((60, 1)), []
    for _ in range(9):
        fitted = design @ np.linalg.lstsq(design, y)[0]
        rows.append(max(set(range(60)) - set(rows), key=np.abs(y - fitted).item))
        design = np.column_stack([design, 0.5 ** (((X - X[rows[-1]]) ** 2).sum(axis=1) / 4)])
    network = Growth(X, y[:, None], spread=2, units=8).network(8)
    assert (network.centres == X[rows[:8]]).all()
    assert network(X)[:, 0] == pytest.approx(fitted)


def test_stepwise_enters_at_the_p_value_of_the_f_test():
    p = stats.linregress(X[:, 0], y).pvalue
    assert select_terms(X[:, :1], y[:, None], p * 1.01, 1).all()
    assert not select_terms(X[:, :1], y[:, None], p * 0.99, 1).any()


def test_stepwise_drops_a_stand_in_and_skips_a_copy():
    noise = np.random.default_rng(1).normal(size=(2, 60))
    total = X[:, 0] + X[:, 1]
    inputs = np.column_stack([total + 0.5 * noise[0], X[:, :2], X[:, 0]])
    kept = select_terms(inputs, (total + 0.05 * noise[1])[:, None], 0.01, 0.02)
    assert not kept[0] and kept[2] and kept.sum() == 2


@pytest.mark.parametrize(
    ("cuts", "grades"), [((2, 3.5, 5), [0, 1, 2, 3]), ((5, 3.5, 2), [3, 3, 1, 0])]
)
def test_thresholds_put_a_value_on_a_cut_in_the_severer_class(cuts, grades):
    values = np.array([[0, 1.9], [0, 2], [0, 4], [0, 6]])
    problem = Problem(values, np.eye(4), Validation.on_training_rows(4), ("H", "Wet"), ordered=True)
    outputs = make("thresholds", cuts=cuts).solve(problem).predictor(values)
    assert outputs.argmax(axis=1).tolist() == grades


@pytest.mark.parametrize(
    ("learner", "rows", "message"),
    [
        (make("thresholds", column="wett"), 10, "Did you mean 'Wet'"),
        (make("thresholds", cuts=(1, 2)), 10, "need 3"),
        (make("thresholds", cuts=(1, 3, 2)), 10, "rising or falling"),
        *((make(name), 50_000, "at most") for name in ("rvm", "gp", "svm", "rbf")),
    ],
)
def test_what_cannot_be_fitted_is_refused(learner, rows, message):
    with pytest.raises(InputError, match=message):
        learner.check(rows, ("Wet",), tuple("abcd"))
