"""Components of one's own. The examples of docs/extending.md are used as they stand."""

import pickle
import re
import sys

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

import geoml
from geoml import registry
from geoml.estimators import Regressor
from geoml.store.results import Run
from tests.support import ROOT, graded, invoke, launch, main_rows, study, table

JAYA, KNN, HUBER = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text("utf-8"), re.DOTALL
)
QUICK_JAYA = {"name": "jaya", "population": 6, "iterations": 4, "step": 0.8}
OWN_FORM = """
from dataclasses import dataclass
from geoml.learners.base import Learner, Solution
from geoml.predictors import Predictor

@dataclass(frozen=True)
class First(Predictor):
    slope: object

    def __call__(self, X):
        return X[:, :1] / 2

class Mine(Learner):
    name = "mine"

    def solve(self, problem):
        {}
"""


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    """Writes a plug-in file. Whatever a test loads is forgotten after it."""
    monkeypatch.setattr(registry, "_sources", {})
    monkeypatch.setattr(registry, "_given", {})
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr("geoml.report.page.write_report", lambda run: None)

    def write(source, name="mine.py"):
        (tmp_path / name).write_text(source, "utf-8")
        return tmp_path / name

    yield write
    forget()


def forget():
    registry._sources.clear()
    registry._given.clear()
    stored = geoml.saveable.Saveable.by_stored_name
    for name in [name for name in stored if name.startswith((registry.FILE_PREFIX, "__main__"))]:
        del stored[name]


def test_another_package_adds_a_learner(tmp_path):
    (tmp_path / "my_package.py").write_text(HUBER, "utf-8")
    info = tmp_path / "my_package-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my-package\nVersion: 1\n", "utf-8")
    (info / "entry_points.txt").write_text("[geoml.learners]\nhuber = my_package:Huber\n", "utf-8")
    frame = table()
    frame.loc[:3, "y"] = 200
    config = study(tmp_path, frame, learner="huber", split="ordered")
    output = launch("run", config, cwd=tmp_path).communicate()[0]
    summary = main_rows(Run.open(*tmp_path.glob("runs/*")), "summary", metric="rmse")
    assert summary["mean"][0] == pytest.approx(0.3, abs=0.15), output


def test_workers_get_a_file_and_a_notebooks_class(tmp_path, plugin, monkeypatch):
    notebook = {"__name__": "__main__"}
    exec(OWN_FORM.format("return Solution(First(1.0))"), notebook)
    monkeypatch.setattr(sys.modules["__main__"], "Mine", notebook["Mine"], raising=False)
    tuned = {"learner": "elm", "optimizer": QUICK_JAYA}
    config = study(tmp_path, learner="mine", compare_with=[tuned])
    file = plugin(JAYA, "numpy.py")  # its name must not hide the library
    alone, shared = (geoml.run(config, tmp_path, jobs, plugins=file) for jobs in (1, 2))
    assert shared.info["status"] == "finished"
    assert shared.table("predictions").equals(alone.table("predictions"))
    assert shared.table("trials")["evaluations"].max() == 6 * 5
    assert len(geoml.load(shared).predict(table(3))) == 3


def test_a_config_or_a_run_alone_runs_no_code(tmp_path, plugin):
    file = plugin(JAYA + "\nJaya.moves = lambda *_: 1 / 0")
    config = study(tmp_path, learner="elm", optimizer=QUICK_JAYA)
    assert "--plugin" in invoke("check", config).stderr
    assert invoke("run", config, "--out", tmp_path / "runs", "--plugin", file).exit_code == 1
    (folder,) = (tmp_path / "runs").iterdir()
    forget()
    assert "--plugin" in invoke("resume", folder).stderr
    resumed = invoke("resume", folder, "--plugin", plugin(JAYA))
    assert resumed.exit_code == 0 and "other versions (mine.py" in resumed.stdout
    assert "step = 1.0" in invoke("list", "--plugin", file).stdout


def test_a_model_that_holds_a_plugins_class_asks_for_its_file(tmp_path, plugin):
    file = plugin(OWN_FORM.format("return Solution(First(1.0))"))
    results = geoml.run(study(tmp_path, learner="mine"), tmp_path, 1, plugins=file)
    forget()
    with pytest.raises(geoml.InputError, match=r"'First' from mine.py.*--plugin"):
        geoml.load(results)
    assert len(geoml.load(results, file).update(table(5, seed=1)).predict(table(3))) == 3


@pytest.mark.parametrize(
    ("body", "foreseen"),
    [
        ("return Solution(lambda X: X[:, :1])", True),
        ("return Solution(First(object()))", True),
        ("return Solution(First(object() if problem.names[0] else 1))", False),
    ],
)
def test_a_model_that_cannot_be_saved_still_gets_its_scores(tmp_path, plugin, body, foreseen):
    config, file = study(tmp_path, learner="mine"), plugin(OWN_FORM.format(body))
    assert ("cannot be saved" in invoke("check", config, "--plugin", file).stdout) == foreseen
    done = invoke("run", config, "--out", tmp_path / "runs", "--plugin", file)
    assert done.exit_code == 0 and done.stdout.count("cannot be saved") == 1 + foreseen
    results = geoml.results(*(tmp_path / "runs").iterdir())
    assert len(main_rows(results, "summary", metric="rmse")) == 1
    with pytest.raises(geoml.InputError, match="holds no model"):
        geoml.load(results)


def test_a_scikit_learn_estimator_predicts_as_it_does_alone(tmp_path, plugin):
    frame = table().drop(columns="soil")
    config = study(tmp_path, frame, learner="knn", split={"name": "ordered", "test": 10})
    with pytest.warns(UserWarning, match="knn cannot be saved"):
        results = geoml.run(config, tmp_path, 1, plugins=plugin(KNN))
    X = frame[["a", "b", "c"]] / frame[["a", "b", "c"]][:50].std()
    expected = KNeighborsRegressor().fit(X[:50], frame.y[:50]).predict(X[50:])
    assert np.allclose(main_rows(results, "predictions", part="test")["predicted"], expected)

    fitted = Regressor("knn").fit(X, frame.y)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict(X), fitted.predict(X))

    config = study(tmp_path, graded(), learner="logistic", compare_with=["knn"], interval=0.9)
    summary = geoml.run(config, tmp_path, 1).table("summary")
    assert summary.query("model == 'knn' and metric == 'accuracy'")["mean"].item() > 0.55


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import os\n1 / 0", r"line 2, cannot be imported \(ZeroDivisionError"),
        ("def f(:", "SyntaxError.*line 1"),
        ("x = 1", "has no component"),
        (JAYA.replace('"jaya"', '"hho"'), "'hho' too"),
    ],
)
def test_a_faulty_plugin_is_named(tmp_path, plugin, source, message):
    config = study(tmp_path, learner="elm", optimizer="hho")
    refused = invoke("check", config, "--plugin", plugin(source))
    assert refused.exit_code == 2 and re.search(message, refused.stderr)
