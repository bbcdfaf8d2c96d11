import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from geoml.cli import app
from geoml.config import starter
from geoml.config.load import load_config
from geoml.data.load import load_dataset

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(starter, "files", lambda _: ROOT)  # the checkout has the wheel's layout


def init(*arguments):
    return CliRunner().invoke(app, ["init", *map(str, arguments)])


def started(frame, *arguments):
    """The text of the config that init writes for a table, and the data that it loads."""
    frame.to_csv("site.csv", index=False)
    result = init("site.csv", "--target", "y", "--out", "configs/site.yaml", *arguments)
    assert result.exit_code == 0, result.output
    config = Path("configs/site.yaml")
    return config.read_text("utf-8"), load_dataset(load_config(config, ["learner=linear"]).dataset)


@pytest.fixture
def rings():
    values = np.random.default_rng(0).normal(size=(60, 5))
    frame = pd.DataFrame(values, columns=["010", "a: b", "#1", "[red]", "埋深, m"])
    return frame.assign(y=values.sum(axis=1))


def test_ids_free_text_leaks_and_faulty_columns_are_left_out_and_named(rings):
    unfit = {"No": range(60), "Log": [f"shift {i}" for i in range(60)], "y2": rings["y"] * 2}
    unfit |= {"D": 6.2, "Oil": ["<0.01", *range(59)], "Hole ID": np.arange(60) // 4}
    text, data = started(rings.assign(**unfit))
    assert data.inputs == tuple(rings.columns[:5])
    assert data.groups == ("Hole ID",)
    assert all(re.search(rf"# Left out: (.*, )?{name}(,| \()", text) for name in unfit)
    assert "path: ../site.csv" in text
    assert "learner: auto" in text


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        (["Strong", "None", "Light"], ("None", "Light", "Strong")),
        ([2, 0, 1], ("0", "1", "2")),
        ([10, 20, 50], None),
    ],
)
def test_the_task_is_recognised(rings, values, classes):
    assert started(rings.assign(y=values * 20))[1].classes.get("y") == classes


def test_monitoring_points_are_forecast_from_their_past():
    dates = np.repeat(pd.date_range("2020-01-01", periods=30), 2)
    text, data = started(pd.DataFrame({"When": dates, "Rod": ["A", "B"] * 30, "y": range(60)}))
    assert (data.time, data.point) == ("When", "Rod")
    assert "\nfeatures: lags" in text


@pytest.mark.parametrize(("a_day", "time"), [(1, "Date"), (4, None)])
def test_dated_rings_are_a_table(rings, a_day, time):
    dates = pd.date_range("2020-01-01", periods=60).repeat(a_day)[:60]
    text, data = started(rings.assign(Date=dates))
    assert (data.time, len(data.frame), len(data.inputs)) == (time, 60, 5)
    assert "features" not in text


def test_an_ambiguous_file_is_settled_on_the_command_line():
    frame = pd.DataFrame(
        {"Date": [f"01/{m:02}/2020" for m in range(1, 13)], "y": np.arange(12) / 4}
    )
    frame.to_csv("site.csv", index=False)
    result = init("site.csv", "--target", "y")
    assert result.exit_code == 2
    assert "--set dataset." in result.output
    _, data = started(frame, "--set", "dataset.date_format='%d/%m/%Y'")
    assert data.frame["Date"].dt.month.tolist() == [*range(1, 13)]


def test_nothing_is_overwritten(rings):
    rings.to_csv("site.csv", index=False)
    for name in ("site.yaml", "synthetic_settlement.csv"):
        Path(name).write_text("mine", encoding="utf-8")
    assert init("site.csv", "--target", "y").exit_code == 2
    assert init("--example", "settlement_hho").exit_code == 2
    assert Path("synthetic_settlement.csv").read_text("utf-8") == "mine"
    assert Path("site.yaml").read_text("utf-8") == "mine"
    assert not Path("settlement_hho.yaml").exists()


def test_every_example_finds_its_data_where_it_lands():
    configs = ROOT / "configs"
    for config in [*configs.glob("*.yaml"), *configs.glob("real/*.yaml")]:
        name = config.relative_to(configs).with_suffix("").as_posix()
        copy = Path(f"{name.replace('/', '_')}.yaml")
        assert str(copy) in init("--example", name).output
        settings = load_config(copy).dataset
        assert settings.name or Path(settings.path).parent == Path.cwd()
        assert settings.name or load_dataset(settings).synthetic
    assert "Did you mean 'settlement_hho'" in init("--example", "settlement_ho").output


@pytest.mark.parametrize(
    ("name", "holes"), [("钻孔", 15), ("BH", 3), ("钻孔编号", 6), ("Borehole", 10)]
)
def test_boreholes_are_groups(rings, name, holes):
    text, data = started(rings.assign(**{name: [f"ZK{i % holes}" for i in range(60)]}))
    assert (data.groups, len(data.inputs)) == ((name,), 5)
    assert ("folds: 3" in text) == (holes == 3)


@pytest.mark.parametrize("name", ["Borehole", "Point"])
def test_ids_that_are_not_filled_down_are_refused(rings, name):
    rings[name] = [None if i % 10 else f"P{i}" for i in range(60)]
    rings.assign(Day=[*range(10)] * 6).to_csv("site.csv", index=False)
    assert "fill it down" in " ".join(init("site.csv", "--target", "y").output.split())


def test_dated_cases_with_few_inputs_use_them_and_init_says_so(rings):
    text, data = started(rings.iloc[:, 3:].assign(Date=pd.date_range("2020-01-01", periods=60)))
    assert (data.time, len(data.inputs), "features" in text) == ("Date", 2, False)
    assert "table of cases" in init("site.csv", "--target", "y").output


def test_the_targets_own_change_is_not_offered_as_a_driver():
    rng = np.random.default_rng(0)
    days, change = rng.integers(1, 8, 40), rng.random(40)
    frame = pd.DataFrame({"Day": days.cumsum(), "Step": change, "Rate": change / days})
    text, _ = started(frame.assign(Rain=rng.random(40), y=change.cumsum()))
    assert "# Other columns: Rain\n" in text


@pytest.mark.parametrize(("name", "written"), [("Sample ID", ("Sample ID",)), ("No.", ())])
def test_an_id_is_written_but_a_row_number_is_not(name, written):
    x, y = np.random.default_rng(0).normal(size=(2, 30)).round(3)
    _, data = started(pd.DataFrame({name: range(1, 31), "x": x, "y": y}))
    assert data.layout.id == written
    assert data.inputs == ("x",)


@pytest.mark.parametrize(("beside", "pattern"), [("notes.txt", "*.csv"), ("rain.csv", "P*.csv")])
def test_a_pattern_that_the_shell_expanded_is_written_as_a_pattern(beside, pattern):
    Path("pts").mkdir()
    files = [f"pts/P{k}.csv" for k in (1, 2, 3)]
    for k, name in enumerate([*files, f"pts/{beside}"]):
        readings = {"Date": pd.date_range("2024", periods=12), "y": np.sqrt(range(12)) * (k + 1)}
        pd.DataFrame(readings).to_csv(name, index=False)
    assert "3 points" in init(*files, "--target", "y", "--out", "a.yaml").output
    assert load_config(Path("a.yaml")).dataset.path == str(Path("pts", pattern).resolve())
    assert "none matches just" in init(*files[:2], "--target", "y").output
