"""For `geoml init`: finding a table's times and points, and whether its rows are readings."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
import pandas as pd

from geoml.data.dataset import as_days
from geoml.data.positions import is_chainage
from geoml.data.profile import is_named_like_id
from geoml.messages import InputError
from geoml.reading.cells import is_date
from geoml.reading.column import Column
from geoml.reading.table import Table
from geoml.reading.times import YEARS, read_times
from geoml.reading.units import days_in, split_unit

MANY_INPUTS = 5  # more than a monitoring point usually has causes
FEWEST_READINGS = 4  # of a point
EXPLAINED = 0.25  # the share of a target's variance from which other columns count as its causes
CLOSELY = 0.4  # readings follow closely if their mean square step is this share of the variance
SET_LEVELS = 3  # rows at each value, on average, of an input that is set by design
SLIPS = 0.05  # the share of rows that may repeat a time by mistake
_UNIT = "(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year)s?"
_TIME = re.compile(
    rf"(?:(?:elapsed|unix|epoch|decimal|year)[ _./-]?)?(?:date|time(?:[ _]?stamp)?|t|ts|{_UNIT})"
    rf"(?:[ _](?:elapsed|utc|ms|[shd]|{_UNIT}))?|datetime|unix|epoch|elapsed"
    r"|.*(?:日期|天数|时间戳)|(?:[观监]测|测量|累计|经过)?(?:时间|历时|年[份度月]?|月[份数]?|小时数?)",
    re.I,
)
_CALENDAR = ["year|yr|年份?", "month|mon|月份?", "day|日", "hour|hr|时|小时", "minute|min|分钟?"]
HOLE = re.compile(
    r"(?:(?:bore|drill)[ _-]?hole|boring|hole|bh|(?:test|trial)[ _]?pit"
    r"|钻孔|勘探[孔点]|探[井坑]|孔)"
    r"[ _.-]?(?:id|no\.?|number|name|#|编?号|名称?)?",
    re.I,
)
KIND = re.compile(
    r"(?:(?:instrument|sensor|point)[ _]?)?(?:kind|type)|(?:测点|仪器|监测)?类[型别]|监测项目", re.I
)
_BOOKKEEPING = re.compile(r"change|rate|initial|previous|^no\b|[本上]次|速率|初始|序号", re.I)
_DEPTH = re.compile(r"depth|elevation|elev\.?|.{0,4}(?:深度|孔深|埋深)|标高", re.I)
# A direction in which a surveyed mark moves, as in `East (mm)`, `dU`, `ΔX` or `北向位移`.
_COMPONENT = re.compile(
    r"(?:d|δ|delta)?[ _]?(?:[enuhxyz]|east(?:ing)?|north(?:ing)?|up|height|vertical"
    r"|lat(?:itude)?|lon(?:gitude)?)(?:[ _](?:disp\w*|offset))?"
    r"|(?:[东北天xyzenuh]方?向|[xyzenuh]坐标|垂直|高程)(?:累计)?(?:位移|变化量?)?",
    re.I,
)
_POINT = re.compile(
    r"(?:\w+[ _-])?(?:point|station|sensor|marker|gauge|plate|section|instrument|piezometer"
    r"|tube|inclinometer)"
    r"(?:[ _.-]?(?:id|no\.?|number|name|#))?|.*(?:测点|点号|点名|断面|测线)(?:编?号|名称|里程)?",
    re.I,
)


def time_columns(columns: Sequence[Column]) -> tuple[str, ...]:
    """The column, or columns, that give each row's time; none if there is no time."""
    fields = [next((c for c in columns if re.fullmatch(f, c.name, re.I)), None) for f in _CALENDAR]
    times_of_day = [column for column in columns if _is_time_of_day(column)]
    dates = [c for c in columns if _holds_dates(c) and not _is_time_of_day(c)]
    if fields[0] and fields[1] and not dates:
        calendar = [field for field in fields[: [*fields, None].index(None)] if field]
        return tuple(column.name for column in (calendar + times_of_day[: len(calendar) == 3]))
    for date in dates:
        for clock in [*times_of_day, *filter(_counts_hours, columns)]:
            if _count_distinct([date, clock]) > max(2, _count_distinct([date])):
                return date.name, clock.name
        if _count_distinct([date]) > 2 or _is_first_days(date, columns):
            return (date.name,)
    return tuple(column.name for column in filter(_counts_time, columns))[:1]


def name_pattern(name: str) -> str:
    """A name with its numbers masked, so that P1 and P12 give the same text."""
    return re.sub(r"\d+", "0", name)


def wide_points(columns: Sequence[Column]) -> list[str]:
    """The largest family of columns whose names differ only in their digits, as P1 and P2 do."""
    families = defaultdict(list)
    for column in columns:
        if column.kind == "number":
            families[name_pattern(column.name)].append(column.name)
    return max((names for names in families.values() if names[1:]), key=len, default=[])


def components(columns: Sequence[Column]) -> list[str]:
    """The three directions of a surveyed mark, as GNSS gives them; none if there are fewer."""
    numbers = [column.name for column in columns if column.kind == "number"]
    numbers = [name for name in numbers if name not in "xyzhenu"]  # these may be anything
    found = [name for name in numbers if _COMPONENT.fullmatch(split_unit(name)[0])]
    return found if len(found) >= 3 else []


@dataclass(frozen=True)
class Timeline:
    """Each row's day and point, in order of time. Rows without a time are not in it."""

    days: pd.Series
    points: pd.Series
    point_columns: tuple[str, ...]

    @classmethod
    def of(
        cls, table: Table, time: Sequence[str], point: Sequence[str], depth: Sequence[Column] = ()
    ) -> "Timeline":
        """The timeline of a table whose point columns are known. By default a file is a point."""
        points = _joined([table[name] for name in point]) if point else pd.Series(table.labels)
        points = points + "/" + depth[0].labels().fillna("") if depth else points
        days = pd.Series(as_days(read_times(table, time, points).values)).dropna()
        days = days.sort_values(kind="stable")
        return cls(days, points[days.index], tuple(point))

    @classmethod
    def find(
        cls,
        table: Table,
        time: Sequence[str],
        others: Sequence[Column],
        depth: Sequence[Column] = (),
    ) -> "Timeline":
        """Find the fewest columns of labels that leave each point one row at each time."""
        # On a site's first days, no name has yet recurred often.
        fewest = min(FEWEST_READINGS, _count_distinct([table[name] for name in time]))
        labels = [column for column in others if _could_name_points(column, fewest)]
        named = _without_redundant([column for column in labels if _names_points(column)])
        spare = [column for column in labels if not _names_points(column)]
        texts = [column for column in spare if column.kind == "text" or is_depth(column)]
        holes = [column for column in others if HOLE.fullmatch(column.name)]
        stamps = [*(table[name] for name in time), *depth]
        read = _count_distinct([*stamps, *named])  # a few profiles among many points are no slips
        depths = [column for column in others if named and is_depth(column)]
        named += [c for c in depths if _count_distinct([*stamps, *named, c]) > read + 1][:1]
        # Only its place shows whether 2015.1 is January or October, so it may stand twice.
        slips = 0.1 if stamps[0].has_fractions else SLIPS
        for more in chain([()], combinations(spare, 1), combinations(texts[:8], 2)):
            point = [*named, *more]
            if any(map(is_depth, point)):  # one depth in two boreholes is not one point
                point += [hole for hole in holes if hole.labels().nunique() > 1]
            keys = _joined([*stamps, *point]) if point else _joined(stamps) + table.labels
            enough = not point or _count_distinct(point) <= len(keys) / fewest
            if enough and not _repeats(keys.dropna(), slips):
                in_order = [name for name in table.columns if name in {c.name for c in point}]
                return cls.of(table, time, in_order, depth)
        return cls.of(table, time, (), depth)

    def repeats(self) -> bool:
        """Whether rows share a point and a time more often than by a slip."""
        return _repeats(pd.concat([self.days, self.points], axis=1), SLIPS)

    def is_series(self, target: Column, inputs: Sequence[Column], has_ids: bool) -> bool:
        """Whether the rows are readings of points, and not cases that happen to have a date.

        Readings follow their last value; the more inputs there are, the closer they must follow.
        A noisy point does not, but it is read at a steady pace and no other column explains it.
        """
        if target.kind != "number":
            return False
        values = self._values(target).dropna()
        spread = (values - values.groupby(self.points).transform("mean")).var()
        jumps = (self._changes(values) ** 2).mean()  # twice the spread, for independent cases
        if len(inputs) < MANY_INPUTS:
            # Tests listed mix by mix follow each other too, but their design explains more.
            designed = [c for c in inputs if c.labels().nunique() <= len(values) / SET_LEVELS]
            left = max(CLOSELY, 1 - _explained(values, designed)) if designed else 1
            follows = not inputs or self.points.nunique() > 1 or jumps < left * spread
        else:
            follows = jumps < CLOSELY * spread and not has_ids
        if follows or has_ids:
            return bool(follows)
        steps = self._changes(self.days).dropna()
        steady = np.isclose(steps, steps.median(), rtol=0.125).mean() > 0.8
        return bool(steady and _explained(values, inputs) < EXPLAINED)

    def restates(self, column: Column, target: Column) -> bool:
        """Whether a column is only the target's change, or rate, since the last reading."""
        if column.kind != "number" or target.kind != "number":
            return False
        change = self._changes(self._values(target).dropna())
        rate = change / self._changes(self.days).replace(0, np.nan)
        values = self._values(column)
        return any(_equal(values.abs(), own.abs()) for own in (change, rate))

    def _values(self, column: Column) -> pd.Series:
        return column.numbers()[self.days.index]

    def _changes(self, values: pd.Series) -> pd.Series:
        return values.groupby(self.points).diff()


def _is_first_days(date: Column, columns: Sequence[Column]) -> bool:
    """Whether a site has only just begun: one or two dates, and a row a date or a named point."""
    named = any(_POINT.fullmatch(c.name) and c.kind == "text" for c in columns)
    has_inputs = any(
        c.kind == "number" and not (is_depth(c) or _BOOKKEEPING.search(c.name)) for c in columns
    )
    return date.kind == "time" and (len(date.cells) <= 2 or (named and not has_inputs))


def _holds_dates(column: Column) -> bool:
    """Dates, also as numbers such as 20240301, unless those are named as ids."""
    if column.kind != "number" or is_named_like_id(column.name):
        return column.kind == "time"
    return all(is_date(cell) for cell in column.cells[:50] if cell != "") and any(column.cells[:50])


def _is_time_of_day(column: Column) -> bool:
    clocks = (
        column.labels().dropna()[:50].str.match(r"(?:1899-12-3[01] |[上下]午 ?)?\d\d?[:：]\d\d")
    )
    return column.name.lower() == "hhmmss" or bool(clocks.mean() > 0.5)


def _counts_hours(column: Column) -> bool:
    return bool(re.fullmatch(r"hour|hr|time|时[间刻]?|小时", column.name, re.I)) and bool(
        pd.Series(column.as_written).dropna().between(0, 24).mean() == 1
    )


def _counts_time(column: Column) -> bool:
    """Whether a column of numbers is named as a time, and runs on down the file."""
    quantity, unit = split_unit(column.name)
    if column.kind != "number" or not _TIME.fullmatch(quantity):
        return False
    if quantity in "tT" and not days_in(unit or ""):  # a temperature, or a thickness
        return False
    try:
        values = column.numbers().dropna()
    except InputError:
        return True  # so that the faulty cell is named
    steps = values.diff().dropna()
    if values.min() >= YEARS[0] and steps.median() < 0:  # the newest may stand first
        steps = -steps
    return bool((steps >= 0).mean() > 0.8 and (steps > 0).mean() > 0.02)


def _names_points(column: Column) -> bool:
    return bool(_POINT.fullmatch(column.name)) or is_chainage(column)


def is_depth(column: Column) -> bool:
    return bool(_DEPTH.fullmatch(split_unit(column.name)[0]))


def _point_labels(column: Column) -> pd.Series:
    """A point named only on its first row is found too, so that its blanks are refused."""
    if is_depth(column):  # only a site's profiles have one
        return column.labels().fillna("")
    return column.labels().ffill() if _POINT.fullmatch(column.name) else column.labels()


def _could_name_points(column: Column, fewest: int) -> bool:
    """Whether a column's labels each recur, as a point's name or an inclinometer's depth does."""
    if (column.has_fractions and not is_depth(column)) or column.kind == "time":
        return False
    labels = _point_labels(column)
    return not labels.hasnans and 1 < labels.nunique() <= len(labels) / fewest


def _without_redundant(columns: list[Column]) -> list[Column]:
    """Drop columns that tell no more points apart, as a section beside unique gauge names."""
    for column in columns[::-1]:
        rest = [other for other in columns if other is not column]
        if rest and _count_distinct(rest) == _count_distinct(columns):
            columns = rest
    return columns


def _joined(columns: Sequence[Column]) -> pd.Series:
    first, *rest = map(_point_labels, columns)
    return first.str.cat(rest, sep="/") if rest else first


def _count_distinct(columns: Sequence[Column]) -> int:
    return _joined(columns).nunique()


def _repeats(keys: pd.Series | pd.DataFrame, slips: float) -> bool:
    return bool(keys.duplicated().sum() > max(1, slips * len(keys)))


def _equal(one: pd.Series, other: pd.Series) -> bool:
    """Whether two columns are equal but for rounding. A true cause is never so close."""
    errors = (one - other).abs().dropna()
    return len(errors) > 3 and bool(errors.sum() < 0.1 * other[errors.index].sum())


def _explained(values: pd.Series, inputs: Sequence[Column]) -> float:
    """The adjusted R2 of a straight line through the ranks; 1 if the rows are too few to tell."""
    typed = {c.name: c.numbers().rank() if c.kind == "number" else c.labels() for c in inputs}
    X = pd.get_dummies(pd.DataFrame(typed).loc[values.index], drop_first=True, dtype=float)
    X, y = (X - X.mean()).fillna(0).to_numpy(), (values.rank() - (len(values) + 1) / 2).to_numpy()
    if (spare := len(y) - X.shape[1] - 1) < len(y) / 2 or not y.any():
        return 1.0
    errors = y - X @ np.linalg.lstsq(X, y, rcond=None)[0]
    return float(1 - (errors @ errors / spare) / y.var(ddof=1))
