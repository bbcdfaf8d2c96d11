"""The tables of final settlement, from which people decide when a surcharge comes off."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from geoml.messages import Note, listing
from geoml.report.formatting import Table, Text, number
from geoml.report.target_results import TargetResults

STORED = ("final_settlement", "settlement_range", "settlement_curves", "asaoka")


@dataclass(frozen=True)
class Settlement:
    """One target's stored tables of settlement, in the order of `STORED`. Any may be empty."""

    label: Text
    by_method: pd.DataFrame
    together: pd.DataFrame
    curves: pd.DataFrame
    asaoka: pd.DataFrame

    @classmethod
    def of(cls, results: TargetResults) -> Self:
        return cls(results.label, *map(results.table, STORED))

    def points(self) -> list[str]:
        return [] if self.by_method.empty else list(self.by_method["point"].unique())

    def tables(self, most_points: int) -> list[Table]:
        return [self.ranges(most_points), self.dates(most_points), self.methods(most_points)]

    def ranges(self, most_points: int) -> Table:
        rows = [[name, *_range_cells(found)] for name, found in self._together(most_points)]
        header = [Note("Latest"), Note("Final"), Note("Range"), Note("To come"), Note("Reached")]
        remark = Note(
            "Final is the methods' median. The range spans them all, widened by their recent "
            "change. It "
            "holds while the load stays, and leaves out creep that the readings do not yet show."
        )
        title = Note("Final settlement, in the units of {target}", target=self.label)
        return Table(title, [Note("Point"), *header], rows, [remark])

    def dates(self, most_points: int) -> Table:
        rows: list[list[Text]] = []
        for name, found in self._together(most_points):
            goals = {
                "share": Note("{share:.4g}% settled", share=100 * found.get("share_wanted", 0)),
                "remaining": Note("{amount:g} to come", amount=found.get("remaining_wanted", 0)),
            }
            for goal, said in goals.items():
                if found["methods"] and not pd.isna(found.get(f"{goal}_wanted")):
                    days = [found[f"reaches_{goal}{end}"] for end in ("", "_earliest", "_latest")]
                    rows.append([name, said, *_dates(days, found["time"])])
        header = [Note("Point"), Note("Goal"), Note("Expected"), Note("Earliest"), Note("At worst")]
        return Table(Note("When it is reached"), [*header], rows, names=2)

    def methods(self, most_points: int) -> Table:
        points = self.points()
        rows: list[list[Text]] = []
        remarks = [
            Note("Recent change: how far the estimate moved in the last quarter of the time.")
        ]
        for point in points[:most_points]:
            name, methods = point or self.label, self.by_method[self.by_method["point"] == point]
            rows += [[name, *_method_cells(method)] for method in methods.to_dict("records")]
            remarks += _remarks(name, methods)
        if (count := len(points)) > most_points:
            remarks.append(Note("All {count} points are in final_settlement.csv.", count=count))
        header = [Note("Final"), Note("To come"), Note("Reached"), Note("Recent change")]
        title = Note(
            "Final settlement from all readings, in the units of {target}", target=self.label
        )
        return Table(title, [Note("Point"), Note("Method"), *header], rows, remarks, names=2)

    def _together(self, most_points: int) -> list[tuple[Text, dict[Any, Any]]]:
        rows = self.together.head(most_points).to_dict("records")
        return [(row["point"] or self.label, row) for row in rows]


def _remarks(point: Text, methods: pd.DataFrame) -> Iterator[Note]:
    start, latest, apart = methods.iloc[0][["start", "latest", "disagreement"]]
    yield Note(
        "{point} is fitted from {start}; its latest reading is {latest}.",
        point=point,
        start=str(start),
        latest=_amount(latest, methods.iloc[0]),
    )
    if not math.isnan(apart):
        apart = _amount(apart, methods.iloc[0])
        yield Note("The methods differ by {range} on {point}.", range=apart, point=point)
    for reason, names in methods.groupby("reason")["method"]:
        if reason:  # the catalogs translate the whole sentence that ends in this reason
            template = "Not applicable to {points}: " + str(reason).rstrip(".") + "."
            yield Note(template, points=point).about(listing(names))


def _method_cells(found: dict[Any, Any]) -> list[Text]:
    if math.isnan(found["final"]):
        return [found["method"], Note("not applicable"), "", "", ""]
    final, remaining, drift = (_amount(found[k], found) for k in ("final", "remaining", "drift"))
    return [found["method"], final, remaining, _share(found), drift]


def _range_cells(found: dict[Any, Any]) -> list[Text]:
    latest, ends = found["latest"], (found["final_low"], found["final_high"])
    if not found["methods"]:
        return [_amount(latest, found), Note("not applicable"), "", "", ""]

    def between(low: float, high: float) -> Note:
        return Note("{low} to {high}", low=_amount(low, found), high=_amount(high, found))

    left = sorted(abs(end - latest) for end in ends)
    values = (_amount(value, found) for value in (latest, found["final"]))
    return [*values, between(*sorted(ends, key=abs)), between(*left), _share(found)]


def _amount(value: float, found: Any) -> str:
    """Format a settlement. Elevations, which have no share reached, need more digits."""
    return number(value, 6 if math.isnan(found["share_reached"]) else 4, like=found["latest"])


def _share(found: dict[Any, Any]) -> str:
    return "" if math.isnan(found["share_reached"]) else f"{found['share_reached']:.0%}"


def _dates(days: list[Any], latest: Any) -> list[Text]:
    """Format the expected, earliest and latest day. A goal counts as reached once all are past."""

    def key(day: Any) -> Any:
        return day if "-" in str(latest)[1:] else float(day)

    def shown(day: Any) -> Text:
        if pd.isna(day) or day == "":
            return Note("over a century")
        return day[:10] if isinstance(key(day), str) else f"{key(day):g}"

    cells = list(map(shown, days))
    if isinstance(cells[-1], str) and key(days[-1]) <= key(latest):
        cells[0] = Note("reached {time}", time=str(cells[0]))
    return cells
