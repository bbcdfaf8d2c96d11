"""New rows, from files or data frames, mean what training rows meant."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from geoml.data.dataset import Layout
from geoml.data.new_rows import new_rows
from geoml.messages import InputError
from geoml.store.codec import decode, encode
from geoml.store.files import write_table

COLUMNS = {"H (m)": "number", "Zone": "text", "Gap": "number", "Date": "time"}
X, Y = {"x": "number"}, {"y": "number"}


def read(source, needed=X, optional=Y, layout=None, **options):
    """The layout is saved and loaded on the way, as a model's is."""
    return new_rows(source, needed, optional, decode(encode(layout or Layout(), 0), 0), **options)


def test_a_file_a_workbook_and_a_data_frame_give_the_same(write):
    names, row = list(COLUMNS), [12.5, 2, None, pd.Timestamp("2020-02-01")]
    text = write("Id,date,Gap,zone,H(m)\n001,2020-02-01,,2,12.50\n")
    frame = pd.DataFrame([row], [7], names)
    for source in (text, write({"New": [names, row]}), frame, frame.set_index("Date")):
        new = read(source, COLUMNS).frame
        assert list(new.dtypes.astype(str)) == ["float64", "str", "float64", "datetime64[us]"]
        assert new.dropna(axis=1).iloc[0].tolist() == [12.5, "2", pd.Timestamp("2020-02-01")]


def test_rows_are_written_back_as_typed_with_numbers_as_numbers(write, tmp_path):
    text = "Id,zone,X,Serial,Note\n001,1.10,12.50,1234567890123456789,a\n002,2,-9999,2,\n"
    shown = read(write(text), X | {"Zone": "text"}).shown
    write_table(shown, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == text
    write_table(shown, tmp_path / "out.xlsx")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert b"<v>12.5</v>" in book.read("xl/worksheets/sheet1.xml")
        for label in (b">001<", b">1.10<", b">1234567890123456789<"):
            assert label in book.read("xl/sharedStrings.xml")
    assert read(write("x;z\n1,5;2,25\n")).shown.iloc[0].tolist() == [1.5, 2.25]


@pytest.mark.parametrize(
    "ids", [["A", "B"], ["Ring 7", "Ring 8"], ["第7环", "第8环"], ["Shaft", "Cross passage"]]
)
def test_a_row_is_kept_though_it_holds_only_an_id(write, ids):
    new = read(write("Id,x,y\n{},1.5,\n{},,\n".format(*ids)))
    assert new.shown["Id"].tolist() == ids
    assert new.frame["y"].isna().all()


def test_cases_may_be_called_min_and_max(write):
    assert len(read(write("Case,x\nDesign,2.5\nMin,1.5\nMax,4.5\n")).frame) == 3


def test_faults_are_named(write):
    with pytest.raises(InputError, match="row 2, column 'x': 'soft'"):
        read(write("x,z\nsoft,1\n"))
    with pytest.raises(InputError, match="index b, column 'x': 'soft'"):
        read(pd.DataFrame({"x": [1, "soft"]}, ["a", "b"]))
    with pytest.raises(InputError, match="no column 'Zone'"):
        read(pd.DataFrame({"H (m)": [1.0]}), COLUMNS)
    with pytest.raises(InputError, match="no rows"):
        read(pd.DataFrame({"x": []}))


def test_did_you_mean_offers_no_column_that_has_another_use(write):
    needed = {"Pressure 1": "number", "Pressure 2": "number"}
    layout = Layout(columns=("Pressure 1", "Pressure 2", "Pressure 3"))
    with pytest.raises(InputError, match=r"has no column 'Pressure 2'\.$"):
        read(write("Pressure 1,Pressure 3\n1,2\n"), needed, layout=layout)
    with pytest.raises(InputError, match="Did you mean 'Presure 2'"):
        read(write("Pressure 1,Presure 2\n1,2\n"), needed)


def test_a_misspelt_measurement_is_not_passed_over(write):
    measured = {"Settlement": "number"}
    with pytest.raises(InputError, match="no column 'Settlement', but it has 'Setlement'"):
        read(write("x,Setlement\n1,45\n"), X, measured)
    assert list(read(write("x,Settlement_sd\n1,4\n"), X, measured).frame) == ["x"]


def test_hints_name_only_the_options_that_the_command_has(write):
    book = write({"A": [["x"], [1]], "B": [["x"], [2]]})
    with pytest.raises(InputError, match=r"Or name one in --sheet\.$"):
        read(book, sheet=None)
    with pytest.raises(InputError, match=r"put their rows together\.$"):
        read(book)
    assert read(book, sheet="B").frame["x"].tolist() == [2]
    with pytest.raises(InputError, match="--date-format to '%d/%m/%Y'"):
        read(write("t\n01/02/2020\n"), {"t": "time"}, date_format=None)


def test_the_training_header_holds_only_while_it_fits(write):
    layout = Layout({"header": "none", "date_format": "%m/%d/%Y"})
    new = read(write("A,12/2/2015,1.75\n", "A.csv"), {"2": "time", "3": "number"}, layout=layout)
    assert new.frame.iloc[0].tolist() == [pd.Timestamp("2015-12-02"), 1.75]
    assert new.sources == ("A",)
    assert read(write("x\n1\n2\n3\n"), layout=Layout({"header": [3]})).rows.tolist() == [2, 3, 4]


@pytest.mark.parametrize(
    ("trained", "same", "other"),
    [
        ("m", "米", "ft"),
        ("bar", "Bar", "MPa"),
        ("m3", "m³", "L"),
        ("kN·m", "kN m", "kN/m"),
        ("kPa", "kN/m2", "kN"),
        ("MPa", "兆帕", "千帕"),
        ("mm/min", "mm·min-1", "mm/r"),
        ("rpm", "r/min", "r/s"),
    ],
)
def test_units_must_be_those_of_training(write, trained, same, other):
    def given(unit):
        return read(write(f"x,z\n{unit},mm\n1.5,2.5\n"), layout=Layout(units={"x": trained}))

    for unit in (same, "", "bags"):
        assert given(unit).frame["x"].tolist() == [1.5]
    with pytest.raises(InputError, match=f"'x' in {other}, but the model was trained on {trained}"):
        given(other)


@pytest.mark.parametrize("name", ["y", "y (mm)"])
@pytest.mark.parametrize("measured", [False, True])
@pytest.mark.parametrize("from_python", [False, True])
def test_another_unit_is_refused_alike(write, name, measured, from_python):
    def given(header, value):
        frame = pd.DataFrame({"x": [1.0], header: [value]})
        asked = (X, {name: "number"}) if measured else ({name: "number"}, {})
        source = frame if from_python else write(frame.to_csv(index=False))
        return read(source, *asked, Layout(units={name: "mm"})).frame[name].tolist()

    assert given("y [毫米]", 4) == given("y", "4 mm") == [4]
    for other in [("y (m)", 0.004), ("y", "0.004 m")]:
        with pytest.raises(InputError, match="'y' in m, but the model was trained on mm"):
            given(*other)


def test_a_value_yet_to_be_measured_is_a_gap(write):
    new = read(write("x,y\n1,待测\n2,TBD\n3,-12\n"))
    assert new.frame["y"].isna().tolist() == [True, True, False]


def test_gap_codes_are_judged_by_the_training_values(load):
    layout = load("x,y\n8000,1.5\n12000,2.5\n").layout
    new = read(pd.DataFrame({"x": [9999, -9999], "y": [9999, 2]}), layout=layout)
    np.testing.assert_array_equal(new.frame[["x", "y"]], [[9999, np.nan], [np.nan, 2]])
    assert [note.values["count"] for note in new.notes] == [1, 1]


def test_a_workbook_and_its_exports_mean_the_same(fault, faults):
    data = fault("mixes.xlsx", "Slump", categories="Zone")
    kinds = {"Water": "number", "Foam": "text", "Zone": "text"}
    for name in ("mixes.xlsx", "mixes_exported.csv", "mixes_from_pandas.csv"):
        new = read(faults / name, kinds, layout=data.layout).frame
        assert new.equals(data.frame[list(kinds)][: len(new)])


@pytest.mark.parametrize(
    ("header", "trained", "value"),
    [
        ("x", ["12%", "28%"], 0.141),
        ("x (%)", ["12%", "28%"], 0.141),
        ("x", [0.12, 0.28], 0.141),
        ("x", [12, 28], 14.1),
        ("x (%)", [2, 8], 14.1),
    ],
)
def test_a_per_cent_takes_the_scale_of_training(load, faults, header, trained, value):
    layout = load("{},y\n{},1.5\n{},2.5\n".format(header, *trained)).layout
    new = read(pd.DataFrame({header: ["14.1%"]}), {header: "number"}, layout=layout)
    assert new.frame[header].tolist() == [value]


def test_a_workbooks_per_cents_take_the_scale_of_training(load, faults):
    layout = load("Water,y\n12,1.5\n28,2.5\n").layout
    assert read(faults / "mixes.xlsx", {"Water": "number"}, layout=layout).frame["Water"][0] == 14.1


@pytest.mark.parametrize(("trained", "given"), [(["12%", "28%"], 14.1), ([2, 8], "5%")])
def test_an_unclear_per_cent_is_refused(load, trained, given):
    layout = load("x,y\n{},1.5\n{},2.5\n".format(*trained)).layout
    with pytest.raises(InputError, match="may be a per cent or a fraction"):
        read(pd.DataFrame({"x": [given]}), layout=layout)


def test_the_layout_of_format_1_takes_cells_as_written(faults):
    kinds = {"Water": "number", "Zone": "text"}
    assert read(faults / "mixes_exported.csv", kinds).frame["Water"][0] == 14.1
    assert read(faults / "mixes.xlsx", kinds).frame["Water"][0] == 0.141
    assert read(faults / "mixes_from_pandas.csv", kinds).frame["Zone"][0] == "1.0"


def test_labels_take_the_spelling_of_training(load):
    layout = load("x,y\nsoft clay,1.5\nIV,2.5\n").layout
    new = read(pd.DataFrame({"x": ["Soft  Clay", "Ⅳ", "peat"]}), {"x": "text"}, layout=layout)
    assert new.frame["x"].tolist() == ["soft clay", "IV", "peat"]


def test_one_name_with_a_space_is_one_column(faults, write):
    for path in (faults / "one_input_new.csv", write("Mix trial\nWater content\n0,2\n")):
        new = read(path, {"Water content": "number"})
        assert new.frame.to_dict("list") == {"Water content": [0.2]}


def test_a_frame_may_repeat_a_name_that_is_not_used():
    frame = pd.DataFrame(np.float32([[0.2, 1, 2]]), columns=["x", "z", "z"])
    assert read(frame).frame["x"].tolist() == [0.2]
    with pytest.raises(InputError, match="several columns that 'z' could mean"):
        read(frame, {"z": "number"})


def test_blanks_that_mean_zero_and_chainage_are_read_as_in_training(load):
    text = "At,x,y\nK1+010,,1.5\nK1+020,2,2.5\n"
    layout = load(text, along="At", blank={"x": "zero"}).layout
    given = pd.DataFrame({"At": ["K1+030", "K1+040"], "x": [None, -9999]})
    new = read(given, {"At": "number"} | X, layout=layout)
    np.testing.assert_array_equal(new.frame, [[1030, 0], [1040, np.nan]])
