"""The table of scores and the verdict under it tell one story."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from geoml.learners.linear import Linear
from geoml.report.compare_runs import rank_runs
from geoml.report.score_tables import interval_scores, relative_errors, same_rows
from geoml.report.target_results import results_by_target
from geoml.report.verdict import compare_models, verdict_tables
from geoml.store.results import Run

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def deepening(rows=100):
    """The target only rises, so that each block spans little of its range."""
    rng = np.random.default_rng(0)
    depth = np.linspace(5, 30, rows) + rng.normal(size=rows) / 10
    return pd.DataFrame({"x": depth, "y": depth + 3 * rng.normal(size=rows)}).round(3)


def main_score(run, metric, table="summary"):
    rows = run.table(table).query("role == 'main' and metric == @metric")
    return rows["mean" if table == "summary" else "value"].iloc[0]


def test_r2_is_over_all_blocks_together(make_run):
    run = make_run("drive", deepening(), {"target": "y"}, split="blocks", learning_curve=[80])
    test = run.table("predictions").query("role == 'main' and part == 'test'")
    expected = metrics.r2_score(test["measured"], test["predicted"])
    assert main_score(run, "r2") == pytest.approx(expected) and expected > 0.8
    assert main_score(run, "r2", "learning_curve") == pytest.approx(expected)
    assert main_score(run, "max_error") == pytest.approx(max(abs(test.predicted - test.measured)))


def test_f1_and_kappa_are_over_all_folds_together(class_run):
    test = class_run.table("predictions").query("role == 'main' and part == 'test'")
    pair = test["measured"], test["predicted"]
    assert main_score(class_run, "f1") == pytest.approx(metrics.f1_score(*pair, average="macro"))
    assert main_score(class_run, "kappa") == pytest.approx(metrics.cohen_kappa_score(*pair))


def test_a_format_1_summary_is_read_with_todays_meaning(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "table", tmp_path / "run")
    stored = pd.read_csv(folder / "summary.csv")
    read = Run.open(folder).table("summary")
    assert list(read["mean"]) == pytest.approx(list(stored["mean"]), nan_ok=True)  # one fold
    stored.assign(mean=-0.97).to_csv(
        folder / "summary.csv", index=False, encoding="utf-8-sig", lineterminator="\r\n"
    )
    assert main_score(Run.open(folder), "r2") == main_score(Run.open(FORMAT_1 / "table"), "r2")


def test_a_model_that_failed_on_the_hard_fold_gains_nothing_by_it(make_run, monkeypatch):
    frame = deepening()
    frame.loc[80:, "y"] += 300 * np.cos(np.arange(20) * 2.5)
    solve, calls = Linear.solve, iter(range(5))
    monkeypatch.setattr(Linear, "solve", lambda self, p: 1 / (next(calls) != 4) and solve(self, p))
    settings = {"learner": "kelm", "compare_with": ["linear"], "split": "blocks"}
    run = make_run("hard", frame, {"target": "y"}, **settings)
    (results,) = results_by_target(run)
    comparisons, tables = compare_models(results), same_rows(results)
    assert comparisons["linear"].partial and tables[-1].left_out == 20
    for table in tables:
        main, *others = (table.scores[model, "rmse"]["mean"] for model in table.models)
        for model, rmse in zip(table.models[1:], others, strict=True):
            assert comparisons[model].difference == pytest.approx(main - rmse)
    (ranking,) = rank_runs([run])
    assert ranking.entries[0].model != "linear"
    assert "On shared rows" in " ".join(map(str, ranking.table().header))


def test_comparators_do_not_widen_the_verdict_against_a_baseline(make_run):
    alone = make_run("alone")
    crowded = make_run("crowded", compare_with=["kelm", "elm", "rvm"])
    first, second = (
        compare_models(results_by_target(run)[0])["mean"].interval for run in (alone, crowded)
    )
    assert first == pytest.approx(second)


def test_cannot_tell_says_how_many_more_rows_it_needs(make_run):
    (results,) = results_by_target(make_run("close", compare_with=["kelm"]))
    comparisons = compare_models(results)
    remarks = " ".join(map(str, verdict_tables(results)[0].remarks))
    assert comparisons["kelm"].outcome == "cannot tell"
    assert re.search(r"About [\d,]+ more test rows would be needed to tell it from kelm", remarks)


def test_the_rows_of_a_group_count_once(make_run):
    rng = np.random.default_rng(0)
    sites = pd.DataFrame({"site": range(8), "x": rng.normal(size=8), "y": rng.normal(size=8)})
    frame = pd.concat([sites] * 15, ignore_index=True)
    frame[["x", "y"]] += rng.normal(size=(120, 2)) / 100
    run = make_run("sites", frame, {"target": "y", "group": "site"}, split="random")
    assert results_by_target(run)[0].errors["mean"]["order"].nunique() == 1  # fifteen rows


def test_the_table_of_a_classifiers_coverage_speaks_of_sets(class_run):
    assert "prediction sets" in str(interval_scores(results_by_target(class_run)[0]).title)


def test_relative_errors_are_left_out_where_none_is_defined(table_run):
    results = results_by_target(table_run)[0]
    assert relative_errors(results).rows
    for found in results.scores.values():
        found["mean"] = float("nan")
    assert not relative_errors(results).rows
