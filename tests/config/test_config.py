import math
from pathlib import Path

import pytest

from geoml import InputError
from geoml.config.load import config_text, load_config
from geoml.config.reference import as_markdown
from tests.support import ROOT

DATASET = "dataset: {path: site.csv, target: y}\n"


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides, encoding="utf-8"):
        (tmp_path / "study.yaml").write_text(text, encoding)
        return load_config(tmp_path / "study.yaml", overrides)

    return load


def test_numbers_in_any_spelling_survive_saving(load):
    text = DATASET + "learner: {name: kelm, C: 1e3}\n"
    text += "optimizer: {name: woa, evaluations: 2e3, bounds: {width: [1e-3, 1.0e3]}}\n"
    text += "compare_with: [{learner: {name: elm, C: .inf}}]"
    for config in (load(text), load(config_text(load(text)))):
        assert config.learner.C == 1000
        assert config.optimizer.evaluations == 2000
        assert config.optimizer.bounds == {"width": (0.001, 1000)}
        assert math.isinf(config.compare_with[0].learner.C)


def test_overrides_reach_into_bare_names_and_lists(load):
    config = load(
        DATASET + "learner: kelm\ncompare_with: [elm]",
        "learner.C=1e-2",
        "optimizer=pso",
        "optimizer.bounds.width=[1e-3, 1.0e3]",
        "compare_with.0.learner.hidden=7",
        "seeds=[4, 9]",
    )
    assert (config.learner.name, config.learner.C) == ("kelm", 0.01)
    assert config.optimizer.bounds == {"width": (0.001, 1000)}
    assert config.compare_with[0].learner.hidden == 7
    assert config.seeds == (4, 9)


def test_column_names_match_as_typed(load):
    text = "dataset: {path: a.csv, target: 1.10, ignore: [No, 010, 1e3, on]}\nlearner: elm"
    for config in (load(text), load(config_text(load(text)))):
        assert config.dataset.target == ("1.10",)
        assert config.dataset.ignore == ("No", "010", "1e3", "on")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_chinese_configs(load, encoding):
    text = "# 大坝位移的监测数据\ndataset: {path: a.csv, target: 位移(mm)}\nlearner: elm"
    assert load(text, encoding=encoding).dataset.target == ("位移(mm)",)


def test_paths_start_at_the_config_but_typed_ones_at_the_prompt(load, tmp_path):
    text = "dataset: {path: sub\\site.csv, target: y}\nlearner: elm"
    assert Path(load(text).dataset.path) == tmp_path / "sub" / "site.csv"
    assert Path(load(text, "dataset.path=b.csv").dataset.path) == Path.cwd() / "b.csv"


def test_comparators_inherit_features_alone(load):
    text = DATASET + "features: rockburst\nreducer: pca\nlearner: elm\n"
    text += "compare_with: [kelm, {learner: elm, features: none}]"
    for config in (load(text), load(config_text(load(text)))):
        assert [config.features_of(model) for model in config.compare_with] == [
            config.features,
            None,
        ]
        assert config.compare_with[0].reducer == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("learner: elm\noptimizer: hho\noptimizer: pso", "line 4: 'optimizer' is given twice"),
        ("learner: elm\noptimizer:\n  name: hho\n  populaton: 30", "line 5.*'population'"),
        ("learner: kelmm", "line 2.*Did you mean 'kelm'"),
        ("learner: elm\ncompare_with:\n  - bp\n  - svn", "line 5.*'svm'"),
        ("learner: elm\nseed: 3", "line 3.*'seeds'"),
        ("learner: {name: elm, hidden: 0}", "line 2: learner.hidden: found '0'"),
        ("learner: {name: elm, C: nan}", "line 2"),
        ("learner: {name: elm, task: classification}", "no such setting"),
        ("learner: elm\ninterval: 90", "line 3.*less than 1"),
        ("learner: elm\nseeds: 0", "count from 1"),
        ("learner: elm\nsplit: column", "column: this setting is required"),
        ("seeds: 2", "learner: this setting is required"),
        ("learner: elm\n\tseeds: 2", "line 3.*Indent with spaces"),
        ("learner: " + "[" * 5000 + "]" * 5000, "nested 20 deep"),
        ("learner: &loop [*loop]", "nested 20 deep"),
    ],
)
def test_faults_are_located_and_explained(load, text, expected):
    with pytest.raises(InputError, match=expected):
        load(DATASET + text)


def test_a_wrong_override_is_named(load):
    with pytest.raises(InputError, match=r"--set dataset.targt=x.*'target'"):
        load(DATASET + "learner: elm", "dataset.targt=x")


def test_aliases_cannot_blow_a_config_up(load):
    text = "a0: &a0 [x, x]\n" + "".join(
        f"a{k}: &a{k} [{f'*a{k - 1}, ' * 9}]\n" for k in range(1, 12)
    )
    with pytest.raises(InputError, match="50000 values"):
        load(text)


def test_the_reference_is_current():
    assert (ROOT / "docs/config.md").read_text("utf-8") == as_markdown(), "run: make reference"
