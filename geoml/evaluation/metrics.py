"""Scores of predictions. An error is predicted minus measured; an undefined score is NaN."""

import numpy as np

from geoml.arrays import Floats, Ints
from geoml.messages import Note

# A value under this share of the mean size multiplies its relative error by ten or more.
NEAR_ZERO = 0.1
ROUNDING = 1e-12  # values that differ by less than this share of their size are constant


def regression_metrics(measured: Floats, predicted: Floats) -> dict[str, float]:
    """All scores of a numeric target, by name."""
    errors = predicted - measured
    sizes = np.abs(errors)
    mse = np.mean(errors**2)
    relative = 100 * sizes / np.abs(measured) if measured.all() else np.full(1, np.nan)
    varies = _varies(measured)
    both_vary = varies and _varies(predicted)
    scores = {
        "rmse": np.sqrt(mse),
        "mse": mse,
        "mae": sizes.mean(),
        "r2": 1 - mse / measured.var() if varies else np.nan,
        "mape": relative.mean(),
        "bias": errors.mean(),
        "max_error": sizes.max(),
        "pearson_r": np.corrcoef(measured, predicted)[0, 1] if both_vary else np.nan,
        "min_relative_error": relative.min(),
        "max_relative_error": relative.max(),
    }
    return {name: float(value) for name, value in scores.items()}


def comes_near_zero(measured: Floats) -> bool:
    """Whether some values are so near zero that MAPE says little about the model."""
    sizes = np.abs(measured)
    return bool(sizes.min() <= NEAR_ZERO * sizes.mean())


def why_undefined(measured: Floats) -> list[Note]:
    """Explain the scores that these measured values leave blank."""
    notes = []
    if not measured.all():
        notes.append(Note("MAPE and relative errors are undefined where a measured value is zero."))
    if not _varies(measured):
        notes.append(Note("R2 and Pearson r are undefined where the measured values are constant."))
    return notes


def interval_metrics(measured: Floats, lower: Floats, upper: Floats) -> dict[str, float]:
    """Coverage and mean width, over the rows that have an interval."""
    known = np.isfinite(upper - lower)
    if not known.any():
        return {}
    inside = (lower <= measured) & (measured <= upper)
    return {"coverage": float(inside[known].mean()), "width": float((upper - lower)[known].mean())}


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


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values) > ROUNDING * np.abs(values).max())
