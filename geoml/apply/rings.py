"""New rows for a model of a drive: which drive they lie on, and the rings that they make up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from geoml.arrays import Ints, Mask
from geoml.data.dataset import DriveLayout
from geoml.data.drives import arrange_rings, unplaced_note
from geoml.data.interpolation import find_interpolated, interpolation_note
from geoml.data.new_rows import NewRows
from geoml.messages import InputError, Note, listing
from geoml.tracking.saved import SavedModel


def with_drives(saved: SavedModel, new: NewRows) -> tuple[NewRows, Ints]:
    """Name the drive of each row. Also return the order in which the rows were driven.

    A row of a separate survey takes the inputs of its ring.
    """
    along, drives, known = _known_rings(saved)
    if new.frame[along].isna().all():
        raise InputError(f"'{along}' is blank in the new data. Give each row its position.")
    files = new.sources if drives.named_by == "file" else ()
    rings = arrange_rings(new.frame, along, drives.column, files, known)
    names = rings.frame[drives.column].to_numpy(object)[rings.ring_of_row]
    old, notes = set(known[drives.column]), []
    if begun := [name for name in dict.fromkeys(names) if name not in old]:
        notes.append(
            Note(
                "These rows begin a new drive, which starts from what the others share: {drives}. "
                "If that is wrong, name each row's drive in a column '{column}'.",
                drives=listing(begun),
                column=drives.column,
            )
        )
    elif len(old) > len(set(names)) and drives.column not in new.frame and not old & set(files):
        notes.append(
            Note(
                "By their positions, these rows lie on the drive {drives}. If that is wrong, name "
                "each row's drive in a column '{column}'.",
                drives=listing(dict.fromkeys(names)),
                column=drives.column,
            )
        )
    frame = new.frame.assign(**{drives.column: pd.Series(names, dtype="str")})
    if drives.separate_survey:
        logged = frame.columns.difference([along, drives.column, *saved.targets])
        of_ring = rings.frame[logged].iloc[rings.ring_of_row].set_axis(frame.index)
        frame = frame.fillna(of_ring[frame[logged].isna().all(axis=1)])
    order = np.lexsort((frame.filter(saved.targets).isna().all(axis=1), rings.ring_of_row))
    return replace(new, frame=frame, notes=(*new.notes, *notes)), order


def as_rings(
    saved: SavedModel, new: NewRows, inputs: Sequence[str]
) -> tuple[pd.DataFrame, list[Note]]:
    """Merge rows into one a ring, in order of driving, and blank interpolated values.

    Each ring has the number of its first row. Inputs that the rows lack come from the model's log.
    """
    along, drives, known = _known_rings(saved)
    targets, unplaced = new.frame.filter(list(saved.targets)), new.frame[along].isna()
    lost = (unplaced & targets.notna().any(axis=1)).to_numpy()
    left_out = [unplaced_note(along, lost, lost, new.name_rows)] if lost.any() else []
    placed = new.frame[~unplaced]
    severity = {
        name: saved.layout.labels.get(name, ()) if saved.ordered else () for name in targets
    }
    rings = arrange_rings(
        placed, along, drives.column, (), known, drives.direction, severity, drives.logged
    )
    frame, notes = rings.frame.set_axis(placed.index[rings.first_rows]), [*left_out, *rings.notes]

    def named(marks: Mask) -> str:
        return new.name_rows(new.frame.index.isin(frame.index[marks]))

    if lacking := [name for name in inputs if name not in frame]:
        keys = [drives.column, along]
        logged = known.set_index(keys)[lacking]
        if (unknown := ~frame.set_index(keys).index.isin(logged.index)).any():
            raise InputError(
                f"the new data has no column {listing(lacking)}, and no earlier file gave the "
                f"ring in row {named(unknown)}. Add the columns, or update with the log first."
            )
        frame = frame.join(logged, on=keys)
    for target in targets.select_dtypes(float) if drives.interpolated is not False else ():
        if (filled := _interpolated(frame, known, target, along, drives)).any():
            notes.append(interpolation_note(frame[target], filled, named(filled)))
            frame[target] = frame[target].mask(filled)
    return frame, notes


def _interpolated(
    rings: pd.DataFrame, known: pd.DataFrame, target: str, along: str, drives: DriveLayout
) -> Mask:
    """The rings whose target is interpolated. A line may start from the last known survey."""
    keys = [drives.column, along]
    last = known.dropna(subset=target).groupby(drives.column).tail(1)
    both = pd.concat([rings, last], ignore_index=True).drop_duplicates(keys).sort_values(keys)
    found = find_interpolated(both, target, along, drives.column, bool(drives.interpolated))
    return found[np.argsort(both.index)][: len(rings)]


def _known_rings(saved: SavedModel) -> tuple[str, DriveLayout, pd.DataFrame]:
    """The position's name, the layout, and every ring that the models know."""
    along, drives, frames = saved.layout.along, saved.layout.drives, []
    assert along
    assert drives
    for target, tracker in saved.targets.items():
        rows = tracker.known
        frames.append(rows.frame.assign(**{target: rows.measured}))
    rings = pd.concat(frames).groupby([drives.column, along], sort=False, as_index=False).first()
    return along, drives, rings
