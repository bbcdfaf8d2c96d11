"""What the terminal, the page and the workbook all say of a site as a whole."""

import math
from collections import Counter

from geoml.apply.status.site import Site
from geoml.apply.status.standing import Standing
from geoml.messages import Note, listing
from geoml.report.status.cells import name, when
from geoml.tracking.exceedances import STATUSES

TITLE = Note("Monitoring report")
HEADINGS = {
    "summary": Note("Summary"),
    "attention": Note("Points that need attention"),
    "others": Note("The other points"),
    "all": Note("All points"),
    "settlement": Note("Final settlement"),
    "method": Note("How to read this report"),
}
GROUPS = {
    "red": Note("Past a red trigger: {points}."),
    "orange": Note("Orange: {points}."),
    "amber": Note("Amber: {points}."),
    "unknown": Note("Cannot be confirmed: {points}."),
    "green": Note("Within their triggers, but with unusual readings: {points}."),
}
MOST_NAMED = 12
FEW_POINTS = 6  # on a site with no more, every point has a chart


def subtitle(site: Site) -> Note:
    return Note("As of {time}", time=when(site, site.today))


def counts(site: Site) -> dict[str, int]:
    found = Counter(standing.status for standing in site.standings)
    return {
        status: found[status]
        for status in STATUSES
        if found[status] or status not in ("orange", "retired")
    }


def in_detail(site: Site) -> dict[str, list[Standing]]:
    """By heading, the points that get a section of their own."""
    parts: dict[str, list[Standing]] = {}
    for each in site.standings:
        if each.needs_attention or len(site.standings) <= FEW_POINTS:
            parts.setdefault("attention" if each.needs_attention else "others", []).append(each)
    return parts


def findings(site: Site) -> list[Note]:
    """The summary, in a few sentences."""
    every = site.standings
    said = [
        Note(note.template, points=listing(names, MOST_NAMED))
        for status, note in GROUPS.items()
        if (names := [name(site, s) for s in every if s.status == status and s.needs_attention])
    ] or [Note("Every point is within its triggers, and none has an alarm.")]
    coming = [each for each in every if not (each.has_reached_red or math.isnan(each.reaches_red))]
    if first := min(coming, key=lambda each: each.reaches_red, default=None):
        said.append(
            Note(
                "The next point expected to reach its red value is {point}: {expected}, and at the "
                "earliest {earliest}.",
                point=name(site, first),
                expected=when(site, first.reaches_red, first),
                earliest=when(site, first.reaches_red_earliest, first),
            )
        )
    return said


def method(site: Site) -> list[Note]:
    level = max(model.level or 0 for model in site.saved.targets.values())
    return [
        Note(
            "Red or amber: the latest reading, or its rate, is past that trigger. A point is also "
            "amber if it may be about to pass red."
        ),
        Note(
            "Unknown: the point cannot be confirmed as green, for the reason given. It may be "
            "overdue, stuck, or without triggers or a forecast."
        ),
        Note(
            "The rate is the change since the reading before, or since a day earlier where "
            "readings are more frequent. A trigger with ± holds in both directions."
        ),
        Note(
            "Red is expected when the forecast passes the red value. The earliest date is when its "
            "{level:.0%} band does, or the recent trend could. A dash means not within the "
            "forecast, which looks up to a year ahead.",
            level=level,
        ),
        Note(
            "Forecasts go on from the readings, and foresee no new excavation, loading or extreme "
            "weather. Dates more than a few weeks away are only a guide."
        ),
        *site.assumptions,
    ]
