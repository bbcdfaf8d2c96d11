"""What a data set's columns hold: their statistics, and what in them would mislead a model."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from geoml.arrays import Floats
from geoml.data.dataset import Dataset
from geoml.data.sample import Sample
from geoml.messages import Note
from geoml.reading.cells import as_text
from geoml.reading.units import conversion, split_unit

_ID_NAME = re.compile(
    r"(?:^|[\s_.\-])(?:no|nr|num|number|id|#)\.?$|[a-z]#$|(?-i:[a-z](?:ID|Id|No))\.?$|^no\.? ?\d*$"
    r"|^(?:index|idx|row|ring|case|sample|specimen|test|serial|s/n|unnamed: ?\d+)$"
    r"|[序编环孔样]号$",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"(?:stability|rebound|blows?|set|roughness|alteration)[ _]n", re.IGNORECASE)
# Rows that are neighbours in a leaking input differ in their target's rank by under this share of
# what chance gives, in mean square; or in their class this share as often.
LEAK_RANKS, LEAK_CLASSES = 0.01, 0.2
RESTATED = 0.9999  # a correlation that no measured cause reaches
ROUNDED = 0.95  # a correlation that a rounded copy still reaches
LEAK_ROWS = 20  # fewer rows cannot show a leak
UNIT_GAP = 4  # the factor that is left between two groups of sizes whose units differ tenfold
FEWEST_COMPUTED = 5  # so many different values do not all equal a mean of inputs by chance
MOST_REPLICATES, MOST_SEARCHED = 10, 500  # columns and rows, which keeps the search quick

MOST_CORRELATED = 19  # inputs: a heat map of more cannot be read
QUANTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


def describe_columns(data: Dataset) -> list[dict[str, Any]]:
    """Each column's role, type, gaps and range, for `geoml check` and run.json."""
    roles = {
        "target": data.targets,
        "time": (data.time,),
        "point": (data.point,),
        "along": (data.along,),
        "drive": (data.drive,),
        "id": data.layout.id,
        "input": data.inputs,
        "group": data.groups,
    }
    described = []
    for name, values in data.frame.items():
        kind = {"f": "number", "M": "date"}.get(values.dtype.kind, "text")
        plain: Any = float if kind == "number" else as_text
        ranged = kind != "text" and values.count()
        described.append(
            {
                "name": name,
                "role": next((role for role, names in roles.items() if name in names), "other"),
                "type": kind,
                "gaps": int(values.isna().sum()),
                "distinct": int(values.nunique()),
                "min": plain(values.min()) if ranged else None,
                "max": plain(values.max()) if ranged else None,
            }
        )
    return described


def input_warnings(data: Dataset) -> list[Note]:
    """Warn of inputs that are constant, are ids or give a target away, and of repeated rows."""
    notes = []
    for name in data.inputs:
        values = data.frame[name]
        if values.nunique() < 2:
            notes.append(Note("The input '{column}' is constant.", column=name))
        elif looks_like_id(name, values):
            notes.append(
                Note(
                    "The input '{column}' looks like a row id, which says nothing of new rows. "
                    "List it under dataset.ignore.",
                    column=name,
                )
            )
    notes += [
        Note(
            "The input '{column}' gives the target '{target}' away. Unless it is known before "
            "the target is, it is a leak: list it under dataset.ignore.",
            column=name,
            target=target,
        )
        for name, target in leaks(data)
    ]
    return [*notes, *_mixed_units(data), *_duplicates(data)]


def size_gap(values: Floats) -> tuple[float, ...]:
    """The ends of the gap between two groups of sizes, if it is wider than either group."""
    distinct = np.unique(values)
    # A few levels, such as ages, may be set far apart. Near zero, any small size is natural.
    if len(distinct) < LEAK_ROWS or distinct[0] * distinct[-1] <= 0:
        return ()
    logs = np.log(np.abs(distinct))
    steps = np.abs(np.diff(logs))
    k = int(steps.argmax())
    is_wide = steps[k] > max(np.log(UNIT_GAP), steps[:k].sum(), steps[k + 1 :].sum())
    return tuple(distinct[k : k + 2].tolist()) if is_wide else ()


def _mixed_units(data: Dataset) -> Iterator[Note]:
    """Name the columns whose values fall in two groups of very different sizes."""
    names = [*data.inputs, *(() if data.time else data.targets)]  # readings grow from zero
    for name, values in data.frame[names].select_dtypes(float).items():
        if gap := size_gap(values.dropna().to_numpy()):
            fewer = min(values >= gap[1], values <= gap[0], key=sum)
            yield Note(
                "'{column}' is many times larger or smaller in row(s) {rows} than in the others. "
                "If those are in another unit, correct them: the model learns them as they are.",
                column=name,
                rows=data.name_rows(fewer.to_numpy()),
            )


def leaks(data: Dataset) -> list[tuple[str, str]]:
    """The pairs of an input and a target that it gives away, alone or with other inputs."""
    sources = {target: computed_from(data, target) for target in data.targets}
    pairs = product(data.inputs, data.targets)
    return [
        (name, t)
        for name, t in pairs
        if name in sources[t] or _gives_away(data, name, t) or restates_target(data, name, t)
    ]


def computed_from(data: Dataset, target: str) -> list[str]:
    """The inputs of which the target is, to its last digit, a summary, the sum or the difference.

    The mean strength of three specimens is the usual case. A model would only redo the arithmetic.
    """
    rows = data.frame.dropna(subset=target).head(MOST_SEARCHED)
    X, y = rows[list(data.inputs)].select_dtypes(float), rows[target]
    if y.dtype != float or y.nunique() < FEWEST_COMPUTED:
        return []
    # A unit of the last digit, but never so much that rounding alone would hide any difference.
    digits = next((k for k in range(9) if np.allclose(y, y.round(k), rtol=1e-12, atol=0)), 9)
    tolerance = min(1.001 * 10.0**-digits, y.std() / 10)
    units = [data.layout.units.get(name, "") for name in (target, *X)]
    X = X * [conversion(unit, units[0]) or 1 for unit in units[1:]]
    # A copy of the target would hide the parts that it is made of.
    X = X.loc[:, (X.nunique() > 2) & (X.sub(y, axis=0).abs().max() > 0)]
    if X.shape[1] < 2:
        return []
    # Replicates are the inputs nearest to the target. Parts of a sum have weights of 1 or -1.
    nearest = X.sub(y, axis=0).abs().mean().sort_values().index
    candidates = [
        (nearest[:count], X[nearest[:count]].agg(summary, axis=1))
        for count in range(1, min(len(nearest), MOST_REPLICATES) + 1)
        for summary in ("mean", "median", "min", "max")
    ]
    if len(whole := X.dropna()) > X.shape[1]:
        signs = np.linalg.lstsq(whole, y[whole.index], rcond=None)[0].round().clip(-1, 1)
        candidates.append((X.columns[signs != 0], X.fillna(0) @ signs))
    shares = [((values - y).abs() <= tolerance).mean() for _, values in candidates]
    names = candidates[int(np.argmax(shares))][0]
    return [name for name in X if name in names] if max(shares) > 0.8 and len(names) > 1 else []


def is_named_like_id(name: str) -> bool:
    """Whether a name is such as `Sample No.`, and not a quantity such as `Stability number`."""
    return bool(_ID_NAME.search(name)) and not _QUANTITY.search(name)


def looks_like_id(name: str, values: pd.Series) -> bool:
    """Whether nearly every row has its own value, which is text, a count, or named as an id."""
    values = values.dropna()
    if len(values) < 5 or values.nunique() < 0.8 * len(values):
        return False
    if values.dtype != float:
        return True
    if is_named_like_id(name) and (values.is_monotonic_increasing or not (values % 1).any()):
        return True
    steps = np.diff(np.sort(values))
    in_order = values.is_monotonic_increasing and not (values % 1).any()
    return bool((steps == 1).mean() > (0.8 if in_order else 0.999))


def is_surely_id(name: str, values: pd.Series) -> bool:
    """A stricter `looks_like_id`, for leaving a column out unasked: numbers need an id's name."""
    if values.dtype != float:
        return looks_like_id(name, values)
    counts = values.dropna().is_monotonic_increasing or looks_like_id("", values)
    return counts and is_named_like_id(name) and looks_like_id(name, values)


def restates_target(data: Dataset, name: str, target: str) -> bool:
    """Whether an input is the target in other units, or from another datum."""
    pair = data.frame[[name, target]].dropna()
    # Under the same name, as UCS (MPa) beside UCS (kPa), it may be coarsely rounded.
    is_namesake = split_unit(name)[0] == split_unit(target)[0]
    fewest, least = (FEWEST_COMPUTED, ROUNDED) if is_namesake else (LEAK_ROWS, RESTATED)
    if (pair.dtypes != "float64").any() or pair.nunique().min() < fewest:
        return False
    return bool(abs(pair.diff().corr().iloc[0, 1]) > least)  # any two trends go together


def _gives_away(data: Dataset, name: str, target: str) -> bool:
    """Whether rows that are next to each other in one input have next to the same target."""
    pair = data.frame[[name, target]].dropna()
    if (data.time or data.along) and (pair.dtypes == "float64").all():
        pair = pair.diff().dropna()  # any two trends go together; their changes need not
    if len(pair) < LEAK_ROWS or pair[target].nunique() < 2:
        return False
    # Shuffled first, so that rows with equal inputs are not left in a telling order.
    pair = pair.sample(min(len(pair), 5000), random_state=0).sort_values(name, kind="stable")
    if target in data.classes:
        labels = pair[target].to_numpy()
        chance = 1 - (pair[target].value_counts(normalize=True) ** 2).sum()
        unavoidable = pair[target].nunique() - 1
        changes = (labels[1:] != labels[:-1]).sum() - unavoidable
        return bool(changes < LEAK_CLASSES * (chance * len(pair) - unavoidable - 10))
    ranks = pair[target].rank()
    return bool((ranks.diff() ** 2).mean() < LEAK_RANKS * 2 * ranks.var())


def _duplicates(data: Dataset) -> list[Note]:
    if not data.inputs:
        return []
    keys = filter(None, [data.time, data.point, data.along, data.drive])
    repeated = data.frame.duplicated([*keys, *data.inputs, *data.targets]).to_numpy()
    note = Note(
        "{count} row(s) repeat an earlier row in every input and target: row(s) {rows}.",
        count=int(repeated.sum()),
        rows=data.name_rows(repeated),
    )
    return [note] if repeated.any() else []


def statistics(sample: Sample) -> dict[str, pd.DataFrame]:
    """The tables `statistics` and `correlation`. Blank cells are skipped, not filled."""
    data, target = sample.data, sample.target
    # Beside the inputs, a frame holds the columns that features are made of, as a dam's level.
    keys = {data.time, data.point, data.along, data.drive, *data.groups, *data.targets}
    names = [name for name in data.frame if name in data.inputs or name not in keys]
    numbers = data.frame[[*names, target]].iloc[sample.usable].select_dtypes("number")
    if numbers.empty:
        return {}
    spread = numbers.quantile(list(QUANTILES.values())).set_axis(list(QUANTILES)).T
    moments = pd.DataFrame({"count": numbers.count(), "mean": numbers.mean(), "sd": numbers.std()})
    tables = {"statistics": moments.join(spread).rename_axis("column").reset_index()}
    varied = numbers.loc[:, spread["max"] > spread["min"]]
    inputs, outcome = varied.drop(columns=target, errors="ignore"), varied.filter([target])
    if inputs.shape[1] > MOST_CORRELATED:
        # For classes, the place in their list stands in for a number.
        ties = inputs.corrwith(pd.Series(sample.y).iloc[sample.usable]).abs().fillna(0)
        inputs = inputs.loc[:, ties.rank(ascending=False, method="first") <= MOST_CORRELATED]
    if (shown := inputs.join(outcome)).shape[1] > 1:
        pairs = shown.corr().rename_axis(index="column", columns="other").stack()
        tables["correlation"] = pairs.rename("r").reset_index()
    return tables
