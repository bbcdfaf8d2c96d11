"""One point's figures and reasons, as text."""

import math
from collections.abc import Sequence

import numpy as np

from geoml.apply.status.site import Site
from geoml.apply.status.standing import Standing
from geoml.data.series import show_time
from geoml.messages import Note
from geoml.report.formatting import Text, with_unit
from geoml.report.language import Say

NAMES = {
    "red": Note("Red"),
    "orange": Note("Orange"),
    "amber": Note("Amber"),
    "unknown": Note("Unknown"),
    "green": Note("Green"),
    "retired": Note("Retired"),
}
COLOURS = {
    "red": "#c0272d",
    "amber": "#e69f00",
    "unknown": "#6b7280",
    "green": "#1a7f37",
    "orange": "#d55e00",
    "retired": "#9ca3af",
}
LEVELS = {
    "amber": Note("Amber at"),
    "orange": Note("Orange at"),
    "red": Note("Red at"),
    "amber_rate": Note("Amber rate"),
    "orange_rate": Note("Orange rate"),
    "red_rate": Note("Red rate"),
}
COLUMNS = {
    "point": Note("Point"),
    "status": Note("Status"),
    "time": Note("Last read"),
    "latest": Note("Latest"),
    "rate": Note("Rate"),
    **LEVELS,
    "expected": Note("Red expected"),
    "earliest": Note("Red earliest"),
}
NOTHING = "–"
SHOWN_DIGITS, MOST_DECIMALS = 4, 12


def columns(site: Site) -> list[str]:
    """All but the triggers that no point has."""
    used = {level for standing in site.standings for level in standing.limits}
    return [column for column in COLUMNS if column not in LEVELS or column in used]


def headings(site: Site, shown: Sequence[str], say: Say) -> dict[str, str]:
    """Headings of numbers carry the unit, if all points share one."""
    unit = _shared_unit(site)
    units = dict.fromkeys(("latest", "amber", "orange", "red"), unit)
    a_day = say(Note("{unit}/day", unit=unit) if unit else Note("a day"))
    units |= dict.fromkeys(("rate", "amber_rate", "orange_rate", "red_rate"), a_day)
    return {c: say(COLUMNS[c]) + (f" ({units[c]})" if units.get(c) else "") for c in shown}


def cells(site: Site, standing: Standing, say: Say) -> dict[str, str]:
    """A point's entry under each of the COLUMNS, and its `reason`."""
    unit = "" if _shared_unit(site) else site.saved.layout.units.get(_column(site, standing), "")

    def amount(value: float, places: int, sign: str = "") -> str:
        return NOTHING if math.isnan(value) else f"{value:{sign}z.{places}f} {unit}".strip()

    expected: Text = when(site, standing.reaches_red, standing)
    earliest = when(site, standing.reaches_red_earliest, standing)
    if standing.has_reached_red:
        expected, earliest = Note("passed {time}", time=str(expected)), NOTHING
    places = _decimals(standing)
    # A rate takes one more decimal for each tenfold of the days between readings.
    more = math.ceil(math.log10(max(np.diff(standing.readings.days[-2:]).sum() - 0.5, 1)))
    found: dict[str, Text] = {
        "point": name(site, standing),
        "status": NAMES[standing.status],
        "time": when(site, standing.day, standing),
        "latest": amount(standing.latest, places),
        "rate": amount(standing.rate, places + more, "+"),
        **{level: _trigger(standing, level) for level in LEVELS},
        "expected": expected,
        "earliest": earliest,
        "reason": _reason(standing, say),
    }
    return {column: say(text) for column, text in found.items()}


def name(site: Site, standing: Standing) -> str:
    several = len(site.saved.targets) > 1 and standing.point and standing.target
    return f"{standing.point} · {standing.target}" if several else standing.name


def quantity(site: Site, standing: Standing) -> str:
    """What was measured, with its unit."""
    return with_unit(_column(site, standing), site.saved.layout.units)


def when(site: Site, day: float, of: Standing | None = None) -> str:
    """To the day; to the minute `of` a point that is read several times a day."""
    if math.isnan(day):
        return NOTHING
    if not site.saved.dated:
        return f"{day:g}"
    return show_time(day, True)[: 16 if of and of.readings.recent_spacing() < 1 else 10]


def _reason(standing: Standing, say: Say) -> str:
    text, *others = map(say, standing.reasons)
    for other in others:
        text = say(Note("{first}; {second}", first=text, second=other))
    return text[:1].upper() + text[1:]


def _trigger(standing: Standing, level: str) -> Text:
    if not (limit := standing.limits.get(level)):
        return NOTHING
    if limit.low == -limit.high:
        return f"±{limit.high:.10g}"
    if math.isinf(limit.low) or math.isinf(limit.high):
        return f"> {limit.high:.10g}" if math.isinf(limit.low) else f"< {limit.low:.10g}"
    return Note("{low} to {high}", low=f"{limit.low:.10g}", high=f"{limit.high:.10g}")


def _decimals(standing: Standing) -> int:
    """As many as the readings were written with; for computed ones, enough to show their range."""
    values = standing.readings.values[-50:]
    for places in range(SHOWN_DIGITS + 1):
        if np.allclose(values.round(places), values, rtol=1e-12, atol=0):
            return places
    size = np.ptp(standing.readings.values) or abs(standing.latest)
    return int(np.clip(SHOWN_DIGITS - 1 - math.floor(math.log10(size)), 0, MOST_DECIMALS))


def _column(site: Site, standing: Standing) -> str:
    return standing.point if site.saved.column_a_point else standing.target


def _shared_unit(site: Site) -> str:
    layout = site.saved.layout
    units = {layout.units.get(column, "") for column in layout.targets}
    return units.pop() if len(units) == 1 else ""
