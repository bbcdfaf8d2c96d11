import json

import numpy as np
import pandas as pd
import pytest

from geoml.report.compare_runs import rank_runs
from geoml.report.formatting import Table
from geoml.report.language import speaker
from geoml.report.markdown_latex import latex, markdown


def remarks(ranking):
    return " ".join(map(str, ranking.remarks))


def test_a_pattern_is_expanded_and_what_is_skipped_is_said(
    table_run, class_run, copy_of, cli, tmp_path
):
    folder = tmp_path / "runs [old]"
    folder.mkdir()
    for run in (table_run, class_run):
        copy_of(run).path.rename(folder / run.path.name)
    (folder / "notes.txt").write_text("stray", "utf-8")
    (folder / "cut").mkdir()
    (folder / "cut/run.json").write_text(json.dumps({"format": 1, "status": "running"}), "utf-8")
    (folder / "sweep").mkdir()
    sweep = json.dumps({"runs": {class_run.path.name: "width=3"}})
    (folder / "sweep/sweep.json").write_text(sweep, "utf-8")

    files = {name: tmp_path / f"out.{name}" for name in ("csv", "markdown", "latex", "html")}
    result = cli("compare", folder / "*", *(f"--{name}={file}" for name, file in files.items()))
    assert result.exit_code == 0
    for words in ("notes.txt: not a run", "cut: unfinished", "sweep: a sweep", "width=3: in"):
        assert words in result.stdout
    table = pd.read_csv(files["csv"], encoding="utf-8-sig")
    assert (table["rank"] == 1).sum() == table["checksum"].nunique() == 2
    assert table["rmse"].dropna().is_monotonic_increasing
    assert table["accuracy"].dropna().is_monotonic_decreasing
    for name in ("markdown", "latex", "html"):
        assert "The data is synthetic" in files[name].read_text("utf-8")
    assert cli("compare", folder).stdout == cli("compare", folder / "*").stdout


def test_no_run_at_all_is_an_input_error(cli, tmp_path):
    result = cli("compare", tmp_path / "*")
    assert result.exit_code == 2 and "no finished run" in result.stderr


def test_runs_on_the_same_splits_are_paired_and_share_their_baselines(make_run):
    (ranking,) = rank_runs([make_run("line"), make_run("flat", learner="kelm")])
    table = ranking.frame()
    assert table["model"].is_unique and "Not paired" not in remarks(ranking)
    last = table.iloc[-1]
    assert (last["role"], last["verdict"]) == ("baseline", "worse")
    assert last["difference"] == pytest.approx(last["rmse"] - table["rmse"].iloc[0])
    assert 0 < last["lower"] < last["difference"] < last["upper"]


def test_other_splits_and_unequal_budgets_are_pointed_out(table_run, make_run):
    other = make_run("longer", learner="elm", optimizer={"name": "pso", "evaluations": 200})
    (ranking,) = rank_runs([table_run, other])
    assert "Not paired" in remarks(ranking) and "unequal budgets" in remarks(ranking)
    table = ranking.frame()
    apart = table["run"] != table["run"].iloc[0]
    assert ((table["verdict"] == "not paired") == apart).all()


def test_other_data_under_the_same_names_is_ranked_apart(make_run):
    frames = [
        pd.DataFrame(np.random.default_rng(s).normal(size=(30, 2)), columns=[*"xy"]) for s in (0, 1)
    ]
    assert len(rank_runs([make_run("site", frame, {"target": "y"}) for frame in frames])) == 2


def test_exports_escape_users_text():
    table = Table("50% & more", ["Model", "RMSE"], [["a_b|<i>$\\", "1.0 ± 0.1"]])
    assert r"| a\_b\|\<i\>\$\\ | 1.0 ± 0.1 |" in markdown(table, speaker())
    text = latex(table, speaker())
    assert r"\caption{50\% \& more}" in text
    assert r"a\_b\textbar{}\textless{}i\textgreater{}\$\textbackslash{} & 1.0 $\pm$ 0.1 \\" in text
