"""The examples of docs/extending.md, used as they stand."""

import re

import pytest

from geoml.store.results import Run
from tests.support import ROOT, launch, main_rows, study, table

LEARNER, PIPELINE = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text("utf-8"), re.DOTALL
)


def test_another_package_adds_a_learner(tmp_path):
    (tmp_path / "my_package.py").write_text(LEARNER, "utf-8")
    info = tmp_path / "my_package-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my-package\nVersion: 1\n", "utf-8")
    (info / "entry_points.txt").write_text("[geoml.learners]\nhuber = my_package:Huber\n", "utf-8")
    assert "epsilon = null" in launch("list", cwd=tmp_path).communicate()[0]
    frame = table()
    frame.loc[:3, "y"] = 200
    config = study(tmp_path, frame, learner="huber", split="ordered")
    output = launch("run", config, cwd=tmp_path).communicate()[0]
    summary = main_rows(Run.open(*tmp_path.glob("runs/*")), "summary", metric="rmse")
    assert summary["mean"][0] == pytest.approx(0.3, abs=0.15), output


def test_estimators_join_a_pipeline():
    names = {}
    exec(PIPELINE, names)
    X, y = table(200)[["a", "b", "c"]], table(200).eval("3 * a - 2 * b")
    assert names["model"].fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.95
