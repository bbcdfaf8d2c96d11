import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from geoml.data import catalog
from geoml.data.load import load_dataset
from geoml.data.profile import describe_columns, input_warnings
from geoml.data.settings import DatasetSettings
from geoml.study.design import neighbours_alike


def test_columns_are_described(load):
    described = describe_columns(load("t,y\n2020-01-02,\n2020-01-01,1.5\n", time="t"))
    assert [list(column.values()) for column in described] == [
        ["t", "time", "date", 0, 2, "2020-01-01", "2020-01-02"],
        ["y", "target", "number", 1, 1, 1.5, 1.5],
    ]


def test_warnings_name_the_suspect_columns_and_no_others(load):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 80))
    frame = pd.DataFrame({"n": range(80), "Plasticity index": x, "z": z, "D": 6.2, "y": x + z / 2})
    frame["y in m"] = frame["y"] / 1000
    notes = input_warnings(load(frame.to_csv(index=False), inputs=[*frame.drop(columns="y")]))
    assert [note.values["column"] for note in notes] == ["n", "D", "y in m"]


def test_only_the_strain_leaks_in_the_real_data(real_data):
    for name in catalog.names():
        notes = input_warnings(load_dataset(DatasetSettings(name=name)))
        assert not [note for note in notes if "column" in note.values]
    settings = DatasetSettings(name="squeezing", inputs=["No", "Q", "ε (%)"])
    assert [note.values["column"] for note in input_warnings(load_dataset(settings))] == [
        "No",
        "ε (%)",
    ]


@pytest.mark.parametrize("rows", [30, 100, 1000])
def test_independent_rows_are_not_alike_however_they_are_sorted(rows):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(rows, 4)) + 2 * rng.normal(size=(rows, 1))
        y = X[:, 0] + np.sin(X[:, 0]) + 0.3 * X[:, 1] + 0.2 * rng.normal(size=rows)
        grade = np.digitize(y, [-1, 1]).astype(float)
        for key in (np.arange(rows), y, -y, X[:, 0], -X[:, 1], (grade + 1) % 3):
            order = np.argsort(key, kind="stable")
            assert not neighbours_alike(X[order], grade[order], classes=True)
        for key in (np.arange(rows), y, -y, X[:, 0], -X[:, 1]):
            order = np.argsort(key, kind="stable")
            assert not neighbours_alike(X[order], y[order], classes=False)


@pytest.mark.parametrize("rows", [60, 300])
def test_independent_rows_sorted_by_two_columns_are_not_alike(rows):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        stratum, depth = rng.integers(3, size=rows), rng.normal(size=rows)
        X = np.column_stack([np.eye(3)[stratum], depth, depth + rng.normal(size=rows) / 2])
        y = depth + stratum / 2 + rng.normal(size=rows) / 5
        grade = np.digitize(y, [0, 1]).astype(float)
        for second, target in [(depth, y), (-y, y), (depth, grade), ((grade + 1) % 3, grade)]:
            order = np.lexsort([second, stratum])
            assert not neighbours_alike(X[order], target[order], classes=target is grade)


def test_slowly_changing_ground_is_alike_also_beside_a_chainage():
    rng = np.random.default_rng(0)
    ground = lfilter([1], [1, -0.93], rng.normal(size=(300, 3)), axis=0)
    X = np.column_stack([np.arange(300), ground, rng.normal(size=(300, 6))])
    y = ground.sum(axis=1) + rng.normal(size=300)
    assert neighbours_alike(X, y, classes=False)
    assert neighbours_alike(X, (y > 0).astype(float), classes=True)


def test_changsha_is_alike_until_it_is_shuffled(real_data):
    data = load_dataset(DatasetSettings(name="changsha"))
    X = pd.get_dummies(data.frame[list(data.inputs)]).to_numpy(float)
    y = data.frame["MSS"].to_numpy()
    assert neighbours_alike(X, y, classes=False)
    for seed in range(20):
        kept = np.random.default_rng(seed).random(len(y)) < 0.7
        assert neighbours_alike(X[kept], y[kept], classes=False)
    for order in (np.random.default_rng(0).permutation(len(y)), y.argsort(), X[:, 0].argsort()):
        assert not neighbours_alike(X[order], y[order], classes=False)


@pytest.mark.parametrize("steady", [True, False])
def test_a_depth_that_only_rises_does_not_hide_a_drive(steady):
    found = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        rows = 60 if steady else 300
        depth = np.linspace(9, 16, rows).round(2) if steady else rng.random(rows).cumsum()
        y = lfilter([1], [1, -0.85], rng.normal(size=rows))
        X = np.column_stack([depth, y[:, None] + 3 * rng.normal(size=(rows, 2))])
        found.append(neighbours_alike(X, y, classes=False))
    assert all(found)


def test_rows_sorted_by_a_column_with_blanks_are_not_alike():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(200, 4)) + 3 * rng.normal(size=(200, 1)))
        frame = frame.assign(y=frame.pop(3)).mask(rng.random((200, 4)) < [0.1, 0, 0, 0])
        frame = frame.sort_values(0)
        assert not neighbours_alike(frame[[0, 1, 2]].to_numpy(), frame["y"].to_numpy(), False)


def test_training_rows_in_another_unit_are_named(load):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"bar": rng.uniform(1, 2.5, 40), "k": rng.lognormal(-12, 3, 40)})
    frame["y"] = rng.uniform(5, 25, 40)
    assert not input_warnings(load(frame.to_csv(index=False)))
    frame.loc[10:11, "bar"] *= 100
    (note,) = input_warnings(load(frame.to_csv(index=False)))
    assert "'bar' is many times larger or smaller in row(s) 12, 13" in str(note)
