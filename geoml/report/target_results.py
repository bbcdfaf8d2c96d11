"""The part of a run's results that one table or verdict is about."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from geoml.evaluation.significance import Design
from geoml.evaluation.summary import summarise
from geoml.messages import Note
from geoml.report.formatting import Text, ranking_metric, with_unit
from geoml.store.results import Run

# The mean, sd, count and planned of summary.csv, by model and metric.
Scores = dict[tuple[str, str], dict[str, float]]

FILE_OFFSET = 10**8  # more rows than any file has


@dataclass(frozen=True)
class TargetResults:
    """How well is this target predicted, this many steps ahead?"""

    run: Run
    target: str
    horizon: int | None

    @property
    def classes(self) -> bool:
        return self.run.info["data"]["task"] == "classification"

    @property
    def class_names(self) -> list[str]:
        return self.run.info["data"]["classes"].get(self.target, [])

    @property
    def timed(self) -> bool:
        return "time" in self.run.table("predictions")

    @property
    def design(self) -> Design:
        return self.run.info["split"]["design"]

    @property
    def at_full_horizon(self) -> bool:
        """Whether this is its target's last results, which takes what holds for all horizons."""
        return self.horizon == self.run.info["horizon"]

    @property
    def metric(self) -> str:
        return ranking_metric(self.classes)

    @property
    def label(self) -> str:
        return with_unit(self.target, self.run.info["data"]["units"])

    @property
    def title(self) -> Text:
        if self.horizon is None:
            return self.label
        return Note("{target}, horizon {horizon}", target=self.label, horizon=self.horizon)

    @property
    def main(self) -> str:
        return self.models("main")[0]

    def models(self, *roles: str) -> list[str]:
        """Labels of the models in these roles, or in any, as the config ordered them."""
        models = self.run.info["models"]
        return [model["label"] for model in models if not roles or model["role"] in roles]

    def rivals(self) -> list[str]:
        """The models worth drawing together. A table's baselines only stand in for comparators."""
        models = [model for model in self.run.info["models"] if not model.get("ablates")]
        chosen = [model for model in models if model["role"] != "baseline"]
        return [model["label"] for model in (models if self.timed or len(chosen) < 2 else chosen)]

    def table(self, name: str, *, all_horizons: bool = False) -> pd.DataFrame:
        """A stored table's rows for this results; empty if the run has no such table."""
        table = self.run.table(name)
        if table.empty:
            return table
        keep = table["target"] == self.target
        if self.horizon is not None and "horizon" in table and not all_horizons:
            keep &= table["horizon"] == self.horizon
        return table[keep]

    @cached_property
    def scores(self) -> Scores:
        """Each model's scores on all the test rows that it predicted."""
        return _overall(self.table("summary"))

    def scores_on(self, rows: pd.Index) -> Scores:
        """The same scores, on some of the rows of `tested`."""
        info, data = self.run.info, self.run.info["data"]
        tested = self.tested.loc[rows].assign(point="")
        return _overall(summarise(tested, len(info["seeds"]), data["classes"], data["ordered"]))

    @cached_property
    def tested(self) -> pd.DataFrame:
        return where(self.table("predictions"), part="test")

    @cached_property
    def folds(self) -> dict[object, set[tuple[str, int]]]:
        """The points and rows that each seed and fold tested."""
        trials = self.tested.groupby(["seed", "fold"])
        return {key: set(zip(own["point"], own["row"], strict=True)) for key, own in trials}

    @cached_property
    def incomplete(self) -> list[str]:
        """The models that leave out test rows which another predicts."""
        rows = {m: len(own.drop_duplicates(["point", "row"])) for m, own in self.errors.items()}
        each_seed = {m: own.groupby("seed").size().min() for m, own in self.errors.items()}
        counts = [each_seed] if self.design != "resampled" else [rows, each_seed]
        return [m for m in self.errors if any(own[m] < max(own.values()) for own in counts)]

    @cached_property
    def errors(self) -> dict[str, pd.DataFrame]:
        """Each model's test errors, in the form that `significance.compare` takes."""
        if self.tested.empty:
            return {}
        rows = self.tested.dropna(subset="predicted")
        # Rows of several files or sheets may have the same number.
        repeat = rows.groupby(["model", "seed", "fold", "point", "row"]).cumcount()
        errors = rows[["seed", "fold", "point"]].assign(
            row=rows["row"] + FILE_OFFSET * repeat,
            error=errors_of(rows["measured"], rows["predicted"], self.classes),
        )
        if self.timed:
            order = rows["time"]
        elif self.design == "resampled":
            order = errors["row"]
        else:  # as they were tested: along a drive that need not be the file's order
            order = errors.groupby(["fold", "point", "row"], sort=False).ngroup()
        if "group" in rows and not self.timed:
            order = order.groupby(rows["group"]).transform("min")
        errors["independent"] = self.run.info["data"].get("independent_rows", False)
        by_model = errors.assign(order=order).groupby(rows["model"], sort=False)
        return {str(model): own for model, own in by_model}


def _overall(summary: pd.DataFrame) -> Scores:
    """The scores over all points and classes."""
    pooled = where(summary, point="", **{"class": ""})
    return {(row["model"], row["metric"]): row for row in pooled.to_dict("records")}


def results_by_target(run: Run) -> list[TargetResults]:
    """One for each target; for a series, one for its nearest and one for its furthest horizon."""
    horizon = run.info["horizon"]
    horizons = [None] if horizon is None else sorted({1, horizon})
    return [
        TargetResults(run, target, h) for target in run.info["data"]["targets"] for h in horizons
    ]


def errors_of(measured: pd.Series, predicted: pd.Series, classes: bool) -> pd.Series:
    return (predicted != measured).astype(float) if classes else predicted - measured


def first_seed(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of the first seed that the main model finished."""
    main = where(rows, role="main")
    return main if main.empty else where(rows, seed=main["seed"].iloc[0])


def where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that hold these values."""
    for column, value in values.items():
        if not table.empty:
            table = table[table[column] == value]
    return table
