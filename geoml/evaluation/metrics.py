"""Scores of predictions. An error is predicted minus measured; an undefined score is NaN."""

import numpy as np

from geoml.arrays import Floats, Ints, Mask
from geoml.messages import Note

# A value under this share of the mean size multiplies its relative error by ten or more.
NEAR_ZERO = 0.1
ROUNDING = 1e-12  # values that differ by less than this share of their size are constant


def regression_metrics(measured: Floats, predicted: Floats) -> dict[str, float]:
    """All scores of a numeric target, by name."""
    scores = grouped_metrics(measured, predicted, np.zeros(1, int))
    return {name: float(value[0]) for name, value in scores.items()}


@np.errstate(divide="ignore", invalid="ignore")
def grouped_metrics(measured: Floats, predicted: Floats, starts: Ints) -> dict[str, Floats]:
    """All scores of a numeric target, for each group of rows. The groups begin at `starts`."""
    counts = np.diff(starts, append=len(measured))

    def mean(values: Floats) -> Floats:
        return np.add.reduceat(values, starts) / counts

    errors = predicted - measured
    sizes, mse = np.abs(errors), mean(errors**2)
    relative = 100 * sizes / np.where(measured == 0, np.nan, np.abs(measured))
    x, y = (values - mean(values).repeat(counts) for values in (measured, predicted))
    x_variance = np.where(_varies(measured, starts), mean(x * x), np.nan)
    y_variance = np.where(_varies(predicted, starts), mean(y * y), np.nan)
    return {
        "rmse": np.sqrt(mse),
        "mse": mse,
        "mae": mean(sizes),
        "r2": 1 - mse / x_variance,
        "mape": mean(relative),
        "bias": mean(errors),
        "max_error": np.maximum.reduceat(sizes, starts),
        "pearson_r": (mean(x * y) / np.sqrt(x_variance) / np.sqrt(y_variance)).clip(-1, 1),
        "min_relative_error": np.minimum.reduceat(relative, starts),
        "max_relative_error": np.maximum.reduceat(relative, starts),
    }


def comes_near_zero(measured: Floats) -> bool:
    """Whether some values are so near zero that MAPE says little about the model."""
    sizes = np.abs(measured)
    return bool(sizes.min() <= NEAR_ZERO * sizes.mean())


def why_undefined(measured: Floats) -> list[Note]:
    """Explain the scores that these measured values leave blank."""
    notes = []
    if not measured.all():
        notes.append(Note("MAPE and relative errors are undefined where a measured value is zero."))
    if not _varies(measured, np.zeros(1, int)).all():
        notes.append(Note("R2 and Pearson r are undefined where the measured values are constant."))
    return notes


@np.errstate(invalid="ignore")
def interval_metrics(
    measured: Floats, lower: Floats, upper: Floats, starts: Ints
) -> dict[str, Floats]:
    """Coverage and mean width for each group of rows, over the rows that have an interval."""
    known = np.isfinite(upper - lower)
    inside = known & (lower <= measured) & (measured <= upper)
    columns = [known, inside, np.where(known, upper - lower, 0)]
    counts, covered, widths = np.add.reduceat(columns, starts, axis=1)
    return {"coverage": covered / counts, "width": widths / counts}


def confusion(measured: Floats | Ints, predicted: Floats | Ints, classes: int) -> Ints:
    """Counts by true class (rows) and predicted class (columns)."""
    pairs = measured.astype(int) * classes + predicted.astype(int)
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def class_metrics(
    measured: Floats | Ints, predicted: Floats | Ints, classes: tuple[str, ...], ordered: bool
) -> list[tuple[str, str, float]]:
    """(Class, metric, value) from class positions. A blank class stands for all of them.

    A class that is neither present nor predicted has no scores; otherwise 0/0 counts as 0.
    """
    counts = confusion(measured, predicted, len(classes))
    hits, present, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    by_class = {
        "precision": hits / np.maximum(called, 1),
        "recall": hits / np.maximum(present, 1),
        "f1": 2 * hits / np.maximum(present + called, 1),
    }
    seen = np.flatnonzero(present + called)
    accuracy, chance = hits.sum() / len(measured), present @ called / len(measured) ** 2
    overall = {"accuracy": accuracy} | {name: v[seen].mean() for name, v in by_class.items()}
    overall["kappa"] = (accuracy - chance) / (1 - chance) if chance < 1 else np.nan
    if ordered:
        overall["too_low"] = np.mean(predicted < measured)
    return [("", name, float(value)) for name, value in overall.items()] + [
        (classes[k], name, float(values[k])) for k in seen for name, values in by_class.items()
    ]


def _varies(values: Floats, starts: Ints) -> Mask:
    low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    return high - low > ROUNDING * np.maximum(high, -low)
