from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge

from geoml.evaluation.splits.base import Fold, Size, Split, joined, row_count
from geoml.messages import InputError
from geoml.modelling.sample import Sample


@dataclass(frozen=True, kw_only=True)
class RollingSplit(Split):
    """Backtests from several origins, by time or file order: each trains on all that is earlier."""

    name = "rolling"
    design = "forward"

    folds: Annotated[int, Ge(1), "Number of origins"] = 4
    test: Annotated[
        Size | None, "Rows tested after each origin; by default the folds share the later half"
    ] = None

    def cut(self, sample: Sample, seed: int) -> list[Fold]:
        by_point = []
        for rows in sample.by_point().values():
            size = row_count(self.test or 0.5 / self.folds, len(rows))
            first = len(rows) - size * self.folds
            if first < 1:
                raise InputError(
                    f"split: {self.folds} folds of {size} rows leave none of {len(rows)} to train "
                    "on. Lower split.folds or split.test."
                )
            by_point.append([(rows[:i], rows[i : i + size]) for i in range(first, len(rows), size)])
        return [
            Fold(joined([train for train, _ in pairs]), joined([test for _, test in pairs]))
            for pairs in zip(*by_point, strict=True)
        ]
