"""The rows of tunnel drives: one row a ring, in the order of driving."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.data.dataset import Dataset, DriveLayout, as_days, largest_in_size
from geoml.data.positions import is_in_order, known_drive, next_number, number_drives
from geoml.messages import InputError, Note, listing

Direction = Literal["rising", "falling"]
# Numbers run backwards if this share of their steps is down. Shuffled ones have a half.
MOSTLY = 0.8
COPIED = 8  # two surveys do not agree by chance on so many different values
MOST_COMPARED = 50  # drives, since each is compared with every other
MOST_UNPLACED = 0.25  # of the rows
LOGGED_VALUES = 5  # in a ring; a log has more, and a check of a survey fewer


@dataclass(frozen=True)
class Rings:
    """The rings that some rows make up, and which rows went into each."""

    frame: pd.DataFrame  # one row a ring, drive after drive, each in the order of driving
    ring_of_row: Ints  # for each row that was given, its ring's position in `frame`
    notes: tuple[Note, ...]
    logged: tuple[str, ...] | None  # the targets that were averaged; None if no ring showed it

    @property
    def first_rows(self) -> Ints:
        """For each ring, the position of the first row that was given for it."""
        return np.unique(self.ring_of_row, return_index=True)[1]


def arrange_rings(
    frame: pd.DataFrame,
    along: str,
    drive: str,
    files: Sequence[str] = (),
    known: pd.DataFrame | None = None,
    direction: Direction | None = None,
    targets: Mapping[str, Sequence[str]] | None = None,
    logged: tuple[str, ...] | None = None,
) -> Rings:
    """Give each row its drive, join the rows of a ring, and put the rings in order of driving.

    Without a column `drive` in `frame`, each of the `files` (a name for each row) is a drive, or
    else the drives are numbered where the positions start again. `known` holds the rings of a
    model, as arranged here: new rows take the names and directions of the drives that they repeat
    or continue. Rows without a position come last, each on its own.

    The rows of a ring are averaged, but of several measurements the worst counts: the largest in
    size, or the most severe class. `targets` gives each target's classes, if they have an order.
    Targets that the machine `logged` are averaged too; by default the rows show which those are.
    """
    frame = frame.reset_index(drop=True)
    placed = frame[along].notna()
    notes = []
    if drive not in frame:
        names = _drive_names(frame[placed], along, drive, pd.Series(files, dtype="str"), known)
        frame = frame.assign(**{drive: names.reindex(frame.index).ffill().bfill().astype("str")})
        if not len(files) and names.nunique() > 1:
            note = Note(
                "'{column}' starts again, so the rows are read as {count} drives. If that is "
                "wrong, name the drives' column in dataset.drive.",
                column=along,
                count=names.nunique(),
            )
            notes.append(note)

    signs = {
        name: _sign(positions.dropna().to_numpy(), _positions(known, along, drive, name), direction)
        for name, positions in frame.groupby(drive)[along]
    }
    if min(signs.values(), default=1) < 0 and known is None and not direction:
        note = Note(
            "'{column}' falls down the file, so that is taken for the order of driving. If the "
            "newest ring stands first, set dataset.direction to rising.",
            column=along,
        )
        notes.append(note)
    keys = pd.DataFrame(
        {
            "unplaced": np.where(placed, -1, frame.index),
            "drive": pd.factorize(frame[drive])[0],
            "progress": (frame[along] * frame[drive].map(signs).astype(float)).fillna(0),
        }
    )
    ring_of_row = keys.groupby(list(keys)).ngroup().to_numpy()
    rings = _one_row_each(frame, ring_of_row)
    if len(rings) == len(frame):
        return Rings(rings, ring_of_row, tuple(notes), logged)
    measured = {name: classes for name, classes in (targets or {}).items() if name in frame}
    if logged is None:
        logged = _logged(frame.drop(columns=along), ring_of_row, list(measured))
    note = Note(
        "{rows} rows lie at {rings} positions. Exact repeats were dropped, and the inputs and "
        "logged values of each position averaged.",
        rows=len(frame),
        rings=len(rings),
    )
    notes.append(note)
    for name in (name for name in measured if name not in logged):
        differ = frame[name].groupby(ring_of_row).nunique() > 1
        if differ.any() and (measured[name] or frame[name].dtype == float):
            rings[name] = _worst(frame[name], ring_of_row, measured[name])
            note = Note(
                "'{target}' has several measurements at {positions}, and the worst of each counts. "
                "If the machine logs it and a mean is wanted, list it in dataset.logged.",
                target=name,
                positions=listing(f"{position:.10g}" for position in rings[along][differ]),
            )
            notes.append(note)
    return Rings(rings, ring_of_row, tuple(notes), logged)


def in_driving_order(data: Dataset, drives: DriveLayout) -> Dataset:
    """Arrange a data set as one row a ring. Rows without a position are left out, and named."""
    if data.time:
        data = _oldest_first(data, data.time)
    assert data.along
    unplaced = data.frame[data.along].isna().to_numpy()
    if unplaced.all():
        raise InputError(f"the column '{data.along}' of dataset.along is empty.")
    lost = unplaced & data.frame[list(data.targets)].notna().any(axis=1).to_numpy()
    note = unplaced_note(data.along, unplaced, lost, data.name_rows)
    placed = data.without(unplaced, "no position", note)
    rings = arrange_rings(
        placed.frame,
        data.along,
        drives.column,
        placed.sources if drives.named_by == "file" else (),
        direction=drives.direction,
        targets={name: data.classes[name] if data.ordered else () for name in data.targets},
        logged=drives.logged,
    )
    _refuse_copied_targets(rings.frame, data.along, drives.column, data.targets)
    layout = replace(data.layout, drives=replace(drives, logged=rings.logged))
    arranged = placed.take(rings.first_rows)
    return replace(arranged, frame=rings.frame, layout=layout, notes=(*placed.notes, *rings.notes))


def unplaced_note(along: str, unplaced: Mask, lost: Mask, named: Callable[[Mask], str]) -> Note:
    """Name the rows without a position. If many measurements would be `lost`, refuse them."""
    if lost.mean() > MOST_UNPLACED:
        raise InputError(
            f"'{along}' is blank in row(s) {named(unplaced)}. Give every row its "
            "position: if a ring's number stands only on its first row, fill it down."
        )
    return Note(
        "{count} row(s) without a position were left out: row(s) {rows}.",
        count=int(unplaced.sum()),
        rows=named(unplaced),
    )


def survey_into_log(frame: pd.DataFrame, along: str, drive: str, surveyed: Mask) -> Ints:
    """The order that sets the rows of a separate survey among those of the machine's log.

    One below the other, they would look like two drives. The log shows the direction of driving.
    """
    if drive in frame:
        return np.argsort(surveyed, kind="stable")
    log = frame[along][~surveyed].dropna().to_numpy()
    if len(log) and number_drives(log).any():
        raise InputError(
            f"'{along}' starts again in the log, so it is unclear which drive the survey belongs "
            "to. Name the drive in a column of both, and give it as dataset.drive."
        )
    return np.argsort(frame[along].to_numpy() * _sign(log, log[:0], None), kind="stable")


def kept_in_order(data: Dataset, positions: pd.Series) -> Dataset:
    """Mark a table that has positions but no `along`, so that the default split is blocks."""
    if not is_in_order(positions.dropna().to_numpy()):
        data = data.take(positions.sort_values(kind="stable").index.to_numpy())
    note = Note(
        "'{column}' gives positions along a drive, so neighbouring rows are not shuffled. Name it "
        "in dataset.along to predict each ring from those before it.",
        column=str(positions.name),
    )
    return replace(data, contiguous=True, notes=(*data.notes, note))


def driving_order(frame: pd.DataFrame, along: str, drive: str) -> Ints:
    """The order in which to put arranged rings once new ones have been appended to them.

    The first two rings of each drive show whether its numbers rise or fall.
    """
    sense = frame.groupby(drive)[along].transform(lambda own: own.iloc[:2].diff().sum())
    return np.lexsort((frame[along] * np.sign(sense), pd.factorize(frame[drive])[0]))


def newest_first(times: pd.Series) -> bool:
    """Whether the times mostly run backwards down the file."""
    steps = np.diff(as_days(times.dropna()))
    return bool((steps < 0).sum() > MOSTLY * np.count_nonzero(steps))


def _refuse_copied_targets(
    rings: pd.DataFrame, along: str, drive: str, targets: Sequence[str]
) -> None:
    """Refuse twin tunnels that share one survey: each would give the other's target away."""
    for target in rings[list(targets)].select_dtypes(float):
        surveys = rings.dropna(subset=target).set_index(along).groupby(drive)[target]
        for (one, first), (other, second) in combinations(list(surveys)[:MOST_COMPARED], 2):
            first, second = first.align(second, join="inner")
            same = first[first == second]
            if same.nunique() >= COPIED and len(same) > MOSTLY * len(first):
                raise InputError(
                    f"the drives '{one}' and '{other}' have the same '{target}' at {len(same)} of "
                    f"the {len(first)} positions that they share, so each gives the other away. "
                    "Keep one. If they are parts of one drive, put their rows in one table."
                )


def _oldest_first(data: Dataset, time: str) -> Dataset:
    """Reverse a file that lists the newest ring first, then drop the times, now unneeded."""
    if newest_first(data.frame[time]):
        data = data.take(np.arange(len(data.frame))[::-1])
    return replace(data, frame=data.frame.drop(columns=time), time=None)


def _drive_names(
    frame: pd.DataFrame, along: str, drive: str, files: pd.Series, known: pd.DataFrame | None
) -> pd.Series:
    """Name each row's drive: by its file, or by a number that rises when positions start again."""
    taken = set() if known is None else set(known[drive])
    names = pd.Series(index=frame.index, dtype="str")
    if frame.empty:
        return names
    if len(files):
        parts = files[frame.index]
    else:
        # Exports that overlap repeat rows, which is no new start.
        copies = frame.groupby(list(frame), dropna=False, sort=False).ngroup()
        distinct = frame[along][~copies.duplicated()].to_numpy()
        parts = pd.Series(number_drives(distinct)[copies], frame.index)
    found: set[str] = set()
    for part, rows in frame.groupby(parts, sort=False):
        name = part if part in taken else None
        if name is None and known is not None and len(free := known[~known[drive].isin(found)]):
            rings = _one_row_each(rows, pd.factorize(rows[along])[0])
            name = known_drive(rings, free, along, drive)
        name = name or (part if len(files) else next_number(taken | found))
        names[rows.index] = name
        found.add(str(name))
    return names


def _positions(known: pd.DataFrame | None, along: str, drive: str, name: object) -> Floats:
    return np.empty(0) if known is None else known[along][known[drive] == name].to_numpy()


def _sign(positions: Floats, known: Floats, direction: Direction | None) -> int:
    """1 where the numbers rise as the machine advances, and -1 where they fall."""
    if direction:
        return 1 if direction == "rising" else -1
    steps = np.diff(known if len(known) > 1 else pd.unique(np.r_[known, positions]))
    return -1 if len(steps) and (steps < 0).mean() >= MOSTLY else 1


def _one_row_each(frame: pd.DataFrame, ring_of_row: Ints) -> pd.DataFrame:
    """Average each ring's distinct rows. Of labels, take the commonest."""
    rings = pd.Series(ring_of_row, frame.index)
    if rings.is_unique:
        return frame.iloc[np.argsort(ring_of_row)].reset_index(drop=True)
    distinct = ~pd.concat([frame, rings], axis=1, ignore_index=True).duplicated()
    frame, rings = frame[distinct], rings[distinct]
    joined = {}
    for name, values in frame.items():
        by_ring = values.groupby(rings)
        if values.dtype == float:  # the mean of equal values may differ from them in the last digit
            joined[name] = by_ring.mean().where(by_ring.nunique() > 1, by_ring.first())
        else:
            counts = values.groupby([rings, values]).transform("size")
            commonest = counts.sort_values(ascending=False, kind="stable").index
            joined[name] = values[commonest].groupby(rings).first()
    return pd.DataFrame(joined).reset_index(drop=True)


def _logged(frame: pd.DataFrame, ring_of_row: Ints, targets: list[str]) -> tuple[str, ...]:
    """The targets that change many times within a typical ring, while several inputs change too."""
    numbers = frame.select_dtypes(float)
    values = numbers.loc[:, numbers.nunique() > 1].groupby(ring_of_row).nunique()
    typical = values[values > 0].median()
    changing = typical.drop(targets, errors="ignore") > 1
    # The points of a survey may differ in an input or two, such as their offset and cover.
    is_log = changing.sum() >= 3 or (changing.all() and len(changing) == 2)
    return tuple(name for name in targets if is_log and typical.get(name, 0) >= LOGGED_VALUES)


def _worst(values: pd.Series, ring_of_row: Ints, classes: Sequence[str]) -> pd.Series:
    """Each ring's measurement that is largest in size, or its most severe class."""
    if not classes:
        return largest_in_size(values, ring_of_row)
    severity = values.map({name: rank for rank, name in enumerate(classes)}).astype(float)
    return severity.groupby(ring_of_row).max().map(dict(enumerate(classes))).astype("str")
