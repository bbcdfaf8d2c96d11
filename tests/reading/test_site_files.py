"""Files as sites really save them."""

import zipfile

import numpy as np
import pytest
import xlsxwriter

from geoml.config.load import Document
from geoml.data.load import load_dataset
from geoml.data.settings import DatasetSettings
from geoml.messages import InputError


@pytest.mark.parametrize(
    "name", ["rings_utf16.csv", "rings_cp1252.csv", "rings_total.csv", "rings_one_cell.xlsx"]
)
def test_they_equal_the_clean_file(fault, name):
    np.testing.assert_array_equal(fault(name).frame, fault("rings.csv").frame)


def test_western_names_stay_as_typed(fault):
    assert fault("rings_cp1252.csv").inputs == ("Höhe", "Pressure", "T (°C)")


def test_a_web_page_is_called_one(fault):
    with pytest.raises(InputError, match=r"rings_web\.xls is a web page"):
        fault("rings_web.xls")


def test_gap_codes_are_gaps_and_counted(fault):
    data = fault("rings_gap_code.csv")
    assert data.rows[data.frame["Settlement"].isna()].tolist() == [22, 52]
    assert "2 gap code(s), read as gaps: -9999.0 in rings_gap_code.csv, row 22" in str(data.notes)


@pytest.mark.parametrize(
    ("values", "gaps"),
    [
        ([8000, 9999, 12000], []),
        ([8000, -9999, 12000], [-9999]),
        ([-800, -999, -1200], []),
        ([-999.25, 3, 99999, 40], [-999.25, 99999]),
        ([1, 999, -99], []),
        ([1, 999, 2, 999, 65535], [999, 999, 65535]),
        ([-70, -99, -99], []),
    ],
)
def test_a_real_value_is_no_gap_code(load, values, gaps):
    x = load("x,y\n" + "".join(f"{value},1.5\n" for value in values)).frame["x"]
    assert np.array(values)[x.isna()].tolist() == gaps


def test_labels_that_differ_in_case_or_spacing_are_one(fault, load):
    assert fault("grades.csv", "Grade").classes == {"Grade": ("I", "II", "III", "IV")}
    labels = ["CL 2", "cl2", "CL 2", "1 12", "11 2", "3.0", "3", "3.10", "3.1", "-9999"]
    data = load("x,y\n" + "".join(f"{label},1.5\n" for label in labels), categories="x")
    assert data.frame["x"].dropna().tolist() == [
        *["CL 2"] * 3,
        "1 12",
        "11 2",
        "3",
        "3",
        "3.10",
        "3.1",
    ]
    assert "cl2 = CL 2" in str(data.notes)


@pytest.mark.parametrize(
    ("last", "kept"),
    [(",9,12.5", False), (",3,12.5", False), ("D,9,12.5", True), (",9,4", True), (",3,4.17", True)],
)
def test_an_unlabelled_total_holds_nothing_but_sums(load, last, kept):
    data = load(f"Id,x,y\nA,1,1.5\nB,2,2.5\nC,6,8.5\n{last}\n")
    assert len(data.frame) == 3 + kept
    assert data.dropped == ({} if kept else {"remarks or totals": 1})


@pytest.mark.parametrize(
    ("first", "kept"), [(",21,9", 0), ("Total,21,9", 0), ("G,21,9", 1), (",21,2", 1)]
)
def test_a_total_may_stand_on_top(load, first, kept):
    rows = "".join(f"P{k},{k},1.5\n" for k in range(1, 7))
    assert len(load(f"Id,x,y\n{first}\n{rows}").frame) == 6 + kept


def test_a_steady_rate_is_no_total(load):
    assert len(load("t,y\n1,0.5\n2,1\n3,1.5\n6,3\n", time="t").frame) == 4


def test_unlabelled_subtotals_and_their_total(load):
    block = "A,1,1.5\nB,2,2.5\nC,6,8.5\n,9,12.5\n"
    assert load(f"Id,x,y\n{block * 3},27,37.5\n").frame["y"].tolist() == [1.5, 2.5, 8.5] * 3


def test_hidden_rows_are_named_and_can_be_left_out(fault):
    kept, dropped = fault("rings_hidden.xlsx"), fault("rings_hidden.xlsx", hidden="drop")
    hidden = sorted({*kept.rows.tolist()} - {*dropped.rows.tolist()})
    assert len(hidden) == 5
    for data in (kept, dropped):
        assert data.notes[0].values["rows"] == ", ".join(map(str, hidden))


def test_hidden_columns_and_chart_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "site.xlsx") as book:
        sheet = book.add_worksheet("R&D")
        for i, row in enumerate([["x", "Old", "y"], [1, 2, 3.5], [2, 3, 4.5]]):
            sheet.write_row(i, 0, row)
        sheet.set_column(1, 1, options={"hidden": True})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "='R&D'!$C$2:$C$3"})
        book.add_chartsheet().set_chart(chart)
    data = load_dataset(DatasetSettings(path=path, target="y"))
    assert (data.inputs, data.notes[0].values["columns"]) == (("x", "Old"), "Old")
    assert load_dataset(DatasetSettings(path=path, target="y", hidden="drop")).inputs == ("x",)


@pytest.mark.parametrize("stored", [b"<v>0</v>", b"<v />", b"", b"<v>4</v>"])
def test_formulas_must_have_been_calculated(write, stored):
    path = write({"Data": [["y", "x"], [1.5, "=2*2"], [2.5, "=2*2"]]})
    with zipfile.ZipFile(path) as book:
        members = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(path, "w") as book:
        for name, xml in members.items():
            book.writestr(name, xml.replace(b"</f><v>0</v>", b"</f>" + stored))
    settings = DatasetSettings(path=path, target="y")
    if stored == b"<v>4</v>":
        assert load_dataset(settings).frame["x"].tolist() == [4, 4]
    else:
        with pytest.raises(InputError, match="row 2, column 'x' holds a formula that was never"):
            load_dataset(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('dataset:\n  path: "D:\\new\\test.csv"', "line 2: between double quotes, a backslash"),
        ('dataset:\n  path: "C:\\Users\\x.csv"', "line 2: .*Between double quotes, a backslash"),
        ("dataset:\n\xa0\xa0path: a.csv", "line 2, has a no-break space"),
        ("dataset:\n  path:\xa0a.csv", "line 2, has a no-break space"),
        ("dataset:\n\u3000path: a.csv", "line 2, has an? ideographic space"),
    ],
)
def test_a_config_names_what_the_eye_misses(text, message):
    with pytest.raises(InputError, match=message):
        Document.parse(text, "site.yaml")


def test_odd_spaces_may_stand_in_names_and_comments():
    text = "a: x\xa0y  # note:\xa0z\npath: 'D:\\new\\test.csv'"
    assert Document.parse(text, "site.yaml").tree == {"a": "x\xa0y", "path": "D:\\new\\test.csv"}
