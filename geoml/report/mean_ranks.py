"""The models of many runs, ranked over all their data sets at once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from geoml.evaluation.friedman import RankTest, rank_test
from geoml.evaluation.significance import ALPHA
from geoml.messages import Note, listing
from geoml.report.formatting import OUTCOMES, Table, Text
from geoml.report.ranking import Ranking

DIAGRAM_WIDTH = 31  # characters, in the terminal
FIGURES = 10  # scores that agree to this many figures share a rank
# The columns that identify one ranking. A data set has one for each target, horizon and split.
RANKING_KEYS = ["checksum", "ranking", "split"]


@dataclass(frozen=True)
class MeanRanks:
    test: RankTest
    sets: int
    remarks: list[Note]

    def table(self, diagram: bool = False) -> Table:
        """With `diagram`, a column draws the critical difference in plain text."""
        ranks, first = self.test.mean_ranks, self.test.mean_ranks.index[0]
        header: list[Text] = [Note("Model"), Note("Mean rank"), Note("Verdict")]
        rows: list[list[Text]] = [
            [model, f"{ranks[model]:.2f}", self._verdict(model, first)] for model in ranks.index
        ]
        remarks = list(self._method())
        if diagram:
            header.insert(2, "1".ljust(DIAGRAM_WIDTH - len(str(len(ranks))), ".") + str(len(ranks)))
            for cells, rank in zip(rows, ranks, strict=True):
                cells.insert(2, self._bar(rank))
            remarks.append(
                Note(
                    "Each bar spans one critical difference. Models whose bars overlap cannot "
                    "be told apart."
                )
            )
        title = Note("Mean ranks over {count} data sets", count=self.sets)
        return Table(title, header, rows, remarks + self.remarks)

    def columns(self, models: pd.Series) -> dict[str, Any]:
        """Further columns for the CSV file of rankings, whose rows hold these models."""
        return {
            "mean_rank": models.map(self.test.mean_ranks),
            "data_sets": self.sets,
            "friedman_p": self.test.p_value,
            "critical_difference": self.test.critical_difference,
        }

    def _verdict(self, model: str, first: str) -> Note:
        if model == first:
            return Note("first")
        return OUTCOMES["worse" if self.test.differ(model, first) else "cannot tell"]

    def _bar(self, rank: float) -> str:
        scale = (DIAGRAM_WIDTH - 1) / (len(self.test.mean_ranks) - 1)
        centre, reach = (rank - 1) * scale, self.test.critical_difference / 2 * scale
        marks = ["=" if abs(place - centre) <= reach else "." for place in range(DIAGRAM_WIDTH)]
        marks[round(centre)] = "O"
        return "".join(marks)

    def _method(self) -> Iterator[Note]:
        test, p = self.test, f"{self.test.p_value:.2g}"
        if math.isnan(test.statistic):
            yield Note("Sign test: p = {p}.", p=p)
        else:
            yield Note(
                "Friedman's test: chi-square = {value:.2f}, p = {p}.", value=test.statistic, p=p
            )
        if test.p_value >= ALPHA:
            yield Note("These data sets cannot tell any of the models apart.")
        yield Note(
            "Critical difference in mean rank: {value:.2f} (Nemenyi, 5%).",
            value=test.critical_difference,
        )


def mean_ranks(rankings: Sequence[Ranking]) -> tuple[MeanRanks | None, list[Note]]:
    """Rank the models over all data sets. If several sets allow no ranks, a note says why."""
    entries = pd.DataFrame(_entries(rankings))
    if entries["checksum"].nunique() < 2:
        return None, []
    usable = entries[~entries["incomplete"]]
    losses = usable.pivot_table("loss", RANKING_KEYS, "model", sort=False)
    losses = _largest_complete(losses, set(entries.loc[entries["baseline"], "model"]))
    if losses is None:
        return None, [Note("No mean ranks: two data sets must share a model and a rival to it.")]
    ranks = losses.map(lambda loss: float(f"{loss:.{FIGURES}g}")).rank(axis=1)
    by_set = ranks.groupby("checksum").mean().rank(axis=1)
    return MeanRanks(rank_test(by_set), len(by_set), list(_remarks(entries, losses))), []


def _entries(rankings: Sequence[Ranking]) -> Iterator[dict[str, object]]:
    for number, ranking in enumerate(rankings):
        for entry in ranking.entries:
            value = entry.scores[ranking.metric]
            yield entry.facts | {
                "ranking": number,
                "split": entry.split,
                "model": entry.model,
                "loss": -value if ranking.classes else value,
                "baseline": entry.baseline,
                "incomplete": entry.incomplete,
            }


def _largest_complete(losses: pd.DataFrame, baselines: set[str]) -> pd.DataFrame | None:
    """The largest part of the table without a gap, since the test needs every model on every set.

    The rarest models are dropped, or else the sets that lack them, whichever keeps more scores of
    models that are not baselines.
    """
    sets = losses.notna().groupby("checksum").any().sum()
    common_first = list(sets.sort_values(ascending=False, kind="stable").index)
    best, most = None, (0, 0)
    for count in range(2, len(common_first) + 1):
        kept = losses[common_first[:count]].dropna()
        kept_sets, rivals = kept.index.unique("checksum").size, len(set(kept) - baselines)
        size = kept_sets * rivals, kept_sets * count
        if kept_sets > 1 and rivals and size > most:
            best, most = kept, size
    return best


def _remarks(entries: pd.DataFrame, losses: pd.DataFrame) -> Iterator[Note]:
    """What was left out, and what was counted only once."""
    in_ranking = entries.set_index(RANKING_KEYS).index.isin(losses.index)
    used = entries[in_ranking & entries["model"].isin(losses.columns)]
    names = used.drop_duplicates("checksum").set_index("checksum")["data"]
    yield Note("Data sets: {names}.", names=_all(names))
    if models := [model for model in entries["model"].unique() if model not in losses]:
        yield Note("Left out, having no full score on some sets: {models}.", models=_all(models))
    for _, own in entries[~in_ranking].groupby(RANKING_KEYS, sort=False):
        missing = [m for m in losses if m not in set(own.loc[~own["incomplete"], "model"])]
        data, target = own.iloc[0][["data", "target"]]
        yield Note(
            "Left out: {target} in {data}, which has no full score for {models} on one split.",
            target=target,
            data=data,
            models=_all(missing),
        )
    for checksum, count in losses.groupby("checksum").size().loc[lambda n: n > 1].items():
        yield Note(
            "{data} counts once: ranks on its {count} targets, horizons or splits are averaged.",
            data=names[checksum],
            count=count,
        )
    if repeated := list(used.loc[used.duplicated([*RANKING_KEYS, "model"]), "model"].unique()):
        yield Note(
            "Runs of one model on one data set are averaged: {models}. To rank them apart, give "
            "each its own label.",
            models=_all(repeated),
        )
    if twins := list(names[names.duplicated()].unique()):
        yield Note(
            "Different files of one name count as separate sets: {names}. If they share rows, "
            "give only one of them.",
            names=_all(twins),
        )
    if synthetic := list(used.loc[used["synthetic"], "data"].unique()):
        yield Note("Synthetic data: {names}.", names=_all(synthetic))


def _all(names: Sequence[str] | pd.Series) -> str:
    return listing(names, most=len(names))
