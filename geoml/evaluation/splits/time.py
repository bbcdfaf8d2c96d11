from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import pandas as pd

from geoml.datasets.dataset import as_days
from geoml.evaluation.splits.base import Fold, Size, Split
from geoml.evaluation.splits.ordered import OrderedSplit
from geoml.messages import InputError
from geoml.modelling.sample import Sample


@dataclass(frozen=True, kw_only=True)
class TimeSplit(Split):
    """The latest readings of each point are the test."""

    name = "time"
    design = "forward"

    test: Annotated[Size, "The last readings, as a share or a count"] = 0.2
    test_from: Annotated[str | None, "Or the first test day: 2010-01-01, or elapsed days"] = None

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        if sample.days is None:
            raise InputError("split: 'time' needs dataset.time. For file order, use 'ordered'.")
        if self.test_from is None:
            return OrderedSplit(test=self.test).cut(sample, seed)
        times = sample.data.frame[sample.data.time]
        later = sample.days[sample.usable] >= _day(self.test_from, times)
        if later.all() or not later.any():
            measured = times.iloc[sample.usable]
            raise InputError(
                f"split: test_from {self.test_from} must lie inside the readings of "
                f"'{sample.target}', which run from {measured.min()} to {measured.max()}."
            )
        return [Fold(sample.usable[~later], sample.usable[later])]


def _day(text: str, times: pd.Series) -> float:
    dated = pd.api.types.is_datetime64_any_dtype(times)
    try:
        return as_days(pd.Series([datetime.fromisoformat(text) if dated else float(text)]))[0]
    except (ValueError, TypeError):
        form = "a date such as 2010-01-31" if dated else "a number of elapsed days"
        raise InputError(f"split: test_from is '{text}', but must be {form}.") from None
