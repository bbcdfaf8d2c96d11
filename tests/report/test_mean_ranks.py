"""Ranks over many data sets."""

import numpy as np
import pandas as pd
import pytest

from geoml.evaluation.friedman import rank_test
from geoml.report.mean_ranks import mean_ranks
from geoml.report.ranking import Entry, Ranking


def ranking(data, target="y", **rmse):
    facts = {"checksum": data, "data": data, "target": target, "synthetic": False}
    entries = [Entry(m, {"rmse": v}, facts=facts, baseline=m == "mean") for m, v in rmse.items()]
    return Ranking(data, "rmse", entries, [], [])


def remarks(found):
    return " ".join(map(str, found.remarks))


def test_the_statistics_follow_their_formulas():
    errors = np.random.default_rng(0).random((14, 4)) + np.array([0, 0.1, 0.5, 0.9])
    ranks = pd.DataFrame(errors).rank(axis=1)
    found = rank_test(ranks)
    assert found.statistic == pytest.approx(12 * 14 / 20 * ((ranks.mean() ** 2).sum() - 25))
    # Nemenyi's critical value for four models at 5% is 2.569.
    assert found.critical_difference == pytest.approx(2.569 * np.sqrt(20 / 84), rel=1e-3)
    assert found.differ(0, 3) and not any({0, 3} <= set(group) for group in found.alike())


@pytest.mark.parametrize(("sets", "differ"), [(4, False), (5, False), (6, True)])
def test_two_models_need_six_wins(sets, differ):
    assert rank_test(pd.DataFrame({"a": [1] * sets, "b": 2})).differ("a", "b") == differ


def test_models_that_always_tie_are_alike():
    assert rank_test(pd.DataFrame(2, range(9), [*"abc"])).alike() == [[*"abc"]]


def test_many_targets_of_one_data_set_count_once():
    many = [ranking("A", f"y{k}", a=1, b=2, mean=3) for k in range(9)]
    found, _ = mean_ranks([*many, ranking("B", a=2, b=1, mean=3)])
    assert found.sets == 2 and found.test.mean_ranks.to_dict() == {"a": 1.5, "b": 1.5, "mean": 3}
    assert "A counts once" in remarks(found)
    assert mean_ranks(many) == (None, [])


def test_what_is_left_out_is_named():
    full = [ranking(name, a=1, b=2, mean=3) for name in "ABCD"]
    found, _ = mean_ranks([*full, ranking("E", a=1, rare=0.5, mean=3)])
    assert found.sets == 4 and list(found.test.mean_ranks.index) == ["a", "b", "mean"]
    assert "some sets: rare." in remarks(found)
    assert "y in E, which has no full score for b" in remarks(found)
    found, why = mean_ranks([ranking("A", a=1, mean=3), ranking("B", b=1, mean=3)])
    assert found is None and "No mean ranks" in str(why[0])


def test_the_command_gives_ranks_in_every_output(make_run, cli, tmp_path):
    for seed in range(3):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(30, 2)), columns=[*"xy"])
        frame["y"] += 3 * frame["x"]
        make_run(f"site{seed}", frame, {"target": "y"}, split="ordered")
    files = {name: tmp_path / f"out.{name}" for name in ("csv", "markdown", "latex", "html")}
    options = [f"--{name}={file}" for name, file in files.items()]
    assert "Friedman" in cli("compare", tmp_path / "runs").stdout
    assert cli("compare", tmp_path / "runs", "--lang", "zh", *options).exit_code == 0
    for name in ("markdown", "latex", "html"):
        assert "3 个数据集上的平均秩" in files[name].read_text("utf-8")
    assert "临界差" in files["html"].read_text("utf-8").split("<svg")[1]
    table = pd.read_csv(files["csv"], encoding="utf-8-sig")
    assert set(table.query("model == 'mean'")["mean_rank"]) == {3}
