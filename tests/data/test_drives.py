import numpy as np
import pandas as pd
import pytest

import geoml
from geoml.data.drives import arrange_rings
from geoml.data.load import load_dataset
from geoml.data.positions import number_drives
from geoml.data.settings import DatasetSettings
from geoml.messages import InputError
from tests.support import ROOT, invoke, study


def log(rings, seed=0):
    x, y = np.random.default_rng(seed).normal(size=(2, len(rings))).round(3)
    return pd.DataFrame({"Ring": np.asarray(rings, float), "x": x, "y": y})


@pytest.mark.parametrize(
    ("cells", "metres"),
    [
        (["K12+345.6", "K12+350", "DK13+020"], [12345.6, 12350, 13020]),
        (["ＹＤＫ3＋020", "YDK3+025~YDK3+030", "3030"], [3020, 3025, 3030]),
        (["12+34.5", "12+99", "13+00"], [1234.5, 1299, 1300]),
        (["第1环", "R2", "003"], [1, 2, 3]),
    ],
)
def test_positions_as_sites_write_them(load, cells, metres):
    data = load(log(metres).assign(Ring=cells).to_csv(index=False), along="Ring")
    assert data.frame["Ring"].tolist() == metres
    assert (data.inputs, data.frame[data.drive].nunique()) == (("x",), 1)


def test_a_cell_that_is_no_position_is_named(load):
    with pytest.raises(InputError, match="row 3, column 'Ring': 'K1\\+O20'"):
        load("Ring,x,y\nK1+010,1,1.5\nK1+O20,2,2.5\nK1+030,3,2\n", along="Ring")


@pytest.mark.parametrize(
    ("rings", "lengths"),
    [
        (np.r_[1:31, 1:21], [30, 20]),
        (np.r_[1:31, 1], [30, 1]),
        (np.r_[30:0:-1, 25:5:-1], [30, 20]),
        (np.r_[1:31, 50:10:-1], [30, 40]),
        (np.r_[330:300:-1, 900:890:-1], [30, 10]),
        (np.r_[301:331, 100], [30, 1]),
        (np.r_[301:315, 15, 316:331], [30]),
        (np.r_[301:331, 290:296], [36]),
        (np.repeat(np.r_[1:11, 1:11], 3), [30, 30]),
        (np.r_[1:15, 16:31, 15], [30]),
        (np.r_[1:15, 150, 16:31], [30]),
        (np.r_[1:15, 16, 15, 17:31], [30]),
        (np.r_[1:60:2, 2:60:2], [59]),
        (np.random.default_rng(0).permutation(60), [60]),
    ],
)
def test_drives_begin_where_the_numbers_start_again(rings, lengths):
    assert np.bincount(number_drives(rings.astype(float))).tolist() == lengths


def test_rings_are_put_in_the_order_of_driving(load):
    backwards = log(np.r_[40:0:-2]).to_csv(index=False)
    data = load(backwards, along="Ring")
    assert data.frame["Ring"].tolist() == [*range(40, 0, -2)]
    assert load(backwards, along="Ring", direction="rising").frame["Ring"][0] == 2
    shuffled = load(log(range(30)).sample(frac=1, random_state=0).to_csv(index=False), along="Ring")
    pd.testing.assert_frame_equal(shuffled.frame.iloc[:, :3], log(range(30)))


def test_a_log_becomes_one_row_a_ring_and_unsurveyed_rings_stay(load):
    text = "Ring,x,Soil,y\n1,1,clay,\n1,1,clay,\n1,4,sand,2.5\n1,7,sand,\n2,5,clay,\n,1,clay,\n"
    data = load(text, along="Ring")
    assert data.frame.iloc[0].tolist() == [1, 4, "sand", 2.5, "1"]
    assert (data.rows.tolist(), data.dropped) == ([2, 6], {"no position": 1})


def test_a_drive_is_a_column_a_file_a_sheet_or_a_side(load, write):
    rows = [["Ring", "x", "y"], [1, 2, 3.5], [2, 3, 4.5]]
    for name in "ab":
        path = write(log([1, 2]).to_csv(index=False), f"drives/{name}.csv")
    pattern = DatasetSettings(path=path.parent / "*.csv", target="y", along="Ring")
    both = log(range(4)).assign(Ring=[1, 1, 2, 2], Line=[*"abab"]).to_csv(index=False)
    for data in [
        load_dataset(pattern),
        load({"a": rows, "b": rows}, along="Ring", drive="sheet"),
        load(both, along="Ring", drive="Line"),
    ]:
        assert (data.frame[data.drive].tolist(), data.point) == ([*"aabb"], None)
    sides = log(range(4)).assign(Ring=["ZK1+000", "YK1+000", "ZK1+005", "YK1+005"])
    data = load(sides.to_csv(index=False), along="Ring")
    assert data.frame[data.drive].tolist() == ["left", "left", "right", "right"]


def test_new_rows_join_the_drives_that_they_repeat_or_continue():
    whole = log(np.r_[1:31, 60:20:-1])
    known = arrange_rings(whole[:-5], "Ring", "drive").frame

    def arranged(frame):
        return arrange_rings(frame, "Ring", "drive", known=known)

    pd.testing.assert_frame_equal(arranged(whole).frame[:-5], known)
    assert arranged(whole[3:6]).frame["drive"].tolist() == ["1"] * 3
    assert arranged(log([60, 59, 58], seed=1)).frame["drive"].tolist() == ["3"] * 3
    ahead = arranged(log([24, np.nan, 25]))
    assert (ahead.frame["drive"].tolist(), ahead.ring_of_row.tolist()) == (["2"] * 3, [1, 2, 0])


@pytest.mark.parametrize(
    ("name", "along", "lengths"),
    [("changsha", "Ring No", [36, 96, 19, 85, 9, 24, 4, 21]), ("bangkok", "DLS", [49])],
)
def test_catalog_tables_as_drives(real_data, name, along, lengths):
    data = load_dataset(DatasetSettings(name=name, along=along))
    assert data.frame.groupby(data.drive, sort=False).size().tolist() == lengths
    assert (np.diff(data.rows) == 1).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_worst_of_a_rings_measurements_counts(load, seed):
    rng = np.random.default_rng(seed)
    survey = log(np.repeat(range(12), rng.integers(1, 12, 12)), seed)  # `x` is the points' offset
    survey = survey.assign(cover=survey["Ring"] / 7, grout=survey["Ring"] % 4)
    data = load(survey.to_csv(index=False), along="Ring")
    worst = [max(ring["y"], key=abs) for _, ring in survey.groupby("Ring")]
    assert data.frame["y"].tolist() == worst
    assert "the worst of each counts" in str(data.notes[-1])
    told = load(survey.to_csv(index=False), along="Ring", logged="y")
    assert np.allclose(told.frame["y"], survey.groupby("Ring")["y"].mean())


def test_in_a_log_the_torque_is_averaged_but_not_the_survey(load):
    rng = np.random.default_rng(0)
    frame = log(np.repeat(range(6), 20)).assign(a=rng.random(120), b=rng.random(120), s=np.nan)
    frame.loc[:2, "s"] = [-3, -32.5, -2]
    data = load(frame.to_csv(index=False), target=["y", "s"], along="Ring")
    assert np.allclose(data.frame["y"], frame.groupby("Ring")["y"].mean())
    assert (data.frame["s"][0], data.layout.drives.logged) == (-32.5, ("y",))


def test_a_real_log_is_averaged(real_data):
    assert load_dataset(DatasetSettings(name="epb-rings")).layout.drives.logged == (
        "cutter torque",
    )


def test_a_rings_most_severe_class_counts(load):
    text = "Ring,x,y\n1,1,low\n1,2,high\n1,3,low\n2,1,low\n"
    assert load(text, along="Ring", classes=["low", "high"]).frame["y"].tolist() == ["high", "low"]


@pytest.mark.parametrize("sheets", [False, True])
def test_a_log_and_its_survey_are_also_joined_in_an_update(write, tmp_path, sheets):
    def saved(rings, name):
        frame = log(range(45)).iloc[::-1].head(rings)
        tables = {"log": frame[["Ring", "x"]], "survey": frame[["Ring", "y"]].iloc[::-1]}
        if sheets:
            return write({k: [list(t), *t.to_numpy().tolist()] for k, t in tables.items()}, name)
        for title, table in tables.items():
            write(table.to_csv(index=False), f"{name}/{title}.csv")
        return tmp_path / name / "*.csv"

    dataset = {"path": str(saved(40, "first")), "along": "Ring", "inputs": "x"}
    run = geoml.run(study(tmp_path, dataset=dataset, split=None), tmp_path / "runs", jobs=1)
    assert invoke("update", run.path, saved(45, "later")).exit_code == 0
    checks = pd.read_csv(run.path / "checks.csv")
    assert checks["measured"].tolist() == log(range(45))["y"][4::-1].tolist()
    assert checks["predicted"].notna().all()


def test_an_update_checks_the_worst_measurement_of_a_ring(tmp_path):
    new = ROOT / "tests/faults/ring_averaged.csv"
    rng, columns = np.random.default_rng(0), list(pd.read_csv(new))
    drive = pd.DataFrame(rng.normal([0, 16, 2, 5, -9], 0.3, (40, 5)).round(2), columns=columns)
    dataset = {"target": columns[-1], "along": "Ring"}
    config = study(tmp_path, drive.assign(Ring=range(61, 101)), dataset, split=None)
    run = geoml.run(config, tmp_path / "runs", jobs=1)
    assert "the worst of each counts" in invoke("update", run.path, new).output
    assert pd.read_csv(run.path / "checks.csv")["measured"].tolist() == [-32]
