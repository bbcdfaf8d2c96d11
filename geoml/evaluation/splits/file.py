"""Another file as the test, such as the cases of another site."""

from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from geoml.data.dataset import Dataset
from geoml.data.new_rows import NewRows, new_rows
from geoml.data.sample import Sample
from geoml.evaluation.splits.base import Fold, Split
from geoml.messages import InputError, Note, listing
from geoml.reading.column import Kind

TESTED = "(in the test file)"  # a column that marks those rows


@dataclass(frozen=True, kw_only=True)
class FileSplit(Split):
    """The test rows are another file, read as the training file was. Nothing is fitted on it."""

    name = "file"
    design = "fixed"
    has_own_rows = True

    path: Annotated[str, "The file of test rows, relative to the config"]
    sheet: Annotated[str | None, "Its sheet, if several would do"] = None

    def with_test_rows(self, data: Dataset) -> Dataset:
        new = self._read(data)
        frame = pd.concat([data.frame, new.frame], ignore_index=True)
        frame[TESTED] = frame.index >= len(data.frame)
        note = Note(
            "The test rows are those of {file}. Nothing is fitted or tuned on them: the saved "
            "model is trained on {data} alone.",
            file=Path(self.path).name,
            data=data.name,
        )
        content = pd.util.hash_pandas_object(new.frame, index=False).to_numpy()
        return replace(
            data,
            frame=frame,
            rows=np.r_[data.rows, new.rows],
            sources=(*data.sources, *new.sources),
            checksum=sha256(content.tobytes()).hexdigest(),
            notes=(note, *(each.about(Path(self.path).name) for each in new.notes)),
        )

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        tested = sample.data.frame[TESTED].to_numpy()[sample.usable]
        if not tested.any():
            raise InputError(f"split: {self.path} has no usable row of '{sample.target}'.")
        return [Fold(sample.usable[~tested], sample.usable[tested])]

    def _read(self, data: Dataset) -> NewRows:
        kinds: dict[str, Kind] = {
            str(name): "time" if name == data.time else "number" if kind == "f" else "text"
            for name, kind in data.frame.dtypes.map(lambda dtype: dtype.kind).items()
        }
        ids = set(data.layout.id) - {*data.groups, data.point}
        needed = {name: kind for name, kind in kinds.items() if name not in ids}
        try:
            new = new_rows(self.path, needed, kinds, data.layout, sheet=self.sheet)
        except InputError as error:
            raise InputError(f"split: {error}".replace("--sheet", "split.sheet")) from error
        for target, classes in data.classes.items():
            if unknown := set(new.frame[target].dropna()) - set(classes):
                raise InputError(
                    f"split: '{target}' in {self.path} holds {listing(sorted(unknown))}, but its "
                    f"classes are {listing(classes)}. Correct it, or list all in dataset.classes."
                )
        return new
