import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml import InputError, registry
from geoml.models.forecaster import Forecaster
from geoml.study.trial import run_trial
from tests.support import graded, invoke, planned, study, table

ORDER = {"classes": ["low", "mid", "high"]}


@pytest.fixture
def folder(tmp_path, run):
    return run(study(tmp_path, table(300), split="kfold", interval=0.9)).path


@pytest.mark.parametrize(
    "learner",
    [
        name
        for name, cls in registry.components("learner").items()
        if "regression" in cls.tasks and not issubclass(cls, Forecaster) and not cls.raw
    ],
)
def test_a_moved_model_predicts_as_it_was_fitted(tmp_path, run, learner):
    config = study(tmp_path, table(40), learner=learner, reducer="kpca")
    final = planned(config).trials[-1]
    expected = final.method.on_training_rows(run_trial(final).model, final.training).predicted
    moved = shutil.move(run(config).path, tmp_path / "边坡 项目")
    (tmp_path / "site.csv").unlink()
    predicted = geoml.load(moved).predict(table(40)).y_predicted
    assert predicted.to_numpy() == pytest.approx(expected, rel=1e-9)


def test_columns_match_by_name_and_strange_rows_are_flagged(folder):
    model, new = geoml.load(folder), table(4, seed=1).drop(columns="y").set_axis([7, 3, 9, 1])
    new[["a", "b", "c"]] /= 2
    plain = model.predict(new)
    assert list(plain.columns[4:]) == ["y_predicted", "y_lower", "y_upper", "outside_range"]
    assert model.predict(new.iloc[:, ::-1].assign(extra=1)).y_predicted.equals(plain.y_predicted)
    new.loc[3, "soil"], new.loc[9, "a"], new.loc[1, "b"] = "peat", 50, np.nan
    flagged = model.predict(new)
    assert list(flagged.outside_range) == ["", "soil", "a", ""]
    assert list(flagged.filled_inputs) == ["", "", "", "b"]
    with pytest.raises(InputError, match="'b'"):
        model.predict(new.drop(columns="b"))


def test_limits_hold_either_way_and_report_their_record(tmp_path, run):
    frame = table(300).eval("y = -y")
    model = geoml.load(run(study(tmp_path, frame, split="kfold", interval=0.9)))
    new = table(50, seed=2).drop(columns="y")
    marked = model.predict(new, ["15"])
    strange = marked.outside_range != ""
    assert (
        marked.y_beyond_limit.equals(strange | (marked.y_lower < -15))
        and marked.y_beyond_limit.any()
    )
    ranged = model.predict(new, ["y=-20:-8"])
    assert ranged.y_beyond_limit.equals(strange | (ranged.y_lower < -20) | (ranged.y_upper > -8))
    held_out = model.saved.targets["y"].ledger.checks
    hits = ((held_out.measured < -15) & (held_out.lower < -15)).sum()
    assert any(
        f"300 held-out rows, the limit (15 either way) gave {hits} hits" in n
        for n in marked.attrs["notes"]
    )
    with pytest.raises(InputError, match="LOW:HIGH"):
        model.predict(new, ["5:1"])


def test_measurements_are_marked_at_two_levels_and_in_runs(folder):
    model = geoml.load(folder)
    new = model.predict(table(14, seed=3).drop(columns="y"))
    new["y"] = new.y_predicted + np.array([-0.1, 0.68, -3, *[0.1] * 8, -0.1, np.nan, 0.1])
    marked = model.predict(new)
    assert list(marked.y_abnormal) == ["", "95%", "99%"] + [""] * 11
    assert list(marked.y_one_sided) == [""] * 3 + ["above"] * 8 + [""] * 3


def test_classes_get_probabilities_and_the_worst_that_cannot_be_ruled_out(tmp_path, run):
    model = geoml.load(run(study(tmp_path, graded(200), ORDER, learner="kelm", interval=0.9)))
    new = model.predict(graded(300, seed=1), ["high"])
    assert new[["y_p_low", "y_p_mid", "y_p_high"]].sum(axis=1).to_numpy() == pytest.approx(1)
    assert (new.y_predicted == new.y).mean() > 0.85
    assert (new.y_most_severe[new.y == "high"] == "high").mean() > 0.8
    assert new.y_beyond_limit.equals(
        (new.y_most_severe == "high") | (new.y == "high") | (new.outside_range != "")
    )


def test_the_command_writes_text_as_text_and_never_over_its_input(folder, tmp_path):
    new = tmp_path / "new.csv"
    table(3).assign(ring=["001", "=1+1", "-5"]).to_csv(new, index=False)
    for name in ("out.csv", "out.xlsx"):
        assert invoke("predict", folder, new, "--out", tmp_path / name).exit_code == 0
    assert list(pd.read_csv(tmp_path / "out.csv", dtype=str).ring) == ["001", "'=1+1", "-5"]
    assert list(pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=str).ring)[:2] == [
        "001",
        "=1+1",
    ]
    assert invoke("predict", folder, new, "--out", new).exit_code == 2
    assert invoke("predict", folder, new, "--out", tmp_path / "out.pdf").exit_code == 2


def test_predicting_needs_neither_scikit_learn_nor_scipy(folder):
    code = f"""
import sys, geoml, pandas
geoml.load({str(folder)!r}).predict(pandas.DataFrame(dict(a=[0], b=0, c=0, soil="clay")))
print({{"sklearn", "scipy"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_damaged_model_is_refused(folder):
    (folder / "model" / "arrays.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match="damaged"):
        geoml.load(folder)


def test_no_command_writes_over_the_training_data_or_the_results(folder, tmp_path):
    table(3).to_csv(tmp_path / "new.csv", index=False)
    for kept in (tmp_path / "site.csv", folder / "predictions.csv"):
        before = kept.read_bytes()
        assert invoke("predict", folder, tmp_path / "new.csv", "--out", kept).exit_code == 2
        assert invoke("compare", folder, "--csv", kept).exit_code == 2
        assert kept.read_bytes() == before


def test_predictions_can_be_scored_as_they_are_written(folder, tmp_path):
    table(40, seed=5).to_csv(tmp_path / "new.csv", index=False)
    invoke("predict", folder, tmp_path / "new.csv", "--out", tmp_path / "out.csv")
    invoke("score", tmp_path / "out.csv", "--measured", "y", "--csv", tmp_path / "scores.csv")
    new = geoml.load(folder).predict(tmp_path / "new.csv", limits=15)
    rmse = np.sqrt(np.mean((new.y_predicted - new.y.astype(float)) ** 2))
    assert list(pd.read_csv(tmp_path / "scores.csv").rmse) == [pytest.approx(rmse)]


def test_a_class_without_cases_does_not_mark_every_row(tmp_path, run):
    order = {"classes": ["low", "mid", "high", "extreme"]}
    model = geoml.load(run(study(tmp_path, graded(200), order, learner="kelm", interval=0.9)))
    new = model.predict(graded(100, seed=1), "high")
    assert not new.y_beyond_limit[(new.y == "low") & (new.outside_range == "")].any()
    assert any("ruled out wrongly: extreme" in note for note in new.attrs["notes"])


def test_rows_of_an_unknown_point_are_told_why_they_have_no_prediction(tmp_path, run):
    model = geoml.load(run(study(tmp_path, dataset={"point": "soil"})))
    found = model.predict(table(2).assign(soil=["clay", "peat"]).drop(columns="y"))
    assert "y: 1 rows have no prediction: there is no model of this point." in found.attrs["notes"]
