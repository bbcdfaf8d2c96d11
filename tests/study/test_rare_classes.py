"""Rare, severe classes: the headline, the verdict, `balance`, and the order of grades."""

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml.data.grades import in_order_of_severity
from geoml.estimators import Classifier
from geoml.evaluation.significance import compare
from tests.support import invoke, main_rows, planned, study

CLASSES = {"classes": ["none", "strong"]}


def bursts(rows, seed=0):
    """One case in twelve is strong, and its `a` is 2 higher. Balanced, the best cut is at 1."""
    rng = np.random.default_rng(seed)
    strong = np.arange(rows) % 12 == 0
    frame = pd.DataFrame({"a": rng.normal(2 * strong), "b": rng.normal(size=rows)})
    return frame.assign(y=np.where(strong, "strong", "none"))


@pytest.mark.parametrize(
    "settings", [{"learner": "logistic"}, {"learner": "linear", "monotone": {"a": "increasing"}}]
)
def test_balance_finds_the_cut_between_equally_common_classes(tmp_path, run, settings):
    model = geoml.load(run(study(tmp_path, bursts(2400), CLASSES, balance=True, **settings)))
    said = model.predict(pd.DataFrame({"a": [0.8, 1.2], "b": 0.0}))
    assert said["y_predicted"].tolist() == ["none", "strong"]


@pytest.mark.parametrize("learner", ["elm", "svm", {"name": "random_forest", "trees": 15}], ids=str)
def test_balance_catches_more_and_leaves_the_probabilities(learner):
    train, test = bursts(240), bursts(2400, seed=1)
    plain, balanced = (
        Classifier(learner, balance=balance).fit(train[["a", "b"]], train.y)
        for balance in (False, True)
    )
    strong = test.loc[test.y == "strong", ["a", "b"]]
    recalls = [np.mean(model.predict(strong) == "strong") for model in (plain, balanced)]
    assert recalls[1] > recalls[0] + 0.1
    assert np.array_equal(plain.predict_proba(strong), balanced.predict_proba(strong))


def test_runs_with_balance_are_ranked_by_balanced_accuracy(tmp_path, run):
    plain = {"label": "plain", "learner": "logistic", "balance": False}
    settings = {"balance": True, "compare_with": [plain], "split": "kfold"}
    results = run(study(tmp_path, bursts(240), CLASSES, learner="logistic", **settings))
    assert invoke("compare", results.path, "--csv", tmp_path / "ranks.csv").exit_code == 0
    ranks = pd.read_csv(tmp_path / "ranks.csv")
    assert ranks.model[0] == "logistic" and ranks.accuracy[0] < ranks.accuracy.max()
    assert np.allclose(ranks.difference[1:], ranks.recall[1:] - ranks.recall[0])


def test_a_balanced_run_is_judged_by_balanced_accuracy(tmp_path, run):
    plain = {"label": "plain", "learner": "logistic", "balance": False}
    settings = {"balance": True, "compare_with": [plain], "split": "kfold", "interval": 0.9}
    results = run(study(tmp_path, bursts(240), CLASSES, learner="logistic", **settings))
    recall = results.table("summary").query("metric == 'recall' and `class` == ''")
    recall, verdict = recall.set_index("model")["mean"], results.table("verdict")
    assert np.allclose(verdict["difference"], recall["logistic"] - recall[verdict["against"]])

    tested = main_rows(results, "predictions", part="test")
    hits = len(tested.query("measured == 'strong' and predicted == 'strong'"))
    sentence = f"logistic caught {hits} of 20 cases of the worst class, strong."
    assert sentence in invoke("resume", results.path).stdout
    assert sentence in results._repr_html_()
    assert (tested.query("predicted == 'strong'")["upper"] == "strong").all()
    said = geoml.load(results).predict(pd.DataFrame({"a": [1.5], "b": [0.0]}))
    assert said["y_predicted"][0] == "strong" and said.filter(like="p_strong").iloc[0, 0] < 0.5


def test_balance_is_refused_for_numbers(tmp_path):
    with pytest.raises(geoml.InputError, match="balance is for classes"):
        planned(study(tmp_path, balance=True))


@pytest.mark.parametrize(("missed", "outcomes"), [(4, ["better", "worse"]), (5, ["mixed"] * 2)])
def test_a_model_that_clearly_misses_more_of_the_worst_is_not_better(missed, outcomes):
    rows = np.arange(300)
    frame = pd.DataFrame({"seed": 0, "fold": 0, "point": "", "row": rows, "order": rows})
    frame = frame.assign(worst=rows < 18, independent=True)
    pair = [frame.assign(error=1.0 * wrong) for wrong in (rows < missed, rows >= 250)]
    found = [compare(*each, "fixed", rows=900, classes=True) for each in (pair, pair[::-1])]
    assert [each.outcome for each in found] == outcomes


@pytest.mark.parametrize(
    "grades",
    [
        "None,Slight,Moderate,Intense,Extremely intense",
        "No rockburst,Weak rockburst,Medium rockburst,Strong rockburst",
        "very low,LOW,High,Very-high",
        "无岩爆,轻微岩爆,中等岩爆,强烈岩爆,极强岩爆",
        "Ⅱ级,Ⅲ级,Ⅳ级,Ⅴ级",
        "一级,二级,三级",
        "Grade 2,Grade 10",
        "I (none),II (slight),IV (strong)",
        "Stable,Unstable,Failed",
        "Non-liquefaction,Liquefaction",
    ],
)
def test_grades_are_put_in_order(grades):
    assert ",".join(in_order_of_severity(sorted(grades.split(",")))) == grades


@pytest.mark.parametrize("labels", ["clay,sand", "low,high,granite", "weak,slight,high", "A,B,C"])
def test_other_labels_get_no_order(labels):
    assert not in_order_of_severity(labels.split(","))
