"""A data frame as a run's data. It is saved as a file, from which the run can be resumed."""

from pathlib import Path

import pandas as pd

from geoml.config.load import Document
from geoml.messages import InputError
from geoml.reading.cells import Cell, as_cell, as_text
from geoml.reading.table import frame_grid
from geoml.store.files import csv_bytes, write_table


def with_frame(document: Document, frame: pd.DataFrame, folder: Path) -> tuple[Document, Path]:
    """Save the frame in a folder. Return the config that reads it, and the file."""
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise InputError("data must be a pandas data frame with rows and columns.")
    names, *rows = frame_grid(frame)[0].rows
    cells = pd.DataFrame([list(map(_written, row)) for row in rows], columns=names)
    # CSV puts an apostrophe before text that looks like a formula, which would change a label.
    file = folder / ("data.xlsx" if b"'" in csv_bytes(cells) else "data.csv")
    write_table(cells, file)
    for key, value in {"path": str(file), "header": 1, "sheet": None, "encoding": None}.items():
        document = document.with_value(f"dataset.{key}", value, "the data frame")
    _declare_categories(document.tree["dataset"], frame.set_axis(names[-frame.shape[1] :], axis=1))
    return document, file


def _written(cell: Cell) -> str:
    """Numbers keep all their digits."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else as_text(cell)


def _declare_categories(dataset: dict[str, object], frame: pd.DataFrame) -> None:
    """A file forgets which columns pandas held as categories, and their order."""
    given = dataset.get("categories") or []
    categories = frame.select_dtypes("category")
    dataset["categories"] = [*(given if isinstance(given, list) else [given]), *categories]
    for name, column in categories.items():
        if column.cat.ordered and dataset.get("target") in (name, [name]):
            dataset.setdefault("classes", [as_text(as_cell(c)) for c in column.cat.categories])
