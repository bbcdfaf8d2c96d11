"""A run's stored results for one target at one horizon. Tables and figures are made from these."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geoml.evaluation.significance import Design
from geoml.evaluation.summary import on_loads_alone, summarise
from geoml.messages import Note
from geoml.report.formatting import Text, ranking_metric
from geoml.report.labels import Labels
from geoml.store.results import Run

# The mean, sd, count and planned of summary.csv, by model and metric.
Scores = dict[tuple[str, str], dict[str, float]]

FILE_OFFSET = 10**8  # more rows than any file has
MOST_CURVES = 6  # that a reader can tell apart in one panel
FLATTERED = ("r2", "pearson_r")  # by pooling points that lie far apart


@dataclass(frozen=True)
class TargetResults:
    """How well the models of a run predicted one target, so many steps ahead."""

    run: Run
    target: str
    horizon: int | None
    _cache: dict[object, pd.DataFrame] = field(default_factory=dict, compare=False, repr=False)

    @property
    def classes(self) -> bool:
        """Whether the target is a class, and not a number."""
        return self.run.info["data"]["task"] == "classification"

    @property
    def class_names(self) -> list[str]:
        return self.run.info["data"]["classes"].get(self.target, [])

    @cached_property
    def worst_class(self) -> str:
        """The most severe class or, if they have no order, the rarest."""
        if self.run.info["data"]["ordered"]:
            return self.class_names[-1]
        return str(self.table("predictions")["measured"].value_counts().idxmin())

    @property
    def balanced(self) -> bool:
        """Whether the main model counts rare classes as much as common ones."""
        return bool(self.run.info["models"][0].get("settings", {}).get("balance"))

    @property
    def timed(self) -> bool:
        return any(column["role"] == "time" for column in self.run.info["data"]["columns"])

    def meets(self, needs: Iterable[str]) -> bool:
        """Whether these results have all that a figure or a table needs.

        A need is one of the words below, or the file of a stored table. Stored tables are shown
        once for each target, at its full horizon.
        """
        tested, info = bool(self.errors), self.run.info
        holds = {
            "numbers": tested and not self.classes,
            "classes": tested and self.classes,
            "main model": self.main in self.errors,
            "several seeds": tested and len(info["seeds"]) > 1,
            "timed": self.timed,
            "untimed": not self.timed,
            "drive": info["data"].get("along"),
            "full horizon": self.at_full_horizon,
            "first target": self.at_full_horizon and self.target == info["data"]["targets"][0],
            "learning curve": not self.table("learning_curve").empty,
        }
        return all(
            self.at_full_horizon and not self.table(need.removesuffix(".csv")).empty
            if need.endswith(".csv")
            else holds[need]
            for need in needs
        )

    @property
    def design(self) -> Design:
        return self.run.info["split"]["design"]

    @property
    def at_full_horizon(self) -> bool:
        """Whether this is the furthest horizon, under which all that spans horizons is shown."""
        return self.horizon == self.run.info["horizon"]

    @property
    def file_suffix(self) -> str:
        """What sets the figures' files apart from the target's others."""
        return "" if self.at_full_horizon else f"-horizon{self.horizon}"

    @property
    def remarks(self) -> list[Note]:
        """What a reader must know of how the test rows were predicted."""
        daily = Note(
            "Each test reading is predicted as in daily use, from the loads and the residuals of "
            "the readings before it."
        )
        return [daily] if self.run.info.get("loads_alone") else []

    @property
    def metric(self) -> str:
        """The score by which models are ranked."""
        return ranking_metric(self.classes)

    @cached_property
    def labels(self) -> Labels:
        return Labels.of(self.run.path, self.run.info["data"]["units"])

    @property
    def label(self) -> Text:
        return self.labels.column(self.target)

    @property
    def unit(self) -> str:
        return self.labels.units.get(self.target, "")

    @property
    def score_scale(self) -> int:
        """The factor that shows an accuracy in per cent, and leaves an RMSE as it is."""
        return 100 if self.classes else 1

    @property
    def title(self) -> Text:
        if self.horizon is None:
            return self.label
        return Note("{target}, horizon {horizon}", target=self.label, horizon=self.horizon)

    @property
    def main(self) -> str:
        """The label of the main model."""
        return self.models("main")[0]

    def models(self, *roles: str) -> list[str]:
        """Labels of the models in these roles, or in any, as the config ordered them."""
        models = self.run.info["models"]
        return [model["label"] for model in models if not roles or model["role"] in roles]

    def rivals(self) -> list[str]:
        """The models to draw together. A table's baselines join only if it has no comparator."""
        models = [model for model in self.run.info["models"] if not model.get("ablates")]
        chosen = [model for model in models if model["role"] != "baseline"]
        return [model["label"] for model in (models if self.timed or len(chosen) < 2 else chosen)]

    def drawn_rivals(self) -> list[str]:
        """Those of the rivals that have predictions in the first seed."""
        return [model for model in self.rivals() if model in self.first_seed]

    def side_by_side(self, keys: list[str]) -> pd.DataFrame:
        """The main model's test rows and interval, with a column for each rival's predictions."""
        models = {
            model: self.first_seed[model].drop_duplicates(keys, keep="last").set_index(keys)
            for model in self.drawn_rivals()
        }
        predicted = {prediction_column(model): rows["predicted"] for model, rows in models.items()}
        table = models[self.main][["measured", "lower", "upper"]].assign(**predicted)
        return table.sort_index().reset_index()

    def table(self, name: str, *, all_horizons: bool = False) -> pd.DataFrame:
        """A stored table's rows for this target and horizon; empty if the run has no such table."""
        if (name, all_horizons) not in self._cache:
            table = where(self.run.table_if_any(name), target=self.target)
            if self.horizon is not None and "horizon" in table and not all_horizons:
                table = where(table, horizon=self.horizon)
            self._cache[name, all_horizons] = table
        return self._cache[name, all_horizons]

    def rmse_by(self, key: str) -> pd.DataFrame:
        """Mean test RMSE, with a row for each "horizon" or "point" and a column for each model."""
        if key not in self._cache:
            rows = where(self.table("summary", all_horizons=key == "horizon"), metric="rmse")
            table = pd.DataFrame()
            if not rows.empty:
                rows = rows[(rows["point"] != "") == (key == "point")].dropna(subset=[key, "mean"])
                table = rows.pivot(index=key, columns="model", values="mean")
                table = table.loc[rows[key].unique()].filter(self.models())
            self._cache[key] = table
        return self._cache[key]

    @cached_property
    def scores(self) -> Scores:
        """Each model's scores on all the test rows that it predicted."""
        return overall(self.table("summary"))

    def scores_on(self, rows: pd.Index) -> Scores:
        """The same scores, on some of the rows of `tested`."""
        return overall(self._summary(self.tested.loc[rows]))

    def _summary(self, predictions: pd.DataFrame) -> pd.DataFrame:
        info, data = self.run.info, self.run.info["data"]
        return summarise(predictions, len(info["seeds"]), data["classes"], data["ordered"])

    @cached_property
    def tested(self) -> pd.DataFrame:
        """Every model's predictions of test rows, in all seeds."""
        return where(self.table("predictions"), part="test")

    @cached_property
    def first_seed(self) -> dict[str, pd.DataFrame]:
        """Each model's test predictions in the first seed that the main model finished."""
        rows = self.tested.dropna(subset="predicted")
        seeds = (where(rows, role="main") if self.main in self.errors else rows)["seed"]
        own = dict(list(rows[rows["seed"] == seeds.min()].groupby("model")))
        return {model: own[model] for model in self.models() if model in own}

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
        else:  # in the order of testing, which on a drive need not be that of the file
            order = errors.groupby(["fold", "point", "row"], sort=False).ngroup()
        if "group" in rows and not self.timed:
            order = order.groupby(rows["group"]).transform("min")
        if self.classes:
            errors = errors.assign(measured=rows["measured"])
            errors["worst"] = rows["measured"] == self.worst_class
        errors["independent"] = self.run.info["data"].get("independent_rows", False)
        by_model = errors.assign(order=order).groupby(rows["model"], sort=False)
        return {str(model): own for model, own in by_model}


class LoadsAlone(TargetResults):
    """A dam's results without its last residuals, which is how published studies score a model."""

    at_full_horizon = False  # what describes the data and the fit is shown once, with daily use
    file_suffix = "-loads_alone"

    @property
    def title(self) -> Text:
        return Note("{target}, from the loads alone", target=self.label)

    @property
    def remarks(self) -> list[Note]:
        return [Note("The whole test period is predicted without any of its measurements.")]

    def table(self, name: str, *, all_horizons: bool = False) -> pd.DataFrame:
        stored = super().table(name)
        if name == "predictions":
            return on_loads_alone(stored)
        if name == "summary":
            return self._own_summary
        if name == "learning_curve" and len(stored):
            return stored.assign(value=stored["loads_alone"])
        return stored if name == "trials" else stored.iloc[:0]

    @cached_property
    def _own_summary(self) -> pd.DataFrame:
        return self._summary(self.tested)


def scores_by(summary: pd.DataFrame, key: str) -> Scores:
    """Rows like those of summary.csv, by the column `key` and by metric."""
    return {(row[key], row["metric"]): row for row in summary.to_dict("records")}


def overall(summary: pd.DataFrame) -> Scores:
    """The scores over all points and classes. Those that pooling flatters also come by point."""
    rows = where(summary, **{"class": ""})
    scores = scores_by(where(rows, point=""), "model")
    if len(rows) and len(set(rows["point"]) - {""}) > 1:
        own = rows[(rows["point"] != "") & rows["metric"].isin(FLATTERED)]
        medians = own.groupby(["model", "metric"], as_index=False)["mean"].median()
        medians["metric"] += "_by_point"
        scores |= scores_by(medians.assign(sd=math.nan), "model")
    return scores


def results_by_target(run: Run) -> list[TargetResults]:
    """The results of each target. A series has two sets: one step ahead, and its full horizon."""
    horizon = run.info["horizon"]
    horizons = [None] if horizon is None else sorted({1, horizon})
    targets = [t for t in run.info["data"]["targets"] if t not in run.info.get("unscored", ())]
    return [TargetResults(run, target, h) for target in targets for h in horizons]


def results_in_full(run: Run) -> list[TargetResults]:
    """For a paper, which also gives each of a dam's targets from the loads alone."""
    every, has_both = results_by_target(run), run.info.get("loads_alone")
    return [
        each
        for own in every
        for each in ([own, LoadsAlone(run, own.target, own.horizon)] if has_both else [own])
    ]


def in_sets(names: Sequence[Any], repeated: int = 1) -> dict[str, list[Any]]:
    """Split curves into sets that fit in a panel, by their files' suffix.

    The first `repeated` names, as a rule the main model's, are in every set.
    """
    rest = names[repeated:]
    count = max(1, math.ceil(len(rest) / (MOST_CURVES - repeated)))
    size = math.ceil(len(rest) / count)
    return {
        f"-set{k + 1}" if k else "": [*names[:repeated], *rest[k * size : (k + 1) * size]]
        for k in range(count)
    }


def prediction_column(model: str) -> str:
    return f"predicted by {model}"


def errors_of(measured: pd.Series, predicted: pd.Series, classes: bool) -> pd.Series:
    """Predicted minus measured. For classes, 1 for a miss and 0 for a hit."""
    return (predicted != measured).astype(float) if classes else predicted - measured


def where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that hold these values."""
    if table.empty:
        return table
    tests = [np.asarray(table[column].array) == value for column, value in values.items()]
    return table[np.all(tests, axis=0)]


def thin(rows: Any, most: int) -> Any:
    """At `most` so many evenly spaced rows of a frame or a series, with the first and the last."""
    if len(rows) <= most:
        return rows
    return rows.iloc[np.linspace(0, len(rows) - 1, most).round().astype(int)]
