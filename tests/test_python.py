"""geoml from Python. The examples of docs/python.md are used as they stand."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import geoml
from geoml.estimators import Classifier, Regressor
from tests.support import ROOT, graded, invoke, main_rows, study, table

RUN, RECIPE, PIPELINE = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL
)
CONFIG = {
    "dataset": {"target": "y"},
    "learner": "linear",
    "split": {"name": "random", "test": 0.25},
    "seeds": 1,
    "interval": "none",
}


@pytest.fixture(autouse=True)
def in_a_folder_without_reports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("geoml.report.page.write_report", lambda run: None)


def test_the_example_of_a_run():
    exec(RUN, names := {"frame": table()})
    verdict, summary = names["verdict"].set_index("against"), names["results"].table("summary")
    rmse = summary.query("metric == 'rmse'").set_index("model")["mean"]
    assert verdict.loc["mean", "verdict"] == "better"
    assert verdict.loc["mean", "difference"] == pytest.approx(rmse["HHO-ELM"] - rmse["mean"])
    assert len(names["predictions"]) == 60
    with pytest.raises(geoml.InputError, match=r"no table 'sumary'.*summary.*verdict"):
        names["results"].table("sumary")


def test_a_frame_gives_what_its_file_gives(tmp_path):
    frame = table().assign(a=lambda rows: rows.a / 7)
    from_file = geoml.run(study(tmp_path, frame), jobs=1)
    from_frame = geoml.run(CONFIG, data=frame.set_axis(frame.index[::-1]), jobs=1)
    assert from_frame.table("predictions").equals(from_file.table("predictions"))


def test_a_run_from_a_frame_is_resumed_and_updated_after_it_has_moved(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("geoml.study.trial._final", lambda trial: 1 / 0)
        partial = geoml.run(CONFIG, data=table(), jobs=1)
    moved = shutil.move(partial.path, tmp_path / "moved")
    assert invoke("resume", moved).exit_code == 0
    model = geoml.load(moved).update(table(10, seed=1))
    assert len(model.saved.targets["y"].ledger.entries) == 70


def test_a_refused_run_leaves_no_folder(tmp_path):
    with pytest.raises(geoml.InputError, match="strength"):
        geoml.run(CONFIG | {"dataset": {"target": "strength"}}, data=table())
    assert not list(tmp_path.iterdir())


def test_a_frames_categories_and_odd_labels_are_kept_and_escaped():
    frame = graded().assign(zone=pd.Categorical([1, 2, 3] * 30))
    frame["y"] = frame.y.cat.rename_categories(["=low", "-mid", "<img src=x>"])
    config = CONFIG | {"learner": "logistic", "label": "<script>"}
    results = geoml.run(config, data=frame, jobs=1)
    assert results.info["data"]["classes"] == {"y": ["=low", "-mid", "<img src=x>"]}
    assert set(main_rows(results, "predictions")["measured"]) == set(frame.y)
    assert geoml.load(results).saved.layout.labels["zone"] == ("1", "2", "3")
    html = results._repr_html_()
    assert "&lt;script&gt; caught" in html and "<script" not in html and "<img" not in html


def test_the_example_of_a_recipe():
    exec(RECIPE, names := {"frame": table(120)})
    assert names["scores"].min() > 0.9
    assert names["search"].best_estimator_.learner == {"name": "elm", "hidden": 20}
    assert names["model"].learner == "elm"


def test_the_example_of_a_pipeline():
    exec(PIPELINE, names := {})
    X, y = table(200)[["a", "b", "c"]], table(200).eval("3 * a - 2 * b")
    assert names["model"].fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.95


def test_a_regressor_is_least_squares_on_coded_categories():
    frame = table().assign(soil=lambda rows: pd.Categorical((rows.soil == "clay") * 7))
    X = np.column_stack([np.ones(60), frame[["a", "b", "c"]], frame.soil == 7])
    model = Regressor("linear").fit(frame.drop(columns="y"), frame.y - 10)
    new = frame.drop(columns="y").astype({"soil": float})  # as a file would give it
    assert np.allclose(model.predict(new), X @ np.linalg.lstsq(X, frame.y - 10)[0])
    assert np.isfinite(model.predict(new.assign(a=np.nan, soil="peat"))).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [Regressor("ridge"), Classifier("elm")], ids=repr)
def test_scikit_learns_checks(estimator):
    check_estimator(estimator)
