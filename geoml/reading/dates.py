"""Dates as people write them.

pandas reads the days, in one order of day, month and year for a whole column. dateutil reads the
times of day, and the time zone database gives the meaning of names such as CEST.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cache, partial
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
from dateutil import parser, tz

from geoml.arrays import Mask
from geoml.reading.cells import CLOCK, Cell, is_gap, plain

# A date is compared with these once its marks are hyphens and a month's name has three letters.
_UNMISTAKABLE = ["%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%b-%d-%Y", "%Y-%b-%d", "%d-%b-%y", "%b-%d-%y"]
_MONTHLY = ["%Y-%m", "%m-%Y", "%b-%Y", "%Y"]
_ORDERS = ["%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d"]
SUMMER_TIME = timedelta(hours=1)
PLANNED_YEARS = 20  # how far ahead new rows, such as planned loads, may be dated


class _ClockWords(parser.parserinfo):
    AMPM = [("am", "a", "上午"), ("pm", "p", "下午")]  # noqa: RUF012
    HMS = [("h", "时"), ("m", "分"), ("s", "秒")]  # noqa: RUF012


_WORDS = _ClockWords()
_NO_DAY = datetime(1000, 1, 31)
Zone = timedelta | str  # an offset from UTC, or a name such as CEST


@dataclass(frozen=True)
class Dates:
    values: pd.Series  # NaT for gaps and for faulty cells
    formats: list[str]  # more than one, if they fit equally well and give different dates
    zone: timedelta | None  # ahead of UTC; the values are the times on a clock in that zone
    zoned: Mask  # the cells that name a zone


def read_dates(
    cells: Sequence[Cell],
    date_format: str | None,
    zone: timedelta | None = None,
    usual_order: str | None = None,
    may_be_planned: bool = False,
) -> Dates:
    """Read a column of dates. `usual_order` settles day and month where the cells do not."""
    texts = pd.Index([cell for cell in dict.fromkeys(cells) if _is_written(cell)], dtype=object)
    written = [plain(f"{text:.0f}" if isinstance(text, float) else text) for text in texts]
    hyphenated, read_clock = cache(_hyphenated), cache(_read_clock)  # a logger repeats both
    pieces = [[*CLOCK.split(text, maxsplit=1), None, "0:00"] for text in written]
    days = pd.Series([hyphenated(day) for day, *_ in pieces], dtype=object)
    clocks = [read_clock(clock, half) for _, half, clock, *_ in pieces]
    parsed, formats = _parse_days(days, date_format, usual_order, may_be_planned)

    # One zone for all, so that summer time neither repeats nor skips an hour.
    offsets = _offsets([name for _, name in clocks if name is not None], zone)
    zone = next(iter(offsets.values()), None) if zone is None else zone
    shifts: dict[Zone | None, timedelta] = {
        name: (zone or timedelta()) - offset for name, offset in offsets.items()
    }
    parsed += pd.to_timedelta([since + shifts.get(name, timedelta()) for since, name in clocks])
    if date_format:
        parsed = parsed.fillna(_parse(pd.Series(written, dtype=object), date_format))
    known = dict(zip(texts, parsed.dt.round("us").dt.to_pydatetime(), strict=True))
    values = [cell if isinstance(cell, datetime) else known.get(cell) for cell in cells]
    zoned = {text for text, (_, name) in zip(texts, clocks, strict=True) if name in offsets}
    is_zoned = np.array([cell in zoned for cell in cells], bool)
    return Dates(pd.Series(values, dtype="datetime64[us]"), formats, zone, is_zoned)


def time_of_day(text: str) -> timedelta | None:
    """Read a time without a zone, such as 18:30, 6:30 PM or 18时, alone or after a date."""
    clock = CLOCK.search(f" {text}")
    since, zone = _read_clock(clock[2], clock[1]) if clock else (None, None)
    return since if zone is None else None


def _is_written(cell: Cell) -> bool:
    return not isinstance(cell, datetime) and not is_gap(cell)


def _parse_days(
    days: pd.Series, date_format: str | None, usual_order: str | None, may_be_planned: bool
) -> tuple[pd.Series, list[str]]:
    """Return the days, and the orders of day, month and year that fit them best."""
    parse = partial(_parse, years_ahead=PLANNED_YEARS if may_be_planned else 1)
    parsed = pd.Series(pd.NaT, days.index, "datetime64[us]")
    if date_format:
        fields = re.findall("%.", re.split("%[HI]", date_format)[0].replace("%B", "%b"))
        parsed = parse(days, "-".join(fields)).fillna(parse(days, "".join(fields)))
    for form in _UNMISTAKABLE:
        parsed = parsed.fillna(parse(days[parsed.isna()], form))
    rest = days[parsed.isna()]
    if rest.empty or date_format:
        return parsed, []
    forms = _ORDERS if parsed.notna().any() else _ORDERS + _MONTHLY
    readings = {form: parse(rest, form) for form in forms}
    best = max(readings.values(), key=pd.Series.count)
    rivals = [form for form, found in readings.items() if found.count() == best.count() > 0]
    if usual_order in rivals:
        return parsed.fillna(readings[usual_order]), [usual_order]
    differ = any(not readings[form].equals(best) for form in rivals)
    return parsed.fillna(best), rivals if differ else rivals[:1]


def _parse(texts: pd.Series, form: str, years_ahead: int = 1) -> pd.Series:
    if form == "%Y%m%d":  # or pandas would take 202011 for the first of January
        texts = texts.where(texts.str.len() == 8)
    parsed = pd.to_datetime(texts, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    # No measurement lies in the future, so 15-Jan-62 is in 1962.
    if "%y" in form and parsed.dt.year.max() > datetime.now().year + years_ahead:
        parsed = parsed.mask(parsed > datetime.now(), parsed - pd.DateOffset(years=100))
    return parsed.where(parsed.dt.year.between(1800, 2200)).astype("datetime64[us]")


def _hyphenated(day: str) -> str:
    """Write `Friday, March 1st, 2024` as `Mar-1-2024`, and `01MAR2024` as `01-MAR-2024`."""
    words = re.findall(r"\d+|[^\d\-/., 年月日]+", day)
    kept = (word for word in words if not _WORDS.jump(word) and _WORDS.weekday(word) is None)
    return "-".join(word[:3] if word.isalpha() else word for word in kept)


def _read_clock(text: str, half: str | None) -> tuple[timedelta, Zone | None]:
    """Return the time since midnight, which is NaT if the text is no time, and its zone."""
    days = int(text.startswith("24:"))  # 24:00 is the midnight that ends a day
    # dateutil would take UTC+8 in the POSIX sense, as eight hours behind.
    text = re.sub(r"(UTC|GMT)(?=[+-])", "", f"00{text[2:]}" if days else text)
    try:
        clock = _clock_from(f"{text} {half or ''}".strip())
    except (ValueError, OverflowError):
        return pd.NaT, None
    since = datetime.combine(_NO_DAY, clock, None) - _NO_DAY + timedelta(days)
    name = clock.tzname() or ""
    return since, name if name.isalpha() and name not in _WORDS.UTCZONE else clock.utcoffset()


def _clock_from(text: str) -> time:
    with suppress(ValueError):
        return time.fromisoformat(text)  # far quicker, for a logger's many different times
    moment = parser.parse(text, _WORDS, default=_NO_DAY, tzinfos=_placeholder_zone)
    if moment.date() != _NO_DAY.date():
        raise ValueError(f"{text} holds more than a time of day")
    return moment.timetz()


def _placeholder_zone(name: str | None, seconds: int | None) -> tz.tzoffset | None:
    """Keep a zone's name or its offset, whichever is written. `_offsets` looks the name up."""
    if seconds is not None:
        return tz.tzoffset(None, seconds)
    return tz.tzoffset(name, 0) if name else None


def _offsets(zones: list[Zone], usual: timedelta | None) -> dict[Zone, timedelta]:
    """Return how far each zone is ahead of UTC, in the order in which they are first written.

    Names are looked up together, as those of one place: the commonest, among those near the `usual`
    offset. A lone name that places disagree on, as China and Chicago do on CST, is left out,
    so that its times are read as those of the local clock.
    """
    written = list(dict.fromkeys(zones))
    found: dict[Zone, timedelta] = {zone: zone for zone in written if isinstance(zone, timedelta)}
    if names := [zone for zone in written if isinstance(zone, str)]:
        fits = Counter(tuple(own[n] for n in names) for own in _places() if own.keys() >= {*names})
        if len(fits) == 1 or (fits and (names[1:] or usual is not None)):
            near = [fit for fit in fits if usual is not None and abs(fit[0] - usual) <= SUMMER_TIME]
            best = max(near or fits, key=fits.__getitem__)
            found |= dict(zip(names, best, strict=True))
    return {zone: found[zone] for zone in written if zone in found}


@cache
def _places() -> list[dict[str, Any]]:
    """For each place in the time zone database, the offsets of its winter and summer names."""
    seasons = [datetime(datetime.now().year, month, 1) for month in (1, 7)]
    places = map(ZoneInfo, sorted(available_timezones()))
    return [{str(place.tzname(day)): place.utcoffset(day) for day in seasons} for place in places]
