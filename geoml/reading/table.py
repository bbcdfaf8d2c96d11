"""From files, or a data frame, to one table of raw cells under their names."""

import glob
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geoml.arrays import Ints, Mask
from geoml.messages import InputError, Note, listing, suggestion
from geoml.reading.cells import Cell, Grid, as_cell, as_text
from geoml.reading.column import Column, Notation
from geoml.reading.header import Header, Heading, name_columns
from geoml.reading.layouts import standard_tables
from geoml.reading.names import closest, closest_columns, match_column
from geoml.reading.numbers import usual_mark
from geoml.reading.settings import ReadingSettings, refuse_beyond
from geoml.reading.sheets import Part, Wanted, check_parts, choose_parts, with_depths_across
from geoml.reading.text import read_text
from geoml.reading.workbooks import is_workbook, read_sheets


@dataclass(frozen=True)
class Table:
    """The rows of one or more parts, which are files or sheets, one below the other."""

    columns: dict[str, Column]  # blank in the rows of a part that lacks them
    rows: Ints  # the row numbers that the user sees
    labels: list[str]  # of the file or sheet that each row came from
    unnamed: set[str]  # columns that the header passes over
    dropped: dict[str, str]  # columns that were not asked for and that some part lacks, with why
    spelt: dict[str, str]  # the header's own name for each column
    parts: list[Part]
    owners: Ints  # the position in `parts` of each row's part
    checksum: str
    skipped: int
    notes: list[Note]
    cut: Mask  # the rows of a half-written last line; only new rows keep these
    unread_sheets: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Column:
        return self.columns[match_column(name, self.columns)]

    def has(self, name: str) -> bool:
        return len(closest_columns(name, self.columns)) == 1

    def rows_with(self, names: Sequence[str]) -> Mask:
        """The rows of the parts that have any of these columns."""
        held = [any(closest_columns(n, part.headings) for n in names) for part in self.parts]
        return np.array(held)[self.owners]

    def zero_where_blank(self, name: str) -> pd.Series:
        """Numbers such as rain, where a blank or a dash means none. N/A and -9999 stay gaps."""
        column = self[name]
        blank = np.array([not str(cell).strip("-–—−－/／") for cell in column.cells])
        return column.numbers().mask(blank & self.rows_with([column.name]), 0.0)

    def column_sets(self) -> Ints:
        """A number for each row, which is the same where parts have the same wanted columns."""
        sets = [part.held([*part.wanted.values, *part.wanted.point]) for part in self.parts]
        return pd.factorize(pd.Series(sets))[0][self.owners]


def expand(pattern: str) -> list[Path]:
    """The file at a path, or else the files that it matches as a pattern."""
    path = Path(pattern)
    if path.is_file():
        return [path]
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, or a pattern such as {path / '*.csv'}")
    # The folders that exist are literal, whatever brackets their names hold.
    root = next((parent for parent in path.parents if parent.is_dir()), path.parent)
    found = glob.glob(str(path.relative_to(root)), root_dir=root)  # noqa: PTH207
    files = [root / name for name in sorted(found) if not Path(name).name.startswith("~$")]
    if not (files := [file for file in files if file.is_file()]):
        beside = [file.name for file in root.iterdir()] if root == path.parent else []
        raise InputError(f"there is no file {path}. {suggestion(path.name, beside) * bool(beside)}")
    refuse_beyond("files or sheets", len(files), pattern, "Narrow the pattern.")
    return files


def read_table(
    paths: Sequence[Path],
    settings: ReadingSettings,
    needed: Sequence[str] | Wanted,
    optional: Sequence[str] = (),
) -> Table:
    """Read files as `settings` say. The `needed` columns show which sheet and row to look at."""
    wanted = needed if isinstance(needed, Wanted) else Wanted(needed, optional, exploring=True)
    parts, labels, digests, notes, unread = [], [], [], [], []
    size = sum(path.stat().st_size for path in paths) / 1e6
    refuse_beyond("megabytes", size, listing(paths, 2), "Remove what you do not need.")
    stems = Counter(path.stem for path in paths)
    for path in paths:
        content = _read_bytes(path)
        digests.append(hashlib.sha256(content).hexdigest())
        if is_workbook(content):
            grids, sheets = read_sheets(content, path.name, settings)
        else:
            grids, sheets = [read_text(content, path.name, settings.encoding)], []
        grids = [table for grid in grids for table in standard_tables(grid)]
        grids = [g for g in grids if closest(settings.sheet or "", [g.sheet or ""])] or grids
        chosen, passed_over = choose_parts(grids, path.name, settings, wanted, not paths[1:])
        unread += [name for name in sheets if all(name != part.grid.sheet for part in chosen)]
        parts += chosen
        notes += passed_over
        file = path.stem if stems[path.stem] == 1 else f"{path.parent.name}/{path.name}"
        for sheet in (part.grid.sheet for part in chosen):
            if sheet and (settings.point == "sheet" or (chosen[1:] and not paths[1:])):
                labels.append(f"{file}/{sheet}" if paths[1:] else sheet)
            else:
                labels.append(file)
    checksum = digests[0] if len(paths) == 1 else hashlib.sha256(repr(digests).encode()).hexdigest()
    return replace(_stack(parts, labels, settings, checksum, notes), unread_sheets=tuple(unread))


def frame_table(frame: pd.DataFrame, settings: ReadingSettings, wanted: Wanted) -> Table:
    """A caller's data frame as a table. Every row of it is data."""
    part = Part(*frame_grid(frame), wanted)
    part = with_depths_across(part) if settings.depth == "columns" else part
    return _stack([part], [""], settings, "", [])


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). If it is open in Excel, close it."
        ) from error


def _stack(
    parts: list[Part],
    labels: list[str],
    settings: ReadingSettings,
    checksum: str,
    notes: list[Note],
) -> Table:
    """Put the parts one below the other, with their columns matched by name."""
    wanted = parts[0].wanted
    check_parts(parts, wanted)
    rows = np.concatenate([part.body.rows for part in parts]) + 1
    owners = np.repeat(np.arange(len(parts)), [len(part.body.rows) for part in parts])
    cut = rows - 1 == np.array([part.body.cut for part in parts])[owners]
    sample = [c for p in parts[:20] for h in p.headings.values() for c in p.cells(h)[:200]]
    gaps = (*settings.gaps, *{gap for part in parts for gap in part.grid.gaps})
    notation = Notation(settings.decimal, usual_mark(sample), settings.date_format, gaps)

    def where(position: int) -> str:
        return parts[owners[position]].grid.place(rows[position])

    columns: dict[str, Column] = {}
    unnamed, dropped, spelt = set(), {}, {}
    for name, headings in _same_columns(parts).items():
        lacking = [part.grid.source for n, part in enumerate(parts) if n not in headings]
        needed = any(closest_columns(other, [name]) for other in wanted.needed if lacking)
        if lacking and not needed and not wanted.new:
            dropped[name] = f"not in {listing(lacking, 3)}"
            continue
        refuse_beyond("cells", len(rows) * (len(columns) + 1), "the data", "Narrow the pattern.")
        cells: list[Cell] = []
        for n, part in enumerate(parts):
            cells += part.cells(headings[n]) if n in headings else [""] * len(part.body.rows)
        units = {u: parts[n].grid.source for n, h in headings.items() for u in parts[n].units(h)}
        columns[name] = Column(name, cells, where, notation, units)
        spelt[name] = next(iter(headings.values())).name
        if all(parts[n].header.rows and not heading.parts for n, heading in headings.items()):
            unnamed.add(name)
    notes = [*dict.fromkeys(note for part in parts for note in part.grid.notes), *notes]
    if skipped := [(i + 1, labels[n]) for n, part in enumerate(parts) for i in part.body.left_out]:
        notes.append(
            Note(
                "Remarks, totals or repeated headers were left out: {source}, row(s) {rows}.",
                source=listing((part.grid.source for part in parts if part.body.left_out), 2),
                rows=listing(f"{row} ({label})" if parts[1:] else row for row, label in skipped),
            )
        )
    notes += [
        Note(
            "The last line of {source}, row {row}, looks half written, so it is not used. If it "
            "is whole, end it with a line break.",
            source=part.grid.source,
            row=part.body.cut + 1,
        )
        for part in parts
        if part.body.cut is not None and part.body.cut not in part.body.rows
    ]
    sources = [labels[owner] for owner in owners.tolist()]
    facts = (unnamed, dropped, spelt, parts, owners, checksum, len(skipped), notes, cut)
    return Table(columns, rows, sources, *facts)


def _same_columns(parts: list[Part]) -> dict[str, dict[int, Heading]]:
    """For each column's name, its heading in each part that has it."""
    columns: dict[str, dict[int, Heading]] = {}
    known: dict[str, str] = {}  # the table's name for each wanted one
    for n, part in enumerate(parts):
        asked = {found[0]: name for name, found in part.found.items()}
        for name, heading in part.headings.items():
            if heading in asked:
                name = known.setdefault(asked[heading], name)
            elif n and (same := closest(name, columns)) and same[0] not in part.headings:
                name = same[0]
            columns.setdefault(name, {})[n] = heading
    return columns


def read_points(table: Table, names: Sequence[str], role: str = "point") -> pd.Series:
    """Name each row's point from one or more columns, as K1/A. A file without them gives NaN."""
    columns = [table[name] for name in names]
    expected = table.rows_with(names)
    labels = [column.labels() for column in columns]
    for column, own in zip(columns, labels, strict=True):
        if (blank := expected & own.isna().to_numpy()).any():
            raise InputError(
                f"{column.where(int(blank.argmax()))}, column '{column.name}' names no {role} "
                f"({blank.sum()} such cells). Give every row its {role}: if a name stands only on "
                "its first row, fill it down."
            )
    joined = labels[0].str.cat(labels[1:], sep="/") if labels[1:] else labels[0]
    return joined.rename(" ".join(column.name for column in columns))


def frame_grid(frame: pd.DataFrame) -> tuple[Grid, Header]:
    """Convert a frame as if it were saved under one row of names. A named index is a column."""
    index = frame.index
    if levels := [name for name in index.names if name is not None and name not in frame]:
        frame = frame.reset_index(levels)
    labels = [label if isinstance(label, tuple) else (label,) for label in frame.columns]
    parts = [tuple(filter(None, (as_text(as_cell(part)) for part in label))) for label in labels]
    headings = name_columns(parts, {})
    columns = [list(map(as_cell, _plain(values))) for _, values in frame.items()]
    rows = [[heading.name for heading in headings], *map(list, zip(*columns, strict=True))]
    return Grid("the data frame", rows, index=index), Header(headings, (0,), 1, frozenset())


def _plain(values: pd.Series) -> list[Any]:
    """Single precision is converted through text, so that 0.2 stays 0.2."""
    return (values.astype(str).astype(float) if values.dtype == np.float32 else values).tolist()
