from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from geoml.store.files import csv_bytes, read_csv, replacing, write_csv


@given(st.lists(st.text("=+-@'1.,e a位\"", max_size=6), min_size=1, max_size=5))
@example(["=1+1", "'=1+1", "-5", "-0,07", "001", "None"])
def test_text_comes_back_as_typed_and_is_never_a_formula(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("tables") / "table.csv"
    write_csv(pd.DataFrame({"=name": texts, "number": 1}), path)
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)["'=name"]
    assert not cells.str.match("[=@]|[+-].*[a=]").any()
    assert list(read_csv(path, ["'=name"])["=name"]) == texts


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b"old")
    with pytest.raises(OSError, match="full"), replacing(path) as scratch:
        scratch.write_bytes(b"half")
        raise OSError("full")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_csv_file_reads_as_the_one_that_pandas_writes():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "a, b": [*rng.normal(size=3) * [1e-9, 1, 1e20], np.nan, -np.inf, 3.0],
            "text": ['say "x"', "a\nb", None, "沉降", "1,5", " "],
            "count": pd.array([1, None, -3, 4, 5, 6], "Int64"),
            "flag": [True, False] * 3,
            "day": pd.to_datetime(["2024-01-02", None] * 3),
            "time": pd.to_datetime(["2024-01-02 03:04", "2024-01-03 00:00"] * 3),
        }
    )
    ours, theirs = (
        pd.read_csv(BytesIO(content), float_precision="round_trip")
        for content in (csv_bytes(frame), frame.to_csv(index=False).encode())
    )
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
