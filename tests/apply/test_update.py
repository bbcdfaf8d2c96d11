import shutil

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import geoml
from geoml import InputError
from tests.monitoring import dam
from tests.support import ROOT, graded, invoke, study, table

ASKED = table(5, seed=9).drop(columns="y")


def checks(model):
    return pd.read_csv(model.run / "checks.csv")


def own_files(folder):
    files = [f for f in folder.rglob("*") if f.is_file() and "updates" not in f.parts]
    return {f: f.read_bytes() for f in files if f.name != "checks.csv" and "lock" not in f.name}


@pytest.fixture
def model(tmp_path, run):
    return geoml.load(run(study(tmp_path, table(80)[:60], split="kfold", interval=0.9)))


def test_an_updated_table_is_the_fit_on_all_its_rows(model, tmp_path, run):
    whole, before = table(80), own_files(model.run)
    said = model.predict(whole[60:])
    updated = model.update(whole)
    assert "20 new measurements" in " ".join(updated.notes)
    for name in ("predicted", "lower", "upper"):
        assert np.allclose(checks(model)[name], said[f"y_{name}"])
    anew = geoml.load(run(study(tmp_path / "anew", whole))).predict(ASKED).y_predicted
    assert np.allclose(geoml.load(model.run).predict(ASKED).y_predicted, anew)
    assert own_files(model.run) == before


def test_a_file_given_twice_changes_nothing(model, tmp_path):
    table(80)[55:].to_excel(tmp_path / "today.xlsx", index=False)
    assert invoke("update", model.run, tmp_path / "today.xlsx").exit_code == 0
    stored = {f: f.read_bytes() for f in model.run.rglob("*") if f.is_file()}
    assert "Nothing is new" in invoke("update", model.run, tmp_path / "today.xlsx").output
    assert {f: f.read_bytes() for f in model.run.rglob("*") if f.is_file()} == stored


@pytest.mark.parametrize(
    ("column", "rows", "has_id"),
    [("y", slice(60), False), ("a", slice(60), True), ("y", slice(7, 8), True)],
)
def test_a_corrected_row_replaces_the_old_one(tmp_path, run, column, rows, has_id):
    frame, dataset = table(80)[:60], {}
    if has_id:
        frame, dataset = frame.assign(test=[f"T{k}" for k in range(60)]), {"id": "test"}
    model = geoml.load(run(study(tmp_path, frame, dataset)))
    frame.loc[7, column] += 2
    updated = model.update(frame[rows])
    assert "1 rows were corrected" in " ".join(updated.notes)
    anew = geoml.load(run(study(tmp_path / "anew", frame, dataset))).predict(ASKED).y_predicted
    assert np.allclose(updated.predict(ASKED).y_predicted, anew)


def test_a_repeat_test_is_kept_beside_the_first(model, tmp_path, run):
    repeat = table(80)[7:8].eval("y = 1.05 * y")
    both = pd.concat([table(80)[:60], repeat])
    anew = geoml.load(run(study(tmp_path / "anew", both))).predict(ASKED).y_predicted
    assert np.allclose(model.update(repeat).predict(ASKED).y_predicted, anew)
    assert "Nothing is new" in " ".join(model.update(both).notes)


def test_a_changed_input_without_an_id_is_asked_about(model):
    mended = table(80)[:60]
    mended.loc[7, "a"] += 2
    with pytest.raises(InputError, match=r"row 9 differs in one cell.*dataset\.id"):
        model.update(mended)


def test_a_row_that_is_measured_later_is_checked_then(model):
    new = table(80)[60:63]
    model.update(new.assign(y=[new.y[60], None, None])).update(new)
    assert list(checks(model).measured) == list(new.y) and checks(model).predicted.notna().all()


def test_each_update_can_be_taken_back_in_turn(model):
    states = [model]
    for start in (60, 65, 70):
        states.append(states[-1].update(table(80)[start : start + 5]))
    for expected in reversed(states[:-1]):
        assert invoke("update", model.run, "--undo").exit_code == 0
        assert_frame_equal(geoml.load(model.run).predict(ASKED), expected.predict(ASKED))
    assert invoke("update", model.run, "--undo").exit_code == 2


@pytest.mark.parametrize("shift", [0, 2])
def test_it_says_when_errors_are_clearly_worse(model, shift):
    notes = " ".join(model.update(table(80)[60:].eval(f"y = y + {shift}")).notes)
    assert ("clearly worse" in notes) == bool(shift)
    assert (checks(model).alarm == "jump").all() == bool(shift)


def test_classes_are_checked_by_name(tmp_path, run):
    frame = graded(100)
    model = geoml.load(run(study(tmp_path, frame[:90], learner="logistic", interval=0.9)))
    said = model.predict(frame[90:]).y_predicted
    model.update(frame)
    assert list(checks(model).predicted) == list(said)
    assert list(checks(model).measured) == list(frame.y[90:])


def test_a_window_goes_on_from_the_rows_that_the_model_knows(tmp_path, run):
    frame = table(70).drop(columns="soil")
    window = {"name": "window", "before": 2, "after": 0}
    frame["y"] = frame.a.rolling(3, min_periods=1).mean()
    model = geoml.load(run(study(tmp_path, frame[:60], features=window)))
    together = model.predict(frame[60:].drop(columns="y")).y_predicted
    assert np.allclose(together, frame.y[60:])
    for ring in (60, 61, 62):
        assert model.predict(frame[ring : ring + 1]).y_predicted[ring] == pytest.approx(
            together[ring]
        )
        model = model.update(frame[ring : ring + 1])


def test_a_dam_takes_its_days_in_turn(tmp_path, run):
    frame = dam(420)[["time", "level", "y"]]
    hst = {"name": "hst", "level": "level", "datum": 100}
    config = study(tmp_path, frame[:400], {"time": "time"}, features=hst, split="time")
    model = geoml.load(run(config)).update(frame[390:410])
    assert list(checks(model).time) == list(frame.time[400:410].astype(str))
    assert np.allclose(model.predict(frame[410:]).y_predicted, frame.y[410:])


def test_a_table_of_format_1_asks_to_be_run_again(tmp_path):
    fixtures = ROOT / "tests" / "fixtures" / "format-1"
    model = geoml.load(shutil.copytree(fixtures / "table", tmp_path / "run"))
    new = pd.read_csv(fixtures / "table-new.csv").assign(**dict.fromkeys(model.saved.targets, 1.0))
    with pytest.raises(InputError, match="Run its config again"):
        model.update(new)
