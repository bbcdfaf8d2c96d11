import hashlib

import numpy as np
import pytest
from pydantic import ValidationError

from geoml.data.load import load_dataset
from geoml.data.settings import DatasetSettings
from geoml.data.time_order import columns_as_points
from geoml.messages import InputError

SITE = "Ring,Hole,Date,σc,Soil,z,y\n1,7,2020-01-01,80.5,sand,1.5,2.5\n2,8,2020-01-02,,clay,2.5,\n"
GRADES = "x,y\n" + "".join(f"{i}.5,{grade}\n" for i, grade in enumerate([10, 2, "2.0", 10, 1, 1]))


def test_default_inputs_are_the_columns_without_another_role(load):
    data = load(SITE, target=["y", "Z"], ignore="ring", group="Hole")
    assert (data.inputs, data.targets, data.groups) == (("σc", "Soil"), ("y", "z"), ("Hole",))
    assert data.frame["Hole"].tolist() == ["7", "8"]
    assert data.frame["y"].isna().tolist() == [False, True]
    assert "not inputs: Date" in str(data.notes[0])


def test_a_group_of_measured_values_stays_among_the_inputs(load):
    data = load(SITE, group=["σc", "z"])
    assert {"σc", "z"} <= set(data.inputs)
    assert data.frame["σc"].dtype == float


def test_extra_columns_are_read_but_are_not_inputs(write):
    path = write(SITE)
    data = load_dataset(DatasetSettings(path=path, target="y"), ("Z",), with_inputs=False)
    assert (list(data.frame), data.inputs) == (["z", "y"], ())
    assert data.checksum == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ignore": "Rings"}, "dataset.ignore: .*Did you mean 'Ring'"),
        ({"inputs": ["z", "y"]}, "'y' is a target"),
        ({"inputs": ["Date"]}, "holds dates"),
        ({"target": ["y", "Soil"]}, "some targets hold numbers"),
        ({"target": "Soil", "task": "regression"}, "row 2, column 'Soil'"),
        ({"target": "Soil", "classes": ["sand", "silt"]}, "row 3, column 'Soil': 'clay'"),
        ({"time": "y"}, "is a target"),
    ],
)
def test_roles_that_do_not_fit(load, settings, message):
    with pytest.raises(InputError, match=message):
        load(SITE, **settings)


@pytest.mark.parametrize(
    "settings", [{}, {"path": "a.csv"}, {"name": "slump", "header": 0}, {"name": "slump", "x": 1}]
)
def test_incomplete_settings(settings):
    with pytest.raises(ValidationError):
        DatasetSettings(**settings)


def test_a_few_whole_numbers_must_say_their_task(load):
    with pytest.raises(InputError, match=r"1, 2, 10. Set dataset\.task"):
        load(GRADES)
    data = load(GRADES, task="classification")
    assert (data.classes, data.ordered) == ({"y": ("1", "2", "10")}, True)
    assert load(GRADES, classes=["10", "2", "1"]).frame["y"].tolist()[:3] == ["10", "2", "2"]
    assert load(GRADES, task="regression").frame["y"].sum() == 26


def test_text_classes_have_an_order_only_if_given_one(load):
    text = "x,y\n1,N\n2,H\n3,L\n"
    assert (load(text).task, load(text).ordered) == ("classification", False)
    assert load(text, classes=["N", "L", "H"]).classes == {"y": ("N", "L", "H")}


def test_too_many_categories(load):
    with pytest.raises(InputError, match="'x' has 201 categories"):
        load("x,y\n" + "".join(f"ring {i},{i}.5\n" for i in range(201)))


def test_units_and_the_synthetic_mark(write, load):
    data = load("a [kPa],b/MPa,c (left),d,y\n1,2,3,4 kN,5\n", units={"y": "mm"})
    assert data.units == {"a [kPa]": "kPa", "b/MPa": "MPa", "d": "kN", "y": "mm"}
    assert not data.synthetic
    assert load_dataset(DatasetSettings(path=write(SITE, "Synthetic.csv"), target="y")).synthetic


def test_timed_rows_are_sorted_and_repeats_resolved(load):
    text = "t,x,y\n3,1,3.5\n1,7,1.5\n,1,9.5\n2,1,2.5\n1,,1.75\n"
    data = load(text, time="t", inputs="x", with_inputs=False)
    assert data.frame.to_dict("list") == {"t": [1, 2, 3], "x": [7, 1, 1], "y": [1.75, 2.5, 3.5]}
    assert data.rows.tolist() == [6, 5, 2]
    assert data.dropped == {"no time": 1, "repeated time": 1}
    assert [note.values["rows"] for note in data.notes] == ["4", "3", "3"]


def test_the_four_layouts_of_points_agree(load, write, tmp_path):
    readings = {"A": [1.5, 2.5, 3.5, 4.5, 5.5], "B": [0.5, 0.75, 1.25, 1.5, 1.75]}
    rows = {point: list(enumerate(values)) for point, values in readings.items()}
    long = "P,t,y\n" + "".join(f"{p},{t},{y}\n" for p in "BA" for t, y in rows[p])
    wide = "t,A,B\n" + "".join(f"{t},{a},{readings['B'][t]}\n" for t, a in rows["A"])
    for point in rows:
        write("t,y\n" + "".join(f"{t},{y}\n" for t, y in rows[point]), f"site [1]/{point}.csv")
    layouts = [
        load(long, time="t", point="P"),
        columns_as_points(load(wide, time="t", target=["B", "A"])),
        load({p: [["t", "y"], *rows[p]] for p in rows}, time="t", point="sheet"),
        load_dataset(DatasetSettings(path=tmp_path / "site [1]/*.csv", target="y", time="t")),
    ]
    for data in layouts:
        assert data.frame.groupby(data.point)[data.targets[0]].agg(list).to_dict() == readings
        np.testing.assert_array_equal(data.frame["t"], [*range(5)] * 2)
    with pytest.raises(InputError, match=r"dataset\.point"):
        load(long, time="t", with_inputs=False)


def test_columns_are_points_only_if_their_units_agree(load):
    data = load(
        "t,A (mm),B (mm),C (kPa)\n0,1.5,1.5,2.5\n1,1.6,1.6,2.5\n", time="t", target=["A", "B"]
    )
    stacked = columns_as_points(data)
    assert stacked.units["reading"] == "mm"
    assert "A (mm), B (mm) have identical readings" in str(stacked.notes[0])
    data = load("t,A (mm),C (kPa)\n0,1.5,2.5\n", time="t", target=["A", "C"])
    assert columns_as_points(data) is data


@pytest.mark.parametrize("key", ["group", "point"])
def test_an_id_only_on_its_first_row_is_refused(load, key):
    with pytest.raises(InputError, match=f"row 3, column 'Hole' names no {key}.*fill it down"):
        load("Hole,x,y\nA,1,1.5\n,2,2.5\nB,3,3.5\n", **{key: "Hole"})


def test_cases_that_share_a_time_are_all_kept(load):
    data = load("t,x,y\n" + "".join(f"{i // 4},{i},{i}.5\n" for i in range(12)), time="t")
    assert (data.frame["x"].tolist(), data.dropped) == ([*range(12)], {})


def test_ids_are_text_and_no_inputs(load):
    data = load("Hole,Test,x,y\nA,1,0.5,1.5\nA,2,0.7,2.5\nB,1,0.9,3.5\n", id=["hole", "Test"])
    assert data.inputs == ("x",)
    assert data.layout.id == ("Hole", "Test")
    assert list(data.frame["Test"]) == ["1", "2", "1"]


@pytest.mark.parametrize(
    ("last", "settings", "message"),
    [
        ("T1", {}, r"row\(s\) 2, 4 share their id"),
        ("", {}, "names no id"),
        ("T3", {"inputs": ["Test", "x"]}, "cannot be a target, input or time"),
    ],
)
def test_ids_that_identify_no_row_are_refused(load, last, settings, message):
    with pytest.raises(InputError, match=message):
        load(f"Test,x,y\nT1,0.5,1.5\nT2,0.7,2.5\n{last},0.9,3.5\n", id="Test", **settings)
