"""Storing updates: whatever happens, a reader finds a whole model."""

import errno
import os
import shutil
from dataclasses import dataclass, field
from datetime import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from geoml import InputError
from geoml.saveable import Saveable
from geoml.store import updates as store
from geoml.store.archive import pack_as_one, unpack_one
from geoml.store.locking import locked
from geoml.store.updates import commit, load_model, previous_model, take_back, updates, updating
from tests.support import ROOT


@dataclass(frozen=True)
class Known(Saveable):
    rings: int
    every: tuple = field(default=(), compare=False)


class Killed(BaseException):
    pass


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(ROOT / "tests/fixtures/format-1/table", tmp_path / "run"))


def add(folder, ring):
    with updating(folder):
        rings = (*(load_model(folder).every if updates(folder) else ()), ring)
        commit(folder, Known(ring, rings))
        return show(folder)


def show(folder):
    rings = load_model(folder).every if updates(folder) else ()
    return store.write_views(folder, {"checks.csv": pd.DataFrame({"along": rings})})


def checked(folder):
    return list(pd.read_csv(folder / "checks.csv")["along"])


def test_updates_keep_two_models_and_leave_the_run_alone(folder):
    own = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    for ring in range(1, 6):
        assert add(folder, ring) == []
    assert load_model(folder) == Known(5) and previous_model(folder) == Known(4)
    assert not isinstance(load_model(folder, as_trained=True), Known)
    assert len(updates(folder)) == 5
    assert checked(folder) == [1, 2, 3, 4, 5]
    assert len([*folder.glob("updates/*.npz")]) == 2
    assert own == {file: file.read_bytes() for file in own}


def test_updates_are_taken_back_one_by_one(folder):
    for ring in (1, 2, 3):
        add(folder, ring)
    take_back(folder, previous_model(folder))
    show(folder)
    assert load_model(folder) == Known(2) and checked(folder) == [1, 2]
    assert previous_model(folder) is None
    take_back(folder, Known(1))
    take_back(folder, previous_model(folder))
    show(folder)
    assert type(load_model(folder)) is type(load_model(folder, as_trained=True))
    assert not (folder / "checks.csv").exists() and not any(folder.glob("updates/*.npz"))
    with pytest.raises(InputError, match="no update"):
        previous_model(folder)


@pytest.mark.parametrize("earlier", [0, 2])
@pytest.mark.parametrize("failure", [Killed(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_at_any_write_leaves_the_old_state_or_the_new(
    folder, monkeypatch, earlier, failure
):
    for ring in range(1, earlier + 1):
        add(folder, ring)
    rename, outcomes = os.replace, set()
    for writes in range(5):
        copy = Path(shutil.copytree(folder, folder.with_name(f"copy{writes}")))
        allowed = iter(range(writes))

        def failing(source, target, allowed=allowed):
            if next(allowed, None) is None:
                raise failure
            rename(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", failing)
            if isinstance(failure, Killed):  # a killed process tidies nothing
                patch.setattr(Path, "unlink", lambda *_, **__: None)
            try:
                add(copy, 7)
            except (Killed, OSError) as error:
                assert isinstance(error, Killed) or len(updates(copy)) == earlier
        stands = len(updates(copy)) > earlier
        assert getattr(load_model(copy), "rings", 0) == (7 if stands else earlier)
        outcomes.add(stands)
        add(copy, 8)
        assert checked(copy) == [*range(1, earlier + 1), *[7] * stands, 8]
        rows = len(updates(copy))
        assert len([*(copy / "updates").iterdir()]) == 1 + min(rows, 2)
    assert outcomes == {False, True}


def test_a_reader_follows_updates_that_delete_its_file(folder, monkeypatch):
    add(folder, 1)
    load = store._load

    def overtaken(run, name):
        monkeypatch.setattr(store, "_load", load)
        add(folder, 2)
        add(folder, 3)
        return load(run, name)

    monkeypatch.setattr(store, "_load", overtaken)
    assert load_model(folder) == Known(3)


def test_a_second_update_is_refused_while_one_runs(folder, monkeypatch):
    monkeypatch.setattr(store, "WAIT_SECONDS", 0.05)
    with locked(folder), pytest.raises(InputError, match="another geoml command"):
        add(folder, 1)
    assert add(folder, 1) == []


def test_a_disk_without_file_locks_is_named(folder, monkeypatch):
    def refuse(*_, **__):
        raise NotImplementedError("FileSystem does not appear to support flock")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    with pytest.raises(InputError, match="have no file locks"):
        add(folder, 1)


def test_an_update_stands_though_its_checks_cannot_be_written(folder):
    add(folder, 1)
    (folder / "checks.csv").unlink()
    (folder / "checks.csv").mkdir()  # cannot be replaced, like a file that Excel holds
    assert "out of date" in str(*add(folder, 2)) and load_model(folder) == Known(2)
    (folder / "checks.csv").rmdir()
    assert show(folder) == [] and checked(folder) == [1, 2]


@pytest.mark.parametrize("pattern", ["index.json", "model-*"])
@pytest.mark.parametrize("lost", [True, False])
def test_damage_is_named_and_never_means_an_older_model(folder, pattern, lost):
    add(folder, 1)
    (file,) = (folder / "updates").glob(pattern)
    file.unlink() if lost else file.write_bytes(file.read_bytes().replace(b"time", b"tame") + b" ")
    with pytest.raises(InputError, match=file.name):
        load_model(folder)


def test_frames_and_arrays_come_back_as_they_were():
    frame = pd.DataFrame(
        {
            "point": ["007", None, "测点"] * 50,
            "time": pd.date_range("2024-01-01", periods=150),
            "mixed": [pd.Timestamp("2024-01-02"), 1.5, time(8, 30)] * 50,
            "flag": True,
        }
    )
    arrays = [np.arange(6.0).reshape(2, 3).T, np.empty((0, 2)), np.array(3.0), np.arange(4)[::2]]
    again, same, day = unpack_one(pack_as_one((frame, arrays, np.datetime64("2024-01-01", "ns"))))
    assert_frame_equal(again, frame)
    assert day == np.datetime64("2024-01-01") and same[0].flags.f_contiguous
    for ours, theirs in zip(arrays, same, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
