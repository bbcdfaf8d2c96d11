"""Run folders of every released format, on synthetic data, must keep opening as they are."""

import shutil
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal

import geoml
from geoml.apply.checks import views
from geoml.store.migrations import FORMAT
from geoml.store.results import Run
from geoml.store.updates import commit, updates, write_views
from tests.support import ROOT, invoke, saved_classes

FIXTURES = ROOT / "tests" / "fixtures"
RUNS = sorted(path.parent for path in FIXTURES.glob("format-*/*/run.json"))
UPDATED = [run for run in RUNS if (run / "updates").exists()]


@pytest.fixture(params=RUNS, ids=lambda run: f"{run.parent.name}-{run.name}")
def stored(request):
    return request.param


def test_a_stored_model_predicts_what_it_did(stored, tmp_path):
    new = stored.with_name(f"{stored.name}-new.csv")
    command = ["predict", stored, new] if new.exists() else ["forecast", stored, "--steps", 3]
    assert invoke(*command, "--out", tmp_path / "out.csv").exit_code == 0
    expected = pd.read_csv(stored.with_name(f"{stored.name}-expected.csv"))
    found = pd.read_csv(tmp_path / "out.csv")[expected.columns]
    if stored.parent.name == "format-1" and not new.exists():  # its fixed band now follows errors
        bounds = expected.filter(regex="_(lower|upper)$").columns
        assert found[bounds].notna().equals(expected[bounds].notna())
        found, expected = found.drop(columns=bounds), expected.drop(columns=bounds)
    elif stored.parent.name == "format-2" and not new.exists():  # bands and `auto` are today's
        loose = expected.filter(
            regex="_(lower|upper)$|_predicted$" if stored.name == "series" else "_(lower|upper)$"
        ).columns
        width = np.ptp(expected.filter(regex="_(lower|upper)$").iloc[0, :2])
        assert np.allclose(found[loose], expected[loose], rtol=0, atol=width / 2)
        found, expected = found.drop(columns=loose), expected.drop(columns=loose)
    assert_frame_equal(found, expected)


def test_a_stored_run_is_ranked_and_reported(stored, tmp_path):
    copy = shutil.copytree(stored, tmp_path / "run")
    assert invoke("compare", copy, "--csv", tmp_path / "ranks.csv").exit_code == 0
    summary = pd.read_csv(stored / "summary.csv").query("role == 'main' and point.isna()")
    metric = "accuracy" if stored.name == "classes" else "rmse"
    ranked = pd.read_csv(tmp_path / "ranks.csv").query("role == 'main'")
    assert list(ranked[metric]) == pytest.approx(list(summary[summary.metric == metric]["mean"]))
    assert invoke("report", copy).exit_code == 0
    page = (copy / "report.html").read_text("utf-8")
    assert "synthetic" in page
    # Earlier formats scored a dam on its loads alone.
    assert ("as in daily use" in page) == (stored.name == "dam" and stored.parent.name > "format-2")


@pytest.mark.parametrize("updated", UPDATED, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_stored_updates_can_be_taken_back(updated, tmp_path):
    copy = shutil.copytree(updated, tmp_path / "run")
    checks = len(pd.read_csv(copy / "checks.csv"))
    model = geoml.load(copy).undo()
    assert 0 < len(pd.read_csv(copy / "checks.csv")) < checks
    for _ in updates(copy):
        model.undo()
    with pytest.raises(geoml.InputError, match="update"):
        model.undo()


@pytest.mark.parametrize("updated", UPDATED, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_stored_checks_are_kept_through_a_later_change(updated, tmp_path):
    copy = shutil.copytree(updated, tmp_path / "run")
    before, model = pd.read_csv(copy / "checks.csv"), geoml.load(copy)
    commit(copy, model.saved)
    write_views(copy, views(geoml.load(copy).saved))
    names = ["target", "measured", "predicted", "lower", "upper"]
    after = pd.read_csv(copy / "checks.csv")
    assert_frame_equal(
        *(own[names].sort_values(names, ignore_index=True) for own in (after, before))
    )
    geoml.load(copy).undo().undo()
    assert 0 < len(pd.read_csv(copy / "checks.csv")) < len(before)


def test_an_undo_restores_the_very_model_that_format_2_stored(tmp_path):
    copy = shutil.copytree(FIXTURES / "format-2/drive", tmp_path / "run")
    new = pd.read_csv(FIXTURES / "format-2/drive-new.csv")
    model = geoml.load(copy)
    before = model.predict(new)
    after = model.update(new.assign(**{"Settlement (mm)": -3.0})).undo().predict(new)
    assert_frame_equal(after, before)


def test_a_check_that_lacks_its_scale_does_not_enter_the_band():
    tracker = geoml.load(FIXTURES / "format-2/table").saved.targets["Settlement (mm)"]
    first = tracker.ledger.checks.index[:1]
    ledger = tracker.ledger.with_columns(pd.DataFrame(np.nan, first, ["scale", "order"]))
    assert list(ledger.errors.index) == list(tracker.ledger.errors.index[1:])


def test_the_saved_classes_are_those_of_the_current_format():
    listed = FIXTURES / f"format-{FORMAT}" / "forms.yaml"
    found = {name: [field.name for field in fields(cls)] for name, cls in saved_classes().items()}
    assert found == yaml.safe_load(listed.read_bytes())


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 99, "status": "finished"}', "utf-8")
    with pytest.raises(geoml.InputError, match="newer geoml"):
        Run.open(tmp_path)
