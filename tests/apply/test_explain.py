import numpy as np
import pandas as pd
import pytest

import geoml
from tests.support import ROOT, graded, study, table


def parts(found, target="y"):
    return found.filter(regex=f"^{target}_from_").rename(columns=lambda c: c.split("_from_")[1])


def test_shapley_values_are_those_of_the_exact_explainer(tmp_path, run):
    shap = pytest.importorskip("shap")

    frame = table(40).drop(columns="soil").eval("y = y + 4 * a * b")
    model = geoml.load(run(study(tmp_path, frame, learner="kelm", reducer="pca")))
    inputs, new = frame[["a", "b", "c"]], table(3, seed=1)[["a", "b", "c"]]

    def predicted(values):
        return model.predict(pd.DataFrame(values, columns=inputs.columns)).y_predicted.to_numpy()

    exact = shap.explainers.Exact(predicted, inputs.to_numpy())(new.to_numpy())
    found = model.predict(new, explain=True)
    assert np.allclose(parts(found), exact.values) and np.allclose(found.y_base, exact.base_values)


def test_many_inputs_of_a_line_get_their_closed_form(tmp_path, run):
    rng = np.random.default_rng(0)
    inputs, slopes = pd.DataFrame(rng.normal(size=(80, 12))).add_prefix("x"), np.arange(12) - 4
    model = geoml.load(run(study(tmp_path, inputs.assign(y=inputs @ slopes))))
    found = model.predict(inputs[:4] / 2, explain=True)
    assert np.allclose(parts(found), (inputs[:4] / 2 - inputs.mean()) * slopes)


@pytest.mark.parametrize("settings", [{"learner": "extra_trees"}, {"features": "window"}])
def test_they_add_up_by_the_users_own_columns(tmp_path, run, settings):
    model = geoml.load(run(study(tmp_path, **settings)))
    new = table(5, seed=1)
    new.loc[1, "a"], new.loc[2, "soil"], new.loc[4, ["a", "b", "c", "soil"]] = None, None, None
    found = model.predict(new, explain=True)
    assert list(parts(found)) == ["a", "b", "c", "soil"]
    total = found.y_base + parts(found).sum(axis=1)
    assert np.allclose(total, found.y_predicted, equal_nan=True) and total.count() == 4
    assert "y_base" not in model.predict(found)


def test_for_classes_they_add_up_to_the_probability(tmp_path, run):
    model = geoml.load(run(study(tmp_path, graded(), learner="logistic", interval=0.9)))
    found = model.predict(graded(4, seed=1), explain=True)
    chosen = [found[f"y_p_{name}"][k] for k, name in enumerate(found.y_predicted)]
    assert np.allclose(found.y_base + parts(found).sum(axis=1), chosen)


@pytest.mark.parametrize("name", ["table", "dam"])
def test_a_model_of_format_1_is_explained(name):
    fixtures = ROOT / "tests" / "fixtures" / "format-1"
    model = geoml.load(fixtures / name)
    found = model.predict(fixtures / f"{name}-new.csv", explain=True)
    for target in model.saved.targets:
        added = found.filter(like=f"{target}_from_").sum(axis=1)
        assert np.allclose(found[f"{target}_base"] + added, found[f"{target}_predicted"])


def test_the_report_explains_classes_on_the_same_scale(tmp_path, run):
    frame = pd.read_csv(ROOT / "tests/faults/burst80.csv").rename(columns={"Grade": "y"})[:60]
    fitted = run(study(tmp_path, frame, learner="kelm", interval=0.9))
    reported = fitted.table("shapley").contribution.abs().groupby(fitted.table("shapley").input)
    explained = parts(geoml.load(fitted).predict(frame, explain=True)).abs()
    assert reported.mean().to_dict() == pytest.approx(explained.mean().to_dict(), rel=0.15)
