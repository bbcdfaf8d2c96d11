"""Four tests of a point's readings: jump, drift, accelerating and stuck.

Each test works on all points at once, and judges a reading by those before it. See "Alarms" in
docs/methods/series.md.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from geoml.arrays import Floats, Ints, Mask
from geoml.scaling import MAD_TO_SD
from geoml.tracking.ledger import ALARMS

# The error that counts as a jump, in standard deviations. A forecast that knows no loads has large
# errors more often, so its threshold is higher.
JUMP, JUMP_WITH_BASELINE = 3.4, 3
DRIFT, DRIFT_WINDOWS = 3, (4, 8, 16, 32)  # standard deviations, over so many readings
LEAST_SWING = 0.9  # No point is assumed to wander less than this share of what a random walk would.
# To count as accelerating, each of three blocks of readings must be faster than the one before by
# ACCELERATION standard deviations, and the last must be SPEED_UP times as fast as the first.
ACCELERATION, SPEED_UP, ACCELERATION_BLOCKS = 2, 1.5, (2, 4, 8)
STUCK_CHANCE, STUCK_READINGS = 1e-4, 4
UNKNOWN_REPEATS = 0.8  # the chance of a repeated value at a point that has no record yet
GROWTH = 3  # a continuing alarm is raised again each time it has grown by this factor

# An interval implies a standard deviation. A point's latest errors may scale it within OWN_ERRORS,
# and the scatter of a survey within ROUGHNESS. In estimating that scatter, the intervals weigh as
# much as INTERVAL_WORTH points.
OWN_ERRORS, ROUGHNESS, INTERVAL_WORTH = (0.7, 1.5), (0.5, 2), 20
SURVEY = 5  # the fewest points, read at one time, that count as a survey

# What is usual at a point is measured over these numbers of readings, which are powers of two.
FEWEST, SHORT, MEDIUM, LONG = 4, 16, 32, 64
# The drift test looks back furthest: at earlier windows, their noise, and the jumps within that.
LOOK_BACK = LONG + 2 * max(DRIFT_WINDOWS) + SHORT + MEDIUM + 4


@dataclass(frozen=True)
class _Readings:
    """The readings of all points, point after point, each in order of time."""

    row: Ints  # its position in the record
    point: Ints
    survey: Ints  # equal for readings that were taken at the same time
    day: Floats
    measured: Floats
    value: Floats  # the measurement less its baseline

    @classmethod
    def of(cls, record: pd.DataFrame) -> Self:
        day, measured, baseline = (
            record[name].to_numpy(float) for name in ("place", "measured", "baseline")
        )
        value = measured - baseline if np.isfinite(baseline).any() else measured
        point = pd.factorize(np.asarray(record["point"]))[0]
        survey, days = pd.factorize(day, sort=True)
        rows = np.argsort(point * len(days) + survey, kind="stable")
        rows = rows[np.isfinite(measured[rows])]
        return cls(rows, *(each[rows] for each in (point, survey, day, measured, value)))

    @cached_property
    def rank(self) -> Ints:
        """How many readings of its point come before each."""
        counts = np.bincount(self.point)
        return np.arange(len(self.point)) - (np.cumsum(counts) - counts)[self.point]

    def errors(self, record: pd.DataFrame, level: float) -> tuple[Floats, Floats]:
        """Each reading's error, and the standard deviation that its interval gives on that side."""
        predicted, lower, upper = (
            record[name].to_numpy(float)[self.row] for name in ("predicted", "lower", "upper")
        )
        half_width = np.where(self.measured > predicted, upper - predicted, predicted - lower)
        return self.measured - predicted, half_width / NormalDist().inv_cdf(0.5 + level / 2)

    def take(self, kept: Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[kept] for field in fields(self)))

    def earlier(self, values: Floats, count: int = 1, blank: float = np.nan) -> Floats:
        """For each reading, the value so many readings before it at the same point."""
        shifted = np.roll(values, count)
        shifted[self.rank < count] = blank
        return shifted

    def change(self, values: Floats, count: int = 1) -> Floats:
        return values - self.earlier(values, count)

    def over(self, count: int, combine: np.ufunc, values: Floats, blank: float = np.nan) -> Floats:
        """Combine each point's last `count` values, a power of two, by doubling the window.

        Unlike a running total, this leaves no rounding error from values outside the window.
        """
        for doubling in range(count.bit_length() - 1):
            values = combine(values, self.earlier(values, 2**doubling, blank))
        return values

    def mean(self, count: int, values: Floats) -> Floats:
        """The mean of the known values among each point's last `count`; NaN if they are few."""
        is_known = np.isfinite(values)
        total = self.over(count, np.add, np.where(is_known, values, 0), 0)
        known = self.over(count, np.add, is_known.astype(np.uint8), 0)
        return np.where(known >= FEWEST, total / known, np.nan)

    def deviation(self, count: int, values: Floats) -> Floats:
        """A standard deviation, estimated from the mean size of the last `count` values."""
        return np.sqrt(np.pi / 2) * self.mean(count, np.abs(values))

    def found(self, alarm: str, rows: Ints, size: Floats, first: Ints) -> pd.DataFrame:
        """Build a table of alarms at `rows`. Each alarm began at its reading in `first`."""
        columns = {"alarm": alarm, "size": size, "since": self.day[first], "place": self.day[rows]}
        return pd.DataFrame(columns | {"outcome": ""}, self.row[rows])


@np.errstate(divide="ignore", invalid="ignore")
def find_alarms(record: pd.DataFrame, level: float, changed: float = -np.inf) -> pd.DataFrame:
    """The alarm, if any, that each reading of one target raises.

    `record` is the whole history, in any order: `point`, `place` (the day), `measured`, and the
    `predicted`, `lower` and `upper` that a model gave beforehand at the coverage `level`. Drift and
    acceleration are sought in the readings less their `baseline`, such as a dam's response to its
    loads; it is blank if there is none.

    The result has the record's index, and these columns:

        alarm       "", jump, drift, accelerating or stuck, from no later reading than its own
        raised      whether it is news, and not an earlier alarm that goes on
        size        the movement; if accelerating, the latest rate; if stuck, the equal readings
        since       the day when it began
        outcome     of a jump: unconfirmed, until the next reading shows a spike or a step
        together    how many other points raised the same alarm, the same way, at that time

    If nothing has `changed` before some day, the record must hold these columns as they were last
    found. Only the later readings are then tested, and the result leaves out the earlier ones that
    have no alarm.
    """
    readings = _Readings.of(record)
    # Each point's last reading before the change is tested again, since the next gives its outcome.
    unchanged = np.bincount(readings.point, readings.day < changed)[readings.point]
    is_tested, is_needed = (readings.rank >= unchanged - 1 - more for more in (0, LOOK_BACK))
    is_redone = np.ones(len(record), bool)
    is_redone[readings.row] = is_tested

    found = pd.concat([_movements(record, level, readings, is_needed), _stuck(readings)])
    found = found[is_redone[found.index] & ~found.index.duplicated(keep="last")]
    if not is_redone.all():
        kept = np.flatnonzero(~is_redone & record["size"].notna())
        found = pd.concat([found, record[found.columns].iloc[kept].set_axis(kept)])
    found = _joined_to_earlier(found, readings)
    rows = found.index.union(pd.Index(np.flatnonzero(is_redone)))
    columns = {name: found[name].reindex(rows, fill_value=none) for name, none in ALARMS.items()}
    return pd.DataFrame(columns).astype({"alarm": str, "outcome": str}).set_axis(record.index[rows])


def excess(checks: pd.DataFrame) -> Floats:
    """How far each measurement lies outside its interval; NaN without both."""
    measured, lower, upper = checks[["measured", "lower", "upper"]].to_numpy(float).T
    return np.maximum(lower - measured, measured - upper) - 1e-9 * np.abs(measured)


def far_outside(checks: pd.DataFrame, classes: bool) -> Mask:
    """Mark the measurements that miss their interval by over half its width, or over one class."""
    return excess(checks) > (1 if classes else (checks["upper"] - checks["lower"]).to_numpy() / 2)


def _movements(
    record: pd.DataFrame, level: float, readings: _Readings, is_needed: Mask
) -> pd.DataFrame:
    """Drifts, jumps and accelerations. Where a reading has several, the last one listed counts."""
    # A survey is judged with all of its points, also those whose own alarms are not needed.
    in_surveys = (np.bincount(readings.survey, is_needed) > 0)[readings.survey]
    readings, is_needed = readings.take(in_surveys), is_needed[in_surveys]
    error, sd = readings.errors(record, level)
    own_error = _less_survey_error(readings.survey, error, sd)[is_needed]
    readings, error, sd = readings.take(is_needed), error[is_needed], sd[is_needed]
    least = _least_deviation(readings)
    threshold = JUMP_WITH_BASELINE if record["baseline"].notna().any() else JUMP
    is_far = own_error * np.sign(error) > threshold * _own_deviation(readings, own_error, sd)
    jumps, steady = _jumps(readings, error, is_far & (np.abs(error) > JUMP * least))
    is_new = (jumps["alarm"] == "drift") | (jumps["since"] == jumps["place"])
    found = pd.concat([jumps[~is_new], _drifts(readings, steady, least), jumps[is_new]])
    is_unusual = np.isin(readings.row, found.index)
    return pd.concat([found, *_accelerations(readings, steady, least, is_unusual)])


def _less_survey_error(survey: Ints, error: Floats, sd: Floats) -> Floats:
    """Remove from each error the part that the whole survey shares.

    When all points are a little off together, it is usually survey error, so up to one deviation
    of that is taken out. Errors also count for less in a rough survey, and more in a careful one.
    """
    scores = pd.Series(error / np.where(sd > 0, sd, np.nan))
    count = np.bincount(survey, scores.notna())[survey]
    common = scores.groupby(survey).transform("median")
    scatter = MAD_TO_SD * (scores - common).abs().groupby(survey).transform("median")
    roughness = np.sqrt((count * scatter**2 + INTERVAL_WORTH) / (count + INTERVAL_WORTH))
    own_error = (error - common.clip(-1, 1) * sd) / np.clip(roughness, *ROUGHNESS)
    return np.where(count >= SURVEY, own_error, error)


def _least_deviation(readings: _Readings) -> Floats:
    """A floor for the standard deviation, so that a change in the last digit raises no alarm.

    A repeated value shows that readings are rounded. The smallest change is then the last digit.
    """
    change = np.abs(readings.change(readings.measured))
    digit = readings.over(MEDIUM, np.fmin, np.where(change > 0, change, np.nan))
    is_rounded = readings.over(MEDIUM, np.fmin, change) == 0
    return np.nan_to_num(readings.earlier(digit * is_rounded)) / 2 + 1e-7 * abs(readings.measured)


def _own_deviation(readings: _Readings, error: Floats, sd: Floats) -> Floats:
    """The deviation of the point's latest errors, kept near the one that its interval implies."""
    # A misreading must not hide the next jump, so no error counts for more than 5 deviations.
    latest = readings.earlier(readings.mean(MEDIUM, error.clip(-5 * sd, 5 * sd) ** 2)) ** 0.5
    return sd * np.nan_to_num(latest / sd, nan=1).clip(*OWN_ERRORS)


def _jumps(readings: _Readings, error: Floats, is_far: Mask) -> tuple[pd.DataFrame, Floats]:
    """Find jumps, and drifts that start at a jump. Also return the changes with jumps removed."""
    change = readings.change(readings.value)
    gap, rate, far = readings.change(readings.day), np.zeros(len(error)), np.flatnonzero(is_far)
    before = far[:, None] - np.minimum(np.arange(1, 6), readings.rank[far, None])
    rate[far] = np.median(np.nan_to_num(change[before] / gap[before]), axis=1)
    expected = readings.earlier(rate) * gap  # had the point kept its rate from before the jump
    # The movement since a large error at the reading before, as a share of that error. At -1 the
    # point has come all the way back.
    onward = (change - expected) / readings.earlier(np.where(is_far, error, np.nan))
    is_back, moves_on = np.abs(onward + 1) < 0.5, (onward > 0.5) & (onward < JUMP)
    is_jump = is_far & ~is_back & ~moves_on
    # A model that does not follow a step shows its error again at the next reading.
    is_again = (np.abs(onward) <= 0.5) & (error * readings.earlier(error) > 0)

    rows, is_last = np.flatnonzero(is_jump), np.roll(readings.rank == 0, -1)
    cases = [is_last[rows], np.roll(onward, -1)[rows] < -0.5]
    jumps = readings.found("jump", rows, error[rows], rows - is_again[rows])
    found = [jumps.assign(outcome=np.select(cases, ["unconfirmed", "spike"], "step"))]
    # While readings move on from a jump, that is a drift, though too short for the drift test.
    start = np.flatnonzero(moves_on) - 1
    for age in range(1, min(DRIFT_WINDOWS)):
        start = start[~is_last[start + age - 1]]
        start = start[(change[start + age] - expected[start + 1]) / error[start] > 0.5]
        size = error[start] + readings.value[start + age] - readings.value[start]
        found.insert(0, readings.found("drift", start + age, size, start))
    jumped = np.where(is_jump & ~is_again, error, 0)
    return pd.concat(found), change - jumped + is_back * readings.earlier(jumped)


def _drifts(readings: _Readings, steady: Floats, least: Floats) -> pd.DataFrame:
    """Find continuing movement that is faster than the point's earlier trend, or opposite to it."""
    gap = readings.change(readings.day)
    course = readings.mean(SHORT, steady) / readings.mean(SHORT, gap)
    usual, found = np.maximum(readings.deviation(SHORT, steady), least), []
    moved, squares = (readings.over(2, np.add, each) for each in (steady, steady**2))
    for window in DRIFT_WINDOWS:  # each is twice the one before
        latest, half = moved, window // 2
        moved, squares = (each + readings.earlier(each, half) for each in (moved, squares))
        rate = readings.earlier(course, window)
        beyond = _beyond(moved, rate * readings.change(readings.day, window))
        # Readings that have become rougher wander further, and that is no drift.
        variance = (squares - moved**2 / window) / (window - 1)
        variance = np.maximum(variance, readings.earlier(usual, window) ** 2)
        score = np.abs(beyond) / np.sqrt(window * variance)
        # A point that often swings further than a random walk, as with the seasons, needs more.
        # One large movement counts for only so much, so that it does not hide the next.
        swing = readings.earlier(readings.mean(LONG, score.clip(0, 4 * DRIFT) ** 2), window) ** 0.5
        goes_on = latest / beyond > 1 / 4
        rows = np.flatnonzero(goes_on & (score > DRIFT * np.maximum(swing, LEAST_SWING)))

        # The drift is dated from the reading since which it stands out most.
        back = rows[:, None] - np.arange(window)
        sizes, days = steady[back].cumsum(axis=1), gap[back].cumsum(axis=1)
        clarity = _beyond(sizes, rate[rows, None] * days) / np.sqrt(np.arange(window) + 1)
        age = np.argmax(clarity * np.sign(beyond[rows, None]), axis=1)
        found.append(readings.found("drift", rows, sizes[np.arange(len(rows)), age], rows - age))
    return pd.concat(found)


def _beyond(moved: Floats, expected: Floats) -> Floats:
    """The movement beyond the expected one, or against it. Slowing down counts as none."""
    return moved - moved.clip(np.minimum(expected, 0), np.maximum(expected, 0))


def _accelerations(
    readings: _Readings, steady: Floats, least: Floats, is_unusual: Mask
) -> list[pd.DataFrame]:
    """Three blocks of readings, each clearly faster than the one before.

    The point must also jump or drift, or be at its fastest for a long time.
    """
    gap, found = readings.change(readings.day), []
    scatter = np.maximum(readings.deviation(MEDIUM, readings.change(steady / gap) * gap), least)
    for block in reversed(ACCELERATION_BLOCKS):
        days = readings.change(readings.day, block)
        rate = readings.change(readings.value, block) / days
        first, second = (readings.earlier(rate, k * block) * np.sign(rate) for k in (2, 1))
        last, noise = np.abs(rate), scatter * np.sqrt(block / 2) / days
        is_gaining = np.minimum(second - first, last - second) > ACCELERATION * noise
        is_gaining &= (first > noise) & (last > SPEED_UP * first)
        is_fastest = last >= readings.over(LONG, np.fmax, last)
        rows = np.flatnonzero(is_gaining & (is_unusual | is_fastest))
        found.append(readings.found("accelerating", rows, rate[rows], rows - 3 * block + 1))
    return found


def _stuck(readings: _Readings) -> pd.DataFrame:
    """Runs of equal readings that are unlikely, given how often the point repeated itself before.

    So is a survey in which every point repeats itself, as when yesterday's sheet is given again.
    """
    repeats = readings.change(readings.measured) == 0
    rows = np.flatnonzero(repeats)
    first = np.maximum.accumulate(np.where(repeats, 0, np.arange(len(repeats))))[rows]
    seen, total = np.minimum(readings.rank[first], MEDIUM), np.cumsum(repeats)
    chance = (total[first] - total[first - seen] + UNKNOWN_REPEATS) / (seen + 1)
    count, survey = rows - first + 1, readings.survey[rows]
    is_stuck = (count >= STUCK_READINGS) & (chance ** (count - 1) < STUCK_CHANCE)
    points = np.bincount(readings.survey, readings.rank > 0)[survey]
    is_copied = (np.bincount(survey)[survey] == points) & (points >= SURVEY)
    is_stuck |= is_copied & (np.bincount(survey, np.log(chance))[survey] < np.log(STUCK_CHANCE))
    return readings.found("stuck", rows[is_stuck], count[is_stuck].astype(float), first[is_stuck])


def _joined_to_earlier(found: pd.DataFrame, readings: _Readings) -> pd.DataFrame:
    """Join each alarm to the earlier one that it continues, and mark which are newly raised.

    It continues the point's last alarm of that kind and direction if it had begun by then.
    """
    at = np.flatnonzero(np.isin(readings.row, found.index, kind="table"))
    own = {"point": readings.point, "value": readings.value, "gap": readings.change(readings.day)}
    found = found.loc[readings.row[at]].assign(**{name: each[at] for name, each in own.items()})
    found["side"] = np.sign(found["size"])
    alike = found.groupby(["point", "side", "alarm"]).ngroup()
    begins = ~(found["since"] <= found["place"].groupby(alike).shift())
    event = found.index.to_series().where(begins).groupby(alike).ffill().astype(int)
    first = found.loc[event].set_axis(found.index)

    moved, is_drift = first["size"] + found["value"] - first["value"], found["alarm"] == "drift"
    size = found["size"].mask(is_drift & ~begins & (moved / found["size"] > 1), moved)
    stage = np.floor(np.log(size / first["size"]) / np.log(GROWTH)).groupby(event).cummax()
    has_grown = stage.groupby(event).diff() > 0
    # A drift is not raised once the same movement has been reported as accelerating.
    sped_up = found["place"].where(found["alarm"] == "accelerating")
    is_told = is_drift & (
        first["since"] <= sped_up.groupby([found["point"], found["side"]]).ffill()
    )
    raised = (begins | has_grown) & ~is_told
    return found.assign(size=size, since=first["since"], raised=raised, together=_together(found))


def _together(found: pd.DataFrame) -> Ints:
    """Count the other points that have the same alarm, in the same direction, at the same time.

    A survey takes hours, so times within half a day, or half the last gap, count as the same.
    """
    day, near = found["place"].to_numpy(), 0.499 * np.fmin(found["gap"].to_numpy(), 1)
    others = np.zeros(len(found), np.int64)
    for rows in found.groupby(["alarm", "side"]).indices.values():
        days = np.sort(day[rows])
        after = np.searchsorted(days, day[rows] + near[rows], side="right")
        others[rows] = after - np.searchsorted(days, day[rows] - near[rows]) - 1
    return others
