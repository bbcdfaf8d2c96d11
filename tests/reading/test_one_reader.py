"""Whatever `run` reads, `update`, `predict` and `forecast` read, and with the same meaning."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from geoml.data.load import load_dataset
from geoml.data.new_rows import new_rows
from geoml.data.settings import DatasetSettings
from geoml.store.codec import decode, encode

POINTS = ["DB-1", "DB-2", "DB-3"]
LAYOUTS = ["a row a reading", "one of several sheets", "a sheet a point", "a sheet a day", "across"]
DATES = [
    "{:%Y-%m-%d}",
    "{:%d/%m/%Y}",
    "{:%d-%b-%y}",
    "{0:%Y}年{0:%m}月{0:%d}日",  # on Windows, strftime refuses what the code page lacks
    "{:%Y-%m-%d %I:%M %p}",
    "{:%d%b%Y}",
]


def untidy_site(layout, random):
    """Synthetic readings; the same as sheets, with a site's habits; and the keys that they need."""
    start = datetime(random.choice([1965, 2024]), 3, 10)
    days = [start + timedelta(day) for day in range(8)]
    form, gap = random.choice(DATES), random.choice(["", "N/A", "-99", "-9999", "Ice"])
    values = -random.uniform(1, 20, (len(POINTS), len(days))).round(2)
    values[0, 2] = values[1, 5] = np.nan
    truth = [(p, d, values[i, j]) for i, p in enumerate(POINTS) for j, d in enumerate(days)]
    typed = [[p, form.format(d), gap if np.isnan(v) else v] for p, d, v in truth]
    title = [[], [["Settlement survey"]], [["Job:", 17], []]][random.integers(3)]
    footer = [[], [[], ["Checked by: Li"]]][random.integers(2)]
    undated = random.integers(2)
    keys = {"time": "Date", "point": "Point", "gaps": ["Ice"]}
    if layout == "a sheet a point":
        sheets = {
            p: [["Date", "y"], *(r[1:] for r in typed if r[0] == p), *[[None, -1.25]] * undated]
            for p in POINTS
        }
        keys["point"] = "sheet"
    elif layout == "a sheet a day":
        sheets = {
            str(j): [[f"Read on {day:%Y-%m-%d}"], ["Point", "y"], *(r[::2] for r in typed[j::8])]
            for j, day in enumerate(days)
        }
    elif layout == "across":
        rows = [[p, *(r[2] for r in typed if r[0] == p)] for p in POINTS]
        sheets = {"Data": [["Point", *(form.format(day) for day in days)], *rows]}
    else:
        sheets = {"Data": [["Point", "Date", "y"], *typed, *[["DB-1", None, -1.25]] * undated]}
        if layout == "one of several sheets":
            sheets["Draft"], keys["sheet"] = sheets["Data"][:5], "Data"
        elif random.integers(2):
            sheets["Latest"] = [["Point", "y"], ["DB-1", -1.5], ["DB-2", -2.5]]
    return truth, {name: [*title, *rows, *footer] for name, rows in sheets.items()}, keys


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_training_file_gives_the_same_as_new_rows(write, layout, seed):
    random = np.random.default_rng([seed, LAYOUTS.index(layout)])
    truth, sheets, keys = untidy_site(layout, random)
    if list(sheets) == ["Data"] and seed % 2:
        lines = (",".join(str(cell or "") for cell in row) for row in sheets["Data"])
        path = write("\n".join(lines) + "\n")
    else:
        path = write(sheets)
    data = load_dataset(DatasetSettings(path=path, target="y", **keys), with_inputs=False)
    names = [data.point, "Date", "y"]
    stored = decode(encode(data.layout, 0), 0)
    new = new_rows(path, {"Date": "time"}, {data.point: "text", "y": "number"}, stored)
    for frame in (data.frame, new.frame):
        found = frame[names].sort_values(names[:2], ignore_index=True)
        pd.testing.assert_frame_equal(found, pd.DataFrame(truth, columns=names), check_dtype=False)
