"""A point's final settlement by every classical method, and when it will be reached."""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geoml.arrays import Floats
from geoml.data.series import Series, as_times
from geoml.messages import Note, listing
from geoml.models.curves.curve import (
    FEWEST_READINGS,
    NOT_SLOWING,
    PASSED,
    Curve,
    FittedCurve,
    equal_steps,
    has_left,
    line,
)
from geoml.models.curves.methods import Asaoka, Exponential, Grey, Hoshino, Hyperbolic
from geoml.models.forecaster import NotApplicable

CUTOFFS = np.linspace(0.5, 1, 11)  # shares of the time under constant load
RECENT = 0.75  # the drift is the range of the estimates from this share on
LEAST_SEEN = 0.25  # the share of the final settlement that must have been measured
TOO_EARLY = Note("Not applicable to {points}: less than a quarter of the curve has been measured.")
RELOADED = Note("Not applicable to {points}: the load has changed since the latest reading.")
FURTHEST_DAYS = 100 * 365
# Methods agree if their final values are within this share of the latest reading.
AGREEMENT = 0.02
# If an estimate grew over the last quarter of the time, the range allows this multiple of that
# growth again. Early in Terzaghi's consolidation every method falls short, by about so much.
FURTHER_GROWTH = 3
APART = Note(
    "The methods disagree on the final settlement of {points}. Decide by the whole range, not by "
    "one method."
).template
ALONE = Note(
    "Only one method gives a final settlement for {points}, so nothing checks it."
).template
WITHOUT = Note("No method gives a final settlement for {points}.").template
MEASURED, LOAD = "measured", "load"
EXTENSION = 3  # a plotted curve goes on so many times as long as the load has been constant
CURVE_POINTS = 80


@dataclass(frozen=True)
class Estimate:
    """One method's final settlement for a point, and what it gave on earlier dates."""

    method: str
    curve: FittedCurve | None
    reason: str  # why there is no curve
    earlier: dict[float, float]  # the final value from the readings up to each of these days
    recent: list[float]  # those from the last quarter of the time, without NaNs

    @property
    def final(self) -> float:
        return self.curve.final() if self.curve else math.nan

    @property
    def drift(self) -> float:
        return float(np.ptp(self.recent)) if self.curve and len(self.recent) > 1 else math.nan


def all_methods(chosen: Curve) -> dict[str, Curve]:
    """Every method by its name in the tables. Each fits all the readings that it is given."""
    whole: dict[str, Any] = {"start": "first"}
    return {
        "hyperbolic": Hyperbolic(**whole),
        "exponential": Exponential(**whole),
        "hoshino": Hoshino(**whole),
        "asaoka": _asaoka(chosen),
        "grey GM(1,1)": Grey(**whole),
        "grey DGM(1,1)": Grey(**whole, variant="dgm"),
    }


def _asaoka(chosen: Curve) -> Asaoka:
    """Asaoka's method, with the user's settings if that is the chosen curve."""
    return chosen if isinstance(chosen, Asaoka) else Asaoka(start="first")


def estimates(chosen: Curve, series: Series) -> list[Estimate]:
    """Fit every method on the stage of constant load that the chosen curve uses."""
    stage, found = chosen.stage(series), []
    shares = {}  # by the position of the last reading before each cut-off
    if len(stage):
        ends = stage.latest(stage.days[-1] - (1 - CUTOFFS) * np.ptp(stage.days))
        shares = dict(zip(ends, CUTOFFS, strict=True))
    for name, method in all_methods(chosen).items():
        finals = {end: _final_or_nan(method, stage.take(slice(end + 1))) for end in shares}
        try:
            _check_load(chosen, series)
            curve, reason = trusted_curve(method, stage), ""
        except NotApplicable as why:
            curve, reason = None, str(why)
        recent = [f for end, f in finals.items() if shares[end] >= RECENT and not math.isnan(f)]
        earlier = {float(stage.days[end]): final for end, final in finals.items()}
        found.append(Estimate(name, curve, reason, earlier, recent))
    return found


def trusted_curve(method: Curve, stage: Series) -> FittedCurve:
    """Fit a method. Raises NotApplicable if its final value is too doubtful to act on."""
    fitted = method.through(stage)
    seen, total = fitted.sign * (stage.values[-1] - fitted.base), fitted.shape.final()
    if np.isinf(total):
        raise NotApplicable(NOT_SLOWING)
    if seen > total * (1 + 1e-9):
        raise NotApplicable(PASSED)
    if seen < LEAST_SEEN * total:
        raise NotApplicable(TOO_EARLY)
    return fitted


def _final_or_nan(method: Curve, stage: Series) -> float:
    try:
        return trusted_curve(method, stage).final()
    except NotApplicable:
        return math.nan


def _check_load(chosen: Curve, series: Series) -> None:
    load = series.outside[chosen.load] if chosen.load else None
    if load is not None and has_left(load, load.held(series.days[-1:])[0]):
        raise NotApplicable(RELOADED)


@dataclass(frozen=True)
class Goal:
    """A settlement to be reached: `share` of the final value, less `remaining`."""

    share: float = 1.0
    remaining: float = 0.0

    def day(self, series: Series, curve: FittedCurve, final: float) -> float:
        """The day on which the goal was reached for good, or else is expected to be reached.

        What is left to settle dies away as the curve's own remainder does, so `final` may differ
        from the curve's. Infinite if that takes over a century.
        """
        wanted = self.share * final - curve.sign * self.remaining
        short = curve.sign * (wanted - series.values) > 0
        if not short[-1]:
            return float(series.days[np.flatnonzero(short).max(initial=-1) + 1])
        now, latest = float(series.days[-1]), float(series.values[-1])
        ahead = np.r_[0, np.geomspace(0.01, FURTHEST_DAYS, 2000)]
        left = curve.sign * (curve.final() - curve(now + ahead))
        allowed = left[0] * (final - wanted) / (final - latest)
        days = float(np.interp(-allowed, -left, ahead, right=math.inf))
        return float(np.ceil(now + days))


def settlement_tables(chosen: Curve, series: Series) -> dict[str, pd.DataFrame]:
    """The tables that docs/settlement.md describes, for one point."""
    found, stage = estimates(chosen, series), chosen.stage(series)
    goals = {"share": Goal(share=chosen.share)}
    if chosen.remaining is not None:
        goals["remaining"] = Goal(remaining=chosen.remaining)
    drifts = [
        (each.method, stage.show(day), final)
        for each in found
        for day, final in each.earlier.items()
    ]
    return {
        "final_settlement": _by_method(series, stage, found, goals),
        "settlement_range": pd.DataFrame([_consensus(chosen, series, found, goals)]),
        "settlement_drift": pd.DataFrame(drifts, columns=["method", "cutoff", "final"]),
        "settlement_curves": extended_curves(chosen, series, found),
        "asaoka": asaoka_plot(chosen, stage),
    }


def settlement_notes(by_method: pd.DataFrame | None) -> list[Note]:
    """Warnings from a `final_settlement` table, which has `target` and `point` columns."""
    if by_method is None or by_method.empty:
        return []
    points = defaultdict(list)
    for (target, point), own in by_method.groupby(["target", "point"], sort=False):
        finals, name = own["final"].dropna(), str(point or target)
        # Without a share the readings are levels, and only what is left shows the scale.
        scale = own["latest" if own["share_reached"].notna().any() else "remaining"].abs().max()
        if len(finals) < 2:
            points[ALONE if len(finals) else WITHOUT].append(name)
        elif np.ptp(finals) > AGREEMENT * scale:
            ends = (
                f"{end:.{4 if scale > abs(end) / 10 else 6}g}" for end in finals.agg(["min", "max"])
            )
            points[APART].append(f"{name} ({' … '.join(ends)})")
    return [Note(template, points=listing(names)) for template, names in points.items()]


def _by_method(
    series: Series, stage: Series, found: list[Estimate], goals: dict[str, Goal]
) -> pd.DataFrame:
    finals, latest = pd.Series([each.final for each in found]), series.values[-1]
    table = {
        "method": [each.method for each in found],
        "start": stage.show(stage.days[0]) if len(stage) else "",
        "latest": latest,
        "final": finals,
        "remaining": finals - latest,
        "share_reached": latest / finals if _counts_from_zero(series, found) else np.nan,
        "disagreement": finals.max() - finals.min() if finals.count() > 1 else np.nan,
        "drift": [each.drift for each in found],
        "reason": [each.reason for each in found],
    }
    for name, goal in _usable_goals(goals, series, found).items():
        days = (goal.day(series, e.curve, e.final) if e.curve else math.nan for e in found)
        table[f"reaches_{name}"] = [_date_or_blank(series, day) for day in days]
    return pd.DataFrame(table)


def _consensus(
    chosen: Curve, series: Series, found: list[Estimate], goals: dict[str, Goal]
) -> dict[str, Any]:
    """The row of `settlement_range`: the median of the methods, and their widest range."""
    latest = float(series.values[-1])
    curves = [each.curve for each in found if each.curve]
    finals = _ranges(found, latest) if curves else np.full((1, 3), np.nan)
    final = float(np.median(finals[:, 1]))
    summary: dict[str, Any] = {
        "time": series.show(series.days[-1]),
        "latest": latest,
        "methods": len(curves),
        "final": final,
        "final_low": finals.min(),
        "final_high": finals.max(),
        "share_reached": latest / final if _counts_from_zero(series, found) else np.nan,
    }
    for name, goal in _usable_goals(goals, series, found).items():
        days = np.full(finals.shape, np.nan)
        for k, curve in enumerate(curves):
            days[k] = [goal.day(series, curve, each) for each in finals[k]]
        middle = np.sort(days[:, 1])[len(days) // 2]
        summary[f"{name}_wanted"] = chosen.share if name == "share" else chosen.remaining
        for suffix, day in (("", middle), ("_earliest", days.min()), ("_latest", days.max())):
            summary[f"reaches_{name}{suffix}"] = _date_or_blank(series, day)
    return summary


def _ranges(found: list[Estimate], latest: float) -> Floats:
    """For each method that applies, its least, best and greatest estimate, as (methods, 3)."""
    drifts = [each.drift for each in found if not math.isnan(each.drift)]
    rows = []
    for each in found:
        if curve := each.curve:
            left = abs(each.final - latest)
            drift = np.median(drifts) if drifts else left  # too new to have shown any
            growth = curve.sign * (each.final - each.recent[0])
            least = left if growth > 0 else max(left - drift, 0)
            lefts = [least, left, left + max(drift, FURTHER_GROWTH * growth)]
            rows.append(latest + curve.sign * np.array(lefts))
    return np.array(rows)


def _counts_from_zero(series: Series, found: list[Estimate]) -> bool:
    """Whether the readings are settlements since zero. A share of an elevation means nothing."""
    return any(abs(series.values[0]) <= abs(each.final) / 2 for each in found)


def _usable_goals(goals: dict[str, Goal], series: Series, found: list[Estimate]) -> dict[str, Goal]:
    from_zero = _counts_from_zero(series, found)
    return {name: goal for name, goal in goals.items() if from_zero or name != "share"}


def _date_or_blank(series: Series, day: float) -> str:
    return series.show(day) if math.isfinite(day) else ""


def extended_curves(chosen: Curve, series: Series, found: list[Estimate]) -> pd.DataFrame:
    """The lines to plot: the readings, the load, and each curve continued into the future."""
    lines = {MEASURED: series} | ({LOAD: series.outside[chosen.load]} if chosen.load else {})
    for each in found:
        if curve := each.curve:
            span = (1 + EXTENSION) * (series.days[-1] - curve.start)
            # Closer together at the start, where the curves bend most.
            days = curve.start + span * np.linspace(0, 1, CURVE_POINTS) ** 2
            lines[each.method] = Series(each.method, days, curve(days))
    columns = {
        "line": np.repeat(list(lines), list(map(len, lines.values()))),
        "time": as_times(np.concatenate([own.days for own in lines.values()]), series.dated),
        "value": np.concatenate([own.values for own in lines.values()]),
    }
    return pd.DataFrame(columns)


def asaoka_plot(chosen: Curve, stage: Series) -> pd.DataFrame:
    """The points of Asaoka's plot, each value against the one before, and his fitted line."""
    columns = ["step_days", "previous", "value", "fitted"]
    if len(stage) >= FEWEST_READINGS:
        tau, steps = stage.days - stage.days[0], _asaoka(chosen).steps
        grid, values = equal_steps(tau, stage.values, steps)
        with suppress(NotApplicable):
            b0, b1 = line(values[:-1], values[1:])
            cells = grid[1] - grid[0], values[:-1], values[1:], b0 + b1 * values[:-1]
            return pd.DataFrame(dict(zip(columns, cells, strict=True)))
    return pd.DataFrame(columns=columns, dtype=float)
