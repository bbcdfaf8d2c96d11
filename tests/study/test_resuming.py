"""Resuming, and a Dask cluster in this process, when something is amiss."""

import json
import threading

import pytest

from geoml.store.folder import claim
from geoml.store.locking import locked
from geoml.store.results import Run
from geoml.study import versions, workers
from geoml.study.runner import Experiment
from tests.support import invoke, planned, study


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("geoml.report.page.write_report", lambda run: None)


@pytest.fixture
def begun(tmp_path):
    return Experiment.begin(planned(study(tmp_path)), tmp_path / "runs").folder.path


@pytest.fixture
def one_worker():
    distributed = pytest.importorskip("distributed")
    size = {"n_workers": 1, "threads_per_worker": 1, "processes": False}
    place = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**size, **place) as local:
        yield local


def begun_with(folder, **changed):
    info = json.loads((folder / "run.json").read_bytes())
    info["versions"] |= changed
    (folder / "run.json").write_text(json.dumps(info), "utf-8")


def test_a_second_resume_is_refused_while_the_first_works(begun):
    with locked(begun):
        refused = invoke("resume", begun)
    assert refused.exit_code == 2 and "another geoml command" in refused.stderr
    assert invoke("resume", begun).exit_code == 0


def test_a_run_is_not_resumed_while_its_sweep_works(tmp_path):
    sweep = claim(tmp_path, "sweep")
    member = Experiment.begin(planned(study(tmp_path)), tmp_path, sweep).folder.path
    with locked(sweep):
        assert invoke("resume", member).exit_code == 2


def test_other_versions_at_resume_are_told_and_kept(begun):
    begun_with(begun, numpy="0.1")
    assert "numpy 0.1 → " in invoke("resume", begun).stdout
    assert any("numpy 0.1 → " in warning for warning in Run.open(begun).info["warnings"])


def test_another_geoml_does_not_resume(begun):
    begun_with(begun, geoml="0.0.1")
    assert "begun by geoml 0.0.1" in invoke("resume", begun).stderr


def test_a_lone_worker_does_the_trials_and_its_versions_are_told(begun, one_worker, monkeypatch):
    here, threads = versions.installed(), set()

    def installed():
        threads.add(thread := threading.current_thread())
        return here if thread is threading.main_thread() else here | {"scipy": "0.1"}

    monkeypatch.setattr(versions, "installed", installed)
    assert invoke("resume", begun, "--scheduler", one_worker.scheduler_address).exit_code == 0
    assert len(threads) == 2
    assert any("Dask worker" in w and "→ 0.1" in w for w in Run.open(begun).info["warnings"])


def test_losing_every_worker_stops_the_run_with_a_message(begun, one_worker, monkeypatch):
    record = Experiment.record

    def then_lose_the_worker(experiment, trial, outcome):
        record(experiment, trial, outcome)
        one_worker.scale(0)
        one_worker.sync(one_worker._correct_state)

    with monkeypatch.context() as patch:
        patch.setattr(workers, "PATIENCE_SECONDS", 0)
        patch.setattr(workers, "POLL_SECONDS", 0.2)
        patch.setattr("tempfile.tempdir", str(begun.parent))
        patch.setattr(Experiment, "record", then_lose_the_worker)
        stopped = invoke("resume", begun, "--scheduler", one_worker.scheduler_address)
    assert stopped.exit_code == 1
    assert "no workers" in stopped.stderr and "geoml resume" in stopped.stderr
    assert invoke("resume", begun).exit_code == 0
