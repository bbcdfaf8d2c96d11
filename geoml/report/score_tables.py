"""Tables of scores: by model, and by class, horizon, point, drive or test row."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geoml.evaluation.metrics import comes_near_zero
from geoml.evaluation.significance import shared_rows
from geoml.messages import Note, listing
from geoml.report.formatting import (
    METRICS,
    MODEL,
    NEAR_ZERO,
    POOLED,
    UNDEFINED,
    Table,
    Text,
    grouped,
    joined,
    number,
    score,
)
from geoml.report.target_results import (
    Scores,
    TargetResults,
    in_sets,
    overall,
    prediction_column,
    scores_by,
    thin,
    where,
)

REGRESSION = ("rmse", "mae", "r2", "mape")
FURTHER = ("mse", "bias", "max_error", "pearson_r")
RELATIVE = ("min_relative_error", "mape", "max_relative_error")
BY_POINT = ("rmse", "mse", "mae", "r2", "mape")
CLASSES = ("accuracy", "f1", "kappa", "too_low")
TRAINING = ("rmse", "mae", "r2", "accuracy", "f1", "kappa")
BY_CLASS = ("precision", "recall", "f1")
RATES = ("false_positive_rate", "true_positive_rate")
MOST_HORIZONS, MOST_CASES = 7, 300


def main_scores(results: TargetResults) -> list[Table]:
    """The headline scores. Only models that were scored on the same rows share a table."""
    names = CLASSES if results.classes else REGRESSION
    metrics = [name for name in names if name != "mape" or not _near_zero(results)]
    tables: list[Table] = []
    for shared in same_rows(results):
        title = Note("Test scores")
        if tables:
            title = Note("Test scores on the rows of {models}", models=listing(shared.models[1:]))
        table = metric_table(shared.scores, title, metrics, shared.models)
        _count_failures(table, results)
        if shared.left_out:
            table.remarks.append(
                Note(
                    "Each model here is scored without the {count} test predictions that one of "
                    "them did not make.",
                    count=shared.left_out,
                )
            )
        tables.append(table)
    if (seeds := len(results.run.info["seeds"])) > 1:
        tables[-1].remarks.append(
            Note(
                "Mean ± standard deviation over {count} seeds, each scored on all its test rows.",
                count=seeds,
            )
        )
    if METRICS["too_low"] in tables[-1].header:
        tables[-1].remarks.append(Note("Too low: cases put in a milder class, the unsafe error."))
    tables[-1].remarks.extend(results.remarks)
    return tables


def training_scores(results: TargetResults) -> Table:
    rows = where(results.table("metrics"), part="train")
    values = rows.groupby(["model", "point", "class", "metric"], as_index=False)["value"]
    scores = overall(values.agg(mean="mean", sd="std"))
    models = [model for model in results.models() if model in set(rows["model"])]
    table = metric_table(scores, Note("Training scores"), TRAINING, models)
    table.remarks.append(
        Note(
            "Each fit is scored on its own training rows, which says nothing of new rows. Of "
            "several fits: mean ± standard deviation."
        )
    )
    return table


def _near_zero(results: TargetResults) -> bool:
    return results.meets({"numbers"}) and comes_near_zero(results.tested["measured"].to_numpy())


def _count_failures(table: Table, results: TargetResults) -> None:
    """Add a column of the trials that each model finished, if any failed."""
    trials = results.table("trials")
    finished = (trials["status"] != "failed").groupby(
        [trials[k] for k in ("model", "seed", "fold")]
    )
    counts = finished.all().groupby("model").agg(["sum", "size"])
    counts = counts.loc[[str(row[0]) for row in table.rows]]
    if (counts["sum"] < counts["size"]).any():
        table.header.append(Note("Trials"))
        for row, (count, planned) in zip(table.rows, counts.to_numpy(), strict=True):
            row.append(Note("{count} of {planned}", count=count, planned=planned))


def fewer_rows(models: Iterable[Text]) -> list[Note]:
    """A remark that names the models which skipped test rows, if there are any."""
    names = list(models)
    note = Note(
        "Scored on only some of the test rows, so not comparable with the others: {models}.",
        models=joined(names),
    )
    return [note] if names else []


def _mark_incomplete(table: Table, results: TargetResults) -> Table:
    """Star the models that skipped test rows, since their scores are not comparable."""
    short = [row for row in table.rows if row[0] in results.incomplete]
    for row in short:
        row[0] = Note("{model} *", model=row[0])
    table.remarks.extend(fewer_rows([row[0] for row in short]))
    return table


def further_scores(results: TargetResults) -> Table:
    metrics = BY_CLASS if results.classes else FURTHER
    table = metric_table(results.scores, Note("Further scores"), metrics, results.models())
    if any(math.isnan(row["mean"]) for key, row in results.scores.items() if "pearson_r" in key):
        table.remarks.append(Note("Pearson r is undefined where predictions are constant."))
    return _mark_incomplete(table, results)


def relative_errors(results: TargetResults) -> Table:
    table = metric_table(results.scores, Note("Relative errors"), RELATIVE, results.models())
    table.header[1:] = [Note("Least"), Note("Mean (MAPE)"), Note("Greatest")]
    table.remarks.extend([NEAR_ZERO] * _near_zero(results))
    table.rows[:] = [row for row in table.rows if set(row[1:]) != {UNDEFINED}]  # a value was 0
    return _mark_incomplete(table, results)


def cases(results: TargetResults) -> list[Table]:
    """Each test row with its predictions or, of a series, each point's last."""
    if results.timed and not results.horizon:
        return []
    rows, title = results.side_by_side(["point", "row"]), Note("Each test row of the first seed")
    if results.timed:
        rows = results.side_by_side(["point", "time"]).groupby("point").tail(1)
        title = Note("The last test reading")
    more = Note("Of {count} rows, the others are in predictions.csv.", count=len(rows))
    remarks, rows = [more] * (len(rows) > MOST_CASES), rows.head(MOST_CASES)
    places = {"point": Note("Point"), "row": Note("Row"), "time": Note("Time")}
    keys = {name: rows[key].map(str) for key, name in places.items() if any(rows.get(key, []))}
    measured, errors = rows["measured"], {}
    if not results.classes:
        error = rows[prediction_column(results.main)] - measured
        relative = 100 * (error / measured.where(measured != 0)).abs()
        errors = {
            Note("Error"): error.map(number, like=measured.abs().max()),
            Note("Relative error"): relative.map(lambda value: score("mape", value)),
        }
        remarks.append(Note("The errors are those of {model}.", model=results.main))

    def cell(value: Any) -> Text:
        if results.classes:
            return "-" if pd.isna(value) else results.labels.name(value)
        return number(value, 4, like=measured.abs().max())

    def table(models: list[str]) -> Table:
        said = {model: rows[prediction_column(model)].map(cell) for model in models}
        columns: dict[Any, Any] = keys | {Note("Measured"): measured.map(cell)} | said | errors
        cells = [list(row) for row in zip(*columns.values(), strict=True)]
        return Table(title, list(columns), cells, remarks, names=len(keys))

    return [table(models) for models in in_sets(results.drawn_rivals()).values()]


def interval_scores(results: TargetResults) -> Table:
    title = Note("{level:g}% prediction intervals", level=100 * (results.run.info["interval"] or 0))
    if results.classes:
        title = Note("{level:g}% prediction sets", **title.values)
    covered = [
        model
        for model in results.models()
        if results.scores.get((model, "coverage"), {}).get("count")
    ]
    return _mark_incomplete(
        metric_table(results.scores, title, ("coverage", "width"), covered), results
    )


def blocked_scores(results: TargetResults) -> Table:
    metric = results.metric
    blocked = where(results.table("blocked"), metric=metric, point="")
    rows = [
        [str(model), score(metric, shuffled["mean"]), score(metric, value)]
        for model, value in blocked.groupby("model", sort=False)["value"].mean().items()
        if (shuffled := results.scores.get((str(model), metric)))
    ]
    return Table(
        Note("Accuracy on contiguous blocks")
        if results.classes
        else Note("RMSE on contiguous blocks"),
        [MODEL, Note("Shuffled"), Note("Blocks")],
        rows,
        [Note("Neighbouring rows are alike, so expect the blocked score on new ground.")],
    )


def class_scores(results: TargetResults) -> Table:
    """Each model's scores in each class."""
    summary, rows = where(results.table("summary"), point=""), []
    for model in results.drawn_rivals():
        scores = scores_by(where(summary, model=model), "class")
        own = metric_table(scores, MODEL, BY_CLASS, results.class_names).rows
        rows += grouped(model, [[results.labels.name(str(name)), *rest] for name, *rest in own])
    header = [MODEL, Note("Class"), *(METRICS[metric] for metric in BY_CLASS)]
    return Table(Note("Scores by class"), header, rows, names=2)


def each_points_scores(results: TargetResults, most: int) -> Table:
    """The main model and its first rivals, at each point."""
    summary, rows = results.table("summary"), []
    models, points = in_sets(results.drawn_rivals())[""], results.rmse_by("point").index
    for point in points[:most] if len(points) > 1 else ():
        scores = scores_by(where(summary, point=point), "model")
        rows += grouped(point, metric_table(scores, MODEL, BY_POINT, models).rows)
    header = [Note("Point"), MODEL, *(METRICS[metric] for metric in BY_POINT)]
    remarks = [NEAR_ZERO] * _near_zero(results)
    return Table(Note("Scores at each point"), header, rows, remarks, names=2)


def horizon_scores(results: TargetResults) -> list[Table]:
    rmse = thin(results.rmse_by("horizon").sort_index(), MOST_HORIZONS)
    cells = rmse.rename("{:g}".format).T.map(number)
    table = _mark_incomplete(Table.of(Note("RMSE by steps ahead"), MODEL, cells), results)
    return [table] if len(rmse) > 2 else []  # the first and the last have tables of their own


def point_scores(results: TargetResults, models: Sequence[str], most: int) -> list[Table]:
    """RMSE at each of several points. Where there are over `most`, only the worst are listed."""
    rmse, main = results.rmse_by("point"), results.main
    if len(rmse) < 2:
        return []
    baselines = rmse.filter(results.models("baseline"))
    remarks = [_rmse_ratio(rmse[main], theirs) for _, theirs in baselines.items()]
    if len(rmse) > most:
        remarks.insert(0, Note("The {shown} worst of {count} points.", shown=most, count=len(rmse)))
        rmse = rmse.nlargest(most, main)
    cells = rmse.filter(list(models)).map(number)
    return [Table.of(Note("RMSE by point"), Note("Point"), cells, remarks)]


def drive_scores(results: TargetResults) -> list[Table]:
    """RMSE on each of several drives, over the rings that every model predicted."""
    if (rows := results.tested)["drive"].nunique() < 2:
        return []
    squares = rows.assign(square=(rows["predicted"] - rows["measured"]) ** 2)
    by_ring = squares.pivot_table("square", ["drive", "along"], "model", sort=False).dropna()
    rmse = by_ring.groupby("drive", sort=False).mean().filter(results.models()) ** 0.5
    return [Table.of(Note("RMSE by drive"), Note("Drive"), rmse.map(number).rename(str))]


def areas_under_roc(results: TargetResults) -> Table:
    areas = roc_curves(results).pivot_table("auc", "model", "class", "first", sort=False)
    remark = Note("Each class against the rest, on the test rows of the first seed.")
    cells = areas.map(number, like=0.1).rename(columns=results.labels.name)
    return Table.of(Note("Area under the ROC curve"), MODEL, cells, [remark])


def roc_curves(results: TargetResults) -> pd.DataFrame:
    """Each class against the rest. Of two classes the second is enough, since the curves mirror."""
    from sklearn.metrics import auc, roc_curve  # slow to load, and only a paper needs it

    names, points = results.class_names, []
    for model, rows in results.first_seed.items():
        for name in names[1:] if len(names) == 2 else names:
            known = rows.reindex(columns=["measured", f"p_{name}"]).dropna()
            if (truth := known["measured"] == name).nunique() == 2:
                false, true, _ = roc_curve(truth, known[f"p_{name}"])
                area = auc(false, true)
                points += [(model, name, *rates, area) for rates in zip(false, true, strict=True)]
    return pd.DataFrame(points, columns=["model", "class", *RATES, "auc"])


def _rmse_ratio(ours: pd.Series, theirs: pd.Series) -> Note:
    ratios = (ours / theirs)[(ours > 0) & (theirs > 0)]
    return Note(
        "{model} has {ratio} times the RMSE of {other} (geometric mean over {count} points).",
        model=str(ours.name),
        ratio=number(math.exp(np.log(ratios).mean())),
        other=str(theirs.name),
        count=len(ratios),
    )


def metric_table(
    scores: Scores, title: Note, metrics: Sequence[str], names: Sequence[str]
) -> Table:
    """A row for each of the `names`, and a column for each of the `metrics` that was scored.

    A score that pools several points is followed by the median of their own.
    """

    def cell(name: str, metric: str) -> Text:
        found = scores.get((name, metric))
        return score(metric, found["mean"], found["sd"]) if found else "-"

    stored = {metric for _, metric in scores}
    shown = [each for m in metrics for each in (m, f"{m}_by_point") if each in stored]
    rows: list[list[Text]] = [[name, *(cell(name, m) for m in shown)] for name in names]
    remarks = [] if set(shown) <= set(metrics) else [POOLED]
    return Table(title, [MODEL, *(METRICS[metric] for metric in shown)], rows, remarks)


@dataclass(frozen=True)
class SameRows:
    """The main model and some others, scored on the test rows that all of them predicted.

    A model whose trial failed, or a curve that does not suit a point, predicts fewer rows than the
    rest. If those were the hard rows, its score on its own rows would flatter it.
    """

    models: list[str]
    scores: Scores
    left_out: int  # the count of predictions that these scores do not use


def same_rows(results: TargetResults) -> list[SameRows]:
    """Group the models by the rows that they share with the main one, the whole set first."""
    errors, main = results.errors, results.main
    if main not in errors:
        return [SameRows(results.models(), results.scores, 0)]
    whole = tuple(errors[main].index)
    # Each key is a set of the main model's rows, and its value holds each model's matching rows.
    tables: dict[tuple[int, ...], dict[str, pd.Index]] = {whole: {main: errors[main].index}}
    for model in results.models("comparator", "baseline"):
        if model not in errors:  # it failed throughout, and is listed without scores
            tables[whole][model] = pd.Index([], dtype=int)
            continue
        ours, theirs = shared_rows(errors[main], errors[model], results.design)
        tables.setdefault(tuple(ours.index), {main: ours.index})[model] = theirs.index
    return [_scored(results, rows) for rows in tables.values()]


def _scored(results: TargetResults, rows: dict[str, pd.Index]) -> SameRows:
    errors = results.errors
    left_out = max(len(errors[model]) - len(own) for model, own in rows.items() if model in errors)
    first, *others = rows.values()
    scores = results.scores_on(first.append(others)) if left_out else results.scores
    return SameRows([model for model in results.models() if model in rows], scores, left_out)
