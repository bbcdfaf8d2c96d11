"""Readings that need attention, from what any model had said of them beforehand."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.evaluation.running import earlier, fading_mean, recent_quantile
from geoml.scaling import MAD_TO_SD
from geoml.tracking.deviations import FEWEST_IN_SURVEY, MEAN_TO_SD, Deviations, positive

JUMP = 3  # standard deviations
# In a survey, an error is judged apart from what it shares with others. The whole error then needs
# so many times the evidence, and must back the other finding with so many standard deviations.
# Where most points are off by that much, as when a benchmark moves, no more evidence is needed.
WHOLE, BACKING = 4 / 3, 2
NEW_JUMP = 4  # times a jump: a movement after it that is larger is no longer its sequel

# Page's cumulative sum of errors, in standard deviations: what is allowed each, what it may add at
# most, and the sum that is a drift: of whole errors, and apart from the others.
ALLOWANCE, MOST_ADDED, CUSUM, CUSUM_APART = 0.5, 3, 4, 3.6
BEYOND = 1.5  # times what its course would have brought, the point must have moved meanwhile
STRAYING = 2  # standard deviations of the errors

DRIFT_WINDOWS = (5, 9, 18, 36)  # readings: the longer find the slower drifts
COURSE_READINGS = 12  # a point's course is its rate over so many readings before the window
DRIFT = 3.3  # times a random walk's reach: the mean change between readings, times sqrt(window)
# A point that wanders further than a random walk must pass WANDERING times what it kept within
# in three windows of four, among the last so many.
WANDERING, WANDERING_READINGS = 2.5, 100
SEASONAL = 3  # after a year, it must also pass so many times its mean swing through the year
YEAR = 365
# A drift that goes on from an alarm in the last so many readings is news once it has doubled.
REMEMBERED = 9

ACCELERATION_BLOCKS = (2, 4, 8)  # readings; three blocks in a row must each move faster
ACCELERATION = 2  # standard deviations that each gain in speed must reach
SPEED_UP = 1.5  # the last block's rate over the first's, at least

STUCK_CHANCE = 1e-4  # of such a run of equal readings, given how often the point repeats itself
STUCK_REPEATS = 3  # at least
UNKNOWN_REPEATS = 0.8  # the share of repeats that is assumed of a point without a record
REPEAT_MEMORY = 30  # readings: a point that comes to rest repeats more and more often


@dataclass(frozen=True)
class _Finding:
    """One kind of alarm at one point. Each array has an entry for each reading."""

    raised: Mask
    size: Floats
    start: Ints  # the reading at which it began

    @classmethod
    def none(cls, count: int) -> Self:
        return cls(np.zeros(count, bool), np.zeros(count), np.zeros(count, np.int64))

    def __or__(self, other: Self) -> Self:
        size = np.where(self.raised, self.size, other.size)
        start = np.where(self.raised, self.start, other.start)
        return type(self)(self.raised | other.raised, size, start)


def find_alarms(record: pd.DataFrame, level: float) -> pd.DataFrame:
    """The alarm, if any, that each reading of one target raises.

    `record` is the whole history, in any order: `point`, `place` (the day), `measured`, and the
    `predicted`, `lower` and `upper` that a model gave beforehand at the coverage `level`. A model
    that follows its errors also follows a drift. So drift is also sought in the readings less
    their `baseline`, which is the prediction of a model that does not; blank if there is none.

    The result has the record's index, and these columns:

        alarm       "", jump, drift, accelerating or stuck, from no later reading than its own
        raised      whether it is news, and not a drift that goes on from an earlier alarm
        size        the movement; if accelerating, the latest rate; if stuck, the equal readings
        since       the day when it began
        outcome     of a jump: unconfirmed, until the next reading shows a spike or a step
        together    how many other points raised the same alarm, the same way, at that time
    """
    count, at = len(record), record["place"].to_numpy(float)
    table = record.reindex(columns=["measured", "predicted", "lower", "upper"]).to_numpy(float)
    has_baseline = bool(record["baseline"].notna().any())
    baseline = record["baseline"].to_numpy(float) if has_baseline else np.zeros(count)
    read = np.flatnonzero(np.isfinite(table[:, 0]))
    read = read[np.argsort(at[read], kind="stable")]
    by_point = [read[own] for own in record.iloc[read].groupby("point").indices.values()]
    deviations = Deviations.of(table, at, by_point, level)
    alarm, outcome = np.full((2, count), "", object)
    size, since, gap = np.full((3, count), np.nan)
    is_news, copied = np.zeros(count, bool), _copied(table[:, 0], at, by_point)
    for rows in by_point:
        findings, outcome[rows] = _at_point(
            at[rows], table[rows, 0], baseline[rows], deviations.take(rows), has_baseline
        )
        for kind, found in [*findings, ("stuck", _stuck(table[rows, 0], copied[rows]))]:
            raised = rows[found.raised]
            alarm[raised], size[raised] = kind, found.size[found.raised]
            since[raised] = at[rows[found.start[found.raised]]]
            is_news[raised] |= kind == "jump"
        is_news[rows] |= _is_news(alarm[rows], size[rows])
        gap[rows] = at[rows] - earlier(at[rows])
    outcome[alarm != "jump"] = ""
    columns = {"alarm": alarm, "raised": is_news, "size": size, "since": since, "outcome": outcome}
    found_all = pd.DataFrame(columns, record.index).astype({"alarm": str, "outcome": str})
    return found_all.assign(together=_together(alarm, size, at, gap))


def excess(checks: pd.DataFrame) -> Floats:
    """How far each measurement lies outside its interval; NaN without both."""
    measured, lower, upper = checks[["measured", "lower", "upper"]].to_numpy(float).T
    return np.maximum(lower - measured, measured - upper) - 1e-9 * np.abs(measured)


def far_outside(checks: pd.DataFrame, classes: bool) -> Mask:
    """The measurements that lie a further half-width, or over one class, outside their interval."""
    return excess(checks) > (1 if classes else (checks["upper"] - checks["lower"]).to_numpy() / 2)


def _at_point(
    at: Floats, measured: Floats, baseline: Floats, deviations: Deviations, has_baseline: bool
) -> tuple[list[tuple[str, _Finding]], Floats]:
    """The findings, of which a later one overrules an earlier, and the outcome of each jump."""
    error, sd, least, apart = deviations.error, deviations.sd, deviations.least, deviations.apart
    scores = error / positive(sd)
    whole = scores / np.where(np.isfinite(apart) & (np.abs(deviations.common) < BACKING), WHOLE, 1)
    far = (np.abs(whole) > JUMP) | ((np.abs(apart) > JUMP) & (scores * np.sign(apart) > BACKING))
    jumps, runaways, outcome, steady = _jumps(at, measured - baseline, error, sd, far)
    # A jump has an alarm of its own, and so has the way back from it.
    explained = jumps.raised | np.r_[False, outcome[:-1] == "spike"]
    if has_baseline:
        explained |= _wanders(measured - baseline, sd)
    first = np.maximum(np.arange(len(at)) - COURSE_READINGS, 0)
    course = np.nan_to_num((steady - steady[first]) / positive(at - at[first]))
    drifts = _drifts(at, steady, course, least)
    accelerations = _accelerations(at, measured - baseline, least, drifts.raised | jumps.raised)
    for each, threshold in ((apart, CUSUM_APART), (whole, CUSUM)):
        counted = np.nan_to_num(each) * ~explained
        drifts |= _one_sided_errors(at, steady, course, counted, threshold, sd)
    drifts = _from_onset(drifts, at, steady, course)
    findings = [("drift", drifts), ("jump", jumps), ("drift", runaways)]
    return [*findings, ("accelerating", accelerations)], outcome


def _jumps(
    at: Floats, values: Floats, error: Floats, sd: Floats, far: Mask
) -> tuple[_Finding, _Finding, Floats, Floats]:
    """Find jumps. Return them, the drifts that start at a jump, a spike or step label for each,
    and the cleaned readings.
    """
    raised, start = far.copy(), np.arange(len(at))
    outcome, lone, shifts = np.full(len(at), "", object), *np.zeros((2, len(at)))
    rates, runaways = _rate(at, values, 1), _Finding.none(len(at))
    for i in np.flatnonzero(raised).tolist():
        if not raised[i]:
            continue
        if i and outcome[i - 1] == "step" and error[i] * error[i - 1] > 0:
            start[i] = start[i - 1]
        if i + 1 == len(at):
            outcome[i], lone[i] = "unconfirmed", error[i]
            break
        recent = rates[max(i - 5, 0) : i]
        course = np.nanmedian(recent) if np.isfinite(recent).any() else 0.0
        onward = (np.diff(values[i:]) - course * np.diff(at[i:])) / error[i]
        moved_on = onward[0]
        outcome[i] = "spike" if moved_on < -0.5 else "step"
        if moved_on < -0.5:
            lone[i] = error[i]
            # The way back is no second jump, unless it goes far past the old level.
            raised[i + 1] &= moved_on < -1.5
        elif moved_on < 0.5:
            # A model that does not follow a step shows its error again at every reading.
            shifts[i] = error[i] if start[i] == i else 0
        elif i and not runaways.raised[i]:
            least = max(0.5, BACKING * sd[i] / abs(error[i]))
            goes_on = (onward >= least) & (onward < NEW_JUMP)
            run = i + 1 + np.flatnonzero(np.logical_and.accumulate(goes_on))
            runaways.raised[run], runaways.start[run] = True, i
            runaways.size[run] = values[run] - values[i - 1]
    return _Finding(raised, error, start), runaways, outcome, values - lone - np.cumsum(shifts)


def _wanders(residuals: Floats, sd: Floats) -> Mask:
    """Where a point has been straying from its baseline by far more than the model's errors.

    Runs of such errors are then usual, and only its own record can show a drift.
    """
    strays = np.abs(residuals - fading_mean(residuals, WANDERING_READINGS))
    stray, usual = (earlier(fading_mean(each, WANDERING_READINGS)) for each in (strays, sd))
    return MEAN_TO_SD * stray > STRAYING * usual


def _one_sided_errors(
    at: Floats, values: Floats, course: Floats, scores: Floats, threshold: float, sd: Floats
) -> _Finding:
    """A drift that the model does not follow yet, from its errors in standard deviations."""
    found = _Finding.none(len(at))
    for side in (-1, 1):
        totals = np.cumsum((side * scores).clip(-MOST_ADDED, MOST_ADDED) - ALLOWANCE)
        sums = totals - np.minimum.accumulate(totals)
        start = _run_starts(sums > 0)
        moved, expected = values - values[start], course[start] * (at - at[start])
        raised = (sums > threshold) & (sums >= np.fmax(earlier(sums), earlier(sums, 2)))
        raised &= side * moved > np.maximum(BEYOND * side * expected, BACKING * sd)
        found.raised[raised], found.size[raised] = True, moved[raised]
        found.start[raised] = start[raised]
    return found


def _drifts(at: Floats, values: Floats, course: Floats, least: Floats) -> _Finding:
    """Movement beyond the point's earlier course, or against it, that is still going on.

    Each window of readings is judged by the record before it. Slowing down is no drift.
    """
    found, rows = _Finding.none(len(at)), np.arange(len(at))
    changes, a_year = _change(values, 1), int(np.searchsorted(at, at[0] + YEAR))
    for window in DRIFT_WINDOWS:
        moved, expected = _change(values, window), earlier(course, window) * _change(at, window)
        excess = moved - moved.clip(np.minimum(expected, 0), np.maximum(expected, 0))
        change = np.maximum(earlier(fading_mean(np.abs(changes), 1 + window / 2), window), least)
        # Readings that have become rougher wander further, and that is no drift.
        change = np.maximum(change, _scatter(changes, window))
        score = np.abs(excess) / positive(change * np.sqrt(window))
        wandering = recent_quantile(np.nan_to_num(score), WANDERING_READINGS, 0.75)
        swing = fading_mean(np.abs(moved - expected), a_year) * (rows >= a_year)
        # The record says little until it is a few windows long.
        caution = 1 + window / 2 / positive(rows.astype(float) - 2 * window)
        raised = score > caution * np.maximum(DRIFT, WANDERING * earlier(wandering, window))
        raised &= np.abs(excess) > SEASONAL * earlier(swing, window)
        raised &= _change(values, window // 2) * np.sign(excess) > np.abs(excess) / 4
        found.raised[raised], found.size[raised] = True, moved[raised]
        found.start[raised] = np.flatnonzero(raised) - window
    return found


def _from_onset(found: _Finding, at: Floats, values: Floats, course: Floats) -> _Finding:
    """Each drift dated from the reading since which the movement stands out most."""
    for i in np.flatnonzero(found.raised).tolist():
        rows = np.arange(found.start[i], i)
        beyond = (values[i] - values[rows] - course[rows[0]] * (at[i] - at[rows])) ** 2
        onset = rows[np.argmax(beyond / (i - rows))]
        if found.raised[i - 1] and found.size[i - 1] * found.size[i] > 0:
            onset = found.start[i - 1] - 1
        found.start[i], found.size[i] = onset + 1, values[i] - values[onset]
    return found


def _accelerations(at: Floats, values: Floats, least: Floats, unusual: Mask) -> _Finding:
    """Three blocks of readings, each clearly faster than the last, at an unusual rate."""
    found = _Finding.none(len(at))
    bends = np.nan_to_num(np.abs(_change(_rate(at, values, 1), 1) * _change(at, 1)))
    scatter = np.maximum(MAD_TO_SD * recent_quantile(bends, 30, 0.5), least)
    for block in ACCELERATION_BLOCKS[::-1]:
        rate = _rate(at, values, block)
        first, second, last = (earlier(rate, k * block) * np.sign(rate) for k in (2, 1, 0))
        noise = scatter * np.sqrt(block / 2) / positive(_change(at, block))
        gaining = np.minimum(second - first, last - second) > ACCELERATION * noise
        fastest_yet = last >= np.fmax.accumulate(last)
        raised = gaining & (first > noise) & (last > SPEED_UP * first) & (unusual | fastest_yet)
        found.raised[raised], found.size[raised] = True, rate[raised]
        found.start[raised] = np.flatnonzero(raised) - 3 * block + 1
    found.start[:] = found.start[_run_starts(found.raised & np.r_[False, found.raised[:-1]])]
    return found


def _stuck(measured: Floats, copied: Mask) -> _Finding:
    start, chance = _repeats(measured)
    run = np.arange(len(measured)) - start
    raised = (run >= STUCK_REPEATS) & (chance**run < STUCK_CHANCE)
    return _Finding(raised | (copied & (run > 0)), run + 1.0, start)


def _copied(measured: Floats, at: Floats, by_point: list[Ints]) -> Mask:
    """The surveys in which every point repeats itself, as when yesterday's sheet is given again."""
    chances = np.full(len(at), np.nan)
    for rows in by_point:
        start, chance = _repeats(measured[rows])
        chances[rows[1:]] = np.where(start < np.arange(len(rows)), chance, np.inf)[1:]
    surveys = pd.Series(np.log(chances)).groupby(at)
    is_unlikely = surveys.transform("sum") < np.log(STUCK_CHANCE)
    return (is_unlikely & (surveys.transform("count") >= FEWEST_IN_SURVEY)).to_numpy()


def _repeats(measured: Floats) -> tuple[Ints, Floats]:
    """Where each run of equal readings began, and the chance of a repeat by the record before."""
    repeats = _change(measured, 1) == 0
    start, rows = _run_starts(repeats), np.arange(len(measured))
    seen = np.minimum(start, REPEAT_MEMORY)
    share = np.nan_to_num(fading_mean(np.where(rows > 0, repeats, np.nan), REPEAT_MEMORY))
    return start, (share[start] * seen + UNKNOWN_REPEATS) / (seen + 1)


def _is_news(alarm: Floats, size: Floats) -> Mask:
    is_news, told, last = alarm != "", 0.0, -np.inf
    for i in np.flatnonzero((alarm == "drift") | (alarm == "jump")).tolist():
        goes_on = alarm[i] == "drift" and i - last <= REMEMBERED and size[i] * told > 0
        is_news[i] = not goes_on or size[i] / told >= 2
        told, last = size[i] if is_news[i] else told, i
    return is_news


def _together(alarm: Floats, size: Floats, at: Floats, gap: Floats) -> Ints:
    """One survey takes hours: times count as one within half a day, or half the last gap."""
    others, near = np.zeros(len(at), np.int64), 0.499 * np.fmin(gap, 1)
    raised = np.flatnonzero(alarm != "")
    for alike in pd.Series(raised).groupby([alarm[raised], size[raised] > 0]).indices.values():
        rows = raised[alike]
        times = np.sort(at[rows])
        after = np.searchsorted(times, at[rows] + near[rows], side="right")
        others[rows] = after - np.searchsorted(times, at[rows] - near[rows]) - 1
    return others


def _run_starts(continues: Mask) -> Ints:
    """For each row, the last one up to it that does not continue the row before."""
    return np.maximum.accumulate(np.where(continues, 0, np.arange(len(continues))))


def _change(values: Floats, readings: int) -> Floats:
    return values - earlier(values, readings)


def _rate(at: Floats, values: Floats, readings: int) -> Floats:
    return _change(values, readings) / positive(_change(at, readings))


def _scatter(values: Floats, readings: int) -> Floats:
    """A rolling standard deviation, without the overhead that pandas has on each point."""
    sums, squares = (_change(np.nancumsum(each), readings) for each in (values, values**2))
    return np.sqrt(np.maximum(squares - sums**2 / readings, 0) / (readings - 1))
