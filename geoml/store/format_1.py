"""Reading a folder of format 1 as one of format 2.

It has no checksums, so damage is found by checking that its tables agree with each other.
"""

from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from geoml.evaluation.summary import summarise
from geoml.store.checksums import DamagedFile
from geoml.store.classes import ANY_PACKAGE

Json = dict[str, Any]

SCORES = ("predictions", "metrics", "summary")
FURTHER = """trials convergence components loadings confusion importance dependence
    relevance_vectors portfolio outliers blocked learning_curve dam_parts final_settlement
    settlement_drift"""
MODEL_KEYS = (
    "label",
    "features",
    "scale",
    "reducer",
    "learner",
    "optimizer",
    "log_target",
    "trend",
    "outliers",
)
TRIAL = ["model", "target", "seed", "fold"]
SCORED = [*TRIAL, "part", "horizon"]  # the rows that one score is taken over
SUMMARISED = ["model", "target", "point", "horizon", "class", "metric"]
COLUMNS = {
    "predictions": [*TRIAL, "role", "point", "part", "row", "measured", "predicted", "upper"],
    "metrics": [*SCORED, "role", "point", "class", "metric", "value"],
    "summary": [*SUMMARISED, "role", "mean", "sd", "count", "planned"],
    "confusion": [*TRIAL, "measured", "predicted", "count"],
    "trials": [*TRIAL, "role", "point", "status", "error"],
}
NUMBERS = {"seed", "fold", "horizon", "mean", "sd", "count", "planned", "increase", "fitness"}
TOLERANCE = 1e-6  # far above rounding in a sum, and far below the effect of a lost row


def expected_files(run: Path, status: str) -> list[str]:
    tables = [name for name in (*SCORES, *FURTHER.split()) if (run / f"{name}.csv").exists()]
    scores = SCORES if set(SCORES) & set(tables) else ()
    names = [f"{name}.csv" for name in dict.fromkeys(["trials", *scores, *tables])]
    has_model = status == "finished" or (run / "model").exists()
    return names + ["model/model.json", "model/arrays.npz"] * has_model


def model_blocks(run: Path, models: list[dict[str, Any]], config_text: str) -> list[dict[str, Any]]:
    """Recover each model's settings from config.yaml, or only its components' names if unclear."""
    import yaml

    try:
        config = yaml.safe_load(config_text)
        main, *others = (
            {key: block.get(key, config[key]) for key in MODEL_KEYS}
            for block in (config, *config["compare_with"])
        )
        given = defaultdict(list)
        for block in others:
            given[block["learner"]["name"], (block["optimizer"] or {}).get("name")].append(block)
    except (yaml.YAMLError, LookupError, TypeError, AttributeError):
        raise DamagedFile(run / "config.yaml", "it does not give the models' settings") from None
    compared = [model for model in models if model["role"] == "comparator" and not model["ablates"]]
    blocks = []
    for model in models:
        block = {kind: model[kind] and {"name": model[kind]} for kind in ("learner", "optimizer")}
        parts = model["learner"], model["optimizer"]
        alike = [other for other in compared if (other["learner"], other["optimizer"]) == parts]
        if model["role"] == "main":
            block = main
        elif model["ablates"]:
            lacking = "reducer" if model["ablates"] == "reducer" else "optimizer"
            block = main | {lacking: block.get(lacking)}
        elif model in alike and len(alike) == len(given[parts]):  # or a repeat was dropped
            block = given[parts][alike.index(model)]
        blocks.append(block)
    return blocks


def check_shape(file: Path, content: bytes, table: pd.DataFrame) -> None:
    """Raise DamagedFile for the faults that one table shows by itself."""
    if not content.endswith(b"\n"):
        raise DamagedFile(file, "it ends in the middle of a row")
    if absent := [name for name in COLUMNS.get(file.stem, ["target"]) if name not in table]:
        raise DamagedFile(file, f"it has no column '{absent[0]}'")
    numbers = table[[name for name in table if name in NUMBERS]]
    # A spreadsheet writes dates in the user's own way, and mostly drops the byte-order mark.
    local_dates = "time" in table and table["time"].astype(str).str.contains("/").any()
    if local_dates or not content.startswith(BOM_UTF8):
        raise DamagedFile(file, "it was saved again by another program")
    if len(table) and numbers.select_dtypes("number").shape != numbers.shape:
        raise DamagedFile(file, "it has text where numbers were written")


def cross_check(
    run: Path, name: str, table: pd.DataFrame, read: Callable[[str], pd.DataFrame]
) -> None:
    """Compare the predictions, metrics or summary with the tables that came from the same rows."""
    if name not in SCORES:
        return
    metrics = table if name == "metrics" else read("metrics")
    if name == "summary":
        tested = metrics[metrics["part"] == "test"]
        _require_rows(run, "summary", table, "metrics", tested, SUMMARISED)
        _require_rows(run, "metrics", tested, "summary", table, SUMMARISED[:4])
        return
    predictions = table if name == "predictions" else read("predictions")
    _require_rows(run, "metrics", metrics, "predictions", predictions, [*TRIAL, "part"])
    _require_rows(run, "predictions", predictions, "metrics", metrics, [*TRIAL, "part"])
    if not _scores_agree(predictions, metrics):
        raise DamagedFile(run / "predictions.csv", "it no longer gives the scores in metrics.csv")
    if (run / "confusion.csv").exists():  # an accuracy often stays the same when rows are lost
        counted, tested = read("confusion")["count"].sum(), (predictions["part"] == "test").sum()
        if counted != tested:
            shorter = "predictions.csv" if tested < counted else "confusion.csv"
            raise DamagedFile(run / shorter, "it lacks test rows that the other tables count")


def _require_rows(
    run: Path, name: str, table: pd.DataFrame, other: str, theirs: pd.DataFrame, keys: list[str]
) -> None:
    def distinct(frame: pd.DataFrame) -> set[tuple]:
        return set(frame[keys].drop_duplicates().fillna(-1).itertuples(index=False, name=None))

    if distinct(theirs) - distinct(table):
        raise DamagedFile(run / f"{name}.csv", f"it lacks rows that {other}.csv accounts for")


def _scores_agree(predictions: pd.DataFrame, metrics: pd.DataFrame) -> bool:
    """Whether the predictions give each stored mean squared error, or accuracy."""
    measured, predicted = predictions["measured"], predictions["predicted"]
    if (metrics["metric"] == "accuracy").any():
        metric, each = "accuracy", measured == predicted
    elif measured.dtype.kind in "fi" and predicted.dtype.kind in "fi":
        metric, each = "mse", (predicted - measured) ** 2
    else:
        return False
    rows = predictions.reindex(columns=SCORED).assign(again=each)
    again = rows.groupby(SCORED, dropna=False, as_index=False)["again"].mean()
    overall = (metrics["point"] == "") & (metrics["class"] == "")
    stored = metrics[overall & (metrics["metric"] == metric)]
    both = stored[np.isfinite(stored["value"])].merge(again, how="left", on=SCORED)
    # An exact fit has errors that are all rounding, which reading the file does not reproduce.
    noise = np.finfo(float).eps * (measured**2).mean() if metric == "mse" else 0
    return bool(np.allclose(both["again"], both["value"], rtol=TOLERANCE, atol=noise))


def is_whole(archive: bytes) -> bool:
    try:
        members = ZipFile(BytesIO(archive))
        numbered = {f"arr_{number}.npy" for number in range(len(members.namelist()))}
        return members.testzip() is None and set(members.namelist()) == numbered
    except Exception:  # each part of a zip file fails in its own way
        return False


def upgraded(node: Any) -> Any:
    """A model's JSON as format 2 would have it. Inner objects are upgraded first."""
    match node:
        case list():
            return [upgraded(item) for item in node]
        case {"dict": entries}:
            return {"dict": {key: upgraded(item) for key, item in entries.items()}}
        case {"form": name, "fields": fields}:
            fields = {key: upgraded(item) for key, item in fields.items()}
            step = {"SavedModel": _saved_model, "SeriesModel": _series_model}.get(name)
            return step(fields) if step else stored(_name(name), **fields)
    return node


def stored(name: str, /, **fields: Any) -> Json:
    """The JSON of a `Saveable`, from its stored name and the JSON of its fields."""
    return {"form": name, "fields": fields}


OWN_NAMES = """
    Activation Affine Bands CategoryColumn Chain ClassCalibration Columns Decay Encoder ErrorSize
    FittedCurve Geometric Hst Htt Hyperbola Kernel KernelExpansion Lags LastReading Norm
    NumberColumn Piecewise PointModel Record Recursion Rescale Rockburst RootHyperbola RowModel
    SavedModel SavedTarget Series SeriesCalibration SeriesModel Steps TableModel Trees WeightedSum
    Window
"""


def summary(info: Json, predictions: pd.DataFrame) -> pd.DataFrame:
    """Recompute the summary. Format 1 averaged the folds' scores; now a seed's rows are pooled."""
    data = info["data"]
    return summarise(predictions, len(info["seeds"]), data["classes"], data["ordered"])


def over_all_folds(scores: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Pool the blocked scores or the learning curve, which format 1 stored for each fold."""
    if scores["fold"].nunique() < 2:
        return scores
    keys = [name for name in scores if name not in ("fold", "value")]
    means = scores.groupby(keys, dropna=False, sort=False)["value"].mean().unstack("metric")
    if "mse" in means:
        tested = predictions[predictions["part"] == "test"].drop_duplicates(
            ["target", "point", "row"]
        )
        both = pd.concat([tested.assign(point=""), tested[tested["point"] != ""]])
        variance = both.groupby(["target", "point"])["measured"].var(ddof=0)
        places = pd.MultiIndex.from_frame(means.index.to_frame()[["target", "point"]])
        spread = variance.where(variance > 0).reindex(places).to_numpy()
        means = means.assign(rmse=means["mse"] ** 0.5, r2=1 - means["mse"] / spread)
    return means.stack().reset_index(name="value").assign(fold=np.nan)


def _name(name: str) -> str:
    """A plug-in's class had a bare name, which geoml may since have given to one of its own."""
    return name if name in OWN_NAMES.split() else f"{ANY_PACKAGE}:{name}"


def _saved_model(old: Json) -> Json:
    """Each target's calibration is now part of its model, and how to read rows is a `Layout`."""
    targets: Json = {}
    labels: Json = {}
    for name, target in old["targets"]["dict"].items():
        parts = dict(target["fields"])
        model = parts.pop("model")
        fields = model["fields"] | parts | {"level": old["level"]}
        if model["form"] == "TableModel":
            fields |= {"ordered": old["ordered"], "timed": bool(old["time"])}
            labels |= _categories(fields) | ({name: fields["classes"]} if fields["classes"] else {})
            record = (fields["features"] or stored("None"))["fields"].get("record")
            dated = record["fields"]["dated"] if record else bool(old["time"])
        else:
            dated = any(
                p["fields"]["history"]["fields"]["dated"] for p in fields["points"]["dict"].values()
            )
        if old["point"]:
            labels[old["point"]] = list(fields["points"]["dict"])
        targets[name] = stored(model["form"], **fields)
    named = old["reading"]["dict"]["target"]
    column_a_point = len(named) > len(targets)
    layout = stored(
        "Layout",
        settings=old["reading"],
        units=old["units"],
        time=old["time"],
        point=None if column_a_point else old["point"],
        targets=labels.pop(old["point"]) if column_a_point else list(targets),
        labels={"dict": labels},
    )
    kept = {key: old[key] for key in ("time", "point", "ordered", "synthetic")}
    return stored("SavedModel", targets={"dict": targets}, layout=layout, dated=dated, **kept)


def _categories(table_model: Json) -> Json:
    return {
        name: column["fields"]["categories"]
        for point in table_model["points"]["dict"].values()
        for name, column in point["fields"]["measured"]["fields"]["columns"]["dict"].items()
        if column["form"] == "CategoryColumn"
    }


def _series_model(old: Json) -> Json:
    """A point that no rule suited was only named. It is now a point without a rule or readings."""
    points = old["points"]["dict"]
    like = next((point["fields"] for point in points.values()), None)
    step, dated = (like["step"], like["history"]["fields"]["dated"]) if like else (1.0, True)
    for name in old["unsuited"]:
        history = stored("Series", name=name, dated=dated)
        points = points | {name: stored("PointModel", rule=None, step=step, history=history)}
    return stored("SeriesModel", points={"dict": points})
