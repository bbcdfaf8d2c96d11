import io
import re

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

from geoml.evaluation.significance import Comparison
from geoml.learners.linear import Linear
from geoml.report.formatting import number, score
from geoml.report.page import write_report
from geoml.report.target_results import results_by_target
from geoml.report.terminal import print_run
from geoml.report.verdict import compare_models, difference_cells


def printed(run):
    console = Console(file=io.StringIO(), width=80)
    print_run(run, console)
    return console.file.getvalue()


def test_a_run_closes_with_scores_gains_and_the_verdict(table_run):
    text = printed(table_run)
    rmse = table_run.table("summary").query("role == 'main' and metric == 'rmse'").iloc[0]
    assert score("rmse", rmse["mean"], rmse["sd"]) in text
    assert re.search(r"mean +-\d\S+ +\[-\S+, -\S+\] +better", text)
    for words in ("synthetic", "Coverage", "What each part gained", "_[red]<b>&", "over 5 seeds"):
        assert words in text


@pytest.mark.parametrize("name", ["table_run", "class_run", "series_run", "dam_run"])
def test_a_difference_is_that_of_the_scores_in_the_table(name, request):
    for results in results_by_target(request.getfixturevalue(name)):
        means = {
            key[0]: row["mean"] for key, row in results.scores.items() if key[1] == results.metric
        }
        comparisons = compare_models(results)
        assert len(comparisons) == len(means) - 1
        for model, found in comparisons.items():
            expected = (means[results.main] - means[model]) * (-1 if results.classes else 1)
            assert found.difference == pytest.approx(expected)


def test_nothing_beats_persistence_on_a_random_walk(series_run):
    text = printed(series_run)
    assert "better" not in text
    assert "RMSE by steps ahead" in text and "The 5 worst of 30 points" in text


def test_nothing_beats_the_mean_on_a_shuffled_target(make_run):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 4)), columns=[*"abcy"])
    assert "better" not in printed(
        make_run("noise", frame, {"target": "y"}, learner="kelm", seeds=3)
    )


@pytest.mark.parametrize(("last", "headline"), [(14.5, True), (0.01, False), (0, False)])
def test_mape_leaves_the_headline_near_zero(make_run, last, headline):
    frame = pd.DataFrame({"x": np.arange(30) % 7 / 3, "y": [*np.arange(29) / 2, last]})
    run = make_run("zero", frame, {"target": "y"}, split={"name": "ordered", "test": 5})
    text = printed(run)
    assert ("MAPE" in text.split("Test scores")[1]) == headline
    assert ("a measured value is zero" in text) == (last == 0)
    assert "MAPE" in (run.path / "report.html").read_text("utf-8")


def test_failed_trials_are_counted(make_run, monkeypatch):
    solve = Linear.solve
    monkeypatch.setattr(Linear, "solve", lambda self, p: 1 / (next(calls) != 3) and solve(self, p))
    calls = iter(range(1000))
    run = make_run("flaky", split="random", seeds=10)
    assert re.search(r"linear .* 9 of 10", printed(run))
    assert "Some trials failed" in (run.path / "report.html").read_text("utf-8")


def test_rounding_never_moves_an_interval_across_zero():
    found = Comparison(10.0, 11.0, (-2, -1e-5), rows=30)
    assert [str(cell) for cell in difference_cells(found, classes=False)] == [
        "-1.00",
        "[-2.00, -1e-05]",
        "better",
    ]


def test_numbers_keep_their_figures_at_any_size():
    values = [1234.56, 0.012345, -0.0, 3.2e-9, float("nan")]
    assert [number(value) for value in values] == ["1235", "0.0123", "0", "3.20e-09", "-"]


def test_the_blocked_score_stands_beside_a_shuffled_one(make_run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": np.sin(np.arange(120) / 9), "y": rng.normal(size=120).cumsum()})
    run = make_run("tunnel", frame, {"target": "y"})
    blocked = run.table("blocked").query("role == 'main' and metric == 'rmse'")["value"].mean()
    assert score("rmse", blocked) in printed(run).split("RMSE on contiguous blocks")[1]


def test_final_settlement_is_shown_with_the_reason_where_a_curve_does_not_apply(make_run):
    days = np.arange(40.0)
    frame = pd.DataFrame({"t": days, "A": 50 * (1 - np.exp(-days / 15)), "B": days**2 / 7})
    curve = {"name": "asaoka", "start": "first"}
    run = make_run("fill", frame, {"target": ["A", "B"], "time": "t"}, learner=curve, split="time")
    text = printed(run)
    assert re.search(r"A +asaoka +50\.00 +3\.71 +93%", text)
    assert re.search(r"B +asaoka +not applicable", text)
    write_report(run, "zh")
    assert "Not applicable" not in (run.path / "report.html").read_text("utf-8")
    assert (run.path / "figures" / "settlement_drift.svg").exists()
    assert all(
        (run.path / "figures" / f"{n}.svg").exists() for n in ("settlement_curves", "asaoka")
    )
    assert "最终沉降不一致" in (run.path / "report.html").read_text("utf-8")


def test_a_member_that_a_trial_left_out_counts_as_no_weight(table_run, copy_of):
    run = copy_of(table_run)
    members = {"seed": [0, 0, 1], "member": ["gp", "kelm", "gp"], "weight": [0.5, 0.5, 1]}
    frame = pd.DataFrame(members).assign(model="auto", target="位移(mm)")
    frame.to_csv(run.path / "portfolio.csv", index=False, encoding="utf-8")
    run.info["files"]["portfolio.csv"] = None
    assert re.search(r"auto +GP +75%\s+auto +KELM +25%", printed(run))
