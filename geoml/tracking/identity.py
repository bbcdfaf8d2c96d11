"""Which known case a new row is about. A row is never matched to another on a guess."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.arrays import Ints
from geoml.messages import InputError

DIGITS = 10  # significant digits; a workbook and its CSV export differ in the last few
WHOLE_WORKBOOK = 0.5  # a file that repeats this share of the known cases is meant to hold them all


def fingerprints(*tables: pd.DataFrame) -> NDArray[Any]:
    """A number for each row, which is equal for rows that hold the same values."""
    columns = [cells for table in tables for _, cells in table.items()]
    found = np.zeros(len(tables[0]), np.uint64)
    for cells in columns:
        if cells.dtype.kind in "fiub":
            mantissa, exponent = np.frexp(cells.to_numpy(float))
            values = np.nan_to_num(np.ldexp(mantissa.round(DIGITS), exponent) + 0.0, nan=np.inf)
        elif cells.dtype.kind == "M":
            values = cells.to_numpy("datetime64[s]")
        else:
            values = cells.to_numpy(object, na_value="")
        found = pd.util.hash_array(found) ^ pd.util.hash_array(values)
    return found


def by_keys(old: pd.DataFrame, new: pd.DataFrame) -> Ints:
    """For each new row, the label of an old row with the same keys; else a number not yet in use.

    New rows with the same keys get the same number.
    """
    numbers = pd.Series(old.index, fingerprints(old))
    prints = fingerprints(new)
    found = numbers[~numbers.index.duplicated()].reindex(prints).to_numpy(float, copy=True)
    unknown = np.isnan(found)
    found[unknown] = old.index.to_numpy().max(initial=-1) + 1 + pd.factorize(prints[unknown])[0]
    return found.astype(np.int64)


def by_content(old: pd.DataFrame, new: pd.DataFrame, rows: Ints, free: int) -> Ints:
    """Match rows that have no identifier by their cells. The last column is the measurement.

    Returns a case number for each new row. The same inputs with another result are one more test,
    or a correction if the file holds every other known case. `rows` are the row numbers for
    messages, and `free` is the first unused case number.
    """
    inputs, measured = list(new.columns[:-1]), new.columns[-1]
    found = paired(old, new)
    is_whole = np.sum(found >= 0) >= WHOLE_WORKBOOK * len(old)

    def pair(candidates: pd.DataFrame, eligible: Any = True) -> Ints:
        left, more = (found < 0) & eligible, found.copy()
        candidates = candidates.drop(found, errors="ignore")
        more[left] = paired(candidates[inputs], new.loc[left, inputs])
        return more

    found = pair(old[old[measured].isna()])  # a test that was planned has now been done
    found = pair(old, new[measured].isna().to_numpy())
    if is_whole and old.index.isin(pair(old)).all():
        found = pair(old)
    elif is_whole:
        vanished = old.drop(found, errors="ignore")
        for name in (name for name in new if old[name].nunique() > 1):
            alike = paired(vanished.drop(columns=name), new.drop(columns=name)) >= 0
            if (alike := alike & (found < 0)).any():
                raise InputError(
                    f"row {rows[alike.argmax()]} differs in one cell from a stored row that this "
                    "file no longer has, so geoml cannot tell a correction from another test. "
                    "Name the columns that identify a row in `dataset.id`, and run the config "
                    "again. If it is another test, give it in a file without the known rows."
                )
    return np.where(found < 0, free + np.cumsum(found < 0) - 1, found)


def paired(old: pd.DataFrame, new: pd.DataFrame) -> Ints:
    """For each new row, the label of an equal old one, or -1. Each old row serves once."""
    keys = [pd.DataFrame({"print": fingerprints(table)}) for table in (old, new)]
    keys = [own.assign(copy=own.groupby("print").cumcount()) for own in keys]
    pairs = keys[1].merge(keys[0].assign(label=old.index), how="left", on=["print", "copy"])
    return pairs["label"].fillna(-1).to_numpy(np.int64, copy=True)
