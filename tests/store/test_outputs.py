"""What commands write: never over what cannot be made again, and workbooks as users expect."""

import errno
import inspect
import os
import re
import shutil
import sys
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml import cli
from geoml.apply.checks import views
from geoml.cli.console import OUTPUTS
from geoml.store.files import remove_stale_table, write_table
from geoml.store.updates import commit, load_model, write_views
from tests.support import invoke, study, table


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("geoml.report.page.write_report", lambda run: None)
        run = geoml.run(study(folder), folder, 1).path.rename(folder / "run")
    shutil.copytree(run, folder / "other")
    for name in ("new.csv", "daily.csv"):
        table(3, seed=1).to_csv(folder / name, index=False)
    commit(run, load_model(run), folder / "daily.csv")
    write_views(run, views(load_model(run)))
    return folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "command",
    [
        "predict run new.csv --out absent/../site.csv",
        "predict run new.csv --out absent/../new.csv",
        "predict run n*.csv --out new.csv",
        "predict run new.csv --out daily.csv",
        "predict run new.csv --out run/importance.csv",
        "predict run new.csv --out run/checks.csv",
        "predict run new.csv --out other/Summary.csv",
        "compare run --markdown run/model/model.json",
        "compare run --latex study.yaml",
        "compare r* --csv site.csv",
        "compare run --markdown a.txt --latex absent/../a.txt",
        "score new.csv --measured y --predicted a --csv new.csv",
        "score new.csv --measured y --predicted a --markdown other/figures/a.svg",
    ],
)
def test_no_output_replaces_data_a_config_a_result_or_another(project, monkeypatch, command):
    monkeypatch.chdir(project)
    before = contents(project)
    refused = invoke(*command.split())
    assert refused.exit_code == 2 and re.search("would overwrite|are one file", refused.stderr)
    assert contents(project) == before


def test_the_training_data_is_known_in_a_copy_of_the_project(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    assert invoke("predict", copy / "run", copy / "new.csv", "--out", copy / "site.csv").exit_code


def test_an_earlier_output_is_replaced_even_in_the_run_folder(project):
    command = ("predict", project / "other", project / "new.csv", "--out", project / "other/my.csv")
    assert [invoke(*command).exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["next_checked.csv", "next_checked.xlsx"])
def test_a_stale_side_file_goes_but_the_users_own_stays(tmp_path, name):
    path = tmp_path / name
    write_table(pd.DataFrame({"y_abnormal": [True]}), path)
    assert remove_stale_table(path, "_abnormal") and not path.exists()
    write_table(pd.DataFrame({"y_predicted": [1], "checked by": "me"}), path)
    assert not remove_stale_table(path, "_abnormal") and path.exists()
    path.write_bytes("复核".encode("gbk"))
    assert not remove_stale_table(path, "_abnormal") and path.exists()


def test_every_path_option_is_known_to_be_read_or_written():
    read = {"data", "triggers", "file", "candidates", "plugin"}
    options = {
        name
        for command in cli.app.registered_commands
        for name, parameter in inspect.signature(command.callback).parameters.items()
        if re.search(r"Path.*OptionInfo", str(parameter.annotation))
    }
    assert "out" in options and options <= {*OUTPUTS, *read}


def test_a_workbook_has_numbers_dates_and_text_each_as_such(tmp_path):
    texts = ["{=1+1}", "=1+1", "<r>&</r>"]
    frame = pd.DataFrame(
        {
            "{=2}": texts,
            "ring": ["001", "12", "13"],
            "from CSV": ["12.50", "n/a", "-3"],
            "day": ["2024-03-01", pd.Timestamp("2024-03-02"), "2024-02-30"],
            "沉降预测值沉降预测值": [31.23456789, np.nan, np.inf],
            "flag": [True, False, True],
        }
    )
    write_table(frame, tmp_path / "out.xlsx")
    read = {"engine": "calamine", "header": None, "dtype": object, "na_filter": False}
    header, *rows = pd.read_excel(tmp_path / "out.xlsx", **read).to_numpy().tolist()
    columns = [list(column) for column in zip(*rows, strict=True)]
    assert header == list(frame) and columns[:3] == [texts, ["001", "12", "13"], [12.5, "n/a", -3]]
    assert columns[3] == [*(datetime(2024, 3, day) for day in (1, 2)), "2024-02-30"]
    assert columns[4:] == [[31.23456789, "", "inf"], [True, False, True]]
    with ZipFile(tmp_path / "out.xlsx") as parts:
        sheet, styles = (
            parts.read(f"xl/{n}.xml").decode() for n in ("worksheets/sheet1", "styles")
        )
    assert "<f" not in sheet and 'state="frozen"' in sheet and 'width="22.' in sheet
    assert 'formatCode="0.0"' in styles and 'formatCode="0.00"' in styles


@pytest.mark.parametrize("cells", [np.zeros(1_048_576), ["x" * 32_768]], ids=["rows", "text"])
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, cells):
    with pytest.raises(geoml.InputError, match=r"End its name in \.csv"):
        write_table(pd.DataFrame({"a": cells}), tmp_path / "out.xlsx")


def test_a_full_disk_leaves_the_earlier_workbook(project, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "out.xlsx").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    result = invoke("predict", project / "run", project / "new.csv", "--out", tmp_path / "out.xlsx")
    assert result.exit_code == 1 and "out.xlsx: No space left" in result.stderr
    assert list(contents(tmp_path).values()) == [b"old"]


def test_an_unexpected_error_names_the_file_with_its_traceback(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("geoml.config.reference.as_text", lambda: 1 / 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "argv", ["geoml", "list"])
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    with pytest.raises(SystemExit, match="1"):
        cli.main()
    message = capsys.readouterr().err
    assert "Traceback" not in message
    assert "1 / 0" in Path(message.split("is in ")[1].strip()).read_text("utf-8")
