import numpy as np
import pandas as pd
import pytest

from geoml.data import catalog
from geoml.data.load import load_dataset
from geoml.data.settings import DatasetSettings

DAYS = pd.date_range("2020-03-01", periods=20).strftime("%Y-%m-%d").tolist()


def readings(days):
    return "t,y\n" + "".join(f"{day},{i * i}.5\n" for i, day in enumerate(days))


@pytest.mark.parametrize("typed", ["2019-03-08", "2021-03-08", "2020-04-08", "2020-03-03"])
def test_a_mistyped_date_neither_moves_nor_replaces_a_reading(load, typed):
    data = load(readings([*DAYS[:7], typed, *DAYS[8:]]), time="t", with_inputs=False)
    assert data.frame["y"].tolist() == [i * i + 0.5 for i in range(20) if i != 7]
    assert f"row(s) 9, at {typed}" in str(data.notes[0])


@pytest.mark.parametrize("typed", ["2019-03-21", "2021-03-21", "2200-03-21"])
def test_a_last_reading_in_another_year_is_held(load, typed):
    data = load(readings([*DAYS, typed]), time="t", with_inputs=False)
    assert len(data.frame) == 20 and data.held.rows.tolist() == [22]
    assert f"row(s) 22, at {typed}" in str(data.notes[0])


def test_late_entries_and_long_pauses_are_kept(load):
    for days in [[*DAYS[:7], *DAYS[8:], DAYS[7]], DAYS[::-1], [*DAYS, "2020-11-05"]]:
        data = load(readings(days), time="t", with_inputs=False)
        assert len(data.frame) == len(days)
    assert "across a gap of 230 days" in str(data.notes[0])


def test_readings_that_thin_out_are_no_gap(load):
    days = [*range(60), *range(60, 120, 7), *range(120, 600, 30)]
    text = "t,y\n" + "".join(f"{day},{day}.5\n" for day in days)
    assert not load(text, time="t", with_inputs=False).notes


def test_the_catalog_has_no_long_gaps(real_data):
    for name in {*catalog.names()} - {"piezometers", "wall", "cleveland"}:  # these really pause
        data = load_dataset(DatasetSettings(name=name), with_inputs=False)
        assert not [note for note in data.notes if "gap" in note.values]


def test_rows_of_several_sheets_are_named_with_their_sheet(load):
    sheets = {
        "A": [["t", "y"], [1, 1.5], ["", 2.5], [3, 3.5], ["Total", 7.5]],
        "B": [["t", "y"], [1, 0.5], [1, 2.5], [3, 4.5], ["Total", 7.5]],
    }
    notes = load(sheets, time="t", point="sheet", with_inputs=False).notes
    assert [note.values["rows"] for note in notes] == ["5 (A), 5 (B)", "3 (A)", "2 (B)", "2 (B)"]


@pytest.mark.parametrize("seed", range(5))
def test_of_readings_at_one_time_the_largest_counts_and_the_other_is_named(load, seed):
    rng = np.random.default_rng(seed)
    readings = pd.DataFrame({"t": [*range(12), 5], "y": rng.normal(0, 20, 13).round(2)})
    smaller, larger = sorted(readings["y"][readings["t"] == 5], key=abs)
    data = load(readings.sort_values("t").to_csv(index=False), time="t", with_inputs=False)
    assert data.frame["y"][5] == larger
    assert any(note.values.get("values") == f"{smaller:g}" for note in data.notes)
