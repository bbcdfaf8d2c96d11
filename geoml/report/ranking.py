"""Models ranked by their test score, each with a verdict against the first."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from geoml.evaluation.significance import Comparison, Design
from geoml.messages import Note
from geoml.report.formatting import METRICS, Table, Text, score
from geoml.report.verdict import MOST_GROWTH, bonferroni_note, difference_cells, method_notes


@dataclass(frozen=True, eq=False)
class Entry:
    """One model in a ranking."""

    model: str
    scores: dict[str, float]  # by metric
    sd: float = math.nan  # over seeds, of the score that it is ranked by
    run: str = ""  # blank for a model that is the same in all runs
    facts: dict[str, Any] = field(default_factory=dict)  # further columns of the CSV
    baseline: bool = False
    incomplete: bool = False  # it left out test rows that another model predicted
    split: str = ""  # the settings of its run's split

    @property
    def name(self) -> str:
        return f"{self.model} ({self.run})" if self.run else self.model


@dataclass(frozen=True)
class Ranking:
    title: Text
    metric: str  # that the entries are ranked by
    entries: list[Entry]  # the best first
    comparisons: list[Comparison | None]  # each later entry against the first; None if unpaired
    remarks: list[Note]
    design: Design = "fixed"

    @property
    def classes(self) -> bool:
        return self.metric != "rmse"

    def table(self, further: Sequence[str] = (), brief: bool = False) -> Table:
        """The ranking with these `further` metrics. A `brief` one omits the difference."""
        metric = self.metric
        further = [name for name in further if name in self.entries[0].scores and name != metric]
        rows: list[list[Text]] = [
            [
                str(rank),
                entry.name,
                score(metric, entry.scores[metric], entry.sd),
                *(score(name, entry.scores.get(name, math.nan)) for name in further),
                *self._verdict(rank, found),
            ]
            for rank, entry, found in self._ranked()
        ]
        metrics = [METRICS[name] for name in (metric, *further)]
        tested = [Note("Difference"), Note("95% interval"), Note("Verdict")]
        header: list[Text] = ["#", Note("Model"), *metrics, *tested]
        if brief:
            for cells in (header, *rows):
                del cells[-3]
        if any(found and found.partial for found in self.comparisons):
            header.insert(3, Note("On shared rows, against the first"))
            for cells, (_, _, found) in zip(rows, self._ranked(), strict=True):
                cells.insert(3, self._on_shared_rows(found) if found else "")
        return Table(self.title, header, rows, self._method() + self.remarks, names=2)

    def frame(self) -> pd.DataFrame:
        """The ranking's numbers in full. A difference is the entry's score minus the first's."""
        rows = []
        for rank, entry, found in self._ranked():
            row = {"rank": rank, "model": entry.model, **entry.facts, **entry.scores}
            row[f"{self.metric}_sd"] = entry.sd
            if found:
                sign = -1 if self.classes else 1
                lower, upper = sorted(sign * end for end in found.interval)
                row |= {"difference": sign * found.difference, "lower": lower, "upper": upper}
                if 0 < found.more_rows <= MOST_GROWTH * found.rows:
                    row["more_rows"] = round(found.more_rows)
            rows.append(row | {"verdict": str(self._verdict(rank, found)[-1])})
        return pd.DataFrame(rows)

    def _on_shared_rows(self, found: Comparison) -> str:
        pair = (1 - loss if self.classes else loss for loss in (found.ours, found.theirs))
        return " : ".join(str(score(self.metric, value)) for value in pair)

    def _ranked(self) -> list[tuple[int, Entry, Comparison | None]]:
        ranks = range(1, len(self.entries) + 1)
        return list(zip(ranks, self.entries, [None, *self.comparisons], strict=True))

    def _verdict(self, rank: int, found: Comparison | None) -> list[Text]:
        if found:
            return difference_cells(found, self.classes)
        return ["", "", Note("first") if rank == 1 else Note("not paired")]

    def _method(self) -> list[Note]:
        paired = [(entry.name, found) for _, entry, found in self._ranked() if found]
        if not paired:
            return []
        if self.metric == "recall":
            meaning = Note(
                "A run has `balance`, so all are ranked by the mean recall of the classes. "
                "Intervals are of that minus the first's, in percentage points."
            )
        elif self.classes:
            meaning = Note("Intervals are of accuracy minus the first's, in percentage points.")
        else:
            meaning = Note("Intervals are of RMSE minus the first's, in the target's units.")
        notes = [meaning, *method_notes(paired, self.design)]
        count = pairs(sum(not entry.baseline for entry in self.entries))
        return [*notes, bonferroni_note(count)] if count > 1 else notes


def optimism(count: int) -> Note:
    return Note(
        "The best of {count} settings was picked on the test rows, so its score is optimistic. "
        "Confirm it on new data.",
        count=count,
    )


def best_first(entries: Iterable[Entry], metric: str) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.scores[metric], reverse=metric != "rmse")


def comparison_count(entry: Entry, entries: Sequence[Entry]) -> int:
    """The count of comparisons for Bonferroni's correction, for this entry against the first."""
    rivals = sum(not other.baseline for other in entries)
    return max(1, rivals if entry.baseline or entries[0].baseline else pairs(rivals))


def pairs(count: int) -> int:
    """Any model could have come first, so every pair of them counts as a comparison."""
    return count * (count - 1) // 2
