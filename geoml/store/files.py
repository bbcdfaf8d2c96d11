"""Atomic file writes, and tables that a spreadsheet can open safely."""

import errno
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from geoml.messages import InputError

# Text that a spreadsheet would run as a formula; a plain signed number is harmless.
_FORMULA = re.compile(r"'*(?![+-][\d.,]+(?:[eE][+-]?\d+)?\Z)[=+\-@\t\r]")
_NEEDS_QUOTES = re.compile('[,"\r\n]')
_ROWS_AT_ONCE = 20_000  # bounds the memory that their cells take


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if writing succeeds."""
    scratch = path.with_name(f".{path.stem}.part{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(content: bytes, path: Path) -> None:
    """Write a file atomically, and flush it to disk so that it survives a power cut."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_text(text: str, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(csv_bytes(frame))


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """What `to_csv` writes, but column by column, which is five times as fast."""
    lines = [",".join(_cell(str(name)) for name in frame)]
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        columns = [_cells(own) for _, own in frame.iloc[start : start + _ROWS_AT_ONCE].items()]
        rows = map(",".join, zip(*columns, strict=True))
        lines.append("\r\n".join(row or '""' for row in rows))  # readers skip an empty line
    return "\r\n".join([*lines, ""]).encode("utf-8-sig")


def _cells(column: pd.Series) -> list[str]:
    if column.dtype == float:  # the same digits as `repr` gives, far sooner
        text = to_json(column.tolist(), inf_nan_mode="constants").decode()
        return text[1:-1].replace("NaN", "").replace("Infinity", "inf").split(",")
    codes, distinct = pd.factorize(column)
    pairs = zip(distinct, distinct.astype(str), strict=True)
    texts = [_cell(text, isinstance(value, str)) for value, text in pairs]
    return np.array([*texts, ""], object)[codes].tolist()


def _cell(text: str, is_text: bool = True) -> str:
    text = "'" * (is_text and bool(_FORMULA.match(text))) + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def read_csv(path: Path | BytesIO, text: Collection[str]) -> pd.DataFrame:
    """Read what `write_csv` wrote, keeping the `text` columns as they were typed."""
    frame = pd.read_csv(
        path,
        encoding="utf-8-sig",
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    frame = frame.fillna({name: "" for name in text if name in frame})
    for name, column in frame.items():
        if column.dtype.kind == "O":
            changes = {old: new for old in column.unique() if (new := _unguarded(old)) is not old}
            frame[name] = column.replace(changes) if changes else column
    return frame.rename(columns=_unguarded)


def _unguarded(cell: Any) -> Any:
    """Remove the apostrophe that was added to stop a cell from being read as a formula."""
    is_guarded = isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell, 1)
    return cell[1:] if is_guarded else cell


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write a file that the user named, as CSV or xlsx by its extension."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise InputError(f"cannot write {path}: end its name in .csv or .xlsx.")
    with _output(path) as place:
        if suffix == ".csv":
            write_csv(frame, place)
        else:
            from geoml.store.workbook import workbook

            try:
                write_bytes(workbook(frame), place)
            except InputError as error:
                raise InputError(f"cannot write {path}: {error}. End its name in .csv.") from None


def write_page(text: str, path: Path) -> None:
    """Write a text file that the user named."""
    with _output(path) as place:
        write_text(text, place)


def write_file(content: bytes, path: Path) -> None:
    """Write a binary file that the user named."""
    with _output(path) as place:
        write_bytes(content, place)


def remove_stale_table(path: Path, mark: str) -> bool:
    """Delete an earlier command's side file, known by a column whose name ends in `mark`.

    A file without one is the user's own, and stays. Returns whether there was one to delete.
    """
    if not path.is_file():
        return False
    from python_calamine import CalamineError

    read = (
        pd.read_csv if path.suffix.lower() == ".csv" else partial(pd.read_excel, engine="calamine")
    )
    with _output(path):
        try:
            columns = read(path, nrows=0).columns
        except (ValueError, CalamineError):
            return False
        if ours := any(str(name).endswith(mark) for name in columns):
            path.unlink()
    return ours


@contextmanager
def _output(path: Path) -> Iterator[Path]:
    """Yield the path to write to. Errors become InputError, except for a full disk."""
    place = path.resolve()
    if place.is_dir():
        raise InputError(f"cannot write {path}: it is a folder. Name a file.")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        yield place
    except OSError as error:
        problem = f"cannot write {path}: {error.strerror}."
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(error.errno, f"{problem} Make room, or choose another disk.") from error
        raise InputError(f"{problem} Close it if it is open, or choose another.") from error
