"""Tables of test scores."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geoml.evaluation.metrics import comes_near_zero
from geoml.evaluation.significance import shared_rows
from geoml.messages import Note, listing
from geoml.report.formatting import METRICS, NEAR_ZERO, Table, Text, number, score
from geoml.report.target_results import Scores, TargetResults, where

REGRESSION = ("rmse", "mae", "r2", "mape")
FURTHER = ("mse", "bias", "max_error", "pearson_r", "min_relative_error", "max_relative_error")
CLASSES = ("accuracy", "f1", "kappa", "too_low")
BY_CLASS = ("precision", "recall", "f1")
RATES = ("false_positive_rate", "true_positive_rate")
MOST_HORIZONS = 7


def main_scores(results: TargetResults) -> list[Table]:
    """The headline scores. Only models that were scored on the same rows share a table."""
    names = CLASSES if results.classes else REGRESSION
    metrics = [name for name in names if name != "mape" or not _near_zero(results)]
    tables: list[Table] = []
    for shared in same_rows(results):
        title = Note("Test scores")
        if tables:
            title = Note("Test scores on the rows of {models}", models=listing(shared.models[1:]))
        table = _by_model(shared.scores, title, metrics, shared.models)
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
    return tables


def _near_zero(results: TargetResults) -> bool:
    if results.classes or results.tested.empty:
        return False
    return comes_near_zero(results.tested["measured"].to_numpy())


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


def fewer_rows(models: Iterable[str]) -> list[Note]:
    names = listing(models)
    note = Note(
        "Scored on only some of the test rows, so not comparable with the others: {models}.",
        models=names,
    )
    return [note] if names else []


def _own_rows(table: Table, results: TargetResults) -> Table:
    """Mark the models of a table that gives each model's score on its own rows."""
    short = [row for row in table.rows if row[0] in results.incomplete]
    for row in short:
        row[0] = f"{row[0]} *"
    table.remarks.extend(fewer_rows(str(row[0]) for row in short))
    return table


def further_scores(results: TargetResults) -> Table:
    metrics = BY_CLASS if results.classes else ("mape",) * _near_zero(results) + FURTHER
    table = _by_model(results.scores, Note("Further scores"), metrics, results.models())
    if _near_zero(results):
        table.remarks.append(NEAR_ZERO)
    if any(math.isnan(row["mean"]) for key, row in results.scores.items() if "pearson_r" in key):
        table.remarks.append(Note("Pearson r is undefined where predictions are constant."))
    return _own_rows(table, results)


def interval_scores(results: TargetResults) -> Table:
    title = Note("{level:g}% prediction intervals", level=100 * (results.run.info["interval"] or 0))
    covered = [
        model
        for model in results.models()
        if results.scores.get((model, "coverage"), {}).get("count")
    ]
    return _own_rows(_by_model(results.scores, title, ("coverage", "width"), covered), results)


def blocked_scores(results: TargetResults) -> Table:
    metric = results.metric
    rows: list[list[Text]] = []
    if not (blocked := where(results.table("blocked"), metric=metric, point="")).empty:
        for model, values in blocked.groupby("model", sort=False)["value"]:
            if shuffled := results.scores.get((str(model), metric)):
                # Format 1 has a score for each of its equal blocks; later formats have one.
                overall = values.mean() if results.classes else math.sqrt((values**2).mean())
                cells = score(metric, shuffled["mean"]), score(metric, overall)
                rows.append([str(model), *cells])
    return Table(
        Note("Accuracy on contiguous blocks")
        if results.classes
        else Note("RMSE on contiguous blocks"),
        [Note("Model"), Note("Shuffled"), Note("Blocks")],
        rows,
        [Note("Neighbouring rows are alike, so expect the blocked score on new ground.")],
    )


def class_scores(results: TargetResults) -> Table:
    found = _lookup(where(results.table("summary"), model=results.main, point=""), "class")
    rows: list[list[Text]] = [
        [name, *(_cell(metric, found.get((name, metric))) for metric in BY_CLASS)]
        for name in results.class_names
    ]
    title = Note("Scores of {model} by class", model=results.main)
    return Table(title, [Note("Class"), *(METRICS[metric] for metric in BY_CLASS)], rows)


def horizon_scores(results: TargetResults) -> Table:
    table = results.rmse_by("horizon").sort_index()
    if len(table) <= 2:  # each of them has a table of its own
        table = pd.DataFrame()
    elif len(table) > MOST_HORIZONS:
        table = table.iloc[np.linspace(0, len(table) - 1, MOST_HORIZONS).round().astype(int)]
    rows: list[list[Text]] = [[str(model), *map(number, rmse)] for model, rmse in table.items()]
    header = [f"{horizon:g}" for horizon in table.index]
    return _own_rows(Table(Note("RMSE by steps ahead"), [Note("Model"), *header], rows), results)


def point_scores(results: TargetResults, models: Sequence[str], most: int) -> Table:
    """RMSE at each point; at the `most` worst of them where there are more."""
    table, main = results.rmse_by("point"), results.main
    if len(table) < 2 or main not in table:
        return Table("", [], [])
    remarks = [
        _against(table[main], table[baseline])
        for baseline in results.models("baseline")
        if baseline in table
    ]
    if len(table) > most:
        remarks.insert(
            0, Note("The {shown} worst of {count} points.", shown=most, count=len(table))
        )
        table = table.nlargest(most, main)
    table = table[[model for model in models if model in table]]
    rows: list[list[Text]] = [[str(point), *map(number, rmse)] for point, rmse in table.iterrows()]
    return Table(Note("RMSE by point"), [Note("Point"), *table.columns], rows, remarks)


def drive_scores(results: TargetResults) -> Table:
    """RMSE on each of several drives, over the rings that every model predicted."""
    rows = results.tested
    if results.classes or "drive" not in rows or rows["drive"].nunique() < 2:
        return Table("", [], [])
    squares = rows.assign(square=(rows["predicted"] - rows["measured"]) ** 2)
    by_ring = squares.pivot_table("square", ["drive", "along"], "model", sort=False).dropna()
    table = by_ring.groupby("drive", sort=False).mean().filter(results.models()) ** 0.5
    lines: list[list[Text]] = [[str(name), *map(number, rmse)] for name, rmse in table.iterrows()]
    return Table(Note("RMSE by drive"), [Note("Drive"), *table.columns], lines)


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


def _against(ours: pd.Series, theirs: pd.Series) -> Note:
    ratios = (ours / theirs)[(ours > 0) & (theirs > 0)]
    return Note(
        "{model} has {ratio} times the RMSE of {other} (geometric mean over {count} points).",
        model=str(ours.name),
        ratio=number(math.exp(np.log(ratios).mean())),
        other=str(theirs.name),
        count=len(ratios),
    )


def _by_model(scores: Scores, title: Note, metrics: Sequence[str], models: Sequence[str]) -> Table:
    metrics = [metric for metric in metrics if any(metric == stored for _, stored in scores)]
    rows: list[list[Text]] = [
        [model, *(_cell(metric, scores.get((model, metric))) for metric in metrics)]
        for model in models
    ]
    return Table(title, [Note("Model"), *(METRICS[metric] for metric in metrics)], rows)


def _lookup(summary: pd.DataFrame, key: str) -> dict[tuple[str, str], dict[str, float]]:
    return {(row[key], row["metric"]): row for row in summary.to_dict("records")}


def _cell(metric: str, found: dict[str, float] | None) -> Text:
    return "-" if found is None else score(metric, found["mean"], found["sd"])


@dataclass(frozen=True)
class SameRows:
    """The main model and some others, with the scores that the verdict compares."""

    models: list[str]
    scores: Scores
    left_out: int  # predictions that one of them made, and that these scores go without


def same_rows(results: TargetResults) -> list[SameRows]:
    """First the models that predicted all of the main model's rows, then those that did not."""
    errors, main = results.errors, results.main
    if main not in errors:
        return [SameRows(results.models(), results.scores, 0)]
    whole = tuple(errors[main].index)
    # By the main model's rows in a comparison: each model's rows in it.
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
