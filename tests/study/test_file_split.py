"""Another file as the test."""

import numpy as np
import pandas as pd
import pytest

import geoml
from tests.support import graded, invoke, main_rows, planned, study, table

SPLIT = {"name": "file", "path": "other.csv"}


def with_test_file(folder, other, frame=None, **settings):
    config = study(folder, frame, **{"split": SPLIT} | settings)
    other.to_csv(folder / "other.csv", index=False)
    return config


def test_the_scores_are_those_of_the_saved_model_on_the_other_file(tmp_path, run):
    other = pd.concat([table(15, seed=1), table().iloc[[7]]], ignore_index=True)
    typed = other[other.columns[::-1]].assign(soil=other.soil.str.upper(), remark="new")
    results = run(with_test_file(tmp_path, typed, interval=0.9))
    tested = results.table("predictions").query("part == 'test'")
    assert tested.groupby("model")["row"].apply(list).tolist() == [[*range(2, 18)]] * 3
    model = geoml.load(results)
    expected = model.predict(other)["y_predicted"]
    assert np.allclose(main_rows(results, "predictions", part="test")["predicted"], expected)
    assert len(model.saved.targets["y"].ledger.entries) == 60
    warnings = " ".join(results.info["warnings"])
    assert "trained on site.csv alone" in warnings and "scores: row(s) 17." in warnings


def test_nothing_is_learned_from_the_other_file(tmp_path, run):
    other, found = table(15, seed=1), []
    for rows in (other, pd.concat([other, table(9, seed=2).assign(a=50)]).assign(y=-1e3)):
        results = run(with_test_file(tmp_path, rows, learner="kelm", interval=0.9))
        said = main_rows(results, "predictions", part="test")[["predicted", "lower", "upper"]]
        found.append((said[:15].round(9).to_dict(), results.files["model/arrays.npz"]))
    assert found[0] == found[1]


def test_a_changed_test_file_is_not_resumed(tmp_path, run, monkeypatch):
    monkeypatch.setattr("geoml.study.trial._final", lambda trial: 1 / 0)
    partial = run(with_test_file(tmp_path, table(15, seed=1)))
    assert invoke("resume", partial.path).exit_code == 1  # it is taken up, and fails again
    table(15, seed=2).to_csv(tmp_path / "other.csv", index=False)
    assert "the test file has changed" in invoke("resume", partial.path).stderr


@pytest.mark.parametrize(
    ("other", "settings", "message"),
    [
        (table(9).drop(columns="y"), {}, "split: .*other.csv.*'y'"),
        (table(9).assign(y=np.nan), {}, "no usable row"),
        (graded(9).assign(y="huge"), {"frame": graded(), "learner": "logistic"}, "holds huge"),
        (table(9), {"features": "window"}, "draws on the rows before"),
    ],
)
def test_an_unfit_test_file_is_refused(tmp_path, other, settings, message):
    with pytest.raises(geoml.InputError, match=message):
        planned(with_test_file(tmp_path, other, **settings))
