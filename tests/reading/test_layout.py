"""Finding the table in a file."""

import zipfile

import pytest
import xlsxwriter

from geoml.data.load import load_dataset
from geoml.data.settings import DatasetSettings
from geoml.messages import InputError
from geoml.reading.settings import MOST

CLEAN = {"x": [1.5, 2.5, 3.5], "y": [-0.25, 4.0, 6.5]}
BODY = "1.5,-0.25\n2.5,4\n3.5,6.5\n"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x,y\n" + BODY, [2, 3, 4]),
        ("x;y\n1,5;−0,25\n2,5;4\n3,5;6,5\n", [2, 3, 4]),
        ("sep=;\nx;y\n1.5;-0.25\n2.5;4\n3.5;6.5\n", [2, 3, 4]),
        ("Line 5, north bore\n\n x , y \nm,mm\n" + BODY, [5, 6, 7]),
        (",x,,y,\n,1.5,,-0.25,\n,,,,\n,2.5,,4,\n,3.5,,6.5,\n,,,,\n", [2, 4, 5]),
        ("Job:,17\nEasting:,4001\nNorthing:,90\nx,y\n" + BODY, [5, 6, 7]),
        ("x,y\n1.5,-0.25\nPage 2\nx,y\n2.5,4\n3.5,6.5\nTotal,10.25\nBy: Li,\n", [2, 5, 6]),
        ("# x y\n1.5  -0.25\n2.5\t 4\n 3.5 6.5\n", [2, 3, 4]),
        ("x y\n1,5 -0,25\n2,5 4,0\n3,5 6,5\n", [2, 3, 4]),
        ("x, y\n1.5, -0.25\n2.5, 4\n3.5, 6.5", [2, 3, 4]),
        ("x，y\n１．５，－０．２５\n2.5，4\n3.5，6.5", [2, 3, 4]),
        (",x,y\n0,1.5,-0.25\n1,2.5,4\n2,3.5,6.5\n", [2, 3, 4]),
        ("x,y\ncover depth,settlement\n" + BODY, [3, 4, 5]),
    ],
)
def test_untidy_files_equal_the_clean_one(load, text, rows):
    data = load(text)
    assert data.frame.to_dict("list") == CLEAN
    assert data.rows.tolist() == rows


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
def test_encodings(write, encoding):
    path = write("日期,库水位(m),位移(mm)\n2020年2月1日,150.5,1.2\n", encoding=encoding)
    data = load_dataset(DatasetSettings(path=path, target="位移（mm）", time="日期"))
    assert data.frame.iloc[0].tolist()[1:] == [150.5, 1.2]
    assert data.units == {"库水位(m)": "m", "位移(mm)": "mm"}
    assert bool(data.notes) == (not encoding.startswith("utf"))


@pytest.mark.parametrize("name", ["σθ,σc", "T (℃),x", "Naë Nâfô,x"])
def test_a_few_odd_letters_in_utf8_stay_as_they_are(load, name):
    assert load(f"{name},y\n1,2,3.5\n").inputs == tuple(name.split(","))


def test_utf16_may_hold_the_byte_of_a_line_break(write):
    path = write("上游水位,y\n" + BODY, encoding="utf-16")
    assert load_dataset(DatasetSettings(path=path, target="y")).inputs == ("上游水位",)


def test_another_encoding_is_named_by_the_user(write):
    path = write("深度,沉陷量\n" + BODY, encoding="big5")
    with pytest.raises(InputError, match=r"dataset\.encoding"):
        load_dataset(DatasetSettings(path=path, target="沉陷量"))
    assert load_dataset(DatasetSettings(path=path, target="沉陷量", encoding="big5")).inputs == (
        "深度",
    )


def test_spaced_text_keeps_phrases_and_units(load):
    data = load("Cover depth   Soil type   y (mm)\n1.5   soft clay   2.5\n2.5   sand   3.5\n")
    assert data.frame["Soil type"].tolist() == ["soft clay", "sand"]
    assert load("H (m) y (mm)\n1.5 2.5\n").units == {"H (m)": "m", "y (mm)": "mm"}


def test_names_that_look_like_numbers(load):
    data = load("No,010,1.10\n1,2.5,3.5\n2,4.5,5.5\n", target="1.10", ignore="No")
    assert data.frame.to_dict("list") == {"010": [2.5, 4.5], "1.10": [3.5, 5.5]}
    assert load("Day,1,2\n0,5.5,6.5\n1,7.5,8.5\n", target="2").frame["2"].tolist() == [6.5, 8.5]


@pytest.mark.parametrize("header", ["none", None])
def test_no_header(load, header):
    assert load(BODY, target="2", header=header).frame["2"].tolist() == CLEAN["y"]


@pytest.mark.parametrize("header", [[2, 3, 4], [2, 3], None])
def test_a_header_of_several_rows(load, header):
    text = "Survey,,,,\nRing,P1,,P2,\n,daily,total,daily,total\n,mm,mm,mm,mm\n1,.1,.2,.3,.4\n"
    data = load(text, target="P2 total", header=header)
    assert list(data.frame) == ["Ring", "P1 daily", "P1 total", "P2 daily", "P2 total"]
    assert data.frame["P2 total"].tolist() == [0.4]
    assert data.units["P2 total"] == "mm"


def test_a_repeated_name_is_asked_about(load):
    with pytest.raises(InputError, match="'y_1', 'y_2'"):
        load("y,y\n" + BODY)
    assert load("y,y\n" + BODY, target="y_2").frame["y_2"].tolist() == CLEAN["y"]


def test_a_merged_cell_belongs_to_each_of_its_rows(load):
    rows = [["Hole", "y"], ["A", 1.5], [None, 2.5], ["B", 3.5]]
    assert load({"Data": rows}, merges=["A2:A3"]).frame["Hole"].tolist() == ["A", "A", "B"]


def test_the_sheet_with_the_named_columns_is_chosen(load):
    sheets = {"Key": [["Symbol", "Meaning"], ["y", "Settlement"]], "A": [["x", "y"], [1, 2.5]]}
    assert load(sheets).frame["y"].tolist() == [2.5]
    sheets["B"] = [["x", "y"], [1, 3.5]]
    with pytest.raises(InputError, match=r"several sheets: A, B.*dataset\.sheet"):
        load(sheets)
    assert load(sheets, sheet="b").frame["y"].tolist() == [3.5]
    assert load(sheets, point="sheet").frame["point"].tolist() == ["A", "B"]


def test_a_last_row_that_only_resembles_a_total_is_kept(load):
    text = "Rock,y\nAverage,1.5\nGood,2.5\nPoor,3.5\nAverage,4.5\n"
    assert len(load(text).frame) == 4
    text = text.replace("Average", "Fair", 1)
    assert len(load(text).frame) == 4
    data = load(text.replace("4.5", "2.5"))
    assert (len(data.frame), data.dropped) == (3, {"remarks or totals": 1})


@pytest.mark.parametrize(
    ("last", "kept"),
    [
        ("CV,75,31.5", True),
        ("CV,75,31.5\n合计,195,70", True),
        ("Max,61,20.5", True),
        ("CV,0.25,0.56", False),
        ("CV (%),25,56", False),
        ("Max,50,20.5", False),
        ("SD,10,7.18", False),
    ],
)
def test_a_label_alone_never_makes_a_statistic(load, last, kept):
    data = load(f"Soil,x,y\nCL,30,6.25\nCI,40,11.75\nCH,50,20.5\n{last}\n")
    assert len(data.frame) == 3 + kept


@pytest.mark.parametrize(
    "summary",
    [
        "小计,9,12.5\n",
        "黏土小计,9,12.5\n",
        "Total,9,12.5\n",
        "平均值,3,4.17\n",
        "统计个数,3,3\n最大值,6,8.5\n最小值,1,1.5\n平均值,3,4.2\n标准差,2.6,3.8\n变异系数,.9,.9\n标准值,2,3\n",
    ],
)
def test_subtotals_and_statistics_are_left_out_wherever_they_stand(load, summary):
    block = "clay,1,1.5\nsand,2,2.5\nclay,6,8.5\n"
    data = load("Soil,x,y\n" + (block + summary) * 2 + block)
    assert data.frame["y"].tolist() == [1.5, 2.5, 8.5] * 3
    assert data.notes[0].values["rows"].startswith("5, ")


@pytest.mark.parametrize("word", ["Average", "Total", "最大值"])
@pytest.mark.parametrize("places", [[4], [2, 5, 8, 11], [9, 10, 11], range(12)])
def test_a_category_named_like_a_statistic_is_kept(load, word, places):
    rows = "".join(f"{word if i in places else 'Good'},{i},{i * i}.5\n" for i in range(12))
    assert len(load("Rock,x,y\n" + rows + "合计,66,512\n").frame) == 12


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows of data"),
        ("Hole,y\nA,lost\nB,1.5\nC,2.5\n", "row 2, column 'y': 'lost'"),
        ("Hole,y\nA,1.5\nB,2.5\nC,3.5\nD,lost\n", "row 5, column 'y': 'lost'"),
        ("Hole,y\nA,1.5\nB,2.5\nTotal,9.5\n", "row 4 is labelled 'Total', but does not sum up"),
        ("x,yy\n" + BODY, "Did you mean 'yy'"),
        ("x,y\n1.5,2.5\n1,5,2.5\n3.5,4.5\n", "row 3 has 3 cells"),
        ("x z y\n1 2 3.5\n1 3.5\n1 2 3.5\n", "row 3 has 2 cells"),
        ('x,y\n1.5,2.5\n"2.5,3.5\n3.5,4.5\n', "row 3: a quotation mark"),
        ("PK\x03\x04 cut short", "cannot be opened as a workbook"),
        ("\0\1\2" * 50, "Save it as"),
        ("y," + ",".join(f"x{i}" for i in range(1000)), "1,001 columns; the limit is 1,000"),
    ],
)
def test_refusals(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_limits_on_size(load, tmp_path, monkeypatch):
    with xlsxwriter.Workbook(path := tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["y", 1.5, 2.5])
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="stray cells"):
        load_dataset(DatasetSettings(path=path, target="y"))

    monkeypatch.setitem(MOST, "megabytes when unpacked", 1)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2_000_000))
    with pytest.raises(InputError, match="megabytes when unpacked"):
        load_dataset(DatasetSettings(path=path, target="y"))

    monkeypatch.setitem(MOST, "megabytes", 1)
    with pytest.raises(InputError, match="2 megabytes; the limit is 1"):
        load("x,y\n" * 500_000)


def test_a_site_workbook(real_data):
    path = next((real_data / "daxiagu").glob("*.xlsx"))
    settings = {"target": "G3 累计沉降", "time": "拱顶下沉(mm) 日期", "point": "sheet"}
    data = load_dataset(DatasetSettings(path=path, **settings), with_inputs=False)
    assert data.frame["point"].nunique() == 62
    last = data.frame.iloc[-1]
    assert (last["point"], str(last[data.time].date())) == ("K82+929", "2021-12-26")
    assert last["G3 累计沉降"] == pytest.approx(-1.6)
    assert data.rows[-1] == 29
